//! Rows of whole numbers, written as one short string.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};

use super::varint;

/// Sorted rows. The file holds each number's difference from the one above it, as a variable-length
/// integer in base64, so a row of neighbouring points takes a few characters. History shares them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Table<const N: usize>(Arc<Vec<[i32; N]>>);

impl<const N: usize> Table<N> {
    pub fn rows(&self) -> &[[i32; N]] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<const N: usize> FromIterator<[i32; N]> for Table<N> {
    fn from_iter<I: IntoIterator<Item = [i32; N]>>(rows: I) -> Self {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_unstable();
        rows.dedup();
        Self(Arc::new(rows))
    }
}

impl<const N: usize> From<Table<N>> for String {
    fn from(table: Table<N>) -> Self {
        let (mut bytes, mut above) = (Vec::new(), [0; N]);
        for row in table.rows() {
            for (value, above) in row.iter().zip(above) {
                varint::write(&mut bytes, value.wrapping_sub(above));
            }
            above = *row;
        }
        STANDARD_NO_PAD.encode(bytes)
    }
}

impl<const N: usize> TryFrom<String> for Table<N> {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        let damaged = || "this list of a soft body's points is damaged; restore it, or delete it".to_owned();
        let bytes = STANDARD_NO_PAD.decode(text).map_err(|_| damaged())?;
        let (mut changes, mut unread) = (Vec::new(), &bytes[..]);
        while !unread.is_empty() {
            changes.push(varint::read(&mut unread).ok_or_else(damaged)?);
        }
        let (rows, []) = changes.as_chunks::<N>() else { return Err(damaged()) };
        let mut above = [0_i32; N];
        let rows = rows.iter().map(|changes| {
            above = std::array::from_fn(|column| above[column].wrapping_add(changes[column]));
            above
        });
        Ok(rows.collect())
    }
}
