//! What a project's rules make of the collision that a glTF node comes with.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec3};
use rigyard_core::geometry::{Mesh, MeshData, split_affine};
use rigyard_core::parts::{Body, Collider, FitKind, FitSettings, Part, Shape, Triangles};
use xxhash_rust::xxh3::xxh3_64;

use super::authored::Authored;
use crate::model::{Model, Surface};
use crate::project::{CollisionRule, Project, RuleCollision, matches_pattern};

/// A mesh that is shorter than this many metres has no floors, so its fit is the same whichever way is up.
const LEAST_WITH_FLOORS: f32 = 0.5;

/// All that a fit depends on.
#[derive(Clone, Debug)]
pub struct FitRequest {
    pub mesh: Arc<Mesh>,
    /// From the mesh's units to metres.
    pub stretch: Mat3,
    /// In the stretched mesh's axes.
    pub up: Option<Vec3>,
    pub kind: FitKind,
    pub settings: FitSettings,
    /// It is on a dynamic body, and so must be solid.
    pub is_dynamic: bool,
}

impl FitRequest {
    pub fn new(
        mesh: Arc<Mesh>,
        world_from_mesh: &Affine3A,
        kind: FitKind,
        settings: FitSettings,
        is_dynamic: bool,
    ) -> Self {
        let (pose, stretch) = split_affine(world_from_mesh);
        let size = mesh.bounds().transformed(&Affine3A::from_mat3(stretch)).size().max_element();
        let has_floors = size > LEAST_WITH_FLOORS && matches!(kind, FitKind::Best | FitKind::Simplified);
        // Coarse, so that copies which lean a little share one fit.
        let up =
            has_floors.then(|| ((pose.rotation.inverse() * Vec3::Y * 8.0).round() + Vec3::ZERO).normalize());
        Self { mesh, stretch, up, kind, settings, is_dynamic: is_dynamic && kind == FitKind::Best }
    }

    /// It is saved, so it goes by rounded numbers, which are the same on every machine.
    pub fn key(&self) -> u64 {
        let rounded = |column: Vec3| {
            let size = column.abs().max_element();
            [(size.to_bits() + (1 << 12)) >> 13].into_iter().chain(steps(column / size, 256.0))
        };
        let FitSettings { tolerance, vertices, pieces } = self.settings;
        let numbers = [self.kind as u32, tolerance.to_bits(), vertices, pieces, self.is_dynamic.into()];
        let columns =
            [self.stretch.x_axis, self.stretch.y_axis, self.stretch.z_axis].into_iter().flat_map(rounded);
        let all = numbers.into_iter().chain(columns).chain(steps(self.up.unwrap_or_default(), 16.0));
        xxh3_64(&all.flat_map(u32::to_le_bytes).chain(self.mesh.key().to_le_bytes()).collect::<Vec<_>>())
    }
}

fn steps(vector: Vec3, per_unit: f32) -> [u32; 3] {
    vector.to_array().map(|x| (x * per_unit).round() as i32 as u32)
}

/// What the rules said of one node.
#[derive(Debug, Default)]
pub struct Ruling {
    /// The places of the rules that it meets.
    pub rules: Vec<usize>,
    pub collision: Option<RuleCollision>,
    pub sets_material: bool,
    pub sets_layer: bool,
    pub request: Option<FitRequest>,
    /// The project has yet to save that fit, and until then the node keeps its triangles.
    pub is_pending: bool,
}

/// A node of a placed model, as rules see it.
pub(super) struct RuledNode<'a> {
    pub model: &'a Model,
    pub authored: &'a Authored,
    pub index: usize,
    /// The unit scale, and that of the object which shows the model.
    pub scale: Vec3,
}

fn is_solid(part: &Part) -> bool {
    part.collider().is_some_and(|collider| !collider.trigger)
}

fn is_of(rule: &CollisionRule, surface: &Surface) -> bool {
    matches_pattern(rule.source_material.trim(), surface.appearance.name.as_deref().unwrap_or_default())
}

