//! What the panels say about a step is true.

use pathfold::{Merge, Options};
use pathfold_wire::wording::input_rows;
use pathfold_wire::{Block, Event, Layout, Snapshot, TreeKind};

use super::{Recording, record};

fn at_first_fault(source: &str) -> Snapshot {
    let mut recording = record(source, Merge::None);
    recording.at(&recording.routes[0].clone()).unwrap()
}

fn inputs(snapshot: &Snapshot) -> Vec<String> {
    input_rows(&snapshot.inputs).map(|(text, _)| text).collect()
}

fn variable<'s>(snapshot: &'s Snapshot, name: &str) -> &'s Block {
    snapshot.frames.last().unwrap().variables.iter().find(|it| it.name == name).unwrap()
}

fn cells(block: &Block) -> String {
    let cells = block.cells.iter().map(|it| format!("{}={}", it.name, it.value.as_deref().unwrap_or("?")));
    cells.collect::<Vec<_>>().join(" ")
}

#[test]
fn each_fault_of_a_step_has_the_inputs_that_meet_it() {
    let mut recording = record("int f(int x, int y) { return y / x; }", Merge::None);
    let [division, overflow] = [0, 1].map(|index| recording.at(&recording.routes[index].clone()).unwrap());
    let clauses = |snapshot: &Snapshot| -> Vec<_> {
        snapshot.clauses.iter().map(|it| (it.text.clone(), it.is_fault)).collect()
    };
    assert_eq!((clauses(&division), inputs(&division)[0].as_str()), (vec![("x == 0".into(), true)], "x = 0"));
    assert_eq!(clauses(&overflow)[0], ("x != 0".into(), false));
    assert_eq!(inputs(&overflow), ["x = -1", "y = -2147483648"]);
}

#[test]
fn a_string_is_spoken_of_as_in_c() {
    let snapshot = at_first_fault("int f(const char *s) { return 1 / s[0]; }");
    let shown = snapshot.clauses.iter().filter(|it| !it.is_definition).map(|it| it.text.as_str());
    assert_eq!(shown.collect::<Vec<_>>(), ["s[0] == 0"]);
}

#[test]
fn a_pointer_past_the_end_aims_at_no_element() {
    let snapshot =
        at_first_fault("int f(void) { int a[3] = {0}, *last = a + 2, *end = a + 3; return *last + *end; }");
    let offset = |name| variable(&snapshot, name).cells[0].target.unwrap().1;
    assert_eq!((offset("last"), offset("end")), (8, -1));
}

#[test]
fn a_word_has_only_the_bytes_that_were_read() {
    let source =
        r#"int main(void) { char s[8]; return scanf("%7s", s) == 1 ? 1 / (s[0] - 'a' | s[1]) : 0; }"#;
    assert_eq!(inputs(&at_first_fault(source)), ["s[0] = 97 'a'"]);
}

/// The route ends at its fault, though the tree has no leaf for it.
fn assert_detour(source: &str, options: &Options) {
    let mut recording = Recording::new(source, options, Merge::None);
    assert!(!recording.nodes.iter().any(|node| matches!(node.kind, TreeKind::Fault { .. })));
    let route = recording.routes[0].clone();
    let events = recording.analysis.retrace(&route).unwrap();
    assert!(matches!(events.last(), Some(Event::Node(node)) if matches!(node.kind, TreeKind::Fault { .. })));
    assert_eq!(recording.at(&route).unwrap().fault.as_ref(), Some(&recording.analysis.findings()[0].message));
}

#[test]
fn a_finding_from_a_sweep_has_its_path() {
    let mut options = Options::default();
    options.max_steps = 20_000;
    assert_detour("int f(int x) { if (x) for (;;) {} return 1 / x; }", &options);
}

#[test]
fn a_finding_from_an_unfinished_probe_has_its_path() {
    let mut options = Options::default();
    options.max_steps = 20_000;
    let source = "void f(const int *a, int n) {
        int t[10];
        if (n > 10) { for (int i = 0; i < n && a[i]; i++) t[i] = a[i]; }
        else if (n == 10 && a[9]) for (;;) {}
    }";
    assert_detour(source, &options);
}

#[test]
fn a_finding_from_a_long_input_has_its_path() {
    let source = "void f(const char *s) { char t[2000]; for (int i = 0; s[i]; i++) t[i] = s[i]; }";
    assert_detour(source, &Options::default());
}

