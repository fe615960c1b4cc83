//! Cooks what a worn cloth needs beyond its net: how each point is skinned, and which part is simulated.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::backstop::Body;
use super::net::{Adjacency, Net, Stick, sides};
use super::recipe::Recipe;
use super::skin::{SkinTerm, SkinnedPoints};
use super::topology::Welded;
use crate::geometry::{Bounds, QuickMap};
use crate::parts::Worn;

/// Where a point of a net comes from.
#[derive(Clone, Copy)]
pub(super) enum PointOrigin {
    Vertex {
        surface: u32,
        vertex: u32,
    },
    /// Refining made it, between two earlier points.
    Between([u32; 2]),
}

/// How a net's points are tied to the mesh.
#[derive(Default)]
pub(super) struct PointOrigins {
    pub of_points: Vec<PointOrigin>,
    /// Of each point, in the mesh's own units.
    pub places: Vec<Vec3>,
    /// For each surface, the point of each vertex. Empty if the net is not the mesh itself.
    pub point_of: Vec<Vec<Option<u32>>>,
}

impl PointOrigins {
    /// `parents` has, for each surface, the two vertices that each of its last ones was made between.
    pub(super) fn of(welded: &Welded, parents: &[Vec<[u32; 2]>]) -> Self {
        let mut of_points = Vec::new();
        for ((point_of, parents), surface) in welded.point_of.iter().zip(parents).zip(0..) {
            for (vertex, &point) in point_of.iter().enumerate() {
                // Points are numbered as their first vertices come.
                if point == Some(of_points.len() as u32) {
                    let made = (vertex + parents.len()).checked_sub(point_of.len());
                    of_points.push(made.map_or(
                        PointOrigin::Vertex { surface, vertex: vertex as u32 },
                        |made| {
                            PointOrigin::Between(
                                parents[made].map(|it| point_of[it as usize].unwrap_or_default()),
                            )
                        },
                    ));
                }
            }
        }
        Self { of_points, places: welded.topology.points.clone(), point_of: welded.point_of.clone() }
    }

    /// Those of a cage, whose points are some of the mesh's own.
    pub(super) fn of_cage(self, places: &[Vec3]) -> Self {
        let bits = |place: &Vec3| place.to_array().map(f32::to_bits);
        let known: QuickMap<_, _> = self.places.iter().map(bits).zip(self.of_points).collect();
        let of_points = places.iter().filter_map(|place| known.get(&bits(place)).copied()).collect();
        Self { of_points, places: places.to_vec(), point_of: Vec::new() }
    }
}

pub struct WornMesh {
    /// The part that is simulated: the free points, and the faces and sticks that have one. Each point's
    /// `source` is its number in the whole net.
    pub net: Arc<Net>,
    /// For each point of the whole net, its number in that part.
    pub(crate) simulated: Vec<Option<u32>>,
    /// For each point of the whole net, how far it may stray at full weight, in metres.
    pub(crate) distances: Vec<f32>,
    /// The points of the whole net, and then the centres of the backstops.
    pub(crate) skin: SkinnedPoints,
    /// For each simulated point: its backstop's centre in `skin`, and that one's radius.
    pub(crate) backstops: Vec<Option<(u32, f32)>>,
    /// The joints that `skin` uses, by their places among those of all the wearer's meshes.
    pub(crate) joints: Vec<u32>,
    /// Pairs of points of which the second would take the first's paint if it had none of its own.
    heirs: Vec<[u32; 2]>,
    point_of: Vec<Vec<Option<u32>>>,
}

