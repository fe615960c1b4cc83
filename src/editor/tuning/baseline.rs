//! An earlier version of the project, run beside the present one.

use std::sync::Arc;

use crate::analysis::compare::{self, Difference, Parting};
use crate::editor::playback::{Playback, Role};
use crate::editor::{Edit, Editor, JobKind, Run, Staging};
use crate::parts::Tick;
use crate::project::Project;
use crate::sim::{Models, Scene};

#[derive(Clone, Copy, Debug)]
pub enum Parted {
    Looking,
    At(Parting),
    /// The runs are alike up to this tick, and were compared no farther.
    NotBy(Tick),
}

pub struct Baseline {
    pub(crate) scene: Arc<Scene>,
    pub(crate) run: Option<Arc<Run>>,
    pub differences: Vec<Difference>,
    pub parted: Parted,
    playback: Playback,
    /// The scene that the differences and the parting are of.
    against: Arc<Scene>,
    /// Its own tick for the time of the frame that is shown.
    tick: Tick,
}

impl Baseline {
    /// Its scene at the playhead's time, or as near as its run has got.
    pub fn staging(&self) -> Option<Staging<'_>> {
        let run = self.run.as_deref()?;
        let exact = Some(&*run.moment.frame).filter(|frame| frame.tick == self.tick);
        let frame = exact.or(run.recording.frame_near(self.tick)).unwrap_or(&run.moment.frame);
        Some(Staging { scene: &self.scene, run: Some(run), frame: Some(frame), set_aside: None })
    }

    fn is_settled(&self) -> bool {
        let is_shown = |newest: Arc<Run>| self.run.as_ref().is_some_and(|run| Arc::ptr_eq(run, &newest));
        self.playback.is_idle() && self.playback.read().1.is_none_or(is_shown)
    }
}

impl Editor {
    pub fn baseline(&self) -> Option<&Baseline> {
        self.open.tuning.baseline.as_ref()
    }

    pub(in crate::editor) fn is_baseline_settled(&self) -> bool {
        self.baseline().is_none_or(Baseline::is_settled)
    }

    pub(super) fn pin_baseline(&mut self) {
        let pinned = Project {
            baseline: None,
            checks: Vec::new(),
            breaks: Vec::new(),
            exports: Vec::new(),
            ..Project::clone(&self.scene().project)
        };
        self.edit(&Edit::SetBaseline(Some(Arc::new(pinned))));
    }

    /// Starts the run of the baseline that the project has, after a pin, an undo or an opening.
    fn load_baseline(&mut self) {
        let (present, saved) = (self.scene().clone(), self.scene().project.baseline.clone());
        if self.baseline().map(|it| Arc::as_ptr(&it.scene.project)) == saved.as_ref().map(Arc::as_ptr) {
            return;
        }
        self.open.jobs.cancel(JobKind::Compare);
        let scene = |project: Arc<Project>| {
            // It may show a model that the project has since dropped.
            let is_loaded = project
                .sources
                .iter()
                .all(|it| present.project.sources.iter().any(|own| own.path == it.path));
            Arc::new(if is_loaded {
                present.revised(project)
            } else {
                Scene::new(project.clone(), Models::of(&project))
            })
        };
        self.open.tuning.baseline = saved.map(scene).map(|scene| Baseline {
            playback: Playback::new(scene.clone(), Role::Baseline, self.waker.clone()),
            against: scene.clone(),
            scene,
            run: None,
            differences: Vec::new(),
            parted: Parted::Looking,
            tick: 0,
        });
    }

    pub(super) fn clear_baseline(&mut self) {
        self.edit(&Edit::SetBaseline(None));
    }

    pub(super) fn restore_baseline(&mut self) {
        if let Some(project) = self.baseline().map(|it| it.scene.project.clone()) {
            self.edit(&Edit::Many("restore the baseline", vec![Edit::Become(project)]));
        }
    }

    pub(super) fn go_to_parting(&mut self) {
        if let Some(Parted::At(parting)) = self.baseline().map(|it| it.parted) {
            self.pause_at(parting.tick);
            self.open.document.select(vec![parting.object]);
        }
    }

    pub(super) fn follow_baseline(&mut self) {
        self.load_baseline();
        if self.open.tuning.baseline.is_none() {
            return;
        }
        let (scene, last, run) = (self.scene().clone(), self.last_tick(), self.current_run().cloned());
        let shown = self.run().map_or(0, |run| run.moment.frame.tick);
        let Some(baseline) = &mut self.open.tuning.baseline else { return };
        let own = |tick| baseline.scene.def.settings.tick_at(scene.def.settings.seconds(tick));
        baseline.tick = own(shown);
        baseline.playback.follow(baseline.tick, own(last));
        baseline.run = baseline.playback.read().1;

        if !Arc::ptr_eq(&baseline.against, &scene) {
            if !baseline.against.runs_like(&scene) {
                baseline.parted = Parted::Looking;
                self.open.jobs.cancel(JobKind::Compare);
            }
            baseline.differences = compare::differences(&baseline.scene, &scene);
            baseline.against = scene;
        }
        let is_due = match baseline.parted {
            Parted::Looking => !self.open.document.in_gesture(),
            Parted::NotBy(tick) => tick < last && !self.open.transport.playing,
            Parted::At(_) => false,
        };
        if let Some((old, new)) = baseline.run.clone().zip(run)
            && is_due
            && !self.open.jobs.is_running(JobKind::Compare)
        {
            self.open.jobs.start(
                JobKind::Compare,
                "Comparing with the baseline".to_owned(),
                move |progress| {
                    let runs = [&old, &new].map(|run| (&*run.scene, run.moment.world.cooked()));
                    let parted =
                        compare::parting(runs, last, progress).map_or(Parted::NotBy(last), Parted::At);
                    move |editor: &mut Editor| {
                        editor.open.tuning.baseline.iter_mut().for_each(|it| it.parted = parted)
                    }
                },
            );
        }
    }
}
