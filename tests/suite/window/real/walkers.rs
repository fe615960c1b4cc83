//! The corpus's beetle and fox, made into walkers in the real binary.

use super::*;
use crate::support::Sketch;
use crate::window::walkers::{BEETLE, FOX, Outing, stop_there};

/// The left legs' bars, as the chart fades them.
const FOOTFALL_COLOUR: [u8; 3] = [0x68, 0xbd, 0xb8];

fn take_for_a_walk(outing: &Outing) {
    let (desktop, mut twin) = (Desktop::new(), Window::empty());
    let file = desktop.home.path().join("walk.ron");
    ProjectFile::save(&outing.project(), &file).unwrap();
    let _editor = Running(desktop.program(env!("CARGO_BIN_EXE_rigyard")).arg(&file).spawn().unwrap());
    let window = desktop.window_titled("walk");
    desktop.xdotool(&["windowmove", &window, "0", "0", "windowfocus", &window]);
    twin.editor_mut().apply(Intent::Open(file.clone()));
    twin.settle();
    let picture = twin.rect("Viewport").shrink2(egui::vec2(110.0, 80.0));
    let is_warm = |pixel: &&image::Rgb<u8>| pixel[0] > pixel[2];
    eventually("the models", || {
        (desktop.part(picture).pixels().filter(is_warm).count() > 1000).then_some(())
    });

    let click = |twin: &mut Window, at: Pos2| {
        desktop.point_at(at);
        desktop.act(&["click", "1"]);
        twin.click_at(at, Modifiers::NONE);
    };
    for label in outing.clicks {
        let at = Outing::button(&twin, label);
        click(&mut twin, at);
    }
    desktop.act(&["key", "7"]);
    twin.key(Key::Num7);
    let goal = twin.pixel_of(outing.goal);
    click(&mut twin, goal);

    desktop.point_at(Pos2::new(400.0, 12.0));
    let (start, chart) = (desktop.part(picture), twin.rect("Footfalls"));
    desktop.xdotool(&["key", "space"]);
    eventually("it walk", || (desktop.part(picture) != start).then_some(()));
    eventually("its footfalls", || (count(&desktop.part(chart), FOOTFALL_COLOUR) > 1500).then_some(()));
    desktop.act(&["key", "space", "Home"]);
    desktop.xdotool(&["key", "ctrl+s"]);
    desktop.window_titled("walk");

    let mut sketch = Sketch { project: ProjectFile::open(&file).unwrap().project };
    assert_eq!(sketch.project, *twin.editor().scene().project);
    stop_there(&mut sketch);
    outing.judge(sketch.scene());
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and RIGYARD_CORPUS"]
fn the_corpus_beetle_walks_in_the_real_window() {
    take_for_a_walk(&BEETLE);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and RIGYARD_CORPUS"]
fn the_corpus_fox_walks_in_the_real_window() {
    take_for_a_walk(&FOX);
}
