//! Finds when a clip has each foot down, from the height and the velocity of its sole, and how fast the ground
//! passes under it.

use glam::{Affine3A, Vec2, Vec3Swizzles};

use super::legs::{Armature, LegPose, PlacedLeg, Sole, contact_weight};
use super::print::Print;
use crate::geometry::Clip;

const SAMPLES_PER_SECOND: f32 = 60.0;
const SAMPLES: std::ops::RangeInclusive<f32> = 2.0..=600.0;
/// A sole within this share of its leg's length of the floor may be down. Too low and clips that hover a little
/// never plant; too high and the end of a swing is held back.
const NEAR_FLOOR: f32 = 0.025;
/// A foot that never reaches the floor is down at its own lowest, if that is within this share of its leg's length.
const HOVER: f32 = 0.06;
/// With feet that pass slower than this many leg lengths a second, a clip stands on the spot.
const TRAVELLING: f32 = 0.15;
/// In such a clip, a foot that moves faster than this many leg lengths a second is taking a step.
const SHUFFLE: f32 = 0.5;
/// A contact begins and ends where the sole goes back at this share of the ground's speed.
const KEEPING_UP: f32 = 0.45;
/// Two planted soles agree on the ground's speed within this share of it.
const AGREEMENT: f32 = 0.03;
/// A contact goes on through a break of this many seconds.
const BREAK: f32 = 0.07;

/// What one clip does with a rig's feet.
#[derive(Debug)]
pub struct ClipContacts {
    pub(crate) tracks: Vec<Track>,
    /// Times in a track are counted in samples.
    pub(crate) samples_per_second: f32,
    /// The velocity that the clip was made for, in m/s along X and Z. Zero if it stands on the spot.
    pub ground_velocity: Vec2,
}

/// One leg through a clip.
#[derive(Debug)]
pub(crate) struct Track {
    /// Each with how far the body has come if the foot never slips. The last is at the end of the clip.
    samples: Vec<(LegPose, Vec2)>,
    contacts: Vec<Contact>,
}

#[derive(Debug)]
struct Contact {
    start: f32,
    /// Past the end of the clip if it lasts into the next cycle.
    end: f32,
    /// For a clip that plays forward, and for one that plays backward.
    landings: [Landing; 2],
}

/// A contact, as the foot that is about to make it sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Landing {
    /// All that the foot covers as it rolls from heel to toe.
    pub print: Print,
    /// How far the body has passed over the foot, on average through the contact.
    pub mean_travel: Vec2,
    pub lasts: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cue {
    /// `left` is infinite for a foot that never lifts.
    Down {
        left: f32,
    },
    Up {
        left: f32,
        landing: Landing,
    },
    /// The clip never puts the foot down, or there is no clip.
    Unknown,
}

/// A sole between two samples.
#[derive(Clone, Copy)]
struct Interval {
    /// How far the points that bear weight move.
    shift: Vec2,
    is_low: bool,
}

impl ClipContacts {
    pub(super) fn of(clip: &Clip, armature: &Armature, legs: &[PlacedLeg]) -> Self {
        let count = (clip.duration * SAMPLES_PER_SECOND).round().clamp(*SAMPLES.start(), *SAMPLES.end());
        let rate = count / clip.duration.max(1e-3);
        let poses: Vec<_> =
            (0..=count as usize).map(|nth| armature.posed(Some((clip, nth as f32 / rate)))).collect();
        let studies: Vec<_> = legs.iter().map(|leg| study(leg, &poses)).collect();
        let low = || studies.iter().flat_map(|(_, intervals)| intervals).filter(|it| it.is_low);
        let typical = median(low().map(|it| it.shift));
        let length = legs.iter().map(|leg| leg.length).sum::<f32>() / legs.len() as f32;
        let typical = Some(typical).filter(|it| it.length() * rate > TRAVELLING * length);

        let downs: Vec<_> = studies.iter().map(|(_, it)| down(it, typical, length, rate)).collect();
        let planted = studies.iter().zip(&downs).flat_map(|((_, all), down)| all.iter().zip(down));
        let shifts: Vec<_> = planted.filter(|it| *it.1 && typical.is_some()).map(|it| it.0.shift).collect();
        let travel = -ground_shift(&shifts);
        let travel = match clip.travel() {
            Some(root) => travel.normalize_or_zero() * root.vector(clip.duration).length() / count,
            None => travel,
        };
        let track = |((poses, intervals), down): (&(Vec<_>, Vec<_>), &Vec<_>)| {
            Track::new(poses, intervals, down, travel)
        };
        Self {
            tracks: studies.iter().zip(&downs).map(track).collect(),
            samples_per_second: rate,
            ground_velocity: travel * rate,
        }
    }

