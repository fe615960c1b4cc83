//! Binds the drawn mesh to a net, and deforms it as the net moves and tears.

use glam::{Mat3, Vec3};

use super::cage::CageWeights;
use super::net::{Adjacency, Net, sides};
use super::recipe::{Recipe, SoftSource, area_of};
use super::topology::RenderFace;
use crate::geometry::{Mesh, MeshData, nets};

/// Vertices of one point are shaded as one if their normals agreed to this cosine. So a texture's
/// seam stays unseen, and a hard edge stays hard.
const SMOOTH_COSINE: f32 = 0.98;
/// The weight of a face's normal in a cage point's frame, against the neighbours' positions. It decides
/// only the direction that the neighbours leave open.
const TURN_WEIGHT: f32 = 0.02;

pub enum RenderBinding {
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

impl RenderBinding {
    pub fn keep_faces(&mut self, mut kept: impl Iterator<Item = bool>) {
        if let Self::Own(faces) = self {
            faces.retain(|_| kept.next().unwrap_or(true));
        }
    }

    /// `parted` says whether the net has been cut or torn.
    pub fn drawn(&self, recipe: &Recipe, net: &Net, positions: &[Vec3], parted: bool) -> Vec<MeshData> {
        let surfaces = if let SoftSource::Surfaces(surfaces) = &recipe.source { &surfaces[..] } else { &[] };
        match self {
            Self::Tube(radius) => vec![tubes(net, positions, *radius)],
            Self::Own(faces) => {
                let surface = |(mesh, index): (&std::sync::Arc<Mesh>, u32)| {
                    let own = faces.iter().zip(&net.triangles).filter(|(face, _)| face.surface == index);
                    render_mesh(mesh, own.map(|(face, &corners)| (face.vertices, corners)), positions)
                };
                surfaces.iter().zip(0..).map(surface).collect()
            }
            Self::Caged { cage_weights, bind_positions, point_of } => {
                let frames = frames(net, bind_positions, positions);
                let most = recipe.settings.tearing.as_ref().map_or(2.0, |it| 1.5 + it.strain * 2.0);
                let mirrored = recipe.stretch.determinant() < 0.0;
                let mut places = vec![Vec3::ZERO; cage_weights.len()];
                let surface = |(mesh, point_of): (&std::sync::Arc<Mesh>, &Vec<Option<u32>>)| {
                    let rest = |vertex: u32| recipe.stretch * mesh.positions[vertex as usize];
                    let point = |vertex: u32| point_of[vertex as usize].unwrap_or_default();
                    for vertex in (0..point_of.len() as u32).filter(|&at| point_of[at as usize].is_some()) {
                        let carried = |&(cage_point, weight): &(u32, f32)| {
                            let cage_point = cage_point as usize;
                            (positions[cage_point]
                                + frames[cage_point] * (rest(vertex) - bind_positions[cage_point]))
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
                    render_mesh(mesh, wound.map(|vertices| (vertices, vertices.map(point))), &places)
                };
                surfaces.iter().zip(point_of).map(surface).collect()
            }
        }
    }
}

fn tubes(net: &Net, positions: &[Vec3], radius: f32) -> MeshData {
    let mut mesh = MeshData::default();
    for run in net.cords.chunk_by(|a, b| a[1] == b[0]) {
        let points = [run[0][0]].into_iter().chain(run.iter().map(|cord| cord[1]));
        nets::tube(&mut mesh, &points.map(|point| positions[point as usize]).collect::<Vec<_>>(), radius);
    }
    mesh
}

/// A mesh's faces, each given as its vertices and their points. A vertex whose faces have gone to
/// different points is copied.
fn render_mesh(
    mesh: &Mesh,
    faces: impl Iterator<Item = ([u32; 3], [u32; 3])>,
    positions: &[Vec3],
) -> MeshData {
    let mut triangles = Vec::with_capacity(mesh.triangles.len());
    // Each vertex of the result: the mesh's vertex, its point, and the copy of that vertex before it.
    let mut made: Vec<(u32, u32, Option<u32>)> = Vec::with_capacity(mesh.positions.len());
    let mut newest: Vec<Option<u32>> = vec![None; mesh.positions.len()];
    for (vertices, points) in faces {
        triangles.push([0, 1, 2].map(|corner| {
            let (vertex, point) = (vertices[corner], points[corner]);
            let mut copies = std::iter::successors(newest[vertex as usize], |&copy| made[copy as usize].2);
            copies.find(|&copy| made[copy as usize].1 == point).unwrap_or_else(|| {
                made.push((vertex, point, newest[vertex as usize].replace(made.len() as u32)));
                made.len() as u32 - 1
            })
        }));
    }
    fn copied<T: Copy>(values: &[T], made: &[(u32, u32, Option<u32>)]) -> Vec<T> {
        made.iter().filter_map(|&(vertex, ..)| values.get(vertex as usize).copied()).collect()
    }
    let mut data = MeshData {
        positions: made.iter().map(|&(_, point, _)| positions[point as usize]).collect(),
        normals: Vec::new(),
        uvs: copied(&mesh.uvs, &made),
        glow_uvs: copied(&mesh.glow_uvs, &made),
        colours: copied(&mesh.colours, &made),
        triangles,
    };
    if mesh.normals.is_empty() {
        return data;
    }
    let mut sums = vec![Vec3::ZERO; made.len()];
    for (index, corners) in data.triangles.iter().enumerate() {
        let [a, b, c] = data.corners(index);
        let normal = (b - a).cross(c - a);
        corners.iter().for_each(|&corner| sums[corner as usize] += normal);
    }
    let fellows = Adjacency::members(positions.len(), made.iter().map(|&(_, point, _)| [point]));
    let normal = |&(vertex, point, _): &(u32, u32, Option<u32>)| {
        let smooth = |fellow: &&u32| {
            let other = made[**fellow as usize].0;
            other == vertex || mesh.normals[other as usize].dot(mesh.normals[vertex as usize]) > SMOOTH_COSINE
        };
        let sum: Vec3 = fellows.of(point).iter().filter(smooth).map(|&fellow| sums[fellow as usize]).sum();
        sum.normalize_or(Vec3::Y)
    };
    data.normals = made.iter().map(normal).collect();
    data
}

/// For each point of a cage, the deformation gradient: the least-squares map of its neighbours from their
/// bind positions to their present ones.
fn frames(net: &Net, bind_positions: &[Vec3], positions: &[Vec3]) -> Vec<Mat3> {
    let outer = |a: Vec3, b: Vec3| Mat3::from_cols(a * b.x, a * b.y, a * b.z);
    let axes = |[a, b, c]: [Vec3; 3]| {
        let (along, normal) = ((b - a).normalize_or_zero(), (b - a).cross(c - a).normalize_or_zero());
        Mat3::from_cols(along, normal.cross(along), normal)
    };
    let mut sums = vec![(Mat3::ZERO, Mat3::ZERO); positions.len()];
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
    sums.into_iter().map(frame).collect()
}
