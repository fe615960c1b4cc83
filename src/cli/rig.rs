use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::failure::Failure;
use super::files::{NewProject, open, printable, write_json};
use crate::analysis::problems;
use crate::analysis::rig::Anatomy;
use crate::editor::Edit;
use crate::editor::presets::Preset;
use crate::editor::rigging::{Addition, revised};
use crate::parts::{ObjectId, Part, Ragdoll, RagdollMode};
use crate::sim::Scene;

#[derive(Args)]
pub struct RigArguments {
    /// A .ron project, or a .gltf, .glb or .vrm model
    file: PathBuf,
    /// The object that shows the skinned model
    #[arg(long, value_name = "NAME")]
    object: String,
    /// What to add; may be repeated
    #[arg(long, value_name = "WHAT", required_unless_present = "preset")]
    add: Vec<Addition>,
    /// Make the ragdoll limp from tick 0
    #[arg(long)]
    limp: bool,
    /// Give it a saved setup first, in place of its own
    #[arg(long, value_name = "FILE.rigpreset")]
    preset: Option<PathBuf>,
    /// The project to write
    #[arg(short, long, value_name = "OUT.ron")]
    output: PathBuf,
    /// Replace the project if it exists
    #[arg(long)]
    force: bool,
    /// Print the roles and the problems as JSON
    #[arg(long)]
    json: bool,
}

impl RigArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let output = NewProject::new(&self.output, self.force)?;
        let mut scene = open(&self.file)?;
        let model = model_named(&scene, &self.object)?;
        let mut problems = Vec::new();
        if let Some(path) = &self.preset {
            let applied =
                Preset::read(path).and_then(|it| it.apply(&scene, model)).map_err(Failure::Usage)?;
            (scene, problems) = (edited(&scene, Ok(applied.edit))?, applied.skipped);
        }
        for addition in &self.add {
            scene = edited(&scene, addition.edit(&scene, model))?;
        }
        if self.limp {
            scene = edited(&scene, limp_from_the_start(&scene, model))?;
        }
        output.save(&scene.project)?;

        problems.extend(problems::in_scene(&scene).into_iter().map(|problem| problem.text));
        if !self.json {
            problems.iter().for_each(|text| eprintln!("warning: {}", printable(text)));
            return Ok(writeln!(out, "{}", self.output.display())?);
        }
        let rig = Anatomy::of(&scene, model).map_err(|error| Failure::Usage(error.to_string()))?.roles;
        let roles: Vec<_> = rig
            .bones()
            .map(|(role, id)| json!({ "bone": scene.name(id), "role": rig.role_name(role) }))
            .collect();
        let output = self.output.to_string_lossy();
        write_json(
            out,
            &json!({ "output": output, "object": scene.name(model), "roles": roles, "problems": problems }),
        )
    }
}

fn edited(scene: &Scene, edit: Result<Edit, String>) -> Result<Scene, Failure> {
    edit.and_then(|edit| revised(scene, &edit)).map_err(Failure::Usage)
}

fn limp_from_the_start(scene: &Scene, model: ObjectId) -> Result<Edit, String> {
    let ragdoll = scene.node(model).and_then(|node| node.object.ragdoll()).ok_or_else(|| {
        format!("--limp needs a ragdoll, and {:?} has none; give --add ragdoll", scene.name(model))
    })?;
    Ok(Edit::AddPart {
        objects: vec![model],
        part: Part::Ragdoll(Ragdoll { mode: RagdollMode::Limp, ..ragdoll.clone() }),
    })
}

/// The skinned model that the objects of this name show, or are part of.
fn model_named(scene: &Scene, name: &str) -> Result<ObjectId, Failure> {
    let is_skinned =
        |&id: &ObjectId| !id.is_spawned() && scene.model_of(id).is_some_and(|model| model.joints > 0);
    let named = scene.nodes.iter().filter(|node| node.object.name == name);
    let mut models: Vec<_> =
        named.filter_map(|node| Anatomy::model_of(scene, node.object.id)).filter(is_skinned).collect();
    models.dedup();
    let all = scene.nodes.iter().map(|node| node.object.id).filter(is_skinned);
    let all: Vec<_> = all.map(|id| format!("{:?}", scene.name(id))).collect();
    Err(Failure::Usage(match models[..] {
        [model] => return Ok(model),
        [] if all.is_empty() => format!("there is no skinned model named {name:?}, nor any other"),
        [] => format!("there is no skinned model named {name:?}; there is {}", all.join(", ")),
        _ => format!("{} skinned models are named {name:?}; rename all but one", models.len()),
    }))
}
