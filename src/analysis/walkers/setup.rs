//! Settings that suit a set of legs: a stance, joints that keep their side, and steps and a character in
//! proportion.

use glam::{Vec3, vec3};

use super::{LegPlan, Proposal};
use crate::geometry::{Pose, rigid_part, split_affine};
use crate::parts::quantity::{FORCE, MASS, SKIN, STATURE, STEP_TIME};
use crate::parts::*;
use crate::project::Object;
use crate::sim::{LEAST_LEGS, Scene, mirror};

/// A leg under the body stands at no more than this share of its reach, to have some left for a stride.
const UPRIGHT_STANCE: f32 = 0.92;
/// One with a foot to roll on may stand this straight.
const FOOTED_STANCE: f32 = 0.988;
/// A sprawling creature's belly is at least this share of its legs' reach off the ground.
const BELLY_CLEARANCE: f32 = 0.08;
/// A sprawling leg that was modelled straighter than this share of its reach is drawn in,
const SPRAWLED_STRAIGHT: f32 = 0.85;
/// to these shares of its reach out from the hip and down from it.
const SPRAWLED_STANCE: [f32; 2] = [0.6, 0.42];
/// Step length and height, as shares of the shortest leg's reach.
const UPRIGHT_STEP: [f32; 2] = [0.72, 0.16];
const SPRAWLED_STEP: [f32; 2] = [0.48, 0.15];
const BIPED_STEP: [f32; 2] = [0.72, 0.1];
/// A foot that rolls reaches farther behind its hip than ahead of it.
const FOOTED_LEAD: f32 = 0.75;
/// The default smoothing suits legs of this many metres.
const USUAL_REACH: f32 = 0.75;
/// In kg for each cubic metre of the box round the character's shape. It makes a human 80 kg.
const DENSITY: f32 = 150.0;
const SHORTEST_STEP: f32 = 0.25;
/// It turns by this many degrees in a step, which legs can take without crossing, and this many a second.
const TURN_A_STEP: f32 = 36.0;
const FASTEST_TURN: f32 = 150.0;
/// A knee stops this many degrees short of straight, and folds to this many from it.
const KNEE_RANGE: [f32; 2] = [3.0, 160.0];
/// A joint bent by less than this many degrees has no side of its own.
const UNBENT: f32 = 0.5;

/// What turns a rig into a walker.
pub(crate) struct Setup {
    pub character: Character,
    pub walker: Walker,
    /// New objects, with ids that are free.
    pub legs: Vec<Object>,
    pub bones: Vec<(ObjectId, Bone)>,
}

fn tidy(length: f32) -> f32 {
    let per_metre = 10_f64.powi(2 - length.abs().max(1e-3).log10().floor() as i32).min(1e4);
    rounded(Vec3::splat(length), per_metre).x
}

