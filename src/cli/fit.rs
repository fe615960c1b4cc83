use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::failure::Failure;
use super::files::{NewProject, open_unfitted, printable, write_json};
use super::progress::with_progress_bar;
use crate::analysis::fit::FitCache;
use crate::analysis::fit::listing::{collision_triangles, shape_name};
use crate::analysis::problems;
use crate::editor::collision::fit_level;
use crate::editor::rigging::revised;
use crate::parts::quantity::SIZE;

#[derive(Args)]
pub struct FitArguments {
    /// A .ron project, or a .gltf, .glb or .vrm model
    file: PathBuf,
    /// The project to write
    #[arg(short, long, value_name = "OUT.ron")]
    output: PathBuf,
    /// How far collision may stray from the art, in metres [default: the project's, or else 0.05]
    #[arg(long, value_name = "M", value_parser = length, allow_hyphen_values = true)]
    tolerance: Option<f32>,
    /// Replace the project if it exists
    #[arg(long)]
    force: bool,
    /// Print the counts and the problems as JSON
    #[arg(long)]
    json: bool,
}

fn length(text: &str) -> Result<f32, String> {
    let metres = text.parse().map_err(|_| "give a number of metres, such as 0.05".to_owned())?;
    SIZE.check(metres).map(|()| metres).map_err(|why| format!("it {why}"))
}

impl FitArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let output = NewProject::new(&self.output, self.force)?;
        let scene = open_unfitted(&self.file)?;
        scene.require_sources()?;
        let mut settings = scene.project.level_fit.clone().unwrap_or_default();
        settings.tolerance = self.tolerance.unwrap_or(settings.tolerance);
        let edit = with_progress_bar("fitting", |progress| {
            fit_level(&scene, &settings, &FitCache::default(), progress)
        });
        let fitted = edit.map_or(Err("the fit was stopped".to_owned()), |edit| revised(&scene, &edit));
        let fitted = fitted.map_err(Failure::Usage)?;
        output.save(&fitted.project)?;

        let [before, after] = [&scene, &fitted].map(collision_triangles);
        let mut shapes = BTreeMap::<_, usize>::new();
        for collider in
            fitted.nodes.iter().filter(|it| !it.object.id.is_spawned()).flat_map(|it| it.object.colliders())
        {
            *shapes.entry(shape_name(&collider.shape).to_lowercase()).or_default() += 1;
        }
        let problems: Vec<_> = problems::in_scene(&fitted).into_iter().map(|problem| problem.text).collect();
        if self.json {
            let report = json!({
                "output": self.output.to_string_lossy(),
                "tolerance": settings.tolerance.to_string().parse::<f64>().ok(),
                "triangles": fitted.triangles(),
                "collision_triangles_before": before,
                "collision_triangles": after,
                "shapes": shapes,
                "problems": problems,
            });
            return write_json(out, &report);
        }
        problems.iter().for_each(|text| eprintln!("warning: {}", printable(text)));
        let shapes: Vec<_> = shapes.iter().map(|(shape, count)| format!("{count} × {shape}")).collect();
        writeln!(out, "{}: {after} collision triangles, from {before}", self.output.display())?;
        Ok(writeln!(
            out,
            "{}",
            if shapes.is_empty() { "no colliders".to_owned() } else { shapes.join(", ") }
        )?)
    }
}
