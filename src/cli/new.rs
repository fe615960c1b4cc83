use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::failure::Failure;
use super::files::{NewProject, open, printable};
use crate::analysis::problems;

use crate::sim::is_model_path;

#[derive(Args)]
pub struct NewArguments {
    /// A .gltf, .glb or .vrm file
    model: PathBuf,
    /// The project to write
    #[arg(short, long, value_name = "PROJECT.ron")]
    output: PathBuf,
    /// Replace the project if it exists
    #[arg(long)]
    force: bool,
}

impl NewArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let output = self.output.display();
        if !is_model_path(&self.model) {
            return Err(Failure::Usage(format!(
                "{} is not a .gltf, .glb or .vrm file",
                self.model.display()
            )));
        }
        let project = NewProject::new(&self.output, self.force)?;
        let scene = open(&self.model)?;
        project.save(&scene.project)?;
        problems::in_scene(&scene)
            .iter()
            .for_each(|problem| eprintln!("warning: {}", printable(&problem.text)));
        Ok(writeln!(out, "{output}")?)
    }
}
