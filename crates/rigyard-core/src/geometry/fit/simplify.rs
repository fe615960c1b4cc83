//! Mesh simplification within a Hausdorff distance, both ways.
//!
//! Half-edge collapses are ordered by their quadric error, and each is made only if the result is proved to stay
//! within the tolerance. meshoptimizer's error is an average, and so lets single places stray by several times it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DMat4;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::envelope::{Corners, distance, stray_point};
use super::seams::Islands;
use super::{ArtMesh, Seam};
use crate::geometry::{Bounds, MeshData, SimdVec3};

/// The share of the tolerance that is used. The rest is left for rounding.
const USED: f32 = 0.98;
/// A vertex within this share of the tolerance of a plane is on it.
const FLAT: f32 = 5e-4;
/// Faces whose normals have a lesser cosine than this lie back to back.
const FOLDED: f32 = -0.9;
/// A vertex with more faces waits until its neighbours have gone.
const MOST_FACES: usize = 40;
/// Among collapses of equal error, short edges go first. That keeps fans small.
const LENGTH_WEIGHT: f64 = 1e-4;
/// A collapse that failed may succeed once its surroundings have changed. Few do after this many rounds.
const ROUNDS: usize = 4;
/// A loose part with more faces than this is never dropped whole.
const MOST_DROPPED: usize = 48;

/// A triangle or a seam of the original, and the faces that it is near.
struct Patch {
    corners: Corners,
    /// 3, or 2 for a seam.
    count: usize,
    tolerance: f32,
    owners: Vec<u32>,
}

struct Face {
    vertices: [u32; 3],
    is_alive: bool,
    patches: Vec<u32>,
    /// The most that it can be from the original.
    error: f32,
}

#[derive(Clone, Default)]
struct Vertex {
    faces: Vec<u32>,
    /// The sum of squared distances to the planes that it stands for, weighted by their areas.
    quadric: DMat4,
    weight: f64,
    /// The round in which a face near it last changed.
    changed: usize,
    /// Counts the changes to its quadric, so that the queue can tell its stale entries.
    version: u32,
}

/// A face as it would be after a change: by its corners, and by its vertices.
type Target = (u32, Corners);
type Moved = (u32, [u32; 3]);
/// The bits of the cost, the vertex that goes, the one that stays, and the sum of their versions.
type Collapse = Reverse<(u32, u32, u32, u32)>;

struct Simplifier<'a> {
    art_mesh: &'a ArtMesh,
    tolerance: f32,
    vertices: Vec<Vertex>,
    faces: Vec<Face>,
    patches: Vec<Patch>,
    round: usize,
}

/// Some of the mesh's own vertices, with fewer triangles. `None` if `go_on` said to stop.
pub fn simplify(
    art_mesh: &ArtMesh,
    seams: &[Seam],
    tolerance: f32,
    go_on: &dyn Fn() -> bool,
) -> Option<MeshData> {
    let mut simplifier = Simplifier::new(art_mesh, seams, tolerance * USED);
    for round in 0..ROUNDS {
        simplifier.round = round;
        simplifier.drop_loose_parts();
        simplifier.collapse_all(go_on)?;
    }
    let triangles = simplifier.faces.iter().filter(|face| face.is_alive).map(|face| face.vertices);
    Some(MeshData::bare(art_mesh.positions().to_vec(), triangles.collect()).welded())
}

fn normal_of([a, b, c]: Corners) -> SimdVec3 {
    (b - a).cross(c - a)
}

fn nearest_of<'a>(point: SimdVec3, targets: impl IntoIterator<Item = &'a Target>) -> (f32, Target) {
    let measured = targets.into_iter().map(|&target| (distance(point, target.1), target));
    measured.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f32::MAX, (0, [SimdVec3::INFINITY; 3])))
}

