//! Finds glTF files that have moved.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::files::read;
use super::reloading::{follow_renames, listed};
use super::{Edit, Editor, JobKind, Prompt};
use crate::model::find_file;
use crate::project::{SourceId, SourcePath};

/// The search for a missing file looks at no more names than this, as the window waits for it.
const MOST_NAMES: usize = 5000;

impl Editor {
    /// The nearest file under the project's folder with the name of a source that cannot be read.
    pub fn likely_place(&self, source: SourceId) -> Option<PathBuf> {
        let missing = &self.scene().project.source(source)?.path;
        self.scene().models.fault(missing)?;
        let name = missing.file_name().to_lowercase();
        let mut folders = VecDeque::from([self.open.document.file()?.path.parent()?.to_owned()]);
        let mut left = MOST_NAMES;
        while let Some(folder) = folders.pop_front().filter(|_| left > 0) {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten().take(left) {
                left -= 1;
                let found = entry.file_name().to_string_lossy().to_lowercase();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.extend((!found.starts_with('.')).then(|| entry.path()));
                } else if found == name && SourcePath::File(entry.path()) != *missing {
                    return Some(entry.path());
                }
            }
        }
        None
    }

    /// Puts another file in a source's place, if it opens. Missing sources that moved with it follow.
    pub(super) fn relink(&mut self, source: SourceId, path: &Path) {
        let (scene, chosen) = (self.scene().clone(), SourcePath::file(path));
        self.start_job(JobKind::AddModels, format!("Reading {}", chosen.file_name()), move |_| {
            let old = scene.project.source(source).map(|it| &it.path);
            let missing = scene
                .project
                .sources
                .iter()
                .filter(|it| it.id != source && scene.models.fault(&it.path).is_some());
            let others = missing.filter_map(|it| Some((it.id, moved_alike(&it.path, old?, &chosen)?)));
            let mut moves: Vec<_> = std::iter::once((source, chosen.clone())).chain(others).collect();
            let paths =
                |moves: &[(_, SourcePath)]| moves.iter().map(|(_, path)| path.clone()).collect::<Vec<_>>();
            let models = read(&paths(&moves));
            moves.retain(|(_, path)| models.model(path).is_some());
            move |editor: &mut Editor| {
                if let Some(cause) = models.fault(&chosen) {
                    let text = format!("cannot open {chosen}: {cause}");
                    return editor.open.prompt =
                        Some(Prompt::Failure { title: "Cannot use this file", text });
                }
                let (before, mut edits) = (editor.scene().clone(), Vec::new());
                for (source, path) in &moves {
                    edits.push(Edit::RelinkSource { source: *source, path: path.clone() });
                    edits.extend(follow_renames(&before, *source, &models, path));
                }
                editor.open.document.add_models(models);
                if editor.edit(&Edit::Many("relink", edits)) {
                    editor.report_models(format!("Linked {}", listed(&paths(&moves))), &before);
                }
            }
        });
    }
}

/// Where a file is, if it went along with one that moved: by the same change of folders, or beside it.
fn moved_alike(missing: &SourcePath, from: &SourcePath, to: &SourcePath) -> Option<SourcePath> {
    let [SourcePath::File(missing), SourcePath::File(from), SourcePath::File(to)] = [missing, from, to]
    else {
        return None;
    };
    let folders = from.ancestors().zip(to.ancestors()).skip(1);
    let alike = folders.filter_map(|(from, to)| Some(to.join(missing.strip_prefix(from).ok()?))).take(1);
    let mut places = alike.chain([to.with_file_name(missing.file_name()?)]);
    places.find(|place| find_file(place).is_file()).map(SourcePath::File)
}
