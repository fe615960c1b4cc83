//! Sealed buildings of several storeys, with at most one fault.

use glam::{Quat, Vec2, Vec3, vec3};
use rigyard::parts::*;

use crate::support::*;

pub const STOREY: f32 = 3.0;
const SLAB: f32 = 0.2;
const WALL: f32 = 0.3;
/// The width of a flight, its length, and the depth of its landing.
const FLIGHT: Vec3 = vec3(1.5, 4.8, 1.2);
pub const PIT_DEPTH: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Hole,
    /// A gap in an outer wall.
    Breach,
    Pit,
    Lip,
    /// A post that is not drawn.
    Stray,
    Slit,
}

impl Fault {
    pub fn kind(self) -> FindingKind {
        match self {
            Self::Hole | Self::Breach => FindingKind::Leak,
            Self::Pit => FindingKind::Trap,
            Self::Lip | Self::Stray => FindingKind::Snag,
            Self::Slit => FindingKind::Crack,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// Of the inside, at least 8 m each way.
    pub size: Vec2,
    /// For each storey above the first, whether a ramp leads up to it, as against stairs.
    pub ramps: Vec<bool>,
    /// Of the whole building, in degrees.
    pub turn: f32,
    pub fault: Option<Fault>,
    /// From -1 to 1, within the middle of the floor.
    pub spot: Vec2,
    pub angle: f32,
    /// From 0 to 1: the fault's size, and the storey of a snag.
    pub variant: f32,
}

impl Plan {
    pub fn room(fault: Option<Fault>) -> Self {
        Self {
            size: Vec2::splat(8.0),
            ramps: Vec::new(),
            turn: 0.0,
            fault,
            spot: Vec2::ZERO,
            angle: 20.0,
            variant: 0.5,
        }
    }

    fn in_world(&self, point: Vec3) -> Vec3 {
        Quat::from_rotation_y(self.turn.to_radians()) * point
    }

    /// On the ground floor, clear of any fault.
    pub fn start(&self) -> Vec3 {
        self.in_world(vec3(self.size.x * 0.5 - 0.7, 0.0, self.size.y * 0.5 - 0.7))
    }

    fn fault_spot(&self) -> Vec3 {
        let at = self.spot * (self.size * 0.5 - 3.2);
        let storey = (self.variant * self.ramps.len() as f32).round();
        match self.fault {
            Some(Fault::Breach) => vec3(at.x, 0.0, (self.size.y + WALL) * 0.5),
            Some(Fault::Lip | Fault::Stray) => vec3(at.x, storey * STOREY, at.y),
            _ => vec3(at.x, 0.0, at.y),
        }
    }

    pub fn fault_position(&self) -> Vec3 {
        self.in_world(self.fault_spot())
            - Vec3::Y * if self.fault == Some(Fault::Pit) { PIT_DEPTH } else { 0.0 }
    }

    pub fn build(&self) -> Sketch {
        let mut site = Site { sketch: Sketch::default(), plan: self, origin: Vec3::ZERO, angle: 0.0 };
        let (x, z) = (self.size.x * 0.5, self.size.y * 0.5);
        let (out_x, out_z, top) = (x + WALL, z + WALL, (self.ramps.len() + 1) as f32 * STOREY);
        site.block("Roof", [-out_x, top, -out_z], [out_x, top + SLAB, out_z]);
        site.block("West", [-out_x, 0.0, -z], [-x, top, z]);
        site.block("East", [x, 0.0, -z], [out_x, top, z]);
        site.block("North", [-out_x, 0.0, -out_z], [out_x, top, -z]);
        let gap = if self.fault == Some(Fault::Breach) { 0.4 + self.variant * 0.3 } else { 0.0 };
        let middle = self.fault_spot().x;
        site.block("South", [-out_x, 0.0, z], [middle - gap, top, out_z]);
        site.block("South", [middle + gap, 0.0, z], [out_x, top, out_z]);
        site.block("Lintel", [middle - 1.0, 2.2, z], [middle + 1.0, top, out_z]);

        for (below, &is_ramp) in self.ramps.iter().enumerate() {
            let (low, side) = (below as f32 * STOREY, if below % 2 == 0 { -1.0 } else { 1.0 });
            let (high, size) = (low + STOREY, vec3(FLIGHT.x, STOREY, FLIGHT.y));
            let piece =
                if is_ramp { Piece::Ramp(Block { size }) } else { Piece::Stairs(Stairs { size, steps: 16 }) };
            let (inner, landing) = (side * (x - FLIGHT.x), FLIGHT.z - z);
            site.piece(
                "Flight",
                vec3(side * (x - FLIGHT.x * 0.5), low + STOREY * 0.5, landing + FLIGHT.y * 0.5),
                piece,
            );
            site.block("Landing", [side * x, low, -z], [inner, high, landing]);
            site.block("Slab", [inner, high - SLAB, -z], [-side * x, high, z]);
            site.piece(
                "Pillar",
                vec3(0.0, low + 1.4, 1.0 - z),
                Piece::Cylinder(Round { radius: 0.25, height: 2.8 }),
            );
        }

        let opening = match self.fault {
            Some(Fault::Hole) => Some(Vec2::splat(0.38 + self.variant * 0.4)),
            Some(Fault::Pit) => Some(Vec2::splat(0.45 + self.variant * 0.35)),
            Some(Fault::Slit) => Some(Vec2::new(0.8, 0.01 + self.variant * 0.2)),
            _ => None,
        };
        if opening.is_none() {
            site.block("Floor", [-out_x, -SLAB, -out_z], [out_x, 0.0, out_z]);
        }
        (site.origin, site.angle) = (self.fault_spot(), self.angle);
        if let Some(Vec2 { x, y: z }) = opening {
            let (far, deep) = (self.size.length(), if self.fault == Some(Fault::Pit) { -3.0 } else { -SLAB });
            site.block("Floor", [-far, deep, -far], [-x, 0.0, far]);
            site.block("Floor", [x, deep, -far], [far, 0.0, far]);
            site.block("Floor", [-x, deep, -far], [x, 0.0, -z]);
            site.block("Floor", [-x, deep, z], [x, 0.0, far]);
        }
        match self.fault {
            Some(Fault::Pit) => _ = site.block("Pit", [-1.0, -3.0, -1.0], [1.0, -PIT_DEPTH, 1.0]),
            Some(Fault::Lip) => {
                _ = site.block("Lip", [-0.9, 0.0, -0.04], [0.9, 0.33 + self.variant * 0.1, 0.04])
            }
            Some(Fault::Stray) => {
                let size = vec3(0.1 + self.variant * 0.6, 1.5, 0.3);
                let id = site.block("Stray", [-size.x * 0.5, 0.0, -0.15], [size.x * 0.5, size.y, 0.15]);
                let stray = site.sketch.object(id);
                (stray.look, stray.parts) = (None, vec![collider(Shape::cuboid(size))]);
            }
            _ => {}
        }
        let audit = &mut site.sketch.project.audit;
        (audit.start, audit.walkers, audit.seconds) = (Some(AuditStart { at: self.start() }), 6, 5.0);
        site.sketch
    }
}

struct Site<'a> {
    sketch: Sketch,
    plan: &'a Plan,
    /// The axes that pieces are placed in, within the building.
    origin: Vec3,
    angle: f32,
}

impl Site<'_> {
    fn piece(&mut self, name: &str, centre: Vec3, piece: Piece) -> ObjectId {
        let centre = self.origin + Quat::from_rotation_y(self.angle.to_radians()) * centre;
        let id = self.sketch.blockout(name, self.plan.in_world(centre), piece);
        self.sketch.object(id).transform.rotation.y = self.plan.turn + self.angle;
        id
    }

    fn block(&mut self, name: &str, from: [f32; 3], to: [f32; 3]) -> ObjectId {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        self.piece(name, from.midpoint(to), Piece::Box(Block { size: (to - from).abs() }))
    }
}
