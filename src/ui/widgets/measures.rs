//! The rows that say what is measured or waited for. Sweeps, checks and breaks share them.

use egui::Ui;

use super::fields::{choose, labelled};
use super::number::{Change, Number};
use super::{capitalised, humanised};
use crate::analysis::checks::words;
use crate::editor::tuning::{usual_happening, usual_signal};
use crate::parts::quantity::{DURATION, PLAIN, Quantity};
use crate::parts::{Condition, FlagName, Happening, Measure, ObjectId, Span, Trace};
use crate::sim::Scene;
use crate::sim::series::{Series, measured_objects};
use crate::sim::signals::Subject;

/// Room for "Highest".
const KIND_WIDTH: f32 = 88.0;

/// A field for a value of a signal or a measure.
pub(crate) fn amount(ui: &mut Ui, name: &str, value: f32, unit: &'static str) -> Option<Change<f32>> {
    let quantity = Quantity { unit, step: (value.abs() * 0.01).max(0.001), ..PLAIN };
    Number { value, quantity, name, mixed: false, shows_unit: true }.show(ui, ui.available_width()).1
}

/// Gives `add` a share of what is left of a row.
pub(crate) fn part_of_row<T>(ui: &mut Ui, share: f32, add: impl FnOnce(&mut Ui) -> T) -> T {
    let size = egui::vec2((ui.available_width() * share).floor() - 1.0, ui.available_height());
    ui.allocate_ui(size, add).inner
}

pub(crate) fn span(ui: &mut Ui, span: Span) -> Option<Change<Span>> {
    let help = "The stretch of the run that is measured.";
    let fields = labelled(ui, "From, to", help, 0.0, |ui| {
        let width = (ui.available_width() * 0.5).floor() - 1.5;
        [("From", span.from), ("To", span.to)].map(|(name, value)| {
            Number { value, quantity: DURATION, name, mixed: false, shows_unit: true }.show(ui, width).1
        })
    });
    let [from, to] = fields.0;
    from.map(|it| it.map(|from| Span { from, ..span })).or(to.map(|it| it.map(|to| Span { to, ..span })))
}

pub(crate) fn measure(ui: &mut Ui, scene: &Scene, current: &Measure) -> Option<Change<Measure>> {
    let object =
        current.objects().first().copied().or_else(|| measured_objects(&scene.def).first().copied())?;
    if let Measure::Before(first, second) = current {
        return order(ui, scene, first, second);
    }
    let trace =
        current.trace().cloned().unwrap_or_else(|| Trace { object, signal: usual_signal(scene, object) });
    let condition = current
        .condition()
        .cloned()
        .unwrap_or_else(|| Condition { object, when: usual_happening(scene, object) });
    let options = kinds(&trace, &condition);
    let at = options.iter().position(|(.., it)| it == current)?;
    let help = "The one number that sums up the run.";
    let (kind, signal) = labelled(ui, "Measure", help, 0.0, |ui| {
        let share =
            if current.trace().is_some() { (KIND_WIDTH / ui.available_width()).clamp(0.4, 0.6) } else { 1.0 };
        let kind = part_of_row(ui, share, |ui| {
            choose(ui, "Measure", options[at].0.clone(), current, options.clone())
        });
        (kind, current.trace().and_then(|trace| signal(ui, scene, object, &trace.signal)))
    })
    .0;
    let with = |trace: &Trace, condition: &Condition| kinds(trace, condition).swap_remove(at).2;
    let rest = if current.trace().is_some() {
        let other =
            labelled(ui, "Of", "", 0.0, |ui| subject(ui, scene, object, measured_objects(&scene.def))).0;
        let moved = other.map(|object| Trace { object, signal: signal_for(scene, object, &trace.signal) });
        moved.or(signal.map(|signal| Trace { object, signal })).map(|new| Change::Set(with(&new, &condition)))
    } else {
        self::condition(ui, scene, &condition).map(|change| change.map(|new| with(&trace, &new)))
    };
    kind.map(Change::Set).or(rest)
}

/// The rows of a measure of which of two things comes first.
fn order(ui: &mut Ui, scene: &Scene, first: &Condition, second: &Condition) -> Option<Change<Measure>> {
    let current = Measure::Before(first.clone(), first.clone());
    let options = kinds(&Trace { object: first.object, signal: usual_signal(scene, first.object) }, first);
    let kind =
        labelled(ui, "Measure", "", 0.0, |ui| choose(ui, "Measure", "Before".to_owned(), &current, options))
            .0;
    let a = ui.push_id("first", |ui| titled_condition(ui, scene, "First", first)).inner;
    let b = ui.push_id("second", |ui| titled_condition(ui, scene, "Then", second)).inner;
    let changed = a.map(|it| it.map(|new| Measure::Before(new, second.clone())));
    kind.filter(|it| *it != current)
        .map(Change::Set)
        .or(changed)
        .or(b.map(|it| it.map(|new| Measure::Before(first.clone(), new))))
}

