//! Giving a rig springs: all that are proposed, those that a person chooses, or from bones that are picked.

use std::sync::Arc;

use super::{Edit, Editor};
use crate::analysis::rig::Anatomy;
use crate::analysis::springs::{SpringProposal, Strand};
use crate::parts::ObjectId;
use crate::sim::Scene;

/// Chains that wait for a person's word, and the scene that they were found in.
pub(super) struct Pending {
    scene: Arc<Scene>,
    anatomy: Anatomy,
    proposal: SpringProposal,
    unwanted: Vec<ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpringAnswer {
    /// Takes one of the proposed chains, or leaves it out.
    Want {
        root: ObjectId,
        wanted: bool,
    },
    Accept,
    Dismiss,
}

/// Every chain that is proposed.
pub fn add_springs(scene: &Scene, anatomy: &Anatomy) -> Result<Edit, String> {
    Ok(Edit::SetParts(SpringProposal::of(scene, anatomy)?.change(scene, Some(anatomy))))
}

/// A chain from each of some bones, which need not be in a skeleton.
pub fn make_swing(scene: &Scene, roots: &[ObjectId]) -> Result<Edit, String> {
    let joint = roots.iter().find(|&&id| scene.node(id).is_some_and(|node| node.is_joint));
    let anatomy = joint.and_then(|&id| Anatomy::of(scene, id).ok());
    let change = SpringProposal::from_roots(scene, anatomy.as_ref(), roots)?.change(scene, anatomy.as_ref());
    Ok(Edit::Many("make it swing", vec![Edit::SetParts(change)]))
}

impl Editor {
    /// The chains that wait to be accepted, each with whether it is wanted.
    pub fn proposed_springs(&self) -> impl Iterator<Item = (&Strand, bool)> + Clone {
        let pending = self.open.pending_springs.iter();
        pending.flat_map(|it| {
            it.proposal.strands.iter().map(|strand| (strand, !it.unwanted.contains(&strand.root)))
        })
    }

    pub(super) fn propose_springs(&mut self, model: ObjectId) {
        let scene = self.scene().clone();
        let anatomy = Anatomy::of(&scene, model).map_err(String::from);
        match anatomy.and_then(|anatomy| Ok((SpringProposal::of(&scene, &anatomy)?, anatomy))) {
            Ok((proposal, _)) if proposal.strands.is_empty() => {
                self.complain(format!(
                    "All that dangles on {:?} has springs from its file",
                    scene.name(model)
                ));
            }
            Ok((proposal, anatomy)) => {
                self.open.pending_springs = Some(Pending { scene, anatomy, proposal, unwanted: Vec::new() });
            }
            Err(why) => self.complain(why),
        }
    }

    pub(super) fn answer_springs(&mut self, answer: SpringAnswer) {
        let Some(mut pending) = self.open.pending_springs.take() else { return };
        match answer {
            SpringAnswer::Want { root, wanted } => {
                pending.unwanted.retain(|&it| it != root);
                pending.unwanted.extend((!wanted).then_some(root));
                self.open.pending_springs = Some(pending);
            }
            SpringAnswer::Accept => {
                let Pending { scene, anatomy, mut proposal, unwanted } = pending;
                proposal.retain(|root| !unwanted.contains(&root));
                let change = Edit::SetParts(proposal.change(&scene, Some(&anatomy)));
                self.edit(&Edit::Many("add springs", vec![change]));
            }
            SpringAnswer::Dismiss => {}
        }
    }

    /// A proposal is measured on one scene, and lapses with it.
    pub(super) fn drop_stale_springs(&mut self) {
        let scene = self.scene().clone();
        self.open.pending_springs.take_if(|pending| !Arc::ptr_eq(&pending.scene, &scene));
    }
}
