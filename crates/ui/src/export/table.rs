//! The table of paths as Markdown, CSV and LaTeX.

use super::{escaped, printable};

const HEADINGS: [&str; 4] = ["Path", "Outcome", "Condition", "Example input"];

#[derive(Debug, Default, PartialEq)]
pub struct Row {
    pub path: String,
    pub outcome: String,
    pub condition: String,
    pub inputs: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Markdown,
    Csv,
    Latex,
}

impl TableFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Csv => "csv",
            Self::Latex => "tex",
        }
    }

    pub fn write(self, rows: &[Row]) -> String {
        match self {
            Self::Markdown => {
                let body =
                    lines(rows, markdown_text, markdown_code, |cells| format!("| {} |\n", cells.join(" | ")));
                format!("| {} |\n|---|---|---|---|\n{body}", HEADINGS.join(" | "))
            }
            Self::Csv => {
                let body = lines(rows, csv_cell, csv_cell, |cells| cells.join(",") + "\r\n");
                format!("{}\r\n{body}", HEADINGS.join(","))
            }
            Self::Latex => {
                let body = lines(rows, latex_text, latex_code, |cells| cells.join(" & ") + " \\\\\n");
                let columns: String =
                    ["0.22", "0.33", "0.22"].map(|share| format!("p{{{share}\\linewidth}}")).concat();
                let head = format!("\\hline\n{} \\\\\n\\hline\n", HEADINGS.join(" & "));
                format!("\\begin{{tabular}}{{r{columns}}}\n{head}{body}\\hline\n\\end{{tabular}}\n")
            }
        }
    }
}

type Spelling = fn(&str) -> String;

fn lines(rows: &[Row], text: Spelling, code: Spelling, line: fn([String; 4]) -> String) -> String {
    let code = |cell: &str| if cell.is_empty() { String::new() } else { code(cell) };
    rows.iter()
        .map(|row| line([row.path.clone(), text(&row.outcome), code(&row.condition), code(&row.inputs)]))
        .collect()
}

fn markdown_text(text: &str) -> String {
    let is_markup = |character: char| "\\`*_[]<>&|~$@:".contains(character);
    printable(text)
        .flat_map(|character| is_markup(character).then_some('\\').into_iter().chain([character]))
        .collect()
}

/// Readers disagree on a backslash before a bar in a code span, so text with a backslash does without one.
fn markdown_code(text: &str) -> String {
    if text.contains(['`', '\\']) {
        return markdown_text(text);
    }
    format!("`{}`", escaped(text, |character| (character == '|').then_some("\\|")))
}

/// A spreadsheet would run a cell that starts like a formula, such as `-x > 0`. After an apostrophe it is text.
/// Where its separator is the semicolon, each one of those starts a cell too.
fn csv_cell(text: &str) -> String {
    let text: String = printable(text).collect();
    let guarded = text.split(';').map(|part| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{}", if is_formula { "'" } else { "" }, part.replace('"', "\"\""))
    });
    format!("\"{}\"", guarded.collect::<Vec<_>>().join(";"))
}

/// Needs no package. Characters that LaTeX may have no glyph for are written as in C.
fn latex_text(text: &str) -> String {
    let spell = |character: char| match character {
        '₀'..='₉' => format!("\\textsubscript{{{}}}", u32::from(character) - u32::from('₀')),
        '\0'..='\x7f' => latex_ascii(&character.to_string()),
        _ => latex_ascii(&format!("\\U{:08x}", u32::from(character))),
    };
    printable(text).map(spell).collect()
}

fn latex_ascii(text: &str) -> String {
    escaped(text, |character| {
        Some(match character {
            '\\' => "\\textbackslash{}",
            '{' => "\\{",
            '}' => "\\}",
            '$' => "\\$",
            '&' => "\\&",
            '#' => "\\#",
            '%' => "\\%",
            '_' => "\\_",
            '^' => "\\textasciicircum{}",
            '~' => "\\textasciitilde{}",
            '<' => "\\textless{}",
            '>' => "\\textgreater{}",
            '|' => "\\textbar{}",
            // These would make ligatures with their neighbours.
            '-' => "-{}",
            '`' => "{}`",
            _ => return None,
        })
    })
}

fn latex_code(text: &str) -> String {
    format!("\\texttt{{{}}}", latex_text(text))
}
