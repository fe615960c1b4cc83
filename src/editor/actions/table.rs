//! What each action is called, its keys, and where it is in the menus.

use super::{Action, Side, WindowAction};
use crate::editor::level::LevelAction;
use crate::editor::ragdolls::RagdollAction;
use crate::editor::rigging::RigAction;
use crate::editor::softs::SoftAction;
use crate::editor::tuning::TuneAction;
use crate::editor::{AddItem, Colouring, Overlay, Tool};
use crate::examples::EXAMPLES;
use crate::parts::FitKind;

pub(crate) struct Entry {
    /// Complete by itself, as the palette shows it.
    pub label: String,
    /// Enough under the heading of its menu.
    pub short: String,
    pub help: &'static str,
    /// Such as "Ctrl+Shift+Z". Ctrl stands for Cmd on macOS.
    pub keys: &'static [&'static str],
}

impl Action {
    pub(crate) fn entry(self) -> Entry {
        let headed = |heading: &str, short: &str, help, keys| Entry {
            label: format!("{heading}{}", short.to_lowercase()),
            short: short.to_owned(),
            help,
            keys,
        };
        let (label, help, keys): (_, _, &[_]) = match self {
            Self::OpenExample(example) => {
                return headed("Open example: ", example.title, example.summary, &[]);
            }
            Self::Add(item) => {
                let (name, help) = item.text();
                return headed(
                    if matches!(item, AddItem::Body(_)) { "Add dynamic " } else { "Add " },
                    &name,
                    help,
                    &[],
                );
            }
            Self::Use(Tool::Place(item)) => {
                let (name, help) = item.text();
                return headed(
                    if matches!(item, AddItem::Body(_)) { "Place dynamic " } else { "Place " },
                    &name,
                    help,
                    &[],
                );
            }
            Self::Show(overlay) => {
                let (name, help) = overlay.text();
                return headed("Show ", name, help, if overlay == Overlay::XRay { &["X"] } else { &[] });
            }
            Self::Fit(kind) => {
                let (name, help) = fit_text(kind);
                return headed(
                    "Fit colliders: ",
                    name,
                    help,
                    if kind == FitKind::Best { &["B"] } else { &[] },
                );
            }
            Self::Colour(colouring) => {
                return headed(
                    "Colour by ",
                    &format!("{colouring:?}"),
                    "Chooses what gives surfaces their colour",
                    &[],
                );
            }
            Self::Soft(action) => return action.entry(),
            Self::Level(action) => return action.entry(),
            Self::Use(Tool::Level(tool)) => return tool.entry(),
            Self::Collision(action) => return action.entry(),
            Self::Use(Tool::Sticks(tool)) => (tool.text().0, tool.text().1, &[]),
            Self::Export(export) => {
                let (name, help) = export.text();
                return Entry {
                    label: format!("Export: {name}…"),
                    short: format!("{name}…"),
                    help,
                    keys: &[],
                };
            }
            Self::SavedExports(action) => action.text(),
            Self::New => ("New project", "Starts with an empty scene", &["Ctrl+N"]),
            Self::Open => ("Open…", "Opens a .ron project, or a .glb, .gltf or .vrm model", &["Ctrl+O"]),
            Self::Save => ("Save", "Writes the project to its file", &["Ctrl+S"]),
            Self::SaveAs => ("Save as…", "Writes the project to a new file", &["Ctrl+Shift+S"]),
            Self::AddModel => ("Add glTF model…", "Adds a file to this level as a prop", &["Ctrl+I"]),
            Self::ReloadSources => ("Reload glTF files", "Reads the project's models again", &["Ctrl+R"]),
            Self::ReloadProject => {
                ("Reload project", "Goes back to what its file holds; this can be undone", &[])
            }
            Self::Recover => {
                ("Recover unsaved work…", "Offers the edits of editors that crashed or were killed", &[])
            }
            Self::Quit => ("Quit", "Closes the editor", &["Ctrl+Q"]),
            Self::Undo => ("Undo", "Takes back the last edit", &["Ctrl+Z"]),
            Self::Redo => ("Redo", "Makes the edit again", &["Ctrl+Shift+Z", "Ctrl+Y"]),
            Self::Cut => ("Cut", "Copies the selection and deletes it", &["Ctrl+X"]),
            Self::Copy => ("Copy", "Copies the selection, for this project or another", &["Ctrl+C"]),
            Self::Paste => ("Paste", "Adds the copied objects where they were", &["Ctrl+V"]),
            Self::Duplicate => (
                "Duplicate",
                "Makes a copy in place. Move that, and each further one repeats the move",
                &["Ctrl+D"],
            ),
            Self::Delete => {
                ("Delete", "Removes the selection; glTF files are never changed", &["Delete", "Backspace"])
            }
            Self::Rename => ("Rename", "Gives the object another name, or several objects theirs", &["F2"]),
            Self::Hide => ("Hide or show", "A hidden object is not drawn, but still collides", &["H"]),
            Self::ShowAll => ("Show all", "Shows every hidden object", &["Shift+H"]),
            Self::Group => ("Group", "Puts the selection under a new object", &["Ctrl+G"]),
            Self::Unparent => {
                ("Move to top level", "Takes the selection out from under its parent", &["Ctrl+Shift+G"])
            }
            Self::Revert => (
                "Revert to glTF file",
                "Drops your changes to these nodes, and brings back deleted ones",
                &[],
            ),
            Self::SelectAll => (
                "Select all",
                "Selects all that the outliner's search lists, or else all that is in view",
                &["Ctrl+A"],
            ),
            Self::SelectNone => ("Select none", "Clears the selection", &["Escape"]),
            Self::DropToFloor => ("Drop to floor", "Lets the selection down onto what is below it", &["End"]),
            Self::Tune(action) => action.text(),

            Self::PlayPause => ("Play or pause", "Runs the simulation in place", &["Space"]),
            Self::Rewind => ("Rewind", "Goes to the start", &["Home"]),
            Self::ToEnd => ("Go to end", "Goes to the last recorded tick", &["Shift+End"]),
            Self::Step(-1) => ("Step back", "Goes back one tick", &["Left"]),
            Self::Step(1) => ("Step forward", "Goes on one tick", &["Right"]),
            Self::Step(..=0) => ("Step back ten", "Goes back ten ticks", &["Shift+Left"]),
            Self::Step(_) => ("Step forward ten", "Goes on ten ticks", &["Shift+Right"]),
            Self::Loop => {
                ("Loop", "Plays one range over and over; Shift+drag on the timeline sets it", &["L"])
            }
            Self::Slower => ("Slower", "Halves the pace; the run stays the same", &["["]),
            Self::Faster => ("Faster", "Doubles the pace; the run stays the same", &["]"]),
            Self::KeepPose => {
                ("Keep this pose", "Makes the selected bodies, or all, start where they are now", &["K"])
            }
            Self::Pin => {
                ("Pin to plots", "Keeps the selection in the plots when you select something else", &["P"])
            }
            Self::Animate => {
                ("Play a clip", "Gives the selected model an animator, which plays one of its clips", &[])
            }
            Self::Mirror => (
                "Mirror",
                "Gives the other side of a rig the selected limb, or the selected bone's parts. Anything else gets a mirrored copy",
                &["Ctrl+M"],
            ),
            Self::FitBones => {
                ("Fit capsules to bones", "Gives each bone a capsule that fills the skin that it moves", &[])
            }
            Self::MakeLimb => {
                ("Limb between selected bones", "Makes an IK limb from one bone to the other", &[])
            }
            Self::MakeWalker => {
                ("Make a walker", "Finds the selected model's legs, and makes it walk on them", &[])
            }
            Self::Use(Tool::PickLimb) => ("Make a limb", "Click its first bone, then its last", &["I"]),
            Self::Use(Tool::DrawLimb) => {
                ("Draw a limb", "Click at each joint, with no skeleton needed; Enter finishes", &["Shift+I"])
            }
            Self::Drive => {
                ("Drive", "Steers the character with W A S D and Space, and records that", &["Enter"])
            }
            Self::Audit(action) => return action.entry(),
            Self::Ragdoll(action) => return action.entry(),
            Self::Rig(action) => return action.entry(),
            Self::Follow => ("Follow", "Keeps the camera behind the character", &["Shift+F"]),
            Self::StepStage(..=0) => ("Previous stage", "Goes back within the character's move", &["Up"]),
            Self::StepStage(_) => ("Next stage", "Goes on within the character's move", &["Down"]),
            Self::Window(WindowAction::InspectMove) => {
                ("Inspect move", "Shows each stage of the character's move at this tick", &["M"])
            }
            Self::Use(Tool::Waypoints) => (
                "Draw waypoints",
                "Each click adds a point to the route of the character or platform",
                &["T"],
            ),
            Self::Use(Tool::Wire) => {
                ("Wire tool", "Drag from a trigger, a plate or a switch to what it should work", &["U"])
            }
            Self::Use(Tool::Select) => ("Select tool", "Picks objects, with no gizmo in the way", &["Q"]),
            Self::Use(Tool::Move) => ("Move tool", "Moves the selection", &["W"]),
            Self::Use(Tool::Rotate) => ("Rotate tool", "Turns the selection", &["E"]),
            Self::Use(Tool::Scale) => ("Scale tool", "Scales the selection", &["R"]),
            Self::Use(Tool::Grab) => {
                ("Grab tool", "Pulls a body about while it plays, and records that", &["G"])
            }
            Self::Use(Tool::Poke) => ("Poke", "Each click pushes a ragdoll or a body, and records that", &[]),
            Self::Snap => (
                "Snap",
                "Lands things on the grid, on vertices or on faces; holding Ctrl does the opposite",
                &["Shift+S"],
            ),
            Self::LocalAxes => ("Local axes", "Turns the gizmo with the object", &[]),
            Self::Frame => ("Frame", "Looks at the selection, or at everything", &["F"]),
            Self::LookFrom(Side::Front) => ("Front view", "Looks along -Z", &["1"]),
            Self::LookFrom(Side::Right) => ("Side view", "Looks along -X", &["3"]),
            Self::LookFrom(Side::Top) => ("Top view", "Looks straight down, as on a plan", &["7"]),
            Self::Orthographic => ("Orthographic", "Draws without perspective", &["5"]),
            Self::Section => ("Section plane", "Cuts the level open, to see and work indoors", &["C"]),
            Self::Window(WindowAction::Palette) => {
                ("Command palette", "Finds any action by name", &["Ctrl+K"])
            }
            Self::Window(WindowAction::KeyList) => {
                ("Keys", "Lists the keys and what the mouse does", &["F1"])
            }
            Self::Window(WindowAction::Welcome) => ("Welcome card", "Shows the ways to start", &[]),
            Self::Window(WindowAction::SwitchTheme) => {
                ("Switch theme", "Changes between dark and light", &[])
            }
            Self::Window(WindowAction::UseLayout(workspace)) => (workspace.text().0, workspace.text().1, &[]),
            Self::Window(WindowAction::ShowPanel(panel)) => {
                let (short, help) = (
                    panel.title(),
                    "Brings the panel to the front, and adds it to this layout if it is not there",
                );
                return Entry { label: format!("{short} panel"), short, help, keys: &[] };
            }
            Self::Window(WindowAction::ResetLayout) => ("Reset layout", "Puts the panels back", &[]),
        };
        Entry { label: label.to_owned(), short: label.to_owned(), help, keys }
    }
}

