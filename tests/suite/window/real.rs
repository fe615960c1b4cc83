//! The main job in the real binary, on a display of its own, with real mouse and key events.
//!
//! A twin without a display is given the same input. It says where things are, and what the run is.

mod desktop;
mod walkers;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use glam::vec3;
use image::RgbImage;
use rigyard::editor::Intent;
use rigyard::editor::handles::handles;
use rigyard::parts::Shape;
use rigyard::project::{ProjectFile, SourcePath};

use super::*;
use crate::support::{Run, Sketch, open, repository};

const CONTACT_COLOUR: [u8; 3] = [0xff, 0x2d, 0x6b];
const CURVE_COLOUR: [u8; 3] = [0xff, 0xa6, 0x30];

/// A process that does not outlive its test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desktop {
    _server: Running,
    display: String,
    home: tempfile::TempDir,
}

#[track_caller]
fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "never saw {what}");
        std::thread::sleep(Duration::from_millis(150));
    }
}

impl Desktop {
    fn new() -> Self {
        let screen = format!("{}x{}x24", SIZE[0], SIZE[1]);
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-r", "-screen", "0", &screen])
            .stdout(Stdio::piped());
        let mut server = Running(xvfb.spawn().expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { _server: server, display: format!(":{}", number.trim()), home: tempfile::tempdir().unwrap() }
    }

    /// A program on this display, with no settings, and with no way to the desktop's file dialogs.
    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command
            .env_clear()
            .env("DISPLAY", &self.display)
            .env("HOME", self.home.path())
            .current_dir(self.home.path());
        command.env(
            "PATH",
            if name.contains('/') { self.home.path().into() } else { std::env::var_os("PATH").unwrap() },
        );
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command
    }

    fn xdotool(&self, arguments: &[&str]) -> String {
        let output = self.program("xdotool").args(arguments).output().expect("xdotool is installed");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    #[track_caller]
    fn window_titled(&self, title: &str) -> String {
        let pattern = format!("^{} - Rigyard$", title.replace('*', "[*]"));
        eventually(title, || Some(self.xdotool(&["search", "--name", &pattern])).filter(|id| !id.is_empty()))
    }

    fn screen(&self) -> RgbImage {
        let output = self
            .program("import")
            .args(["-window", "root", "-depth", "8", "rgb:-"])
            .output()
            .expect("ImageMagick is installed");
        RgbImage::from_raw(SIZE[0] as u32, SIZE[1] as u32, output.stdout).unwrap()
    }

    /// Does something, then waits for the window to change and come to rest.
    #[track_caller]
    fn act(&self, arguments: &[&str]) {
        let mut last = self.screen();
        let before = last.clone();
        self.xdotool(arguments);
        eventually(&format!("an answer to {arguments:?}"), || {
            std::thread::sleep(Duration::from_millis(250));
            (std::mem::replace(&mut last, self.screen()) == last && last != before).then_some(())
        });
    }

    fn point_at(&self, at: Pos2) {
        self.xdotool(&["mousemove", &at.x.to_string(), &at.y.to_string()]);
        std::thread::sleep(Duration::from_millis(300));
    }

    fn part(&self, rect: Rect) -> RgbImage {
        crop(&self.screen(), rect)
    }
}

fn crop(image: &RgbImage, rect: Rect) -> RgbImage {
    image::imageops::crop_imm(
        image,
        rect.left() as u32,
        rect.top() as u32,
        rect.width() as u32,
        rect.height() as u32,
    )
    .to_image()
}

fn count(image: &RgbImage, colour: [u8; 3]) -> usize {
    image.pixels().filter(|pixel| pixel.0.iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 20)).count()
}

