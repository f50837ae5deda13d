//! Closes cracks and gaps by welding vertices and splitting edges.

use super::mesh::Mesh;
use super::planner::Planner;
use super::trial::Effect;
use crate::grouping::distinct;
use crate::halo::seams::{Reach, Seams};
use crate::halo::welded::Edge;

pub(super) fn stitch(planner: &mut Planner, edges: &[Edge], reach: Reach) {
    let mesh = &planner.mesh;
    let open = mesh.open_among(edges);
    let apex_of = |edge: Edge| mesh.sealed_at(edge).next().map(|face| mesh.face(face).apex(edge));
    let seams = Seams::find(&open, reach, mesh.level, apex_of);
    for chain in seams.chains(&open) {
        let moved = distinct(chain.concat().into_iter().filter(|&vertex| seams.welded(vertex) != vertex));
        let welds: Vec<_> = moved.into_iter().map(|vertex| [vertex, seams.welded(vertex)]).collect();
        let cracked: Vec<_> = chain.into_iter().filter(|&edge| !seams.splits_of(edge).is_empty()).collect();
        let mut attempt = |welds: &[[u32; 2]], cracked: &[Edge]| {
            let sew = |mesh: &mut Mesh| {
                for &[from, to] in welds {
                    mesh.weld(from, to);
                }
                for &edge in cracked {
                    mesh.split(edge.map(|end| seams.welded(end)), seams.splits_of(edge));
                }
            };
            // A weld that leaves its vertex open drags a loose sheet about, so it waits until those stand free.
            let is_tidy = |mesh: &Mesh| welds.iter().all(|&[_, to]| !mesh.has_bad_edge(to));
            let is_wanted = |effect: &Effect, mesh: &Mesh| effect.gain() > 0 && (reach == Reach::FAR || is_tidy(mesh));
            planner.attempt_if(sew, is_wanted)
        };
        if attempt(&welds, &cracked) {
            continue;
        }
        // One bad link need not keep the rest of the chain open.
        for &[from, to] in &welds {
            _ = attempt(&[[from, to]], &[]) || attempt(&[[to, from]], &[]);
        }
        for &edge in &cracked {
            attempt(&[], &[edge]);
        }
    }
}
