//! What the viewport shows and what the pointer does there. None of it is part of a project.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::AddItem;
use super::softs::{Brush, StickTool};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    Select,
    #[default]
    Move,
    Rotate,
    Scale,
    Grab,
    Waypoints,
    /// A drag from a trigger to an object wires them.
    Wire,
    /// Each click pushes what it meets.
    Poke,
    /// Waits for clicks on a root bone and a tip bone.
    PickLimb,
    /// Waits for a click at each joint.
    DrawLimb,
    Place(AddItem),
    Level(super::level::LevelTool),
    /// Edits the points and sticks of the selected soft body.
    Sticks(StickTool),
}

impl Tool {
    /// Whether it waits for clicks until it is put away.
    pub(crate) fn is_armed(self) -> bool {
        !matches!(self, Self::Select | Self::Move | Self::Rotate | Self::Scale | Self::Grab)
    }
}

/// Something that the viewport can draw or leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Overlay {
    Colliders,
    MeshColliders,
    Contacts,
    Normals,
    Velocities,
    Trails,
    Joints,
    Wires,
    Walkable,
    Probes,
    Bones,
    Limbs,
    Reach,
    Strain,
    Springs,
    Steps,
    Footholds,
    Markers,
    FitError,
    Findings,
    Reachable,
    CutOff,
    Disagreement,
    Hierarchy,
    XRay,
    Grid,
    Shadows,
}

impl Overlay {
    pub const ALL: [Self; 27] = [
        Self::Colliders,
        Self::MeshColliders,
        Self::Contacts,
        Self::Normals,
        Self::Velocities,
        Self::Trails,
        Self::Joints,
        Self::Wires,
        Self::Walkable,
        Self::Probes,
        Self::Bones,
        Self::Limbs,
        Self::Reach,
        Self::Strain,
        Self::Springs,
        Self::Steps,
        Self::Footholds,
        Self::Markers,
        Self::FitError,
        Self::Findings,
        Self::Reachable,
        Self::CutOff,
        Self::Disagreement,
        Self::Hierarchy,
        Self::XRay,
        Self::Grid,
        Self::Shadows,
    ];

    /// Its label and tooltip.
    pub(crate) fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Colliders => {
                ("Colliders", "Draws shapes in the colour of their body; a sleeping one is grey")
            }
            Self::MeshColliders => {
                ("Mesh colliders", "Outlines the triangles that collide as they are drawn")
            }
            Self::Contacts => ("Contact points", "Marks where bodies touch at this tick"),
            Self::Normals => ("Contact normals", "Shows the way that each contact pushes"),
            Self::Velocities => ("Velocity arrows", "Shows where each body would be in a fifth of a second"),
            Self::Trails => {
                ("Trails", "Draws the path of the selected and pinned bodies, and where it leads")
            }
            Self::Joints => ("Joints and routes", "Draws joints with their limits, routes and zones"),
            Self::Wires => ("Wires", "Draws what each rule works, and lights a wire as it fires"),
            Self::Walkable => (
                "Walkable surface",
                "Paints where the selected character can find its way, with its jumps and lifts",
            ),
            Self::Probes => ("Probes", "Draws each query and what it found"),
            Self::Bones => ("Bones", "Draws skeletons over their skins, where a click picks a bone"),
            Self::Limbs => {
                ("Limbs", "Draws each link in the colour of its clearance, and what the limb is trying")
            }
            Self::Reach => {
                ("Reach map", "Tries targets all round the selected limb, and colours them by how it ends")
            }
            Self::Steps => {
                ("Steps", "Draws where the selected rig's feet go, and charts a walker's footfalls")
            }
            Self::Footholds => (
                "Footholds",
                "Draws the places that each foot of the selected walker tried, and why they lost",
            ),
            Self::Strain => {
                ("Strain", "Draws the sticks of soft bodies: red when stretched, blue when squeezed")
            }
            Self::Springs => {
                ("Springs", "Draws spring chains and their ties; a selected one, with what it meets")
            }
            Self::Markers => ("Markers", "Puts an icon to click on triggers, probes and empty objects"),
            Self::FitError => ("Fit error", "Paints the selected mesh: blue for a gap, red for an overhang"),
            Self::Findings => {
                ("Audit pins", "Pins each finding of the last audit, and draws the way to the chosen one")
            }
            Self::Reachable => ("Reachable", "Paints green where the last audit got to"),
            Self::CutOff => ("Cut off", "Paints yellow the floor that could be walked on, but not got to"),
            Self::Disagreement => (
                "Collision vs looks",
                "Within the last audit's reach: blue collides but is not drawn, red is drawn but does not collide",
            ),
            Self::Hierarchy => {
                ("Bounding hierarchy", "Draws the query tree, and lights what the selected probe visits")
            }
            Self::XRay => ("X-ray", "Makes the level see-through"),
            Self::Grid => ("Grid", "Draws a grid at height zero"),
            Self::Shadows => ("Shadows", "Lets the key light cast shadows"),
        }
    }
}

