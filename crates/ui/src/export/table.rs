//! The table of paths as Markdown, CSV and LaTeX.

use super::{escaped, printable};
use crate::text::shortened;

const HEADINGS: [&str; 4] = ["Path", "Outcome", "Condition", "Example input"];

/// For each column of text, its share of the width, and about how many characters a line of it holds.
const LATEX_COLUMNS: [(&str, usize); 3] = [("0.22", 12), ("0.33", 17), ("0.22", 11)];
const LATEX_LINES: usize = 34;
/// A word of more characters than this may be broken, or it would stick out of its column.
const LATEX_WORD: usize = 12;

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
            Self::Latex => latex_tables(rows),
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

/// A `tabular` cannot break across pages, so a long table is several. A cell must fit on a page too.
fn latex_tables(rows: &[Row]) -> String {
    let columns: String = LATEX_COLUMNS.map(|(share, _)| format!("p{{{share}\\linewidth}}")).concat();
    let head = format!(
        "\\noindent\\begin{{tabular}}{{r{columns}}}\n\\hline\n{} \\\\\n\\hline\n",
        HEADINGS.join(" & ")
    );
    let foot = "\\hline\n\\end{tabular}\n";
    let (mut text, mut filled) = (head.clone(), 0);
    for row in rows {
        let cells = [(&row.outcome, 0), (&row.condition, 1), (&row.inputs, 2)].map(|(cell, column)| {
            let cell = shortened(cell, LATEX_COLUMNS[column].1 * LATEX_LINES);
            (cell.chars().count().div_ceil(LATEX_COLUMNS[column].1), cell)
        });
        let height = cells.iter().map(|cell| cell.0).fold(1, usize::max);
        if filled + height > LATEX_LINES {
            (text, filled) = (text + foot + "\n" + &head, 0);
        }
        let [outcome, condition, inputs] = cells.map(|cell| cell.1);
        let row = Row { path: row.path.clone(), outcome, condition, inputs };
        text += &lines(&[row], latex_text, latex_code, |cells| cells.join(" & ") + " \\\\\n");
        filled += height;
    }
    text + foot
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
        '…' => "\\ldots{}".into(),
        '\0'..='\x7f' => latex_ascii(&character.to_string()),
        _ => latex_ascii(&format!("\\U{:08x}", u32::from(character))),
    };
    let (mut spelled, mut word) = (String::new(), 0);
    for character in printable(text) {
        let width = if character.is_ascii() || ('₀'..='₉').contains(&character) { 1 } else { 10 };
        word = if character == ' ' { 0 } else { word + width };
        if word > LATEX_WORD {
            spelled += "\\allowbreak{}";
            word = width;
        }
        spelled += &spell(character);
    }
    spelled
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