pub(crate) fn setup(scene: &Scene, proposal: &Proposal) -> Result<Setup, String> {
    let plans: Vec<_> = proposal.wanted().collect();
    if plans.len() < LEAST_LEGS {
        return Err("A walker needs two legs or more".to_owned());
    }
    let gone = || "The rig has changed since its legs were proposed".to_owned();
    let top = scene.node(proposal.object).ok_or_else(gone)?;
    let space = rigid_part(&top.world_from_object);
    let size = plans.iter().map(|plan| plan.reach()).fold(f32::MAX, f32::min);
    let sprawls = plans.iter().all(|plan| plan.sprawls());
    let ride_height = plans.iter().map(|plan| ride_height(plan)).fold(f32::MAX, f32::min);
    let ride_height =
        ride_height.max(if sprawls { size * BELLY_CLEARANCE - proposal.trunk.min.y } else { f32::MIN });
    let is_footed_biped = !sprawls && plans.len() == 2 && plans.iter().all(|plan| plan.toe > 0.0);
    let step = match (sprawls, is_footed_biped) {
        (true, _) => SPRAWLED_STEP,
        (_, true) => BIPED_STEP,
        _ => UPRIGHT_STEP,
    };
    let [step_length, step_height] = step.map(|share| share * size);
    let step_length = step_length.min(stride_room(proposal, ride_height)).max(size * SHORTEST_STEP);
    let walker = Walker {
        step_length: tidy(step_length).clamp(STATURE.min, STATURE.max),
        step_height: tidy(step_height),
        // A leg swings as a pendulum does.
        step_time: tidy(size.sqrt() * if sprawls { 0.24 } else { 0.4 }).clamp(STEP_TIME.min, STEP_TIME.max),
        edge_margin: tidy(size * 0.06),
        ride_height: tidy(ride_height),
        tilt: if plans.len() == 2 { 0.0 } else { Walker::default().tilt },
        lead: if is_footed_biped { FOOTED_LEAD } else { Walker::default().lead },
        spine: proposal.spine.map(|[root, tip]| WalkerSpine {
            root: Some(root),
            tip: Some(tip),
            ..WalkerSpine::default()
        }),
        bob: tidy(size * 0.012),
        smoothing: tidy(Walker::default().smoothing * (size / USUAL_REACH).sqrt())
            .clamp(STEP_TIME.min, STEP_TIME.max),
        ..Walker::default()
    };
    let (mut legs, mut bones) = (Vec::new(), Vec::new());
    for (plan, id) in plans.iter().zip((scene.project.next_id().0..).map(ObjectId)) {
        let side = knee_side(plan);
        let limb = limb(scene, &space, plan, side).ok_or_else(gone)?;
        bones.extend(joints(scene, &space, plan, side).ok_or_else(gone)?);
        bones
            .extend(plan.followers.iter().map(|&claw| (claw, Bone { follows: Some(id), ..Bone::default() })));
        bones.extend(plan.twists.iter().cloned());
        let spot =
            top.world_from_object.inverse().transform_point3(space.transform_point(spot(plan, proposal)));
        let leg = Leg {
            ankle: plan.ankle.map_or(0.0, tidy),
            toe: tidy(plan.toe),
            toe_bone: plan.toe_bone,
            ..Leg::default()
        };
        legs.push(Object {
            parent: Some(proposal.object),
            transform: Transform::at(rounded(spot, 1e3)),
            parts: vec![Part::Leg(leg), Part::Limb(limb)],
            ..Object::new(id, format!("{} leg", proposal.name_of(plan)))
        });
    }
    Ok(Setup { character: character(proposal, &walker, size, plans.len()), walker, legs, bones })
}

/// The longest step for which no sprawling leg runs out of reach, and no foot meets the next.
fn stride_room(proposal: &Proposal, ride_height: f32) -> f32 {
    let room = |plan: &LegPlan| {
        let foot = spot(plan, proposal);
        let span = foot - plan.hip() - Vec3::Y * (ride_height - plan.radius);
        let ahead = ((plan.reach() * 0.9).powi(2) - span.x.powi(2) - span.y.powi(2)).max(0.0).sqrt();
        let by_reach = if plan.sprawls() { (ahead - span.z.abs()) * 1.35 } else { f32::MAX };
        let neighbours = proposal.wanted().filter(|other| *other != plan && other.tip().x * foot.x > 0.0);
        let gaps = neighbours.map(|other| spot(other, proposal).distance(foot) * 0.9 - plan.radius * 2.0);
        gaps.fold(by_reach, f32::min)
    };
    proposal.wanted().map(room).fold(f32::MAX, f32::min)
}

fn is_laid_flat(plan: &LegPlan) -> bool {
    plan.sprawls() && plan.hip().distance(plan.tip()) > plan.reach() * SPRAWLED_STRAIGHT
}

/// How far the body has to rise, or sink, for this leg to stand well.
fn ride_height(plan: &LegPlan) -> f32 {
    let standing = plan.hip().y - plan.ankle.unwrap_or(plan.radius);
    match (plan.sprawls(), is_laid_flat(plan)) {
        (true, true) => plan.reach() * SPRAWLED_STANCE[1] - standing,
        (true, false) => 0.0,
        (false, _) => {
            (plan.reach() * if plan.toe > 0.0 { FOOTED_STANCE } else { UPRIGHT_STANCE } - standing).min(0.0)
        }
    }
}

