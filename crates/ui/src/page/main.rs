//! The page: [`view`] shows the app's state with Yew, and [`browser`] is everything that is not HTML.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(target_arch = "wasm32")]
mod root;
#[cfg(target_arch = "wasm32")]
mod view;

fn main() {
    #[cfg(target_arch = "wasm32")]
    root::start();
}

/// `www/build.js` moves this section of the module into a file.
#[cfg(target_arch = "wasm32")]
#[expect(unsafe_code, dead_code, reason = "a custom section of a wasm module is neither loaded nor run")]
#[unsafe(link_section = "course")]
static COURSE: [u8; pathfold_course::JSON.len()] = *pathfold_course::JSON.as_bytes().first_chunk().unwrap();
