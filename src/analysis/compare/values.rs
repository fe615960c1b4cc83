use std::collections::HashSet;
use std::mem::discriminant;
use std::sync::Arc;

use crate::analysis::copies::Copies;
use crate::analysis::knob::owner_name;
use crate::parts::field::{Row, Section, Value, values};
use crate::parts::quantity::{short, with_unit};
use crate::parts::{ObjectId, Take};
use crate::project::{Object, Target};
use crate::sim::Scene;
use crate::wording::counted;

/// The old and the new value of what only one side has.
pub(crate) const ADDED: [&str; 2] = ["absent", "present"];
pub(crate) const REMOVED: [&str; 2] = ["present", "absent"];

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// Such as `Ball` or `Material Ice`.
    pub owner: String,
    pub(crate) object: Option<ObjectId>,
    /// Such as `radius`.
    pub what: String,
    /// Such as `0.3 m` and `0.5 m`.
    pub old: String,
    pub new: String,
    /// The field and its old value, if setting that takes the difference back.
    pub(crate) undo: Option<(Target, String, Value)>,
}

/// What was changed to make one scene of another. Names, hiding, checks and breaks do not count.
pub(crate) fn differences(old: &Scene, new: &Scene) -> Vec<Difference> {
    let mut list = List { scenes: [old, new], found: Vec::new() };
    let (mut before, mut after) = ((*old.project).clone(), (*new.project).clone());
    let own = |project| Target::all_in(project).filter(|target| !matches!(target, Target::Take(_)));
    for target in union(own(&old.project), own(&new.project)) {
        list.sections(&target, target.in_project(&mut before), target.in_project(&mut after));
    }
    list.takes(&mut before.takes, &mut after.takes);
    // A prefab is listed once, and a copy's coming, going and place by its spawn.
    let (copies, mut listed) = (Copies::of(&new.project), HashSet::new());
    let is_in_both = |id: ObjectId| {
        let has_copy = |scene: &Scene| scene.node(id.instance().root()).is_some();
        !id.is_spawned() || (!id.is_spawn_root() && has_copy(old) && has_copy(new))
    };
    let mut counts =
        |id: ObjectId| is_in_both(id) && (!id.is_spawned() || listed.insert(copies.original(id)));
    for node in new.nodes.iter().filter(|node| counts(node.object.id)) {
        match old.node(node.object.id) {
            Some(was) if Arc::ptr_eq(&was.object, &node.object) || was.object == node.object => {}
            Some(was) => list.objects(&was.object, &node.object),
            None => list.lone(node.object.as_ref(), old, ADDED),
        }
    }
    for node in old.nodes.iter().filter(|node| new.node(node.object.id).is_none() && counts(node.object.id)) {
        list.lone(node.object.as_ref(), new, REMOVED);
    }
    list.found
}

fn union(old: impl Iterator<Item = Target>, new: impl Iterator<Item = Target>) -> Vec<Target> {
    let mut all: Vec<_> = new.collect();
    let gone: Vec<_> = old.filter(|target| !all.contains(target)).collect();
    all.extend(gone);
    all
}

/// A take goes by its object and tick, and a spawned object by its name in its prefab.
fn owner(scene: &Scene, target: &Target) -> Option<String> {
    if let Target::Take(index) = target {
        let take = scene.project.takes.get(*index)?;
        return Some(format!("Input to {} at tick {}", scene.name(take.object), take.start));
    }
    let name = owner_name(scene, target)?;
    let spawned = target.objects().first().filter(|id| id.is_spawned());
    let own = spawned.and_then(|id| name.strip_suffix(&id.instance().name_suffix()));
    Some(own.map_or_else(|| name.clone(), |own| format!("{own}, in every copy")))
}

struct List<'a> {
    scenes: [&'a Scene; 2],
    found: Vec<Difference>,
}

