//! Makes cases and tries them. One with an outcome that has not been seen is mutated further.

use std::collections::HashSet;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use rigyard::analysis::problems;
use rigyard::analysis::summary::Summary;
use rigyard::exchange::gltf::{Profile, export};
use rigyard::model::ModelError;
use rigyard::project::{ProjectFile, from_ron, to_ron};
use rigyard::sim::{self, Models, OpenError, Scene, Timeline};

/// A larger scene is simulated only now and then, to leave the time to the readers.
const SMALL_TRIANGLES: usize = 1000;

/// A file in a form that can be changed with some sense.
pub trait Seed: Clone {
    const EXTENSION: &str;
    /// Where the repository has such files.
    const FOLDERS: &[&str];

    fn parse(bytes: &[u8]) -> Option<Self>;
    /// `donor` is another file, to take pieces from.
    fn mutate(&mut self, rng: &mut Rng, donor: &Self);
    fn bytes(&self) -> Vec<u8>;
}

pub struct Fuzzer<S> {
    /// The file being tried.
    pub case: PathBuf,
    pub outcomes: HashSet<String>,
    rng: Rng,
    /// With their sizes.
    seeds: Vec<(S, usize)>,
    found: Vec<(S, usize)>,
    /// Those that projects refer to, read once.
    models: Models,
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut files: Vec<_> =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    files.sort();
    files
}

pub fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

/// What disks, networks and half-finished writes do.
pub fn spoil(rng: &mut Rng, bytes: &mut Vec<u8>) {
    if bytes.is_empty() {
        return;
    }
    // Headers are at the start.
    let reach = if rng.u8(..4) == 0 { bytes.len().min(32) } else { bytes.len() };
    let at = rng.usize(..reach);
    let end = bytes.len().min(at + rng.usize(1..40));
    match rng.u8(..8) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 => bytes[at..end].fill(*pick(rng, &[0, 0xff])),
        3 | 4 => bytes[at] ^= 1 << rng.u8(..8),
        _ => bytes[at] = rng.u8(..),
    }
}

impl<S: Seed> Fuzzer<S> {
    pub fn new(folder: &Path, seed: u64, more: &[PathBuf]) -> Self {
        for (from, to) in [("assets", "assets"), ("tests/formats", "projects")] {
            std::fs::create_dir_all(folder.join(to)).unwrap();
            for file in files_in(from) {
                std::fs::copy(&file, folder.join(to).join(file.file_name().unwrap())).unwrap();
            }
        }
        // These hold physics of every kind.
        let (project, models, _) = sim::open(&folder.join("projects/format-1.ron")).unwrap();
        let sample = Scene::new(Arc::new(project), models);
        let exports = [("khr.glb", Profile::Khr), ("godot.glb", Profile::Godot)].map(|(name, profile)| {
            export(&sample, profile, &folder.join(name)).unwrap();
            folder.join(name)
        });
        let files = S::FOLDERS.iter().flat_map(|folder| files_in(folder)).chain(exports).chain(more.to_vec());
        let contents = files.map(|file| std::fs::read(file).unwrap());
        Self {
            case: folder.join("projects/case").with_extension(S::EXTENSION),
            outcomes: HashSet::new(),
            rng: Rng::with_seed(seed),
            seeds: contents.filter_map(|bytes| Some((S::parse(&bytes)?, bytes.len()))).collect(),
            found: Vec::new(),
            models: Models::default(),
        }
    }

    /// Says whether the case opened.
    pub fn try_one(&mut self) -> bool {
        let rng = &mut self.rng;
        let pool = if self.found.is_empty() || rng.bool() { &self.seeds } else { &self.found };
        // Small files give many more tries in the time.
        let tries = *pick(rng, &[1, 2, 3]);
        let (mut seed, _) =
            (0..tries).map(|_| pick(rng, pool)).min_by_key(|(_, size)| *size).unwrap().clone();
        for _ in 0..*pick(rng, &[1, 1, 1, 2, 2, 3, 6]) {
            let (donor, _) = pick(rng, &self.seeds);
            seed.mutate(rng, donor);
        }
        let mut bytes = seed.bytes();
        if rng.u8(..10) == 0 {
            spoil(rng, &mut bytes);
        }
        std::fs::write(&self.case, &bytes).unwrap();
        let outcome = self.open().map(|scene| self.exercise(scene));
        let opened = outcome.is_ok();
        let messages = outcome.unwrap_or_else(|error| vec![error]);
        let news = messages.iter().filter(|message| self.outcomes.insert(kind_of(message))).count();
        if news > 0 && opened {
            self.found.push((seed, bytes.len()));
        }
        opened
    }

    fn open(&mut self) -> Result<Scene, String> {
        if sim::is_model_path(&self.case) {
            let (project, models, _) = sim::open(&self.case).map_err(|error| match error {
                OpenError::Model { cause: ModelError::Internal, .. } => {
                    resume_unwind(Box::new("the reader panicked"))
                }
                _ => error.to_string(),
            })?;
            return Ok(Scene::new(Arc::new(project), models));
        }
        let project = ProjectFile::open(&self.case).map_err(|error| error.to_string())?.project;
        assert!(from_ron(&to_ron(&project)).as_ref() == Ok(&project), "what opens must survive a save");
        self.models.read(project.sources.iter().map(|source| &source.path));
        Ok(Scene::new(Arc::new(project), self.models.clone()))
    }

    /// Does what the editor does with anything that it opens, and gives the problems.
    fn exercise(&mut self, scene: Scene) -> Vec<String> {
        let mut found = problems::in_scene(&scene);
        let triangles = Summary::of(&scene).triangles;
        scene.nodes.iter().for_each(|node| _ = scene.posed_surfaces(node, None));
        if self.rng.usize(..=triangles) < SMALL_TRIANGLES {
            let mut timeline = Timeline::of(&scene);
            found.extend(problems::at_start(&scene, timeline.world().collision()));
            timeline.seek(2);
            found.extend(problems::during_run(&scene, timeline.world().cooked(), timeline.recording()));
        }
        found.into_iter().map(|problem| problem.text).collect()
    }
}

/// A message without its names and numbers.
fn kind_of(message: &str) -> String {
    let unquoted = message.split(['"', '`']).step_by(2).flat_map(str::split_whitespace);
    unquoted.filter(|word| !word.contains(|c: char| c.is_ascii_digit() || c == '/')).collect()
}
