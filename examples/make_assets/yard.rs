//! The test level: a walled yard of 24 by 18 m, with one of each thing that collision code trips on.

use glam::{Affine3A, Quat, Vec3, vec3};
use rigyard::geometry::{MeshData, primitives};

use crate::glb::{Glb, MaterialId, Paint, Piece};
use crate::textures;

const WALL: f32 = 0.3;
const TERRACE: f32 = 2.16;

struct Yard {
    glb: Glb,
    group: Option<usize>,
    floor: MaterialId,
    wall: MaterialId,
    stone: MaterialId,
    coping: MaterialId,
    orange: MaterialId,
    teal: MaterialId,
    plum: MaterialId,
}

pub fn build() -> Glb {
    let mut glb = Glb::default();
    let texture = glb.texture(&textures::tiles());
    let mut paint = |name, colour| glb.material(name, Paint { colour, texture, metres_per_repeat: 2.0 });
    let mut yard = Yard {
        floor: paint("Floor", 0xaab0b6),
        wall: paint("Wall", 0xe9e2d4),
        stone: paint("Stone", 0xc9c4bb),
        coping: paint("Coping", 0x56606e),
        orange: paint("Orange", 0xeb9a55),
        teal: paint("Teal", 0x5fb3ae),
        plum: paint("Plum", 0xa88bb8),
        glb,
        group: None,
    };
    yard.grounds();
    yard.terrace();
    yard.rooms();
    yard.corners();
    yard.glb
}

fn block(material: MaterialId, min: Vec3, max: Vec3) -> Piece {
    (material, primitives::cuboid(max - min), Affine3A::from_translation((min + max) / 2.0))
}

fn at(material: MaterialId, mesh: MeshData, centre: Vec3, degrees: f32) -> Piece {
    (material, mesh, Affine3A::from_rotation_translation(Quat::from_rotation_y(degrees.to_radians()), centre))
}

impl Yard {
    fn begin(&mut self, group: &str) {
        self.group = Some(self.glb.node(group, None, None, Vec3::ZERO));
    }

    /// Adds a node whose origin is under its first piece.
    fn add(&mut self, name: &str, mut pieces: Vec<Piece>) {
        let origin = Vec3::from(pieces[0].2.translation).with_y(0.0);
        pieces.iter_mut().for_each(|piece| piece.2 = Affine3A::from_translation(-origin) * piece.2);
        let mesh = self.glb.mesh(name, &pieces, origin);
        self.glb.node(name, self.group, Some(mesh), origin);
    }

    /// A wall with a dark top, between two points of the floor plan.
    fn wall(
        &self,
        material: MaterialId,
        from: [f32; 2],
        to: [f32; 2],
        [bottom, top]: [f32; 2],
    ) -> Vec<Piece> {
        let (from, to) = (vec3(from[0], 0.0, from[1]), vec3(to[0], 0.0, to[1]));
        let degrees = (from.z - to.z).atan2(to.x - from.x).to_degrees();
        let slab = |material, low: f32, high: f32| {
            let size = vec3(from.distance(to), high - low, WALL);
            at(material, primitives::cuboid(size), from.midpoint(to).with_y((low + high) / 2.0), degrees)
        };
        vec![slab(material, bottom, top - 0.08), slab(self.coping, top - 0.08, top)]
    }

    fn grounds(&mut self) {
        self.begin("Grounds");
        self.add("Floor", vec![block(self.floor, vec3(-12.3, -0.4, -9.3), vec3(12.3, 0.0, 9.3))]);
        self.add("North wall", self.wall(self.wall, [-12.3, -9.15], [12.3, -9.15], [0.0, 4.0]));
        self.add("West wall", self.wall(self.wall, [-12.15, -9.0], [-12.15, 9.0], [0.0, 4.0]));
        self.add("East wall", self.wall(self.wall, [12.15, -9.0], [12.15, 9.0], [0.0, 1.3]));
        self.add("South wall", self.wall(self.wall, [-12.3, 9.15], [12.3, 9.15], [0.0, 1.3]));
        self.add(
            "Dome",
            vec![at(self.plum, primitives::quarter_dome(3.0, 0.2, 10), vec3(-8.6, 0.0, 4.6), 90.0)],
        );
        let pillar = [
            at(self.wall, primitives::frustum(0.3, 0.3, 2.4), Vec3::Y * 1.4, 0.0),
            block(self.coping, vec3(-0.4, 0.0, -0.4), vec3(0.4, 0.2, 0.4)),
            block(self.coping, vec3(-0.4, 2.6, -0.4), vec3(0.4, 2.75, 0.4)),
        ];
        let pillar = self.glb.mesh("Pillar", &pillar, Vec3::ZERO);
        for (number, x) in [4.0, 7.0, 10.0].into_iter().enumerate() {
            self.glb.node(&format!("Pillar {}", number + 1), self.group, Some(pillar), vec3(x, 0.0, -1.2));
        }
    }

