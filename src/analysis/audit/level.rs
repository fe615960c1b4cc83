//! The level as the audit queries it: what collides, what is drawn, and the character's dimensions.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use parry3d::shape::SharedShape;

use super::error::AuditError;
use super::machinery::{Arrangement, Machinery};
use super::math::{lifted, normal_of, ray};
use super::subject::{AuditSubject, fixtures};
use super::tiles::Tiles;
use crate::geometry::{Bounds, Mesh, MeshData, Pose, affine};
use crate::parts::{Character, Shape, Tick};
use crate::physics::character::Mover;
use crate::physics::collision::Placed;
use crate::physics::{ColliderDef, ColliderIndex, CollisionWorld, CookedDef, ShapeCache};
use crate::project::Look;
use crate::sim::Scene;

/// A character this many metres below everything has fallen out.
const ABYSS: f32 = 2.0;
/// Surfaces within this many metres of each other are one.
const SAME_SURFACE: f32 = 0.02;

pub(crate) struct AuditLevel<'a> {
    pub scene: &'a Scene,
    pub subject: &'a AuditSubject,
    pub character: &'a Character,
    /// With each mechanism where the project has it.
    pub world: CollisionWorld,
    pub as_built: Arc<Arrangement>,
    pub machinery: Machinery,
    pub mover: Mover,
    shape: SharedShape,
    /// The surfaces of all the colliders, in the world.
    pub solid: Mesh,
    /// The surfaces of the colliders that are not drawn exactly as they collide.
    pub unseen: MeshData,
    /// Every drawn surface of the level, without what moves freely.
    pub drawn: Mesh,
    /// The drawn surfaces that have no collider of the same form.
    pub scenery: Mesh,
    pub tiles: Tiles,
    pub bounds: Bounds,
    /// A character whose feet are below this height has fallen out.
    abyss: f32,
    /// The character's least horizontal radius, with its skin.
    pub radius: f32,
    pub height: f32,
    /// The highest edge that the character gets over without a jump.
    pub climb: f32,
    /// The height of a standing jump, in metres.
    pub jump_height: f32,
    /// The Y of the normal of the steepest walkable floor.
    pub least_up: f32,
    pub moves: AtomicU64,
}

impl<'a> AuditLevel<'a> {
    pub(crate) fn new(scene: &'a Scene, subject: &'a AuditSubject) -> Result<Self, AuditError> {
        let (def, character) = (&subject.def, &subject.character);
        let cooked = Arc::new(CookedDef::new(def.clone(), &mut ShapeCache::default()));
        let machinery = Machinery::of(&cooked);
        let (mut solid, mut unseen) = (MeshData::default(), MeshData::default());
        for collider in cooked.colliders().map(|index| &def.colliders[index.0]).filter(|it| !it.trigger) {
            let (surface, placed) = (collider.solid.surface(), affine(&collider.mount.pose));
            // Welded one by one, so that a seam between two colliders stays an edge.
            solid.append_bare(&surface.welded(), &placed);
            if !is_seen(scene, collider) {
                unseen.append_bare(&surface, &placed);
            }
        }
        let travels = || machinery.mechanisms.iter().filter(|it| it.is_solid).map(|it| it.travel);
        let bounds = Bounds::of(solid.positions.iter().copied()).non_empty().ok_or(AuditError::NoFloor)?;
        let bounds = travels().fold(bounds, Bounds::union);
        let lowest = machinery.sensors.iter().fold(bounds.min.y, |lowest, it| it.bounds.max.y.min(lowest));
        let boxes: Vec<_> = travels()
            .chain(machinery.sensors.iter().filter(|it| it.is_trigger).map(|it| it.bounds))
            .collect();
        let as_built = Arrangement::new(&cooked, def.bodies.iter().map(|body| Some(body.pose)).collect());
        let (drawn, scenery) = looks(scene, subject);

        let half = character.shape.half_size();
        let radius = half.x.min(half.z) + character.skin;
        let mover = Mover::new(character, def);
        let least_up = mover.least_up();
        Ok(Self {
            scene,
            subject,
            character,
            world: as_built.world.clone(),
            as_built: Arc::new(as_built),
            machinery,
            abyss: lowest - 2.0 * (half.y + character.skin) - ABYSS,
            mover,
            shape: character.shape.solid().shape().ok_or(AuditError::NoFloor)?,
            tiles: Tiles::new(&solid, &boxes, radius, least_up),
            solid: solid.into(),
            unseen,
            drawn: drawn.into(),
            scenery: scenery.into(),
            bounds,
            radius,
            height: 2.0 * (half.y + character.skin),
            climb: character.step.max(radius * (1.0 - least_up)),
            jump_height: character.jump.powi(2) / (-2.0 * def.settings.gravity.y),
            least_up,
            moves: AtomicU64::new(0),
        })
    }

    /// A duration in ticks, rounded up and never zero.
    pub(crate) fn ticks(&self, seconds: f32) -> Tick {
        ((seconds * self.subject.def.settings.tick_rate as f32).ceil() as Tick).max(1)
    }

    /// How far the character goes in a tick, at full speed.
    pub(crate) fn pace(&self) -> f32 {
        self.character.speed * self.subject.def.settings.dt()
    }

    pub(crate) fn is_below(&self, feet: Vec3) -> bool {
        feet.y < self.abyss
    }