/// `stairs` is near the top of a flight, and is looked at from straight above.
fn do_the_job(level: &Path, stairs: Vec3) {
    let (desktop, mut twin) = (Desktop::new(), Window::empty());
    let binary = env!("CARGO_BIN_EXE_rigyard");
    let name = level.file_stem().unwrap().to_str().unwrap();
    let mut editor = Running(desktop.program(binary).arg(level).spawn().unwrap());
    desktop.xdotool(&[
        "windowmove",
        &desktop.window_titled(name),
        "0",
        "0",
        "windowfocus",
        &desktop.window_titled(name),
    ]);
    twin.editor_mut().apply(Intent::Open(level.into()));
    twin.settle();
    // The toast and the axes are left out.
    let picture = twin.rect("Viewport").shrink2(egui::vec2(110.0, 55.0));
    let is_warm = |pixel: &&image::Rgb<u8>| pixel[0] > pixel[2];
    eventually("the level, which is warmer than the sky", || {
        (desktop.part(picture).pixels().filter(is_warm).count() > 3000).then_some(())
    });

    let press = |twin: &mut Window, name: &str, modifiers, key| {
        desktop.act(&["key", name]);
        twin.chord(modifiers, key);
    };
    let click = |twin: &mut Window, at: Pos2| {
        desktop.point_at(at);
        desktop.act(&["click", "1"]);
        twin.click_at(at, Modifiers::NONE);
    };
    let enter = |twin: &mut Window, text: &str| {
        desktop.act(&["type", text]);
        desktop.act(&["key", "Return"]);
        twin.enter(text);
    };

    press(&mut twin, "7", Modifiers::NONE, Key::Num7);
    press(&mut twin, "ctrl+k", Modifiers::COMMAND, Key::K);
    enter(&mut twin, "place dynamic capsule");
    let step = twin.pixel_of(stairs);
    click(&mut twin, step);
    desktop.window_titled(&format!("{name}*"));
    for (name, key) in [("q", Key::Q), ("1", Key::Num1), ("f", Key::F)] {
        press(&mut twin, name, Modifiers::NONE, key);
    }
    let all = handles(&twin.editor().staging(), twin.editor().sole_selection().unwrap());
    let top = all.iter().find(|handle| handle.label == "height").unwrap().at;
    let (from, to) = (twin.pixel_of(top), twin.pixel_of(top + Vec3::Y * 0.2));
    desktop.point_at(from);
    desktop.xdotool(&["mousedown", "1"]);
    desktop.point_at(to);
    desktop.act(&["mouseup", "1"]);
    twin.drag(from, to);

    desktop.point_at(Pos2::new(400.0, 12.0));
    // The camera framed the capsule before its fall, so it lands near the viewport's lower edge.
    let picture = picture.with_max_y(twin.rect("Viewport").bottom());
    let start = desktop.part(picture);
    assert_eq!(count(&start, CONTACT_COLOUR), 0, "a contact before the fall");
    desktop.xdotool(&["key", "space"]);
    eventually("the capsule fall", || (desktop.part(picture) != start).then_some(()));
    desktop.act(&["key", "space", "Home"]);

    // To its first landing, then to and fro.
    let landing = twin.editor().run().unwrap().recording.events().next().unwrap().tick;
    let keys: Vec<_> =
        std::iter::once("key").chain(std::iter::repeat_n("Right", landing as usize + 1)).collect();
    desktop.act(&keys);
    let after = desktop.part(picture);
    desktop.act(&["key", "Left"]);
    twin.editor_mut().apply(Intent::Seek(landing));
    twin.settle();
    eventually("a contact point", || (count(&desktop.part(picture), CONTACT_COLOUR) > 8).then_some(()));
    assert!(
        count(&desktop.part(twin.rect("Plot of Speed (m/s)")), CURVE_COLOUR) > 50,
        "no curve in the plot"
    );
    assert!(desktop.part(picture) != after);
    desktop.act(&["key", "Right"]);
    eventually("the same tick again", || (desktop.part(picture) == after).then_some(()));

    let bounce = twin.rect("Material bounce").center().round();
    click(&mut twin, bounce);
    enter(&mut twin, "0,9");
    eventually("another run", || (desktop.part(picture) != after).then_some(()));
    press(&mut twin, "ctrl+z", Modifiers::COMMAND, Key::Z);
    eventually("the first run again", || (desktop.part(picture) == after).then_some(()));

    let file: PathBuf = desktop.home.path().join("job.ron");
    desktop.act(&["key", "ctrl+s"]);
    desktop.act(&["type", file.to_str().unwrap()]);
    desktop.xdotool(&["key", "Return"]);
    desktop.window_titled("job");
    desktop.xdotool(&["key", "ctrl+q"]);
    assert!(eventually("the editor quit", || editor.0.try_wait().unwrap()).success());

    let saved = ProjectFile::open(&file).unwrap().project;
    let Shape::Capsule(capsule) = &saved.objects[1].colliders().next().unwrap().shape else {
        panic!("no capsule")
    };
    assert!((capsule.height - 1.0).abs() < 0.02 && saved.materials[0].bounce == 0.0);
    assert_eq!(saved, *twin.editor().scene().project);
    let mut reopened = rigyard::Simulation::open(&file).unwrap();
    reopened.seek(landing);
    assert_eq!(reopened.state_hash(), crate::editor::hash(twin.editor()));

    let arguments =
        ["job.ron", "--tick", &landing.to_string(), "--select", "Capsule", "--screenshot", "shot.png"];
    assert!(desktop.program(binary).args(arguments).status().unwrap().success());
    let shot = image::open(desktop.home.path().join("shot.png")).unwrap().to_rgb8();
    assert!(count(&crop(&shot, picture), CONTACT_COLOUR) > 8, "the screenshot shows no contact");
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn the_job_on_the_yard() {
    do_the_job(&repository("assets/yard.glb"), vec3(-1.8, 1.9, -5.0));
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn a_screenshot_of_a_broken_file_is_an_error() {
    let desktop = Desktop::new();
    std::fs::write(desktop.home.path().join("bad.ron"), "(version: 1, objects: 7)").unwrap();
    let output = desktop
        .program(env!("CARGO_BIN_EXE_rigyard"))
        .args(["bad.ron", "--screenshot", "shot.png"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("bad.ron:1:")
            && !desktop.home.path().join("shot.png").exists()
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and RIGYARD_CORPUS"]
fn the_corpus_fox_is_made_a_jelly_and_lands_whole_and_textured_on_the_stairs_of_the_inn() {
    const LANDED: u32 = 90;
    let (desktop, binary) = (Desktop::new(), env!("CARGO_BIN_EXE_rigyard"));
    let model = |path: &str| Project::of_model(SourcePath::file(&crate::corpus::corpus().join(path)));
    let (start, mut fox) = (vec3(33.06, 7.3, -2.67), model("rigs/Fox.glb"));
    fox.sources[0].scale = 0.01;
    std::sync::Arc::make_mut(&mut fox.objects[0]).transform.position = start;
    let mut sketch = Sketch { project: model("levels/fantasy_game_inn.glb") };
    sketch.edit(rigyard::editor::Edit::Insert { fragment: Box::new(fox), parent: None });
    let file = ProjectFile::save(&sketch.project, &desktop.home.path().join("fox.ron")).unwrap().path;

    let _editor = Running(desktop.program(binary).args(["fox.ron", "--select", "Fox"]).spawn().unwrap());
    let window = desktop.window_titled("fox");
    desktop.xdotool(&["windowmove", &window, "0", "0", "windowfocus", &window]);
    let picture = Window::empty().rect("Viewport").shrink2(egui::vec2(110.0, 55.0));
    let shows_fur = || {
        // Its coat is a deeper orange than the outline of a selection, and a purer one than the inn's wood.
        let is_fur = |pixel: &&image::Rgb<u8>| {
            let [red, green, blue] = pixel.0.map(f32::from);
            red > 150.0 && (0.5..0.66).contains(&(green / red)) && blue < red * 0.3
        };
        desktop.part(picture).pixels().filter(is_fur).count()
    };
    eventually("the inn", || {
        desktop.part(picture).pixels().any(|it| it[0] > it[2].saturating_add(40)).then_some(())
    });
    desktop.act(&["key", "ctrl+k"]);
    desktop.act(&["type", "make soft: jelly"]);
    desktop.act(&["key", "Return"]);
    desktop.window_titled("fox*");
    desktop.xdotool(&["key", "ctrl+s", "7"]);
    desktop.window_titled("fox");
    desktop.act(&["key", "--repeat", &(LANDED / 10).to_string(), "shift+Right"]);
    eventually("the fox from above, in its own colours", || {
        desktop.xdotool(&["key", "f"]);
        (shows_fur() > 800).then_some(())
    });
    desktop.act(&["key", "h"]);
    eventually("no fur without the fox", || (shows_fur() < 200).then_some(()));

    let mut run = Run::of(open(&file));
    let id = run.scene.def.soft_bodies[0].object;
    let (before, after) = (run.soft(0, id), run.soft(LANDED, id));
    assert!(
        after.centre.y < before.centre.y - 0.5 && after.centre.y > 4.0 && after.contacts > 0,
        "{after:?}"
    );
    assert!(after.mean_strain < 0.1 && (after.volume.unwrap() / before.volume.unwrap() - 1.0).abs() < 0.05);
    assert_eq!(run.shape(LANDED, id).meshes()[0].triangles.len(), 576);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and RIGYARD_CORPUS"]
fn the_job_on_the_inn_of_the_corpus() {
    do_the_job(&crate::corpus::corpus().join("levels/fantasy_game_inn.glb"), vec3(33.06, 6.56, -2.67));
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn a_killed_editor_offers_its_edits_at_the_next_start_and_a_running_one_does_not() {
    let desktop = Desktop::new();
    let copies = |text| {
        crate::editor::recovery::copies_with(&desktop.home.path().join(".local/share/rigyard/recovery"), text)
    };
    let start = |name: &str| {
        let path = desktop.home.path().join(name).with_extension("ron");
        let saved = ProjectFile::save(&Project::default(), &path).unwrap();
        let editor = Running(desktop.program(env!("CARGO_BIN_EXE_rigyard")).arg(path).spawn().unwrap());
        let window = desktop.window_titled(name);
        desktop.xdotool(&["windowmove", &window, "0", "0", "windowfocus", "--sync", &window]);
        desktop.point_at(Pos2::new(400.0, 12.0));
        (editor, saved)
    };
    let command = |name: &str| {
        desktop.act(&["key", "ctrl+k"]);
        desktop.act(&["type", name]);
        desktop.act(&["key", "Return"]);
    };

    let (mut doomed, saved) = start("doomed");
    command("add ramp");
    command("add stairs");
    eventually("a copy of both edits", || copies("Stairs(").pop());
    // Were the first editor's work offered here, the question would take these keys.
    let (_bystander, _) = start("bystander");
    command("add dynamic sphere");
    desktop.window_titled("bystander*");
    eventually("a copy of the other editor's edit", || copies("Sphere(").pop());
    doomed.0.kill().unwrap();
    doomed.0.wait().unwrap();
    assert!(!saved.changed_on_disk());

    let (mut next, _) = start("next");
    eventually("the work recovered", || {
        desktop.xdotool(&["key", "Return"]);
        Some(desktop.xdotool(&["search", "--name", "^doomed[*]"])).filter(|window| !window.is_empty())
    });
    desktop.xdotool(&["key", "ctrl+s"]);
    desktop.window_titled("doomed");
    desktop.xdotool(&["key", "ctrl+q"]);
    assert!(eventually("the editor quit", || next.0.try_wait().unwrap()).success());
    let recovered = ProjectFile::open(&saved.path).unwrap().project;
    assert_eq!(recovered.objects.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["Ramp", "Stairs"]);
    assert_eq!((copies("Stairs(").len(), copies("Sphere(").len()), (0, 1));
}
