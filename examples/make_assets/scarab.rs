//! A six-legged beetle, a metre long, modelled standing and facing +Z.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3, vec3};
use rigyard::geometry::MeshData;

use crate::glb::{Finish, Glb, Hold, SkinnedSurface};

/// Each leg's name, its hip along the body, and how far forward it points, in degrees.
const LEGS: [(&str, f32, f32); 3] = [("Front", 0.3, 44.0), ("Middle", 0.02, 0.0), ("Rear", -0.26, -44.0)];
const BODY: u8 = 0;
const HEAD: u8 = 1;
const ABDOMEN: u8 = 2;

#[derive(Clone, Copy)]
enum Coat {
    Shell,
    Chitin,
    Amber,
    Ivory,
    Pupil,
}

struct Scarab {
    glb: Glb,
    /// Each joint's node, and where it is.
    joints: Vec<(usize, Vec3)>,
    /// One for each coat.
    surfaces: [SkinnedSurface; 5],
}

pub fn build() -> Glb {
    let mut glb = Glb::default();
    let coats = [
        ("Shell", 0x17a398, 0.25, 0.28),
        ("Chitin", 0x2c3444, 0.0, 0.55),
        ("Amber", 0xf5a623, 0.0, 0.4),
        ("Ivory", 0xfaf6ea, 0.0, 0.3),
        ("Pupil", 0x101218, 0.0, 0.15),
    ];
    let surfaces = coats.map(|(name, colour, metallic, roughness)| SkinnedSurface {
        material: glb.finish(name, Finish { colour, metallic, roughness }),
        mesh: MeshData::default(),
        holds: Vec::new(),
    });
    let mut scarab = Scarab { glb, joints: Vec::new(), surfaces };
    scarab.joint("Body", None, vec3(0.0, 0.48, 0.0));
    scarab.joint("Head", Some(BODY), vec3(0.0, 0.51, 0.38));
    scarab.joint("Abdomen", Some(BODY), vec3(0.0, 0.53, 0.05));
    scarab.trunk();
    let feelers = [("L", 1.0), ("R", -1.0)].map(|(side, x)| {
        LEGS.iter().for_each(|&leg| scarab.leg(leg, side, x));
        scarab.wing_case(x);
        scarab.face(side, x)
    });
    let Scarab { mut glb, joints, surfaces } = scarab;
    glb.skinned("Scarab", &surfaces, &joints);

    let sway = |joint: u8, axis: Vec3, degrees: &[f32]| {
        let turn = |degrees: &f32| Quat::from_axis_angle(axis.normalize(), degrees.to_radians());
        (joints[usize::from(joint)].0, degrees.iter().map(turn).collect())
    };
    let tracks = [
        sway(HEAD, vec3(0.2, 1.0, 0.0), &[0.0, 9.0, 9.0, -7.0, -7.0, 0.0]),
        sway(ABDOMEN, Vec3::X, &[0.0, 2.0, 0.0, 2.0, 0.0]),
        sway(feelers[0], vec3(1.0, 0.6, 0.0), &[0.0, 16.0, -8.0, 12.0, -12.0, 6.0, -6.0, 0.0]),
        sway(feelers[1], vec3(1.0, -0.6, 0.0), &[0.0, -10.0, 14.0, -6.0, 16.0, -10.0, 0.0]),
    ];
    glb.clip("Idle", 4.0, &tracks);
    glb
}

fn held_by(joint: u8) -> impl Fn(Vec3) -> Hold {
    move |_| ([joint, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])
}

impl Scarab {
    fn joint(&mut self, name: &str, parent: Option<u8>, at: Vec3) -> u8 {
        let parent = parent.map(|parent| self.joints[usize::from(parent)]);
        let node =
            self.glb.node(name, parent.map(|it| it.0), None, at - parent.map_or(Vec3::ZERO, |it| it.1));
        self.joints.push((node, at));
        self.joints.len() as u8 - 1
    }

