//! The triangles and cords that collide.

use crate::def::soft_mesh::half_edges;
use crate::def::soft_mesh::net::{Net, ordered, sides};

/// A triangle, or a cord with its last corner repeated.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub corners: [u32; 3],
    /// Which of its sides this element tests for edge contacts. Each edge belongs to one element.
    pub owns: [bool; 3],
}

impl Element {
    pub(crate) fn is_cord(&self) -> bool {
        self.corners[1] == self.corners[2]
    }
}

pub(super) fn elements(net: &Net) -> Vec<Element> {
    let mut elements: Vec<_> =
        net.triangles.iter().map(|&corners| Element { corners, owns: [false; 3] }).collect();
    for edge in half_edges(&net.triangles).chunk_by(|a, b| a.ends == b.ends) {
        let Element { corners, owns } = &mut elements[edge[0].triangle as usize];
        (0..3).for_each(|side| owns[side] |= ordered(sides(*corners)[side]) == edge[0].ends);
    }
    elements
        .extend(net.cords.iter().map(|&[a, b]| Element { corners: [a, b, b], owns: [true, false, false] }));
    // The searches for contacts take neighbours in the list for neighbours in space.
    elements.sort_by_key(|element| element.corners.into_iter().min());
    elements
}
