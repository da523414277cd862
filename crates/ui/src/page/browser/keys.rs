//! Keyboard shortcuts. They apply wherever the key has no meaning of its own.

use pathfold_ui::app::{App, Menu, Theme};
use pathfold_ui::run::Stride;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

use crate::root::Handle;

pub(crate) const SHORTCUTS: [(&str, &str); 17] = [
    ("Space", "Play or pause"),
    ("← →", "Step back or forward, into calls"),
    ("Shift ← →", "Step over calls"),
    ("O", "Step out of this call"),
    ("F M B", "Next fork, merge or fault; with Shift, the last"),
    ("Home End", "Go to the start or the end"),
    ("1 … 9", "Choose a side or a thread, when steering"),
    ("Backspace", "Backtrack"),
    ("Y N", "Answer, when predicting"),
    ("+ − 0", "Zoom the tree in, out or to fit"),
    ("C", "Close the call or rounds at this step, or open the next"),
    ("Ctrl ← → ↑ ↓", "Pan the picture that has the focus"),
    ("I", "Show or hide the panels"),
    ("P", "Projector mode"),
    ("T", "Light or dark"),
    ("Esc", "Leave the editor, or close a menu"),
    ("?", "This list"),
];

pub(super) fn press(event: &KeyboardEvent, handle: &Handle) {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let is_in = |selector| target.as_ref().is_some_and(|target| target.matches(selector).unwrap_or(false));
    let key = event.key().to_lowercase();
    let is_taken = event.default_prevented()
        || event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
        || (is_in(".editor, textarea, select, input:not([type=range], [type=checkbox])") && key != "escape")
        // `www/src/space.ts` has by now taken the focus from a control that has no claim to this key.
        || (is_in(":is(button, summary, a, [type=checkbox]):focus") && key == " ");
    if is_taken {
        return;
    }
    if let Some(tool) = tree_tool(&key) {
        tool.click();
    } else if let Some(change) = shortcut(&key) {
        let (is_shifted, digit) = (event.shift_key(), key.parse().unwrap_or(1));
        handle.change(move |app| change(app, is_shifted, digit));
    } else {
        return;
    }
    event.prevent_default();
}

fn tree_tool(key: &str) -> Option<HtmlElement> {
    // While a thread is to be chosen, 0 is the first.
    if let (Ok(Some(first)), "0") = (super::document().query_selector(".prompt .t0"), key) {
        return first.dyn_into().ok();
    }
    let tool = match key {
        "+" | "=" => "in",
        "-" => "out",
        "0" => "fit",
        _ => return None,
    };
    let pane = super::document().query_selector(".graph:focus-within").ok()?.map_or(".tree", |_| ".graph");
    super::document().query_selector(&format!("{pane} [data-zoom={tool}]")).ok()??.dyn_into().ok()
}

/// The change takes whether Shift is held, and the key as a number.
fn shortcut(key: &str) -> Option<fn(&mut App, bool, u32)> {
    Some(match key {
        " " => |app, _, _| app.toggle_play(),
        "arrowright" => |app, shift, _| app.stride(if shift { Stride::Over } else { Stride::Step }, true),
        "arrowleft" => |app, shift, _| app.stride(if shift { Stride::Over } else { Stride::Step }, false),
        "o" => |app, shift, _| app.stride(Stride::Out, !shift),
        "f" => |app, shift, _| app.stride(Stride::Fork, !shift),
        "m" => |app, shift, _| app.stride(Stride::Merge, !shift),
        "b" => |app, shift, _| app.stride(Stride::Finding, !shift),
        "home" => |app, _, _| app.scrub(0),
        "end" => |app, _, _| app.scrub(usize::MAX),
        "1" | "2" | "3" | "4" | "5" | "6" | "7" | "8" | "9" => |app, _, digit| app.choose_by_digit(digit),
        "backspace" => |app, _, _| app.backtrack(),
        "c" => |app, _, _| app.toggle_nearest(),
        "y" => |app, _, _| app.guess(true),
        "n" => |app, _, _| app.guess(false),
        "i" => |app, _, _| app.toggle_drawer(),
        "p" => |app, _, _| app.toggle_projector(),
        "t" => |app, _, _| app.set_theme(if is_dark() { Theme::Light } else { Theme::Dark }),
        "escape" => |app, _, _| (app.menu, app.selection) = (None, None),
        "?" => |app, _, _| app.toggle_menu(Menu::Keys),
        _ => return None,
    })
}

fn is_dark() -> bool {
    super::document().document_element().and_then(|root| root.get_attribute("data-theme")).as_deref()
        == Some("dark")
}
