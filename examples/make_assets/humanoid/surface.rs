//! Smooth skinned surfaces, lofted through rings.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};
use std::ops::{Add, Mul, Sub};

use glam::{Vec3, Vec4, vec3};
use rigyard::geometry::MeshData;

use super::skeleton::Bone;
use crate::glb::{Finish, Glb, Hold, MaterialId, SkinnedSurface};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Coat {
    Skin,
    Lips,
    Hair,
    White,
    Dark,
    Tunic,
    Linen,
    Leggings,
    Leather,
    Gold,
    Cape,
}

/// One for each coat.
pub fn materials(glb: &mut Glb) -> Vec<MaterialId> {
    let coats = [
        ("Skin", 0xeab48f, 0.0, 0.7, false),
        ("Lips", 0xb85a52, 0.0, 0.5, false),
        ("Hair", 0x7c3519, 0.0, 0.5, false),
        ("White", 0xfbf8f0, 0.0, 0.3, false),
        ("Dark", 0x241b1c, 0.0, 0.6, false),
        ("Tunic", 0x1d8a84, 0.0, 0.85, true),
        ("Linen", 0xefe4cb, 0.0, 0.9, true),
        ("Leggings", 0x343c52, 0.0, 0.85, false),
        ("Leather", 0x7d4f2e, 0.0, 0.55, false),
        ("Gold", 0xf0b23e, 0.3, 0.4, true),
        ("Cape", 0xc23d33, 0.0, 0.9, true),
    ];
    let material = |(name, colour, metallic, roughness, is_sheet)| {
        let material = glb.finish(name, Finish { colour, metallic, roughness });
        if is_sheet {
            glb.show_both_sides(material);
        }
        material
    };
    coats.into_iter().map(material).collect()
}

pub fn smoothstep(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// A Catmull-Rom curve, which passes key `n` at `n`.
pub fn curve<T>(keys: &[T], at: f32) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    let index = (at as usize).min(keys.len() - 2);
    let (t, b, c) = (at - index as f32, keys[index], keys[index + 1]);
    let from = if index == 0 { c - b } else { (c - keys[index - 1]) * 0.5 };
    let to = keys.get(index + 2).map_or(c - b, |&d| (d - b) * 0.5);
    b + (c - b) * (t * t * (3.0 - 2.0 * t)) + from * (t * (1.0 - t) * (1.0 - t)) - to * (t * t * (1.0 - t))
}

#[derive(Clone)]
pub struct Weights(Vec<(Bone, f32)>);

impl From<Bone> for Weights {
    fn from(bone: Bone) -> Self {
        Self(vec![(bone, 1.0)])
    }
}

impl Weights {
    /// Gives a share of the whole to another.
    pub fn toward(mut self, other: impl Into<Weights>, share: f32) -> Self {
        self.0.iter_mut().for_each(|(_, weight)| *weight *= 1.0 - share);
        for (bone, weight) in other.into().0 {
            match self.0.iter_mut().find(|it| it.0 == bone) {
                Some(known) => known.1 += weight * share,
                None => self.0.push((bone, weight * share)),
            }
        }
        self
    }

    /// The four greatest, in 256ths so that they sum to exactly 1.
    fn hold(mut self) -> Hold {
        self.0.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.0.truncate(4);
        let sum: f32 = self.0.iter().map(|it| it.1).sum();
        let (mut joints, mut weights) = ([0; 4], [0.0; 4]);
        for (nth, (bone, weight)) in self.0.into_iter().enumerate() {
            weights[nth] = (weight / sum * 256.0).round() / 256.0;
            joints[nth] = if weights[nth] > 0.0 { bone as u8 } else { 0 };
        }
        weights[0] += 1.0 - weights.iter().sum::<f32>();
        (joints, weights)
    }
}

/// Rows of points, with the coat of the band that follows each.
pub struct Grid {
    rows: Vec<(Vec<Vec3>, Coat)>,
    is_tube: bool,
}

/// A ring's height, its centre's depth, half its width and half its depth; and the coat up to the next.
pub type Ring = ([f32; 4], Coat);

impl Grid {
    /// From `point(row, angle)`.
    pub fn tube(rows: usize, sides: usize, point: impl Fn(usize, f32) -> (Vec3, Coat)) -> Self {
        let ring = |row| (0..sides).map(|side| point(row, TAU * side as f32 / sides as f32).0).collect();
        Self { rows: (0..rows).map(|row| (ring(row), point(row, 0.0).1)).collect(), is_tube: true }
    }

    /// From `point(down, across)`, each from 0 to 1.
    pub fn sheet(coat: Coat, [rows, columns]: [usize; 2], point: impl Fn(f32, f32) -> Vec3) -> Self {
        let share = |nth: usize, of: usize| nth as f32 / (of - 1) as f32;
        let row = |row| (0..columns).map(|column| point(share(row, rows), share(column, columns))).collect();
        Self { rows: (0..rows).map(|nth| (row(nth), coat)).collect(), is_tube: false }
    }

