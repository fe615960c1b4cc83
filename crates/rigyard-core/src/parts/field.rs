//! Walks over the fields of any settings, so that validation, the inspector and edits are written
//! once for all of them.

use glam::Vec3;

use super::quantity::{PLAIN, Quantity};
use super::{Axes, ClipName, Colour, LayerName, MaterialName, ObjectId};

/// The corners of a convex hull. Shared, so that history does not copy them.
pub type Cloud = std::sync::Arc<[Vec3]>;

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// Its key in the project file.
    pub name: &'static str,
    pub help: &'static str,
    pub quantity: Quantity,
    pub parent: Option<&'a Field<'a>>,
}

impl Field<'_> {
    pub fn root(name: &'static str) -> Self {
        Self { name, help: "", quantity: PLAIN, parent: None }
    }

    pub fn child(&self, name: &'static str, help: &'static str) -> Field<'_> {
        Field { name, help, quantity: PLAIN, parent: Some(self) }
    }

    pub fn measuring(self, quantity: Quantity) -> Self {
        Self { quantity, ..self }
    }

    /// Such as `collider.shape.radius`.
    pub fn path(&self) -> String {
        self.parent.map_or_else(|| self.name.to_owned(), |parent| format!("{}.{}", parent.path(), self.name))
    }
}

#[derive(Debug, PartialEq)]
pub struct ChoiceOption {
    pub name: &'static str,
    pub help: &'static str,
}

pub trait Choice {
    fn options(&self) -> &'static [ChoiceOption];
    fn chosen(&self) -> usize;
    fn choose(&mut self, index: usize);

    fn chosen_name(&self) -> &'static str {
        self.options()[self.chosen()].name
    }
}

pub type Visitor<'v> = dyn FnMut(&Field, Slot) + 'v;

pub trait Setting {
    fn visit(&mut self, field: &Field, visitor: &mut Visitor);
}

/// A struct of settings. An optional one shows as a switch followed by its fields.
pub trait Group: Setting + Default {}

impl<T: Group> Setting for Option<T> {
    fn visit(&mut self, field: &Field, visitor: &mut Visitor) {
        let mut on = self.is_some();
        visitor(field, Slot::Flag(&mut on));
        if on {
            self.get_or_insert_default().visit(field, visitor);
        } else {
            *self = None;
        }
    }
}

/// Each is visited as an object of its own, and one that is cleared leaves the list.
impl Setting for Vec<ObjectId> {
    fn visit(&mut self, field: &Field, visitor: &mut Visitor) {
        self.retain_mut(|id| {
            let mut slot = Some(*id);
            visitor(field, Slot::Object(&mut slot));
            slot.map(|kept| *id = kept).is_some()
        });
    }
}

/// Why a field was not set.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FieldError {
    #[error("there is no field {path}")]
    Missing { path: String },
    #[error("{path} takes {expected}, but was given {given}")]
    WrongType { path: String, expected: &'static str, given: &'static str },
    #[error("{path} is one of {}, but was given another choice", .options.join(", "))]
    WrongChoice { path: String, options: Vec<&'static str> },
}

/// The outcome of setting one field in several places, from the outcome in each.
///
/// The places may differ, as the shapes of a selection do, so one success is enough. Without one,
/// a field that refused the value says more than a field that is missing.
pub fn set_in_any(
    path: &str,
    outcomes: impl IntoIterator<Item = Result<(), FieldError>>,
) -> Result<(), FieldError> {
    let mut best = Err(FieldError::Missing { path: path.to_owned() });
    for outcome in outcomes {
        if outcome.is_ok() || matches!(best, Err(FieldError::Missing { .. })) {
            best = outcome;
        }
    }
    best
}

macro_rules! slots {
    ($($variant:ident($type:ty) $noun:literal,)*) => {
        /// A field's value, in place.
        pub enum Slot<'a> {
            Choice(&'a mut dyn Choice),
            $( $variant(&'a mut $type), )*
        }

        /// A field's value, copied out.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Value {
            Choice(usize, &'static [ChoiceOption]),
            /// One axis of a vector, so that an edit to several objects keeps their other axes.
            Component(usize, f32),
            $( $variant($type), )*
        }

        $( impl Setting for $type {
            fn visit(&mut self, field: &Field, visitor: &mut Visitor) {
                visitor(field, Slot::$variant(self));
            }
        } )*

        impl Value {
            /// Its type, as a sentence has it.
            fn type_name(&self) -> &'static str {
                match self {
                    Self::Choice(..) => "a choice",
                    Self::Component(0..3, _) => "one axis of a vector",
                    Self::Component(..) => "an axis that is not x, y or z",
                    $( Self::$variant(_) => $noun, )*
                }
            }
        }

        impl Slot<'_> {
            pub fn get(&self) -> Value {
                match self {
                    Self::Choice(choice) => Value::Choice(choice.chosen(), choice.options()),
                    $( Self::$variant(value) => Value::$variant(Clone::clone(*value)), )*
                }
            }

            /// Sets the slot of `field`. A value of another type is an error, and changes nothing.
            pub fn set(self, field: &Field, value: &Value) -> Result<(), FieldError> {
                match (self, value) {
                    (Self::Choice(choice), Value::Choice(index, options)) => {
                        if choice.options() != *options || *index >= options.len() {
                            let options = choice.options().iter().map(|option| option.name).collect();
                            return Err(FieldError::WrongChoice { path: field.path(), options });
                        }
                        choice.choose(*index);
                    }
                    (Self::Vector(vector), Value::Component(axis @ 0..3, value)) => vector[*axis] = *value,
                    $( (Self::$variant(slot), Value::$variant(value)) => *slot = Clone::clone(value), )*
                    (slot, _) => {
                        let (expected, given) = (slot.get().type_name(), value.type_name());
                        return Err(FieldError::WrongType { path: field.path(), expected, given });
                    }
                }
                Ok(())
            }
        }
    };
}

