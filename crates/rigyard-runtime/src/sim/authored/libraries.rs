//! The extensions' materials and filters, as a project's materials and layers.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::Reader;
use super::extensions::{items, number};
use crate::model::index_in;
use crate::project::Project;
use crate::sim::{Models, SceneNode};
use rigyard_core::parts::field::{Section, Slot};
use rigyard_core::parts::quantity::{FRACTION, FRICTION, Quantity};
use rigyard_core::parts::{Colour, Combine, Layer, LayerName, Material, MaterialName};

/// Every pair of materials is worked out before a run, so their number is bounded.
const MOST_MATERIALS: usize = 1024;

/// What each of a file's materials and filters is called in the project.
pub(super) struct Libraries {
    materials: Vec<MaterialName>,
    layers: Vec<LayerName>,
}

#[derive(PartialEq)]
struct Filter<'a> {
    systems: Vec<&'a str>,
    only: Option<Vec<&'a str>>,
    not: Vec<&'a str>,
}

impl<'a> Filter<'a> {
    fn of(json: &'a Value) -> Self {
        let names = |key: &str| Some(json[key].as_array()?.iter().filter_map(Value::as_str).collect());
        let (systems, not) = (names("collisionSystems"), names("notCollideWithSystems"));
        Self {
            systems: systems.unwrap_or_default(),
            only: names("collideWithSystems"),
            not: not.unwrap_or_default(),
        }
    }

    /// What is in no system is let through by all, as a collider with no filter is.
    fn allows(&self, other: &Self) -> bool {
        let lists = |list: &Vec<&str>| other.systems.iter().any(|system| list.contains(system));
        other.systems.is_empty() || (self.only.as_ref().is_none_or(lists) && !lists(&self.not))
    }
}

impl Libraries {
    pub(super) fn read(reader: &mut Reader, root: &Value) -> Self {
        let materials = items(&root["physicsMaterials"]).iter().map(|json| material(reader, json)).collect();
        let mut known: Vec<(Filter, LayerName)> = Vec::new();
        let mut layers = Vec::new();
        for json in items(&root["collisionFilters"]) {
            let filter = Filter::of(json);
            if let Some((_, name)) = known.iter().find(|(other, _)| *other == filter) {
                layers.push(name.clone());
                continue;
            }
            let wanted = name_of(json).unwrap_or_else(|| filter.systems.join(" + "));
            let wanted = if wanted.trim().is_empty() { "Filter".to_owned() } else { wanted };
            let project = &mut reader.project;
            if project.layers.len() >= Layer::MAX {
                reader.notes.add(
                    format!("a filter past the {} layers that fit collides with all", Layer::MAX),
                    &wanted,
                );
                layers.push(LayerName::default());
                continue;
            }
            let name = LayerName::from(&*free_name(&wanted, |name| project.layer(&name.into()).is_some()));
            let others = known.iter().map(|(other, name)| (other, name)).chain([(&filter, &name)]);
            let ignored = others.filter(|(other, _)| !(filter.allows(other) && other.allows(&filter)));
            let ignores = ignored.map(|(_, name)| name.clone()).collect();
            project.layers.push(Layer {
                name: name.clone(),
                ignores,
                colour: Colour::nth(project.layers.len()),
            });
            layers.push(name.clone());
            known.push((filter, name));
        }
        Self { materials, layers }
    }

    /// What a collider or a trigger refers to.
    pub(super) fn of(&self, reader: &mut Reader, at: usize, holder: &Value) -> (MaterialName, LayerName) {
        fn find<T: Clone + Default>(list: &[T], index: &Value) -> Option<T> {
            if index.is_null() || *index == -1 {
                Some(T::default())
            } else {
                list.get(index_in(index)?).cloned()
            }
        }
        let material = find(&self.materials, &holder["physicsMaterial"]);
        let layer = find(&self.layers, &holder["collisionFilter"]);
        if material.is_none() || layer.is_none() {
            reader.note(at, "a material or filter that the file does not have is replaced by the default");
        }
        (material.unwrap_or_default(), layer.unwrap_or_default())
    }
}

fn name_of(json: &Value) -> Option<String> {
    json["name"].as_str().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned)
}

/// Unlike the editor's, it never counts on from a number in the name. Saved projects refer to what it gives.
fn free_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut names =
        std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted} {number}")));
    names.find(|name| !taken(name)).unwrap_or_default()
}

