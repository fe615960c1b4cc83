//! From a mesh and its settings to a net.

mod binding;
mod cage;
mod links;
mod marks;
pub mod net;
mod spatial_hash;
mod topology;

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::{Mat3, Vec3};

pub use marks::SoftMarks;
pub use topology::{Leak, half_edges};

use crate::geometry::{Bounds, Mesh, MeshData, nets};
use crate::parts::{Extent, Level, SoftBody, SoftEdits};
use binding::RenderBinding;
use marks::MarkKeys;
use net::{Adjacency, Net, Point, Stick, StickKind, ordered, sides, volume_of};
use topology::Topology;

/// More points than this are not simulated: a tick would take most of a second.
pub const MAX_POINTS: usize = 250_000;
/// No point is lighter than this share of the mean. Slivers would otherwise give points that weigh
/// nothing, and so pass on no force.
const LEAST_MASS_SHARE: f32 = 0.2;
/// A mesh of this many triangles is woven within a frame or two.
const QUICK_TRIANGLES: usize = 10_000;
/// A suggested cage has about this many points.
const CAGE_POINTS: f32 = 1500.0;

#[derive(Clone, Debug, PartialEq)]
pub enum SoftSource {
    Surfaces(Vec<Arc<Mesh>>),
    /// Along X.
    Rope {
        length: f32,
        radius: f32,
        segments: u32,
    },
}

/// All that a net is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub source: SoftSource,
    /// From the mesh's units to the body's own axes, in metres.
    pub stretch: Mat3,
    /// The size of a generated mesh. Its edits are keyed by shares of this, so they outlast a resize.
    pub generated: Option<Vec3>,
    pub settings: SoftBody,
}

/// A recipe, and the net that is woven from it when first asked for.
pub struct SoftMesh {
    pub recipe: Recipe,
    cooked_mesh: OnceLock<Result<CookedMesh, CookError>>,
}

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
    /// How far from its points and faces its surface is, in metres.
    pub radius: f32,
    keys: MarkKeys,
    binding: RenderBinding,
}

impl PartialEq for SoftMesh {
    fn eq(&self, other: &Self) -> bool {
        self.recipe == other.recipe
    }
}

impl fmt::Debug for SoftMesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.recipe.settings.fmt(f)
    }
}

impl SoftMesh {
    /// Shares the fabric of an equal recipe that is still in use, so that an edit to one object does
    /// not weave every other again.
    pub fn of(recipe: Recipe) -> Arc<Self> {
        static IN_USE: Mutex<Vec<Weak<SoftMesh>>> = Mutex::new(Vec::new());
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.retain(|soft_mesh| soft_mesh.strong_count() > 0);
        let known = in_use.iter().filter_map(Weak::upgrade).find(|soft_mesh| soft_mesh.recipe == recipe);
        known.unwrap_or_else(|| {
            let soft_mesh = Arc::new(Self { recipe, cooked_mesh: OnceLock::new() });
            in_use.push(Arc::downgrade(&soft_mesh));
            soft_mesh
        })
    }

    pub fn cooked(&self) -> Result<&CookedMesh, CookError> {
        self.cooked_mesh.get_or_init(|| CookedMesh::new(&self.recipe)).as_ref().map_err(|error| *error)
    }

    /// The same, unless that means a wait which a window would show.
    pub fn cooked_if_quick(&self) -> Option<Result<&CookedMesh, CookError>> {
        let is_small = match &self.recipe.source {
            SoftSource::Surfaces(all) => {
                all.iter().map(|it| it.triangles.len()).sum::<usize>() <= QUICK_TRIANGLES
            }
            SoftSource::Rope { .. } => true,
        };
        (is_small || self.cooked_mesh.get().is_some()).then(|| self.cooked())
    }

    /// The drawn surfaces, in the order of the source's, on a net with its points at `positions`.
    pub fn drawn(&self, net: &Net, positions: &[Vec3]) -> Vec<MeshData> {
        self.cooked().map_or(Vec::new(), |cooked_mesh| {
            cooked_mesh.binding.drawn(&self.recipe, cooked_mesh, net, positions)
        })
    }
}

