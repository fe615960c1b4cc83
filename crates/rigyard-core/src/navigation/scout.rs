//! Tries moves with the real mover, among all that never moves.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use parry3d::query::Ray;
use parry3d::shape::{Cuboid, SharedShape};

use crate::character::{MoveInput, Mover, Scratch, Surroundings};
use crate::collision::Placed;
use crate::geometry::{Bounds, PortableMath, Pose};
use crate::parts::{Character, Effect, Happening, Recipient, Visitors};
use crate::{CharacterState, ColliderIndex, CollisionWorld, CookedDef, Filter, Footing, LayerMask, Motion};

/// The side of a cell, in the character's radii. With a larger one, a door that it just fits through can fall between two.
const CELL: f32 = 1.25;
/// A mesh has at most this many floors over one point.
const MAX_STOREYS: usize = 64;
/// A character that is put down must be on a floor within this many seconds.
const SETTLING: f32 = 0.4;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Colliders that a way must keep clear of, where a live world has them.
#[derive(Clone, Copy)]
pub(super) struct Obstacles<'a> {
    pub world: &'a CollisionWorld,
    pub colliders: &'a [ColliderIndex],
}

#[derive(Clone)]
pub(super) struct Scout {
    pub world: CollisionWorld,
    pub character: Character,
    mover: Mover,
    shape: Option<SharedShape>,
    layers: LayerMask,
    /// The triggers that would respawn it.
    hazards: Vec<ColliderIndex>,
    /// With its skin.
    pub radius: f32,
    pub cell: f32,
    /// The most that the floor can rise or fall from one cell to the next.
    pub rise: f32,
}

impl Scout {
    pub(super) fn new(cooked: &Arc<CookedDef>, character: Character) -> Self {
        let (def, mut world) = (&cooked.def, CollisionWorld::empty(cooked.clone()));
        let level = def.level_rows();
        for (body, it) in level.bodies().map(|body| (body, &def.bodies[body.0])) {
            if matches!(it.motion, Motion::Kinematic(_)) && it.bone.is_none() && !def.is_mechanism(body) {
                world.arrange(body, Some(it.pose));
            }
        }
        let kills = def.rules[level.rules.clone()].iter().filter(|it| {
            let respawns =
                it.rule.then.iter().any(|wire| wire.to == Recipient::Visitor && wire.does == Effect::Respawn);
            respawns
                && it.rule.when == Happening::Enters(None)
                && it.rule.by != Visitors::Players
                && it.rule.only_if.is_empty()
        });
        let kills: Vec<_> = kills.map(|it| it.object).collect();
        let is_hazard =
            |it: &ColliderIndex| def.colliders[it.0].trigger && kills.contains(&def.colliders[it.0].object);
        let hazards =
            cooked.colliders_in(&level).filter(is_hazard).filter(|&it| world.is_present(it)).collect();
        let (mover, half) = (Mover::new(&character, def), character.shape.half_size());
        let radius = half.x.max(half.z) + character.skin;
        let steepest = character.slope_limit.min(70.0).to_radians().portable_tan();
        Self {
            layers: world.meets(def.layer_named(&character.layer).unwrap_or(0)),
            shape: character.shape.solid().shape(),
            cell: radius * CELL,
            rise: character.step.max(character.snap) + radius * CELL * 2.0 * steepest,
            world,
            character,
            mover,
            hazards,
            radius,
        }
    }

