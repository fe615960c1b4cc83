//! The wires of rules, which light as they fire.

use glam::Vec3;

use super::pen::{Ink, Pen};
use crate::editor::{Overlay, Staging};
use crate::parts::{Effect, Happening, ObjectId};
use crate::ui::Cx;

/// A wire glows for this many seconds after it has fired.
const GLOW: f32 = 0.8;
const SEGMENTS: u16 = 20;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let (staging, colours) = (cx.editor.staging(), cx.colours);
    let (scene, rules) = (staging.scene, &staging.scene.def.rules);
    if !cx.editor.view().shows(Overlay::Wires) {
        return;
    }
    let ink =
        |from: ObjectId, to: ObjectId| match [from, to].iter().any(|it| cx.editor.selection().contains(it)) {
            true => Ink::new(colours.trigger, 2.2).behind(0.6),
            false => Ink::new(colours.trigger, 1.5).faded(0.65).behind(0.3),
        };
    for rule in rules {
        // A plate's own pad needs no wire to be understood.
        let mut targets: Vec<_> = rule
            .rule
            .wires()
            .filter(|it| it.does.flag().is_none())
            .filter_map(|it| it.target(rule.object))
            .collect();
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            arc(&staging, rule.object, target).inspect(|points| arrow(pen, points, ink(rule.object, target)));
        }
        for flag in rule.rule.wires().filter_map(|it| it.does.flag()) {
            for other in rules
                .iter()
                .filter(|other| other.rule.happenings().filter_map(Happening::flag).any(|it| it == flag))
            {
                arc(&staging, rule.object, other.object)
                    .inspect(|points| pen.dashes(points.iter().copied(), ink(rule.object, other.object)));
            }
        }
    }
    let Some((run, now)) = cx.editor.run().map(|run| (run, run.moment.frame.tick)) else { return };
    let glow = scene.def.settings.tick_at(GLOW).max(1);
    for firing in run.recording.firings(now.saturating_sub(glow)).take_while(|it| it.tick <= now).take(200) {
        let (age, effect) = ((now - firing.tick) as f32 / glow as f32, &firing.wire(&run.scene.def).does);
        let lit = Ink::new(if *effect == Effect::Finish { colours.fixed } else { colours.selected }, 4.0)
            .faded(1.0 - age * 0.8)
            .behind(0.8);
        let askers = rules.iter().filter(|it| {
            effect.flag().is_some() && it.rule.happenings().any(|it| it.flag() == effect.flag())
        });
        for target in askers.map(|it| it.object).chain([firing.target]) {
            arc(&staging, firing.object, target).inspect(|points| arrow(pen, points, lit));
        }
        socket(&staging, firing.object).inspect(|&at| pen.ring(at, Vec3::Y, 0.25 + age * 0.5, lit));
    }
}

fn socket(staging: &Staging, object: ObjectId) -> Option<Vec3> {
    staging
        .scene
        .node(object)
        .filter(|node| staging.shows(node))
        .map(|node| staging.origin(node) + Vec3::Y * 0.05)
}

/// It bows upward, to stay clear of the floor. `None` between two that are at one place.
fn arc(staging: &Staging, from: ObjectId, to: ObjectId) -> Option<Vec<Vec3>> {
    let (from, to) =
        socket(staging, from).zip(socket(staging, to)).filter(|(from, to)| from.distance(*to) > 0.2)?;
    let rise = (from.distance(to) * 0.25).min(3.0);
    let point = |share: f32| from.lerp(to, share) + Vec3::Y * rise * 4.0 * share * (1.0 - share);
    Some((0..=SEGMENTS).map(|nth| point(f32::from(nth) / f32::from(SEGMENTS))).collect())
}

fn arrow(pen: &mut Pen, points: &[Vec3], ink: Ink) {
    let neck = points.len() - 3;
    pen.path(points[..=neck].iter().copied(), ink);
    pen.arrow(points[neck], points[points.len() - 1], ink);
}