impl Recipe {
    pub fn extent(&self) -> Extent {
        let mut all = MeshData::default();
        match &self.source {
            SoftSource::Surfaces(surfaces) => {
                surfaces
                    .iter()
                    .for_each(|mesh| all.append_bare(mesh, &glam::Affine3A::from_mat3(self.stretch)));
            }
            &SoftSource::Rope { length, radius, .. } => {
                nets::tube(&mut all, &nets::line(length * self.stretch.x_axis.length(), 1), radius);
            }
        }
        let area = (0..all.triangles.len()).map(|triangle| area_of(all.corners(triangle))).sum::<f32>();
        let length = Bounds::of(all.positions.iter().copied()).size().max_element().max(0.0);
        let volume = volume_of(&all.triangles, |point| all.positions[point as usize]).abs();
        // A sheet counts as a slab a hundredth as thick as it is long.
        Extent { length, area, volume: volume.max(area * length * 0.01) }
    }

    /// A spacing that gives a cage which runs in real time, in metres.
    pub fn suggested_spacing(&self) -> f32 {
        crate::parts::two_figures((self.extent().area / CAGE_POINTS).sqrt().clamp(1e-4, 1e5))
    }
}

fn area_of([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).length() * 0.5
}

impl CookedMesh {
    fn new(recipe: &Recipe) -> Result<Self, CookError> {
        let settings = &recipe.settings;
        let (mut topology, mut binding) = shape(recipe)?;
        let keys = keys(recipe, &topology);
        let (marks, lost) = keys.read(&settings.edits);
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
        Ok(Self {
            start: start(&net, &marks),
            leak: topology::leak_of(&net.triangles, &rest),
            radius: radius.max(settings.thickness),
            net: Arc::new(net),
            marks,
            lost,
            keys,
            binding,
        })
    }

    /// The edits that give this mesh other marks.
    pub fn edits_for(&self, marks: &SoftMarks) -> SoftEdits {
        self.keys.write(marks, &self.lost)
    }

    /// Its edits, without those that match no point.
    pub fn matching_edits(&self) -> SoftEdits {
        self.keys.write(&self.marks, &SoftEdits::default())
    }

    /// How many edits match no point.
    pub fn lost_edits(&self) -> usize {
        let SoftEdits { pins, stiffness, mass, moved, added, cut, lengths, .. } = &self.lost;
        let painted = stiffness.rows().len() + mass.rows().len() + moved.rows().len();
        let sticks = added.rows().len() + cut.rows().len() + lengths.rows().len();
        pins.iter().map(|group| group.points.rows().len()).sum::<usize>() + painted + sticks
    }
}

fn shape(recipe: &Recipe) -> Result<(Topology, RenderBinding), CookError> {
    let surfaces = match &recipe.source {
        SoftSource::Surfaces(surfaces) => surfaces,
        &SoftSource::Rope { length, radius, segments } => {
            let cords = (0..segments).map(|at| [at, at + 1]).collect();
            return Ok((
                Topology { points: nets::line(length, segments), cords, ..Topology::default() },
                RenderBinding::Tube(radius),
            ));
        }
    };
    let welded = topology::weld(surfaces, recipe.stretch);
    if welded.topology.triangles.is_empty() {
        return Err(CookError::Empty);
    }
    let (topology, binding) = match &recipe.settings.cage {
        None => (welded.topology, RenderBinding::Own(welded.faces)),
        Some(cage) => {
            let (topology, cage_weights) = cage::coarsen(&welded.topology, recipe.stretch, cage.spacing)
                .ok_or(CookError::CageTooCoarse)?;
            let bind_positions = topology.points.iter().map(|&point| recipe.stretch * point).collect();
            (topology, RenderBinding::Caged { cage_weights, bind_positions, point_of: welded.point_of })
        }
    };
    if topology.points.len() > MAX_POINTS {
        Err(CookError::TooDense(topology.points.len()))
    } else {
        Ok((topology, binding))
    }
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

/// A point that a kept pose does not know goes with the nearest one that it does.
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