    /// For each leg, the stretches for which its foot is down, in seconds. One that lasts into the next cycle
    /// ends after the clip does.
    pub fn spans(&self) -> impl Iterator<Item = impl Iterator<Item = [f32; 2]>> {
        let seconds = |it: &Contact| [it.start, it.end].map(|at| at / self.samples_per_second);
        self.tracks.iter().map(move |track| track.contacts.iter().map(seconds))
    }
}

fn study(leg: &PlacedLeg, poses: &[Vec<Affine3A>]) -> (Vec<LegPose>, Vec<Interval>) {
    let measure = |bones: &Vec<Affine3A>| {
        let mut sole = Sole::new();
        (leg.measure(bones, &Affine3A::IDENTITY, &mut sole), sole)
    };
    let measured: Vec<_> = poses.iter().map(measure).collect();
    let lowest = measured.iter().map(|it| it.0.low).fold(f32::MAX, f32::min);
    let floor = lowest.clamp(0.0, HOVER * leg.length) + NEAR_FLOOR * leg.length;
    let interval = |pair: &[(LegPose, Sole)]| {
        let ((from, before), (to, after)) = (&pair[0], &pair[1]);
        let points = || before.iter().zip(after).map(|(a, b)| (a.y.midpoint(b.y), (*b - *a).xz()));
        let low = points().map(|it| it.0).fold(f32::MAX, f32::min);
        let weighted =
            points().map(|(height, shift)| shift.extend(1.0) * contact_weight(height - low, leg.length));
        let sum: glam::Vec3 = weighted.sum();
        Interval { shift: sum.truncate() / sum.z + (to.ankle - from.ankle).xz(), is_low: low < floor }
    };
    (measured.iter().map(|it| it.0).collect(), measured.windows(2).map(interval).collect())
}