    /// A surface of rings, from `point(along, angle)` with `along` from 0 to 1.
    fn skin(
        &mut self,
        coat: Coat,
        [rings, sides]: [u32; 2],
        point: impl Fn(f32, f32) -> Vec3,
        hold: impl Fn(Vec3) -> Hold,
    ) {
        const NUDGE: f32 = 0.01;
        let SkinnedSurface { mesh, holds, .. } = &mut self.surfaces[coat as usize];
        let first = mesh.positions.len() as u32;
        for (ring, side) in (0..=rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let (along, angle) = (ring as f32 / rings as f32, TAU * side as f32 / sides as f32);
            // A pole has no girth to take a normal from.
            let near = along.clamp(NUDGE * 2.0, 1.0 - NUDGE * 2.0);
            let round = point(near, angle + NUDGE) - point(near, angle - NUDGE);
            let onward = point(near + NUDGE, angle) - point(near - NUDGE, angle);
            let at = point(along, angle);
            mesh.positions.push(at);
            mesh.normals.push(round.normalize().cross(onward.normalize()).normalize());
            holds.push(hold(at));
            if ring < rings {
                let [a, b] = [side, (side + 1) % sides].map(|side| first + ring * sides + side);
                mesh.triangles.extend((ring > 0).then_some([a, b, b + sides]));
                mesh.triangles.extend((ring + 1 < rings).then_some([a, b + sides, a + sides]));
            }
        }
    }

    fn egg(&mut self, coat: Coat, joint: u8, centre: Vec3, radii: Vec3, turn: Quat) {
        let placed = Affine3A::from_scale_rotation_translation(radii, turn, centre);
        let point = |along: f32, angle: f32| {
            let (girth, height) = (along * PI).sin_cos();
            placed.transform_point3(vec3(angle.cos() * girth, angle.sin() * girth, -height))
        };
        let detail = if radii.max_element() > 0.1 { [14, 20] } else { [8, 10] };
        self.skin(coat, detail, point, held_by(joint));
    }

    fn ball(&mut self, coat: Coat, joint: u8, centre: Vec3, radius: f32) {
        self.egg(coat, joint, centre, Vec3::splat(radius), Quat::IDENTITY);
    }

    /// A closed horn along a curve that bows toward its middle point. Its radii are at even steps.
    fn horn(&mut self, coat: Coat, [from, bow, to]: [Vec3; 3], radii: &[f32], hold: impl Fn(Vec3) -> Hold) {
        const RINGS: u32 = 12;
        let flat = (bow - from)
            .cross(to - from)
            .try_normalize()
            .unwrap_or((to - from).normalize().any_orthonormal_vector());
        let point = |along: f32, angle: f32| {
            // The first and last rings close the ends.
            let rings = RINGS as f32;
            let share = ((along * rings - 1.0) / (rings - 2.0)).clamp(0.0, 1.0);
            let cap = ((along - (share * (rings - 2.0) + 1.0) / rings) * rings).clamp(-1.0, 1.0);
            let place = share * (radii.len() - 1) as f32;
            let index = (place as usize).min(radii.len() - 2);
            let radius = radii[index] + (radii[index + 1] - radii[index]) * (place - index as f32);
            let (near, far) = (from.lerp(bow, share), bow.lerp(to, share));
            let onward = (far - near).normalize();
            let out = flat * angle.cos() + onward.cross(flat) * angle.sin();
            near.lerp(far, share) + (out * (1.0 - cap.abs()) + onward * cap * 0.6) * radius
        };
        self.skin(coat, [RINGS, 10], point, hold);
    }

    fn trunk(&mut self) {
        let pitch = |degrees: f32| Quat::from_rotation_x(degrees.to_radians());
        self.egg(Coat::Chitin, BODY, vec3(0.0, 0.47, 0.03), vec3(0.185, 0.095, 0.42), Quat::IDENTITY);
        self.egg(Coat::Shell, BODY, vec3(0.0, 0.555, 0.24), vec3(0.185, 0.115, 0.165), pitch(12.0));
        self.egg(Coat::Amber, BODY, vec3(0.0, 0.545, 0.165), vec3(0.195, 0.128, 0.06), pitch(6.0));
        self.egg(Coat::Chitin, HEAD, vec3(0.0, 0.51, 0.46), vec3(0.125, 0.095, 0.12), pitch(10.0));
        self.egg(Coat::Shell, HEAD, vec3(0.0, 0.555, 0.45), vec3(0.095, 0.065, 0.115), pitch(16.0));
        let horn = [vec3(0.0, 0.57, 0.51), vec3(0.0, 0.62, 0.64), vec3(0.0, 0.76, 0.61)];
        self.horn(Coat::Amber, horn, &[0.036, 0.026, 0.016, 0.004], held_by(HEAD));
        for (nth, girth) in [(0.0, 0.17), (1.0, 0.145), (2.0, 0.105)] {
            let centre = vec3(0.0, 0.505 + nth * 0.008, -0.3 - nth * 0.075);
            self.egg(Coat::Amber, ABDOMEN, centre, vec3(girth, girth * 0.55, 0.085), Quat::IDENTITY);
        }
    }

