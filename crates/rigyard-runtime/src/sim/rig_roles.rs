//! Defines the parts that pose a rig by the roles of its bones: feet and look-at.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::{Scene, SceneNode, moves_itself};
use rigyard_core::geometry::{PortableMath, Pose, QuickMap, rigid_part};
use rigyard_core::parts::{Feet, LimbKind, LookAt, ObjectId, Part, Rig};
use rigyard_core::{
    Anchor, BoneRef, FeetDef, FeetFault, FeetSource, LegBones, LookAtDef, Mount, SkinPoint, WorldDef,
};

/// Why feet or a look-at do nothing. Their settings are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RoleFault {
    /// Neither its object nor one above has a rig part.
    NoRig,
    /// This object has the same part for the same rig.
    Second(ObjectId),
    /// A walker places the rig's feet.
    Walker,
    NoHead,
    NoFront,
    /// This bone has a role, but is no longer a node of the model.
    Gone(ObjectId),
    /// This bone has a body that decides where it is.
    MovesItself(ObjectId),
    Legs(FeetFault),
}

type Index = QuickMap<ObjectId, usize>;

/// A part, with the scene nodes of the model that it poses.
struct Rigged<'a> {
    nodes: &'a [SceneNode],
    index: &'a Index,
    owner: &'a SceneNode,
    model: usize,
    roles: &'a Rig,
}

fn part_of<'a, T>(node: &'a SceneNode, get: fn(&'a Part) -> Option<&'a T>) -> Option<&'a T> {
    node.active()?.parts.iter().find_map(get)
}

fn model_over(nodes: &[SceneNode], at: usize) -> Option<(usize, &Rig)> {
    let mut lineage = std::iter::successors(Some(at), |&at| nodes[at].parent);
    lineage.find_map(|at| Some((at, part_of(&nodes[at], Part::rig)?)))
}

