//! One mesh under one stretch, and the colliders that fit it.

use std::cell::OnceCell;

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::geometry::fit::{
    ArtMesh, Ball, ConvexHull, Cover, OrientedBox, Precision, Rod, decompose, least_thickness,
};
use crate::geometry::{Mesh, MeshData, split_affine};
use crate::parts::quantity::{POSITION, SIZE};
use crate::parts::{
    Cloud, Collider, FitKind, FitSettings, Hull, Hulls, Round, Shape, degrees_from_quat, rounded,
};

/// Numbers are rounded to this many metres, or to the second's share of a small mesh.
const ROUNDING: f32 = 1e-4;
const RELATIVE_ROUNDING: f32 = 1e-3;
/// A shape within this share of a mesh's breadth is what the mesh was modelled as. It wins over a
/// cheaper one, or a die would become a ball.
const EXACT: f32 = 0.01;

/// What a best fit comes to when no single shape is within the tolerance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LastResort {
    Triangles,
    Hulls,
}

/// Fitting is done in metres: the mesh is stretched as in the world, and centred to keep precision.
pub(crate) struct FitSubject<'a> {
    settings: &'a FitSettings,
    stretch: Mat3,
    /// The mesh's centre, in its own space.
    centre: Vec3,
    stretched: MeshData,
    /// The distinct vertices that its triangles use, stretched.
    points: Vec<Vec3>,
    art_mesh: OnceCell<Option<ArtMesh>>,
    /// Its longest side, in metres.
    size: f32,
    /// How many rounding steps there are in one of the mesh's own units.
    steps: f64,
}

/// The solid colliders as they are in a space that the object is placed in.
pub(crate) fn cover<'a>(
    colliders: impl IntoIterator<Item = &'a Collider>,
    space_from_object: Affine3A,
) -> Cover {
    Cover::new(colliders.into_iter().flat_map(|collider| {
        let (pose, stretch) = split_affine(&(space_from_object * collider.object_from_shape()));
        collider.shape.solids(stretch).into_iter().map(move |solid| (solid, pose, collider.margin))
    }))
}

impl<'a> FitSubject<'a> {
    /// `None` for a mesh with no triangles, or one too large for any collider.
    pub(crate) fn new(mesh: &Mesh, stretch: Mat3, settings: &'a FitSettings) -> Option<Self> {
        let bounds = mesh.bounds().non_empty()?;
        // An object that is scaled flat gets the collider that it would have unscaled.
        let stretch = if stretch.determinant().is_normal() { stretch } else { Mat3::IDENTITY };
        let size = bounds.transformed(&Affine3A::from_mat3(stretch)).size().max_element();
        let reach = bounds.min.abs().max(bounds.max.abs()).max_element();
        if !(size < SIZE.max && reach < POSITION.max * 0.5) {
            return None;
        }
        let centre = bounds.centre();
        let mut centred = MeshData::default();
        centred.append_bare(mesh, &Affine3A::from_translation(-centre));
        let mut stretched = MeshData::default();
        stretched.append_bare(&centred, &Affine3A::from_mat3(stretch));
        let mut used = vec![false; stretched.positions.len()];
        stretched.triangles.iter().flatten().for_each(|&index| used[index as usize] = true);
        let mut points: Vec<_> = stretched.positions.iter().zip(used).filter(|p| p.1).map(|p| *p.0).collect();
        points.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
        points.dedup();

        let step =
            (size * RELATIVE_ROUNDING).clamp(ROUNDING * 0.01, ROUNDING) / scales(stretch).max_element();
        // The slack keeps a step that is a power of ten from tipping to the next.
        let steps = 10_f64.powf((-f64::from(step).log10() - 1e-3).ceil());
        Some(Self { settings, stretch, centre, stretched, points, art_mesh: OnceCell::new(), size, steps })
    }

    /// `None` if `go_on` said to stop.
    pub(crate) fn fit(
        &self,
        kind: FitKind,
        last_resort: LastResort,
        go_on: &dyn Fn() -> bool,
    ) -> Option<Collider> {
        match kind {
            FitKind::Best => self.best(last_resort, go_on),
            FitKind::Box => Some(self.cuboid()),
            FitKind::Sphere => Some(self.sphere()),
            FitKind::Capsule => Some(self.round(Rod::capsule_around(&self.points), Shape::Capsule)),
            FitKind::Cylinder => Some(self.round(Rod::cylinder_around(&self.points), Shape::Cylinder)),
            FitKind::Hull => self.hull(),
            FitKind::Decomposition => self.hulls(go_on),
        }
    }

