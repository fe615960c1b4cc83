//! Spring bones: their motion, what they meet, the setups that make them, and VRM.

mod contacts;
mod corpus;
mod motion;
mod setup;
pub mod skirt;
mod vrm;

use glam::Vec3;
use rigyard::parts::*;
use rigyard::physics::springs::SpringReport;
use rigyard::project::{Project, SourcePath};

use crate::support::*;

/// It feels nothing but its spring.
fn weightless(stiffness: f32, damping: f32) -> SpringChain {
    SpringChain { stiffness, damping, drag: 0.0, gravity: 0.0, ..SpringChain::default() }
}

fn humanoid() -> Sketch {
    Sketch { project: Project::of_model(SourcePath::Embedded("humanoid.glb".into())) }
}

impl Sketch {
    /// Objects "`name` 0" and so on at these places of the world, which swing from the first.
    fn spring(&mut self, name: &str, joints: &[Vec3], chain: SpringChain) -> ObjectId {
        let root = self.chain(name, joints)[0];
        self.object(root).parts.push(Part::SpringChain(chain));
        root
    }

    /// `wearer` must be at the origin.
    fn hang(&mut self, root: ObjectId, wearer: ObjectId) {
        self.object(root).parent = Some(wearer);
    }

    /// A kinematic body at the origin that goes along a line at a steady speed, and stops.
    fn cart(&mut self, to: Vec3, speed: f32) -> ObjectId {
        let route = Route { waypoints: vec![to], speed, wait: 0.0, repeat: Repeat::Once, ease: false };
        self.add(
            "Cart",
            Vec3::ZERO,
            [Part::Body(Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: false }))],
        )
    }
}

impl Run {
    fn spring(&mut self, tick: Tick, root: ObjectId) -> SpringReport {
        self.timeline.seek(tick);
        self.timeline.frame().springs[self.scene.def.spring_of(root).unwrap()]
    }

    /// From one joint to another.
    fn span(&mut self, tick: Tick, from: &str, to: &str) -> Vec3 {
        self.joint(tick, to) - self.joint(tick, from)
    }
}

/// Evenly spaced, from one place to another.
fn line(from: Vec3, to: Vec3, links: u8) -> Vec<Vec3> {
    (0..=links).map(|nth| from.lerp(to, f32::from(nth) / f32::from(links))).collect()
}
