//! What a limb in the world avoids, what it does not, and that its run repeats.

use glam::{Vec3, vec3};
use rigyard::editor::Edit;
use rigyard::geometry::Pose;
use rigyard::parts::*;

use super::fixtures::*;
use super::limbs::{ARRIVED, BENT};
use crate::support::*;

/// The deepest that a planning limb may go into anything, in metres.
pub const GRAZE: f32 = 1e-3;
/// The shortest way to this from the rest pose leads through [`IN_THE_WAY`].
const ACROSS: Vec3 = vec3(0.0, 0.0, 1.6);
const IN_THE_WAY: Vec3 = vec3(0.9, 0.0, 0.9);

fn sweeping() -> (Sketch, Vec<ObjectId>, ObjectId) {
    let mut sketch = Sketch::default();
    let chain = sketch.chain("Joint", &BENT);
    let limb = sketch.limb("Limb", &chain, ACROSS);
    (sketch, chain, limb)
}

/// The limb arrives without touching `obstacle`, which it would hit if it did not look.
#[track_caller]
pub fn assert_reaches_round(sketch: &mut Sketch, limb: ObjectId, obstacle: ObjectId, ticks: Tick) {
    let mut run = sketch.run();
    let gap = run.least_gap(0..=ticks, limb, obstacle);
    assert!(gap > -GRAZE, "it went {} m in", -gap);
    assert_close(run.tip(ticks, limb), run.limb(ticks, limb).target, ARRIVED);
    let avoidance = std::mem::replace(&mut sketch.settings(limb).avoidance, Avoidance::Off);
    let gap = sketch.run().least_gap(0..=ticks, limb, obstacle);
    assert!(gap < -5.0 * GRAZE, "nothing was in its way: the gap was {gap} m");
    sketch.settings(limb).avoidance = avoidance;
}

#[test]
fn a_limb_avoids_the_level_and_bodies() {
    for body in [Body::Static, Body::Kinematic(Kinematics::default()), Body::Dynamic(drifting(Vec3::ZERO))] {
        let (mut sketch, _, limb) = sweeping();
        let ball = sketch.add("Ball", IN_THE_WAY, [Part::Body(body), collider(Shape::sphere(0.3))]);
        assert_reaches_round(&mut sketch, limb, ball, 180);
    }
}

#[test]
fn a_limb_passes_through_triggers_and_layers_that_it_does_not_meet() {
    let (mut sketch, _, limb) = sweeping();
    let ghosts = sketch.ghost_layer();
    sketch.add("Trigger", ACROSS, [trigger(cube(1.0))]);
    let ghost = sketch.add("Ghost", ACROSS, [collider(cube(1.0))]);
    sketch.edit_collider(ghost, |collider| collider.layer = ghosts.clone());
    assert_close(sketch.run().tip(90, limb), ACROSS, ARRIVED);
    sketch.settings(limb).layer = ghosts;
    assert!(sketch.run().least_gap(0..=90, limb, ghost) > -GRAZE);
}

#[test]
fn a_limb_avoids_its_own_rig_but_not_what_it_carries_or_is_rooted_in() {
    let (mut sketch, chain, limb) = sweeping();
    let torso = sketch.add("Torso", Vec3::ZERO, [collider(Shape::sphere(0.4))]);
    let head = sketch.add("Head", IN_THE_WAY, [collider(Shape::sphere(0.3))]);
    (sketch.object(chain[0]).parent, sketch.object(head).parent) = (Some(torso), Some(torso));
    chain[1..].iter().for_each(|&bone| sketch.object(bone).parts.push(collider(Shape::sphere(0.1))));
    assert_reaches_round(&mut sketch, limb, head, 180);
    assert!(sketch.run().limb(180, limb).least_clearance > 0.0);
}

#[test]
fn a_limb_that_stands_on_a_floor_does_not_reach_through_it() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let chain = sketch.chain("Joint", &[Vec3::ZERO, Vec3::Y, vec3(1.0, 1.0, 0.0)]);
    let limb = sketch.limb("Limb", &chain, vec3(1.0, -0.5, 0.0));
    assert!(sketch.run().tip(120, limb).y > 0.0);
}

#[test]
fn a_limb_on_a_character_moves_inside_the_characters_own_shape() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let walker = sketch.add("Walker", Vec3::ZERO, [Part::Character(Character::default())]);
    let chain = sketch.chain("Joint", &[vec3(0.4, 1.4, 0.0), vec3(0.5, 1.0, 0.0), vec3(0.5, 1.0, 0.4)]);
    let limb = sketch.limb("Limb", &chain, Vec3::Y * 1.2);
    (sketch.object(chain[0]).parent, sketch.object(limb).parent) = (Some(walker), Some(walker));
    let mut drive = Drive::default();
    drive.hold(Steer { direction: glam::Vec2::X, ..Steer::default() }, 120);
    sketch.input(0, walker, Input::Drive(drive));
    let mut run = sketch.run();
    assert_close(run.tip(100, limb), run.position(100, walker) + Vec3::Y * 1.2, ARRIVED);
}

