//! The worker's program. `www/split-engine.js` cuts it in two.

fn main() {
    #[cfg(target_arch = "wasm32")]
    pathfold_worker::start();
}
