//! What a game hands in tick after tick, delta-encoded so that long recordings stay small.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::field::{Field, Setting, Visitor};
use super::quantity::{POSITION, SCALE};
use super::{Tick, varint};
use crate::geometry::Trs;

/// Every so many rows, one is stored whole, so that a seek need not decode from the first.
const KEYFRAME_ROWS: Tick = 32;
/// A bone's rotation is kept to this many parts of a unit, which is within 0.004°.
const ROTATION_STEPS: f32 = 32_767.0;
/// A rotation, a translation and a scale.
const NUMBERS_PER_BONE: usize = 10;

/// A row of whole numbers for each tick. Each number is stored as its change from the row before, and a
/// run of unchanged numbers as a zero and a count. Clones share the bytes.
#[derive(Clone, Debug, Default, PartialEq)]
struct Samples(Arc<Encoded>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Encoded {
    bytes: Vec<u8>,
    rows: Tick,
    /// Where each whole row starts in `bytes`.
    keyframes: Vec<usize>,
    last_row: Vec<i32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    width: usize,
    data: String,
}

impl Samples {
    fn width(&self) -> usize {
        self.0.last_row.len()
    }

    /// Every row must be as wide as the first.
    fn push(&mut self, row: &[i32]) {
        let Encoded { bytes, rows, keyframes, last_row } = Arc::make_mut(&mut self.0);
        if rows.is_multiple_of(KEYFRAME_ROWS) {
            keyframes.push(bytes.len());
            last_row.clear();
            last_row.resize(row.len(), 0);
        }
        last_row.iter_mut().zip(row).for_each(|(last, new)| *last = new.wrapping_sub(*last));
        for changes in last_row.chunk_by(|a, b| *a == 0 && *b == 0) {
            varint::write(bytes, changes[0]);
            if changes[0] == 0 {
                varint::write(bytes, changes.len() as i32);
            }
        }
        last_row.copy_from_slice(row);
        *rows += 1;
    }

    fn read(&self, age: Tick, row: &mut [i32]) {
        let mut bytes = &self.0.bytes[self.0.keyframes[(age / KEYFRAME_ROWS) as usize]..];
        row.fill(0);
        for _ in 0..=age % KEYFRAME_ROWS {
            decode_row(&mut bytes, row, |_, _| true);
        }
    }

    fn truncate(&mut self, rows: Tick) {
        if rows >= self.0.rows {
            return;
        }
        let (whole, mut row) = (self.clone(), vec![0; self.width()]);
        let (encoded, keyframe) = (Arc::make_mut(&mut self.0), (rows / KEYFRAME_ROWS) as usize);
        encoded.bytes.truncate(encoded.keyframes[keyframe]);
        encoded.keyframes.truncate(keyframe);
        encoded.rows = rows - rows % KEYFRAME_ROWS;
        if let Some(last) = encoded.rows.checked_sub(1) {
            whole.read(last, &mut encoded.last_row);
        }
        for age in encoded.rows..rows {
            whole.read(age, &mut row);
            self.push(&row);
        }
    }

    fn written(&self) -> Written {
        Written { width: self.width(), data: STANDARD_NO_PAD.encode(&self.0.bytes) }
    }

    /// `is_sound` is given a column and a number in it. `None` if the data is damaged.
    fn parse(written: &Written, is_sound: impl Fn(usize, i32) -> bool) -> Option<Self> {
        let bytes = STANDARD_NO_PAD.decode(&written.data).ok()?;
        let (mut row, mut keyframes, mut rows) = (vec![0; written.width], Vec::new(), 0 as Tick);
        let mut unread = &bytes[..];
        while !unread.is_empty() {
            if rows.is_multiple_of(KEYFRAME_ROWS) {
                keyframes.push(bytes.len() - unread.len());
                row.fill(0);
            }
            decode_row(&mut unread, &mut row, &is_sound).filter(|()| written.width > 0)?;
            rows = rows.checked_add(1)?;
        }
        Some(Self(Arc::new(Encoded { bytes, rows, keyframes, last_row: row })))
    }
}

/// Adds one row's changes to `row`.
fn decode_row(bytes: &mut &[u8], row: &mut [i32], is_sound: impl Fn(usize, i32) -> bool) -> Option<()> {
    let mut column = 0;
    while let Some(value) = row.get_mut(column) {
        column += match varint::read(bytes)? {
            0 => usize::try_from(varint::read(bytes)?).ok().filter(|&run| run > 0)?,
            change => {
                *value = value.wrapping_add(change);
                is_sound(column, *value).then_some(1)?
            }
        };
    }
    (column == row.len()).then_some(())
}

fn float(bits: i32) -> f32 {
    f32::from_bits(bits.cast_unsigned())
}

fn bits(float: f32) -> i32 {
    float.to_bits().cast_signed()
}

const DAMAGED: &str = "this recorded input is damaged; restore it, or delete its take";

/// A position, and perhaps a rotation.
pub type Place = (Vec3, Option<Quat>);

/// A position for each tick, with a rotation at every tick or at none. They are kept exactly.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Places(Samples);

impl Places {
    pub fn ticks(&self) -> Tick {
        self.0.0.rows
    }

    pub fn has_rotations(&self) -> bool {
        self.0.width() == 7
    }

    /// After the first, `rotation` must be given if and only if [`Self::has_rotations`].
    pub fn push(&mut self, (position, rotation): Place) {
        let ([x, y, z], [i, j, k, w]) = (position.to_array(), rotation.unwrap_or_default().to_array());
        self.0.push(&[x, y, z, i, j, k, w].map(bits)[..if rotation.is_some() { 7 } else { 3 }]);
    }

    /// `age` must be under [`Self::ticks`].
    pub fn at(&self, age: Tick) -> Place {
        let mut row = [0; 7];
        self.0.read(age, &mut row[..self.0.width()]);
        let row = row.map(float);
        (Vec3::from_slice(&row), self.has_rotations().then(|| Quat::from_slice(&row[3..])))
    }

    pub fn truncate(&mut self, ticks: Tick) {
        self.0.truncate(ticks);
    }
}

impl From<Places> for Written {
    fn from(places: Places) -> Self {
        places.0.written()
    }
}

impl TryFrom<Written> for Places {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, &'static str> {
        let parse = || Samples::parse(&written, |_, number| POSITION.check(float(number)).is_ok());
        matches!(written.width, 0 | 3 | 7).then(parse).flatten().map(Self).ok_or(DAMAGED)
    }
}