impl WornMesh {
    /// Also fills the gaps in `paint`, and leaves only the free points in it.
    pub(super) fn new(
        recipe: &Recipe,
        worn: &Worn,
        whole: &Net,
        origins: PointOrigins,
        paint: &mut BTreeMap<u32, f32>,
    ) -> Self {
        let edges =
            whole.triangles.iter().flat_map(|&corners| sides(corners)).chain(whole.cords.iter().copied());
        let mut heirs: Vec<_> = edges.flat_map(|[a, b]| [[a, b], [b, a]]).collect();
        let shares = filled(paint, &origins.of_points, &heirs);
        *paint = (0..).zip(shares.iter().copied()).filter(|&(_, share)| share > 0.0).collect();
        let mut skin = SkinnedPoints::default();
        for ((&origin, &place), point) in origins.of_points.iter().zip(&origins.places).zip(0..) {
            skin.push(match origin {
                PointOrigin::Vertex { surface, vertex } => {
                    recipe.wearer[0].terms(surface, &[(vertex, 1.0)], place)
                }
                PointOrigin::Between(parents) => {
                    heirs.extend(parents.map(|parent| [parent, point]));
                    let half = |term: &SkinTerm| SkinTerm { weighted: term.weighted * 0.5, ..*term };
                    parents.into_iter().flat_map(|parent| skin.terms(parent)).map(half).collect()
                }
            });
        }
        let distances: Vec<_> = shares.iter().map(|share| share * worn.max_distance).collect();
        let (net, simulated) = simulated_part(whole, &distances, recipe.settings.mass);
        let mut mesh = Self {
            backstops: vec![None; net.points.len()],
            net: Arc::new(net),
            simulated,
            distances,
            skin,
            joints: Vec::new(),
            heirs,
            point_of: origins.point_of,
        };
        if let Some(backstop) = worn.backstop.as_ref().filter(|_| mesh.has_free_points()) {
            mesh.fit_backstops(recipe, &origins.places, backstop.gap);
        }
        mesh.keep_used_joints();
        mesh
    }

    /// Whether a point of the whole net may leave its skinned place.
    pub fn is_free(&self, point: u32) -> bool {
        self.distances[point as usize] > 0.0
    }

    pub fn has_free_points(&self) -> bool {
        self.net.points.iter().any(|point| self.is_free(point.source))
    }

    /// Whether a triangle of a surface of the mesh only follows the skin. One that rides on a cage never does.
    pub fn is_only_skinned(&self, surface: u32, vertices: [u32; 3]) -> bool {
        self.point_of.get(surface as usize).is_some_and(|point_of| {
            !vertices.iter().filter_map(|&vertex| point_of[vertex as usize]).any(|point| self.is_free(point))
        })
    }

    /// The joints of the mesh's skin that move a point of the whole net, each with its weight.
    pub fn weights(&self, point: u32) -> impl Iterator<Item = (usize, f32)> {
        self.skin.terms(point).iter().map(|term| (self.joints[term.joint as usize] as usize, term.weighted.w))
    }

    /// Adds the zeros that keep paint from spreading when it is read again.
    pub(super) fn fence(&self, paint: &mut BTreeMap<u32, f32>) {
        paint.retain(|_, share| *share > 0.0);
        let fenced: Vec<_> = self.heirs.iter().filter(|[from, _]| paint.contains_key(from)).collect();
        fenced.into_iter().for_each(|&[_, heir]| _ = paint.entry(heir).or_insert(0.0));
    }

    fn fit_backstops(&mut self, recipe: &Recipe, places: &[Vec3], gap: f32) {
        let net = self.net.clone();
        let rest: Vec<_> = net.points.iter().map(|it| recipe.stretch * places[it.source as usize]).collect();
        let mut normals = vec![Vec3::ZERO; rest.len()];
        for corners in &net.triangles {
            let [a, b, c] = corners.map(|corner| rest[corner as usize]);
            corners.iter().for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a));
        }
        let is_body = |surface, vertices| self.is_only_skinned(surface, vertices);
        let body = Body::around(Bounds::of(rest.iter().copied()), &recipe.wearer, recipe.stretch, is_body);
        let (spacing, mut centre) = (net.spacing(), places.len() as u32);
        for (at, point) in net.points.iter().enumerate() {
            let fit = || body.backstop(rest[at], normals[at], spacing, gap);
            let Some(sphere) = self.is_free(point.source).then(fit).flatten() else { continue };
            let first: u32 = recipe.wearer[..sphere.mesh].iter().map(|mesh| mesh.joint_count()).sum();
            self.skin.push(sphere.centre.iter().map(|term| SkinTerm { joint: first + term.joint, ..*term }));
            self.backstops[at] = Some((centre, sphere.radius));
            centre += 1;
        }
    }

    fn keep_used_joints(&mut self) {
        self.joints = self.skin.joints_mut().map(|joint| *joint).collect();
        self.joints.sort_unstable();
        self.joints.dedup();
        self.skin.joints_mut().for_each(|joint| *joint = self.joints.partition_point(|it| it < joint) as u32);
    }
}