#[test]
fn inputs_are_in_words_and_elements_have_their_indices() {
    let source = "#include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            int a[2], *p = malloc(2 * sizeof *p);
            struct { int age; } people[2];
            for (int i = 0; i < 2; i++) {
                if (scanf(\"%d %d\", a + i, &p[i]) != 2) exit(0);
                people[i].age = __VERIFIER_nondet_int();
            }
            return 1 / 0 * 0;
        }";
    let names: Vec<_> = at_first_fault(source).inputs.into_iter().map(|input| input.name).collect();
    assert_eq!(names, ["a[0]", "p[0]", "people[0].age", "a[1]", "p[1]", "people[1].age"]);
    let empty = at_first_fault("#include <string.h>\nint f(const char *s) { return 1 / strlen(s); }");
    assert_eq!(inputs(&empty), ["s = the address of 1 element"]);
}

#[test]
fn variables_are_shown_whole_and_told_apart() {
    let snapshot = at_first_fault(
        "int main(void) {
            int m[2][2] = {{1, 2}, {3, 4}}, *p = &m[1][0], (*row)[2] = m + 1, x = 1;
            union { int i; unsigned char b[2]; } u = {258};
            struct { int k, v; } s = {0, 0};
            int *member = &s.v, many[1000] = {7}, *far = many + 500;
            { int x = 0; return *p / x; }
        }",
    );
    let shown = ["p", "row", "member", "u", "many"].map(|name| cells(variable(&snapshot, name)));
    let many = "[0]=7 [1…499]=0 [500]=0 [501…999]=0";
    assert_eq!(shown, ["=&m[1][0]", "=&m[1]", "=&s.v", ".i=258 .b[0]=2 .b[1]=1", many]);
    let named_x = snapshot.frames[0].variables.iter().filter(|it| it.name == "x");
    assert_eq!(
        Vec::from_iter(named_x.map(|it| (&*it.note, it.is_shadowed))),
        [("line 2", true), ("line 6", false)]
    );
}

#[test]
fn every_call_is_counted() {
    let snapshot =
        at_first_fault("int f(int n) { return n ? f(n - 1) : 1 / n; } int main(void) { return f(50); }");
    assert_eq!(snapshot.frames.len() as u32 + snapshot.earlier_calls, 52);
}

#[test]
fn an_overrun_shows_beside_its_array() {
    let snapshot = at_first_fault("#include <string.h>\nint main(void) { char b[4]; memset(b + 2, 0, 5); }");
    let array = variable(&snapshot, "b");
    assert_eq!(Vec::from_iter(array.cells.iter().map(|cell| cell.is_faulty)), [false, false, true, true]);
    assert!(matches!(&array.layout, Layout::Array(parts) if parts[4] == ("4…6".into(), Layout::Outside)));
}

#[test]
fn the_undo_log_lists_what_it_counts() {
    let snapshot = at_first_fault(
        "int g[2];
        void set(int v) { g[1] = v; }
        int f(int x) {
            int y = 1;
            if (x > 0) { y = 2; set(0); return y / g[1]; }
            return 0;
        }",
    );
    let expected = [
        "y goes back to uninitialised",
        "the fork on line 5",
        "y goes back to 1",
        "v goes back to uninitialised",
        "g[1] goes back to 0",
    ];
    assert_eq!(Vec::from_iter(snapshot.log.iter().map(|entry| entry.text.as_str())), expected);
    assert_eq!(snapshot.log_length, Some(4));
}

#[test]
fn a_path_is_compared_only_with_one_of_its_round() {
    let source = "int f(void) {
        int count = 0;
        for (int i = 0; i < 4; i++) if (__VERIFIER_nondet_int()) count++;
        return 10 / (count + 1);
    }";
    let recording = record(source, Merge::Join);
    assert!(recording.refusals().count() > 3);
    for row in recording.refusals().flat_map(|twins| &twins.rows).filter(|row| row.name == "i") {
        assert_eq!(row.theirs, row.ours);
    }
}

#[test]
fn a_combined_path_counts_only_the_paths_that_some_input_takes() {
    let paths = |tests: [&str; 3]| {
        let tests = tests.map(|test| format!("if ({test}) n++;")).concat();
        let recording =
            record(&format!("int f(int x, int y) {{ int n = 0; {tests} return n; }}"), Merge::Values);
        recording.nodes.last().unwrap().paths.map(|logarithm| 10f64.powf(logarithm).round())
    };
    assert_eq!(paths(["x > 0", "x > 10", "x > 20"]), Some(4.0));
    assert_eq!(paths(["x > 0", "y > 10", "x > 20"]), Some(6.0));
}
