use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use glam::Vec3;
use serde::Serialize;

use super::failure::Failure;
use super::files::{open, printable, write_json};
use crate::analysis::problems;
use crate::analysis::summary::Summary;
use crate::sim::Timeline;

#[derive(Args)]
pub struct InfoArguments {
    /// A .ron project, or a .gltf, .glb or .vrm model
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct InfoJson {
    triangles: usize,
    collision_triangles: usize,
    bounds: Option<Corners>,
    joints: usize,
    animations: usize,
    bodies: usize,
    colliders: usize,
    spawns: usize,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Corners {
    min: Vec3,
    max: Vec3,
}

impl InfoArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let scene = open(&self.file)?;
        let timeline = Timeline::of(&scene);
        let mut found = problems::in_scene(&scene);
        found.extend(problems::at_start(&scene, timeline.world().collision()));
        found.extend(problems::during_run(&scene, timeline.world().cooked(), timeline.recording()));
        let warnings: Vec<_> = found.into_iter().map(|problem| problem.text).collect();
        let Summary { triangles, collision_triangles, bounds, joints, animations, bodies, colliders, spawns } =
            Summary::of(&scene);
        if self.json {
            let bounds = bounds.map(|bounds| Corners { min: bounds.min, max: bounds.max });
            return write_json(
                out,
                &InfoJson {
                    triangles,
                    collision_triangles,
                    bounds,
                    joints,
                    animations,
                    bodies,
                    colliders,
                    spawns,
                    warnings,
                },
            );
        }
        writeln!(out, "triangles   {triangles}")?;
        match bounds {
            Some(bounds) => writeln!(out, "bounds      {:.3} to {:.3} m", bounds.min, bounds.max)?,
            None => writeln!(out, "bounds      none")?,
        }
        writeln!(
            out,
            "joints      {joints}\nanimations  {animations}\nbodies      {bodies}\ncolliders   {colliders}"
        )?;
        writeln!(out, "collision   {collision_triangles} triangles")?;
        if spawns > 0 {
            writeln!(out, "spawns      {spawns}, which the counts above leave out")?;
        }
        writeln!(out, "problems    {}", warnings.len())?;
        Ok(warnings.iter().try_for_each(|warning| writeln!(out, "  {}", printable(warning)))?)
    }
}
