//! Plays findings in the whole simulation, which knows nothing of the audit.

use std::sync::Arc;

use glam::Vec3Swizzles;
use rigyard::analysis::Progress;
use rigyard::analysis::audit::{self, AuditError, AuditReport, Finding, ReportExtras};
use rigyard::parts::*;
use rigyard::physics::Footing;
use rigyard::sim::Scene;

use crate::support::*;

pub fn try_audit(scene: &Scene) -> Result<AuditReport, AuditError> {
    audit::run(scene, &scene.project.audit, ReportExtras { maps: true, paths: true }, &Progress::default())
}

pub fn audit(scene: &Scene) -> AuditReport {
    try_audit(scene).unwrap()
}

pub fn listed(report: &AuditReport) -> Vec<String> {
    report.findings.iter().map(|it| format!("{} {:.2} {}", it.kind.key(), it.position, it.text)).collect()
}

#[track_caller]
pub fn assert_sound(scene: &Scene) {
    assert_eq!(listed(&audit(scene)), [""; 0]);
}

/// The audit's only finding.
#[track_caller]
pub fn only(report: &AuditReport, kind: FindingKind) -> &Finding {
    let kinds: Vec<_> = report.findings.iter().map(|finding| finding.kind).collect();
    assert_eq!(kinds, [kind], "{:#?}", listed(report));
    &report.findings[0]
}

pub fn blocked(scene: &Scene, findings: &[Finding]) -> Scene {
    let mut sketch = Sketch { project: (*scene.project).clone() };
    for finding in findings {
        let first = sketch.project.next_id().0;
        for object in finding.mend(scene, &Progress::default()).objects {
            let (id, parent) =
                (ObjectId(object.id.0 + first), object.parent.map(|it| ObjectId(it.0 + first)));
            sketch.project.objects.push(Arc::new(rigyard::project::Object { id, parent, ..object }));
        }
    }
    sketch.project.validate().unwrap();
    Scene::new(Arc::new(sketch.project), scene.models.clone())
}

pub fn assert_reproduces(scene: &Scene, report: &AuditReport, finding: &Finding) {
    let (project, player) = finding.replay.staged_in(scene, &report.subject.character);
    project.validate().unwrap();
    let mut run = Run::of(Scene::new(Arc::new(project), scene.models.clone()));

    let (end, what) = (finding.replay.drive.ticks(), format!("{} at {}", finding.text, finding.position));
    let path: Vec<_> = (0..=end).map(|tick| run.position(tick, player)).collect();
    let (last, body) = (path[end as usize], run.timeline.world().cooked().body_of(player).unwrap());
    let state = run.timeline.frame().characters.iter().find(|it| it.0 == body).unwrap().1;
    let there = path[finding.replay.tick as usize];
    assert!(finding.points.iter().any(|point| point.xz().distance(there.xz()) < 1.0), "{what}: {there}");
    match finding.kind {
        FindingKind::Unreachable | FindingKind::DeadEnd => {
            assert!(path[0].distance(report.start.feet) < 0.1, "{what}")
        }
        FindingKind::Leak => assert!(last.y < scene.bounds.min.y - 1.0, "{what}: ends at {last}"),
        FindingKind::Trap => {
            let is_in = |feet: &glam::Vec3| finding.points.iter().any(|point| point.distance(*feet) < 0.7);
            assert!(!is_in(&path[0]) && is_in(&last), "{what}: from {} to {last}", path[0]);
        }
        FindingKind::Snag => {
            assert_eq!(state.footing, Footing::Grounded, "{what}");
            assert!(state.wanted_speed > 4.0 && state.actual_speed < 0.5, "{what}: {state:?}");
        }
        FindingKind::Crack => {
            assert_eq!(state.footing, Footing::Grounded, "{what}");
            let marble = run.position(90, ObjectId(player.0 + 1));
            assert!(marble.y < finding.position.y - 1.0, "{what}: the marble is at {marble}");
        }
    }
}
