//! The parts that make some strands swing.

use std::collections::BTreeMap;

use glam::Vec3;

use super::strand::{Skins, Strand, StrandKind};
use super::{body, dangling};
use crate::analysis::fit::flesh;
use crate::analysis::rig::Anatomy;
use crate::parts::{ObjectId, Part, PartKind, SpringBone, rounded};
use crate::sim::{Scene, SceneNode, largest_scale, moves_itself};

/// The chains that a rig could have.
#[derive(Clone, Debug, PartialEq)]
pub struct SpringProposal {
    pub strands: Vec<Strand>,
    /// Whether the colliders that an earlier setup fitted are fitted again, as against kept as they are tuned.
    refits: bool,
}

/// All the parts that some objects are to have.
pub type SpringChange = Vec<(ObjectId, Vec<Part>)>;

fn skins_under(scene: &Scene, id: ObjectId) -> Skins {
    let under = scene.index_of(id).map_or(0..0, |top| top..scene.nodes[top].end);
    flesh(scene, |at| under.contains(&at))
}

fn has(parts: &[Part], kind: PartKind) -> bool {
    parts.iter().any(|part| part.kind() == kind)
}

/// The parts that a node's file gave it.
fn authored(node: &SceneNode) -> &[Part] {
    node.origin.as_ref().map_or(&[], |origin| &origin.base.parts)
}

impl SpringProposal {
    /// Its tail and all that dangles from it, but for the springs that its file came with.
    pub fn of(scene: &Scene, anatomy: &Anatomy) -> Result<Self, String> {
        let mut strands = dangling::find(scene, anatomy, &skins_under(scene, anatomy.object));
        let is_authored = |node: &SceneNode| {
            has(authored(node), PartKind::SpringChain) && has(&node.object.parts, PartKind::SpringChain)
        };
        let had_any = scene.subtree(anatomy.object).iter().any(is_authored);
        strands.retain(|it| {
            !scene.lineage(it.root).chain(scene.subtree(it.root)).any(is_authored)
                && scene.node(it.root).is_some_and(|node| !moves_itself(&node.object))
        });
        dangling::tie_panels(anatomy, &mut strands);
        if strands.is_empty() && !had_any {
            return Err(format!(
                "{:?} has no tail, hair, ears or skirt with bones that are free to swing. To pick one by hand, \
                 select its first bone and use \"Make it swing\"",
                scene.name(anatomy.object)
            ));
        }
        Ok(Self { strands, refits: true })
    }

    /// The branches under some roots. `anatomy` is of their model, if they have one.
    pub fn from_roots(scene: &Scene, anatomy: Option<&Anatomy>, roots: &[ObjectId]) -> Result<Self, String> {
        let roots = scene.topmost(roots);
        let skins = anatomy.map(|it| it.object).or(roots.first().copied()).map(|top| skins_under(scene, top));
        let skins = skins.unwrap_or_default();
        let strand = |&root: &ObjectId| {
            let (at, name) =
                (scene.index_of(root).ok_or("The bone is no longer in the scene")?, scene.name(root));
            if moves_itself(&scene.nodes[at].object) {
                return Err(format!("{name:?} cannot swing, as its own body moves it"));
            }
            let strand = Strand::of(scene, &skins, at).ok_or_else(|| {
                format!("{name:?} has no length to swing: it needs a child, or skin of its own")
            })?;
            let is_tail = anatomy.is_some_and(|it| it.roles.tail.contains(&root));
            Ok(Strand { kind: if is_tail { StrandKind::Tail } else { strand.kind }, ..strand })
        };
        let mut strands = roots.iter().map(strand).collect::<Result<Vec<_>, String>>()?;
        anatomy.inspect(|anatomy| dangling::tie_panels(anatomy, &mut strands));
        Ok(Self { strands, refits: false })
    }

    /// Keeps only the strands that are wanted, and the ties between those.
    pub fn retain(&mut self, is_wanted: impl Fn(ObjectId) -> bool) {
        self.strands.retain(|strand| is_wanted(strand.root));
        self.strands.iter_mut().for_each(|strand| strand.tie = strand.tie.filter(|&tie| is_wanted(tie)));
    }

