//! Divides a branch of a skeleton into girdle, long bones, twist bones, and hand or foot.

use glam::Vec3;

use super::skeleton::Skeleton;
use crate::parts::LimbKind;

/// The first joint that is lower than this share of the hip's height is the ankle. One from which toes lie
/// flat may be higher.
const ANKLE_HEIGHT: f32 = 0.22;
/// A joint that bends by less than this was modelled straight, in degrees.
const STRAIGHT: f32 = 1.0;
/// A leg that stands under its body has at most this many long bones, as a horse's has.
const MOST_LEG_SEGMENTS: usize = 3;

/// A line of bones from the trunk out, by their places in the skeleton.
#[derive(Clone)]
pub(super) struct Branch {
    pub bones: Vec<usize>,
    /// Where its skin ends.
    pub tip: Vec3,
}

#[derive(Default)]
pub(super) struct LimbShape {
    pub girdle: Option<usize>,
    pub segments: Vec<usize>,
    pub end: Option<usize>,
    pub toe: Option<usize>,
    pub twists: Vec<usize>,
    pub helpers: Vec<usize>,
}

impl Branch {
    pub(super) fn of(skeleton: &Skeleton, top: usize) -> Self {
        let bones = skeleton.longest_path(top);
        Self { tip: skeleton.skin_end(bones[bones.len() - 1]), bones }
    }

    /// The joint of its `nth` bone, or past the last its tip.
    pub(super) fn point(&self, skeleton: &Skeleton, nth: usize) -> Vec3 {
        self.bones.get(nth).map_or(self.tip, |&at| skeleton.joints[at].at)
    }

    fn line(&self, skeleton: &Skeleton, nth: usize) -> Vec3 {
        self.point(skeleton, nth + 1) - self.point(skeleton, nth)
    }

    pub(super) fn length_from(&self, skeleton: &Skeleton, nth: usize) -> f32 {
        (nth..self.bones.len()).map(|nth| self.line(skeleton, nth).length()).sum()
    }

    /// Whether it sticks out like an insect's leg, as against standing under the body.
    pub(super) fn sprawls(&self, skeleton: &Skeleton) -> bool {
        sprawls(self.tip - self.point(skeleton, 0))
    }

    pub(super) fn divide(mut self, skeleton: &Skeleton, kind: LimbKind) -> LimbShape {
        let mut shape = LimbShape::default();
        let least = self.length_from(skeleton, 0) * 0.02;
        while let Some(stub) = (0..self.bones.len()).find(|&nth| self.line(skeleton, nth).length() < least) {
            shape.helpers.push(self.bones.remove(stub));
        }
        while let Some(twist) =
            (1..self.bones.len().saturating_sub(1)).find(|&nth| self.is_twist(skeleton, nth, &shape))
        {
            shape.twists.push(self.bones.remove(twist));
        }
        while self.starts_with_girdle(skeleton) && (shape.girdle.is_none() || kind == LimbKind::Leg) {
            shape.helpers.extend(shape.girdle.replace(self.bones.remove(0)));
        }
        // The last bone of an insect's leg often only marks where it ends.
        if let Some(last) = self.bones.len().checked_sub(1).filter(|&last| last >= 2 && kind == LimbKind::Leg)
            && self.sprawls(skeleton)
            && self.line(skeleton, last).length() < self.length_from(skeleton, 0) * 0.15
        {
            shape.helpers.push(self.bones.remove(last));
        }
        let end = match kind {
            LimbKind::Leg => self.ankle(skeleton),
            LimbKind::Arm => self.wrist(skeleton),
            LimbKind::Wing => Some(3).filter(|&nth| nth < self.bones.len()),
        };
        shape.end = end.map(|nth| self.bones[nth]);
        shape.toe = end.filter(|_| kind == LimbKind::Leg).and_then(|nth| self.bones.get(nth + 1).copied());
        shape.segments = self.bones[..end.unwrap_or(self.bones.len())].to_vec();
        while kind == LimbKind::Leg && !self.sprawls(skeleton) && shape.segments.len() > MOST_LEG_SEGMENTS {
            shape.helpers.extend(shape.girdle.replace(shape.segments.remove(0)));
        }
        shape.take_twists_beside(skeleton, &self.bones);
        shape.helpers.retain(|&helper| skeleton.lineage(helper).all(|at| Some(at) != shape.end));
        shape
    }

