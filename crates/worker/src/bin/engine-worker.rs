//! The worker that every visitor downloads.

fn main() {
    #[cfg(target_arch = "wasm32")]
    pathfold_worker::start();
}
