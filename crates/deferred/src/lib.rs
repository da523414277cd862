//! Texts as code. Internal to Pathfold: this API may change in any release.
//!
//! A first visit downloads all of the worker's data, but a function only when it is first called.

use std::path::Path;
use std::{env, fs};

use proc_macro::TokenStream;

/// WebAssembly writes a number in groups of seven bits, so a text that is packed alike still compresses.
const PUT: &str = "#[inline(never)]
    fn put(text: &mut String, mut characters: u64) {
        while characters != 0 {
            text.push(char::from(characters as u8 & 0x7f));
            characters >>= 7;
        }
    }";

/// The `String` in an ASCII file, whose path starts at the crate's folder.
#[proc_macro]
pub fn text(path: TokenStream) -> TokenStream {
    let folder = env::var_os("CARGO_MANIFEST_DIR").expect("Cargo names the crate's folder");
    let path = Path::new(&folder).join(path.to_string().trim_matches('"'));
    let text = fs::read(&path).expect("the file is readable");
    assert!(text.iter().all(|byte| (1..128).contains(byte)), "the file must be ASCII");
    let packed = |chunk: &[u8]| chunk.iter().rev().fold(0, |all, &byte| all << 7 | u64::from(byte));
    let calls: String = text.chunks(9).map(|chunk| format!("put(&mut text, {});", packed(chunk))).collect();
    // The constant only tells Cargo to watch the file.
    let code = format!(
        "{{ const _: &str = include_str!({path:?}); {PUT}
            #[inline(never)] fn text() -> String {{ let mut text = String::new(); {calls} text }}
            text() }}"
    );
    code.parse().expect("it is Rust")
}
