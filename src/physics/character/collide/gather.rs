//! Collects the obstacles near a move, relative to the character, so that f32 serves anywhere.

use arrayvec::ArrayVec;
use glam::{DAffine3, DVec3, Mat3A, Vec3, Vec3A};
use parry3d::bounding_volume::Aabb;
use parry3d::shape::TriMesh;
use wide::f32x4;

use super::form::{Form, Gaps};
use super::lanes::{LANES, Vec3x4};
use super::triangles::Triangles;
use crate::geometry::Bounds;
use crate::physics::character::Surroundings;
use crate::physics::{BodyIndex, ColliderIndex, LayerMask, Motion};

/// A triangle with a corner this many metres beyond the gathered box is cut down to the box in f64.
/// Higher, and the rounding of its corners would come near to the mover's tolerances.
const FAR_CORNER: f32 = 16.0;
/// Room for this many groups of four triangles is set aside at first. A move among more grows it, once.
const FIRST_CAPACITY: usize = 4096;

/// Working memory for moves. One serves any number of characters, and keeps nothing between moves.
pub struct Scratch {
    pub(super) bounds: Vec<Bound>,
    /// One for each bound.
    pub(super) groups: Vec<Group>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { bounds: Vec::with_capacity(FIRST_CAPACITY), groups: Vec::with_capacity(FIRST_CAPACITY) }
    }
}

/// Planes that four obstacles are behind: with the feet at `p`, a gap is at least `normal · p + offset`.
#[derive(Clone, Copy)]
pub(super) struct Planes {
    pub normal: Vec3x4,
    pub offset: f32x4,
}

impl Planes {
    /// Planes that rule nothing out.
    fn unknown() -> Self {
        Self { normal: Vec3x4::default(), offset: f32x4::splat(f32::MIN) }
    }

    #[inline]
    pub fn least_gap(&self, at: Vec3x4) -> f32x4 {
        self.normal.dot(at) + self.offset
    }
}

/// What is known of a group without measuring it.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    /// The triangles' own planes, which rule out the whole of a flat floor that is walked along.
    pub face: Planes,
    /// From the last time that the group was measured.
    pub measured: Planes,
}

/// Up to four triangles, or one collider of another shape.
pub(super) struct Group {
    pub shapes: Shapes,
    pub sources: [Source; LANES],
    pub margin: f32x4,
}

pub(super) enum Shapes {
    Triangles(Triangles),
    /// Placed relative to the character's centre.
    Convex(DAffine3),
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub collider: ColliderIndex,
    pub triangle: u32,
}

/// Which bodies a stage of the move looks at.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    All,
    Only(BodyIndex),
    Except(BodyIndex),
}

/// The character that obstacles are gathered for.
#[derive(Clone, Copy)]
pub struct Viewer {
    pub form: Form,
    pub body: Option<BodyIndex>,
    pub meets: LayerMask,
    pub skin: f32,
    /// Its feet at the start of the move.
    pub origin: DVec3,
}

impl Viewer {
    /// From the feet to the centre.
    pub fn lift(&self) -> Vec3 {
        Vec3::Y * (self.form.half.y + self.skin)
    }

    /// A box about the centre, in the world and wide enough to survive the rounding there.
    pub fn in_world(&self, region: Bounds) -> Bounds {
        rounded_out(self.origin + (self.lift() + region.centre()).as_dvec3(), region.size() * 0.5)
    }
}

fn rounded_out(centre: DVec3, half: Vec3) -> Bounds {
    let centre = centre.as_vec3();
    Bounds::around(centre, half + centre.abs().max_element() * 4.0 * f32::EPSILON)
}

impl Scratch {
    /// Replaces the obstacles with those that reach into `region`, a box about the viewer's centre.
    pub(super) fn gather(&mut self, around: &Surroundings, viewer: &Viewer, sight: Sight, region: Bounds) {
        self.bounds.clear();
        self.groups.clear();
        let mut packer = Packer { scratch: self, form: &viewer.form, waiting: ArrayVec::new() };
        let mut add = |collider: ColliderIndex| {
            let def = &around.def().colliders[collider.0];
            if def.trigger || !viewer.meets.has(around.layer(collider)) {
                return;
            }
            // Two characters keep the thicker of their skins between them, or one could shove the other.
            let margin = match around.motion_of(collider) {
                Some(Motion::Character(other)) => def.margin + (other.settings.skin - viewer.skin).max(0.0),
                _ => def.margin,
            };
            let mut placed = around.world_from_collider(collider);
            placed.translation -= viewer.origin + viewer.lift().as_dvec3();
            match around.stage.shape(collider).as_trimesh() {
                Some(mesh) => packer.add_mesh(collider, mesh, &placed, margin, region.grown(margin)),
                None => packer.add_convex(collider, placed, margin),
            }
        };
        let in_world = viewer.in_world(region);
        if !matches!(sight, Sight::Only(_)) {
            around
                .stage
                .fixed_tree
                .intersect_aabb(&in_world.into())
                .for_each(|leaf| add(ColliderIndex(leaf as usize)));
        }
        for (body, collider) in around.carried_near(in_world) {
            let seen = match sight {
                Sight::All => true,
                Sight::Only(only) => body == only,
                Sight::Except(except) => body != except,
            };
            if seen && viewer.body.is_none_or(|own| !around.def().are_kin(own, body)) {
                add(collider);
            }
        }
        packer.flush();
    }
}

