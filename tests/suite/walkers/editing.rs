//! Making walkers from rigs, mirroring their edits, and what is said when they are wrong.

use rigyard::editor::handles::{Drag, Handle, handles};
use rigyard::editor::walkers::LegAnswer;
use rigyard::editor::{Action, Edit, Editor, Intent};
use rigyard::parts::field::Value;
use rigyard::project::{Project, SourcePath, from_ron, to_ron};

use super::*;
use crate::editor::*;
use crate::problems::problems_of;

/// One of our models on a floor, selected.
pub fn rig(file: &str) -> Project {
    let mut sketch =
        Sketch { project: Project::of_model(SourcePath::file(&repository(&format!("assets/{file}")))) };
    sketch.floor();
    sketch.project
}

fn proposing(file: &str) -> Editor {
    let mut editor = editor_of(&rig(file));
    editor.apply(Intent::Select(vec![WALKER]));
    editor.apply(Action::MakeWalker);
    editor
}

fn hexapod() -> Editor {
    let mut editor = editor_of(&on_floor(Template::Hexapod).project);
    editor.apply(Intent::Select(vec![WALKER]));
    editor
}

#[test]
fn the_scarabs_legs_are_proposed_and_not_its_feelers_and_one_step_makes_it_walk() {
    let mut editor = proposing("scarab.glb");
    let before = project_of(&editor);
    let roots = editor.proposal().unwrap().legs.iter().map(|leg| editor.scene().name(leg.bones[0]));
    let expected = ["L", "R"].map(|side| ["Front", "Middle", "Rear"].map(|it| format!("{it} thigh.{side}")));
    assert_eq!(roots.collect::<Vec<_>>(), expected.concat());
    editor.apply(Intent::AnswerLegs(LegAnswer::Accept));
    assert!(editor.proposal().is_none());
    let mut sketch = Sketch { project: project_of(&editor) };
    assert_eq!(from_ron(&to_ron(&sketch.project)).unwrap(), sketch.project);
    sketch.send(&[(Vec2::Y, 120)]);
    let walk = sketch.walk(120);
    assert!(walk.def().legs.len() == 6 && walk.end().z > 2.0);
    walk.assert_sound();
    assert_eq!((undo_all(&mut editor), project_of(&editor)), (1, before));
}

#[test]
fn legs_can_be_left_out_and_a_proposal_follows_the_rigs_scale() {
    let mut editor = proposing("scarab.glb");
    let reach = editor.proposal().unwrap().legs[0].reach();
    [1, 4]
        .into_iter()
        .for_each(|leg| editor.apply(Intent::AnswerLegs(LegAnswer::Want { leg, wanted: false })));
    editor.apply(Edit::SetTransforms(vec![(
        WALKER,
        Transform { scale: Vec3::splat(0.5), ..Transform::default() },
    )]));
    assert_near(editor.proposal().unwrap().legs[0].reach(), reach * 0.5, 1e-3);
    editor.apply(Intent::AnswerLegs(LegAnswer::Accept));
    let mut sketch = Sketch { project: project_of(&editor) };
    sketch.send(&[(Vec2::Y, 120)]);
    let walk = sketch.walk(120);
    assert!(walk.def().legs.len() == 4 && walk.end().z > 1.0);
    assert_near(walk.def().size(), reach * 0.5, 0.01);
    walk.assert_sound();

    editor.apply(Action::MakeWalker);
    editor.apply(Intent::AnswerLegs(LegAnswer::Accept));
    assert_eq!(editor.scene().def.limbs.len(), 6, "the new legs replace the old");
}

#[test]
fn a_rig_with_no_legs_is_refused_in_words() {
    let mut editor = proposing("arm.glb");
    assert!(editor.proposal().is_none());
    assert_mentions(&editor.take_notices().pop().unwrap().text, &["no pair of legs", "face +Z"]);
    assert_mentions(hexapod().why_disabled(Action::MakeWalker).unwrap(), &["skinned model"]);
}

#[test]
fn a_dragged_resting_spot_takes_the_foot_along_and_its_twin_too_unless_that_is_off() {
    for mirror in [true, false] {
        let mut editor = hexapod();
        editor.apply(set_part(WALKER, PartKind::Walker, "walker.mirror", Value::Flag(mirror)));
        let twin = editor.scene().def.walkers[0].legs[3].spot;
        let all = handles(&editor.staging(), editor.sole_selection().unwrap());
        let spot = all.iter().find(|handle| handle.label == Handle::RESTING_SPOT).unwrap();
        let to = vec3(0.5, 0.0, 0.8);
        editor.apply(spot.dragged(Drag { to, symmetric: false, snap: None }).0);
        let walk = Sketch { project: project_of(&editor) }.walk(0);
        assert_close(walk.tip(0, 0).with_y(0.0), to, 1e-3);
        assert_close(walk.tip(0, 3).with_y(0.0), if mirror { to.with_x(-to.x) } else { twin }, 1e-3);
    }
}

