//! Makes a preset of a rig, by comparing it with what the actions alone would make.

use super::places::Body;
use super::{Change, Preset};
use crate::analysis::rig::Anatomy;
use crate::editor::Edit;
use crate::editor::rigging::{Addition, revised};
use crate::parts::field::{Section, Slot};
use crate::parts::{ObjectId, Part, PartKind, PartRef};
use crate::project::FORMAT_VERSION;
use crate::sim::{Scene, SceneNode};

/// Whether a part belongs to a rig's setup, as against the level that it is in or its own meshes and clips.
fn is_setup(node: &SceneNode, part: &Part) -> bool {
    node.render_mesh.is_none()
        && !matches!(part, Part::Character(_) | Part::Animator(_) | Part::Rig(_) | Part::SoftBody(_))
}

/// The edit that takes a rig's setup off.
pub(super) fn stripped(body: Body) -> Edit {
    let nodes = body.nodes();
    let kept = |node: &&SceneNode| {
        (node.object.id, node.object.parts.iter().filter(|part| !is_setup(node, part)).cloned().collect())
    };
    let limbs = nodes.iter().filter(|node| node.origin.is_none() && node.object.limb().is_some());
    let limbs = limbs.map(|node| node.object.id).filter(|&id| id != body.anatomy.object).collect();
    Edit::Many("clear rig", vec![Edit::SetParts(nodes.iter().map(kept).collect()), Edit::Delete(limbs)])
}

/// An object's name, and why the preset does not hold what is on it.
type LeftOut = (String, &'static str);

impl Preset {
    /// Of the model that an object shows.
    pub fn of(scene: &Scene, model: ObjectId) -> Result<(Self, Vec<LeftOut>), String> {
        let anatomy = &Anatomy::of(scene, model)?;
        let body = Body { scene, anatomy };
        let nodes = body.nodes();
        let has = |kind| nodes.iter().flat_map(|node| &node.object.parts).any(|part| part.kind() == kind);
        let (mut plain, mut additions) = (revised(scene, &stripped(body))?, Vec::new());
        for addition in Addition::all().filter(|addition| has(addition.mark())) {
            // Where the action would refuse, its parts were made by hand, and are kept as changes.
            if let Ok(edit) = addition.edit(&plain, model) {
                plain = revised(&plain, &edit)?;
                additions.push(addition);
            }
        }
        let plain = Body { scene: &plain, anatomy };
        // The objects that the actions make have new ids.
        let own_id = |id| Some(body.find(&plain.place(plain.scene.node(id)?))?.object.id);

        let (mut changes, mut left_out) = (Vec::new(), Vec::new());
        for &node in &nodes {
            let made = if node.origin.is_some() {
                plain.scene.node(node.object.id)
            } else {
                plain.find(&body.place(node))
            };
            for &kind in PartKind::ALL {
                let of_kind = |node: &SceneNode| {
                    node.object
                        .parts
                        .iter()
                        .filter(|it| it.kind() == kind && is_setup(node, it))
                        .cloned()
                        .collect()
                };
                let (tuned, mut made): (Vec<_>, Vec<_>) =
                    (of_kind(node), made.map(of_kind).unwrap_or_default());
                made.iter_mut().for_each(|part| {
                    part.fields(&mut |_, slot| {
                        if let Slot::Object(Some(id)) = slot
                            && plain.scene.node(*id).is_some_and(|it| it.origin.is_none())
                        {
                            *id = own_id(*id).unwrap_or(*id);
                        }
                    });
                });
                let differing =
                    (0..tuned.len().max(made.len())).filter(|&nth| tuned.get(nth) != made.get(nth));
                let on = node.object.id;
                changes.extend(differing.map(|nth| Change {
                    on,
                    nth,
                    made: made.get(nth).cloned(),
                    tuned: tuned.get(nth).cloned(),
                }));
            }
            let is_lost = |part: &Part| {
                part.soft_body().is_some()
                    || (node.render_mesh.is_some()
                        && !node.origin.as_ref().is_some_and(|it| it.base.parts.contains(part)))
            };
            if node.object.parts.iter().any(is_lost) {
                left_out.push((
                    node.object.name.clone(),
                    "what is on a mesh belongs to that model, and is left out",
                ));
            }
        }

        let (mut named, mut materials, mut layers) = (vec![model], Vec::new(), Vec::new());
        for change in &mut changes {
            named.push(change.on);
            for part in change.made.iter_mut().chain(&mut change.tuned) {
                part.fields(&mut |_, slot| match slot {
                    Slot::Object(Some(id)) => named.push(*id),
                    Slot::Material(name) => materials.push(name.clone()),
                    Slot::Layer(name) => layers.push(name.clone()),
                    Slot::Layers(names) => layers.extend(names.iter().cloned()),
                    _ => {}
                });
            }
        }
        let preset = Self {
            version: FORMAT_VERSION,
            limits: anatomy.roles.limits,
            additions,
            sites: nodes
                .iter()
                .filter(|node| named.contains(&node.object.id))
                .map(|node| body.site(node))
                .collect(),
            changes,
            materials: scene
                .project
                .materials
                .iter()
                .filter(|it| materials.contains(&it.name))
                .cloned()
                .collect(),
            layers: scene.project.layers.iter().filter(|it| layers.contains(&it.name)).cloned().collect(),
        };
        Ok((preset, left_out))
    }
}

impl Change {
    pub(super) fn part(&self) -> Option<PartRef> {
        Some(PartRef { kind: self.tuned.as_ref().or(self.made.as_ref())?.kind(), nth: self.nth })
    }
}
