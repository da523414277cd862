//! The queries that C programs commonly make, all of which must be answered without Z3.

use super::{input, solver_without_z3};
use crate::{Answer, BinaryOp, BinaryOp::*, Model, Solver, Symbol, Term, Terms, UnaryOp, Wish, sign_extend};

struct Path {
    terms: Terms,
    solver: Solver,
}

impl Path {
    fn new() -> Self {
        Self { terms: Terms::default(), solver: solver_without_z3() }
    }

    fn inputs(&mut self, count: u32, width: u8) -> Vec<Term> {
        (0..count).map(|index| input(&mut self.terms, index, width)).collect()
    }

    fn op(&mut self, a: Term, op: BinaryOp, constant: i64) -> Term {
        self.terms.with_constant(op, a, constant as u64)
    }

    #[track_caller]
    fn can(&mut self, query: Term) -> bool {
        self.solver.check(&mut self.terms, query).expect("needs Z3").answer == Answer::Sat
    }

    /// Whether `a op constant` can be true, and whether it can be false.
    #[track_caller]
    fn sides(&mut self, a: Term, op: BinaryOp, constant: i64) -> [bool; 2] {
        let holds = self.op(a, op, constant);
        let fails = self.terms.not(holds);
        [self.can(holds), self.can(fails)]
    }

    #[track_caller]
    fn take(&mut self, a: Term, op: BinaryOp, constant: i64, holds: bool) {
        let condition = self.op(a, op, constant);
        let condition = if holds { condition } else { self.terms.not(condition) };
        assert!(self.can(condition));
        self.solver.assume(&mut self.terms, condition);
    }

    fn witness(&mut self, query: Term, inputs: &[Term], wish: Wish) -> Model {
        let wishes: Vec<_> =
            inputs.iter().map(|&input| (self.terms.as_symbol(input).unwrap(), wish)).collect();
        let model = self.solver.small_model(&mut self.terms, query, &wishes).unwrap().unwrap();
        assert!(
            !model.evaluate_all(&self.terms, &[self.solver.constraints(), &[query]].concat()).contains(&0)
        );
        model
    }

    /// The buffer after `fgets`: the bytes up to a newline or the end of input, then zeros.
    fn line(&mut self, length: u32) -> Vec<Term> {
        let terms = &mut self.terms;
        let (mut goes_on, zero) = (Term::TRUE, terms.constant(0, 8));
        let mut text = Vec::new();
        for index in 0..length {
            let (byte, is_end) = (input(terms, index, 8), input(terms, index, 1));
            let (is_more, is_newline) = (terms.not(is_end), terms.eq_constant(byte, 10));
            let (is_read, is_other) = (terms.and(goes_on, is_more), terms.not(is_newline));
            text.push(terms.ite(is_read, byte, zero));
            goes_on = terms.and(is_read, is_other);
        }
        text
    }

    fn atoi(&mut self, text: &[Term]) -> Term {
        let terms = &mut self.terms;
        let is_negative = terms.eq_constant(text[0], b'-'.into());
        let (mut value, mut goes_on) = (terms.constant(0, 64), Term::TRUE);
        for (position, &byte) in text.iter().enumerate() {
            let digit = terms.with_constant(Sub, byte, b'0'.into());
            let is_digit = terms.with_constant(Ule, digit, 9);
            let (tens, digit) = (terms.with_constant(Mul, value, 10), terms.resize(digit, 64, false));
            let (next, counts) = (terms.binary(Add, tens, digit), terms.and(goes_on, is_digit));
            value = terms.ite(counts, next, value);
            goes_on = if position == 0 { terms.or(counts, is_negative) } else { counts };
        }
        let negated = terms.unary(UnaryOp::Neg, value, 64);
        let value = terms.ite(is_negative, negated, value);
        terms.hint_decimal(value, text);
        terms.extract(value, 0, 32)
    }

    /// The number of paths through an insertion sort that has `items[..next]` sorted, but for the one at `at`.
    fn sort(&mut self, items: &mut [Term], next: usize, at: usize) -> usize {
        if at == 0 && next == items.len() {
            let inversions: Vec<_> =
                items.windows(2).map(|pair| self.terms.binary(Slt, pair[1], pair[0])).collect();
            assert!(inversions.into_iter().all(|inversion| !self.can(inversion)));
            return 1;
        } else if at == 0 {
            return self.sort(items, next + 1, next);
        }
        let (moves, depth) = (self.terms.binary(Slt, items[at], items[at - 1]), self.solver.depth());
        let stays = self.terms.not(moves);
        assert!(self.can(moves) && self.can(stays));
        self.solver.assume(&mut self.terms, moves);
        items.swap(at, at - 1);
        let paths = self.sort(items, next, at - 1);
        items.swap(at, at - 1);
        self.solver.truncate(depth);
        self.solver.assume(&mut self.terms, stays);
        paths + self.sort(items, next, 0)
    }
}

