//! What a comparison has found: an input, both outputs, and where they part.

use pathfold_ui::app::{App, Contrast, Excerpt, Panel, Status, in_page_words};
use pathfold_ui::text::{self, capitalized, counted, fault_title};
use pathfold_wire::{Compared, Difference, Likeness};
use yew::prelude::*;

use super::findings::{cut, whereabouts};
use super::{Ui, button, hint, pairing, prose};

pub(super) fn pane(ui: &Ui) -> Html {
    let app = ui.app;
    if app.pairing().is_none() {
        return Html::default();
    }
    let result = app.likeness().filter(|_| !app.hides_outcome());
    let body = match app.contrast() {
        _ if app.analysis.status == Status::Rejected => {
            hint("There is nothing to compare until the errors are mended.")
        }
        Some(contrast) => example(ui, &contrast),
        None => summary(ui, result),
    };
    html! {
        <section class="pane contrast" aria-label="Comparison">
            { pairing::settings(ui) }
            <div class="found" tabindex="0">{ body }{ try_button(ui) }{ result.map(|it| small_print(ui, it)) }</div>
        </section>
    }
}

fn summary(ui: &Ui, result: Option<&Compared>) -> Html {
    let (class, title) = match (result.map(|it| it.verdict), ui.app.analysis.status) {
        _ if ui.app.hides_outcome() => ("", "The result shows at the end."),
        (Some(Likeness::Same), _) if ui.app.exercise().is_some() => {
            ("same", "Solved: your program is right for every valid input.")
        }
        (Some(Likeness::Same), _) => ("same", "They agree on every valid input."),
        (_, Status::Running) => ("", "Looking for an input on which they differ…"),
        _ => ("unknown", "No difference was found, but that is not a proof."),
    };
    html! { <div class="claim"><h2 {class}>{ title }</h2></div> }
}

fn try_button(ui: &Ui) -> Option<Html> {
    let is_offered = !ui.app.panels.contains(&Panel::Input) && ui.app.likeness().is_some();
    is_offered.then(|| button("link try", "Try an input", ui.on(|app| app.show_panel(Panel::Input))))
}

fn example(ui: &Ui, contrast: &Contrast) -> Html {
    let (example, input) = (contrast.example, contrast.input());
    let (class, title) = match (contrast.verdict, &example.fault) {
        (Likeness::Same, _) => ("same", "They agree on this input".into()),
        (Likeness::Different, _) => ("different", "First difference".into()),
        (Likeness::Faulty, Some(fault)) => ("different", fault_title(fault.kind)),
        _ => ("unknown", capitalized(&in_page_words(contrast.message))),
    };
    let place = example
        .place
        .clone()
        .filter(|it| it.line > 0 && class == "different")
        .map(|place| button("link", &whereabouts(ui, &place), ui.on(move |app| app.go_to(&place))));
    let names = if ui.app.exercise().is_some() { ["Expected", "Yours"] } else { ["Reference", "Program"] };
    let outputs = names.into_iter().zip(contrast.excerpts()).filter(|_| class != "unknown");
    let typed = input_in_words(example);
    html! {
        <>
            <div class="claim">
                <h2 {class}>{ prose(&title) }</h2>{ place }
                if ui.app.is_stepping() {
                    { button("outlined", "Stop stepping", ui.on(App::end_detour)) }
                } else if class != "unknown" {
                    { button("primary", "Step through", ui.on(move |app| app.step_through(input.clone()))) }
                }
            </div>
            { example.fault.as_ref().map(|fault| html! { <p>{ prose(&text::sentence(&capitalized(&fault.message))) }</p> }) }
            <dl class="sides">
                { side("Input", shown(&typed)) }
                <>{ for outputs.map(|(name, excerpt)| side(name, output(&excerpt))) }</>
            </dl>
        </>
    }
}

/// The values, and below them standard input as it is typed.
fn input_in_words(example: &Difference) -> String {
    let mut values = example.clone();
    let stdin = text::escaped(&std::mem::take(&mut values.stdin));
    let values = if values.inputs.is_empty() { String::new() } else { values.input_text() };
    let gap = if values.is_empty() || stdin.is_empty() { "" } else { "\n" };
    text::shortened(&format!("{values}{gap}{stdin}"), 2000)
}

fn side(name: &str, content: Html) -> Html {
    html! { <div data-side={name.to_lowercase()}><dt>{ name }</dt><dd><pre>{ content }</pre></dd></div> }
}

fn output(excerpt: &Excerpt) -> Html {
    let Excerpt { skipped, before, marked, after, is_shortened } = *excerpt;
    let Some(marked) = marked else {
        return html! { <>{ shown(after) }{ is_shortened.then_some("…") }</> };
    };
    let mark = match marked {
        "" => html! { <mark class="end">{ if before.is_empty() { "nothing" } else { "ends here" } }</mark> },
        "\n" => html! { <><mark class="end">{ "new line" }</mark>{ "\n" }</> },
        " " => html! { <mark class="end">{ "space" }</mark> },
        _ if marked.starts_with(char::is_control) => {
            html! { <mark>{ marked.escape_default().to_string() }</mark> }
        }
        _ => html! { <mark>{ marked }</mark> },
    };
    html! {
        <>
            { (skipped > 0).then(|| html! { <small>{ format!("{} that agree\n", counted(skipped as u64, "line")) }</small> }) }
            { lines(before) }{ mark }{ lines(after) }{ is_shortened.then_some("…") }
        </>
    }
}

fn shown(text: &str) -> Html {
    if text.is_empty() {
        html! { <small>{ "nothing" }</small> }
    } else {
        lines(text)
    }
}

/// The style sheet draws a sign for each line end, since a missing one is a common difference.
fn lines(text: &str) -> Html {
    let line = |line: &str| match line.strip_suffix('\n') {
        Some(line) => html! { <>{ line }<span class="line-end" />{ "\n" }</> },
        None => line.into(),
    };
    text.split_inclusive('\n').map(line).collect()
}

/// What was left out, if the verdict rests on that.
fn small_print(ui: &Ui, result: &Compared) -> Html {
    let is_open = result.verdict == Likeness::Unknown && ui.app.analysis.status != Status::Running;
    let is_claim = is_open || result.verdict == Likeness::Same;
    html! {
        <>
            if is_open {
                <ul>{ for result.cuts.iter().take(20).map(|it| cut(ui, it)) }</ul>
            }
            { is_claim.then(|| super::findings::assumptions(ui, &result.assumptions)) }
        </>
    }
}
