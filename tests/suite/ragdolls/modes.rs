//! Animated, powered and limp, and the changes between them.

use glam::Vec3;
use rigyard::parts::*;
use rigyard::physics::{RagdollStatus, World};

use super::fixtures::*;
use super::judge::angle_from_clip;
use crate::counting::allocations_in;
use crate::support::*;

fn push(impulse: Vec3) -> Input {
    Input::Push(Push { impulse, off_centre: None })
}

/// The most that any bone's step changes from one tick to the next, in metres.
fn pop(run: &mut Run, ticks: std::ops::Range<Tick>) -> f32 {
    let frames: Vec<_> = ticks.map(|tick| run.frame(tick)).collect();
    let jerks = frames.windows(3).flat_map(|three| {
        (0..three[0].rigs.bones().len()).map(|bone| {
            let [a, b, c] = [0, 1, 2].map(|nth| three[nth].rigs.bones()[bone].translation);
            (a - b * 2.0 + c).length()
        })
    });
    jerks.fold(0.0, f32::max)
}

#[test]
fn animated_it_leaves_the_clip_exactly_as_it_is() {
    let mut plain = bare(&repository("assets/humanoid.glb"), 1.0);
    let (mut with, mut without) = (doll().playing("Run").run(), plain.playing("Run").run());
    assert_eq!(with.frame(37).rigs.bones(), without.frame(37).rigs.bones());
}

#[test]
fn powered_it_is_within_five_degrees_of_a_walk() {
    for (angle, what) in [
        (angle_from_clip(doll().walking(1.4), 120), "walking"),
        (angle_from_clip(doll().playing("Walk"), 90), "in place"),
    ] {
        assert!(angle < 5.0, "{what}: {angle}°");
    }
}

#[test]
fn powered_it_gives_way_to_a_hit_by_its_strength_and_recovers() {
    let hit = |strength: f32| {
        let mut sketch = doll();
        let head = bone(&sketch.scene(), |rig| rig.head);
        // It is animated until the very tick of the hit.
        sketch.playing("Idle").switch(10, DOLL, RagdollMode::Powered(Power { strength, held_up: true }));
        sketch.input(10, head, push(Vec3::NEG_Z * 15.0));
        let mut run = sketch.run();
        let most = (10..40).map(|tick| run.doll(tick).clip_distance).fold(0.0, f32::max);
        assert!(run.doll(100).clip_angle < 2.0, "{:?}", run.doll(100));
        most
    };
    let [usual, strong] = [1.0, 9.0].map(hit);
    assert!(usual > 0.04 && strong < usual * 0.7, "{usual} {strong}");
}

#[test]
fn a_held_ragdoll_answers_as_a_critically_damped_spring() {
    let mut sketch = doll();
    sketch.object(DOLL).transform.position.y = 2.0;
    let run = sketch.tune_doll(|it| (it.mode, it.frequency) = (POWERED, 1.0)).run();
    let (cooked, members) = (run.timeline.world().cooked(), &run.scene.def.ragdolls[0].members);
    for member in members {
        sketch.input(0, cooked.def.bodies[member.body.0].object, push(Vec3::Y * cooked.mass(member.body)));
    }
    let (mut run, hips) = (sketch.run(), bone(&run.scene, |rig| rig.hips));
    for tick in [5, 10, 20, 40] {
        let seconds = tick as f32 / 60.0;
        let expected = seconds * (-std::f32::consts::TAU * seconds).exp();
        assert_near(run.bone_at(tick, hips).y - run.bone_at(0, hips).y, expected, 0.008);
    }
}

#[test]
fn going_limp_keeps_each_bodys_velocity() {
    let mut sketch = doll();
    // In the air, so that nothing else changes them.
    sketch.object(DOLL).transform.position.y = 5.0;
    sketch.project.settings.gravity = Vec3::ZERO;
    sketch.playing("Run").tune_doll(|it| (it.joint_friction, it.joint_damping) = (0.0, 0.0));
    let route =
        Route { waypoints: vec![Vec3::Z * 30.0], speed: 3.0, wait: 0.0, ease: false, ..Route::default() };
    sketch.object(DOLL).parts.push(Part::Body(Body::Kinematic(Kinematics {
        route: Some(route),
        turn: None,
        parked: false,
    })));
    let mut run = sketch.switch(25, DOLL, RagdollMode::Limp).run();
    let scene = sketch.scene();
    for bone in [bone(&scene, |rig| rig.head), left(&scene, LimbKind::Leg, 1), left(&scene, LimbKind::Arm, 1)]
    {
        let [a, b, c] = [24, 25, 26].map(|tick| run.bone_at(tick, bone) * 60.0);
        assert_close(c - b, b - a, 0.15 * (b - a).length());
    }
}

#[test]
fn from_a_bone_down_only_that_limb_goes_limp() {
    let mut sketch = doll();
    let mut clip = sketch.playing("Run").run();
    let [upper, lower] = [0, 1].map(|nth| left(&clip.scene, LimbKind::Arm, nth));
    let mut run = sketch.switch(10, upper, RagdollMode::Limp).run();
    for still in [left(&clip.scene, LimbKind::Leg, 1), bone(&clip.scene, |rig| rig.head)] {
        assert_close(run.bone_at(70, still), clip.bone_at(70, still), 1e-4);
    }
    assert_close(run.bone_at(70, upper), clip.bone_at(70, upper), 0.005);
    assert!((40..70).any(|tick| run.bone_at(tick, lower).distance(clip.bone_at(tick, lower)) > 0.08));
}

