//! Extrusion: a cross-section swept along a spine, as section 6.18 of VRML97 describes it.

use glam::{DMat3, DQuat, DVec2, DVec3, Vec2, Vec3};

use super::GeneratedFaces;
use crate::scene::far::{Extent, Points};
use crate::scene::is_convex;

pub(crate) struct Extrusion {
    /// At least two points, as X and Z.
    pub section: Vec<DVec2>,
    /// At least two points.
    pub spine: Vec<DVec3>,
    /// One for each spine point. Where there are too few, the last repeats.
    pub scales: Vec<Vec2>,
    pub orientations: Vec<DQuat>,
    pub begin_cap: bool,
    pub end_cap: bool,
}

impl Extrusion {
    /// About how many corners it has. Values beyond those that it needs count too, since they take memory.
    pub fn work(&self) -> usize {
        let cells = self.section.len().saturating_mul(self.spine.len());
        cells.saturating_mul(4).saturating_add(self.scales.len() + self.orientations.len())
    }

    pub fn faces(&self) -> GeneratedFaces {
        let around = self.section.len();
        let along = self.spine.len();
        let mut positions = Vec::with_capacity(around * along);
        for (joint, plane) in planes(&self.spine).into_iter().enumerate() {
            let scale = nth_or_last(&self.scales, joint).unwrap_or(Vec2::ONE).as_dvec2();
            let turn = plane * DMat3::from_quat(nth_or_last(&self.orientations, joint).unwrap_or(DQuat::IDENTITY));
            let place = |flat: DVec2| turn * DVec3::new(flat.x, 0.0, flat.y) + self.spine[joint];
            positions.extend(self.section.iter().map(|&point| place(point * scale)));
        }
        let origin = Extent::around(positions.iter().copied()).origin(DVec3::ZERO, 1.0);
        let offsets: Vec<Vec3> = positions.iter().map(|position| (position - origin).as_vec3()).collect();
        let mut surface = GeneratedFaces { points: Points::at(positions.into_iter()), ..GeneratedFaces::default() };
        let (us, vs) = (progress(&self.section, DVec2::distance), progress(&self.spine, DVec3::distance));
        surface.uvs = vs.iter().flat_map(|&v| us.iter().map(move |&u| Vec2::new(u, v))).collect();

        // Where the surface closes on itself, its ends share points, so that it is smooth and tight there.
        let ring = around - usize::from(around > 2 && self.section[0] == self.section[around - 1]);
        let rings = along - usize::from(along > 2 && offsets[..around] == offsets[(along - 1) * around..]);
        let wrap = |number: usize, count: usize| if number == count { 0 } else { number };
        let point = |joint: usize, corner: usize| (wrap(joint, rings) * around + wrap(corner, ring)) as i32;
        surface.index.reserve(5 * around * along);
        surface.uv_index.reserve(5 * around * along);
        for joint in 1..along {
            for corner in 1..around {
                let quad = [(joint - 1, corner - 1), (joint - 1, corner), (joint, corner), (joint, corner - 1)];
                let points = quad.map(|(joint, corner)| point(joint, corner));
                let uvs = quad.map(|(joint, corner)| (joint * around + corner) as i32);
                // A side that is twisted over itself has no outline to fill, and is cut as viewers cut it.
                let is_twisted = !is_convex(&offsets, &points.map(|point| point as u32));
                for (list, [a, b, c, d]) in [(&mut surface.index, points), (&mut surface.uv_index, uvs)] {
                    if is_twisted {
                        list.extend_from_slice(&[a, b, c, -1, a, c, d, -1])
                    } else {
                        list.extend_from_slice(&[a, b, c, d, -1])
                    }
                }
            }
        }

        let first_cap_uv = surface.uvs.len();
        surface.uvs.extend(cap_uvs(&self.section));
        for (wanted, joint) in [(self.begin_cap, 0), (self.end_cap, along - 1)] {
            if wanted && ring >= 3 {
                let corners = || (0..ring).map(|corner| if joint == 0 { ring - 1 - corner } else { corner });
                surface.index.extend(corners().map(|corner| point(joint, corner)).chain([-1]));
                surface.uv_index.extend(corners().map(|corner| (first_cap_uv + corner) as i32).chain([-1]));
            }
        }
        surface
    }
}

fn nth_or_last<T: Copy>(values: &[T], nth: usize) -> Option<T> {
    values.get(nth).or(values.last()).copied()
}

/// How far along the path each point lies, from 0 to 1.
fn progress<P: Copy>(path: &[P], distance: fn(P, P) -> f64) -> Vec<f32> {
    let mut lengths = vec![0.0];
    path.windows(2).for_each(|step| lengths.push(lengths[lengths.len() - 1] + distance(step[0], step[1])));
    let total = lengths[lengths.len() - 1];
    lengths.into_iter().map(|length| (length / total) as f32).collect()
}

/// The cross-section, scaled alike in X and Z so that its longer side runs from 0 to 1.
fn cap_uvs(section: &[DVec2]) -> impl Iterator<Item = Vec2> {
    let (min, max) =
        section.iter().fold((DVec2::MAX, DVec2::MIN), |(min, max), &point| (min.min(point), max.max(point)));
    section.iter().map(move |&point| ((point - min) / (max - min).max_element()).as_vec2())
}

/// The axes of the spine-aligned cross-section plane at each joint. Joints in one place share a plane.
fn planes(spine: &[DVec3]) -> Vec<DMat3> {
    let stops = || spine.chunk_by(|a, b| a == b);
    let distinct: Vec<DVec3> = stops().map(|stop| stop[0]).collect();
    stops().zip(distinct_planes(&distinct)).flat_map(|(stop, plane)| std::iter::repeat_n(plane, stop.len())).collect()
}

fn distinct_planes(spine: &[DVec3]) -> Vec<DMat3> {
    /// The sine of a bend that is only the rounding of a straight line.
    const STRAIGHT: f64 = 1e-5;
    let last = spine.len() - 1;
    let closed = last > 1 && spine[0] == spine[last];
    let neighbours = |joint: usize| {
        let before = if joint > 0 {
            joint - 1
        } else if closed {
            last - 1
        } else {
            0
        };
        let after = if joint < last {
            joint + 1
        } else if closed {
            1
        } else {
            last
        };
        (spine[before] - spine[joint], spine[after] - spine[joint])
    };
    let tangent = |joint| {
        let (back, forth) = neighbours(joint);
        (forth - back).try_normalize().unwrap_or((-back).normalize_or(DVec3::Y))
    };
    let bend = |joint| {
        let (back, forth) = neighbours(joint);
        let normal = forth.normalize_or_zero().cross(back.normalize_or_zero());
        (normal.length() > STRAIGHT).then(|| normal.normalize())
    };
    let Some(mut z) = (0..=last).find_map(bend) else {
        return vec![DMat3::from_quat(DQuat::from_rotation_arc(DVec3::Y, tangent(0))); spine.len()];
    };
    let plane = |joint| {
        z = bend(joint).map_or(z, |own| if own.dot(z) < 0.0 { -own } else { own });
        let y = tangent(joint);
        DMat3::from_cols(y.cross(z).normalize_or_zero(), y, z)
    };
    (0..=last).map(plane).collect()
}
