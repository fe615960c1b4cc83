use std::sync::Arc;

use crate::analysis::sweep::owner_name;
use crate::parts::ObjectId;
use crate::parts::field::{Row, Section, Value, values};
use crate::parts::quantity::{short, with_unit};
use crate::project::{Object, Target};
use crate::sim::Scene;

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
    for target in union(Target::all_in(&old.project), Target::all_in(&new.project)) {
        let starts =
            |scene: &Scene, index: usize| scene.project.takes.get(index).map(|it| it.start.to_string());
        if let Target::Take(index) = target
            && let Some((old, new)) =
                starts(old, index).zip(starts(new, index)).filter(|(old, new)| old != new)
        {
            list.note(&target, "start tick", old, new);
        }
        list.sections(&target, target.in_project(&mut before), target.in_project(&mut after));
    }
    for node in &new.nodes {
        match old.node(node.object.id) {
            Some(was) if Arc::ptr_eq(&was.object, &node.object) || was.object == node.object => {}
            Some(was) => list.objects(&was.object, &node.object),
            None => list.lone(node.object.as_ref(), old, ADDED),
        }
    }
    for node in old.nodes.iter().filter(|node| new.node(node.object.id).is_none()) {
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

struct List<'a> {
    scenes: [&'a Scene; 2],
    found: Vec<Difference>,
}

impl List<'_> {
    fn note(&mut self, target: &Target, what: &str, old: String, new: String) -> &mut Difference {
        let owner = self.scenes.iter().rev().find_map(|scene| owner_name(scene, target)).unwrap_or_default();
        let (object, what) = (target.objects().first().copied(), what.replace('_', " "));
        self.found.push_mut(Difference { owner, object, what, old, new, undo: None })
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
        for row in new {
            let Some(was) = old.iter().find(|it| it.path == row.path && it.value != row.value) else {
                continue;
            };
            let [before, after] = [text(self.scenes[0], was), text(self.scenes[1], &row)];
            self.note(target, row.name, before, after).undo =
                Some((target.clone(), row.path, was.value.clone()));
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