    pub(super) fn filter(&self) -> Filter<'static> {
        Filter { layers: self.layers, ..Filter::SOLID }
    }

    pub(super) fn dt(&self) -> f32 {
        self.world.cooked().def.settings.dt()
    }

    pub(super) fn advance(&self, state: &mut CharacterState, input: &MoveInput) {
        SCRATCH.with_borrow_mut(|scratch| {
            self.mover.advance(state, input, &Surroundings::of(&self.world), scratch)
        });
    }

    /// The character at a point, and whether it is on a floor there and inside nothing.
    pub(super) fn put(&self, feet: Vec3) -> (CharacterState, bool) {
        let mut state = CharacterState::at(feet.as_dvec3(), 0.0);
        let contacts = SCRATCH
            .with_borrow_mut(|it| self.mover.find_footing(&mut state, &Surroundings::of(&self.world), it));
        (state, state.footing == Footing::Grounded && contacts.iter().all(|contact| contact.depth == 0.0))
    }

    /// The height and the normal of each walkable surface over and under a point, from the lowest up.
    pub(super) fn floors(&self, at: Vec2) -> Vec<(f32, Vec3)> {
        let line = Bounds::of([-1e9, 1e9].map(|y| Vec3::new(at.x, y, at.y)));
        let mut found = Vec::new();
        for collider in self.world.near(line).filter(|&it| self.world.passes(&self.filter(), it)) {
            let (Placed { shape, pose, margin }, mut top) =
                (self.world.placed(collider), self.world.bounds(collider).max.y + 0.1);
            for _ in 0..if shape.is_convex() { 1 } else { MAX_STOREYS } {
                let ray = Ray::new(Vec3::new(at.x, top, at.y), Vec3::NEG_Y);
                let Some(hit) = shape.cast_ray_and_get_normal(&pose, &ray, f32::MAX, true) else { break };
                let (height, normal) = (top - hit.time_of_impact, hit.normal * hit.normal.y.signum());
                found.extend((normal.y >= self.mover.least_up()).then_some((height + margin, normal)));
                top = height - self.radius * 0.05;
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }

    /// Stands the character on a floor, no more than half a cell to the side.
    pub(super) fn stand(&self, floor: Vec3, normal: Vec3) -> Option<CharacterState> {
        let feet = floor + Vec3::Y * self.radius * (normal.y.recip() - 1.0);
        let (state, is_clear) = self.put(feet);
        let has_strayed = |state: &CharacterState| {
            (state.feet.as_vec3() - feet).xz().abs().max_element() > self.cell * 0.55
        };
        // On stairs it rests on the edge of the next step, and must come down onto that.
        let settled = |lift: f32| {
            let mut state = CharacterState::at((feet + Vec3::Y * lift).as_dvec3(), 0.0);
            for _ in 0..(SETTLING / self.dt()).ceil() as u32 {
                self.advance(&mut state, &MoveInput::default());
                if state.footing == Footing::Stuck || has_strayed(&state) {
                    return None;
                } else if state.footing == Footing::Grounded {
                    return ((state.feet.y as f32 - feet.y).abs() <= self.rise).then_some(state);
                }
            }
            None
        };
        let state =
            if is_clear { Some(state) } else { settled(0.0).or_else(|| settled(self.character.step)) };
        state.filter(|state| self.is_safe(state))
    }

    /// Whether nothing but a level floor is within reach of a walk from here halfway to any cell around.
    pub(super) fn is_open(&self, feet: Vec3) -> bool {
        let (reach, centre) = (self.radius + self.cell * 0.55, self.character.centre());
        let room = Cuboid::new(Vec3::new(reach, centre.y, reach));
        let room = Placed::new(&room, Pose::from_translation(feet + centre + Vec3::Y * self.radius * 0.05));
        self.world.overlap(&room, &self.filter()).is_empty()
            && self.hazards.iter().all(|&it| !self.world.placed(it).touches(&room))
    }

    pub(super) fn meets(&self, feet: Vec3, Obstacles { world, colliders }: Obstacles) -> bool {
        let Some(shape) = self.shape.as_ref().filter(|_| !colliders.is_empty()) else { return false };
        let centre = feet + self.character.centre();
        let (body, around) = (
            Placed::new(&**shape, Pose::from_translation(centre)),
            Bounds::around(centre, self.character.shape.half_size()),
        );
        colliders.iter().any(|&it| world.bounds(it).overlaps(around) && world.placed(it).touches(&body))
    }

    pub(super) fn is_deadly(&self, feet: Vec3) -> bool {
        self.meets(feet, Obstacles { world: &self.world, colliders: &self.hazards })
    }

    /// Whether a world has a floor no more than a stride below a point.
    pub(super) fn has_floor(&self, world: &CollisionWorld, feet: Vec3) -> bool {
        let from = Placed::point(feet + Vec3::Y * self.radius);
        world.cast(&from, Vec3::NEG_Y, self.radius + self.rise, &self.filter()).is_some()
    }

    /// Whether it is on a floor, with its middle over that, and in no kill volume.
    pub(super) fn is_safe(&self, state: &CharacterState) -> bool {
        let feet = state.feet.as_vec3();
        state.ground().is_some_and(|floor| floor.normal.y > 0.999 || self.has_floor(&self.world, feet))
            && !self.is_deadly(feet)
    }

    /// Where a walk from one point to another passes, half a cell apart, as it slides round whatever it grazes.
    pub(super) fn trail(&self, from: Vec3, to: Vec3) -> Vec<Vec3> {
        let (mut state, stride, mut points) = (self.put(from).0, self.cell * 0.5, Vec::new());
        for _ in 0..(from.distance(to) / stride) as u32 + 4 {
            let way = to.xz() - state.feet.as_vec3().xz();
            if way.length() <= stride {
                break;
            }
            let root_velocity = Some(way.clamp_length_max(stride) / self.dt());
            self.advance(&mut state, &MoveInput { root_velocity, ..MoveInput::default() });
            points.extend(self.is_safe(&state).then_some(state.feet.as_vec3()));
        }
        points.push(to);
        points
    }

    /// Whether it can walk straight to a point, a cell at a time, and be turned aside by no more than `slack` metres.
    pub(super) fn walks(
        &self,
        from: &CharacterState,
        to: Vec3,
        slack: f32,
        avoid: Option<Obstacles>,
    ) -> bool {
        let (mut state, start) = (*from, from.feet.as_vec3().xz());
        let strides = (start.distance(to.xz()) / self.cell).ceil().max(1.0);
        let is_there = |feet: Vec3| feet.xz().distance(to.xz()) <= self.radius * 0.15;
        for stride in 1..=strides as u32 + 2 {
            let aim = start.lerp(to.xz(), (stride as f32 / strides).min(1.0));
            let root_velocity = Some((aim - state.feet.as_vec3().xz()) / self.dt());
            self.advance(&mut state, &MoveInput { root_velocity, ..MoveInput::default() });
            let feet = state.feet.as_vec3();
            if feet.xz().distance(aim) > slack
                || !self.is_safe(&state)
                || avoid.is_some_and(|it| self.meets(feet, it))
            {
                return false;
            } else if stride as f32 >= strides && is_there(feet) {
                return (feet.y - to.y).abs() <= self.radius;
            }
        }
        false
    }
}