/// A transform for each bone of a skeleton at each tick. A row holds all the rotations, then the
/// translations, then the scales, so that what seldom changes lies together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct BonePoses(Samples);

impl BonePoses {
    pub const MAX_BONES: usize = 1 << 14;

    /// A bone as it is kept, and so as it replays. Its rotation must be of unit length.
    pub fn as_recorded(bone: Trs) -> Trs {
        let steps = (Vec4::from(bone.rotation) * ROTATION_STEPS).round() + Vec4::ZERO;
        Trs { rotation: Quat::from_vec4(steps / ROTATION_STEPS), ..bone }
    }

    pub fn ticks(&self) -> Tick {
        self.0.0.rows
    }

    pub fn bones(&self) -> usize {
        self.0.width() / NUMBERS_PER_BONE
    }

    /// Every tick must have as many bones as the first.
    pub fn push(&mut self, bones: &[Trs]) {
        let steps = |x: f32| (x * ROTATION_STEPS).round() as i32;
        let rotations = bones.iter().flat_map(|bone| bone.rotation.to_array().map(steps));
        let vectors = bones.iter().map(|bone| bone.translation).chain(bones.iter().map(|bone| bone.scale));
        self.0.push(&rotations.chain(vectors.flat_map(|it| it.to_array().map(bits))).collect::<Vec<_>>());
    }

    /// `age` must be under [`Self::ticks`].
    pub fn at(&self, age: Tick) -> Arc<[Trs]> {
        let (count, mut row) = (self.bones(), vec![0; self.0.width()]);
        self.0.read(age, &mut row);
        let vector =
            |nth: usize| Vec3::from(std::array::from_fn(|axis| float(row[count * 4 + nth * 3 + axis])));
        let bone = |bone: usize| Trs {
            rotation: Quat::from_array(std::array::from_fn(|axis| {
                row[bone * 4 + axis] as f32 / ROTATION_STEPS
            })),
            translation: vector(bone),
            scale: vector(count + bone),
        };
        (0..count).map(bone).collect()
    }

    pub fn truncate(&mut self, ticks: Tick) {
        self.0.truncate(ticks);
    }
}

impl From<BonePoses> for Written {
    fn from(poses: BonePoses) -> Self {
        poses.0.written()
    }
}

impl TryFrom<Written> for BonePoses {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, &'static str> {
        let count = written.width / NUMBERS_PER_BONE;
        let is_sound = |column: usize, number: i32| match column / count {
            0..4 => (number as f32).abs() <= ROTATION_STEPS,
            4..7 => POSITION.check(float(number)).is_ok(),
            _ => SCALE.check(float(number)).is_ok(),
        };
        let fits = written.width.is_multiple_of(NUMBERS_PER_BONE) && count <= Self::MAX_BONES;
        fits.then(|| Samples::parse(&written, is_sound)).flatten().map(Self).ok_or(DAMAGED)
    }
}

/// Neither has fields to edit, and neither can be read with a bad value.
impl Setting for Places {
    fn visit(&mut self, _: &Field, _: &mut Visitor) {}
}

impl Setting for BonePoses {
    fn visit(&mut self, _: &Field, _: &mut Visitor) {}
}
