//! A level's logic, as data: when a condition becomes true, wires carry commands to objects.

use serde::{Deserialize, Serialize};

use super::field::{Field, Setting, Slot, Visitor, section};
use super::{
    Condition, FlagName, Happening, ObjectId, PlayClip, Push, SetFlag, SetRagdoll, SetWeight, StopClip,
    is_default,
};

settings! {
    /// Sends commands when something becomes true of its object.
    pub struct Rule {
        /// What it waits for.
        when: Happening = Happening::Enters(None),
        /// Who can set it off, if it names no other object.
        by: Visitors = Visitors::Anything,
        /// What must be true as well.
        only_if: Vec<Condition> = Vec::new(),
        /// How long after that it sends its commands.
        delay: f32 = 0.0 => DURATION,
        /// Fires only the first time.
        once: bool = false,
        /// Fires again for each further visitor. Without it, only the first of several sets it off.
        each_visitor: bool = true,
        /// What it sends when it becomes true.
        then: Vec<Wire> = Vec::new(),
        /// What it sends when it stops being true.
        afterward: Vec<Wire> = Vec::new(),
        /// How long after it stops being true it sends those.
        linger: f32 = 0.0 => DURATION,
    }

    pub struct Destination {
        /// The object whose origin marks the place.
        at: Option<ObjectId> = None,
    }

    pub struct SetMotor {
        /// In °/s for a hinge, and in m/s for a slider. At 0 it brakes.
        speed: f32 = 90.0 => PLAIN,
        /// Where it stops, in degrees or metres. Switch it off to run for ever.
        target: Option<f32> = None => PLAIN,
    }
}

choice! {
    #[derive(Copy, Eq)]
    pub enum Visitors {
        /// Whatever it meets, lifts and walls included.
        Anything,
        /// Characters and dynamic bodies.
        Movers,
        /// Any character.
        Characters,
        /// The characters that have no route of their own.
        Players,
    }

    /// What a wire does to its object.
    pub enum Effect {
        /// Sets it going along its route or its turn.
        Start,
        /// Halts it where it is.
        Stop,
        /// Sets it going the other way. At an end of its route, that is toward the other end.
        Reverse,
        /// Sends it back to the start of its route, where it stays.
        Return,
        /// Changes the motors of its hinges and sliders.
        SetMotor(SetMotor),
        /// Takes it out of the world.
        Disable,
        /// Puts it back.
        Enable,
        /// Moves it at once to another object, and leaves it at rest.
        Teleport(Destination),
        /// Brings in the next of the bodies under it, which all start out of the world. After the last, the first comes anew.
        Spawn,
        /// Gives it an impulse.
        Push(Push),
        /// Breaks its joints.
        BreakJoints,
        /// Cross-fades a model to one of its clips.
        PlayClip(PlayClip),
        /// Fades that clip out.
        StopClip(StopClip),
        /// Moves the target of a limb or a look-at to another object.
        Aim(Destination),
        /// Gives it its own target back.
        Release,
        /// Fades a limb or a spring chain in or out.
        SetWeight(SetWeight),
        /// Makes a ragdoll limp, powered or animated.
        SetRagdoll(SetRagdoll),
        /// Sets or clears a flag, which any condition can ask for.
        SetFlag(SetFlag),
        /// Makes the rule's object the place where it respawns.
        Checkpoint,
        /// Puts it back at its last checkpoint, or where it started.
        Respawn,
        /// Says that it has finished the level. This makes the rule's object a goal for the audit.
        Finish,
    }
}

/// One command of a rule.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wire {
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Recipient,
    pub does: Effect,
}

section!(Wire, "wire");

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Recipient {
    /// The rule's own object.
    #[default]
    Itself,
    /// Whatever set the rule off.
    Visitor,
    Object(ObjectId),
}

/// One of a rule's two lists of wires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Branch {
    Then,
    Afterward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouteCommand {
    Start,
    Stop,
    Reverse,
    Return,
}

