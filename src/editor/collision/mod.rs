//! The collision of a whole level: its fit, its rules and its list. And the editing of one object's, by hand.

mod actions;
mod ramps;
mod shaping;

use std::sync::Arc;

use super::{Edit, Editor, JobKind};
use crate::analysis::Progress;
use crate::analysis::fit::listing::{self, FitErrors, ListedCollider};
use crate::analysis::fit::{self, FitCache, level};
use crate::parts::{Bound, Check, FitKind, FitSettings, Measure, Span};
use crate::project::Project;
use crate::sim::Scene;
pub use actions::CollisionAction;
pub use ramps::{CHARACTER_LAYER, RampFor};
pub use shaping::{Shaping, ShapingTool, surface_around, triangle_at};

#[derive(Default)]
pub(super) struct CollisionWork {
    pub shaping: Option<Shaping>,
    /// The scene that was last looked over for missing fits. A cancelled job is not started again.
    completed: Option<Arc<Scene>>,
    /// Whether the list is in view.
    pub wants_list: bool,
    listed: Option<Arc<Scene>>,
    list: Option<Arc<[ListedCollider]>>,
    errors: FitErrors,
}

/// The edit that gives a whole level lean collision, under its rules. `None` if it was cancelled.
pub fn fit_level(
    scene: &Scene,
    settings: &FitSettings,
    cache: &FitCache,
    progress: &Progress,
) -> Option<Edit> {
    let level_fit = Some(settings.clone());
    let ruled = scene.revised(Arc::new(Project { level_fit: level_fit.clone(), ..(*scene.project).clone() }));
    let fits = level::saved_fits(&ruled, cache, progress)?;
    let others =
        fit::refitted(scene, &level::beyond_rules(scene), |_| FitKind::Best, settings, cache, progress);
    let edits = vec![Edit::SetLevelFit(level_fit), Edit::SetFits(fits), Edit::ReplaceColliders(others)];
    (!progress.is_cancelled()).then_some(Edit::Many("fit level", edits))
}

/// The most collision triangles that a check allows.
pub fn budget(project: &Project) -> Option<usize> {
    project.checks.iter().find_map(|check| match (&check.measure, check.must_be) {
        (Measure::CollisionTriangles, Bound::AtMost(most)) => Some(most as usize),
        _ => None,
    })
}

/// The edit that sets or removes that check.
pub fn set_budget(scene: &Scene, most: Option<usize>) -> Edit {
    let (measure, mut checks) = (Measure::CollisionTriangles, scene.project.checks.clone());
    let at = checks.iter().position(|check| check.measure == measure);
    let new = most.map(|most| Bound::AtMost(most as f32)).map(|must_be| {
        let name = at.map_or("The collision is within its budget", |at| &checks[at].name).to_owned();
        Check { name, measure, during: Span::default(), must_be }
    });
    checks.splice(at.map_or(checks.len()..checks.len(), |at| at..at + 1), new);
    Edit::Many("set budget", vec![Edit::SetChecks(checks)])
}

impl Editor {
    /// Every collider, as it was last listed. It is kept up only while it is asked for.
    pub fn listed_colliders(&self) -> Option<&Arc<[ListedCollider]>> {
        self.open.collision.list.as_ref()
    }

    pub(crate) fn lists_colliders(&self) -> bool {
        self.open.collision.wants_list
    }

    fn fit_whole_level(&mut self) {
        let (scene, cache) = (self.scene().clone(), self.open.fitting.cache.clone());
        let settings = scene.project.level_fit.clone().unwrap_or_else(|| self.fit_settings.clone());
        self.start_job(JobKind::Fit, "Fitting the level".to_owned(), move |progress| {
            let edit = fit_level(&scene, &settings, &cache, progress);
            move |editor: &mut Editor| {
                if edit.is_some_and(|edit| editor.edit(&edit)) {
                    let [before, after] = [&*scene, editor.scene()].map(listing::collision_triangles);
                    editor.tell(format!("Fitted the level: {after} collision triangles, from {before}"));
                }
            }
        });
    }

    /// Works out the fits that rules ask for. They follow from the project, and so are no step of history.
    pub(super) fn complete_fits(&mut self) {
        let (scene, cache) = (self.scene().clone(), self.open.fitting.cache.clone());
        self.start_job(JobKind::RuleFits, "Fitting by the rules".to_owned(), move |progress| {
            let fits = level::saved_fits(&scene, &cache, progress);
            move |editor: &mut Editor| {
                let now = &editor.scene().project;
                if let Some(fits) = fits.filter(|_| {
                    (&now.rules, &now.level_fit) == (&scene.project.rules, &scene.project.level_fit)
                }) {
                    editor.open.document.amend(Project { fits, ..(**now).clone() });
                }
            }
        });
    }

    pub(super) fn sync_collision(&mut self) {
        self.sync_shaping();
        if self.open.document.in_gesture() {
            return;
        }
        let scene = self.scene().clone();
        let is_new = |seen: &mut Option<Arc<Scene>>| {
            seen.replace(scene.clone()).is_none_or(|old| !Arc::ptr_eq(&old, &scene))
        };
        if is_new(&mut self.open.collision.completed) {
            match level::pending(&scene).next() {
                Some(_) => self.complete_fits(),
                None => self.open.jobs.cancel(JobKind::RuleFits),
            }
        }
        let is_due = self.open.collision.wants_list && !self.open.jobs.is_running(JobKind::ListColliders);
        if is_due && is_new(&mut self.open.collision.listed) {
            let mut errors = std::mem::take(&mut self.open.collision.errors);
            self.start_job(JobKind::ListColliders, "Measuring colliders".to_owned(), move |progress| {
                let list = listing::list(&scene, &mut errors, progress).map(Arc::from);
                move |editor: &mut Editor| {
                    (editor.open.collision.list, editor.open.collision.errors) = (list, errors)
                }
            });
        }
    }
}
