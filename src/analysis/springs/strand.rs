//! One branch of bones that is to swing, measured from its skin.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::analysis::fit::girth;
use crate::parts::quantity::to_digits;
use crate::parts::{ObjectId, SpringChain, SpringFactors};
use crate::sim::{Scene, largest_scale};

/// For each scene node that is a joint, the points of its own skin.
pub(super) type Skins = BTreeMap<usize, Vec<Vec3>>;

/// Fewer points than this are a stray weight.
const LEAST_POINTS: usize = 4;
/// A chain hangs if the cosine of its angle to straight down is over this.
const HANGING: f32 = 0.4;
/// The thickness of a panel, and of a chain with no skin, as a share of its length.
const THIN: f32 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrandKind {
    Tail,
    /// It hangs, as hair does.
    Hanging,
    /// It stands out, as an ear does.
    Standing,
    /// It is one of the chains of a skirt or a cape.
    Panel,
}

/// Places are in the world, at rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Strand {
    pub root: ObjectId,
    pub kind: StrandKind,
    /// The joints of its longest branch, and then its end.
    pub path: Vec<Vec3>,
    /// The next panel round.
    pub(super) tie: Option<ObjectId>,
    /// Its bones that have skin and no child, each with where that skin ends.
    pub(super) leaves: Vec<(ObjectId, Vec3)>,
    /// Of each bone of the path that has skin.
    pub(super) girths: Vec<f32>,
}

pub(super) fn skin_of(skins: &Skins, at: usize) -> Option<&[Vec3]> {
    skins.get(&at).map(Vec::as_slice).filter(|skin| skin.len() >= LEAST_POINTS)
}

impl StrandKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tail => "tail",
            Self::Hanging => "hangs",
            Self::Standing => "stands",
            Self::Panel => "panel",
        }
    }
}

impl Strand {
    /// `None` if it has no length.
    pub(super) fn of(scene: &Scene, skins: &Skins, root: usize) -> Option<Self> {
        let nodes = &scene.nodes;
        let joint = |at: usize| Vec3::from(nodes[at].world_from_object.translation);
        let bones = || {
            (root..nodes[root].end).filter(|&at| nodes[at].is_joint || !nodes[root].is_joint || at == root)
        };
        let skin_end = |at: usize| {
            let skin = skin_of(skins, at)?;
            let along = (skin.iter().sum::<Vec3>() / skin.len() as f32 - joint(at)).try_normalize()?;
            Some(
                joint(at)
                    + along * skin.iter().map(|&point| (point - joint(at)).dot(along)).fold(0.0, f32::max),
            )
        };
        let is_leaf = |&at: &usize| bones().all(|other| nodes[other].parent != Some(at));
        let ends: Vec<_> = bones().filter(is_leaf).map(|at| (at, skin_end(at))).collect();
        let &(last, end) = ends.iter().rev().max_by_key(|(at, _)| nodes[*at].depth)?;
        let mut line: Vec<_> =
            std::iter::successors(Some(last), |&at| nodes[at].parent.filter(|_| at != root)).collect();
        line.reverse();
        let path: Vec<_> = line.iter().map(|&at| joint(at)).chain(end).collect();
        let girth = |(&at, pair): (&usize, &[Vec3])| {
            girth(skin_of(skins, at)?, pair[0], (pair[1] - pair[0]).try_normalize()?)
        };
        let up = -scene.def.settings.gravity.normalize_or(Vec3::NEG_Y);
        let hangs = (path[path.len() - 1] - path[0]).try_normalize()?.dot(up) < -HANGING;
        Some(Self {
            root: nodes[root].object.id,
            kind: if hangs { StrandKind::Hanging } else { StrandKind::Standing },
            tie: None,
            leaves: ends.iter().filter_map(|&(at, end)| Some((nodes[at].object.id, end?))).collect(),
            girths: line.iter().zip(path.windows(2)).filter_map(girth).collect(),
            path,
        })
    }

    pub(super) fn length(&self) -> f32 {
        self.path.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    pub(super) fn end(&self) -> Vec3 {
        self.path[self.path.len() - 1]
    }

    /// The middle one of its girths, since the first bone's skin often takes in some of the body.
    pub(super) fn girth(&self) -> Option<f32> {
        let mut girths = self.girths.clone();
        girths.sort_by(f32::total_cmp);
        girths.get(girths.len().checked_sub(1)? / 2).copied()
    }

    pub(super) fn settings(&self, scene: &Scene) -> SpringChain {
        let thin = self.length() * THIN;
        // A panel's girth is its width.
        let girth = self.girth().filter(|_| self.kind != StrandKind::Panel);
        let radius = girth.map_or(thin, |girth| girth.min(self.length() * 0.25));
        let taper = self
            .girths
            .last()
            .filter(|_| girth.is_some())
            .map_or(1.0, |last| (last / radius).clamp(0.3, 1.0));
        let tip = |stiffness| {
            Some(SpringFactors {
                stiffness,
                damping: 0.7,
                radius: to_digits(taper, 2),
                ..SpringFactors::default()
            })
        };
        let scale = scene.node(self.root).map_or(1.0, |node| largest_scale(&node.world_from_object));
        let base =
            SpringChain { radius: to_digits(radius / scale, 2), tie: self.tie, ..SpringChain::default() };
        // Characters start and stop far more suddenly than bodies do, so none feels all of that.
        let (stiffness, damping, limit, tip, inertia) = match self.kind {
            StrandKind::Tail => (4.0, 24.0, Some(45.0), tip(0.5), 0.6),
            StrandKind::Hanging => (4.0, 22.0, Some(60.0), tip(0.3), 0.6),
            StrandKind::Standing => (8.0, 40.0, Some(25.0), tip(0.8), 0.6),
            StrandKind::Panel => (3.0, 24.0, None, tip(0.6), 0.4),
        };
        SpringChain { stiffness, damping, limit, tip, inertia, ..base }
    }
}
