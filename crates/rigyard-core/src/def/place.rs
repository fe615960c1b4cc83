//! Copies a prefab's definition into a world's, at a pose.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::{
    Anchor, AnimatorDef, Attachment, BodyDef, BodyIndex, BodyReachDef, BoneCapsule, BoneDef, BoneRef,
    BoundClip, ColliderDef, ColliderIndex, FeetDef, JointDef, LimbBody, LimbDef, LookAtDef, Motion, Mount,
    ProbeDef, RagdollDef, RagdollMember, RagdollPlace, Rows, RuleDef, SkeletonDef, SkeletonNode, SoftDef,
    SpawnDef, SpringDef, WalkerDef, WorldDef, ZoneDef,
};
use super::{WearerDef, WearerJoint};
use crate::geometry::{PortableMath, Pose, affine};
use crate::parts::field::{Field, Setting, Slot};
use crate::parts::{InstanceId, ObjectId};

/// Maps what is in a prefab to what is in one copy of it.
pub struct Placement<'a> {
    prefab: &'a WorldDef,
    pose: Pose,
    pub instance: InstanceId,
    pub rows: Rows,
}

impl WorldDef {
    /// Adds a copy of a prefab, whose layers and materials must begin as this definition's do. It takes over
    /// the rows of the spawn at `vacant`, which must be of the same prefab, or else gets new ones.
    pub fn place<'a>(
        &mut self,
        prefab: &'a Self,
        instance: InstanceId,
        pose: Pose,
        vacant: Option<usize>,
    ) -> Placement<'a> {
        if prefab.layers.len() > self.layers.len() {
            self.layers.clone_from(&prefab.layers);
        }
        self.materials.extend(prefab.materials.iter().skip(self.materials.len()).cloned());
        let starts = vacant.map_or_else(|| self.lengths(), |spawn| self.spawns[spawn].rows.starts());
        let it = Placement { prefab, pose, instance, rows: Rows::new(starts, prefab.lengths()) };
        let (rows, rigs) = (&it.rows, &prefab.rigs);
        let bodies = prefab.bodies.iter().enumerate();
        fill(&mut self.bodies, &rows.bodies, bodies.map(|(index, body)| it.body_def(BodyIndex(index), body)));
        fill(&mut self.colliders, &rows.colliders, prefab.colliders.iter().map(|def| it.collider_def(def)));
        fill(&mut self.joints, &rows.joints, prefab.joints.iter().map(|def| it.joint(def)));
        fill(&mut self.zones, &rows.zones, prefab.zones.iter().map(|def| it.zone(def)));
        fill(&mut self.probes, &rows.probes, prefab.probes.iter().map(|def| it.probe(def)));
        fill(&mut self.rules, &rows.rules, prefab.rules.iter().map(|def| it.rule(def)));
        fill(&mut self.rigs.bones, &rows.bones, rigs.bones.iter().map(|def| it.bone_def(def)));
        fill(&mut self.rigs.weights, &rows.weights, rigs.weights.iter().copied());
        fill(&mut self.rigs.animators, &rows.animators, rigs.animators.iter().map(|def| it.animator(def)));
        fill(&mut self.rigs.skeletons, &rows.skeletons, rigs.skeletons.iter().map(|def| it.skeleton(def)));
        fill(&mut self.limbs, &rows.limbs, prefab.limbs.iter().map(|def| it.limb(def)));
        fill(
            &mut self.body_reaches,
            &rows.body_reaches,
            prefab.body_reaches.iter().map(|def| it.body_reach(def)),
        );
        fill(&mut self.walkers, &rows.walkers, prefab.walkers.iter().map(|def| it.walker(def)));
        fill(&mut self.feet, &rows.feet, prefab.feet.iter().map(|def| it.feet(def)));
        fill(&mut self.look_ats, &rows.look_ats, prefab.look_ats.iter().map(|def| it.look_at(def)));
        fill(&mut self.ragdolls, &rows.ragdolls, prefab.ragdolls.iter().map(|def| it.ragdoll(def)));
        fill(&mut self.soft_bodies, &rows.soft_bodies, prefab.soft_bodies.iter().map(|def| it.soft(def)));
        fill(&mut self.springs, &rows.springs, prefab.springs.iter().map(|def| it.spring(def)));
        match vacant {
            Some(spawn) => self.spawns[spawn].instance = instance,
            None => self.spawns.push(SpawnDef { instance, rows: rows.clone() }),
        }
        it
    }
}

fn fill<T>(table: &mut Vec<T>, rows: &Range<usize>, values: impl Iterator<Item = T>) {
    table.splice(rows.start..rows.end.min(table.len()), values);
}

