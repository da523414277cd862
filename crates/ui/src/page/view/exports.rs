//! The part of the Share menu that saves files.

use pathfold_ui::app::{App, PictureFormat, Subject};
use pathfold_ui::export::TableFormat;
use yew::prelude::*;

use super::Ui;

const PICTURES: [(&str, PictureFormat); 3] =
    [("SVG", PictureFormat::Svg), ("PNG", PictureFormat::Png), ("DOT", PictureFormat::Dot)];
const TABLES: [(&str, TableFormat); 3] =
    [("Markdown", TableFormat::Markdown), ("CSV", TableFormat::Csv), ("LaTeX", TableFormat::Latex)];

pub(super) fn exports(ui: &Ui) -> Html {
    let app = ui.app;
    if !app.is_current() || app.run.tree.is_empty() {
        return Html::default();
    }
    let picture = |what, subject| {
        let formats =
            PICTURES.map(|(name, format)| (name, ui.on(move |app| app.save_picture(subject, format))));
        // The tree's DOT has every node already.
        row(what, &formats[..if subject == Subject::EveryNode { 2 } else { 3 }])
    };
    html! {
        <>
            <h2>{ "Export" }</h2>
            { picture("Tree", Subject::Tree) }
            { app.can_save_every_node().then(|| picture("Every node", Subject::EveryNode)) }
            { (app.player.horizon < app.last_moment()).then(|| picture("Tree so far", Subject::TreeSoFar)) }
            { picture("Control flow", Subject::Graph) }
            { row("Paths", &TABLES.map(|(name, format)| (name, ui.on(move |app| app.save_table(format))))) }
            { app.report().map(|_| row("Report", &[("SARIF", ui.on(App::save_sarif))])) }
        </>
    }
}

pub(super) fn row(what: &'static str, formats: &[(&'static str, Callback<MouseEvent>)]) -> Html {
    let format = |(name, onclick): &(&'static str, Callback<MouseEvent>)| {
        html! { <button type="button" class="outlined" aria-label={format!("{what} as {name}")} {onclick}>{ *name }</button> }
    };
    html! { <div class="export"><span>{ what }</span>{ for formats.iter().map(format) }</div> }
}