impl RuledNode<'_> {
    /// Changes the parts that the node came with. No rule gives collision to a node that has none.
    pub(super) fn apply(&self, project: &Project, parts: &mut Vec<Part>) -> Option<Ruling> {
        (project.has_rules() && parts.iter().any(is_solid)).then_some(())?;
        let node = &self.authored.nodes[self.index];
        let whole = node.triangles.as_ref().or(node.render_mesh.as_ref().map(|it| &it.whole));
        let world_from_mesh = Affine3A::from_scale(self.scale) * self.model.nodes[self.index].model_from_node;
        let stretch = Affine3A::from_mat3(split_affine(&world_from_mesh).1);
        let size = whole.map(|mesh| mesh.bounds().transformed(&stretch).size().max_element());
        let all = node.render_mesh.as_ref().map_or(&[][..], |it| &it.surfaces);
        let (mut ruling, mut surfaces) = (Ruling::default(), Vec::from_iter(all));
        let (mut material, mut layer, mut tolerance) = (None, None, None);
        for (at, rule) in project.rules.iter().enumerate().filter(|(_, rule)| self.meets(rule, size)) {
            if !rule.source_material.trim().is_empty() {
                let count = surfaces.iter().filter(|it| is_of(rule, it)).count();
                let is_off = rule.collision == Some(RuleCollision::Off) && ruling.collision.is_none();
                // The leaves go, and the trunk stays.
                if is_off && (1..surfaces.len()).contains(&count) && node.triangles.is_none() {
                    surfaces.retain(|it| !is_of(rule, it));
                    ruling.rules.push(at);
                    continue;
                }
                let main = surfaces.iter().max_by_key(|it| it.mesh.triangles.len());
                if !main.is_some_and(|it| is_of(rule, it)) {
                    continue;
                }
            }
            ruling.rules.push(at);
            ruling.collision = ruling.collision.or(rule.collision);
            (material, layer) = (material.or(rule.material.as_ref()), layer.or(rule.layer.as_ref()));
            tolerance = tolerance.or(rule.tolerance);
        }
        ruling.collision =
            ruling.collision.or(project.level_fit.as_ref().map(|_| RuleCollision::Fit(FitKind::Best)));
        (ruling.sets_material, ruling.sets_layer) = (material.is_some(), layer.is_some());
        if ruling.collision == Some(RuleCollision::Off) {
            parts.retain(|part| !is_solid(part));
        }
        for part in parts.iter_mut().filter(|part| is_solid(part)) {
            if let Part::Collider(collider) = part {
                material.inspect(|name| collider.material.clone_from(name));
                layer.inspect(|name| collider.layer.clone_from(name));
            }
        }

        let is_drawn = |part: &Part| {
            part.collider().is_some_and(|it| {
                !it.trigger && it.shape == Shape::Mesh && (it.offset, it.rotation) == (Vec3::ZERO, Vec3::ZERO)
            })
        };
        let Some((at, whole)) = parts.iter().position(is_drawn).zip(whole) else { return Some(ruling) };
        let rest = (surfaces.len() < all.len()).then(|| {
            let mut rest = MeshData::default();
            surfaces.iter().for_each(|it| rest.append_bare(&it.mesh, &Affine3A::IDENTITY));
            Triangles::of(&rest)
        });
        if let Some(RuleCollision::Fit(kind)) = ruling.collision {
            let mut settings = project.level_fit.clone().unwrap_or_default();
            settings.tolerance = tolerance.unwrap_or(settings.tolerance);
            let mesh = rest.as_ref().map_or(whole, |rest| &rest.0).clone();
            ruling.request = Some(FitRequest::new(mesh, &world_from_mesh, kind, settings, self.is_dynamic()));
        }
        let old = parts[at].collider()?.clone();
        let unfitted = [Collider::of(Shape::Mesh)];
        let saved = ruling.request.as_ref().and_then(|request| project.fits.0.get(&request.key()));
        ruling.is_pending = ruling.request.is_some() && saved.is_none();
        let fitted = saved.map_or(&unfitted[..], Vec::as_slice).iter().cloned().map(|fitted| {
            let Collider { shape, offset, rotation, fit, .. } = fitted;
            let shape = rest.clone().filter(|_| shape == Shape::Mesh).map_or(shape, Shape::Triangles);
            Part::Collider(Collider {
                shape,
                offset,
                rotation,
                fit: fit.filter(|_| rest.is_none()),
                ..old.clone()
            })
        });
        parts.splice(at..=at, fitted);
        Some(ruling)
    }

    /// Its conditions of name and size.
    fn meets(&self, rule: &CollisionRule, size: Option<f32>) -> bool {
        let (pattern, node) = (rule.name.trim(), &self.model.nodes[self.index]);
        let name = if pattern.contains('/') { &*node.path } else { &self.authored.nodes[self.index].name };
        (pattern.is_empty() || matches_pattern(pattern, name))
            && rule.smaller_than.is_none_or(|limit| size.is_some_and(|size| size < limit))
            && rule.larger_than.is_none_or(|limit| size.is_some_and(|size| size > limit))
    }

    fn is_dynamic(&self) -> bool {
        let nodes = &self.authored.nodes;
        let mut lineage = std::iter::successors(Some(&nodes[self.index]), |node| Some(&nodes[node.parent?]));
        matches!(lineage.find_map(|node| node.body()), Some(Body::Dynamic(_)))
    }
}
