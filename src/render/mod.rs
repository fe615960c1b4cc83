//! Draws a plain list of meshes and lines with three-d. It knows nothing of projects or of egui.

mod batches;
mod items;
mod list;
mod passes;
mod plan;
mod resources;
mod scenery;
mod shadow;

use std::sync::Arc;

use three_d::context::{self as gl, HasContext};
use three_d::core::{
    ClearState, Context, CoreError, DepthTexture2D, Interpolation, RenderTargetMultisample, Texture2D,
    TextureDataType, Viewport, Wrapping, f24,
};

pub(crate) use items::{Finish, MeshItem, Wire, WireItem};
pub(crate) use list::{DrawList, Sight};
use passes::Passes;
pub use plan::DrawPlan;
use resources::Resources;
pub(crate) use scenery::{District, Scenery};

const SAMPLES: i32 = 4;

/// Why the viewport cannot be drawn.
#[derive(Debug, thiserror::Error)]
#[error("the graphics driver failed: {0}")]
pub(crate) struct RenderError(#[from] CoreError);

/// A rectangle of the window, in pixels from its bottom left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub left: i32,
    pub bottom: i32,
    pub width: u32,
    pub height: u32,
}

pub(crate) struct Renderer {
    context: Context,
    resources: Resources,
    shadow_map: DepthTexture2D,
    targets: Option<RenderTargets>,
    /// What the targets hold, so that a repaint of a panel does not draw the level again.
    drawn: Option<Arc<DrawList>>,
}

struct RenderTargets {
    samples: RenderTargetMultisample<[u8; 4], f24>,
    picture: Texture2D,
    /// Covers what is selected.
    mask: Texture2D,
}

impl Renderer {
    pub(crate) fn new(gl: Arc<gl::Context>) -> Result<Self, RenderError> {
        let context = Context::from_gl_context(gl)?;
        let (side, edge) = (shadow::MAP_SIDE, Wrapping::ClampToEdge);
        Ok(Self {
            resources: Resources::new(&context),
            shadow_map: DepthTexture2D::new::<f24>(&context, side, side, edge, edge),
            targets: None,
            drawn: None,
            context,
        })
    }

    /// Draws into `area` of a framebuffer, which is left bound. `None` is the window's own.
    pub(crate) fn draw(
        &mut self,
        list: &Arc<DrawList>,
        area: Area,
        pixels_per_point: f32,
        framebuffer: Option<gl::Framebuffer>,
    ) -> Result<(), RenderError> {
        let Area { left, bottom, width, height } = area;
        if width == 0 || height == 0 {
            return Ok(());
        }
        let fits =
            |targets: &RenderTargets| (targets.picture.width(), targets.picture.height()) == (width, height);
        let kept = self.targets.take().filter(fits);
        let stale = kept.is_none() || self.drawn.as_ref() != Some(list);
        let targets =
            &*self.targets.insert(kept.unwrap_or_else(|| RenderTargets::new(&self.context, width, height)));
        let mut passes =
            Passes::new(&mut self.resources, list, &self.shadow_map, [width, height], pixels_per_point);
        let offscreen = if stale { targets.fill(&mut passes, &self.shadow_map) } else { Ok(()) };

        // SAFETY: the context is current during a paint callback, and the framebuffer is its own.
        unsafe { self.context.bind_framebuffer(gl::FRAMEBUFFER, framebuffer) };
        offscreen?;
        let viewport = Viewport { x: left, y: bottom, width, height };
        self.context.set_scissor(viewport.into());
        passes.composite(&targets.picture, &targets.mask, viewport)?;
        if stale {
            self.resources.forget_unused();
            self.drawn = Some(list.clone());
        }
        Ok(())
    }
}

impl RenderTargets {
    fn new(context: &Context, width: u32, height: u32) -> Self {
        fn texture<T: TextureDataType>(context: &Context, width: u32, height: u32) -> Texture2D {
            let (smooth, edge) = (Interpolation::Linear, Wrapping::ClampToEdge);
            Texture2D::new_empty::<T>(context, width, height, smooth, smooth, None, edge, edge)
        }
        // SAFETY: a query of a constant, on the current context.
        let samples = unsafe { context.get_parameter_i32(gl::MAX_SAMPLES) }.min(SAMPLES) as u32;
        Self {
            samples: RenderTargetMultisample::new(context, width, height, samples),
            picture: texture::<[u8; 4]>(context, width, height),
            mask: texture::<u8>(context, width, height),
        }
    }

    fn fill(&self, passes: &mut Passes, shadow_map: &DepthTexture2D) -> Result<(), CoreError> {
        let batches = passes.batch();
        shadow_map.as_depth_target().clear(ClearState::depth(1.0)).write(|| passes.shadows(&batches))?;
        self.samples.clear(ClearState::default()).write(|| passes.scene(&batches))?;
        self.samples.resolve_color_to(&self.picture.as_color_target(None));
        let nothing = ClearState::color(0.0, 0.0, 0.0, 0.0);
        self.mask.as_color_target(None).clear(nothing).write(|| passes.mask(&batches))?;
        Ok(())
    }
}
