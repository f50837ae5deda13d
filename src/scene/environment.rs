//! The viewer's surroundings, which VRML describes beside the model.

use glam::Vec3;

use super::ImageId;

/// The sky, the fog and how the viewer moves. Each is the first of its kind in the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// What is seen behind the model.
    pub background: Option<Background>,
    /// What distant things fade into.
    pub fog: Option<Fog>,
    /// How the viewer moves.
    pub navigation: Option<Navigation>,
}

/// A sphere of sky around everything, and a bowl of ground inside it. Colours blend from one angle to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Background {
    /// The colour straight up, and then the one at each of `sky_angles`. The last reaches all the way down.
    pub sky_colors: Vec<Vec3>,
    /// Rising angles from straight up, one fewer than the colours.
    pub sky_angles: Vec<f32>,
    /// The colour straight down, and then the one at each of `ground_angles`. Past the last, the sky shows.
    pub ground_colors: Vec<Vec3>,
    /// Rising angles from straight down, one fewer than the colours. Without any there is no ground.
    pub ground_angles: Vec<f32>,
    /// The inside of a cube around the viewer. The sky and the ground show where a picture is clear, or absent.
    pub pictures: Vec<(Side, ImageId)>,
}

/// A side of the cube around the viewer. Its picture is not mirrored, and has +Y up unless it is the top or the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Towards -Z.
    Front,
    /// Towards +Z.
    Back,
    /// Towards -X.
    Left,
    /// Towards +X.
    Right,
    /// Towards +Y, with +Z up.
    Top,
    /// Towards -Y, with -Z up.
    Bottom,
}

impl Side {
    /// The word for it in VRML's fields, such as `front` in `frontUrl`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Front => "front",
            Self::Back => "back",
            Self::Left => "left",
            Self::Right => "right",
            Self::Top => "top",
            Self::Bottom => "bottom",
        }
    }
}

/// Fog that is complete at some distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Its colour.
    pub color: Vec3,
    /// Whether it thickens exponentially, and not linearly.
    pub is_exponential: bool,
    /// The distance at which it hides everything. At 0 there is no fog.
    pub visibility_range: f32,
}

/// The fields of VRML's NavigationInfo.
#[derive(Clone, Debug, PartialEq)]
pub struct Navigation {
    /// The ways of moving, such as `WALK` or `EXAMINE`, best first.
    pub types: Vec<String>,
    /// Whether the viewer carries a light.
    pub headlight: bool,
    /// The viewer's speed, as a length each second.
    pub speed: f32,
    /// The viewer's radius, eye height and highest step.
    pub avatar_size: Vec<f32>,
    /// How far the viewer sees. At 0 there is no limit.
    pub visibility_limit: f32,
}
