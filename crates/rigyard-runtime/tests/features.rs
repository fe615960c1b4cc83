//! What each feature adds, and what a build without it does. `.ci/run` runs these both ways.

use std::path::{Path, PathBuf};

use rigyard_runtime::Simulation;
use rigyard_runtime::model::Model;

fn model_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/models").join(name)
}

#[test]
fn a_compressed_model_opens_or_names_the_feature_that_it_needs() {
    for (name, feature, is_on) in [
        ("draco-edgebreaker.glb", "`draco`", cfg!(feature = "draco")),
        ("meshopt-ext.glb", "`meshopt`", cfg!(feature = "meshopt")),
        ("meshopt-khr.glb", "`meshopt`", cfg!(feature = "meshopt")),
    ] {
        match Simulation::open(model_path(name)).map_err(|error| error.to_string()) {
            Ok(_) => assert!(is_on, "{name} opened without {feature}"),
            Err(error) => assert!(!is_on && error.contains(name) && error.contains(feature), "{error}"),
        }
    }
}

#[test]
fn textures_are_decoded_only_with_images_and_never_cost_a_warning() {
    let model = Model::open(&model_path("medley.glb")).unwrap();
    let meshes = model.nodes.iter().filter_map(|node| node.render_mesh.as_ref());
    let is_textured = meshes.flat_map(|mesh| &mesh.surfaces).any(|it| it.appearance.texture.is_some());
    assert_eq!(is_textured, cfg!(feature = "images"));
    assert_eq!(model.warnings, [""; 0]);
}
