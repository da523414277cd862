//! A static analyzer's reports, each with its verdict, and for the selected one the evidence.

use std::rc::Rc;

use pathfold_ui::app::{App, Field, TRIAGE_FIELDS, in_page_words};
use pathfold_ui::text::{self, capitalized, counted};
use pathfold_wire::protocol::Listing;
use pathfold_wire::{Alarm, Conflict, Remark, Triaged};
use yew::prelude::*;

use crate::view::findings::whereabouts;
use crate::view::{Ui, button, exports, hint, prose};

pub(super) fn reports(ui: &Ui) -> Html {
    let list = match &ui.app.reports.listing {
        None => Html::default(),
        Some(Err(why)) => html! { <p class="ending faulty">{ prose(why) }</p> },
        Some(Ok(listing)) if listing.alarms.is_empty() => {
            html! { <p>{ "There are no reports about this program." }</p> }
        }
        Some(Ok(listing)) => list(ui, listing),
    };
    html! { <>{ list }{ origin(ui) }{ options(ui) }</> }
}

fn options(ui: &Ui) -> Html {
    let control = |it: &'static Field| {
        super::options::control(ui, it, it.get(&ui.app.reports.options), App::set_triage_option)
    };
    html! {
        <details class="triage-options">
            <summary>{ "How reports are judged" }</summary>
            <div class="fields">{ for TRIAGE_FIELDS.iter().map(control) }</div>
        </details>
    }
}

fn list(ui: &Ui, listing: &Listing) -> Html {
    let is_current = ui.app.are_reports_current();
    let row = |(index, alarm)| report(ui, index, alarm, !is_current || listing.stale.contains(&index));
    html! {
        <>
            <ul class="reports">{ for (0..).zip(&listing.alarms).map(row) }</ul>
            { (listing.omitted > 0).then(|| hint(&format!("And {}.", counted(listing.omitted as u64, "more report")))) }
            if is_current && ui.app.is_current() {
                { exports::row("Verdicts", &[("SARIF", ui.on(|app| app.save_verdicts(true))), ("JSON", ui.on(|app| app.save_verdicts(false)))]) }
            }
        </>
    }
}

fn origin(ui: &Ui) -> Html {
    let names: Vec<_> = ui.app.reports.sarif.iter().map(|file| file.name.as_str()).collect();
    if names.is_empty() {
        return hint(
            "A value-flow analysis makes these reports, blind to conditions; following paths judges them. Drop a SARIF file to judge another tool’s.",
        );
    }
    let forget = ui.on(|app| app.open_reports(app.document.request.clone(), Vec::new()));
    let edits = if ui.app.reports.analysed.is_empty() {
        ""
    } else {
        "They follow your edits, and go stale when their own line changes. "
    };
    html! { <p class="hint">{ format!("From {}. {edits}", names.join(", ")) }{ button("link", "Use the built-in reporter", forget) }</p> }
}

fn report(ui: &Ui, index: u32, alarm: &Alarm, is_stale: bool) -> Html {
    let (triaged, is_selected) =
        (ui.app.reports.verdicts.get(index as usize), ui.app.reports.selected == Some(index));
    let verdict =
        if is_stale { "stale" } else { triaged.map_or("waiting", |triaged| triaged.verdict.name()) };
    html! {
        <li>
            <button type="button" class="report" aria-expanded={is_selected.to_string()} onclick={ui.on(move |app| app.select_report(index))}>
                <span class={classes!("judgement", verdict)}>{ verdict }</span>{ " " }
                <strong>{ capitalized(&alarm.kind.replace('-', " ")) }</strong>{ " " }
                <span class="message">{ prose(&alarm.message) }</span>{ " " }
                <small>{ whereabouts(ui, &alarm.place) }</small>
            </button>
            { triaged.filter(|_| is_selected && ui.app.are_reports_current()).map(|it| evidence(ui, it)) }
        </li>
    }
}

fn evidence(ui: &Ui, triaged: &Triaged) -> Html {
    let inputs = triaged.witness.as_ref().map(text::inputs).filter(|inputs| !inputs.is_empty());
    html! {
        <div class="evidence">
            <p>{ prose(&text::sentence(&capitalized(&in_page_words(&triaged.reason)))) }</p>
            if let Some(inputs) = inputs {
                <p class="witness"><code>{ text::shortened(&inputs, 300) }</code></p>
            }
            { steps(ui, "The trace", &triaged.trace) }
            { steps(ui, "It takes for granted", &triaged.approximations) }
            <>{ for triaged.conflicts.iter().map(|it| conflict(ui, it)) }</>
            { (!triaged.skipped.is_empty()).then(|| hint(&format!("Skipped calls: `{}`", triaged.skipped.join("`, `")))) }
        </div>
    }
}

fn conflict(ui: &Ui, conflict: &Conflict) -> Html {
    let remarks: Vec<_> = conflict.conditions.iter().chain([&conflict.outcome]).cloned().collect();
    html! { <div class="conflicting">{ steps(ui, "A path that misses the fault", &remarks) }</div> }
}

fn steps(ui: &Ui, title: &str, remarks: &[Remark]) -> Html {
    let trace: Rc<[Remark]> = remarks.into();
    let step = |(index, remark): (usize, &Remark)| {
        let trace = trace.clone();
        html! {
            <li>
                <button type="button" onclick={ui.on(move |app| app.select_step(&trace, index))}>
                    <span>{ prose(&remark.message) }</span><small>{ whereabouts(ui, &remark.place) }</small>
                </button>
            </li>
        }
    };
    html! { if !remarks.is_empty() { <h3>{ title }</h3><ol class="steps">{ for remarks.iter().enumerate().take(300).map(step) }</ol> } }
}
