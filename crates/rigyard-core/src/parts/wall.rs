//! A blockout wall with doorways and windows.

use glam::{Vec2, Vec3, vec2};

use super::field::{Field, Setting, Slot, Visitor};
use crate::geometry::{Bounds, MeshData};

/// Less wall than this many metres beside an opening is none.
const SLIVER: f32 = 1e-4;

settings! {
    pub struct Wall {
        /// Full length, height and thickness.
        size: Vec3 = Vec3::new(4.0, 3.0, 0.25) => SIZE,
        /// Its doorways and windows.
        openings: Vec<Opening> = Vec::new(),
    }

    #[derive(Copy)]
    pub struct Opening {
        /// From the middle of the wall to the middle of the opening.
        along: f32 = 0.0 => POSITION,
        /// From the foot of the wall up to the opening: zero for a doorway.
        sill: f32 = 0.0 => DISTANCE,
        /// From side to side. A character needs twice its radius, and a little more.
        width: f32 = 1.0 => SIZE,
        /// From its sill to its top.
        height: f32 = 2.25 => SIZE,
    }
}

/// Each shows as a switch with its fields, and one that is switched off leaves the list.
impl Setting for Vec<Opening> {
    fn visit(&mut self, list: &Field, visitor: &mut Visitor) {
        let mut names = Wall::OPENING_NAMES.into_iter();
        self.retain_mut(|opening| {
            let name = names.next().unwrap_or("opening");
            let (field, mut is_kept) = (Field { name, help: "Switch it off to wall it up.", ..*list }, true);
            visitor(&field, Slot::Flag(&mut is_kept));
            opening.visit(&field, visitor);
            is_kept
        });
    }
}

impl Wall {
    pub const MAX_OPENINGS: usize = 16;
    const OPENING_NAMES: [&str; Self::MAX_OPENINGS] = [
        "opening_1",
        "opening_2",
        "opening_3",
        "opening_4",
        "opening_5",
        "opening_6",
        "opening_7",
        "opening_8",
        "opening_9",
        "opening_10",
        "opening_11",
        "opening_12",
        "opening_13",
        "opening_14",
        "opening_15",
        "opening_16",
    ];

    /// The lower left and upper right corners of an opening, from the wall's centre.
    pub fn corners_of(&self, opening: &Opening) -> [Vec2; 2] {
        let low = vec2(opening.along - opening.width * 0.5, opening.sill - self.size.y * 0.5);
        [low, low + vec2(opening.width, opening.height)]
    }

    /// Where its face is ruled, along X and along Y, by the sides of its openings.
    fn rulings(&self) -> [Vec<f32>; 2] {
        [0, 1].map(|axis| {
            let half = self.size[axis] * 0.5;
            let sides = self.openings.iter().flat_map(|it| self.corners_of(it)).map(|corner| corner[axis]);
            let mut lines: Vec<_> = sides.filter(|at| at.abs() < half - SLIVER).collect();
            lines.sort_by(f32::total_cmp);
            lines.dedup_by(|a, b| *a - *b < SLIVER);
            [&[-half], &lines[..], &[half]].concat()
        })
    }

    fn is_solid(&self, [across, up]: &[Vec<f32>; 2], column: usize, row: usize) -> bool {
        let middle = |lines: &[f32], at: usize| Some(lines.get(at)?.midpoint(*lines.get(at + 1)?));
        let Some((x, y)) = middle(across, column).zip(middle(up, row)) else { return false };
        let mut holes = self.openings.iter().map(|it| self.corners_of(it));
        !holes.any(|[low, high]| vec2(x, y).cmpgt(low).all() && vec2(x, y).cmplt(high).all())
    }

    fn cell(&self, [across, up]: &[Vec<f32>; 2], column: usize, rows: std::ops::Range<usize>) -> Bounds {
        let half = self.size.z * 0.5;
        Bounds {
            min: Vec3::new(across[column], up[rows.start], -half),
            max: Vec3::new(across[column + 1], up[rows.end], half),
        }
    }

    /// Its piers, sills and lintels.
    pub fn boxes(&self) -> Vec<Bounds> {
        let (rulings, mut boxes) = (self.rulings(), Vec::new());
        for column in 0..rulings[0].len() - 1 {
            let solid: Vec<_> =
                (0..rulings[1].len()).filter(|&row| self.is_solid(&rulings, column, row)).collect();
            let runs = solid.chunk_by(|below, above| below + 1 == *above);
            boxes.extend(runs.map(|run| self.cell(&rulings, column, run[0]..run[0] + run.len())));
        }
        boxes
    }

    pub fn mesh(&self) -> MeshData {
        let (rulings, mut mesh) = (self.rulings(), MeshData::default());
        let cells =
            (0..rulings[0].len()).flat_map(|column| (0..rulings[1].len()).map(move |row| (column, row)));
        for (column, row) in cells.filter(|&(column, row)| self.is_solid(&rulings, column, row)) {
            let corners = self.cell(&rulings, column, row..row + 1).corners();
            let is_open = |column: Option<usize>, row: Option<usize>| {
                !column.zip(row).is_some_and(|(column, row)| self.is_solid(&rulings, column, row))
            };
            let faces = [
                ([0, 4, 6, 2], is_open(column.checked_sub(1), Some(row))),
                ([1, 3, 7, 5], is_open(Some(column + 1), Some(row))),
                ([0, 1, 5, 4], is_open(Some(column), row.checked_sub(1))),
                ([2, 6, 7, 3], is_open(Some(column), Some(row + 1))),
                ([0, 2, 3, 1], true),
                ([4, 5, 7, 6], true),
            ];
            faces.into_iter().filter(|face| face.1).for_each(|face| mesh.face(&face.0.map(|at| corners[at])));
        }
        mesh
    }
}
