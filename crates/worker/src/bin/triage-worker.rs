//! The worker that can also judge static reports. The page loads it when they are first asked for.

fn main() {
    #[cfg(target_arch = "wasm32")]
    pathfold_worker::start_with_triage();
}
