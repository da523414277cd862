//! Coverage as a tracefile of lcov, which editors and services for coverage read.

use std::collections::BTreeSet;

use pathfold_wire::{Covered, Reach, TestCoverage};

/// The format has no word for unreachable code, which is therefore left out, as lcov's own exclusions are.
pub fn lcov(coverage: &TestCoverage) -> String {
    let files: BTreeSet<_> = coverage.by_line.iter().map(|it| &it.place.file).collect();
    let mut text = String::new();
    for file in files {
        let own = |items: &'_ [Covered]| {
            let is_listed = |it: &&Covered| it.place.file == *file && it.status != Reach::Unreachable;
            items.iter().filter(is_listed).cloned().collect::<Vec<_>>()
        };
        let totals = |kind: &str, items: &[Covered]| {
            format!("{kind}F:{}\n{kind}H:{}\n", items.len(), items.iter().filter(|it| it.hits > 0).count())
        };
        let [functions, lines, branches] =
            [&coverage.by_function, &coverage.by_line, &coverage.by_branch].map(|it| own(it));
        text += &format!("TN:\nSF:{}\n", file.replace(char::is_control, "?"));
        text.extend(functions.iter().map(|it| format!("FN:{},{}\n", it.place.line, it.text)));
        text.extend(functions.iter().map(|it| format!("FNDA:{},{}\n", it.hits, it.text)));
        text += &totals("FN", &functions);
        for sides in branches.chunk_by(|a, b| a.decision == b.decision) {
            let is_decided = sides.iter().any(|it| it.hits > 0);
            for (number, side) in sides.iter().enumerate() {
                let taken = if is_decided { side.hits.to_string() } else { "-".to_owned() };
                text += &format!(
                    "BRDA:{},{},{number},{taken}\n",
                    side.place.line,
                    side.decision.unwrap_or_default()
                );
            }
        }
        text += &totals("BR", &branches);
        text.extend(lines.iter().map(|it| format!("DA:{},{}\n", it.place.line, it.hits)));
        text += &(totals("L", &lines) + "end_of_record\n");
    }
    text
}
