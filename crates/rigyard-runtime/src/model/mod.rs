//! glTF files, read into immutable meshes, nodes, skins and clips.

mod accessors;
mod appearance;
mod claims;
mod clips;
mod compression;
mod container;
mod deform;
mod images;
pub mod limits;
mod links;
mod meshes;
mod nodes;
mod normals;
pub mod own_extras;
mod renames;
mod uri;

use std::path::Path;
use std::sync::Arc;

use glam::Affine3A;

pub use appearance::{Alpha, Appearance, Texture, Wrap};
pub use container::{GltfFile, glb, split};
pub use deform::{BindShape, Posture, Shift};
pub(crate) use deform::{Deformer, Influence, SkinJoint};
pub use images::Image;
pub use links::{Stamp, relinked};
pub use uri::escaped;

pub use crate::files::{find_file, read_file};

use crate::assets::AssetSource;
use rigyard_core::geometry::{Bounds, Clip, Mesh, Trs};
use uri::Home;

/// What is wrong with a glTF file. The caller adds which file it is.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("there is no such file")]
    Missing,
    #[error("Rigyard stopped reading it on an internal error")]
    Internal,
    #[error("{0}")]
    Unreadable(String),
    #[error("this is {0}, not a glTF 2.0 file")]
    WrongKind(&'static str),
    #[error("it requires the extension {0}, which Rigyard cannot read; export it again without that")]
    Extension(String),
    #[error("it uses {what}, which needs the feature `{feature}` of rigyard-runtime")]
    NeedsFeature { what: &'static str, feature: &'static str },
    #[error("its buffer {uri:?} cannot be read: {cause}")]
    Buffer { uri: String, cause: String },
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it has more than the {most} {what} that Rigyard takes")]
    TooLarge { most: u64, what: &'static str },
}

impl ModelError {
    pub fn is_missing(&self) -> bool {
        *self == Self::Missing
    }
}

type Result<T> = std::result::Result<T, ModelError>;

fn damaged<T>(what: impl Into<String>) -> Result<T> {
    Err(ModelError::Damaged(what.into()))
}

/// For decoders that are not ours, in which a panic means a damaged file.
#[cfg(any(feature = "draco", feature = "images", feature = "meshopt"))]
fn guarded<T>(decode: impl FnOnce() -> Option<T>) -> Option<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode)).ok().flatten()
}

/// The item that a glTF index refers to.
fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index)
        .map_or_else(|| damaged(format!("it refers to {kind} {index}, but has {}", list.len())), Ok)
}

