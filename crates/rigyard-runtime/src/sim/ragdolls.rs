//! Gathers each ragdoll's bodies.

use super::{Scene, SceneNode};
use crate::project::Object;
use rigyard_core::geometry::{QuickMap, affine};
use rigyard_core::parts::{Dynamics, ObjectId, Part, Ragdoll, RagdollBody};
use rigyard_core::{BoneTie, Motion, RagdollDef, RagdollMember, RagdollPlace, WorldDef};

/// One ragdoll, by places among the scene's nodes.
pub(super) struct Found {
    owner: usize,
    /// In the order of the tree.
    bodies: Vec<usize>,
    /// Each with the body that it follows.
    followers: Vec<(usize, usize)>,
}

impl Object {
    pub fn ragdoll(&self) -> Option<&Ragdoll> {
        self.parts.iter().find_map(Part::ragdoll)
    }

    pub fn ragdoll_body(&self) -> Option<&RagdollBody> {
        self.parts.iter().find_map(Part::ragdoll_body)
    }
}

pub(super) fn find(nodes: &[SceneNode], index: &QuickMap<ObjectId, usize>) -> Vec<Found> {
    let is_owner = |at: &usize| nodes[*at].active().is_some_and(|it| it.ragdoll().is_some());
    let found = (0..nodes.len()).filter(is_owner).map(|owner| {
        let is_own = |at: usize| {
            std::iter::successors(nodes[at].parent, |&at| nodes[at].parent).find(is_owner) == Some(owner)
        };
        // A body of its own, or a character, decides where a node is.
        let is_free = |at: usize| {
            let object = &nodes[at].object;
            object.body().is_none() && object.character().is_none()
        };
        let is_body = |&at: &usize| nodes[at].object.ragdoll_body().is_some() && is_own(at) && is_free(at);
        let bodies: Vec<_> = (owner + 1..nodes[owner].end).filter(is_body).take(RagdollBody::MAX).collect();
        let followers = bodies.iter().flat_map(|&body| {
            let named = nodes[body].object.ragdoll_body().into_iter().flat_map(|it| &it.followers);
            named.filter_map(move |id| Some((*index.get(id)?, body)))
        });
        let followers =
            followers.filter(|&(at, _)| is_own(at) && is_free(at) && !bodies.contains(&at)).collect();
        Found { owner, bodies, followers }
    });
    found.filter(|it| !it.bodies.is_empty()).collect()
}

impl Found {
    /// The nodes that it poses.
    pub(super) fn driven(&self) -> impl Iterator<Item = usize> {
        self.bodies().chain(self.followers.iter().map(|&(follower, _)| follower))
    }

    pub(super) fn bodies(&self) -> impl Iterator<Item = usize> {
        self.bodies.iter().copied()
    }

    /// Once the bones and the joints are defined.
    pub(super) fn define(&self, def: &mut WorldDef, nodes: &[SceneNode]) -> Option<()> {
        let order = self.parents_first(def, nodes);
        let place_of = |node: usize| order.iter().position(|&(at, _)| at == node);
        let member = |&(at, parent): &(usize, Option<(usize, usize)>)| {
            let (node, strength) = (&nodes[at], nodes[at].object.ragdoll_body()?.strength);
            Some(RagdollMember {
                body: node.body.filter(|it| def.bodies[it.0].object == node.object.id)?,
                bone: node.bone?,
                parent,
                strength,
            })
        };
        let members: Vec<_> = order.iter().map(member).collect::<Option<_>>()?;
        let names = |a: usize, b: usize| {
            nodes[a].object.ragdoll_body().is_some_and(|it| it.ignores.contains(&nodes[b].object.id))
        };
        for (member, &(a, _)) in order.iter().enumerate() {
            let bits = order.iter().map(|&(b, _)| u64::from(names(a, b) || names(b, a)));
            let ignores = bits.enumerate().map(|(other, bit)| bit << other).sum();
            let place = RagdollPlace { ragdoll: def.ragdolls.len(), member, ignores };
            def.bodies[members[member].body.0].ragdoll = Some(place);
        }
        let (mut bones, mut goes_with) = (Vec::new(), QuickMap::default());
        for (at, node) in nodes.iter().enumerate().take(nodes[self.owner].end).skip(self.owner) {
            let Some(bone) = node.bone else { continue };
            let leader = self.followers.iter().find(|it| it.0 == at).and_then(|it| place_of(it.1));
            let follower = |member: usize| {
                let rest =
                    affine(&def.bodies[members[member].body.0].pose.inverse()) * node.world_from_object;
                (member, BoneTie::Follower(rest))
            };
            let carried = || Some((*goes_with.get(&def.rigs.bones[bone.0].parent?)?, BoneTie::Carried));
            let tie =
                place_of(at).map(|member| (member, BoneTie::Own)).or(leader.map(follower)).or_else(carried);
            if let Some((member, tie)) = tie {
                goes_with.insert(bone, member);
                bones.push((bone, member, tie));
            }
        }
        let object = &nodes[self.owner].object;
        def.ragdolls.push(RagdollDef {
            object: object.id,
            settings: object.ragdoll()?.clone(),
            members,
            bones,
        });
        Some(())
    }

    /// Each body's node, with the place in this list of the one that it hangs from and the row of that joint. It hangs
    /// from the other end of its first joint within the ragdoll. Of a ring, the first is a root.
    fn parents_first(&self, def: &WorldDef, nodes: &[SceneNode]) -> Vec<(usize, Option<(usize, usize)>)> {
        let hangs_from = |at: usize| {
            let own = def.joints.iter().enumerate().filter(|(_, it)| it.object == nodes[at].object.id);
            let mut ends = own
                .filter_map(|(row, it)| Some((self.bodies().find(|&b| nodes[b].body == it.far.body)?, row)));
            ends.find(|&(above, _)| above != at)
        };
        let mut waiting: Vec<_> = self.bodies().map(|at| (at, hangs_from(at))).collect();
        let mut order = Vec::<(usize, _)>::new();
        while !waiting.is_empty() {
            let place_of = |node: usize| order.iter().position(|&(at, _)| at == node);
            let is_ready = |(_, above): &(usize, Option<(usize, usize)>)| {
                above.is_none_or(|it| place_of(it.0).is_some())
            };
            let (at, above) = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
            let parent = above.and_then(|(above, row)| Some((place_of(above)?, row)));
            order.push((at, parent));
        }
        order
    }
}

/// The density of a ragdoll's body only says what share of the mass it gets.
pub(super) fn motion_of(node: &SceneNode) -> Option<Motion> {
    let usual = Dynamics::default();
    Some(Motion::Dynamic(Dynamics { density: usual.density * node.object.ragdoll_body()?.heft, ..usual }))
}

impl Scene {
    /// The working ragdoll that an object is part of, or else the first under it, with its place among the definition's.
    pub fn ragdoll_of(&self, id: ObjectId) -> Option<(usize, &RagdollDef)> {
        let owner = self
            .lineage(id)
            .chain(self.subtree(id))
            .find(|it| it.active().is_some_and(|it| it.ragdoll().is_some()))?;
        self.def.ragdolls.iter().enumerate().find(|(_, it)| it.object == owner.object.id)
    }
}
