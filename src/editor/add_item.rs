//! What the Add menu makes.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};

use super::softs::SoftForm;
use super::{Edit, SurfacePoint, Template};
use crate::geometry::Bounds;
use crate::parts::*;
use crate::project::{Look, Object, Project};
use crate::sim::{Models, Scene};

/// A dynamic body starts this many metres above where it is put, so that play shows it fall.
const DROP_HEIGHT: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Cone,
}

impl Form {
    pub(crate) const ALL: [Self; 5] = [Self::Box, Self::Sphere, Self::Capsule, Self::Cylinder, Self::Cone];

    pub(crate) fn name(self) -> String {
        format!("{self:?}")
    }

    pub(crate) fn shape(self) -> Shape {
        match self {
            Self::Box => Shape::cuboid(Vec3::splat(0.5)),
            Self::Sphere => Shape::sphere(0.25),
            Self::Capsule => Shape::capsule(0.2, 0.8),
            Self::Cylinder => Shape::Cylinder(Round { radius: 0.25, height: 0.6 }),
            Self::Cone => Shape::Cone(Round { radius: 0.3, height: 0.6 }),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddItem {
    Body(Form),
    Collider(Form),
    Soft(SoftForm),
    Trigger,
    Block,
    Ramp,
    Stairs,
    Pillar,
    QuarterDome,
    Lift,
    Turntable,
    Door,
    Pendulum,
    Fan,
    Magnet,
    Conveyor,
    BouncePad,
    RayProbe,
    SweepProbe,
    OverlapProbe,
    DistanceProbe,
    Character,
    Logic(super::LogicPiece),
    Walker(Template),
    Empty,
}

impl AddItem {
    /// All of them, under the headings of the Add menu.
    pub fn groups() -> Vec<(&'static str, Vec<Self>)> {
        use AddItem::*;
        vec![
            ("Dynamic body", Form::ALL.map(Body).into()),
            ("Collider", Form::ALL.map(Collider).into_iter().chain([Trigger]).collect()),
            ("Soft body", SoftForm::ALL.map(Soft).into()),
            ("Blockout", vec![Block, Ramp, Stairs, Pillar, QuarterDome]),
            ("Mechanism", vec![Lift, Turntable, Door, Pendulum]),
            ("Logic", super::LogicPiece::ALL.map(Logic).into()),
            ("Zone", vec![Fan, Magnet, Conveyor, BouncePad]),
            ("Probe", vec![RayProbe, SweepProbe, OverlapProbe, DistanceProbe]),
            ("Walker", Template::ALL.map(Walker).into()),
            ("", vec![Character, Empty]),
        ]
    }

    /// The name of the object that it makes, and a tooltip.
    pub fn text(self) -> (String, &'static str) {
        let (name, help) = match self {
            Self::Body(form) => return (form.name(), "Falls, tumbles and bounces"),
            Self::Collider(form) => {
                return (
                    format!("{} collider", form.name()),
                    "Unseen and solid. Put on a body, it rides along",
                );
            }
            Self::Soft(form) => form.text(),
            Self::Trigger => ("Trigger", "Reports what enters and leaves it"),
            Self::Block => ("Block", "A wall, floor or ledge"),
            Self::Ramp => ("Ramp", "A wedge"),
            Self::Stairs => ("Stairs", "A solid flight of steps"),
            Self::Pillar => ("Pillar", "An upright cylinder"),
            Self::QuarterDome => ("Quarter dome", "A quarter of a hollow sphere"),
            Self::Lift => ("Lift", "A platform that follows waypoints"),
            Self::Turntable => ("Turntable", "A platform that spins"),
            Self::Door => ("Door", "A slab on a hinge with limits"),
            Self::Pendulum => ("Pendulum", "A ball on a rope"),
            Self::Fan => ("Fan", "Blows on what is inside it"),
            Self::Magnet => ("Magnet", "Pulls what is inside it"),
            Self::Conveyor => ("Conveyor", "Carries what rests on it"),
            Self::BouncePad => ("Bounce pad", "Launches what lands on it"),
            Self::RayProbe => ("Ray probe", "Finds the first surface along a line"),
            Self::SweepProbe => ("Sweep probe", "Finds the first surface that a moving shape meets"),
            Self::OverlapProbe => ("Overlap probe", "Finds all that a shape overlaps"),
            Self::DistanceProbe => ("Distance probe", "Finds the nearest surface"),
            Self::Character => {
                ("Character", "Walks, climbs steps and jumps; select it and press Enter to drive")
            }
            Self::Walker(template) => template.text(),
            Self::Logic(piece) => piece.text(),
            Self::Empty => ("Empty object", "Holds other objects, or parts of your choice"),
        };
        (name.to_owned(), help)
    }

    /// Whether, put on a body, it becomes part of that body.
    pub(crate) fn rides(self) -> bool {
        matches!(self, Self::Collider(_) | Self::Trigger)
    }

    /// Whether a drag between two points lays it from one to the other.
    pub(crate) fn can_be_laid(self) -> bool {
        matches!(self, Self::Body(Form::Capsule) | Self::Collider(Form::Capsule))
    }

    /// Puts it on a surface. With `to`, a capsule lies from the one spot to the other.
    pub fn placed(self, scene: &Scene, at: SurfacePoint, to: Option<SurfacePoint>) -> Edit {
        if let Self::Walker(template) = self {
            let out = if at.normal.y > 0.5 { Vec3::ZERO } else { at.normal };
            return Edit::Insert { fragment: Box::new(template.fragment(at.point + out)), parent: None };
        }
        if let Self::Logic(piece) = self {
            return Edit::Insert { fragment: Box::new(piece.fragment(scene, at.point)), parent: None };
        }
        let mut object = self.object();
        let lift = match self {
            Self::Body(_) => DROP_HEIGHT,
            Self::Soft(form) => form.lift(),
            Self::Door => 0.03,
            Self::Pendulum | Self::Magnet => 0.6,
            Self::RayProbe | Self::SweepProbe => 2.0,
            Self::OverlapProbe | Self::DistanceProbe => 1.0,
            _ => 0.0,
        };
        match to.filter(|to| self.can_be_laid() && to.point != at.point) {
            Some(to) => lay_capsule(&mut object, at, to),
            None if self == Self::Character && at.normal.y > 0.5 => {
                object.transform.position = rounded(at.point, 1e3)
            }
            None => object.transform.position = resting_at(bounds_of(&object), at, lift),
        }
        let on_body = at.on.filter(|&id| scene.node(id).is_some_and(|node| node.body.is_some()));
        let parent = on_body.filter(|_| self.rides());
        Edit::Insert { fragment: Box::new(fragment_of(object)), parent }
    }

    fn object(self) -> Object {
        let solid = |shape| Part::Collider(Collider::of(shape));
        let trigger = |shape| Part::Collider(Collider { trigger: true, ..Collider::of(shape) });
        let dynamic = || Part::Body(Body::Dynamic(Dynamics::default()));
        let kinematic = |route, turn| Part::Body(Body::Kinematic(Kinematics { route, turn, parked: false }));
        let painted = |rgb| Some(Look::Painted(Painted { colour: Colour::hex(rgb) }));
        let probe = |query| (None, vec![Part::Probe(Probe { query, ..Probe::default() })]);
        let slab = |x, y, z| Piece::Box(Block { size: vec3(x, y, z) });
        let piece = |piece, rgb, more: &[Part]| {
            let look = Look::Blockout(Blockout { piece, colour: Colour::hex(rgb) });
            (Some(look), more.iter().cloned().chain([solid(Shape::Mesh)]).collect())
        };
        let plain = |form| piece(form, 0xb4b8bf, &[]);
        let (look, parts) = match self {
            Self::Body(form) => (painted(0x3d7fd9), vec![dynamic(), solid(form.shape())]),
            Self::Collider(form) => (None, vec![solid(form.shape())]),
            Self::Trigger => (None, vec![trigger(Shape::cuboid(Vec3::splat(1.5)))]),
            Self::Soft(form) => return form.object(),
            Self::Block => plain(slab(2.0, 1.0, 2.0)),
            Self::Ramp => plain(Piece::Ramp(Block::default())),
            Self::Stairs => plain(Piece::Stairs(Stairs::default())),
            Self::Pillar => plain(Piece::Cylinder(Round { radius: 0.4, height: 2.5 })),
            Self::QuarterDome => plain(Piece::QuarterDome(Dome::default())),
            Self::Lift => piece(slab(1.6, 0.15, 1.6), 0x6f8fb5, &[kinematic(Some(Route::default()), None)]),
            Self::Turntable => {
                let disc = Piece::Cylinder(Round { radius: 1.5, height: 0.15 });
                piece(disc, 0x6f8fb5, &[kinematic(None, Some(Turn::default()))])
            }
            Self::Door => {
                let kind =
                    JointKind::Hinge(Hinge { limits: Some(TurnLimits::default()), ..Hinge::default() });
                let hinge = Joint { kind, anchor: vec3(-0.45, 0.0, 0.0), ..Joint::default() };
                piece(slab(0.9, 2.0, 0.06), 0xa9773f, &[dynamic(), Part::Joint(hinge)])
            }
            Self::Pendulum => {
                let kind = JointKind::Rope(Rope { far_anchor: vec3(1.0, 1.2, 0.0), ..Rope::default() });
                let rope = Part::Joint(Joint { kind, ..Joint::default() });
                (painted(0x5f87b3), vec![dynamic(), solid(Form::Sphere.shape()), rope])
            }
            Self::Fan => {
                let wind = Wind { velocity: Vec3::Y * 90.0, reach: Some(6.0) };
                (None, vec![Part::Zone(Zone::Wind(wind)), trigger(Shape::cuboid(vec3(1.5, 4.0, 1.5)))])
            }
            Self::Magnet => {
                (None, vec![Part::Zone(Zone::Magnet(Magnet::default())), trigger(Shape::sphere(1.5))])
            }
            Self::Conveyor => {
                piece(slab(4.0, 0.2, 1.0), 0x4b5563, &[Part::Zone(Zone::Conveyor(Conveyor::default()))])
            }
            Self::BouncePad => {
                let pad = Piece::Cylinder(Round { radius: 0.7, height: 0.12 });
                piece(pad, 0xd9485f, &[Part::Zone(Zone::BouncePad(BouncePad::default()))])
            }
            Self::RayProbe => probe(Query::Ray(RayProbe::default())),
            Self::SweepProbe => probe(Query::Sweep(SweepProbe::default())),
            Self::OverlapProbe => probe(Query::Overlap(OverlapProbe::default())),
            Self::DistanceProbe => probe(Query::Distance(DistanceProbe::default())),
            Self::Character => (painted(0x7c6be8), vec![Part::Character(Character::fresh())]),
            Self::Empty | Self::Logic(_) | Self::Walker(_) => (None, Vec::new()),
        };
        Object { look, parts, ..Object::new(ObjectId(1), self.text().0) }
    }
}

fn fragment_of(object: Object) -> Project {
    Project { objects: vec![Arc::new(object)], ..Project::default() }
}

fn bounds_of(object: &Object) -> Bounds {
    Scene::new(Arc::new(fragment_of(object.clone())), Models::default()).subtree_bounds(object.id)
}

/// The position at which a box, given about that position, stands `lift` off a surface.
pub(super) fn resting_at(bounds: Bounds, spot: SurfacePoint, lift: f32) -> Vec3 {
    let bounds = bounds.non_empty().unwrap_or(Bounds::of([Vec3::ZERO]));
    // On a floor, even a sloping one, things go straight up from the spot.
    let out = if spot.normal.y > 0.5 { Vec3::Y } else { spot.normal };
    let reach = (bounds.size() * 0.5).dot(out.abs());
    rounded(spot.point + out * (reach + lift) - bounds.centre(), 1e3)
}

fn lay_capsule(object: &mut Object, from: SurfacePoint, to: SurfacePoint) {
    let Some(Collider { shape: Shape::Capsule(round), .. }) = object.colliders_mut().next() else { return };
    let [a, b] = [from, to].map(|spot| spot.point + spot.normal * round.radius);
    let (axis, length) = (b - a).normalize_and_length();
    round.height = ((length + 2.0 * round.radius) * 1e3).round() / 1e3;
    object.transform.position = rounded(a.midpoint(b), 1e3);
    object.transform.rotation = degrees_from_quat(Quat::from_rotation_arc(Vec3::Y, axis));
}