pub(crate) fn fit_text(kind: FitKind) -> (&'static str, &'static str) {
    match kind {
        FitKind::Best => ("Best fit", "The cheapest shape that is within the tolerance"),
        FitKind::Box => ("Box", "The tightest box, at any angle"),
        FitKind::Sphere => ("Sphere", "The smallest ball"),
        FitKind::Capsule => ("Capsule", "The tightest capsule"),
        FitKind::Cylinder => ("Cylinder", "The tightest cylinder"),
        FitKind::Hull => ("Hull", "A convex wrap, within the vertex budget"),
        FitKind::Compound => ("Compound", "A few boxes, capsules and cylinders, within the piece budget"),
        FitKind::Simplified => (
            "Simplified mesh",
            "Fewer triangles, within the tolerance. It keeps its borders and its floors' edges",
        ),
        FitKind::Decomposition => {
            ("Several hulls", "Convex pieces that keep hollows, within the piece budget")
        }
    }
}

pub(crate) struct Menu {
    pub title: &'static str,
    pub items: Vec<MenuItem>,
}

pub(crate) enum MenuItem {
    Action(Action),
    Menu(Menu),
    RecentFiles,
    Separator,
}

impl Menu {
    fn exports() -> Self {
        use crate::editor::{Export, SavedExports};
        let mut levels = items(Export::PROFILES.map(Export::Physics).map(Action::Export));
        levels.push(Self::of(
            "Collision only",
            Export::PROFILES.map(Export::CollisionOnly).map(Action::Export),
        ));
        let groups = [
            levels,
            items([Export::Clip, Export::Bake].map(Action::Export)),
            items([SavedExports::WriteAll, SavedExports::List].map(Action::SavedExports)),
            items(Export::OTHERS.map(Action::Export)),
        ];
        Self::grouped("Export", groups)
    }
    fn of(title: &'static str, actions: impl IntoIterator<Item = Action>) -> MenuItem {
        MenuItem::Menu(Self { title, items: actions.into_iter().map(MenuItem::Action).collect() })
    }

