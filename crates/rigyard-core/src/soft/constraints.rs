//! A body's constraints, prepared from its net once, and again only when the net tears.

use std::sync::{Arc, OnceLock};

use super::clusters::Clusters;

use super::elements::{Element, elements};
use super::sticks::Sticks;
use super::tethers::LongRangeAttachments;
use super::{Attachment, SoftDef};
use crate::WorldDef;
use crate::def::soft_mesh::net::{Net, Point, Stick, StickKind, groups, nearest_pins};

pub(crate) struct Constraints {
    pub net: Arc<Net>,
    /// Each point's inverse mass. Zero for a kinematic point.
    pub inv_mass: Vec<f32>,
    pub sticks: Sticks,
    /// How many of the net's sticks are edges, and those of them that join two kinematic points.
    pub edges: (usize, Vec<Stick>),
    /// The points that go wherever their pins, or their skin, do.
    pub kinematic: Vec<u32>,
    /// The points that are pinned to dynamic bodies, and so pull on them.
    pub pinned_to_dynamic: Vec<u32>,
    /// For each point, its distance through the cloth from the nearest kinematic one, and that one. Empty if
    /// there is none.
    pub nearest_pins: Vec<(f32, u32)>,
    pub tethers: LongRangeAttachments,
    /// The points of each connected component.
    pub pieces: Vec<Vec<u32>>,
    pub elements: Vec<Element>,
    /// The mean length of an edge, in metres.
    pub spacing: f32,
    /// Made when the body first meets itself or another.
    pub clusters: OnceLock<Clusters>,
}

impl Constraints {
    pub(crate) fn new(net: Arc<Net>, soft: &SoftDef, world: &WorldDef) -> Self {
        let count = net.points.len();
        let is_skinned = |point: &Point| soft.worn_mesh().is_some_and(|worn| !worn.is_free(point.source));
        let is_held = |point: &Point| point.pin.is_some() || is_skinned(point);
        let pinned = (0..count as u32).filter(|&point| is_held(&net.points[point as usize]));
        let (pinned_to_dynamic, kinematic): (Vec<_>, Vec<_>) = pinned.partition(|&point| {
            let attachment = net.points[point as usize].pin.map(|pin| soft.attachments[pin as usize]);
            matches!(attachment, Some(Attachment::Body { body, .. }) if world.is_dynamic(Some(body)))
        });
        let mut inv_mass: Vec<_> = net.points.iter().map(|point| 1.0 / point.mass).collect();
        kinematic.iter().for_each(|&point| inv_mass[point as usize] = 0.0);

        let mut pieces: Vec<Vec<u32>> = Vec::new();
        for (piece, point) in groups(count, net.sticks.iter().map(|stick| stick.ends)).into_iter().zip(0..) {
            pieces.resize(pieces.len().max(piece as usize + 1), Vec::new());
            pieces[piece as usize].push(point);
        }
        let slack = soft.settings().tethers.as_ref().map(|tethers| tethers.slack);
        let nearest_pins = nearest_pins(&net, &kinematic);
        let edges = net.sticks.iter().copied().filter(|stick| stick.kind == StickKind::Edge);
        let is_held = |edge: &Stick| edge.ends.iter().all(|&end| inv_mass[end as usize] == 0.0);
        Self {
            sticks: Sticks::new(
                fearless_simd::Level::new(),
                &net.sticks,
                &inv_mass,
                world.settings.dt() / soft.settings().substeps as f32,
            ),
            tethers: slack.map_or_else(LongRangeAttachments::default, |slack| {
                LongRangeAttachments::new(&nearest_pins, slack)
            }),
            elements: elements(&net),
            edges: (edges.clone().count(), edges.filter(is_held).collect()),
            clusters: OnceLock::new(),
            spacing: net.spacing(),
            inv_mass,
            kinematic,
            nearest_pins,
            pinned_to_dynamic,
            pieces,
            net,
        }
    }

    pub(crate) fn footprint(&self) -> usize {
        let lists = self.sticks.footprint() + self.tethers.footprint() + size_of_val(&*self.elements);
        self.net.footprint() + size_of_val(&*self.nearest_pins) + lists
    }
}