    fn best(&self, last_resort: LastResort, go_on: &dyn Fn() -> bool) -> Option<Collider> {
        let Some(art_mesh) = self.art_mesh() else { return Some(self.cuboid()) };
        let tolerance = self.settings.tolerance;
        let sides = crate::geometry::Bounds::of(self.points.iter().copied()).size();
        let breadth = sides.element_sum() - sides.max_element() - sides.min_element();
        let exact = tolerance.min(breadth * EXACT);

        let mut cheapest = None;
        for kind in [FitKind::Sphere, FitKind::Capsule, FitKind::Box, FitKind::Cylinder] {
            let collider = go_on().then(|| self.fit(kind, last_resort, go_on))??;
            if self.is_within(&collider, art_mesh, exact) {
                return Some(collider);
            }
            if cheapest.is_none() && self.is_within(&collider, art_mesh, tolerance) {
                cheapest = Some(collider);
            }
        }
        let single =
            cheapest.or_else(|| self.hull().filter(|hull| self.is_within(hull, art_mesh, tolerance)));
        single.or_else(|| match last_resort {
            LastResort::Triangles => Some(Collider::of(Shape::Mesh)),
            LastResort::Hulls => self.hulls(go_on),
        })
    }

    /// The collider as it will be simulated, rounding and all.
    fn cover(&self, collider: &Collider) -> Cover {
        cover([collider], Affine3A::from_mat3(self.stretch) * Affine3A::from_translation(-self.centre))
    }

    fn is_within(&self, collider: &Collider, art_mesh: &ArtMesh, limit: f32) -> bool {
        let cover = self.cover(collider);
        // Only a hull can leave some of the mesh out.
        let encloses = || {
            !matches!(collider.shape, Shape::Hull(_))
                || self.points.iter().all(|&p| cover.distance(p) <= limit)
        };
        !cover.is_empty() && cover.gap(art_mesh, Precision::Against(limit)) <= limit && encloses()
    }

    fn art_mesh(&self) -> Option<&ArtMesh> {
        self.art_mesh.get_or_init(|| ArtMesh::new(&self.stretched)).as_ref()
    }

    /// A box takes every stretch of its object, shear included, so it is fitted to the mesh as modelled.
    fn cuboid(&self) -> Collider {
        let unstretch = self.stretch.inverse();
        let local: Vec<_> = self.points.iter().map(|&point| unstretch * point).collect();
        let OrientedBox { centre, rotation, size } = OrientedBox::around(&local);
        let least = least_thickness(self.size) / self.scales_along(rotation);
        self.placed(
            Shape::cuboid(size.max(least).map(|side| self.length(side))),
            self.stretch * centre,
            rotation,
        )
    }

    fn sphere(&self) -> Collider {
        let Ball { centre, radius } = Ball::around(self.points.iter().copied());
        let radius = radius.max(least_thickness(self.size) * 0.5) / scales(self.stretch).max_element();
        self.placed(Shape::sphere(self.length(radius)), centre, Quat::IDENTITY)
    }

    /// Undoes what [`Shape::solids`] does to a round shape.
    fn round(&self, rod: Rod, shape: fn(Round) -> Shape) -> Collider {
        let rotation =
            Quat::from_rotation_arc(Vec3::Y, (self.stretch.inverse() * rod.axis).normalize_or(Vec3::Y));
        let (scale, least) = (self.scales_along(rotation), least_thickness(self.size));
        let radius = self.length(rod.radius.max(least * 0.5) / scale.x.max(scale.z));
        let height = self.length(rod.height.max(least) / scale.y);
        self.placed(shape(Round { radius, height }), rod.centre, rotation)
    }

    fn hull(&self) -> Option<Collider> {
        let hull = ConvexHull::of(&self.points, self.settings.vertices as usize)?;
        Some(Collider::of(Shape::Hull(Hull { points: self.cloud(&hull) })))
    }

    fn hulls(&self, go_on: &dyn Fn() -> bool) -> Option<Collider> {
        let Some(art_mesh) = self.art_mesh() else { return self.hull() };
        let whole = self.hull()?;
        let convex = self.settings.tolerance.min(self.size * EXACT);
        if self.cover(&whole).gap(art_mesh, Precision::Against(convex)) <= convex {
            return Some(whole);
        }
        let hulls =
            decompose(art_mesh, self.settings.pieces as usize, self.settings.vertices as usize, go_on)?;
        if hulls.len() < 2 {
            return Some(whole);
        }
        Some(Collider::of(Shape::Hulls(Hulls {
            pieces: hulls.iter().map(|hull| self.cloud(hull)).collect(),
        })))
    }

    fn cloud(&self, hull: &ConvexHull) -> Cloud {
        hull.corners.iter().map(|&corner| self.position(corner)).collect()
    }

    fn placed(&self, shape: Shape, centre: Vec3, rotation: Quat) -> Collider {
        let rotation = rounded(degrees_from_quat(rotation), 1e3);
        Collider { offset: self.position(centre), rotation, ..Collider::of(shape) }
    }

    fn position(&self, stretched: Vec3) -> Vec3 {
        let local = rounded(self.stretch.inverse() * stretched + self.centre, self.steps);
        local.map(|x| x.clamp(POSITION.min, POSITION.max))
    }

    fn length(&self, local: f32) -> f32 {
        rounded(Vec3::splat(local), self.steps).x.clamp(SIZE.min, SIZE.max)
    }

    fn scales_along(&self, rotation: Quat) -> Vec3 {
        scales(self.stretch * Mat3::from_quat(rotation))
    }
}

fn scales(stretch: Mat3) -> Vec3 {
    Vec3::new(stretch.x_axis.length(), stretch.y_axis.length(), stretch.z_axis.length())
}