    /// Groups of items with a line between them.
    fn grouped<const N: usize>(title: &'static str, groups: [Vec<MenuItem>; N]) -> Self {
        let items = groups.into_iter().flat_map(|group| std::iter::once(MenuItem::Separator).chain(group));
        Self { title, items: items.skip(1).collect() }
    }

    /// The items of the Add menu under their headings, each as the action that `action` makes of it.
    pub(crate) fn add_items(action: impl Fn(AddItem) -> Action) -> Vec<MenuItem> {
        let group = |(title, members): (&'static str, Vec<AddItem>)| match title {
            "" => items(members.into_iter().map(&action)),
            _ => vec![Self::of(title, members.into_iter().map(&action))],
        };
        AddItem::groups().into_iter().flat_map(group).collect()
    }

    pub(crate) fn placing() -> Self {
        Self { title: "Place by clicking", items: Self::add_items(|item| Action::Use(Tool::Place(item))) }
    }

    pub(crate) fn fits() -> MenuItem {
        use FitKind::*;
        Self::of(
            "Fit colliders",
            [Best, Box, Sphere, Capsule, Cylinder, Hull, Compound, Decomposition, Simplified]
                .map(Action::Fit),
        )
    }

    /// What a right click on an object offers.
    pub(crate) fn context() -> Self {
        use Action::*;
        let edits = items([Cut, Copy, Paste, Duplicate, Mirror, Delete]);
        let more = items([
            Rename,
            Hide,
            Level(LevelAction::Isolate),
            Group,
            Level(LevelAction::MakePrefab),
            Unparent,
            Revert,
            DropToFloor,
        ]);
        Self::grouped(
            "",
            [
                items([Frame, Pin]),
                edits,
                more,
                vec![
                    Self::fits(),
                    MenuItem::Action(Collision(crate::editor::collision::CollisionAction::Edit)),
                    MenuItem::Menu(SoftAction::presets()),
                ],
            ],
        )
    }
}

