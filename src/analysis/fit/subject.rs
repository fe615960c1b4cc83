//! One mesh under one stretch, and the colliders that fit it.

use std::cell::OnceCell;

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::geometry::fit::{
    ArtMesh, Ball, ConvexHull, Cover, OrientedBox, Precision, Primitive, Rod, Seam, compound,
    compound_within, decompose, least_thickness, seams, simplify,
};
use crate::geometry::{MeshData, QuickMap, split_affine};
use crate::parts::quantity::{POSITION, SIZE};
use crate::parts::{
    Cloud, Collider, FitKind, FitSettings, Hull, Hulls, Round, Shape, Triangles, degrees_from_quat, rounded,
};
use crate::sim::FitRequest;

/// Numbers are rounded to this many metres, or to the second's share of a small mesh.
const ROUNDING: f32 = 1e-4;
const RELATIVE_ROUNDING: f32 = 1e-3;
/// A shape within this share of a mesh's breadth is what the mesh was modelled as. It wins over a
/// cheaper one, or a die would become a ball.
const EXACT: f32 = 0.01;

/// A primitive costs about as much as this many triangles.
const TRIANGLES_PER_PRIMITIVE: usize = 8;
/// A mesh that keeps more triangles than this for each piece of the budget is too intricate for a compound.
const INTRICATE: usize = 16;
/// A best fit tries hulls of these many corners before it spends its whole budget.
const LEAN_HULLS: [usize; 5] = [6, 8, 12, 16, 24];
/// A hull with no more corners than this is cheaper than any compound.
const FEW_CORNERS: usize = 12;
/// A simplified mesh is kept only if it has at most this share of the triangles.
const WORTH_SIMPLIFYING: f32 = 0.95;

