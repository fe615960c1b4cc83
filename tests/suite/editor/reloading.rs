//! Files that change, move and go while the project is open.

use std::fs;
use std::path::{Path, PathBuf};

use rigyard::analysis::problems::{Fix, in_scene};
use rigyard::editor::{Answer, Loss, Prompt};
use rigyard::geometry::primitives;
use rigyard::project::{ProjectFile, SourceId, SourcePath};
use rigyard::sim::Scene;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::files::{change, open, save_as, saved_playground};
use super::*;
use crate::gltf::{textured, write};
use crate::gltf_files::{GltfSketch, grid};
use crate::support::{assert_close, assert_mentions, repository};

/// A saved project whose level has one node, "Thing", which has been given a ball for a collider.
pub struct Studio {
    pub editor: Editor,
    pub level: PathBuf,
    pub folder: TempDir,
}

impl Studio {
    pub fn new() -> Self {
        let (folder, level) = GltfSketch::of_mesh(&primitives::cuboid(Vec3::ONE)).file();
        let mut editor = editor_of(&Project::of_model(SourcePath::file(&level)));
        editor.apply(Edit::ReplaceColliders(vec![(
            named(&editor, "Thing"),
            vec![Collider::of(Shape::sphere(0.5))],
        )]));
        save_as(&mut editor, &folder.path().join("a.ron"));
        editor.take_notices();
        Self { editor, level, folder }
    }

    /// Writes the level again, and waits until the editor has tried it.
    fn export(&mut self, bytes: Vec<u8>) -> String {
        rewrite(&mut self.editor, &self.level.clone(), bytes)
    }

    fn has_ball(&self, name: &str) -> bool {
        let node = self.editor.scene().node(named(&self.editor, name)).unwrap();
        node.object.colliders().any(|collider| collider.shape == Shape::sphere(0.5))
    }
}

fn rewrite(editor: &mut Editor, path: &Path, bytes: impl AsRef<[u8]>) -> String {
    let before = editor.scene().clone();
    fs::write(path, bytes).unwrap();
    wait(editor, |editor| !Arc::ptr_eq(editor.scene(), &before));
    settle(editor);
    editor.take_notices().pop().map(|notice| notice.text).unwrap_or_default()
}

pub fn cubes(side: f32, nodes: Json, roots: Json) -> Vec<u8> {
    let mut file = GltfSketch::of_mesh(&primitives::cuboid(Vec3::splat(side)));
    (file.json["nodes"], file.json["scenes"][0]["nodes"]) = (nodes, roots);
    file.glb()
}

fn problems(editor: &Editor) -> String {
    in_scene(editor.scene()).into_iter().map(|problem| problem.text).collect()
}

/// Without waiting for the run.
fn showing(file: &ProjectFile) -> Editor {
    let mut editor = editor_of(&Project::default());
    editor.show(Document::new(file.project.clone(), Models::of(&file.project), Some(file.clone()), ""));
    editor
}

fn relink(editor: &mut Editor, source: SourceId, path: &Path) {
    editor.apply(Intent::Mend(Fix::Relink { source }));
    editor.apply(Intent::Answer(Answer::Typed(path.into())));
    settle(editor);
}

#[test]
fn a_new_export_is_read_by_itself_and_keeps_colliders_selection_and_history() {
    let mut studio = Studio::new();
    select(&mut studio.editor, &["Thing"]);
    let nodes = json!([{"name": "New", "mesh": 0}, {"name": "Group", "children": [2]}, {"name": "Thing", "mesh": 0, "translation": [0, 4, 0]}]);
    assert_eq!(studio.export(cubes(0.9, nodes, json!([0, 1]))), "Reloaded level.glb");
    assert!(studio.has_ball("Thing") && !studio.has_ball("New"));
    let editor = &mut studio.editor;
    assert_close(place_of(editor, editor.selection()[0]), Vec3::Y * 4.0, 1e-6);
    assert!(!editor.document().is_unsaved());
    assert_eq!((undo_all(editor), editor.scene().triangles()), (1, 24));
}

