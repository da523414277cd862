//! Links that hold a whole request in their fragment: `#v1/`, then JSON, deflated and in base64url.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use miniz_oxide::inflate::TINFLStatus;
use serde::{Deserialize, Serialize};

use crate::{File, Input, Options, Position, Request, Stage, Turn, Witness};

/// The most bytes that a link may inflate to.
pub const MAX_INFLATED: usize = 8 << 20;

/// Returns the fragment, from its `#` on. Every option is spelled out, so a changed default changes no link.
pub fn encode(request: &Request, view: &View) -> String {
    let json = serde_json::to_vec(&Payload { request, view }).expect("requests and views are plain data");
    // The zlib wrapper has a checksum, so a damaged link never opens as a slightly different program.
    format!("#v1/{}", BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 6)))
}

/// Reads a fragment or a whole address, even if a mail or chat program has escaped, wrapped or punctuated it.
pub fn decode(link: &str) -> Result<(Request, View), LinkError> {
    let link = unescape(link);
    let fragment = link.rsplit_once('#').map_or(link.as_str(), |(_, fragment)| fragment);
    let (version, body) = fragment.trim().split_once('/').ok_or(LinkError::NotALink)?;
    match version.strip_prefix('v').and_then(|number| number.parse::<u32>().ok()) {
        Some(1) => {}
        Some(2..) => return Err(LinkError::Newer),
        _ => return Err(LinkError::NotALink),
    }
    let json = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bytes_of(body)?, MAX_INFLATED)
        .map_err(|error| match error.status {
            TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => LinkError::Truncated,
            TINFLStatus::HasMoreOutput => LinkError::TooLarge,
            _ => LinkError::Damaged,
        })?;
    // The page reads all other JSON from text, and a reader of bytes would be a second copy of that code.
    let text = str::from_utf8(&json).map_err(|_| LinkError::Unreadable)?;
    let payload: Payload<Request, Option<View>> =
        serde_json::from_str(text).map_err(|_| LinkError::Unreadable)?;
    let (mut request, mut view) = (payload.request, payload.view.unwrap_or_default());
    let options = &mut request.options;
    if options.loop_bound == 64 && options.max_elements == Options::FITTED && !names_search(&json) {
        (options.loop_bound, view.stage) = (Options::FITTED, Some(Stage::Full));
    }
    Ok((request, view))
}

/// A link that names no search, but has fitted bounds, spells a fitted loop bound as 64 and shows the full tree.
fn names_search(json: &[u8]) -> bool {
    // Inside a string, the quotes would be escaped.
    const KEY: &[u8] = br#""search":"#;
    json.windows(KEY.len()).any(|it| it == KEY)
}

/// What the page shows of a request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct View {
    /// The index of the file whose tab is open.
    pub file: u32,
    /// Without one, a step is one of the full tree, and otherwise the page chooses.
    pub stage: Option<Stage>,
    /// The selected step. Without one, the page shows the whole run.
    pub step: Option<Position>,
    /// How many earlier moments have that position too, as a fork has for a backtrack to it.
    pub repeat: u32,
    /// The selected side of the fork at that step, if it is one that is never taken.
    pub side: Option<u32>,
    /// Without a step, whether the page goes to the end of the run instead of playing it.
    pub at_end: bool,
    /// Whether the whole tree shows around that step, not just what was explored before it.
    pub whole_tree: bool,
    /// The names of the open panels. A page skips those that it does not know.
    pub panels: Vec<String>,
    /// The name of the open lesson.
    pub lesson: Option<String>,
    /// The index of the selected static report.
    pub report: Option<u32>,
    /// Whether `step` is one of a confirmed report's search from the entry, not of its search near the fault.
    pub whole_trace: bool,
    /// How the reports are judged, unless that is as by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triage: Option<crate::TriageOptions>,
    /// The SARIF files that the reports come from.
    pub sarif: Vec<File>,
    /// The texts that those were about, for each file that has been edited since.
    pub analysed: Vec<File>,
    /// Whether the graph is the control flow, not a selected report's value flow or the lanes of threads.
    pub control_flow: bool,
    /// `steer` or `predict`. A page takes any other for watching.
    pub mode: Option<String>,
    pub tried: Option<Tried>,
    /// In a comparison: the input of whose run `step` is one, if it is not a step of the tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub followed: Option<Witness>,
}