/// Fitting is done in metres: the mesh is stretched as in the world, and centred to keep precision.
pub(crate) struct FitSubject<'a> {
    request: &'a FitRequest,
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
    pub(crate) fn new(request: &'a FitRequest) -> Option<Self> {
        let FitRequest { mesh, stretch, settings, .. } = request;
        let bounds = mesh.bounds().non_empty()?;
        // An object that is scaled flat gets the collider that it would have unscaled.
        let stretch = if stretch.determinant().is_normal() { *stretch } else { Mat3::IDENTITY };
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
        Some(Self {
            request,
            settings,
            stretch,
            centre,
            stretched,
            points,
            art_mesh: OnceCell::new(),
            size,
            steps,
        })
    }

    /// With `is_room`, a best fit leaves the inside hollow whichever way its faces point. `None` if `go_on` said to stop.
    pub(crate) fn fit(&self, is_room: bool, go_on: &dyn Fn() -> bool) -> Option<Vec<Collider>> {
        let Some(art_mesh) = self.art_mesh() else {
            let flat = matches!(self.request.kind, FitKind::Hull | FitKind::Decomposition)
                .then(|| self.hull(usize::MAX));
            return Some(vec![
                flat.flatten().or_else(|| self.primitive(self.request.kind)).unwrap_or_else(|| self.cuboid()),
            ]);
        };
        let &FitSettings { tolerance, pieces, .. } = self.settings;
        let single = match self.request.kind {
            FitKind::Best if is_room => self.simplified(art_mesh, &seams(art_mesh, self.request.up), go_on),
            FitKind::Best => return self.best(art_mesh, go_on),
            FitKind::Compound => {
                return Some(self.members(&compound(art_mesh, tolerance, pieces as usize, go_on)?));
            }
            FitKind::Simplified => self.simplified(art_mesh, &seams(art_mesh, self.request.up), go_on),
            FitKind::Hull => self.hull(usize::MAX),
            FitKind::Decomposition => self.hulls(art_mesh, go_on),
            kind => self.primitive(kind),
        };
        Some(vec![single?])
    }

    fn primitive(&self, kind: FitKind) -> Option<Collider> {
        match kind {
            FitKind::Box => Some(self.cuboid()),
            FitKind::Sphere => Some(self.sphere()),
            FitKind::Capsule => Some(self.round(Rod::capsule_around(&self.points), Shape::Capsule)),
            FitKind::Cylinder => Some(self.round(Rod::cylinder_around(&self.points), Shape::Cylinder)),
            _ => None,
        }
    }

    fn best(&self, art_mesh: &ArtMesh, go_on: &dyn Fn() -> bool) -> Option<Vec<Collider>> {
        if let Some(primitive) = self.best_primitive(art_mesh) {
            return Some(vec![primitive]);
        }
        let (tolerance, pieces) = (self.settings.tolerance, self.settings.pieces as usize);
        let seams = if self.request.is_dynamic { Vec::new() } else { seams(art_mesh, self.request.up) };
        let keeps_seams = |cover: &Cover| {
            let is_kept = |seam: &Seam| {
                (0..=4)
                    .all(|at| cover.distance(seam.ends[0].lerp(seam.ends[1], at as f32 / 4.0)) <= seam.slack)
            };
            seams.iter().all(is_kept)
        };
        let hull = go_on().then(|| self.best_hull(art_mesh, &keeps_seams))?;
        if let Some((hull, ..=FEW_CORNERS)) = hull {
            return Some(vec![hull]);
        }
        let mesh = self.simplified(art_mesh, &seams, go_on)?;
        let left = if let Shape::Triangles(own) = &mesh.shape {
            own.0.triangles.len()
        } else {
            art_mesh.triangles().len()
        };
        let budget = match self.request.is_dynamic {
            true => pieces,
            false => pieces.min(art_mesh.triangles().len() / TRIANGLES_PER_PRIMITIVE),
        };
        let members =
            (budget > 1 && left <= pieces * INTRICATE).then(|| compound_within(art_mesh, tolerance, budget));
        // A stretch can make a round member wider than it was fitted, so they are judged as they will be simulated.
        let members = members.flatten().map(|it| self.members(&it)).filter(|members| {
            let cover = self.cover(members);
            keeps_seams(&cover) && cover.gap(art_mesh, Precision::Against(tolerance)) <= tolerance
        });
        members.or(hull.map(|(hull, _)| vec![hull])).or_else(|| match self.request.is_dynamic {
            true => Some(vec![self.hulls(art_mesh, go_on)?]),
            false => Some(vec![mesh]),
        })
    }

    fn best_primitive(&self, art_mesh: &ArtMesh) -> Option<Collider> {
        let tolerance = self.settings.tolerance;
        let sides = crate::geometry::Bounds::of(self.points.iter().copied()).size();
        let breadth = sides.element_sum() - sides.max_element() - sides.min_element();
        let exact = tolerance.min(breadth * EXACT);
        let mut cheapest = None;
        for kind in [FitKind::Sphere, FitKind::Capsule, FitKind::Box, FitKind::Cylinder] {
            let collider = self.primitive(kind)?;
            let cover = self.cover([&collider]);
            let is_within =
                |limit| !cover.is_empty() && cover.gap(art_mesh, Precision::Against(limit)) <= limit;
            if is_within(exact) {
                return Some(collider);
            }
            if cheapest.is_none() && is_within(tolerance) {
                cheapest = Some(collider);
            }
        }
        cheapest
    }

    /// The hull with the fewest corners that is within the tolerance, and their count.
    fn best_hull(
        &self,
        art_mesh: &ArtMesh,
        keeps_seams: &dyn Fn(&Cover) -> bool,
    ) -> Option<(Collider, usize)> {
        let tolerance = self.settings.tolerance;
        for budget in LEAN_HULLS.into_iter().chain([usize::MAX]) {
            let hull = self.hull(budget)?;
            let cover = self.cover([&hull]);
            if !cover.is_empty()
                && self.points.iter().all(|&at| cover.distance(at) <= tolerance)
                && keeps_seams(&cover)
            {
                let corners = if let Shape::Hull(it) = &hull.shape { it.points.len() } else { budget };
                return (cover.gap(art_mesh, Precision::Against(tolerance)) <= tolerance)
                    .then_some((hull, corners));
            }
        }
        None
    }

    /// The colliders as they will be simulated, rounding and all.
    fn cover<'c>(&self, colliders: impl IntoIterator<Item = &'c Collider>) -> Cover {
        cover(colliders, Affine3A::from_mat3(self.stretch) * Affine3A::from_translation(-self.centre))
    }

    fn simplified(&self, art_mesh: &ArtMesh, seams: &[Seam], go_on: &dyn Fn() -> bool) -> Option<Collider> {
        let lean = simplify(art_mesh, seams, self.settings.tolerance, go_on)?;
        if lean.triangles.is_empty()
            || lean.triangles.len() as f32 > art_mesh.triangles().len() as f32 * WORTH_SIMPLIFYING
        {
            return Some(Collider::of(Shape::Mesh));
        }
        // Its vertices are the mesh's own, to the bit, so that it meets its neighbours as the mesh does.
        let bits = |point: &Vec3| (point + Vec3::ZERO).to_array().map(f32::to_bits);
        let own: QuickMap<_, _> =
            self.stretched.positions.iter().map(bits).zip(&self.request.mesh.positions).collect();
        let positions =
            lean.positions.iter().map(|point| own.get(&bits(point)).map_or(self.position(*point), |it| **it));
        let is_mirrored = self.stretch.determinant() < 0.0;
        let triangles =
            lean.triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        Some(Collider::of(Shape::Triangles(Triangles::of(&MeshData::bare(
            positions.collect(),
            triangles.collect(),
        )))))
    }

    fn members(&self, primitives: &[Primitive]) -> Vec<Collider> {
        let member = |primitive: &Primitive| match *primitive {
            Primitive::Cylinder(rod) => self.round(rod, Shape::Cylinder),
            Primitive::Capsule(rod) => self.round(rod, Shape::Capsule),
            Primitive::Box(it) => self.turned_box(it),
        };
        primitives.iter().map(member).collect()
    }

    /// A box that the stretch would shear is given as its hull.
    fn turned_box(&self, OrientedBox { centre, rotation, size }: OrientedBox) -> Collider {
        let axes = self.stretch.inverse() * Mat3::from_quat(rotation) * Mat3::from_diagonal(size);
        let (pose, sides) = split_affine(&Affine3A::from_mat3(axes));
        if sides.abs().abs_diff_eq(Mat3::from_diagonal(scales(sides)), scales(sides).max_element() * 1e-4) {
            return self.placed(
                Shape::cuboid(scales(sides).map(|side| self.length(side))),
                centre,
                pose.rotation,
            );
        }
        let corners = crate::geometry::Bounds::around(Vec3::ZERO, size * 0.5).corners();
        Collider::of(Shape::Hull(Hull {
            points: corners.map(|at| self.position(centre + rotation * at)).into(),
        }))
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

    fn hull(&self, corners: usize) -> Option<Collider> {
        let hull = ConvexHull::of(&self.points, corners.min(self.settings.vertices as usize))?;
        Some(Collider::of(Shape::Hull(Hull { points: self.cloud(&hull) })))
    }

    fn hulls(&self, art_mesh: &ArtMesh, go_on: &dyn Fn() -> bool) -> Option<Collider> {
        let whole = self.hull(usize::MAX)?;
        let convex = self.settings.tolerance.min(self.size * EXACT);
        if self.cover([&whole]).gap(art_mesh, Precision::Against(convex)) <= convex {
            return Some(whole);
        }
        let hulls = decompose(
            art_mesh,
            self.settings.pieces as usize,
            self.settings.vertices as usize,
            self.settings.tolerance,
            go_on,
        )?;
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
