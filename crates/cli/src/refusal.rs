//! Why there is no report.

use anyhow::Result;
use pathfold::Diagnostic;

use crate::arguments::Format;
use crate::excerpts::Excerpts;
use crate::{BAD_INPUT, terminal};

pub(crate) enum Refusal {
    /// The program or a report was read, and is not valid.
    Invalid(Vec<Diagnostic>),
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

impl Refusal {
    /// Says so to people on standard error, and to a script in the format that it expects.
    pub(crate) fn tell(self, format: Format, excerpts: &Excerpts<'_>) -> Result<u8> {
        let diagnostics = match self {
            Self::Invalid(diagnostics) => diagnostics,
            Self::Failed(error) => return Err(error),
        };
        terminal::complain(&excerpts.diagnostics(&diagnostics));
        match format {
            Format::Text => {}
            Format::Json => {
                let answer = serde_json::json!({ "version": 1, "diagnostics": diagnostics });
                terminal::print_json(&format!("{answer:#}"))?;
            }
            Format::Sarif => terminal::print_json(&pathfold::failure_sarif(&diagnostics))?,
        }
        Ok(BAD_INPUT)
    }
}
