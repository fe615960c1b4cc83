//! Instances come into a world and leave it. The level itself is the first to come.

use std::sync::Arc;

use super::{Frame, Instance, World};
use crate::geometry::Pose;
use crate::parts::InstanceId;
use crate::rigid::Rigid;
use crate::{BodyState, CollisionWorld, CookedDef, Status};

impl World {
    /// At tick 0.
    pub fn new(cooked: Arc<CookedDef>) -> Self {
        let level = Instance { id: InstanceId::LEVEL, rows: cooked.def.level_rows(), prefab: None };
        let mut world = Self {
            rigid: Rigid::empty(&cooked.def.settings),
            collision: CollisionWorld::empty(cooked),
            crowd: Default::default(),
            rigs: Default::default(),
            softs: Default::default(),
            sensors: Default::default(),
            logic: Default::default(),
            navigation: Default::default(),
            stopwatch: Default::default(),
            teleported: Vec::new(),
            vacancies: Vec::new(),
            frame: Arc::default(),
            previous: Arc::default(),
        };
        world.add(level);
        world.rigid.find_contacts(world.collision.cooked());
        world.rigid.write_states(&mut world.collision, &world.frame.bodies);
        world.start_ragdolls();
        world.sense();
        world.previous = world.frame.clone();
        world
    }

    pub(super) fn spawn(&mut self, id: InstanceId, source: Option<&(Arc<CookedDef>, Pose)>) {
        if self.frame.instance(id).is_some() {
            return;
        }
        let (spawn, prefab) = match (self.cooked().spawn_of(id), source) {
            (Some(spawn), _) => (spawn, None),
            (None, Some((prefab, pose))) => {
                let vacancy = self.vacancies.iter().rposition(|(of, _)| Arc::ptr_eq(of, prefab));
                let vacant = vacancy.map(|at| self.vacancies.swap_remove(at).1);
                (
                    self.collision.redefine(|cooked| cooked.place(prefab, id, *pose, vacant)),
                    Some(prefab.clone()),
                )
            }
            (None, None) => return,
        };
        let rows = self.cooked().def.spawns[spawn].rows.clone();
        self.collision.add_fixed(&rows);
        self.add(Instance { id, rows, prefab });
        self.start_ragdolls();
    }

    /// Brings an instance in as it starts, and writes it into the frame that the next step leaves.
    fn add(&mut self, instance: Instance) {
        let (world, rows, frame) = (&mut self.collision, &instance.rows, Arc::make_mut(&mut self.frame));
        for body in rows.bodies() {
            let pose = world.cooked().def.bodies[body.0].pose;
            world.update(body, pose, BodyState::at_rest(pose, Status::Awake));
        }
        self.rigs.spawn_bones(world, rows);
        self.crowd.spawn(world, rows);
        self.rigs.spawn_limbs(world, &self.crowd, rows, frame);
        self.rigid.spawn(world, rows);
        self.rigs.spawn_ragdolls(world, &mut self.rigid, rows, frame);
        self.softs.spawn(&world.cooked().def, rows, world.bodies(), &frame.rigs, &mut frame.soft_bodies);
        self.sensors.spawn(world.cooked(), rows, frame);
        self.navigation.spawn(world, rows);
        let rules = rows.rules.clone();
        self.logic.spawn(rules.clone());
        frame.add(instance, world, &self.crowd);
        self.put_stocks_away(rules);
    }

    pub(super) fn despawn(&mut self, id: InstanceId) {
        let Some(Instance { rows, prefab, .. }) =
            self.frame.instance(id).filter(|_| id != InstanceId::LEVEL).cloned()
        else {
            return;
        };
        self.rigid.despawn(&rows);
        self.crowd.despawn(&self.collision.cooked().def, &rows);
        self.rigs.despawn(&rows);
        self.softs.despawn(&rows);
        self.sensors.despawn(&rows);
        self.logic.despawn(id, &rows.rules);
        self.navigation.despawn(&rows);
        self.collision.despawn(&rows);
        Frame::remove(Arc::make_mut(&mut self.frame), id);
        self.vacancies.extend(prefab.zip(self.collision.cooked().spawn_of(id)));
    }
}
