//! Under the editor: errors, findings, cuts, and what the verdict takes for granted.

use pathfold_ui::app::{Panel, Remedy, cut_title, in_page_words};
use pathfold_ui::text::{self, capitalized, counted, fault_title};
use pathfold_wire::{Cut, CutReason, Diagnostic, Finding, Place, Remark, Report, Severity};
use yew::prelude::*;

use super::{Ui, button, hint, prose};

/// Of each sort. A file of noise can have thousands of errors.
const MOST: usize = 100;

pub(super) fn list(ui: &Ui) -> Html {
    let (app, report) = (ui.app, ui.app.report().filter(|_| !ui.app.hides_outcome()));
    let shows_findings = app.is_current() && app.run.value_flow.is_none() && !app.hides_outcome();
    let findings = if shows_findings { app.run.findings.as_slice() } else { &[] };
    let (errors, warnings): (Vec<_>, Vec<_>) =
        app.analysis.diagnostics.iter().partition(|it| it.severity == Severity::Error);
    let rows = errors.into_iter().take(MOST).map(|it| diagnostic(ui, it));
    let rows = rows.chain(findings.iter().enumerate().map(|(index, it)| finding(ui, index, it)));
    let rows = rows.chain(report.iter().flat_map(|report| &report.cuts).take(MOST).map(|it| cut(ui, it)));
    let rows = rows.chain(report.and_then(|report| proof(ui, report)));
    let rows = rows.chain(warnings.into_iter().take(MOST).map(|it| diagnostic(ui, it)));
    html! {
        <div class="results">
            if let Some(stronger) = app.stronger_merging() {
                <div class="finding advice"><p>{ "There are many paths. Stronger merging may finish." }</p>{ remedy(ui, stronger) }</div>
            }
            <ul class="findings" aria-label="Findings">{ for rows }</ul>
            { report.map(small_print) }
        </div>
    }
}

fn finding(ui: &Ui, index: usize, finding: &Finding) -> Html {
    let is_selected = ui.app.selected_finding() == Some(index);
    let (inputs, witness) = (text::inputs(&finding.witness), finding.witness.clone());
    let title = fault_title(finding.kind);
    html! {
        <li class={classes!("finding", "error", is_selected.then_some("selected"))}>
            { heading(ui, &title, &finding.place, ui.on(move |app| app.select_finding(index))) }
            <p>{ prose(&finding.message) }</p>
            if !inputs.is_empty() {
                <p class="witness">
                    <code>{ text::shortened(&inputs, 300) }</code>
                    { button("link", "Try it", ui.on(move |app| app.try_witness(&witness))) }
                </p>
            }
            if is_selected {
                <>{ for finding.related.iter().chain(&finding.callers).map(|it| remark(ui, it)) }</>
                <p>{ button("link", "Save a reproducer", ui.on(move |app| app.save_reproducer(index))) }</p>
            }
        </li>
    }
}

fn diagnostic(ui: &Ui, diagnostic: &Diagnostic) -> Html {
    let (severity, place) = (diagnostic.severity.name(), diagnostic.place.clone());
    let entry = ui.app.default_entry().filter(|_| place.line == 0 && diagnostic.severity == Severity::Error);
    let go = ui.on(move |app| app.go_to(&place));
    html! {
        <li class={classes!("finding", severity)}>
            { heading(ui, &capitalized(severity), &diagnostic.place, go.clone()) }
            <p onclick={go}>{ prose(&in_page_words(&diagnostic.message)) }</p>
            <>{ for diagnostic.notes.iter().map(|it| remark(ui, it)) }</>
            if let Some(fix) = diagnostic.fix.clone() {
                { button("primary", &capitalized(&fix.title), ui.on(move |app| app.mend(&fix))) }
            }
            { entry.map(|it| remedy(ui, it)) }
        </li>
    }
}

fn cut(ui: &Ui, cut: &Cut) -> Html {
    let (is_open, place) = (cut.reason == CutReason::Unproved, cut.place.clone());
    let title = match cut.kind {
        Some(kind) if is_open => format!("Not ruled out: {}", text::fault_name(kind)),
        _ => format!("Not explored: {}", cut_title(cut.reason)),
    };
    let unbounded = ui.app.without_bounds().filter(|_| cut.reason == CutReason::LoopBound);
    html! {
        <li class="finding warning">
            { heading(ui, &title, &cut.place, ui.on(move |app| app.select_place(&place))) }
            <p>{ prose(&in_page_words(&cut.message)) }</p>
            { ui.app.remedy_for(cut).map(|it| remedy(ui, it)) }
            { unbounded.map(|it| remedy(ui, it)) }
            // No option decides such a check. An invariant that the user states may, so they need to see the known one.
            if is_open && !ui.app.panels.contains(&Panel::Proof) {
                { button("outlined remedy", "Show what is proved", ui.on(|app| app.show_panel(Panel::Proof))) }
            }
        </li>
    }
}

fn proof(ui: &Ui, report: &Report) -> Option<Html> {
    let title = match report.invariants.len() {
        0 => return None,
        count => format!("{} folded by a proof", counted(count as u64, "loop")),
    };
    let heading = heading(ui, &title, &Place::default(), ui.on(|app| app.toggle_panel(Panel::Proof)));
    Some(html! { <li class="finding proof">{ heading }</li> })
}

pub(super) fn remedy(ui: &Ui, Remedy { title, options }: Remedy) -> Html {
    button("outlined remedy", &title, ui.on(move |app| app.set_options(options.clone())))
}

fn heading(ui: &Ui, title: &str, place: &Place, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="heading" {onclick}><strong>{ title }</strong>{ " " }<span>{ whereabouts(ui, place) }</span></button> }
}

fn remark(ui: &Ui, remark: &Remark) -> Html {
    let place = remark.place.clone();
    html! {
        <p class="remark">
            { prose(&remark.message) }
            if place.line > 0 {
                { button("link", &whereabouts(ui, &remark.place), ui.on(move |app| if app.is_current() { app.select_place(&place) } else { app.go_to(&place) })) }
            }
        </p>
    }
}

pub(super) fn whereabouts(ui: &Ui, place: &Place) -> String {
    match ui.app.document.request.files.as_slice() {
        _ if place.line == 0 => String::new(),
        [only] if only.name == place.file => format!("line {}", place.line),
        _ => format!("{}:{}", place.file, place.line),
    }
}

fn small_print(report: &Report) -> Html {
    html! {
        <>
            <>{ for report.notes.iter().map(|note| hint(&text::sentence(&capitalized(&in_page_words(note))))) }</>
            if !report.assumptions.is_empty() {
                <details class="assumptions">
                    <summary>{ format!("The verdict rests on {}", counted(report.assumptions.len() as u64, "assumption")) }</summary>
                    <ul>{ for report.assumptions.iter().map(|it| html! { <li>{ prose(&in_page_words(it)) }</li> }) }</ul>
                </details>
            }
        </>
    }
}
