use glam::Vec3;

use super::{LayerName, ObjectId};

settings! {
    /// Multiplies a chain's values at one place along it.
    #[derive(Copy)]
    pub struct SpringFactors {
        /// Multiplies the chain's stiffness.
        stiffness: f32 = 1.0 => MULTIPLE,
        /// Multiplies the chain's damping.
        damping: f32 = 1.0 => MULTIPLE,
        /// Multiplies the chain's drag.
        drag: f32 = 1.0 => MULTIPLE,
        /// Multiplies the chain's gravity.
        gravity: f32 = 1.0 => MULTIPLE,
        /// Multiplies the chain's radius.
        radius: f32 = 1.0 => MULTIPLE,
        /// Multiplies the chain's limit.
        limit: f32 = 1.0 => MULTIPLE,
    }

    pub struct SpringHinge {
        /// What every bone turns about, in the root bone's own axes.
        axis: Vec3 = Vec3::X,
    }

    pub struct SpringPull {
        /// The way that it pulls, in the world.
        direction: Vec3 = Vec3::NEG_Y,
    }

    /// Makes a bone and those under it swing, and spring back to the animated pose.
    pub struct SpringChain {
        /// How often a bone would swing to and fro by its spring alone. Too low and it trails like string; too
        /// high and it barely moves.
        stiffness: f32 = 2.0 => SPRING_RATE,
        /// Slows a bone's swing against its pose. At 12.6 times the stiffness it comes back without
        /// overshooting. Too low and it wobbles on.
        damping: f32 = 10.0 => SPRING_DAMPING,
        /// Slows a bone against the air. Too low and wind does nothing; too high and it streams out in a walk.
        drag: f32 = 1.0 => SPRING_DAMPING,
        /// Multiplies the world's gravity.
        gravity: f32 = 1.0 => MULTIPLE,
        /// The thickness of a bone, from its axis. Too low and the skin sinks into things; too high and it floats.
        radius: f32 = 0.02 => DISTANCE,
        /// How far a bone may bend from its pose, against the bone before it. A collider can push it further.
        limit: Option<f32> = None => CONE_ANGLE,
        /// Changes the values evenly along the chain, to these multiples at its tip.
        tip: Option<SpringFactors> = None,
        /// Keeps each bone's swing in one plane.
        hinge: Option<SpringHinge> = None,
        /// At 0 it was modelled as it hangs, and droops only when its wearer leans. At 1 gravity bends it
        /// from the pose even while it stands.
        sag: f32 = 0.0 => FRACTION,
        /// Turns its gravity from the world's.
        pull: Option<SpringPull> = None,
        /// At 0 each bone seeks its animated direction, and the chain drapes. At 1 it seeks its animated angle
        /// to the bone before, like a rod; a long chain then whips unless its drag is high.
        follow: f32 = 0.0 => FRACTION,
        /// The share of its wearer's motion that it feels. At 0 only the clip's own motion swings it.
        inertia: f32 = 1.0 => FRACTION,
        /// What counts as its wearer. Without one it is the body that carries the rig.
        centre: Option<ObjectId> = None,
        /// The share of a wind zone's speed that reaches it. Wind acts through the drag.
        wind: f32 = 1.0 => MULTIPLE,
        /// How unsteady the wind is, as a share of its speed.
        gusts: f32 = 0.3 => FRACTION,
        /// The bone at which it ends, which does not swing. Without one it takes every branch.
        end: Option<ObjectId> = None,
        /// The root of the next chain round a skirt. The panel between the two collides with the body, and tied
        /// chains swing as one.
        tie: Option<ObjectId> = None,
        /// How much wider than its pose the panel may get. Too low and a skirt rides up in a stride; too high
        /// and its skin stretches.
        stretch: f32 = 0.25 => STRAIN,
        /// What of each bone collides.
        contact: SpringContact = SpringContact::default(),
        /// Lets it stay as deep in a round collider of its wearer as it was modelled, so that it rests in its pose.
        keep_overlap: bool = true,
        /// Meets its wearer's solid colliders, but never a character's own shape. Spring colliders it always meets.
        body: bool = true,
        /// Meets all else that is solid, without pushing it.
        level: bool = true,
        /// Decides which solid colliders and wind zones it meets.
        layer: LayerName = LayerName::default(),
        /// At 0 it shows the animated pose, and costs nothing.
        weight: f32 = 1.0 => FRACTION,
    }

    /// Sets one bone of a spring chain apart from the rest.
    pub struct SpringBone {
        /// Where it ends, in its own axes. At zero it ends at its first child; a bone with neither does not swing.
        tail: Vec3 = Vec3::ZERO => POSITION,
        /// Multiplies the chain's values at this bone alone.
        factors: Option<SpringFactors> = None,
    }

    pub struct SpringSphere {
        /// From the centre to the surface.
        radius: f32 = 0.1 => DISTANCE,
        /// Keeps springs in, and not out.
        inside: bool = false,
    }

    pub struct SpringCapsule {
        /// From the axis to the surface.
        radius: f32 = 0.05 => DISTANCE,
        /// The centre of its other end, in the object's own axes.
        tail: Vec3 = Vec3::new(0.0, 0.2, 0.0) => POSITION,
        /// Keeps springs in, and not out.
        inside: bool = false,
    }

    pub struct SpringPlane {
        /// The side that springs stay on, in the object's own axes.
        normal: Vec3 = Vec3::Z,
    }

    /// A shape that only spring chains meet.
    pub struct SpringCollider {
        /// Its form.
        shape: SpringShape = SpringShape::default(),
        /// Its centre, a capsule's first end or a point of a plane, in the object's own axes.
        offset: Vec3 = Vec3::ZERO => POSITION,
        /// The roots of the chains that meet it. With none, all those of its character or model do.
        only: Vec<ObjectId> = Vec::new(),
    }
}

choice! {
    #[derive(Copy)]
    pub enum SpringContact {
        /// The whole of each bone, and the panels between tied chains.
        Links,
        /// A ball at the end of each bone, as in VRM. Thin things pass between them.
        Tails,
    }

    pub enum SpringShape {
        /// A ball.
        Sphere(SpringSphere),
        /// A cylinder with round ends.
        Capsule(SpringCapsule),
        /// A wall with no edges.
        Plane(SpringPlane),
    }
}

impl SpringFactors {
    /// A share of the way from no change to these.
    pub fn toward(self, share: f32) -> Self {
        Self::default().zip(self, |from, to| from + (to - from) * share)
    }

    pub fn times(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }

    fn zip(self, other: Self, join: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            stiffness: join(self.stiffness, other.stiffness),
            damping: join(self.damping, other.damping),
            drag: join(self.drag, other.drag),
            gravity: join(self.gravity, other.gravity),
            radius: join(self.radius, other.radius),
            limit: join(self.limit, other.limit),
        }
    }
}

impl SpringChain {
    /// The path of a direction that is zero, if it has one.
    pub(super) fn zero_direction(&self) -> Option<&'static str> {
        let directions = [
            ("spring_chain.hinge.axis", self.hinge.as_ref().map(|hinge| hinge.axis)),
            ("spring_chain.pull.direction", self.pull.as_ref().map(|pull| pull.direction)),
        ];
        directions.into_iter().find_map(|(path, it)| it?.try_normalize().is_none().then_some(path))
    }
}