#[test]
fn sorting_has_one_path_for_each_order() {
    let mut path = Path::new();
    let mut items = path.inputs(6, 32);
    assert_eq!(path.sort(&mut items, 1, 0), 720);
}

#[test]
fn numbers_that_bound_each_other_are_equal() {
    let mut path = Path::new();
    let [a, b, c, other] = path.inputs(4, 32)[..] else { unreachable!() };
    for (lesser, greater) in [(a, b), (other, a), (b, c), (c, a)] {
        let constraint = path.terms.binary(Sle, lesser, greater);
        path.solver.assume(&mut path.terms, constraint);
    }
    let equal = path.terms.eq(a, b);
    let differ = path.terms.not(equal);
    assert!(!path.can(differ));
    assert_eq!(path.solver.conflict(&mut path.terms, differ), Ok(vec![0, 2, 3]));
}

#[test]
fn a_midpoint_lies_between_its_ends() {
    let mut path = Path::new();
    let [low, high] = path.inputs(2, 32)[..] else { unreachable!() };
    path.take(low, Slt, 0, false);
    let is_ordered = path.terms.binary(Sle, low, high);
    path.solver.assume(&mut path.terms, is_ordered);
    let length = path.terms.binary(Sub, high, low);
    let half = path.op(length, SDiv, 2);
    let overflows = path.terms.binary(AddOverflows, low, half);
    assert!(!path.can(overflows));
    let middle = path.terms.binary(Add, low, half);
    let queries = [(Slt, high, middle), (Slt, middle, low), (Eq, middle, high)];
    let queries = queries.map(|(op, a, b)| path.terms.binary(op, a, b));
    assert_eq!(queries.map(|query| path.can(query)), [false, false, true]);

    // With the constraints goes the proof that the sum can't wrap.
    path.solver.truncate(0);
    let [is_positive, grows] = [low, half].map(|operand| path.op(operand, Sle, 0)).map(|c| path.terms.not(c));
    let wraps = path.terms.all([is_positive, grows, queries[1]]);
    assert!(path.can(wraps));
}

#[test]
fn a_quotient_and_remainder_make_up_the_dividend() {
    let mut path = Path::new();
    let seconds = path.inputs(1, 32)[0];
    path.take(seconds, Slt, 0, false);
    let (minutes, rest) = (path.op(seconds, SDiv, 60), path.op(seconds, SRem, 60));
    let whole = path.op(minutes, Mul, 60);
    let overflows = path.terms.binary(AddOverflows, whole, rest);
    assert!(!path.can(overflows));
    let sum = path.terms.binary(Add, whole, rest);
    let equal = path.terms.eq(sum, seconds);
    assert_eq!(path.sides(equal, Eq, 1), [true, false]);
}

#[test]
fn a_product_guarded_by_a_quotient_does_not_overflow() {
    let mut path = Path::new();
    let [a, b] = path.inputs(2, 32)[..] else { unreachable!() };
    path.take(a, Sle, 0, false);
    path.take(b, Sle, 0, false);
    let limit = path.terms.constant(i32::MAX as u64, 32);
    let quotient = path.terms.binary(SDiv, limit, b);
    let (is_guarded, overflows) =
        (path.terms.binary(Sle, a, quotient), path.terms.binary(MulOverflows, a, b));
    assert!(path.can(overflows));
    path.solver.assume(&mut path.terms, is_guarded);
    assert!(!path.can(overflows));
}

#[test]
fn equal_keys_hash_to_one_slot() {
    let mut path = Path::new();
    let [a, b] = path.inputs(2, 32)[..] else { unreachable!() };
    let slots = [a, b].map(|key| path.op(key, SRem, 7));
    path.take(slots[0], Eq, 2, true);
    path.take(slots[1], Eq, 3, true);
    let equal = path.terms.eq(a, b);
    assert!(!path.can(equal));
}

#[test]
fn merged_loops_keep_their_invariants() {
    let mut path = Path::new();
    let items = path.inputs(20, 32);
    let (mut greatest, mut balance) = (items[0], path.terms.constant(100, 32));
    for &item in &items {
        let (is_payment, terms) = (path.op(item, Ule, 1000), &mut path.terms);
        let (is_greater, is_covered) = (terms.binary(Slt, greatest, item), terms.binary(Sle, item, balance));
        greatest = terms.ite(is_greater, item, greatest);
        let paid = terms.binary(Sub, balance, item);
        let checked = terms.ite(is_covered, paid, balance);
        balance = terms.ite(is_payment, checked, balance);
    }
    let is_exceeded = path.terms.binary(Slt, greatest, items[0]);
    assert!(!path.can(is_exceeded));
    assert_eq!(path.sides(balance, Slt, 0), [false, true]);
}

