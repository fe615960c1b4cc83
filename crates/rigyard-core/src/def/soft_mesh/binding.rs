//! Binds the drawn mesh to a net, and deforms it as the net moves and tears.

use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::cage::CageWeights;
use super::net::{Net, sides};
use super::recipe::{Recipe, area_of};
use super::topology::RenderFace;
use crate::geometry::{Mesh, MeshData, nets};

/// Vertices of one point are shaded as one if their normals agreed to this cosine. So a texture's
/// seam stays unseen, and a hard edge stays hard.
const SMOOTH_COSINE: f32 = 0.98;
/// The weight of a face's normal in a cage point's frame, against the neighbours' positions. It decides
/// only the direction that the neighbours leave open.
const TURN_WEIGHT: f32 = 0.02;

pub(crate) enum RenderBinding {
    /// The mesh is the net. There is a face for each of the net's triangles.
    Own(Vec<RenderFace>),
    Caged {
        /// For each welded point of the mesh.
        cage_weights: Vec<CageWeights>,
        /// Where the cage's points were when the mesh was tied to them.
        bind_positions: Vec<Vec3>,
        point_of: Vec<Vec<Option<u32>>>,
    },
    /// A tube of this radius round a rope.
    Tube(f32),
}

/// A soft body's drawn surfaces, with the working memory that makes them. Drawing a body into the same one
/// again allocates only if a tear has added vertices.
#[derive(Clone, Debug, Default)]
pub struct DrawnSurfaces {
    /// In the order of the source's.
    pub surfaces: Vec<MeshData>,
    vertices: VertexScratch,
    /// For each cage point, its deformation gradient, and the spread of its neighbours.
    frames: Vec<(Mat3, Mat3)>,
    /// The points that are being drawn through: a caged mesh's welded points, or one run of a rope.
    places: Vec<Vec3>,
}

#[derive(Clone, Debug, Default)]
struct VertexScratch {
    made: Vec<DrawnVertex>,
    /// For each vertex of the source, and for each point, the last drawn vertex that was made of it.
    newest_of_vertex: Vec<Option<u32>>,
    newest_of_point: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Debug)]
struct DrawnVertex {
    vertex: u32,
    point: u32,
    /// The one made before it of the same source vertex, and of the same point.
    earlier_of_vertex: Option<u32>,
    earlier_of_point: Option<u32>,
    /// The sum of its faces' normals, weighted by their areas.
    normal_sum: Vec3,
}

fn refill<T: Clone>(list: &mut Vec<T>, length: usize, value: T) {
    list.clear();
    list.resize(length, value);
}

impl RenderBinding {
    pub(crate) fn keep_faces(&mut self, mut kept: impl Iterator<Item = bool>) {
        if let Self::Own(faces) = self {
            faces.retain(|_| kept.next().unwrap_or(true));
        }
    }

    /// `parted` says whether the net has been cut or torn.
    pub(super) fn draw(
        &self,
        (recipe, sources): (&Recipe, &[Arc<Mesh>]),
        net: &Net,
        positions: &[Vec3],
        parted: bool,
        out: &mut DrawnSurfaces,
    ) {
        let DrawnSurfaces { surfaces, vertices, frames, places } = out;
        surfaces.resize_with(if let Self::Tube(_) = self { 1 } else { sources.len() }, MeshData::default);
        surfaces.iter_mut().for_each(MeshData::clear);
        match self {
            Self::Tube(radius) => {
                for run in net.cords.chunk_by(|a, b| a[1] == b[0]) {
                    places.clear();
                    places.extend(
                        [run[0][0]]
                            .into_iter()
                            .chain(run.iter().map(|cord| cord[1]))
                            .map(|point| positions[point as usize]),
                    );
                    nets::tube(&mut surfaces[0], places, *radius);
                }
            }
            Self::Own(faces) => {
                for ((mesh, data), index) in sources.iter().zip(surfaces).zip(0..) {
                    let own = faces.iter().zip(&net.triangles).filter(|(face, _)| face.surface == index);
                    vertices.draw(
                        mesh,
                        own.map(|(face, &corners)| (face.vertices, corners)),
                        positions,
                        data,
                    );
                }
            }
            Self::Caged { cage_weights, bind_positions, point_of } => {
                fit_frames(net, bind_positions, positions, frames);
                let most = recipe.settings.tearing.as_ref().map_or(2.0, |it| 1.5 + it.strain * 2.0);
                let mirrored = recipe.stretch.determinant() < 0.0;
                refill(places, cage_weights.len(), Vec3::ZERO);
                for ((mesh, point_of), data) in sources.iter().zip(point_of).zip(surfaces) {
                    let rest = |vertex: u32| recipe.stretch * mesh.positions[vertex as usize];
                    let point = |vertex: u32| point_of[vertex as usize].unwrap_or_default();
                    for vertex in (0..point_of.len() as u32).filter(|&at| point_of[at as usize].is_some()) {
                        let carried = |&(cage_point, weight): &(u32, f32)| {
                            let cage_point = cage_point as usize;
                            (positions[cage_point]
                                + frames[cage_point].0 * (rest(vertex) - bind_positions[cage_point]))
                                * weight
                        };
                        places[point(vertex) as usize] =
                            cage_weights[point(vertex) as usize].iter().map(carried).sum();
                    }
                    // Faces that span a rip in the cage are pulled long, and are left out.
                    let holds = |[a, b]: [u32; 2]| {
                        places[point(a) as usize].distance(places[point(b) as usize])
                            <= rest(a).distance(rest(b)) * most
                    };
                    let whole =
                        mesh.triangles.iter().filter(|it| !parted || sides(**it).into_iter().all(holds));
                    let wound = whole.map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
                    vertices.draw(mesh, wound.map(|corners| (corners, corners.map(point))), places, data);
                }
            }
        }
    }
}

