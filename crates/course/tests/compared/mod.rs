//! Comparisons as the page makes them, and what an exercise lets a student see.

use pathfold::{File, Ignore, Inspection, Likeness, Merge, Options, Pair, Progress, Request, Z3};
use pathfold_course::gallery;
use pathfold_wire::{Decision, Event, Pairing, Position, TreeKind, Witness};

pub(crate) fn finished(request: &Request) -> Pair {
    let pair = Pair::new(request, request.pairing.as_ref().unwrap(), Z3::from_environment());
    let mut pair = pair.unwrap_or_else(|errors| panic!("{}: {errors:?}", request.files[0].name));
    while pair.advance(100_000) != Progress::Done {}
    pair
}

pub(crate) fn summary(request: &Request) -> String {
    let pair = finished(request);
    assert_eq!(pair.warnings(), []);
    pair.result().verdict.to_string()
}

#[test]
fn each_exercise_of_the_gallery_can_be_solved() {
    for experiment in gallery().experiments() {
        let mut request = experiment.request.clone();
        let Some(exercise) = request.pairing.as_ref().filter(|it| it.is_exercise()) else { continue };
        request.files[0].text = exercise.reference[0].text.clone();
        assert_eq!(finished(&request).result().verdict, Likeness::Same, "{}", experiment.label);
    }
}

const REFERENCE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
int secret_total = 7654321;
int secret_step(int secret_n) { return secret_n % 5 == 3 ? 1 : 60 / secret_n; }
int main(void) {
    int secret_a, secret_b, *secret_block = malloc(sizeof(int));
    *secret_block = secret_total;
    scanf("%d %d", &secret_a, &secret_b);
    if (secret_a > 7654321) secret_a = 0;
    for (int secret_i = 0; secret_i < secret_b; secret_i++) secret_total++;
    printf("%d\n", secret_step(secret_a));
}"#;

const ATTEMPT: &str = r#"
#include <stdio.h>
int total;
int main(void) {
    int a, b, list[2];
    scanf("%d %d", &a, &b);
    total = a / 2;
    if (a < 0) list[b] = a;
    printf("%d\n", a > 9 ? 60 / a : total);
}"#;

fn exercise(reference: &str, is_hidden: bool, merge: Merge) -> Request {
    let mut request = Request::new(vec![File::new("own.c", ATTEMPT)], Options::default());
    let start = if is_hidden { request.files.clone() } else { Vec::new() };
    request.pairing = Some(Box::new(Pairing {
        reference: vec![File::new("secret.c", reference)],
        start,
        ..Pairing::default()
    }));
    request.options.merge = merge;
    request
}

/// All that the page could be told: the tree, the state at each of its nodes, and each step of the difference.
fn all_told(request: &Request) -> String {
    let mut pair = finished(request);
    let (result, events) = (pair.result(), pair.take_events());
    let mut input = Witness::default();
    input.stdin.clone_from(&result.difference.stdin);
    let (route, steps) = pair.follow(&input).unwrap();
    let mut told = format!(
        "{:?}",
        (pair.outline(), &result, &events, &route, steps, pair.try_input(&Witness::default()))
    );
    let mut positions = Vec::<Position>::new();
    let last_tree = events.rsplit(|event| *event == Event::Restart).next().unwrap();
    for event in last_tree {
        let Event::Node(node) = event else { continue };
        let above = node.parent.map(|parent| positions[parent as usize].decisions.clone());
        let decisions: Vec<Decision> = above.into_iter().flatten().chain(node.decision).collect();
        positions.push(Position {
            decisions,
            steps: node.steps,
            names_variations: true,
            ..Position::default()
        });
        assert!(!matches!(
            node.kind,
            TreeKind::End { .. } | TreeKind::Fault { .. } | TreeKind::MergePoint { .. }
        ));
    }
    positions.truncate(60);
    positions.extend((1..=route.steps).map(|steps| Position { steps, ..route.clone() }));
    for position in positions {
        let Inspection::Found(snapshot) = pair.inspect(&position) else { panic!("{position:?}") };
        told += &format!("{snapshot:?}");
    }
    told
}

#[test]
fn an_exercise_tells_nothing_of_its_reference() {
    let shown = all_told(&exercise(REFERENCE, false, Merge::None));
    assert!(["secret_a", "secret_total", "secret_step", "7654321"].iter().all(|word| shown.contains(word)));
    for merge in [Merge::None, Merge::Values] {
        let told = all_told(&exercise(REFERENCE, true, merge));
        for word in ["secret", "7654321", "% 5"] {
            let around = told
                .find(word)
                .map(|at| &told[told.floor_char_boundary(at.saturating_sub(300))..at + word.len()]);
            assert_eq!(around, None);
        }
        assert!(told.contains(r#"name: "total""#) && told.contains("a > 9"));
    }
}

#[test]
fn the_first_difference_is_marked_past_what_is_ignored() {
    let program = |name, call| File::new(name, format!("#include <stdio.h>\nint main(void) {{ {call}; }}"));
    let mut request =
        Request::new(vec![program("a.c", r#"printf("SUM  = %d %d", 7, 125)"#)], Options::default());
    let reference = vec![program("r.c", r#"printf("sum=%d %d", 7, 135)"#)];
    for (ignore, expected) in [(vec![], (0, 0)), (vec![Ignore::Case], (3, 3)), (vec![Ignore::Text], (7, 10))]
    {
        request.pairing =
            Some(Box::new(Pairing { reference: reference.clone(), ignore, ..Pairing::default() }));
        assert_eq!(finished(&request).result().difference.parts_at, Some(expected));
    }
}

#[test]
fn an_exercise_hides_the_errors_of_its_reference() {
    for reference in ["int main(void) { return secret; }", "int secret(int);"] {
        let request = exercise(reference, true, Merge::None);
        let errors =
            Pair::new(&request, request.pairing.as_ref().unwrap(), Z3::from_environment()).err().unwrap();
        let told = format!("{errors:?}");
        assert!(told.contains("this exercise is broken") && !told.contains("secret"), "{told}");
    }
}
