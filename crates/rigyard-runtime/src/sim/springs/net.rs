//! Gathers tied chains, and lays each set out in tiers.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec3;

use super::chains::{Chain, Link};
use super::shapes::{self, anchor_of, largest_scale, wearer_of};
use crate::project::Project;
use crate::sim::SceneNode;
use rigyard_core::geometry::{Pose, QuickMap, rigid_part};
use rigyard_core::parts::{ObjectId, Part, SpringCollider, SpringContact};
use rigyard_core::springs::measure_overlaps;
use rigyard_core::{
    Anchor, ColliderIndex, Mount, SpringDef, SpringForm, SpringLink, SpringNet, SpringPair, SpringPanel,
    SpringTier, WorldDef,
};

/// What every set of chains is defined from.
struct Context<'a> {
    project: &'a Project,
    def: &'a WorldDef,
    nodes: &'a [SceneNode],
    index: &'a QuickMap<ObjectId, usize>,
    /// For each root that spring colliders name, the nodes that have them.
    named_by: QuickMap<ObjectId, Vec<usize>>,
}

fn spring_colliders(node: &SceneNode) -> impl Iterator<Item = &SpringCollider> {
    node.active().into_iter().flat_map(|object| &object.parts).filter_map(Part::spring_collider)
}

/// Whatever else is under a wearer is part of the level.
fn is_worn(node: &SceneNode) -> bool {
    node.body.is_some() || node.bone.is_some()
}

/// Once the bones and the colliders are defined.
pub(in crate::sim) fn define(
    project: &Project,
    def: &WorldDef,
    nodes: &[SceneNode],
    index: &QuickMap<ObjectId, usize>,
    chains: &[Chain],
) -> Vec<SpringDef> {
    if chains.is_empty() {
        return Vec::new();
    }
    let mut named_by = QuickMap::<_, Vec<_>>::default();
    for (at, node) in nodes.iter().enumerate() {
        spring_colliders(node)
            .flat_map(|it| &it.only)
            .for_each(|&root| named_by.entry(root).or_default().push(at));
    }
    let context = Context { project, def, nodes, index, named_by };
    // Each chain leads to an earlier one of its set, and the first leads to itself.
    let mut leaders: Vec<usize> = (0..chains.len()).collect();
    let first = |leaders: &[usize], nth: usize| {
        std::iter::successors(Some(nth), |&it| Some(leaders[it]).filter(|&up| up != it)).last().unwrap_or(nth)
    };
    for (nth, chain) in chains.iter().enumerate() {
        let tied =
            context.tied_to(chain).and_then(|root| chains.binary_search_by_key(&root, |it| it.root).ok());
        let [a, b] = [nth, tied.unwrap_or(nth)].map(|it| first(&leaders, it));
        leaders[a.max(b)] = a.min(b);
    }
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    chains
        .iter()
        .enumerate()
        .for_each(|(nth, chain)| sets.entry(first(&leaders, nth)).or_default().push(chain));
    sets.values().filter_map(|set| context.spring(set)).collect()
}

/// A link among those of its set.
#[derive(Clone, Copy)]
struct Member<'a> {
    tier: usize,
    chain: usize,
    link: &'a Link,
    /// The node of the link that it hangs from.
    above: Option<usize>,
}

