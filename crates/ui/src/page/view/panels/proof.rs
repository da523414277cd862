//! What is proved and what stays open, and for each loop the guesses that led to its invariant.

use pathfold_ui::app::{Felling, Status, fellings};
use pathfold_ui::text::fault_title;
use pathfold_wire::{CutReason, Guess, Invariant, Place, Report};
use yew::prelude::*;

use crate::view::findings::{remedy, whereabouts};
use crate::view::{Ui, hint, prose};

/// Of the checks, and of the loops.
const MOST: usize = 100;
/// More states than this wait behind their round's heading.
const FEW: usize = 8;

pub(super) fn proof(ui: &Ui) -> Html {
    let report = match ui.app.report() {
        _ if ui.app.hides_outcome() => return hint("The proof shows at the end."),
        None if ui.app.analysis.status == Status::Running => {
            return hint("The proof shows when the run ends.");
        }
        None => return hint("This run has no proof."),
        Some(report) => report,
    };
    html! {
        <>
            <>{ for report.invariants.iter().take(MOST).map(|it| summary(ui, it)) }</>
            if report.invariants.is_empty() {
                { no_invariant(ui, report) }
            }
            { checks(ui, report) }
            <>{ for report.invariants.iter().take(MOST).map(|it| history(ui, it)) }</>
        </>
    }
}

fn no_invariant(ui: &Ui, report: &Report) -> Html {
    match ui.app.without_bounds() {
        _ if ui.app.run.is_settled() => hint("No loop needed an invariant."),
        Some(unbounded) => {
            html! { <>{ hint("A run with a bound that you set makes no proof.") }<p>{ remedy(ui, unbounded) }</p></> }
        }
        None if report.findings.is_empty() => hint("No proof was found."),
        None => hint("No proof was found for the rest of the program."),
    }
}

fn summary(ui: &Ui, invariant: &Invariant) -> Html {
    let when = if invariant.after_first_round {
        "After the first round of the loop"
    } else {
        "At the head of the loop"
    };
    html! {
        <div class="invariant">
            { row(ui, "", when, &invariant.place) }
            <code>{ &invariant.invariant }</code>
        </div>
    }
}

fn checks(ui: &Ui, report: &Report) -> Html {
    let open = report.cuts.iter().filter(|cut| cut.reason == CutReason::Unproved);
    let open = open.map(|cut| row(ui, "open", &format!("Open: {}", cut.message), &cut.place));
    let failed = report.findings.iter().map(|it| row(ui, "failed", &fault_title(it.kind), &it.place));
    let proved = report.proved.iter().map(|it| {
        let text = ui
            .app
            .run
            .site_at(&it.place.file, it.place.line, it.place.column)
            .and_then(|site| ui.app.run.graph_node(site));
        let text = text
            .map_or_else(|| "Proved: the assertion".to_owned(), |node| format!("Proved: `{}`", node.label));
        row(ui, "proved", &text, &it.place)
    });
    let rows: Vec<_> = open.chain(failed).chain(proved).take(MOST).collect();
    html! {
        if !rows.is_empty() {
            <div class="checks" role="group" aria-label="Checks">{ for rows }</div>
        }
    }
}

/// A line that leads to its place.
fn row(ui: &Ui, class: &'static str, text: &str, place: &Place) -> Html {
    let (at, place) = (whereabouts(ui, place), place.clone());
    html! {
        <button type="button" class={classes!("placed", class)} onclick={ui.on(move |app| app.select_place(&place))}>
            <span>{ prose(text) }</span>{ " " }<small>{ at }</small>
        </button>
    }
}

fn history(ui: &Ui, invariant: &Invariant) -> Html {
    let content = match ui.app.guesses_for(invariant) {
        None => hint("Retracing the proof…"),
        Some([]) => hint("There are none to show."),
        Some(guesses) => rounds(guesses),
    };
    html! {
        <div class="guesses">
            <h3>{ format!("Guesses for {}", whereabouts(ui, &invariant.place)) }</h3>
            { content }
        </div>
    }
}

fn rounds(guesses: &[Guess]) -> Html {
    let fallen = fellings(guesses);
    let standing: Vec<_> =
        guesses.iter().filter(|it| it.fell_in.is_none()).map(|it| it.text.as_str()).collect();
    let round = |fellings: &[Felling]| {
        let title = match fellings[0].round {
            0 => "Fell on entry".to_owned(),
            round => format!("Fell in round {round}"),
        };
        let count = fellings.iter().map(|it| it.guesses.len()).sum();
        group(&title, count, fallen.len() <= FEW, fellings.iter().map(felling).collect())
    };
    html! {
        <>
            <>{ for fallen.chunk_by(|a, b| a.round == b.round).map(round) }</>
            if !standing.is_empty() {
                { group("Stood", standing.len(), fallen.len() <= FEW, chips("standing", &standing)) }
            }
        </>
    }
}

fn group(title: &str, count: usize, open: bool, content: Html) -> Html {
    html! { <details {open}><summary>{ title }{ " " }<small>{ format!("· {count} guess{}", if count == 1 { "" } else { "es" }) }</small></summary>{ content }</details> }
}

fn felling(felling: &Felling) -> Html {
    let Felling { round, before, after, guesses } = felling;
    let state = match (*round, *before, *after) {
        (_, "", "") => "The solver could not confirm it.".to_owned(),
        (0, state, _) | (_, state, "") | (_, "", state) => format!("at `{state}`"),
        _ => format!("`{before}` → `{after}`"),
    };
    html! { <div class="felling">{ chips("fallen", guesses) }<p>{ prose(&state) }</p></div> }
}

fn chips(class: &'static str, guesses: &[&str]) -> Html {
    html! { <ul {class}>{ for guesses.iter().map(|&it| html! { <li><code>{ it }</code></li> }) }</ul> }
}
