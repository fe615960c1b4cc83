//! Blockouts that are drawn by dragging their base, and then their height.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};

use super::ToolSettings;
use super::snapping::on_grid;
use crate::editor::{Edit, Editor, SurfacePoint};
use crate::geometry::{Bounds, Ray};
use crate::parts::{
    Block, Blockout, Collider, Colour, ObjectId, Part, Piece, Round, Stairs, Transform, Wall,
    degrees_from_quat, rounded,
};
use crate::project::{Look, Object, Project};
use crate::sim::{Scene, SceneNode};

/// A comfortable step, in metres.
const RISE: f32 = 0.18;
const RUN: f32 = 0.28;
/// Nothing is drawn smaller, in metres.
const LEAST_SIZE: f32 = 0.02;
/// Walls are darker than floors, so that a plan reads.
const WALL: Colour = Colour::hex(0x8a919c);
const FLOOR: Colour = Colour::hex(0xc9ccd1);
const PIECE: Colour = Colour::hex(0xb4b8bf);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawn {
    Box,
    Wall,
    Room,
    Stairs,
    Ramp,
    Pillar,
}

impl Drawn {
    pub const ALL: [Self; 6] = [Self::Box, Self::Wall, Self::Room, Self::Stairs, Self::Ramp, Self::Pillar];

    /// The others take their height from the tool's settings.
    pub fn asks_height(self) -> bool {
        !matches!(self, Self::Wall | Self::Room)
    }
}

/// A base as it has been dragged so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    pub drawn: Drawn,
    pub from: Vec3,
    pub to: Vec3,
    /// Its Y is the surface's normal.
    frame: Quat,
    /// Until it is set, the piece has a usual one.
    pub height: Option<f32>,
    /// That of the grid, if it snaps.
    step: Option<f32>,
}

/// The size of a wall or a box that stands still.
pub(super) fn slab_size(node: &SceneNode) -> Option<Vec3> {
    match &node.object.look {
        Some(Look::Blockout(Blockout {
            piece: Piece::Wall(Wall { size, .. }) | Piece::Box(Block { size }),
            ..
        })) => node.body.is_none().then_some(*size),
        _ => None,
    }
}

/// The slabs that hold a point.
pub(super) fn slabs_at(scene: &Scene, point: Vec3) -> impl Iterator<Item = &SceneNode> {
    let at = Bounds::of([point]);
    scene.nodes.iter().filter(move |node| {
        let local = || node.world_from_object.inverse().transform_point3(point).abs();
        node.bounds.overlaps(at) && slab_size(node).is_some_and(|size| local().cmple(size * 0.5).all())
    })
}

fn piece(id: u64, name: &str, piece: Piece, colour: Colour, centre: Vec3, rotation: Quat) -> Object {
    Object {
        transform: Transform { rotation: degrees_from_quat(rotation), ..Transform::at(rounded(centre, 1e5)) },
        look: Some(Look::Blockout(Blockout { piece, colour })),
        parts: vec![Part::Collider(Collider::default())],
        ..Object::new(ObjectId(id), name)
    }
}

impl Footprint {
    /// Starts where a ray meets the level. A wall or a room that starts on a wall starts at its foot.
    pub fn begin(editor: &Editor, drawn: Drawn, ray: Ray, snaps: bool) -> Self {
        let step = snaps.then_some(editor.view().snap.metres);
        let mut spot = editor.spot(ray);
        let is_wall = |node: &&SceneNode| {
            matches!(node.object.look, Some(Look::Blockout(Blockout { piece: Piece::Wall(_), .. })))
        };
        let under = spot.on.and_then(|id| editor.scene().node(id));
        if let Some(node) = under.filter(|it| !drawn.asks_height() && (is_wall(it) || spot.normal.y < 0.5)) {
            spot = SurfacePoint { point: spot.point.with_y(node.bounds.min.y), normal: Vec3::Y, ..spot };
        } else if snaps && editor.view().snap.target == super::snapping::SnapTarget::Vertices {
            spot = editor.snapped_spot(ray, true);
            return Self::on(drawn, spot, step);
        }
        Self::on(drawn, step.map_or(spot, |step| super::snapping::along_surface(spot, step)), step)
    }

