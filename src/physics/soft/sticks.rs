//! Sticks, solved four at a time. Nothing here is fused or approximate, so every processor gives the
//! same bits.

use glam::{Vec3, Vec3A};
use wide::f32x4;

use super::net::{NO_LENGTH, Stick, StickKind};

const LANES: usize = 4;

/// Sticks that share no point. Spare lanes join the spare point, which is after the last, to itself.
#[derive(Clone, Copy)]
pub struct Batch {
    ends: [[u32; LANES]; 2],
    length: f32x4,
    compliance: f32x4,
    give: [f32x4; 2],
}

/// A batch made ready for one tick.
pub struct Taut {
    ends: [[u32; LANES]; 2],
    /// From the second end to the first, when the tick began.
    spans: [Vec3A; LANES],
    length: f32x4,
    /// The share of a stick's error that each end moves by.
    shares: [f32x4; 2],
}

/// Colours the sticks so that no two of a colour meet, and packs each colour. Edges come last, and so
/// have the last word in a substep.
pub fn batches(sticks: &[Stick], give: &[f32]) -> Vec<Batch> {
    let mut batches = Vec::with_capacity(sticks.len() / LANES + 64);
    let spare = give.len() as u32;
    let pack = |sticks: &[&Stick]| {
        let lanes = |of: &dyn Fn(&Stick) -> f32, idle: f32| {
            f32x4::from_array(std::array::from_fn(|lane| sticks.get(lane).map_or(idle, |stick| of(stick))))
        };
        Batch {
            ends: [0, 1]
                .map(|end| std::array::from_fn(|lane| sticks.get(lane).map_or(spare, |it| it.ends[end]))),
            length: lanes(&|stick| stick.length, 0.0),
            compliance: lanes(&|stick| stick.compliance, 1.0),
            give: [0, 1].map(|end| lanes(&|stick| give[stick.ends[end] as usize], 0.0)),
        }
    };
    for kind in [StickKind::Brace, StickKind::Bend, StickKind::Shear, StickKind::Added, StickKind::Edge] {
        let moves =
            |stick: &&Stick| stick.kind == kind && stick.ends.iter().any(|&end| give[end as usize] > 0.0);
        let mut left: Vec<_> = sticks.iter().filter(moves).collect();
        // A point can have more sticks than a mask has bits. The rest wait for another round.
        while !left.is_empty() {
            let mut taken = vec![0_u64; give.len()];
            let mut colours = vec![Vec::new(); u64::BITS as usize];
            left.retain(|&stick| {
                let [a, b] = stick.ends.map(|end| end as usize);
                let free = (taken[a] | taken[b]).trailing_ones();
                let Some(colour) = colours.get_mut(free as usize) else { return true };
                colour.push(stick);
                taken[a] |= 1 << free;
                taken[b] |= 1 << free;
                false
            });
            batches.extend(colours.iter().flat_map(|colour| colour.chunks(LANES)).map(pack));
        }
    }
    batches
}

#[inline(always)]
fn spans(ends: &[[u32; LANES]; 2], positions: &[Vec3]) -> [Vec3A; LANES] {
    let span =
        |lane: usize| match (positions.get(ends[0][lane] as usize), positions.get(ends[1][lane] as usize)) {
            (Some(&a), Some(&b)) => Vec3A::from(a) - Vec3A::from(b),
            _ => Vec3A::ZERO,
        };
    [span(0), span(1), span(2), span(3)]
}

#[inline(always)]
fn lengths([a, b, c, d]: [Vec3A; LANES]) -> f32x4 {
    let lanes = |span: Vec3A| f32x4::from_array(glam::Vec4::from((span, 0.0)).to_array());
    let [x, y, z, _] = f32x4::transpose([lanes(a), lanes(b), lanes(c), lanes(d)]);
    (x * x + y * y + z * z).sqrt()
}

impl Batch {
    /// XPBD's divisor, for a substep of `seconds`.
    #[inline(always)]
    fn softness(&self, seconds: f32) -> f32x4 {
        self.give[0] + self.give[1] + self.compliance * f32x4::splat(1.0 / (seconds * seconds))
    }

    #[inline]
    pub fn taut(&self, positions: &[Vec3], seconds: f32) -> Taut {
        let scale = f32x4::ONE / self.softness(seconds);
        let shares = [self.give[0] * scale, self.give[1] * scale];
        Taut { ends: self.ends, spans: spans(&self.ends, positions), length: self.length, shares }
    }

    /// In joules, by the stiffness that the sticks really have at this substep.
    #[inline]
    pub fn energy(&self, positions: &[Vec3], seconds: f32) -> f32 {
        let error = lengths(spans(&self.ends, positions)) - self.length;
        let [a, b, c, d] = (error * error / self.softness(seconds)).to_array();
        (a + b + c + d) * 0.5 / (seconds * seconds)
    }
}

/// One pass over all the sticks. `travel` is how far each point has gone in this tick.
pub fn solve(batches: &[Taut], travel: &mut [Vec3A]) {
    for Taut { ends: [first, second], spans, length, shares } in batches {
        let a = [first[0] as usize, first[1] as usize, first[2] as usize, first[3] as usize];
        let b = [second[0] as usize, second[1] as usize, second[2] as usize, second[3] as usize];
        let near = [travel[a[0]], travel[a[1]], travel[a[2]], travel[a[3]]];
        let far = [travel[b[0]], travel[b[1]], travel[b[2]], travel[b[3]]];
        let now = [
            near[0] - far[0] + spans[0],
            near[1] - far[1] + spans[1],
            near[2] - far[2] + spans[2],
            near[3] - far[3] + spans[3],
        ];
        let actual = lengths(now);
        let error = (actual - *length) / actual.fast_max(f32x4::splat(NO_LENGTH));
        let (pull, push) = ((error * shares[0]).to_array(), (error * shares[1]).to_array());
        let mut apply = |lane: usize| {
            travel[a[lane]] = near[lane] - now[lane] * pull[lane];
            travel[b[lane]] = far[lane] + now[lane] * push[lane];
        };
        apply(0);
        apply(1);
        apply(2);
        apply(3);
    }
}
