//! Finding, correcting and using the roles of bones.

use glam::{Affine3A, Quat, Vec3, vec3};
use proptest::prelude::*;
use rigyard::analysis::fit;
use rigyard::analysis::rig::{Anatomy, JointRange, LimbPick, Pick, RigError, missing};
use rigyard::editor::Edit;
use rigyard::parts::*;
use rigyard::project::{Project, SourcePath};
use rigyard::sim::Scene;

use super::fixtures::*;
use super::generated::*;
use crate::cli::rigyard;
use crate::support::*;

fn role_of(scene: &Scene, rig: &Rig, bone: &str) -> String {
    rig.role(id_of(scene, bone)).map_or(String::new(), |role| rig.role_name(role))
}

fn assert_found(built: &BuiltRig, quarter_turns: u8, unit: f32, seed: u64) {
    let turn = Quat::from_rotation_y(f32::from(quarter_turns) * std::f32::consts::FRAC_PI_2);
    let placed =
        Affine3A::from_scale_rotation_translation(Vec3::splat(unit), turn, vec3(3.0, 0.0, -2.0) * unit);
    let (_folder, mut sketch) = built.file(placed, seed).sketch();
    sketch.object(INSTANCE).transform.rotation = Vec3::Y * 30.0;
    let scene = sketch.scene();
    let anatomy = Anatomy::of(&scene, INSTANCE).unwrap();
    let found: Vec<_> =
        (0..built.0.len()).map(|it| role_of(&scene, &anatomy.roles, &format!("j{it}"))).collect();
    assert_eq!(found, built.0.iter().map(|bone| bone.role.clone()).collect::<Vec<_>>());
    assert_close(anatomy.front, Quat::from_rotation_y(30_f32.to_radians()) * turn * Vec3::Z, 1e-3);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_biped_with_no_names_gets_its_roles_from_its_shape(
        (legs, arms, droop, spine) in (0.5_f32..1.1, 0.45_f32..0.7, 0.0_f32..60.0, 1_usize..5),
        (clavicles, twists, flat) in any::<(bool, bool, bool)>(),
        (turns, unit, seed) in (0_u8..4, prop::sample::select(vec![0.01_f32, 1.0, 100.0]), any::<u64>()),
    ) {
        assert_found(&BuiltRig::biped(Build { legs, arms, droop, spine, clavicles, twists, flat }), turns, unit, seed);
    }

    #[test]
    fn so_does_a_quadruped(length in 0.7_f32..1.6, legs in 0.45_f32..1.0, turns in 0_u8..4, seed: u64) {
        assert_found(&BuiltRig::quadruped(length, legs), turns, 1.0, seed);
    }
}

/// Whether a direction is inside a range's cone.
fn allows(range: JointRange, direction: Vec3) -> bool {
    let JointRange::Ball { centre, wide, swing, .. } = range else { panic!("{range:?}") };
    let (angle, round) =
        (centre.angle_between(direction), direction.dot(centre.cross(wide)).atan2(direction.dot(wide)));
    (angle.to_degrees() * round.cos() / swing[0]).hypot(angle.to_degrees() * round.sin() / swing[1]) <= 1.0
}

#[test]
fn anatomical_limits_are_those_of_a_body_whatever_pose_it_was_modelled_in() {
    for droop in [0.0, 55.0] {
        let built = BuiltRig::biped(Build { droop, ..PLAIN });
        let (_folder, sketch) = built.file(Affine3A::IDENTITY, 1).sketch();
        let scene = sketch.scene();
        let anatomy = Anatomy::of(&scene, INSTANCE).unwrap();
        let bone = |role: &str| id_of(&scene, &built.name_of(role));
        let forward = |degrees: f32| Quat::from_rotation_x(-degrees.to_radians()) * Vec3::NEG_Y;
        for (side, out) in [("Left", Vec3::X), ("Right", Vec3::NEG_X)] {
            let range = |part: &str| anatomy.range(bone(&format!("{side} {part}"))).unwrap();
            let (hip, shoulder) = (range("leg: upper"), range("arm: upper"));
            assert!(allows(hip, forward(100.0)) && allows(hip, forward(-25.0)));
            assert!(!allows(hip, forward(-60.0)) && !allows(hip, (Vec3::NEG_Y - out).normalize()));
            assert!([Vec3::NEG_Y, Vec3::Z, out, forward(-30.0)].into_iter().all(|it| allows(shoulder, it)));
            assert!(!allows(shoulder, Vec3::NEG_Z) && !allows(shoulder, -out));
            for (part, flexes) in [("leg: lower", Vec3::NEG_Z), ("arm: lower", Vec3::Z)] {
                let JointRange::Hinge { axis, min, max } = range(part) else { panic!() };
                let id = bone(&format!("{side} {part}"));
                let bent =
                    Quat::from_axis_angle(axis, 1.5) * (anatomy.tip(id) - anatomy.joint(id)).normalize();
                assert!(bent.dot(flexes) > 0.95 && min > -10.0 && (135.0..=145.0).contains(&max), "{part}");
            }
        }
    }
}

