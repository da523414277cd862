//! A bar chart of the work that each merge mode takes on this program. It is a table, so it can be read out.

use pathfold_ui::app::{App, Effort, REDUCTIONS, Status};
use pathfold_ui::text::grouped;
use pathfold_wire::{Merge, Stats};
use yew::prelude::*;

use crate::view::pictures::MERGE_MODES;
use crate::view::{Ui, hint, toggle};

type Measure = fn(&Stats) -> u64;

const MEASURES: [(&str, Measure); 4] = [
    ("Paths", |stats| stats.paths),
    ("Merges", |stats| stats.merged),
    ("Queries", |stats| stats.queries),
    ("Steps", |stats| stats.steps),
];

pub(super) fn compare(ui: &Ui) -> Html {
    if ui.app.analysis.status == Status::Rejected {
        return hint("There is nothing to compare until the program compiles.");
    }
    let (results, options) = (&ui.app.comparison.results, &ui.app.document.request.options);
    let has_threads = ui.app.run.has_threads;
    let row = |index: usize| {
        let ((merge, name), reduction) = (MERGE_MODES[index], options.reduction);
        let (name, merge, reduction) = if has_threads { REDUCTIONS[index] } else { (name, merge, reduction) };
        let is_alike = has_threads && merge != Merge::None && options.merge != Merge::None;
        let is_current = (merge == options.merge || is_alike) && reduction == options.reduction;
        let choose = move |app: &mut App| {
            app.set_merge(merge);
            app.set_reduction(reduction);
        };
        let cells = match results.get(index) {
            Some(Some(effort)) => {
                MEASURES.iter().map(|&(_, measure)| bar(effort, results, measure)).collect()
            }
            Some(None) => html! { <td colspan="4" class="hint">{ "This run failed." }</td> },
            None => html! { <td colspan="4" class="hint">{ "Counting…" }</td> },
        };
        html! { <tr><th scope="row">{ toggle(name, is_current, ui.on(choose)) }</th>{ cells }</tr> }
    };
    let is_partial = results.iter().flatten().any(|effort| !effort.is_complete);
    html! {
        <>
            <table class="chart" aria-busy={(results.len() < MERGE_MODES.len()).to_string()}>
                <tr><th scope="col">{ if has_threads { "With" } else { "Merging" } }</th>{ for MEASURES.map(|(name, _)| html! { <th scope="col">{ name }</th> }) }</tr>
                { for (0..MERGE_MODES.len()).map(row) }
            </table>
            { is_partial.then(|| hint("A + marks a run that was cut short, by a bound or after a few seconds.")) }
        </>
    }
}

/// Each column has its own linear scale, from zero.
fn bar(effort: &Effort, all: &[Option<Effort>], measure: Measure) -> Html {
    let (value, most) = (measure(&effort.stats), all.iter().flatten().map(|it| measure(&it.stats)).max());
    let percent = (value * 100).div_ceil(most.unwrap_or(1).max(1));
    html! {
        <td>
            { format!(" {}{}", grouped(value), if effort.is_complete { "" } else { "+" }) }
            <svg aria-hidden="true"><rect width={format!("{percent}%")} height="100%" rx="2" /></svg>
        </td>
    }
}
