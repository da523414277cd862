//! What the findings about loops say.

use pathfold::Options;

use crate::analyse;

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
