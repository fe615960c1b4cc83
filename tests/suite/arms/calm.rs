//! Limbs that are made by hand of two bones, on a body with bone colliders, while an idle sways their roots.

use std::sync::LazyLock;

use glam::{Vec3, vec3};
use rigyard::analysis::{fit, limbs::new_limb};
use rigyard::editor::Edit;
use rigyard::parts::*;
use rigyard::physics::ik::LimbStatus;
use rigyard::sim::signals::{SIGNALS, Subject};

use super::fixtures::*;
use super::judge::{Skin, some};
use crate::rigs::fixtures::INSTANCE;
use crate::support::*;

/// Our humanoid with a limb to its left wrist, from a bone so many above that.
fn by_hand(bones_above: usize, target: Vec3) -> (Figure, ObjectId) {
    static FITTED: LazyLock<Figure> = LazyLock::new(|| {
        let mut figure = Figure::plain();
        figure.edit(|scene| {
            let mut capsules = fit::bone_capsules(scene, &[INSTANCE]);
            capsules.retain(|(bone, _)| !scene.name(*bone).contains("Skirt"));
            Edit::ReplaceColliders(capsules)
        });
        figure
    });
    let (mut figure, id) = (FITTED.copy(), FITTED.sketch.project.next_id());
    figure.edit(|scene| {
        let is_joint = |name: &str| !name.contains("Twist");
        let mut lineage = scene.lineage(id_of(scene, "Hand.L")).filter(|node| is_joint(&node.object.name));
        let limb =
            new_limb(scene, lineage.nth(bones_above).unwrap().object.id, id_of(scene, "Hand.L")).unwrap();
        Edit::Add(vec![rigyard::project::Object { transform: Transform::at(target), ..limb }])
    });
    (figure, id)
}

const FROM_SHOULDER: usize = 2;
const FROM_SPINE: usize = 6;

fn pillar(figure: &mut Figure) -> ObjectId {
    figure.sketch.blockout(
        "Pillar",
        vec3(0.24, 1.0, 0.33),
        Piece::Cylinder(Round { radius: 0.08, height: 2.0 }),
    )
}

#[test]
fn a_hand_beyond_the_tip_stays_out_of_a_panel() {
    let (mut figure, _) = by_hand(FROM_SHOULDER, vec3(0.2, 1.3, 0.42));
    let panel = figure.block(vec3(0.2, 1.3, 0.55), vec3(1.0, 1.0, 0.14));
    let mut run = figure.run();
    let (skin, arm) = limb_skin(&run);
    assert_out(skin.depth_in(&mut run, (0..=120).step_by(2), &arm, &[panel]));
}

#[test]
fn an_arm_stays_out_of_its_torso_wherever_its_chain_is_rooted() {
    for root in [FROM_SHOULDER, FROM_SPINE] {
        let (figure, _) = by_hand(root, vec3(-0.2, 1.25, -0.17));
        let mut run = figure.run();
        let (skin, scene) = (Skin::of(&run, INSTANCE), &run.scene);
        let spine = scene.lineage(id_of(scene, "Neck")).skip(1).take(4).map(|node| node.object.id);
        let torso = skin.on(&run, &spine.collect::<Vec<_>>());
        let forearm = some(&skin.under(&run, figure.id("Forearm.L")), 60);
        assert_out(skin.depth_under(&mut run, (5..=65).step_by(10), &forearm, &torso));
    }
}

#[test]
fn a_blocked_arm_is_calm_while_its_idle_plays() {
    let (mut figure, limb) = by_hand(FROM_SHOULDER, vec3(0.25, 1.3, 0.46));
    pillar(&mut figure);
    figure.sketch.settings(limb).avoidance =
        Avoidance::Plan(Planning { patience: 0.5, ..Planning::default() });
    let mut run = figure.run();
    assert_calm(&mut run, limb, 70..=330);
    assert_eq!(run.limb(330, limb).status, LimbStatus::Blocked);
}

#[test]
fn a_chain_from_the_spine_that_has_arrived_round_a_pillar_does_not_pop() {
    let (mut figure, limb) = by_hand(FROM_SPINE, vec3(0.3, 1.3, 0.5));
    pillar(&mut figure);
    let mut run = figure.run();
    assert_calm(&mut run, limb, 90..=300);
    assert_close(run.tip(300, limb), vec3(0.3, 1.3, 0.5), 1e-3);
}

#[test]
fn a_whole_body_that_strains_after_what_it_cannot_reach_is_calm() {
    for target in [vec3(0.1, 2.4, 0.1), vec3(0.3, 1.1, 1.6)] {
        let mut figure = Figure::armed();
        let [left, _] = figure.arms();
        figure.aim(0, left, target);
        let mut run = figure.run();
        assert_calm(&mut run, left, 120..=240);
        assert_eq!(run.limb(240, left).status, LimbStatus::OutOfReach);
    }
}

#[test]
fn the_jerk_is_the_greatest_third_difference_of_the_joints() {
    let mut sketch = Sketch::default();
    let chain = sketch.chain("Joint", &[Vec3::ZERO, Vec3::X]);
    let limb = sketch.limb("Limb", &chain, Vec3::Y);
    sketch.settings(limb).speed_limit = Some(180.0);
    let (mut run, jerk) = (sketch.run(), SIGNALS.iter().find(|signal| signal.key == "jerk").unwrap());
    let mut at = |tick: Tick| {
        let [a, b, c, d] = [3, 2, 1, 0].map(|back| run.tip(tick - back, limb));
        let expected = (d - c * 3.0 + b * 3.0 - a).length() * 60.0_f32.powi(3);
        assert_near(
            jerk.sample(run.timeline.frame(), Subject::Limb(0)).unwrap(),
            expected,
            expected * 0.02 + 0.5,
        );
        expected
    };
    let jerks: Vec<_> = (4..60).map(&mut at).collect();
    // A point that goes round a circle at a steady rate has a jerk of its radius times that rate cubed.
    assert_near(jerks[6], std::f32::consts::PI.powi(3), 2.0);
    assert!(jerks.iter().any(|&jerk| jerk > 1000.0), "it stops dead");
}
