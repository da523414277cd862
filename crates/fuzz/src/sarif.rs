//! Another tool's SARIF, about a program that is given both as it is written and preprocessed.

use std::sync::LazyLock;

use pathfold::{File, Judgement, Options, Program, Request, Triage, TriageOptions, Z3};

use crate::{Replies, WORK};

const SOURCE: &str = "\
void *malloc(unsigned long), free(void *);
int get(int *p) { return *p; }
int main(int count, char **words) {
    int *p = malloc(4), unset;
    if (count == 1) return get(0);
    if (count == 2) return unset / (count - 2);
    free(p);
    return get(p);
}
";
const PREPROCESSED: &str = "# 40 \"src/list.c\"\nint first(void) {\n    int *p = 0;\n    return *p;\n}\n";

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let files = vec![File::new("a.c", SOURCE), File::new("list.i", PREPROCESSED)];
    Program::compile(&Request::new(files, Options::default())).expect("the program compiles")
});

/// Each result gets a verdict, a real fault is never refuted, and what is written can be read again.
pub(crate) fn judge(bytes: &[u8]) {
    let mut settings = TriageOptions::default();
    settings.budget = WORK;
    let read =
        |text| Triage::from_sarif(&PROGRAM, &Options::default(), &settings, &[File::new("a.sarif", text)]);
    let Ok(triage) = read(String::from_utf8_lossy(bytes).into_owned()) else { return };
    let report = triage.run(&Z3::new(Replies::default()));
    assert_eq!(report.reports.len(), triage.alarms().len());
    for triaged in &report.reports {
        let is_real = matches!(
            (triaged.alarm.kind.as_str(), triaged.alarm.place.line),
            ("null-dereference" | "use-after-free", 2)
        );
        assert!(!is_real || triaged.verdict != Judgement::Refuted, "{triaged:#?}");
    }
    assert_eq!(read(triage.sarif(&report)).map(|again| again.alarms().len()), Ok(report.reports.len()));
}
