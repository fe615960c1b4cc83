//! A few boxes, cylinders and capsules that stand for a mesh.
//!
//! The mesh is taken apart as it was modelled, each part is cut until a primitive suits it, and then neighbours
//! are joined for as long as one primitive suits both.

use glam::{Mat3, Quat, Vec3};

use super::chunk::{Chunk, outermost};
use super::seams::Islands;
use super::search::cheapest;
use super::{ArtMesh, OrientedBox, Primitive, Rod};

/// Cutting gives up at this many times the budget.
const MOST_CUTS: usize = 3;
/// A mesh with more loose parts than this is cut as a whole.
const MOST_PARTS: usize = 96;
/// When the budget does not reach, the tolerance grows by this factor until it does.
const COARSER: f32 = 1.17;
/// It then grows on to this many times that, in case that saves many pieces.
const COARSEST: f32 = 2.2;
/// Of the sight lines through the finest compound, a coarser one must leave this share open.
const KEPT_OPEN: f32 = 0.6;
/// Sight lines and probes along each side of a box.
const LINES: usize = 12;
/// Members that are closer than this share of the tolerance touch.
const TOUCHING: f32 = 0.05;
/// A round shape is chosen over a box if it has less than this share of its volume. A cylinder has 0.785.
const WORTH_ROUNDING: f32 = 0.86;
/// A box is turned out of its part's axes if that leaves less than this share of its volume.
const WORTH_SLANTING: f32 = 0.75;

struct Member {
    primitive: Primitive,
    frame: Quat,
    points: Vec<Vec3>,
}

/// At most `budget` primitives that are within `tolerance` of a mesh, both ways. `None` if none were found.
pub fn compound_within(art_mesh: &ArtMesh, tolerance: f32, budget: usize) -> Option<Vec<Primitive>> {
    let all: Vec<u32> = (0..art_mesh.triangles().len() as u32).collect();
    let parts = Islands::of(art_mesh.positions().len(), (0..).zip(art_mesh.triangles().iter().copied()));
    let as_modelled = (2..=MOST_PARTS).contains(&parts.len()).then_some(parts);
    let tries = as_modelled.into_iter().chain([vec![all]]).filter_map(|parts| {
        let chunks = parts.iter().map(|part| Chunk::of(art_mesh, part)).collect();
        let members = join(art_mesh, cut(art_mesh, chunks, tolerance, budget * MOST_CUTS)?, tolerance);
        (members.len() <= budget).then(|| members.into_iter().map(|it| it.primitive).collect::<Vec<_>>())
    });
    let mut best = tries.min_by_key(Vec::len)?;
    best.sort_by(|a, b| b.volume().total_cmp(&a.volume()));
    Some(best)
}

/// The same if there is one, and else the closest that the budget allows. `None` if `go_on` said to stop.
pub fn compound(
    art_mesh: &ArtMesh,
    tolerance: f32,
    budget: usize,
    go_on: &dyn Fn() -> bool,
) -> Option<Vec<Primitive>> {
    let whole = OrientedBox::snug(art_mesh.positions());
    let size = whole.size.length();
    let coarser = std::iter::successors(Some(tolerance), |it| Some((it * COARSER).max(size * 1e-3)));
    let mut found: Vec<(Vec<Primitive>, f32)> = Vec::new();
    for limit in coarser.take_while(|&limit| limit == tolerance || limit < size) {
        go_on().then_some(())?;
        if found.first().is_some_and(|finest| limit > finest.1 * COARSEST) {
            break;
        }
        match compound_within(art_mesh, limit, budget) {
            Some(primitives) if limit == tolerance => return Some(primitives),
            Some(primitives) => {
                found.push((primitives.iter().map(|it| shaved(it, art_mesh, limit)).collect(), limit))
            }
            None => {}
        }
    }
    let Some(finest) = found.first().map(|finest| sight_lines(&finest.0, &whole)) else {
        return Some(vec![Primitive::Box(whole).thickened()]);
    };
    // A few lines along an axis pass by a rounded corner, and not through an opening.
    let is_open = |(open, was): (usize, usize)| was < LINES || open as f32 >= was as f32 * KEPT_OPEN;
    found.retain(|(primitives, _)| sight_lines(primitives, &whole).into_iter().zip(finest).all(is_open));
    cheapest(found, |(primitives, limit)| primitives.len() as f32 * limit.sqrt()).map(|best| best.0)
}

