//! Gives a rig a preset's setup, in place of its own.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;

use super::places::{Body, Place, Site};
use super::retune::retuned;
use super::{Change, Preset, capture};
use crate::analysis::rig::{Anatomy, Transfer, transferred};
use crate::editor::Edit;
use crate::editor::poses::shifted;
use crate::editor::rigging::revised;
use crate::parts::{LimbTarget, ObjectId, Part, Rig, Transform};
use crate::project::{Object, Project};
use crate::sim::Scene;

pub struct Applied {
    pub edit: Edit,
    /// What the rig had no place for, each as a sentence.
    pub skipped: Vec<String>,
}

/// A list of edits, and the scene that they lead to.
struct Steps {
    edits: Vec<Edit>,
    scene: Scene,
}

impl Steps {
    fn add(&mut self, edit: Edit) -> Result<(), String> {
        self.scene = revised(&self.scene, &edit)?;
        self.edits.push(edit);
        Ok(())
    }
}

impl Preset {
    /// To the model that an object shows.
    pub fn apply(&self, scene: &Scene, model: ObjectId) -> Result<Applied, String> {
        let anatomy = &Anatomy::of(scene, model)?;
        let (model, mut skipped) = (anatomy.object, Vec::new());
        let mut steps = Steps { edits: Vec::new(), scene: scene.revised(scene.project.clone()) };
        steps.add(capture::stripped(Body { scene, anatomy }))?;
        steps.add(Edit::AddPart {
            objects: vec![model],
            part: Part::Rig(Rig { limits: self.limits, ..anatomy.roles.clone() }),
        })?;
        let libraries =
            Project { materials: self.materials.clone(), layers: self.layers.clone(), ..Project::default() };
        steps.add(Edit::Insert { fragment: Box::new(libraries), parent: None })?;
        for addition in &self.additions {
            if let Err(why) = addition.edit(&steps.scene, model).and_then(|edit| steps.add(edit)) {
                skipped.push(why);
            }
        }
        steps.add(Edit::Add(self.own_limbs(Body { scene: &steps.scene, anatomy })))?;
        steps.add(Edit::SetTransforms(self.reaches(Body { scene: &steps.scene, anatomy })))?;
        let changes = self.changed_parts(Body { scene: &steps.scene, anatomy }, &mut skipped);
        steps.add(Edit::SetParts(changes))?;
        Ok(Applied { edit: Edit::Many("apply rig preset", steps.edits), skipped })
    }

    /// Objects for the limbs that were made by hand.
    fn own_limbs(&self, body: Body) -> Vec<Object> {
        let mut objects = Vec::new();
        let is_by_hand = |site: &&Site| {
            self.changes
                .iter()
                .any(|it| it.on == site.id && it.made.is_none() && matches!(it.tuned, Some(Part::Limb(_))))
        };
        for site in self.sites.iter().filter(is_by_hand) {
            let Some(tip) = (if let Place::Target(tip) = &site.place { body.find(tip) } else { None }) else {
                continue;
            };
            let limb = crate::parts::Limb { tip: Some(tip.object.id), ..Default::default() };
            objects.push(Object {
                parent: Some(body.anatomy.object),
                parts: vec![Part::Limb(limb)],
                ..Object::new(ObjectId(body.scene.project.next_id().0 + objects.len() as u64), &site.name)
            });
        }
        objects
    }

    /// Puts each target that was placed by hand as far from its limb's root, in proportion to the limb.
    fn reaches(&self, body: Body) -> Vec<(ObjectId, Transform)> {
        let site = |id| self.sites.iter().find(|site| site.id == id);
        let counterpart = |site: &Site| Some(body.site(body.find(&site.place)?));
        let reach = |change: &Change| {
            let limb = change.tuned.as_ref()?.limb().filter(|limb| limb.target != LimbTarget::Clip)?;
            // A walker's feet are placed by its gait.
            change
                .made
                .as_ref()
                .and_then(Part::limb)
                .is_none_or(|made| made.target == LimbTarget::Clip)
                .then_some(())?;
            let whole = self.sites.iter().find(|site| site.place == Place::Model)?;
            let (target, root, tip) = (site(change.on)?, site(limb.root?)?, site(limb.tip?)?);
            let (new_whole, new_root, new_tip) = (counterpart(whole)?, counterpart(root)?, counterpart(tip)?);
            let growth = Some(new_tip.offset.distance(new_root.offset) / tip.offset.distance(root.offset));
            let growth = growth.filter(|it| it.is_normal()).unwrap_or(root.growth_to(&new_root));
            let out = whole.turn_to(&new_whole) * (target.offset - root.offset) * growth;
            let node = body.find(&target.place)?;
            Some(shifted(
                node,
                body.hips() + new_root.offset + out - Vec3::from(node.world_from_object.translation),
            ))
        };
        self.changes.iter().filter_map(reach).collect()
    }

    fn changed_parts(&self, body: Body, skipped: &mut Vec<String>) -> Vec<(ObjectId, Vec<Part>)> {
        let counterpart = |site: &Site| {
            let node = body.find(&site.place)?;
            Some((site.id, (node.object.id, site.transfer_to(&body.site(node)))))
        };
        let counterparts: HashMap<ObjectId, (ObjectId, Transfer)> =
            self.sites.iter().filter_map(counterpart).collect();
        let mut objects: BTreeMap<ObjectId, Object> = BTreeMap::new();
        // From the last, so that a removal leaves the places of the other parts alone.
        let (removals, others): (Vec<_>, Vec<_>) =
            self.changes.iter().partition(|change| change.tuned.is_none());
        for change in others.into_iter().chain(removals.into_iter().rev()) {
            let Some(which) = change.part() else { continue };
            let mut skip = |why: &str| {
                let name = self.sites.iter().find(|site| site.id == change.on).map_or("", |site| &site.name);
                skipped
                    .push(format!("The {} of {name:?} was left out, as this rig {why}", which.kind.noun()));
            };
            let Some(node) = counterparts.get(&change.on).and_then(|&(id, _)| body.scene.node(id)) else {
                skip("has no such bone");
                continue;
            };
            let moved = |part: &Option<Part>| {
                transferred(part.as_ref()?, change.on, &|id| counterparts.get(&id).copied())
            };
            let object = objects.entry(node.object.id).or_insert_with(|| (*node.object).clone());
            match (moved(&change.made), moved(&change.tuned), object.part_index(which)) {
                (Some(made), Some(tuned), Some(at)) => {
                    object.parts[at] = retuned(&object.parts[at], &made, &tuned)
                }
                (Some(_), Some(_), None) => skip("got none there"),
                (_, None, at) => _ = at.map(|at| object.parts.remove(at)),
                (None, Some(tuned), Some(at)) if !which.kind.repeats() => object.parts[at] = tuned,
                (None, Some(tuned), _) => object.parts.push(tuned),
            }
        }
        objects.into_iter().map(|(id, object)| (id, object.parts)).collect()
    }
}