#[test]
fn edits_to_a_legs_limb_joints_and_phase_are_mirrored() {
    let mut editor = hexapod();
    let [left, right, knee, other_knee] =
        ["Left front leg", "Right front leg", "Knee L1", "Knee R1"].map(|name| named(&editor, name));
    editor.apply(set_part(left, PartKind::Limb, "limb.pole.at", Value::Vector(vec3(0.3, 1.0, 0.2))));
    editor.apply(set_part(left, PartKind::Leg, "leg.phase", Value::Number(0.7)));
    editor.apply(set_part(knee, PartKind::Bone, "bone.joint.axis", Value::Vector(vec3(0.6, 0.0, -0.8))));
    let object = |id| &editor.scene().node(id).unwrap().object;
    let limb = object(right).limb().unwrap();
    assert_eq!((limb.pole.clone(), limb.tip), (Some(Pole { at: vec3(-0.3, 1.0, 0.2) }), Some(other_knee)));
    assert_eq!(object(right).leg().unwrap().phase, 0.2);
    let BoneJoint::Hinge(hinge) = &object(other_knee).bone().unwrap().joint else { panic!("no hinge") };
    assert_close(hinge.axis, vec3(0.6, 0.0, 0.8), 1e-4);
    assert_eq!(undo_all(&mut editor), 3);
}

#[test]
fn a_copy_of_a_walker_walks_on_its_own_legs() {
    let mut editor = editor_of(&super::course::course());
    editor.apply(Edit::Duplicate(vec![WALKER]));
    let def = &editor.scene().def;
    let carriers = |nth: usize| {
        def.walkers[nth].legs.iter().map(|leg| def.rigs.bones[def.limbs[leg.limb].root().0].carrier)
    };
    assert!((0..2).all(|nth| carriers(nth).eq([Some(def.walkers[nth].body); 6])));
}

#[test]
fn a_walker_that_cannot_walk_as_meant_is_a_problem_that_says_how_to_mend_it() {
    let said = |spoil: fn(&mut Sketch, ObjectId), words: &[&str]| {
        let mut sketch = on_floor(Template::Biped);
        let leg = id_of(&sketch.scene(), "Left leg");
        spoil(&mut sketch, leg);
        let problems = problems_of(&mut sketch.run(), 30);
        assert_mentions(&problems.iter().map(|it| &*it.text).collect::<String>(), words);
    };
    said(
        |sketch, _| sketch.object(WALKER).parts.retain(|it| it.character().is_none()),
        &["needs a character part"],
    );
    said(
        |sketch, leg| sketch.object(leg).parts.truncate(1),
        &["\"Left leg\"", "needs a limb", "two or more"],
    );
    said(|sketch, leg| sketch.object(leg).parent = None, &["not under a walker"]);
    said(
        |sketch, leg| sketch.object(leg).transform.position.x = 3.0,
        &["resting spot of \"Left leg\"", "move the spot in"],
    );
    said(|sketch, _| sketch.mover().speed = 9.0, &["9 m/s", "lengthen"]);
}

#[test]
fn settings_at_the_ends_of_their_ranges_leave_every_bone_finite() {
    let least = Walker {
        step_height: 0.0,
        step_time: 0.02,
        lead: 0.0,
        search: 0.0,
        smoothing: 0.02,
        ride_height: -20.0,
        step_length: 0.02,
        ..Walker::default()
    };
    let most = Walker {
        step_length: 20.0,
        step_time: 10.0,
        lead: 2.0,
        search: 1.0,
        ride_height: 20.0,
        acceleration: 1e4,
        ..Walker::default()
    };
    for (gait, speed) in [(least.clone(), 0.0), (least, 50.0), (most, 50.0)] {
        let mut sketch = on_floor(Template::Quadruped);
        (*sketch.gait(), sketch.mover().speed) = (gait, speed);
        sketch.send(&[(Vec2::X, 40)]);
        let walk = sketch.walk(60);
        assert!((0..=60).all(|tick| (0..4).all(|leg| walk.tip(tick, leg).is_finite())));
    }
}

#[test]
fn a_walker_of_format_1_still_walks_as_it_walked() {
    let walk = Walk::of(open(&repository("tests/formats/walker-1.ron")), 240);
    assert_close(walk.end(), Vec3::Z, 0.06);
    assert_near(walk.tip(240, 0).y, 0.07, 1e-3);
    assert_near(walk.report(240).body_height, 0.75, 1e-3);
    assert_eq!(walk.def().legs.iter().map(|leg| leg.phase).collect::<Vec<_>>(), [0.1, 0.6]);
}

#[test]
fn a_sweep_of_one_leg_turns_the_opposite_leg_too() {
    use rigyard::analysis::knob::Knob;
    use rigyard::editor::tuning::{Sweep, SweepAxis};
    let editor = hexapod();
    let (scene, [left, right]) =
        (editor.scene(), ["Left front leg", "Right front leg"].map(|it| named(&editor, it)));
    let leg = rigyard::project::Target::Part(vec![left], PartRef { kind: PartKind::Leg, nth: 0 });
    let knob = Knob::all_of(scene, &leg).into_iter().find(|it| it.key() == "leg.phase").unwrap();
    let sweep = Sweep {
        axes: vec![SweepAxis { knob, from: 0.6, to: 0.7, steps: 2 }],
        measure: Measure::Mean(Trace { object: WALKER, signal: "speed".to_owned() }),
        during: Span::first(1.0),
    };
    let varied = scene.revised(sweep.project_at(scene, &[0.7]).unwrap().into());
    assert_eq!([left, right].map(|it| varied.node(it).unwrap().object.leg().unwrap().phase), [0.7, 0.2]);
}
