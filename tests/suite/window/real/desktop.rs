//! The editor under a window manager, with the system's file dialog.

use super::*;

/// The editor, on a project that has unsaved work.
struct Session {
    editor: Running,
    window: String,
    _manager: Running,
    desktop: Desktop,
}

impl Session {
    fn new() -> Self {
        let desktop = Desktop::new();
        let manager = Running(
            desktop
                .program("openbox")
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .expect("Openbox is installed"),
        );
        eventually("Openbox", || {
            desktop.program("wmctrl").arg("-m").output().unwrap().status.success().then_some(())
        });
        let (mut sketch, folder) = (Sketch::default(), desktop.home.path().join("levels"));
        sketch.add("Marker", Vec3::ZERO, []);
        std::fs::create_dir(&folder).unwrap();
        ProjectFile::save(&sketch.project, &folder.join("yard.ron")).unwrap();
        let mut command = desktop.program(env!("CARGO_BIN_EXE_rigyard"));
        command.env("PATH", std::env::var_os("PATH").unwrap()).args([
            "levels/yard.ron",
            "--select",
            "Marker",
        ]);
        let editor = Running(command.stderr(Stdio::null()).spawn().unwrap());
        desktop.xdotool(&["windowactivate", "--sync", &desktop.window_titled("yard")]);
        desktop.act(&["key", "ctrl+d"]);
        Self { editor, window: desktop.window_titled("yard*"), _manager: manager, desktop }
    }

    fn is_showing(&self, title: &str) -> bool {
        !self.desktop.xdotool(&["search", "--onlyvisible", "--name", title]).is_empty()
    }

    #[track_caller]
    fn wait_until(&self, title: &str, is_shown: bool) {
        eventually(&format!("{title} as {is_shown}"), || (self.is_showing(title) == is_shown).then_some(()));
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool, Openbox and wmctrl"]
fn closing_a_minimised_window_asks_about_unsaved_work() {
    let mut session = Session::new();
    session.desktop.xdotool(&["windowminimize", "--sync", &session.window]);
    session.wait_until("Rigyard$", false);
    session.desktop.program("wmctrl").args(["-i", "-c", &session.window]).status().unwrap();
    session.wait_until("Rigyard$", true);
    eventually("the editor save and quit", || {
        session.desktop.xdotool(&["key", "Return"]);
        session.editor.0.try_wait().unwrap()
    });
    assert_eq!(
        ProjectFile::open(&session.desktop.home.path().join("levels/yard.ron"))
            .unwrap()
            .project
            .objects
            .len(),
        2
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool, Openbox, wmctrl and zenity"]
fn the_systems_dialog_closes_for_the_path_box_and_does_not_outlive_the_editor() {
    const DIALOG: &str = "zenity";
    let mut session = Session::new();
    let press =
        |key: &str| session.desktop.xdotool(&["windowactivate", "--sync", &session.window, "key", key]);
    press("ctrl+o");
    session.wait_until(DIALOG, true);
    press("x");
    session.wait_until(DIALOG, false);
    session.desktop.act(&["key", "Escape"]);
    press("ctrl+o");
    session.wait_until(DIALOG, true);
    session.editor.0.kill().unwrap();
    session.wait_until(DIALOG, false);
}
