//! Where ragdolls meet the rest of a tick.

use std::sync::Arc;

use glam::Vec3;

use super::World;
use crate::collision::Placed;
use crate::parts::{ObjectId, SetRagdoll, Teleport};
use crate::{BodyIndex, Filter};

impl World {
    /// For a whole ragdoll, or from the body of a bone down.
    pub(super) fn command_ragdoll(
        &mut self,
        object: ObjectId,
        to: &SetRagdoll,
    ) -> Option<(BodyIndex, Teleport)> {
        let (rows, def) = (self.cooked().rows_of(object), &self.cooked().def);
        let place = rows.body.and_then(|body| def.bodies[body.0].ragdoll);
        let (row, top) =
            rows.ragdoll.map(|row| (row, None)).or(place.map(|it| (it.ragdoll, Some(it.member))))?;
        let (character, hips) =
            self.rigs.ragdolls.command(row, top, to, &mut self.collision, &mut self.rigid)?;
        Some((character, Teleport::to(self.floor_under(character, hips))))
    }

    /// Or the point itself, if a character that stood there would fall more than its height.
    fn floor_under(&self, character: BodyIndex, point: Vec3) -> Vec3 {
        let (world, def) = (&self.collision, &self.cooked().def);
        let Some(shape) = def.character(character) else { return point };
        let layers = world.meets(world.layer(shape.collider));
        let filter = Filter { layers, except: Some(character), ..Filter::SOLID };
        let floor = world.cast(&Placed::point(point), Vec3::NEG_Y, shape.settings.centre().y * 2.0, &filter);
        floor.map_or(point, |floor| floor.point + Vec3::Y * shape.settings.skin)
    }

    /// Gives new ones the modes that they start in.
    pub(super) fn start_ragdolls(&mut self) {
        self.rigs.ragdolls.switch(&mut self.collision, &mut self.rigid);
    }

    /// Sets their drives for the rigid step, and sends the bodies of those that are animated.
    pub(super) fn drive_ragdolls(&mut self) {
        self.rigs.drive_ragdolls(&mut self.collision, &mut self.rigid);
    }

    /// The stage of each pose in which ragdolls overrule the clip.
    pub(super) fn show_ragdolls(&mut self) {
        let frame = Arc::make_mut(&mut self.frame);
        self.rigs.show_ragdolls(&mut self.collision, &self.rigid, &self.previous.bodies, frame);
    }
}
