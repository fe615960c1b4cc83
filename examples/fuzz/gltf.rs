//! Mutations of a glTF file's JSON and binary data.

use fastrand::Rng;
use serde_json::{Value, json};

use super::cases::{Seed, pick, spoil};

#[derive(Clone)]
pub struct Gltf {
    json: Value,
    binary: Vec<u8>,
}

/// The pointer to every value inside another.
pub fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(i, it)| pointers(it, format!("{at}/{i}"), all))
        }
        _ => {}
    }
    all.push(at);
}

fn odd_value(rng: &mut Rng, old: &Value) -> Value {
    let words = [
        "",
        "SCALAR",
        "VEC2",
        "VEC3",
        "VEC4",
        "MAT4",
        "STEP",
        "CUBICSPLINE",
        "scale",
        "rotation",
        "weights",
        "INDICES",
        "TRIANGLES",
        "QUATERNION",
        "COLOR",
        "%FF",
        "a/b#2",
        "é-convcolonly",
        "UCX_Hill_00",
        "Hill-rigid",
        "data:;base64,AAAA",
    ];
    let numbers = [-1.0, 0.5, 1e-30, 1e-7, 1e6, 1e12, 1e20, 3e38, -3e38, 1e39];
    let counts =
        [255, 5120, 5121, 5122, 5123, 5125, 5126, 65_536, 1 << 24, 1 << 31, u32::MAX.into(), u64::MAX];
    match (old.as_f64(), rng.u8(..10)) {
        (Some(_), 0..3) => json!(rng.u8(..8)),
        (Some(old), 3..5) => json!(*pick(rng, &[old + 1.0, old - 1.0, old * 2.0, old + 4.0, -old])),
        (Some(_), 5..7) => json!(pick(rng, &numbers)),
        (Some(_), 7..9) => json!(pick(rng, &counts)),
        (None, 0..7) if old.is_string() => json!(pick(rng, &words)),
        _ => pick(rng, &[Value::Null, json!([]), json!({}), json!(true), json!(false), json!(0), json!("")])
            .clone(),
    }
}

impl Gltf {
    fn change_value(&mut self, rng: &mut Rng) -> Option<()> {
        let mut all = Vec::new();
        pointers(&self.json, String::new(), &mut all);
        let (above, key) = pick(rng, &all).rsplit_once('/')?;
        match (self.json.pointer_mut(above)?, rng.u8(..8)) {
            (Value::Object(fields), 0) => drop(fields.remove(key)),
            (Value::Array(items), 0) => drop(items.remove(key.parse().ok()?)),
            (Value::Array(items), 1) => {
                items.extend(vec![pick(rng, items).clone(); *pick(rng, &[1, 1, 3, 40])])
            }
            (Value::Array(items), 2) => rng.shuffle(items),
            (parent, _) => {
                let value = parent.pointer_mut(&format!("/{key}"))?;
                *value = odd_value(rng, value);
            }
        }
        Some(())
    }

    /// Gives some item a field that an item of the same list has in the donor.
    fn graft(&mut self, rng: &mut Rng, donor: &Self) -> Option<()> {
        let (list, theirs) = rng.choice(donor.json.as_object()?)?;
        let Some(items) = theirs.as_array().filter(|_| self.json.get(list).is_some()) else {
            return self.json.as_object_mut()?.insert(list.clone(), theirs.clone()).map(drop);
        };
        let (key, value) = rng.choice(rng.clone().choice(items)?.as_object()?)?;
        let ours = rng.choice(self.json.get_mut(list)?.as_array_mut()?)?;
        ours.as_object_mut()?.insert(key.clone(), value.clone()).map(drop)
    }

    fn change_number(&mut self, rng: &mut Rng) -> Option<()> {
        let numbers = [0.0, -1.0, 1e-30, 1e-10, 1e6, 1e19, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];
        *rng.choice(self.binary.as_chunks_mut().0)? = pick(rng, &numbers).to_le_bytes();
        Some(())
    }
}

impl Seed for Gltf {
    const EXTENSION: &str = "glb";
    const FOLDERS: &[&str] = &["assets", "tests/models", "tests/formats"];

    fn parse(bytes: &[u8]) -> Option<Self> {
        let (text, binary) = rigyard::model::split(bytes).ok()?;
        Some(Self { json: serde_json::from_slice(text).ok()?, binary: binary.to_vec() })
    }

    fn mutate(&mut self, rng: &mut Rng, donor: &Self) {
        match rng.u8(..10) {
            0..3 => spoil(rng, &mut self.binary),
            3 => _ = self.change_number(rng),
            4 => _ = self.graft(rng, donor),
            _ => _ = self.change_value(rng),
        }
    }

    fn bytes(&self) -> Vec<u8> {
        rigyard::model::glb(&self.json, &self.binary).unwrap()
    }
}