    pub fn on(drawn: Drawn, spot: SurfacePoint, step: Option<f32>) -> Self {
        let normal = if matches!(drawn, Drawn::Box | Drawn::Pillar) { spot.normal } else { Vec3::Y };
        // On a wall that is turned, its sides stay level and upright.
        let level = normal.cross(Vec3::Y).try_normalize().filter(|_| normal.y.abs() < 0.999);
        let frame = level.map_or(Quat::from_rotation_arc(Vec3::Y, Vec3::Y * normal.y.signum()), |x| {
            Quat::from_mat3(&glam::Mat3::from_cols(x, normal, x.cross(normal)))
        });
        let from = rounded(spot.point, 1e4);
        Self { drawn, from, to: from, frame, height: None, step }
    }

    pub fn normal(&self) -> Vec3 {
        self.frame * Vec3::Y
    }

    fn stepped(&self, length: Vec3) -> Vec3 {
        on_grid(length, self.step.unwrap_or(0.01))
    }

    /// Takes its far corner to where a ray meets its plane.
    pub fn reach(&mut self, ray: Ray) {
        if let Some(point) =
            ray.meet_plane(self.from, self.normal()).filter(|it| it.distance(self.from) < 1e4)
        {
            self.to = rounded(
                self.from + self.frame * self.stepped(self.frame.inverse() * (point - self.from)).with_y(0.0),
                1e5,
            );
        }
    }

    /// Takes its height from where a ray passes over its far corner.
    pub fn raise(&mut self, ray: Ray) {
        let height =
            ray.closest_along(self.to, self.normal()).map(|height| self.stepped(Vec3::splat(height)).x);
        self.height =
            height.filter(|&height| height.abs() >= LEAST_SIZE && (height > 0.0 || self.drawn == Drawn::Box));
    }

    /// From its first corner to the second, in its own axes, and up by its height.
    pub fn extent(&self, settings: &ToolSettings) -> Vec3 {
        let base = rounded(self.frame.inverse() * (self.to - self.from), 1e4);
        let usual = match self.drawn {
            Drawn::Wall | Drawn::Room | Drawn::Pillar => settings.wall_height,
            Drawn::Box => 1.0,
            Drawn::Stairs => base.abs().max_element() * RISE / RUN,
            Drawn::Ramp => base.abs().max_element() / 3.0,
        };
        let usual = if self.drawn.asks_height() {
            self.stepped(Vec3::splat(usual)).x.max(self.step.unwrap_or(LEAST_SIZE))
        } else {
            usual
        };
        base.with_y(self.height.unwrap_or(usual))
    }

    /// What it adds. `None` while its base has no area.
    pub fn edit(&self, scene: &Scene, settings: &ToolSettings) -> Option<Edit> {
        let extent = self.extent(settings);
        let (size, centre) = (extent.abs(), self.from + self.frame * extent * 0.5);
        let breadth = if self.drawn == Drawn::Wall { size.x.max(size.z) } else { size.x.min(size.z) };
        (breadth >= LEAST_SIZE).then_some(())?;
        let objects = match self.drawn {
            Drawn::Box => {
                // On a surface along the world's axes it needs no turn.
                let upright = rounded((self.frame * size).abs(), 1e4);
                let is_square = self.normal().abs().max_element() > 0.99999;
                let (size, rotation) = if is_square { (upright, Quat::IDENTITY) } else { (size, self.frame) };
                vec![piece(1, "Block", Piece::Box(Block { size }), PIECE, centre, rotation)]
            }
            Drawn::Pillar => {
                let side = size.x.max(size.z);
                let centre = self.from + self.frame * (extent.signum() * side).with_y(size.y) * 0.5;
                vec![piece(
                    1,
                    "Pillar",
                    Piece::Cylinder(Round { radius: side * 0.5, height: size.y }),
                    PIECE,
                    centre,
                    self.frame,
                )]
            }
            Drawn::Stairs | Drawn::Ramp => {
                // It rises the way that the drag went farther.
                let rising =
                    if size.x > size.z { Vec3::X * extent.x.signum() } else { Vec3::Z * extent.z.signum() };
                let size = vec3(size.x.min(size.z), size.y, size.x.max(size.z));
                let form = match self.drawn {
                    Drawn::Stairs => {
                        Piece::Stairs(Stairs { size, steps: ((size.y / RISE).round() as u32).clamp(1, 200) })
                    }
                    _ => Piece::Ramp(Block { size }),
                };
                vec![piece(
                    1,
                    &format!("{:?}", self.drawn),
                    form,
                    PIECE,
                    centre,
                    Quat::from_rotation_y((-rising.x).atan2(-rising.z)),
                )]
            }
            Drawn::Wall => {
                // It stands to one side of the line, so that both its faces are on the grid.
                let (along, length) = extent.with_y(0.0).normalize_and_length();
                let size = rounded(vec3(length, size.y, settings.wall_thickness), 1e4);
                let centre = centre + along.cross(Vec3::Y) * size.z * 0.5;
                let wall = Piece::Wall(Wall { size, openings: Vec::new() });
                vec![piece(1, "Wall", wall, WALL, centre, Quat::from_rotation_y((-along.z).atan2(along.x)))]
            }
            Drawn::Room => room(scene, Bounds::of([self.from, self.from + extent]), settings.wall_thickness)?,
        };
        let fragment = Project { objects: objects.into_iter().map(Arc::new).collect(), ..Project::default() };
        Some(Edit::Insert { fragment: Box::new(fragment), parent: None })
    }
}

