//! libFuzzer's entry, for the reader that `PATHFOLD_READER` names. `cargo xtask fuzz` builds and starts it.

#![no_main]

use std::sync::LazyLock;

use pathfold_fuzz::{READERS, Reader};

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let name = std::env::var("PATHFOLD_READER").unwrap_or_default();
    READERS.iter().find(|reader| reader.0 == name).expect("PATHFOLD_READER names a reader").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| READER(bytes));