fn median(shifts: impl Iterator<Item = Vec2> + Clone) -> Vec2 {
    Vec2::from([0, 1].map(|axis| {
        let mut values: Vec<_> = shifts.clone().map(|it| it[axis]).collect();
        values.sort_by(f32::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    }))
}

/// The one shift that a clip was made for, if many of its planted feet agree on one. Otherwise it is their mean,
/// which leaves the least for locking to make up.
fn ground_shift(shifts: &[Vec2]) -> Vec2 {
    let usual = median(shifts.iter().copied());
    let agreeing = shifts.iter().filter(|it| it.distance(usual) <= AGREEMENT * usual.length()).count();
    if agreeing * 3 >= shifts.len() { usual } else { shifts.iter().sum::<Vec2>() / shifts.len() as f32 }
}

/// Whether the foot is down in each interval. `typical` is a planted sole's shift, if the clip travels.
fn down(intervals: &[Interval], typical: Option<Vec2>, leg_length: f32, rate: f32) -> Vec<bool> {
    let count = intervals.len();
    let pace = |nth: usize| match (intervals[nth % count].shift, typical) {
        (shift, Some(typical)) => shift.dot(typical) / typical.length_squared(),
        (shift, None) if shift.length() * rate < SHUFFLE * leg_length => 1.0,
        _ => -1.0,
    };
    // A clip may stall a planted foot for a moment, but a foot that goes forward is being dragged.
    let mut down: Vec<_> = (0..count).map(|nth| intervals[nth].is_low && pace(nth) > -0.1).collect();
    for gap in runs(&down, false).into_iter().filter(|gap| gap.len() < count) {
        if gap.len() as f32 <= BREAK * rate && gap.clone().all(|nth| intervals[nth % count].is_low) {
            gap.for_each(|nth| down[nth % count] = true);
        }
    }
    for run in runs(&down, true).into_iter().filter(|run| run.len() < count) {
        let mut firm = run.clone().filter(|&nth| pace(nth) >= KEEPING_UP);
        let kept = firm.next().zip(firm.next_back());
        run.for_each(|nth| {
            down[nth % count] = kept.is_some_and(|(first, last)| (first..=last).contains(&nth))
        });
    }
    down
}

/// The stretches of a cycle that have a value. One that goes round the end runs past it.
fn runs(cycle: &[bool], value: bool) -> Vec<std::ops::Range<usize>> {
    let count = cycle.len();
    if cycle.iter().all(|&it| it == value) {
        return std::iter::once(0..count).collect();
    }
    let starts = (0..count).filter(|&nth| cycle[nth] == value && cycle[(nth + count - 1) % count] != value);
    starts
        .map(|start| start..start + (start..).take_while(|nth| cycle[nth % count] == value).count())
        .collect()
}

impl Track {
    /// `travel` is how far the body goes in one sample.
    fn new(poses: &[LegPose], intervals: &[Interval], down: &[bool], travel: Vec2) -> Self {
        let mut samples = vec![(poses[0], Vec2::ZERO)];
        for (nth, (interval, &is_down)) in intervals.iter().zip(down).enumerate() {
            samples.push((poses[nth + 1], samples[nth].1 + if is_down { -interval.shift } else { travel }));
        }
        let mut track = Self { samples, contacts: Vec::new() };
        for run in runs(down, true) {
            let (start, end) = (run.start as f32, run.end as f32);
            let landing = |at: f32| {
                let ((first, from), mut print, mut sum) = (track.at(at), Print::EMPTY, Vec2::ZERO);
                for (pose, travel) in (run.start..=run.end).map(|nth| track.at(nth as f32)) {
                    print = print.union(pose.print.shifted((pose.ankle - first.ankle).xz() + travel - from));
                    sum += travel - from;
                }
                Landing { print, mean_travel: sum / (end - start + 1.0), lasts: end - start }
            };
            let landings = [start, end].map(landing);
            track.contacts.push(Contact { start, end, landings });
        }
        track
    }

    fn count(&self) -> f32 {
        (self.samples.len() - 1) as f32
    }

    /// The leg and the body's travel at a time, which may be in another cycle.
    pub(crate) fn at(&self, time: f32) -> (LegPose, Vec2) {
        let last = self.samples.len() - 1;
        let cycles = (time / self.count()).floor();
        let within = time - cycles * self.count();
        let nth = (within as usize).min(last - 1);
        let ((from, before), (to, after), share) =
            (&self.samples[nth], &self.samples[nth + 1], within - nth as f32);
        (from.lerp(to, share), before.lerp(*after, share) + self.samples[last].1 * cycles)
    }

    /// What the foot does at a time. `direction` is 1 or -1, and a clip that `loops` has another cycle to come.
    pub(crate) fn cue(&self, time: f32, direction: f32, loops: bool) -> Cue {
        let (count, is_forward) = (self.count(), direction > 0.0);
        let to_end = if loops {
            f32::INFINITY
        } else if is_forward {
            count - time
        } else {
            time
        };
        let mut cue = Cue::Unknown;
        for contact in &self.contacts {
            let lasts = contact.end - contact.start;
            let since =
                (if is_forward { time - contact.start } else { contact.end - time }).rem_euclid(count);
            if since < lasts || lasts >= count {
                let lifts = lasts < count && lasts - since < to_end;
                return Cue::Down { left: if lifts { lasts - since } else { f32::INFINITY } };
            }
            let left = count - since;
            if left < to_end && !matches!(cue, Cue::Up { left: sooner, .. } if sooner < left) {
                cue = Cue::Up { left, landing: contact.landings[usize::from(!is_forward)] };
            }
        }
        cue
    }
}
