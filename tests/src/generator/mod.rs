//! Seeded random C programs that have few inputs, merge often, and fail in ways that depend on their state.
//!
//! Each program uses a random few of the features, so that those meet each other, and few variables, so that
//! a write is often read. Faults are rare early on, and `main` ends by testing some of the state.

mod expression;
mod hidden;
mod statement;
mod states;

use fastrand::Rng;

use self::hidden::Hidden;
use self::states::{EXIT_HANDLERS, LONG_JUMPS};

/// It starts in `main`, or in `with_parameters`, whose pointers are inputs too.
pub(crate) fn program(seed: u64, with_parameters: bool) -> String {
    write(seed, with_parameters, |_| true)
}

/// One for a run in which every uninitialised byte is an input.
pub(crate) fn program_with_small_objects(seed: u64) -> String {
    write(seed, false, |state| !state.has_large_objects)
}

fn write(seed: u64, with_parameters: bool, is_wanted: fn(&&Hidden) -> bool) -> String {
    let mut rng = Rng::with_seed(seed);
    let hidden: Vec<_> = hidden_states(&mut rng, with_parameters).into_iter().filter(is_wanted).collect();
    let percent = if hidden.is_empty() { 35 } else { 15 };
    let features = Feature::ALL.into_iter().filter(|_| rng.u8(..100) < percent).collect();
    let mut generator = Generator { rng, features, hidden, text: PRELUDE.to_owned(), ..Generator::default() };
    generator.globals();
    generator.declare_hidden();
    for _ in 0..generator.rng.u8(1..=3) {
        generator.helper();
    }
    generator.exit_handler();
    generator.main(with_parameters);
    generator.text
}

/// Up to two. In a program with parameters, the first is behind one of them.
fn hidden_states(rng: &mut Rng, with_parameters: bool) -> Vec<&'static Hidden> {
    let (behind_parameter, mut others): (Vec<_>, Vec<_>) =
        states::ALL.iter().partition(|it| it.parameter.is_some());
    let count = [0, 0, 1, 1, 1, 2][rng.usize(..6)];
    let mut chosen = Vec::from_iter(rng.choice(behind_parameter).filter(|_| with_parameters && count > 0));
    rng.shuffle(&mut others);
    chosen.extend(&others[..count - chosen.len()]);
    chosen
}

/// See the oracle for `ASK`.
const PRELUDE: &str = r#"#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define BIT __VERIFIER_nondet_bool()
#define SMALL (__VERIFIER_nondet_uchar() & 3)
#define PICK(v) (v = __VERIFIER_nondet_int(), __VERIFIER_assume((v >= 0) & (v < 3)))
#define ASK __VERIFIER_nondet_ushort()
#define CHAR (ASK, getchar())
#define PEEK ungetc(CHAR, stdin)
#define LINE (ASK, ASK, fgets(line, 3, stdin))
#define SCAN(...) (ASK, scanf(__VA_ARGS__))
_Bool __VERIFIER_nondet_bool(void); unsigned char __VERIFIER_nondet_uchar(void); unsigned short __VERIFIER_nondet_ushort(void); int __VERIFIER_nondet_int(void); void __VERIFIER_assume(int);
struct node { int value; unsigned bits : 2; int pair[2]; struct node *next; };
"#;

/// The inputs of one run have about 2 to this power values.
const INPUT_BITS: u32 = 7;
/// How many of them are kept for a last look at the hidden state.
const PROBE_BITS: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Arithmetic,
    Arrays,
    Assumptions,
    Bytes,
    FunctionPointers,
    Heap,
    Jumps,
    Library,
    Lists,
    Loops,
    Pointers,
    Recursion,
    Statics,
    Stdin,
    Structs,
    Switches,
    Uninitialised,
}

impl Feature {
    const ALL: [Self; 17] = [
        Self::Arithmetic,
        Self::Arrays,
        Self::Assumptions,
        Self::Bytes,
        Self::FunctionPointers,
        Self::Heap,
        Self::Jumps,
        Self::Library,
        Self::Lists,
        Self::Loops,
        Self::Pointers,
        Self::Recursion,
        Self::Statics,
        Self::Stdin,
        Self::Structs,
        Self::Switches,
        Self::Uninitialised,
    ];
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Integer,
    /// May be read but not written, so that loops and recursions end.
    Counter,
    Narrow,
    /// Of three integers.
    Array,
    Pointer,
    Struct,
}

struct Generator {
    rng: Rng,
    features: Vec<Feature>,
    hidden: Vec<&'static Hidden>,
    text: String,
    depth: usize,
    scope: Vec<(Sort, String)>,
    names: u32,
    /// The bits of input that a call of each finished helper takes.
    helpers: Vec<u32>,
    /// The bits of input that the current function may still take.
    bits_left: u32,
    /// How often the current statement can run in one call.
    repeats: u32,
    in_loop: bool,
}

impl Default for Generator {
    fn default() -> Self {
        Self {
            rng: Rng::with_seed(0),
            features: Vec::new(),
            hidden: Vec::new(),
            text: String::new(),
            depth: 0,
            scope: Vec::new(),
            names: 0,
            helpers: Vec::new(),
            bits_left: 0,
            repeats: 1,
            in_loop: false,
        }
    }
}

