//! Makes one project a prefab of another.

use std::sync::Arc;

use rigyard_core::geometry::QuickMap;
use rigyard_core::parts::field::{Section, Slot};
use rigyard_core::parts::{Layer, MaterialName};

use super::Scene;
use crate::project::{Look, Override, Prefab, Project, Source, SourceId};

/// The two projects together would have more layers than fit.
pub(crate) struct TooManyLayers;

/// Adds to `host` what the scene's objects need, and gives them as a prefab, which the caller is to name and add.
/// Layers of one name are one layer. A material that differs from the host's of its name is kept under another.
pub(crate) fn prefab_of(guest: &Scene, name: &str, host: &mut Project) -> Result<Prefab, TooManyLayers> {
    add_layers(&guest.project.layers, host)?;
    let mut project = guest.without_rules();
    let names = material_names(&project, name, host);
    if !names.is_empty() {
        let mut rename = |_: &rigyard_core::parts::field::Field, slot: Slot| {
            if let Slot::Material(material) = slot {
                *material = names.get(material).unwrap_or(material).clone();
            }
        };
        // What a model's file says of its nodes can only be changed by an override.
        for node in guest.nodes.iter().filter(|node| node.object.id.instance().0 == 0) {
            let (Some(origin), mut parts) = (&node.origin, node.object.parts.clone()) else { continue };
            parts.iter_mut().for_each(|part| part.fields(&mut rename));
            if parts != node.object.parts {
                let change =
                    Override::between(&origin.base, &node.object, origin.instance, origin.path.clone());
                project.overrides.retain(|it| it.id != change.id);
                project
                    .overrides
                    .push(Arc::new(Override { parts: Some(node.object.parts.clone()), ..change }));
            }
        }
        project.rewrite(&mut rename);
        project.materials.iter_mut().for_each(|it| it.name = names.get(&it.name).unwrap_or(&it.name).clone());
    }
    let new: Vec<_> =
        project.materials.iter().filter(|it| host.material(&it.name).is_none()).cloned().collect();
    host.materials.extend(new);
    let sources: QuickMap<_, _> =
        project.sources.iter().map(|source| (source.id, add_source(source, host))).collect();
    for object in
        project.objects.iter_mut().filter(|it| it.look.as_ref().is_some_and(|look| look.source().is_some()))
    {
        if let Some(Look::Model { source } | Look::Node { source, .. }) = &mut Arc::make_mut(object).look {
            *source = sources[source];
        }
    }
    let mut prefab = Prefab { name: name.into(), objects: project.objects, overrides: project.overrides };
    anchor_references(guest, &mut prefab);
    Ok(prefab)
}

/// A part in an override may name only nodes that have overrides of their own.
fn anchor_references(guest: &Scene, prefab: &mut Prefab) {
    let parts = prefab.overrides.iter().flat_map(|it| it.parts.iter().flatten());
    let named: std::collections::BTreeSet<_> = parts.flat_map(|part| part.references()).collect();
    let anchors: Vec<_> =
        named.into_iter().filter(|&id| !prefab.has(id)).filter_map(|id| guest.node(id)?.anchor()).collect();
    prefab.overrides.extend(anchors);
}

fn add_layers(layers: &[Layer], host: &mut Project) -> Result<(), TooManyLayers> {
    let new: Vec<_> = layers.iter().filter(|it| host.layer(&it.name).is_none()).collect();
    if host.layers.len() + new.len() > Layer::MAX {
        return Err(TooManyLayers);
    }
    for layer in new {
        // A pair may be listed only on the side that the host already has.
        let ignores =
            layers.iter().filter(|other| !layer.meets(other)).map(|other| other.name.clone()).collect();
        host.layers.push(Layer { ignores, ..layer.clone() });
    }
    Ok(())
}

/// The new name of each material that cannot keep its own.
fn material_names(guest: &Project, prefab: &str, host: &Project) -> QuickMap<MaterialName, MaterialName> {
    let clashing = guest.materials.iter().filter(|it| host.material(&it.name).is_some_and(|own| own != *it));
    let renamed = clashing.map(|material| {
        let names = (1..).map(|nth| match nth {
            1 => format!("{} ({prefab})", material.name),
            _ => format!("{} ({prefab} {nth})", material.name),
        });
        let fits = |name: &MaterialName| {
            let same = rigyard_core::parts::Material { name: name.clone(), ..material.clone() };
            guest.material(name).is_none() && host.material(name).is_none_or(|taken| *taken == same)
        };
        (material.name.clone(), names.map(|name| name.as_str().into()).find(fits).expect("some name is free"))
    });
    renamed.collect()
}

fn add_source(source: &Source, host: &mut Project) -> SourceId {
    if let Some(known) = host.sources.iter().find(|it| (&it.path, it.scale) == (&source.path, source.scale)) {
        return known.id;
    }
    let id =
        (1..).map(SourceId).find(|&id| host.source(id).is_none()).expect("there are fewer sources than ids");
    host.sources.push(Source { id, ..source.clone() });
    id
}
