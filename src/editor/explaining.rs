//! Keeps an answer ready to "why don't these two collide?".

use std::sync::Arc;

use super::{Editor, JobKind};
use crate::analysis::explain::{self, Explanation};
use crate::parts::ObjectId;
use crate::sim::Moment;

#[derive(Default)]
pub(super) struct Explaining {
    asked: Option<([ObjectId; 2], Arc<Moment>)>,
    answer: Option<([ObjectId; 2], Explanation)>,
}

impl Editor {
    /// For the two selected objects. While the run plays it is a few ticks old.
    pub fn explanation(&self) -> Option<&Explanation> {
        self.open
            .explaining
            .answer
            .as_ref()
            .filter(|(pair, _)| pair == self.selection())
            .map(|(_, answer)| answer)
    }

    /// The distance between two large meshes takes too long for the window's thread.
    pub(super) fn explain_selection(&mut self) {
        let (&[a, b], Some(run)) = (self.selection(), self.current_run().cloned()) else { return };
        let asked = self.open.explaining.asked.as_ref();
        let known = asked.is_some_and(|(pair, moment)| *pair == [a, b] && Arc::ptr_eq(moment, &run.moment));
        if known || self.open.jobs.is_running(JobKind::Explain) {
            return;
        }
        self.open.explaining.asked = Some(([a, b], run.moment.clone()));
        self.open.jobs.start(JobKind::Explain, "Comparing the two objects".to_owned(), move |_| {
            let answer = explain::pair_at(&run.scene, &run.moment, a, b);
            move |editor: &mut Editor| editor.open.explaining.answer = Some(([a, b], answer))
        });
    }
}
