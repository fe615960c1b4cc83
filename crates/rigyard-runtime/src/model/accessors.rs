//! Typed arrays out of buffers, with every offset and count checked.

use std::sync::atomic::AtomicU64;

use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::Checked::Valid;

use super::container::GltfFile;
use super::{Result, damaged, item, limits};

/// An accessor with no bytes behind it cannot prove its count. It may have this many elements, or one
/// for each byte of the longest buffer, since it is of use only beside one that has bytes.
pub(super) const FREELY_UNBACKED: usize = 1 << 16;

/// How the elements of an accessor lie in their bytes.
#[derive(Clone, Copy)]
struct Layout {
    component: ComponentType,
    width: usize,
}

impl Layout {
    fn elements<'a>(
        self,
        (bytes, stride): (&'a [u8], Option<usize>),
        offset: u64,
        count: usize,
    ) -> Option<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let size = self.component.size() * self.width;
        let stride = stride.unwrap_or(size);
        let length = count.checked_sub(1)?.checked_mul(stride)?.checked_add(size)?;
        let bytes = bytes.get(offset as usize..)?.get(..length).filter(|_| stride >= size)?;
        Some(bytes.chunks(stride).map(move |element| &element[..size]))
    }
}

fn integer(bytes: &[u8]) -> u32 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        _ => 0,
    }
}

fn float(bytes: &[u8], component: ComponentType, normalized: bool) -> f32 {
    let bits = integer(bytes);
    let value = match component {
        ComponentType::F32 => return f32::from_bits(bits),
        ComponentType::I8 => f32::from(bits as i8),
        ComponentType::I16 => f32::from(bits as i16),
        ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => bits as f32,
    };
    if normalized { (value / full_scale(component)).max(-1.0) } else { value }
}

/// The integer that stands for 1 in a normalised accessor.
pub(super) fn full_scale(component: ComponentType) -> f32 {
    match component {
        ComponentType::I8 => 127.0,
        ComponentType::U8 => 255.0,
        ComponentType::I16 => 32767.0,
        ComponentType::U16 => 65535.0,
        ComponentType::U32 | ComponentType::F32 => 1.0,
    }
}

impl GltfFile {
    /// Elements as `N` floats. An accessor of three gives four with a 1, as for a colour's alpha.
    pub fn floats<const N: usize, T: From<[f32; N]>>(&self, index: usize) -> Result<Vec<T>> {
        let width = self.layout(index)?.width;
        if width < N && (width, N) != (3, 4) {
            return damaged(format!(
                "accessor {index} has {width} numbers to an element where {N} are needed"
            ));
        }
        Ok(self.padded(index, &self.decoded)?.into_iter().map(T::from).collect())
    }

    fn padded<const N: usize>(&self, index: usize, budget: &AtomicU64) -> Result<Vec<[f32; N]>> {
        let values = self.read(index, budget, |element, layout, normalized| {
            let mut value = [1.0; N];
            for (slot, bytes) in value.iter_mut().zip(element.chunks_exact(layout.component.size())) {
                *slot = float(bytes, layout.component, normalized);
            }
            value
        })?;
        if values.iter().flatten().any(|value| !value.is_finite()) {
            return damaged(format!("accessor {index} holds a number that is not finite"));
        }
        Ok(values)
    }

    /// Elements of `N` floats, no more and no fewer.
    pub(crate) fn exact_floats<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>> {
        match self.layout(index)?.width {
            width if width == N => self.floats(index),
            width => {
                damaged(format!("accessor {index} has {width} numbers to an element where {N} are needed"))
            }
        }
    }

    /// An accessor's numbers, and how many make an element. An export may ask again and again, so
    /// this is not counted against the file's limit.
    pub fn numbers(&self, index: usize) -> Result<(Vec<f32>, usize)> {
        let width = self.layout(index)?.width;
        if width > 4 {
            return damaged(format!("accessor {index} holds matrices where vectors are needed"));
        }
        let elements = self.padded::<4>(index, &AtomicU64::new(0))?;
        Ok((elements.iter().flat_map(|element| &element[..width]).copied().collect(), width))
    }

