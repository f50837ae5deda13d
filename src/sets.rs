//! Disjoint sets of the numbers from 0, for finding what is connected.

/// Each set is led by its lowest member, so results do not depend on the order of joining.
#[derive(Default)]
pub(crate) struct Sets(Vec<usize>);

impl Sets {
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