impl<'a> Rigged<'a> {
    fn of<T>(
        nodes: &'a [SceneNode],
        index: &'a Index,
        at: usize,
        get: fn(&'a Part) -> Option<&'a T>,
    ) -> Result<Self, RoleFault> {
        let (model, roles) = model_over(nodes, at).ok_or(RoleFault::NoRig)?;
        let is_rival = |&it: &usize| {
            part_of(&nodes[it], get).is_some() && model_over(nodes, it).is_some_and(|it| it.0 == model)
        };
        let rival = (model..at).find(is_rival).map(|it| RoleFault::Second(nodes[it].object.id));
        rival.map_or(Ok(Self { nodes, index, owner: &nodes[at], model, roles }), Err)
    }

    fn node(&self, bone: ObjectId) -> Result<usize, RoleFault> {
        let at = self
            .index
            .get(&bone)
            .copied()
            .filter(|at| (self.model + 1..self.nodes[self.model].end).contains(at));
        let at = at.ok_or(RoleFault::Gone(bone))?;
        if moves_itself(&self.nodes[at].object) { Err(RoleFault::MovesItself(bone)) } else { Ok(at) }
    }

    fn nodes(&self, bones: impl IntoIterator<Item = ObjectId>) -> Result<Vec<usize>, RoleFault> {
        bones.into_iter().map(|bone| self.node(bone)).collect()
    }

    fn is_under(&self, at: usize, top: usize) -> bool {
        (top..self.nodes[top].end).contains(&at)
    }

    /// The rigs that some nodes are bones of, whole.
    fn bones(&self, def: &WorldDef, of: &[usize]) -> Range<usize> {
        let tops = || of.iter().filter_map(|&at| Some(def.rigs.bones[self.nodes[at].bone?.0].top.0));
        tops().min().unwrap_or(0)..tops().map(|top| def.rigs.bones[top].end).max().unwrap_or(0)
    }

    /// As scene nodes.
    fn legs(&self) -> Result<Vec<LegBones>, RoleFault> {
        let leg = |(_, leg): (usize, &rigyard_core::parts::RigLimb)| {
            Ok(LegBones {
                segments: self.nodes(leg.segments.iter().copied())?,
                foot: leg.end.map(|it| self.node(it)).transpose()?,
                toe: leg.toe.filter(|_| leg.end.is_some()).map(|it| self.node(it)).transpose()?,
                followers: self.nodes(leg.followers.iter().copied())?,
            })
        };
        self.roles.limbs_of(LimbKind::Leg).map(leg).collect()
    }

    /// The bones that carry the body. Some rigs hang their limbs beside the hips, and not under them.
    fn body(&self) -> Result<Vec<usize>, RoleFault> {
        let others = self.roles.joints().map(|it| it.1).chain(self.roles.twists.iter().copied());
        let mut tops = self.nodes(self.roles.hips)?;
        tops.extend(others.filter_map(|bone| self.node(bone).ok()));
        tops.sort_unstable();
        tops.dedup_by(|later, kept| self.is_under(*later, *kept));
        let legs = self.legs()?;
        tops.retain(|top| !legs.iter().flat_map(leg_nodes).any(|it| self.is_under(*top, it)));
        Ok(tops)
    }

    fn moved_by_feet(&self) -> Result<Vec<usize>, RoleFault> {
        let mut lineage = std::iter::successors(Some(self.model), |&at| self.nodes[at].parent);
        if lineage.any(|at| part_of(&self.nodes[at], Part::walker).is_some()) {
            return Err(RoleFault::Walker);
        }
        let legs = self.legs()?;
        FeetFault::among(legs.iter().map(|it| it.segments.len()))
            .map_or(Ok(()), |it| Err(RoleFault::Legs(it)))?;
        Ok(legs.iter().flat_map(leg_nodes).chain(self.body()?).collect())
    }

    fn feet(&self, def: &WorldDef, settings: &Feet) -> Result<FeetDef, RoleFault> {
        let (bones, model) = (self.bones(def, &self.moved_by_feet()?), &self.nodes[self.model]);
        let own = |at: usize| self.nodes[at].bone.map_or(usize::MAX, |it| it.0.wrapping_sub(bones.start));
        let all = |nodes: &[usize]| nodes.iter().map(|&at| own(at)).collect();
        let legs = self.legs()?;
        let ends: Vec<_> = legs.iter().flat_map(|leg| leg_nodes(leg).skip(leg.segments.len() - 1)).collect();
        let mut skin = Vec::new();
        for mesh in &self.nodes[self.model..model.end] {
            let is_end: Vec<_> =
                mesh.skin.iter().map(|it| ends.iter().any(|&end| self.is_under(it.node, end))).collect();
            let deformer = mesh.render_mesh.as_ref().and_then(|it| it.deformer.as_ref());
            for shape in deformer.filter(|_| is_end.contains(&true)).into_iter().flat_map(|it| &it.surfaces) {
                for (vertex, &position) in shape.positions.iter().enumerate() {
                    let influences = shape.influences(vertex);
                    if influences.iter().any(|it| it.weight > 0.3 && is_end[it.joint as usize]) {
                        skin.extend(SkinPoint::new(influences.iter().map(|it| {
                            let joint = &mesh.skin[it.joint as usize];
                            (own(joint.node), joint.node_from_bind.transform_point3(position), it.weight)
                        })));
                    }
                }
            }
        }
        let carrier = def.rigs.bones[bones.start].carrier;
        let carrier_from_model = match carrier {
            Some(body) if def.character(body).is_some() => Pose::IDENTITY,
            _ => {
                let front = model.stance().rotation * Vec3::Z;
                let upright = Pose::from_parts(
                    model.stance().translation,
                    Quat::from_rotation_y(front.x.portable_atan2(front.z)),
                );
                carrier.map_or(upright, |body| def.bodies[body.0].pose.inv_mul(&upright))
            }
        };
        let leg = |leg: &LegBones| LegBones {
            segments: all(&leg.segments),
            foot: leg.foot.map(own),
            toe: leg.toe.map(own),
            followers: all(&leg.followers),
        };
        let plays = |it: &rigyard_core::SkeletonDef| {
            it.bones().any(|(bone, _)| Some(bone) == self.nodes[legs[0].segments[0]].bone)
        };
        let source = FeetSource {
            object: self.owner.object.id,
            settings: settings.clone(),
            skeleton: def.rigs.skeletons.iter().position(plays).ok_or(RoleFault::NoRig)?,
            carrier_from_model,
            legs: legs.iter().map(leg).collect(),
            body: all(&self.body()?),
            bones: bones.clone(),
            skin,
        };
        FeetDef::new(&def.rigs, source).map_err(RoleFault::Legs)
    }

    /// The bones of the spine that may turn, and those of the neck with the head.
    fn column(&self) -> Result<[Vec<usize>; 2], RoleFault> {
        let head = self.roles.head.ok_or(RoleFault::NoHead)?;
        let legs =
            self.roles.limbs_of(LimbKind::Leg).filter_map(|(_, leg)| self.node(*leg.segments.first()?).ok());
        let is_free = |&at: &usize| !legs.clone().any(|leg| self.is_under(leg, at));
        let spine = self.nodes(self.roles.spine.iter().copied())?.into_iter().filter(is_free).collect();
        let neck = self.nodes(self.roles.neck.iter().copied())?.into_iter().filter(is_free);
        Ok([spine, neck.chain([self.node(head)?]).collect()])
    }

    fn look_at(&self, def: &WorldDef, settings: &LookAt) -> Result<LookAtDef, RoleFault> {
        let ([spine, neck], model) = (self.column()?, &self.nodes[self.model]);
        let front = model
            .world_from_object
            .transform_vector3(settings.front)
            .try_normalize()
            .ok_or(RoleFault::NoFront)?;
        let bone = |at: usize| self.nodes[at].bone.ok_or(RoleFault::Gone(self.nodes[at].object.id));
        let (&head, neck) = neck.split_last().ok_or(RoleFault::NoHead)?;
        let of_spine = if spine.is_empty() { 0.0 } else { settings.spine };
        let of_neck = if neck.is_empty() { 0.0 } else { (1.0 - of_spine) * settings.neck };
        // A back turns more at the chest than at the waist.
        let shared = |nodes: &[usize], share: f32, growth: f32| -> Result<Vec<(BoneRef, f32)>, RoleFault> {
            let part = |nth: usize| 1.0 + growth * nth as f32;
            let total: f32 = (0..nodes.len()).map(part).sum();
            nodes.iter().enumerate().map(|(nth, &at)| Ok((bone(at)?, share * part(nth) / total))).collect()
        };
        let first = spine.first().or(neck.first()).copied().unwrap_or(head);
        let carrier = def.rigs.bones[bone(head)?.0].carrier;
        let base = self.nodes[first].parent.map(|at| &self.nodes[at]).filter(|it| it.bone.is_some());
        let world_from_base = match (base, carrier) {
            (Some(base), _) => rigid_part(&base.world_from_object).rotation,
            (None, carrier) => carrier.map_or(Quat::IDENTITY, |body| def.bodies[body.0].pose.rotation),
        };
        let chosen = settings
            .target
            .map(|id| self.index.get(&id).map(|&at| &self.nodes[at]).ok_or(RoleFault::Gone(id)));
        let aim = chosen.transpose()?.unwrap_or(self.owner);
        let mount = Mount { body: aim.body, pose: rigid_part(&aim.world_from_object) };
        Ok(LookAtDef {
            object: self.owner.object.id,
            settings: settings.clone(),
            carrier,
            bones: self.bones(def, &[&spine, neck, &[head]].concat()),
            spine: shared(&spine, of_spine, 0.5)?,
            neck: [shared(neck, of_neck, 0.0)?, shared(&[head], 1.0 - of_spine - of_neck, 0.0)?].concat(),
            gaze: self.nodes[head].world_from_object.inverse().transform_vector3(front).normalize_or(Vec3::Z),
            base: base.and_then(|it| it.bone),
            base_from_front: world_from_base.inverse()
                * Quat::from_rotation_y(front.x.portable_atan2(front.z)),
            aim: aim.bone.map_or(Anchor::Mount(mount), Anchor::Bone),
        })
    }
}

fn leg_nodes(leg: &LegBones) -> impl Iterator<Item = usize> {
    leg.segments.iter().chain(&leg.foot).chain(&leg.toe).chain(&leg.followers).copied()
}

/// Each part of a kind, with its rig.
fn each<'a, T: 'a>(
    nodes: &'a [SceneNode],
    index: &'a Index,
    get: fn(&'a Part) -> Option<&'a T>,
) -> impl Iterator<Item = (Rigged<'a>, &'a T)> {
    (0..nodes.len()).filter_map(move |at| {
        let settings = part_of(&nodes[at], get)?;
        Some((Rigged::of(nodes, index, at, get).ok()?, settings))
    })
}

/// The nodes that feet and look-ats move.
pub(super) fn driven(nodes: &[SceneNode], index: &Index) -> Vec<usize> {
    let feet = each(nodes, index, Part::feet).filter_map(|(it, _)| it.moved_by_feet().ok());
    let columns = each(nodes, index, Part::look_at).filter_map(|(it, _)| it.column().ok()).flatten();
    feet.chain(columns).flatten().collect()
}

/// Once each node has its bone and its body.
pub(super) fn define(def: &mut WorldDef, nodes: &[SceneNode], index: &Index) {
    def.feet = each(nodes, index, Part::feet).filter_map(|(it, feet)| it.feet(def, feet).ok()).collect();
    def.look_ats =
        each(nodes, index, Part::look_at).filter_map(|(it, look)| it.look_at(def, look).ok()).collect();
}

impl Scene {
    /// Why an object's feet do nothing. `None` if they work, or it has none.
    pub fn feet_fault(&self, id: ObjectId) -> Option<RoleFault> {
        let at = self.index_of(id).filter(|_| self.def.feet.iter().all(|it| it.object != id))?;
        let feet = part_of(&self.nodes[at], Part::feet)?;
        Rigged::of(&self.nodes, self.index(), at, Part::feet).and_then(|it| it.feet(&self.def, feet)).err()
    }

    /// The same for its look-at.
    pub fn look_at_fault(&self, id: ObjectId) -> Option<RoleFault> {
        let at = self.index_of(id)?;
        let look = part_of(&self.nodes[at], Part::look_at)?;
        Rigged::of(&self.nodes, self.index(), at, Part::look_at)
            .and_then(|it| it.look_at(&self.def, look))
            .err()
    }
}
