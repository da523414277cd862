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
