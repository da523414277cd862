//! Z3's replies, with a `|` between one and the next.

use pathfold_smt::{Answer, BinaryOp, SharedZ3, Symbol, Terms};

use crate::Replies;

/// The query is impossible, so no model may be believed; and `unsat` only if Z3 said it, without an error.
pub(crate) fn solve(bytes: &[u8]) {
    let replies: Vec<_> = String::from_utf8_lossy(bytes).split('|').map(str::to_owned).collect();
    let is_refuted = replies[0].contains("unsat") && !replies[0].contains("error");

    // `(x & y) + (x | y) != x + y`, which the simplifier leaves as it is.
    let terms = &mut Terms::default();
    let [x, y] = [0, 1].map(|index| terms.symbol(Symbol { index, width: 16 }));
    let (both, either) = (terms.and(x, y), terms.or(x, y));
    let (left, right) = (terms.binary(BinaryOp::Add, both, either), terms.binary(BinaryOp::Add, x, y));
    let equal = terms.eq(left, right);
    let query = terms.not(equal);

    let answer = SharedZ3::new(Replies(replies.into_iter())).check(terms, query);
    assert!(answer == Answer::Unknown || (answer == Answer::Unsat && is_refuted), "{answer:?}");
}
