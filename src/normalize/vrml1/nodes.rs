//! The nodes of VRML 1.0 and Open Inventor, with the type and default of each field.

use std::f64::consts::FRAC_PI_4;

use glam::{DMat4, DQuat, DVec2, DVec3, Vec2, Vec3, Vec4};

use crate::normalize::table::{List, Strings, node_table};
use crate::syntax::Value;

/// An enum or a bit mask. The code that reads it knows its words.
type Word<'a> = Option<Value<'a>>;

node_table! {
    Separator { }, ignores ["renderCulling", "renderCaching", "boundingBoxCaching", "pickCulling"]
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
        "creaseAngle" crease_angle: Option<Value<'a>>,
        "hints" hints: Word<'a>,
    }, ignores ["faceType"]
    Texture2 {
        "filename" filename: Strings<'a>,
        "image" image: Option<Value<'a>>,
        "wrapS" wrap_s: Word<'a>,
        "wrapT" wrap_t: Word<'a>,
        "model" model: Word<'a>,
    }, ignores ["blendColor"]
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
    }, ignores ["vertexProperty"]
    // It is read as an IndexedFaceSet, which has the same fields.
    IndexedLineSet { }, ignores ["coordIndex", "materialIndex", "normalIndex", "textureCoordIndex", "vertexProperty"]
    PointSet { "startIndex" start_index: i32, "numPoints" num_points: i32 = -1 }, ignores ["vertexProperty"]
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
    }, ignores ["focalDistance", "nearDistance", "farDistance", "aspectRatio", "viewportMapping"]
    OrthographicCamera {
        "position" position: DVec3 = DVec3::Z,
        "orientation" orientation: DQuat,
        "height" height: f64 = 2.0,
    }, ignores ["focalDistance", "nearDistance", "farDistance", "aspectRatio", "viewportMapping"]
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
    // The reader goes through every `string` itself.
    Info { }, ignores ["string"]

    // The rest are Open Inventor's.
    File { "name" name: Strings<'a> }
    LevelOfDetail { }, ignores ["screenArea"]
    Array {
        "numElements1" count1: i32 = 1,
        "numElements2" count2: i32 = 1,
        "numElements3" count3: i32 = 1,
        "separation1" separation1: DVec3 = DVec3::X,
        "separation2" separation2: DVec3 = DVec3::Y,
        "separation3" separation3: DVec3 = DVec3::Z,
        "origin" origin: Word<'a>,
    }
    MultipleCopy { "matrix" matrix: Option<Value<'a>> }
    // The parts of a node kit are fields, and `KIT_PARTS` lists them.
    SeparatorKit { }
    ShapeKit { }
    LightKit { }
    CameraKit { }
    AppearanceKit { }

    Blinker { "whichChild" which_child: i32, "speed" speed: f64 = 1.0, "on" on: bool = true }
    Rotor { "rotation" rotation: DQuat, "speed" speed: f64 = 1.0, "on" on: bool = true }
    Pendulum {
        "rotation" rotation: DQuat,
        "rotation0" from: DQuat,
        "rotation1" to: DQuat,
        "speed" speed: f64 = 1.0,
        "on" on: bool = true,
    }
    Shuttle {
        "translation" translation: DVec3,
        "translation0" from: DVec3,
        "translation1" to: DVec3,
        "speed" speed: f64 = 1.0,
        "on" on: bool = true,
    }

    Units { "units" units: Word<'a> }
    RotationXYZ { "axis" axis: Word<'a>, "angle" angle: f64 }
    ResetTransform { "whatToReset" what_to_reset: Word<'a> }

    Coordinate4 { "point" point: List<'a, Vec4> }
    VertexProperty {
        "vertex" vertex: List<'a, Vec3>,
        "normal" normal: List<'a, Vec3>,
        "texCoord" tex_coord: List<'a, Vec2>,
        "orderedRGBA" ordered_rgba: List<'a, i32>,
        "materialBinding" material_binding: Word<'a>,
        "normalBinding" normal_binding: Word<'a>,
    }
    BaseColor { "rgb" rgb: List<'a, Vec3> }
    PackedColor { "orderedRGBA" ordered_rgba: Option<Value<'a>>, "rgba" abgr: Option<Value<'a>> }
    LightModel { "model" model: Word<'a> }
    DrawStyle { "style" style: Word<'a> }, ignores ["pointSize", "lineWidth", "linePattern", "linePatternScaleFactor"]
    TextureCoordinateBinding { "value" value: Word<'a> }
    TextureCoordinateDefault { }
    Font { "name" name: Strings<'a>, "size" size: f64 = 10.0 }

    FaceSet {
        "startIndex" start_index: i32,
        "numVertices" num_vertices: List<'a, i32> = List::of(&[-1]),
    }, ignores ["vertexProperty"]
    // These two are read as a FaceSet, and the third as an IndexedFaceSet.
    LineSet { }, ignores ["startIndex", "numVertices", "vertexProperty"]
    TriangleStripSet { }, ignores ["startIndex", "numVertices", "vertexProperty"]
    IndexedTriangleStripSet { }, ignores ["coordIndex", "materialIndex", "normalIndex", "textureCoordIndex", "vertexProperty"]
    QuadMesh {
        "startIndex" start_index: i32,
        "verticesPerRow" vertices_per_row: i32 = 1,
        "verticesPerColumn" vertices_per_column: i32 = 1,
    }, ignores ["vertexProperty"]
    // It is also read as an AsciiText.
    Text3 { "parts" parts: Word<'a> }, ignores ["string", "spacing", "justification"]
    Text2 { }, ignores ["string", "spacing", "justification"]
    Label { }, ignores ["label"]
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
    /// It changes nothing that a converted model shows.
    Inert,
}

/// The parts of Inventor's node kits, in the order that they act.
#[rustfmt::skip]
pub(super) const KIT_PARTS: [&str; 28] = [
    "appearance", "lightModel", "drawStyle", "material", "texture2", "font", "units", "transform", "texture2Transform",
    "materialBinding", "normalBinding", "textureCoordinateBinding", "shapeHints", "coordinate3", "coordinate4", "normal",
    "textureCoordinate2", "cameraList", "lightList", "childList", "containerNode", "textureCoordinateFunction",
    "localTransform", "shape", "contents", "camera", "light", "icon",
];

impl Kind {
    /// The kind that an Inventor node acts as when nobody interacts with it.
    pub(super) fn standing_in_for(name: &str) -> Option<Self> {
        Some(match name {
            "Annotation" | "Selection" | "ExtSelection" | "LocateHighlight" => Self::Separator,
            "SceneKit" | "WrapperKit" => Self::SeparatorKit,
            "NodeKitListPart" => Self::AppearanceKit,
            "DirectionalLightManip" => Self::DirectionalLight,
            "PointLightManip" => Self::PointLight,
            "SpotLightManip" => Self::SpotLight,
            "TransformManip" | "TrackballManip" | "CenterballManip" | "HandleBoxManip" | "JackManip"
            | "TabBoxManip" | "TransformBoxManip" | "TransformerManip" => Self::Transform,
            "Complexity" | "PickStyle" | "PolygonOffset" | "TransparencyType" | "DepthBuffer" | "Callback"
            | "EventCallback" | "GlobalField" => Self::Label,
            _ => return None,
        })
    }

    pub(super) fn is_kit(self) -> bool {
        matches!(self, Self::SeparatorKit | Self::ShapeKit | Self::LightKit | Self::CameraKit | Self::AppearanceKit)
    }

    pub(super) fn category(self) -> Category {
        use Kind::*;
        match self {
            Separator | Group | TransformSeparator | Switch | LOD | WWWAnchor | WWWInline | File | LevelOfDetail
            | Array | MultipleCopy | Blinker | SeparatorKit | ShapeKit | LightKit | CameraKit | AppearanceKit => {
                Category::Group
            }
            Transform
            | Translation
            | Rotation
            | Scale
            | MatrixTransform
            | Units
            | RotationXYZ
            | Rotor
            | Pendulum
            | Shuttle
            | ResetTransform
            | Coordinate3
            | Coordinate4
            | TextureCoordinate2
            | Normal
            | VertexProperty
            | Material
            | BaseColor
            | PackedColor
            | MaterialBinding
            | NormalBinding
            | TextureCoordinateBinding
            | TextureCoordinateDefault
            | ShapeHints
            | Texture2
            | Texture2Transform
            | FontStyle
            | Font
            | LightModel
            | DrawStyle => Category::Property,
            IndexedFaceSet
            | IndexedLineSet
            | PointSet
            | FaceSet
            | LineSet
            | TriangleStripSet
            | IndexedTriangleStripSet
            | QuadMesh
            | Cube
            | Sphere
            | Cone
            | Cylinder
            | AsciiText
            | Text2
            | Text3 => Category::Shape,
            PerspectiveCamera | OrthographicCamera => Category::Camera,
            DirectionalLight | PointLight | SpotLight => Category::Light,
            Info => Category::Info,
            Label => Category::Inert,
        }
    }
}
