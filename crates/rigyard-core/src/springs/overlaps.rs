//! What a net's rest pose says about each shape that it meets.

use super::contact::{Contact, Obstacle, Segment, outward};
use crate::SpringNet;
use crate::geometry::SimdVec3;
use crate::parts::SpringContact;

/// Fills in each pair's allowance and each shape's side, and turns each panel to face away from `centre`.
pub fn measure_overlaps(net: &mut SpringNet, centre: SimdVec3) {
    let SpringNet { chains, links, panels, shapes, .. } = net;
    let allowance = |contact: Option<Contact>| contact.map_or(0.0, |it| it.push().max(0.0));
    for link in links.iter_mut().filter(|link| chains[link.chain].keep_overlap) {
        for pair in &mut link.meets {
            let obstacle = Obstacle::new(&shapes[pair.shape], shapes[pair.shape].rest, link.radius, 0.0);
            pair.allowance = allowance(Some(match chains[link.chain].contact {
                SpringContact::Links => obstacle.on_link(link.rest),
                SpringContact::Tails => obstacle.at_tail(link.rest[1]),
            }));
        }
    }

    let corners = |pair: [usize; 2]| pair.map(|link| links[link].rest);
    let middle = |[a, b]: [Segment; 2]| (a[0] + a[1] + b[0] + b[1]) * 0.25;
    let top_of =
        |link| std::iter::successors(Some(link), |&it: &usize| links[it].parent).last().unwrap_or(link);
    let tops: Vec<_> = links.iter().filter(|link| link.parent.is_none()).map(|link| link.rest[0]).collect();
    // The middle of a ring of chains is inside it. That of a flat row says nothing, and the anchor decides.
    let inside = (tops.iter().sum::<SimdVec3>() / tops.len() as f32).midpoint(centre);
    for panel in panels.iter_mut() {
        let top = corners(panel.links.map(top_of));
        if outward(top).dot(top[0][0].midpoint(top[1][0]) - inside) < 0.0 {
            panel.links.reverse();
        }
    }
    let faces: Vec<_> = panels.iter().map(|panel| corners(panel.links)).collect();
    for shape in shapes.iter_mut() {
        let at = shape.rest[0].midpoint(shape.rest[1]);
        let nearest =
            faces.iter().min_by(|a, b| middle(**a).distance(at).total_cmp(&middle(**b).distance(at)));
        shape.is_behind = nearest.is_some_and(|&face| outward(face).dot(at - middle(face)) < 0.0);
    }
    for (panel, &face) in panels.iter_mut().zip(&faces) {
        let [a, b] = panel.links.map(|link| &links[link]);
        panel.meets.retain_mut(|pair| {
            let shape = &shapes[pair.shape];
            let obstacle = Obstacle::new(shape, shape.rest, a.radius.midpoint(b.radius), 0.0);
            if chains[a.chain].keep_overlap {
                pair.allowance = allowance(obstacle.on_panel(face));
            }
            !obstacle.pierces(face)
        });
    }
}