fn material(reader: &mut Reader, json: &Value) -> MaterialName {
    let mut is_changed = false;
    let mut value = |key: &str, usual: f32, range: Quantity| {
        let given = number(&json[key]).unwrap_or(usual);
        is_changed |= range.check(given).is_err();
        given.clamp(range.min, range.max)
    };
    let combine = |key: &str| match json[key].as_str() {
        Some("average") => Combine::Average,
        Some("minimum") => Combine::Minimum,
        Some("maximum") => Combine::Maximum,
        Some("multiply") => Combine::Multiply,
        _ => Combine::Any,
    };
    let mut material = Material {
        static_friction: value("staticFriction", 0.6, FRICTION),
        dynamic_friction: value("dynamicFriction", 0.6, FRICTION),
        bounce: value("restitution", 0.0, FRACTION),
        friction_combine: combine("frictionCombine"),
        bounce_combine: combine("restitutionCombine"),
        ..Material::default()
    };
    // Named after its values, so that the name outlasts a new order and suits any other file.
    let wanted = name_of(json).unwrap_or_else(|| {
        let mode =
            |mode| if mode == Combine::Any { String::new() } else { format!(" {mode:?}").to_lowercase() };
        let Material { static_friction, dynamic_friction, bounce, .. } = material;
        let at_rest =
            if static_friction == dynamic_friction { String::new() } else { format!("{static_friction}/") };
        let modes = [material.friction_combine, material.bounce_combine].map(mode);
        format!("Friction {at_rest}{dynamic_friction}{}, bounce {bounce}{}", modes[0], modes[1])
    });
    if is_changed {
        reader.notes.add("a material's friction or restitution is brought into range", &wanted);
    }
    let project = &mut reader.project;
    if project.materials.len() >= MOST_MATERIALS {
        reader
            .notes
            .add(format!("a material past the first {MOST_MATERIALS} is replaced by the default"), &wanted);
        return MaterialName::default();
    }
    let differs = |known: &Material| {
        *known != Material { name: known.name.clone(), colour: known.colour, ..material.clone() }
    };
    material.name =
        MaterialName::from(&*free_name(&wanted, |name| project.material(&name.into()).is_some_and(differs)));
    let name = material.name.clone();
    if project.material(&name).is_none() {
        project.materials.push(Material { colour: Colour::nth(project.materials.len()), ..material });
    }
    name
}

/// Adds to a project the materials and layers that its models' nodes use and it does not have.
pub(crate) fn adopt(mut project: Arc<Project>, models: &Models, nodes: &[SceneNode]) -> Arc<Project> {
    let offered: Vec<_> =
        project.sources.iter().filter_map(|it| Some(&models.authored(&it.path)?.project)).collect();
    let materials =
        offered.iter().flat_map(|it| &it.materials).filter(|it| project.material(&it.name).is_none());
    let layers = offered.iter().flat_map(|it| &it.layers).filter(|it| project.layer(&it.name).is_none());
    let (mut materials, mut layers): (Vec<_>, Vec<_>) = (materials.collect(), layers.collect());
    if materials.is_empty() && layers.is_empty() {
        return project;
    }
    let (mut used_materials, mut used_layers) = (HashSet::new(), HashSet::new());
    for part in nodes.iter().filter(|node| node.origin.is_some()).flat_map(|node| &node.object.parts) {
        part.clone().fields(&mut |_, slot| match slot {
            Slot::Material(name) => _ = used_materials.insert(name.clone()),
            Slot::Layer(name) => _ = used_layers.insert(name.clone()),
            Slot::Layers(names) => used_layers.extend(names.iter().cloned()),
            _ => {}
        });
    }
    materials.retain(|material| used_materials.remove(&material.name));
    layers.retain(|layer| used_layers.remove(&layer.name));
    layers.truncate(Layer::MAX.saturating_sub(project.layers.len()));
    if materials.is_empty() && layers.is_empty() {
        return project;
    }
    let grown = Arc::make_mut(&mut project);
    grown.materials.extend(materials.into_iter().cloned());
    let first = grown.layers.len();
    grown.layers.extend(layers.into_iter().cloned());
    let names: Vec<_> = grown.layers.iter().map(|layer| layer.name.clone()).collect();
    for layer in &mut grown.layers[first..] {
        // A pair may be listed only on the side that the project already had.
        let listing =
            offered.iter().flat_map(|it| &it.layers).filter(|other| other.ignores.contains(&layer.name));
        let listing: Vec<_> =
            listing.map(|other| other.name.clone()).filter(|it| !layer.ignores.contains(it)).collect();
        layer.ignores.extend(listing);
        layer.ignores.retain(|name| names.contains(name));
    }
    project
}