fn spot(plan: &LegPlan, proposal: &Proposal) -> Vec3 {
    let (hip, tip) = (plan.hip().with_y(0.0), plan.tip().with_y(0.0));
    if !is_laid_flat(plan) {
        return tip;
    }
    // Legs that were modelled side by side are fanned out, so that their steps do not cross.
    let ends = proposal.wanted().map(|leg| leg.hip().z);
    let (back, front) = ends.fold((f32::MAX, f32::MIN), |(back, front), z| (back.min(z), front.max(z)));
    let rank = proposal.wanted().filter(|leg| leg.tip().x * tip.x > 0.0);
    let (before, count) =
        rank.fold((0.0, 0.0), |(before, count), leg| (before + f32::from(leg.hip().z > hip.z), count + 1.0));
    let fan = if front > back && count > 1.0 { 0.5 - before / (count - 1.0) } else { 0.0 };
    let out = (tip - hip).normalize_or_zero();
    let out = if out.z.abs() < 0.2 { (out + Vec3::Z * fan * 1.4).normalize_or_zero() } else { out };
    hip + out * plan.reach() * SPRAWLED_STANCE[0]
}

/// The way that the first knee points.
fn knee_side(plan: &LegPlan) -> Vec3 {
    if plan.sprawls() {
        return Vec3::Y;
    }
    let line = (plan.points[2] - plan.hip()).normalize_or(Vec3::NEG_Y);
    let bow = (plan.points[1] - plan.hip()).reject_from_normalized(line);
    if bow.z < -plan.reach() * 0.002 { Vec3::NEG_Z } else { Vec3::Z }
}

fn limb(scene: &Scene, space: &Pose, plan: &LegPlan, side: Vec3) -> Option<Limb> {
    let (root, tip, reach) = (*plan.bones.first()?, *plan.bones.last()?, plan.reach());
    let base = rigid_part(&scene.node(root)?.world_from_parent);
    let (last, stretch) = split_affine(&scene.node(tip)?.world_from_object);
    let tip_offset = mirror(&stretch) * last.inverse_transform_point(space.transform_point(plan.tip()));
    // The solver turns the middle of all the inner joints to the pole, and a hock outweighs a knee.
    let line = (plan.tip() - plan.hip()).normalize_or(Vec3::NEG_Y);
    let inner = &plan.points[1..plan.points.len() - 1];
    let zigzags = inner.iter().any(|joint| (*joint - plan.hip()).reject_from(line).dot(side) < -reach * 0.02);
    let pole = (!zigzags)
        .then(|| Pole { at: rounded(base.inverse_transform_vector(space.rotation * side * reach), 1e3) });
    let planning = Planning {
        clearance: tidy(reach * 0.006),

        // The gait finds another step sooner than the limb would find another way, and with less flailing.
        restarts: false,
        search: false,
        ..Planning::default()
    };
    Some(Limb {
        root: Some(root),
        tip: Some(tip),
        tip_offset: if plan.ankle.is_some() { Vec3::ZERO } else { rounded(tip_offset, 1e4) },
        radius: tidy(plan.radius),
        pole,
        stiffness: if zigzags { 0.8 } else { Limb::default().stiffness },
        // A small creature steps faster.
        speed_limit: Some((1440.0 * (USUAL_REACH / reach).sqrt().max(1.0)).round()),
        orient_tip: plan.ankle.is_some(),
        avoidance: Avoidance::Plan(planning),
        ..Limb::default()
    })
}

