//! A robot arm of four links and a gripper: hard shells, joined by bellows that bend.
//!
//! It is modelled straight up along Y, and its nodes arch it toward +Z.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};
use rigyard::geometry::{MeshData, primitives};

use crate::glb::{Finish, Glb, Hold, MaterialId, SkinnedSurface};

const SIDES: u32 = 24;
/// A profile that turns more sharply than this (its cosine: 35°) has an edge there.
const SMOOTH_COSINE: f32 = 0.82;
const PLEATS: u32 = 5;

struct Link {
    name: &'static str,
    /// Of its joint in the bind pose.
    height: f32,
    radius: f32,
    /// Its rest pose, in degrees about X.
    bend: f32,
}

const LINKS: [Link; 4] = [
    Link { name: "Shoulder", height: 0.35, radius: 0.066, bend: -5.0 },
    Link { name: "Elbow", height: 0.9, radius: 0.056, bend: 65.0 },
    Link { name: "Wrist", height: 1.4, radius: 0.047, bend: 55.0 },
    Link { name: "Hand", height: 1.75, radius: 0.04, bend: 25.0 },
];
const KNUCKLES: f32 = 1.875;
const FINGERS: u8 = 3;
/// The joint of the first finger. The mount is joint 0, and the links come next.
const FIRST_FINGER: u8 = LINKS.len() as u8 + 1;

#[derive(Clone, Copy)]
enum Coat {
    Shell,
    Accent,
    Rubber,
    Steel,
}

struct Arm {
    /// One for each coat.
    surfaces: [SkinnedSurface; 4],
}

pub fn build() -> Glb {
    let mut glb = Glb::default();
    let mut finish =
        |name, colour, metallic, roughness| glb.finish(name, Finish { colour, metallic, roughness });
    let coats = [
        finish("Shell", 0xeef0f2, 0.0, 0.35),
        finish("Accent", 0xf08a3c, 0.0, 0.4),
        finish("Rubber", 0x2f353d, 0.0, 0.9),
        finish("Steel", 0x9aa5b1, 0.4, 0.35),
    ];
    pedestal(&mut glb, coats);
    let joints = skeleton(&mut glb);
    let blank = |material| SkinnedSurface { material, mesh: MeshData::default(), holds: Vec::new() };
    let mut arm = Arm { surfaces: coats.map(blank) };
    arm.shoulder();
    (1..LINKS.len()).for_each(|link| {
        arm.shell(link - 1);
        arm.bellows(link);
    });
    arm.gripper();
    glb.skinned("Arm", &arm.surfaces, &joints);
    clips(&mut glb, &joints);
    glb
}

fn about_x(degrees: f32) -> Quat {
    Quat::from_rotation_x(degrees.to_radians())
}

/// From the axes of the first finger to those of another.
fn around(finger: u8) -> Quat {
    Quat::from_rotation_y(TAU * f32::from(finger) / f32::from(FINGERS))
}

fn knuckle(finger: u8) -> Vec3 {
    around(finger) * vec3(0.0, KNUCKLES, 0.024)
}

/// Each joint's node, and where it is in the bind pose.
fn skeleton(glb: &mut Glb) -> Vec<(usize, Vec3)> {
    let mut joints = vec![(glb.node("Mount", None, None, Vec3::ZERO), Vec3::ZERO)];
    for link in &LINKS {
        let ((parent, from), at) = (joints[joints.len() - 1], Vec3::Y * link.height);
        let node = glb.node(link.name, Some(parent), None, at - from);
        glb.turn(node, about_x(link.bend));
        joints.push((node, at));
    }
    let (hand, from) = joints[LINKS.len()];
    for finger in 0..FINGERS {
        let name = format!("Finger {}", finger + 1);
        joints.push((glb.node(&name, Some(hand), None, knuckle(finger) - from), knuckle(finger)));
    }
    joints
}

