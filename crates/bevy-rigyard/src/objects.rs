//! An entity for each object of the level and of its spawned copies.

use std::collections::HashMap;

use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;
use rigyard_runtime::sim::SceneNode;

use crate::follow::{Moves, transform_of};
use crate::{Physics, meshes};

/// An object of the simulation, such as a body, a limb or a bone. Its entity has no parent, and its `Transform` is in the
/// world. Children that a game gives it go with it. Observe `Add<Object>` to add components, so that they come back
/// after a reload.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Object(pub rigyard_runtime::Handle);

/// The entities of the objects that are in the world.
#[derive(Resource, Default, Debug)]
pub struct Objects {
    entities: HashMap<rigyard_runtime::Handle, Entity>,
    /// By the number of the level or the copy.
    copies: HashMap<u32, SpawnedCopy>,
}

#[derive(Default, Debug)]
struct SpawnedCopy {
    objects: Vec<rigyard_runtime::Handle>,
    /// Meshes that are in the world's space, and so are no object's children.
    loose_meshes: Vec<Entity>,
}

impl Objects {
    /// `None` for a copy that was spawned in this frame's ticks or has been despawned.
    pub fn entity(&self, object: rigyard_runtime::Handle) -> Option<Entity> {
        self.entities.get(&object).copied()
    }

    pub(crate) fn despawn_copies(&mut self, commands: &mut Commands, is_gone: impl Fn(u32) -> bool) {
        for (_, copy) in self.copies.extract_if(|&number, _| is_gone(number)) {
            let objects = copy.objects.iter().filter_map(|object| self.entities.remove(object));
            objects.chain(copy.loose_meshes).for_each(|entity| commands.entity(entity).try_despawn());
        }
    }
}

pub(crate) fn mirror_copies(
    mut commands: Commands,
    (physics, mut objects): (Res<Physics>, ResMut<Objects>),
    (mut assets, mut bind_poses): (ResMut<Assets<Mesh>>, ResMut<Assets<SkinnedMeshInverseBindposes>>),
    mut made: Local<meshes::Made>,
) {
    let mut present = 0;
    for (number, scene, handles) in physics.scenes() {
        present += 1;
        if objects.copies.contains_key(&number) {
            continue;
        }
        let nodes: Vec<(_, &SceneNode)> = handles.zip(scene.nodes.iter()).collect();
        let entities: Vec<_> = nodes.iter().map(|_| commands.spawn_empty().id()).collect();
        let mut copy = SpawnedCopy::default();
        for (&(handle, node), &entity) in nodes.iter().zip(&entities) {
            let (name, transform) = (
                Name::new(node.object.name.clone()),
                transform_of(&physics, handle, 1.0).unwrap_or_default(),
            );
            let mut object = commands.entity(entity);
            object.insert((name, transform, Visibility::default(), Object(handle)));
            if node.body.is_some() || node.bone.is_some() {
                let lineage = std::iter::successors(Some((handle, node)), |it| Some(nodes[it.1.parent?]));
                object.insert(Moves { body: lineage.map(|it| it.0).find(|&it| physics.state(it).is_ok()) });
            }
            let mut builder = meshes::Builder {
                commands: &mut commands,
                meshes: &mut assets,
                bind_poses: &mut bind_poses,
                made: &mut made,
            };
            copy.loose_meshes.extend(builder.spawn((&physics, scene), (handle, node), entity, &entities));
            copy.objects.push(handle);
            objects.entities.insert(handle, entity);
        }
        objects.copies.insert(number, copy);
    }
    if objects.copies.len() > present {
        let numbers: std::collections::HashSet<_> = physics.scenes().map(|it| it.0).collect();
        objects.despawn_copies(&mut commands, |number| !numbers.contains(&number));
    }
}
