//! Background, Fog and NavigationInfo. A viewer takes the first of each in the input itself, and none from an inline.

use glam::Vec3;

use super::nodes::{self, Kind};
use super::prototypes::ResolvedNode;
use crate::normalize::context::Context;
use crate::normalize::table::{Angles, List};
use crate::normalize::values::unit_color;
use crate::report::Result;
use crate::scene::{Background, Fog, Navigation, Side};

pub(super) fn add(cx: &mut Context, node: ResolvedNode) -> Result<()> {
    match node.kind {
        _ if cx.is_in_inline() => {}
        Kind::Background if cx.environment.background.is_none() => {
            cx.environment.background = Some(background(cx, node)?)
        }
        Kind::Fog if cx.environment.fog.is_none() => cx.environment.fog = Some(fog(node)?),
        Kind::NavigationInfo if cx.environment.navigation.is_none() => {
            cx.environment.navigation = Some(navigation(node)?)
        }
        _ => {}
    }
    Ok(())
}

fn background(cx: &mut Context, node: ResolvedNode) -> Result<Background> {
    let fields = nodes::Background::read(node)?;
    let mut pictures = Vec::new();
    for (side, urls) in [
        (Side::Front, fields.front_url),
        (Side::Back, fields.back_url),
        (Side::Left, fields.left_url),
        (Side::Right, fields.right_url),
        (Side::Top, fields.top_url),
        (Side::Bottom, fields.bottom_url),
    ] {
        pictures.extend(cx.load_picture(urls)?.map(|image| (side, image)));
    }
    let (mut sky_colors, sky_angles) = gradient(fields.sky_color, fields.sky_angle)?;
    let (ground_colors, ground_angles) = gradient(fields.ground_color, fields.ground_angle)?;
    if sky_colors.is_empty() {
        sky_colors.push(Vec3::ZERO);
    }
    Ok(Background { sky_colors, sky_angles, ground_colors, ground_angles, pictures })
}

/// Colours, and a rising angle for each but the first.
fn gradient(colors: List<Vec3>, angles: Angles) -> Result<(Vec<Vec3>, Vec<f32>)> {
    let colors = colors.decode()?;
    let mut angles = angles.radians()?;
    angles.truncate(colors.len().saturating_sub(1));
    let mut highest = 0.0_f32;
    for angle in &mut angles {
        highest = highest.max(*angle).min(std::f32::consts::PI);
        *angle = highest;
    }
    Ok((colors.into_iter().take(angles.len() + 1).map(unit_color).collect(), angles))
}

fn fog(node: ResolvedNode) -> Result<Fog> {
    let fields = nodes::Fog::read(node)?;
    Ok(Fog {
        color: unit_color(fields.color.as_vec3()),
        is_exponential: fields.fog_type.decode()?.concat().eq_ignore_ascii_case("EXPONENTIAL"),
        visibility_range: fields.visibility_range.max(0.0) as f32,
    })
}

fn navigation(node: ResolvedNode) -> Result<Navigation> {
    let fields = nodes::NavigationInfo::read(node)?;
    let default_type = if node.scoped.node.x3d_version().is_some() { "EXAMINE" } else { "WALK" };
    let types = if fields.types.0.is_some() { fields.types.decode()? } else { vec![default_type.into(), "ANY".into()] };
    Ok(Navigation {
        types: types.into_iter().map(Into::into).collect(),
        headlight: fields.headlight,
        speed: fields.speed as f32,
        avatar_size: fields.avatar_size.decode()?.into_iter().filter(|size| size.is_finite()).collect(),
        visibility_limit: fields.visibility_limit.max(0.0) as f32,
    })
}
