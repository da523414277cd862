//! The result of comparing a submission with a reference, which is also the output of `pathfold compare --format json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::wording::{input_rows, quoted};
use crate::{Cut, Diagnostic, Finding, Input, Place, Position, Size, named_enum};

/// The options of `pathfold compare`, besides those of `check`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CompareOptions {
    pub ignore: Vec<Ignore>,
}

named_enum! {
    /// What two outputs may differ in.
    #[non_exhaustive]
    Ignore {
        /// But two digits stay apart.
        Whitespace = "whitespace",
        Case = "case",
        /// The literal text around the values that are printed.
        Text = "text",
    }
}

named_enum! {
    /// What a comparison says of a submission.
    #[derive(Default)]
    Likeness {
        /// It is proved to agree with the reference on every valid input.
        Same = "same",
        Different = "different",
        /// It meets a fault on an input that the reference handles.
        Faulty = "faulty",
        /// No difference was found, but there is a cut.
        #[default]
        Unknown = "unknown",
        /// It does not compile, or lacks the function that is compared.
        Rejected = "rejected",
    }
}

/// As JSON, it is what `pathfold compare --format json` prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ComparisonReport {
    /// The version of the JSON format.
    pub version: u32,
    pub results: Vec<Compared>,
    /// The indices of the results that fail on one input, for each such input. The largest group comes first.
    pub groups: Vec<Vec<usize>>,
}

impl ComparisonReport {
    pub fn new(results: Vec<Compared>) -> Self {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let input = |index: usize| (&results[index].difference.stdin, &results[index].difference.inputs);
        for index in (0..results.len())
            .filter(|&it| matches!(results[it].verdict, Likeness::Different | Likeness::Faulty))
        {
            match groups.iter_mut().find(|group| input(group[0]) == input(index)) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        Self { version: 1, results, groups }
    }
}

/// The result for one submission.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Compared {
    pub file: String,
    pub verdict: Likeness,
    /// What follows the verdict's word.
    pub message: String,
    /// Empty unless it is different or faulty.
    #[serde(flatten)]
    pub difference: Difference,
    /// Why it is unknown.
    pub cuts: Vec<Cut>,
    /// If it is unknown: the sizes up to which the two agree.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub covered: BTreeMap<Size, u64>,
    /// What an agreement takes for granted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// Why it is rejected.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

impl Compared {
    /// Of a submission that can't be compared.
    pub fn rejected(file: impl Into<String>, diagnostics: Vec<Diagnostic>) -> Self {
        let error = diagnostics.iter().find(|it| it.severity == crate::Severity::Error);
        let message = error.map(|it| it.message.clone()).unwrap_or_default();
        let line = error.map(|it| it.place.line).filter(|&line| line > 0);
        let difference = Difference { line, ..Difference::default() };
        Self {
            file: file.into(),
            verdict: Likeness::Rejected,
            message,
            difference,
            diagnostics,
            ..Self::default()
        }
    }
}

/// An input, and what a concrete run of each program gives on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Difference {
    pub stdin: Vec<u8>,
    pub inputs: Vec<Input>,
    /// What the reference prints. For a function its result follows, and a line for each argument that ends up
    /// differently.
    pub expected: String,
    /// The same for the submission, up to its fault.
    pub got: String,
    /// The bytes of those two, if one of them is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_bytes: Option<[Vec<u8>; 2]>,
    /// That of `place`.
    pub line: Option<u32>,
    /// Where the submission prints the first difference, meets its fault or returns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// Where the reference prints what was expected there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Finding>,
    /// For the page: the byte offsets of the first difference in `expected` and in `got`.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parts_at: Option<(u32, u32)>,
    /// For the page: the end of the run of both programs.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Position>,
}

impl Difference {
    /// What is expected and what is got, byte for byte.
    pub fn outputs(&self) -> [&[u8]; 2] {
        self.output_bytes.as_ref().map_or([self.expected.as_bytes(), self.got.as_bytes()], |[a, b]| [a, b])
    }

    /// The input on one line: `"3 1\n"`, or `n = 2, a = {3, 1}`.
    pub fn input_text(&self) -> String {
        let stdin = (self.inputs.is_empty() || !self.stdin.is_empty()).then(|| quoted(&self.stdin));
        let (mut parts, mut rest) = (Vec::new(), &self.inputs[..]);
        while let Some(first) = rest.split_off_first() {
            let is_element = |(index, it): &(usize, &Input)| {
                it.name == format!("{}[{index}]", first.name) && !it.ty.contains('*')
            };
            let count = rest.iter().enumerate().take_while(is_element).count();
            let values = rest.split_off(..count).unwrap_or_default().iter().map(|it| it.value.as_str());
            let is_object = first.ty.contains('*') && first.value != "0";
            let leads_on =
                |it: &Input| it.name.strip_prefix(&first.name).is_some_and(|it| it.starts_with(['-', '[']));
            match () {
                _ if is_object && first.ty == "char *" => {
                    let bytes = Vec::from_iter(values.map(|it| it.parse::<i8>().unwrap_or_default() as u8));
                    parts.push(format!(
                        "{} = {}",
                        first.name,
                        quoted(bytes.strip_suffix(&[0]).unwrap_or(&bytes))
                    ));
                }
                _ if count > 0 || first.value == Input::EMPTY => {
                    parts.push(format!("{} = {{{}}}", first.name, Vec::from_iter(values).join(", ")));
                }
                // Its members say what it points to.
                _ if is_object && rest.iter().any(leads_on) => {}
                _ => parts.extend(input_rows(std::slice::from_ref(first)).map(|row| row.0)),
            }
        }
        parts.extend(stdin);
        parts.join(", ")
    }
}

/// How the two programs compare on one path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Leaf {
    pub verdict: Likeness,
    /// One input of the path. If they differ on any, it is such a one.
    pub example: Difference,
    pub message: String,
}
