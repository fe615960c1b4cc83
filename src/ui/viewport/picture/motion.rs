//! Contact normals, velocities and trails.

use std::collections::HashSet;

use super::pen::{Ink, Pen};
use crate::editor::Overlay;
use crate::parts::Tick;
use crate::physics::{BodyIndex, Contact, Frame, Status};
use crate::ui::Cx;

/// An arrow reaches to where its body would be after this long, in seconds.
const ARROW_SECONDS: f32 = 0.2;
/// A trail runs this many seconds back from the playhead, and as many on.
const TRAIL_SECONDS: Tick = 10;
const MOST_TRAILS: usize = 24;

/// The contacts of the watched bodies. With none watched, those of all that are awake and moving.
pub fn shown_contacts<'a>(cx: &Cx<'a>) -> impl Iterator<Item = &'a Contact> {
    let watched: HashSet<_> = cx.editor.watched().into_iter().collect();
    let hidden = cx.editor.driven().is_some();
    cx.editor.run().into_iter().filter(move |_| !hidden).flat_map(move |run| {
        let (def, watched) = (&run.scene.def, watched.clone());
        run.moment.contacts.iter().filter(move |contact| {
            let mut bodies = contact.colliders.iter().filter_map(|it| def.colliders[it.0].mount.body);
            match watched.is_empty() {
                true => bodies.any(|body| {
                    run.moment.frame.tick > 0 && run.moment.frame.bodies[body.0].velocity.length() > 0.05
                }),
                false => bodies.any(|body| watched.contains(&def.bodies[body.0].object)),
            }
        })
    })
}

pub fn draw(pen: &mut Pen, cx: &Cx) {
    let (Some(run), view) = (cx.editor.run(), cx.editor.view()) else { return };
    let (frame, stage) = (&run.moment.frame, run.moment.world.stage());
    if view.shows(Overlay::Normals) {
        for contact in shown_contacts(cx) {
            let tip = contact.point + contact.normal * pen.points(34.0, contact.point);
            pen.arrow(contact.point, tip, Ink::new(cx.colours.contact, 1.6).behind(0.7));
        }
    }
    if view.shows(Overlay::Velocities) {
        for (index, state) in frame
            .bodies
            .iter()
            .enumerate()
            .filter(|(_, it)| it.status == Status::Awake && it.velocity.length() > 0.02)
        {
            let from = state.pose * stage.centre_of_mass(BodyIndex(index));
            pen.arrow(
                from,
                from + state.velocity * ARROW_SECONDS,
                Ink::new(cx.colours.guide, 2.0).behind(0.6),
            );
        }
    }
    if !view.shows(Overlay::Trails) || cx.editor.inspected_move().is_some() {
        return;
    }
    let reach = TRAIL_SECONDS * stage.def.settings.tick_rate;
    for (index, object) in cx.editor.watched().into_iter().take(MOST_TRAILS).enumerate() {
        let (limb, body) = (stage.def.limb_of(object), stage.body_of(object));
        // The centre of what hangs from pins only scribbles.
        let soft = stage.def.soft_of(object).filter(|&soft| stage.def.soft_bodies[soft].holders.is_empty());
        let place = |frame: &Frame| match limb {
            Some(limb) => Some(frame.limbs[limb].tip.translation),
            None if soft.is_some() => soft.map(|soft| frame.soft_bodies[soft].centre),
            None => body.map(|body| frame.bodies[body.0].pose * stage.centre_of_mass(body)),
        };
        let between = |from: Tick, to: Tick| {
            let frames = run.recording.frames(from).take_while(move |frame| frame.tick <= to);
            frames.filter_map(place)
        };
        let colour = cx.colours.nth_series(index);
        pen.path(between(frame.tick.saturating_sub(reach), frame.tick), Ink::new(colour, 2.0));
        pen.path(between(frame.tick, frame.tick.saturating_add(reach)), Ink::new(colour, 1.2).faded(0.5));
    }
}
