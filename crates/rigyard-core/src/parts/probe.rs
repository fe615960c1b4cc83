use glam::{Mat3, Vec3};

use super::{Cuboid, LayerName, Round, Shape, Sphere};
use crate::geometry::Solid;

settings! {
    pub struct RayProbe {
        /// From the object to the end of the ray, in the object's own axes.
        reach: Vec3 = Vec3::new(0.0, -5.0, 0.0) => POSITION,
    }

    pub struct SweepProbe {
        /// What is swept.
        shape: ProbeShape = ProbeShape::default(),
        /// From the object to the end of the sweep, in the object's own axes.
        reach: Vec3 = Vec3::new(0.0, -5.0, 0.0) => POSITION,
    }

    pub struct OverlapProbe {
        /// The space that is tested.
        shape: ProbeShape = ProbeShape::default(),
    }

    pub struct DistanceProbe {
        /// What the distance is measured from.
        shape: ProbeShape = ProbeShape::default(),
        /// Anything farther than this is ignored. A long range costs time.
        range: f32 = 5.0 => SIZE,
    }

    /// A query that is asked again every tick. It never finds the body that it rides on.
    pub struct Probe {
        /// What it asks.
        query: Query = Query::default(),
        /// The layers that it passes through.
        ignores: Vec<LayerName> = Vec::new(),
        /// Lets it find triggers as well as solid colliders.
        triggers: bool = false,
    }
}

choice! {
    pub enum Query {
        /// The first surface along a line.
        Ray(RayProbe),
        /// The first surface that a moving shape meets.
        Sweep(SweepProbe),
        /// All that a shape overlaps.
        Overlap(OverlapProbe),
        /// The nearest surface to a shape.
        Distance(DistanceProbe),
    }

    /// The shapes that a query can have. They do not take the object's scale.
    pub enum ProbeShape {
        /// A ball.
        Sphere(Sphere),
        /// A box.
        Box(Cuboid),
        /// A cylinder with round ends, along Y.
        Capsule(Round),
        /// A cylinder with flat ends, along Y.
        Cylinder(Round),
        /// A cone with its tip up.
        Cone(Round),
    }
}

impl ProbeShape {
    pub fn solid(&self) -> Solid {
        let shape = match self.clone() {
            Self::Sphere(sphere) => Shape::Sphere(sphere),
            Self::Box(cuboid) => Shape::Box(cuboid),
            Self::Capsule(round) => Shape::Capsule(round),
            Self::Cylinder(round) => Shape::Cylinder(round),
            Self::Cone(round) => Shape::Cone(round),
        };
        shape.solids(Mat3::IDENTITY).remove(0)
    }
}

impl Query {
    pub fn shape(&self) -> Option<&ProbeShape> {
        match self {
            Self::Ray(_) => None,
            Self::Sweep(SweepProbe { shape, .. })
            | Self::Overlap(OverlapProbe { shape })
            | Self::Distance(DistanceProbe { shape, .. }) => Some(shape),
        }
    }

    pub fn reach(&self) -> Option<Vec3> {
        match self {
            Self::Ray(RayProbe { reach }) | Self::Sweep(SweepProbe { reach, .. }) => Some(*reach),
            _ => None,
        }
    }
}