#[test]
fn a_half_written_file_is_waited_for_with_the_last_version_in_use() {
    let mut studio = Studio::new();
    let whole = GltfSketch::of_mesh(&grid(1.0, 3)).glb();
    for length in [0, whole.len() / 2] {
        assert_eq!(studio.export(whole[..length].to_vec()), "");
        assert!(studio.has_ball("Thing") && studio.editor.scene().triangles() == 12);
        assert_mentions(&problems(&studio.editor), &["level.glb", "last version"]);
    }
    studio.export(whole);
    assert!(studio.has_ball("Thing") && studio.editor.scene().triangles() == 18);
    assert!(!problems(&studio.editor).contains("level.glb"));
}

#[test]
fn a_buffer_or_a_texture_that_changes_or_appears_is_read_too() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), textured("wall.png"));
    let level = write(folder.path(), "a.gltf", file.text("a.bin"));
    let mut editor = editor_of(&Project::of_model(SourcePath::file(&level)));
    assert_mentions(&problems(&editor), &["a.bin"]);
    rewrite(&mut editor, &folder.path().join("A.BIN"), &file.buffer);
    assert!(editor.scene().triangles() == 12 && problems(&editor).contains("wall.png"));
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(2, 2).write_to(&mut png, image::ImageFormat::Png).unwrap();
    rewrite(&mut editor, &folder.path().join("wall.png"), png.get_ref());
    assert_eq!(problems(&editor), "");
    file.buffer = GltfSketch::of_mesh(&primitives::cuboid(Vec3::splat(3.0))).buffer;
    rewrite(&mut editor, &folder.path().join("A.BIN"), &file.buffer);
    assert_eq!(editor.level_bounds().size(), Vec3::splat(3.0));
}

#[test]
fn a_renamed_node_is_followed_only_when_it_is_plainly_the_same() {
    let mut studio = Studio::new();
    let at = |name: &str, x: i32| json!({"name": name, "mesh": 0, "translation": [x, 0, 0]});
    let said = studio.export(cubes(1.0, json!([at("Crate.002", 5), at("Crate.001", 0)]), json!([0, 1])));
    assert!(said.contains("followed") && studio.has_ball("Crate.001") && !studio.has_ball("Crate.002"));
    assert_eq!(studio.editor.document().undo_label(), Some("follow renamed nodes"));

    let said = studio.export(cubes(1.1, json!([at("Barrel", 0)]), json!([0])));
    assert!(said.contains("changes are kept") && !studio.has_ball("Barrel"));
    let renames = vec![("Crate.001".into(), "Barrel".into())];
    studio.editor.apply(Edit::FollowNodes { source: SourceId(1), renames });
    assert!(studio.has_ball("Barrel") && studio.editor.scene().orphans.is_empty());
}

/// The same model with its nodes in the opposite order, under a new root, and its joints renamed.
fn exported_again(bytes: &[u8]) -> Vec<u8> {
    let (text, binary) = rigyard::model::split(bytes).unwrap();
    let mut json: Json = serde_json::from_slice(text).unwrap();
    let mut all = Vec::new();
    crate::mutants::gltf::pointers(&json, String::new(), &mut all);
    let last = json["nodes"].as_array().unwrap().len() as u64 - 1;
    for pointer in all {
        let parts: Vec<_> = pointer.split('/').collect();
        match parts[..] {
            [_, "skins", _, "joints", _] => {
                let joint = json.pointer(&pointer).unwrap().as_u64().unwrap() as usize;
                json["nodes"][joint]["name"] = format!("rig:{joint}").into();
            }
            [_, "nodes", _, "children", _]
            | [_, "scenes", _, "nodes", _]
            | [.., "target", "node" | "skeleton"] => {}
            [_, "skins", _, "skeleton"] => {}
            _ => continue,
        }
        let index = json.pointer_mut(&pointer).unwrap();
        *index = (last - index.as_u64().unwrap()).into();
    }
    json["nodes"].as_array_mut().unwrap().reverse();
    rigyard::model::glb(&json, binary).unwrap()
}

fn saved_example(example: &rigyard::examples::Example) -> (ProjectFile, Vec<PathBuf>, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let file = ProjectFile::save(&example.project(), &folder.path().join("a.ron")).unwrap();
    let sources = file.project.sources.iter().map(|source| source.path.to_string().into()).collect();
    (file, sources, folder)
}

