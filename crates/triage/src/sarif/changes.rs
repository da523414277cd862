//! Whether a file is still as another tool saw it. If not, the tool's lines may now be other code.
//!
//! A checkout or an editor may have changed the line ends or the byte order mark, which moves no line.

use std::borrow::Cow;

use serde_json::Value;
use sha2::Digest;

use super::whole_number;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What a run says about the contents of a file.
pub(super) enum Evidence {
    Whole { length: Option<usize>, hashes: Vec<(String, String)>, text: Option<String> },
    Snippet { line: usize, column: Option<usize>, text: String },
}

impl Evidence {
    pub(super) fn of_artifact(artifact: &Value) -> Self {
        let hashes = artifact["hashes"].as_object().into_iter().flatten();
        let plain = |name: &str| name.to_lowercase().replace('-', "");
        Self::Whole {
            length: whole_number(&artifact["length"]),
            hashes: hashes
                .filter_map(|(name, it)| Some((plain(name), it.as_str()?.to_lowercase())))
                .collect(),
            text: artifact["contents"]["text"].as_str().map(str::to_owned),
        }
    }

    pub(super) fn of_region(region: &Value) -> Option<Self> {
        let index = |name: &str| whole_number(&region[name])?.checked_sub(1);
        let text = region["snippet"]["text"].as_str()?.to_owned();
        Some(Self::Snippet { line: index("startLine")?, column: index("startColumn"), text })
    }
}

/// One of the program's files, as it is now.
pub(super) struct Contents {
    lines: Vec<String>,
    /// The bytes, with each kind of line end.
    forms: Vec<Vec<u8>>,
    /// Without the file's own bytes, it is not known whether it had a byte order mark.
    is_from_disk: bool,
}

impl Contents {
    pub(super) fn new(text: &str, bytes: Option<Vec<u8>>) -> Self {
        let is_from_disk = bytes.is_some();
        let bytes = bytes.unwrap_or_else(|| text.into());
        let lines: Vec<_> =
            bytes.split(|&it| it == b'\n').map(|it| it.strip_suffix(b"\r").unwrap_or(it)).collect();
        let forms = vec![lines.join(&b"\n"[..]), lines.join(&b"\r\n"[..]), bytes];
        Self { lines: self::lines(text), forms, is_from_disk }
    }

    fn forms(&self, with_either_mark: bool) -> impl Iterator<Item = Cow<'_, [u8]>> {
        let mark = BYTE_ORDER_MARK.as_bytes();
        let others = self.forms.iter().filter(move |_| with_either_mark);
        let others = others
            .map(move |form| form.strip_prefix(mark).map_or_else(|| [mark, form].concat().into(), Cow::from));
        self.forms.iter().map(Cow::from).chain(others)
    }

    /// How it differs from the evidence, if it does.
    pub(super) fn difference(&self, evidence: &Evidence) -> Option<String> {
        let (length, hashes, text) = match evidence {
            Evidence::Snippet { line, column, text } => {
                return (!self.has(*line, *column, text)).then(|| format!("line {} is different", line + 1));
            }
            Evidence::Whole { length, hashes, text } => (length, hashes, text),
        };
        let has_hash = |(name, expected): &(String, String)| {
            let hash = hash_function(name)?;
            Some(self.forms(true).any(|form| hash(&form) == *expected))
        };
        if let Some(is_same) = hashes.iter().find_map(has_hash) {
            return (!is_same).then(|| "its hash is different".to_owned());
        }
        if let Some(text) = text {
            return (lines(text) != self.lines).then(|| "its text is different".to_owned());
        }
        let length = (*length)?;
        let is_same = self.forms(!self.is_from_disk).any(|form| form.len() == length);
        (!is_same).then(|| format!("it had {length} bytes"))
    }

    /// Tools differ in the white space that they keep, and in whether a snippet starts at its column.
    fn has(&self, line: usize, column: Option<usize>, snippet: &str) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let (count, snippet) = (lines(snippet).len(), squeezed(snippet));
        let Some(first) = self.lines.get(line) else { return snippet.is_empty() };
        let rest: String =
            self.lines[line + 1..].iter().take(count.saturating_sub(1)).map(|it| squeezed(it)).collect();
        let whole = squeezed(first) + &rest;
        match column {
            None => whole == snippet,
            // They also count columns differently.
            Some(_) if !first.is_ascii() || first.contains('\t') => whole.contains(&snippet),
            Some(column) => {
                whole == snippet
                    || (squeezed(first.get(column..).unwrap_or_default()) + &rest).starts_with(&snippet)
            }
        }
    }
}

/// Without the empty ones at the end.
fn lines(text: &str) -> Vec<String> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK).trim_end().replace("\r\n", "\n");
    text.split(['\n', '\r']).map(str::to_owned).collect()
}

fn hash_function(name: &str) -> Option<fn(&[u8]) -> String> {
    fn hex<D: Digest>(bytes: &[u8]) -> String {
        D::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
    }
    Some(match name {
        "sha256" => hex::<sha2::Sha256>,
        "sha512" => hex::<sha2::Sha512>,
        "sha1" => hex::<sha1::Sha1>,
        "md5" => hex::<md5::Md5>,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TEXT: &str = "int a;\n  int b, c;\n";

    #[test]
    fn line_ends_and_a_byte_order_mark_are_no_change() {
        let sha256 = hash_function("sha256").unwrap()(TEXT.as_bytes()).to_uppercase();
        let windows = format!("{BYTE_ORDER_MARK}{}", TEXT.replace('\n', "\r\n"));
        let artifacts = [
            json!({ "length": TEXT.len() }),
            json!({ "hashes": { "sha-256": sha256 } }),
            json!({ "contents": { "text": TEXT } }),
        ];
        for evidence in artifacts.iter().map(Evidence::of_artifact) {
            assert_eq!(Contents::new(&windows, None).difference(&evidence), None);
            assert!(Contents::new(&format!("\n{TEXT}"), None).difference(&evidence).is_some());
        }
    }

    #[test]
    fn a_snippet_must_be_where_its_region_says() {
        let fits = |region: Value, text: &str| {
            let mut region = region;
            region["snippet"] = json!({ "text": text });
            Contents::new(TEXT, None).difference(&Evidence::of_region(&region).unwrap()).is_none()
        };
        assert!(fits(json!({ "startLine": 1 }), "int a;\r\nint b, c;\r\n"));
        assert!(fits(json!({ "startLine": 2, "startColumn": 7 }), "b"));
        assert!(fits(json!({ "startLine": 2, "startColumn": 7 }), "  int b, c;\n"));
        assert!(!fits(json!({ "startLine": 2, "startColumn": 7 }), "c"));
        assert!(!fits(json!({ "startLine": 2 }), "int b"));
        assert!(!fits(json!({ "startLine": 9 }), "int a;"));
    }
}
