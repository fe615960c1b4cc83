//! Cooks a recipe into points, sticks and masses.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::binding::RenderBinding;
use super::marks::{MarkKeys, SoftMarks};
use super::net::{Adjacency, Net, Point, Stick, StickKind, ordered, sides};
use super::recipe::{Recipe, SoftSource, area_of};
use super::refine::subdivide;
use super::topology::{self, Leak, Topology};
use super::worn::{PointOrigin, PointOrigins, WornMesh};
use super::{cage, links};
use crate::geometry::{Mesh, MeshData, nets};
use crate::parts::{Level, SoftBody, SoftEdits};

/// A thickness counts up to this many times the spacing of the points. The work of a tick grows with its square.
const THICKEST: f32 = 5.0;

/// More points than this are not simulated: a tick would take most of a second.
pub const MAX_POINTS: usize = 250_000;
/// No point is lighter than this share of the mean. Slivers would otherwise give points that weigh
/// nothing, and so pass on no force.
const LEAST_MASS_SHARE: f32 = 0.2;

/// Why a mesh cannot be simulated.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum CookError {
    #[error("it has no triangles")]
    Empty,
    #[error("it has {0} points, and at most {MAX_POINTS} are simulated")]
    TooDense(usize),
    #[error("its cage is too coarse to have a single face")]
    CageTooCoarse,
}

pub struct CookedMesh {
    pub net: Arc<Net>,
    /// Where each point starts, in the body's own axes.
    pub start: Vec<Vec3>,
    pub marks: SoftMarks,
    /// The edits that match no point of this mesh.
    pub lost: SoftEdits,
    pub leak: Option<Leak>,
    /// The collision radius of the points and faces, in metres.
    pub radius: f32,
    /// The same, against itself and other soft bodies. Beyond the spacing, each point would meet many faces.
    pub soft_radius: f32,
    /// The mean length of an edge, in metres. Infinite if there is none.
    pub spacing: f32,
    pub worn: Option<WornMesh>,
    keys: MarkKeys,
    /// The surfaces that are drawn: the source's, refined if that is asked for.
    pub(super) surfaces: Vec<Arc<Mesh>>,
    pub(super) binding: RenderBinding,
}

impl CookedMesh {
    pub(super) fn new(recipe: &Recipe) -> Result<Self, CookError> {
        let settings = &recipe.settings;
        let Shape { mut topology, mut binding, surfaces, origins } = shape(recipe)?;
        let keys = keys(recipe, &topology);
        let (mut marks, lost) = keys.read(&settings.edits);
        let unmoved: Vec<_> = topology.points.iter().map(|&point| recipe.stretch * point).collect();
        // Sticks are chosen before points are moved, so that a move does not change which there are.
        let mut links = links::links(&topology, &unmoved, settings);
        links.retain(|(ends, _)| !marks.cut.contains(ends) && !marks.added.contains(ends));
        links.extend(marks.added.iter().map(|&ends| (ends, StickKind::Added)));
        let mut rest = unmoved;
        marks.moved.iter().for_each(|(&point, &by)| rest[point as usize] += by);
        let masses = masses(&topology, &rest, &marks, settings.mass);

        let whole =
            |corners: [u32; 3]| !sides(corners).iter().any(|&side| marks.cut.contains(&ordered(side)));
        binding.keep_faces(topology.triangles.iter().map(|&corners| whole(corners)));
        topology.triangles.retain(|&corners| whole(corners));
        topology.cords.retain(|ends| !marks.cut.contains(ends));

        let group = |to| settings.edits.pins.iter().position(|group| group.to == to).map(|at| at as u32);
        let point = |(source, (&rest, mass)): (u32, (&Vec3, f32))| Point {
            rest,
            mass,
            pin: marks.pins.get(&source).and_then(|&to| group(to)),
            source,
        };
        let net = Net {
            points: (0..).zip(rest.iter().zip(masses)).map(point).collect(),
            sticks: sticks(&links, &rest, &marks, settings),
            triangles: topology.triangles,
            cords: topology.cords,
        };
        let radius = if let SoftSource::Rope { radius, .. } = recipe.source { radius } else { 0.0 };
        let worn = recipe.worn().map(|worn| WornMesh::new(recipe, worn, &net, origins, &mut marks.distance));
        let spacing = Some(worn.as_ref().map_or(&net, |worn| &*worn.net).spacing())
            .filter(|&it| it > 0.0)
            .unwrap_or(f32::INFINITY);
        Ok(Self {
            start: start(&net, &marks),
            leak: topology::leak_of(&net.triangles, &rest),
            radius: radius.max(settings.thickness.min(spacing * THICKEST)),
            soft_radius: radius.max(settings.thickness.min(spacing)),
            spacing,
            net: Arc::new(net),
            marks,
            lost,
            worn,
            keys,
            surfaces,
            binding,
        })
    }

