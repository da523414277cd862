use pathfold_wire::Report;

use super::*;
use crate::picture::{Disclosure, Face, Ink, Mark, Point, Scene, Viewpoint};
use crate::run::Run;
use crate::script::{self, Script};

fn finished(script: Script) -> Run {
    let mut run = script.run();
    run.report = Some(Report::default());
    run
}

fn listed(run: &Run) -> Vec<String> {
    paths(run).iter().map(|row| format!("{}: {} if {}", row.path, row.outcome, row.condition)).collect()
}

/// The row of a table whose three texts are all this one.
fn written(format: TableFormat, text: &str) -> String {
    let row = Row { path: "1".into(), outcome: text.into(), condition: text.into(), inputs: String::new() };
    format
        .write(&[row])
        .lines()
        .find(|line| line.trim_start_matches("| ").starts_with('1'))
        .unwrap()
        .to_owned()
}

#[test]
fn the_table_lists_each_leaf_with_its_condition() {
    let expected = [
        "1: main returns 0 if x > 0 && x > 0",
        "2: merged into path 1 if x > 0 && x <= 0",
        "3: merged into path 1 if x <= 0",
    ];
    assert_eq!(listed(&finished(Script::calls(2, true))), expected);
}

#[test]
fn a_path_that_passes_a_possible_fault_assumes_that_it_did_not_happen() {
    let expected = ["1: division by zero on line 0 if y == 0", "2: main returns 0 if !(y == 0) && x > 0"];
    assert_eq!(listed(&finished(Script::region())), expected);
}

#[test]
fn the_table_of_an_unfinished_run_says_so() {
    assert_eq!(paths(&Script::calls(1, false).run())[2].outcome, "further paths are not listed");
}

#[test]
fn csv_holds_no_formula() {
    for (text, cell) in [
        ("-x > 0", r#""'-x > 0""#),
        ("\t=1+1", r#""' =1+1""#),
        ("@a;+b", r#""'@a;'+b""#),
        ("s = \"a,b\"\n", r#""s = ""a,b"" ""#),
    ] {
        assert_eq!(written(TableFormat::Csv, text), format!("1,{cell},{cell},"));
    }
}

#[test]
fn markdown_holds_no_markup() {
    assert_eq!(written(TableFormat::Markdown, "a || <b>"), r"| 1 | a \|\| \<b\> | `a \|\| <b>` |  |");
    assert_eq!(written(TableFormat::Markdown, r"`\|"), r"| 1 | \`\\\| | \`\\\| |  |");
}

#[test]
fn latex_holds_no_command() {
    let cell = r"\textbackslash{}input\{a\_b\} \% \&\& \textasciicircum{} \textbackslash{}U000000e9";
    assert_eq!(
        written(TableFormat::Latex, r"\input{a_b} % && ^ é"),
        format!(r"1 & {cell} & \texttt{{{cell}}} &  \\")
    );
}

#[test]
fn latex_sets_the_number_of_an_input_as_a_subscript() {
    assert!(written(TableFormat::Latex, "coin₂").contains(r"\texttt{coin\textsubscript{2}}"));
}

#[test]
fn svg_holds_no_markup() {
    let text = "</text><script>&\u{1b}".to_owned();
    let mark =
        Mark::Text { text, at: Point::default(), size: 13.0, face: Face::Code, ink: Ink::Text, alpha: 1.0 };
    let svg =
        Drawing { marks: vec![mark], size: Point::new(9.5, 9.0) }.svg(&vec!["red".into(); Ink::ALL.len()]);
    assert!(svg.contains(">&lt;/text&gt;&lt;script&gt;&amp;\u{fffd}</text>"), "{svg}");
}

#[test]
fn dot_has_every_edge_and_quotes_its_labels() {
    let mut graph = script::outline().functions.remove(0);
    graph.nodes[1].label = r#"f("\N&lt;")"#.into();
    let dot = graph_as_dot(&graph);
    assert!(dot.contains(r#"n1 [label="f(\"\\N&amp;lt;\")", shape=hexagon]"#), "{dot}");
    assert_eq!(dot.matches("->").count(), 5);

    let run = Script::calls(3, true).run();
    let dot =
        tree_as_dot(&run, &Scene::new(&run, &Viewpoint { nodes: run.tree.len(), ..Viewpoint::default() }));
    assert_eq!([r#"label="x <= 0""#, "constraint=false"].map(|it| dot.matches(it).count()), [3, 3]);
}

#[test]
fn a_large_dot_names_each_twin_in_place_of_an_arrow() {
    let run = Script::calls(100, true).run();
    let disclosure = Disclosure { is_whole: Some(true), ..Disclosure::default() };
    let scene = Scene::new(&run, &Viewpoint { nodes: run.tree.len(), disclosure, ..Viewpoint::default() });
    let dot = tree_as_dot(&run, &scene);
    assert_eq!(["merged into n", "[label=n", "constraint"].map(|it| dot.matches(it).count()), [100, 100, 0]);
}

#[test]
fn a_large_latex_table_can_break_between_pages_and_within_words() {
    let row = |_| Row { condition: "x > 0 && ".repeat(500), inputs: "a".repeat(30), ..Row::default() };
    let latex = TableFormat::Latex.write(&[1, 2, 3].map(row));
    assert_eq!(
        [r"\begin{tabular}", r"\end{tabular}", r"a\allowbreak{}a"].map(|it| latex.matches(it).count()),
        [3, 3, 6]
    );
    assert!(latex.matches("x ").count() < 300);
}
