//! A body's edits by point index, converted to and from the file, which keys them by position.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec3, Mat3, Vec3};

use super::net::ordered;
use super::spatial_hash::SpatialHash;
use crate::geometry::{Bounds, PortableMath};
use crate::parts::{Level, ObjectId, Pins, SoftEdits, Table};

/// A key's step is the power of ten that is about this share of the mesh's size.
const GRID_SHARE: f32 = 1e-4;
/// A key finds a point of a new export within this many steps.
const MATCH_STEPS: f32 = 3.0;
/// Rest lengths and painted distances are stored in this many parts.
const LENGTH_PARTS: f32 = 1000.0;

/// Sticks are named by their ends, the lower first. Shifts are in metres, in the body's own axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SoftMarks {
    /// `None` stands for the world.
    pub pins: BTreeMap<u32, Option<ObjectId>>,
    pub stiffness: BTreeMap<u32, Level>,
    pub mass: BTreeMap<u32, Level>,
    /// The share of a worn cloth's greatest distance that a point may stray. The rest stay on the skin.
    pub distance: BTreeMap<u32, f32>,
    pub moved: BTreeMap<u32, Vec3>,
    pub added: BTreeSet<[u32; 2]>,
    pub cut: BTreeSet<[u32; 2]>,
    /// Factors on rest lengths.
    pub lengths: BTreeMap<[u32; 2], f32>,
    pub pose: BTreeMap<u32, Vec3>,
    pub watched: Option<u32>,
}

/// Where each point is in the space of the keys.
pub(crate) struct MarkKeys {
    spatial_hash: SpatialHash,
    grid: f32,
    body_from_key: Mat3,
}

impl MarkKeys {
    /// With `spacing`, the points are generated, and a key goes to the nearest within about that far.
    pub(super) fn new(places: Vec<Vec3>, body_from_key: Mat3, grid: f32, spacing: Option<f32>) -> Self {
        let size = Bounds::of(places.iter().copied()).size().max_element().max(1e-12);
        let fresh =
            || format!("1e{}", (size * GRID_SHARE).portable_log10().round()).parse().unwrap_or(GRID_SHARE);
        let grid = if grid > 0.0 { grid } else { fresh() };
        let mut spatial_hash = SpatialHash::new(spacing.unwrap_or(0.0).max(grid * MATCH_STEPS));
        places.into_iter().for_each(|place| _ = spatial_hash.add(place));
        Self { spatial_hash, grid, body_from_key }
    }

    fn point(&self, key: &[i32]) -> Option<u32> {
        self.spatial_hash.find(IVec3::from_slice(key).as_vec3() * self.grid)
    }

    fn stick(&self, key: &[i32]) -> Option<[u32; 2]> {
        Some(ordered([self.point(key)?, self.point(&key[3..])?])).filter(|[a, b]| a != b)
    }

    fn steps(&self, place: Vec3) -> [i32; 3] {
        (place / self.grid).round().as_ivec3().to_array()
    }

    fn key(&self, point: u32) -> [i32; 3] {
        self.steps(self.spatial_hash.points[point as usize])
    }

