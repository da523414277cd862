use pathfold::Merge;
use pathfold_ui::app::{Alarm, Panel};
use pathfold_wire::{TreeKind, Witness};

use super::{Page, for_each_run, link_to};

#[test]
fn the_input_of_a_path_lights_a_whole_path() {
    const SAMPLES: usize = 6;
    for_each_run([Merge::None, Merge::Values], |run, analysis| {
        let ends = run.tree.iter().filter_map(|node| match &node.kind {
            TreeKind::End { witness, .. } => Some(witness),
            _ => None,
        });
        let is_lost = |witness: &&Witness| !run.route(&witness.entry, &analysis.try_input(witness)).is_whole;
        ends.take(SAMPLES).find(is_lost).map(|witness| format!("{witness:?}"))
    });
}

fn trying(source: &str, merge: Merge) -> Page {
    let mut page = Page::open(&link_to(source, merge));
    page.app.show_panel(Panel::Input);
    page.settle();
    page
}

/// The labels of the sides that are lit, from the root down.
fn lit_sides(page: &Page) -> Vec<&str> {
    let route = page.app.route().expect("the input is tried");
    assert!(route.is_whole);
    let mut spots: Vec<_> = route.sides.iter().collect();
    spots.sort_by_key(|spot| spot.node);
    spots.into_iter().filter_map(|&spot| Some(&*page.app.run.tree.side(spot)?.label)).collect()
}

fn typed(page: &Page) -> Vec<String> {
    let attempt = &page.app.inspector.attempt;
    attempt
        .fields()
        .map(|index| &attempt.asked()[index])
        .map(|it| format!("{} = {}", it.name, it.value))
        .collect()
}

#[test]
fn standard_input_takes_the_outcomes_that_it_meets_even_if_the_program_ignores_them() {
    let cases: [(&str, &str, &[&str]); 7] = [
        (r#"scanf("%d", &n);"#, "42", &["a number", "true"]),
        (r#"scanf("%d", &n);"#, "x", &["no match"]),
        (r#"scanf("%d", &n);"#, " \n", &["end of input"]),
        (r#"scanf("%3s", s);"#, "ab", &["a word", "shorter than the width"]),
        ("read(0, s, 3);", "abc", &["all the bytes"]),
        ("read(0, s, 3);", "a", &["some bytes, then the end"]),
        ("fgets(s, 4, stdin);", "a", &["a last line without newline"]),
    ];
    for (call, stdin, sides) in cases {
        let head = "#include <stdio.h>\n#include <unistd.h>\nint main(void) { int n = 0; char s[4];";
        let mut page = trying(&format!("{head} {call} if (n > 5) return 1; return 0; }}"), Merge::None);
        page.app.type_stdin(stdin.to_owned());
        page.settle();
        let mut lit = lit_sides(&page);
        lit.retain(|&side| side != "is not short");
        assert_eq!(lit, sides, "{call} on {stdin:?}");
    }
}

#[test]
fn typed_values_follow_their_names_through_edits_modes_and_links() {
    let program = |parameters| {
        format!("// A comment that stays as it is.\nint f({parameters}) {{ if (b > 9) return 1; return 0; }}")
    };
    let mut page = trying(&program("int a, int b"), Merge::None);
    page.app.type_input(0, "INT_MIN".into());
    page.app.type_input(1, r"'\n'".into());
    page.app.set_merge(Merge::Exit);
    page.settle();
    assert_eq!(lit_sides(&page), ["true"]);

    page.app.edit(0, program("int b, int c, char a"), false);
    page.app.ring(Alarm::Analyse);
    page.settle();
    let mut page = Page::open(&page.app.link());
    assert_eq!(typed(&page), [r"b = '\n'", "c = 0", "a = INT_MIN"]);
    assert!(page.app.inspector.attempt.complaint(2).is_some_and(|why| why.contains("-128 to 127")));
    assert!(page.app.route().is_none());
    page.app.type_input(2, "1".into());
    page.settle();
    assert_eq!(lit_sides(&page), ["true"]);
}

#[test]
fn a_string_is_one_field() {
    for length in ["strlen(s)", "strnlen(s, 9)"] {
        let source = format!(
            "#include <string.h>\nint f(const char *s, int p) {{ if ({length} == 3 && s[2] == 'c' && p == 7) return 1; return 0; }}"
        );
        let mut page = trying(&source, Merge::None);
        assert_eq!(typed(&page), ["p = 7", r#"s = "aac""#]);
        for (text, sides) in
            [(r#""\txc""#, &["true"; 3][..]), (r#""a""#, &["false"]), (r#""abc""#, &["true"; 3])]
        {
            page.app.type_input(1, text[..2].into());
            page.settle();
            page.app.type_input(1, text.into());
            page.settle();
            assert_eq!(
                (&*lit_sides(&page), page.app.inspector.attempt.complaint(1)),
                (sides, None),
                "{:?}",
                typed(&page)
            );
        }
    }
}

#[test]
fn a_value_that_the_run_cannot_take_is_named() {
    let mut page = trying("#include <stdlib.h>\nint main(void) { return rand() > 3; }", Merge::None);
    page.app.type_input(0, "-1".into());
    page.settle();
    assert!(page.app.inspector.attempt.complaint(0).is_some_and(|why| why.contains("2147483647")));
}
