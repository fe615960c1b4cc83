//! Checks that count the findings of a ragdoll's drop test.

use super::CheckVerdict;
use crate::analysis::Progress;
use crate::analysis::ragdoll::drop_test;
use crate::parts::{Bound, ObjectId};
use crate::sim::Scene;

pub(super) fn verdict(scene: &Scene, ragdoll: ObjectId, must_be: Bound, progress: &Progress) -> CheckVerdict {
    let report = match drop_test::run(scene, ragdoll, progress) {
        Ok(Some(report)) => report,
        failed => {
            return CheckVerdict {
                passed: false,
                value: None,
                tick: None,
                says: failed.err().unwrap_or_default(),
            };
        }
    };
    let findings = report.findings();
    let says = match findings.first() {
        None => format!("none in {} throws", report.throws.len()),
        Some(first) => format!("{} (first: {})", findings.len(), first.worst.describe(scene)),
    };
    let value = findings.len() as f32;
    CheckVerdict { passed: must_be.admits(value), value: Some(value), tick: None, says }
}
