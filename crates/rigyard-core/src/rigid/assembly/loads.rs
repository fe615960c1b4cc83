//! What an assembly's joints will have to carry, worked out from its masses and its length.

use glam::Vec3;
use rapier3d::prelude::{JointAxesMask, PhysicsWorld, RigidBodyHandle};

use super::effort::{Rates, Support};
use super::link::{Link, RAIL, frames};

/// Joints are made ready for at least this acceleration, in m/s², as pushes and grabs come without gravity too.
const LEAST_ACCELERATION: f32 = 9.81;
/// What is tied to nothing may come to stand on either side of a joint. The joint is made ready for this share of that.
const STANDING_SHARE: f32 = 0.25;
/// What spans two anchors, as a bridge does, is pulled by about this many times its weight.
const SPAN_TENSION: f32 = 8.0;
/// What hangs starts stiff enough to sag by only this many metres. With more, a long chain starts with a bounce.
const FIRST_SAG: f32 = 0.005;

/// The assembly is taken to hang from its anchors, or with none from its heaviest body.
pub(super) fn estimate(
    rapier: &PhysicsWorld,
    bodies: &[RigidBodyHandle],
    links: &[Link],
) -> (Rates, Support) {
    let bears = |link: &&Link| {
        let joint = rapier.impulse_joints.get(link.joint).map(|joint| &joint.data);
        joint.is_some_and(|it| it.user_data != RAIL || it.locked_axes == JointAxesMask::LIN_AXES)
    };
    // For each body, the mass of it and all that hangs on it, and the first moment of that.
    let (mut carried, mut moments): (Vec<f32>, Vec<Vec3>) = bodies
        .iter()
        .map(|&it| &rapier.bodies[it])
        .map(|it| (it.mass(), it.center_of_mass() * it.mass()))
        .unzip();
    let whole: f32 = carried.iter().sum();
    let heaviest = (0..bodies.len()).max_by(|&a, &b| carried[a].total_cmp(&carried[b])).unwrap_or(0);
    let tree = spanning_tree(bodies.len(), links.iter().filter(bears), heaviest);
    for &Branch { body, parent, .. } in tree.iter().rev() {
        if let Some(parent) = parent {
            (carried[parent], moments[parent]) =
                (carried[parent] + carried[body], moments[parent] + moments[body]);
        }
    }

    let support = if tree[0].link.is_some() { Support::Anchor } else { Support::Contacts };
    let spans = tree.get(1).is_some_and(|branch| branch.parent.is_none());
    let acceleration = rapier.gravity.length().max(LEAST_ACCELERATION);
    // A joint gives way by its load over its reduced mass, times the square of a substep.
    let (mut rates, mut sags) = (Rates::default(), vec![0.0_f32; bodies.len()]);
    for &Branch { body, parent, link } in &tree {
        sags[body] = parent.map_or(0.0, |parent| sags[parent]);
        // A spring gives as it was asked to, and a lone body's joint is solved exactly.
        let Some(link) = link.filter(|link| link.holds && bodies.len() > 1) else { continue };
        let load = match support {
            Support::Anchor => carried[body] * if spans { SPAN_TENSION } else { 1.0 },
            Support::Contacts => carried[body] + (whole - 2.0 * carried[body]).max(0.0) * STANDING_SHARE,
        };
        let give = load * acceleration / link.mass;
        rates.least = rates.least.max((give / link.tolerance).sqrt());
        if support == Support::Anchor {
            sags[body] += give;
            let bend = bending(rapier, link, carried[body], moments[body]);
            rates.least = rates.least.max((bend / link.bend).sqrt());
            rates.first = rates.first.max((sags[body] / FIRST_SAG).sqrt());
        }
    }
    (rates, support)
}

/// The torque of a weight about a joint's locked axes, over its bodies' reduced inertia.
fn bending(rapier: &PhysicsWorld, link: &Link, mass: f32, moment: Vec3) -> f32 {
    let Some(joint) = rapier.impulse_joints.get(link.joint) else { return 0.0 };
    let [frame, _] = frames(rapier, joint);
    let torque = (moment - frame.translation * mass).cross(rapier.gravity);
    let locked = (0..3).filter(|axis| joint.data.locked_axes.bits() & (8 << axis) != 0);
    let torque: Vec3 =
        locked.map(|axis| torque.project_onto_normalized(frame.rotation * Vec3::AXES[axis])).sum();
    let bodies = [joint.body1(), joint.body2()].map(|body| rapier.bodies[body].mass_properties());
    bodies.iter().map(|body| body.effective_world_inv_inertia.mul_vec(torque).length()).sum()
}

/// The greatest mass of a dynamic body that is near one of these, over their own, plus one. A crate is so
/// made ready for before it lands on a bridge.
pub(super) fn burden(rapier: &PhysicsWorld, bodies: &[RigidBodyHandle]) -> f32 {
    let (mut whole, mut own, mut near) = (0.0, 0.0_f32, 0.0_f32);
    for body in bodies.iter().map(|&body| &rapier.bodies[body]) {
        (whole, own) = (whole + body.mass(), own.max(body.mass()));
        for pair in body.colliders().iter().flat_map(|&it| rapier.narrow_phase.contact_pairs_with(it)) {
            let parents = [pair.collider1, pair.collider2].map(|it| rapier.colliders.get(it)?.parent());
            let dynamic =
                parents.into_iter().flatten().map(|it| &rapier.bodies[it]).filter(|it| it.is_dynamic());
            near = dynamic.fold(near, |near, it| near.max(it.mass()));
        }
    }
    // One that is no heavier than its own heaviest may be that very body.
    if near > own { 1.0 + near / whole } else { 1.0 }
}

#[derive(Clone, Copy)]
struct Branch<'a> {
    body: usize,
    parent: Option<usize>,
    /// To its parent, or to an anchor.
    link: Option<&'a Link>,
}

/// Breadth first from the anchors, or with none from `root`, so that parents come before their children.
fn spanning_tree<'a>(count: usize, links: impl Iterator<Item = &'a Link>, root: usize) -> Vec<Branch<'a>> {
    let (mut tree, mut is_reached, mut neighbours) =
        (Vec::new(), vec![false; count], vec![Vec::new(); count]);
    for link in links {
        match link.ends {
            [Some(a), Some(b)] => {
                [(a, b), (b, a)].into_iter().for_each(|(a, b)| neighbours[a].push((b, link)))
            }
            [Some(body), None] | [None, Some(body)] if !is_reached[body] => {
                is_reached[body] = true;
                tree.push(Branch { body, parent: None, link: Some(link) });
            }
            _ => {}
        }
    }
    if tree.is_empty() {
        is_reached[root] = true;
        tree.push(Branch { body: root, parent: None, link: None });
    }
    let mut next = 0;
    while let Some(&Branch { body: parent, .. }) = tree.get(next) {
        for &(body, link) in &neighbours[parent] {
            if !std::mem::replace(&mut is_reached[body], true) {
                tree.push(Branch { body, parent: Some(parent), link: Some(link) });
            }
        }
        next += 1;
    }
    tree
}
