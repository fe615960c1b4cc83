//! Walkers made of blockout pieces, for trying a gait before there is a model.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};

use super::Edit;
use crate::analysis::walkers::{LegPlan, Proposal};
use crate::geometry::Bounds;
use crate::parts::*;
use crate::project::{Look, Object, Project};
use crate::sim::{Models, Scene};

const SHELL: u32 = 0x7c6be8;
const LEG: u32 = 0x4b5563;
const TRIM: u32 = 0xf0b24a;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Template {
    Biped,
    Quadruped,
    Hexapod,
    Octopod,
}

/// The left half of a creature.
struct Build {
    trunk: Bounds,
    head: Bounds,
    /// The hip, knee and tip of each leg.
    legs: Vec<[Vec3; 3]>,
    radius: f32,
    /// The size of a flat foot.
    foot: Option<Vec3>,
}

impl Template {
    pub const ALL: [Self; 4] = [Self::Biped, Self::Quadruped, Self::Hexapod, Self::Octopod];

    pub(crate) fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Biped => ("Biped", "A walker on two legs; select it and press Enter to drive"),
            Self::Quadruped => ("Quadruped", "A walker on four legs; select it and press Enter to drive"),
            Self::Hexapod => ("Hexapod", "A walker on six legs; select it and press Enter to drive"),
            Self::Octopod => ("Octopod", "A walker on eight legs; select it and press Enter to drive"),
        }
    }

    fn build(self) -> Build {
        let block = |y, z, size: Vec3| Bounds::around(vec3(0.0, y, z), size * 0.5);
        let sprawled = |(z, degrees): (f32, f32)| {
            let (hip, out) = (vec3(0.2, 0.44, z), Quat::from_rotation_y(-degrees.to_radians()) * Vec3::X);
            [hip, hip + out * 0.32 + Vec3::Y * 0.17, (hip + out * 0.54).with_y(0.03)]
        };
        let insect = |length: f32, legs: &[(f32, f32)]| Build {
            trunk: block(0.48, 0.0, vec3(0.36, 0.2, length)),
            head: block(0.52, length * 0.5 + 0.06, vec3(0.22, 0.14, 0.16)),
            legs: legs.iter().copied().map(sprawled).collect(),
            radius: 0.025,
            foot: None,
        };
        let upright =
            |z: f32, knee: f32| [vec3(0.17, 0.62, z), vec3(0.17, 0.33, z + knee), vec3(0.17, 0.035, z)];
        match self {
            Self::Biped => Build {
                trunk: block(1.18, 0.0, vec3(0.38, 0.56, 0.22)),
                head: block(1.6, 0.02, vec3(0.2, 0.22, 0.22)),
                legs: vec![[vec3(0.12, 0.9, 0.0), vec3(0.12, 0.49, 0.1), vec3(0.12, 0.08, 0.0)]],
                radius: 0.045,
                foot: Some(vec3(0.1, 0.06, 0.22)),
            },
            Self::Quadruped => Build {
                trunk: block(0.68, 0.0, vec3(0.28, 0.2, 0.9)),
                head: block(0.82, 0.52, vec3(0.18, 0.16, 0.24)),
                legs: vec![upright(0.36, -0.2), upright(-0.36, -0.2)],
                radius: 0.03,
                foot: None,
            },
            Self::Hexapod => insect(0.8, &[(0.32, 42.0), (0.0, 0.0), (-0.32, -42.0)]),
            Self::Octopod => insect(1.1, &[(0.48, 52.0), (0.16, 17.0), (-0.16, -17.0), (-0.48, -52.0)]),
        }
    }

    /// A project of this walker alone, whose first object is the walker.
    pub fn fragment(self, position: Vec3) -> Project {
        let (build, mut objects) = (self.build(), Vec::new());
        let mut add = |name: &str, parent, transform, piece: Option<(Piece, u32)>| {
            let id = ObjectId(objects.len() as u64 + 1);
            let look = piece.map(|(piece, rgb)| Look::Blockout(Blockout { piece, colour: Colour::hex(rgb) }));
            objects.push(Arc::new(Object { parent, transform, look, ..Object::new(id, name) }));
            Some(id)
        };
        let at = |position| Transform::at(rounded(position, 1e3));
        let block = |size, rgb| Some((Piece::Box(Block { size: rounded(size, 1e3) }), rgb));
        let top = add(self.text().0, None, at(position), None);
        let middle = build.trunk.centre();
        let body = add("Body", top, at(middle), block(build.trunk.size(), SHELL));
        add("Head", body, at(build.head.centre() - middle), block(build.head.size(), TRIM));

        let mut legs = Vec::new();
        for (side, flip) in [("L", Vec3::ONE), ("R", vec3(-1.0, 1.0, 1.0))] {
            for (number, points) in (1..).zip(&build.legs) {
                let points = points.map(|point| rounded(point * flip, 1e3));
                let (mut bones, mut above) = (Vec::new(), (body, middle));
                for ((name, girth), ends) in [("Hip", 1.3), ("Knee", 1.0)].into_iter().zip(points.windows(2))
                {
                    let cap = block(Vec3::splat(build.radius * 2.8), TRIM);
                    let bone = add(&format!("{name} {side}{number}"), above.0, at(ends[0] - above.1), cap);
                    let (along, length) = (ends[1] - ends[0]).normalize_and_length();
                    let height = length + if name == "Knee" { build.radius } else { 0.0 };
                    let rod = rounded(vec3(build.radius * girth, height, 0.0), 1e3);
                    let rotation =
                        rounded(degrees_from_quat(Quat::from_rotation_arc(Vec3::NEG_Y, along)), 10.0);
                    let piece = Piece::Cylinder(Round { radius: rod.x, height: rod.y });
                    add("Rod", bone, Transform { rotation, ..at(along * height * 0.5) }, Some((piece, LEG)));
                    bones.extend(bone);
                    above = (bone, ends[0]);
                }
                if let Some(size) = build.foot {
                    let ankle = add(&format!("Ankle {side}{number}"), above.0, at(points[2] - above.1), None);
                    add(
                        "Foot",
                        ankle,
                        at(vec3(0.0, size.y * 0.5 - points[2].y, size.z * 0.2)),
                        block(size, SHELL),
                    );
                    bones.extend(ankle);
                }
                let ankle = build.foot.map(|_| points[2].y);
                legs.push(LegPlan {
                    bones,
                    points: points.into(),
                    radius: build.radius,
                    ankle,
                    toe: build.foot.map_or(0.0, |size| size.z * 0.7),
                    toe_bone: None,
                    twists: Vec::new(),
                    followers: Vec::new(),
                    wanted: true,
                });
            }
        }
        let proposal =
            Proposal { object: ObjectId(1), legs, trunk: build.trunk.union(build.head), spine: None };
        let bare = Project { objects, ..Project::default() };
        let made = Edit::MakeWalker(Box::new(proposal))
            .apply(&Scene::new(Arc::new(bare.clone()), Models::default()));
        // Only a position that no object may have fails, and inserting the fragment says so.
        made.map_or(bare, |outcome| outcome.project)
    }
}