impl<'a> Simplifier<'a> {
    fn new(art_mesh: &'a ArtMesh, seams: &[Seam], tolerance: f32) -> Self {
        let blank = Vertex { quadric: DMat4::ZERO, ..Vertex::default() };
        let vertices = vec![blank; art_mesh.positions().len()];
        let mut new =
            Self { art_mesh, tolerance, vertices, faces: Vec::new(), patches: Vec::new(), round: 0 };
        for (index, &vertices) in (0..).zip(art_mesh.triangles()) {
            let corners = new.corners(vertices);
            let (normal, area) = normal_of(corners).as_dvec3().normalize_and_length();
            let plane = normal.extend(-normal.dot(corners[0].as_dvec3()));
            let quadric =
                DMat4::from_cols(plane * plane.x, plane * plane.y, plane * plane.z, plane * plane.w);
            for vertex in vertices {
                let vertex = &mut new.vertices[vertex as usize];
                vertex.faces.push(index);
                vertex.quadric += quadric * area;
                vertex.weight += area;
            }
            new.faces.push(Face { vertices, is_alive: true, patches: vec![index], error: 0.0 });
            new.patches.push(Patch { corners, count: 3, tolerance, owners: vec![index] });
        }
        for seam in seams {
            let [a, b] = seam.ends.map(SimdVec3::from);
            new.faces[seam.triangle as usize].patches.push(new.patches.len() as u32);
            let tolerance = seam.slack.min(tolerance);
            new.patches.push(Patch { corners: [a, b, b], count: 2, tolerance, owners: vec![seam.triangle] });
        }
        new
    }

    fn point(&self, vertex: u32) -> SimdVec3 {
        self.art_mesh.positions()[vertex as usize].into()
    }

    fn corners(&self, vertices: [u32; 3]) -> Corners {
        vertices.map(|vertex| self.point(vertex))
    }

    fn target(&self, face: u32) -> Target {
        (face, self.corners(self.faces[face as usize].vertices))
    }

    fn faces_at(&self, vertex: u32) -> &[u32] {
        &self.vertices[vertex as usize].faces
    }

    /// The vertices that share a face with one.
    fn neighbours(&self, vertex: u32) -> Vec<u32> {
        let all = self.faces_at(vertex).iter().flat_map(|&face| self.faces[face as usize].vertices);
        let mut ring: Vec<_> = all.filter(|&other| other != vertex).collect();
        ring.sort_unstable();
        ring.dedup();
        ring
    }

    /// Whether its faces go right round a vertex. On the rim of two sheets that lie on each other they only seem to.
    fn is_inner(&self, vertex: u32) -> bool {
        let faces = || self.faces_at(vertex).iter().map(|&face| self.faces[face as usize].vertices);
        let [next, previous] = [1, 2].map(|step| {
            let beside = |face: [u32; 3]| Some(face[(face.iter().position(|&it| it == vertex)? + step) % 3]);
            let mut all: Vec<_> = faces().filter_map(beside).collect();
            all.sort_unstable();
            all
        });
        let normals: Vec<_> = faces().map(|face| normal_of(self.corners(face)).normalize_or_zero()).collect();
        next == previous && normals.iter().all(|a| normals.iter().all(|b| a.dot(*b) > FOLDED))
    }

    fn queued(&self, from: u32, to: u32) -> Collapse {
        let [goes, stays] = [from, to].map(|vertex| &self.vertices[vertex as usize]);
        let at = self.point(to).as_dvec3().extend(1.0);
        let error = at.dot(goes.quadric * at).abs() / goes.weight.max(f64::MIN_POSITIVE);
        let cost = error + f64::from(self.point(from).distance_squared(self.point(to))) * LENGTH_WEIGHT;
        Reverse(((cost as f32).to_bits(), from, to, goes.version + stays.version))
    }

    fn collapse_all(&mut self, go_on: &dyn Fn() -> bool) -> Option<()> {
        let mut queue = BinaryHeap::new();
        for from in
            (0..self.vertices.len() as u32).filter(|&it| self.vertices[it as usize].changed >= self.round)
        {
            queue.extend(self.neighbours(from).into_iter().map(|to| self.queued(from, to)));
        }
        while let Some(Reverse((_, from, to, version))) = queue.pop() {
            let [goes, stays] = [from, to].map(|vertex| &self.vertices[vertex as usize]);
            if version != goes.version + stays.version || goes.faces.is_empty() || stays.faces.is_empty() {
                continue;
            }
            go_on().then_some(())?;
            if self.collapse(from, to).is_some() {
                for other in self.neighbours(to) {
                    queue.extend([self.queued(to, other), self.queued(other, to)]);
                }
            }
        }
        Some(())
    }