impl Generator {
    fn globals(&mut self) {
        self.declare(Sort::Integer, "int @;");
        if self.has(Feature::Arrays) {
            self.declare(Sort::Array, "int @[3] = {1, 0, 2};");
        }
        if self.has(Feature::Structs) {
            self.declare(Sort::Struct, "struct node @;");
        }
        if self.has(Feature::Pointers) || self.has(Feature::Heap) {
            self.declare(Sort::Pointer, "int *@ = &v0;");
        }
        if self.has(Feature::Lists) {
            self.line("struct node *list;");
        }
        if self.has(Feature::Stdin) {
            self.line("char line[3];");
        }
    }

    fn helper(&mut self) {
        let (name, bits) = (format!("f{}", self.helpers.len()), self.rng.u32(1..=3));
        let recurses = self.has(Feature::Recursion) && self.chance(50);
        self.bits_left = bits;
        self.block(&format!("static int {name}(int a, int *p)"), |this| {
            this.scope.push((Sort::Counter, "a".to_owned()));
            if this.has(Feature::Pointers) || this.has(Feature::Heap) {
                this.scope.push((Sort::Pointer, "p".to_owned()));
            }
            if this.has(Feature::Statics) {
                this.declare(Sort::Integer, "static int @;");
            }
            this.locals();
            if this.chance(50) || this.change_hidden().is_none() {
                this.quiet_branch();
            }
            this.statements(0..=2);
            if recurses {
                let target = this.place();
                this.line(&format!("if (a == 1) {target} = {name}(a - 1, p);"));
            }
            let result = if this.chance(50) { "0".to_owned() } else { this.expression(1) };
            this.line(&format!("return {result};"));
        });
        self.helpers.push((bits - self.bits_left) << u32::from(recurses));
    }

    fn exit_handler(&mut self) {
        if self.hides(&EXIT_HANDLERS) {
            self.block("static void last(void)", |this| {
                this.line("ending = 1;");
                this.probe("v0");
            });
        }
    }

    fn main(&mut self, with_parameters: bool) {
        self.bits_left = if self.hidden.is_empty() { INPUT_BITS } else { INPUT_BITS - PROBE_BITS };
        let parameters: String =
            self.hidden.iter().flat_map(|it| it.parameter).flat_map(|it| [", ", it]).collect();
        let head = if with_parameters {
            format!("int with_parameters(int *p, struct node *first{parameters})")
        } else {
            "int main(void)".to_owned()
        };
        self.block(&head, |this| {
            if with_parameters && parameters.is_empty() {
                this.scope.push((Sort::Pointer, "p".to_owned()));
                if this.has(Feature::Lists) {
                    this.line("list = first;");
                }
            }
            this.begin_hidden();
            let input = if this.hidden.is_empty() { this.input() } else { this.bit() };
            let shared = this.declare(Sort::Integer, &format!("int @ = {};", input.unwrap_or_default()));
            this.jump_target(&shared);
            this.change_hidden();
            this.locals();
            this.call_statement(Some(&shared));
            this.statements(if this.hidden.is_empty() { 2..=5 } else { 0..=3 });
            if !this.hides(&EXIT_HANDLERS) {
                this.probe(&shared);
            }
            this.line("return 0;");
        });
    }

    fn jump_target(&mut self, shared: &str) {
        if !self.hides(&LONG_JUMPS) {
            return;
        }
        let kept = self.declare(Sort::Integer, &format!("volatile int @ = {shared};"));
        self.block("switch (setjmp(back))", |this| {
            this.line("case 0: break;");
            this.line(&format!("case 2: {kept}++;"));
            this.block("default:", |this| this.probe(&kept));
            this.line("return 0;");
        });
    }

    /// Gives most values of some state a finding of their own, so that losing one shows.
    fn probe(&mut self, shared: &str) {
        let outer = std::mem::replace(&mut self.bits_left, PROBE_BITS);
        let view = self.view_hidden().filter(|_| self.chance(85));
        self.bits_left = outer;
        let own = if self.chance(40) { shared.to_owned() } else { self.leaf() };
        let (first, second) = match view {
            Some(view) => (view, own),
            None if self.chance(50) => (own, self.leaf()),
            None => (own, "0".to_owned()),
        };
        self.line(&format!("int probe = {first} & 3; probe += 4 * ({second} & 1);"));
        let spared = self.rng.u8(..3);
        let tests: Vec<_> =
            (0..8).filter(|&it| it != spared).map(|it| format!("assert(probe != {it});")).collect();
        self.line(&tests.join(" "));
    }

    /// Declares a variable, whose name stands for `@`.
    fn declare(&mut self, sort: Sort, declaration: &str) -> String {
        let name = self.fresh_name();
        self.line(&declaration.replace('@', &name));
        self.scope.push((sort, name.clone()));
        name
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names - 1)
    }

    fn variable(&mut self, sort: Sort) -> Option<String> {
        let names: Vec<_> = self.scope.iter().filter(|it| it.0 == sort).map(|it| it.1.clone()).collect();
        self.rng.choice(names)
    }

    fn block(&mut self, head: &str, contents: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        self.line(&format!("{head} {{"));
        self.depth += 1;
        contents(self);
        self.depth -= 1;
        self.line("}");
        self.scope.truncate(outer);
    }

    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    /// Takes from the budget of inputs, if enough is left.
    fn spend(&mut self, bits: u32) -> Option<()> {
        self.bits_left = self.bits_left.checked_sub(bits * self.repeats)?;
        Some(())
    }

    /// Tries `attempt` until it can be applied.
    fn some<T>(&mut self, attempt: impl Fn(&mut Self) -> Option<T>) -> T {
        loop {
            if let Some(result) = attempt(self) {
                return result;
            }
        }
    }

    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn one_of<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }
}
