//! Finds the part of a surface that leaves the fewest edges open. That is a minimum cut, which a maximum flow gives.

use std::collections::VecDeque;

/// What lies across one side of a triangle.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Border {
    /// An edge that is open unless the triangle is taken. The flow starts here.
    Closes,
    /// An edge that is open if the triangle is taken. The flow ends here.
    Opens,
    /// A side of another triangle. The edge is open if only one of the two is taken.
    Inner { face: usize, side: usize },
}

/// The places of the triangles to take. Of equally good answers, it gives the smallest.
pub(super) fn cheapest_part(borders: &[[Border; 3]]) -> Vec<usize> {
    let mut network = Network { borders, outflow: vec![[0; 3]; borders.len()], entered_by: Vec::new() };
    loop {
        // Searches share what they have visited, so that a round takes one pass over the surface at most.
        network.entered_by = vec![None; borders.len()];
        let mut has_grown = false;
        for (face, sides) in borders.iter().enumerate() {
            for side in (0..3).filter(|&side| sides[side] == Border::Closes) {
                if network.outflow[face][side] == 0 && network.entered_by[face].is_none() {
                    has_grown |= network.send_from(face, side);
                }
            }
        }
        if !has_grown {
            return (0..borders.len()).filter(|&face| network.entered_by[face].is_some()).collect();
        }
    }
}

struct Network<'b> {
    borders: &'b [[Border; 3]],
    /// What leaves each triangle through each side, from -1 to 1.
    outflow: Vec<[i8; 3]>,
    /// The side through which a search has reached each triangle.
    entered_by: Vec<Option<usize>>,
}

impl Network<'_> {
    /// Sends one unit in through a side and on to the nearest exit, if one can be reached.
    fn send_from(&mut self, start: usize, entrance: usize) -> bool {
        self.entered_by[start] = Some(entrance);
        let mut waiting = VecDeque::from([start]);
        while let Some(face) = waiting.pop_front() {
            for side in 0..3 {
                match self.borders[face][side] {
                    _ if self.outflow[face][side] == 1 => {}
                    Border::Opens => {
                        self.send_back_from(face, side);
                        return true;
                    }
                    Border::Inner { face: next, side } if self.entered_by[next].is_none() => {
                        self.entered_by[next] = Some(side);
                        waiting.push_back(next);
                    }
                    _ => {}
                }
            }
        }
        false
    }

    /// Records the unit along the way that the search took to an exit.
    fn send_back_from(&mut self, face: usize, side: usize) {
        let mut exit = Border::Inner { face, side };
        while let Border::Inner { face, side } = exit {
            let entrance = self.entered_by[face].expect("the search came this way");
            self.outflow[face][side] += 1;
            self.outflow[face][entrance] -= 1;
            exit = self.borders[face][entrance];
        }
    }
}
