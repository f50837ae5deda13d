//! Compares Tool's items with the level that it compiled: finds their triangles, and tells red lines apart.

use glam::{DVec3, Vec3};

use super::item::{Element, Item, Shape, Site};
use super::kind::{self, Kind, KindInfo, KindName};
use super::level::SourceKind;
use super::source::Source;
use super::welded::{Triangle, WELD, WeldedLevel, are_welded, is_sealed, sides_of};
use crate::parallel;
use crate::report::{WarningCode, Warnings};

/// How far a corner must lie beyond a plane to have passed through it. Tool has already found a crossing here, so
/// this is more lenient than its own tolerance.
const THROUGH: f64 = 0.001;

/// This many unexplained lines are no accident.
const MANY_LINES: usize = 10;

/// This many unexplained lines show a wrong source too, if the level has none of the red lines at all.
const FEW_LINES: usize = 3;

/// What the level says of one item.
struct Verdict {
    /// The true kind of a red line.
    kind: Option<&'static KindInfo>,
    site: Site,
    /// Whether the level shows that it does not have this fault.
    is_absent: bool,
}

/// Gives items their sites, and red lines their true kind. If the source does not fit, it warns, changes nothing and
/// gives `None`.
pub(super) fn diagnose(items: &mut [Item], source: Source, warnings: &mut Warnings) -> Option<WeldedLevel> {
    let Source { level, is_newer, has_same_name } = source;
    let name = level.path.display().to_string();
    let kind = SourceKind::of_path(&level.path);
    let level = WeldedLevel::new(level, kind);
    let verdicts = parallel::map(&*items, 256, |item| judge(item, &level));

    let off_level = verdicts.iter().filter(|verdict| verdict.site.triangles.is_empty()).count();
    let red_lines = items.iter().zip(&verdicts).filter(|(item, _)| item.kind.variant() == Kind::BadEdge);
    let unexplained = red_lines.clone().filter(|(_, verdict)| verdict.kind.is_none()).count();
    // Even the right source may leave the odd line unexplained, but not a third of them.
    let lines_misfit = 3 * unexplained > red_lines.clone().count() && unexplained >= MANY_LINES
        || unexplained >= FEW_LINES && red_lines.clone().all(|(_, verdict)| verdict.is_absent);
    let is_elsewhere = 2 * off_level > items.len();
    // Mending a level takes its faults away, and sometimes the faces that had them.
    let is_mended = is_newer && (!is_elsewhere || has_same_name && level.edges.iter().all(is_sealed));

    if is_newer && verdicts.iter().any(|verdict| verdict.is_absent) {
        let message = format!("{name} is newer than these errors, and they no longer fit it; compile the level again");
        warnings.add(WarningCode::SourceNewer, message, None);
    }
    if (is_elsewhere || lines_misfit) && !is_mended {
        let misfits = off_level.max(unexplained);
        let all = items.len();
        let message = format!("{misfits} of {all} errors do not fit the level in {name}, so it was not used");
        warnings.add(WarningCode::SourceMismatch, message, None);
        return None;
    }
    for (item, Verdict { kind, site, is_absent }) in items.iter_mut().zip(verdicts) {
        if let Some(kind) = kind {
            item.kind = KindName::of(kind);
        }
        item.site = Some(Box::new(Site { is_fixed: is_newer && is_absent, ..site }));
    }
    Some(level)
}

fn judge(item: &Item, level: &WeldedLevel) -> Verdict {
    if let [from, to] = *item.elements[0].points() {
        return judge_line(item.kind.variant(), [from, to], level);
    }
    let faces = item.elements.iter().filter(|element| element.shape == Shape::Face);
    let mut triangles: Vec<_> = faces.flat_map(|face| triangles_under(face, level)).collect();
    triangles.sort_unstable();
    triangles.dedup();
    let is_absent = match item.kind.variant() {
        Kind::DegenerateTriangle => triangles.iter().all(|&face| level.triangle(face).width() > 2.0 * WELD),
        _ => triangles.is_empty(),
    };
    Verdict { kind: None, site: Site::on(triangles), is_absent }
}

