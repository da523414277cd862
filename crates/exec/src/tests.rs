use std::sync::Arc;

use pathfold_front::{Config, File};
use pathfold_ir::{Call, FunctionId, Program};
use pathfold_smt::{Answer, SharedZ3, Z3Process};
use pathfold_state::{Frontier, Mark, ObjectId, Value, Word};
use pathfold_wire::{Cut, Options};

use crate::*;

/// Takes the first feasible side of each fork, and lists what it is asked. As a library, it gives 7.
#[derive(Default)]
struct OnePath(Vec<String>);

impl Host for OnePath {
    fn choose<'p>(&mut self, _: &mut Path<'p>, fork: &Fork<'_, 'p>) -> Step<u32> {
        self.0.push(format!("{:?}", fork.answers));
        Ok(fork.answers.iter().position(|&it| it == Answer::Sat).unwrap() as u32)
    }
    fn report<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step {
        let example = path.example(fault.condition)?.unwrap();
        self.0.push((fault.explain)(path, &example).message);
        Ok(())
    }
    fn cut(&mut self, _: &Path, cut: Cut, _: Loss) {
        self.0.push(cut.message);
    }
    fn end(&mut self, _: &mut Path, ending: Ending) -> Step {
        self.0.push(if let Ending::Return(Some(Value::Known(it))) = ending {
            it.to_string()
        } else {
            "end".into()
        });
        Ok(())
    }
    fn enter(&mut self, path: &mut Path, _: FunctionId) -> (Mark, u32) {
        (Mark::unrestorable(path.state.at()), 0)
    }
    fn exceed(&mut self, _: &mut Path, _: &Frontier, _: Word) -> Step {
        Ok(())
    }
    fn escape(&mut self) -> Step {
        Ok(())
    }
    fn meet(&mut self, _: &mut Path) -> Step {
        Ok(())
    }
    fn holds(&self, _: &Mark) -> bool {
        false
    }
    fn assume(&mut self, _: &Path, _: bool) {}
    fn store(&mut self, _: ObjectId, _: u64, _: u8) {}
    fn notice(&mut self, _: &Path, _: Notice) {}
}

impl Library for OnePath {
    fn call<'m, 'p>(
        &'m self,
        _: Machine<'m, 'p>,
        _: Option<FunctionId>,
        _: &'p Call,
        _: Vec<Value>,
    ) -> Step<Value> {
        Ok(Value::Known(7))
    }
    fn objects(&self) -> &'static [(&'static str, u64)] {
        &[]
    }
}

fn compile(source: &str) -> Arc<Program> {
    let file = File { name: "a.c".to_owned(), text: source.to_owned() };
    Arc::new(pathfold_front::compile(&[file], &Config::default(), &|_| None).program.unwrap())
}

fn asked(source: &str) -> Vec<String> {
    let (code, mut host) = (Code::new(compile(source), Box::<OnePath>::default()), OnePath::default());
    let settings = Settings::new(Options::default()).with(|it| it.loop_bound = 2);
    let z3 = SharedZ3::new(Z3Process::from_environment());
    let mut path = Path::new(&code, settings, code.entries(Some("f")).unwrap()[0], z3);
    let machine = &mut Machine::new(&mut path, &mut host);
    let mut step = machine.start();
    while step.is_ok() {
        machine.begin_step();
        step = machine.run_node().and_then(|next| match next {
            Next::Node(node) => machine.go_to(node),
            Next::Return => {
                machine.return_from_call();
                Ok(())
            }
            Next::Moved => Ok(()),
        });
    }
    host.0
}

#[test]
fn concrete_code_asks_nothing_and_a_call_without_a_body_goes_to_the_library() {
    assert_eq!(
        asked("int g(void); int h(int n) { return n ? n * h(n - 1) : g(); } int f(void) { return h(3); }"),
        ["42"]
    );
}

#[test]
fn the_host_chooses_among_the_sides_that_the_path_condition_allows() {
    let source = "int f(int x) { if (x > 5) if (x < 3) return 1; return 2; }";
    assert_eq!(asked(source), ["[Sat, Sat]", "[Unsat, Sat]", "2"]);
}

#[test]
fn the_path_goes_on_without_the_inputs_of_a_fault() {
    let source = "int f(int x) { int q = 9 / x; return x == 0 ? q : 2; }";
    assert_eq!(asked(source), ["`9 / x` divides by zero", "[Unsat, Sat]", "2"]);
}

#[test]
fn the_loop_bound_counts_only_iterations_that_fork() {
    let source = "int f(unsigned x) { for (int i = 0; i < 9; i++) {} while (x) x--; return 0; }";
    assert_eq!(
        asked(source),
        ["[Sat, Sat]", "[Sat, Sat]", "[Sat, Sat]", "the loop forks in more than 2 iterations"]
    );
}