fn items(actions: impl IntoIterator<Item = Action>) -> Vec<MenuItem> {
    actions.into_iter().map(MenuItem::Action).collect()
}

pub(crate) fn menus() -> Vec<Menu> {
    use Action::*;
    use WindowAction::*;
    let mut open = items([New, Open]);
    open.extend([MenuItem::RecentFiles, Menu::of("Examples", EXAMPLES.iter().map(OpenExample))]);
    let tools =
        [Tool::Select, Tool::Move, Tool::Rotate, Tool::Scale, Tool::Grab, Tool::Waypoints, Tool::Wire]
            .map(Use);
    let rig = [
        items([Rig(RigAction::FindRoles), Animate, FitBones]),
        RigAction::additions().map(Rig).chain([MakeWalker]).map(MenuItem::Action).collect(),
        vec![Menu::of(
            "Ragdoll",
            RagdollAction::MODES
                .map(Ragdoll)
                .into_iter()
                .chain([Use(Tool::Poke)])
                .chain(RagdollAction::TESTS.map(Ragdoll)),
        )],
        items([Use(Tool::PickLimb), Use(Tool::DrawLimb), MakeLimb]),
        items([Export(crate::editor::Export::RigPreset), Rig(RigAction::ApplyPreset)]),
    ];
    let edit = [
        items([Undo, Redo]),
        items([Cut, Copy, Paste, Duplicate, Mirror, Delete]),
        items([SelectAll, SelectNone, Level(LevelAction::Invert), Level(LevelAction::SelectSimilar)]),
        items([
            Rename,
            Level(LevelAction::RenameAll),
            Hide,
            ShowAll,
            Level(LevelAction::Isolate),
            Group,
            Unparent,
            Revert,
            DropToFloor,
        ]),
        vec![MenuItem::Menu(SoftAction::presets()), SoftAction::menu()],
        vec![Menu::of("Tools", tools.into_iter().chain([Snap, LocalAxes]))],
    ];
    let simulate = [
        items([PlayPause, Rewind, ToEnd]),
        items([Step(-1), Step(1), Step(-10), Step(10)]),
        items([TuneAction::PreviousEvent, TuneAction::NextEvent].map(Tune)),
        items([Loop, Slower, Faster]),
        items([KeepPose, Pin]),
        items([Drive, Follow, Window(InspectMove), StepStage(-1), StepStage(1)]),
        vec![crate::editor::auditing::AuditAction::menu()],
    ];
    let tune = {
        use TuneAction::*;
        [
            items([PinBaseline, GoToParting, RestoreBaseline, ClearBaseline].map(Tune)),
            items([Tune(RunSweep)]),
            items([Tune(AddCheck), Tune(AddBreak)]),
        ]
    };
    let view = [
        items([Frame, LookFrom(Side::Front), LookFrom(Side::Right), LookFrom(Side::Top), Orthographic]),
        vec![
            Menu::of("Overlays", Overlay::ALL.map(Show)),
            Menu::of("Colour by", Colouring::ALL.map(Colour)),
            MenuItem::Action(Section),
        ],
        items(crate::editor::Workspace::ALL.map(|it| Window(WindowAction::UseLayout(it)))),
        vec![
            Menu::of("Panels", crate::editor::Panel::OPTIONAL.map(|it| Window(WindowAction::ShowPanel(it)))),
            MenuItem::Action(Window(ResetLayout)),
            MenuItem::Action(Window(SwitchTheme)),
        ],
    ];
    vec![
        Menu::grouped(
            "File",
            [
                open,
                items([Save, SaveAs]),
                vec![MenuItem::Menu(Menu::exports())],
                items([ReloadSources, ReloadProject, Recover]),
                items([Quit]),
            ],
        ),
        Menu::grouped("Edit", edit),
        Menu::grouped(
            "Add",
            [Menu::add_items(Add), vec![MenuItem::Menu(Menu::placing())], items([AddModel])],
        ),
        Menu::grouped("Level", [LevelAction::menus(), crate::editor::collision::CollisionAction::items()]),
        Menu::grouped("Rig", rig),
        Menu::grouped("Simulate", simulate),
        Menu::grouped("Tune", tune),
        Menu::grouped("View", view),
        Menu::grouped("Help", [items([Window(Palette), Window(KeyList), Window(Welcome)])]),
    ]
}