impl Context<'_> {
    fn tied_to(&self, chain: &Chain) -> Option<usize> {
        self.index.get(&chain.settings.tie?).copied().filter(|&root| root != chain.root)
    }

    fn spring(&self, set: &[&Chain]) -> Option<SpringDef> {
        let (nodes, def, first) = (self.nodes, self.def, set[0]);
        let members = self.members(set);
        let place: QuickMap<_, _> = members.iter().enumerate().map(|(at, it)| (it.link.node, at)).collect();
        let bones = members.iter().map(|it| nodes[it.link.node].bone).collect::<Option<Vec<_>>>()?;
        let parent = nodes[first.root].parent.map(|parent| &nodes[parent]);
        let rest = parent.map_or_else(
            || Pose::from_translation(nodes[first.root].world_from_object.translation.into()),
            |parent| rigid_part(&parent.world_from_object),
        );
        let carrier = def.rigs.bones[bones[0].0].carrier;
        let carrier = Mount { body: carrier, pose: carrier.map_or(rest, |body| def.bodies[body.0].pose) };
        let centre = first.settings.centre.and_then(|id| self.index.get(&id));
        let wearer = wearer_of(nodes, first.root);
        let mut spring = SpringDef {
            roots: set.iter().map(|chain| nodes[chain.root].object.id).collect(),
            net: Arc::default(),
            anchor: parent.map_or(Anchor::Mount(Mount { body: None, pose: rest }), anchor_of),
            wearer: centre.map_or(Anchor::Mount(carrier), |&at| anchor_of(&nodes[at])),
            holders: Vec::new(),
            own: nodes[wearer..nodes[wearer].end]
                .iter()
                .filter(|it| is_worn(it))
                .flat_map(|it| it.colliders.clone().map(ColliderIndex))
                .collect(),
            solids: Vec::new(),
            layer: self.project.layer_index(&first.settings.layer),
            carries_bodies: false,
            bones,
        };
        let mut net = SpringNet {
            chains: set.iter().map(|chain| chain.settings.clone()).collect(),
            links: members
                .iter()
                .map(|it| self.link(set[it.chain], it, it.above.map(|node| place[&node])))
                .collect(),
            panels: self.panels(set, &members),
            upright: rest.rotation,
            ..SpringNet::default()
        };
        for tier in members.chunk_by(|a, b| a.tier == b.tier) {
            let start = net.tiers.last().map_or(0, |last| last.links.end);
            let [from, to] =
                [start, start + tier.len()].map(|end| net.panels.partition_point(|it| it.links[0] < end));
            net.tiers.push(SpringTier { links: start..start + tier.len(), panels: from..to });
        }
        let swung =
            members[net.tiers[0].links.clone()].iter().map(|it| it.link.node..nodes[it.link.node].end);
        let swung: BTreeSet<_> = swung.flatten().collect();
        spring.carries_bodies = swung
            .iter()
            .any(|&at| nodes[at].body.is_some_and(|it| def.bodies[it.0].object == nodes[at].object.id));
        self.add_shapes(&mut spring, &mut net, wearer, &swung);
        measure_overlaps(&mut net, rest.translation.into());
        Some(SpringDef { net: Arc::new(net), ..spring })
    }

    /// In the order of their tiers.
    fn members<'c>(&self, set: &[&'c Chain]) -> Vec<Member<'c>> {
        let links =
            set.iter().enumerate().flat_map(|(chain, it)| it.links.iter().map(move |link| (chain, link)));
        let links: BTreeMap<_, _> = links.map(|(chain, link)| (link.node, (chain, link))).collect();
        let mut members = BTreeMap::<usize, Member>::new();
        for (&node, &(chain, link)) in &links {
            let mut lineage = std::iter::successors(self.nodes[node].parent, |&at| self.nodes[at].parent);
            let above = lineage.find(|at| links.contains_key(at));
            members.insert(
                node,
                Member { tier: above.map_or(0, |it| members[&it].tier + 1), chain, link, above },
            );
        }
        let mut members: Vec<_> = members.into_values().collect();
        members.sort_by_key(|it| it.tier);
        members
    }

    fn link(&self, chain: &Chain, member: &Member, parent: Option<usize>) -> SpringLink {
        let (settings, Link { node, tail, factors, .. }) = (&chain.settings, member.link);
        let (root, placed) =
            (&self.nodes[chain.root].world_from_object, &self.nodes[*node].world_from_object);
        let in_own_axes = |axis: Vec3| placed.inverse().transform_vector3(root.transform_vector3(axis));
        SpringLink {
            chain: member.chain,
            parent,
            tail: *tail,
            hinge: settings.hinge.as_ref().and_then(|hinge| in_own_axes(hinge.axis).try_normalize()),
            rest: [Vec3::ZERO, *tail].map(|point| placed.transform_point3(point).into()),
            frequency: TAU * settings.stiffness * factors.stiffness,
            damping: settings.damping * factors.damping,
            drag: settings.drag * factors.drag,
            gravity: settings.gravity * factors.gravity,
            radius: settings.radius * factors.radius * largest_scale(root),
            limit: settings.limit.map(|limit| (limit * factors.limit).min(180.0).to_radians()),
            meets: Vec::new(),
        }
    }

    /// Two tied chains have one at each tier that both reach, along their first branches.
    fn panels(&self, set: &[&Chain], members: &[Member]) -> Vec<SpringPanel> {
        let mut panels = BTreeMap::new();
        for (nth, chain) in set.iter().enumerate() {
            let Some(other) = set.iter().position(|it| Some(it.root) == self.tied_to(chain)) else {
                continue;
            };
            let mut start = 0;
            for tier in members.chunk_by(|a, b| a.tier == b.tier) {
                let of = |chain: usize| Some(start + tier.iter().position(|it| it.chain == chain)?);
                if let Some((a, b)) = of(nth).zip(of(other)) {
                    panels.insert([a.min(b), a.max(b)], 1.0 + chain.settings.stretch);
                }
                start += tier.len();
            }
        }
        panels.into_iter().map(|(links, widest)| SpringPanel { links, widest, meets: Vec::new() }).collect()
    }

    /// What swings with the set is left out, as it would chase its own links.
    fn add_shapes(
        &self,
        spring: &mut SpringDef,
        net: &mut SpringNet,
        wearer: usize,
        swung: &BTreeSet<usize>,
    ) {
        let (def, worn) = (self.def, wearer..self.nodes[wearer].end);
        let naming = spring.roots.iter().filter_map(|root| self.named_by.get(root)).flatten().copied();
        let holders: BTreeSet<_> = worn.clone().chain(naming).filter(|at| !swung.contains(at)).collect();
        // Each shape, and whether each chain meets it.
        let mut found = Vec::new();
        for (at, node) in holders.into_iter().map(|at| (at, &self.nodes[at])) {
            for collider in spring_colliders(node) {
                let meets = |root| {
                    if collider.only.is_empty() { worn.contains(&at) } else { collider.only.contains(root) }
                };
                found.push((shapes::of_part(node, collider), Vec::from_iter(spring.roots.iter().map(meets))));
            }
            if !worn.contains(&at) || !is_worn(node) {
                continue;
            }
            for (index, collider) in node.colliders.clone().map(|it| (ColliderIndex(it), &def.colliders[it]))
            {
                let is_character = node.body.is_some_and(|body| def.is_shape_of_actor(body, index));
                if collider.trigger || is_character || !def.layers_meet(spring.layer, collider.layer) {
                    continue;
                }
                match shapes::of_collider(node, collider) {
                    None if net.chains[0].body => spring.solids.push(index),
                    shape => found.push((shape, net.chains.iter().map(|chain| chain.body).collect())),
                }
            }
        }
        for (shape, meets) in found.into_iter().filter(|(_, meets)| meets.contains(&true)) {
            let Some((shape, holder)) = shape else { continue };
            let pair = SpringPair { shape: net.shapes.len(), allowance: 0.0 };
            net.links.iter_mut().filter(|link| meets[link.chain]).for_each(|link| link.meets.push(pair));
            for panel in net.panels.iter_mut().filter(|_| shape.form == SpringForm::Capsule) {
                let chains = panel.links.map(|link| net.links[link].chain);
                if chains
                    .iter()
                    .all(|&chain| meets[chain] && net.chains[chain].contact == SpringContact::Links)
                {
                    panel.meets.push(pair);
                }
            }
            net.shapes.push(shape);
            spring.holders.push(holder);
        }
    }
}
