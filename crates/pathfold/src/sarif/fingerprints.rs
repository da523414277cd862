//! What lets a viewer know a result again after lines have moved.

use std::collections::BTreeMap;

use pathfold_wire::Place;
use serde_json::Value;

use super::parts::object;
use crate::Program;

/// How many characters from the start of a line go into GitHub's hash of it.
const WINDOW: usize = 100;

pub(super) struct Fingerprints<'p> {
    program: Option<&'p Program>,
    /// How often each hash has been given out.
    counts: BTreeMap<u64, usize>,
    lines: BTreeMap<String, Vec<(u64, usize)>>,
}

impl<'p> Fingerprints<'p> {
    pub(super) fn new(program: Option<&'p Program>) -> Self {
        Self { program, counts: BTreeMap::new(), lines: BTreeMap::new() }
    }

    pub(super) fn of(&mut self, kind: &str, place: &Place, message: &str) -> Value {
        // The numbers in a message are those of one witness.
        let words =
            message.encode_utf16().filter(|it| u8::try_from(*it).is_ok_and(|it| it.is_ascii_alphabetic()));
        let own = hash(kind.encode_utf16().chain(place.file.encode_utf16()).chain(words));
        let own = numbered(&mut self.counts, own);
        let text = |(hash, count)| format!("{hash:x}:{count}");
        object([
            ("pathfold/v1", text(own).into()),
            ("primaryLocationLineHash", self.line(place).map(text).into()),
        ])
    }

    fn line(&mut self, place: &Place) -> Option<(u64, usize)> {
        if !self.lines.contains_key(&place.file) {
            let source = self.program?.ir().sources.values().find(|it| it.name == place.file)?;
            self.lines.insert(place.file.clone(), line_hashes(&source.text));
        }
        self.lines[&place.file].get((place.line as usize).checked_sub(1)?).copied()
    }
}

fn hash(units: impl Iterator<Item = u16>) -> u64 {
    units.fold(0, |hash: u64, unit| hash.wrapping_mul(37).wrapping_add(unit.into()))
}

fn numbered(counts: &mut BTreeMap<u64, usize>, hash: u64) -> (u64, usize) {
    let count = counts.entry(hash).or_default();
    *count += 1;
    (hash, *count)
}

/// As GitHub's uploader works them out. It warns of a fingerprint that differs from its own.
fn line_hashes(text: &str) -> Vec<(u64, usize)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<_> = text.encode_utf16().chain([u16::MAX]).chain([0; WINDOW]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut counts = BTreeMap::new();
    starts.map(|start| numbered(&mut counts, hash(units[start..start + WINDOW].iter().copied()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_keeps_its_hash_when_it_moves() {
        let (plain, moved) = (line_hashes("int a;\nint b;"), line_hashes("// new\r\n  int\ta;\r\nint b;"));
        assert_eq!(plain, moved[1..]);
        assert_ne!(plain[0], plain[1]);
        // What GitHub gives an empty file.
        assert_eq!(line_hashes(""), [(0xc129_715d_7a2b_c9a3, 1)]);
    }
}
