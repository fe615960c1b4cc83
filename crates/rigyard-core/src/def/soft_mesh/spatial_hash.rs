//! A spatial hash, which finds the point that is near a position.

use std::collections::HashMap;

use glam::{IVec3, Vec3};

/// A cell is this many times the reach, so that most searches look in few.
const CELL_REACHES: f32 = 4.0;

pub(crate) struct SpatialHash {
    reach: f32,
    /// The newest point of each cell.
    newest: HashMap<IVec3, u32>,
    /// For each point, the one before it in its cell.
    older: Vec<Option<u32>>,
    pub points: Vec<Vec3>,
}

impl SpatialHash {
    pub(super) fn new(reach: f32) -> Self {
        Self { reach: reach.max(1e-20), newest: HashMap::new(), older: Vec::new(), points: Vec::new() }
    }

    fn cell(&self, place: Vec3) -> IVec3 {
        (place / (self.reach * CELL_REACHES) + 0.5).floor().as_ivec3()
    }

    pub(super) fn add(&mut self, place: Vec3) -> u32 {
        let index = self.points.len() as u32;
        self.older.push(self.newest.insert(self.cell(place), index));
        self.points.push(place);
        index
    }

    /// The nearest point within reach.
    pub(super) fn find(&self, place: Vec3) -> Option<u32> {
        let (low, high) = (self.cell(place - self.reach), self.cell(place + self.reach));
        let (mut least, mut found) = (self.reach * self.reach, None);
        for x in low.x..=high.x {
            for (y, z) in (low.y..=high.y).flat_map(|y| (low.z..=high.z).map(move |z| (y, z))) {
                let mut next = self.newest.get(&IVec3::new(x, y, z)).copied();
                while let Some(point) = next {
                    let squared = self.points[point as usize].distance_squared(place);
                    if squared <= least {
                        (least, found) = (squared, next);
                    }
                    next = self.older[point as usize];
                }
            }
        }
        found
    }
}