impl VertexScratch {
    /// Fills an empty `data` with a mesh's faces, each given as its vertices and their points. A vertex whose
    /// faces have gone to different points is copied.
    fn draw(
        &mut self,
        mesh: &Mesh,
        faces: impl Iterator<Item = ([u32; 3], [u32; 3])>,
        positions: &[Vec3],
        data: &mut MeshData,
    ) {
        self.made.clear();
        refill(&mut self.newest_of_vertex, mesh.positions.len(), None);
        refill(&mut self.newest_of_point, positions.len(), None);
        data.triangles.extend(
            faces.map(|(vertices, points)| [0, 1, 2].map(|at| self.vertex(vertices[at], points[at]))),
        );
        data.positions.extend(self.made.iter().map(|it| positions[it.point as usize]));
        self.copy(&mesh.uvs, &mut data.uvs);
        self.copy(&mesh.glow_uvs, &mut data.glow_uvs);
        self.copy(&mesh.colours, &mut data.colours);
        if !mesh.normals.is_empty() {
            self.shade(mesh, data);
        }
    }

    fn vertex(&mut self, vertex: u32, point: u32) -> u32 {
        let mut copies = std::iter::successors(self.newest_of_vertex[vertex as usize], |&copy| {
            self.made[copy as usize].earlier_of_vertex
        });
        copies.find(|&copy| self.made[copy as usize].point == point).unwrap_or_else(|| {
            let new = self.made.len() as u32;
            let earlier_of_vertex = self.newest_of_vertex[vertex as usize].replace(new);
            let earlier_of_point = self.newest_of_point[point as usize].replace(new);
            self.made.push(DrawnVertex {
                vertex,
                point,
                earlier_of_vertex,
                earlier_of_point,
                normal_sum: Vec3::ZERO,
            });
            new
        })
    }

    fn copy<T: Copy>(&self, from: &[T], to: &mut Vec<T>) {
        to.extend(self.made.iter().filter_map(|it| from.get(it.vertex as usize)));
    }

    fn shade(&mut self, mesh: &Mesh, data: &mut MeshData) {
        for (index, corners) in data.triangles.iter().enumerate() {
            let [a, b, c] = data.corners(index);
            corners.iter().for_each(|&corner| self.made[corner as usize].normal_sum += (b - a).cross(c - a));
        }
        let normal = |own: &DrawnVertex| {
            let made = |index: Option<u32>| index.map(|index| &self.made[index as usize]);
            let fellows = std::iter::successors(made(self.newest_of_point[own.point as usize]), |it| {
                made(it.earlier_of_point)
            });
            let is_smooth = |it: &&DrawnVertex| {
                it.vertex == own.vertex
                    || mesh.normals[it.vertex as usize].dot(mesh.normals[own.vertex as usize]) > SMOOTH_COSINE
            };
            fellows.filter(is_smooth).map(|it| it.normal_sum).sum::<Vec3>().normalize_or(Vec3::Y)
        };
        data.normals.extend(self.made.iter().map(normal));
    }
}

/// For each point of a cage, the deformation gradient: the least-squares map of its neighbours from their
/// bind positions to their present ones.
fn fit_frames(net: &Net, bind_positions: &[Vec3], positions: &[Vec3], sums: &mut Vec<(Mat3, Mat3)>) {
    let outer = |a: Vec3, b: Vec3| Mat3::from_cols(a * b.x, a * b.y, a * b.z);
    let axes = |[a, b, c]: [Vec3; 3]| {
        let (along, normal) = ((b - a).normalize_or_zero(), (b - a).cross(c - a).normalize_or_zero());
        Mat3::from_cols(along, normal.cross(along), normal)
    };
    refill(sums, positions.len(), (Mat3::ZERO, Mat3::ZERO));
    for corners in &net.triangles {
        let was = corners.map(|corner| bind_positions[net.points[corner as usize].source as usize]);
        let now = corners.map(|corner| positions[corner as usize]);
        let (before, weight) = (axes(was), area_of(was) * TURN_WEIGHT);
        let mut sum = (axes(now) * before.transpose() * weight, before * before.transpose() * weight);
        for [a, b] in sides([0, 1, 2]).map(|side| side.map(|corner| corner as usize)) {
            let side = was[b] - was[a];
            sum = (sum.0 + outer(now[b] - now[a], side), sum.1 + outer(side, side));
        }
        for &corner in corners {
            let all = &mut sums[corner as usize];
            *all = (all.0 + sum.0, all.1 + sum.1);
        }
    }
    let frame = |(moved, spread): (Mat3, Mat3)| {
        let scale = 1.0 / (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z);
        Some(moved * scale * (spread * scale).inverse()).filter(Mat3::is_finite).unwrap_or(Mat3::IDENTITY)
    };
    sums.iter_mut().for_each(|sum| sum.0 = frame(*sum));
}
