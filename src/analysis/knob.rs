//! One number of a project, which can be read and turned.

use std::sync::Arc;

use crate::analysis::copies::{Copies, move_spawn};
use crate::parts::field::{Field, FieldError, Row, Slot, Value, set_in_any, values};
use crate::parts::quantity::Quantity;
use crate::parts::{Input, ObjectId, Transform};
use crate::project::{Invalid, Object, Override, Project, Target};
use crate::sim::{Scene, SceneNode};

/// Which number of a field is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FieldElement {
    Whole,
    Axis(usize),
    /// One axis of one point of a list.
    Point(usize, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    pub(crate) target: Target,
    /// Such as `collider.shape.radius`.
    pub(crate) path: String,
    pub(crate) element: FieldElement,
    pub quantity: Quantity,
    /// It takes whole numbers only.
    pub(crate) counts: bool,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum KnobError {
    #[error("the project no longer has {0}")]
    Gone(String),
    #[error("{0:?} is a spawned copy, which cannot be scaled; scale an object under it")]
    ScaledCopy(String),
    #[error(transparent)]
    Field(#[from] FieldError),
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

/// What a person calls the holder of some settings. `None` if it is gone.
pub(crate) fn owner_name(scene: &Scene, target: &Target) -> Option<String> {
    Some(match (target, target.objects()) {
        (Target::Material(name), _) => format!("Material {name}"),
        (Target::Layer(name), _) => format!("Layer {name}"),
        (Target::Source(id), _) => scene.project.source(*id)?.path.file_name(),
        (Target::Take(index), _) => {
            scene.project.takes.get(*index).map(|_| format!("Input {}", index + 1))?
        }
        (_, []) => "World".to_owned(),
        (_, [object]) => scene.node(*object)?.object.name.clone(),
        (_, objects) => format!("{} objects", objects.len()),
    })
}

/// The fields of a target, on the first of its objects.
fn rows_of(scene: &Scene, target: &Target) -> Option<Vec<Row>> {
    match target.objects().first() {
        Some(&id) => target.in_object(&mut (*scene.node(id)?.object).clone()).map(values),
        None => target.in_project(&mut (*scene.project).clone()).map(values),
    }
}

impl Knob {
    pub(crate) fn new(target: Target, row: &Row, element: FieldElement) -> Self {
        let counts = matches!(row.value, Value::Count(_));
        Self { target, path: row.path.clone(), element, quantity: row.quantity, counts }
    }

    /// Every number of a target.
    pub fn all_of(scene: &Scene, target: &Target) -> Vec<Self> {
        let knobs = |row: &Row| {
            let elements = match &row.value {
                Value::Number(_) | Value::MaybeNumber(_) | Value::Count(_) => vec![FieldElement::Whole],
                Value::Vector(_) => (0..3).map(FieldElement::Axis).collect(),
                Value::Points(points) => {
                    (0..points.len() * 3).map(|at| FieldElement::Point(at / 3, at % 3)).collect()
                }
                _ => Vec::new(),
            };
            elements.into_iter().map(|element| Self::new(target.clone(), row, element)).collect::<Vec<_>>()
        };
        rows_of(scene, target).iter().flatten().flat_map(knobs).collect()
    }

    fn suffix(&self) -> String {
        match self.element {
            FieldElement::Whole => String::new(),
            FieldElement::Axis(axis) => format!(".{}", ["x", "y", "z"][axis]),
            FieldElement::Point(index, axis) => format!(".{}.{}", index + 1, ["x", "y", "z"][axis]),
        }
    }

    /// Its name on the command line, such as `transform.position.y` or `collider2.margin`.
    pub fn key(&self) -> String {
        let path = match &self.target {
            Target::Part(_, which) if which.nth > 0 => {
                self.path.replacen('.', &format!("{}.", which.nth + 1), 1)
            }
            _ => self.path.clone(),
        };
        path + &self.suffix()
    }

    /// Such as `look ahead`.
    pub(crate) fn name(&self) -> String {
        format!("{}{}", self.path.rsplit('.').next().unwrap_or_default(), self.suffix())
            .replace(['_', '.'], " ")
    }

    pub fn value(&self, scene: &Scene) -> Option<f32> {
        let row = rows_of(scene, &self.target)?.into_iter().find(|row| row.path == self.path)?;
        match (row.value, self.element) {
            (Value::Number(value) | Value::MaybeNumber(Some(value)), FieldElement::Whole) => Some(value),
            (Value::Count(count), FieldElement::Whole) => Some(count as f32),
            (Value::Vector(vector), FieldElement::Axis(axis)) => Some(vector[axis]),
            (Value::Points(points), FieldElement::Point(index, axis)) => Some(points.get(index)?[axis]),
            _ => None,
        }
    }

    fn turned(&self, old: Value, number: f32) -> Option<Value> {
        Some(match (old, self.element) {
            (Value::Number(_), FieldElement::Whole) => Value::Number(number),
            (Value::MaybeNumber(_), FieldElement::Whole) => Value::MaybeNumber(Some(number)),
            (Value::Count(_), FieldElement::Whole) => Value::Count(number.round() as u32),
            (Value::Vector(_), FieldElement::Axis(axis)) => Value::Component(axis, number),
            (Value::Points(mut points), FieldElement::Point(index, axis)) => {
                points.get_mut(index)?[axis] = number;
                Value::Points(points)
            }
            _ => return None,
        })
    }

    /// Sets it in `project`, which is the scene's own with at most other knobs turned.
    pub fn turn(&self, scene: &Scene, project: &mut Project, number: f32) -> Result<(), KnobError> {
        let mut outcomes = Vec::new();
        let mut visitor = |field: &Field, slot: Slot| {
            if let Some(value) =
                (field.path() == self.path).then(|| self.turned(slot.get(), number)).flatten()
            {
                outcomes.push(slot.set(field, &value));
            }
        };
        self.target.in_project(project).into_iter().for_each(|section| section.fields(&mut visitor));
        for &id in self.target.objects() {
            change_object(scene, project, id, |object| {
                self.target.in_object(object).into_iter().for_each(|section| section.fields(&mut visitor));
            })?;
        }
        if outcomes.is_empty() {
            return Err(KnobError::Gone(self.key()));
        }
        Ok(set_in_any(&self.path, outcomes)?)
    }
}

/// An object of a spawned copy is changed in its prefab, and the copy's root through its spawn.
fn change_object(
    scene: &Scene,
    project: &mut Project,
    id: ObjectId,
    change: impl FnOnce(&mut Object),
) -> Result<(), KnobError> {
    let Some((node, holder)) = scene.node(id).zip(Copies::of(project).holder(id)) else { return Ok(()) };
    if !id.is_spawn_root() {
        holder.change(project, |project| change_held(project, node, change));
        return Ok(());
    }
    let mut root = (*node.object).clone();
    for take in project.takes.iter().filter(|take| take.object == id) {
        if let Input::Spawn(spawn) = &take.input {
            root.transform = Transform { rotation: spawn.rotation, ..Transform::at(spawn.position) };
        }
    }
    change(&mut root);
    move_spawn(project, id, &root.transform).then_some(()).ok_or(KnobError::ScaledCopy(root.name))
}

/// `project` is the node's holder. A glTF node is changed through its override.
fn change_held(project: &mut Project, node: &SceneNode, change: impl FnOnce(&mut Object)) {
    let id = node.object.id.local();
    if let Some(object) = project.objects.iter_mut().find(|object| object.id == id) {
        return change(Arc::make_mut(object));
    }
    let Some(origin) = &node.origin else { return };
    let known = project.overrides.iter().position(|change| change.id == id);
    let mut object =
        known.map_or_else(|| (*origin.base).clone(), |at| project.overrides[at].applied_to(&origin.base));
    change(&mut object);
    let new =
        Arc::new(Override::between(&origin.base, &object, origin.instance.local(), origin.path.clone()));
    match known {
        Some(at) => project.overrides[at] = new,
        None => project.overrides.push(new),
    }
}
