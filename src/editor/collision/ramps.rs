//! Lays ramps over stairs.

use crate::analysis::fit::{alike, solid_colliders};
use crate::editor::Edit;
use crate::parts::{Character, Collider, Colour, Layer, LayerName, Part};

use crate::sim::{Scene, SceneNode};

/// Characters are moved to a layer of this name, so that a ramp can be theirs alone. New ones start on it.
pub const CHARACTER_LAYER: &str = "Characters";
const RAMP_LAYER: &str = "Character ramps";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RampFor {
    /// Bodies still bump down the steps.
    Characters,
    All,
}

/// Gives each node its ramps, in place of those that this gave it before.
pub(super) fn laid(scene: &Scene, ramps: Vec<(&SceneNode, Vec<Collider>)>, users: RampFor) -> Edit {
    let mut edits = if users == RampFor::Characters { character_layers(scene) } else { Vec::new() };
    let replaced = ramps.into_iter().map(|(node, ramps)| {
        let is_ramp = |it: &&Collider| ramps.iter().any(|ramp| ramp.shape == it.shape);
        // The stairs keep their own collision, for their sides, their posts and their railings.
        let kept: Vec<_> = solid_colliders(node).filter(|it| !is_ramp(it)).cloned().collect();
        let mut ramps = alike(&ramps, kept.first());
        if users == RampFor::Characters {
            ramps.iter_mut().for_each(|ramp| ramp.layer = RAMP_LAYER.into());
        }
        (node.object.id, [kept, ramps].concat())
    });
    edits.push(Edit::ReplaceColliders(replaced.collect()));
    Edit::Many("ramp over stairs", edits)
}

/// The edits that make a layer which only characters meet.
fn character_layers(scene: &Scene) -> Vec<Edit> {
    let project = &scene.project;
    let (own, mut layers, mut edits) = (LayerName::from(CHARACTER_LAYER), project.layers.clone(), Vec::new());
    let characters =
        || scene.nodes.iter().filter_map(|node| Some((node.object.id, node.object.character()?)));
    // A layer that a body is on would put that body on the ramp too.
    let is_shared = |name: &LayerName| {
        let mut colliders = scene
            .nodes
            .iter()
            .filter(|it| scene.def.is_dynamic(it.body))
            .flat_map(|it| it.object.colliders());
        *name == LayerName::default() || colliders.any(|it| it.layer == *name)
    };
    let moved: Vec<_> = characters().filter(|(_, it)| it.layer != own && is_shared(&it.layer)).collect();
    if project.layer(&own).is_none() {
        let like = moved
            .first()
            .and_then(|(_, it)| project.layer(&it.layer))
            .or(project.layer(&LayerName::default()));
        let ignored = layers.iter().filter(|other| like.is_some_and(|like| !like.meets(other)));
        let ignores = ignored.map(|other| other.name.clone()).collect();
        layers.push(Layer { name: own.clone(), ignores, colour: Colour::nth(layers.len()) });
    }
    let is_of_characters =
        |name: &LayerName| *name == own || characters().any(|(_, it)| it.layer == *name && !is_shared(name));
    let ignores = layers
        .iter()
        .map(|it| it.name.clone())
        .filter(|name| !is_of_characters(name) && &*name.0 != RAMP_LAYER)
        .collect();
    let ramps = Layer { name: RAMP_LAYER.into(), ignores, colour: Colour::nth(layers.len()) };
    match layers.iter_mut().find(|it| it.name == ramps.name) {
        Some(known) => known.ignores = ramps.ignores,
        None => layers.push(ramps),
    }
    edits.push(Edit::SetLayers(layers));
    for (id, character) in moved {
        let part = Part::Character(Character { layer: own.clone(), ..character.clone() });
        edits.push(Edit::SetPart {
            object: id,
            which: crate::parts::PartRef { kind: part.kind(), nth: 0 },
            part,
        });
    }
    edits
}
