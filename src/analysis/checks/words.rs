//! Measures, conditions and checks as a person would say them.

use crate::parts::quantity::{short, with_unit};
use crate::parts::{Bound, Condition, FindingKind, Happening, Measure, ObjectId, Span};
use crate::sim::Scene;
use crate::sim::signals::{SIGNALS, Signal};

/// What the first of two must lead by, in seconds, to happen before the second. It is less than any tick.
pub(crate) const SOONER: f32 = 0.0005;

fn signal(key: &str) -> Option<&'static Signal> {
    SIGNALS.iter().find(|signal| signal.key == key)
}

pub(crate) fn signal_name(key: &str) -> String {
    signal(key).map_or_else(|| key.to_owned(), Signal::name)
}

pub(crate) fn signal_unit(key: &str) -> &'static str {
    signal(key).map_or("", |signal| signal.unit)
}

pub(crate) fn unit(measure: &Measure) -> &'static str {
    match (measure, measure.trace()) {
        (_, Some(trace)) => signal_unit(&trace.signal),
        (
            Measure::TimeUntil(_) | Measure::TimeSpent(_) | Measure::Before(..) | Measure::TimeToFinish(_),
            _,
        ) => "s",
        _ => "",
    }
}

/// What is said of the object, such as "enters Goal".
fn happening(scene: &Scene, when: &Happening) -> String {
    let name = |other: &Option<ObjectId>| other.map_or("anything", |id| scene.name(id));
    let crossing =
        |key, side, value| format!("has {} {side} {}", signal_name(key), with_unit(value, signal_unit(key)));
    match when {
        Happening::Touches(other) => format!("touches {}", name(other)),
        Happening::PartsFrom(other) => format!("parts from {}", name(other)),
        Happening::Enters(other) => format!("enters {}", name(other)),
        Happening::Exits(other) => format!("exits {}", name(other)),
        Happening::Is(status) => format!("is {}", status.replace('_', " ")),
        Happening::ChangesStatus => "changes status".to_owned(),
        Happening::StandsOn(other) => format!("stands on {}", name(other)),
        // These are said of no object.
        Happening::Flag(_) | Happening::NoFlag(_) | Happening::Always => String::new(),
        Happening::Above(key, value) => crossing(key, "above", *value),
        Happening::Below(key, value) => crossing(key, "below", *value),
    }
}

pub(crate) fn condition(scene: &Scene, condition: &Condition) -> String {
    let (name, is_character) = (
        scene.name(condition.object),
        scene.node(condition.object).is_some_and(|it| it.object.character().is_some()),
    );
    match &condition.when {
        Happening::Flag(flag) => format!("{:?} is set", flag.0),
        Happening::NoFlag(flag) => format!("{:?} is clear", flag.0),
        Happening::Always => "the run has begun".to_owned(),
        Happening::StandsOn(other) if !is_character => {
            format!("{} stands on {name}", other.map_or("a character", |id| scene.name(id)))
        }
        when => format!("{name} {}", happening(scene, when)),
    }
}

/// Such as "Highest speed of Ball".
pub(crate) fn measure(scene: &Scene, measure: &Measure) -> String {
    let of = |word, trace: &crate::parts::Trace| {
        format!("{word} {} of {}", signal_name(&trace.signal), scene.name(trace.object))
    };
    match measure {
        Measure::Lowest(trace) => of("Lowest", trace),
        Measure::Highest(trace) => of("Highest", trace),
        Measure::Mean(trace) => of("Mean", trace),
        Measure::Final(trace) => of("Final", trace),
        Measure::TimeUntil(it) => format!("Time until {}", condition(scene, it)),
        Measure::TimeSpent(it) => format!("Time that {}", condition(scene, it)),
        Measure::Count(it) => format!("How often {}", condition(scene, it)),
        Measure::Before(a, b) => {
            format!("Time from when {} until {}", condition(scene, a), condition(scene, b))
        }
        Measure::TimeToFinish(it) => format!("Time to {}", course(scene, it)),
        Measure::Findings(it) => format!("The number of {}", findings(it)),
        Measure::CollisionTriangles => "The number of collision triangles".to_owned(),
        Measure::DropFindings(it) => {
            format!("The number of findings in the drop test of {}", scene.name(*it))
        }
    }
}

/// Such as "leaks from [0.0, 0.0, 2.0]".
fn findings(findings: &crate::parts::Findings) -> String {
    let from = findings.start.map_or(String::new(), |start| format!(" from {start:.1}"));
    format!("{}{from}", kinds(findings.kind))
}

/// Such as "leaks".
pub(crate) fn kinds(kind: Option<FindingKind>) -> String {
    match kind {
        Some(FindingKind::Unreachable) => "goals out of reach".to_owned(),
        _ => format!("{}s", kind.map_or("finding", FindingKind::noun)),
    }
}

/// Such as "get to Exit from [0.0, 0.0, 2.0]".
fn course(scene: &Scene, course: &crate::parts::Race) -> String {
    let from = course.start.map_or(String::new(), |start| format!(" from {start:.1}"));
    course.goal.map_or("finish the level".to_owned(), |goal| format!("get to {}", scene.name(goal))) + &from
}

pub(crate) fn bound(measure: &Measure, bound: Bound) -> String {
    let side = if matches!(bound, Bound::AtMost(_)) { "at most" } else { "at least" };
    format!("{side} {}", with_unit(bound.value(), unit(measure)))
}

/// The name that a check has until a person gives it one.
pub(crate) fn check(scene: &Scene, what: &Measure, must_be: Bound) -> String {
    let limit = with_unit(must_be.value(), unit(what));
    let stays = |trace: &crate::parts::Trace, side| {
        format!("{}: {} stays {side} {limit}", scene.name(trace.object), signal_name(&trace.signal))
    };
    match (what, must_be) {
        (Measure::Lowest(trace), Bound::AtLeast(_)) => stays(trace, "above"),
        (Measure::Highest(trace), Bound::AtMost(_)) => stays(trace, "below"),
        (Measure::Findings(it), Bound::AtMost(0.0)) => format!("The audit has no {}", findings(it)),
        (Measure::DropFindings(it), Bound::AtMost(0.0)) => {
            format!("{} passes its drop test", scene.name(*it))
        }
        (Measure::TimeToFinish(it), Bound::AtMost(_)) => {
            format!("A player can {} within {limit}", course(scene, it))
        }
        (Measure::Before(a, b), Bound::AtLeast(SOONER)) => {
            format!("{} before {}", condition(scene, a), condition(scene, b))
        }
        (Measure::TimeUntil(it), Bound::AtMost(_)) => format!("{} within {limit}", condition(scene, it)),
        (Measure::TimeSpent(it) | Measure::Count(it), Bound::AtMost(0.0)) if it.when.has_subject() => {
            let said = happening(scene, &it.when);
            let never =
                said.strip_prefix("is ").map_or(format!("never {said}"), |it| format!("is never {it}"));
            format!("{} {never}", scene.name(it.object))
        }
        _ => format!("{} is {}", measure(scene, what), bound(what, must_be)),
    }
}

/// A measured value with its unit, or why there is none.
pub(crate) fn reading(measure: &Measure, during: Span, value: Option<f32>) -> String {
    match (value, measure) {
        (Some(value), _) => with_unit(value, unit(measure)),
        (None, Measure::TimeUntil(_)) => format!("it has not happened by {} s", short(during.to)),
        (None, Measure::Before(..)) => format!("the first has not happened by {} s", short(during.to)),
        (None, _) => "the signal has no value".to_owned(),
    }
}
