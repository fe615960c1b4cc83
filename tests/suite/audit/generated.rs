//! Properties of the audit over generated buildings.

use glam::vec2;
use proptest::prelude::*;
use rigyard::analysis::audit::StartReason;

use super::buildings::{Fault, Plan, STOREY};
use super::judge::*;
use crate::support::*;

/// `RIGYARD_AUDIT_CASES` asks for more buildings of each kind.
fn cases(usual: u32) -> ProptestConfig {
    let cases = std::env::var("RIGYARD_AUDIT_CASES").map_or(usual, |count| count.parse().unwrap());
    ProptestConfig { max_shrink_iters: 0, ..seeded(cases) }
}

fn plans(fault: Option<Fault>) -> impl Strategy<Value = Plan> {
    let shell = (8.0..10.0_f32, 8.0..10.0_f32, prop::collection::vec(any::<bool>(), 1..=2), 0.0..360.0_f32);
    let flaw = (-1.0..1.0_f32, -1.0..1.0_f32, 0.0..360.0_f32, 0.0..1.0_f32);
    (shell, flaw).prop_map(move |((width, depth, ramps, turn), (x, z, angle, variant))| Plan {
        size: vec2(width, depth),
        ramps,
        turn,
        fault,
        spot: vec2(x, z),
        angle,
        variant,
    })
}

fn is_found_alone_and_mended(plan: &Plan) {
    let scene = plan.build().scene();
    let report = audit(&scene);
    let finding = only(&report, plan.fault.unwrap().kind());
    assert_close(finding.position, plan.fault_position(), 1.0);
    assert_reproduces(&scene, &report, finding);
    assert!(finding.replay.drive.ticks() < 8 * 60, "the take lasts {} ticks", finding.replay.drive.ticks());
    assert_sound(&blocked(&scene, &report.findings));
}

proptest! {
    #![proptest_config(cases(3))]

    #[test]
    fn a_sealed_building_has_no_findings_and_every_storey_is_reached(plan in plans(None)) {
        let mut sketch = plan.build();
        sketch.project.audit.start = None;
        let report = audit(&sketch.scene());
        prop_assert_eq!(listed(&report), [""; 0]);
        prop_assert_eq!(report.start.reason, StartReason::LargestFloor);
        let maps = report.maps.unwrap();
        let top = plan.ramps.len() as f32 * STOREY;
        assert_near(maps.reachable.bounds().min.y, 0.0, 0.2);
        assert_near(maps.reachable.bounds().max.y, top, 0.2);
        // Only the roof is cut off.
        prop_assert!(maps.cut_off.bounds().min.y > top + STOREY, "{:?}", maps.cut_off.bounds());
    }
}

proptest! {
    #![proptest_config(cases(2))]

    #[test]
    fn a_hole_is_one_leak(plan in plans(Some(Fault::Hole))) {
        is_found_alone_and_mended(&plan);
    }

    #[test]
    fn a_gap_in_a_wall_is_one_leak(plan in plans(Some(Fault::Breach))) {
        is_found_alone_and_mended(&plan);
    }

    #[test]
    fn a_pit_is_one_trap(plan in plans(Some(Fault::Pit))) {
        is_found_alone_and_mended(&plan);
    }

    #[test]
    fn a_lip_is_one_snag(plan in plans(Some(Fault::Lip))) {
        is_found_alone_and_mended(&plan);
    }

    #[test]
    fn an_unseen_post_is_one_snag(plan in plans(Some(Fault::Stray))) {
        is_found_alone_and_mended(&plan);
    }

    #[test]
    fn a_slit_is_one_crack(plan in plans(Some(Fault::Slit))) {
        is_found_alone_and_mended(&plan);
    }
}
