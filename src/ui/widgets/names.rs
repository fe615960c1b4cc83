//! Long names and long lists of them: a name keeps its ends in view, and a list has a search.

use egui::{FontId, Key, TextEdit, Ui, vec2};

/// A list with more entries than this has a search.
const LONGEST_UNSEARCHED: usize = 8;

/// A name that fits a width, with its middle left out if need be. Bones differ at the end, as in
/// `mixamorig:LeftHandIndex1` and `DEF-forearm.L.001`, so that gets two thirds of the room.
pub(crate) fn elided(ui: &Ui, name: &str, font: &FontId, width: f32) -> String {
    elided_by(name, |text| text_width(ui, text, font) <= width)
}

pub(super) fn text_width(ui: &Ui, text: &str, font: &FontId) -> f32 {
    ui.painter().layout_no_wrap(text.to_owned(), font.clone(), ui.visuals().text_color()).size().x
}

fn elided_by(name: &str, fits: impl Fn(&str) -> bool) -> String {
    if fits(name) {
        return name.to_owned();
    }
    let letters: Vec<char> = name.chars().collect();
    let keeping = |count: usize| -> String {
        let (head, tail) = (&letters[..count / 3], &letters[letters.len() - (count - count / 3)..]);
        head.iter().chain(&['…']).chain(tail).collect()
    };
    let counts: Vec<usize> = (1..letters.len()).collect();
    keeping(counts.partition_point(|&count| fits(&keeping(count))))
}

/// What is typed at the top of an open list.
#[derive(Default)]
pub(crate) struct ListSearch {
    words: Vec<String>,
    /// Enter was pressed, which chooses the first match.
    pub is_entered: bool,
}

impl ListSearch {
    /// Draws the field, if the list is long enough to need one. It starts empty, and takes what is typed.
    pub(crate) fn show(ui: &mut Ui, entries: usize) -> Self {
        if entries <= LONGEST_UNSEARCHED {
            return Self::default();
        }
        let (id, pass) = (egui::Id::unique("list search"), ui.ctx().cumulative_pass_nr());
        let kept = ui.data(|data| data.get_temp::<(String, u64)>(id)).filter(|(_, last)| last + 1 >= pass);
        let mut text = kept.unwrap_or_default().0;
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        let field =
            TextEdit::singleline(&mut text).hint_text("Search").desired_width(180.0).margin(vec2(6.0, 3.0));
        ui.add(field).accessible_name("Search the list").request_focus();
        let words: Vec<_> = text.to_lowercase().split_whitespace().map(str::to_owned).collect();
        ui.data_mut(|data| data.insert_temp(id, (text, pass)));
        Self { is_entered: is_entered && !words.is_empty(), words }
    }

    /// Whether a label has every word, in any order.
    pub(crate) fn matches(&self, label: &str) -> bool {
        let label = label.to_lowercase();
        self.words.iter().all(|word| label.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_too_long_keeps_both_its_ends() {
        let within = |name, most: usize| elided_by(name, |text| text.chars().count() <= most);
        assert_eq!(within("DEF-forearm.L.001", 17), "DEF-forearm.L.001");
        assert_eq!(within("DEF-forearm.L.001", 10), "DEF….L.001");
        assert_eq!(within("左上腕の捩りボーン", 4), "左…ーン");
        assert_eq!(within("Hips", 0), "…");
    }
}