    pub(crate) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= self.least_up
    }

    /// The character's shape, with its feet at a point.
    pub(crate) fn standing(&self, feet: Vec3) -> Placed<'_> {
        Placed::new(&*self.shape, Pose::from_translation(feet + self.character.centre()))
    }

    /// The box of the character with its feet at a point, and of all within `margin` metres of it.
    pub(crate) fn room(&self, feet: Vec3, margin: f32) -> Bounds {
        let half = self.character.shape.half_size();
        let across = half.x.max(half.z);
        Bounds::around(
            feet + self.character.centre(),
            Vec3::new(across, half.y, across) + self.character.skin + margin,
        )
    }

    pub(crate) fn gravity(&self) -> f32 {
        -self.subject.def.settings.gravity.y
    }

    /// Whether nothing stands in the way of a flight that goes up to `height`, across, and down.
    pub(crate) fn has_clear_arc(&self, from: Vec3, to: Vec3, height: f32) -> bool {
        let corners = [
            from + Vec3::Y * self.radius,
            from.with_y(height),
            to.with_y(height),
            to + Vec3::Y * self.radius,
        ];
        corners
            .windows(2)
            .all(|leg| leg[0] == leg[1] || ray(&self.solid, leg[0], leg[1] - leg[0], 1.0).is_none())
    }

    pub(crate) fn collider(&self, collider: ColliderIndex) -> &ColliderDef {
        &self.subject.def.colliders[collider.0]
    }

    pub(crate) fn name(&self, collider: ColliderIndex) -> &str {
        self.scene.name(self.collider(collider).object)
    }

    /// The height and the outward normal of each surface over and under a point, from the lowest up.
    pub(crate) fn column(&self, at: Vec2) -> Vec<(f32, Vec3)> {
        let line = Bounds::of([self.bounds.min.y - 1.0, self.bounds.max.y + 1.0].map(|y| lifted(at, y)));
        let crossing = |triangle: u32| {
            let corners = self.solid.corners(triangle as usize);
            let [a, b, c]: [DVec2; 3] = corners.map(|corner| corner.xz().as_dvec2() - at.as_dvec2());
            let weights = glam::dvec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let weights = weights / weights.element_sum();
            let height = weights.dot(Vec3::from(corners.map(|corner| corner.y)).as_dvec3()) as f32;
            (weights.min_element() >= -1e-9 && height.is_finite()).then(|| (height, normal_of(corners)))
        };
        let mut found: Vec<_> = self.solid.tree().intersect_aabb(&line.into()).filter_map(crossing).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.dedup_by(|upper, lower| {
            let same = upper.0 - lower.0 < SAME_SURFACE;
            if same && upper.1.y > lower.1.y {
                *lower = *upper;
            }
            same
        });
        found
    }

    /// Whether the floor goes on for a few radii in a direction. The top of a wardrobe or a beam does not.
    pub(crate) fn is_broad(&self, at: Vec3, direction: Vec3) -> bool {
        let is_floor = |radii: &f32| {
            let over = at + (direction * *radii + Vec3::Y * 0.25) * self.radius;
            self.floor_under(over, self.radius * 0.5).is_some()
        };
        // One of the five rays may miss, as it can fall between two boards.
        [0.5, 1.0, 1.6, 2.2, 2.8].iter().filter(|it| is_floor(it)).count() >= 4
    }

    /// The height of the first surface below a point, if it is a floor and within `depth`.
    pub(crate) fn floor_under(&self, point: Vec3, depth: f32) -> Option<f32> {
        let hit = ray(&self.solid, point, Vec3::NEG_Y, depth)?;
        self.is_walkable(hit.normal).then_some(point.y - hit.distance)
    }
}

/// Whether a collider is drawn exactly as it collides. A hidden object counts as drawn, as hiding is only a
/// way to look past it in the editor.
pub(crate) fn is_seen(scene: &Scene, collider: &ColliderDef) -> bool {
    scene.node(collider.object).is_some_and(|node| {
        matches!(node.object.look, Some(Look::Painted(_)))
            || node.object.colliders().nth(collider.nth).is_some_and(|it| it.shape == Shape::Mesh)
    })
}

/// Every drawn surface, and the drawn surfaces that have no collider of the same form.
fn looks(scene: &Scene, subject: &AuditSubject) -> (MeshData, MeshData) {
    let (mut drawn, mut scenery) = (MeshData::default(), MeshData::default());
    let seen = subject.def.colliders.iter().filter(|collider| !collider.trigger && is_seen(scene, collider));
    let exact: std::collections::HashSet<_> = seen.map(|collider| collider.object).collect();
    for node in fixtures(scene) {
        if let Some(render_mesh) = node.render_mesh.as_ref().filter(|render_mesh| !render_mesh.skinned) {
            drawn.append_bare(&render_mesh.whole, &node.world_from_object);
            // What moves, such as a key, is no wall.
            if !exact.contains(&node.object.id) && node.body.is_none_or(|body| !scene.def.is_mechanism(body))
            {
                scenery.append_bare(&render_mesh.whole, &node.world_from_object);
            }
        } else if matches!(node.object.look, Some(Look::Painted(_))) {
            for collider in scene.def.colliders[node.colliders.clone()].iter().filter(|it| !it.trigger) {
                drawn.append_bare(&collider.solid.surface(), &affine(&collider.mount.pose));
            }
        }
    }
    (drawn, scenery)
}
