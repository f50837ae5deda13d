//! The nodes of VRML 1.0 and Open Inventor, with the type and default of each field.

use std::f64::consts::FRAC_PI_4;

use glam::{DMat4, DQuat, DVec2, DVec3, Vec2, Vec3, Vec4};

use crate::normalize::table::{List, Strings, node_table};
use crate::syntax::Value;

/// An enum or a bit mask. The code that reads it knows its words.
type Word<'a> = Option<Value<'a>>;

node_table! {
    Separator: Group { }, ignores ["renderCulling", "renderCaching", "boundingBoxCaching", "pickCulling"]
    Group: Group { }
    TransformSeparator: Group { }
    Switch: Group { "whichChild" which_child: i32 = -1 }
    LOD: Group { }, ignores ["range", "center"]
    WWWAnchor: Group { "name" name: Strings<'a>, "description" description: Strings<'a> }, ignores ["map"]
    WWWInline: Group { "name" name: Strings<'a> }, ignores ["bboxSize", "bboxCenter"]

    Transform: Property {
        "translation" translation: DVec3,
        "rotation" rotation: DQuat,
        "scaleFactor" scale_factor: DVec3 = DVec3::ONE,
        "scaleOrientation" scale_orientation: DQuat,
        "center" center: DVec3,
    }
    Translation: Property { "translation" translation: DVec3 }
    Rotation: Property { "rotation" rotation: DQuat }
    Scale: Property { "scaleFactor" scale_factor: DVec3 = DVec3::ONE }
    MatrixTransform: Property { "matrix" matrix: DMat4 }

    Coordinate3: Property { "point" point: List<'a, Vec3> = List::of(&[Vec3::ZERO]) }
    TextureCoordinate2: Property { "point" point: List<'a, Vec2> }
    Normal: Property { "vector" vector: List<'a, Vec3> }
    Material: Property {
        "diffuseColor" diffuse_color: List<'a, Vec3> = List::of(const { &[Vec3::splat(0.8)] }),
        "transparency" transparency: List<'a, f32> = List::of(&[0.0]),
        "ambientColor" ambient_color: List<'a, Vec3> = List::of(const { &[Vec3::splat(0.2)] }),
        "specularColor" specular_color: List<'a, Vec3> = List::of(&[Vec3::ZERO]),
        "emissiveColor" emissive_color: List<'a, Vec3> = List::of(&[Vec3::ZERO]),
        "shininess" shininess: List<'a, f32> = List::of(&[0.2]),
    }
    MaterialBinding: Property { "value" value: Word<'a> }
    NormalBinding: Property { "value" value: Word<'a> }
    ShapeHints: Property {
        "vertexOrdering" vertex_ordering: Word<'a>,
        "shapeType" shape_type: Word<'a>,
        "creaseAngle" crease_angle: Option<Value<'a>>,
        "hints" hints: Word<'a>,
    }, ignores ["faceType"]
    Texture2: Property {
        "filename" filename: Strings<'a>,
        "image" image: Option<Value<'a>>,
        "wrapS" wrap_s: Word<'a>,
        "wrapT" wrap_t: Word<'a>,
        "model" model: Word<'a>,
    }, ignores ["blendColor"]
    Texture2Transform: Property {
        "translation" translation: DVec2,
        "rotation" rotation: f64,
        "scaleFactor" scale_factor: DVec2 = DVec2::ONE,
        "center" center: DVec2,
    }
    FontStyle: Property { "size" size: f64 = 10.0, "family" family: Word<'a>, "style" style: Word<'a> }

    IndexedFaceSet: Shape {
        "coordIndex" coord_index: List<'a, i32>,
        "materialIndex" material_index: List<'a, i32>,
        "normalIndex" normal_index: List<'a, i32>,
        "textureCoordIndex" texture_coord_index: List<'a, i32>,
    }, ignores ["vertexProperty"]
    IndexedLineSet: Shape = IndexedFaceSet
    PointSet: Shape { "startIndex" start_index: i32, "numPoints" num_points: i32 = -1 }, ignores ["vertexProperty"]
    Cube: Shape { "width" width: f64 = 2.0, "height" height: f64 = 2.0, "depth" depth: f64 = 2.0 }
    Sphere: Shape { "radius" radius: f64 = 1.0 }
    Cone: Shape { "parts" parts: Word<'a>, "bottomRadius" bottom_radius: f64 = 1.0, "height" height: f64 = 2.0 }
    Cylinder: Shape { "parts" parts: Word<'a>, "radius" radius: f64 = 1.0, "height" height: f64 = 2.0 }
    AsciiText: Shape {
        "string" string: Strings<'a>,
        "spacing" spacing: f64 = 1.0,
        "justification" justification: Word<'a>,
        "width" width: List<'a, f32>,
    }

    PerspectiveCamera: Camera {
        "position" position: DVec3 = DVec3::Z,
        "orientation" orientation: DQuat,
        "heightAngle" height_angle: f64 = FRAC_PI_4,
    }, ignores ["focalDistance", "nearDistance", "farDistance", "aspectRatio", "viewportMapping"]
    OrthographicCamera: Camera {
        "position" position: DVec3 = DVec3::Z,
        "orientation" orientation: DQuat,
        "height" height: f64 = 2.0,
    }, ignores ["focalDistance", "nearDistance", "farDistance", "aspectRatio", "viewportMapping"]
    DirectionalLight: Light {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "direction" direction: DVec3 = DVec3::NEG_Z,
    }
    PointLight: Light {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "location" location: DVec3 = DVec3::Z,
    }
    SpotLight: Light {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "location" location: DVec3 = DVec3::Z,
        "direction" direction: DVec3 = DVec3::NEG_Z,
        "dropOffRate" drop_off_rate: f64,
        "cutOffAngle" cut_off_angle: f64 = FRAC_PI_4,
    }
    // The reader goes through every `string` itself.
    Info: Info { }, ignores ["string"]

    // The rest are Open Inventor's.
    File: Group { "name" name: Strings<'a> }
    LevelOfDetail: Group { }, ignores ["screenArea"]
    Array: Group {
        "numElements1" count1: i32 = 1,
        "numElements2" count2: i32 = 1,
        "numElements3" count3: i32 = 1,
        "separation1" separation1: DVec3 = DVec3::X,
        "separation2" separation2: DVec3 = DVec3::Y,
        "separation3" separation3: DVec3 = DVec3::Z,
        "origin" origin: Word<'a>,
    }
    MultipleCopy: Group { "matrix" matrix: Option<Value<'a>> }
    // The parts of a node kit are fields, and `KIT_PARTS` lists them.
    SeparatorKit: Group { }
    ShapeKit: Group { }
    LightKit: Group { }
    CameraKit: Group { }
    AppearanceKit: Group { }

    Blinker: Group { "whichChild" which_child: i32, "speed" speed: f64 = 1.0, "on" on: bool = true }
    Rotor: Property { "rotation" rotation: DQuat, "speed" speed: f64 = 1.0, "on" on: bool = true }
    Pendulum: Property {
        "rotation" rotation: DQuat,
        "rotation0" from: DQuat,
        "rotation1" to: DQuat,
        "speed" speed: f64 = 1.0,
        "on" on: bool = true,
    }
    Shuttle: Property {
        "translation" translation: DVec3,
        "translation0" from: DVec3,
        "translation1" to: DVec3,
        "speed" speed: f64 = 1.0,
        "on" on: bool = true,
    }

    Units: Property { "units" units: Word<'a> }
    RotationXYZ: Property { "axis" axis: Word<'a>, "angle" angle: f64 }
    ResetTransform: Property { "whatToReset" what_to_reset: Word<'a> }

    Coordinate4: Property { "point" point: List<'a, Vec4> }
    VertexProperty: Property {
        "vertex" vertex: List<'a, Vec3>,
        "normal" normal: List<'a, Vec3>,
        "texCoord" tex_coord: List<'a, Vec2>,
        "orderedRGBA" ordered_rgba: List<'a, i32>,
        "materialBinding" material_binding: Word<'a>,
        "normalBinding" normal_binding: Word<'a>,
    }
    BaseColor: Property { "rgb" rgb: List<'a, Vec3> }
    PackedColor: Property { "orderedRGBA" ordered_rgba: Option<Value<'a>>, "rgba" abgr: Option<Value<'a>> }
    LightModel: Property { "model" model: Word<'a> }
    DrawStyle: Property {
        "style" style: Word<'a>,
    }, ignores ["pointSize", "lineWidth", "linePattern", "linePatternScaleFactor"]
    TextureCoordinateBinding: Property { "value" value: Word<'a> }
    TextureCoordinateDefault: Property { }
    Font: Property { "name" name: Strings<'a>, "size" size: f64 = 10.0 }

    FaceSet: Shape {
        "startIndex" start_index: i32,
        "numVertices" num_vertices: List<'a, i32> = List::of(&[-1]),
    }, ignores ["vertexProperty"]
    LineSet: Shape = FaceSet
    TriangleStripSet: Shape = FaceSet
    IndexedTriangleStripSet: Shape = IndexedFaceSet
    QuadMesh: Shape {
        "startIndex" start_index: i32,
        "verticesPerRow" vertices_per_row: i32 = 1,
        "verticesPerColumn" vertices_per_column: i32 = 1,
    }, ignores ["vertexProperty"]
    Text3: Shape = AsciiText { "parts" parts: Word<'a> }
    Text2: Shape = AsciiText
    Label: Inert { }, ignores ["label"]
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
}
