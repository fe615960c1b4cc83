//! Runs a stage of the pose for many rigs on several threads. Each thread poses its own rigs in a copy of their part of
//! the buffer, so the result is that of one thread to the bit.

use std::cell::RefCell;
use std::ops::Range;

use super::PoseBuffer;
use crate::{BoneRef, RigsDef, parallel};

/// Waking a thread takes as long as a stage does for about this many rigs.
const LEAST_SHARE: usize = 6;

thread_local! {
    /// Only the bones of the share in hand mean anything.
    static COPY: RefCell<PoseBuffer> = RefCell::default();
}

/// All the bones of the trees that some bones are in.
pub(crate) fn trees_of(rigs: &RigsDef, bones: impl IntoIterator<Item = BoneRef>) -> Range<usize> {
    let tree = |bone| {
        let root =
            std::iter::successors(Some(bone), |it: &BoneRef| rigs.bones[it.0].parent).last().unwrap_or(bone);
        root.0..rigs.bones[root.0].end
    };
    bones.into_iter().map(tree).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

/// Jobs that no others share a bone with.
struct Share<J> {
    bones: Range<usize>,
    jobs: Vec<(usize, J)>,
}

fn into_shares<J>(
    jobs: impl Iterator<Item = J>,
    bones: impl Fn(&J) -> Range<usize>,
    size: usize,
) -> Vec<Share<J>> {
    let mut jobs: Vec<_> = jobs.enumerate().map(|job| (bones(&job.1), job)).collect();
    jobs.sort_by_key(|(bones, _)| bones.start);
    let mut shares: Vec<Share<J>> = Vec::new();
    for (bones, job) in jobs {
        match shares.last_mut().filter(|last| bones.start < last.bones.end || last.jobs.len() < size) {
            Some(last) => {
                last.bones.end = last.bones.end.max(bones.end);
                last.jobs.push(job);
            }
            None => shares.push(Share { bones, jobs: vec![job] }),
        }
    }
    shares.iter_mut().for_each(|share| share.jobs.sort_by_key(|job| job.0));
    shares
}

/// The rows of a table that each share has. An empty table gives none to any.
fn split<'a, T, J>(mut table: &'a mut [T], shares: &[Share<J>]) -> std::vec::IntoIter<&'a mut [T]> {
    let mut done = 0;
    let rows = |Share { bones, .. }: &Share<J>| {
        let taken = table.split_off_mut(..bones.end - done).map(|it| &mut it[bones.start - done..]);
        done = bones.end;
        taken.unwrap_or_default()
    };
    shares.iter().map(rows).collect::<Vec<_>>().into_iter()
}

fn copy_in<T: Copy>(to: &mut Vec<T>, from: &[T], first: usize) {
    if let Some(&filler) = from.first() {
        to.resize(to.len().max(first + from.len()), filler);
        to[first..][..from.len()].copy_from_slice(from);
    } else {
        to.clear();
    }
}

fn copy_out<T: Copy>(to: &mut [T], from: &[T], first: usize) {
    to.iter_mut().zip(from.iter().skip(first)).for_each(|(to, from)| *to = *from);
}

impl PoseBuffer {
    /// Does `work` for each of `count` jobs. `bones` must hold all that a job reads or writes, with all above them.
    /// Jobs that share a bone keep their order. Morph weights are not shared.
    pub(crate) fn for_each_rig<J: Send, S: Default>(
        &mut self,
        (jobs, count): (impl Iterator<Item = J>, usize),
        bones: impl Fn(&J) -> Range<usize>,
        scratch: &mut S,
        work: impl Fn(&mut Self, &mut S, J) + Sync + Send,
    ) {
        let shares @ 2.. = parallel::shares(count, LEAST_SHARE) else {
            return jobs.for_each(|job| work(self, scratch, job));
        };
        let shares = into_shares(jobs, bones, count.div_ceil(shares));
        let Self { local, replaced, displaced, carrier_from_bones, carriers } = self;
        let tables = (split(&mut local.bones, &shares).zip(split(replaced, &shares)))
            .zip(split(displaced, &shares).zip(split(carrier_from_bones, &shares)));
        parallel::map(shares.into_iter().zip(tables), |(share, ((local, replaced), (displaced, placed)))| {
            COPY.with_borrow_mut(|copy| {
                let (first, mut scratch) = (share.bones.start, S::default());
                copy_in(&mut copy.local.bones, local, first);
                copy_in(&mut copy.replaced, replaced, first);
                copy_in(&mut copy.displaced, displaced, first);
                copy_in(&mut copy.carrier_from_bones, placed, first);
                copy.carriers.clone_from(carriers);
                share.jobs.into_iter().for_each(|(_, job)| work(copy, &mut scratch, job));
                copy_out(local, &copy.local.bones, first);
                copy_out(replaced, &copy.replaced, first);
                copy_out(displaced, &copy.displaced, first);
                copy_out(placed, &copy.carrier_from_bones, first);
            });
        });
    }
}
