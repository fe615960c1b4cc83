//! Points, and the sticks and faces between them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StickKind {
    Brace,
    Bend,
    Shear,
    /// Put in by hand.
    Added,
    Edge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stick {
    pub ends: [u32; 2],
    pub kind: StickKind,
    /// At rest, in metres.
    pub length: f32,
    /// In m/N.
    pub compliance: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// In the body's own axes, in metres.
    pub rest: Vec3,
    pub mass: f32,
    /// The group of pins that holds it.
    pub pin: Option<u32>,
    /// The point that it was torn from, or else itself.
    pub source: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Net {
    pub points: Vec<Point>,
    pub sticks: Vec<Stick>,
    pub triangles: Vec<[u32; 3]>,
    /// The segments of a rope, which have no faces.
    pub cords: Vec<[u32; 2]>,
}

/// A stick shorter than this many metres has no strain and no direction.
pub(crate) const NO_LENGTH: f32 = 1e-7;

impl Stick {
    /// The stick's extension as a share of its rest length. Negative under compression.
    pub fn strain(&self, positions: &[Vec3]) -> f32 {
        let [a, b] = self.ends.map(|end| positions[end as usize]);
        if self.length > NO_LENGTH { a.distance(b) / self.length - 1.0 } else { 0.0 }
    }
}

pub fn ordered([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

pub(crate) fn sides([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The enclosed volume, which is negative if the triangles face inward.
pub fn volume_of(triangles: &[[u32; 3]], position: impl Fn(u32) -> Vec3) -> f32 {
    let Some(apex) = triangles.first().map(|triangle| position(triangle[0])) else { return 0.0 };
    let sixfold = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| position(corner) - apex);
        f64::from(a.dot(b.cross(c)))
    };
    (triangles.iter().map(sixfold).sum::<f64>() / 6.0) as f32
}

/// Connected components, by union-find: the component of each of `count` items, numbered in order of first
/// appearance.
pub(crate) fn groups(count: usize, links: impl IntoIterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut leader: Vec<u32> = (0..count as u32).collect();
    for link in links {
        let [low, high] = ordered(link.map(|mut at| {
            while leader[at as usize] != at {
                leader[at as usize] = leader[leader[at as usize] as usize];
                at = leader[at as usize];
            }
            at
        }));
        leader[high as usize] = low;
    }
    let mut found = 0;
    for at in 0..count {
        let above = leader[at] as usize;
        leader[at] = if above == at { found } else { leader[above] };
        found += u32::from(above == at);
    }
    leader
}

/// For each point, a list of indices, stored as compressed sparse rows.
pub(crate) struct Adjacency {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Adjacency {
    /// From pairs of a point and an item.
    pub(crate) fn new(points: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; points + 2];
        pairs.clone().for_each(|(point, _)| starts[point as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut items = vec![0; starts[points + 1] as usize];
        for (point, item) in pairs {
            items[starts[point as usize + 1] as usize] = item;
            starts[point as usize + 1] += 1;
        }
        Self { starts, items }
    }

    /// For each point, the indices of the lists that have it.
    pub(crate) fn members<const N: usize>(
        points: usize,
        lists: impl Iterator<Item = [u32; N]> + Clone,
    ) -> Self {
        Self::new(points, lists.zip(0..).flat_map(|(list, index)| list.map(|point| (point, index))))
    }

    /// For each point, the points that it is linked to.
    pub(crate) fn neighbours(points: usize, links: impl Iterator<Item = [u32; 2]> + Clone) -> Self {
        Self::new(points, links.flat_map(|[a, b]| [(a, b), (b, a)]))
    }

    pub(crate) fn of(&self, point: u32) -> &[u32] {
        &self.items[self.starts[point as usize] as usize..self.starts[point as usize + 1] as usize]
    }
}

impl Net {
    /// The mean length of an edge, in metres.
    pub fn spacing(&self) -> f32 {
        let edges = || self.sticks.iter().filter(|stick| stick.kind == StickKind::Edge);
        edges().map(|stick| stick.length).sum::<f32>() / edges().count().max(1) as f32
    }

    /// For each point, the number of the piece that its sticks tie it into.
    pub fn pieces(&self) -> Vec<u32> {
        groups(self.points.len(), self.sticks.iter().map(|stick| stick.ends))
    }

    pub fn rest(&self, point: u32) -> Vec3 {
        self.points[point as usize].rest
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&*self.points) + size_of_val(&*self.sticks) + size_of_val(&*self.triangles)
    }
}

/// Dijkstra's algorithm: for each point, the distance to the nearest pin, and that pin. The distance is
/// infinite where no sticks lead to a pin.
pub fn nearest_pins(net: &Net, pins: &[u32]) -> Vec<(f32, u32)> {
    if pins.is_empty() {
        return Vec::new();
    }
    let sticks = Adjacency::members(net.points.len(), net.sticks.iter().map(|stick| stick.ends));
    let mut nearest = vec![(f32::INFINITY, 0); net.points.len()];
    pins.iter().for_each(|&pin| nearest[pin as usize] = (0.0, pin));
    // Lengths are not negative, so their bits sort as they do.
    let mut queue: BinaryHeap<_> = pins.iter().map(|&pin| Reverse((0, pin))).collect();
    while let Some(Reverse((bits, point))) = queue.pop() {
        let (so_far, pin) = nearest[point as usize];
        if bits != so_far.to_bits() {
            continue;
        }
        let along = sticks.of(point).iter().map(|&stick| &net.sticks[stick as usize]);
        for stick in along.filter(|stick| stick.kind >= StickKind::Shear) {
            let (next, length) = (stick.ends[0] ^ stick.ends[1] ^ point, so_far + stick.length);
            if length < nearest[next as usize].0 {
                nearest[next as usize] = (length, pin);
                queue.push(Reverse((length.to_bits(), next)));
            }
        }
    }
    nearest
}
