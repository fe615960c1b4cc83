//! The draws of one picture.

use glam::{Mat4, Vec2, Vec3, Vec4};
use three_d::core::{
    Blend, CoreError, Cull, DepthTest, DepthTexture2D, Matrix4, Program, RenderStates, Texture2D, Vector4,
    VertexBuffer, Viewport, WriteMask,
};

use super::batches::{Batch, Batches};
use super::resources::{Resources, Shader};
use super::shadow::{self, ShadowFrame};
use super::{DrawList, Finish, MeshItem, WireItem};
use crate::model::{Alpha, Appearance};

type PassResult = Result<(), CoreError>;

const OVERLAID: RenderStates = RenderStates {
    write_mask: WriteMask::COLOR,
    depth_test: DepthTest::LessOrEqual,
    blend: Blend::TRANSPARENCY,
    cull: Cull::None,
};
const BACKDROP: RenderStates =
    RenderStates { depth_test: DepthTest::Always, blend: Blend::Disabled, ..OVERLAID };

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Shadow,
    Opaque,
    Translucent,
    Mask,
}

pub(crate) struct Passes<'a> {
    resources: &'a mut Resources,
    list: &'a DrawList,
    shadow_map: &'a DepthTexture2D,
    shadow: Option<ShadowFrame>,
    /// From positions relative to the eye.
    clip_from_world: Mat4,
    viewport: Viewport,
    pixels_per_point: f32,
}

fn set(program: &Program, name: &str, value: Vec4) {
    program.use_uniform_if_required(name, Vector4::from(value.to_array()));
}

fn set_matrix(program: &Program, name: &str, value: Mat4) {
    program.use_uniform_if_required(name, Matrix4::from(value.to_cols_array_2d()));
}

fn attribute<T: three_d::core::BufferDataType>(program: &Program, name: &str, buffer: &VertexBuffer<T>) {
    if program.requires_attribute(name) {
        program.use_vertex_attribute(name, buffer);
    }
}

impl<'a> Passes<'a> {
    pub(crate) fn new(
        resources: &'a mut Resources,
        list: &'a DrawList,
        shadow_map: &'a DepthTexture2D,
        [width, height]: [u32; 2],
        pixels_per_point: f32,
    ) -> Self {
        let sight = &list.sight;
        Self {
            resources,
            list,
            shadow_map,
            shadow: ShadowFrame::of(list),
            clip_from_world: sight.clip_from_world(),
            viewport: Viewport::new_at_origo(width, height),
            pixels_per_point,
        }
    }

