//! The nodes of VRML 1.0, with the type and default of each field.

use std::f64::consts::FRAC_PI_4;

use glam::{DMat4, DQuat, DVec2, DVec3, Vec2, Vec3};

use crate::normalize::table::{List, Strings, node_table};
use crate::syntax::Value;

/// An enum or a bit mask. The code that reads it knows its words.
type Word<'a> = Option<Value<'a>>;

node_table! {
    Separator { }, ignores ["renderCulling"]
    Group { }
    TransformSeparator { }
    Switch { "whichChild" which_child: i32 = -1 }
    LOD { }, ignores ["range", "center"]
    WWWAnchor { "name" name: Strings<'a>, "description" description: Strings<'a> }, ignores ["map"]
    WWWInline { "name" name: Strings<'a> }, ignores ["bboxSize", "bboxCenter"]

    Transform {
        "translation" translation: DVec3,
        "rotation" rotation: DQuat,
        "scaleFactor" scale_factor: DVec3 = DVec3::ONE,
        "scaleOrientation" scale_orientation: DQuat,
        "center" center: DVec3,
    }
    Translation { "translation" translation: DVec3 }
    Rotation { "rotation" rotation: DQuat }
    Scale { "scaleFactor" scale_factor: DVec3 = DVec3::ONE }
    MatrixTransform { "matrix" matrix: DMat4 }

    Coordinate3 { "point" point: List<'a, Vec3> = List::of(&[Vec3::ZERO]) }
    TextureCoordinate2 { "point" point: List<'a, Vec2> }
    Normal { "vector" vector: List<'a, Vec3> }
    Material {
        "diffuseColor" diffuse_color: List<'a, Vec3> = List::of(const { &[Vec3::splat(0.8)] }),
        "transparency" transparency: List<'a, f32> = List::of(&[0.0]),
        "ambientColor" ambient_color: List<'a, Vec3> = List::of(const { &[Vec3::splat(0.2)] }),
        "specularColor" specular_color: List<'a, Vec3> = List::of(&[Vec3::ZERO]),
        "emissiveColor" emissive_color: List<'a, Vec3> = List::of(&[Vec3::ZERO]),
        "shininess" shininess: List<'a, f32> = List::of(&[0.2]),
    }
    MaterialBinding { "value" value: Word<'a> }
    NormalBinding { "value" value: Word<'a> }
    ShapeHints {
        "vertexOrdering" vertex_ordering: Word<'a>,
        "shapeType" shape_type: Word<'a>,
        "creaseAngle" crease_angle: f64 = 0.5,
    }, ignores ["faceType"]
    Texture2 {
        "filename" filename: Strings<'a>,
        "image" image: Option<Value<'a>>,
        "wrapS" wrap_s: Word<'a>,
        "wrapT" wrap_t: Word<'a>,
    }
    Texture2Transform {
        "translation" translation: DVec2,
        "rotation" rotation: f64,
        "scaleFactor" scale_factor: DVec2 = DVec2::ONE,
        "center" center: DVec2,
    }
    FontStyle { "size" size: f64 = 10.0, "family" family: Word<'a>, "style" style: Word<'a> }

    IndexedFaceSet {
        "coordIndex" coord_index: List<'a, i32>,
        "materialIndex" material_index: List<'a, i32>,
        "normalIndex" normal_index: List<'a, i32>,
        "textureCoordIndex" texture_coord_index: List<'a, i32>,
    }
    // It is read as an IndexedFaceSet, which has the same fields.
    IndexedLineSet { }, ignores ["coordIndex", "materialIndex", "normalIndex", "textureCoordIndex"]
    PointSet { "startIndex" start_index: i32, "numPoints" num_points: i32 = -1 }
    Cube { "width" width: f64 = 2.0, "height" height: f64 = 2.0, "depth" depth: f64 = 2.0 }
    Sphere { "radius" radius: f64 = 1.0 }
    Cone { "parts" parts: Word<'a>, "bottomRadius" bottom_radius: f64 = 1.0, "height" height: f64 = 2.0 }
    Cylinder { "parts" parts: Word<'a>, "radius" radius: f64 = 1.0, "height" height: f64 = 2.0 }
    AsciiText {
        "string" string: Strings<'a>,
        "spacing" spacing: f64 = 1.0,
        "justification" justification: Word<'a>,
        "width" width: List<'a, f32>,
    }

    PerspectiveCamera {
        "position" position: DVec3 = DVec3::Z,
        "orientation" orientation: DQuat,
        "heightAngle" height_angle: f64 = FRAC_PI_4,
    }, ignores ["focalDistance", "nearDistance", "farDistance"]
    OrthographicCamera {
        "position" position: DVec3 = DVec3::Z,
        "orientation" orientation: DQuat,
        "height" height: f64 = 2.0,
    }, ignores ["focalDistance", "nearDistance", "farDistance"]
    DirectionalLight {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "direction" direction: DVec3 = DVec3::NEG_Z,
    }
    PointLight {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "location" location: DVec3 = DVec3::Z,
    }
    SpotLight {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "location" location: DVec3 = DVec3::Z,
        "direction" direction: DVec3 = DVec3::NEG_Z,
        "dropOffRate" drop_off_rate: f64,
        "cutOffAngle" cut_off_angle: f64 = FRAC_PI_4,
    }
    // Some exporters write `string` once for each line, so the reader goes through them all.
    Info { }, ignores ["string"]
}

/// What a node does when the walk reaches it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Category {
    /// It changes the state for the nodes after it.
    Property,
    Group,
    Shape,
    Camera,
    Light,
    Info,
}

impl Kind {
    pub(super) fn category(self) -> Category {
        use Kind::*;
        match self {
            Separator | Group | TransformSeparator | Switch | LOD | WWWAnchor | WWWInline => Category::Group,
            Transform | Translation | Rotation | Scale | MatrixTransform => Category::Property,
            Coordinate3 | TextureCoordinate2 | Normal | Material | MaterialBinding | NormalBinding => {
                Category::Property
            }
            ShapeHints | Texture2 | Texture2Transform | FontStyle => Category::Property,
            IndexedFaceSet | IndexedLineSet | PointSet | Cube | Sphere | Cone | Cylinder | AsciiText => Category::Shape,
            PerspectiveCamera | OrthographicCamera => Category::Camera,
            DirectionalLight | PointLight | SpotLight => Category::Light,
            Info => Category::Info,
        }
    }
}