#[test]
fn a_count_of_letters_can_take_any_value_up_to_the_length() {
    let mut path = Path::new();
    let mut count = path.terms.constant(0, 32);
    for byte in path.inputs(100, 8) {
        let (matches, more) = (path.op(byte, Eq, 66), path.op(count, Add, 1));
        count = path.terms.ite(matches, more, count);
    }
    for wanted in [1, 75, 100, 101] {
        assert_eq!(path.sides(count, Eq, wanted), [wanted <= 100, true]);
    }
}

#[test]
fn a_number_read_from_a_line() {
    let mut path = Path::new();
    let text = path.line(13);
    let value = path.atoi(&text);
    for (op, constant) in [(Eq, i32::MAX.into()), (Eq, i32::MIN.into()), (AddOverflows, 1), (MulOverflows, 2)]
    {
        assert_eq!(path.sides(value, op, constant), [true, true]);
    }
    path.take(value, Slt, 0, false);
    let index = path.terms.resize(value, 64, true);
    let offset = path.op(index, Mul, 4);
    assert_eq!(path.sides(offset, Ule, 36), [true, true]);

    let (is_inside, bytes) = (path.op(offset, Ule, 36), path.inputs(13, 8));
    let is_outside = path.terms.not(is_inside);
    let model = path.witness(is_outside, &bytes, Wish::Printable);
    assert_eq!(model.evaluate_all(&path.terms, &bytes[..3]), b"10\n".map(u64::from));

    path.take(value, Slt, 10, true);
    assert_eq!(path.sides(offset, Ule, 36), [true, false]);
    assert_eq!(path.solver.range(&path.terms, offset), (0, 36));
}

#[test]
fn the_length_of_a_long_line() {
    let mut path = Path::new();
    let text = path.line(1000);
    let mut length = path.terms.constant(1000, 64);
    for (position, &byte) in text.iter().enumerate().rev() {
        let (is_end, here) = (path.op(byte, Eq, 0), path.terms.constant(position as u64, 64));
        length = path.terms.ite(is_end, here, length);
    }
    assert_eq!(path.sides(length, Eq, 500), [true, true]);
    path.take(length, Ult, 900, false);
    assert_eq!(path.sides(text[700], Eq, 0), [false, true]);
    assert_eq!(path.sides(text[950], Eq, 0), [true, true]);

    let bytes = path.inputs(1000, 8);
    let model = path.witness(Term::TRUE, &bytes, Wish::Printable);
    assert!(model.evaluate_all(&path.terms, &bytes).iter().all(|byte| matches!(byte, 10 | 32..=126)));
}

#[test]
fn parsing_stops_at_a_terminator_stored_after_the_data() {
    let mut path = Path::new();
    let length = path.inputs(1, 16)[0];
    path.take(length, Ule, 30, true);
    let (mut goes_on, mut overruns, zero) = (Term::TRUE, Term::FALSE, path.terms.constant(0, 8));
    for (position, byte) in (0..).zip(path.inputs(32, 8)) {
        let (is_end, is_beyond) = (path.op(length, Eq, position), path.op(length, Ult, position));
        let terms = &mut path.terms;
        let (letter, reads_beyond) = (terms.ite(is_end, zero, byte), terms.and(goes_on, is_beyond));
        let (is_space, digit) = (terms.eq_constant(letter, 32), terms.with_constant(Sub, letter, 48));
        let is_digit = terms.with_constant(Ule, digit, 9);
        let is_taken = terms.or(is_space, is_digit);
        (goes_on, overruns) = (terms.and(goes_on, is_taken), terms.or(overruns, reads_beyond));
    }
    assert!(!path.can(overruns));
}

