//! Compares and merges two versions of an object field by field. It goes by the form that they are saved in, and so
//! knows no kind of part.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// The keys that lead to a field, such as `parts`, `Collider`, `shape`, `Box`, `size`.
pub type FieldPath = Vec<String>;

type Fields<'a> = Vec<(String, &'a Value)>;

/// The fields in which two versions differ.
pub fn differences<T: Serialize>(ours: &T, theirs: &T) -> Vec<FieldPath> {
    let mut found = Vec::new();
    combine(Some(&saved(ours)), Some(&saved(theirs)), None, &mut Vec::new(), &mut |path, _| {
        found.push(path.to_vec());
        false
    });
    found
}

/// `ours`, with one field as it is in `theirs`.
pub fn with_field<T: Serialize + DeserializeOwned + Clone>(ours: &T, theirs: &T, field: &[String]) -> T {
    combined(ours, theirs, None, &mut |path, _| path == field)
}

/// A three-way merge: `theirs`, but for the fields in which `ours` has left `base`.
pub(super) fn merged<T: Serialize + DeserializeOwned + Clone + PartialEq>(
    base: &T,
    ours: &T,
    theirs: &T,
) -> T {
    match (ours == base, theirs == base) {
        (true, _) => theirs.clone(),
        (_, true) => ours.clone(),
        _ => combined(ours, theirs, Some(&saved(base)), &mut |_, is_untouched| is_untouched),
    }
}

fn saved(value: &impl Serialize) -> Value {
    let mut saved = serde_json::to_value(value).unwrap_or_default();
    // An object leaves these out while they are empty, and they should still merge by their members.
    if let Some(object) = saved.as_object_mut().filter(|it| !it.contains_key("node")) {
        object.entry("transform").or_insert_with(|| Map::new().into());
        object.entry("parts").or_insert_with(|| Value::Array(Vec::new()));
    }
    saved
}

fn combined<T: Serialize + DeserializeOwned + Clone>(
    ours: &T,
    theirs: &T,
    base: Option<&Value>,
    takes: &mut dyn FnMut(&[String], bool) -> bool,
) -> T {
    let value = combine(Some(&saved(ours)), Some(&saved(theirs)), base, &mut Vec::new(), takes);
    value.and_then(|value| serde_json::from_value(value).ok()).unwrap_or_else(|| ours.clone())
}

/// At each field that differs, `takes` says whether to take theirs. It is told whether ours is as in `base`.
fn combine(
    ours: Option<&Value>,
    theirs: Option<&Value>,
    base: Option<&Value>,
    path: &mut FieldPath,
    takes: &mut dyn FnMut(&[String], bool) -> bool,
) -> Option<Value> {
    if ours == theirs {
        return ours.cloned();
    }
    let is_parts = path[..] == ["parts"];
    let both = fields(ours, is_parts).zip(fields(theirs, is_parts));
    let Some((ours_all, theirs_all)) = both.filter(|(a, b)| is_parts || variant(a) == variant(b)) else {
        return if takes(path, ours == base) { theirs } else { ours }.cloned();
    };
    let base_all = fields(base, is_parts).unwrap_or_default();
    let only_theirs = theirs_all.iter().filter(|(key, _)| field(&ours_all, key).is_none());
    let members = ours_all.iter().chain(only_theirs).filter_map(|(key, _)| {
        path.push(key.clone());
        let value =
            combine(field(&ours_all, key), field(&theirs_all, key), field(&base_all, key), path, takes);
        path.pop();
        Some((key.clone(), value?))
    });
    let part = |(key, value): (String, Value)| {
        Value::Object(Map::from_iter([(key.split(' ').next().unwrap_or_default().to_owned(), value)]))
    };
    Some(if is_parts { Value::Array(members.map(part).collect()) } else { Value::Object(members.collect()) })
}

fn field<'a>(fields: &Fields<'a>, key: &str) -> Option<&'a Value> {
    fields.iter().find(|(other, _)| other == key).map(|&(_, value)| value)
}

/// Parts go by their kind and their count, as in `Collider 2`. Any other list is one value.
fn fields(value: Option<&Value>, is_parts: bool) -> Option<Fields<'_>> {
    if !is_parts {
        return Some(value?.as_object()?.iter().map(|(key, value)| (key.clone(), value)).collect());
    }
    let parts: Vec<_> =
        value?.as_array()?.iter().map(|it| it.as_object()?.iter().next()).collect::<Option<_>>()?;
    let keyed = parts.iter().enumerate().map(|(at, &(kind, value))| {
        match parts[..at].iter().filter(|(other, _)| *other == kind).count() {
            0 => (kind.clone(), value),
            before => (format!("{kind} {}", before + 1), value),
        }
    });
    Some(keyed.collect())
}

/// The choice that an enum has made. Two that chose differently have no fields in common.
fn variant<'a>(fields: &'a Fields) -> Option<&'a str> {
    fields.first().map(|(key, _)| key.as_str()).filter(|key| key.starts_with(char::is_uppercase))
}
