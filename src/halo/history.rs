//! Knows problems again from one compile to the next: keeps their names, and says what is new, fixed and left.

use std::collections::BTreeMap;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::group::look_of;
use super::item::points_of;
use super::kind::Kind;
use super::problem::Problem;
use super::welded::WeldedLevel;
use crate::parallel;

/// The earlier compiles and checks of one level. Give it each new one with [`Report::track`](super::Report::track).
///
/// It can be saved with serde, in a layout that only the same version of wrlconv can read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// A check finds more than Tool does before it stops, so compiles are compared with compiles, and checks with
    /// checks.
    compiles: Runs,
    checks: Runs,
    /// The highest number that each kind has had, so that no name is given twice.
    last_numbers: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Runs {
    /// The revision of the file that `latest` was read from.
    revision: Option<String>,
    latest: Option<Vec<Remembered>>,
    earlier: Option<Vec<Remembered>>,
}

/// One compile or check.
#[derive(Clone, Copy)]
pub(super) struct Run<'r> {
    pub is_check: bool,
    pub level: Option<&'r WeldedLevel>,
}

/// What a [`History`] keeps of a problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remembered {
    /// The name that it had.
    pub name: String,
    /// Its kind's [`family`](super::KindName::family).
    pub kind: String,
    /// The middle of the box around it.
    pub center: [f32; 3],
    /// The diagonal of that box.
    pub size: f32,
    id: String,
    /// Hashes of its corners, each with its colour or name.
    corners: Vec<u32>,
    /// How many of those another problem must have to be the same.
    needed: usize,
    /// Whether it is a red line, which may be any fault of an edge.
    is_undiagnosed: bool,
}

/// How a compile or a check differs from the one before.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changes {
    /// Whether there was none before, so that everything is new.
    pub is_first: bool,
    /// The places of the new problems in this one's list.
    pub new: Vec<usize>,
    /// The problems that are gone, each with its place in the earlier list.
    pub fixed: Vec<(usize, Remembered)>,
    /// How many problems were there before, and still are. One that only changed its size is among them.
    pub left: usize,
}

impl History {
    /// Gives the problems their lasting names, and compares them.
    pub(super) fn track(&mut self, problems: &mut [Problem], run: Run, revision: Option<&str>) -> Changes {
        let now = self.name_problems(problems, run);
        let own = if run.is_check { &mut self.checks } else { &mut self.compiles };
        if revision.is_none() || revision != own.revision.as_deref() {
            own.earlier = own.latest.take();
        }
        let changes = compare(own.earlier.as_deref(), &now);
        own.revision = revision.map(str::to_owned);
        own.latest = Some(now);
        changes
    }

    /// Gives the problems their lasting names, and does not remember them.
    pub(super) fn name_problems(&mut self, problems: &mut [Problem], run: Run) -> Vec<Remembered> {
        let mut now = parallel::map(&*problems, 2048, |problem| Remembered::of(problem, run));
        let compile = &self.compiles.latest;
        let check = &self.checks.latest;
        let lists = if run.is_check { [check, compile] } else { [compile, check] };
        give_names(&mut now, lists, &mut self.last_numbers);
        let mut new_names = FxHashMap::default();
        for (problem, now) in problems.iter_mut().zip(&now) {
            new_names.insert(std::mem::replace(&mut problem.name, now.name.clone()), &now.name);
        }
        for cause in problems.iter_mut().filter_map(|problem| problem.follows.as_mut()) {
            if let Some(&name) = new_names.get(cause) {
                cause.clone_from(name);
            }
        }
        now
    }

    /// Whether the last check finds none of the last compile's problems.
    pub fn check_clears_compile(&self) -> bool {
        let (Some(compile), Some(check)) = (&self.compiles.latest, &self.checks.latest) else { return false };
        predecessors(compile, check).iter().all(Vec::is_empty)
    }
}

