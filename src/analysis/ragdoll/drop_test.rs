//! Throws a ragdoll at a floor and down stairs in seeded ways, and lists what went wrong.
//!
//! Each throw is a run of the project itself, with the ground added and some takes after its own. So its replay shows
//! the very same ticks.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::throws::{Ground, Throw};
use crate::analysis::Progress;
use crate::parts::quantity::with_unit;
use crate::parts::{DropTest, ObjectId, Take, Tick};
use crate::physics::{ColliderIndex, CollisionWorld, CookedDef, RagdollDef, ShapeCache, World};
use crate::project::Object;
use crate::sim::{Scene, Script};

/// A throw is watched for this many times as long as it may take to settle, and this many seconds more.
const PATIENCE: f32 = 1.5;
const FLIGHT_SECONDS: f32 = 3.0;
/// It is still once no body is faster than this share of its size in a second, and stays so for these seconds.
const STILL_SPEED: f32 = 0.015;
const STILL_SECONDS: f32 = 0.4;
/// It has landed once its centre of mass is within this share of its size of the height that it ends at.
const LANDED: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DropFault {
    JointApart,
    LimitBroken,
    Inside,
    SlowToSettle,
}

/// The worst of one kind that one throw showed, whether or not that is more than is allowed.
#[derive(Clone, Debug, PartialEq)]
pub struct DropReading {
    pub fault: DropFault,
    /// In metres, degrees or seconds. One that never settles has the time for which it was watched.
    pub amount: f32,
    /// The joint's body, the two that overlap, or the ragdoll's own object.
    pub objects: Vec<ObjectId>,
    pub tick: Tick,
    /// Its place among the throws.
    pub throw: usize,
    /// Where the ragdoll then was.
    pub place: glam::Vec3,
}

#[derive(Clone, Debug)]
pub struct DropReport {
    pub ragdoll: ObjectId,
    pub settings: DropTest,
    /// The longest side of the ragdoll, in metres.
    pub size: f32,
    /// What a replay adds to the project, beside a throw's takes.
    pub ground: Vec<Object>,
    pub throws: Vec<Throw>,
    pub readings: Vec<DropReading>,
}

/// One fault of one joint or pair, in the throw that showed it most.
#[derive(Clone, Debug, PartialEq)]
pub struct DropFinding {
    pub worst: DropReading,
    /// In how many throws it was the worst of its kind.
    pub throws: usize,
}

impl DropFault {
    pub fn allowed(self, settings: &DropTest) -> f32 {
        match self {
            Self::JointApart => settings.gap,
            Self::LimitBroken => settings.past_limit,
            Self::Inside => settings.overlap,
            Self::SlowToSettle => settings.settling,
        }
    }
}

impl DropReport {
    /// By kind, and the worst of each first.
    pub fn findings(&self) -> Vec<DropFinding> {
        let mut faults: Vec<_> =
            self.readings.iter().filter(|it| it.amount > it.fault.allowed(&self.settings)).collect();
        faults.sort_by(|a, b| a.fault.cmp(&b.fault).then(b.amount.total_cmp(&a.amount)));
        let mut findings: Vec<DropFinding> = Vec::new();
        for fault in faults {
            match findings
                .iter_mut()
                .find(|it| (it.worst.fault, &it.worst.objects) == (fault.fault, &fault.objects))
            {
                Some(known) => known.throws += 1,
                None => findings.push(DropFinding { worst: fault.clone(), throws: 1 }),
            }
        }
        findings
    }

    /// The greatest of a kind in any throw.
    pub fn worst(&self, fault: DropFault) -> Option<&DropReading> {
        self.readings.iter().filter(|it| it.fault == fault).max_by(|a, b| a.amount.total_cmp(&b.amount))
    }
}

impl DropReading {
    pub fn describe(&self, scene: &Scene) -> String {
        let name = |nth: usize| self.objects.get(nth).map_or("", |&id| scene.name(id));
        let amount = |unit| with_unit(crate::parts::quantity::to_digits(self.amount, 2), unit);
        match self.fault {
            DropFault::JointApart => format!("The joint of {:?} comes {} apart", name(0), amount("m")),
            DropFault::LimitBroken => format!("{:?} goes {} past its limit", name(0), amount("°")),
            DropFault::Inside => format!("{:?} ends {} inside {:?}", name(0), amount("m"), name(1)),
            DropFault::SlowToSettle => format!("It still moves {} after it lands", amount("s")),
        }
    }
}

