//! Other project files that a level has instances of.
//!
//! An instance's objects are objects of the level like any other, so all that edits, runs or exports a level works
//! on them. The level also keeps the prefab as it last saw it. A field in which an instance differs from that is an
//! override, and every other field follows the prefab when it changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigyard_core::geometry::{QuickMap, QuickSet};
use rigyard_core::parts::field::{Section, Slot};
use rigyard_core::parts::{ObjectId, Part};
use serde::{Deserialize, Serialize};

use super::differences::merged;
use super::{Look, Object, Override, Parent, Project, SourceId, SourcePath};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlacedPrefab {
    pub path: SourcePath,
    /// As [`Project::as_contents`] gives it.
    #[serde(default)]
    pub contents: Arc<Project>,
    #[serde(default)]
    pub instances: Vec<PrefabInstance>,
}

/// A valid one has no NaN. With this, shared ones compare by their address first.
impl Eq for PlacedPrefab {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrefabInstance {
    /// The object that places it, and that the prefab's top objects are under.
    pub root: ObjectId,
    /// For each id in the prefab, that in the level. One that the level lacks was deleted from this instance.
    #[serde(default)]
    pub ids: BTreeMap<ObjectId, ObjectId>,
}

/// Puts the objects of one project in the terms of another.
pub struct Translation<'a> {
    pub ids: &'a BTreeMap<ObjectId, ObjectId>,
    /// The parent of what has none.
    pub root: Option<ObjectId>,
    pub from: &'a Project,
    pub sources: &'a [super::Source],
}

impl Translation<'_> {
    fn id(&self, id: ObjectId) -> Option<ObjectId> {
        self.ids.get(&id).copied()
    }

    fn parts(&self, parts: &[Part]) -> Vec<Part> {
        let mut parts = parts.to_vec();
        for part in parts.iter_mut().filter(|part| !part.stands_alone()) {
            part.fields(&mut |_, slot| {
                if let Slot::Object(target) = slot {
                    *target = target.and_then(|id| self.id(id));
                }
            });
        }
        parts
    }

    /// `None` if it has no id on the other side.
    pub fn object(&self, object: &Object) -> Option<Object> {
        let mut look = object.look.clone();
        if let Some(Look::Model { source } | Look::Node { source, .. }) = &mut look {
            let path = self.from.source(*source).map(|it| &it.path);
            *source = self.sources.iter().find(|it| Some(&it.path) == path).map_or(SourceId(0), |it| it.id);
        }
        let parent = object.parent.and_then(|id| self.id(id)).or(self.root);
        Some(Object {
            id: self.id(object.id)?,
            parent,
            look,
            parts: self.parts(&object.parts),
            ..object.clone()
        })
    }

    pub fn change(&self, change: &Override) -> Option<Override> {
        let moved = |to: Parent| {
            to.id().and_then(|id| self.id(id)).or(self.root).map_or(Parent::Root, Parent::Object)
        };
        Some(Override {
            id: self.id(change.id)?,
            of: self.id(change.of)?,
            parent: change.parent.map(moved),
            parts: change.parts.as_deref().map(|parts| self.parts(parts)),
            ..change.clone()
        })
    }
}

impl PrefabInstance {
    /// From a prefab into this instance of it in a level.
    pub fn translation<'a>(&'a self, prefab: &'a Project, level: &'a Project) -> Translation<'a> {
        Translation { ids: &self.ids, root: Some(self.root), from: prefab, sources: &level.sources }
    }
}

impl PlacedPrefab {
    /// Whether following these contents would change nothing.
    pub fn is_up_to_date(&self, contents: &Project) -> bool {
        *self.contents == *contents
            && self.instances.iter().all(|it| contents.own_ids().all(|id| it.ids.contains_key(&id)))
    }
}

impl Project {
    /// The ids of its objects and overrides.
    pub fn own_ids(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.iter().map(|it| it.id).chain(self.overrides.iter().map(|it| it.id))
    }

