//! Groups what is connected, so that one hole is one finding.

use std::collections::HashMap;

use glam::{I64Vec3, Vec3};

use crate::geometry::Bounds;

/// A breadth-first search from `seed`: marks and lists every node that `next` leads to and is not yet marked.
pub(crate) fn flood<I: IntoIterator<Item = usize>>(
    seed: usize,
    marked: &mut [bool],
    mut next: impl FnMut(usize) -> I,
) -> Vec<usize> {
    let mut found = Vec::new();
    let mut take = |node: usize, found: &mut Vec<usize>| {
        if !std::mem::replace(&mut marked[node], true) {
            found.push(node);
        }
    };
    take(seed, &mut found);
    let mut done = 0;
    while let Some(&node) = found.get(done) {
        next(node).into_iter().for_each(|other| take(other, &mut found));
        done += 1;
    }
    found
}

/// The connected components of a graph of `count` nodes, each sorted. `next` must be symmetric.
pub(crate) fn groups<I: IntoIterator<Item = usize>>(
    count: usize,
    next: impl Fn(usize) -> I,
) -> Vec<Vec<usize>> {
    let mut marked = vec![false; count];
    let found = (0..count).map(|seed| flood(seed, &mut marked, &next));
    let mut groups: Vec<_> = found.filter(|group| !group.is_empty()).collect();
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups
}

/// A spatial hash, which finds the points that are within a fixed distance of a given one.
pub(crate) struct Nearby {
    range: f32,
    cells: HashMap<I64Vec3, Vec<(usize, Vec3)>>,
}

impl Nearby {
    pub(crate) fn new(points: impl IntoIterator<Item = Vec3>, range: f32) -> Self {
        let mut cells = HashMap::<_, Vec<_>>::new();
        for (index, point) in points.into_iter().enumerate() {
            cells.entry(cell(point, range)).or_default().push((index, point));
        }
        Self { range, cells }
    }

    pub(crate) fn to(&self, point: Vec3) -> impl Iterator<Item = usize> {
        let middle = cell(point, self.range);
        let cells = (0..27)
            .filter_map(move |at| self.cells.get(&(middle + I64Vec3::new(at % 3, at / 3 % 3, at / 9) - 1)));
        cells.flatten().filter(move |(_, other)| other.distance(point) <= self.range).map(|&(index, _)| index)
    }
}

fn cell(point: Vec3, side: f32) -> I64Vec3 {
    (point / side).floor().as_i64vec3()
}

/// Keeps only the first item in each cell of a grid of cubes, `side` metres wide.
pub(crate) fn thinned<T>(items: impl IntoIterator<Item = T>, side: f32, at: impl Fn(&T) -> Vec3) -> Vec<T> {
    let mut taken = std::collections::HashSet::new();
    items.into_iter().filter(|item| taken.insert(cell(at(item), side))).collect()
}

/// Single-linkage clusters: each item is within `link` metres of another. The items keep their order.
pub(crate) fn clusters<T>(items: &[T], link: f32, at: impl Fn(&T) -> Vec3) -> Vec<Vec<&T>> {
    let nearby = Nearby::new(items.iter().map(&at), link);
    let groups = groups(items.len(), |index| nearby.to(at(&items[index])));
    groups.into_iter().map(|group| group.into_iter().map(|index| &items[index]).collect()).collect()
}

/// The item nearest to the middle of them all.
pub(crate) fn midmost<T: Copy>(items: &[T], at: impl Fn(T) -> Vec3) -> T {
    let middle = Bounds::of(items.iter().map(|&item| at(item))).centre();
    let away = |item: &&T| at(**item).distance_squared(middle);
    *items.iter().min_by(|a, b| away(a).total_cmp(&away(b))).expect("a cluster is never empty")
}