impl List<'_> {
    fn note(&mut self, target: &Target, what: &str, old: String, new: String) -> &mut Difference {
        let (object, what) = (target.objects().first().copied(), what.replace('_', " "));
        let owner = self.scenes.iter().rev().find_map(|scene| owner(scene, target)).unwrap_or_default();
        self.found.push_mut(Difference { owner, object, what, old, new, undo: None })
    }

    /// Takes are paired by their object and kind, so that removing one does not make all after it differ.
    fn takes(&mut self, old: &mut [Take], new: &mut [Take]) {
        let (mut from, mut to) = (0, 0);
        while from < old.len() || to < new.len() {
            let (old_left, new_left) = (old.len() - from, new.len() - to);
            let is_pair = |(was, is): &(&mut Take, &mut Take)| {
                (was.object, discriminant(&was.input)) == (is.object, discriminant(&is.input))
                    && (old_left == new_left || was.start == is.start)
            };
            if let Some((was, is)) = old.get_mut(from).zip(new.get_mut(to)).filter(is_pair) {
                if was != is {
                    self.take(to, was, is);
                }
                (from, to) = (from + 1, to + 1);
                continue;
            }
            let (index, scene, [was, is]) = match old_left >= new_left {
                true => (&mut from, self.scenes[0], REMOVED),
                false => (&mut to, self.scenes[1], ADDED),
            };
            let target = Target::Take(*index);
            self.note(&target, "take", was.to_owned(), is.to_owned()).owner =
                owner(scene, &target).unwrap_or_default();
            *index += 1;
        }
    }

    /// `index` is the place of the new one.
    fn take(&mut self, index: usize, old: &mut Take, new: &mut Take) {
        let target = Target::Take(index);
        let lengths = [&old, &new].map(|take| take.end() - take.start);
        for (what, [was, is]) in [("start tick", [old.start, new.start]), ("ticks", lengths)] {
            if was != is {
                self.note(&target, what, was.to_string(), is.to_string());
            }
        }
        self.sections(&target, Some(old), Some(new));
    }

    /// An object that the `other` scene lacks. What is under it goes without saying.
    fn lone(&mut self, object: &Object, other: &Scene, [old, new]: [&str; 2]) {
        if object.parent.is_none_or(|parent| other.node(parent).is_some()) {
            self.note(&Target::Transform(vec![object.id]), "object", old.to_owned(), new.to_owned());
        }
    }

    fn objects(&mut self, old: &Object, new: &Object) {
        if old.parent != new.parent {
            let [was, is] =
                [(0, old), (1, new)].map(|(at, it)| it.parent.map_or("none", |id| self.scenes[at].name(id)));
            self.note(&Target::Transform(vec![new.id]), "parent", was.to_owned(), is.to_owned());
        }
        let (mut before, mut after) = (old.clone(), new.clone());
        for target in union(Target::all_of(old), Target::all_of(new)) {
            self.sections(&target, target.in_object(&mut before), target.in_object(&mut after));
        }
    }

    fn sections(&mut self, target: &Target, old: Option<&mut dyn Section>, new: Option<&mut dyn Section>) {
        let (old, new) = match (old.map(values), new.map(values)) {
            (Some(old), Some(new)) => (old, new),
            (None, None) => return,
            (old, new) => {
                let [was, is] = if old.is_some() { REMOVED } else { ADDED };
                let path = old.or(new).into_iter().flatten().next().map(|row| row.path).unwrap_or_default();
                self.note(target, path.split('.').next().unwrap_or_default(), was.to_owned(), is.to_owned());
                return;
            }
        };
        // The items of a list have one path, and are paired in order.
        let mut paths = HashSet::new();
        for first in new.iter().filter(|row| paths.insert(&row.path)) {
            let [olds, news] =
                [&old, &new].map(|rows| rows.iter().filter(|it| it.path == first.path).collect::<Vec<_>>());
            if olds.len() != news.len() && !olds.is_empty() {
                let [before, after] = [olds, news].map(|it| counted(it.len(), "item", "items"));
                self.note(target, first.name, before, after);
                continue;
            }
            for (was, is) in olds.iter().zip(&news).filter(|(was, is)| was.value != is.value) {
                let [before, after] = [text(self.scenes[0], was), text(self.scenes[1], is)];
                self.note(target, is.name, before, after).undo =
                    (news.len() == 1).then(|| (target.clone(), is.path.clone(), was.value.clone()));
            }
        }
    }
}

fn text(scene: &Scene, row: &Row) -> String {
    let unit = row.quantity.unit;
    match &row.value {
        Value::Number(value) | Value::MaybeNumber(Some(value)) => with_unit(*value, unit),
        Value::Count(count) => with_unit(*count as f32, unit),
        Value::MaybeNumber(None) | Value::Flag(false) => "off".to_owned(),
        Value::Flag(true) => "on".to_owned(),
        Value::Vector(vector) => format!("({})", vector.to_array().map(short).join(", ")),
        Value::Axes(axes) => {
            let on: String = "XYZ".chars().zip(axes).filter(|(_, on)| **on).map(|(axis, _)| axis).collect();
            if on.is_empty() { "none".to_owned() } else { on }
        }
        Value::Choice(index, options) => options[*index].name.to_owned(),
        Value::Material(name) => name.to_string(),
        Value::Layer(name) => name.to_string(),
        Value::Layers(names) => format!("[{}]", names.iter().map(|it| &*it.0).collect::<Vec<_>>().join(", ")),
        Value::Clip(name) => name.0.to_string(),
        Value::Object(id) => id.map_or("none", |id| scene.name(id)).to_owned(),
        Value::Points(points) => format!("{} points", points.len()),
        Value::Cloud(points) => format!("{} points", points.len()),
        _ => "…".to_owned(),
    }
}
