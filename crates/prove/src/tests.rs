//! Proofs against the runs of generated programs, and of programs that are built to mislead.

use std::cell::Cell;
use std::sync::Mutex;

use pathfold_tests::induction::{Tally, check_seed, prove};
use pathfold_wire::Kind;

use crate::plan::Growth;
use crate::start;

thread_local! {
    /// Takes writes out of what a summary is about to learn.
    pub(crate) static OVERSIGHT: Cell<fn(&mut Growth)> = const { Cell::new(|_| ()) };
}

#[test]
fn no_proof_contradicts_a_run() {
    let tally = Mutex::default();
    (0..40).for_each(|seed| check_seed(seed, start, &tally).unwrap_or_else(|failure| panic!("{failure}")));
    let tally: Tally = tally.into_inner().expect("nothing has panicked");
    assert!(tally.proofs > tally.programs && tally.safe > 0, "{tally}");
    assert!(tally.late_faults > 0 && tally.endless > 0, "{tally}");
}

#[test]
fn a_write_that_is_left_out_of_a_summary_is_noticed() {
    let oversights: [fn(&mut Growth); 2] = [|it| it.variables.clear(), |it| it.regions.clear()];
    for oversight in oversights {
        OVERSIGHT.set(oversight);
        assert!((0..200).any(|seed| check_seed(seed, start, &Mutex::default()).is_err()));
    }
}

/// Each proof must leave the program's one assertion open, for a run that fails it after so many rounds.
fn assert_open(program: &str, rounds: u64) {
    let source =
        format!("#include <assert.h>\nint nondet_int(void); unsigned long nondet_ulong(void);\n{program}");
    let (_, proofs) = prove(&source, start);
    assert!(!proofs.is_empty());
    for proof in proofs {
        assert!(proof.open.iter().any(|it| it.kind == Kind::Assertion && it.rounds <= rounds));
    }
}

#[test]
fn a_bound_that_wraps_does_not_follow_from_a_tighter_one() {
    let program = "int main(void) {
        unsigned long m = nondet_ulong(), i = 5, k = 0;
        if (m < 5) return 0;
        while (i <= m && nondet_int()) {
            if (i + 1 != 0 && m + 1 != 0) i++;
            k++;
            assert(!(m == -1UL && k == 3000000));
        }
    }";
    assert_open(program, 2_999_999);
}

#[test]
fn long_steps_back_come_round_soon() {
    let program = "int main(void) {
        unsigned long x = 0;
        while (nondet_int()) x -= (1UL << 55) + (nondet_int() & 1);
        assert(x - (1UL << 40) > (1UL << 62));
    }";
    assert_open(program, 384);
}

#[test]
fn a_function_pointer_that_changes_is_still_called() {
    let program = "void good(void) {} void bad(void) { assert(0); }
    int main(void) {
        void (*f)(void) = good;
        unsigned n = 0;
        while (nondet_int()) if (++n == 3000000) f = bad;
        f();
    }";
    assert_open(program, 3_000_000);
}