/// For the ragdoll that an object is, is part of or carries. `Ok(None)` if it was cancelled.
pub fn run(scene: &Scene, object: ObjectId, progress: &Progress) -> Result<Option<DropReport>, String> {
    let name = scene.name(object);
    let (_, ragdoll) = scene.ragdoll_of(object).ok_or_else(|| format!("{name:?} has no working ragdoll"))?;
    if ragdoll.object.is_spawned() {
        return Err(format!("{name:?} is spawned; test it in its prefab's own project"));
    }
    if scene.def.settings.gravity.y >= 0.0 {
        return Err("A drop test needs gravity that pulls down".to_owned());
    }
    let (ground, object) = (Ground::beside(scene, ragdoll), ragdoll.object);
    let (objects, mut project) = (ground.objects(scene, ragdoll), (*scene.project).clone());
    project.objects.extend(objects.iter().cloned().map(Arc::new));
    let scene = scene.revised(Arc::new(project));
    let Some((row, ragdoll)) = scene.ragdoll_of(object) else { return Ok(None) };
    let (settings, start) =
        (ragdoll.settings.drop_test, scene.project.takes.iter().map(Take::end).max().unwrap_or(0));
    progress.expect(settings.throws as usize);

    let cooked = Arc::new(CookedDef::new(scene.def.clone(), &mut ShapeCache::default()));
    let at_rest = overlaps(&CollisionWorld::at_start(cooked.clone()), ragdoll);
    let (mut world, mut script) = (World::new(cooked.clone()), Script::new(scene.project.takes.clone()));
    while world.tick() < start && !progress.is_cancelled() {
        script.step(&mut world);
    }
    let throws: Vec<_> =
        (1..=settings.throws).map(|number| ground.throw(&cooked, ragdoll, number, start)).collect();
    let trial = Trial { row, ragdoll, size: ground.size, at_rest: &at_rest, progress };
    let starts: Vec<_> = throws.iter().map(|throw| (world.clone(), throw)).collect();
    let readings =
        starts.into_par_iter().enumerate().map(|(at, (world, throw))| trial.watch(world, throw, at));
    let Some(readings) = readings.collect::<Option<Vec<_>>>() else { return Ok(None) };
    Ok(Some(DropReport {
        ragdoll: object,
        settings,
        size: ground.size,
        ground: objects,
        throws,
        readings: readings.concat(),
    }))
}

type Overlaps = HashMap<[usize; 2], f32>;

struct Trial<'a> {
    row: usize,
    ragdoll: &'a RagdollDef,
    size: f32,
    at_rest: &'a Overlaps,
    progress: &'a Progress,
}

impl Trial<'_> {
    fn watch(&self, mut world: World, throw: &Throw, at: usize) -> Option<Vec<DropReading>> {
        let (cooked, members, start) = (world.cooked().clone(), &self.ragdoll.members, world.tick());
        let (clock, mut script) = (&cooked.def.settings, Script::new(throw.takes.clone()));
        let last =
            start + clock.tick_at(FLIGHT_SECONDS + PATIENCE * self.ragdoll.settings.drop_test.settling);
        let object = |member: usize| cooked.def.bodies[members[member].body.0].object;
        let centre = |world: &World| {
            let centres = members.iter().map(|it| {
                world.frame().bodies[it.body.0].pose * cooked.centre_of_mass(it.body) * cooked.mass(it.body)
            });
            centres.sum::<glam::Vec3>() / self.ragdoll.settings.mass
        };
        let reading = |fault, amount, objects, world: &World| DropReading {
            fault,
            amount,
            objects,
            tick: world.tick(),
            throw: at,
            place: centre(world),
        };
        let mut worst =
            [DropFault::JointApart, DropFault::LimitBroken].map(|it| reading(it, 0.0, Vec::new(), &world));
        let (mut heights, mut moved) = (Vec::new(), start);
        while world.tick() < last && world.tick() <= moved + clock.tick_at(STILL_SECONDS) {
            if self.progress.is_cancelled() {
                return None;
            }
            script.step(&mut world);
            let report = world.frame().ragdolls[self.row];
            for (known, (amount, member)) in worst.iter_mut().zip([report.joint_gap, report.limit_excess]) {
                if amount > known.amount {
                    *known = reading(known.fault, amount, vec![object(member)], &world);
                }
            }
            heights.push(centre(&world).y);
            moved = if report.speed > STILL_SPEED * self.size { world.tick() } else { moved };
        }
        let lowest = heights.last().copied().unwrap_or(0.0);
        let landed =
            start + heights.iter().take_while(|&&it| it > lowest + LANDED * self.size).count() as Tick;
        let settling = clock.seconds(moved.saturating_sub(landed));
        let slow = DropReading {
            tick: moved,
            ..reading(DropFault::SlowToSettle, settling, vec![self.ragdoll.object], &world)
        };
        let deeper = overlaps(world.collision(), self.ragdoll)
            .into_iter()
            .map(|(pair, depth)| (depth - self.at_rest.get(&pair).unwrap_or(&0.0), pair));
        let deepest = deeper.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let inside =
            deepest.map(|(depth, pair)| reading(DropFault::Inside, depth, pair.map(object).into(), &world));
        self.progress.advance();
        Some(worst.into_iter().chain([slow]).chain(inside).collect())
    }
}

/// How deep each pair of members is in each other. Neighbours are left out, as a joint that bends brings them together.
fn overlaps(world: &CollisionWorld, ragdoll: &RagdollDef) -> Overlaps {
    let (def, mut found) = (&world.cooked().def, Overlaps::new());
    let member_of = |it: ColliderIndex| {
        let collider = Some(&def.colliders[it.0]).filter(|it| !it.trigger)?;
        Some((it, ragdoll.members.iter().position(|member| Some(member.body) == collider.mount.body)?))
    };
    let own: Vec<_> = world.cooked().colliders().filter_map(member_of).collect();
    for (&(a, later), &(b, earlier)) in own.iter().flat_map(|a| own.iter().map(move |b| (a, b))) {
        if later > earlier
            && ragdoll.members[later].parent.is_none_or(|(parent, _)| parent != earlier)
            && let Some(touch) = world.placed(a).gap(&world.placed(b), 0.0)
        {
            let depth = found.entry([later, earlier]).or_insert(0.0);
            *depth = depth.max(-touch.distance);
        }
    }
    found
}