    /// The net that the solver starts with: all of it, or a worn cloth's free part.
    pub fn simulated_net(&self) -> &Arc<Net> {
        self.worn.as_ref().map_or(&self.net, |worn| &worn.net)
    }

    /// The number in that net of a point of the whole.
    pub(crate) fn simulated_point(&self, point: u32) -> Option<u32> {
        self.worn.as_ref().map_or(Some(point), |worn| worn.simulated[point as usize])
    }

    /// The edits that give this mesh other marks.
    pub fn edits_for(&self, marks: &SoftMarks) -> SoftEdits {
        self.write(marks.clone(), &self.lost)
    }

    /// Its edits, without those that match no point.
    pub fn matching_edits(&self) -> SoftEdits {
        self.write(self.marks.clone(), &SoftEdits::default())
    }

    fn write(&self, mut marks: SoftMarks, lost: &SoftEdits) -> SoftEdits {
        self.worn.iter().for_each(|worn| worn.fence(&mut marks.distance));
        self.keys.write(&marks, lost)
    }

    /// How many edits match no point. Painted distances do not count, as their neighbours stand in for them.
    pub fn lost_edits(&self) -> usize {
        let SoftEdits { pins, stiffness, mass, moved, added, cut, lengths, .. } = &self.lost;
        let painted = stiffness.rows().len() + mass.rows().len() + moved.rows().len();
        let sticks = added.rows().len() + cut.rows().len() + lengths.rows().len();
        pins.iter().map(|group| group.points.rows().len()).sum::<usize>() + painted + sticks
    }
}

/// The points and faces of a net, and how the mesh is drawn on them.
struct Shape {
    topology: Topology,
    binding: RenderBinding,
    surfaces: Vec<Arc<Mesh>>,
    /// Empty unless it is worn.
    origins: PointOrigins,
}

fn shape(recipe: &Recipe) -> Result<Shape, CookError> {
    let mut surfaces = match &recipe.source {
        SoftSource::Surfaces(surfaces) => surfaces.clone(),
        &SoftSource::Rope { length, radius, segments } => {
            let cords = (0..segments).map(|at| [at, at + 1]).collect();
            let topology = Topology { points: nets::line(length, segments), cords, ..Topology::default() };
            // A rope has no skin, so any vertex will do.
            let of_points = vec![PointOrigin::Vertex { surface: 0, vertex: 0 }; topology.points.len()];
            let origins = PointOrigins { of_points, places: topology.points.clone(), point_of: Vec::new() };
            return Ok(Shape {
                topology,
                binding: RenderBinding::Tube(radius),
                surfaces: Vec::new(),
                origins,
            });
        }
    };
    let parents = refine(recipe, &mut surfaces)?;
    let mut welded = topology::weld(&surfaces, recipe.stretch);
    if welded.topology.triangles.is_empty() {
        return Err(CookError::Empty);
    }
    // A worn mesh's origins go by the order of its vertices.
    if recipe.worn().is_none() && recipe.settings.cage.is_none() {
        welded.renumber_scattered();
    }
    let mut origins = recipe.worn().map(|_| PointOrigins::of(&welded, &parents)).unwrap_or_default();
    let (topology, binding) = match &recipe.settings.cage {
        None => (welded.topology, RenderBinding::Own(welded.faces)),
        Some(cage) => {
            let (topology, cage_weights) = cage::coarsen(&welded.topology, recipe.stretch, cage.spacing)
                .ok_or(CookError::CageTooCoarse)?;
            let bind_positions = topology.points.iter().map(|&point| recipe.stretch * point).collect();
            origins = origins.of_cage(&topology.points);
            (topology, RenderBinding::Caged { cage_weights, bind_positions, point_of: welded.point_of })
        }
    };
    if topology.points.len() > MAX_POINTS {
        Err(CookError::TooDense(topology.points.len()))
    } else {
        Ok(Shape { topology, binding, surfaces, origins })
    }
}

