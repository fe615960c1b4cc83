//! Edits to a project's materials and layers, which things refer to by name.

use super::EditError;
use crate::parts::field::Slot;
use crate::parts::{Colour, Layer, LayerName, MaterialName};
use crate::project::Project;

fn unless_default<T: Default + PartialEq>(name: &T, kind: &str) -> Result<(), EditError> {
    if *name == T::default() {
        return Err(EditError::Refused(format!("The {kind} \"Default\" cannot be renamed or removed")));
    }
    Ok(())
}

pub(crate) fn rename_material(
    project: &mut Project,
    from: &MaterialName,
    to: &MaterialName,
) -> Result<(), EditError> {
    unless_default(from, "material")?;
    project.rewrite(&mut |_, slot| match slot {
        Slot::Material(name) if name == from => name.clone_from(to),
        _ => {}
    });
    Ok(())
}

/// What used it falls back on the default.
pub(crate) fn remove_material(project: &mut Project, name: &MaterialName) -> Result<(), EditError> {
    project.materials.retain(|material| material.name != *name);
    rename_material(project, name, &MaterialName::default())
}

pub(crate) fn add_layer(project: &mut Project, name: &LayerName) {
    project.layers.push(Layer { colour: Colour::nth(project.layers.len()), ..Layer::named(name.clone()) });
}

pub(crate) fn rename_layer(project: &mut Project, from: &LayerName, to: &LayerName) -> Result<(), EditError> {
    unless_default(from, "layer")?;
    project.rewrite(&mut |_, slot| match slot {
        Slot::Layer(name) if name == from => name.clone_from(to),
        Slot::Layers(names) => names.iter_mut().filter(|name| *name == from).for_each(|it| it.clone_from(to)),
        _ => {}
    });
    Ok(())
}

/// What was on it moves to the default.
pub(crate) fn remove_layer(project: &mut Project, name: &LayerName) -> Result<(), EditError> {
    project.layers.retain(|layer| layer.name != *name);
    project.rewrite(&mut |_, slot| {
        if let Slot::Layers(names) = slot {
            names.retain(|other| other != name);
        }
    });
    rename_layer(project, name, &LayerName::default())
}

pub(crate) fn set_meeting(project: &mut Project, [a, b]: &[LayerName; 2], meet: bool) {
    for layer in &mut project.layers {
        let name = &layer.name;
        layer.ignores.retain(|other| ![(a, b), (b, a)].contains(&(name, other)));
        if !meet && name == a {
            layer.ignores.push(b.clone());
        }
    }
}
