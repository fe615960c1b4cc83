//! Names one group of settings in a project.

use super::{Look, Object, Project, Source, SourceId};
use rigyard_core::parts::field::{Field, Section, Setting, Visitor};
use rigyard_core::parts::quantity::UNIT_SCALE;
use rigyard_core::parts::{LayerName, MaterialName, ObjectId, PartRef};

/// The settings that a field belongs to.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Settings,
    Audit,
    Material(MaterialName),
    Layer(LayerName),
    Source(SourceId),
    Take(usize),
    Transform(Vec<ObjectId>),
    Look(Vec<ObjectId>),
    Part(Vec<ObjectId>, PartRef),
}

impl Target {
    /// Empty for the settings that belong to the whole project.
    pub fn objects(&self) -> &[ObjectId] {
        match self {
            Self::Transform(objects) | Self::Look(objects) | Self::Part(objects, _) => objects,
            _ => &[],
        }
    }

    pub fn in_project<'a>(&self, project: &'a mut Project) -> Option<&'a mut dyn Section> {
        Some(match self {
            Self::Settings => &mut project.settings,
            Self::Audit => &mut project.audit,
            Self::Material(name) => project.materials.iter_mut().find(|it| it.name == *name)?,
            Self::Layer(name) => project.layers.iter_mut().find(|it| it.name == *name)?,
            Self::Source(id) => project.sources.iter_mut().find(|it| it.id == *id)?,
            Self::Take(index) => project.takes.get_mut(*index)?,
            Self::Transform(_) | Self::Look(_) | Self::Part(..) => return None,
        })
    }

    /// `object` is one of its objects.
    pub fn in_object<'a>(&self, object: &'a mut Object) -> Option<&'a mut dyn Section> {
        Some(match self {
            Self::Transform(_) => &mut object.transform,
            Self::Look(_) => match object.look.as_mut()? {
                Look::Blockout(blockout) => blockout,
                Look::Painted(painted) => painted,
                _ => return None,
            },
            Self::Part(_, which) => {
                let index = object.part_index(*which)?;
                &mut object.parts[index]
            }
            _ => return None,
        })
    }

    /// Those of a project that belong to no object.
    pub fn all_in(project: &Project) -> impl Iterator<Item = Self> {
        std::iter::once(Self::Settings)
            .chain(project.materials.iter().map(|it| Self::Material(it.name.clone())))
            .chain(project.layers.iter().map(|it| Self::Layer(it.name.clone())))
            .chain(project.sources.iter().map(|it| Self::Source(it.id)))
            .chain((0..project.takes.len()).map(Self::Take))
    }

    pub fn all_of(object: &Object) -> impl Iterator<Item = Self> {
        let parts = object.indexed_parts().map(|(which, _)| Self::Part(vec![object.id], which));
        [Self::Transform(vec![object.id]), Self::Look(vec![object.id])].into_iter().chain(parts)
    }
}

impl Section for Source {
    fn fields(&mut self, visitor: &mut Visitor) {
        let help = "Metres in one of the file's units: 0.01 for centimetres. If it is wrong, things fall too \
            slowly or too fast.";
        self.scale.visit(&Field::root("source").child("unit_scale", help).measuring(UNIT_SCALE), visitor);
    }

    fn blank(&self) -> Box<dyn Section> {
        Box::new(Self { scale: 1.0, ..self.clone() })
    }
}