/// A floor under a box and four walls inside it. It shares each wall, and the floor, that is there already.
fn room(scene: &Scene, mut outer: Bounds, thickness: f32) -> Option<Vec<Object>> {
    const SIDES: [(usize, f32, &str); 4] =
        [(2, -1.0, "North wall"), (2, 1.0, "South wall"), (0, -1.0, "West wall"), (0, 1.0, "East wall")];
    let is_filled = |slab: Bounds| {
        let probe = slab.grown(-thickness.min(slab.size().min_element()) * 0.25);
        let across = (0..=8).flat_map(|nth| {
            [probe.min.y, probe.max.y].map(|y| probe.min.lerp(probe.max, nth as f32 / 8.0).with_y(y))
        });
        across.chain(probe.corners()).all(|point| slabs_at(scene, point).next().is_some())
    };
    let side_of = |of: Bounds, axis: usize, sign: f32, outward: f32| {
        let mut slab = of;
        let face = (if sign < 0.0 { of.min } else { of.max })[axis] + sign * outward;
        (slab.min[axis], slab.max[axis]) =
            if sign < 0.0 { (face, face + thickness) } else { (face - thickness, face) };
        slab
    };
    let inset = |of: &mut Bounds, axis: usize, sign: f32| {
        *(if sign < 0.0 { &mut of.min[axis] } else { &mut of.max[axis] }) -= sign * thickness
    };
    let mut is_shared = [false; 4];
    for (shared, (axis, sign, _)) in is_shared.iter_mut().zip(SIDES) {
        let is_over_wall = is_filled(side_of(outer, axis, sign, 0.0));
        *shared = is_over_wall || is_filled(side_of(outer, axis, sign, thickness));
        if is_over_wall {
            inset(&mut outer, axis, sign);
        }
    }
    (outer.size().x.min(outer.size().z) > thickness * 2.0).then_some(())?;

    let mut objects = vec![Object {
        transform: Transform::at(rounded(outer.min, 1e5)),
        ..Object::new(ObjectId(1), "Room")
    }];
    let mut add = |name: &str, form: Piece, colour, slab: Bounds, rotation| {
        let part = piece(objects.len() as u64 + 1, name, form, colour, slab.centre() - outer.min, rotation);
        objects.push(Object { parent: Some(ObjectId(1)), ..part });
    };
    let floor = Bounds { min: outer.min - Vec3::Y * thickness, max: outer.max.with_y(outer.min.y) };
    if !is_filled(Bounds { min: floor.min.with_y(floor.max.y - LEAST_SIZE), ..floor }.grown(-1e-3)) {
        add("Floor", Piece::Box(Block { size: rounded(floor.size(), 1e4) }), FLOOR, floor, Quat::IDENTITY);
    }
    let mut rest = outer;
    for (_, (axis, sign, name)) in is_shared.into_iter().zip(SIDES).filter(|(is_shared, _)| !is_shared) {
        let slab = side_of(rest, axis, sign, 0.0);
        let size = rounded(vec3(slab.size()[2 - axis], slab.size().y, thickness), 1e4);
        let rotation =
            if axis == 0 { Quat::from_rotation_y(std::f32::consts::FRAC_PI_2) } else { Quat::IDENTITY };
        add(name, Piece::Wall(Wall { size, openings: Vec::new() }), WALL, slab, rotation);
        inset(&mut rest, axis, sign);
    }
    Some(objects)
}
