//! Cuts doorways and windows in blockout walls.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, vec2};

use super::drawing::{slab_size, slabs_at};
use crate::editor::{Edit, SurfacePoint, poses};
use crate::parts::{Blockout, Opening, Piece, Wall, rounded};
use crate::project::Look;
use crate::sim::{Scene, SceneNode};

/// Walls within this many metres of each other are cut together.
const BACK_TO_BACK: f32 = 0.01;
/// A drag that spans fewer metres than this is a click.
const LEAST_DRAGGED: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpeningKind {
    Doorway,
    Window,
}

pub struct Cut {
    pub edit: Edit,
    /// The corners of the opening, on the face that was clicked.
    pub outline: [Vec3; 4],
}

/// A slab as a wall along its own X. A box that is thin along X is turned a quarter.
struct AsWall<'a> {
    node: &'a SceneNode,
    wall: Wall,
    world_from_wall: Affine3A,
    is_turned: bool,
}

impl<'a> AsWall<'a> {
    fn of(node: &'a SceneNode) -> Option<Self> {
        let Some(Look::Blockout(blockout)) = &node.object.look else { return None };
        let size = slab_size(node)?;
        let (wall, is_turned) = match &blockout.piece {
            Piece::Wall(wall) => (wall.clone(), false),
            _ if size.y <= size.x.min(size.z) => return None,
            _ => (
                Wall { size: if size.x < size.z { size.zyx() } else { size }, openings: Vec::new() },
                size.x < size.z,
            ),
        };
        let turn = Quat::from_rotation_y(if is_turned { std::f32::consts::FRAC_PI_2 } else { 0.0 });
        Some(Self {
            node,
            wall,
            world_from_wall: node.world_from_object * Affine3A::from_quat(turn),
            is_turned,
        })
    }

    fn local(&self, point: Vec3) -> Vec3 {
        self.world_from_wall.inverse().transform_point3(point)
    }

    /// The edits that open it between two corners in the world.
    fn opened(mut self, corners: [Vec3; 2]) -> Vec<Edit> {
        let [a, b] = corners.map(|corner| self.local(corner).truncate());
        let (low, size) = (a.min(b), (a - b).abs());
        let tidy = |length: f32| rounded(Vec3::splat(length), 1e4).x;
        let foot = low.y + self.wall.size.y * 0.5;
        let [along, sill, width, height] =
            [low.x + size.x * 0.5, foot.max(0.0), size.x, size.y + foot.min(0.0)].map(tidy);
        self.wall.openings.push(Opening { along, sill, width, height });
        let Some(Look::Blockout(old)) = &self.node.object.look else { return Vec::new() };
        let look = Some(Look::Blockout(Blockout { piece: Piece::Wall(self.wall), ..old.clone() }));
        let turn = self.world_from_wall * self.node.world_from_object.inverse();
        let turned = self.is_turned.then(|| Edit::SetTransforms(vec![poses::transformed(self.node, &turn)]));
        turned.into_iter().chain([Edit::SetLook { objects: vec![self.node.object.id], look }]).collect()
    }
}

/// An opening of the usual size at a spot on a wall, or one from there to `to`. It goes through all the walls that
/// stand back to back. `None` if the spot is on no wall.
pub fn cut(scene: &Scene, kind: OpeningKind, at: SurfacePoint, to: Option<Vec3>) -> Option<Cut> {
    let first = AsWall::of(scene.node(at.on?)?)?;
    let (start, half) = (first.local(at.point), first.wall.size * 0.5);
    let scale = first.world_from_wall.to_scale_rotation_translation().0.abs().truncate();
    let (size, sill) =
        if kind == OpeningKind::Doorway { (vec2(1.0, 2.25), 0.0) } else { (vec2(1.5, 1.25), 1.0) };
    let dragged = to
        .map(|to| first.local(to).truncate())
        .filter(|to| ((to - start.truncate()) * scale).abs().min_element() > LEAST_DRAGGED);
    let [mut low, high] = match dragged {
        Some(to) => [to.min(start.truncate()), to.max(start.truncate())],
        None => {
            let size = (size / scale).min(half.truncate() * 2.0);
            let low = vec2(start.x - size.x * 0.5, sill / scale.y - half.y)
                .min(half.truncate() - size)
                .max(-half.truncate());
            [low, low + size]
        }
    };
    if kind == OpeningKind::Doorway {
        low.y = -half.y;
    }
    let [low, high] = [low, high].map(|corner| corner.clamp(-half.truncate(), half.truncate()));
    let in_world = |corner: Vec2, z: f32| first.world_from_wall.transform_point3(corner.extend(z));
    let outline = [low, vec2(high.x, low.y), high, vec2(low.x, high.y)]
        .map(|it| in_world(it, half.z * start.z.signum()));
    let (middle, through) =
        (in_world(low.midpoint(high), 0.0), first.world_from_wall.transform_vector3(Vec3::Z).normalize());

    let (mut walls, mut next) = (vec![first], 0);
    while let Some(wall) = walls.get(next) {
        let beyond = [-1.0, 1.0].map(|side| {
            let face = wall
                .world_from_wall
                .transform_point3(wall.local(middle).with_z(wall.wall.size.z * 0.5 * side));
            face + wall.world_from_wall.transform_vector3(Vec3::Z * side).normalize() * BACK_TO_BACK
        });
        for other in beyond.into_iter().flat_map(|point| slabs_at(scene, point)).filter_map(AsWall::of) {
            let is_parallel =
                other.world_from_wall.transform_vector3(Vec3::Z).normalize().dot(through).abs() > 0.999;
            if is_parallel && walls.iter().all(|known| known.node.object.id != other.node.object.id) {
                walls.push(other);
            }
        }
        next += 1;
    }
    let edits = walls.into_iter().flat_map(|wall| wall.opened([outline[0], outline[2]])).collect();
    Some(Cut {
        edit: Edit::Many(if kind == OpeningKind::Doorway { "cut doorway" } else { "cut window" }, edits),
        outline,
    })
}
