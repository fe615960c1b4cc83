use glam::{Affine3A, Vec3};
use parry3d::bounding_volume::Aabb;

/// An axis-aligned box, possibly empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    /// The same, four points at a time.
    pub fn of_slice(points: &[Vec3]) -> Self {
        let (fours, rest) = points.as_chunks::<4>();
        let mut all = [Self::EMPTY.min, Self::EMPTY.max].map(|it| bytemuck::cast::<_, [f32; 12]>([it; 4]));
        for four in bytemuck::cast_slice::<_, [f32; 12]>(fours) {
            for (at, &value) in four.iter().enumerate() {
                all[0][at] = if value < all[0][at] { value } else { all[0][at] };
                all[1][at] = if value > all[1][at] { value } else { all[1][at] };
            }
        }
        let [mins, maxes]: [[Vec3; 4]; 2] = bytemuck::cast(all);
        let lanes = mins.into_iter().zip(maxes).map(|(min, max)| Self { min, max });
        lanes.fold(Self::of(rest.iter().copied()), Self::union)
    }

    pub fn non_empty(self) -> Option<Self> {
        self.min.cmple(self.max).all().then_some(self)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn contains(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    /// The box that it passes through as it moves by `travel`.
    pub fn swept(self, travel: Vec3) -> Self {
        self.union(Self { min: self.min + travel, max: self.max + travel })
    }

    /// The width of the gap between two boxes: zero when they overlap.
    pub fn distance(self, other: Self) -> f32 {
        (self.min - other.max).max(other.min - self.max).max(Vec3::ZERO).length()
    }

    pub fn centre(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Bit 0 of a corner's index picks x, bit 1 y and bit 2 z.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }

    pub fn edges(self) -> impl Iterator<Item = [Vec3; 2]> {
        let corners = self.corners();
        (0..8).flat_map(move |i| {
            [1, 2, 4]
                .into_iter()
                .filter(move |bit| i & bit == 0)
                .map(move |bit| [corners[i], corners[i | bit]])
        })
    }

    pub fn transformed(self, by: &Affine3A) -> Self {
        self.non_empty().map_or(self, |_| {
            let half = glam::Mat3::from(by.matrix3).abs() * (self.size() * 0.5);
            Self::around(by.transform_point3(self.centre()), half)
        })
    }
}

impl FromIterator<Bounds> for Bounds {
    fn from_iter<I: IntoIterator<Item = Bounds>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

impl From<Aabb> for Bounds {
    fn from(aabb: Aabb) -> Self {
        Self { min: aabb.mins, max: aabb.maxs }
    }
}

impl From<Bounds> for Aabb {
    fn from(bounds: Bounds) -> Self {
        Aabb::new(bounds.min, bounds.max)
    }
}