/// Refines a worn cloth's surfaces, unless a cage makes it coarser. Gives, for each, the two vertices that each
/// new one lies between.
fn refine(recipe: &Recipe, surfaces: &mut [Arc<Mesh>]) -> Result<Vec<Vec<[u32; 2]>>, CookError> {
    let times = recipe.worn().filter(|_| recipe.settings.cage.is_none()).map_or(0, |worn| worn.refine);
    if times == 0 {
        return Ok(vec![Vec::new(); surfaces.len()]);
    }
    // A surface has about half as many points as triangles.
    let points = surfaces.iter().map(|mesh| mesh.triangles.len()).sum::<usize>() << (2 * times - 1);
    if points > MAX_POINTS {
        return Err(CookError::TooDense(points));
    }
    let subdivided = |surface: &mut Arc<Mesh>| {
        let mut mesh = MeshData::clone(surface);
        let parents = subdivide(&mut mesh, times);
        *surface = Arc::new(mesh.into());
        parents
    };
    Ok(surfaces.iter_mut().map(subdivided).collect())
}

fn keys(recipe: &Recipe, topology: &Topology) -> MarkKeys {
    let size = recipe.generated.unwrap_or(Vec3::ONE);
    let places: Vec<_> = topology.points.iter().map(|&point| point / size).collect();
    let edges =
        topology.triangles.iter().flat_map(|&corners| sides(corners)).chain(topology.cords.iter().copied());
    let longest = || edges.map(|[a, b]| places[a as usize].distance(places[b as usize])).fold(0.0, f32::max);
    let spacing = (recipe.generated.is_some() || recipe.settings.cage.is_some()).then(|| longest() * 0.6);
    MarkKeys::new(places, recipe.stretch * Mat3::from_diagonal(size), recipe.settings.edits.grid, spacing)
}

fn masses(topology: &Topology, rest: &[Vec3], marks: &SoftMarks, total: f32) -> Vec<f32> {
    let mut shares = vec![0.0; rest.len()];
    for corners in &topology.triangles {
        let area = area_of(corners.map(|corner| rest[corner as usize]));
        corners.iter().for_each(|&corner| shares[corner as usize] += area);
    }
    topology.cords.iter().flatten().for_each(|&end| shares[end as usize] += 1.0);
    let sum = |shares: &[f32]| shares.iter().map(|&share| f64::from(share)).sum::<f64>() as f32;
    let least = (sum(&shares) / shares.len() as f32 * LEAST_MASS_SHARE).max(1e-20);
    shares.iter_mut().for_each(|share| *share = share.max(least));
    marks.mass.iter().for_each(|(&point, level)| shares[point as usize] *= level.factor());
    let all = sum(&shares);
    shares.into_iter().map(|share| share / all * total).collect()
}

fn sticks(links: &[links::StickLink], rest: &[Vec3], marks: &SoftMarks, settings: &SoftBody) -> Vec<Stick> {
    let braces = links.iter().filter(|(_, kind)| *kind == StickKind::Brace).count() as f32;
    let stick = |&(ends, kind): &links::StickLink| {
        let [a, b] = ends.map(|end| marks.stiffness.get(&end).map_or(0, |level| level.0));
        let stiffness = links::stiffness(kind, settings) * Level((a + b) / 2).factor();
        let length = rest[ends[0] as usize].distance(rest[ends[1] as usize]);
        Stick {
            ends,
            kind,
            length: length * marks.lengths.get(&ends).unwrap_or(&1.0),
            compliance: (if kind == StickKind::Brace { braces } else { 1.0 } / stiffness).min(1e12),
        }
    };
    links.iter().map(stick).collect()
}

/// Where each point starts. A point that the saved pose lacks is shifted with the nearest one that it has.
fn start(net: &Net, marks: &SoftMarks) -> Vec<Vec3> {
    let mut shifts = vec![None; net.points.len()];
    marks.pose.iter().for_each(|(&point, &by)| shifts[point as usize] = Some(by));
    if (1..net.points.len()).contains(&marks.pose.len()) {
        let edges = net.sticks.iter().filter(|stick| stick.kind == StickKind::Edge).map(|stick| stick.ends);
        let adjacency = Adjacency::neighbours(net.points.len(), edges);
        let mut queue: VecDeque<_> = marks.pose.keys().copied().collect();
        while let Some(point) = queue.pop_front() {
            for &next in adjacency.of(point) {
                if shifts[next as usize].is_none() {
                    shifts[next as usize] = shifts[point as usize];
                    queue.push_back(next);
                }
            }
        }
    }
    net.points.iter().zip(shifts).map(|(point, shift)| point.rest + shift.unwrap_or_default()).collect()
}
