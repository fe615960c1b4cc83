//! Every colour and measure of the window, in dark and light.

use egui::{
    Color32, Context, CornerRadius, FontId, Margin, Rgba, Shadow, Stroke, Style, TextStyle, Theme, vec2,
};
use glam::Vec4;

use crate::parts::Colour;
use crate::physics::gait::{Verdict, WalkerStatus};
use crate::physics::ik::LimbStatus;
use crate::physics::{BodyIndex, EventKind, Footing, Motion, WorldDef};

/// The height of a row in a list or the inspector.
pub(crate) const ROW: f32 = 22.0;

pub(crate) struct Colours {
    /// Behind the panels: the menu bar, tab bars and status bar.
    pub chrome: Color32,
    pub panel: Color32,
    /// Sunken areas, such as fields and plots.
    pub well: Color32,
    pub raised: Color32,
    pub hover: Color32,
    pub line: Color32,
    pub text: Color32,
    pub strong: Color32,
    pub weak: Color32,
    pub accent: Color32,
    /// Behind what is chosen.
    pub accent_fill: Color32,
    pub warning: Color32,
    pub sky: [Color32; 3],
    pub grid: Color32,
    pub axes: [Color32; 3],
    /// For the curves and trails of watched objects, in turn.
    pub series: [Color32; 6],
    ramp: [Color32; 4],
    /// The ghosts of the baseline.
    pub baseline: Color32,

    // What follows means the same in the viewport, the outliner and the plots. The hues are from
    // Okabe and Ito's palette, which stays apart for colour-blind eyes.
    pub fixed: Color32,
    pub dynamic: Color32,
    pub kinematic: Color32,
    pub trigger: Color32,
    pub character: Color32,
    pub limb: Color32,
    pub soft: Color32,
    pub asleep: Color32,
    pub selected: Color32,
    pub problem: Color32,
    pub contact: Color32,
    /// Joints, probes and other lines of construction.
    pub guide: Color32,
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

static DARK: Colours = Colours {
    chrome: hex(0x111317),
    panel: hex(0x1b1e24),
    well: hex(0x13151a),
    raised: hex(0x2a2e37),
    hover: hex(0x363c47),
    line: hex(0x2c303a),
    text: hex(0xd5d9e0),
    strong: hex(0xffffff),
    weak: hex(0x8d95a3),
    accent: hex(0x6aa8ff),
    accent_fill: hex(0x27487a),
    warning: hex(0xf2c14e),
    sky: [hex(0x1d2838), hex(0x566479), hex(0x1c1f25)],
    grid: hex(0x7c8799),
    axes: [hex(0xf0645a), hex(0x8fd14f), hex(0x5a9cf8)],
    series: [hex(0xffa630), hex(0x56b4e9), hex(0x2fc79b), hex(0xe08fc0), hex(0xf0e442), hex(0xc9ced6)],
    ramp: [hex(0x5b4bb0), hex(0x2f8fb5), hex(0x45c48a), hex(0xeee95a)],
    baseline: hex(0xd9f3ff),
    fixed: hex(0x2fc79b),
    dynamic: hex(0x56b4e9),
    kinematic: hex(0xe08fc0),
    trigger: hex(0xf0e442),
    character: hex(0x9d8cff),
    limb: hex(0x7ee8e0),
    soft: hex(0xb5e06a),
    asleep: hex(0x8d95a3),
    selected: hex(0xffa630),
    problem: hex(0xff6b4a),
    contact: hex(0xff2d6b),
    guide: hex(0xf4f6fa),
};

static LIGHT: Colours = Colours {
    chrome: hex(0xdfe2e8),
    panel: hex(0xf5f6f8),
    well: hex(0xffffff),
    raised: hex(0xe2e5eb),
    hover: hex(0xd2d7e0),
    line: hex(0xcdd2db),
    text: hex(0x1c2027),
    strong: hex(0x000000),
    weak: hex(0x59616e),
    accent: hex(0x1459c4),
    accent_fill: hex(0xc4dafc),
    warning: hex(0x9a6a00),
    sky: [hex(0x8fb4e0), hex(0xe8eef5), hex(0xaeb4be)],
    grid: hex(0x59616e),
    axes: [hex(0xd43d33), hex(0x3f9412), hex(0x1f6be0)],
    series: [hex(0xdd7a00), hex(0x0072b2), hex(0x00875f), hex(0xb3508b), hex(0x8f8500), hex(0x444b57)],
    ramp: [hex(0x3d2a80), hex(0x226f96), hex(0x2aa070), hex(0xb5b520)],
    baseline: hex(0x24415e),
    fixed: hex(0x00875f),
    dynamic: hex(0x0072b2),
    kinematic: hex(0xb3508b),
    trigger: hex(0xa39700),
    character: hex(0x5b45d6),
    limb: hex(0x0a8c93),
    soft: hex(0x5c8a0e),
    asleep: hex(0x737b88),
    selected: hex(0xf08300),
    problem: hex(0xc93a12),
    contact: hex(0xe8104f),
    guide: hex(0x232830),
};

impl Colours {
    pub(crate) fn of(ctx: &Context) -> &'static Self {
        if ctx.theme() == Theme::Dark { &DARK } else { &LIGHT }
    }

