//! A condition, bound to one scene.

use crate::parts::{Condition, FlagName, Happening, ObjectId};
use crate::physics::{EventKind, Frame, WorldDef};
use crate::sim::Scene;
use crate::sim::series::Series;
use crate::sim::signals::Subject;
use std::sync::Arc;

/// Why a measure or a condition means nothing in a scene.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unmeasurable {
    #[error("its object was deleted{}", if .0.local() == ObjectId::NONE { String::new() } else { format!(" (id {})", .0.0) })]
    Deleted(ObjectId),
    #[error("{object:?} has no signal {key:?}; it has {}", listed(.has))]
    NoSignal { object: String, key: String, has: Vec<&'static str> },
    #[error("{object:?} has no status {key:?}; it has {}", listed(.has))]
    NoStatus { object: String, key: String, has: Vec<&'static str> },
    #[error("{0:?} has no collider, so it meets nothing")]
    NoCollider(String),
    #[error("neither {0:?} nor {1:?} has a trigger")]
    NoTrigger(String, String),
    #[error("{0:?} is no character, so it stands on nothing")]
    NoCharacter(String),
    #[error("{object:?} is not in the world in that stretch, but {lifetime}")]
    Absent { object: String, lifetime: String },
    #[error("its stretch of time is shorter than a tick")]
    NoTicks,
    #[error("an audit is no measure of a run")]
    NotOfARun,
}

fn listed(keys: &[&str]) -> String {
    if keys.is_empty() { "none".to_owned() } else { keys.join(", ") }
}

fn name_of(scene: &Scene, object: ObjectId) -> Result<String, Unmeasurable> {
    scene.node(object).map(|node| node.object.name.clone()).ok_or(Unmeasurable::Deleted(object))
}

pub(crate) fn series_of(scene: &Scene, object: ObjectId, key: &str) -> Result<Series, Unmeasurable> {
    let name = name_of(scene, object)?;
    Series::find(&scene.def, object, key).ok_or_else(|| {
        let has = Series::all_of(&scene.def, object).iter().map(|series| series.signal.key).collect();
        Unmeasurable::NoSignal { object: name, key: key.to_owned(), has }
    })
}

/// The events of one object, or between two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EventFilter(ObjectId, Option<ObjectId>);

impl EventFilter {
    fn new(
        scene: &Scene,
        object: ObjectId,
        other: Option<ObjectId>,
        kind: EventKind,
    ) -> Result<Self, Unmeasurable> {
        let def = &scene.def;
        let colliders = |id| def.colliders.iter().filter(move |it| it.object == id || def.owner(it) == id);
        for id in std::iter::once(object).chain(other) {
            let name = name_of(scene, id)?;
            colliders(id).next().ok_or(Unmeasurable::NoCollider(name))?;
        }
        if let Some(other) = other
            && kind.is_trigger()
            && !colliders(object).chain(colliders(other)).any(|collider| collider.trigger)
        {
            return Err(Unmeasurable::NoTrigger(name_of(scene, object)?, name_of(scene, other)?));
        }
        Ok(Self(object, other))
    }

    fn count(self, frame: &Frame, kind: EventKind) -> u32 {
        let is = |a, b| a == self.0 && self.1.is_none_or(|other| other == b);
        frame.events.iter().filter(|it| it.kind == kind && (is(it.a, it.b) || is(it.b, it.a))).count() as u32
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Watch {
    /// An event, and the one that ends it if it lasts.
    Event(EventFilter, EventKind, Option<EventKind>),
    Is(Subject, &'static str),
    Changes(Vec<Subject>),
    Above(Series, f32),
    Below(Series, f32),
    StandsOn(Arc<WorldDef>, ObjectId, Option<ObjectId>),
    /// A flag, and whether it is to be set.
    Flag(FlagName, bool),
    Always,
}

impl Watch {
    pub(crate) fn new(scene: &Scene, Condition { object, when }: &Condition) -> Result<Self, Unmeasurable> {
        use EventKind::*;
        let event =
            |other, kind, end| Ok(Self::Event(EventFilter::new(scene, *object, other, kind)?, kind, end));
        let subjects: Vec<_> = Subject::all_of(&scene.def, *object).collect();
        let statuses = || subjects.iter().flat_map(|&it| it.statuses().into_iter().map(move |key| (it, key)));
        let no_status = |key: &str| {
            let has = statuses().map(|(_, key)| key).collect();
            Err(Unmeasurable::NoStatus { object: name_of(scene, *object)?, key: key.to_owned(), has })
        };
        match when {
            Happening::Touches(other) => event(*other, CollisionEnter, Some(CollisionExit)),
            Happening::PartsFrom(other) => event(*other, CollisionExit, None),
            Happening::Enters(other) => event(*other, TriggerEnter, Some(TriggerExit)),
            Happening::Exits(other) => event(*other, TriggerExit, None),
            Happening::Is(wanted) => match statuses().find(|(_, key)| key == wanted) {
                Some((subject, key)) => Ok(Self::Is(subject, key)),
                None => no_status(wanted),
            },
            Happening::ChangesStatus if statuses().next().is_none() => no_status("to change"),
            Happening::ChangesStatus => Ok(Self::Changes(subjects.clone())),
            Happening::StandsOn(other) => {
                EventFilter::new(scene, *object, *other, CollisionEnter)?;
                let is_character = |id| scene.node(id).is_some_and(|node| node.object.character().is_some());
                match other.is_none_or(is_character) || is_character(*object) {
                    true => Ok(Self::StandsOn(scene.def.clone(), *object, *other)),
                    false => Err(Unmeasurable::NoCharacter(name_of(scene, *object)?)),
                }
            }
            Happening::Flag(name) => Ok(Self::Flag(name.clone(), true)),
            Happening::NoFlag(name) => Ok(Self::Flag(name.clone(), false)),
            Happening::Always => Ok(Self::Always),
            Happening::Above(key, value) => Ok(Self::Above(series_of(scene, *object, key)?, *value)),
            Happening::Below(key, value) => Ok(Self::Below(series_of(scene, *object, key)?, *value)),
        }
    }

    /// How many times it becomes true in the step from one frame to the next.
    pub(crate) fn onsets(&self, before: &Frame, now: &Frame) -> u32 {
        match self {
            Self::Event(pair, kind, _) => pair.count(now, *kind),
            Self::Changes(subjects) => subjects.iter().any(|it| it.status(before) != it.status(now)).into(),
            _ => (self.is_so(now) && !self.is_so(before)).into(),
        }
    }

    /// Whether it is true at `now`. `open` counts the enters that have had no exit, from tick 0 on.
    pub(super) fn holds(&self, before: &Frame, now: &Frame, open: &mut u32) -> bool {
        match self {
            Self::Event(pair, enter, Some(exit)) => {
                *open = (*open + pair.count(now, *enter)).saturating_sub(pair.count(now, *exit));
                *open > 0
            }
            Self::Event(..) | Self::Changes(_) => self.onsets(before, now) > 0,
            _ => self.is_so(now),
        }
    }

    /// Whether there is anything to judge: a signal may have no value.
    pub(super) fn can_tell(&self, frame: &Frame) -> bool {
        match self {
            Self::Above(series, _) | Self::Below(series, _) => !series.sample(frame).is_gap(),
            _ => true,
        }
    }

    fn is_so(&self, frame: &Frame) -> bool {
        match self {
            Self::Is(subject, key) => subject.status(frame) == Some(key),
            Self::Above(series, limit) => series.value(frame).is_some_and(|value| value > *limit),
            Self::Below(series, limit) => series.value(frame).is_some_and(|value| value < *limit),
            Self::StandsOn(def, object, other) => {
                let is = |a, b| a == *object && other.is_none_or(|other| other == b);
                frame
                    .floors(def)
                    .any(|(who, floor)| floor.into_iter().any(|floor| is(who, floor) || is(floor, who)))
            }
            Self::Flag(name, is_set) => frame.has_flag(name) == *is_set,
            Self::Always => true,
            Self::Event(..) | Self::Changes(_) => false,
        }
    }
}
