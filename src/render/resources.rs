//! Meshes, wires, textures and programs on the GPU, kept by the hash of their contents.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::Arc;

use three_d::context::{self as gl, HasContext};
use three_d::core::{
    Context, CoreError, ElementBuffer, Interpolation, Mipmap, Program, Texture2D, VertexBuffer, Wrapping,
};

use super::Wire;
use crate::geometry::Mesh;
use crate::model::{Texture, Wrap};

/// What has not been drawn in this many pictures is freed.
const KEPT_PICTURES: u64 = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shader {
    Mesh,
    Wire,
    Sky,
    Grid,
    Composite,
}

impl Shader {
    /// Each file holds both stages, and `VERTEX` picks one.
    fn source(self) -> &'static str {
        match self {
            Self::Mesh => include_str!("shaders/mesh.glsl"),
            Self::Wire => include_str!("shaders/wire.glsl"),
            Self::Sky => include_str!("shaders/sky.glsl"),
            Self::Grid => include_str!("shaders/grid.glsl"),
            Self::Composite => include_str!("shaders/composite.glsl"),
        }
    }
}

pub(crate) struct GpuMesh {
    pub positions: VertexBuffer<[f32; 3]>,
    pub normals: VertexBuffer<[f32; 3]>,
    pub uvs: VertexBuffer<[f32; 2]>,
    pub glow_uvs: VertexBuffer<[f32; 2]>,
    pub colours: VertexBuffer<[f32; 4]>,
    pub indices: ElementBuffer<u32>,
}

/// Six vertices to a segment, each of which knows both ends.
pub(crate) struct GpuWire {
    pub ends: [VertexBuffer<[f32; 3]>; 2],
}

/// Each value with the last picture that it is kept for.
struct Cache<K, V>(HashMap<K, (Arc<V>, u64)>);

impl<K: Hash + Eq, V> Cache<K, V> {
    fn get(&mut self, key: K, picture: u64, make: impl FnOnce() -> V) -> Arc<V> {
        // Skin and cloth are new meshes in each picture, so only what comes back earns a long stay.
        let (value, until) = self.0.entry(key).or_insert_with(|| (Arc::new(make()), picture + 1));
        if *until != picture + 1 {
            *until = picture + KEPT_PICTURES;
        }
        value.clone()
    }

    fn forget_before(&mut self, picture: u64) {
        self.0.retain(|_, (_, until)| *until >= picture);
    }
}

pub(crate) struct Resources {
    pub context: Context,
    /// How many pictures have been drawn.
    picture: u64,
    anisotropy: u32,
    meshes: Cache<u64, GpuMesh>,
    wires: Cache<u64, GpuWire>,
    textures: Cache<(u64, [Wrap; 2], bool), Texture2D>,
    programs: HashMap<(Shader, Vec<&'static str>), Arc<Program>>,
}

impl Resources {
    pub(crate) fn new(context: &Context) -> Self {
        // SAFETY: a query of a constant, on the current context.
        let driver = unsafe { context.get_parameter_string(gl::RENDERER) };
        Self {
            context: context.clone(),
            // Mesa's software renderer can take minutes over one anisotropic picture.
            anisotropy: if driver.contains("llvmpipe") { 1 } else { 8 },
            picture: 0,
            meshes: Cache(HashMap::new()),
            wires: Cache(HashMap::new()),
            textures: Cache(HashMap::new()),
            programs: HashMap::new(),
        }
    }

    pub(crate) fn forget_unused(&mut self) {
        self.picture += 1;
        let oldest = self.picture;
        self.meshes.forget_before(oldest);
        self.wires.forget_before(oldest);
        self.textures.forget_before(oldest);
    }

    pub(crate) fn program(
        &mut self,
        shader: Shader,
        features: Vec<&'static str>,
    ) -> Result<Arc<Program>, CoreError> {
        Ok(match self.programs.entry((shader, features)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                let defines: String = place.key().1.iter().map(|name| format!("#define {name}\n")).collect();
                let source = format!("{defines}{}{}", include_str!("shaders/common.glsl"), shader.source());
                let program =
                    Program::from_source(&self.context, &format!("#define VERTEX\n{source}"), &source)?;
                place.insert(Arc::new(program)).clone()
            }
        })
    }

    pub(crate) fn mesh(&mut self, mesh: &Mesh) -> Arc<GpuMesh> {
        let context = &self.context;
        self.meshes.get(mesh.key(), self.picture, || GpuMesh {
            positions: VertexBuffer::new_with_data(context, bytemuck::cast_slice(&mesh.positions)),
            normals: VertexBuffer::new_with_data(context, bytemuck::cast_slice(&mesh.normals)),
            uvs: VertexBuffer::new_with_data(context, bytemuck::cast_slice(&mesh.uvs)),
            glow_uvs: VertexBuffer::new_with_data(context, bytemuck::cast_slice(&mesh.glow_uvs)),
            colours: VertexBuffer::new_with_data(context, bytemuck::cast_slice(&mesh.colours)),
            indices: ElementBuffer::new_with_data(context, mesh.triangles.as_flattened()),
        })
    }

    pub(crate) fn wire(&mut self, wire: &Wire) -> Arc<GpuWire> {
        self.wires.get(wire.key(), self.picture, || GpuWire {
            ends: [0, 1].map(|end| {
                let points: Vec<_> =
                    wire.segments.iter().flat_map(|ends| [ends[end].to_array(); 6]).collect();
                VertexBuffer::new_with_data(&self.context, &points)
            }),
        })
    }

    pub(crate) fn texture(&mut self, texture: &Texture) -> Arc<Texture2D> {
        self.textures.get((texture.image.key, texture.wrap, texture.pixelated), self.picture, || {
            let image = &texture.image;
            let [across, down] = texture.wrap.map(|wrap| match wrap {
                Wrap::Repeat => Wrapping::Repeat,
                Wrap::Mirror => Wrapping::MirroredRepeat,
                Wrap::Clamp => Wrapping::ClampToEdge,
            });
            let enlarged = if texture.pixelated { Interpolation::Nearest } else { Interpolation::Linear };
            let mipmap = Some(Mipmap { max_ratio: self.anisotropy, ..Mipmap::default() });
            let uploaded = Texture2D::new_empty::<[u8; 4]>(
                &self.context,
                image.width,
                image.height,
                Interpolation::Linear,
                enlarged,
                mipmap,
                across,
                down,
            );
            uploaded.fill::<[u8; 4]>(bytemuck::cast_slice(&image.pixels));
            uploaded
        })
    }
}