fn shifted(range: &Range<usize>, by: &Range<usize>) -> Range<usize> {
    range.start + by.start..range.end + by.start
}

impl Placement<'_> {
    /// From the prefab's space to the world, for what rides on one of the prefab's bodies. A character
    /// stays upright with all that it carries, however the copy is tilted.
    pub fn world_from_prefab(&self, body: Option<BodyIndex>) -> Pose {
        let actor = body.map(|body| self.prefab.actor(body));
        let Some(character) = actor.filter(|&body| self.prefab.character(body).is_some()) else {
            return self.pose;
        };
        let feet = self.prefab.bodies[character.0].pose.translation;
        let front = self.pose.rotation * Vec3::Z;
        let upright = Quat::from_rotation_y(front.x.portable_atan2(front.z));
        Pose::from_parts(self.pose * feet - upright * feet, upright)
    }

    pub fn object(&self, object: ObjectId) -> ObjectId {
        self.instance.object(object)
    }

    pub fn body(&self, body: BodyIndex) -> BodyIndex {
        BodyIndex(body.0 + self.rows.bodies.start)
    }

    pub fn bone(&self, bone: BoneRef) -> BoneRef {
        BoneRef(bone.0 + self.rows.bones.start)
    }

    pub fn colliders(&self, colliders: &Range<usize>) -> Range<usize> {
        shifted(colliders, &self.rows.colliders)
    }

    /// Makes a field that names an object of the prefab name that of the copy.
    pub fn redirect(&self, slot: Slot) {
        if let Slot::Object(Some(object)) = slot {
            *object = self.object(*object);
        }
    }

    fn settings<S: Setting + Clone>(&self, settings: &S) -> S {
        let mut settings = settings.clone();
        settings.visit(&Field::root(""), &mut |_, slot| self.redirect(slot));
        settings
    }

    fn collider(&self, collider: ColliderIndex) -> ColliderIndex {
        ColliderIndex(collider.0 + self.rows.colliders.start)
    }

    fn bones(&self, bones: &[BoneRef]) -> Vec<BoneRef> {
        bones.iter().map(|&bone| self.bone(bone)).collect()
    }

    fn capsules(&self, capsules: &[BoneCapsule]) -> Vec<BoneCapsule> {
        capsules.iter().map(|it| BoneCapsule { bone: self.bone(it.bone), ..*it }).collect()
    }

    fn mount(&self, Mount { body, pose }: Mount) -> Mount {
        Mount { body: body.map(|body| self.body(body)), pose: self.world_from_prefab(body) * pose }
    }

    fn anchor(&self, anchor: Anchor) -> Anchor {
        match anchor {
            Anchor::Bone(bone) => Anchor::Bone(self.bone(bone)),
            Anchor::Mount(mount) => Anchor::Mount(self.mount(mount)),
        }
    }

    fn body_def(&self, index: BodyIndex, def: &BodyDef) -> BodyDef {
        let mut motion = def.motion.clone();
        match &mut motion {
            Motion::Dynamic(dynamics) => {
                dynamics.velocity = self.pose.rotation * dynamics.velocity;
                dynamics.spin = self.pose.rotation * dynamics.spin;
            }
            Motion::Character(character) => character.collider = self.collider(character.collider),
            Motion::Kinematic(_) => {}
        }
        let (object, bone) = (self.object(def.object), def.bone.map(|bone| self.bone(bone)));
        let wearer = def.wearer.map(|wearer| self.body(wearer));
        let ragdoll =
            def.ragdoll.map(|it| RagdollPlace { ragdoll: it.ragdoll + self.rows.ragdolls.start, ..it });
        BodyDef {
            object,
            pose: self.world_from_prefab(Some(index)) * def.pose,
            motion,
            bone,
            wearer,
            ragdoll,
        }
    }

    fn collider_def(&self, def: &ColliderDef) -> ColliderDef {
        let zone = def.zone.map(|zone| zone + self.rows.zones.start);
        ColliderDef { object: self.object(def.object), mount: self.mount(def.mount), zone, ..def.clone() }
    }

    fn joint(&self, def: &JointDef) -> JointDef {
        let (near, far, fixture) = (self.mount(def.near), self.mount(def.far), self.colliders(&def.fixture));
        let to = def.to.map(|to| self.object(to));
        JointDef { object: self.object(def.object), to, near, far, fixture, ..def.clone() }
    }

    fn zone(&self, def: &ZoneDef) -> ZoneDef {
        ZoneDef { object: self.object(def.object), mount: self.mount(def.mount), ..def.clone() }
    }

    fn probe(&self, def: &ProbeDef) -> ProbeDef {
        ProbeDef { object: self.object(def.object), mount: self.mount(def.mount), ..def.clone() }
    }

    fn rule(&self, def: &RuleDef) -> RuleDef {
        let stock = |(object, bodies): &(ObjectId, Vec<BodyIndex>)| {
            (self.object(*object), bodies.iter().map(|&body| self.body(body)).collect())
        };
        RuleDef {
            object: self.object(def.object),
            nth: def.nth,
            rule: self.settings(&def.rule),
            places: def
                .places
                .iter()
                .map(|&(object, mount)| (self.object(object), self.mount(mount)))
                .collect(),
            stocks: def.stocks.iter().map(stock).collect(),
        }
    }

    fn bone_def(&self, def: &BoneDef) -> BoneDef {
        let hangs_from_world = def.parent.is_none() && def.carrier.is_none();
        BoneDef {
            object: self.object(def.object),
            parent: def.parent.map(|parent| self.bone(parent)),
            top: self.bone(def.top),
            carrier: def.carrier.map(|body| self.body(body)),
            above_from_local: if hangs_from_world {
                affine(&self.pose) * def.above_from_local
            } else {
                def.above_from_local
            },
            rest: def.rest,
            end: def.end + self.rows.bones.start,
            weights: shifted(&def.weights, &self.rows.weights),
        }
    }

    fn animator(&self, def: &AnimatorDef) -> AnimatorDef {
        let bound = |it: &BoundClip| BoundClip {
            clip: it.clip.clone(),
            bones: it.bones.iter().map(|bone| bone.map(|bone| self.bone(bone))).collect(),
        };
        AnimatorDef {
            object: self.object(def.object),
            settings: def.settings.clone(),
            carrier: def.carrier.map(|body| self.body(body)),
            clip: bound(&def.clip),
            standing: def.standing.as_ref().map(bound),
            bones: self.bones(&def.bones),
        }
    }

    fn skeleton(&self, def: &SkeletonDef) -> SkeletonDef {
        let node = |node: SkeletonNode| SkeletonNode {
            object: self.object(node.object),
            bone: node.bone.map(|bone| self.bone(bone)),
            ..node
        };
        let nodes = def.nodes.iter().map(|it| it.map(node)).collect();
        SkeletonDef { object: self.object(def.object), clips: def.clips.clone(), nodes }
    }

    fn limb(&self, def: &LimbDef) -> LimbDef {
        let moved = self.world_from_prefab(self.prefab.rigs.bones[def.root().0].carrier);
        LimbDef {
            object: self.object(def.object),
            settings: self.settings(&def.settings),
            bone_objects: def.bone_objects.iter().map(|&object| self.object(object)).collect(),
            bones: self.bones(&def.bones),
            links: def.links.clone(),
            tip_offset: def.tip_offset,
            chain: def.chain.clone(),
            followers: self.bones(&def.followers),
            twists: def
                .twists
                .iter()
                .map(|it| super::TwistDef { bone: self.bone(it.bone), ..it.clone() })
                .collect(),
            aim: self.anchor(def.aim),
            layer: def.layer,
            hosts: def.hosts.iter().map(|&collider| self.collider(collider)).collect(),
            body: LimbBody {
                carried: self.capsules(&def.body.carried),
                around: self.capsules(&def.body.around),
                joints_at_rest: def.body.joints_at_rest.iter().map(|&joint| moved * joint).collect(),
                girths: def.body.girths.clone(),
                extent: def.body.extent,
            },
        }
    }

    fn body_reach(&self, def: &BodyReachDef) -> BodyReachDef {
        let mut placed = BodyReachDef { object: self.object(def.object), ..def.clone() };
        placed.arms.iter_mut().for_each(|arm| arm.limb += self.rows.limbs.start);
        let joints = placed.joints.iter_mut().map(|it| &mut it.bone).chain(placed.legs.iter_mut().flatten());
        let riders = placed.riders.iter_mut().map(|it| &mut it.bone);
        let capsules = placed.capsules.iter_mut().map(|(it, _)| &mut it.bone);
        joints.chain(riders).chain(capsules).for_each(|bone| *bone = self.bone(*bone));
        placed
    }

    fn spring(&self, def: &SpringDef) -> SpringDef {
        SpringDef {
            roots: def.roots.iter().map(|&root| self.object(root)).collect(),
            net: def.net.clone(),
            bones: self.bones(&def.bones),
            anchor: self.anchor(def.anchor),
            wearer: self.anchor(def.wearer),
            holders: def.holders.iter().map(|&holder| self.anchor(holder)).collect(),
            own: def.own.iter().map(|&collider| self.collider(collider)).collect(),
            solids: def.solids.iter().map(|&collider| self.collider(collider)).collect(),
            layer: def.layer,
            carries_bodies: def.carries_bodies,
        }
    }

    fn walker(&self, def: &WalkerDef) -> WalkerDef {
        let mut walker = WalkerDef {
            object: self.object(def.object),
            body: self.body(def.body),
            settings: self.settings(&def.settings),
            face: def.face.map(|face| self.anchor(face)),
            ..def.clone()
        };
        for leg in &mut walker.legs {
            (leg.object, leg.limb) = (self.object(leg.object), leg.limb + self.rows.limbs.start);
        }
        let toes = walker.legs.iter_mut().flat_map(|leg| &mut leg.toe_bone);
        toes.chain(&mut walker.spine).for_each(|it| it.bone = self.bone(it.bone));
        walker.clip.iter_mut().for_each(|clip| clip.animator += self.rows.animators.start);
        walker
    }

    fn feet(&self, def: &FeetDef) -> FeetDef {
        let stance = def.carrier_from_stance;
        FeetDef {
            object: self.object(def.object),
            model: self.object(def.model),
            carrier: def.carrier.map(|body| self.body(body)),
            carrier_from_stance: if def.carrier.is_some() { stance } else { self.pose * stance },
            bones: shifted(&def.bones, &self.rows.bones),
            skeleton: def.skeleton + self.rows.skeletons.start,
            animator: def.animator.map(|animator| animator + self.rows.animators.start),
            ..def.clone()
        }
    }

    fn look_at(&self, def: &LookAtDef) -> LookAtDef {
        let chain =
            |chain: &[(BoneRef, f32)]| chain.iter().map(|&(bone, share)| (self.bone(bone), share)).collect();
        let turn =
            if def.base.is_none() && def.carrier.is_none() { self.pose.rotation } else { Quat::IDENTITY };
        LookAtDef {
            object: self.object(def.object),
            settings: self.settings(&def.settings),
            carrier: def.carrier.map(|body| self.body(body)),
            bones: shifted(&def.bones, &self.rows.bones),
            spine: chain(&def.spine),
            neck: chain(&def.neck),
            gaze: def.gaze,
            base: def.base.map(|bone| self.bone(bone)),
            base_from_front: turn * def.base_from_front,
            aim: self.anchor(def.aim),
        }
    }

    fn ragdoll(&self, def: &RagdollDef) -> RagdollDef {
        let member = |it: &RagdollMember| RagdollMember {
            body: self.body(it.body),
            bone: self.bone(it.bone),
            parent: it.parent.map(|(parent, joint)| (parent, joint + self.rows.joints.start)),
            ..*it
        };
        RagdollDef {
            object: self.object(def.object),
            settings: def.settings.clone(),
            members: def.members.iter().map(member).collect(),
            bones: def.bones.iter().map(|&(bone, member, tie)| (self.bone(bone), member, tie)).collect(),
        }
    }

    fn soft(&self, def: &SoftDef) -> SoftDef {
        let moved = self.world_from_prefab(def.parent.carrier(&self.prefab.rigs));
        let back = affine(&moved.inverse());
        let attachment = |attachment: &Attachment| match *attachment {
            Attachment::World => Attachment::World,
            Attachment::Body { body, from_world } => {
                Attachment::Body { body: self.body(body), from_world: from_world * back }
            }
            Attachment::Bone { bone, from_world } => {
                Attachment::Bone { bone: self.bone(bone), from_world: from_world * back }
            }
        };
        let joint = |joint: &WearerJoint| match *joint {
            WearerJoint::World(from_bind) => WearerJoint::World(affine(&self.pose) * from_bind),
            WearerJoint::Body(body, from_bind) => WearerJoint::Body(self.body(body), from_bind),
            WearerJoint::Bone(bone, from_bind) => WearerJoint::Bone(self.bone(bone), from_bind),
        };
        let joints = def.wearer.joints.iter().map(joint).collect();
        SoftDef {
            wearer: WearerDef { joints, colliders: self.colliders(&def.wearer.colliders) },
            object: self.object(def.object),
            pose: moved * def.pose,
            velocity: moved.rotation * def.velocity,
            soft_mesh: def.soft_mesh.clone(),
            parent: attachment(&def.parent),
            attachments: def.attachments.iter().map(attachment).collect(),
            layer: def.layer,
            material: def.material,
            start: Default::default(),
        }
    }
}