#[test]
fn the_colliders_on_a_limb_push_bodies_that_it_does_not_avoid() {
    let (mut sketch, chain, limb) = sweeping();
    sketch.object(chain[2]).parts.push(collider(Shape::sphere(0.3)));
    (sketch.settings(limb).avoidance, sketch.settings(limb).speed_limit) = (Avoidance::Off, Some(90.0));
    let ball = sketch.body("Ball", ACROSS, Shape::sphere(0.1), drifting(Vec3::ZERO));
    assert!(sketch.run().at(120, ball).velocity.length() > 0.3);
}

/// Two limbs whose straight ways cross.
fn crossing() -> (Sketch, [ObjectId; 2]) {
    let (mut sketch, _, first) = sweeping();
    let other = sketch.chain("Other", &[vec3(0.7, -1.5, 0.7), vec3(0.8, -0.5, 0.8), vec3(0.7, 0.5, 0.7)]);
    let second = sketch.limb("Second", &other, vec3(0.6, 0.48, 0.6));
    [first, second].into_iter().for_each(|limb| sketch.settings(limb).radius = 0.1);
    (sketch, [first, second])
}

#[test]
fn two_limbs_keep_clear_of_each_other() {
    let (mut sketch, limbs) = crossing();
    let least_gap = |run: &mut Run| {
        let mut least = f32::MAX;
        for tick in 0..=240 {
            let [first, second] = limbs.map(|limb| run.links(tick, limb));
            for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
                let contact = parry3d::query::contact(&Pose::IDENTITY, a, &Pose::IDENTITY, b, 10.0);
                least = least.min(contact.unwrap().unwrap().dist);
            }
        }
        least
    };
    let mut run = sketch.run();
    assert!(least_gap(&mut run) > -GRAZE);
    assert_close(run.tip(240, limbs[0]), ACROSS, ARRIVED);
    limbs.into_iter().for_each(|limb| sketch.settings(limb).avoidance = Avoidance::Off);
    assert!(least_gap(&mut sketch.run()) < -0.02);
}

#[test]
fn a_limb_far_away_changes_nothing_for_another() {
    let (mut sketch, _, limb) = sweeping();
    sketch.add("Plate", IN_THE_WAY, [collider(Shape::cuboid(vec3(1.2, 1.0, 0.05)))]);
    let mut alone = sketch.run();
    let far = sketch.chain("Far", &BENT.map(|joint| joint + Vec3::X * 30.0));
    sketch.limb("Far limb", &far, vec3(30.0, 1.0, 1.0));
    sketch.project.objects.rotate_right(4);
    let mut together = sketch.run();
    (0..120).for_each(|tick| assert_eq!(alone.limb(tick, limb), together.limb(tick, limb)));
}

#[test]
fn a_run_with_clips_limbs_and_bone_colliders_is_the_same_after_a_rewind() {
    let mut sketch = robot_arm();
    sketch.animate(playing("Pick and place"));
    sketch.edit(Edit::ReplaceColliders(rigyard::analysis::fit::bone_capsules(&sketch.scene(), &[INSTANCE])));
    let limb = sketch.new_limb("Shoulder", "Hand");
    sketch.floor();
    sketch.add("Plate", vec3(-0.6, 0.6, 0.0), [collider(Shape::cuboid(vec3(0.04, 0.5, 0.5)))]);
    sketch.body("Ball", vec3(0.0, 1.5, 0.3), Shape::sphere(0.15), weighing(1.0));
    let targets = [vec3(-0.4, 0.6, 0.0); 40].into_iter().chain([vec3(-0.9, 0.6, 0.0)]).collect();
    sketch.input(20, limb, Input::Grab(Grab { targets, ..Grab::default() }));

    let mut run = sketch.run();
    let mut frame_at = |tick| {
        run.timeline.seek(tick);
        run.timeline.frame().clone()
    };
    let straight: Vec<_> = (0..=150).map(&mut frame_at).collect();
    for tick in [149, 75, 64, 0, 31, 150] {
        let again = frame_at(tick);
        assert_eq!(again, straight[tick as usize]);
        assert_eq!(again.state_hash(), straight[tick as usize].state_hash());
    }
}

#[test]
fn the_state_hash_sees_bones_that_carry_nothing() {
    let hash = |speed| {
        let mut sketch = robot_arm();
        sketch.animate(Animator { speed, ..playing("Grip") });
        let mut run = sketch.run();
        run.timeline.seek(10);
        run.timeline.frame().state_hash()
    };
    assert_ne!(hash(1.0), hash(1.5));
}