fn judge_line(fault: Kind, ends: [Vec3; 2], level: &WeldedLevel) -> Verdict {
    /// Lightmapping marks an edge that has more triangles than this, whatever their materials.
    const MOST_ON_AN_EDGE: usize = 4;
    let [from, to] = ends.map(|end| end.as_dvec3());
    let middle = from.midpoint(to);
    let is_line = |edge: [u32; 2]| {
        let [a, b] = level.points(edge);
        are_welded(a, from) && are_welded(b, to) || are_welded(a, to) && are_welded(b, from)
    };
    // Each face that has the line as an edge, and each that it lies on in any way.
    let mut sides = Vec::new();
    let mut under = Vec::new();
    for face in level.tree.near([middle.as_vec3()], 2.0 * WELD) {
        let side = sides_of(face, level.face(face).vertices).into_iter().find(|side| is_line(side.edge));
        let triangle = level.triangle(face);
        // Tool draws a crossing exactly in the planes of both triangles, but often a little past their edges.
        let is_in_plane = |end: DVec3| triangle.height_of(end).abs() <= WELD;
        if side.is_some() || is_in_plane(from) && is_in_plane(to) && triangle.touches(middle) {
            under.push(face);
        }
        sides.extend(side);
    }
    sides.sort_unstable();
    under.sort_unstable();

    if fault == Kind::BadEdge {
        let of_edge = sides.iter().find_map(|side| level.edge_fault(level.edges.between(side.edge)));
        if let Some((kind, site)) = of_edge.or_else(|| crossing_among(&under, level)) {
            return Verdict { kind: Some(kind), site, is_absent: false };
        }
    }
    let is_absent = under.is_empty() || fault == Kind::BadEdge && sides.len() <= MOST_ON_AN_EDGE;
    let triangles = if sides.is_empty() { under } else { sides.iter().map(|side| side.face).collect() };
    Verdict { kind: None, site: Site::on(triangles), is_absent }
}

/// Those of the faces under one line that cross another of them, if any do.
fn crossing_among(faces: &[u32], level: &WeldedLevel) -> Option<(&'static KindInfo, Site)> {
    /// More than this on one line are copies of each other, and say nothing new.
    const MOST: usize = 32;
    let collidable = faces.iter().filter(|&&face| level.face(face).is_collidable()).take(MOST);
    let triangles: Vec<_> = collidable.map(|&face| (face, level.triangle(face))).collect();
    let crosses_another =
        |a: &Triangle| triangles.iter().any(|(_, b)| a.straddles(b, THROUGH) && b.straddles(a, THROUGH));
    let crossing: Vec<_> = triangles.iter().filter(|(_, each)| crosses_another(each)).map(|&(face, _)| face).collect();
    (!crossing.is_empty()).then(|| (&kind::INTERSECTING_TRIANGLES, Site::on(crossing)))
}

/// The triangles of the level that are this polygon, or else those that it lies on.
fn triangles_under(polygon: &Element, level: &WeldedLevel) -> Vec<u32> {
    let points = polygon.points();
    let is_same = |&face: &u32| {
        let corners = level.source.corners(face);
        let is_among =
            |point: &Vec3, others: &[Vec3]| others.iter().any(|&other| are_welded(other.into(), (*point).into()));
        points.iter().all(|point| is_among(point, &corners)) && corners.iter().all(|corner| is_among(corner, points))
    };
    let same: Vec<_> = level.tree.near([points[0]], WELD).filter(is_same).collect();
    if !same.is_empty() {
        return same;
    }
    // Tool merges flat neighbours and cuts portals at the walls, so its faces need share no corner with the source.
    let mut under = Vec::new();
    for corners in polygon.triangles() {
        let part = Triangle::new(corners.map(DVec3::from));
        under.extend(level.tree.near(corners, WELD).filter(|&face| {
            let triangle = level.triangle(face);
            triangle.touches(part.center()) || part.touches(triangle.center())
        }));
    }
    under
}
