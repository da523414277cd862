//! The program in the forms that tests and proofs need.

use std::ops::Range;

use pathfold_exec::Code;
use pathfold_ir::{
    Body, Callee, ClauseKind, Global, Node, NodeId, NodeKind, Op, Operand, Program, Span, Terminator,
};

pub struct Subject {
    pub(crate) code: Code,
    /// With every variable of static storage as an input, if there are any. A caller or an earlier call may have set
    /// them, so only this tells what a function other than `main` can reach.
    pub(crate) in_any_state: Option<Code>,
}

impl Subject {
    /// `load` adds the library to a program.
    pub fn new(original: &Program, load: impl Fn(Program) -> Code) -> Self {
        let mut program = original.clone();
        for body in program.functions.values_mut().flat_map(|it| &mut it.body) {
            if !original.is_built_in(body.span) {
                decide_on_last_operands(original, body);
            }
        }
        let is_variable = |global: &Global| !global.read_only && !original.is_built_in(global.span);
        let in_any_state = original.globals.values().any(is_variable).then(|| {
            let mut program = program.clone();
            program.globals.values_mut().filter(|it| is_variable(it)).for_each(|it| it.initial = None);
            load(program)
        });
        Self { code: load(program), in_any_state }
    }
}

/// The parts of a function that state something about it, as `assert(a && b)` does. They have no branches to cover.
pub(crate) struct Claims {
    calls: Vec<Span>,
    /// These are no code to a compiler.
    clauses: Vec<Span>,
    invariants: Vec<Range<NodeId>>,
}

impl Claims {
    pub(crate) fn of(program: &Program, body: &Body) -> Self {
        let calls_of = |words: &[&str]| {
            let is_claim = |op: &Op| {
                let Op::Call(call) = op else { return false };
                let Callee::Direct(callee) = call.callee else { return false };
                let callee = &program.functions[callee];
                callee.body.is_none() && words.iter().any(|it| callee.name.contains(it))
            };
            let instrs = body.nodes.values().flat_map(|node| &node.instrs);
            instrs.filter(|it| is_claim(&it.op)).map(|it| it.span).collect::<Vec<_>>()
        };
        let mut clauses = calls_of(&["__pathfold_ensures"]);
        clauses.extend(body.clauses.iter().filter(|it| it.kind != ClauseKind::Extent).map(|it| it.span));
        let invariants = body.invariants.iter().map(|it| it.head..it.end).collect();
        Self { calls: calls_of(&["assert", "assume"]), clauses, invariants }
    }

    pub(crate) fn is_annotation(&self, id: NodeId, node: &Node) -> bool {
        self.invariants.iter().any(|it| it.contains(&id))
            || self.clauses.iter().any(|it| it.contains(node.span))
    }

    pub(crate) fn include(&self, id: NodeId, node: &Node) -> bool {
        self.is_annotation(id, node) || self.calls.iter().any(|it| it.contains(node.span))
    }
}

/// In `return a && b` the graph takes `b` for the result. People and gcov see two more branches there.
fn decide_on_last_operands(program: &Program, body: &mut Body) {
    let shortcut = |node: &Node| match (node.kind, &node.instrs.last()?.op, &node.terminator) {
        (NodeKind::Branch, &Op::Copy { to, from: Operand::Constant(_) }, &Terminator::Jump(join)) => {
            Some((join, to))
        }
        _ => None,
    };
    let shortcuts: rustc_hash::FxHashSet<_> = body.nodes.values().filter_map(shortcut).collect();
    let claims = Claims::of(program, body);
    for id in body.nodes.ids() {
        let node = &body.nodes[id];
        let (Some(last), &Terminator::Jump(join)) = (node.instrs.last().cloned(), &node.terminator) else {
            continue;
        };
        let Op::Compare { to, condition } = last.op else { continue };
        if node.kind != NodeKind::Statement || !shortcuts.contains(&(join, to)) || claims.include(id, node) {
            continue;
        }
        let [then, otherwise] = [1, 0].map(|truth| {
            let mut copy = last.clone();
            copy.op = Op::Copy { to, from: Operand::Constant(truth) };
            let terminator = Terminator::Jump(join);
            body.nodes.push(Node { kind: NodeKind::Branch, span: last.span, instrs: vec![copy], terminator })
        });
        let node = &mut body.nodes[id];
        node.instrs.pop();
        (node.kind, node.terminator) =
            (NodeKind::Decision, Terminator::Branch { condition, then, otherwise });
    }
}