/// Each joint between the hip and the foot is a hinge, which cannot pass through straight.
fn joints(scene: &Scene, space: &Pose, plan: &LegPlan, side: Vec3) -> Option<Vec<(ObjectId, Bone)>> {
    let hinge = |(&bone, points): (&ObjectId, &[Vec3])| {
        let (upper, lower) =
            ((points[1] - points[0]).normalize_or_zero(), (points[2] - points[1]).normalize_or_zero());
        let bend = upper.angle_between(lower).to_degrees();
        // Turning about this folds the joint so that it points to `side`.
        let plain = side.cross(plan.tip() - plan.hip()).try_normalize()?;
        let (axis, bend) = match upper.cross(lower).normalize_or_zero() {
            own if bend > KNEE_RANGE[0] * 5.0 => (own, bend),
            own if bend > UNBENT && bone != plan.bones[1] && own.dot(plain) < 0.0 => (-plain, bend),
            own => (plain, bend * own.dot(plain)),
        };
        let (pose, stretch) = split_affine(&scene.node(bone)?.world_from_object);
        let flip = mirror(&stretch);
        let axis = rounded(pose.inverse_transform_vector(space.rotation * axis) * flip * flip.x, 1e3);
        let limits = AngleLimits {
            min: (KNEE_RANGE[0] - bend).min(0.0).round() + 0.0,
            max: (KNEE_RANGE[1] - bend).max(0.0).round(),
        };
        Some((
            bone,
            Bone { joint: BoneJoint::Hinge(BoneHinge { axis, limits: Some(limits) }), ..Bone::default() },
        ))
    };
    let mut bones: Vec<_> =
        plan.bones[1..].iter().zip(plan.points.windows(3)).map(hinge).collect::<Option<_>>()?;
    // What ends at a low ankle has to be thin, or it would hold the foot off the ground.
    let thin =
        plan.ankle.map(|ankle| (ankle * 0.7).max(plan.reach() * 0.01)).filter(|&thin| thin < plan.radius);
    if let (Some(thin), Some((_, shin)), Some(&foot)) = (thin.map(tidy), bones.last_mut(), plan.bones.last())
    {
        shin.radius = Some(thin);
        bones.push((foot, Bone { radius: Some(thin), ..Bone::default() }));
    }
    Some(bones)
}

/// Its shape is as wide as the trunk alone, since the legs look after themselves.
fn character(proposal: &Proposal, walker: &Walker, size: f32, legs: usize) -> Character {
    let (trunk, fit) = (proposal.trunk, |length: f32| tidy(length).clamp(STATURE.min, STATURE.max));
    let hips = proposal.wanted().map(|leg| leg.hip().abs()).fold(Vec3::ZERO, Vec3::max);
    let height = (trunk.max.y + walker.ride_height).max(size * 0.5);
    let width = (trunk.size().x * 0.5).clamp(size * 0.3, (hips.x + size * 0.5).max(size * 0.3));
    let shape = match legs {
        2 => CharacterShape::capsule(
            fit((size * 0.33).max(trunk.size().x.min(trunk.size().z) * 0.3)),
            fit(height),
        ),
        _ => {
            let length = trunk.max.z.min(-trunk.min.z).clamp(width, width * 2.0);
            CharacterShape::ellipsoid(vec3(fit(width * 1.1), fit(height * 0.5), fit(length.max(width * 1.1))))
        }
    };
    // A body that hangs low between long legs is lifted over what they step onto.
    let step =
        ((hips.y + walker.ride_height) * 1.12).clamp(size * 0.3, size * if legs == 2 { 0.55 } else { 0.72 });
    let mass = tidy((shape.half_size() * 2.0).element_product() * DENSITY).clamp(MASS.min, MASS.max);
    let usual = Character::fresh();
    Character {
        shape,
        skin: tidy(size * 0.03).clamp(SKIN.min, usual.skin),
        step: tidy(step),
        snap: tidy(step),
        mass,
        push_strength: tidy(mass * usual.push_strength / usual.mass).min(FORCE.max),
        speed: tidy(walker.step_length / walker.step_time * 0.75),
        jump: tidy((size * 12.0).sqrt()),
        facing: Facing::Travel,
        turn_speed: (TURN_A_STEP / walker.step_time).min(FASTEST_TURN).round(),
        ..usual
    }
}