#[test]
fn mixes_of_random_numbers() {
    for (width, shifts) in [(32, &[30, 15, 0][..]), (64, &[60, 45, 30, 15, 0])] {
        let mut path = Path::new();
        let mut mix = path.terms.constant(0, width);
        for (random, &shift) in path.inputs(5, 32).into_iter().zip(shifts) {
            path.take(random, Slt, 0, false);
            let parity = path.op(random, SRem, 2);
            assert_eq!(path.sides(parity, Eq, 1), [true, true]);
            let wide = path.terms.resize(random, width, true);
            let shifted = path.op(wide, Shl, shift);
            mix = path.terms.binary(Xor, mix, shifted);
        }
        let negated = path.terms.unary(UnaryOp::Neg, mix, width);
        for data in [mix, path.op(negated, Sub, 1)] {
            for (op, constant) in
                [(Eq, 0), (Ult, 10), (AddOverflows, 1), (SubOverflows, 1), (MulOverflows, 2)]
            {
                assert_eq!(path.sides(data, op, constant), [true, true], "{op:?}");
            }
            let square_overflows = path.terms.binary(MulOverflows, data, data);
            assert!(path.can(square_overflows));
        }
    }
}

#[test]
fn few_bits_are_enumerated_through_floats() {
    let mut path = Path::new();
    let number = path.inputs(1, 32)[0];
    path.take(number, Ult, 50_000, true);
    let real = path.terms.unary(UnaryOp::SignedToFloat, number, 64);
    let half = path.op(real, FloatDiv, 2f64.to_bits() as i64);
    let (truncated, quotient) =
        (path.terms.unary(UnaryOp::FloatToSigned, half, 32), path.op(number, SDiv, 2));
    let difference = path.terms.binary(Sub, truncated, quotient);
    assert_eq!(path.sides(difference, Eq, 0), [true, false]);
}

#[test]
fn a_scaled_fraction_is_a_small_index() {
    let mut path = Path::new();
    let fraction = path.inputs(1, 64)[0];
    let [zero, one, ten] = [0.0, 1.0, 10.0].map(|value: f64| value.to_bits() as i64);
    path.take(fraction, FloatLt, one, true);
    path.take(fraction, FloatLt, zero, false);
    let scaled = path.op(fraction, FloatMul, ten);
    let index = path.terms.unary(UnaryOp::FloatToSigned, scaled, 32);
    assert_eq!(path.sides(index, Ule, 9), [true, false]);
    assert_eq!(path.sides(index, Eq, 7), [true, true]);
}

#[test]
fn witnesses_are_small_where_they_can_be() {
    let mut path = Path::new();
    let inputs = path.inputs(3, 32);
    let overflows = path.terms.binary(AddOverflows, inputs[0], inputs[1]);
    let model = path.witness(overflows, &inputs, Wish::SmallSigned);
    let values: Vec<_> =
        model.evaluate_all(&path.terms, &inputs).iter().map(|&v| sign_extend(v, 32)).collect();
    assert!((1..=9).contains(&values[0]) && values[2] == 0, "{values:?}");
}

#[test]
fn work_does_not_grow_with_unrelated_constraints() {
    let mut path = Path::new();
    let mut costs = Vec::new();
    for (index, input) in (0..).zip(path.inputs(10_000, 32)) {
        let before = path.solver.work();
        path.take(input, Sle, 0, false);
        assert_eq!(path.solver.connected(&path.terms, &[Symbol { index, width: 32 }]), [index as usize]);
        costs.push(path.solver.work() - before);
    }
    assert!(costs[9_999] <= costs[1] + 2);
}

#[test]
fn very_deep_terms_need_no_stack() {
    let mut path = Path::new();
    let [x, y] = path.inputs(2, 32)[..] else { unreachable!() };
    let chain = (0..100_000).fold(x, |sum, step| path.terms.binary([Add, Xor][step % 2], sum, y));
    assert_eq!(path.sides(chain, Eq, 12_345), [true, true]);
    assert_eq!(path.terms.symbols(chain).len(), 2);
    let query = path.op(chain, Eq, 1);
    assert!(path.solver.script(&path.terms, query, &|_| "x".into()).ends_with("(check-sat)\n"));
}

#[test]
fn a_number_has_the_divisors_that_its_divisors_give_it() {
    let mut path = Path::new();
    let number = path.inputs(1, 32)[0];
    path.take(number, Sle, 0, false);
    let (mut implied, mut impossible) = (Vec::new(), Vec::new());
    for divisor in 2..=64 {
        let rest = path.op(number, SRem, divisor);
        let [divides, leaves_rest] = path.sides(rest, Eq, 0);
        match (divides, leaves_rest) {
            (true, true) => path.take(rest, Eq, 0, divisor < 25),
            (true, false) => implied.push(divisor),
            _ => impossible.push(divisor),
        }
    }
    assert_eq!(implied[..9], [6, 10, 12, 14, 15, 18, 20, 21, 22]);
    // With one more prime it would not fit.
    assert_eq!(impossible[..4], [23, 29, 31, 37]);
    assert_eq!(path.solver.stats().by_layer[crate::Layer::Bits as usize], 0);
}
