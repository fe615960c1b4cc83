//! Greedy graph colouring, which finds sticks that can be solved at once.

use crate::def::soft_mesh::net::StickKind;

/// Edges are solved last, so that stretch has the least error at the end of a substep.
const ORDER: [StickKind; 5] =
    [StickKind::Brace, StickKind::Bend, StickKind::Shear, StickKind::Added, StickKind::Edge];

/// Sorts links among `count` vertices by kind, and then into colours, in which no two links share a vertex.
pub(crate) fn graph_colours<T: Copy>(
    links: &[T],
    count: usize,
    link: impl Fn(&T) -> ([u32; 2], StickKind),
) -> Vec<Vec<T>> {
    let mut all = Vec::new();
    for kind in ORDER {
        let mut left: Vec<_> = links.iter().filter(|it| link(it).1 == kind).collect();
        // A vertex can have more links than a mask has bits. The rest wait for another round.
        while !left.is_empty() {
            let mut taken = vec![0_u64; count];
            let mut colours = vec![Vec::new(); u64::BITS as usize];
            left.retain(|&it| {
                let [a, b] = link(it).0.map(|end| end as usize);
                let free = (taken[a] | taken[b]).trailing_ones();
                let Some(colour) = colours.get_mut(free as usize) else { return true };
                colour.push(*it);
                taken[a] |= 1 << free;
                taken[b] |= 1 << free;
                false
            });
            all.extend(colours);
        }
    }
    all
}
