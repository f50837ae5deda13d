//! The nodes of VRML 2.0, with the type and default of each field. Fields that X3D adds are here where files use them.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{DQuat, DVec2, DVec3, Vec2, Vec3, Vec4};

use crate::normalize::table::{List, Nodes, Strings, node_table};
use crate::syntax::Value;

const SQUARE: [Vec2; 5] = [Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_ONE, Vec2::new(-1.0, 1.0), Vec2::ONE];

node_table! {
    Group { "children" children: Nodes<'a> }, ignores ["bboxCenter", "bboxSize"]
    // These three are read as a Group.
    StaticGroup { }, ignores ["children", "bboxCenter", "bboxSize"]
    Billboard { }, ignores ["children", "axisOfRotation", "bboxCenter", "bboxSize"]
    Collision { }, ignores ["children", "collide", "enabled", "proxy", "bboxCenter", "bboxSize"]
    Transform {
        "children" children: Nodes<'a>,
        "translation" translation: DVec3,
        "rotation" rotation: DQuat,
        "scale" scale: DVec3 = DVec3::ONE,
        "scaleOrientation" scale_orientation: DQuat,
        "center" center: DVec3,
    }, ignores ["bboxCenter", "bboxSize"]
    Switch { "choice" choice: Nodes<'a>, "children" children: Nodes<'a>, "whichChoice" which_choice: i32 = -1 }
    LOD { "level" level: Nodes<'a>, "children" children: Nodes<'a> }, ignores ["range", "center"]
    Anchor {
        "children" children: Nodes<'a>,
        "url" url: Strings<'a>,
        "description" description: Strings<'a>,
    }, ignores ["parameter", "bboxCenter", "bboxSize"]
    Inline { "url" url: Strings<'a> }, ignores ["bboxCenter", "bboxSize"]

    Shape { "appearance" appearance: Nodes<'a>, "geometry" geometry: Nodes<'a> }
    Appearance {
        "material" material: Nodes<'a>,
        "texture" texture: Nodes<'a>,
        "textureTransform" texture_transform: Nodes<'a>,
    }
    Material {
        "diffuseColor" diffuse_color: DVec3 = DVec3::splat(0.8),
        "ambientIntensity" ambient_intensity: f64 = 0.2,
        "specularColor" specular_color: DVec3,
        "emissiveColor" emissive_color: DVec3,
        "shininess" shininess: f64 = 0.2,
        "transparency" transparency: f64,
    }
    ImageTexture { "url" url: Strings<'a>, "repeatS" repeat_s: bool = true, "repeatT" repeat_t: bool = true }
    // It is read as an ImageTexture.
    MovieTexture { }, ignores ["url", "repeatS", "repeatT", "loop", "speed", "startTime", "stopTime"]
    PixelTexture { "image" image: Option<Value<'a>>, "repeatS" repeat_s: bool = true, "repeatT" repeat_t: bool = true }
    TextureTransform {
        "translation" translation: DVec2,
        "rotation" rotation: f64,
        "scale" scale: DVec2 = DVec2::ONE,
        "center" center: DVec2,
    }

    IndexedFaceSet {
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
        "creaseAngle" crease_angle: f64,
    }, ignores ["convex"]
    IndexedLineSet {
        "coord" coord: Nodes<'a>,
        "coordIndex" coord_index: List<'a, i32>,
        "color" color: Nodes<'a>,
        "colorIndex" color_index: List<'a, i32>,
        "colorPerVertex" color_per_vertex: bool = true,
    }
    PointSet { "coord" coord: Nodes<'a>, "color" color: Nodes<'a> }
    ElevationGrid {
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
        "creaseAngle" crease_angle: f64,
    }
    Extrusion {
        "crossSection" cross_section: List<'a, Vec2> = List::of(&SQUARE),
        "spine" spine: List<'a, Vec3> = List::of(&[Vec3::ZERO, Vec3::Y]),
        "scale" scale: List<'a, Vec2>,
        "orientation" orientation: List<'a, Vec4>,
        "beginCap" begin_cap: bool = true,
        "endCap" end_cap: bool = true,
        "ccw" ccw: bool = true,
        "solid" solid: bool = true,
        "creaseAngle" crease_angle: f64,
    }, ignores ["convex"]
    Box { "size" size: DVec3 = DVec3::splat(2.0), "solid" solid: bool = true }
    // VRML 1.0's box, which Coin takes as a geometry too.
    Cube { "width" width: f64 = 2.0, "height" height: f64 = 2.0, "depth" depth: f64 = 2.0 }
    Sphere { "radius" radius: f64 = 1.0, "solid" solid: bool = true }
    Cone {
        "bottomRadius" bottom_radius: f64 = 1.0,
        "height" height: f64 = 2.0,
        "side" side: bool = true,
        "bottom" bottom: bool = true,
        "solid" solid: bool = true,
    }
    Cylinder {
        "radius" radius: f64 = 1.0,
        "height" height: f64 = 2.0,
        "side" side: bool = true,
        "top" top: bool = true,
        "bottom" bottom: bool = true,
        "solid" solid: bool = true,
    }
    Text {
        "string" string: Strings<'a>,
        "fontStyle" font_style: Nodes<'a>,
        "length" length: List<'a, f32>,
        "maxExtent" max_extent: f64,
        "solid" solid: bool,
    }
    FontStyle {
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
    Coordinate { "point" point: List<'a, Vec3>, "coordIndex" coord_index: List<'a, i32> }
    TextureCoordinate { "point" point: List<'a, Vec2> }
    Normal { "vector" vector: List<'a, Vec3> }
    Color { "color" color: List<'a, Vec3> }

    Viewpoint {
        "position" position: DVec3 = DVec3::Z * 10.0,
        "orientation" orientation: DQuat,
        "fieldOfView" field_of_view: f64 = FRAC_PI_4,
        "description" description: Strings<'a>,
    }, ignores ["jump"]
    DirectionalLight {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "direction" direction: DVec3 = DVec3::NEG_Z,
    }, ignores ["ambientIntensity"]
    PointLight {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "location" location: DVec3,
        "attenuation" attenuation: DVec3 = DVec3::X,
    }, ignores ["ambientIntensity", "radius"]
    SpotLight {
        "on" on: bool = true,
        "intensity" intensity: f64 = 1.0,
        "color" color: DVec3 = DVec3::ONE,
        "location" location: DVec3,
        "attenuation" attenuation: DVec3 = DVec3::X,
        "direction" direction: DVec3 = DVec3::NEG_Z,
        "beamWidth" beam_width: f64 = FRAC_PI_2,
        "cutOffAngle" cut_off_angle: f64 = FRAC_PI_4,
    }, ignores ["ambientIntensity", "radius"]
    WorldInfo { "title" title: Strings<'a>, "info" info: Strings<'a> }
    Background {
        "skyColor" sky_color: List<'a, Vec3>,
        "skyAngle" sky_angle: List<'a, f32>,
        "groundColor" ground_color: List<'a, Vec3>,
        "groundAngle" ground_angle: List<'a, f32>,
        "backUrl" back_url: Strings<'a>,
        "bottomUrl" bottom_url: Strings<'a>,
        "frontUrl" front_url: Strings<'a>,
        "leftUrl" left_url: Strings<'a>,
        "rightUrl" right_url: Strings<'a>,
        "topUrl" top_url: Strings<'a>,
    }
    Fog { "color" color: DVec3 = DVec3::ONE, "fogType" fog_type: Strings<'a>, "visibilityRange" visibility_range: f64 }
    NavigationInfo {
        "type" types: Strings<'a>,
        "headlight" headlight: bool = true,
        "speed" speed: f64 = 1.0,
        "avatarSize" avatar_size: List<'a, f32> = List::of(&[0.25, 1.6, 0.75]),
        "visibilityLimit" visibility_limit: f64,
    }, ignores ["transitionType", "transitionTime"]

    TimeSensor {
        "cycleInterval" cycle_interval: f64 = 1.0,
        "enabled" enabled: bool = true,
        "loop" loops: bool,
        "startTime" start_time: f64,
        "stopTime" stop_time: f64,
    }
    ScalarInterpolator { "key" key: List<'a, f32>, "keyValue" key_value: List<'a, f32> }
    // These are read as a ScalarInterpolator, whose numbers are then taken in groups.
    PositionInterpolator { }, ignores ["key", "keyValue"]
    PositionInterpolator2D { }, ignores ["key", "keyValue"]
    OrientationInterpolator { }, ignores ["key", "keyValue"]
    ColorInterpolator { }, ignores ["key", "keyValue"]
    CoordinateInterpolator { }, ignores ["key", "keyValue"]
    NormalInterpolator { }, ignores ["key", "keyValue"]
}

impl Kind {
    /// Also takes Coin's prefix, as in `VRMLShape`, and the VRML 1.0 names of lists that only changed their name.
    pub(super) fn of_type(name: &str) -> Option<Self> {
        Self::named(name).or_else(|| match name {
            "Coordinate3" => Some(Self::Coordinate),
            "TextureCoordinate2" => Some(Self::TextureCoordinate),
            _ => Self::named(name.strip_prefix("VRML")?),
        })
    }

    pub(super) const TEXTURES: &[Self] = &[Self::ImageTexture, Self::PixelTexture, Self::MovieTexture];

    /// The kinds that can be a Shape's geometry.
    pub(super) const GEOMETRY: &[Self] = &[
        Self::IndexedFaceSet,
        Self::IndexedLineSet,
        Self::PointSet,
        Self::ElevationGrid,
        Self::Extrusion,
        Self::Box,
        Self::Cube,
        Self::Sphere,
        Self::Cone,
        Self::Cylinder,
        Self::Text,
    ];
}
