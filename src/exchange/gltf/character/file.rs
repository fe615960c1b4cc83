//! A skeleton, its meshes and its clips as glTF. Each member is the node of the same index.

use glam::Mat4;
use serde_json::{Value, json};

use super::cloth::SkinnedCloth;
use super::motion::Motion;
use super::skeleton::{Skeleton, is_drawn};
use super::skinning::INFLUENCES;
use super::thin::Curve;
use crate::exchange::ClipReport;
use crate::exchange::gltf::clips::Animation;
use crate::exchange::gltf::exporter::{Exporter, PlacedNodes};
use crate::exchange::gltf::keys::Keyframes;
use crate::exchange::gltf::writer::Usage;
use crate::exchange::gltf::{meshes, tree};
use crate::geometry::{Channel, Interpolation};
use crate::project::Look;

pub(super) fn lay_out(exporter: &mut Exporter, skeleton: &Skeleton, cloths: &[SkinnedCloth]) {
    let scene = exporter.scene;
    exporter.placed = vec![PlacedNodes::NONE; scene.nodes.len()];
    for member in &skeleton.members {
        let node = exporter.out.add_node(member.parent, &member.name, member.rest);
        member.at.inspect(|&at| exporter.placed[at] = PlacedNodes::at(node));
    }
    let looks = scene.nodes[skeleton.top..scene.nodes[skeleton.top].end].iter();
    let mut sources: Vec<_> = looks.filter_map(|node| node.object.look.as_ref()?.source()).collect();
    sources.dedup();
    exporter.sources = Some(sources);
    for (member, at) in skeleton.members.iter().enumerate().filter_map(|(nth, it)| Some((nth, it.at?))) {
        let node = &scene.nodes[at];
        tree::furnish(exporter, at);
        let has_its_joints =
            node.skin.iter().all(|joint| exporter.placed[joint.node].node != PlacedNodes::NONE.node);
        let fields = match (cloths.iter().find(|it| it.cloth.member == member), &node.object.look) {
            _ if !is_drawn(node) || !has_its_joints => None,
            (Some(cloth), _) => skinned(exporter, at, cloth),
            (_, Some(Look::Painted(painted))) => {
                let shapes = scene.solids_mesh(node, node.world_from_object.inverse());
                meshes::painted(exporter, &shapes, painted.colour).map(|mesh| json!({"mesh": mesh}))
            }
            _ => meshes::of_node(exporter, at).map(Value::Object),
        };
        for (key, value) in fields.iter().filter_map(Value::as_object).flatten() {
            exporter.out.node(member)[key] = value.clone();
        }
    }
}

/// A cloth's `mesh` and `skin`.
fn skinned(
    exporter: &mut Exporter,
    at: usize,
    SkinnedCloth { cloth, bones, weights, .. }: &SkinnedCloth,
) -> Option<Value> {
    let (mut primitives, mut weights) = (Vec::new(), weights.iter());
    for (primitive, surface) in
        meshes::redrawn(exporter, at, &cloth.surfaces).into_iter().zip(&cloth.surfaces)
    {
        let padded = |it: &Vec<(usize, f32)>| {
            std::array::from_fn::<_, INFLUENCES, _>(|nth| it.get(nth).copied().unwrap_or_default())
        };
        let own = weights.by_ref().take(surface.positions.len()).flat_map(padded);
        let (joints, shares): (Vec<_>, Vec<_>) = own.map(|(bone, weight)| (bone as u16, weight)).unzip();
        let whole = |shares: &[f32]| Vec::from_iter(shares.iter().map(|it| it / shares.iter().sum::<f32>()));
        let shares: Vec<_> = shares.chunks(INFLUENCES).flat_map(whole).collect();
        let Some(mut primitive) = primitive else { continue };
        primitive["attributes"]["JOINTS_0"] = exporter.out.joints(&joints).into();
        primitive["attributes"]["WEIGHTS_0"] =
            exporter.out.floats(&shares, INFLUENCES, Usage::Vertices).into();
        primitives.push(primitive);
    }
    primitives.first()?;
    let out = &mut exporter.out;
    let joints: Vec<_> = bones.iter().map(|it| it.0).collect();
    if joints.iter().any(|&joint| out.top_of(joint) != out.top_of(joints[0])) {
        out.give_one_root();
    }
    let binds: Vec<_> = bones.iter().flat_map(|it| Mat4::from(it.1.inverse()).to_cols_array()).collect();
    let skin = json!({"joints": joints, "inverseBindMatrices": out.floats(&binds, 16, Usage::Other)});
    let mesh = json!({"name": exporter.scene.nodes[at].object.name, "primitives": primitives});
    Some(json!({"mesh": out.push(&["meshes"], mesh), "skin": out.push(&["skins"], skin)}))
}

