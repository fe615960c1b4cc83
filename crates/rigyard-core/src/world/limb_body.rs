//! What of its own body a limb passes through, carries and keeps out of.

use glam::Vec3;

use crate::collision::Placed;
use crate::geometry::{Bounds, Pose, Solid};
use crate::ik::{Blocker, BodyCapsule, CarriedCapsule, LinkCapsule, OwnPart};
use crate::parts::Avoidance;
use crate::skeleton::PoseBuffer;
use crate::{
    BodyIndex, BoneCapsule, BoneRef, ColliderIndex, CollisionWorld, LimbDef, RigsDef, Rows, WorldDef,
};

/// A limb's root is inside something when it is deeper than this many metres. Lower, and a limb that
/// stands on a floor could pass through it.
const ROOTED_DEPTH: f32 = 1e-3;

/// The colliders and limbs that are not obstacles like any other.
#[derive(Clone, Default)]
pub(super) struct Relations {
    pub ignored: Vec<ColliderIndex>,
    pub own: Vec<OwnPart>,
}

/// Working memory: a limb's capsules as its bones are posed.
#[derive(Clone, Default)]
pub(super) struct PosedBody {
    pub carried: Vec<CarriedCapsule>,
    pub around: Vec<BodyCapsule>,
}

/// Only a limb that plans minds more than its links. A walker's foot has to touch the ground. `rows` are those
/// of the limb's instance.
pub(super) fn minds_body(def: &WorldDef, limb: &LimbDef, rows: &Rows) -> bool {
    let mut legs = def.walkers[rows.walkers.clone()].iter().flat_map(|walker| &walker.legs);
    matches!(limb.settings.avoidance, Avoidance::Plan(_)) && legs.all(|leg| leg.object != limb.object)
}

impl Relations {
    /// A limb passes through its character's shape, what it carries, and what holds its root. The colliders of its
    /// own body are avoided by the links that do not grow from them. `rows` are its instance's, and
    /// `bone_bodies` the bodies that this instance's bones carry, sorted by bone.
    pub(super) fn of(
        world: &CollisionWorld,
        limb: &LimbDef,
        rows: &Rows,
        bone_bodies: &[(BodyIndex, BoneRef)],
    ) -> Self {
        let (cooked, def) = (world.cooked(), &world.cooked().def);
        let (root_bone, root, radius) =
            (&def.rigs.bones[limb.root().0], limb.body.joints_at_rest[0], limb.links[0].radius);
        let colliders_of =
            |body: BodyIndex| cooked.bodies[body.0].colliders.iter().map(|&(collider, _)| collider);
        let gap = |index: ColliderIndex, point: Vec3, range: f32| {
            let (collider, around) = (&def.colliders[index.0], Bounds::of([point]).grown(range));
            let is_near =
                cooked.has_shape(index) && cooked.bounds_at(index, &collider.mount.pose).overlaps(around);
            let placed = is_near.then(|| Placed {
                shape: &**cooked.shape(index),
                pose: collider.mount.pose,
                margin: collider.margin,
            })?;
            Some(Placed::point(point).nearest(&placed, range)?.distance)
        };
        let character = root_bone.carrier.and_then(|body| def.character(body));
        let (mut ignored, mut own): (Vec<_>, _) =
            (character.map(|it| it.collider).into_iter().collect(), vec![]);
        for bones in limb.moved(&def.rigs) {
            let [from, to] =
                [bones.start, bones.end].map(|at| bone_bodies.partition_point(|(_, bone)| bone.0 < at));
            ignored.extend(bone_bodies[from..to].iter().flat_map(|&(body, _)| colliders_of(body)));
        }

        let (minds_body, top) = (minds_body(def, limb, rows), root_bone.top.0);
        let thickest = limb.body.girths.iter().copied().fold(radius, f32::max);
        for &host in &limb.hosts {
            let collider = &def.colliders[host.0];
            // A mesh has no inside that would tell which links are in it.
            if !minds_body || matches!(collider.solid, Solid::Triangles { .. }) {
                ignored.extend(gap(host, root, radius).map(|_| host));
                continue;
            }
            let clear_from = limb.body.first_clear_link(0, |joint| gap(host, joint, thickest));
            let rig = &def.rigs.bones[top..def.rigs.bones[top].end];
            if clear_from > 0 || rig.iter().any(|bone| bone.object == collider.object) {
                own.push(OwnPart { blocker: Blocker::Collider(host), clear_from });
            }
        }
        let is_sibling = |other: &&LimbDef| minds_body && def.rigs.bones[other.root().0].top.0 == top;
        let siblings = def.limbs[rows.limbs.clone()]
            .iter()
            .filter(is_sibling)
            .filter(|other| other.object != limb.object);
        // Two upper arms may meet in a narrow chest. The rest of each arm keeps out of all of the other.
        let clear_from = usize::from(limb.links.len() > 1);
        own.extend(siblings.map(|other| OwnPart { blocker: Blocker::Limb(other.object), clear_from }));

        // Anything else has to hold the root, and to stay where it is.
        let holds_root = |&collider: &ColliderIndex| {
            own.iter().all(|part| part.blocker != Blocker::Collider(collider))
                && gap(collider, root, radius).is_some_and(|gap| gap < -ROOTED_DEPTH)
        };
        match root_bone.carrier {
            Some(body) => ignored.extend(colliders_of(body).filter(holds_root)),
            None => ignored.extend(world.fixed_near(Bounds::of([root]).grown(radius)).filter(holds_root)),
        }
        Self { ignored, own }
    }
}

impl PosedBody {
    /// Leaves it empty if the limb is not to mind its body.
    pub(super) fn pose(&mut self, rigs: &RigsDef, limb: &LimbDef, pose: &PoseBuffer, minds_body: bool) {
        self.carried.clear();
        self.around.clear();
        if !minds_body {
            return;
        }
        for capsules in limb.body.carried.chunk_by(|a, b| a.link == b.link) {
            let link = capsules[0].link.unwrap_or_default();
            let link_from_world: Pose = pose.rigid(rigs, limb.bones[link]).inverse();
            self.carried.extend(capsules.iter().map(|it| CarriedCapsule {
                link,
                ends: in_world(rigs, it, pose).ends.map(|end| link_from_world.transform_point(end)),
                radius: it.radius,
                clear_from: it.clear_from,
            }));
        }
        self.around.extend(limb.body.around.iter().map(|it| BodyCapsule {
            bone: rigs.bones[it.bone.0].object,
            capsule: in_world(rigs, it, pose),
            clear_from: it.clear_from,
        }));
    }
}

pub(super) fn in_world(rigs: &RigsDef, capsule: &BoneCapsule, pose: &PoseBuffer) -> LinkCapsule {
    let world_from_bone = pose.world_from_bone(rigs, capsule.bone);
    LinkCapsule {
        ends: capsule.ends.map(|end| world_from_bone.transform_point3(end)),
        radius: capsule.radius,
    }
}
