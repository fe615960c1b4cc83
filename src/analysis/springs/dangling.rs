//! Which branches of a rig dangle, and which of those are the panels of one garment.

use std::f32::consts::TAU;

use glam::Vec3;

use super::strand::{Skins, Strand, StrandKind, skin_of};
use crate::analysis::rig::{Anatomy, Role, Words};
use crate::sim::Scene;

/// Shape cannot tell a jaw or a horn from a lock of hair.
const RIGID: &[&str] = &[
    "brow", "cheek", "chin", "claw", "eye", "eyebrow", "eyelid", "fang", "finger", "horn", "jaw", "lid",
    "lip", "mouth", "nose", "teeth", "tongue", "tooth", "backpack", "shield", "sword", "weapon",
];
/// These swing however short they are, as do accessories.
const LOOSE: &[&str] = &["antenna", "bang", "bangs", "beard", "ear", "earring", "tail", "tassel", "twintail"];
/// A branch whose name says nothing dangles if it is this many times as long as its girth.
const SLENDER: f32 = 3.0;
/// Panels that are further apart round the body than this many radians have a slit between them.
const WIDEST_PANEL: f32 = 1.75;
const LEAST_PANELS: usize = 3;

/// In the order of the tree. They are not yet tied.
pub(super) fn find(scene: &Scene, anatomy: &Anatomy, skins: &Skins) -> Vec<Strand> {
    let (nodes, mut found) = (&scene.nodes, Vec::new());
    let Some(top) = scene.index_of(anatomy.object) else { return found };
    let has_skin = |at: usize| (at..nodes[at].end).any(|it| skin_of(skins, it).is_some());
    let is_free = |at: usize| nodes[at..nodes[at].end].iter().all(|it| anatomy.role(it.object.id).is_none());
    let mut at = top + 1;
    while at < nodes[top].end {
        let (node, id) = (&nodes[at], nodes[at].object.id);
        // A bone that only gathers several branches stays where it is.
        let is_hub =
            || (at + 1..node.end).filter(|&it| nodes[it].parent == Some(at) && has_skin(it)).count() > 1;
        if anatomy.roles.tail.first() == Some(&id) {
            found.extend(Strand::of(scene, skins, at).map(|it| Strand { kind: StrandKind::Tail, ..it }));
        } else if node.is_joint && is_free(at) && !is_hub() {
            found.extend(
                has_skin(at)
                    .then(|| Strand::of(scene, skins, at))
                    .flatten()
                    .filter(|it| dangles(scene, anatomy, it)),
            );
        } else {
            at += 1;
            continue;
        }
        at = node.end;
    }
    found
}

fn dangles(scene: &Scene, anatomy: &Anatomy, strand: &Strand) -> bool {
    let free =
        scene.lineage(strand.root).take_while(|it| it.is_joint && anatomy.role(it.object.id).is_none());
    let names: Vec<_> = free.map(|node| Words::of(&node.object.name)).collect();
    if names.iter().any(|name| name.has(RIGID)) {
        return false;
    }
    let leads_forward = (strand.end() - strand.path[0]).normalize().dot(anatomy.front) > 0.5;
    let is_slender =
        strand.girths.len() > 1 && strand.girth().is_some_and(|it| strand.length() > it * SLENDER);
    names.iter().any(|name| name.is_accessory() || name.has(LOOSE))
        || match anatomy.parent_role(strand.root).and_then(|host| anatomy.role(host)) {
            Some(Role::Head) => is_slender && !leads_forward,
            Some(Role::Hips | Role::Spine(_) | Role::Neck(_)) => is_slender,
            _ => false,
        }
}

/// Ties the chains that hang side by side from the waist, and those that do so from the shoulders.
pub(super) fn tie_panels(anatomy: &Anatomy, strands: &mut [Strand]) {
    let Some(hips) = anatomy.roles.hips.map(|hips| anatomy.joint(hips)) else { return };
    let shoulders = anatomy.roles.spine.last().map_or(hips, |&chest| anatomy.tip(chest));
    for centre in [hips, shoulders] {
        let is_worn_here = |strand: &Strand| {
            let host = anatomy.parent_role(strand.root).and_then(|host| anatomy.role(host));
            let is_low = strand.path[0].distance(hips) <= strand.path[0].distance(shoulders);
            strand.kind == StrandKind::Hanging && host != Some(Role::Head) && is_low == (centre == hips)
        };
        let bearing =
            |point: Vec3| (point - centre).dot(anatomy.left).atan2((point - centre).dot(anatomy.front));
        let worn = strands.iter().enumerate().filter(|(_, it)| is_worn_here(it));
        let mut round: Vec<_> = worn.map(|(nth, it)| (bearing(it.path[0].midpoint(it.end())), nth)).collect();
        round.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (&(from, a), &(to, b)) in
            round.iter().zip(round.iter().cycle().skip(1)).filter(|_| round.len() >= LEAST_PANELS)
        {
            let [first, second] = [a, b].map(|nth| strands[nth].length());
            let is_beside = (to - from).rem_euclid(TAU) < WIDEST_PANEL
                && strands[a].path[0].distance(strands[b].path[0]) < first.min(second) * 1.5
                && first.max(second) < first.min(second) * 2.0;
            if is_beside {
                strands[a].tie = Some(strands[b].root);
                (strands[a].kind, strands[b].kind) = (StrandKind::Panel, StrandKind::Panel);
            }
        }
    }
}
