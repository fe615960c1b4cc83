//! Chains, cars and ragdolls, and measures of them that use only the bodies' states.

use glam::{Quat, Vec3, vec3};
use proptest::sample::select;
use proptest::strategy::Strategy;
use rigyard::parts::*;
use rigyard::physics::{BodyIndex, Status};

use crate::support::*;

pub fn massed(mass: f32) -> Dynamics {
    Dynamics { mass: Some(mass), ..Dynamics::default() }
}

pub fn ball() -> JointKind {
    JointKind::Ball(BallJoint::default())
}

pub fn hinge(axis: Vec3) -> JointKind {
    JointKind::Hinge(Hinge { axis, ..Hinge::default() })
}

/// A tick rate and a number of substeps.
pub fn any_rate() -> impl Strategy<Value = (u32, u32)> {
    (select(vec![30, 50, 60, 120, 240]), select(vec![1, 2, 4, 8, 16]))
}

pub fn at_rate(tick_rate: u32, substeps: u32) -> Sketch {
    let mut sketch = Sketch::default();
    (sketch.project.settings.tick_rate, sketch.project.settings.substeps) = (tick_rate, substeps);
    sketch
}

/// Slender links that hang from a point, turned about Z, with a ball for the last.
#[derive(Clone, Debug)]
pub struct Chain {
    pub links: usize,
    pub pitch: f32,
    /// The mass of the last link over that of each other.
    pub ratio: f32,
    pub degrees: f32,
    pub top: Vec3,
    pub kind: JointKind,
    pub link: Dynamics,
}

impl Default for Chain {
    fn default() -> Self {
        Self {
            links: 10,
            pitch: 0.2,
            ratio: 1.0,
            degrees: 0.0,
            top: Vec3::ZERO,
            kind: ball(),
            link: massed(1.0),
        }
    }
}

impl Chain {
    /// Hung from a body, or from the world.
    pub fn add(&self, sketch: &mut Sketch, mut above: Option<ObjectId>) -> Vec<ObjectId> {
        let down = Quat::from_rotation_z(self.degrees.to_radians()) * Vec3::NEG_Y * self.pitch;
        let add = |nth: usize| {
            let load = Dynamics { mass: self.link.mass.map(|mass| mass * self.ratio), ..self.link };
            let (name, shape, dynamics) = match nth + 1 == self.links {
                true => ("Load".to_owned(), Shape::sphere(self.pitch * 0.45), load),
                false => {
                    (format!("Link {nth}"), Shape::capsule(self.pitch * 0.12, self.pitch * 0.9), self.link)
                }
            };
            let id = sketch.body(&name, self.top + down * (nth as f32 + 0.5), shape, dynamics);
            sketch.object(id).transform.rotation = Vec3::Z * self.degrees;
            sketch.join(id, above.replace(id), Vec3::Y * self.pitch * 0.5, self.kind.clone());
            id
        };
        (0..self.links).map(add).collect()
    }
}

/// On the floor, along X, with its brakes on.
pub fn car(sketch: &mut Sketch, mass: f32, wheel_mass: f32) -> ObjectId {
    let car = sketch.body("Car", Vec3::Y * 0.55, Shape::cuboid(vec3(3.6, 0.4, 1.3)), massed(mass));
    for (x, z) in [(1.3, 0.8), (1.3, -0.8), (-1.3, 0.8), (-1.3, -0.8)] {
        let wheel = sketch.body(
            "Wheel",
            vec3(x, 0.33, z),
            Shape::Cylinder(Round { radius: 0.33, height: 0.22 }),
            massed(wheel_mass),
        );
        sketch.edit_collider(wheel, |collider| collider.rotation = Vec3::X * 90.0);
        let motor = Some(TurnMotor { speed: 0.0, torque: 2.0 * mass, ..TurnMotor::default() });
        sketch.join(
            wheel,
            Some(car),
            Vec3::ZERO,
            JointKind::Hinge(Hinge { axis: Vec3::NEG_Z, motor, ..Hinge::default() }),
        );
    }
    car
}