    pub fn change(&self, scene: &Scene, anatomy: Option<&Anatomy>) -> SpringChange {
        let mut changed = BTreeMap::new();
        for strand in &self.strands {
            let under = scene.index_of(strand.root).map_or(0..0, |root| root..scene.nodes[root].end);
            for (at, node) in under.map(|at| (at, &scene.nodes[at])) {
                let mut parts = node.object.parts.clone();
                parts.retain(|part| !matches!(part, Part::SpringChain(_) | Part::SpringBone(_)));
                if node.object.id == strand.root {
                    parts.push(Part::SpringChain(strand.settings(scene)));
                }
                let leaf = strand.leaves.iter().find(|(id, _)| *id == node.object.id);
                parts.extend(leaf.map(|&(_, end)| {
                    Part::SpringBone(SpringBone { tail: tail_of(node, end), factors: None })
                }));
                changed.insert(at, parts);
            }
        }
        anatomy.inspect(|anatomy| self.add_colliders(scene, anatomy, &mut changed));
        changed.retain(|&at, parts| *parts != scene.nodes[at].object.parts);
        changed.into_iter().map(|(at, parts)| (scene.nodes[at].object.id, parts)).collect()
    }

    /// A bone's own solid colliders serve, but not on a leg under a skirt: they leave some skin outside.
    fn add_colliders(&self, scene: &Scene, anatomy: &Anatomy, changed: &mut BTreeMap<usize, Vec<Part>>) {
        for at in anatomy.roles.joints().filter_map(|(_, bone)| scene.index_of(bone)) {
            let (node, bone) = (&scene.nodes[at], scene.nodes[at].object.id);
            let is_solid = node.object.colliders().any(|collider| !collider.trigger);
            let must_cover =
                |strand: &Strand| strand.kind == StrandKind::Panel && body::is_of_leg(anatomy, bone);
            let needs =
                |strand: &&Strand| (!is_solid || must_cover(strand)) && body::reaches(anatomy, strand, bone);
            let near: Vec<_> = self.strands.iter().filter(needs).collect();
            if near.is_empty() || changed.contains_key(&at) {
                continue;
            }
            let mut only: Vec<_> = near.iter().map(|strand| strand.root).collect();
            let mut parts = node.object.parts.clone();
            let is_fitted = |part: &Part| part.spring_collider().is_some() && !authored(node).contains(part);
            if self.refits {
                let earlier = parts
                    .extract_if(.., |part| is_fitted(part))
                    .filter_map(|part| part.spring_collider().cloned());
                for root in earlier.flat_map(|collider| collider.only) {
                    only.extend(Some(root).filter(|root| {
                        !only.contains(root) && self.strands.iter().all(|it| it.root != *root)
                    }));
                }
            }
            if parts.iter().any(is_fitted) {
                for part in parts.iter_mut().filter(|part| is_fitted(part)) {
                    let Part::SpringCollider(collider) = part else { continue };
                    let is_new =
                        |root: &&ObjectId| !collider.only.is_empty() && !collider.only.contains(root);
                    let new: Vec<_> = only.iter().filter(is_new).collect();
                    collider.only.extend(new);
                }
            } else {
                let fitted = body::colliders(anatomy, node, near.iter().any(|strand| must_cover(strand)));
                parts.extend(fitted.into_iter().map(|it| {
                    Part::SpringCollider(crate::parts::SpringCollider { only: only.clone(), ..it })
                }));
            }
            changed.insert(at, parts);
        }
    }
}

/// To a tenth of a millimetre, whatever the bone's unit.
fn tail_of(node: &SceneNode, end: Vec3) -> Vec3 {
    let per_unit = 10_f64.powi(4 + largest_scale(&node.world_from_object).log10().round() as i32);
    rounded(node.world_from_object.inverse().transform_point3(end), per_unit)
}
