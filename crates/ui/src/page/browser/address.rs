//! The address bar. While it lags behind the page, the tab's own storage says what it stands for.

use wasm_bindgen::JsValue;
use web_sys::Storage;
use web_sys::js_sys::Reflect;

use super::window;

/// Holds the fragment that the address has, a line break, and the one that it should have.
const DEFERRED: &str = "pathfold.address";
/// The same, once the address has caught up. A reload that began just before still loads the old fragment.
const CAUGHT_UP: &str = "pathfold.address.old";

/// That with which the page starts.
pub(crate) fn first_fragment() -> String {
    if let Some(later) = standing_for(CAUGHT_UP).filter(|_| is_reloaded()) {
        set(&later, false);
    }
    fragment()
}

/// Brings the address up to date first, if the tab left it behind.
pub(crate) fn fragment() -> String {
    if let Some(later) = standing_for(DEFERRED) {
        set(&later, false);
    }
    forget(CAUGHT_UP);
    actual()
}

pub(super) fn defer(fragment: &str) {
    storage().map(|storage| storage.set_item(DEFERRED, &format!("{}\n{fragment}", actual())));
}

/// A sandboxed frame may refuse this, and the page works without it.
pub(super) fn set(fragment: &str, is_new_entry: bool) {
    forget(CAUGHT_UP);
    if standing_for(DEFERRED).is_some() {
        forget(DEFERRED);
        storage()
            .filter(|_| !is_new_entry)
            .map(|it| it.set_item(CAUGHT_UP, &format!("{}\n{fragment}", actual())));
    }
    let (Ok(history), Ok(address)) = (window().history(), window().location().href()) else { return };
    let address = format!("{}{fragment}", address.split('#').next().unwrap_or_default());
    let change = if is_new_entry {
        web_sys::History::push_state_with_url
    } else {
        web_sys::History::replace_state_with_url
    };
    change(&history, &JsValue::NULL, "", Some(&address)).ok();
}

fn standing_for(key: &str) -> Option<String> {
    let both = storage()?.get_item(key).ok()??;
    both.split_once('\n').filter(|(stale, _)| *stale == actual()).map(|(_, later)| later.to_owned())
}

fn forget(key: &str) {
    storage().map(|storage| storage.remove_item(key));
}

fn is_reloaded() -> bool {
    const RELOAD: f64 = 1.0;
    let member = |object: JsValue, name: &str| Reflect::get(&object, &name.into()).ok();
    ["performance", "navigation", "type"]
        .into_iter()
        .try_fold(window().into(), member)
        .is_some_and(|it| it == RELOAD)
}

fn actual() -> String {
    window().location().hash().unwrap_or_default()
}

fn storage() -> Option<Storage> {
    window().session_storage().ok()?
}
