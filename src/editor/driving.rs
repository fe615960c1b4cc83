//! Driving a character, the camera that follows it, and looking into its moves.

use glam::{Vec2, Vec3, Vec3Swizzles};
use parry3d::shape::Ball;

use super::{Camera, Editor, Hand};
use crate::geometry::Pose;
use crate::parts::{ObjectId, Steer, Tick};
use crate::physics::collision::Placed;
use crate::physics::{BodyIndex, CollisionWorld, Filter, MoveStage, MoveTrace};

/// The camera keeps this many metres from any surface, or less behind a thinner character.
const CAMERA_RADIUS: f32 = 0.2;
/// How fast the camera backs out again, and follows a step, in 1/s.
const EASE_RATE: f32 = 9.0;
/// On a boom of less than this many of its half heights, a character hides what is ahead of it.
const TOO_CLOSE: f32 = 2.2;

/// A camera on a boom behind a character.
#[derive(Clone, Copy, Debug)]
pub(super) struct Follower {
    object: ObjectId,
    /// The boom's length where nothing is in its way, in metres.
    reach: f32,
    tick: Tick,
}

/// Which stage of which character's move is being looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveView {
    pub character: ObjectId,
    pub stage: usize,
}

impl Editor {
    /// The first character that is selected, or carries what is.
    pub fn selected_character(&self) -> Option<(ObjectId, BodyIndex)> {
        let scene = self.scene();
        let mut bodies = self.selection().iter().filter_map(|&id| scene.node(id)?.body);
        bodies
            .find(|&body| scene.def.character(body).is_some())
            .map(|body| (scene.def.bodies[body.0].object, body))
    }

    pub fn driven(&self) -> Option<ObjectId> {
        self.followed().filter(|_| self.open.driving)
    }

    pub fn followed(&self) -> Option<ObjectId> {
        self.open.follower.map(|follower| follower.object)
    }

    /// Whether the selection's starting pose, with its gizmo and handles, is wanted in the picture.
    pub fn shows_start(&self) -> bool {
        self.followed().is_none() && self.inspected_move().is_none()
    }

    /// The followed character, while a wall has pushed the camera so close that it would fill the view.
    pub fn character_in_the_way(&self) -> Option<BodyIndex> {
        let scene = self.scene();
        let body = scene.node(self.followed()?)?.body?;
        let size = scene.def.character(body)?.settings.shape.half_size().max_element();
        (self.open.camera.distance < size * TOO_CLOSE).then_some(body)
    }

    pub fn move_view(&self) -> Option<MoveView> {
        self.open.move_view
    }

    /// The move that is being looked into, and the stage of it.
    pub fn inspected_move(&self) -> Option<(&MoveTrace, &MoveStage)> {
        let trace = self.run()?.trace.as_ref()?;
        Some((trace, trace.stages.get(self.open.move_view?.stage).or(trace.stages.last())?))
    }

    pub(super) fn step_stage(&mut self, by: isize) {
        let last = self.inspected_move().map_or(0, |(trace, _)| trace.stages.len() - 1);
        if let Some(view) = &mut self.open.move_view {
            view.stage = view.stage.min(last).saturating_add_signed(by).min(last);
        }
    }

    pub(super) fn start_following(&mut self) {
        let Some((_, body)) = self.selected_character() else { return };
        let front = self.staging().state(body).map_or(Vec3::Z, |state| state.pose.rotation * Vec3::Z);
        self.open.camera.yaw = (-front.x).atan2(-front.z);
        self.mount_camera();
    }

    fn mount_camera(&mut self) {
        let Some((object, body)) = self.selected_character().filter(|(id, _)| self.followed() != Some(*id))
        else {
            return;
        };
        let height =
            self.scene().def.character(body).map_or(1.0, |it| it.settings.shape.half_size().max_element());
        let reach = height * 5.5;
        self.open.camera = Camera { pitch: -0.3, distance: reach, orthographic: false, ..self.open.camera };
        self.open.follower = Some(Follower { object, reach, tick: Tick::MAX });
    }

    /// The view keeps its heading, so that forward leads to what the person was looking at.
    pub(super) fn start_driving(&mut self) {
        self.mount_camera();
        self.open.driving = true;
        self.steer(Vec2::ZERO, false);
    }

    /// `stick` is right and forward as the camera sees them. The character is asked to face where the
    /// camera looks, whichever way it goes.
    pub(super) fn steer(&mut self, stick: Vec2, jump: bool) {
        let Some(object) = self.driven() else { return };
        let ahead = Camera { pitch: 0.0, ..self.open.camera }.forward().xz();
        let direction = (ahead.perp() * stick.x + ahead * stick.y).clamp_length_max(1.0);
        let steer = Steer { direction, facing: ahead.x.atan2(ahead.y).to_degrees(), jump };
        self.open.playback.hold(Hand::Drive { object, steer });
    }

    /// While it follows, a person turns the boom and sets its length.
    pub(super) fn set_camera(&mut self, camera: Camera) {
        match &mut self.open.follower {
            Some(follower) => {
                follower.reach =
                    (follower.reach * camera.distance / self.open.camera.distance).clamp(0.5, 100.0);
                self.open.camera = Camera { yaw: camera.yaw, pitch: camera.pitch, ..self.open.camera };
            }
            None => self.open.camera = camera,
        }
    }

    /// Keeps the camera behind the character, on this side of every wall.
    pub(super) fn follow(&mut self) {
        let (Some(follower), Some(run)) = (self.open.follower, self.current_run().cloned()) else { return };
        let (world, def) = (&run.moment.world, &run.scene.def);
        let body = world.cooked().body_of(follower.object);
        let Some((body, character)) = body.and_then(|body| Some((body, def.character(body)?))) else {
            self.release_hand();
            return self.open.follower = None;
        };
        if !run.moment.frame.has(follower.object) {
            // The camera waits where it is, for a rewind or a spawn to bring the character back.
            return if self.open.driving {
                self.release_hand()
            };
        }
        let tick = run.moment.frame.tick;
        let seconds = tick.abs_diff(follower.tick) as f32 * def.settings.dt();
        let ease = if self.open.transport.playing { 1.0 - (-EASE_RATE * seconds).exp() } else { 1.0 };

        // The boom starts inside the character, where nothing else can be.
        let half = character.settings.shape.half_size();
        let radius = CAMERA_RADIUS.min(half.min_element() * 0.5);
        let (centre, room) = (world.pose(character.collider).translation, half.y - radius * 2.0);
        let height = self.open.camera.pivot.y + (centre.y + room * 0.8 - self.open.camera.pivot.y) * ease;
        self.open.camera.pivot = centre.with_y(height.clamp(centre.y, centre.y + room.max(0.0)));

        let layers = def.layers[usize::from(world.layer(character.collider))].1;
        let filter = Filter { layers, except: Some(body), ..Filter::SOLID };
        let clear = clear_length(world, &self.open.camera, radius, follower.reach, &filter);
        self.open.camera.distance =
            clear.min(self.open.camera.distance + (clear - self.open.camera.distance) * ease).max(0.01);
        self.open.follower = Some(Follower { tick, ..follower });
    }
}

fn clear_length(world: &CollisionWorld, camera: &Camera, radius: f32, reach: f32, filter: &Filter) -> f32 {
    let ball = Ball::new(radius);
    let probe = Placed::new(&ball, Pose::from_translation(camera.pivot));
    world.cast(&probe, -camera.forward(), reach, filter).map_or(reach, |hit| hit.distance)
}
