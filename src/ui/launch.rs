//! Opens the window, and does what the command line asked of it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::App;
use crate::editor::{Action, Editor, Intent, JobKind, Prompt};
use crate::examples::EXAMPLES;
use crate::parts::Tick;

const APP_ID: &str = "rigyard";

#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The first example if there is none.
    pub file: Option<PathBuf>,
    pub tick: Tick,
    /// Where to save the window once it shows that tick. The editor then quits.
    pub screenshot: Option<PathBuf>,
    /// The names of objects to select.
    pub select: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("cannot open a window: {0}")]
    NoWindow(String),
    #[error("{0}")]
    Failed(String),
}

pub fn run(launch: Launch) -> Result<(), LaunchError> {
    if let Some(file) = &launch.file
        && let Err(cause) = std::fs::metadata(file)
    {
        return Err(LaunchError::Failed(format!("cannot open {}: {cause}", file.display())));
    }
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && !["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(is_set) {
        return Err(LaunchError::NoWindow("there is no display".to_owned()));
    }
    // A screenshot must not depend on, or disturb, how a person left their window.
    let remembers = launch.screenshot.is_none();
    let scratch = tempfile::tempdir().ok().filter(|_| !remembers);
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_app_id(APP_ID)
            .with_title("Rigyard")
            .with_icon(eframe::icon_data::from_png_bytes(include_bytes!("icon.png")).unwrap_or_default())
            .with_inner_size([1600.0, 900.0])
            .with_min_inner_size([900.0, 560.0])
            .with_drag_and_drop(true),
        persistence_path: scratch.as_ref().map(|folder| folder.path().join("window.ron")),
        ..Default::default()
    };
    let (failures, failed) = channel();
    let create = |creation: &eframe::CreationContext| {
        let mut app = App::new(&creation.egui_ctx, creation.storage, creation.gl.clone());
        app.start(Script::new(launch, failures));
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    eframe::run_native("Rigyard", options, Box::new(create))
        .map_err(|it| LaunchError::NoWindow(it.to_string()))?;
    failed.try_recv().map_or(Ok(()), |text| Err(LaunchError::Failed(text)))
}

/// The steps from an empty window to what the command line asked for.
pub(super) struct Script {
    launch: Launch,
    step: LaunchStage,
    failures: Sender<String>,
}

enum LaunchStage {
    Open,
    Arrange,
    /// Counts frames, as a new layout takes a few to settle.
    Wait(u32),
    Capture(Receiver<Arc<egui::ColorImage>>),
    Done,
}

impl Script {
    fn new(launch: Launch, failures: Sender<String>) -> Self {
        Self { launch, step: LaunchStage::Open, failures }
    }

    pub(crate) fn wants_welcome(&self) -> bool {
        self.launch.file.is_none() && self.launch.tick == 0 && self.launch.select.is_empty()
    }

    pub(crate) fn advance(&mut self, ctx: &egui::Context, editor: &mut Editor) {
        if matches!(self.step, LaunchStage::Done) {
            return;
        }
        ctx.request_repaint_after(std::time::Duration::from_millis(20));
        if let Err(text) = self.next(ctx, editor) {
            self.step = LaunchStage::Done;
            if self.launch.screenshot.is_some() {
                _ = self.failures.send(text);
                editor.apply(Action::Quit);
            } else if editor.prompt().is_none() {
                editor.complain(text);
            }
        }
    }

    fn next(&mut self, ctx: &egui::Context, editor: &mut Editor) -> Result<(), String> {
        if let Some(Prompt::Failure { text, .. }) = editor.prompt() {
            return Err(text.clone());
        }
        match &self.step {
            LaunchStage::Open => {
                editor.apply(
                    self.launch.file.clone().map_or(Action::OpenExample(&EXAMPLES[0]).into(), Intent::Open),
                );
                if let Some(data) = eframe::storage_dir(APP_ID).filter(|_| self.launch.screenshot.is_none()) {
                    editor.autosave_in(data.join("recovery"));
                }
                self.step = LaunchStage::Arrange;
            }
            LaunchStage::Arrange if !editor.jobs().is_running(JobKind::Open) => {
                editor.apply(Intent::Seek(self.launch.tick));
                let named = |name: &String| {
                    let node = editor.scene().nodes.iter().find(|node| node.object.name == *name);
                    node.map(|node| node.object.id).ok_or_else(|| format!("no object is named {name:?}"))
                };
                editor.apply(Intent::Select(self.launch.select.iter().map(named).collect::<Result<_, _>>()?));
                self.step =
                    if self.launch.screenshot.is_some() { LaunchStage::Wait(0) } else { LaunchStage::Done };
            }
            LaunchStage::Wait(4) => {
                let (sender, image) = channel();
                ctx.request_screenshot(move |image| _ = sender.send(image));
                self.step = LaunchStage::Capture(image);
            }
            LaunchStage::Wait(frames) if editor.is_settled() => self.step = LaunchStage::Wait(frames + 1),
            LaunchStage::Capture(image) => {
                if let (Ok(image), Some(path)) = (image.try_recv(), &self.launch.screenshot) {
                    write_png(&image, path)
                        .map_err(|cause| format!("cannot write {}: {cause}", path.display()))?;
                    editor.apply(Action::Quit);
                    self.step = LaunchStage::Done;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn write_png(image: &egui::ColorImage, path: &std::path::Path) -> std::io::Result<()> {
    use image::ImageEncoder;
    let rgb: Vec<u8> = image.pixels.iter().flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()]).collect();
    let [width, height] = image.size.map(|side| side as u32);
    crate::project::write_atomically(path, |file| {
        let encoder = image::codecs::png::PngEncoder::new(file);
        encoder
            .write_image(&rgb, width, height, image::ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)
    })
}
