//! A model's skin, posed from a frame's bones by linear blend skinning, and how deep it is in things. None of it
//! uses the limbs' capsules or reports.

use std::ops::RangeInclusive;

use glam::{Affine3A, Vec3};
use parry3d::query::Ray;
use parry3d::shape::TriMesh;
use rigyard::parts::{ObjectId, Tick};
use rigyard::physics::ColliderIndex;

use crate::support::Run;

struct Vertex {
    /// Each scene node that moves it, with its weight and the vertex in that node's space.
    influences: Vec<(usize, f32, Vec3)>,
    /// The scene node that moves it most.
    owner: usize,
}

pub struct Skin {
    vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Skin {
    /// All that shows at or under an object, rigid meshes too.
    pub fn of(run: &Run, model: ObjectId) -> Self {
        let (scene, mut skin) = (&run.scene, Self { vertices: Vec::new(), triangles: Vec::new() });
        let top = scene.index_of(model).unwrap();
        for (at, node) in (top..).zip(scene.subtree(model)).filter(|(_, node)| node.visible) {
            let Some(mesh) = &node.render_mesh else { continue };
            for (nth, surface) in mesh.surfaces.iter().enumerate() {
                let first = skin.vertices.len() as u32;
                skin.triangles
                    .extend(surface.mesh.triangles.iter().map(|it| it.map(|corner| corner + first)));
                let shape =
                    mesh.deformer.as_ref().filter(|_| !node.skin.is_empty()).map(|it| &it.surfaces[nth]);
                let positions = shape.map_or(&surface.mesh.positions, |shape| &shape.positions);
                skin.vertices.extend(positions.iter().enumerate().map(|(vertex, &position)| {
                    let held = shape.map_or(&[][..], |shape| shape.influences(vertex)).iter().map(|it| {
                        let joint = node.skin[it.joint as usize];
                        (joint.node, it.weight, joint.node_from_bind.transform_point3(position))
                    });
                    let mut influences: Vec<_> = held.collect();
                    influences.extend(influences.is_empty().then_some((at, 1.0, position)));
                    let owner = influences.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
                    Vertex { influences, owner }
                }));
            }
        }
        skin
    }

    /// The vertices of a bone and of all under it.
    pub fn under(&self, run: &Run, bone: ObjectId) -> Vec<usize> {
        let at = run.scene.index_of(bone).unwrap();
        let is_under = |vertex: &usize| (at..run.scene.nodes[at].end).contains(&self.vertices[*vertex].owner);
        let found: Vec<_> = (0..self.vertices.len()).filter(is_under).collect();
        assert!(!found.is_empty());
        found
    }

    /// The vertices of these bones alone.
    pub fn on(&self, run: &Run, bones: &[ObjectId]) -> Vec<usize> {
        let nodes: Vec<_> = bones.iter().map(|&bone| run.scene.index_of(bone).unwrap()).collect();
        (0..self.vertices.len()).filter(|&vertex| nodes.contains(&self.vertices[vertex].owner)).collect()
    }

    pub fn all(&self) -> Vec<usize> {
        (0..self.vertices.len()).collect()
    }

    pub fn posed(&self, run: &mut Run, tick: Tick, vertices: &[usize]) -> Vec<Vec3> {
        run.timeline.seek(tick);
        let (scene, frame) = (&run.scene, run.timeline.frame());
        let place = |node| scene.world_from_bone(node, frame).unwrap_or(node.world_from_object);
        let nodes: Vec<Affine3A> = scene.nodes.iter().map(place).collect();
        let posed = |&vertex: &usize| {
            let influences = self.vertices[vertex].influences.iter();
            influences.map(|&(node, weight, point)| nodes[node].transform_point3(point) * weight).sum()
        };
        vertices.iter().map(posed).collect()
    }

    /// The deepest that some vertices go into some convex colliders, in metres. Negative if they stay out.
    pub fn depth_in(
        &self,
        run: &mut Run,
        ticks: impl Iterator<Item = Tick>,
        vertices: &[usize],
        objects: &[ObjectId],
    ) -> f32 {
        let mut deepest = f32::MIN;
        for tick in ticks {
            let points = self.posed(run, tick, vertices);
            for collider in objects.iter().flat_map(|&id| run.scene.node(id).unwrap().colliders.clone()) {
                let world = run.timeline.world().collision();
                let (placed, near) = (
                    world.placed(ColliderIndex(collider)),
                    world.bounds(ColliderIndex(collider)).grown(0.05),
                );
                for &point in points.iter().filter(|it| it.cmpge(near.min).all() && it.cmple(near.max).all())
                {
                    let nearest = placed.shape.project_point(&placed.pose, point, false);
                    let distance = nearest.point.distance(point);
                    deepest = deepest.max(if nearest.is_inside { distance } else { -distance });
                }
            }
        }
        deepest
    }

    /// The deepest that some vertices go under the skin of others, in metres. A vertex is under it if that skin
    /// is all round it, in a level plane.
    pub fn depth_under(
        &self,
        run: &mut Run,
        ticks: impl Iterator<Item = Tick>,
        vertices: &[usize],
        others: &[usize],
    ) -> f32 {
        let place = |corner: u32| others.binary_search(&(corner as usize)).ok().map(|at| at as u32);
        let triangles =
            self.triangles.iter().filter_map(|&[a, b, c]| Some([place(a)?, place(b)?, place(c)?]));
        let (triangles, mut deepest): (Vec<_>, _) = (triangles.collect(), 0.0_f32);
        for tick in ticks {
            let mesh = TriMesh::new(self.posed(run, tick, others), triangles.clone()).unwrap();
            let mesh: &dyn parry3d::shape::Shape = &mesh;
            for point in self.posed(run, tick, vertices) {
                let meets = |way: &Vec3| mesh.cast_local_ray(&Ray::new(point, *way), 1.0, false).is_some();
                if [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].iter().all(meets) {
                    deepest = deepest.max(mesh.project_local_point(point, false).point.distance(point));
                }
            }
        }
        deepest
    }

    /// The most that any of some vertices moves in a tick, and the most that this changes from one tick to the
    /// next, in metres.
    pub fn unrest(&self, run: &mut Run, ticks: RangeInclusive<Tick>, vertices: &[usize]) -> [f32; 2] {
        let differences = |frames: &[Vec<Vec3>]| -> Vec<Vec<Vec3>> {
            frames.windows(2).map(|two| two[1].iter().zip(&two[0]).map(|(a, b)| a - b).collect()).collect()
        };
        let steps = differences(&ticks.map(|tick| self.posed(run, tick, vertices)).collect::<Vec<_>>());
        [&steps, &differences(&steps)]
            .map(|all| all.iter().flatten().map(|it| it.length()).fold(0.0, f32::max))
    }
}

/// About `count` of some vertices, spread evenly.
pub fn some(vertices: &[usize], count: usize) -> Vec<usize> {
    vertices.iter().copied().step_by(vertices.len().div_ceil(count)).collect()
}
