//! A net's points and elements in clusters of eight that lie together, for the search for contacts between them.

use glam::Vec3;

use super::elements::Element;
use super::simd::{Lanes, WIDTH};
use crate::def::soft_mesh::net::{Adjacency, Net};
use crate::geometry::{Bounds, SimdVec3};

/// An element is no neighbour of a point if at rest it faces another way by more than this angle's cosine. So the two
/// sides of a hem are not.
const SAME_SIDE: f32 = 0.7;
/// Among tiny elements, the search for a point's neighbours stops at this many.
const MOST_NEIGHBOURS: usize = 256;

pub(crate) struct Clusters {
    pub(super) points: Vec<Vec<u32>>,
    pub(super) elements: Vec<ElementCluster>,
    /// For each point, the clusters that have its neighbours, each with a bit for those lanes. Neighbours are the
    /// elements that lie round it on the cloth, within reach.
    neighbours: Vec<Vec<(u32, u8)>>,
}

pub(super) struct ElementCluster {
    /// A cluster that is short repeats its last.
    pub corners: [[u32; WIDTH]; 3],
    /// A bit for each lane that is no repeat.
    pub lanes: u8,
    /// The sum of each element's corners, at rest.
    pub rest: [Lanes; 3],
}

/// Splits at the median of the longest axis, into whole clusters.
fn clustered(items: &mut [u32], place: &impl Fn(u32) -> Vec3, clusters: &mut Vec<Vec<u32>>) {
    if items.len() <= WIDTH {
        return clusters.extend((!items.is_empty()).then(|| items.to_vec()));
    }
    let axis = Bounds::of(items.iter().map(|&item| place(item))).size().max_position();
    items.sort_by(|&a, &b| place(a)[axis].total_cmp(&place(b)[axis]));
    let (low, high) = items.split_at_mut((items.len() / 2).next_multiple_of(WIDTH));
    clustered(low, place, clusters);
    clustered(high, place, clusters);
}

impl Clusters {
    /// `reach` is how far from a point its neighbours are looked for, in metres.
    pub(super) fn new(net: &Net, elements: &[Element], reach: f32) -> Self {
        let corners = |element: u32| elements[element as usize].corners.map(|corner| net.rest(corner));
        let sum = |element: u32| corners(element).into_iter().sum::<Vec3>();
        let (mut points, mut groups) = (Vec::new(), Vec::new());
        clustered(&mut Vec::from_iter(0..net.points.len() as u32), &|point| net.rest(point), &mut points);
        clustered(&mut Vec::from_iter(0..elements.len() as u32), &sum, &mut groups);

        let mut homes = vec![(0, 0); elements.len()];
        for (cluster, group) in (0..).zip(&groups) {
            group
                .iter()
                .enumerate()
                .for_each(|(lane, &element)| homes[element as usize] = (cluster, 1 << lane));
        }
        let normal = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize_or_zero();
        let normals: Vec<_> = (0..elements.len() as u32).map(|element| normal(corners(element))).collect();
        let around = Adjacency::members(net.points.len(), elements.iter().map(|element| element.corners));
        let (mut seen_from, mut found) = (vec![u32::MAX; elements.len()], Vec::new());
        let neighbours_of = |point: u32| {
            let own =
                around.of(point).iter().map(|&it| normals[it as usize]).sum::<Vec3>().normalize_or_zero();
            let is_beside =
                |element: u32| own == Vec3::ZERO || normals[element as usize].dot(own) > SAME_SIDE;
            let (mut lanes, mut count) = (Vec::<(u32, u8)>::new(), 0);
            found.clear();
            found.push(point);
            let mut next = 0;
            while let Some(&corner) = found.get(next).filter(|_| count < MOST_NEIGHBOURS) {
                next += 1;
                for &element in around.of(corner) {
                    if std::mem::replace(&mut seen_from[element as usize], point) == point
                        || !is_beside(element)
                    {
                        continue;
                    }
                    let (cluster, lane) = homes[element as usize];
                    match lanes.iter_mut().find(|it| it.0 == cluster) {
                        Some(known) => known.1 |= lane,
                        None => lanes.push((cluster, lane)),
                    }
                    count += 1;
                    let is_near = |&other: &u32| {
                        other != corner && net.rest(other).distance_squared(net.rest(point)) < reach * reach
                    };
                    found.extend(elements[element as usize].corners.into_iter().filter(is_near));
                }
            }
            lanes
        };
        let cluster = |group: &Vec<u32>| {
            let lanes: [u32; WIDTH] = std::array::from_fn(|lane| group[lane.min(group.len() - 1)]);
            ElementCluster {
                corners: [0, 1, 2]
                    .map(|corner| lanes.map(|element| elements[element as usize].corners[corner])),
                lanes: u8::MAX >> (WIDTH - group.len()),
                rest: Lanes::axes(lanes.map(|element| SimdVec3::from(sum(element)))),
            }
        };
        let neighbours = (0..net.points.len() as u32).map(neighbours_of).collect();
        Self { points, elements: groups.iter().map(cluster).collect(), neighbours }
    }

    /// A bit for each lane of a cluster of elements that is a neighbour of a point.
    #[inline]
    pub(super) fn neighbours(&self, point: u32, cluster: u32) -> u8 {
        self.neighbours[point as usize].iter().find(|it| it.0 == cluster).map_or(0, |it| it.1)
    }
}