/// What gives surfaces their colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colouring {
    #[default]
    Look,
    Material,
    Layer,
    /// By whether a character can walk on them.
    Slope,
}

impl Colouring {
    pub(crate) const ALL: [Self; 4] = [Self::Look, Self::Material, Self::Layer, Self::Slope];
}

/// A cut through the level, square to a world axis. The side toward the camera is taken away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SectionPlane {
    pub axis: usize,
    pub at: f32,
}

impl SectionPlane {
    /// The normal and offset of the half that is hidden. A level cut always hides what is above.
    pub(crate) fn hidden_side(self, forward: Vec3) -> (Vec3, f32) {
        let sign = if self.axis == 1 { 1.0 } else { -forward[self.axis].signum() };
        (Vec3::AXES[self.axis] * sign, self.at * sign)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snap {
    /// Holding Ctrl does the opposite.
    pub(crate) always: bool,
    pub(crate) metres: f32,
    pub(crate) degrees: f32,
    pub(crate) scale: f32,
    #[serde(default)]
    pub(crate) target: super::level::snapping::SnapTarget,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewOptions {
    pub overlays: Vec<Overlay>,
    pub snap: Snap,
    /// Whether the gizmo follows the object's axes, as against the world's.
    pub local_axes: bool,
    pub hierarchy_depth: u32,
    pub workspace: super::Workspace,
    #[serde(skip)]
    pub colouring: Colouring,
    #[serde(skip)]
    pub section: Option<SectionPlane>,
    #[serde(skip)]
    pub tool: Tool,
    #[serde(skip)]
    pub brush: Brush,
    #[serde(skip)]
    pub building: super::level::ToolSettings,
}

impl Default for ViewOptions {
    fn default() -> Self {
        use Overlay::*;
        Self {
            overlays: vec![
                Colliders, Contacts, Trails, Joints, Wires, Probes, Bones, Limbs, Steps, Springs, Markers,
                Findings, Grid, Shadows,
            ],
            snap: Snap {
                always: false,
                metres: 0.25,
                degrees: 15.0,
                scale: 0.25,
                target: Default::default(),
            },
            local_axes: false,
            hierarchy_depth: 4,
            workspace: Default::default(),
            colouring: Colouring::Look,
            section: None,
            tool: Tool::default(),
            brush: Brush::default(),
            building: Default::default(),
        }
    }
}

impl ViewOptions {
    /// The options that carry over to another project. A section plane, an armed tool and the object
    /// that the brush pins to all refer to the open one.
    pub(super) fn preferences(&self) -> Self {
        Self {
            section: None,
            tool: if self.tool.is_armed() { Tool::default() } else { self.tool },
            brush: Brush { holder: None, ..self.brush },
            ..self.clone()
        }
    }

    pub fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }
}