fn kinds(trace: &Trace, condition: &Condition) -> Vec<(String, &'static str, Measure)> {
    let all = [
        ("Lowest", "The least value of a signal", Measure::Lowest(trace.clone())),
        ("Highest", "The peak of a signal", Measure::Highest(trace.clone())),
        ("Mean", "The average of a signal", Measure::Mean(trace.clone())),
        ("Final", "A signal's value at the end", Measure::Final(trace.clone())),
        ("Time until", "How long it takes for something to happen", Measure::TimeUntil(condition.clone())),
        ("Time spent", "For how long something is so", Measure::TimeSpent(condition.clone())),
        ("How often", "How many times something happens", Measure::Count(condition.clone())),
        (
            "Before",
            "That one thing happens before another, and by how long",
            Measure::Before(condition.clone(), condition.clone()),
        ),
    ];
    all.map(|(label, help, measure)| (label.to_owned(), help, measure)).into()
}

pub(crate) fn condition(ui: &mut Ui, scene: &Scene, current: &Condition) -> Option<Change<Condition>> {
    titled_condition(ui, scene, "When", current)
}

/// The rows of what a rule waits for, which is always said of its own object.
pub(crate) fn happening(ui: &mut Ui, scene: &Scene, current: &Condition) -> Option<Change<Happening>> {
    let verb = labelled(
        ui,
        "When it",
        "What it waits for. Either it or the other object may have the trigger.",
        0.0,
        |ui| verb(ui, scene, current),
    )
    .0;
    verb.map(Change::Set).or(detail(ui, scene, current))
}

fn verb(ui: &mut Ui, scene: &Scene, current: &Condition) -> Option<Happening> {
    let options = verbs(scene, current);
    let label =
        options.iter().find(|(.., it)| *it == current.when).map_or("(gone)", |(label, ..)| label).to_owned();
    choose(ui, "Happening", label, &current.when, options)
}

/// A field for the name of a flag, beside a list of those that are in use.
pub(crate) fn flag(ui: &mut Ui, scene: &Scene, current: &FlagName) -> Option<FlagName> {
    let names: std::collections::BTreeSet<_> =
        scene.def.rules.iter().flat_map(|it| it.rule.flags()).collect();
    let (typed, chosen) = labelled(ui, "Flag", "Type a new name, or choose one that is in use.", 0.0, |ui| {
        let typed = part_of_row(ui, 0.75, |ui| {
            super::name_field(ui, ui.next_auto_id().with("flag"), &current.0, "Flag name")
        });
        (
            typed,
            choose(
                ui,
                "Flags in use",
                String::new(),
                current,
                names.into_iter().map(|it| (it.to_string(), "", it.clone())),
            ),
        )
    })
    .0;
    typed.filter(|it| !it.is_empty()).map(|it| FlagName::from(it.as_str())).or(chosen)
}

pub(crate) fn titled_condition(
    ui: &mut Ui,
    scene: &Scene,
    title: &str,
    current: &Condition,
) -> Option<Change<Condition>> {
    let mut objects = measured_objects(&scene.def);
    objects.extend(triggers(scene).into_iter().filter(|id| !objects.contains(id)).collect::<Vec<_>>());
    let (when, has_subject) = (current.when.clone(), current.when.has_subject());
    let object = objects
        .first()
        .copied()
        .filter(|_| !has_subject && scene.node(current.object).is_none())
        .unwrap_or(current.object);
    let (other, verb) = labelled(ui, title, "", 0.0, |ui| {
        let other =
            has_subject.then(|| part_of_row(ui, 0.5, |ui| subject(ui, scene, object, objects))).flatten();
        (other, verb(ui, scene, &Condition { object, when: when.clone() }))
    })
    .0;
    let about = |when: Happening| Condition {
        object: if when.has_subject() { object } else { ObjectId::NONE },
        when,
    };
    let detail = detail(ui, scene, current).map(|change| change.map(about));
    let moved = other.map(|object| {
        let is_possible =
            verbs(scene, &Condition { object, when: when.clone() }).iter().any(|(.., it)| *it == when);
        Condition { object, when: if is_possible { when.clone() } else { usual_happening(scene, object) } }
    });
    moved.or(verb.map(about)).map(Change::Set).or(detail)
}

