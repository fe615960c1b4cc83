//! The models and prefabs of Rigyard's examples, for the editor to carry inside its binary.

/// Each file's name and its bytes.
pub static MODELS: &[(&str, &[u8])] = &[
    ("arm.glb", include_bytes!("arm.glb")),
    ("crate.glb", include_bytes!("crate.glb")),
    ("door.ron", include_bytes!("door.ron")),
    ("humanoid.glb", include_bytes!("humanoid.glb")),
    ("quarry.glb", include_bytes!("quarry.glb")),
    ("scarab.glb", include_bytes!("scarab.glb")),
    ("yard.glb", include_bytes!("yard.glb")),
];