impl Rule {
    pub fn branch(&self, branch: Branch) -> &[Wire] {
        match branch {
            Branch::Then => &self.then,
            Branch::Afterward => &self.afterward,
        }
    }

    pub fn wires(&self) -> impl Iterator<Item = &Wire> + Clone {
        self.then.iter().chain(&self.afterward)
    }

    /// What it waits for, and then all that must be true as well.
    pub fn happenings(&self) -> impl Iterator<Item = &Happening> {
        std::iter::once(&self.when).chain(self.only_if.iter().map(|it| &it.when))
    }

    /// The flags that it asks for, and then those that it sets.
    pub fn flags(&self) -> impl Iterator<Item = &FlagName> {
        self.happenings().filter_map(Happening::flag).chain(self.wires().filter_map(|wire| wire.does.flag()))
    }

    pub fn has(&self, effect: &Effect) -> bool {
        self.wires().any(|wire| wire.does == *effect)
    }

    pub(super) fn check(&self) -> Result<(), (String, String)> {
        if self.flags().any(|name| name.0.trim().is_empty()) {
            return Err(("rule".to_owned(), "names a flag with an empty name".to_owned()));
        }
        self.happenings()
            .try_for_each(Happening::check)
            .map_err(|(field, why)| (format!("rule.{field}"), why))
    }
}

impl Wire {
    pub fn new(to: Recipient, does: Effect) -> Self {
        Self { to, does }
    }

    /// The object that it leads to from a rule on `own`. `None` if that depends on the visitor.
    pub fn target(&self, own: ObjectId) -> Option<ObjectId> {
        match self.to {
            Recipient::Itself => Some(own),
            Recipient::Visitor => None,
            Recipient::Object(object) => Some(object),
        }
    }
}

impl Effect {
    pub fn route_command(&self) -> Option<RouteCommand> {
        match self {
            Self::Start => Some(RouteCommand::Start),
            Self::Stop => Some(RouteCommand::Stop),
            Self::Reverse => Some(RouteCommand::Reverse),
            Self::Return => Some(RouteCommand::Return),
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<&FlagName> {
        if let Self::SetFlag(set) = self { Some(&set.name) } else { None }
    }

    pub fn destination(&self) -> Option<&Destination> {
        if let Self::Teleport(it) | Self::Aim(it) = self { Some(it) } else { None }
    }

    /// Whether it takes its object in, out or elsewhere, for which that needs a body.
    pub fn displaces(&self) -> bool {
        matches!(self, Self::Disable | Self::Enable | Self::Teleport(_) | Self::Spawn | Self::Respawn)
    }
}

/// A reference that is cleared becomes [`ObjectId::NONE`]. The rule then shows as broken, and does not come to
/// mean "anything".
fn visit_reference(object: &mut ObjectId, field: &Field, visitor: &mut Visitor) {
    let mut slot = Some(*object).filter(|id| id.local() != ObjectId::NONE);
    visitor(field, Slot::Object(&mut slot));
    *object = slot.unwrap_or(ObjectId::NONE);
}

impl Setting for Happening {
    fn visit(&mut self, field: &Field, visitor: &mut Visitor) {
        if let Some(Some(other)) = self.other_mut() {
            visit_reference(other, field, visitor);
        }
    }
}

impl Setting for Vec<Condition> {
    fn visit(&mut self, field: &Field, visitor: &mut Visitor) {
        for object in self.iter_mut().flat_map(Condition::objects_mut) {
            visit_reference(object, field, visitor);
        }
    }
}

impl Setting for Wire {
    fn visit(&mut self, field: &Field, visitor: &mut Visitor) {
        if let Recipient::Object(object) = &mut self.to {
            visit_reference(object, &field.child("to", "The object that it acts on."), visitor);
        }
        self.does.visit(&field.child("does", "What it does."), visitor);
    }
}

impl Setting for Vec<Wire> {
    fn visit(&mut self, field: &Field, visitor: &mut Visitor) {
        self.iter_mut().for_each(|wire| wire.visit(field, visitor));
    }
}
