//! Mutations of a project's text.

use fastrand::Rng;

use super::cases::{Seed, pick};

/// Words and numbers, and each other character by itself.
#[derive(Clone)]
pub struct Ron(Vec<String>);

const NUMBERS: &[&str] = &[
    "0",
    "0",
    "1",
    "2",
    "3",
    "-1",
    "0.5",
    "0.00001",
    "0.001",
    "0.02",
    "20",
    "64",
    "85",
    "180",
    "-180",
    "400",
    "1000",
    "1000000",
    "-1000000",
    "100000000",
    "1e-38",
    "1e38",
    "NaN",
    "inf",
    "2147483647",
    "2147483648",
    "4294967295",
    "-2147483648",
    "18446744073709551616",
];
const SCRAPS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    ",",
    ":",
    "\"",
    "\\",
    "'",
    "r#\"",
    "/*",
    "*/",
    "//",
    "\r\n",
    "\u{feff}",
    "é",
    "\0",
    "None",
    "Some(",
    "\n=======\n",
    "#![enable(unwrap_newtypes)]",
    "\\u{d800}",
    "..",
];

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || "_.-".contains(c)
}

impl Ron {
    fn any(&self, rng: &mut Rng, wanted: impl Fn(&str) -> bool) -> Option<usize> {
        let all: Vec<_> = (0..self.0.len()).filter(|&at| wanted(&self.0[at])).collect();
        rng.choice(all)
    }

    /// From `start` to just past the comma that ends its item, or to the bracket that closes it.
    fn item(&self, start: usize) -> std::ops::Range<usize> {
        let mut depth = 0;
        for (at, piece) in self.0.iter().enumerate().skip(start) {
            match piece.as_str() {
                "(" | "[" => depth += 1,
                ")" | "]" if depth == 0 => return start..at,
                ")" | "]" => depth -= 1,
                "," if depth == 0 => return start..at + 1,
                _ => {}
            }
        }
        start..self.0.len()
    }

    fn change(&mut self, rng: &mut Rng, donor: &Self) -> Option<()> {
        let is_number = |piece: &str| piece.parse::<f64>().is_ok();
        let is_name = |piece: &str| piece.starts_with(char::is_alphabetic);
        match rng.u8(..20) {
            0..9 => {
                let at = self.any(rng, is_number)?;
                self.0[at] = pick(rng, NUMBERS).to_string();
            }
            9..11 => {
                let (at, other) = (self.any(rng, is_number)?, self.any(rng, is_number)?);
                self.0[at] = self.0[other].clone();
            }
            11 => {
                let at = self.any(rng, is_name)?;
                self.0[at] = donor.0[donor.any(rng, is_name)?].clone();
            }
            12..15 => {
                let item = self.item(self.any(rng, |piece| matches!(piece, "," | "(" | "["))? + 1);
                let removed: Vec<_> = self.0.drain(item.clone()).collect();
                for _ in 0..*pick(rng, &[0, 0, 0, 2, 9]) {
                    self.0.splice(item.start..item.start, removed.clone());
                }
            }
            // The donor's first item in a list or part of the same name, such as a part among parts.
            15..19 => {
                let at = self.any(rng, |piece| matches!(piece, "(" | "["))?;
                let lead = self.0.get(at.checked_sub(2)?..=at)?;
                let alike: Vec<_> = (2..donor.0.len()).filter(|&it| donor.0[it - 2..=it] == *lead).collect();
                let mut item = donor.0[donor.item(rng.choice(alike)? + 1)].to_vec();
                item.extend(item.last().filter(|last| *last != ",").map(|_| ",".to_owned()));
                self.0.splice(at + 1..at + 1, item);
            }
            _ => {
                let scrap = pick(rng, SCRAPS).repeat(*pick(rng, &[1, 1, 1, 20, 5000]));
                self.0.insert(rng.usize(..=self.0.len()), scrap);
            }
        }
        Some(())
    }
}

impl Seed for Ron {
    const EXTENSION: &str = "ron";
    const FOLDERS: &[&str] = &["projects", "tests/formats"];

    fn parse(bytes: &[u8]) -> Option<Self> {
        // In saved form, without comments or indentation.
        let text =
            rigyard::project::to_ron(&rigyard::project::from_ron(std::str::from_utf8(bytes).ok()?).ok()?);
        let text = text.lines().map(str::trim).collect::<String>().replace(": ", ":").replace(", ", ",");
        let chars: Vec<_> = text.chars().collect();
        Some(Self(chars.chunk_by(|&a, &b| is_word(a) && is_word(b)).map(String::from_iter).collect()))
    }

    fn mutate(&mut self, rng: &mut Rng, donor: &Self) {
        self.change(rng, donor);
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.concat().into_bytes()
    }
}