fn humanoid() -> Sketch {
    Sketch { project: Project::of_model(SourcePath::Embedded("humanoid.glb".into())) }
}

#[test]
fn limits_from_the_clips_hold_a_run_as_it_is_played_and_little_more() {
    let mut sketch = humanoid();
    let found = Anatomy::of(&sketch.scene(), INSTANCE).unwrap().roles;
    assert_eq!(missing(&found), [""; 0]);
    sketch.edit(Edit::AddPart {
        objects: vec![INSTANCE],
        part: Part::Rig(Rig { limits: RigLimits::FromClips, ..found }),
    });
    sketch.animate(playing("Run"));
    let mut run = sketch.run();
    let anatomy = Anatomy::of(&run.scene, INSTANCE).unwrap();
    let [thigh, shin] = ["Thigh.L", "Shin.L"].map(|name| anatomy.range(id_of(&run.scene, name)).unwrap());
    let mut most_bent = 0.0_f32;
    for tick in 0..60 {
        let [hip, knee, ankle] = ["Thigh.L", "Shin.L", "Foot.L"].map(|name| run.joint(tick, name));
        let rest = run.scene.node(id_of(&run.scene, "Hips")).unwrap().world_from_object;
        assert!(allows(
            thigh,
            (rest * run.bone(tick, "Hips").inverse()).transform_vector3(knee - hip).normalize()
        ));
        most_bent = most_bent.max((knee - hip).angle_between(ankle - knee).to_degrees());
    }
    let JointRange::Hinge { max, .. } = shin else { panic!() };
    assert!((most_bent - 6.0..most_bent + 6.0).contains(&max), "{max} against {most_bent}");
    assert!(!allows(thigh, vec3(0.6, -0.8, 0.0)), "no clip lifts the leg aside");
}

#[test]
fn what_is_missing_is_named_and_can_be_picked_by_hand() {
    let (_folder, mut sketch) = tube().sketch();
    let found = Anatomy::of(&sketch.scene(), INSTANCE).unwrap().roles;
    assert_eq!(missing(&found), ["arms", "legs"]);
    let scene = sketch.scene();
    let [top, middle, end] = ["Bone 0", "Bone 1", "Bone 2"].map(|name| sketch.id(name));
    let picks = [
        (Pick::NewLimb(LimbKind::Arm, Side::Left), end),
        (Pick::Limb(0, LimbPick::Segment), middle),
        (Pick::Nothing, top),
    ];
    let rig = picks.into_iter().fold(found, |rig, (pick, bone)| pick.given(&scene, &rig, bone));
    assert_eq!(rig.limbs[0].segments, [middle, end]);
    assert_eq!(missing(&rig), ["hips", "head", "right arm to match a left one", "legs"]);
    sketch.edit(Edit::AddPart { objects: vec![INSTANCE], part: Part::Rig(rig.clone()) });
    sketch.assert_problem(&["has no hips"]);
    assert!(matches!(Anatomy::of(&sketch.scene(), INSTANCE), Err(RigError::NoHips(_))));
    sketch.edit(Edit::AddPart {
        objects: vec![INSTANCE],
        part: Part::Rig(Pick::Hips.given(&scene, &rig, top)),
    });
    sketch.assert_no_problem();
    assert_eq!(Anatomy::of(&sketch.scene(), end).unwrap().parent_role(middle), Some(top));
    sketch.edit(Edit::Delete(vec![end]));
    assert_eq!(Anatomy::of(&sketch.scene(), INSTANCE).unwrap().roles.limbs[0].segments, [middle]);
}

