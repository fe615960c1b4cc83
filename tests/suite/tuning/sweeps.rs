use rigyard::editor::tuning::{Sweep, SweepAxis, Variant};
use rigyard::editor::tuning::{Tune, TuneAction};
use rigyard::editor::{Action, Edit};
use rigyard::examples::EXAMPLES;
use rigyard::parts::field::Value;

use super::*;
use crate::editor::*;

pub fn run(scene: &Scene, sweep: &Sweep) -> Vec<Variant> {
    let variants = sweep.variants(scene).unwrap();
    sweep.run(
        scene,
        &ShapeCache::default(),
        &variants,
        rigyard::editor::tuning::Checks::Judged,
        &Progress::default(),
    );
    variants
}

fn height_and_gravity(fall: &Fall) -> Sweep {
    let scene = fall.sketch.scene();
    let axes = vec![
        SweepAxis {
            knob: knob(&scene, &Target::Transform(vec![fall.ball]), "transform.position.y"),
            from: 2.5,
            to: 8.5,
            steps: 3,
        },
        SweepAxis { knob: knob(&scene, &fall.body(), "body.gravity_factor"), from: 0.0, to: 2.0, steps: 3 },
    ];
    Sweep { axes, measure: Measure::TimeUntil(fall.when(Happening::Touches(None))), during: Span::first(2.0) }
}

#[test]
fn a_grid_of_falls_follows_the_formula_and_each_has_the_hash_of_its_project_run_alone() {
    let fall = Fall::new();
    let variants = run(&fall.sketch.scene(), &height_and_gravity(&fall));
    assert_eq!((variants.len(), &variants[5].values[..]), (9, &[5.5, 2.0][..]));
    for variant in variants {
        let [height, factor] = variant.values[..] else { panic!("not two values") };
        match variant.measure() {
            Some(seconds) => assert_near(seconds, fall_time((height - 0.5) / factor), 2.0 * TICK),
            None => assert_eq!(factor, 0.0),
        }
        let mut alone = Fall::new().sketch;
        alone.object(fall.ball).transform.position.y = height;
        alone.object(fall.ball).parts[0] = dynamic(Dynamics { gravity_factor: factor, ..weighing(1.0) });
        let mut alone = alone.run();
        alone.timeline.seek(120);
        assert_eq!(variant.done().unwrap().state_hash, alone.timeline.frame().state_hash());
    }
}

#[test]
fn a_variant_that_is_no_valid_project_says_why_and_the_rest_run() {
    let mut fall = Fall::new();
    let limits = Some(TurnLimits::firm(-10.0, 10.0));
    fall.sketch.join(fall.ball, None, Vec3::X, JointKind::Hinge(Hinge { limits, ..Hinge::default() }));
    let scene = fall.sketch.scene();
    let joint = Target::Part(vec![fall.ball], PartRef { kind: PartKind::Joint, nth: 0 });
    let axis =
        SweepAxis { knob: knob(&scene, &joint, "joint.kind.limits.min"), from: 0.0, to: 20.0, steps: 2 };
    let variants = run(&scene, &Sweep { axes: vec![axis], ..height_and_gravity(&fall) });
    assert!(variants[0].done().is_some());
    assert_mentions(
        &variants[1].outcome.get().unwrap().as_ref().err().unwrap().to_string(),
        &["Ball", "above the max"],
    );
}

#[test]
fn every_number_of_every_example_can_be_turned_and_read_back() {
    for example in EXAMPLES {
        let scene = crate::determinism::scene_of(example);
        let mut seen = std::collections::HashSet::new();
        let targets = Target::all_in(&scene.project)
            .chain(scene.nodes.iter().flat_map(|it| Target::all_of(&it.object)));
        for knob in targets.flat_map(|it| Knob::all_of(&scene, &it)).filter(|it| seen.insert(it.key())) {
            let (mut project, old) = ((*scene.project).clone(), knob.value(&scene).unwrap_or(1.0));
            let new = if old + 1.0 <= knob.quantity.max { old + 1.0 } else { knob.quantity.min };
            knob.turn(&scene, &mut project, new).unwrap();
            assert_eq!(
                knob.value(&Scene::new(Arc::new(project), scene.models.clone())),
                Some(new),
                "{}",
                knob.key()
            );
        }
        assert!(seen.len() > 10, "{} has only {seen:?}", example.title);
    }
}

#[test]
fn two_values_of_one_gltf_node_share_its_override() {
    let mut editor = playground();
    let (scene, ramp) = (editor.scene().clone(), named(&editor, "Ramp 20°"));
    let axis = |key| SweepAxis {
        knob: knob(&scene, &Target::Transform(vec![ramp]), key),
        from: 0.25,
        to: 0.5,
        steps: 2,
    };
    let sweep = Sweep {
        axes: vec![axis("transform.position.x"), axis("transform.position.y")],
        ..height_and_gravity(&Fall::new())
    };
    for (axis, value) in [(0, 0.25), (1, 0.5)] {
        let (target, path) = (Target::Transform(vec![ramp]), "transform.position".to_owned());
        editor.apply(Edit::SetField { target, path, value: Value::Component(axis, value) });
    }
    assert_eq!(sweep.project_at(&scene, &[0.25, 0.5]).unwrap(), project_of(&editor));
}

#[test]
fn applying_a_variant_gives_its_run_and_only_other_edits_outdate_the_sweep() {
    let fall = Fall::new();
    let mut editor = editor_of(&fall.sketch.project);
    editor.apply(Tune::SetSweep(height_and_gravity(&fall)));
    editor.apply(Action::Tune(TuneAction::RunSweep));
    settle(&mut editor);
    assert_eq!(project_of(&editor), fall.sketch.project);
    editor.apply(Tune::ApplyVariant(5));
    let hash = editor.sweep_results().unwrap().variants[5].done().unwrap().state_hash;
    assert_eq!(hash_at(&mut editor, 120), hash);
    assert!(!editor.is_sweep_outdated());
    editor.apply(set_part(fall.ball, PartKind::Body, "body.linear_damping", Value::Number(1.0)));
    assert!(editor.is_sweep_outdated());
    assert_eq!(undo_all(&mut editor), 2);

    editor.apply(Edit::Delete(vec![fall.ball]));
    editor.apply(Tune::ApplyVariant(5));
    assert_mentions(&editor.take_notices().pop().unwrap().text, &["no longer has", "position.y"]);
}