    pub(crate) fn of_body(&self, def: &WorldDef, body: Option<BodyIndex>) -> Color32 {
        match body.map(|body| &def.bodies[body.0].motion) {
            None => self.fixed,
            Some(Motion::Dynamic(_)) => self.dynamic,
            Some(Motion::Kinematic(_)) => self.kinematic,
            Some(Motion::Character(_)) => self.character,
        }
    }

    pub(crate) fn of_footing(&self, footing: Footing) -> Color32 {
        match footing {
            Footing::Grounded => self.fixed,
            Footing::Steep => self.warning,
            Footing::Airborne => self.dynamic,
            Footing::Stuck => self.problem,
        }
    }

    pub(crate) fn of_limb_status(&self, status: LimbStatus) -> Color32 {
        match status {
            LimbStatus::Reached => self.fixed,
            LimbStatus::Moving => self.dynamic,
            LimbStatus::Stalled => self.warning,
            LimbStatus::PointOnly => self.trigger,
            LimbStatus::Blocked => self.problem,
            LimbStatus::OutOfReach => self.asleep,
            LimbStatus::Following => self.limb,
            LimbStatus::GivingWay => self.trigger,
        }
    }

    pub(crate) fn of_walker_status(&self, status: WalkerStatus) -> Color32 {
        match status {
            WalkerStatus::Standing => self.asleep,
            WalkerStatus::Walking => self.fixed,
            WalkerStatus::Slowed(_) => self.warning,
            WalkerStatus::Stopped(_) => self.problem,
            WalkerStatus::Airborne => self.dynamic,
        }
    }

    pub(crate) fn of_verdict(&self, verdict: Verdict) -> Color32 {
        match verdict {
            Verdict::Chosen => self.fixed,
            Verdict::Farther | Verdict::NoGain => self.asleep,
            Verdict::Sloping => self.trigger,
            Verdict::NearEdge => self.selected,
            Verdict::Cramped => self.kinematic,
            Verdict::Strained | Verdict::OutOfReach => self.dynamic,
            Verdict::Taken => self.character,
            Verdict::NoGround => self.guide,
            Verdict::TooSteep => self.warning,
            Verdict::NoRoom => self.problem,
            Verdict::NoWay => self.contact,
        }
    }

    pub(crate) fn of_event(&self, kind: EventKind) -> Color32 {
        match kind {
            EventKind::JointBreak => self.problem,
            EventKind::WireFired => self.selected,
            EventKind::Finish => self.fixed,
            _ if kind.is_trigger() => self.trigger,
            _ => self.contact,
        }
    }

    /// For a share from 0 to 1. It runs from dark to light, so it reads without its hues too.
    pub(crate) fn ramp(&self, share: f32) -> Color32 {
        let along = share.clamp(0.0, 1.0) * (self.ramp.len() - 1) as f32;
        let stop = (along as usize).min(self.ramp.len() - 2);
        self.ramp[stop].lerp_to_gamma(self.ramp[stop + 1], along - stop as f32)
    }

    pub(crate) fn nth_series(&self, index: usize) -> Color32 {
        self.series[index % self.series.len()]
    }

    /// A card that floats over the viewport.
    pub(crate) fn card(&self) -> egui::Frame {
        let frame = egui::Frame::new().fill(self.panel).stroke(Stroke::new(1.0, self.line));
        frame.corner_radius(6).inner_margin(Margin::symmetric(8, 5))
    }
}

pub(crate) fn srgb(Colour([r, g, b]): Colour) -> Color32 {
    Color32::from_rgb(r, g, b)
}

/// For the renderer.
pub(crate) fn linear(colour: Color32, alpha: f32) -> Vec4 {
    Vec4::from(Rgba::from(colour).to_array()).with_w(alpha)
}

