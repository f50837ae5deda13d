//! Says what to do about each problem in particular, from the plan and from the faces around it.

use glam::{DVec3, Vec3};

use super::item::{Element, Site};
use super::kind::Kind;
use super::opening::{COVERED_CAUSE, COVERED_FIX, Opening};
use super::problem::Problem;
use super::repair::Plan;
use super::welded::{BoxTree, ON_PLANE, Triangle, WELD, WeldedLevel};
use crate::grouping::{distinct, flood};

/// A portal that is bent by less than this many degrees looks flat.
const SLIGHT_BEND: f64 = 1.0;

/// How many of a portal's triangles are looked at.
const MOST_PORTAL_FACES: usize = 64;

/// Plans the repairs of a Halo 1 level, and gives its problems their advice.
pub(super) fn plan_and_advise(problems: &mut [Problem], level: &WeldedLevel) -> Plan {
    let overlaps = problems.iter().filter(|problem| problem.kind.variant() == Kind::OverlappingSurfaces);
    let overlapping =
        distinct(overlaps.filter_map(Problem::site_to_repair).flat_map(|site| site.triangles.iter().copied()));
    let plan = Plan::new(level, &overlapping);
    for problem in problems.iter_mut() {
        let Some(site) = problem.site_to_repair() else { continue };
        let advice = plan.advice_at(site);
        let is_covered = advice.as_ref().map_or_else(|| is_mostly_covered(site, level), |advice| advice.takes_symbol);
        problem.advice = advice.map(|advice| advice.text);
        if is_covered && matches!(problem.opening, Some(Opening::Hole | Opening::Loose)) {
            problem.covered = true;
            problem.cause = COVERED_CAUSE;
            problem.fix = COVERED_FIX;
        }
    }
    advise_on_portals(problems, level);
    plan
}

fn advise_on_portals(problems: &mut [Problem], level: &WeldedLevel) {
    let is_leaky_portal = |problem: &Problem| problem.kind.variant() == Kind::LeakyPortal;
    if problems.iter().any(is_leaky_portal) {
        let crossings = Crossings::among(problems);
        for problem in problems.iter_mut().filter(|problem| is_leaky_portal(problem)) {
            problem.advice = problem.site.as_deref().and_then(|site| on_portal(site, &crossings, level));
        }
    }
}

/// Where the plan has nothing to say, a hole counts as covered if free-standing faces have most of its edges.
fn is_mostly_covered(site: &Site, level: &WeldedLevel) -> bool {
    2 * site.edges.iter().filter(|&&edge| !level.free_edges.between(edge).is_empty()).count() > site.edges.len()
}

/// The lines along which faces cross.
struct Crossings {
    lines: Vec<[Vec3; 2]>,
    tree: BoxTree,
}

impl Crossings {
    fn among(problems: &[Problem]) -> Self {
        let crossings = problems.iter().filter(|problem| problem.kind.variant() == Kind::IntersectingTriangles);
        let lines: Vec<_> = crossings.flat_map(Problem::elements).flat_map(Element::edges).collect();
        Self { tree: BoxTree::new((0..).zip(lines.iter().copied())), lines }
    }

    /// The middle of a line that passes through a triangle, or ends on it.
    fn through(&self, triangle: &Triangle) -> Option<DVec3> {
        let near = self.tree.near(triangle.corners.map(|corner| corner.as_vec3()), WELD);
        let mut lines = near.map(|line| self.lines[line as usize].map(DVec3::from));
        let [from, to] =
            lines.find(|&line| triangle.is_pierced_by(line) || line.iter().any(|&end| triangle.touches(end)))?;
        Some(from.midpoint(to))
    }
}

/// One of these two causes lay behind every yellow portal in the real files.
fn on_portal(site: &Site, crossings: &Crossings, level: &WeldedLevel) -> Option<String> {
    let is_portal = |&face: &u32| level.face(face).flags.is_portal && !level.face(face).collapses();
    let neighbours =
        |face: u32| level.face(face).vertices.into_iter().flat_map(|vertex| level.faces_at(vertex)).filter(is_portal);
    let start = site.triangles.iter().copied().find(is_portal)?;
    let portal: Vec<_> =
        flood(start, MOST_PORTAL_FACES, neighbours).into_iter().map(|face| level.triangle(face)).collect();

    let plane = &portal[0];
    let is_nearly_flat = |other: &&Triangle| other.normal.dot(plane.normal).abs() > SLIGHT_BEND.to_radians().cos();
    let flat_part = || portal.iter().filter(is_nearly_flat);
    let bend = flat_part()
        .flat_map(|triangle| triangle.corners)
        .map(|corner| plane.height_of(corner).abs())
        .fold(0.0, f64::max);
    let on_bend = (bend > ON_PLANE).then(|| {
        format!("The portal is slightly bent: a corner is {bend:.2} units off the plane of triangle {start}, and Tool allows {ON_PLANE:.3}. Make it exactly flat.")
    });
    let on_crossing = flat_part().find_map(|triangle| crossings.through(triangle)).map(|DVec3 { x, y, z }| {
        format!("Faces cross each other through the portal, near {x:.1} {y:.1} {z:.1}. Fix that first.")
    });
    let sentences: Vec<_> = on_bend.into_iter().chain(on_crossing).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
