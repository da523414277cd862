use pathfold_wire::{Options, Request};

use super::*;
use crate::app::Environment;

const MODEL: &str = "int twice(int x) { return x + x; } // the reference's own text";

fn open(stored: &[(String, String)], link: &str) -> App {
    App::start(Environment::default(), stored, link)
}

fn stored(app: &mut App) -> Vec<(String, String)> {
    let item = |effect| if let Effect::Store(key, Some(value)) = effect { Some((key, value)) } else { None };
    let latest: std::collections::BTreeMap<_, _> = app.settle().into_iter().filter_map(item).collect();
    latest.into_iter().collect()
}

fn lecturer() -> App {
    let request = Request::new(vec![File::new(REFERENCE, MODEL)], Options::default());
    let mut app = open(&[], &permalink::encode(&request, &View::default()));
    app.add_reference();
    app.edit(0, "int twice(int x) {}".into(), true);
    app.compare_function("twice");
    app.toggle_ignore(Ignore::Case);
    app.type_task("Double <b>it</b>.".into());
    app.type_preconditions(" x > 0 \n\nx < 9".into());
    app
}

#[test]
fn one_link_holds_an_exercise_and_shows_no_reference() {
    let lecturer = lecturer();
    assert_eq!(lecturer.shown_reference(), Some(&File::new("reference-reference.c", MODEL)));
    let mut student = open(&[], &lecturer.exercise_link());
    let (exercise, options) = (student.exercise().unwrap(), &student.document.request.options);
    assert_eq!((&*exercise.task, &exercise.ignore[..]), ("Double <b>it</b>.", &[Ignore::Case][..]));
    assert_eq!((options.entry.as_deref(), options.assume.join(";")), (Some("twice"), "x > 0;x < 9".into()));
    assert_eq!((student.shown_reference(), student.is_attempted()), (None, false));
    student.panels = Panel::ALL.into();
    student.settle();
    assert_eq!(student.panels, [Panel::State, Panel::Input, Panel::Outline]);
}

#[test]
fn nothing_that_a_student_pastes_or_drops_changes_the_exercise() {
    let mut student = open(&[], &lecturer().exercise_link());
    let set = student.document.request.clone();
    student.edit(0, "long another_program_altogether;".into(), true);
    student.edit(0, "short a_third;".into(), true);
    student.add_files(vec![File::new("reference-reference.c", "int mine;")]);
    let request = &student.document.request;
    assert_eq!(
        (&request.options, &request.files[..]),
        (&set.options, &[File::new("reference-reference.c", "int mine;")][..])
    );
    let reference = &student.exercise().unwrap().reference[0];
    assert_eq!((&*reference.text, reference.name == request.files[0].name), (MODEL, false));
}

#[test]
fn an_attempt_outlives_starting_again_and_is_offered_by_the_link() {
    let link = lecturer().exercise_link();
    let mut student = open(&[], &link);
    student.edit(0, "int twice(int x) { 1 }".into(), false);
    assert!(open(&[], &student.link()).is_attempted());
    student.start_again();
    assert!(!student.is_attempted());
    student.edit(0, "int twice(int x) { 2 }".into(), false);
    let mut student = open(&stored(&mut student), &link);
    assert_eq!(student.drafts.list.len(), 2);
    student.open_draft(student.earlier_attempt().unwrap().id);
    assert!(student.is_attempted() && student.earlier_attempt().is_none());
    assert_eq!(student.drafts.list[0].gist(), "Double <b>it</b>.");
}

#[test]
fn a_reference_keeps_its_draft_when_it_is_replaced_or_closed() {
    let mut app = lecturer();
    app.edit_reference("int thrice(int x);".into(), true);
    app.close_reference();
    app.edit(0, "int twice(int x) { }".into(), false);
    let reference = |draft: &Draft| draft.request.pairing.as_ref().map(|it| it.reference[0].text.clone());
    let references: Vec<_> = app.drafts.list.iter().map(reference).collect();
    assert_eq!(references, [None, Some("int thrice(int x);".into()), Some(MODEL.into())]);
}
