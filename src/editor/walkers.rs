//! Turning a rig into a walker, and finding walkers at the playhead.

use std::sync::Arc;

use super::{Edit, Editor, Staging};
use crate::analysis::walkers::{Proposal, propose};
use crate::parts::ObjectId;
use crate::physics::gait::{WalkerDef, WalkerReport};
use crate::sim::Scene;

/// Legs that wait for a person's word, and the scene that they were found in.
pub(super) struct Pending {
    scene: Arc<Scene>,
    proposal: Proposal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LegAnswer {
    /// Takes one of the proposed legs, or leaves it out.
    Want {
        leg: usize,
        wanted: bool,
    },
    Accept,
    Dismiss,
}

/// A walker, and how it stands at the playhead.
#[derive(Clone, Copy)]
pub(crate) struct PosedWalker<'a> {
    /// Its place among the run's walkers.
    pub index: usize,
    pub def: &'a WalkerDef,
    pub report: &'a WalkerReport,
}

impl<'a> Staging<'a> {
    pub(crate) fn walkers(&self) -> impl Iterator<Item = PosedWalker<'a>> + use<'a> {
        let both = self.run.zip(self.frame).into_iter();
        both.flat_map(|(run, frame)| {
            let defs = run.scene.def.walkers.iter().enumerate();
            defs.filter_map(|(index, def)| {
                Some(PosedWalker { index, def, report: frame.walkers.get(index)? })
            })
        })
    }
}

impl Editor {
    /// The first walker that is selected, or has something selected under it.
    pub(crate) fn selected_walker(&self) -> Option<PosedWalker<'_>> {
        let (_, wanted) = self.selection().iter().find_map(|&id| self.scene().walker_of(id))?;
        self.staging().walkers().find(|walker| walker.def.object == wanted.object)
    }

    pub fn proposal(&self) -> Option<&Proposal> {
        self.open.pending_legs.as_ref().map(|pending| &pending.proposal)
    }

    pub(super) fn propose_legs(&mut self, model: ObjectId) {
        match propose(self.scene(), model) {
            Ok(proposal) => self.open.pending_legs = Some(Pending { scene: self.scene().clone(), proposal }),
            Err(why) => self.complain(why),
        }
    }

    pub(super) fn answer_legs(&mut self, answer: LegAnswer) {
        let Some(mut pending) = self.open.pending_legs.take() else { return };
        let is_over = match answer {
            LegAnswer::Want { leg, wanted } => {
                pending.proposal.legs.get_mut(leg).into_iter().for_each(|leg| leg.wanted = wanted);
                false
            }
            LegAnswer::Accept => {
                let edit = Edit::MakeWalker(Box::new(pending.proposal.clone()));
                self.edit_rig(pending.proposal.object, edit)
            }
            LegAnswer::Dismiss => true,
        };
        self.open.pending_legs = (!is_over).then_some(pending);
    }

    /// A proposal is in metres, so it is made again when the rig may have been scaled. It lapses when
    /// the selection leaves the rig.
    pub(super) fn refresh_proposal(&mut self) {
        let Some(Pending { scene, proposal }) = self.open.pending_legs.take() else { return };
        if self.selected_rig() != Some(proposal.object) {
            return;
        }
        if Arc::ptr_eq(&scene, self.scene()) || self.open.document.in_gesture() {
            return self.open.pending_legs = Some(Pending { scene, proposal });
        }
        self.propose_legs(proposal.object);
        for leg in self.open.pending_legs.iter_mut().flat_map(|pending| &mut pending.proposal.legs) {
            leg.wanted = proposal.legs.iter().all(|old| old.wanted || old.bones != leg.bones);
        }
    }
}