    pub(crate) fn batch(&self) -> Batches<'a> {
        Batches::new(&self.resources.context, self.list)
    }

    pub(crate) fn shadows(&mut self, batches: &Batches) -> PassResult {
        batches.casters.iter().try_for_each(|batch| self.mesh(batch, Pass::Shadow))
    }

    pub(crate) fn scene(&mut self, batches: &Batches) -> PassResult {
        batches.opaque.iter().try_for_each(|batch| self.mesh(batch, Pass::Opaque))?;
        self.sky()?;
        self.list.grid.map_or(Ok(()), |colour| self.grid(colour))?;
        batches.translucent.iter().try_for_each(|batch| self.mesh(batch, Pass::Translucent))?;
        batches.wires.iter().try_for_each(|batch| self.wire(batch))
    }

    pub(crate) fn mask(&mut self, batches: &Batches) -> PassResult {
        let all = batches.opaque.iter().chain(&batches.translucent);
        all.filter(|batch| batch.first.outlined).try_for_each(|batch| self.mesh(batch, Pass::Mask))
    }

    fn set_sight(&self, program: &Program) {
        let sight = &self.list.sight;
        set_matrix(program, "clip_from_world", self.clip_from_world);
        if let Some((normal, offset)) = self.list.cut {
            set(program, "cut", normal.extend(offset - normal.dot(sight.eye)));
        }
        set(
            program,
            "forward",
            sight.forward().extend(if sight.is_orthographic() { sight.focus_distance } else { 0.0 }),
        );
    }

    /// Draws triangles that the vertex shader makes up by itself.
    fn generated(&self, program: &Program, states: RenderStates, viewport: Viewport, vertices: u32) {
        // three-d binds its vertex array only along with an attribute, and GL draws nothing without one.
        let corners: Vec<f32> = (0..vertices).map(|corner| corner as f32).collect();
        let corners = VertexBuffer::new_with_data(&self.resources.context, &corners);
        program.use_vertex_attribute("corner", &corners);
        program.draw_arrays(states, viewport, vertices);
    }

    fn mesh(&mut self, batch: &Batch<MeshItem>, pass: Pass) -> PassResult {
        let (item, plain) = (batch.first, Appearance::paint([255; 3]));
        let (appearance, double_sided) = match &item.finish {
            Finish::Surface(appearance) => (&**appearance, appearance.double_sided),
            Finish::Paint { double_sided, .. } => (&plain, *double_sided),
            Finish::Vertices | Finish::Ruled(_) => (&plain, true),
            Finish::Glass(_) | Finish::Slope { .. } => (&plain, false),
        };
        let shaded = matches!(pass, Pass::Opaque | Pass::Translucent);
        let cutout = if let Alpha::Cutout(threshold) = appearance.alpha { Some(threshold) } else { None };
        let texture =
            appearance.texture.as_ref().filter(|_| !item.mesh.uvs.is_empty() && (shaded || cutout.is_some()));
        let glow = appearance.glow_texture.as_ref().filter(|_| !item.mesh.glow_uvs.is_empty() && shaded);
        let has_colours =
            matches!(item.finish, Finish::Surface(_) | Finish::Vertices) && !item.mesh.colours.is_empty();
        let is_glass = matches!(item.finish, Finish::Glass(_));
        let shadowed = shaded && !is_glass && self.shadow.is_some();
        let features = [
            ("SHADED", shaded),
            ("NORMALS", shaded && !item.mesh.normals.is_empty()),
            ("TEXTURE", texture.is_some()),
            ("GLOW", glow.is_some()),
            ("COLOURS", has_colours),
            ("CUTOUT", cutout.is_some()),
            ("CUT", self.list.cut.is_some()),
            ("UNLIT", appearance.unlit),
            ("GLASS", is_glass),
            ("RULED", shaded && matches!(item.finish, Finish::Ruled(_))),
            ("SLOPE", matches!(item.finish, Finish::Slope { .. })),
            ("BLENDED", pass == Pass::Translucent),
            ("SHADOWED", shadowed),
        ];
        let features = features.into_iter().filter_map(|(name, on)| on.then_some(name)).collect();
        let program = &*self.resources.program(Shader::Mesh, features)?;

        // Uploads disturb the bound textures and buffers, so all come before any binding.
        let gpu = self.resources.mesh(&item.mesh);
        let textures = [("colour_map", texture), ("glow_map", glow)];
        let textures = textures.map(|(name, texture)| Some((name, self.resources.texture(texture?))));
        for (name, texture) in textures.iter().flatten().filter(|(name, _)| program.requires_uniform(name)) {
            program.use_texture(name, texture);
        }
        self.set_sight(program);
        if let Some(frame) = &self.shadow {
            set_matrix(
                program,
                if pass == Pass::Shadow { "clip_from_world" } else { "shadow_from_world" },
                frame.clip_from_world,
            );
            if shadowed {
                program.use_depth_texture("shadow_map", self.shadow_map);
            }
        }
        set(program, "light", shadow::light().extend(self.shadow.as_ref().map_or(0.0, |frame| frame.texel)));
        set(program, "glow", appearance.glow.extend(0.0));
        set(
            program,
            "finish",
            Vec4::new(appearance.roughness, appearance.metallic, cutout.unwrap_or(0.0), 0.0),
        );
        if let Finish::Slope { least_y, colours: [walkable, steep] } = item.finish {
            set(program, "walkable", walkable.with_w(least_y));
            set(program, "steep", steep);
        }
        set(program, "phase", self.list.sight.eye.rem_euclid(glam::Vec3::ONE).extend(0.0));
        attribute(program, "position", &gpu.positions);
        attribute(program, "normal", &gpu.normals);
        attribute(program, "uv", &gpu.uvs);
        attribute(program, "glow_uv", &gpu.glow_uvs);
        attribute(program, "colour", &gpu.colours);
        batch.bind(program);

        let cull = match (double_sided, item.is_mirrored()) {
            (true, _) => Cull::None,
            (false, true) => Cull::Front,
            (false, false) => Cull::Back,
        };
        let (states, viewport) = match pass {
            Pass::Shadow => {
                (RenderStates::default(), Viewport::new_at_origo(shadow::MAP_SIDE, shadow::MAP_SIDE))
            }
            Pass::Opaque => (RenderStates::default(), self.viewport),
            Pass::Translucent => (OVERLAID, self.viewport),
            Pass::Mask => (BACKDROP, self.viewport),
        };
        program.draw_elements_instanced(RenderStates { cull, ..states }, viewport, &gpu.indices, batch.count);
        Ok(())
    }

    fn wire(&mut self, batch: &Batch<WireItem>) -> PassResult {
        let item = batch.first;
        let program =
            &*self.resources.program(Shader::Wire, self.list.cut.map(|_| "CUT").into_iter().collect())?;
        let gpu = self.resources.wire(&item.wire);
        let size = Vec2::new(self.viewport.width as f32, self.viewport.height as f32);
        for (depth_test, opacity) in [(DepthTest::Greater, item.hidden), (DepthTest::LessOrEqual, 1.0)] {
            if opacity > 0.0 {
                self.set_sight(program);
                set(program, "pen", size.extend(item.width * self.pixels_per_point).extend(opacity));
                attribute(program, "start", &gpu.ends[0]);
                attribute(program, "end", &gpu.ends[1]);
                batch.bind(program);
                let states = RenderStates { depth_test, ..OVERLAID };
                program.draw_arrays_instanced(states, self.viewport, gpu.ends[0].count(), batch.count);
            }
        }
        Ok(())
    }

    fn sky(&mut self) -> PassResult {
        let program = &*self.resources.program(Shader::Sky, Vec::new())?;
        let sight = &self.list.sight;
        set(program, "forward", sight.forward().extend(0.0));
        set(program, "upward", (sight.rotation * Vec3::Y).extend(0.0));
        for (name, colour) in ["zenith", "horizon", "nadir"].into_iter().zip(self.list.sky) {
            set(program, name, colour);
        }
        self.generated(program, RenderStates { blend: Blend::Disabled, ..OVERLAID }, self.viewport, 3);
        Ok(())
    }

    fn grid(&mut self, colour: Vec4) -> PassResult {
        let program = &*self.resources.program(Shader::Grid, Vec::new())?;
        let sight = &self.list.sight;
        let reach = sight.focus_distance.max(sight.eye.y.abs());
        let level = (reach * 0.08).log10();
        let cell = 10_f32.powf(level.floor());
        self.set_sight(program);
        set(program, "patch_at", (sight.focus().with_y(0.0) - sight.eye).extend(reach * 4.0));
        // Only the eye's place within a large cell matters, and that stays precise far from the origin.
        let phase = sight.eye.rem_euclid(Vec3::splat(cell * 100.0));
        set(program, "cells", Vec4::new(phase.x, phase.z, cell, level - level.floor()));
        set(program, "ink", colour);
        self.generated(program, OVERLAID, self.viewport, 6);
        Ok(())
    }

    pub(crate) fn composite(
        &mut self,
        picture: &Texture2D,
        mask: &Texture2D,
        viewport: Viewport,
    ) -> PassResult {
        let still = self.list.scenery.meshes.iter().flatten().map(|(item, _)| item);
        let outlined = self.list.meshes.iter().chain(still).any(|item| item.outlined);
        let program = &*self
            .resources
            .program(Shader::Composite, outlined.then_some("OUTLINE").into_iter().collect())?;
        program.use_texture("picture", picture);
        if outlined {
            program.use_texture("mask", mask);
            set(program, "ink", self.list.outline.with_w(1.6 * self.pixels_per_point));
        }
        self.generated(program, BACKDROP, viewport, 3);
        Ok(())
    }
}