/// Points spread over one side of a box.
fn on_side(cuboid: &OrientedBox, axis: usize, sign: f32) -> impl Iterator<Item = Vec3> {
    (0..LINES * LINES).map(move |at| {
        let mut unit = Vec3::splat(sign * 0.5);
        for (other, step) in [((axis + 1) % 3, at % LINES), ((axis + 2) % 3, at / LINES)] {
            unit[other] = (step as f32 + 0.5) / LINES as f32 - 0.5;
        }
        cuboid.centre + cuboid.rotation * (unit * cuboid.size)
    })
}

/// How many lines through a box, along each of its axes, miss all the primitives.
fn sight_lines(primitives: &[Primitive], whole: &OrientedBox) -> [usize; 3] {
    [0, 1, 2].map(|axis| {
        let direction = whole.rotation * Vec3::AXES[axis];
        on_side(whole, axis, -1.0)
            .filter(|&origin| !primitives.iter().any(|it| it.blocks(origin, direction)))
            .count()
    })
}

/// Takes each side of a box back to the wall that lies behind most of it, so that bricks and mouldings stick out
/// and make no unseen wall.
fn shaved(primitive: &Primitive, art_mesh: &ArtMesh, limit: f32) -> Primitive {
    const START: f32 = 1e-3;
    const FLAT: f32 = 0.01;
    let &Primitive::Box(mut cuboid) = primitive else { return *primitive };
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let (out, reach) = (cuboid.rotation * Vec3::AXES[axis] * sign, limit.min(cuboid.size[axis] * 0.45));
        let depth = |point: Vec3| {
            let depth = art_mesh.cast(point + out * START, -out, reach + START)? - START;
            art_mesh.is_air(point - out * (depth - START)).then_some(depth)
        };
        let mut depths: Vec<f32> = on_side(&cuboid, axis, sign).filter_map(depth).collect();
        depths.sort_by(f32::total_cmp);
        let most = LINES * LINES * 2 / 5;
        if let Some(wall) = depths.windows(most).find(|run| run[most - 1] - run[0] < FLAT) {
            cuboid.size[axis] -= wall[0].max(0.0);
            cuboid.centre -= out * wall[0].max(0.0) * 0.5;
        }
    }
    Primitive::Box(cuboid)
}

/// `None` if it takes more than `most_cuts`.
fn cut(art_mesh: &ArtMesh, mut chunks: Vec<Chunk>, tolerance: f32, most_cuts: usize) -> Option<Vec<Member>> {
    let (mut members, mut cuts) = (Vec::new(), 0);
    while let Some(chunk) = chunks.pop() {
        if let Some(member) = wrap(art_mesh, &chunk.points, chunk.frame, tolerance) {
            members.push(member);
            continue;
        }
        cuts += 1;
        let upright =
            Primitive::Box(OrientedBox::along(Mat3::from_quat(chunk.frame), &chunk.points)).thickened();
        let (hollow, _) = upright.widest_gap(art_mesh, tolerance).filter(|_| cuts <= most_cuts)?;
        chunks.extend(chunk.split(art_mesh, hollow)?);
    }
    Some(members)
}

