//! Checks that count the findings of an audit.

use std::sync::{Arc, Mutex, PoisonError};

use super::CheckVerdict;
use crate::analysis::Progress;
use crate::analysis::audit::{self, AuditError, AuditReport, AuditSubject, Finding, ReportExtras};
use crate::parts::{AuditSettings, Bound, Findings};
use crate::sim::Scene;

/// This many reports are kept.
const KEPT: usize = 16;

/// The last audits. They take seconds, and most edits change nothing that they depend on.
#[derive(Default)]
pub(crate) struct Audits(Mutex<Vec<Arc<AuditReport>>>);

impl Audits {
    fn of(
        &self,
        scene: &Scene,
        settings: &AuditSettings,
        progress: &Progress,
    ) -> Result<Arc<AuditReport>, AuditError> {
        let (subject, kept) =
            (AuditSubject::of(scene, settings)?, || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(known) = kept().iter().find(|report| report.subject == subject) {
            return Ok(known.clone());
        }
        let report = Arc::new(audit::run(scene, settings, ReportExtras::default(), progress)?);
        let mut kept = kept();
        kept.truncate(KEPT - 1);
        kept.insert(0, report.clone());
        Ok(report)
    }

    pub(super) fn verdict(
        &self,
        scene: &Scene,
        wanted: Findings,
        must_be: Bound,
        progress: &Progress,
    ) -> CheckVerdict {
        let settings = scene.project.audit.starting(wanted.start);
        let report = match self.of(scene, &settings, progress) {
            Ok(report) => report,
            Err(error) => {
                return CheckVerdict { passed: false, value: None, tick: None, says: error.to_string() };
            }
        };
        let counts = |it: &&Finding| {
            wanted.kind.is_none_or(|kind| kind == it.kind) && !it.is_intended(&settings.intended)
        };
        let found: Vec<_> = report.findings.iter().filter(counts).collect();
        let says = match found[..] {
            [] => "none found".to_owned(),
            [only] => format!("1 (a {} at {:.1})", only.kind.key(), only.position),
            [worst, ..] => format!("{} (first a {} at {:.1})", found.len(), worst.kind.key(), worst.position),
        };
        let value = found.len() as f32;
        CheckVerdict { passed: must_be.admits(value), value: Some(value), tick: None, says }
    }
}
