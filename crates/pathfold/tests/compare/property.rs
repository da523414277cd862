//! Generated pairs of programs, against running both on many inputs.

use fastrand::Rng;
use pathfold::{Likeness, Program, Witness};

use crate::{compile, finish, options, start};

/// No search and no made-up input gets this far, so only a sound proof stays silent.
const FAR: usize = 20_000;

const LOOPS: [&str; 4] = [
    "for (i = 0; i < n; i++) { BODY }",
    "while (i < n) { BODY i++; }",
    "for (int k = n; k > 0; k--, i++) { BODY }",
    "if (n > 0) do { BODY } while (++i < n);",
];

/// Each is followed by one that means the same, and by some that may not.
const STATEMENTS: [&[&str]; 7] = [
    &["a += i;", "a = i + a;", "a += i % 19001;", "a += b;"],
    &["b ^= a;", "b = a ^ b;", "b |= a;", "if (i < 19002) b ^= a;"],
    &["if (a & 1) b++;", "b += a % 2;", "if (a & 1 || i == 19003) b++;", "if (a & 2) b++;"],
    &[
        "printf(\"%u \", a % 7);",
        "printf(\"%d\", a % 7); putchar(' ');",
        "printf(\"%u \", a % 7 + i / 19004);",
        ";",
    ],
    &["v[i & 3] += a;", "v[i & 3] = a + v[i & 3];", "v[i & 3] += a + (i > 19005);", "v[i & 1] += a;"],
    &["g = g * 3 + v[1];", "g = v[1] + 3 * g;", "g = g * 3 + v[i > 19006 ? 2 : 1];", "g += v[1];"],
    &[
        "s = s == 2 ? 0 : 2;",
        "if (s == 2) s = 0; else s = 2;",
        "if (s == 2 && i != 19007) s = 0; else s = 2;",
        "s = 2;",
    ],
];

fn program(form: &str, statements: &[&str]) -> String {
    let body = form.replace("BODY", &statements.join(" "));
    format!(
        "unsigned g, v[4]; int main(void) {{ int n, i = 0, s = 0; unsigned a = 1, b = 2; scanf(\"%d\", &n); {body}
        printf(\"%u %u %u %u %d\", a, b, g, v[2] + v[3], s); }}"
    )
}

fn output(program: &Program, stdin: &[u8]) -> String {
    let mut witness = Witness::default();
    witness.stdin = stdin.to_vec();
    let ran = program.replay(&options(), &witness);
    assert!(ran.findings.is_empty() && ran.cut.is_none(), "{ran:?}");
    ran.output
}

#[test]
fn programs_that_differ_are_never_the_same() {
    let seeds = std::env::var("PATHFOLD_SEEDS").map_or(12, |it| it.parse().unwrap());
    let mut verdicts = Vec::new();
    for seed in 0..seeds {
        let random = &mut Rng::with_seed(seed);
        let rows = [(); 3].map(|()| STATEMENTS[random.usize(..STATEMENTS.len())]);
        let (mut own, odd) = (rows.map(|row| row[random.usize(..2)]), random.usize(..3));
        own[odd] = rows[odd][[1, 2, 2, 3][seed as usize % 4]];
        let texts = [rows.map(|row| row[0]), own].map(|it| program(LOOPS[random.usize(..LOOPS.len())], &it));
        let mut options = options();
        options.max_steps = 100_000;
        let result =
            finish(&mut start(&texts[0], &texts[1], &options, &Default::default()).unwrap(), u64::MAX);

        let programs = texts.each_ref().map(|text| compile("a.c", text, &options).unwrap());
        let outputs = |stdin: &[u8]| programs.each_ref().map(|it| output(it, stdin));
        match result.verdict {
            Likeness::Same => (0..9).chain([FAR, FAR + 1]).for_each(|n| {
                let [expected, got] = outputs(n.to_string().as_bytes());
                assert!(expected == got, "they differ on {n}: {texts:#?}");
            }),
            Likeness::Different => {
                let difference = result.difference;
                assert_ne!(difference.expected, difference.got);
                assert_eq!(outputs(&difference.stdin), [difference.expected, difference.got], "{texts:#?}");
            }
            verdict => assert_eq!(verdict, Likeness::Unknown, "{texts:#?}"),
        }
        verdicts.push(result.verdict);
    }
    assert!(
        [Likeness::Same, Likeness::Different, Likeness::Unknown].iter().all(|it| verdicts.contains(it)),
        "{verdicts:?}"
    );
}