/// The paint of every point. One that has none, since refining or a new export has made it, takes the mean of
/// the two that it lies between, or else of its neighbours.
fn filled(paint: &BTreeMap<u32, f32>, origins: &[PointOrigin], links: &[[u32; 2]]) -> Vec<f32> {
    let mut shares: Vec<Option<f32>> = Vec::with_capacity(origins.len());
    for (origin, point) in origins.iter().zip(0..) {
        let between = || match *origin {
            PointOrigin::Between([a, b]) => Some(shares[a as usize]?.midpoint(shares[b as usize]?)),
            PointOrigin::Vertex { .. } => None,
        };
        shares.push(paint.get(&point).copied().or_else(between));
    }
    let neighbours = Adjacency::new(origins.len(), links.iter().map(|&[from, to]| (from, to)));
    let is_free = |&point: &u32| shares[point as usize].is_some_and(|share| share > 0.0);
    let mut front: Vec<_> = (0..origins.len() as u32).filter(is_free).collect();
    while !front.is_empty() {
        front = front.iter().flat_map(|&point| neighbours.of(point)).copied().collect();
        front.retain(|&point| shares[point as usize].is_none());
        front.sort_unstable();
        front.dedup();
        let mean = |&point: &u32| {
            let known = neighbours.of(point).iter().filter_map(|&other| shares[other as usize]);
            known.clone().sum::<f32>() / known.count() as f32
        };
        let means: Vec<_> = front.iter().map(mean).collect();
        front.iter().zip(means).for_each(|(&point, mean)| shares[point as usize] = Some(mean));
    }
    shares.into_iter().map(Option::unwrap_or_default).collect()
}

/// The part of a net that has free points, which gets the whole mass, and each point's number in it. With nothing
/// painted it is the first point alone, so that the cloth is still somewhere.
fn simulated_part(whole: &Net, distances: &[f32], mass: f32) -> (Net, Vec<Option<u32>>) {
    let moves = |points: &[u32]| points.iter().any(|&point| distances[point as usize] > 0.0);
    let triangles: Vec<_> = whole.triangles.iter().filter(|it| moves(&it[..])).collect();
    let cords: Vec<_> = whole.cords.iter().filter(|it| moves(&it[..])).collect();
    let sticks: Vec<_> = whole.sticks.iter().filter(|it| moves(&it.ends)).collect();
    let mut kept: Vec<u32> = triangles.iter().copied().flatten().copied().collect();
    kept.extend(sticks.iter().flat_map(|stick| stick.ends).chain(cords.iter().copied().flatten().copied()));
    kept.extend(kept.is_empty().then_some(0));
    kept.sort_unstable();
    kept.dedup();
    let mut numbers = vec![None; whole.points.len()];
    kept.iter().zip(0..).for_each(|(&point, number)| numbers[point as usize] = Some(number));
    let number = |point: u32| numbers[point as usize].unwrap_or_default();
    let mut net = Net {
        points: kept.iter().map(|&point| whole.points[point as usize]).collect(),
        sticks: sticks.into_iter().map(|stick| Stick { ends: stick.ends.map(number), ..*stick }).collect(),
        triangles: triangles.into_iter().map(|corners| corners.map(number)).collect(),
        cords: cords.into_iter().map(|ends| ends.map(number)).collect(),
    };
    let scale = mass / net.points.iter().map(|point| point.mass).sum::<f32>();
    net.points.iter_mut().for_each(|point| point.mass *= scale);
    (net, numbers)
}