    /// `None`, with nothing changed, if the result would stray or fold.
    fn collapse(&mut self, from: u32, to: u32) -> Option<()> {
        let fan = Some(self.faces_at(from)).filter(|fan| fan.len() <= MOST_FACES)?.to_vec();
        let (moved, is_exact) = self.moved_faces(from, to)?;
        let shifted: Vec<Target> =
            moved.iter().map(|&(face, vertices)| (face, self.corners(vertices))).collect();
        let others = |vertex| self.faces_at(vertex).iter().copied().filter(|face| !fan.contains(face));
        let near: Vec<_> = shifted.iter().copied().chain(others(to).map(|face| self.target(face))).collect();
        let neighbours = self.neighbours(from);
        let mut around: Vec<_> =
            neighbours.iter().flat_map(|&vertex| others(vertex).take(MOST_FACES)).collect();
        around.sort_unstable();
        around.dedup();
        let around: Vec<_> = around.into_iter().map(|face| self.target(face)).collect();
        let is_near = |targets| nearest_of(self.point(from), targets).0 <= self.tolerance;
        (is_near(&near) || is_near(&around)).then_some(())?;
        let owners = self.new_owners(&fan, &near, &around)?;

        let before = fan.iter().map(|&face| self.faces[face as usize].error).fold(0.0, f32::max);
        let error = before + if is_exact { 0.0 } else { self.point(from).distance(self.point(to)) };
        if error > self.tolerance {
            let nearest = |point| self.art_mesh.nearest_corners(point);
            let stays_near = |(_, corners): &Target| stray_point(corners, self.tolerance, nearest).is_none();
            shifted.iter().all(stays_near).then_some(())?;
        }

        fan.iter().for_each(|&face| self.remove(face));
        for (index, vertices) in moved {
            let face = &mut self.faces[index as usize];
            (face.vertices, face.is_alive, face.error) = (vertices, true, error.min(self.tolerance));
            vertices.into_iter().for_each(|vertex| self.vertices[vertex as usize].faces.push(index));
        }
        self.reassign(owners);
        neighbours.into_iter().for_each(|vertex| self.vertices[vertex as usize].changed = self.round + 1);
        let Vertex { quadric, weight, .. } = self.vertices[from as usize];
        let stays = &mut self.vertices[to as usize];
        stays.quadric += quadric;
        stays.weight += weight;
        stays.version += 1;
        Some(())
    }

    /// The faces that outlive a collapse, and whether they make up the very same surface. Two faces that come
    /// to have the same vertices are one, which lets a thin part become a sheet.
    fn moved_faces(&self, from: u32, to: u32) -> Option<(Vec<Moved>, bool)> {
        self.neighbours(from).contains(&to).then_some(())?;
        let mut is_exact = self.is_inner(from);
        let mut moved: Vec<Moved> = Vec::new();
        for &face in self.faces_at(from) {
            let old = self.faces[face as usize].vertices;
            if old.contains(&to) {
                continue;
            }
            let new = old.map(|vertex| if vertex == from { to } else { vertex });
            let is_same = |other: [u32; 3]| new.iter().all(|vertex| other.contains(vertex));
            let present = self.faces_at(to).iter().map(|&other| self.faces[other as usize].vertices);
            if present.chain(moved.iter().map(|it| it.1)).any(is_same) {
                is_exact = false;
                continue;
            }
            let ([a, b, c], was) = (self.corners(new), normal_of(self.corners(old)).normalize_or_zero());
            let (normal, longest) =
                (normal_of([a, b, c]), a.distance(b).max(b.distance(c)).max(c.distance(a)));
            let (height, is_turned) = (normal.length() / longest, normal.dot(was) <= 0.0);
            // The faces of a rod or a wire, which are no wider than the tolerance, may turn over.
            let is_folded = is_turned && (height > self.tolerance || normal.normalize().dot(was) < FOLDED);
            if height <= longest * 1e-5 || is_folded {
                return None;
            }
            is_exact &=
                !is_turned && (self.point(to) - self.point(from)).dot(was).abs() <= self.tolerance * FLAT;
            moved.push((face, new));
        }
        Some((moved, is_exact))
    }