/// Puts triangles into groups of four.
struct Packer<'a> {
    scratch: &'a mut Scratch,
    form: &'a Form,
    waiting: ArrayVec<([Vec3A; 3], Source, f32), LANES>,
}

impl Packer<'_> {
    fn add_convex(&mut self, collider: ColliderIndex, placed: DAffine3, margin: f32) {
        let face = Planes { offset: first_lanes(1, f32x4::splat(f32::MIN)), ..Planes::unknown() };
        self.scratch.bounds.push(Bound { face, measured: Planes::unknown() });
        let sources = [Source { collider, triangle: 0 }; LANES];
        self.scratch.groups.push(Group {
            shapes: Shapes::Convex(placed),
            sources,
            margin: f32x4::splat(margin),
        });
    }

    fn add_mesh(
        &mut self,
        collider: ColliderIndex,
        mesh: &TriMesh,
        placed: &DAffine3,
        margin: f32,
        region: Bounds,
    ) {
        let local_from_world = placed.matrix3.transpose();
        let centre = local_from_world * -placed.translation;
        let local_box: Aabb = rounded_out(
            centre + local_from_world * region.centre().as_dvec3(),
            local_from_world.as_mat3().abs() * region.size() * 0.5,
        )
        .into();
        // Taken off in two parts, the centre leaves nearby corners exact however far out the mesh lies.
        let coarse = centre.as_vec3a();
        let fine = (centre - coarse.as_dvec3()).as_vec3a();
        let turn = Mat3A::from(placed.matrix3.as_mat3());
        let (low, high) = (Vec3A::from(region.min), Vec3A::from(region.max));
        let (vertices, indices) = (mesh.vertices(), mesh.indices());
        for triangle in mesh.bvh().intersect_aabb(&local_box) {
            let local = indices[triangle as usize].map(|index| vertices[index as usize]);
            let [a, b, c] = local.map(|corner| turn * (Vec3A::from(corner) - coarse - fine));
            let (min, max) = (a.min(b).min(c), a.max(b).max(c));
            let source = Source { collider, triangle };
            if (low - min).max(max - high).max_element() > FAR_CORNER {
                let part =
                    clip(local.map(|corner| placed.transform_point3(corner.as_dvec3())), region.grown(1.0));
                for pair in part.get(1..).unwrap_or_default().windows(2) {
                    self.add_triangle(
                        [part[0], pair[0], pair[1]].map(|corner| corner.as_vec3a()),
                        source,
                        margin,
                    );
                }
            } else if (min.cmple(high) & max.cmpge(low)).all() {
                self.add_triangle([a, b, c], source, margin);
            }
        }
    }

    #[inline]
    fn add_triangle(&mut self, corners: [Vec3A; 3], source: Source, margin: f32) {
        self.waiting.push((corners, source, margin));
        if self.waiting.is_full() {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let Some(last) = self.waiting.len().checked_sub(1) else { return };
        let lanes: [_; LANES] = std::array::from_fn(|lane| &self.waiting[lane.min(last)]);
        let corner = |corner: usize| self.form.to_core(Vec3x4::of(lanes.map(|lane| lane.0[corner])));
        let triangles = Triangles::new([corner(0), corner(1), corner(2)]);
        let margin = f32x4::from_array(lanes.map(|lane| lane.2));
        let (distance, normal) = triangles.planes(self.form.half_segment);
        let Gaps { gap, normal, .. } = self.form.gaps(distance, normal, Vec3x4::default());
        let face = Planes { normal, offset: first_lanes(last + 1, gap - margin) };
        self.scratch.bounds.push(Bound { face, measured: Planes::unknown() });
        let sources = lanes.map(|lane| lane.1);
        self.scratch.groups.push(Group { shapes: Shapes::Triangles(triangles), sources, margin });
        self.waiting.clear();
    }
}

/// Puts all but the first `count` lanes out of reach.
fn first_lanes(count: usize, gaps: f32x4) -> f32x4 {
    f32x4::from_array([0.0, 1.0, 2.0, 3.0])
        .simd_lt(f32x4::splat(count as f32))
        .select(gaps, f32x4::splat(f32::MAX))
}

/// Each of a box's six sides can add one corner to a triangle. The rest is for rounding.
type Polygon = ArrayVec<DVec3, 12>;

/// The part of a triangle that is inside a box.
#[cold]
fn clip(triangle: [DVec3; 3], region: Bounds) -> Polygon {
    let sides = (0..3).flat_map(|axis| [(axis, 1.0, region.min[axis]), (axis, -1.0, region.max[axis])]);
    sides.fold(Polygon::from_iter(triangle), |polygon, (axis, inward, side)| {
        let depth = |corner: DVec3| (corner[axis] - f64::from(side)) * inward;
        let kept = polygon.iter().zip(polygon.iter().cycle().skip(1)).flat_map(|(&from, &to)| {
            let (here, there) = (depth(from), depth(to));
            let crossing = ((here >= 0.0) != (there >= 0.0)).then(|| from.lerp(to, here / (here - there)));
            [(here >= 0.0).then_some(from), crossing]
        });
        kept.flatten().take(polygon.capacity()).collect()
    })
}
