//! Makes to one part the changes that a person made to another.

use std::collections::HashMap;

use crate::parts::Part;
use crate::parts::field::{Section, Value, values};
use crate::parts::quantity::{Quantity, to_digits};

/// By path. A list has a value for each of its items.
fn by_path(part: &Part) -> HashMap<String, Vec<Value>> {
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    values(&mut part.clone()).into_iter().for_each(|row| all.entry(row.path).or_default().push(row.value));
    all
}

/// `fresh`, with each field that differs between `made` and `tuned` changed likewise.
pub(super) fn retuned(fresh: &Part, made: &Part, tuned: &Part) -> Part {
    let (mut part, own, mut seen) = (fresh.clone(), by_path(fresh), HashMap::<String, usize>::new());
    let (before, after) = (by_path(made), by_path(tuned));
    part.fields(&mut |field, slot| {
        let path = field.path();
        let nth = *seen.entry(path.clone()).and_modify(|it| *it += 1).or_default();
        let [own, before, after] =
            [&own, &before, &after].map(|all| all.get(&path).and_then(|it| it.get(nth)));
        let value = match (own, before, after) {
            (Some(own), Some(before), Some(after)) if before != after => {
                changed(own, before, after, field.quantity)
            }
            // It has come with a switch or a choice.
            (None, _, Some(after)) | (_, None, Some(after)) => after.clone(),
            _ => return,
        };
        // A choice of another list is refused, and the rig's own then stands.
        _ = slot.set(field, &value);
    });
    if let (Part::RagdollBody(own), Part::RagdollBody(made), Part::RagdollBody(tuned)) =
        (&mut part, made, tuned)
    {
        let Part::RagdollBody(fresh) = fresh else { return part };
        let kept = fresh.ignores.iter().filter(|id| tuned.ignores.contains(id) || !made.ignores.contains(id));
        let added =
            tuned.ignores.iter().filter(|id| !made.ignores.contains(id) && !fresh.ignores.contains(id));
        own.ignores = kept.chain(added).copied().collect();
    }
    part
}

/// A length changes by the same factor, an angle or a place by the same amount, and all else to the same value.
fn changed(own: &Value, before: &Value, after: &Value, quantity: Quantity) -> Value {
    let number = |own: f32, before: f32, after: f32| {
        let value = match quantity.unit {
            "m" if before > 0.0 && own > 0.0 => own * after / before,
            "m" | "°" => own + after - before,
            _ => after,
        };
        to_digits(value, 5).clamp(quantity.min, quantity.max)
    };
    match (own, before, after) {
        (&Value::Number(a), &Value::Number(b), &Value::Number(c)) => Value::Number(number(a, b, c)),
        (&Value::MaybeNumber(Some(a)), &Value::MaybeNumber(Some(b)), &Value::MaybeNumber(Some(c))) => {
            Value::MaybeNumber(Some(number(a, b, c)))
        }
        (&Value::Vector(a), &Value::Vector(b), &Value::Vector(c)) if quantity.unit == "m" => {
            Value::Vector((a + c - b).map(|it| to_digits(it, 5).clamp(quantity.min, quantity.max)))
        }
        _ => after.clone(),
    }
}
