use glam::{Affine3A, Mat3, Vec3};

use super::field::Cloud;
use super::{FitRecord, Triangles};
use super::{LayerName, MaterialName, quat_from_degrees};
use crate::geometry::{Bounds, Solid};

settings! {
    pub struct Cuboid {
        /// Full width, height and depth. Very thin boxes let fast bodies through.
        size: Vec3 = Vec3::ONE => SIZE,
    }

    pub struct Sphere {
        /// From the centre to the surface. Under a centimetre, contacts get coarse.
        radius: f32 = 0.5 => SIZE,
    }

    /// A shape that is round about Y.
    pub struct Round {
        /// From the axis to the surface. Under a centimetre, contacts get coarse.
        radius: f32 = 0.25 => SIZE,
        /// The total height. A capsule's includes its caps, and is never less than twice its radius.
        height: f32 = 1.0 => SIZE,
    }

    pub struct Hull {
        /// The points that it wraps. More fit closer and cost more.
        points: Cloud = Bounds::around(Vec3::ZERO, Vec3::splat(0.5)).corners().into() => POSITION,
    }

    pub struct Hulls {
        /// The convex pieces. More fit closer and cost more.
        pieces: Vec<Cloud> = Vec::new() => POSITION,
    }

    /// A shape that touches things, or reports them.
    pub struct Collider {
        /// Its form. Spheres, capsules and boxes are the cheapest.
        shape: Shape = Shape::Mesh,
        /// Where the shape's centre is on the object.
        offset: Vec3 = Vec3::ZERO => POSITION,
        /// How the shape is turned on the object.
        rotation: Vec3 = Vec3::ZERO => ANGLE,
        /// A skin added all round, for contacts and queries alike. A little steadies thin shapes;
        /// too much and they seem to float.
        margin: f32 = 0.0 => MARGIN,
        /// Lets things through, and reports when they enter and leave.
        trigger: bool = false,
        /// Decides what it can touch, through the matrix in the Layers panel.
        layer: LayerName = LayerName::default(),
        /// Its friction and bounce.
        material: MaterialName = MaterialName::default(),
        /// What a fit made it for. Only the first collider of a compound has this.
        fit: Option<FitRecord> = None,
    }
}

choice! {
    pub enum Shape {
        /// A box.
        Box(Cuboid),
        /// A ball: the cheapest shape.
        Sphere(Sphere),
        /// A cylinder with round ends, along Y.
        Capsule(Round),
        /// A cylinder with flat ends, along Y.
        Cylinder(Round),
        /// A cone with its tip up.
        Cone(Round),
        /// The convex wrap of some points.
        Hull(Hull),
        /// Several hulls, which together can be hollow and still move.
        Hulls(Hulls),
        /// The triangles that the object is drawn with: exact, but hollow, so best for what stays still.
        Mesh,
        /// Triangles of its own, as a simplified fit gives. They are hollow too.
        Triangles(Triangles),
    }
}

impl Shape {
    pub fn cuboid(size: Vec3) -> Self {
        Self::Box(Cuboid { size })
    }

    pub fn sphere(radius: f32) -> Self {
        Self::Sphere(Sphere { radius })
    }

    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::Capsule(Round { radius, height })
    }

    /// The shape under a scale. Round shapes stay round, and take the largest scale across their axis.
    /// Empty for [`Shape::Mesh`], which only the object's look can fill in.
    pub fn solids(&self, stretch: Mat3) -> Vec<Solid> {
        let scale = Vec3::new(stretch.x_axis.length(), stretch.y_axis.length(), stretch.z_axis.length());
        let round = |round: &Round| (round.radius * scale.x.max(scale.z), round.height * scale.y * 0.5);
        let hull = |points: &Cloud| Solid::Hull { points: points.clone(), stretch };
        vec![match self {
            Self::Box(Cuboid { size }) => {
                let sheared =
                    !stretch.abs().abs_diff_eq(Mat3::from_diagonal(scale), 1e-4 * scale.max_element());
                if sheared {
                    hull(&Bounds::around(Vec3::ZERO, *size * 0.5).corners().into())
                } else {
                    Solid::Box { half: *size * scale * 0.5 }
                }
            }
            Self::Sphere(Sphere { radius }) => Solid::sphere(radius * scale.max_element()),
            Self::Capsule(capsule) => {
                let (radius, half_height) = round(capsule);
                Solid::Capsule { radius, half_segment: (half_height - radius).max(0.0) }
            }
            Self::Cylinder(cylinder) => {
                let (radius, half_height) = round(cylinder);
                Solid::Cylinder { radius, half_height }
            }
            Self::Cone(cone) => {
                let (radius, half_height) = round(cone);
                Solid::Cone { radius, half_height }
            }
            Self::Hull(Hull { points }) => hull(points),
            Self::Hulls(Hulls { pieces }) => return pieces.iter().map(hull).collect(),
            Self::Mesh => return Vec::new(),
            Self::Triangles(Triangles(mesh)) => Solid::Triangles { mesh: mesh.clone(), stretch },
        }]
    }

    /// Makes the shape as large as a box of `size`, as far as its form allows.
    pub fn resize(&mut self, size: Vec3) {
        let corners = || Cloud::from(Bounds::around(Vec3::ZERO, size * 0.5).corners());
        match self {
            Self::Box(cuboid) => cuboid.size = size,
            Self::Sphere(sphere) => sphere.radius = size.max_element() * 0.5,
            Self::Capsule(round) | Self::Cylinder(round) | Self::Cone(round) => {
                *round = Round { radius: size.x.max(size.z) * 0.5, height: size.y };
            }
            Self::Hull(hull) => hull.points = corners(),
            Self::Hulls(hulls) => hulls.pieces = vec![corners()],
            Self::Triangles(own) => *own = Triangles::of(&crate::geometry::primitives::cuboid(size)),
            Self::Mesh => {}
        }
    }
}

impl Collider {
    pub fn of(shape: Shape) -> Self {
        Self { shape, ..Self::default() }
    }

    pub fn object_from_shape(&self) -> Affine3A {
        Affine3A::from_rotation_translation(quat_from_degrees(self.rotation), self.offset)
    }
}
