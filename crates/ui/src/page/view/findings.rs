//! Under the editor: errors, findings, cuts, and what the verdict takes for granted.

use pathfold_ui::app::{Panel, Remedy, cut_title, in_page_words};
use pathfold_ui::text::{self, capitalized, counted, fault_title};
use pathfold_wire::{Cut, CutReason, Diagnostic, Finding, Place, Remark, Report, Severity, Turn, items};
use yew::prelude::*;

use super::{Ui, button, hint, prose, threads};

/// Of each sort. A file of noise can have thousands of errors.
const MOST: usize = 100;

pub(super) fn list(ui: &Ui) -> Html {
    let (app, report) = (ui.app, ui.app.report().filter(|_| !ui.app.hides_outcome()));
    let shows_findings = app.is_current() && app.run.value_flow.is_none() && !app.hides_outcome();
    let findings = if shows_findings { app.run.findings.as_slice() } else { &[] };
    let (errors, warnings): (Vec<_>, Vec<_>) =
        app.analysis.diagnostics.iter().partition(|it| it.severity == Severity::Error);
    let rows = errors.into_iter().take(MOST).map(|it| diagnostic(ui, it));
    let rows = rows.chain(items(findings).into_iter().map(|item| match item.cause {
        Some(cause) => unchecked_call(ui, cause, &item.findings, findings),
        None => finding(ui, item.findings[0], &findings[item.findings[0]]),
    }));
    let rows = rows.chain(report.iter().flat_map(|report| &report.cuts).take(MOST).map(|it| cut(ui, it)));
    let rows = rows.chain(report.and_then(|report| proof(ui, report)));
    let rows = rows.chain(warnings.into_iter().take(MOST).map(|it| diagnostic(ui, it)));
    html! {
        <div class="results">
            if let Some(stronger) = app.stronger_merging() {
                <div class="finding advice"><p>{ "There are many paths. Stronger merging may finish." }</p>{ remedy(ui, stronger) }</div>
            }
            <ul class="findings" aria-label="Findings">{ for rows }</ul>
            { report.map(|it| small_print(ui, it)) }
        </div>
    }
}

fn finding(ui: &Ui, index: usize, finding: &Finding) -> Html {
    let is_selected = ui.app.selected_finding() == Some(index);
    let title = fault_title(finding.kind);
    html! {
        <li class={classes!("finding", "error", is_selected.then_some("selected"))}>
            { heading(ui, &title, &finding.place, ui.on(move |app| app.select_finding(index))) }
            <p>{ prose(&finding.message) }</p>
            { witness(ui, finding) }
            { ui.app.ruling_out(finding).map(|it| remedy(ui, it)) }
            { is_selected.then(|| details(ui, index, finding)) }
        </li>
    }
}

/// One item for all the findings that need the call to fail. They show once it is selected.
fn unchecked_call(ui: &Ui, cause: &Remark, indices: &[usize], findings: &[Finding]) -> Html {
    let selected = ui.app.selected_finding().filter(|it| indices.contains(it));
    let (first, shown) = (indices[0], &findings[selected.unwrap_or(indices[0])]);
    let consequence = |&index: &usize| {
        let finding = &findings[index];
        html! {
            <p class="remark" aria-current={(selected == Some(index)).then_some("true")}>
                <span>{ format!("{}: ", fault_title(finding.kind)) }{ prose(&finding.message) }</span>
                { button("link", &whereabouts(ui, &finding.place), ui.on(move |app| app.select_finding(index))) }
            </p>
        }
    };
    html! {
        <li class={classes!("finding", "error", "unchecked", selected.map(|_| "selected"))}>
            { heading(ui, "Unchecked call", &cause.place, ui.on(move |app| app.select_finding(first))) }
            <p>{ prose(&text::sentence(&capitalized(&cause.message))) }{ format!(" That leads to {}.", counted(indices.len() as u64, "fault")) }</p>
            { selected.map(|_| indices.iter().take(MOST).map(consequence).collect::<Html>()) }
            { witness(ui, shown) }
            { ui.app.ruling_out(shown).map(|it| remedy(ui, it)) }
            { selected.map(|index| details(ui, index, shown)) }
        </li>
    }
}

fn witness(ui: &Ui, finding: &Finding) -> Html {
    let (mut inputs, witness) = (text::inputs(&finding.witness), finding.witness.clone());
    if inputs.is_empty() && finding.cause.is_some() {
        inputs = "stdin = \"\"".to_owned();
    }
    html! {
        if !inputs.is_empty() {
            <p class="witness">
                <code>{ text::shortened(&inputs, 300) }</code>
                { button("link", "Try it", ui.on(move |app| app.try_witness(&witness))) }
            </p>
        }
    }
}

fn details(ui: &Ui, index: usize, finding: &Finding) -> Html {
    let witness = finding.witness.clone();
    html! {
        <>
            <>{ for finding.related.iter().chain(&finding.callers).map(|it| remark(ui, it)) }</>
            if !witness.schedule.is_empty() {
                { schedule(&witness.schedule) }
                <p class="ways">
                    { button("link", "Follow this schedule", ui.on(move |app| app.follow_finding(index))) }
                    { button("link", "Try it", ui.on(move |app| app.try_witness(&witness))) }
                </p>
            }
            <p>{ button("link", "Save a reproducer", ui.on(move |app| app.save_reproducer(index))) }</p>
        </>
    }
}

pub(super) fn schedule(turns: &[Turn]) -> Html {
    let turn = |it: &Turn| html! { <li>{ threads::badge(it.thread) }{ it.sentence() }</li> };
    html! { <ol class="schedule" aria-label="Schedule">{ for turns.iter().take(MOST).map(turn) }</ol> }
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
            { ui.app.without_assumption(diagnostic).or(entry).map(|it| remedy(ui, it)) }
        </li>
    }
}

pub(super) fn cut(ui: &Ui, cut: &Cut) -> Html {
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
            if cut.reason == CutReason::Extent && !ui.app.panels.contains(&Panel::Inputs) && !ui.app.run.outline.parameters.is_empty() {
                { button("outlined remedy", "Say how long it is", ui.on(|app| app.show_panel(Panel::Inputs))) }
            }
            // No option decides such a check. An invariant that the user states may, so they need to see the known one.
            if is_open && ui.app.offers(Panel::Proof) && !ui.app.panels.contains(&Panel::Proof) {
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
    let onclick = ui.on(move |app| app.set_options(options.clone()));
    html! { <button type="button" class="outlined remedy" {onclick}><span>{ prose(&title) }</span></button> }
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

fn small_print(ui: &Ui, report: &Report) -> Html {
    html! {
        <>
            <>{ for report.notes.iter().map(|note| hint(&text::sentence(&capitalized(&in_page_words(note))))) }</>
            { assumptions(ui, &report.assumptions) }
        </>
    }
}

pub(super) fn assumptions(ui: &Ui, all: &[String]) -> Html {
    html! {
        if !all.is_empty() {
            <details class="assumptions">
                <summary>{ format!("The verdict rests on {}", counted(all.len() as u64, "assumption")) }</summary>
                <ul>{ for all.iter().map(|it| html! { <li>{ prose(&in_page_words(it)) }</li> }) }</ul>
                if ui.app.offers(Panel::Inputs) {
                    { button("link", "Change what is assumed", ui.on(|app| app.show_panel(Panel::Inputs))) }
                }
            </details>
        }
    }
}