    /// The marks, and the edits that found no point.
    pub(super) fn read(&self, edits: &SoftEdits) -> (SoftMarks, SoftEdits) {
        fn split<const N: usize, T, C: FromIterator<T>>(
            table: &Table<N>,
            lost: &mut Table<N>,
            read: impl Fn(&[i32]) -> Option<T>,
        ) -> C {
            let mut missed = Vec::new();
            let found = table.rows().iter().filter_map(|row| read(row).ok_or_else(|| missed.push(*row)).ok());
            let found = found.collect();
            *lost = missed.into_iter().collect();
            found
        }
        let level = |row: &[i32]| Some((self.point(row)?, Level(row[3].clamp(-Level::MAX, Level::MAX))));
        let shift = |row: &[i32]| {
            Some((self.point(row)?, self.body_from_key * IVec3::from_slice(&row[3..]).as_vec3() * self.grid))
        };
        let length = |row: &[i32]| Some((self.stick(row)?, row[6].max(0) as f32 / LENGTH_PARTS));
        let share = |row: &[i32]| {
            let (point, place) = (self.point(row)?, IVec3::from_slice(row).as_vec3() * self.grid);
            let miss = self.spatial_hash.points[point as usize].distance_squared(place);
            Some((Reverse(miss.to_bits()), point, (row[3] as f32 / LENGTH_PARTS).clamp(0.0, 1.0)))
        };
        let mut lost = edits.clone();
        // Of the rows that a coarser net finds near one point, the nearest comes last, and so counts.
        let mut shares: Vec<_> = split(&edits.distance, &mut lost.distance, share);
        shares.sort_by_key(|&(miss, ..)| miss);
        let mut pins = BTreeMap::new();
        for (group, lost) in edits.pins.iter().zip(&mut lost.pins) {
            let held: Vec<_> =
                split(&group.points, &mut lost.points, |row| Some((self.point(row)?, group.to)));
            pins.extend(held);
        }
        let watched: Vec<_> = split(&edits.watched, &mut lost.watched, |row| self.point(row));
        let marks = SoftMarks {
            pins,
            stiffness: split(&edits.stiffness, &mut lost.stiffness, level),
            mass: split(&edits.mass, &mut lost.mass, level),
            distance: shares.into_iter().map(|(_, point, share)| (point, share)).collect(),
            moved: split(&edits.moved, &mut lost.moved, shift),
            added: split(&edits.added, &mut lost.added, |row| self.stick(row)),
            cut: split(&edits.cut, &mut lost.cut, |row| self.stick(row)),
            lengths: split(&edits.lengths, &mut lost.lengths, length),
            pose: split(&edits.pose, &mut lost.pose, shift),
            watched: watched.first().copied(),
        };
        (marks, lost)
    }

    /// The edits that hold these marks. Those in `lost` are kept, since their points may come back.
    pub(super) fn write(&self, marks: &SoftMarks, lost: &SoftEdits) -> SoftEdits {
        fn table<const N: usize>(rows: impl Iterator<Item = Vec<i32>>, lost: &Table<N>) -> Table<N> {
            rows.filter_map(|row| row.try_into().ok()).chain(lost.rows().iter().copied()).collect()
        }
        let key_from_body = Some(self.body_from_key.inverse()).filter(Mat3::is_finite).unwrap_or(Mat3::ZERO);
        let level = |(&point, level): (&u32, &Level)| {
            (level.0 != 0).then(|| [&self.key(point)[..], &[level.0]].concat())
        };
        let shift = |(&point, &by): (&u32, &Vec3)| [self.key(point), self.steps(key_from_body * by)].concat();
        let share = |(&point, share): (&u32, &f32)| {
            [&self.key(point)[..], &[(share * LENGTH_PARTS).round() as i32]].concat()
        };
        let stick = |ends: &[u32; 2]| ends.map(|end| self.key(end)).concat();
        let length = |(ends, factor): (&[u32; 2], &f32)| {
            let parts = (factor * LENGTH_PARTS).round();
            (parts != LENGTH_PARTS).then(|| [stick(ends), vec![parts as i32]].concat())
        };
        let attachments: BTreeSet<_> =
            marks.pins.values().copied().chain(lost.pins.iter().map(|it| it.to)).collect();
        let group = |to| {
            let held = marks
                .pins
                .iter()
                .filter(|(_, attachment)| **attachment == to)
                .map(|(&point, _)| self.key(point));
            let lost = lost.pins.iter().filter(|it| it.to == to).flat_map(|it| it.points.rows()).copied();
            Pins { to, points: held.chain(lost).collect() }
        };
        let edits = SoftEdits {
            grid: 0.0,
            pins: attachments.into_iter().map(group).filter(|group| !group.points.is_empty()).collect(),
            stiffness: table(marks.stiffness.iter().filter_map(level), &lost.stiffness),
            mass: table(marks.mass.iter().filter_map(level), &lost.mass),
            // The paint that is left has already filled the gaps, and an old row would fight a new one.
            distance: table(marks.distance.iter().map(share), &Table::default()),
            moved: table(marks.moved.iter().map(shift).filter(|row| row[3..] != [0; 3]), &lost.moved),
            added: table(marks.added.iter().map(stick), &lost.added),
            cut: table(marks.cut.iter().map(stick), &lost.cut),
            lengths: table(marks.lengths.iter().filter_map(length), &lost.lengths),
            pose: table(marks.pose.iter().map(shift), &Table::default()),
            watched: marks.watched.iter().map(|&point| self.key(point)).collect(),
        };
        if edits == SoftEdits::default() { edits } else { SoftEdits { grid: self.grid, ..edits } }
    }
}
