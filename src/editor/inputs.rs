//! Placing takes at the playhead, and the one whose settings are open.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use glam::Vec3;

use super::clips::clip_offers;
use super::{Edit, Editor, playback};
use crate::analysis::copies::Copies;
use crate::parts::field::Choice;
use crate::parts::quantity::{IMPULSE, to_digits};
use crate::parts::*;
use crate::physics::{BodyIndex, Motion};
use crate::sim::SceneNode;

/// A new push throws its object up at this many metres a second.
const PUSH_SPEED: f32 = 5.0;

/// A take has no id, so it counts as the same for as long as its place, object and kind are.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ChosenTake(usize, ObjectId, Discriminant<Input>);

impl ChosenTake {
    fn at(takes: &[Take], index: usize) -> Option<Self> {
        takes.get(index).map(|take| Self(index, take.object, discriminant(&take.input)))
    }
}

impl Editor {
    /// The take whose settings are open, by its place in the project.
    pub fn chosen_take(&self) -> Option<usize> {
        let chosen = self.open.chosen_take?;
        (ChosenTake::at(&self.scene().project.takes, chosen.0)? == chosen).then_some(chosen.0)
    }

    /// What can be done to the one selected object at the playhead. There is a take for each of its clips.
    pub fn input_offers(&self) -> Vec<Take> {
        let Some(node) = self.sole_selection().filter(|node| self.staging().has(node.object.id)) else {
            return Vec::new();
        };
        let (scene, id) = (self.scene(), node.object.id);
        let mut offers = self.offers_to_mover(node);
        let limb =
            self.selected_limb().and_then(|limb| scene.def.limb_of(limb)).map(|at| &scene.def.limbs[at]);
        if let Some(limb) = limb {
            let weight = f32::from(limb.settings.weight < 0.5);
            offers.push((limb.object, Input::SetWeight(SetWeight { weight, ..SetWeight::default() })));
            offers.extend((!scene.def.is_leg(limb.object)).then_some((limb.object, Input::Release)));
        }
        for part in &node.object.parts {
            let weight = part.feet().map(|it| it.weight).or(part.look_at().map(|it| it.weight));
            let other_end =
                |weight: f32| SetWeight { weight: f32::from(weight < 0.5), ..SetWeight::default() };
            offers.extend(weight.map(|weight| (id, Input::SetWeight(other_end(weight)))));
            offers.extend(part.look_at().map(|_| (id, Input::Release)));
        }
        offers.extend(self.ragdoll_offer(RagdollMode::Limp));
        if let Some(spring) = scene.def.spring_of(id) {
            let weight = f32::from(scene.def.springs[spring].net.chains[0].weight < 0.5);
            offers.push((id, Input::SetWeight(SetWeight { weight, ..SetWeight::default() })));
        }
        offers.extend(id.is_spawned().then(|| (id.instance().root(), Input::Despawn)));
        let start = self.open.transport.playhead;
        let clips = self.selected_skeleton().into_iter().flat_map(|skeleton| clip_offers(skeleton, start));
        clips.chain(offers.into_iter().map(|(object, input)| Take { object, start, input })).collect()
    }

