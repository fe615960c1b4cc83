//! Project files: what is written, what is refused, and what survives a failure.

use rigyard::project::Prefab;
use std::io;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::TestRng;
use rigyard::examples::EXAMPLES;
use rigyard::parts::field::{Section, Slot, Value, rows};
use rigyard::parts::quantity::Quantity;
use rigyard::parts::*;
use rigyard::project::{
    Look, Object, Override, Parent, Project, ProjectFile, SourcePath, from_ron, has_comments, to_ron,
    write_atomically,
};

use crate::support::*;

pub fn opened(text: impl AsRef<[u8]>) -> Result<Project, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ron");
    std::fs::write(&path, text).unwrap();
    ProjectFile::open(&path).map(|file| file.project).map_err(|error| error.to_string())
}

fn files_in(folder: &Path) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_write_that_fails_after_any_byte_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let old = ProjectFile::save(&Project::default(), &folder.path().join("a.ron")).unwrap();
    let mut sketch = Sketch::default();
    sketch.floor();
    let new = to_ron(&sketch.project);
    for length in 0..=new.len() {
        let failed = write_atomically(&old.path, |file| {
            file.write_all(&new.as_bytes()[..length])?;
            file.flush()?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(failed.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(std::fs::read_to_string(&old.path).unwrap(), old.text);
        assert_eq!(files_in(folder.path()), 1);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_the_system_cuts_short_is_reported_and_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ron");
    std::fs::write(&path, "(version: 1)").unwrap();
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 0; exec \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_rigyard"),
        "new",
        "--force",
    ]);
    limited.arg(repository("assets/crate.glb")).arg("-o").arg(&path);
    crate::cli::Outcome::of(&mut limited).assert_refused(&["cannot write", "a.ron"]);
    assert_eq!(
        (std::fs::read_to_string(&path).unwrap().as_str(), files_in(folder.path())),
        ("(version: 1)", 1)
    );
}

#[cfg(unix)]
#[test]
fn a_save_goes_through_a_link_keeps_permissions_and_respects_read_only() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.ron"), folder.path().join("link.ron"));
    std::fs::write(&real, "old").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    let saved = ProjectFile::save(&Project::default(), &link).unwrap();
    assert!(link.is_symlink() && std::fs::read_to_string(&real).unwrap() == saved.text);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o440)).unwrap();
    assert_mentions(&ProjectFile::save(&Project::default(), &link).unwrap_err().to_string(), &["read-only"]);
}

#[test]
fn a_change_on_disk_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let file = ProjectFile::save(&Project::default(), &folder.path().join("a.ron")).unwrap();
    assert!(!file.changed_on_disk());
    std::fs::write(&file.path, file.text.replace("Default", "DEFAULT")).unwrap();
    assert!(file.changed_on_disk());
}

#[test]
fn saving_an_example_writes_its_assets_and_spares_files_of_the_same_name() {
    let folder = tempfile::tempdir().unwrap();
    let theirs = folder.path().join("assets/yard.glb");
    std::fs::create_dir(folder.path().join("assets")).unwrap();
    std::fs::write(&theirs, "mine").unwrap();
    let file = ProjectFile::save(&EXAMPLES[0].project(), &folder.path().join("a.ron")).unwrap();
    assert_eq!(open(&file.path).triangles(), crate::determinism::scene_of(&EXAMPLES[0]).triangles());
    assert_eq!(std::fs::read_to_string(theirs).unwrap(), "mine");
}

#[test]
fn a_broken_file_gets_its_line_column_and_cause() {
    let object = |body: &str| {
        format!("(\n  version: 1,\n  objects: [\n    (id: 1, name: \"Ball\",\n     {body}),\n  ],\n)")
    };
    let cases: [(String, &[&str]); 12] = [
        (object("hiden: true"), &["a.ron:5:6:", "hiden", "hidden"]),
        (object("hidden: 3"), &["a.ron:5:", "boolean"]),
        (object("parts: [Colider()]"), &["a.ron:5:14:", "Colider"]),
        (object("parent: 9"), &["a.ron:5:6:", "\"Ball\"", "no object has that id"]),
        (object("parent: 1"), &["a.ron:5:6:", "circle"]),
        (object("look: Painted(colour: \"red\")"), &["a.ron:5:", "\"red\" is not a colour"]),
        (object("parts: [Collider(material: \"Jelly\")]"), &["a.ron:5:23:", "\"Jelly\"", "no such material"]),
        (
            object("parts: [Collider(margin: 0.1),\nCollider(margin: -0.1)]"),
            &["a.ron:6:10:", "collider.margin is -0.1"],
        ),
        ("(version: 1,\n<<<<<<< HEAD\n)".into(), &["a.ron:2:1:", "merge conflict"]),
        ("(\nversion: 7, novelty: [1])".into(), &["a.ron:2:1:", "format 7", "update Rigyard"]),
        ("(version: 1,\n objects: [".into(), &["a.ron:2:"]),
        (String::new(), &["a.ron:1:1:", "empty"]),
    ];
    for (text, words) in cases {
        assert_mentions(&opened(text).unwrap_err(), words);
    }
}