slots! {
    Number(f32) "a number",
    MaybeNumber(Option<f32>) "an optional number",
    Count(u32) "a whole number",
    Flag(bool) "a switch",
    Vector(Vec3) "a vector",
    Axes(Axes) "a switch for each axis",
    Colour(Colour) "a colour",
    Points(Vec<Vec3>) "a list of points",
    Cloud(Cloud) "a point cloud",
    Clouds(Vec<Cloud>) "a list of point clouds",
    Clip(ClipName) "a clip",
    Material(MaterialName) "a material",
    Layer(LayerName) "a layer",
    Layers(Vec<LayerName>) "a list of layers",
    Object(Option<ObjectId>) "an object",
}

impl Slot<'_> {
    /// Says what is wrong with the numbers in this slot, if anything is.
    pub fn check(&self, quantity: Quantity) -> Result<(), String> {
        let points =
            |points: &[Vec3]| points.iter().flat_map(Vec3::to_array).try_for_each(|x| quantity.check(x));
        match self {
            Self::Number(value) => quantity.check(**value),
            Self::MaybeNumber(value) => value.map_or(Ok(()), |value| quantity.check(value)),
            Self::Count(count) => quantity.check(**count as f32),
            Self::Vector(vector) => points(&[**vector]),
            Self::Points(list) => points(list),
            Self::Cloud(cloud) => points(cloud),
            Self::Clouds(clouds) => clouds.iter().try_for_each(|cloud| points(cloud)),
            _ => Ok(()),
        }
    }
}

/// Settings that stand by themselves, under a name that starts the path of each field.
pub trait Section {
    fn fields(&mut self, visitor: &mut Visitor);

    /// The same kind of section with nothing changed.
    fn blank(&self) -> Box<dyn Section>;

    /// Sets the field at `path`, such as `collider.shape.radius`. An error changes nothing.
    fn set(&mut self, path: &str, value: &Value) -> Result<(), FieldError> {
        let mut outcomes = Vec::new();
        self.fields(&mut |field, slot| {
            if field.path() == path {
                outcomes.push(slot.set(field, value));
            }
        });
        set_in_any(path, outcomes)
    }
}

/// Makes a type a [`Section`] under the given name.
macro_rules! section {
    ($type:ty, $name:literal) => {
        impl $crate::parts::field::Section for $type {
            fn fields(&mut self, visitor: &mut $crate::parts::field::Visitor) {
                $crate::parts::field::Setting::visit(
                    self,
                    &$crate::parts::field::Field::root($name),
                    visitor,
                );
            }

            fn blank(&self) -> Box<dyn $crate::parts::field::Section> {
                Box::new(Self::default())
            }
        }
    };
}
pub(super) use section;

/// One field of a section, as an inspector shows it.
#[derive(Clone, Debug)]
pub struct Row {
    pub path: String,
    pub name: &'static str,
    pub help: &'static str,
    pub quantity: Quantity,
    pub value: Value,
    pub default: Value,
}

/// The fields of a section in order. Their defaults are left at their values.
pub fn values(section: &mut dyn Section) -> Vec<Row> {
    let mut rows = Vec::new();
    section.fields(&mut |field, slot| {
        let Field { name, help, quantity, .. } = *field;
        rows.push(Row {
            path: field.path(),
            name,
            help: help.trim(),
            quantity,
            value: slot.get(),
            default: slot.get(),
        });
    });
    rows
}

/// The same, each with the value that a reset gives it.
pub fn rows<S: Section + Clone>(section: &S) -> Vec<Row> {
    let mut rows = values(&mut section.clone());
    section.blank().fields(&mut |field, slot| {
        let path = field.path();
        let Some(row) = rows.iter_mut().find(|row| row.path == path) else { return };
        // Following the section's choices and switches leads to the defaults of the fields it has.
        match (slot, &row.value) {
            (Slot::Choice(choice), Value::Choice(index, _)) => choice.choose(*index),
            (Slot::Flag(flag), Value::Flag(on)) => *flag = *on,
            (slot, _) => row.default = slot.get(),
        }
    });
    rows
}