    fn terrace(&mut self) {
        self.begin("Terrace");
        self.add("Deck", vec![block(self.stone, vec3(-12.0, 0.0, -9.0), vec3(0.0, TERRACE, -5.5))]);
        let descent = |x: f32, run: f32| vec3(x, TERRACE / 2.0, -5.5 + run / 2.0);
        // Twelve steps of 0.18 by 0.28 m.
        self.add(
            "Stairs",
            vec![at(self.orange, primitives::stairs(vec3(2.4, TERRACE, 3.36), 12), descent(-1.8, 3.36), 0.0)],
        );
        for (degrees, x) in [(20.0_f32, -4.8), (30.0, -7.6), (50.0, -10.4)] {
            let run = TERRACE / degrees.to_radians().tan();
            let ramp = at(self.teal, primitives::ramp(vec3(2.2, TERRACE, run)), descent(x, run), 0.0);
            self.add(&format!("Ramp {degrees}°"), vec![ramp]);
        }
    }

    fn rooms(&mut self) {
        self.begin("Rooms");
        let (height, lintel) = ([0.0, 2.8], [2.2, 2.8]);
        let spans = [
            (2.0, 3.4, height),
            (3.4, 4.8, lintel),
            (4.8, 8.8, height),
            (8.8, 10.2, lintel),
            (10.2, 12.0, height),
        ];
        let front = spans
            .into_iter()
            .flat_map(|(from, to, heights)| self.wall(self.wall, [from, -4.0], [to, -4.0], heights));
        self.add("Front wall", front.collect());
        self.add("Side wall", self.wall(self.wall, [2.15, -9.0], [2.15, -4.15], height));
        let spans = [(-9.0, -7.2, height), (-7.2, -6.0, lintel), (-6.0, -4.15, height)];
        let middle = spans
            .into_iter()
            .flat_map(|(from, to, heights)| self.wall(self.wall, [7.0, from], [7.0, to], heights));
        self.add("Middle wall", middle.collect());
        self.add("Back wall", self.wall(self.wall, [12.15, -9.0], [12.15, -3.85], [1.3, 2.8]));
        for (number, height) in [0.15, 0.29, 0.45].into_iter().enumerate() {
            let x = 8.0 + number as f32 * 1.3;
            let ledge = block(self.orange, vec3(x, 0.0, -9.0), vec3(x + 1.2, height, -7.6));
            self.add(&format!("Ledge {:.0} cm", height * 100.0), vec![ledge]);
        }
    }

    fn corners(&mut self) {
        self.begin("Corners");
        for (name, apex, degrees, length) in
            [("Sharp corner", [11.4, 1.8], 20.0_f32, 4.0), ("Blunt corner", [1.0, 8.0], 120.0, 2.2)]
        {
            let opens_toward: f32 = if degrees < 90.0 { 180.0 } else { 270.0 };
            let arms = [-0.5, 0.5].into_iter().flat_map(|side| {
                let (sin, cos) = (opens_toward + side * degrees).to_radians().sin_cos();
                // One arm is a little lower, so that their tops do not flicker where they cross.
                self.wall(
                    self.teal,
                    apex,
                    [apex[0] + cos * length, apex[1] + sin * length],
                    [0.0, 1.2 + side * 0.01],
                )
            });
            self.add(name, arms.collect());
        }
        // Its underside slopes from 2.2 m at the west end down to 1.2 m at the east wall.
        let (run, drop) = (4.5_f32, 1.0_f32);
        let tilt = Affine3A::from_rotation_translation(
            Quat::from_rotation_z(-drop.atan2(run)),
            vec3(9.75, 1.78, 6.9),
        );
        let mut ceiling = vec![(self.orange, primitives::cuboid(vec3(run.hypot(drop), 0.15, 3.0)), tilt)];
        ceiling.extend([5.5, 8.1].map(|z| block(self.coping, vec3(7.6, 0.0, z), vec3(7.8, 2.2, z + 0.2))));
        self.add("Low ceiling", ceiling);
    }
}
