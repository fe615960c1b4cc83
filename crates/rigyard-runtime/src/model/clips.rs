//! glTF animations as clips.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gltf::json::animation::{self, Animation, Property};
use gltf::json::validation::Checked::Valid;

use super::container::GltfFile;
use super::{ModelError, Node, Result, damaged, item, limits};
use rigyard_core::geometry::{Channel, Clip, Interpolation, Track};

struct Reader<'a> {
    file: &'a GltfFile,
    nodes: &'a [Node],
    /// For each glTF node, its place in `nodes` if it is in the scene.
    placed: &'a [Option<usize>],
    /// By accessor and width. Most tracks of a clip share their times.
    numbers: HashMap<(usize, usize), Arc<[f32]>>,
    /// How many numbers the tracks so far have.
    used: u64,
}

/// A damaged clip is left out with a warning, since the rest of the file is still of use.
pub(crate) fn read_all(
    file: &GltfFile,
    nodes: &[Node],
    placed: &[Option<usize>],
    warnings: &mut Vec<String>,
) -> Vec<Arc<Clip>> {
    let mut reader = Reader { file, nodes, placed, numbers: HashMap::new(), used: 0 };
    let mut names = HashSet::new();
    let mut clips = Vec::new();
    for (number, animation) in (1..).zip(&file.root.animations) {
        let given = animation.name.as_deref().filter(|name| !name.trim().is_empty());
        let mut name = given.map_or_else(|| format!("Clip {number}"), str::to_owned);
        while !names.insert(name.clone()) {
            name = format!("{name} ({number})");
        }
        let tracks = animation.channels.iter().filter_map(|it| reader.track(animation, it).transpose());
        match tracks.collect() {
            Ok(tracks) => clips.push(Arc::new(Clip::new(name.into(), tracks))),
            Err(ModelError::Damaged(why)) => warnings.push(format!("the clip {name:?} is left out: {why}")),
            Err(other) => warnings.push(format!("the clip {name:?} is left out: {other}")),
        }
    }
    clips
}

impl Reader<'_> {
    /// `None` for a channel that moves nothing in the scene.
    fn track(&mut self, animation: &Animation, from: &animation::Channel) -> Result<Option<Track>> {
        let Valid(property) = from.target.path else { return Ok(None) };
        let Some(node) = *item(self.placed, from.target.node.value(), "node")? else { return Ok(None) };
        let channel = match property {
            Property::Translation => Channel::Translation,
            Property::Rotation => Channel::Rotation,
            Property::Scale => Channel::Scale,
            Property::MorphTargetWeights => {
                match self.nodes[node]
                    .render_mesh
                    .as_ref()
                    .map_or(0, |render_mesh| render_mesh.morph_weights().len())
                {
                    0 => return Ok(None),
                    count => Channel::Weights(count),
                }
            }
        };
        let name = &self.nodes[node].name;
        let sampler = item(&animation.samplers, from.sampler.value(), "sampler")?;
        let interpolation = match sampler.interpolation {
            Valid(animation::Interpolation::Step) => Interpolation::Step,
            Valid(animation::Interpolation::Linear) => Interpolation::Linear,
            Valid(animation::Interpolation::CubicSpline) => Interpolation::Cubic,
            _ => return damaged(format!("a track of {name:?} has an unknown interpolation")),
        };
        let times = self.numbers::<1>(sampler.input.value())?;
        let values = match channel {
            Channel::Translation | Channel::Scale => self.numbers::<3>(sampler.output.value()),
            Channel::Rotation => self.numbers::<4>(sampler.output.value()),
            Channel::Weights(_) => self.numbers::<1>(sampler.output.value()),
        }?;
        self.used += (times.len() + values.len()) as u64;
        limits::KEY_NUMBERS.check(self.used)?;
        Track::new(node, channel, interpolation, times, values)
            .map_or_else(|fault| damaged(format!("a track of {name:?} {fault}")), |track| Ok(Some(track)))
    }

    fn numbers<const N: usize>(&mut self, accessor: usize) -> Result<Arc<[f32]>> {
        if let Some(known) = self.numbers.get(&(accessor, N)) {
            return Ok(known.clone());
        }
        let numbers: Arc<[f32]> = self.file.exact_floats::<N>(accessor)?.as_flattened().into();
        self.numbers.insert((accessor, N), numbers.clone());
        Ok(numbers)
    }
}