#[test]
fn bone_capsules_leave_out_fingers_and_twist_bones_but_cover_their_skin() {
    let built = BuiltRig::biped(Build { twists: true, ..PLAIN });
    let (_folder, mut sketch) = built.file(Affine3A::IDENTITY, 2).sketch();
    sketch.edit(Edit::ReplaceColliders(fit::bone_capsules(&sketch.scene(), &[INSTANCE])));
    let scene = sketch.scene();
    let joints = built.0.iter().filter(|bone| !matches!(&*bone.role, "" | "Twist"));
    assert_eq!(scene.def.colliders.len(), joints.count());
    for (role, length) in [("Left arm: hand", 0.14), ("Left arm: upper", PLAIN.arms * 0.52)] {
        let bone = scene.node(sketch.id(&built.name_of(role))).unwrap();
        let Shape::Capsule(Round { height, .. }) = bone.object.colliders().next().unwrap().shape else {
            panic!()
        };
        assert_near(height, length, 0.02);
    }
}

#[test]
fn the_rig_command_saves_roles_and_replaces_other_work_only_when_forced() {
    let (folder, _) = BuiltRig::quadruped(1.0, 0.6).file(Affine3A::IDENTITY, 3).file();
    let rig = |more: &[&str]| {
        rigyard(folder.path(), &[&["rig", "level.glb", "--add", "walker", "-o", "out.ron"], more].concat())
    };
    rig(&["--object", "horse"]).assert_refused(&["\"horse\"", "\"level\""]);
    let json = rig(&["--object", "level", "--json"]).json();
    assert_eq!(json["roles"][0], serde_json::json!({"bone": "j0", "role": "Hips"}));
    assert_eq!(open(&folder.path().join("out.ron")).def.walkers[0].legs.len(), 4);
    std::fs::write(folder.path().join("out.ron"), "(version: 1)").unwrap();
    rig(&["--object", "level"]).assert_refused(&["--force"]);
    rig(&["--object", "level", "--force", "--json"]).json();
}

/// Each rig's trunk from hips to head, and its first limb of each kind, as their authors named them.
#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_corpus_has_the_roles_that_its_names_give() {
    type NamedRoles<'a> = &'a [(&'a str, &'a str)];
    let rigs: [(&str, usize, NamedRoles); 11] = [
        (
            "characters/mesh2motion_human_male.glb",
            4,
            &[("pelvis", "Hips"), ("clavicle_r", "Right arm: shoulder"), ("ball_l", "Left leg: toe")],
        ),
        (
            "characters/quaternius_human/AnimationLibrary_Godot_Standard.gltf",
            4,
            &[("DEF-neck", "Neck 1"), ("DEF-hand.L", "Left arm: hand")],
        ),
        (
            "characters/rigify_human.glb",
            4,
            &[("DEF-thigh.L.001", "Twist"), ("DEF-shin.L", "Left leg: lower"), ("DEF-spine.006", "Head")],
        ),
        (
            "characters/rigify_human_def.glb",
            4,
            &[("DEF-forearm.R.001", "Twist"), ("DEF-forearm.R", "Right arm: lower")],
        ),
        (
            "characters/mesh2motion_horse.glb",
            4,
            &[
                ("front_scapula_l", "Left front leg: girdle"),
                ("back_leg_foot_r", "Right rear leg: foot"),
                ("tail_1", "Tail 1"),
            ],
        ),
        (
            "characters/mesh2motion_dragon.glb",
            6,
            &[
                ("wing_1_l", "Left wing: upper"),
                ("back_leg_l", "Left rear leg: upper"),
                ("front_foot_r", "Right front leg: foot"),
            ],
        ),
        (
            "characters/mesh2motion_spider.glb",
            8,
            &[("leg_a_1_l", "Left leg 1: upper"), ("leg_d_2_r", "Right leg 4: lower")],
        ),
        (
            "rigs/Fox.glb",
            4,
            &[("b_Hip_01", "Hips"), ("b_LeftHand_011", "Left front leg: foot"), ("b_Head_05", "Head")],
        ),
        ("rigs/gdquest_beetle_bot.glb", 6, &[("middle_lower_leg.L", "Left middle leg: lower")]),
        (
            "rigs/kaykit_knight.glb",
            4,
            &[("upperarm.l", "Left arm: upper"), ("foot.r", "Right leg: foot"), ("kneeIK.l", "")],
        ),
        (
            "rigs/kenney_soldier/character-soldier.glb",
            4,
            &[("arm-left", "Left arm: upper"), ("leg-right", "Right leg: upper")],
        ),
    ];
    for (file, limbs, roles) in rigs {
        let scene = open(&crate::corpus::corpus().join(file));
        let rig = Anatomy::of(&scene, INSTANCE).unwrap().roles;
        assert_eq!((rig.limbs.len(), missing(&rig)), (limbs, Vec::new()), "{file}");
        roles.iter().for_each(|(bone, role)| assert_eq!(role_of(&scene, &rig, bone), *role, "{file}"));
    }
}
