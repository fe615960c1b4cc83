//! Judges feet by their skin. It skins their vertices itself, and makes its own solids of the level's blockouts.

use glam::{Affine3A, Vec3, Vec3Swizzles, Vec4, vec3};
use rigyard::geometry::Bounds;
use rigyard::parts::*;
use rigyard::physics::{BoneRef, Frame};
use rigyard::project::Look;
use rigyard::sim::{Scene, Timeline};

/// A sole this many metres from the ground can be seen to slide on it.
const TOUCHING: f32 = 0.005;

/// A convex solid, as the planes that bound it.
struct Block {
    planes: Vec<Vec4>,
    bounds: Bounds,
}

pub struct Terrain(Vec<Block>);

impl Terrain {
    pub fn of(scene: &Scene) -> Self {
        let mut blocks = Vec::new();
        for node in scene.nodes.iter() {
            let Some(Look::Blockout(blockout)) = &node.object.look else { continue };
            let place = node.world_from_object;
            let mut add = |min: Vec3, max: Vec3, cut: Option<Vec3>| {
                let sides = Vec3::AXES.into_iter().flat_map(|axis| [(axis, max), (-axis, min)]);
                let plane = |(normal, point): (Vec3, Vec3)| {
                    let normal = place.transform_vector3(normal).normalize();
                    normal.extend(-normal.dot(place.transform_point3(point)))
                };
                let planes = sides.chain(cut.map(|normal| (normal, Vec3::ZERO))).map(plane).collect();
                blocks.push(Block { planes, bounds: Bounds { min, max }.transformed(&place) });
            };
            match &blockout.piece {
                Piece::Box(it) => add(it.size * -0.5, it.size * 0.5, None),
                Piece::Ramp(it) => add(it.size * -0.5, it.size * 0.5, Some(vec3(0.0, it.size.z, it.size.y))),
                Piece::Stairs(Stairs { size, steps }) => (0..*steps).for_each(|nth| {
                    let [low, high] = [nth, nth + 1].map(|it| it as f32 / *steps as f32);
                    add(*size * -0.5, *size * vec3(0.5, high - 0.5, 0.5 - low), None);
                }),
                other => panic!("the judge does not know {other:?}"),
            }
        }
        Self(blocks)
    }

    /// How far each point is outside the terrain, or below 0 inside it.
    fn gaps(&self, points: &[Vec3]) -> Vec<f32> {
        let around = Bounds::of(points.iter().copied()).grown(0.03);
        let mut gaps = vec![0.03_f32; points.len()];
        for block in self.0.iter().filter(|it| it.bounds.overlaps(around)) {
            for (gap, point) in gaps.iter_mut().zip(points) {
                let mut outside = f32::MIN;
                for plane in &block.planes {
                    outside =
                        outside.max(plane.x * point.x + plane.y * point.y + plane.z * point.z + plane.w);
                }
                *gap = gap.min(outside);
            }
        }
        gaps
    }
}

type Vertex = Vec<(BoneRef, Vec3, f32)>;

/// The vertices of each foot of a scene's one rig.
pub struct Soles {
    feet: Vec<Vec<Vertex>>,
    pub ankles: Vec<BoneRef>,
    pub hips: BoneRef,
}

impl Soles {
    pub fn of(scene: &Scene) -> Self {
        let rig = scene.nodes.iter().flat_map(|node| &node.object.parts).find_map(Part::rig).unwrap();
        let bone = |id: ObjectId| scene.node(id).unwrap().bone.unwrap();
        let ends: Vec<_> = rig.limbs_of(LimbKind::Leg).map(|(_, leg)| leg.end.unwrap()).collect();
        let foot = |&end: &ObjectId| {
            let (first, mut vertices) = (scene.index_of(end).unwrap(), Vec::<Vertex>::new());
            let mut seen = std::collections::HashSet::new();
            for node in scene.nodes.iter().filter(|node| !node.skin.is_empty()) {
                for shape in &node.render_mesh.as_ref().unwrap().deformer.as_ref().unwrap().surfaces {
                    for (nth, &position) in shape.positions.iter().enumerate() {
                        let joints =
                            shape.influences(nth).iter().map(|it| (node.skin[it.joint as usize], it.weight));
                        let own =
                            joints.clone().filter(|it| (first..scene.nodes[first].end).contains(&it.0.node));
                        if own.map(|it| it.1).sum::<f32>() > 0.4
                            && seen.insert(position.to_array().map(f32::to_bits))
                        {
                            let own = |from_bind: Affine3A| from_bind.transform_point3(position);
                            let bound = joints.map(|(it, weight)| {
                                (scene.nodes[it.node].bone.unwrap(), own(it.node_from_bind), weight)
                            });
                            vertices.push(bound.collect());
                        }
                    }
                }
            }
            assert!(vertices.len() >= 4);
            vertices
        };
        Self {
            feet: ends.iter().map(foot).collect(),
            ankles: ends.into_iter().map(bone).collect(),
            hips: bone(rig.hips.unwrap()),
        }
    }