    /// `x` is 1 on the left and -1 on the right.
    fn wing_case(&mut self, x: f32) {
        let (centre, radii) = (vec3(0.07 * x, 0.585, -0.15), vec3(0.14, 0.135, 0.335));
        let turn = Quat::from_rotation_y(-0.04 * x) * Quat::from_rotation_x(-0.05);
        self.egg(Coat::Shell, ABDOMEN, centre, radii, turn);
        for (toward, size) in
            [(vec3(0.45, 0.85, 0.3), 0.042), (vec3(0.7, 0.65, -0.15), 0.036), (vec3(0.25, 0.8, -0.55), 0.034)]
        {
            let unit = (toward * vec3(x, 1.0, 1.0)).normalize();
            let normal = turn * (unit / radii).normalize();
            let spot = centre + turn * (unit * radii) - normal * 0.006;
            self.egg(
                Coat::Ivory,
                ABDOMEN,
                spot,
                vec3(size, size, 0.011),
                Quat::from_rotation_arc(Vec3::Z, normal),
            );
        }
    }

    /// Gives the joint of the feeler.
    fn face(&mut self, side: &str, x: f32) -> u8 {
        let at = |across: f32, y, z| vec3(across * x, y, z);
        self.ball(Coat::Ivory, HEAD, at(0.078, 0.54, 0.525), 0.052);
        self.ball(Coat::Pupil, HEAD, at(0.09, 0.544, 0.552), 0.03);
        let jaw = [at(0.055, 0.46, 0.53), at(0.1, 0.44, 0.62), at(0.015, 0.44, 0.66)];
        self.horn(Coat::Ivory, jaw, &[0.02, 0.016, 0.003], held_by(HEAD));
        let stalk = [at(0.055, 0.59, 0.47), at(0.09, 0.78, 0.5), at(0.2, 0.78, 0.65)];
        let feeler = self.joint(&format!("Feeler.{side}"), Some(HEAD), stalk[0]);
        // It bends along its length, so its weight passes from the head to its own joint.
        self.horn(Coat::Chitin, stalk, &[0.009, 0.006, 0.005], |point| {
            let share = ((point.distance(stalk[0]) / 0.2).clamp(0.125, 1.0) * 256.0).round() / 256.0;
            if share == 1.0 {
                held_by(feeler)(point)
            } else {
                ([feeler, HEAD, 0, 0], [share, 1.0 - share, 0.0, 0.0])
            }
        });
        self.ball(Coat::Amber, feeler, stalk[2], 0.018);
        feeler
    }

    fn leg(&mut self, (name, z, degrees): (&str, f32, f32), side: &str, x: f32) {
        let out = vec3(degrees.to_radians().cos() * x, 0.0, degrees.to_radians().sin());
        let hip = vec3(if name == "Middle" { 0.195 } else { 0.17 } * x, 0.44, z);
        let (knee, toe) = (hip + out * 0.32 + Vec3::Y * 0.17, (hip + out * 0.55).with_y(0.003));
        let thigh = self.joint(&format!("{name} thigh.{side}"), Some(BODY), hip);
        let shin = self.joint(&format!("{name} shin.{side}"), Some(thigh), knee);
        self.ball(Coat::Chitin, BODY, hip, 0.055);
        let bowed = |from: Vec3, to: Vec3, bow: Vec3| [from, from.midpoint(to) + bow, to];
        self.horn(
            Coat::Shell,
            bowed(hip, knee, Vec3::Y * 0.015),
            &[0.026, 0.04, 0.038, 0.03, 0.022],
            held_by(thigh),
        );
        self.ball(Coat::Amber, shin, knee, 0.036);
        let cuff = knee.lerp(toe, 0.55) + out * 0.008;
        self.horn(
            Coat::Shell,
            bowed(knee, cuff, out * 0.012),
            &[0.022, 0.034, 0.031, 0.025, 0.02],
            held_by(shin),
        );
        self.ball(Coat::Amber, shin, cuff, 0.023);
        self.horn(Coat::Chitin, bowed(cuff, toe, out * 0.006), &[0.018, 0.018, 0.014, 0.007], held_by(shin));
    }
}
