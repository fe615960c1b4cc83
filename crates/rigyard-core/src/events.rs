//! Enter and exit events. They are the difference between two ticks' sets of pairs, so every enter
//! has exactly one exit, whatever parted the pair.

use std::cmp::Ordering;
use std::collections::HashSet;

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
}

impl EventKind {
    /// Its name in `rigyard run --json`, such as `collision_enter`.
    pub fn key(self) -> &'static str {
        match self {
            Self::CollisionEnter => "collision_enter",
            Self::CollisionExit => "collision_exit",
            Self::TriggerEnter => "trigger_enter",
            Self::TriggerExit => "trigger_exit",
        }
    }

    /// Whether it is about a trigger, as against a collision.
    pub fn is_trigger(self) -> bool {
        matches!(self, Self::TriggerEnter | Self::TriggerExit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub tick: Tick,
    pub kind: EventKind,
    /// The trigger, or a dynamic body or else a character of the collision.
    pub a: ObjectId,
    pub b: ObjectId,
}

impl Event {
    pub fn involves(&self, objects: &HashSet<ObjectId>) -> bool {
        objects.contains(&self.a) || objects.contains(&self.b)
    }
}

/// A sorted set of pairs of objects.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs(Vec<u64>);

impl Pairs {
    pub fn key(a: ObjectId, b: ObjectId) -> u64 {
        u64::from(a.0) << 32 | u64::from(b.0)
    }

    pub fn new(mut keys: Vec<u64>) -> Self {
        keys.sort_unstable();
        keys.dedup();
        Self(keys)
    }

    pub fn with(mut self, keys: impl Iterator<Item = u64>) -> Self {
        let known = self.0.len();
        self.0.extend(keys);
        if self.0.len() == known { self } else { Self::new(self.0) }
    }

    pub fn contains(&self, key: u64) -> bool {
        self.0.binary_search(&key).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, ObjectId)> {
        self.0.iter().map(|&key| Self::split(key))
    }

    fn split(key: u64) -> (ObjectId, ObjectId) {
        (ObjectId((key >> 32) as u32), ObjectId(key as u32))
    }

    /// Becomes `next`, and reports each pair that came or went.
    pub fn advance(
        &mut self,
        next: Self,
        tick: Tick,
        [enter, exit]: [EventKind; 2],
        events: &mut Vec<Event>,
    ) {
        let (mut old, mut new) = (self.0.iter().peekable(), next.0.iter().peekable());
        loop {
            let order = match (old.peek(), new.peek()) {
                (None, None) => break,
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(old), Some(new)) => old.cmp(new),
            };
            let (kind, key) = match order {
                Ordering::Less => (exit, old.next()),
                Ordering::Greater => (enter, new.next()),
                Ordering::Equal => {
                    old.next();
                    new.next();
                    continue;
                }
            };
            events.extend(key.map(|&key| Self::split(key)).map(|(a, b)| Event { tick, kind, a, b }));
        }
        *self = next;
    }
}