pub(crate) fn install(ctx: &Context) {
    let mut icons = egui_material_icons::font_insert();
    icons.data.tweak.y_offset_factor = 0.0;
    ctx.add_font(icons);
    ctx.style_mut_of(Theme::Dark, |style| apply(style, &DARK));
    ctx.style_mut_of(Theme::Light, |style| apply(style, &LIGHT));
    ctx.set_theme(Theme::Dark);
}

fn apply(style: &mut Style, colours: &Colours) {
    for (text, size) in [
        (TextStyle::Body, 13.5),
        (TextStyle::Button, 13.5),
        (TextStyle::Small, 11.5),
        (TextStyle::Heading, 18.0),
    ] {
        style.text_styles.insert(text, FontId::proportional(size));
    }
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.45;
    style.animation_time = 0.08;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(6.0, 3.0);
    spacing.button_padding = vec2(7.0, 2.0);
    spacing.interact_size = vec2(ROW, ROW);
    spacing.tooltip_width = 340.0;
    spacing.combo_height = 420.0;
    spacing.menu_margin = Margin::same(6);
    spacing.window_margin = Margin::same(16);

    let visuals = &mut style.visuals;
    visuals.panel_fill = colours.panel;
    visuals.window_fill = colours.panel;
    visuals.window_stroke = Stroke::new(1.0, colours.hover);
    visuals.window_corner_radius = CornerRadius::same(8);
    visuals.popup_shadow =
        Shadow { offset: [0, 6], blur: 18, spread: 0, color: Color32::from_black_alpha(70) };
    visuals.window_shadow = visuals.popup_shadow;
    visuals.extreme_bg_color = colours.well;
    visuals.faint_bg_color = colours.raised.gamma_multiply(0.35);
    visuals.weak_text_color = Some(colours.weak);
    visuals.hyperlink_color = colours.accent;
    visuals.warn_fg_color = colours.warning;
    visuals.error_fg_color = colours.problem;
    visuals.selection.bg_fill = colours.accent_fill;
    visuals.selection.stroke = Stroke::new(1.0, colours.strong);
    visuals.slider_trailing_fill = true;
    // A blinking cursor would repaint an idle window.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, colours.panel, colours.text),
        (&mut widgets.inactive, colours.raised, colours.text),
        (&mut widgets.hovered, colours.hover, colours.strong),
        (&mut widgets.active, colours.accent_fill, colours.strong),
        (&mut widgets.open, colours.hover, colours.strong),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        widget.fg_stroke = Stroke::new(1.3, text);
        widget.bg_stroke = Stroke::NONE;
        widget.corner_radius = CornerRadius::same(4);
        widget.expansion = 0.0;
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, colours.line);
}

pub(crate) fn dock_style(style: &Style, colours: &Colours) -> egui_dock::Style {
    let mut dock = egui_dock::Style::from_egui(style);
    dock.main_surface_border_stroke = Stroke::NONE;
    dock.buttons.show_tab_bar_color = colours.hover;
    dock.separator.width = 3.0;
    dock.separator.extra = 90.0;
    dock.separator.color_idle = colours.chrome;
    dock.separator.color_hovered = colours.accent_fill;
    dock.separator.color_dragged = colours.accent;
    dock.tab_bar.bg_fill = colours.chrome;
    dock.tab_bar.hline_color = colours.panel;
    dock.tab_bar.corner_radius = CornerRadius::ZERO;
    dock.tab_bar.height = 26.0;
    dock.overlay.selection_color = colours.accent.gamma_multiply(0.3);
    let tab = &mut dock.tab;
    tab.tab_body.stroke = Stroke::NONE;
    tab.tab_body.bg_fill = colours.panel;
    tab.tab_body.corner_radius = CornerRadius::ZERO;
    tab.tab_body.inner_margin = Margin::same(8);
    tab.tab_body.hidden_tab_bar_drag_height = None;
    for (look, fill, text) in [
        (&mut tab.active, colours.panel, colours.strong),
        (&mut tab.focused, colours.panel, colours.strong),
        (&mut tab.active_with_kb_focus, colours.accent_fill, colours.strong),
        (&mut tab.focused_with_kb_focus, colours.accent_fill, colours.strong),
        (&mut tab.inactive, colours.chrome, colours.weak),
        (&mut tab.inactive_with_kb_focus, colours.accent_fill, colours.text),
        (&mut tab.hovered, colours.panel, colours.text),
    ] {
        (look.bg_fill, look.outline_color, look.text_color) = (fill, fill, text);
        look.corner_radius = CornerRadius { nw: 5, ne: 5, sw: 0, se: 0 };
    }
    dock
}