#[test]
fn all_that_the_examples_attach_stays_through_a_new_export_with_renamed_bones() {
    for example in EXAMPLES {
        let (file, sources, _folder) = saved_example(example);
        let mut editor = showing(&file);
        let before = editor.scene().clone();
        sources.iter().for_each(|path| fs::write(path, exported_again(&fs::read(path).unwrap())).unwrap());
        let model = |scene: &Scene, id| Arc::as_ptr(scene.model(id).unwrap());
        wait(&mut editor, |editor| {
            file.project.sources.iter().all(|it| model(editor.scene(), it.id) != model(&before, it.id))
        });
        let counts =
            |scene: &Scene| [scene.def.limbs.len(), scene.def.colliders.len(), in_scene(scene).len()];
        assert_eq!(counts(editor.scene()), counts(&before), "{}: {}", example.title, problems(&editor));
        for change in file.project.overrides.iter().filter(|change| !change.deleted) {
            let place = |scene: &Scene| scene.node(change.id).unwrap().world_from_object;
            assert_eq!(place(editor.scene()), place(&before));
        }
    }
}

#[test]
fn with_its_files_missing_every_example_opens_takes_an_edit_and_saves_whole() {
    let with_models: Vec<_> = EXAMPLES.iter().filter(|it| !it.project().sources.is_empty()).collect();
    assert!(!with_models.is_empty());
    for example in with_models {
        let (file, _, folder) = saved_example(example);
        fs::remove_dir_all(folder.path().join("assets")).unwrap();
        let mut editor = showing(&ProjectFile::open(&file.path).unwrap());
        assert_mentions(&problems(&editor), &["there is no such file"]);
        let name = editor.scene().nodes[0].object.name.clone();
        change(&mut editor, "Renamed meanwhile");
        editor.apply(Action::Save);
        let text = fs::read_to_string(&file.path).unwrap();
        assert!(
            text != file.text && text.replace("Renamed meanwhile", &name) == file.text,
            "{}",
            example.title
        );
        assert!(editor.take_notices().iter().all(|notice| !notice.is_error));
    }
}

#[test]
fn relinking_one_moved_file_finds_the_others_in_one_step_and_refuses_a_broken_one() {
    let (editor, path, folder) = saved_playground();
    let (triangles, sources) = (editor.scene().triangles(), project_of(&editor).sources);
    assert!(sources.len() > 1);
    fs::rename(folder.path().join("assets"), folder.path().join("art")).unwrap();
    let mut editor = editor_of(&Project::default());
    open(&mut editor, &path);
    relink(&mut editor, sources[0].id, &write(folder.path(), "bad.glb", "glTF"));
    assert!(matches!(editor.prompt(), Some(Prompt::Failure { text, .. }) if text.contains("bad.glb")));
    assert!(!editor.document().is_unsaved());

    let likely = editor.likely_place(sources[0].id).unwrap();
    assert_eq!(likely, folder.path().join("art").join(sources[0].path.file_name()));
    relink(&mut editor, sources[0].id, &likely);
    assert_eq!((editor.scene().triangles(), problems(&editor).as_str()), (triangles, ""));
    assert_eq!((undo_all(&mut editor), project_of(&editor).sources), (1, sources));
}

#[test]
fn the_assets_that_a_save_writes_are_watched_from_then_on() {
    let (mut editor, _, folder) = saved_playground();
    let said = rewrite(
        &mut editor,
        &folder.path().join("assets/crate.glb"),
        fs::read(repository("assets/arm.glb")).unwrap(),
    );
    assert!(said.starts_with("Reloaded crate.glb"), "{said}");
}

#[test]
fn a_project_that_changes_on_disk_is_offered_and_reloading_it_can_be_undone() {
    let Studio { mut editor, folder, .. } = Studio::new();
    let path = folder.path().join("a.ron");
    change(&mut editor, "Mine");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("\"level\"", "\"Theirs\"")).unwrap();
    wait(&mut editor, Editor::file_changed);
    editor.apply(Intent::IgnoreChangedFile);
    editor.apply(Action::Save);
    assert!(
        !editor.file_changed()
            && matches!(editor.prompt(), Some(Prompt::Overwrite { loss: Loss::ChangesOnDisk, .. }))
    );
    editor.apply(Intent::Answer(Answer::Cancel));
    editor.apply(Action::ReloadProject);
    settle(&mut editor);
    let state =
        |editor: &Editor| (editor.scene().nodes[0].object.name.clone(), editor.document().is_unsaved());
    assert_eq!(state(&editor), ("Theirs".to_owned(), false));
    editor.apply(Action::Undo);
    assert_eq!(state(&editor), ("Mine".to_owned(), true));
}