fn clips(glb: &mut Glb, joints: &[(usize, Vec3)]) {
    let grip = |degrees: &[f32]| {
        let finger = |finger: u8| {
            let turn = |&degrees: &f32| Quat::from_axis_angle(around(finger) * Vec3::X, degrees.to_radians());
            (joints[usize::from(FIRST_FINGER + finger)].0, degrees.iter().map(turn).collect())
        };
        (0..FINGERS).map(finger).collect::<Vec<_>>()
    };
    // Swings to one side, picks something up, and puts it down on the other.
    let swing = [0.0, 50.0, 50.0, 50.0, 50.0, -50.0, -50.0, -50.0, -50.0, 0.0_f32];
    let stoop = [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0];
    let mut tracks = grip(&[0.0, 22.0, 22.0, -4.0, -4.0, -4.0, -4.0, 22.0, 22.0, 0.0]);
    for (index, (link, lean)) in LINKS.iter().zip([42.0, 8.0, -22.0, 8.0]).enumerate() {
        let key = |(swing, stoop): (&f32, f32)| {
            Quat::from_rotation_y(if index == 0 { swing.to_radians() } else { 0.0 })
                * about_x(link.bend + lean * stoop)
        };
        tracks.push((joints[index + 1].0, swing.iter().zip(stoop).map(key).collect()));
    }
    glb.clip("Pick and place", 7.2, &tracks);
    glb.clip("Grip", 2.0, &grip(&[0.0, 10.0, -4.0, 0.0]));
}

/// It is not skinned, so it collides as it looks.
fn pedestal(glb: &mut Glb, coats: [MaterialId; 4]) {
    let piece = |coat: Coat, profile: &[Vec2]| (coats[coat as usize], lathe(profile), Affine3A::IDENTITY);
    let column = [(0.17, 0.035), (0.13, 0.06), (0.1, 0.1), (0.085, 0.15), (0.08, 0.2)].map(Vec2::from);
    let pieces = [
        piece(Coat::Rubber, &[vec2(0.2, 0.0), vec2(0.2, 0.025), vec2(0.19, 0.035), vec2(0.17, 0.035)]),
        piece(Coat::Shell, &column),
        piece(Coat::Accent, &[vec2(0.08, 0.2), vec2(0.088, 0.2), vec2(0.088, 0.225), vec2(0.0, 0.225)]),
    ];
    let mesh = glb.mesh("Pedestal", &pieces, Vec3::ZERO);
    glb.node("Pedestal", None, Some(mesh), Vec3::ZERO);
}

fn held_by(joint: u8) -> impl Fn(Vec3) -> Hold {
    move |_| ([joint, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])
}

/// How far a link's bellows reach to each side of its joint.
fn slack(link: usize) -> f32 {
    LINKS[link].radius * 1.35
}

impl Arm {
    fn add(&mut self, coat: Coat, piece: &MeshData, placed: Affine3A, hold: impl Fn(Vec3) -> Hold) {
        let SkinnedSurface { mesh, holds, .. } = &mut self.surfaces[coat as usize];
        mesh.append_bare(piece, &placed);
        mesh.normals.extend(piece.normals.iter().map(|&normal| placed.transform_vector3(normal).normalize()));
        holds.extend(mesh.positions[holds.len()..].iter().map(|&position| hold(position)));
    }

    fn turned(&mut self, coat: Coat, profile: &[Vec2], hold: impl Fn(Vec3) -> Hold) {
        self.add(coat, &lathe(profile), Affine3A::IDENTITY, hold);
    }

    /// A ball in a cup.
    fn shoulder(&mut self) {
        let Link { height, radius, .. } = LINKS[0];
        let cup = [(0.05, 0.225), (0.045, 0.26), (0.05, 0.28), (0.068, 0.305), (0.0, 0.305)];
        self.turned(Coat::Steel, &cup.map(Vec2::from), held_by(0));
        let ball: Vec<_> = (0..=12_u8)
            .map(|step| {
                Vec2::from_angle(TAU * (f32::from(step) / 24.0 - 0.25)) * radius * 1.1 + Vec2::Y * height
            })
            .collect();
        self.turned(Coat::Rubber, &ball, held_by(1));
    }

    /// A waisted tube, with a coloured cuff at each end.
    fn shell(&mut self, link: usize) {
        const CUFF: f32 = 0.035;
        let (near, far, hold) = (&LINKS[link], &LINKS[link + 1], || held_by(link as u8 + 1));
        let bottom = near.height + if link == 0 { near.radius * 0.7 } else { slack(link) };
        let top = far.height - slack(link + 1);
        let tube: Vec<_> = (0..=8_u8)
            .map(|step| {
                let along = f32::from(step) / 8.0;
                let radius =
                    (near.radius + (far.radius - near.radius) * along) * (0.94 - 0.6 * along * (1.0 - along));
                vec2(radius, bottom + CUFF + (top - bottom - 2.0 * CUFF) * along)
            })
            .collect();
        self.turned(Coat::Shell, &tube, hold());
        self.turned(Coat::Accent, &cuff(near.radius, bottom, bottom + CUFF), hold());
        self.turned(Coat::Accent, &cuff(far.radius, top - CUFF, top), hold());
    }