#[test]
fn it_blends_back_with_no_pop_from_the_floor_and_from_mid_fall() {
    let mut clip = doll().playing("Walk").run();
    for (tick, mode) in [(150, RagdollMode::Animated), (30, RagdollMode::Animated), (150, POWERED)] {
        let mut run =
            doll().playing("Walk").switch(10, DOLL, RagdollMode::Limp).switch(tick, DOLL, mode).run();
        assert!(run.doll(tick).clip_distance > 0.2);
        // Later on, a powered one drags its heels over the floor.
        let judged = if mode == POWERED { 10 } else { 45 };
        // Easing 2 m in 0.6 s changes a step by 9 mm, and the walk has steps of its own.
        let (popped, own) = (pop(&mut run, tick - 1..tick + judged), pop(&mut clip, 0..60));
        assert!(popped < own + 0.02, "{tick} {mode:?}: {popped} against {own}");
        assert!(run.doll(tick + 70).clip_angle < 5.0);
        if mode == RagdollMode::Animated {
            assert_eq!(run.frame(tick + 40).rigs.bones(), clip.frame(tick + 40).rigs.bones());
        }
    }
}

#[test]
fn its_weight_shows_a_share_of_the_fall() {
    let drop = |weight: f32| {
        let mut sketch = doll();
        sketch.input(0, DOLL, Input::SetRagdoll(SetRagdoll { mode: RagdollMode::Limp, weight, fade: 0.0 }));
        let (mut run, hips) = (sketch.run(), bone(&sketch.scene(), |rig| rig.hips));
        run.bone_at(40, hips) - run.bone_at(0, hips)
    };
    assert_close(drop(0.0), Vec3::ZERO, 1e-5);
    assert_close(drop(0.5), drop(1.0) * 0.5, 1e-3);
}

#[test]
fn its_character_gets_up_where_it_fell() {
    let mut sketch = doll();
    let hips = bone(&sketch.walking(1.4).scene(), |rig| rig.hips);
    sketch.switch(10, DOLL, RagdollMode::Limp).input(
        12,
        hips,
        Input::Teleport(Teleport::to(Vec3::new(20.0, 1.2, 0.0))),
    );
    let mut run = sketch.switch(130, DOLL, RagdollMode::Animated).run();
    let lay = run.bone_at(130, hips);
    assert!(lay.x > 18.0 && run.position(130, DOLL).x < 4.0);
    assert_close(run.position(131, DOLL), lay.with_y(0.0), 0.1);
    assert_close(run.bone_at(131, hips), lay, 0.02);
}

#[test]
fn a_powered_ragdoll_goes_along_when_its_character_is_teleported_or_disabled() {
    let mut sketch = doll();
    sketch.walking(1.4).switch(0, DOLL, POWERED);
    let turned = Some(Turned { rotation: Vec3::Y * 20.0 });
    sketch.input(20, DOLL, Input::Teleport(Teleport { to: Vec3::X * 15.0, turned }));
    sketch.input(50, DOLL, Input::Disable);
    sketch.switch(55, DOLL, RagdollMode::Limp).switch(56, DOLL, POWERED).input(60, DOLL, Input::Enable);
    let mut run = sketch.run();
    assert!((20..50).chain(90..100).all(|tick| run.doll(tick).clip_distance < 0.1));
    assert_eq!(run.timeline.recording().incidents().len(), 0);
}

#[test]
fn a_rewind_gives_the_same_hash_across_each_change_of_mode() {
    let mut sketch = doll();
    let arm = left(&sketch.walking(1.4).scene(), LimbKind::Arm, 0);
    let falling = RagdollMode::Powered(Power { strength: 0.5, held_up: false });
    sketch.switch(7, arm, RagdollMode::Limp).switch(29, DOLL, POWERED).switch(45, DOLL, falling);
    let mut run = sketch.switch(60, DOLL, RagdollMode::Limp).switch(91, DOLL, RagdollMode::Animated).run();
    let straight: Vec<_> =
        (0..=135).map(|tick| (run.frame(tick).state_hash(), run.doll(tick).status)).collect();
    for tick in [92, 61, 46, 31, 8, 135] {
        assert_eq!(run.frame(tick).state_hash(), straight[tick as usize].0, "at {tick}");
    }
    let mut statuses: Vec<_> = straight.into_iter().map(|it| it.1).collect();
    statuses.dedup();
    use RagdollStatus::*;
    assert_eq!(statuses, [Animated, Powered, Blending, Limp, Blending, Animated]);
}

/// Rapier itself allocates when a joint changes, as an awake ragdoll's do in every tick. It also grows its lists of
/// changed bodies anew, four times a tick for an animated one.
#[test]
fn the_stage_allocates_nothing_in_a_steady_tick() {
    for (mode, lists) in [(RagdollMode::Animated, 4), (RagdollMode::Limp, 0)] {
        let run = doll().playing("Idle").tune_doll(|it| it.mode = mode).run();
        let mut world = World::new(run.timeline.world().cooked().clone());
        (0..300).for_each(|_| world.step(&[]));
        let (cooked, mut bare) = (world.cooked().clone(), world.rigid());
        (0..3).for_each(|_| bare.step_bare(&cooked));
        let ours = allocations_in(|| (0..20).for_each(|_| world.step(&[])));
        let rapiers = allocations_in(|| (0..20).for_each(|_| bare.step_bare(&cooked)));
        assert!(ours <= rapiers + lists * 20, "{mode:?}: {ours} against {rapiers}");
    }
}