impl Remembered {
    fn of(problem: &Problem, run: Run) -> Self {
        let mut points: Vec<_> = points_of(&problem.elements).collect();
        // A crossing moves with either piece, but the triangles of the other stay where they are.
        if let Some((level, site)) = run.level.zip(problem.site.as_deref())
            && problem.kind.variant() == Kind::IntersectingTriangles
        {
            points.extend(site.triangles.iter().flat_map(|&face| level.source.corners(face)));
        }
        let look = look_of(&problem.kind, &problem.elements);
        // Tool's coordinates differ from the source's in the last digits. Adding zero turns -0 into 0.
        let hash = |point: Vec3| xxh3_64_with_seed(bytemuck::bytes_of(&((point * 4.0).round() + 0.0)), look) as u32;
        let mut corners: Vec<_> = points.into_iter().map(hash).collect();
        corners.sort_unstable();
        corners.dedup();
        Self {
            name: problem.name.clone(),
            kind: problem.kind.family().to_owned(),
            center: problem.center,
            size: problem.size,
            id: problem.id.clone(),
            // Neighbouring faces have two corners in common, and are still different problems.
            needed: corners.len().min(if problem.lines > 0 { 2 } else { 3 }),
            corners,
            is_undiagnosed: problem.kind.variant() == Kind::BadEdge,
        }
    }
}

/// For each problem `after`, those `before` that it continues: the one with its id, or else each that shares corners.
fn predecessors(before: &[Remembered], after: &[Remembered]) -> Vec<Vec<usize>> {
    let by_id: FxHashMap<&str, usize> = before.iter().enumerate().map(|(place, old)| (&*old.id, place)).collect();
    let mut found: Vec<Vec<usize>> = after.iter().map(|new| Vec::from_iter(by_id.get(&*new.id).copied())).collect();
    let unchanged = continued(before, &found);
    let mut by_corner = FxHashMap::<u32, Vec<usize>>::default();
    for (place, old) in before.iter().enumerate().filter(|&(place, _)| !unchanged[place]) {
        for &corner in &old.corners {
            by_corner.entry(corner).or_default().push(place);
        }
    }
    for (new, found) in after.iter().zip(&mut found).filter(|(_, found)| found.is_empty()) {
        let mut touched: Vec<usize> =
            new.corners.iter().filter_map(|corner| by_corner.get(corner)).flatten().copied().collect();
        touched.sort_unstable();
        let mut shared: Vec<_> = touched.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect();
        shared.retain(|&(place, count)| {
            let old = &before[place];
            count >= old.needed.max(new.needed) && (old.kind == new.kind || old.is_undiagnosed || new.is_undiagnosed)
        });
        shared.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        found.extend(shared.into_iter().map(|(place, _)| place));
    }
    found
}

/// For each problem `before`, whether it is among the predecessors.
fn continued(before: &[Remembered], predecessors: &[Vec<usize>]) -> Vec<bool> {
    let mut continued = vec![false; before.len()];
    for &place in predecessors.iter().flatten() {
        continued[place] = true;
    }
    continued
}

/// Each problem takes the name of a predecessor in the first list that has one, or else the next number of its kind.
fn give_names(
    now: &mut [Remembered],
    lists: [&Option<Vec<Remembered>>; 2],
    last_numbers: &mut BTreeMap<String, usize>,
) {
    let mut inherited = vec![None; now.len()];
    let mut taken = FxHashSet::default();
    for before in lists.into_iter().flatten() {
        for ((new, name), places) in now.iter().zip(&mut inherited).zip(predecessors(before, now)) {
            // A red line that the source now explains gets a name that says what it is.
            let fits = |old: &&Remembered| {
                (old.name.starts_with(&new.kind) || new.is_undiagnosed) && !taken.contains(&old.name)
            };
            if name.is_none() {
                *name = places.iter().map(|&place| &before[place]).find(fits).map(|old| &old.name);
                taken.extend(*name);
            }
        }
    }
    for (new, name) in now.iter_mut().zip(inherited) {
        new.name = name.cloned().unwrap_or_else(|| {
            let number = last_numbers.entry(new.kind.clone()).or_default();
            *number += 1;
            format!("{} {number}", new.kind)
        });
    }
}

fn compare(before: Option<&[Remembered]>, after: &[Remembered]) -> Changes {
    let is_first = before.is_none();
    let before = before.unwrap_or_default();
    let found = predecessors(before, after);
    let is_continued = continued(before, &found);
    let new: Vec<_> = (0..after.len()).filter(|&place| found[place].is_empty()).collect();
    let fixed = (0..before.len()).filter(|&place| !is_continued[place]).map(|place| (place, before[place].clone()));
    Changes { is_first, left: after.len() - new.len(), new, fixed: fixed.collect() }
}
