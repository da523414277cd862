//! What the findings about loops say.

use pathfold::{CutReason, Kind, Options, Verdict, Witness};

use crate::{analyse, compile, options};

fn messages(source: &str) -> Vec<String> {
    analyse(source, &Options::default()).findings.into_iter().map(|finding| finding.message).collect()
}

#[test]
fn a_failing_invariant_says_when_it_fails() {
    let nested = |claim: &str| {
        messages(&format!(
            "int main(void) {{
                for (int i = 0; i < 3; i++)
                    /*@ loop invariant 0 <= j <= 2 && {claim}; */
                    for (int j = 0; j < 2; j++) do __CPROVER_loop_invariant(i < 2) {{}} while (0);
            }}"
        ))
    };
    assert_eq!(nested("j < 2"), ["the loop invariant `j < 2` fails after an iteration"]);
    assert_eq!(nested("i == 0"), ["the loop invariant `i == 0` fails on entry to the loop"]);
    assert_eq!(nested("1"), ["the loop invariant `i < 2` fails on entry to the loop"]);
}

#[test]
fn an_endless_loop_says_why() {
    let cases = [
        (
            "while (getchar() != '.') {}",
            "the input has ended, but it goes on calling getchar, so `getchar() != '.'` stays true",
        ),
        (
            "while (!scanf(\"%d\", &n)) {}",
            "scanf meets the same character of the input each time, so `!scanf(\"%d\", &n)` stays true",
        ),
        (
            "for (;;) if (n < 0) break;",
            "an iteration changes nothing that it depends on, so `n < 0` stays false",
        ),
        (
            "for (char *p = s; *p; p = s + 1 - (p - s)) {}",
            "it is back at the same values every 2 iterations, so `*p` stays true",
        ),
        (
            "for (unsigned u = 3; u >= 0; u--) {}",
            "`u >= 0` stays true for every value that u takes, whose type is 'unsigned int'",
        ),
        (
            "while (n != 1 || n != 2) {}",
            "an iteration changes nothing that it depends on, so it takes no way out",
        ),
    ];
    for (text, why) in cases {
        let source = format!("#include <stdio.h>\nint main(void) {{ int n = 0; char s[] = \"ab\"; {text} }}");
        assert_eq!(messages(&source), [format!("this loop never ends: {why}")]);
    }
}

#[test]
fn a_loop_that_is_meant_to_go_on_or_waits_for_the_world_is_no_finding() {
    let loops = [
        "for (;;) {}",
        "while (1) assert(on);",
        "while (on) rand();",
        "while (on) time(0);",
        "while (on) __VERIFIER_nondet_int();",
        "while (on) idle();",
        "while (!ready) {}",
        "while (!device->status) {}",
        "signal(SIGINT, stop); while (on) {}",
        "while (on) malloc(1);",
        "for (int count = 0; on; count++) {}",
        "for (int count = 0; on;) count += on;",
    ];
    for text in loops {
        let source = format!(
            "#include <assert.h>\n#include <signal.h>\n#include <stdlib.h>\n#include <time.h>
             int on = 1; volatile int ready; struct port {{ int status; }} port; volatile struct port *device = &port;
             void idle(void); void stop(int number) {{ on = 0; }}
             int main(void) {{ {text} }}"
        );
        let report = analyse(&source, &options("--max-steps 5000"));
        assert_eq!(
            (report.verdict, report.cuts.last().map(|it| it.reason)),
            (Verdict::Unknown, Some(CutReason::MaxSteps)),
            "{text}"
        );
    }
}

#[test]
fn without_the_check_the_endless_runs_are_left_out() {
    let source =
        "int main(void) { int n = __VERIFIER_nondet_int(); while (n == 3) {} __VERIFIER_assert(n != 3); }";
    assert_eq!(analyse(source, &options("--no-check endless-loop")).verdict, Verdict::Safe);
}

#[test]
fn a_replay_that_reads_the_same_byte_again_and_again_is_not_stuck() {
    let source = "#include <stdio.h>
        int main(void) { while (getchar() == 'a') {} return 1 / (getchar() - 'z'); }";
    let (options, mut witness) = (Options::default(), Witness::default());
    witness.stdin = [&[b'a'; 2000][..], b".z"].concat();
    let ran = compile(source, &options).unwrap().replay(&options, &witness);
    assert_eq!(ran.findings.iter().map(|it| it.kind).collect::<Vec<_>>(), [Kind::DivisionByZero]);
}
