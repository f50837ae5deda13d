//! What a 3D editor needs to take its user to a problem and mend it. Everything is given by position, since the
//! editor numbers its vertices in its own way.

mod fill;
mod repair;
mod trial;
mod view;

use serde::Serialize;

pub use self::repair::{Repair, Step};
pub use self::view::View;
use super::check::RANGE;
use super::item::{Site, points_of};
use super::kind::Fault;
use super::problem::Problem;
use super::survey::Survey;
use super::welded::WeldedLevel;

/// A position in the source's own units and axes. It stands for every vertex within 0.1 of it on each axis.
pub type Point = [f32; 3];

/// How to find, see and mend one problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Guide {
    /// What to select in the mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_fault: Option<AtFault>,
    /// Where to look from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
    /// The fix, if there is one safe answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repair: Option<Repair>,
}

/// The parts of the mesh that cause a problem.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum AtFault {
    /// Single vertices.
    Vertices {
        /// Their positions.
        vertices: Vec<Point>,
    },
    /// Edges.
    Edges {
        /// Their ends.
        edges: Vec<[Point; 2]>,
        /// The triangles that have them, which tell them from other edges in the same place.
        faces: Vec<[Point; 3]>,
    },
    /// Triangles.
    Faces {
        /// Their corners, in the source's winding.
        faces: Vec<[Point; 3]>,
    },
}

pub(super) fn guide(problem: &Problem, survey: &Survey) -> Guide {
    let level = &survey.level;
    let site = problem.site.as_deref().filter(|site| !site.triangles.is_empty());
    // Only Halo 1's rules are known well enough to say that a repair is safe. A problem that follows from another goes
    // with that one's repair, and doing both would remove a face and its copy too.
    let can_repair = |site: &&Site| problem.kind.is_halo1() && !site.is_fixed && problem.follows.is_none();
    Guide {
        at_fault: site.map(|site| at_fault(problem, site, level)),
        view: Some(view::find(points_of(problem.elements()), site.map_or(&[], |site| &site.triangles), level)),
        repair: site.filter(can_repair).and_then(|site| repair::find(problem, site, survey)),
    }
}

fn at_fault(problem: &Problem, site: &Site, level: &WeldedLevel) -> AtFault {
    let faces: Vec<_> = site.triangles.iter().map(|&face| corners(face, level)).collect();
    match problem.kind.fault() {
        Fault::OutOfRange => {
            let mut vertices = faces.concat();
            vertices.retain(|vertex| vertex.iter().any(|coordinate| coordinate.abs() > RANGE));
            AtFault::Vertices { vertices }
        }
        Fault::OpenEdge | Fault::OversharedEdge | Fault::BadEdge | Fault::UnearthedEdge if problem.lines > 0 => {
            let lines = problem.elements().iter().filter_map(|element| <[_; 2]>::try_from(element.points()).ok());
            AtFault::Edges { edges: lines.map(|ends| ends.map(Into::into)).collect(), faces }
        }
        _ => AtFault::Faces { faces },
    }
}

/// A triangle as the source has it.
fn corners(face: u32, level: &WeldedLevel) -> [Point; 3] {
    level.level.corners(face).map(Into::into)
}