/// An input as the user typed it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tried {
    pub entry: String,
    /// Their values are C constants, if they are valid.
    pub inputs: Vec<Input>,
    /// With backslash escapes.
    pub stdin: String,
    /// That of the witness from which it was taken.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub schedule: Vec<Turn>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    #[error("This is not a Pathfold link.")]
    NotALink,
    #[error("This link was made by a newer version of Pathfold.")]
    Newer,
    #[error("This link is cut short. Ask for it again, or copy the whole of it.")]
    Truncated,
    #[error("This link is damaged: some of its characters have changed.")]
    Damaged,
    #[error("This link holds more than {} MiB, which is too much to open.", MAX_INFLATED >> 20)]
    TooLarge,
    #[error("This link holds something that this version of Pathfold cannot read.")]
    Unreadable,
}

#[derive(Serialize, Deserialize)]
struct Payload<R, V> {
    request: R,
    view: V,
}

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// A link that was forwarded is escaped once for each program that it went through.
fn unescape(link: &str) -> String {
    (0..3).fold(link.to_owned(), |text, _| {
        percent_encoding::percent_decode_str(&text).decode_utf8_lossy().into()
    })
}

/// The deflated stream knows its own end, so whatever follows it does no harm.
fn bytes_of(body: &str) -> Result<Vec<u8>, LinkError> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let mut digits: Vec<u8> = body.bytes().filter(is_digit).collect();
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    BASE64.decode(digits).map_err(|_| LinkError::Damaged)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Decision, Merge, Options};

    fn sample() -> (Request, View) {
        let options = Options { merge: Merge::Exit, defines: vec!["N=3".into()], ..Options::default() };
        let step = Position {
            decisions: vec![Decision::Side(1), Decision::Both(0)],
            steps: 2,
            ..Position::default()
        };
        let view = View { step: Some(step), panels: vec!["state".into()], ..View::default() };
        (Request::new(vec![File::new("a.c", "int main(void) { return 0; } // größer\n")], options), view)
    }

    fn sample_link() -> String {
        let (request, view) = sample();
        encode(&request, &view)
    }

    fn link_of(json: &[u8]) -> String {
        format!("#v1/{}", BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 1)))
    }

    #[test]
    fn opens_what_mail_and_chat_make_of_a_link() {
        let link = sample_link();
        let escaped = link.replace('#', "%23").replace('/', "%2F").replace('-', "%2D");
        let mut variants = vec![link.clone(), link[1..].to_owned(), escaped.replace('%', "%25"), escaped];
        variants.push(format!("https://example.org/course/?embed{link}"));
        variants.push(format!("{}\r\n> {}", &link[..60], &link[60..]));
        variants.extend([".", ").", "_", "--", ">,", "%29", "…", "=="].map(|end| format!("{link}{end}")));
        for variant in variants {
            assert_eq!(decode(&variant), Ok(sample()), "{variant}");
        }
    }

    #[test]
    fn says_that_a_link_is_cut_short() {
        let link = sample_link();
        for length in "#v1/".len()..link.len() {
            assert_eq!(decode(&link[..length]), Err(LinkError::Truncated), "at {length}");
        }
    }

    #[test]
    fn a_changed_character_never_gives_another_program() {
        let link = sample_link();
        for index in "#v1/".len()..link.len() {
            let changed = format!("{}A{}", &link[..index], &link[index + 1..]);
            assert!(decode(&changed).ok().is_none_or(|decoded| decoded == sample()), "at {index}");
        }
    }

    #[test]
    fn refuses_other_fragments_and_huge_contents() {
        assert_eq!(decode("#section"), Err(LinkError::NotALink));
        assert_eq!(decode("#v2/abcd"), Err(LinkError::Newer));
        assert_eq!(decode(&link_of(&vec![b' '; MAX_INFLATED + 1])), Err(LinkError::TooLarge));
        assert_eq!(decode(&link_of(b"[1]")), Err(LinkError::Unreadable));
    }

    #[test]
    fn a_loop_bound_of_64_means_what_it_did_when_the_link_was_made() {
        let opened = |options: &str| {
            let json = format!(r#"{{"request": {{"options": {{"loop_bound": 64, {options}}}}}}}"#);
            let (request, view) = decode(&link_of(json.as_bytes())).unwrap();
            (request.options.loop_bound, view.stage)
        };
        assert_eq!(opened(r#""max_elements": 4"#), (64, None));
        assert_eq!(opened(r#""max_elements": null"#), (Options::FITTED, Some(Stage::Full)));
        assert_eq!(opened(r#""max_elements": null, "search": "deepening""#), (64, None));
    }

    #[test]
    fn skips_unknown_fields_and_fills_in_missing_ones() {
        let link = link_of(br#"{"request": {"files": [{"name": "a.c", "text": ""}], "later": 1}}"#);
        assert_eq!(
            decode(&link),
            Ok((Request::new(vec![File::new("a.c", "")], Options::default()), View::default()))
        );
    }
}
