//! The sums of variables that no way through a loop changes, such as `x + y` or `3 * i - x`.

use std::collections::BTreeMap;

use crate::linear::{Linear, greatest_common_divisor};

/// A basis of them. `moves` has the new value of each variable on each way.
pub(crate) fn sums(moves: &[Vec<Linear>], variables: impl Iterator<Item = usize>) -> Vec<Linear> {
    let mut basis: Vec<_> = variables.map(Linear::now).collect();
    for new in moves {
        loop {
            let changes: Vec<_> =
                basis.iter().map(|sum| parts(&sum.substituted(|it| new[it].clone()).minus(sum))).collect();
            let Some((pivot, (part, own))) =
                changes.iter().enumerate().find_map(|(at, it)| Some((at, it.first_key_value()?)))
            else {
                break;
            };
            // The other sums are rid of this part of their change, and the one that has it is given up.
            let cleared = basis.iter().zip(&changes).enumerate().filter(|&(at, _)| at != pivot).map(
                |(_, (sum, change))| {
                    change.get(part).map_or(sum.clone(), |&other| {
                        reduced(sum.times(*own).plus_times(other.wrapping_neg(), &basis[pivot]))
                    })
                },
            );
            basis = cleared.filter(|it| it.is_tame() && !it.terms.is_empty()).collect();
        }
    }
    basis
}

fn parts(form: &Linear) -> BTreeMap<Option<crate::linear::Quantity>, i64> {
    let constant = (form.constant != 0).then_some((None, form.constant));
    form.terms.iter().map(|&(quantity, factor)| (Some(quantity), factor)).chain(constant).collect()
}

fn reduced(mut sum: Linear) -> Linear {
    let divisor = sum.terms.iter().fold(0, |all, it| greatest_common_divisor(all, it.1.unsigned_abs()));
    sum.terms.iter_mut().for_each(|it| it.1 = it.1.wrapping_div(divisor as i64));
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_is_conserved_on_every_way_or_not_at_all() {
        let moved = |steps: [i64; 3]| Vec::from_iter((0..3).map(|it| Linear::now(it).plus(steps[it])));
        let [sum] = &sums(&[moved([1, 1, 2]), moved([1, 2, 1])], 0..3)[..] else { panic!() };
        let factors: Vec<_> = sum.terms.iter().map(|it| it.1 * sum.terms[0].1.signum()).collect();
        assert_eq!(factors, [3, -1, -1]);
        assert_eq!(sums(&[moved([1, 1, 2]), moved([1, 2, 1]), moved([1, 1, 1])], 0..3), []);
    }
}