    /// For the soft body that a node is, or else the body or the character that carries it.
    fn offers_to_mover(&self, node: &SceneNode) -> Vec<(ObjectId, Input)> {
        let def = &self.scene().def;
        let teleport = |to: Vec3| Input::Teleport(Teleport::to(rounded(to, 1e3)));
        let push = |mass: f32| {
            let impulse = Vec3::Y * to_digits(mass * PUSH_SPEED, 2).min(IMPULSE.max);
            Input::Push(Push { impulse, off_centre: None })
        };
        let (object, mut offers) = match (self.scene().soft(node.object.id), node.body) {
            (Some(soft), _) => {
                let second = soft.settings().worn.as_ref().map_or(teleport(node.bounds.centre()), |worn| {
                    Input::SetWeight(SetWeight {
                        weight: f32::from(worn.weight < 0.5),
                        ..SetWeight::default()
                    })
                });
                let inputs = [push(soft.settings().mass), second];
                (soft.object, Vec::from(inputs.map(|input| (soft.object, input))))
            }
            (None, Some(body)) => {
                // Only its bone places the body of a bone, so what moves it goes to its carrier.
                let index = def.carrier(body).unwrap_or(body);
                let moved = Some(&def.bodies[index.0]).filter(|it| it.bone.is_none());
                let offers = moved.into_iter().flat_map(|moved| {
                    let first = match moved.motion {
                        Motion::Kinematic(_) => Input::Release,
                        Motion::Dynamic(_) | Motion::Character(_) => push(self.mass_of(index)),
                    };
                    [first, teleport(moved.pose.translation)].map(|input| (moved.object, input))
                });
                (def.bodies[body.0].object, offers.collect())
            }
            (None, None) => return Vec::new(),
        };
        let switches = [Input::Disable, Input::Enable, Input::ChangeLayer(ChangeLayer::default())];
        offers.extend(switches.map(|input| (object, input)));
        offers
    }

    /// In kilograms. One stands in until the run has weighed the body.
    fn mass_of(&self, body: BodyIndex) -> f32 {
        let (object, cooked) =
            (self.scene().def.bodies[body.0].object, self.run().map(|it| it.moment.world.cooked()));
        cooked.and_then(|cooked| Some(cooked.mass(cooked.body_of(object)?))).unwrap_or(1.0)
    }

    /// Says whether a take is to the selection, to what is under it or carries it, or to its model or its copy.
    pub(crate) fn concerns_selection(&self) -> impl Fn(&Take) -> bool {
        let (scene, attended) = (self.scene(), self.attended());
        let model = self.selected_skeleton().map(|skeleton| skeleton.object);
        let roots: HashSet<_> = attended.iter().map(|id| id.instance().root()).chain(model).collect();
        move |take| {
            !attended.is_empty()
                && (roots.contains(&take.object)
                    || scene.lineage(take.object).any(|node| attended.contains(&node.object.id)))
        }
    }

    pub(super) fn add_take(&mut self, new: Take) {
        self.release_hand();
        let mut takes = self.scene().project.takes.clone();
        let mut ended = None;
        takes.retain_mut(|take| {
            if take.object != new.object || !take.acts_at(new.start) || !overrules(&take.input, &new.input) {
                return true;
            }
            ended = Some(take.input.chosen_name().to_lowercase());
            take.cut_at(new.start)
        });
        // A copy goes only once.
        let takes = match new.input {
            Input::Despawn => playback::with_take(&takes, &new),
            _ => [takes, vec![new.clone()]].concat(),
        };
        let chosen = ChosenTake::at(&takes, takes.len() - 1);
        if self.edit(&Edit::Many("add input", vec![Edit::SetTakes(takes)])) {
            self.open.chosen_take = chosen;
            if let Some(kind) = ended {
                let name = self.scene().name(new.object);
                self.tell(format!(
                    "The recorded {kind} of {name:?} now ends here, or it would overrule this"
                ));
            }
        }
    }

    pub(super) fn show_take(&mut self, index: usize) {
        let project = self.scene().project.clone();
        let Some(take) = project.takes.get(index) else { return };
        // A copy is first seen in the tick after its spawn.
        let first = Copies::of(&project).get(take.object).map_or(0, |copy| *copy.ticks().start());
        self.pause_at(take.start.max(first));
        self.open.document.select(vec![take.object]);
        self.open_take(index);
    }

    pub(super) fn open_take(&mut self, index: usize) {
        self.open.chosen_take = ChosenTake::at(&self.scene().project.takes, index);
    }
}

/// Whether a stream would undo an input in the very tick that it is given.
fn overrules(stream: &Input, input: &Input) -> bool {
    matches!(
        (stream, input),
        (Input::Aim(_) | Input::Move(_), Input::Release)
            | (Input::Pose(_), Input::PlayClip(_) | Input::StopClip(_))
    )
}
