//! A combine mode for every material.
//!
//! A material may leave its mode to the other side. Havok then takes the greater friction and the lesser bounce,
//! where Rigyard takes the average. Writing `average` for all of them would be wrong too, as in glTF it overrules
//! the rubber's `maximum`. So each gets the mode that changes the level's own pairs least.

use crate::parts::{Combine, CombinePriority, Material, Pairing};
use crate::physics::WorldDef;

/// Of two that are as good, the earlier is taken.
const MODES: [Combine; 4] = [Combine::Average, Combine::Maximum, Combine::Minimum, Combine::Multiply];
/// One material's choice bears on the next's, so each chooses again.
const ROUNDS: usize = 3;

/// For each material that solid colliders have: its place, and how many are on dynamic bodies and on others.
fn uses(def: &WorldDef) -> Vec<(usize, [f32; 2])> {
    let mut counts = std::collections::BTreeMap::<_, [f32; 2]>::new();
    for collider in def.colliders.iter().filter(|it| !it.trigger) {
        counts.entry(collider.material).or_default()[usize::from(!def.is_dynamic(collider.mount.body))] +=
            1.0;
    }
    counts.into_iter().collect()
}

/// How many pairs of colliders could touch. Two that are not dynamic never do.
fn meetings([a_moving, a_still]: [f32; 2], [b_moving, b_still]: [f32; 2]) -> f32 {
    a_moving * (b_moving + b_still) + a_still * b_moving
}

/// The definition's materials, each with both modes given.
pub(super) fn spelt_out(def: &WorldDef) -> Vec<Material> {
    let (uses, mut written) = (uses(def), def.materials.clone());
    type Mode = fn(&mut Material) -> &mut Combine;
    type Value = fn(Pairing) -> f32;
    let sides: [(Mode, Value); 2] = [
        (|it| &mut it.friction_combine, |it| it.dynamic_friction),
        (|it| &mut it.bounce_combine, |it| it.bounce),
    ];
    for (mode, value) in sides {
        let is_open: Vec<_> = written.iter_mut().map(|it| *mode(it) == Combine::Any).collect();
        written.iter_mut().map(mode).filter(|it| **it == Combine::Any).for_each(|it| *it = Combine::Average);
        for &(at, count) in (0..ROUNDS).flat_map(|_| &uses).filter(|(at, _)| is_open[*at]) {
            let mut trial = written[at].clone();
            let change = |candidate: &Combine| {
                *mode(&mut trial) = *candidate;
                let against = |&(other, others): &(usize, [f32; 2])| {
                    let here = def.materials[at].paired(&def.materials[other], def.settings.combine_priority);
                    let there = trial
                        .paired(if other == at { &trial } else { &written[other] }, CombinePriority::Gltf);
                    (value(here) - value(there)).abs() * meetings(count, others)
                };
                uses.iter().map(against).sum::<f32>().to_bits()
            };
            *mode(&mut written[at]) = MODES.into_iter().min_by_key(change).unwrap_or(Combine::Average);
        }
    }
    written
}

/// A sentence for each pair of materials that can touch, and that an engine will combine differently.
pub(super) fn changes(def: &WorldDef) -> Vec<String> {
    let (uses, written, mut said) = (uses(def), spelt_out(def), Vec::new());
    let values = |it: Pairing| {
        [
            ("static friction", it.static_friction),
            ("dynamic friction", it.dynamic_friction),
            ("bounce", it.bounce),
        ]
    };
    for (nth, &(a, count)) in uses.iter().enumerate() {
        for &(b, _) in uses[nth + 1..].iter().filter(|(_, others)| meetings(count, *others) > 0.0) {
            let here = values(def.materials[a].paired(&def.materials[b], def.settings.combine_priority));
            let there = values(written[a].paired(&written[b], CombinePriority::Gltf));
            let changed = here.into_iter().zip(there).filter(|(here, there)| here != there);
            let changed: Vec<_> = changed
                .map(|((what, here), (_, there))| format!("{what} {here:.3} becomes {there:.3}"))
                .collect();
            if !changed.is_empty() {
                let [a, b] = [a, b].map(|at| &written[at].name.0);
                said.push(format!(
                    "glTF ranks combine modes differently, so between {a:?} and {b:?} {}",
                    changed.join(" and ")
                ));
            }
        }
    }
    said
}