    /// For each patch of the faces that go, those that it is near instead. `around` are tried only where
    /// `near` fail. `None` if a patch would be left astray.
    fn new_owners(&self, gone: &[u32], near: &[Target], around: &[Target]) -> Option<Vec<(u32, Vec<u32>)>> {
        let mut patches: Vec<u32> =
            gone.iter().flat_map(|&face| &self.faces[face as usize].patches).copied().collect();
        // Seams are last in number, and the likeliest to refuse.
        patches.sort_unstable_by_key(|&patch| Reverse(patch));
        patches.dedup();
        let mut last = near.first().copied();
        let owned = |index: u32| {
            let Patch { corners, count, tolerance, ref owners } = self.patches[index as usize];
            let corners = &corners[..count];
            let is_snug = |(_, it): &Target| corners.iter().all(|&at| distance(at, *it) <= tolerance * 0.5);
            if let Some((face, _)) = last.filter(is_snug) {
                return Some((index, vec![face]));
            }
            let kept: Vec<_> =
                owners.iter().filter(|it| !gone.contains(it)).map(|&it| self.target(it)).collect();
            let mut used = Vec::new();
            let nearest = |point| {
                let mut found = nearest_of(point, near.iter().chain(&kept));
                if found.0 > tolerance {
                    found = nearest_of(point, around);
                }
                let (away, (face, triangle)) = found;
                used.extend((!used.contains(&face)).then_some(face));
                last = Some(found.1);
                (away, triangle)
            };
            stray_point(corners, tolerance, nearest).is_none().then_some((index, used))
        };
        patches.into_iter().map(owned).collect()
    }

    fn remove(&mut self, index: u32) {
        let face = &mut self.faces[index as usize];
        face.is_alive = false;
        face.patches.clear();
        for vertex in face.vertices {
            self.vertices[vertex as usize].faces.retain(|&other| other != index);
        }
    }

    fn reassign(&mut self, owners: Vec<(u32, Vec<u32>)>) {
        let old = owners.iter().flat_map(|(patch, _)| &self.patches[*patch as usize].owners);
        let mut old: Vec<u32> = old.copied().collect();
        old.sort_unstable();
        old.dedup();
        for face in old {
            let is_moved = |patch: &u32| owners.binary_search_by(|(other, _)| patch.cmp(other)).is_ok();
            self.faces[face as usize].patches.retain(|patch| !is_moved(patch));
        }
        for (patch, faces) in owners {
            faces.iter().for_each(|&face| self.faces[face as usize].patches.push(patch));
            self.patches[patch as usize].owners = faces;
        }
    }

    /// Drops each loose part, such as a bolt, that lies within the tolerance of the others.
    fn drop_loose_parts(&mut self) {
        let alive =
            (0..).zip(&self.faces).filter(|(_, face)| face.is_alive).map(|(at, face)| (at, face.vertices));
        let mut parts = Islands::of(self.vertices.len(), alive.clone());
        if parts.len() < 2 {
            return;
        }
        let boxes: Vec<_> =
            self.faces.iter().map(|face| Bounds::of(self.corners(face.vertices).map(Into::into))).collect();
        let bounds = |faces: &[u32]| faces.iter().map(|&face| boxes[face as usize]).collect::<Bounds>();
        let tree = Bvh::from_iter(
            BvhBuildStrategy::Binned,
            alive.map(|(at, _)| (at as usize, boxes[at as usize].into())),
        );
        parts.retain(|part| part.len() <= MOST_DROPPED);
        parts.sort_by_cached_key(|part| bounds(part).size().length().to_bits());
        for part in parts {
            let reach = bounds(&part).grown(self.tolerance * 2.0).into();
            let others = tree
                .intersect_aabb(&reach)
                .filter(|face| self.faces[*face as usize].is_alive && !part.contains(face));
            let others: Vec<_> = others.map(|face| self.target(face)).collect();
            if let Some(owners) = self.new_owners(&part, &others, &[]) {
                part.iter().for_each(|&face| self.remove(face));
                self.reassign(owners);
            }
        }
    }
}
