use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use pathfold_exec::{Code, Ending, Path, Step};
use pathfold_front::{Config, File, compile};
use pathfold_libc::Libc;
use pathfold_smt::{SharedZ3, Z3Process};
use pathfold_state::Value;
use pathfold_wire::{Merge, Options};

use crate::strategy::{Budget, Sweep};
use crate::*;

const CHOICES: &str = "int main(void) { if (coin()) return 1; if (coin()) return 2; return 3; }";

pub(crate) fn code(source: &str) -> Code {
    let text = format!(
        "_Bool __VERIFIER_nondet_bool(void); static int coin(void) {{ return __VERIFIER_nondet_bool(); }} {source}"
    );
    let program =
        compile(&[File { name: "a.c".to_owned(), text }], &Config::default(), &|_| None).program.unwrap();
    let library = Box::new(Libc::new(&program));
    Code::new(Arc::new(program), library)
}

pub(crate) fn explorer(code: &Code, merge: Merge) -> Explorer<'_> {
    let (setup, z3) = (Setup { merge, ..Setup::new(Options::default()) }, Z3Process::from_environment());
    Explorer::new(code, setup, code.entries(None).unwrap()[0], SharedZ3::new(z3))
}

#[derive(Default)]
struct Returns(Vec<u64>);

impl Observer for Returns {
    fn end(&mut self, _: &Path, ending: Ending) -> Step {
        self.0.extend(if let Ending::Return(Some(Value::Known(it))) = ending { Some(it) } else { None });
        Ok(())
    }
}

fn returns(source: &str, strategies: Vec<Box<dyn Strategy>>) -> Vec<u64> {
    let (code, seen) = (code(source), Rc::<RefCell<Returns>>::default());
    let mut explorer = explorer(&code, Merge::None);
    explorer.search.strategies = strategies;
    explorer.observe(seen.clone(), 0);
    assert_eq!(explorer.explore(100_000, u64::MAX), Progress::Done);
    seen.take().0
}

#[test]
fn the_true_side_comes_first_unless_a_strategy_says_otherwise() {
    struct Backwards;
    impl Strategy for Backwards {
        fn order(&mut self, _: &mut Path, sides: &mut Vec<u32>) {
            sides.reverse();
        }
    }
    assert_eq!(returns(CHOICES, vec![]), [1, 2, 3]);
    assert_eq!(returns(CHOICES, vec![Box::new(Backwards)]), [3, 2, 1]);
}

#[test]
fn a_sweep_gets_past_an_endless_subtree() {
    let source = CHOICES.replace("return 1;", "for (;;);");
    assert_eq!(returns(&source, vec![Box::new(Sweep::new(Budget::Steps(1000)))]), [2, 3]);
}

#[test]
fn each_mode_folds_what_the_one_before_leaves() {
    let paths = |source| {
        let code = code(source);
        [Merge::None, Merge::Exit, Merge::Join, Merge::Values].map(|merge| {
            let mut explorer = explorer(&code, merge);
            explorer.explore(u64::MAX, u64::MAX);
            explorer.results().paths
        })
    };
    assert_eq!(paths("void f(void) { if (coin()) coin(); } int main(void) { f(); f(); f(); }"), [8, 1, 1, 1]);
    assert_eq!(
        paths("int main(void) { int dead; if (coin()) dead = 1; if (coin()) dead = 2; }"),
        [4, 4, 1, 1]
    );
    assert_eq!(
        paths("int main(void) { int n = 0; if (coin()) n += 1; if (coin()) n += 2; return n; }"),
        [4, 4, 4, 1]
    );
}

#[test]
fn statistics_describe_one_walk() {
    let code = code("int length(const char *s) { int n = 0; while (s[n]) n++; return n > 20; }");
    let (entries, z3) = (code.entries(Some("length")).unwrap(), SharedZ3::new(Z3Process::from_environment()));
    let setup = Setup::new(Options::default());
    let mut whole = Exploration::new(&code, setup.clone(), entries.clone(), z3.clone());
    let mut first = Exploration::single_pass(&code, setup, entries[0], z3);
    assert_eq!([whole.advance(u64::MAX), first.advance(u64::MAX)], [Progress::Done; 2]);
    assert!(whole.work() > 2 * first.work());
    assert_eq!(whole.stats().steps, first.stats().steps);
}
