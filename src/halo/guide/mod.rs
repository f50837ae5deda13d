//! What a 3D editor needs to take its user to a problem and mend it. Everything is given by position, since the
//! editor numbers its vertices in its own way.

mod view;

use glam::Vec3;
use serde::Serialize;

pub use self::view::View;
use super::check::RANGE;
use super::item::{Site, points_of};
use super::kind::Kind;
use super::problem::Problem;
use super::repair::{Change, Plan, Point, Repair, Step};
use super::welded::WeldedLevel;

/// How to find, see and mend one problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Guide {
    /// What to select in the mesh. Where the advice is to give or take a symbol, it is those faces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_fault: Option<AtFault>,
    /// Where to look from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
    /// The changes of the plan that close it, if it does.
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

pub(super) fn guide(problem: &Problem, level: &WeldedLevel, plan: Option<&Plan>) -> Guide {
    let site = problem.site.as_deref().filter(|site| !site.triangles.is_empty());
    let planned = plan.zip(problem.site_to_repair());
    let named = planned.map(|(plan, site)| plan.faces_named_at(site)).filter(|faces| !faces.is_empty());
    let named =
        named.map(|faces| AtFault::Faces { faces: faces.into_iter().map(|face| corners(face, level)).collect() });
    Guide {
        at_fault: named.or_else(|| site.map(|site| at_fault(problem, site, level))),
        view: Some(view_of_problem(problem, level)),
        repair: planned.and_then(|(plan, site)| plan.repair_at(site)),
    }
}

pub(super) fn view_of_problem(problem: &Problem, level: &WeldedLevel) -> View {
    view::find(points_of(problem.elements()), problem.site.as_ref().map_or(&[], |site| &site.triangles), level)
}

pub(super) fn view_of_change(change: &Change, level: &WeldedLevel) -> View {
    let faces: Vec<_> = change.triangles.iter().copied().filter(|face| level.face_numbers().contains(face)).collect();
    view::find(change.steps.iter().flat_map(Step::points).map(Vec3::from), &faces, level)
}

fn at_fault(problem: &Problem, site: &Site, level: &WeldedLevel) -> AtFault {
    let faces: Vec<_> = site.triangles.iter().map(|&face| corners(face, level)).collect();
    match problem.kind.variant() {
        Kind::OutOfRange => {
            let mut vertices = faces.concat();
            vertices.retain(|vertex| vertex.iter().any(|coordinate| coordinate.abs() > RANGE));
            AtFault::Vertices { vertices }
        }
        Kind::OpenEdge | Kind::OversharedEdge | Kind::BadEdge | Kind::UnearthedEdge if problem.lines > 0 => {
            let lines = problem.elements().iter().filter_map(|element| <[_; 2]>::try_from(element.points()).ok());
            AtFault::Edges { edges: lines.map(|ends| ends.map(Into::into)).collect(), faces }
        }
        _ => AtFault::Faces { faces },
    }
}

/// A triangle as the source has it.
fn corners(face: u32, level: &WeldedLevel) -> [Point; 3] {
    level.source.corners(face).map(Into::into)
}