#[test]
fn a_file_from_another_editor_opens() {
    let text = "// Café\n(\n\tversion: 1,\n\tobjects: [(id: 1, name: \"Café // bar\")] /* one */\n)\n";
    let expected = opened(text).unwrap();
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let variants: [Vec<u8>; 5] = [
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for variant in variants {
        assert_eq!(opened(variant), Ok(expected.clone()));
    }
    assert!(has_comments(text) && !has_comments(&to_ron(&expected)));
    assert_mentions(
        &opened(b"(version: 1,\nobjects: [(id: 1, name: \"Caf\xe9\")])").unwrap_err(),
        &["line 2", "UTF-8"],
    );
}

fn number(rng: &mut TestRng, quantity: Quantity) -> f32 {
    let size = [0.0, 1e-4, 1.0, 100.0, 1e9][rng.random_range(0..5)];
    (rng.random_range(-1.0..1.0_f32) * size).clamp(quantity.min, quantity.max)
}

/// Sets about half of a section's fields to valid values at random.
fn scrambled<S: Section>(rng: &mut TestRng, mut section: S) -> S {
    section.fields(&mut |field, slot| {
        if rng.random() && !matches!(slot, Slot::Choice(_)) {
            return;
        }
        let mut vector = || Vec3::from_array([(); 3].map(|()| number(rng, field.quantity)));
        match slot {
            Slot::Vector(value) => *value = vector(),
            Slot::Points(points) => *points = vec![vector(), vector()],
            Slot::Cloud(cloud) => *cloud = [vector()].into(),
            Slot::Clouds(clouds) => *clouds = vec![[vector(), vector()].into(), [].into()],
            Slot::Number(value) => *value = vector().x,
            Slot::MaybeNumber(value) => *value = Some(vector().x),
            Slot::Count(count) => *count = vector().x as u32,
            Slot::Choice(choice) => choice.choose(rng.random_range(0..choice.options().len())),
            Slot::Flag(flag) => *flag = !*flag,
            Slot::Axes(axes) => *axes = rng.random(),
            Slot::Colour(colour) => colour.0 = rng.random(),
            Slot::Material(name) if field.name != "name" => *name = "Ice".into(),
            Slot::Layer(name) if field.name != "name" => *name = "Ghosts".into(),
            Slot::Layers(names) => names.push("Ghosts".into()),
            Slot::Object(id) => *id = Some(ObjectId(1)),
            _ => {}
        }
    });
    section
}

fn random_part(rng: &mut TestRng) -> Part {
    let kind = PartKind::ALL[rng.random_range(0..PartKind::ALL.len())];
    Some(scrambled(rng, kind.blank())).filter(|part| part.check_whole().is_ok()).unwrap_or(kind.blank())
}

/// With what [`scrambled`] refers to.
fn library(level: &Path) -> Sketch {
    let mut sketch = Sketch { project: Project::of_model(SourcePath::file(level)) };
    sketch.ghost_layer();
    sketch.project.materials.extend(Material::presets());
    sketch
}

fn random_project(rng: &mut TestRng, names: &[String], level: &Path) -> Project {
    let mut project = library(level).project;
    project.settings = scrambled(rng, project.settings);
    project.materials[0] = scrambled(rng, project.materials[0].clone());
    project.sources[0].scale = number(rng, quantity::UNIT_SCALE);
    let source = project.sources[0].id;
    for (index, name) in names.iter().enumerate() {
        let id = project.next_id();
        let looks = [
            None,
            Some(Look::Node { source, node: name.as_str().into() }),
            Some(Look::Blockout(scrambled(rng, Blockout::default()))),
            Some(Look::Painted(scrambled(rng, Painted::default()))),
        ];
        let object = Object {
            parent: rng.random::<bool>().then(|| ObjectId(rng.random_range(1..id.0))),
            transform: scrambled(rng, Transform::default()),
            hidden: rng.random(),
            look: looks[rng.random_range(0..4)].clone(),
            parts: rng.random_bool(0.9).then(|| random_part(rng)).into_iter().collect(),
            ..Object::new(id, name)
        };
        if rng.random_bool(0.7) {
            project.objects.push(Arc::new(object));
        } else {
            let base = Object {
                parent: Some(ObjectId(1)),
                parts: vec![collider(Shape::Mesh)],
                ..Object::new(id, "")
            };
            let mut change = Override::between(&base, &object, ObjectId(1), format!("{name}#{index}").into());
            change.deleted = change.parent == Some(Parent::Root) && rng.random();
            project.overrides.push(Arc::new(change));
        }
        let take = Take { object: id, start: rng.random(), input: Input::default() };
        let mut take = scrambled(rng, take);
        if matches!(take.input, Input::Spawn(_) | Input::Despawn) {
            take.object = InstanceId(index as u32 + 1).root();
        }
        if take.input == Input::Despawn {
            project.takes.push(Take { start: 0, input: Input::Spawn(Spawn::default()), ..take });
        }
        project.takes.push(take);
    }
    let (objects, overrides) = (project.objects.clone(), project.overrides.clone());
    project.prefabs.push(Arc::new(Prefab { name: PrefabName::default(), objects, overrides }));
    project
}

fn rng() -> impl Strategy<Value = TestRng> {
    Just(()).prop_perturb(|(), rng| rng)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn save_then_load_is_the_identity_and_saving_again_changes_no_byte(mut rng in rng(), names in prop::collection::vec("(?s).{0,8}", 0..8)) {
        let folder = tempfile::tempdir().unwrap();
        let project = random_project(&mut rng, &names, &folder.path().join("art/the level.glb"));
        let saved = ProjectFile::save(&project, &folder.path().join("a.ron")).unwrap();
        let loaded = ProjectFile::open(&saved.path).unwrap();
        prop_assert_eq!(&loaded.project, &project);
        prop_assert!(!has_comments(&saved.text));
        ProjectFile::save(&loaded.project, &saved.path).unwrap();
        prop_assert_eq!(std::fs::read_to_string(&saved.path).unwrap(), saved.text);
    }

    #[test]
    fn any_number_that_is_not_finite_or_out_of_range_is_refused_with_its_object_and_field(mut rng in rng()) {
        let part = random_part(&mut rng);
        for row in rows(&part) {
            for bad in [f32::NAN, f32::INFINITY, (row.quantity.min - 1.0) * if row.quantity.min < 0.0 { 2.0 } else { 1.0 }] {
                let value = match row.value {
                    Value::Number(_) => Value::Number(bad),
                    Value::MaybeNumber(_) => Value::MaybeNumber(Some(bad)),
                    Value::Vector(_) => Value::Component(1, bad),
                    Value::Cloud(_) => Value::Cloud([Vec3::splat(bad)].into()),
                    Value::Points(_) => Value::Points(vec![Vec3::splat(bad)]),
                    _ => continue,
                };
                let (mut sketch, mut spoilt) = (library(Path::new("level.glb")), part.clone());
                spoilt.set(&row.path, &value).unwrap();
                sketch.add("Victim", Vec3::ZERO, [spoilt]);
                let invalid = from_ron(&to_ron(&sketch.project)).unwrap().validate().unwrap_err();
                assert_mentions(&invalid.to_string(), &["\"Victim\"", &row.path]);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn no_valid_project_panics_the_simulation_or_leaves_a_number_that_is_not_finite(mut rng in rng()) {
        let mut project = random_project(&mut rng, &vec![String::new(); 6], &repository("assets/crate.glb"));
        project.settings.substeps = project.settings.substeps.min(4);
        project.takes.iter_mut().for_each(|take| take.start %= 10);
        for object in project.objects.iter_mut().skip(1).map(Arc::make_mut) {
            object.parts = [PartKind::Body, PartKind::Collider, PartKind::Joint, PartKind::Zone, PartKind::Probe]
                .into_iter()
                .map(|kind| (rng.random_bool(0.7), scrambled(&mut rng, kind.blank())))
                .filter_map(|(kept, part)| kept.then_some(part))
                .filter(|part| part.check_whole().is_ok())
                .collect();
        }
        Arc::make_mut(&mut project.prefabs[0]).objects = project.objects.clone();
        let mut run = Sketch { project }.run();
        crate::problems::problems_of(&mut run, 12);
        prop_assert!(run.timeline.frame().bodies.iter().all(|body| body.pose.is_finite() && body.velocity.is_finite()));
    }
}

#[test]
fn negative_sizes_masses_and_frictions_in_a_file_are_refused() {
    let object = |part: &str| format!("(version: 1, objects: [(id: 1, name: \"Ball\", parts: [{part}])])");
    let cases: [(String, &[&str]); 5] = [
        (object("Collider(shape: Sphere(radius: -1))"), &["object \"Ball\": collider.shape.radius is -1"]),
        (object("Collider(shape: Box(size: (1, 0, 1)))"), &["object \"Ball\": collider.shape.size is 0"]),
        (object("Body(Dynamic(mass: -5))"), &["object \"Ball\": body.mass is -5"]),
        (object("Body(Dynamic(mass: 1e99))"), &["object \"Ball\": body.mass is inf"]),
        (
            "(version: 1, materials: [(name: \"Goo\", static_friction: NaN)])".into(),
            &["material \"Goo\"", "static_friction is NaN"],
        ),
    ];
    for (text, words) in cases {
        assert_mentions(&opened(text).unwrap_err(), words);
    }
}
