//! Tries a limb on targets in the background, without touching the run: where it would settle, and
//! what it can reach.

use std::sync::Arc;

use glam::Vec3;

use crate::analysis::reach;
use crate::editor::{Editor, JobKind, Overlay, Run, Staging};
use crate::parts::{Input, LimbTarget, ObjectId, TargetObject};
use crate::physics::Frame;
use crate::physics::ik::LimbStatus;
use crate::sim::Moment;

type LimbTargets = Vec<(ObjectId, Vec3)>;

#[derive(Default)]
pub(crate) struct Trials {
    previewed: Option<(Arc<Moment>, LimbTargets)>,
    /// A frame, and the run that it was made from.
    preview: Option<(Arc<Run>, Arc<Frame>)>,
    mapped: Option<(Arc<Moment>, ObjectId)>,
    reach: Vec<(Vec3, LimbStatus)>,
}

impl Editor {
    pub fn staging(&self) -> Staging<'_> {
        let shown = self.open.trials.preview.as_ref().map(|(run, frame)| (&**run, &**frame));
        let shown = shown.or(self.open.run.as_deref().map(|run| (run, &*run.moment.frame)));
        Staging {
            scene: self.scene(),
            run: shown.map(|it| it.0),
            frame: shown.map(|it| it.1),
            set_aside: self.set_aside().map(|it| &**it),
        }
    }

    /// Whether a limb is shown as it will settle, and not as it is at the playhead.
    pub(crate) fn is_previewing(&self) -> bool {
        self.open.trials.preview.is_some()
    }

    /// For the selected limb, while that overlay is on.
    pub fn reach_map(&self) -> &[(Vec3, LimbStatus)] {
        &self.open.trials.reach
    }

    /// The limbs that the selection steers, and where their targets are in the newest scene. A limb
    /// has had no time to move at the start, and the run lags behind a drag.
    fn targets_to_preview(&self) -> LimbTargets {
        let wanted = !self.open.transport.playing
            && (self.open.transport.playhead == 0 || self.open.document.in_gesture());
        let (scene, staging) = (self.scene(), self.staging());
        let target = |limb: &crate::physics::LimbDef| {
            let aim = match limb.settings.target {
                LimbTarget::Object(TargetObject { object: Some(other) }) => other,
                LimbTarget::Path(_) if self.open.transport.playhead > 0 => return None,
                LimbTarget::Clip => return None,
                _ => limb.object,
            };
            // A leg goes where its walker sends it, and stands there from the start.
            let steered = (self.selected_limb() == Some(limb.object) || self.selection().contains(&aim))
                && !scene.def.is_leg(limb.object)
                && staging.has(limb.object)
                && !self.has_been_aimed(limb.object);
            Some((limb.object, staging.origin(scene.node(aim).filter(|_| steered)?)))
        };
        scene.def.limbs.iter().filter(|_| wanted).filter_map(target).collect()
    }

    /// Whether a game has taken a limb's target away from where the scene has it.
    fn has_been_aimed(&self, limb: ObjectId) -> bool {
        let mut takes =
            self.scene().project.takes.iter().filter(|take| take.start < self.open.transport.playhead);
        takes.any(|take| take.object == limb && matches!(take.input, Input::Aim(_)))
    }

    pub(in crate::editor) fn try_limbs(&mut self) {
        self.preview_limbs();
        self.map_reach();
    }

    fn preview_limbs(&mut self) {
        let targets = self.targets_to_preview();
        let Some(run) = self.open.run.clone().filter(|_| !targets.is_empty()) else {
            self.open.jobs.cancel(JobKind::Preview);
            return (self.open.trials.previewed, self.open.trials.preview) = (None, None);
        };
        let asked = self.open.trials.previewed.as_ref();
        let known =
            asked.is_some_and(|(moment, asked)| Arc::ptr_eq(moment, &run.moment) && *asked == targets);
        if !known && !self.open.jobs.is_running(JobKind::Preview) {
            self.open.trials.previewed = Some((run.moment.clone(), targets.clone()));
            self.open.jobs.start(JobKind::Preview, "Posing the limb".to_owned(), move |_| {
                let frame = run.moment.preview_limbs(&targets);
                |editor: &mut Editor| editor.open.trials.preview = frame.map(|frame| (run, frame))
            });
        }
    }

    fn map_reach(&mut self) {
        let Some(limb) = self.selected_limb().filter(|_| self.view.shows(Overlay::Reach)) else {
            self.open.jobs.cancel(JobKind::Reach);
            return (self.open.trials.mapped, self.open.trials.reach) = (None, Vec::new());
        };
        let at_rest = self.is_caught_up() && !self.open.transport.playing && !self.open.document.in_gesture();
        let Some(run) = self.open.run.clone().filter(|_| at_rest) else { return };
        if !self
            .open
            .trials
            .mapped
            .as_ref()
            .is_some_and(|(moment, of)| Arc::ptr_eq(moment, &run.moment) && *of == limb)
        {
            self.open.trials.mapped = Some((run.moment.clone(), limb));
            self.open.jobs.start(JobKind::Reach, "Mapping the reach".to_owned(), move |progress| {
                let map = reach::map(&run.scene, &run.moment, limb, progress);
                |editor: &mut Editor| editor.open.trials.reach = map
            });
        }
    }
}