    /// What a level keeps of a prefab: its objects with all that they use, and no settings, takes or checks.
    pub fn as_contents(&self) -> Self {
        let shallow = |nested: &Arc<PlacedPrefab>| {
            let contents = Arc::new(Self { placed: Vec::new(), ..(*nested.contents).clone() });
            Arc::new(PlacedPrefab { contents, ..(**nested).clone() })
        };
        Self {
            layers: self.layers.clone(),
            materials: self.materials.clone(),
            sources: self.sources.clone(),
            objects: self.objects.clone(),
            overrides: self.overrides.clone(),
            placed: self.placed.iter().map(shallow).collect(),
            ..Self::default()
        }
    }

    /// Lets `visit` change the path of each model and each prefab, those that prefabs use included.
    pub fn rewrite_paths(&mut self, visit: &mut dyn FnMut(&mut SourcePath)) {
        self.sources.iter_mut().for_each(|source| visit(&mut source.path));
        self.baseline.iter_mut().for_each(|it| Arc::make_mut(it).rewrite_paths(visit));
        for placed in self.placed.iter_mut().map(Arc::make_mut) {
            visit(&mut placed.path);
            Arc::make_mut(&mut placed.contents).rewrite_paths(visit);
        }
    }

    /// Adds the materials and layers of another that it lacks. Where both have one of a name, its own stands.
    pub fn add_libraries_of(&mut self, other: &Self) {
        let materials = other.materials.iter().filter(|it| self.material(&it.name).is_none());
        self.materials.extend(materials.cloned().collect::<Vec<_>>());
        let known = self.layers.len();
        let layers = other.layers.iter().filter(|it| self.layer(&it.name).is_none());
        self.layers.extend(layers.cloned().collect::<Vec<_>>());
        let names: Vec<_> = self.layers.iter().map(|layer| layer.name.clone()).collect();
        self.layers[known..].iter_mut().for_each(|layer| layer.ignores.retain(|name| names.contains(name)));
    }

    /// Brings the instances of the prefab at `index` in line with new contents, and gives them the objects that
    /// they never had. The result is yet to be validated.
    pub fn follow_prefab(&mut self, index: usize, contents: Arc<Self>) {
        let mut placed = PlacedPrefab::clone(&self.placed[index]);
        let old = std::mem::replace(&mut placed.contents, contents.clone());
        let mut follower = Follower::new(self, &old, &contents);
        placed.instances.retain(|instance| follower.objects.contains_key(&instance.root));
        if !placed.instances.is_empty() {
            follower.level.add_libraries_of(&contents);
            contents.sources.iter().for_each(|it| _ = follower.level.add_source(it.path.clone(), it.scale));
        }
        placed.instances.iter_mut().for_each(|instance| follower.follow(instance));
        let Follower { gone, .. } = follower;
        self.placed[index] = Arc::new(placed);
        self.mend_references(&gone);
    }

    /// Removes the objects that have left a prefab. Each is given with the root that takes what was under it.
    fn mend_references(&mut self, gone: &QuickMap<ObjectId, ObjectId>) {
        self.objects.retain(|object| !gone.contains_key(&object.id));
        let mut gone = gone.clone();
        for change in &self.overrides {
            gone.get(&change.of).copied().inspect(|&root| _ = gone.insert(change.id, root));
        }
        self.overrides.retain(|change| !gone.contains_key(&change.id));
        let present: QuickSet<_> = self.own_ids().collect();
        for object in &mut self.objects {
            if let Some(root) = object.parent.and_then(|parent| gone.get(&parent)) {
                Arc::make_mut(object).parent = Some(*root);
            }
        }
        for change in &mut self.overrides {
            if change.parent.and_then(Parent::id).is_some_and(|parent| !present.contains(&parent)) {
                Arc::make_mut(change).parent = None;
            }
        }
        self.takes.retain(|take| !gone.contains_key(&take.object));
        let is_dangling = |id: &ObjectId| !id.is_spawned() && !present.contains(id);
        // Rewriting copies every part, which placing one more instance should not pay for.
        if !gone.is_empty() || self.parts().flat_map(Part::references).any(|id| is_dangling(&id)) {
            self.rewrite(&mut |_, slot| {
                if let Slot::Object(target) = slot {
                    target.take_if(|id| is_dangling(id));
                }
            });
        }
    }
}

struct Follower<'a> {
    level: &'a mut Project,
    old: &'a Project,
    new: &'a Project,
    /// The places of the level's objects, and of its overrides by their nodes.
    objects: QuickMap<ObjectId, usize>,
    overrides: QuickMap<(ObjectId, super::NodePath), usize>,
    next_id: u64,
    gone: QuickMap<ObjectId, ObjectId>,
}