/// What can be said of the object, each with the details that the condition has now.
fn verbs(scene: &Scene, Condition { object, when }: &Condition) -> Vec<(String, &'static str, Happening)> {
    let other = when.clone().other_mut().and_then(|other| *other);
    let (key, value) = match when {
        Happening::Above(key, value) | Happening::Below(key, value) => {
            (signal_for(scene, *object, key), *value)
        }
        _ => (usual_signal(scene, *object), 0.0),
    };
    let subjects: Vec<_> = Subject::all_of(&scene.def, *object).collect();
    let mut all = Vec::new();
    if scene.def.colliders.iter().any(|it| it.object == *object || scene.def.owner(it) == *object) {
        let is_character = scene.node(*object).is_some_and(|node| node.object.character().is_some());
        let is_trigger =
            scene.def.colliders.iter().any(|it| it.object == *object && it.trigger) && !is_character;
        let [enters, exits] = if is_trigger { ["is entered by", "is left by"] } else { ["enters", "exits"] };
        all.extend([
            ("touches".to_owned(), Happening::Touches(other)),
            ("parts from".to_owned(), Happening::PartsFrom(other)),
            (enters.to_owned(), Happening::Enters(other)),
            (exits.to_owned(), Happening::Exits(other)),
            (
                if is_character { "stands on" } else { "is stood on by" }.to_owned(),
                Happening::StandsOn(other),
            ),
        ]);
    }
    let statuses: Vec<_> = subjects.iter().rev().flat_map(|subject| subject.statuses()).collect();
    all.extend(
        statuses
            .iter()
            .map(|key| (format!("is {}", humanised(key).to_lowercase()), Happening::Is((*key).into()))),
    );
    all.extend((!statuses.is_empty()).then(|| ("changes status".to_owned(), Happening::ChangesStatus)));
    if !subjects.is_empty() {
        all.push(("signal is above".to_owned(), Happening::Above(key.clone(), value)));
        all.push(("signal is below".to_owned(), Happening::Below(key, value)));
    }
    let flag = when
        .flag()
        .or(scene.def.rules.iter().flat_map(|it| it.rule.flags()).next())
        .map_or_else(|| "flag".into(), FlagName::clone);
    all.push(("a flag is set".to_owned(), Happening::Flag(flag.clone())));
    all.push(("a flag is clear".to_owned(), Happening::NoFlag(flag)));
    all.push(("the run has begun".to_owned(), Happening::Always));
    all.into_iter().map(|(label, happening)| (label, "", happening)).collect()
}

/// The row for the other object of an event, or for a signal and its threshold.
fn detail(ui: &mut Ui, scene: &Scene, Condition { object, when }: &Condition) -> Option<Change<Happening>> {
    let mut new = when.clone();
    if let Happening::Above(key, value) | Happening::Below(key, value) = when {
        let with = |key, value| match when {
            Happening::Above(..) => Happening::Above(key, value),
            _ => Happening::Below(key, value),
        };
        let (other, amount) = labelled(ui, "Threshold", "", 0.0, |ui| {
            let other = part_of_row(ui, 0.6, |ui| signal(ui, scene, *object, key));
            (other, amount(ui, "Threshold", *value, words::signal_unit(key)))
        })
        .0;
        let other = other.map(|key| Change::Set(with(key, *value)));
        return other.or(amount.map(|change| change.map(|value| with(key.clone(), value))));
    }
    if let Happening::Flag(name) | Happening::NoFlag(name) = &mut new {
        *name = flag(ui, scene, name)?;
        return Some(Change::Set(new));
    }
    let other = new.other_mut()?;
    let all_triggers = triggers(scene);
    let candidates = match when {
        Happening::Enters(_) | Happening::Exits(_) if !all_triggers.contains(object) => all_triggers,
        _ => owners(scene, false),
    };
    let name = |id: Option<ObjectId>| id.map_or("Anything", |id| scene.name(id)).to_owned();
    let others = candidates.into_iter().filter(|id| id != object).map(Some);
    let options = std::iter::once(None).chain(others).map(|id| (name(id), "", id));
    *other = labelled(ui, "What", "", 0.0, |ui| choose(ui, "Other object", name(*other), other, options)).0?;
    Some(Change::Set(new))
}

fn triggers(scene: &Scene) -> Vec<ObjectId> {
    owners(scene, true)
}

fn owners(scene: &Scene, trigger: bool) -> Vec<ObjectId> {
    let def = &scene.def;
    let mut ids: Vec<_> = def
        .colliders
        .iter()
        .filter(|it| it.trigger == trigger)
        .map(|it| if trigger { it.object } else { def.owner(it) })
        .collect();
    ids.dedup();
    ids
}

fn subject(ui: &mut Ui, scene: &Scene, current: ObjectId, all: Vec<ObjectId>) -> Option<ObjectId> {
    let options = all.into_iter().map(|id| (scene.name(id).to_owned(), "", id));
    choose(ui, "Measured object", scene.name(current).to_owned(), &current, options)
}

fn signal(ui: &mut Ui, scene: &Scene, object: ObjectId, current: &str) -> Option<String> {
    let option = |series: Series| (capitalised(&series.signal.name()), "", series.signal.key.to_owned());
    let options = Series::all_of(&scene.def, object).into_iter().map(option);
    choose(ui, "Signal", capitalised(&words::signal_name(current)), &current.to_owned(), options)
}

/// `wanted`, if the object has it.
fn signal_for(scene: &Scene, object: ObjectId, wanted: &str) -> String {
    Series::find(&scene.def, object, wanted)
        .map_or_else(|| usual_signal(scene, object), |_| wanted.to_owned())
}