    pub fn posed(&self, frame: &Frame) -> Vec<Vec<Vec3>> {
        let bones = frame.rigs.bones();
        let skinned =
            |vertex: &Vertex| vertex.iter().map(|it| bones[it.0.0].transform_point3(it.1) * it.2).sum();
        self.feet.iter().map(|foot| foot.iter().map(skinned).collect()).collect()
    }
}

/// The worst of something, and the tick that it was at.
#[derive(Clone, Copy, Default)]
pub struct Worst(pub f32, pub Tick);

impl Worst {
    fn note(&mut self, value: f32, tick: Tick) {
        assert!(value.is_finite());
        if value > self.0 {
            *self = Self(value, tick);
        }
    }
}

impl std::fmt::Debug for Worst {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:.1} mm at {}", self.0 * 1e3, self.1)
    }
}

/// In metres. A jolt is a second difference between ticks.
#[derive(Debug, Default)]
pub struct Verdict {
    /// How much deeper a sole is than the clip has it under a level floor in the same tick.
    pub sunk: Worst,
    /// The share of the time that a planted one is over 1 cm higher, as when it rolls off the edge of a tread.
    pub hovering: f32,
    /// The way that the stillest vertex at the ground makes while a foot is planted.
    pub slip: Worst,
    /// Of the hips' height, beyond what the clip itself does.
    pub hips_jolt: Worst,
    /// The same for the ankles.
    pub foot_jolt: Worst,
    /// How far the hips and the ankles get from where the plain clip has them.
    pub change: Worst,
    /// The share of the time that a foot is planted.
    pub planted: f32,
    /// The plain clip on the same course: how far it sinks, and the jolt of its hips.
    pub plain: [Worst; 2],
}

/// Runs a scene beside the same one with its feet at a weight of 0.
pub fn judge(scene: &Scene, ticks: std::ops::RangeInclusive<Tick>) -> Verdict {
    let (terrain, soles, mut verdict) = (Terrain::of(scene), Soles::of(scene), Verdict::default());
    let mut plain = (*scene.project).clone();
    for part in plain.objects.iter_mut().flat_map(|it| &mut std::sync::Arc::make_mut(it).parts) {
        if let Part::Feet(feet) = part {
            feet.weight = 0.0;
        }
    }
    let mut runs = [Timeline::straight(scene), Timeline::straight(&scene.revised(plain.into()))];
    let (mut before, mut slips) = (Vec::<(Vec<Vec3>, bool)>::new(), vec![0.0; soles.ankles.len()]);
    let (mut offsets, mut floors) = (Vec::<Vec<Vec3>>::new(), Vec::new());
    for tick in ticks.clone() {
        runs.iter_mut().for_each(|run| (run.tick()..tick).for_each(|_| run.step()));
        let (frame, plain) = (runs[0].frame(), runs[1].frame());
        let (feet, floor) = (soles.posed(frame), plain.characters[0].1.feet.y as f32);
        let reports = &frame.feet[0].feet;
        for (nth, (foot, own)) in feet.iter().zip(soles.posed(plain)).enumerate() {
            let least = |gaps: &[f32]| gaps.iter().copied().fold(f32::MAX, f32::min);
            let (gaps, level) =
                (terrain.gaps(foot), own.iter().map(|it| it.y - floor).fold(f32::MAX, f32::min));
            let gap = least(&gaps);
            verdict.sunk.note(level.min(0.0) - gap, tick);
            verdict.plain[0].note(level.min(0.0) - least(&terrain.gaps(&own)), tick);
            let was_planted = before.get(nth).filter(|it| it.1 && reports[nth].is_planted);
            let Some((last, _)) = was_planted else {
                slips[nth] = 0.0;
                continue;
            };
            let at_ground = foot.iter().zip(last).zip(&gaps).filter(|it| *it.1 <= gap.max(0.0) + 0.005);
            let way = at_ground.map(|((now, last), _)| (*now - *last).xz().length()).fold(f32::MAX, f32::min);
            slips[nth] += if gap < TOUCHING { way } else { 0.0 };
            verdict.slip.note(slips[nth], tick);

            verdict.hovering +=
                f32::from(gap - level.max(0.0) > 0.01) / (feet.len() * ticks.clone().count()) as f32;
            verdict.planted += 1.0 / (feet.len() * ticks.clone().count()) as f32;
        }
        before = feet.into_iter().zip(reports).map(|(foot, it)| (foot, it.is_planted)).collect();

        let moved = |&bone: &BoneRef| Vec3::from(frame.bone(bone).translation - plain.bone(bone).translation);
        let moves: Vec<_> = [soles.hips].iter().chain(&soles.ankles).map(moved).collect();
        moves.iter().for_each(|it| verdict.change.note(it.length(), tick));
        offsets.push(moves.iter().map(|&it| it + Vec3::Y * floor).collect());
        floors.push(floor);
        if let ([.., a, b, c], [.., x, y, z]) = (&offsets[..], &floors[..]) {
            let jolt = |nth: usize| a[nth] - b[nth] * 2.0 + c[nth];
            verdict.hips_jolt.note(jolt(0).y.abs(), tick);
            (1..c.len()).for_each(|nth| verdict.foot_jolt.note(jolt(nth).y.abs(), tick));
            verdict.plain[1].note((x - 2.0 * y + z).abs(), tick);
        }
    }
    verdict
}
