//! Fitting colliders, and measuring the fit.

use std::sync::Arc;

use super::{Edit, Editor, JobKind};
use crate::analysis::fit::{self, FitCache, FitReport};
use crate::parts::field::Section;
use crate::parts::{Collider, FitKind, FitSettings, ObjectId, Shape};
use crate::sim::SceneNode;

#[derive(Default)]
pub(crate) struct Fitting {
    pub(super) cache: FitCache,
    /// What was last sent to be measured.
    measured: Option<MeasuredColliders>,
    report: Option<(ObjectId, Arc<FitReport>)>,
}

/// All that a report depends on.
#[derive(PartialEq)]
struct MeasuredColliders {
    object: ObjectId,
    mesh: u64,
    colliders: Vec<Collider>,
    solids: Vec<u64>,
}

impl Fitting {
    /// How well the colliders of the one selected object fit its mesh.
    pub(crate) fn report(&self, object: ObjectId) -> Option<&FitReport> {
        self.report.as_ref().filter(|(of, _)| *of == object).map(|(_, report)| &**report)
    }
}

impl Editor {
    /// What the next fit will use.
    pub fn fit_settings(&self) -> &FitSettings {
        &self.fit_settings
    }

    pub(super) fn fit(&mut self, objects: Vec<ObjectId>, kind: FitKind) {
        let (scene, settings) = (self.scene().clone(), self.fit_settings.clone());
        let cache = self.open.fitting.cache.clone();
        self.open.jobs.start(JobKind::Fit, "Fitting colliders".to_owned(), move |progress| {
            let fitted = fit::colliders(&scene, &objects, kind, &settings, &cache, progress);
            |editor: &mut Editor| editor.replace_colliders(fitted)
        });
    }

    pub(super) fn fit_bones(&mut self) {
        let (scene, objects) = (self.scene().clone(), self.selection().to_vec());
        self.open.jobs.start(JobKind::Fit, "Fitting capsules".to_owned(), move |_| {
            let fitted = fit::bone_capsules(&scene, &objects);
            |editor: &mut Editor| editor.replace_colliders(fitted)
        });
    }

    /// By the kind of fit that each had.
    pub(super) fn fit_again(&mut self, objects: Vec<ObjectId>) {
        let (scene, settings) = (self.scene().clone(), self.fit_settings.clone());
        let cache = self.open.fitting.cache.clone();
        self.open.jobs.start(JobKind::Fit, "Fitting colliders".to_owned(), move |progress| {
            let nodes: Vec<_> = objects.iter().filter_map(|&id| scene.node(id)).collect();
            let kind = |node: &SceneNode| {
                node.object.colliders().find_map(|it| it.fit).map_or(FitKind::Best, |it| it.kind)
            };
            let fitted = fit::refitted(&scene, &nodes, kind, &settings, &cache, progress);
            |editor: &mut Editor| editor.replace_colliders(fitted)
        });
    }

    fn replace_colliders(&mut self, fitted: Vec<(ObjectId, Vec<Collider>)>) {
        let summary = summary(&fitted);
        if self.edit(&Edit::ReplaceColliders(fitted)) {
            self.tell(summary);
        }
    }

    pub(super) fn set_fit_settings(&mut self, mut settings: FitSettings) {
        let mut faults = Vec::new();
        settings.fields(&mut |field, slot| {
            faults.extend(slot.check(field.quantity).err().map(|why| format!("{} {why}", field.path())));
        });
        match faults.pop() {
            Some(fault) => self.complain(fault),
            None => self.fit_settings = settings,
        }
    }

    /// Keeps the report in step with the selection.
    pub(super) fn measure_fit(&mut self) {
        let scene = self.scene().clone();
        let colliders_of = |node: &SceneNode| {
            let colliders: Vec<_> = node.object.colliders().filter(|it| !it.trigger).cloned().collect();
            let solids =
                scene.def.colliders[node.colliders.clone()].iter().map(|it| it.solid.key()).collect();
            let mesh = node.art()?.key();
            let fitted = colliders.iter().any(|collider| collider.shape != Shape::Mesh);
            fitted.then_some(MeasuredColliders { object: node.object.id, mesh, colliders, solids })
        };
        let measured = self.sole_selection().and_then(colliders_of);
        // A drag would cancel each measurement before it ended.
        let is_busy = self.open.document.in_gesture() && self.open.jobs.is_running(JobKind::MeasureFit);
        if is_busy || measured == self.open.fitting.measured {
            return;
        }
        let object = measured.as_ref().map(|measured| measured.object);
        self.open.fitting.report.take_if(|(of, _)| Some(*of) != object);
        match object {
            Some(object) => {
                self.open.jobs.start(JobKind::MeasureFit, "Measuring the fit".to_owned(), move |progress| {
                    let report =
                        fit::report(&scene, object, progress).map(|report| (object, Arc::new(report)));
                    |editor: &mut Editor| editor.open.fitting.report = report
                })
            }
            None => self.open.jobs.cancel(JobKind::MeasureFit),
        }
        self.open.fitting.measured = measured;
    }
}

/// Such as "Fitted 1 × mesh, 16 × sphere".
fn summary(fitted: &[(ObjectId, Vec<Collider>)]) -> String {
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    for collider in fitted.iter().flat_map(|(_, colliders)| colliders) {
        *counts.entry(fit::listing::shape_name(&collider.shape).to_lowercase()).or_default() += 1;
    }
    let counts: Vec<_> = counts.iter().map(|(shape, count)| format!("{count} × {shape}")).collect();
    if counts.is_empty() {
        "There was nothing to fit. An object with no collider is fitted only when it is selected alone"
            .to_owned()
    } else if fitted.iter().flat_map(|(_, colliders)| colliders).all(|it| it.shape == Shape::Mesh) {
        format!("Fitted {}: the collider is the drawn triangles", counts.join(", "))
    } else {
        format!("Fitted {}", counts.join(", "))
    }
}