    /// As [`Self::numbers`], for indices.
    pub fn whole_numbers(&self, index: usize) -> Result<Vec<u32>> {
        self.unsigned(index, &AtomicU64::new(0))
    }

    pub(super) fn indices(&self, index: usize) -> Result<Vec<u32>> {
        self.unsigned(index, &self.decoded)
    }

    fn unsigned(&self, index: usize, budget: &AtomicU64) -> Result<Vec<u32>> {
        let unsigned = |layout: Layout| {
            layout.width == 1
                && matches!(layout.component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32)
        };
        if !unsigned(self.layout(index)?) {
            return damaged(format!(
                "accessor {index} is used for indices, but does not hold unsigned integers"
            ));
        }
        self.read(index, budget, |element, _, _| integer(element))
    }

    /// An accessor's elements, and their bytes once decoded. One that claims more than it holds
    /// counts as empty: reading it says what is wrong.
    pub(super) fn held(&self, index: usize) -> (u64, u64) {
        let Ok(layout) = self.layout(index) else { return (0, 0) };
        let accessor = &self.root.accessors[index];
        let (count, offset) = (accessor.count.0, accessor.byte_offset.map_or(0, |offset| offset.0));
        let is_held = match accessor.buffer_view.map(|view| self.view(view.value())) {
            Some(view) => view.is_ok_and(|view| layout.elements(view, offset, count as usize).is_some()),
            None => count <= self.most_unbacked as u64,
        };
        if is_held { (count, count * layout.width as u64 * 4) } else { (0, 0) }
    }

    fn layout(&self, index: usize) -> Result<Layout> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        match (accessor.component_type, accessor.type_) {
            (Valid(GenericComponentType(component)), Valid(kind)) => {
                Ok(Layout { component, width: kind.multiplicity() })
            }
            _ => damaged(format!("accessor {index} has an unknown type")),
        }
    }

    fn read<T: Clone>(
        &self,
        index: usize,
        budget: &AtomicU64,
        decode: impl Fn(&[u8], Layout, bool) -> T,
    ) -> Result<Vec<T>> {
        let layout = self.layout(index)?;
        let accessor = &self.root.accessors[index];
        let count = accessor.count.0 as usize;
        let decode = |element: &[u8]| decode(element, layout, accessor.normalized);
        let misfit = || damaged(format!("accessor {index} is empty, or does not fit its buffer view"));
        let spend = || limits::DECODED_BYTES.spend(budget, (count * size_of::<T>()) as u64);
        let mut values: Vec<T> = match accessor.buffer_view {
            Some(view) => {
                let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
                let Some(elements) = layout.elements(self.view(view.value())?, offset, count) else {
                    return misfit();
                };
                spend()?;
                elements.map(decode).collect()
            }
            None if (1..=self.most_unbacked).contains(&count) => {
                spend()?;
                vec![decode(&vec![0; layout.component.size() * layout.width]); count]
            }
            None => return misfit(),
        };
        if let Some(sparse) = &accessor.sparse {
            let Valid(IndexComponentType(component)) = sparse.indices.component_type else { return misfit() };
            let count = sparse.count.0 as usize;
            let places = self.view(sparse.indices.buffer_view.value())?;
            let places = Layout { component, width: 1 }.elements(places, sparse.indices.byte_offset.0, count);
            let changes = self.view(sparse.values.buffer_view.value())?;
            let changes = layout.elements(changes, sparse.values.byte_offset.0, count);
            let Some((places, changes)) = places.zip(changes) else { return misfit() };
            for (place, change) in places.zip(changes) {
                let Some(value) = values.get_mut(integer(place) as usize) else { return misfit() };
                *value = decode(change);
            }
        }
        Ok(values)
    }
}
