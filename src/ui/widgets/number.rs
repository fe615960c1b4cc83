//! A number that is dragged or typed.

use egui::{DragValue, Response, Ui, vec2};

use crate::parts::quantity::Quantity;
pub(crate) use crate::parts::quantity::short;
use crate::ui::theme::ROW;

/// How a person changed a value.
pub(crate) enum Change<T> {
    /// Part of a drag that is still going on.
    Dragged(T),
    Set(T),
}

impl<T> Change<T> {
    pub(crate) fn map<U>(self, map: impl FnOnce(T) -> U) -> Change<U> {
        match self {
            Self::Dragged(value) => Change::Dragged(map(value)),
            Self::Set(value) => Change::Set(map(value)),
        }
    }

    pub(crate) fn value(self) -> T {
        let (Self::Dragged(value) | Self::Set(value)) = self;
        value
    }
}

/// Takes a comma for the point, and sums such as `2*3+1`. It ignores a unit typed after them.
pub(crate) fn parse(text: &str, unit: &str) -> Option<f64> {
    let text = text.trim();
    let text =
        text.strip_suffix(unit).unwrap_or(text).trim().replace(',', ".").replace('−', "-").replace('×', "*");
    text.parse().ok().or_else(|| super::arithmetic::evaluate(&text))
}

pub(crate) struct Number<'a> {
    pub value: f32,
    pub quantity: Quantity,
    /// For a screen reader.
    pub name: &'a str,
    /// The selected objects differ in it.
    pub mixed: bool,
    pub shows_unit: bool,
}

impl Number<'_> {
    /// A drag stops at the ends of the range. A typed value is passed on as it is, to be refused with
    /// a reason.
    pub(crate) fn show(&self, ui: &mut Ui, width: f32) -> (Response, Option<Change<f32>>) {
        let Quantity { unit, min, max, step } = self.quantity;
        let editing = ui.memory(|memory| memory.has_focus(ui.next_auto_id()));
        let (value, mixed) = (self.value, self.mixed);
        let mut set = None;
        let field = DragValue::from_get_set(|new| {
            set = new.map(|new| new as f32).or(set);
            f64::from(set.unwrap_or(value))
        })
        .speed(step)
        .update_while_editing(false)
        .clip_text(true)
        .min_size(vec2(width, ROW))
        .custom_parser(|text| parse(text, unit))
        .custom_formatter(|shown, _| match (mixed, editing) {
            (true, _) => "—".to_owned(),
            (false, true) => (shown as f32).to_string(),
            (false, false) => short(shown as f32),
        });
        let spaced = if unit.is_empty() || unit == "°" { unit.to_owned() } else { format!(" {unit}") };
        let response = ui.add(if self.shows_unit && !mixed { field.suffix(spaced) } else { field });
        // egui selects as much as the short form is long, which would leave the last digits standing.
        if response.clicked() && !editing {
            super::focus_all(ui.ctx(), response.id);
        }
        let change = set.filter(|&new| new != value || mixed).map(|new| match response.dragged() {
            true => Change::Dragged(new.clamp(min, max)),
            false => Change::Set(new),
        });
        (response.accessible_name(self.name), change)
    }
}

/// A number by itself, kept within its range, for settings that are not part of a project.
pub(crate) fn clamped(ui: &mut Ui, name: &str, value: f32, quantity: Quantity, width: f32) -> Option<f32> {
    let (_, change) = Number { value, quantity, name, mixed: false, shows_unit: true }.show(ui, width);
    change.map(Change::value).filter(|new| new.is_finite()).map(|new| new.clamp(quantity.min, quantity.max))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_takes_a_comma_and_a_unit() {
        assert_eq!(parse("0,5", "m"), Some(0.5));
        assert_eq!(parse(" −2.25 m ", "m"), Some(-2.25));
        assert_eq!(parse("tall", "m"), None);
    }

    #[test]
    fn short_numbers_keep_what_matters() {
        assert_eq!([0.3, -0.0, 12.3456, 2000.0, 0.00002].map(short), ["0.3", "0", "12.35", "2000", "2.0e-5"]);
    }
}
