//! What a game reads after a step. None of it allocates.

use rigyard_core::parts::ObjectId;
use rigyard_core::{BodyState, Event, EventKind, Status};

use super::run::Run;
use super::{Handle, Simulation, SimulationError};
use crate::ObjectStatus;
use crate::sim::signals::{SIGNALS, Subject};

/// An object that can move, at the current tick. Units are metres and seconds, in world axes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectState<'a> {
    /// Its name in the project.
    pub name: &'a str,
    /// Where its origin is.
    pub position: [f32; 3],
    /// A unit quaternion, as x, y, z, w.
    pub rotation: [f32; 4],
    /// The velocity of its centre of mass.
    pub velocity: [f32; 3],
    /// In radians a second.
    pub angular_velocity: [f32; 3],
    /// How many points it touches others at.
    pub contacts: u32,
    /// Whether it has come to rest and is not being simulated.
    pub asleep: bool,
}

/// Something that happened between two objects.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventRecord<'a> {
    /// The first tick that shows it.
    pub tick: u32,
    /// What happened.
    pub kind: EventKind,
    /// The name of the trigger, of the joint's object, or of a dynamic body in the collision.
    pub a: &'a str,
    /// The name of the other object.
    pub b: &'a str,
}

/// Something that the last step made happen between two objects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TickEvent {
    /// What happened.
    pub kind: EventKind,
    /// The trigger, the joint's object, or a dynamic body or else a character of the collision.
    pub a: Handle,
    /// The other object. In an exit, either may just have been despawned.
    pub b: Handle,
}

/// A point at which two objects touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// A dynamic body or a character.
    pub a: Handle,
    /// The other body, or the object with the collider if that is on no body.
    pub b: Handle,
    /// Where, in the world.
    pub point: [f32; 3],
    /// The way that `a` is pushed.
    pub normal: [f32; 3],
    /// How far they overlap, in metres.
    pub depth: f32,
    /// In N·s. Zero for the contacts of a character's own move.
    pub impulse: f32,
}

impl Simulation {
    /// An object's name. It is still there for the events of the step that despawned the object.
    pub fn name(&self, object: Handle) -> Result<&str, SimulationError> {
        let found = self.look_up(object.object).filter(|_| object.simulation == self.tag);
        found.map(|found| found.name()).ok_or(SimulationError::StaleHandle)
    }

    /// Everything that can move: the rigid in the order of the outliner and then of their spawns, then the soft. A soft
    /// body is given by its centre of mass, and never turns.
    pub fn objects(&self) -> impl Iterator<Item = ObjectState<'_>> {
        let (def, frame) = (&self.world().cooked().def, self.world().frame());
        let rows = frame.instances.iter().map(|instance| &instance.rows);
        let rigid =
            rows.clone().flat_map(|it| it.bodies.clone()).map(|at| (def.bodies[at].object, frame.bodies[at]));
        let soft = rows.flat_map(|it| it.soft_bodies.clone());
        let soft = soft.map(|at| (def.soft_bodies[at].object, frame.soft_bodies[at].as_body()));
        rigid.chain(soft).map(|(object, state)| self.described(object, &state))
    }

    /// The handles of those objects, in the same order.
    pub fn object_handles(&self) -> impl Iterator<Item = Handle> {
        let def = &self.world().cooked().def;
        let rows = self.world().frame().instances.iter().map(|instance| &instance.rows);
        let rigid = rows.clone().flat_map(|it| it.bodies.clone()).map(|at| def.bodies[at].object);
        let soft = rows.flat_map(|it| it.soft_bodies.clone()).map(|at| def.soft_bodies[at].object);
        rigid.chain(soft).map(|object| self.handle(object))
    }

    /// The first object of this name that can move.
    pub fn object(&self, name: &str) -> Option<ObjectState<'_>> {
        self.objects().find(|object| object.name == name)
    }

    /// The state of a body, a character or a soft body.
    pub fn state(&self, object: Handle) -> Result<ObjectState<'_>, SimulationError> {
        let (found, frame) = (self.to_read(object)?.0, self.world().frame());
        let rows = self.world().cooked().rows_of(found.id);
        let state = rows
            .body
            .map(|it| frame.bodies[it.0])
            .or_else(|| Some(frame.soft_bodies[rows.soft_body?].as_body()));
        Ok(self
            .described(found.id, &state.ok_or_else(|| found.is_not("a body, a character or a soft body"))?))
    }

    fn described(&self, object: ObjectId, state: &BodyState) -> ObjectState<'_> {
        ObjectState {
            name: self.name_of(object),
            position: state.pose.translation.into(),
            rotation: state.pose.rotation.into(),
            velocity: state.velocity.into(),
            angular_velocity: state.spin.into(),
            contacts: state.contacts,
            asleep: state.status == Status::Asleep,
        }
    }

    /// How an object is doing: as a body, a character, a limb, a walker and a soft body, for each of those that it is,
    /// and whether a joint of its own has broken.
    pub fn statuses(&self, object: Handle) -> Result<impl Iterator<Item = ObjectStatus>, SimulationError> {
        Ok(self.subjects(object)?.filter_map(|subject| subject.object_status(self.world().frame())))
    }

    /// One of the numbers that the editor plots, by its CSV column, such as `tip_error`, and in that column's unit.
    /// `None` while it has no value, as for a probe that finds nothing.
    pub fn signal(&self, object: Handle, key: &str) -> Result<Option<f32>, SimulationError> {
        let (signal, mut subjects) =
            (SIGNALS.iter().find(|signal| signal.key == key), self.subjects(object)?);
        match signal.and_then(|signal| Some((signal, subjects.find(|&subject| signal.applies_to(subject))?)))
        {
            Some((signal, subject)) => Ok(signal.sample(self.world().frame(), subject)),
            None => Err(self.to_read(object)?.0.has_no("signal", key)),
        }
    }

    fn subjects(&self, object: Handle) -> Result<impl Iterator<Item = Subject> + use<>, SimulationError> {
        let cooked = self.world().cooked();
        Ok(Subject::in_rows(&cooked.def, *cooked.rows_of(self.to_read(object)?.0.id)))
    }

    /// Every point at which a dynamic body or a character touches something.
    pub fn contacts(&self) -> impl Iterator<Item = ContactPoint> {
        let def = &self.world().cooked().def;
        self.world().contacts().map(|contact| {
            let [a, b] = contact.colliders.map(|collider| self.handle(def.owner(&def.colliders[collider.0])));
            let (point, normal) = (contact.point.into(), contact.normal.into());
            ContactPoint { a, b, point, normal, depth: contact.depth, impulse: contact.impulse }
        })
    }

    /// The events of the last step alone.
    pub fn tick_events(&self) -> impl Iterator<Item = TickEvent> {
        let events = self.world().frame().events.iter();
        events.map(|event| TickEvent { kind: event.kind, a: self.handle(event.a), b: self.handle(event.b) })
    }

    /// The events from tick 0 to the current tick, in order. Without [`History::Full`](crate::History::Full), only
    /// those of the current tick are kept.
    pub fn events(&self) -> impl Iterator<Item = EventRecord<'_>> {
        let (all, latest): (_, &[Event]) = match &self.run {
            Run::Rewindable(timeline) => (Some(timeline.recording().events()), &[]),
            Run::Forward { world, .. } => (None, &world.frame().events),
        };
        let events = all.into_iter().flatten().take_while(|event| event.tick <= self.tick()).chain(latest);
        events.map(|it| EventRecord {
            tick: it.tick,
            kind: it.kind,
            a: self.name_of(it.a),
            b: self.name_of(it.b),
        })
    }
}