    /// A twist bone goes straight on from the bone before. So does a forearm in a T pose, but it is not half of
    /// a bone that has another as long beside it.
    fn is_twist(&self, skeleton: &Skeleton, nth: usize, so_far: &LimbShape) -> bool {
        let (before, own) = (self.line(skeleton, nth - 1), self.line(skeleton, nth));
        let bend = before.angle_between(own).to_degrees();
        if skeleton.joints[self.bones[nth]].words.is_twist() {
            return bend < 20.0;
        }
        let whole = (before + own).length();
        let is_as_long = |line: Vec3| (0.7..1.4).contains(&(line.length() / whole));
        let follows_whole = nth >= 2 && is_as_long(self.line(skeleton, nth - 2));
        let leads_whole = |bones: usize| {
            nth + bones + 1 < self.bones.len()
                && is_as_long(self.point(skeleton, nth + bones + 1) - self.point(skeleton, nth + 1))
        };
        let is_halved = (0.8..1.25).contains(&(own.length() / before.length()));
        let is_divided =
            so_far.twists.iter().any(|&it| skeleton.joints[it].parent == Some(self.bones[nth - 1]));
        bend < STRAIGHT && is_halved && !is_divided && (follows_whole || leads_whole(1) || leads_whole(2))
    }

    /// A girdle is short, and leads from the midline out.
    fn starts_with_girdle(&self, skeleton: &Skeleton) -> bool {
        if self.bones.len() < 3 {
            return false;
        }
        let (line, length) = (self.line(skeleton, 0), self.line(skeleton, 0).length());
        let [inner, outer] = [0, 1].map(|nth| skeleton.offset(self.point(skeleton, nth)).abs());
        let leads_out =
            inner < outer * if line.dot(skeleton.across).abs() > length * 0.5 { 0.6 } else { 0.1 };
        skeleton.joints[self.bones[0]].words.has(&["clavicle", "collar", "scapula"])
            || length < self.line(skeleton, 1).length() * 0.3
            || (leads_out && self.bones.len() > 3 && length < self.length_from(skeleton, 1) * 0.4)
    }

    fn ankle(&self, skeleton: &Skeleton) -> Option<usize> {
        let height = |nth| skeleton.height(self.point(skeleton, nth));
        let is_ankle = |&nth: &usize| {
            let lies_flat = sprawls(self.line(skeleton, nth));
            height(nth) < height(0) * ANKLE_HEIGHT * if lies_flat { 1.6 } else { 1.0 }
        };
        let named = || self.named(skeleton, &["foot", "ankle", "paw"]);
        let last = || self.bones.len().checked_sub(1).filter(|&nth| nth >= 2 && !self.sprawls(skeleton));
        (2..self.bones.len()).find(is_ankle).or_else(named).or_else(last)
    }

    fn wrist(&self, skeleton: &Skeleton) -> Option<usize> {
        self.named(skeleton, &["hand", "wrist"]).or(Some(2).filter(|&nth| nth < self.bones.len()))
    }

    fn named(&self, skeleton: &Skeleton, words: &[&str]) -> Option<usize> {
        (2..self.bones.len()).find(|&nth| skeleton.joints[self.bones[nth]].words.has(words))
    }
}

impl LimbShape {
    /// Twist bones may also fork off a long bone, and lie along it.
    fn take_twists_beside(&mut self, skeleton: &Skeleton, path: &[usize]) {
        let next = self.segments.iter().skip(1).chain(&self.end);
        for (&segment, &next) in self.segments.iter().zip(next) {
            let (start, line) =
                (skeleton.joints[segment].at, skeleton.joints[next].at - skeleton.joints[segment].at);
            for (at, joint) in skeleton.joints.iter().enumerate() {
                let is_along = (joint.at - start).reject_from(line).length() < line.length() * 0.05
                    && (-0.05..0.9).contains(&((joint.at - start).dot(line) / line.length_squared()))
                    && joint.in_body
                    && joint.children.is_empty();
                let is_new = !path.contains(&at) && !self.twists.contains(&at) && !self.helpers.contains(&at);
                if joint.above == Some(segment) && is_new && (is_along || joint.words.is_twist()) {
                    self.twists.push(at);
                }
            }
        }
    }
}

/// Whether a line goes more sideways than down.
pub(super) fn sprawls(line: Vec3) -> bool {
    line.with_y(0.0).length() > -line.y * 0.7
}