/// How many morph targets a node's mesh has in the file.
fn targets_of(exporter: &Exporter, node: usize) -> usize {
    let json = &exporter.out.json;
    let mesh = crate::model::index_in(&json["nodes"][node]["mesh"]);
    mesh.and_then(|mesh| json["meshes"][mesh]["primitives"][0]["targets"].as_array()).map_or(0, Vec::len)
}

pub(super) fn add_clip(
    exporter: &mut Exporter,
    skeleton: &Skeleton,
    (motion, curves): (&Motion, &[Curve]),
    report: &ClipReport,
) {
    let (mut animation, time) =
        (Animation::default(), |frame: usize| (frame as f64 / f64::from(report.fps)) as f32);
    for curve in curves {
        let times: Vec<_> = curve.kept.iter().map(|&frame| time(frame)).collect();
        let key = |&frame: &usize| curve.values[frame].to_array().into_iter().take(curve.channel.width());
        let values: Vec<_> = curve.kept.iter().flat_map(key).collect();
        animation.add(
            &mut exporter.out,
            curve.member,
            curve.channel,
            (Interpolation::Linear, &times, &values),
        );
    }
    for (member, first) in motion.frames[0].weights.iter().enumerate() {
        let modelled =
            skeleton.members[member].at.and_then(|at| exporter.scene.nodes[at].render_mesh.as_ref());
        let mut keys = Keyframes::default();
        motion
            .frames
            .iter()
            .enumerate()
            .for_each(|(nth, frame)| keys.push(time(nth), &frame.weights[member]));
        let is_changed = keys.moves() || modelled.is_some_and(|it| it.morph_weights() != first);
        if is_changed && !first.is_empty() && first.len() == targets_of(exporter, member) {
            keys.write(
                exporter,
                &mut animation,
                member,
                Channel::Weights(first.len()),
                Interpolation::Linear,
            );
        }
    }
    if animation.tracks() > 0 {
        animation.finish(&mut exporter.out, &report.name);
        exporter.out.json["animations"][0]["extras"] =
            json!({"loop": report.looped, "speed": report.speed, "markers": report.markers});
    }
}

/// The model's clips, key for key. One that has the name of the baked clip gives way to it.
pub(super) fn add_own_clips(exporter: &mut Exporter, skeleton: &Skeleton, baked: &str) {
    let scene = exporter.scene;
    let instance = scene.nodes[skeleton.top]
        .origin
        .as_ref()
        .map_or(scene.nodes[skeleton.top].object.id, |it| it.instance);
    let index =
        |at: usize| scene.nodes[at].origin.as_ref().filter(|it| it.instance == instance).map(|it| it.index);
    let members = skeleton.members.iter().enumerate().filter_map(|(nth, it)| Some((index(it.at?)?, nth)));
    let members: std::collections::HashMap<_, _> = members.collect();
    for clip in scene.model_of(instance).iter().flat_map(|model| &model.clips) {
        if *clip.name == *baked {
            exporter.notes.add("the baked clip takes the place of the model's own of that name", baked);
            continue;
        }
        let mut animation = Animation::default();
        for (track, &member) in
            clip.tracks().iter().filter_map(|track| Some((track, members.get(&track.node)?)))
        {
            if track.channel().moves_node() || targets_of(exporter, member) > 0 {
                animation.add(&mut exporter.out, member, track.channel(), track.keys());
            }
        }
        animation.finish(&mut exporter.out, &clip.name);
    }
}