impl<'a> Follower<'a> {
    fn new(level: &'a mut Project, old: &'a Project, new: &'a Project) -> Self {
        let objects = level.objects.iter().enumerate().map(|(at, it)| (it.id, at)).collect();
        let overrides =
            level.overrides.iter().enumerate().map(|(at, it)| ((it.of, it.node.clone()), at)).collect();
        Self { next_id: level.next_id().0, level, old, new, objects, overrides, gone: QuickMap::default() }
    }

    fn follow(&mut self, instance: &mut PrefabInstance) {
        let before = instance.clone();
        if self.old == self.new && self.new.own_ids().all(|id| before.ids.contains_key(&id)) {
            return;
        }
        self.renumber(instance);
        let (old, new, sources) = (self.old, self.new, self.level.sources.clone());
        let was = Translation { ids: &before.ids, root: Some(before.root), from: old, sources: &sources };
        let is = Translation { ids: &instance.ids, from: new, ..was };

        let is_deleted = |id: ObjectId| {
            new.objects.iter().any(|it| it.id == id)
                && before.ids.get(&id).is_some_and(|id| !self.objects.contains_key(id))
        };
        for object in new.objects.iter().filter(|object| !is_deleted(object.id)) {
            let Some(mut theirs) = is.object(object) else { continue };
            if object.parent.is_some_and(is_deleted) {
                theirs.parent = Some(instance.root);
            }
            let Some(&at) = self.objects.get(&theirs.id) else {
                self.level.objects.push(Arc::new(theirs));
                continue;
            };
            let base = old.objects.iter().find(|it| it.id == object.id).and_then(|it| was.object(it));
            let ours = &mut self.level.objects[at];
            if let Some(followed) = base.map(|base| merged(&base, ours, &theirs)).filter(|it| it != &**ours) {
                *ours = Arc::new(followed);
            }
        }

        // An override that has left the prefab still gives its node an id, which the level may refer to.
        let dropped = old
            .overrides
            .iter()
            .filter(|it| new.overrides.iter().all(|new| (new.of, &new.node) != (it.of, &it.node)));
        let dropped = dropped.filter_map(|it| was.change(it)).map(|it| Override::none(it.id, it.of, it.node));
        let kept = new.overrides.iter().filter(|it| !is_deleted(it.of)).filter_map(|it| is.change(it));
        for (theirs, is_kept) in kept.map(|it| (it, true)).chain(dropped.map(|it| (it, false))) {
            let Some(&at) = self.overrides.get(&(theirs.of, theirs.node.clone())) else {
                self.level.overrides.extend(is_kept.then(|| Arc::new(theirs)));
                continue;
            };
            let mut bases = old.overrides.iter().filter_map(|it| was.change(it));
            let base = bases.find(|it| (it.of, &it.node) == (theirs.of, &theirs.node));
            let base = base.unwrap_or_else(|| Override::none(theirs.id, theirs.of, theirs.node.clone()));
            let ours = &mut self.level.overrides[at];
            let id = ours.id;
            *ours = Arc::new(merged(&Override { id, ..base }, ours, &Override { id, ..theirs }));
        }
    }

    /// Gives an id to each object that is new to the prefab, and notes those that have left it.
    fn renumber(&mut self, instance: &mut PrefabInstance) {
        let mut old = std::mem::take(&mut instance.ids);
        let mut fresh = || {
            self.next_id += 1;
            ObjectId(self.next_id - 1)
        };
        let was_override = |id: ObjectId| self.old.overrides.iter().any(|it| it.id == id);
        for object in &self.new.objects {
            let known = old.remove(&object.id).filter(|_| !was_override(object.id));
            instance.ids.insert(object.id, known.unwrap_or_else(&mut fresh));
        }
        for change in &self.new.overrides {
            let at =
                instance.ids.get(&change.of).and_then(|&of| self.overrides.get(&(of, change.node.clone())));
            instance.ids.insert(change.id, at.map_or_else(&mut fresh, |&at| self.level.overrides[at].id));
        }
        self.gone.extend(
            old.into_values().filter(|id| self.objects.contains_key(id)).map(|id| (id, instance.root)),
        );
    }
}
