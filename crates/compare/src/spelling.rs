//! How the results of a concrete run are written.

use pathfold_ir::{FloatKind, Scalar};
use pathfold_smt::sign_extend;
use pathfold_state::{InputType, Shadowed, Word};
use pathfold_wire::wording::quoted;

/// `character` gives the one at an index, and whether the string goes on after it.
pub(crate) fn string_text(most: usize, mut character: impl FnMut(u64) -> (Option<Shadowed>, Word)) -> String {
    let mut bytes = Vec::new();
    loop {
        match character(bytes.len() as u64) {
            (Some(it), Word::TRUE) if bytes.len() < most => {
                bytes.push(it.bits.known().unwrap_or_default() as u8)
            }
            (Some(it), _) if it.unset.known() == Some(0) => return quoted(&bytes),
            _ => return quoted(&bytes) + " without a terminator",
        }
    }
}

pub(crate) fn number_text(number: Shadowed, ty: Scalar) -> String {
    match (number.bits.known().filter(|_| number.unset.known() == Some(0)), ty) {
        (None, _) => "?".to_owned(),
        (Some(0), Scalar::Pointer) => "NULL".to_owned(),
        (Some(bits), Scalar::Float(kind @ (FloatKind::Float | FloatKind::Double))) => {
            InputType::Float(kind).spell(bits).split('(').next().unwrap_or_default().to_owned()
        }
        (Some(bits), _) if ty.is_signed() => sign_extend(bits, ty.bits()).to_string(),
        (Some(bits), _) => bits.to_string(),
    }
}
