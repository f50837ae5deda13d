//! Two ways to find what belongs together: by joining pairs, and by equal keys.

use std::hash::Hash;

use rustc_hash::FxHashMap;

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
    let (mut groups, mut place_of) = (Vec::new(), FxHashMap::default());
    for value in values {
        let place = *place_of.entry(key(&value)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[place].push(value);
    }
    groups
}
