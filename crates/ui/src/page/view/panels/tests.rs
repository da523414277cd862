//! The suite of tests: what it covers, what it misses, and each test.

use pathfold_ui::app::{App, Status, Testing};
use pathfold_ui::text::{self, counted, fault_name, shortened};
use pathfold_wire::{Place, Reach, Suite, Tally, Witness};
use yew::prelude::*;

use crate::view::findings::whereabouts;
use crate::view::{Ui, button, hint, prose};

/// Of each list.
const MOST: usize = 200;

pub(super) fn tests(ui: &Ui) -> Html {
    let (app, status) = (ui.app, ui.app.analysis.status);
    match app.suite() {
        Some(suite) => view(ui, suite),
        None if status == Status::Rejected => hint("There is nothing to test until the program compiles."),
        None if app.run.value_flow.is_some() => {
            hint("A report’s search has no tests. Deselect the report first.")
        }
        None if app.hides_outcome() => hint("The tests show at the end."),
        None if status == Status::Running => hint("The tests follow when the run ends."),
        None if app.analysis.testing == Testing::Awaited => {
            html! { <p class="hint" role="status">{ "Looking for tests…" }</p> }
        }
        None => hint("This run has no tests. Run the program again."),
    }
}

fn view(ui: &Ui, Suite { tests, coverage, .. }: &Suite) -> Html {
    let gaps =
        [(Reach::NotReached, "Not reached"), (Reach::Unreachable, "Unreachable")].map(|(status, title)| {
            let gaps = coverage.gaps(status);
            html! {
                if !gaps.is_empty() {
                    <h3>{ title }</h3>
                    <div class={classes!("gaps", status.name())} role="group" aria-label={title}>
                        { for gaps.iter().take(MOST).map(|(place, words)| gap(ui, place, words)) }
                    </div>
                }
            }
        });
    let is_mixed = tests.iter().any(|it| it.entry != tests[0].entry);
    html! {
        <div class="suite">
            <div>
                <div class="tallies">{ tally("Branches", coverage.branches) }{ tally("Lines", coverage.lines) }</div>
                <>{ for gaps }</>
                <>{ for coverage.remarks().iter().map(|it| hint(it)) }</>
            </div>
            <div>
                <div class="download">
                    <h3>{ counted(tests.len() as u64, "test") }</h3>
                    { button("outlined", "Download the suite", ui.on(App::save_suite)) }
                </div>
                <ol class="tests">{ for (1..).zip(tests).take(MOST).map(|(number, it)| test(ui, number, it, is_mixed)) }</ol>
                { (tests.len() > MOST).then(|| hint("The download has the rest.")) }
            </div>
        </div>
    }
}

fn tally(title: &'static str, Tally { reached, unreachable, not_reached, .. }: Tally) -> Html {
    let all = (reached + not_reached + unreachable).max(1);
    let bar = |class: &'static str, count: u32| {
        html! { <rect {class} width={format!("{}%", (count * 100).div_ceil(all))} height="100%" rx="3" /> }
    };
    html! {
        <p>
            <span>{ title }</span>{ " " }
            <strong>{ format!("{reached} of {}", reached + not_reached) }</strong>{ " " }
            <small>{ (unreachable > 0).then(|| format!("and {unreachable} unreachable")) }</small>
            <svg aria-hidden="true">{ bar("unreachable", all) }{ bar("not-reached", reached + not_reached) }{ bar("reached", reached) }</svg>
        </p>
    }
}

fn gap(ui: &Ui, place: &Place, words: &str) -> Html {
    let (at, place) = (whereabouts(ui, place), place.clone());
    html! {
        <button type="button" class="placed" onclick={ui.on(move |app| app.select_place(&place))}>
            <span>{ prose(words) }</span>{ " " }<small>{ at }</small>
        </button>
    }
}

fn test(ui: &Ui, number: usize, test: &Witness, is_mixed: bool) -> Html {
    let expected = test.expected.as_deref().cloned().unwrap_or_default();
    let inputs = text::inputs(test);
    let is_plain = !is_mixed && !inputs.is_empty() && test.entry != Witness::SEQUENCE;
    let inputs = if is_plain { inputs } else { test.in_a_line() };
    let printed =
        format!("prints `\"{}\"`", shortened(&test.output.as_bytes().escape_ascii().to_string(), 60));
    let result = match &expected.fault {
        Some(fault) => format!("{} on line {}", fault_name(fault.kind), fault.place.line),
        None if test.output.is_empty() => expected.in_words(),
        None if expected.status == Some(0) => printed,
        None => format!("{printed}, {}", expected.in_words()),
    };
    let input = test.clone();
    html! {
        <li>
            <button type="button" class="placed" title="Light up its path" onclick={ui.on(move |app| app.try_witness(&input))}>
                <small>{ number }</small>{ " " }
                <code>{ shortened(&inputs, 120) }</code>{ " " }
                <span class={classes!(expected.fault.is_some().then_some("faulty"))}>{ prose(&result) }</span>
            </button>
        </li>
    }
}
