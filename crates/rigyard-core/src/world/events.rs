//! Enter and exit events. They are the difference between two ticks' sets of pairs, so every enter
//! has exactly one exit, whatever parted the pair.

use std::cmp::Ordering;

use crate::geometry::QuickSet;
use crate::parts::{ObjectId, Tick};

/// What happened between two objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// They began to touch.
    CollisionEnter,
    /// They stopped touching.
    CollisionExit,
    /// The second entered a trigger of the first.
    TriggerEnter,
    /// The second left the triggers of the first.
    TriggerExit,
    /// A joint of the first broke. The second is what it was tied to, or the first again if that was the world.
    JointBreak,
    /// A rule of the first sent a command to the second.
    WireFired,
    /// The second finished the level, at the goal that the first is.
    Finish,
}

impl EventKind {
    /// Its name in `rigyard run --json`, such as `collision_enter`.
    pub fn key(self) -> &'static str {
        match self {
            Self::CollisionEnter => "collision_enter",
            Self::CollisionExit => "collision_exit",
            Self::TriggerEnter => "trigger_enter",
            Self::TriggerExit => "trigger_exit",
            Self::JointBreak => "joint_break",
            Self::WireFired => "wire_fired",
            Self::Finish => "finish",
        }
    }

    /// Whether it is about two objects touching.
    pub fn is_collision(self) -> bool {
        matches!(self, Self::CollisionEnter | Self::CollisionExit)
    }

    /// Whether it is about a trigger, as against a collision or a joint.
    pub fn is_trigger(self) -> bool {
        matches!(self, Self::TriggerEnter | Self::TriggerExit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub tick: Tick,
    pub kind: EventKind,
    /// The trigger, the joint's object, or a dynamic body or else a character of the collision.
    pub a: ObjectId,
    pub b: ObjectId,
}

impl Event {
    pub fn involves(&self, objects: &QuickSet<ObjectId>) -> bool {
        objects.contains(&self.a) || objects.contains(&self.b)
    }
}

pub(super) type Pair = (ObjectId, ObjectId);

/// A set of pairs of objects, and the next one as it is gathered.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs {
    /// Sorted.
    current: Vec<Pair>,
    next: Vec<Pair>,
    /// `current` in the order in which it was noted. Most ticks note the same again, and need no sorting.
    noted: Vec<Pair>,
}

impl Pairs {
    pub(super) fn current(&self) -> &[Pair] {
        &self.current
    }

    pub(super) fn contains(&self, pair: Pair) -> bool {
        self.current.binary_search(&pair).is_ok()
    }

    /// Adds to the next set.
    pub(super) fn note(&mut self, pair: Pair) {
        if self.next.last() != Some(&pair) {
            self.next.push(pair);
        }
    }

    /// Goes on to the next set, and reports each pair that came or went.
    pub(super) fn advance(&mut self, tick: Tick, [enter, exit]: [EventKind; 2], events: &mut Vec<Event>) {
        if self.next == self.noted {
            return self.next.clear();
        }
        self.noted.clone_from(&self.next);
        self.next.sort_unstable();
        self.next.dedup();
        let (mut old, mut new) = (self.current.iter().peekable(), self.next.iter().peekable());
        loop {
            let order = match (old.peek(), new.peek()) {
                (None, None) => break,
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(old), Some(new)) => old.cmp(new),
            };
            let (kind, pair) = match order {
                Ordering::Less => (exit, old.next()),
                Ordering::Greater => (enter, new.next()),
                Ordering::Equal => {
                    old.next();
                    new.next();
                    continue;
                }
            };
            events.extend(pair.map(|&(a, b)| Event { tick, kind, a, b }));
        }
        std::mem::swap(&mut self.current, &mut self.next);
        self.next.clear();
    }
}
