//! Ways to find what belongs together: by joining pairs, by equal keys, and by spreading to neighbours.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

/// Disjoint sets of the numbers from 0. Each set is led by its lowest member, so results do not depend on the
/// order of joining.
#[derive(Default)]
pub(crate) struct UnionFind(Vec<usize>);

impl UnionFind {
    /// Puts each of `count` numbers into a set of its own.
    pub fn reset(&mut self, count: usize) {
        self.0.clear();
        self.0.extend(0..count);
    }

    pub fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b);
    }
}

/// The values that have the same key, in lists that keep their order and stand in the order of their first values.
pub(crate) fn group_by<T, K: Hash + Eq>(values: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut groups = Vec::new();
    let mut place_of = FxHashMap::default();
    for value in values {
        let place = *place_of.entry(key(&value)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[place].push(value);
    }
    groups
}

/// The numbers that can be reached from `start`, nearest first. It stops once it has `most`.
pub(crate) fn flood<N: IntoIterator<Item = u32>>(start: u32, most: usize, mut next: impl FnMut(u32) -> N) -> Vec<u32> {
    let mut found = vec![start];
    let mut seen = FxHashSet::from_iter([start]);
    let mut done = 0;
    while done < found.len() && found.len() < most {
        found.extend(next(found[done]).into_iter().filter(|&number| seen.insert(number)));
        done += 1;
    }
    found
}

/// Each value once, in order.
pub(crate) fn distinct<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values.dedup();
    values
}