/// The JSON value as an index, if it is one.
pub fn index_in(value: &serde_json::Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// A glTF file's default scene.
#[derive(Debug)]
pub struct Model {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// Distinct joint nodes over all skins.
    pub joints: usize,
    triangles: usize,
    /// How many the file has, damaged ones included.
    pub animations: usize,
    pub clips: Vec<Arc<Clip>>,
    pub warnings: Vec<String>,
    /// For each of the file's nodes, its place in `nodes` if it is in the scene.
    pub placed: Vec<Option<usize>>,
    /// All that the file says, for its physics and for exports.
    pub file: GltfFile,
}

#[derive(Debug)]
pub struct Node {
    pub name: String,
    /// Its index in the file. An instance has that of the node which it repeats.
    pub in_file: usize,
    /// The names from the root down, joined by `/`. No two nodes of a model have the same.
    pub path: Arc<str>,
    pub parent: Option<usize>,
    pub(crate) parent_from_node: Affine3A,
    /// The same in the parts that clips replace, as the file gives them.
    pub rest: Trs,
    pub model_from_node: Affine3A,
    /// It is a joint of some skin.
    pub is_joint: bool,
    pub render_mesh: Option<Arc<RenderMesh>>,
}

/// What one node is drawn with.
#[derive(Debug)]
pub struct RenderMesh {
    pub surfaces: Vec<Surface>,
    /// All the surfaces as one, for picking and collision.
    pub whole: Arc<Mesh>,
    /// The vertices of points and lines, which are measured but not drawn.
    pub loose_points: Vec<glam::Vec3>,
    /// A skinned render mesh is in its rest pose, and does not collide by default.
    pub skinned: bool,
    /// For a render mesh with a skin or morph targets.
    pub deformer: Option<Deformer>,
}

#[derive(Clone, Debug)]
pub struct Surface {
    pub mesh: Arc<Mesh>,
    pub appearance: Arc<Appearance>,
}

impl RenderMesh {
    pub fn plain(mesh: Mesh, appearance: Appearance) -> Self {
        let whole = Arc::new(mesh);
        let surfaces = vec![Surface { mesh: whole.clone(), appearance: Arc::new(appearance) }];
        Self { surfaces, whole, loose_points: Vec::new(), skinned: false, deformer: None }
    }

    /// The same triangles, to collide with and to pick but not to draw.
    pub fn undrawn(&self) -> Self {
        let whole = self.whole.clone();
        Self { surfaces: Vec::new(), whole, loose_points: Vec::new(), skinned: false, deformer: None }
    }

    /// The exact box of its vertices under a transform.
    pub fn exact_bounds(&self, by: &Affine3A) -> Bounds {
        let used = self.whole.triangles.iter().flatten().map(|&i| &self.whole.positions[i as usize]);
        Bounds::of(used.chain(&self.loose_points).map(|&point| by.transform_point3(point)))
    }
}

impl Model {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_noting(path, &mut Vec::new())
    }

    /// Also notes each file that it reads or looks for, even if it then fails.
    pub(crate) fn open_noting(path: &Path, stamps: &mut Vec<Stamp>) -> Result<Self> {
        let path = find_file(path);
        stamps.push(Stamp::of(&path));
        if let Ok(false) = path.try_exists() {
            return Err(ModelError::Missing);
        }
        let bytes = read_file(&path).map_err(ModelError::Unreadable)?;
        Self::of_file(GltfFile::parse(&bytes, Home::Disk(path.parent()), stamps)?)
    }

    /// Reads a `.glb` or `.gltf` file's bytes. Files that it refers to are looked for in `folder`.
    pub fn read(bytes: &[u8], folder: Option<&Path>) -> Result<Self> {
        Self::of_file(GltfFile::parse(bytes, Home::Disk(folder), &mut Vec::new())?)
    }

    /// Reads the model at `path` in a source, and the files that it refers to.
    pub fn open_from(assets: &dyn AssetSource, path: &str) -> Result<Self> {
        let bytes = assets.read(path).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => ModelError::Missing,
            _ => ModelError::Unreadable(error.to_string()),
        })?;
        limits::FILE_BYTES.check(bytes.len() as u64)?;
        Self::of_file(GltfFile::parse(&bytes, Home::Assets(assets, path), &mut Vec::new())?)
    }

    fn of_file(file: GltfFile) -> Result<Self> {
        let mut warnings = Vec::new();
        let appearances = appearance::read_all(&file, &mut warnings);
        let (nodes, placed) = nodes::read_scene(&file, &appearances)?;
        let clips = clips::read_all(&file, &nodes, &placed, &mut warnings);
        let joints = file.root.skins.iter().flat_map(|skin| &skin.joints).map(|joint| joint.value());
        let joints = joints.collect::<std::collections::HashSet<_>>().len();
        let triangles = nodes
            .iter()
            .filter_map(|node| node.render_mesh.as_ref())
            .map(|it| it.whole.triangles.len())
            .sum();
        Ok(Self {
            nodes,
            joints,
            triangles,
            animations: file.root.animations.len(),
            clips,
            warnings,
            placed,
            file,
        })
    }

    /// The triangles of one of the file's meshes, whether or not a node shows it.
    pub fn mesh(&self, index: usize) -> Result<Arc<Mesh>> {
        let plain = vec![Arc::default(); self.file.root.materials.len()];
        Ok(meshes::read_render_mesh(&self.file, index, &meshes::Posing::default(), &plain)?.whole)
    }

    /// The clip of this name. The empty name stands for the first.
    pub fn clip(&self, name: &str) -> Option<&Arc<Clip>> {
        self.clips.iter().find(|clip| name.is_empty() || *clip.name == *name)
    }

    /// With each instance counted.
    pub fn triangles(&self) -> usize {
        self.triangles
    }

    /// Roughly where its meshes are, in the file's own units.
    pub fn bounds(&self) -> Bounds {
        let boxes =
            |node: &Node| Some(node.render_mesh.as_ref()?.whole.bounds().transformed(&node.model_from_node));
        self.nodes.iter().filter_map(boxes).collect()
    }

    /// The node at `path`, or else the only one that has the name it ends in.
    pub fn find(&self, path: &str) -> Option<usize> {
        let last = |path: &'_ str| path.rfind('/').map_or(0, |slash| slash + 1);
        self.nodes.iter().position(|node| *node.path == *path).or_else(|| {
            let name = &path[last(path)..];
            let mut like =
                self.nodes.iter().enumerate().filter(|(_, node)| node.path[last(&node.path)..] == *name);
            like.next().filter(|_| like.next().is_none()).map(|(index, _)| index)
        })
    }
}