    /// Ellipses round the Y axis. Long bands get more rings, on a curve through those given.
    pub fn loft(sides: usize, rings: &[Ring]) -> Self {
        const LONGEST_BAND: f32 = 0.036;
        let keys: Vec<_> = rings.iter().map(|ring| Vec4::from(ring.0)).collect();
        let mut rows = Vec::new();
        for (nth, pair) in keys.windows(2).enumerate() {
            let bands = ((pair[1].x - pair[0].x).abs() / LONGEST_BAND).ceil().max(1.0);
            let ring = |band| (curve(&keys, nth as f32 + band as f32 / bands), rings[nth].1);
            rows.extend((0..bands as usize).map(ring));
        }
        rows.push((keys[keys.len() - 1], rings[keys.len() - 1].1));
        Self::tube(rows.len(), sides, |row, angle| {
            let ([y, z, wide, deep], coat) = (rows[row].0.to_array(), rows[row].1);
            (vec3(angle.sin() * wide, y, z + angle.cos() * deep), coat)
        })
    }

    /// Its poles are on the Z axis.
    pub fn egg(coat: Coat, [rings, sides]: [usize; 2], centre: Vec3, radii: Vec3) -> Self {
        Self::tube(rings + 1, sides, |row, angle| {
            let (girth, z) = (PI * row as f32 / rings as f32).sin_cos();
            let girth = if row == rings { 0.0 } else { girth };
            (centre + radii * vec3(angle.cos() * girth, angle.sin() * girth, z), coat)
        })
    }

    /// A closed strand through points with their radii, squashed by `flatten` toward `flat`.
    pub fn strand(coat: Coat, [bands, sides]: [usize; 2], keys: &[Vec4], flat: Vec3, flatten: f32) -> Self {
        Self::tube(bands + 3, sides, |row, angle| {
            let band = row.clamp(1, bands + 1) - 1;
            let at = (keys.len() - 1) as f32 * band as f32 / bands as f32;
            let key = curve(keys, at);
            let onward = (curve(keys, at + 0.01) - key).truncate().normalize();
            let across = onward.cross(flat).normalize();
            let out = match row as isize - band as isize - 1 {
                0 => across * angle.cos() + onward.cross(across) * angle.sin() * flatten,
                end => onward * end as f32 * 0.6,
            };
            (key.truncate() + out * key.w, coat)
        })
    }

    pub fn map(mut self, to: impl Fn(Vec3) -> Vec3) -> Self {
        self.rows.iter_mut().flat_map(|row| &mut row.0).for_each(|point| *point = to(*point));
        self
    }

    /// Its points and its outward triangles. A ring of no size is one point.
    fn mesh(&self) -> (Vec<Vec3>, Vec<([usize; 3], Coat)>) {
        let points: Vec<_> = self.rows.iter().flat_map(|row| row.0.iter().copied()).collect();
        let columns = self.rows[0].0.len();
        let index = |row: usize, column: usize| {
            let ring = &self.rows[row].0;
            row * columns + if ring[0].distance(ring[columns / 2]) < 1e-6 { 0 } else { column % columns }
        };
        let mut triangles = Vec::new();
        for row in 0..self.rows.len() - 1 {
            for column in 0..columns - usize::from(!self.is_tube) {
                let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(r, c)| index(row + r, column + c));
                // The diagonals of the two halves mirror each other.
                let pair = if column < columns / 2 { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
                let whole = pair.into_iter().filter(|[a, b, c]| a != b && b != c && a != c);
                triangles.extend(whole.map(|corners| (corners, self.rows[row].1)));
            }
        }
        let centre = points.iter().sum::<Vec3>() / points.len() as f32;
        let volume = |corners: [usize; 3]| {
            let [a, b, c] = corners.map(|corner| points[corner] - centre);
            a.cross(b).dot(c)
        };
        if triangles.iter().map(|it| volume(it.0)).sum::<f32>() < 0.0 {
            triangles.iter_mut().for_each(|it| it.0.reverse());
        }
        (points, triangles)
    }
}

/// One surface for each coat.
pub struct Surfaces(Vec<SkinnedSurface>);

impl Surfaces {
    pub fn new(materials: &[MaterialId]) -> Self {
        let bare = |&material| SkinnedSurface { material, mesh: MeshData::default(), holds: Vec::new() };
        Self(materials.iter().map(bare).collect())
    }

    pub fn add(&mut self, grid: Grid, weights: impl Fn(Vec3) -> Weights) {
        let (points, triangles) = grid.mesh();
        let mut normals = vec![Vec3::ZERO; points.len()];
        for &([a, b, c], _) in &triangles {
            for [at, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
                let (u, v) = (points[next] - points[at], points[last] - points[at]);
                normals[at] += u.cross(v).normalize_or_zero() * u.angle_between(v);
            }
        }
        let mut vertices = HashMap::new();
        for (corners, coat) in triangles {
            let SkinnedSurface { mesh, holds, .. } = &mut self.0[coat as usize];
            let triangle = corners.map(|corner| {
                *vertices.entry((corner, coat)).or_insert_with(|| {
                    mesh.positions.push(points[corner]);
                    mesh.normals.push(normals[corner].normalize());
                    holds.push(weights(points[corner]).hold());
                    holds.len() as u32 - 1
                })
            });
            mesh.triangles.push(triangle);
        }
    }

    /// Adds what was modelled on the left to the side that `x` is the sign of. Weights go by the left's points.
    pub fn add_on_side(&mut self, x: f32, grid: Grid, weights: impl Fn(Vec3) -> Weights) {
        let mirror = vec3(x, 1.0, 1.0);
        self.add(grid.map(|point| point * mirror), |point| weights(point * mirror));
    }

    pub fn finish(self) -> Vec<SkinnedSurface> {
        self.0.into_iter().filter(|surface| !surface.holds.is_empty()).collect()
    }
}
