use glam::Affine3A;

/// How a mesh is bound to its joints.
#[derive(Debug, PartialEq)]
pub struct Skin {
    /// For each joint, as it is in the mesh's rest pose.
    pub mesh_from_bind: Vec<Affine3A>,
    /// For each vertex of each surface: its joints, each with its share of the vertex.
    pub weights: Vec<Vec<Vec<(u32, f32)>>>,
}

/// `Eq` lets `Arc<Skin>` compare by address before it compares the contents.
impl Eq for Skin {}
