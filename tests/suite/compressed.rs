//! One small model, as other people's encoders compress it. `tests/models/make.mjs` writes them.

use glam::{Vec3, Vec4};
use rigyard::geometry::primitives;
use rigyard::model::{Model, Surface};
use rigyard::parts::*;
use rigyard::project::{Project, SourcePath};
use serde_json::{Value, json};

use crate::gltf_files::GltfSketch;
use crate::support::*;

/// Means over all the surface, which do not depend on the order of vertices or nodes.
#[derive(Debug, Default)]
struct Means {
    area: f32,
    position: Vec3,
    facing: Vec3,
    normal: Vec3,
    colour: Vec4,
    uv: Vec3,
}

fn means(name: &str, tick: Tick) -> Means {
    let path = SourcePath::file(&repository(&format!("tests/models/{name}.glb")));
    let mut sketch = Sketch { project: Project::of_model(path) };
    sketch.object(ObjectId(1)).parts.push(Part::Animator(Animator::default()));
    let Run { scene, mut timeline } = sketch.run();
    assert_eq!(scene.triangles(), 50 + 3 * 2 + 2 + 2 + 18, "{name}");
    assert_eq!(scene.model_of(ObjectId(1)).unwrap().warnings, [""; 0], "{name}");
    timeline.seek(tick);
    let mut sums = Means::default();
    for node in scene.nodes.iter().filter(|node| node.render_mesh.is_some()) {
        let posed = scene.posed_surfaces(node, Some(timeline.frame())).map(|it| (it, Default::default()));
        let (surfaces, to_world) =
            posed.unwrap_or((node.render_mesh.as_ref().unwrap().surfaces.clone(), node.world_from_object));
        for Surface { mesh, .. } in surfaces {
            for triangle in &mesh.triangles {
                let [a, b, c] = triangle.map(|at| to_world.transform_point3(mesh.positions[at as usize]));
                let face = (b - a).cross(c - a) / 2.0;
                let share = face.length() / 3.0;
                sums.area += face.length();
                sums.position += (a + b + c) * share;
                sums.facing += face;
                for at in triangle.map(|at| at as usize).into_iter().filter(|_| !mesh.colours.is_empty()) {
                    sums.normal += mesh.normals[at].normalize() * share;
                    sums.colour += mesh.colours[at] * share;
                    sums.uv += mesh.uvs[at].extend(0.0) * share;
                }
            }
        }
    }
    let Means { area, position, facing, normal, colour, uv } = sums;
    let painted = colour.w;
    Means {
        area,
        position: position / area,
        facing: facing / area,
        normal: normal / painted,
        colour: colour / painted,
        uv: uv / painted,
    }
}

#[test]
fn a_compressed_model_has_the_shape_colours_and_motion_of_the_plain_one() {
    let [start, later] = [0, 45].map(|tick| means("medley", tick));
    assert!(start.position.distance(later.position) > 0.1, "the clip moves it");
    // The texture is moved by (0.25, 0.5) and scaled by (2, 3), and the hill's middle has v = 0.5.
    assert_near(start.uv.y, 0.5 + 3.0 * 0.5, 1e-4);
    for name in ["draco-edgebreaker", "draco-sequential", "quantised", "meshopt-ext", "meshopt-khr"] {
        for (tick, plain) in [(0, &start), (45, &later)] {
            let packed = means(name, tick);
            println!("{name} at tick {tick}: {packed:?}");
            assert_near(packed.area, plain.area, 0.01);
            assert_close(packed.position, plain.position, 0.002);
            assert_close(packed.facing, plain.facing, 0.002);
            assert_close(packed.normal, plain.normal, 0.01);
            assert_close(packed.colour.truncate(), plain.colour.truncate(), 0.01);
            assert_close(packed.uv, plain.uv, 0.002);
        }
    }
}

fn sketch_of(name: &str) -> GltfSketch {
    let bytes = std::fs::read(repository(&format!("tests/models/{name}.glb"))).unwrap();
    let (text, binary) = rigyard::model::split(&bytes).unwrap();
    GltfSketch { json: serde_json::from_slice(text).unwrap(), buffer: binary.to_vec() }
}

#[test]
fn damaged_compressed_data_is_an_error_that_names_it() {
    for (name, words) in [("draco-edgebreaker", "Draco"), ("meshopt-khr", "meshopt")] {
        let mut file = sketch_of(name);
        file.buffer.fill(7);
        assert_mentions(&file.model().unwrap_err().to_string(), &["damaged", words]);
    }
    let mut file = sketch_of("meshopt-ext");
    let views = file.json["bufferViews"].as_array_mut().unwrap();
    let packed = views.iter_mut().find_map(|view| view.pointer_mut("/extensions/EXT_meshopt_compression"));
    packed.unwrap()["count"] = json!(1 << 28);
    assert_mentions(&file.model().unwrap_err().to_string(), &["claims more meshopt data"]);
}

#[test]
fn a_texture_that_is_not_decoded_is_a_warning_even_if_its_extension_is_required() {
    let mut file = sketch_of("medley");
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    file.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    file.json["images"][0] = json!({"name": "Bricks", "uri": "data:image/ktx2;base64,q0tUWCAyMLsNChoK"});
    assert_mentions(&file.model().unwrap().warnings[0], &["texture", "Bricks", "only PNG, JPEG and WebP"]);
}

#[test]
fn an_older_material_keeps_its_diffuse_colour() {
    let mut file = GltfSketch::of_mesh(&primitives::cuboid(Vec3::ONE));
    let older: Value = json!({"diffuseFactor": [1, 0.5, 0, 1], "glossinessFactor": 0.25});
    file.json["materials"] = json!([{"extensions": {"KHR_materials_pbrSpecularGlossiness": older}}]);
    file.json["meshes"][0]["primitives"][0]["material"] = json!(0);
    let model: Model = file.model().unwrap();
    let look = &model.nodes[0].render_mesh.as_ref().unwrap().surfaces[0].appearance;
    assert_eq!((look.colour, look.roughness), (Vec4::new(1.0, 0.5, 0.0, 1.0), 0.75));
}
