//! No rule for ranges and bits may lose a value that can occur.

use fastrand::Rng;

use super::generator::{ARITHMETIC, FLOATING, PREDICATES, float, pick, word};
use super::seeds;
use crate::facts::{Facts, backward, forward};
use crate::term::Operation;
use crate::{BinaryOp, KnownBits, Node, UnaryOp, mask};

fn number(random: &mut Rng, width: u8) -> u64 {
    if matches!(width, 32 | 64) && random.bool() { float(random, width) } else { word(random, width) }
}

/// Random facts that allow `value`.
fn around(random: &mut Rng, value: u64, width: u8) -> Facts {
    let mut facts = Facts::constant(value, width);
    for _ in 0..random.u8(..4) {
        let other = number(random, width);
        let other = if random.bool() { other } else { value.wrapping_add(other) & mask(width) };
        facts = facts.join(&Facts::constant(other, width));
    }
    let known = word(random, width);
    let bits = KnownBits { zeros: !value & known, ones: value & known };
    match random.u8(..6) {
        0 => Facts::any(width),
        1 => Facts::with_bits(width, bits),
        2 => facts.meet(&Facts::with_bits(width, bits)),
        _ => Facts::within(width, facts.pieces(random.bool())),
    }
}

/// An operation on operands 0, 1 and 2, and their widths.
fn operation(random: &mut Rng) -> (Operation<usize>, [u8; 3]) {
    let from = pick(random, &[1, 2, 3, 4, 5, 8, 32, 63, 64]);
    let (wider, narrower) = (random.u8(from..=64), random.u8(1..=from));
    let (real, float_op) = (pick(random, &[32, 64]), pick(random, &FLOATING));
    let second = usize::from(random.u8(..8) > 0);
    let (node, width, widths) = match random.u8(..21) {
        16 | 17 => {
            (Node::Binary(float_op, 0, second), if float_op.is_predicate() { 1 } else { real }, [real; 3])
        }
        18 => (
            Node::Unary(pick(random, &[UnaryOp::SignedToFloat, UnaryOp::UnsignedToFloat]), 0),
            real,
            [from; 3],
        ),
        19 => (
            Node::Unary(pick(random, &[UnaryOp::FloatToSigned, UnaryOp::FloatToUnsigned]), 0),
            from,
            [real; 3],
        ),
        20 if random.bool() => (Node::Unary(UnaryOp::FloatSqrt, 0), real, [real; 3]),
        20 => (Node::Unary(UnaryOp::FloatToFloat, 0), 96 - real, [real; 3]),
        0 => (Node::Unary(pick(random, &[UnaryOp::Not, UnaryOp::Neg]), 0), from, [from; 3]),
        1 => (Node::Unary(pick(random, &[UnaryOp::ZeroExtend, UnaryOp::SignExtend]), 0), wider, [from; 3]),
        2 => (Node::Extract { of: 0, low: random.u8(..=from - narrower) }, narrower, [from; 3]),
        3 => (Node::Extract { of: 0, low: pick(random, &[0, from - narrower]) }, narrower, [from; 3]),
        4 => (Node::Ite(0, 1, 2), from, [1, from, from]),
        5 if wider > from => (Node::Binary(BinaryOp::Concat, 0, 1), wider, [wider - from, from, from]),
        5..=8 => (Node::Binary(pick(random, &PREDICATES), 0, second), 1, [from; 3]),
        _ => (Node::Binary(pick(random, &ARITHMETIC), 0, second), from, [from; 3]),
    };
    (Operation { node, width, operand_width: widths[2] }, widths)
}

#[test]
fn rules_keep_every_value_that_occurs() {
    for seed in seeds(200_000) {
        let random = &mut Rng::with_seed(seed);
        let (operation, widths) = operation(random);
        let values = widths.map(|width| number(random, width));
        let operands = [0, 1, 2].map(|i| around(random, values[i], widths[i]));
        let result = operation.compute(|i| values[i]).unwrap();
        let facts = forward(&operation, |i| &operands[i]);
        assert!(facts.contains(result), "seed {seed}: {operation:?} {values:?} {operands:?} {facts:?}");

        let wanted = around(random, result, operation.width);
        for (i, facts) in backward(&operation, &wanted, |i| &operands[i]).into_iter().flatten() {
            assert!(
                facts.contains(values[i]),
                "seed {seed}: {operation:?} {values:?} {operands:?} {wanted:?}"
            );
        }
    }
}

#[test]
fn listing_counting_and_splitting_agree_with_membership() {
    for seed in seeds(5_000) {
        let random = &mut Rng::with_seed(seed);
        let width = random.u8(1..=7);
        let value = word(random, width);
        let facts = around(random, value, width);
        let members: Vec<_> = (0..=mask(width)).filter(|&value| facts.contains(value)).collect();
        assert_eq!(facts.values().collect::<Vec<_>>(), members, "seed {seed}");
        assert!(facts.size() >= members.len() as u64);
        assert!(facts.contains(facts.nearest(random.u64(..))));
        assert_eq!(facts.as_constant().is_some(), members.len() == 1);
        if members.len() > 1 {
            let [upper, lower] = facts.bisect();
            assert!(!upper.is_empty() && !lower.is_empty());
            assert!(members.iter().all(|&value| upper.contains(value) != lower.contains(value)));
        }
    }
}