/// Fifteen bodies of 75 kg in all, upright, with the feet at `feet`. Gives the hips.
pub fn ragdoll(sketch: &mut Sketch, feet: Vec3, velocity: Vec3) -> ObjectId {
    let range = |min, max| Some(TurnLimits::firm(min, max));
    let cone = |swing: f32, twist: Option<f32>| {
        let twist = twist.and_then(|twist| range(-twist, twist));
        JointKind::Ball(BallJoint { swing: Some(swing), twist, ..BallJoint::default() })
    };
    let elbow =
        |min, max| JointKind::Hinge(Hinge { axis: Vec3::X, limits: range(min, max), ..Hinge::default() });
    let cuboid = |x, y, z| Shape::cuboid(vec3(x, y, z));
    let hips =
        sketch.body("Hips", feet + Vec3::Y, cuboid(0.32, 0.2, 0.2), Dynamics { velocity, ..massed(12.0) });
    let mut limb = |to, at: Vec3, mass, shape, anchor: f32, kind| {
        let id = sketch.body("Limb", feet + at, shape, Dynamics { velocity, ..massed(mass) });
        sketch.join(id, Some(to), Vec3::Y * anchor, kind);
        id
    };
    let chest = limb(hips, Vec3::Y * 1.33, 25.0, cuboid(0.36, 0.42, 0.22), -0.22, cone(30.0, Some(20.0)));
    limb(chest, Vec3::Y * 1.7, 5.0, Shape::sphere(0.11), -0.13, cone(40.0, Some(45.0)));
    for side in [-1.0, 1.0] {
        let (leg, arm) = (|y| vec3(side * 0.1, y, 0.0), |y| vec3(side * 0.25, y, 0.0));
        let thigh = limb(hips, leg(0.68), 8.0, Shape::capsule(0.07, 0.42), 0.22, cone(70.0, None));
        let shin = limb(thigh, leg(0.25), 4.0, Shape::capsule(0.05, 0.4), 0.21, elbow(0.0, 140.0));
        limb(shin, leg(0.0), 1.0, cuboid(0.09, 0.06, 0.24), 0.04, cone(25.0, Some(10.0)));
        let upper = limb(chest, arm(1.35), 2.0, Shape::capsule(0.045, 0.3), 0.15, cone(100.0, None));
        let lower = limb(upper, arm(1.06), 1.2, Shape::capsule(0.04, 0.27), 0.14, elbow(-140.0, 0.0));
        limb(lower, arm(0.85), 0.4, cuboid(0.03, 0.13, 0.08), 0.07, cone(45.0, Some(30.0)));
    }
    hips
}

pub trait Measures {
    fn ticks(&self, seconds: f32) -> Tick;
    /// The greatest distance between the two anchors of any joint, from tick 0 on.
    fn widest_gap(&mut self, until: Tick) -> f32;
    /// Kinetic, and the potential of gravity from y = 0.
    fn energy(&mut self, tick: Tick) -> f32;
    fn is_asleep(&mut self, tick: Tick) -> bool;
    fn substeps(&mut self, tick: Tick, id: ObjectId) -> usize;
    fn assert_no_incident(&self);
}

impl Measures for Run {
    fn ticks(&self, seconds: f32) -> Tick {
        self.scene.def.settings.tick_at(seconds)
    }

    fn widest_gap(&mut self, until: Tick) -> f32 {
        let mut widest = 0.0_f32;
        for tick in 0..=until {
            self.timeline.seek(tick);
            let (cooked, bodies) = (self.timeline.world().cooked(), &self.timeline.frame().bodies);
            for joint in &cooked.def.joints {
                let [near, far] =
                    [&joint.near, &joint.far].map(|mount| cooked.pose(mount, bodies).translation);
                widest = widest.max(near.distance(far));
            }
        }
        widest
    }

    fn energy(&mut self, tick: Tick) -> f32 {
        self.timeline.seek(tick);
        let (cooked, bodies) = (self.timeline.world().cooked(), &self.timeline.frame().bodies);
        let of_body = |body: BodyIndex| {
            let (state, (moments, axes)) = (&bodies[body.0], cooked.inertia(body));
            let spin = (state.pose.rotation * axes).inverse() * state.spin;
            let fall = cooked.def.settings.gravity.dot(state.pose * cooked.centre_of_mass(body));
            cooked.mass(body) * (0.5 * state.velocity.length_squared() - fall)
                + 0.5 * (moments * spin).dot(spin)
        };
        (0..bodies.len()).map(BodyIndex).map(of_body).sum()
    }

    fn is_asleep(&mut self, tick: Tick) -> bool {
        self.timeline.seek(tick);
        self.timeline.frame().bodies.iter().all(|body| body.status == Status::Asleep)
    }

    fn substeps(&mut self, tick: Tick, id: ObjectId) -> usize {
        self.timeline.seek(tick);
        let world = self.timeline.world();
        world.rigid().substeps(world.cooked().body_of(id).unwrap())
    }

    #[track_caller]
    fn assert_no_incident(&self) {
        assert_eq!(self.timeline.recording().incidents(), []);
    }
}