/// The primitive that a person would put round some points, if it is within the tolerance.
fn wrap(art_mesh: &ArtMesh, points: &[Vec3], frame: Quat, tolerance: f32) -> Option<Member> {
    let upright = OrientedBox::along(Mat3::from_quat(frame), points);
    // Each primitive holds the points' hull, so a hollow at its middle rules them all out.
    let middle = points.iter().sum::<Vec3>() / points.len() as f32;
    if art_mesh.gap_at(middle, tolerance) > tolerance {
        return None;
    }
    let slanted = OrientedBox::around(points);
    let volume = |it: OrientedBox| Primitive::Box(it).thickened().volume();
    let is_slanted = volume(slanted) < volume(upright) * WORTH_SLANTING;
    let cuboid = if is_slanted { slanted } else { upright };
    let axes = Vec3::AXES.map(|axis| cuboid.rotation * axis);
    let rounds = axes.into_iter().flat_map(|axis| {
        [
            Primitive::Cylinder(Rod::cylinder_along(axis, points)),
            Primitive::Capsule(Rod::capsule_along(axis, points)),
        ]
    });
    let round = cheapest(rounds.map(Primitive::thickened), Primitive::volume)
        .filter(|round| round.volume() < volume(cuboid) * WORTH_ROUNDING);
    let mut tries = round.into_iter().chain([Primitive::Box(cuboid).thickened()]);
    let primitive = tries.find(|it| it.is_within(art_mesh, tolerance))?;
    Some(Member { primitive, frame: cuboid.rotation, points: points.to_vec() })
}

/// Joins the pair that adds the least volume, for as long as any stays within the tolerance.
fn join(art_mesh: &ArtMesh, members: Vec<Member>, tolerance: f32) -> Vec<Member> {
    let mut kept: Vec<Option<Member>> = Vec::new();
    let mut pairs: Vec<(f32, [usize; 2])> = Vec::new();
    let mut pending = members;
    loop {
        for member in pending.drain(..) {
            let added = |(index, other): (usize, &Option<Member>)| {
                let other = other.as_ref()?;
                let (points, frame) = together(&member, other);
                let both = Primitive::Box(OrientedBox::along(Mat3::from_quat(frame), &points)).thickened();
                let added = both.volume() - member.primitive.volume() - other.primitive.volume();
                (!is_apart(art_mesh, &member, other, tolerance)).then_some((added, [index, kept.len()]))
            };
            pairs.extend(kept.iter().enumerate().filter_map(added));
            kept.push(Some(member));
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let Some((_, [a, b])) = pairs.pop() else { break };
        let (Some(first), Some(second)) = (&kept[a], &kept[b]) else { continue };
        let (points, frame) = together(first, second);
        if let Some(both) = wrap(art_mesh, &outermost(points), frame, tolerance) {
            (kept[a], kept[b]) = (None, None);
            pending.push(both);
        }
    }
    without_trim(kept.into_iter().flatten().collect(), tolerance)
}

/// The points of two members, and the axes of the larger.
fn together(a: &Member, b: &Member) -> (Vec<Vec3>, Quat) {
    let larger = if a.primitive.volume() >= b.primitive.volume() { a } else { b };
    ([&a.points[..], &b.points].concat(), larger.frame)
}

/// Whether there is open air between two members, which whatever holds both would fill.
fn is_apart(art_mesh: &ArtMesh, a: &Member, b: &Member, tolerance: f32) -> bool {
    let spread = |it: &Member, nth: usize| it.points[nth * 7 % it.points.len()];
    (0..6).any(|nth| art_mesh.gap_at(spread(a, nth).midpoint(spread(b, nth + 3)), tolerance) > tolerance)
}

/// Leaves out each member, such as a knob or a moulding, that is within the tolerance of a larger one. One that
/// bridges from there to another stays, or a slit would open.
fn without_trim(mut members: Vec<Member>, tolerance: f32) -> Vec<Member> {
    members.sort_by(|a, b| b.primitive.volume().total_cmp(&a.primitive.volume()));
    let touches = |a: &Member, b: &Member| a.primitive.touches(&b.primitive, tolerance * TOUCHING);
    for at in (0..members.len()).rev() {
        let member = &members[at];
        let carries = |host: &Member| {
            let mut others = members.iter().filter(|other| !std::ptr::eq(*other, member));
            member.points.iter().all(|&point| host.primitive.distance(point) <= tolerance)
                && !others.any(|other| touches(member, other) && !touches(host, other))
        };
        if members[..at].iter().any(carries) {
            members.remove(at);
        }
    }
    members
}
