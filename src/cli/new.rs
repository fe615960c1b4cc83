use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::failure::Failure;
use super::files::{open, printable};
use crate::analysis::problems;
use crate::project::ProjectFile;
use crate::sim::is_model_path;

#[derive(Args)]
pub struct NewArguments {
    /// A .gltf or .glb file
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
            return Err(Failure::Usage(format!("{} is not a .gltf or .glb file", self.model.display())));
        }
        if !self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
            return Err(Failure::Usage(format!("{output} must end in .ron")));
        }
        let scene = open(&self.model)?;
        let same = || ProjectFile::open(&self.output).is_ok_and(|file| file.project == *scene.project);
        if self.force || !self.output.exists() {
            ProjectFile::save(&scene.project, &self.output)?;
        } else if !same() {
            return Err(Failure::Usage(format!(
                "{output} exists and would be lost; pass --force to replace it"
            )));
        }
        problems::in_scene(&scene)
            .iter()
            .for_each(|problem| eprintln!("warning: {}", printable(&problem.text)));
        Ok(writeln!(out, "{output}")?)
    }
}
