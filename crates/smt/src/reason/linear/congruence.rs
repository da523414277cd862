//! Equations modulo a power of two, by Gaussian elimination. However often their sides wrap makes no difference.

use super::form::{Form, Unknown};
use super::system::System;
use crate::op::{mask, odd_inverse};
use crate::sat::Literal;

/// `holds` says that `difference` is 0 in `width` bits.
pub(super) struct Equation {
    pub difference: Form,
    pub width: u8,
    pub holds: Literal,
    pub is_given: bool,
}

/// An unknown that a given equation can take out of others. The last of the coefficients is the constant.
struct Pivot {
    unknown: Unknown,
    coefficients: Vec<u64>,
    width: u8,
}

/// Requires of each equation what those that are given say about it.
pub(super) fn eliminate(system: &mut System, equations: &[Equation]) {
    if equations.iter().all(|equation| equation.is_given) {
        return;
    }
    let (constant, mut pivots) = (system.simplex.columns.len(), Vec::<Pivot>::new());
    let given_first = [true, false].map(|given| equations.iter().filter(move |it| it.is_given == given));
    for &Equation { ref difference, width, holds, is_given } in given_first.into_iter().flatten() {
        let mut row = vec![0; constant + 1];
        row[constant] = difference.constant as u64;
        for &(unknown, coefficient) in &difference.terms {
            if system.simplex.columns[unknown].step < 1 << width {
                row[unknown] = coefficient as u64;
            }
        }
        for Pivot { unknown, coefficients, .. } in pivots.iter().filter(|pivot| pivot.width >= width) {
            let twos = coefficients[*unknown].trailing_zeros();
            if row[*unknown] != 0 && row[*unknown].trailing_zeros() >= twos {
                let factor =
                    (row[*unknown] >> twos).wrapping_mul(odd_inverse(coefficients[*unknown] >> twos));
                row.iter_mut()
                    .zip(coefficients)
                    .for_each(|(it, other)| *it = it.wrapping_sub(other.wrapping_mul(factor)));
                system.simplex.ticks += constant as u64 / 4;
            }
        }
        row.iter_mut().for_each(|it| *it &= mask(width));
        system.simplex.ticks += (constant + pivots.len()) as u64 / 2;
        match (0..constant)
            .filter(|&unknown| row[unknown] != 0)
            .min_by_key(|&unknown| row[unknown].trailing_zeros())
        {
            None => system.circuit.require(&[holds.negated_if(row[constant] != 0)]),
            Some(unknown) if row[constant].trailing_zeros() < row[unknown].trailing_zeros() => {
                system.circuit.require(&[!holds]);
            }
            Some(unknown) if is_given => pivots.push(Pivot { unknown, coefficients: row, width }),
            Some(_) => {}
        }
    }
}