    /// Pleats whose weight passes from one link to the next.
    fn bellows(&mut self, link: usize) {
        let (Link { height, radius, .. }, slack) = (&LINKS[link], slack(link));
        let steps = PLEATS * 4;
        let profile: Vec<_> = (0..=steps)
            .map(|step| {
                let along = step as f32 / steps as f32;
                // Blended vertices shrink toward a bent joint, so the middle is made fatter.
                let girth = 0.8 + 0.6 * along * (1.0 - along) - 0.06 * (TAU * along * PLEATS as f32).cos();
                vec2(radius * girth, height + slack * (2.0 * along - 1.0))
            })
            .collect();
        self.turned(Coat::Rubber, &profile, |position| {
            let along = ((position.y - height) / slack * 0.5 + 0.5).clamp(0.0, 1.0);
            let share = (along * 256.0).round() / 256.0;
            match [link as u8, link as u8 + 1] {
                [near, _] if share == 0.0 => held_by(near)(position),
                [_, far] if share == 1.0 => held_by(far)(position),
                [near, far] => ([near, far, 0, 0], [1.0 - share, share, 0.0, 0.0]),
            }
        });
    }

    fn gripper(&mut self) {
        let (hand, last) = (&LINKS[LINKS.len() - 1], LINKS.len() as u8);
        let bottom = hand.height + slack(LINKS.len() - 1);
        self.turned(Coat::Accent, &cuff(hand.radius, bottom, bottom + 0.025), held_by(last));
        let palm = [(0.036, bottom + 0.025), (0.038, KNUCKLES - 0.02), (0.032, KNUCKLES), (0.0, KNUCKLES)];
        self.turned(Coat::Shell, &palm.map(Vec2::from), held_by(last));
        for finger in 0..FINGERS {
            let mut placed = Affine3A::from_rotation_translation(around(finger), knuckle(finger));
            for (coat, lean, size) in [
                (Coat::Steel, 10.0, vec3(0.018, 0.06, 0.012)),
                (Coat::Rubber, -32.0, vec3(0.016, 0.055, 0.01)),
            ] {
                placed *= Affine3A::from_quat(about_x(lean));
                let centred = placed * Affine3A::from_translation(Vec3::Y * size.y * 0.45);
                self.add(coat, &primitives::cuboid(size), centred, held_by(FIRST_FINGER + finger));
                placed *= Affine3A::from_translation(Vec3::Y * size.y * 0.9);
            }
        }
    }
}

/// A closed ring with chamfered edges.
fn cuff(radius: f32, bottom: f32, top: f32) -> [Vec2; 6] {
    const CHAMFER: f32 = 0.005;
    let inner = radius - CHAMFER;
    [
        (0.0, bottom),
        (inner, bottom),
        (radius, bottom + CHAMFER),
        (radius, top - CHAMFER),
        (inner, top),
        (0.0, top),
    ]
    .map(Vec2::from)
}

/// Turns a profile of radii and heights, from the bottom up, about Y.
fn lathe(profile: &[Vec2]) -> MeshData {
    let outward: Vec<Vec2> = profile.windows(2).map(|ends| -(ends[1] - ends[0]).perp().normalize()).collect();
    let mut mesh = MeshData::default();
    let ring = |mesh: &mut MeshData, at: Vec2, normal: Vec2| {
        for side in 0..SIDES {
            let (sine, cosine) = (TAU * side as f32 / SIDES as f32).sin_cos();
            mesh.positions.push(vec3(at.x * sine, at.y, at.x * cosine));
            mesh.normals.push(vec3(normal.x * sine, normal.y, normal.x * cosine));
        }
    };
    for (band, &normal) in outward.iter().enumerate() {
        let blend = |other: Option<&Vec2>| {
            other.filter(|other| other.dot(normal) > SMOOTH_COSINE).map(|&other| (other + normal).normalize())
        };
        // A smooth band starts on the ring that the one before ended on.
        if blend(outward[..band].last()).is_none() {
            ring(&mut mesh, profile[band], normal);
        }
        ring(&mut mesh, profile[band + 1], blend(outward.get(band + 1)).unwrap_or(normal));
        let upper = mesh.positions.len() as u32 - SIDES;
        for side in 0..SIDES {
            let [c, d] = [side, (side + 1) % SIDES].map(|side| upper + side);
            let (a, b) = (c - SIDES, d - SIDES);
            mesh.triangles.extend((profile[band].x > f32::EPSILON).then_some([a, b, d]));
            mesh.triangles.extend((profile[band + 1].x > f32::EPSILON).then_some([a, d, c]));
        }
    }
    mesh
}
