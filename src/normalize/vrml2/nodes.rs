//! The nodes of VRML 2.0, with the type and default of each field. Fields that X3D adds are here where files use them.

use std::f64::consts::FRAC_PI_4;

use glam::{DQuat, DVec2, DVec3, Vec2, Vec3};

use super::curves::ValueType;
use super::geometry::{ReadMesh, ReadSolid};
use super::{generated, sets, solids, text};
use crate::normalize::table::{Angle, Angles, List, Nodes, Rotations, Strings, node_table};
use crate::syntax::Value;

const SQUARE: [Vec2; 5] = [Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_ONE, Vec2::new(-1.0, 1.0), Vec2::ONE];

/// What a node is for. A geometry comes with the function that reads it.
#[derive(Clone, Copy)]
pub(super) enum Category {
    /// It stands among children, and has children of its own.
    Grouping,
    /// It stands among children, and has none.
    Leaf,
    /// It stands in the field of this name, which takes only its kind.
    Attribute(&'static str),
    Texture,
    Solid(ReadSolid),
    Faces(ReadMesh),
    /// Lines or points, which take neither light nor a texture.
    Unlit(ReadMesh),
    Interpolator(ValueType),
}

node_table! {
    Group: Grouping { "children" children: Nodes<'a> }, ignores ["bboxCenter", "bboxSize"]
    StaticGroup: Grouping = Group
    Billboard: Grouping {
        "children" children: Nodes<'a>,
        "axisOfRotation" axis: DVec3 = DVec3::Y,
    }, ignores ["bboxCenter", "bboxSize"]
    Collision: Grouping = Group, ignores ["collide", "enabled", "proxy"]
    Transform: Grouping {
        "children" children: Nodes<'a>,
        "translation" translation: DVec3,
        "rotation" rotation: DQuat,
        "scale" scale: DVec3 = DVec3::ONE,
        "scaleOrientation" scale_orientation: DQuat,
        "center" center: DVec3,
    }, ignores ["bboxCenter", "bboxSize"]
    Switch: Grouping {
        "choice" choice: Nodes<'a>,
        "children" children: Nodes<'a>,
        "whichChoice" which_choice: i32 = -1,
    }
    LOD: Grouping { "level" level: Nodes<'a>, "children" children: Nodes<'a> }, ignores ["range", "center"]
    Anchor: Grouping {
        "children" children: Nodes<'a>,
        "url" url: Strings<'a>,
        "description" description: Strings<'a>,
    }, ignores ["parameter", "bboxCenter", "bboxSize"]
    Inline: Grouping { "url" url: Strings<'a> }, ignores ["bboxCenter", "bboxSize"]

    Shape: Leaf { "appearance" appearance: Nodes<'a>, "geometry" geometry: Nodes<'a> }
    Appearance: Attribute("appearance") {
        "material" material: Nodes<'a>,
        "texture" texture: Nodes<'a>,
        "textureTransform" texture_transform: Nodes<'a>,
    }
    Material: Attribute("material") {
        "diffuseColor" diffuse_color: DVec3 = DVec3::splat(0.8),
        "ambientIntensity" ambient_intensity: f64 = 0.2,
        "specularColor" specular_color: DVec3,
        "emissiveColor" emissive_color: DVec3,
        "shininess" shininess: f64 = 0.2,
        "transparency" transparency: f64,
    }
    ImageTexture: Texture { "url" url: Strings<'a>, "repeatS" repeat_s: bool = true, "repeatT" repeat_t: bool = true }
    MovieTexture: Texture = ImageTexture, ignores ["loop", "speed", "startTime", "stopTime"]
    PixelTexture: Texture {
        "image" image: Option<Value<'a>>,
        "repeatS" repeat_s: bool = true,
        "repeatT" repeat_t: bool = true,
    }
    TextureTransform: Attribute("textureTransform") {
        "translation" translation: DVec2,
        "rotation" rotation: Angle,
        "scale" scale: DVec2 = DVec2::ONE,
        "center" center: DVec2,
    }

    IndexedFaceSet: Faces(sets::faces) {
        "coord" coord: Nodes<'a>,
        "coordIndex" coord_index: List<'a, i32>,
        "color" color: Nodes<'a>,
        "colorIndex" color_index: List<'a, i32>,
        "colorPerVertex" color_per_vertex: bool = true,
        "normal" normal: Nodes<'a>,
        "normalIndex" normal_index: List<'a, i32>,
        "normalPerVertex" normal_per_vertex: bool = true,
        "texCoord" tex_coord: Nodes<'a>,
        "texCoordIndex" tex_coord_index: List<'a, i32>,
        "ccw" ccw: bool = true,
        "solid" solid: bool = true,
        "creaseAngle" crease_angle: Angle,
    }, ignores ["convex"]
    IndexedLineSet: Unlit(sets::lines) {
        "coord" coord: Nodes<'a>,
        "coordIndex" coord_index: List<'a, i32>,
        "color" color: Nodes<'a>,
        "colorIndex" color_index: List<'a, i32>,
        "colorPerVertex" color_per_vertex: bool = true,
    }
    PointSet: Unlit(sets::points) { "coord" coord: Nodes<'a>, "color" color: Nodes<'a> }
    ElevationGrid: Faces(generated::elevation_grid) {
        "height" height: List<'a, f32>,
        "xDimension" x_dimension: i32,
        "zDimension" z_dimension: i32,
        "xSpacing" x_spacing: f64 = 1.0,
        "zSpacing" z_spacing: f64 = 1.0,
        "color" color: Nodes<'a>,
        "colorPerVertex" color_per_vertex: bool = true,
        "normal" normal: Nodes<'a>,
        "normalPerVertex" normal_per_vertex: bool = true,
        "texCoord" tex_coord: Nodes<'a>,
        "ccw" ccw: bool = true,
        "solid" solid: bool = true,
        "creaseAngle" crease_angle: Angle,
    }
    Extrusion: Faces(generated::extrusion) {
        "crossSection" cross_section: List<'a, Vec2> = List::of(&SQUARE),
        "spine" spine: List<'a, Vec3> = List::of(&[Vec3::ZERO, Vec3::Y]),
        "scale" scale: List<'a, Vec2>,
        "orientation" orientation: Rotations<'a>,
        "beginCap" begin_cap: bool = true,
        "endCap" end_cap: bool = true,
        "ccw" ccw: bool = true,
        "solid" solid: bool = true,
        "creaseAngle" crease_angle: Angle,
    }, ignores ["convex"]
    Box: Solid(solids::cuboid) { "size" size: DVec3 = DVec3::splat(2.0), "solid" solid: bool = true }
    // VRML 1.0's box, which Coin takes as a geometry too.
    Cube: Solid(solids::cube) { "width" width: f64 = 2.0, "height" height: f64 = 2.0, "depth" depth: f64 = 2.0 }
    Sphere: Solid(solids::sphere) { "radius" radius: f64 = 1.0, "solid" solid: bool = true }
    Cone: Solid(solids::cone) {
        "bottomRadius" bottom_radius: f64 = 1.0,
        "height" height: f64 = 2.0,
        "side" side: bool = true,
        "bottom" bottom: bool = true,
        "solid" solid: bool = true,
    }
    Cylinder: Solid(solids::cylinder) {
        "radius" radius: f64 = 1.0,
        "height" height: f64 = 2.0,
        "side" side: bool = true,
        "top" top: bool = true,
        "bottom" bottom: bool = true,
        "solid" solid: bool = true,
    }
    Text: Faces(text::text) {
        "string" string: Strings<'a>,
        "fontStyle" font_style: Nodes<'a>,
        "length" length: List<'a, f32>,
        "maxExtent" max_extent: f64,
        "solid" solid: bool,
    }
    FontStyle: Attribute("fontStyle") {
        "family" family: Strings<'a>,
        "style" style: Strings<'a>,
        "size" size: f64 = 1.0,
        "spacing" spacing: f64 = 1.0,
        "justify" justify: Strings<'a>,
        "horizontal" horizontal: bool = true,
        "leftToRight" left_to_right: bool = true,
        "topToBottom" top_to_bottom: bool = true,
    }, ignores ["language"]
    // Halo 2's Tool may put coordIndex here.
    Coordinate: Attribute("coord") { "point" point: List<'a, Vec3>, "coordIndex" coord_index: List<'a, i32> }
    TextureCoordinate: Attribute("texCoord") { "point" point: List<'a, Vec2> }
    Normal: Attribute("normal") { "vector" vector: List<'a, Vec3> }
    // Geomview calls the field RGB.
    Color: Attribute("color") { "color" color: List<'a, Vec3>, "RGB" rgb: List<'a, Vec3> }

    Viewpoint: Leaf {
        "position" position: DVec3 = DVec3::Z * 10.0,
        "orientation" orientation: DQuat,
        "fieldOfView" field_of_view: Angle = Angle { radians: FRAC_PI_4 },
        "description" description: Strings<'a>,
    }, ignores ["jump"]
    DirectionalLight: Leaf {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "direction" direction: DVec3 = DVec3::NEG_Z,
    }, ignores ["ambientIntensity"]
    PointLight: Leaf {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "location" location: DVec3,
        "attenuation" attenuation: DVec3 = DVec3::X,
    }, ignores ["ambientIntensity", "radius"]
    SpotLight: Leaf {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "location" location: DVec3,
        "attenuation" attenuation: DVec3 = DVec3::X,
        "direction" direction: DVec3 = DVec3::NEG_Z,
        "beamWidth" beam_width: Option<Angle>,
        "cutOffAngle" cut_off_angle: Option<Angle>,
    }, ignores ["ambientIntensity", "radius"]
    WorldInfo: Leaf { "title" title: Strings<'a>, "info" info: Strings<'a> }
    Background: Leaf {
        "skyColor" sky_color: List<'a, Vec3>,
        "skyAngle" sky_angle: Angles<'a>,
        "groundColor" ground_color: List<'a, Vec3>,
        "groundAngle" ground_angle: Angles<'a>,
        "backUrl" back_url: Strings<'a>,
        "bottomUrl" bottom_url: Strings<'a>,
        "frontUrl" front_url: Strings<'a>,
        "leftUrl" left_url: Strings<'a>,
        "rightUrl" right_url: Strings<'a>,
        "topUrl" top_url: Strings<'a>,
    }
    Fog: Leaf {
        "color" color: DVec3 = DVec3::ONE,
        "fogType" fog_type: Strings<'a>,
        "visibilityRange" visibility_range: f64,
    }
    NavigationInfo: Leaf {
        "type" types: Strings<'a>,
        "headlight" headlight: bool = true,
        "speed" speed: f64 = 1.0,
        "avatarSize" avatar_size: List<'a, f32> = List::of(&[0.25, 1.6, 0.75]),
        "visibilityLimit" visibility_limit: f64,
    }, ignores ["transitionType", "transitionTime"]

    TimeSensor: Leaf {
        "cycleInterval" cycle_interval: f64 = 1.0,
        "enabled" enabled: bool = true,
        "loop" loops: bool,
        "startTime" start_time: f64,
        "stopTime" stop_time: f64,
    }
    ScalarInterpolator: Interpolator(ValueType::Numbers(1)) {
        "key" key: List<'a, f32>,
        "keyValue" key_value: List<'a, f32>,
    }
    PositionInterpolator: Interpolator(ValueType::Numbers(3)) = ScalarInterpolator
    PositionInterpolator2D: Interpolator(ValueType::Numbers(2)) = ScalarInterpolator
    OrientationInterpolator: Interpolator(ValueType::Rotation) = ScalarInterpolator
    ColorInterpolator: Interpolator(ValueType::Color) = ScalarInterpolator
    CoordinateInterpolator: Interpolator(ValueType::Vectors) = ScalarInterpolator
    NormalInterpolator: Interpolator(ValueType::Vectors) = ScalarInterpolator
}

impl Kind {
    /// Whether a node of this kind has a place in the scene.
    pub(super) fn can_be_object(self) -> bool {
        matches!(self.category(), Category::Grouping)
            || matches!(
                self,
                Self::Shape | Self::Viewpoint | Self::DirectionalLight | Self::PointLight | Self::SpotLight
            )
    }

    /// Also takes Coin's prefix, as in `VRMLShape`, and the VRML 1.0 names of lists that only changed their name.
    pub(super) fn of_type(name: &str) -> Option<Self> {
        Self::named(name).or_else(|| match name {
            "Coordinate3" => Some(Self::Coordinate),
            "TextureCoordinate2" => Some(Self::TextureCoordinate),
            _ => Self::named(name.strip_prefix("VRML")?),
        })
    }

    /// Whether it can be a Shape's geometry.
    pub(super) fn is_geometry(self) -> bool {
        matches!(self.category(), Category::Solid(_) | Category::Faces(_) | Category::Unlit(_))
    }

    /// Whether it draws nothing by itself, and only says something of the node that holds it.
    pub(super) fn is_attribute(self) -> bool {
        matches!(self.category(), Category::Attribute(_) | Category::Texture)
    }

    pub(super) fn is_texture(self) -> bool {
        matches!(self.category(), Category::Texture)
    }
}
