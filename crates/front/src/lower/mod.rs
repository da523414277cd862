//! From the typed tree to control-flow graphs. It keeps the user's definitions and what they refer to.

mod branch;
mod cell;
mod effects;
mod extent;
mod function;
mod graph;
mod guard;
mod order;
mod place;
mod rows;
mod scope;
mod sequence;
mod statement;
mod thread;
mod types;
mod unsupported;
mod value;

use pathfold_ir::{Function, FunctionId, Global, GlobalId, Initial, Program, Sources, TypeId, starts_thread};
use rustc_hash::{FxHashMap, FxHashSet};

use self::types::Records;
use crate::tree::{Expr, Tree};

pub(crate) fn lower(tree: &Tree, sources: Sources, has_one_order: bool) -> Program {
    let program = Program { sources, ..Program::default() };
    let (functions, globals, waiting, records) = Default::default();
    let (effects, converted, followed, clashes, confined) = Default::default();
    let mut output = Output {
        tree,
        program,
        functions,
        globals,
        waiting,
        records,
        crossed_variables: 0,
        has_threads: tree.functions.values().any(|it| it.is_referenced && starts_thread(it.name)),
        effects,
        converted,
        followed,
        clashes,
        confined,
    };
    for (id, function) in tree.functions.iter() {
        if function.definition.as_ref().is_some_and(|definition| !definition.is_optional) {
            output.function(id);
        }
    }
    for (id, global) in tree.globals.iter() {
        if global.name.is_some() && global.owner.is_none() && global.initial.is_some() {
            output.global(id);
        }
    }
    while let Some(next) = output.waiting.pop_front() {
        output.fill(next);
    }
    output.program.types.named_sizes =
        tree.named_sizes.iter().filter_map(|(&name, &size)| Some((name.to_owned(), size?))).collect();
    output.fill_records();
    output.drop_needless_guards();
    output.settle_orders(has_one_order);
    output.program
}

struct Output<'a, 't> {
    tree: &'t Tree<'a>,
    program: Program,
    /// From the tree's ids to the program's.
    functions: FxHashMap<FunctionId, FunctionId>,
    globals: FxHashMap<GlobalId, GlobalId>,
    /// What has an id in the program, but no contents yet.
    waiting: std::collections::VecDeque<Waiting>,
    records: Records<'a>,
    crossed_variables: usize,
    /// Without them, a thread-local variable is like any other.
    has_threads: bool,
    effects: effects::Effects<'a>,
    /// The types to which a pointer may have been made to point that pointed to something else.
    converted: FxHashSet<TypeId>,
    /// The pointer that is being lowered for an access, and the offset in it that the access checks.
    followed: [Option<Expr<'a>>; 2],
    /// The unsequenced accesses in the expression that is being lowered.
    clashes: Vec<sequence::Clash<'a>>,
    /// The rows and members in it that the library calls around them must stay in.
    confined: Vec<Expr<'a>>,
}

#[derive(Clone, Copy)]
enum Waiting {
    Function(FunctionId),
    Global(GlobalId),
}

impl Output<'_, '_> {
    fn function(&mut self, id: FunctionId) -> FunctionId {
        if let Some(&known) = self.functions.get(&id) {
            return known;
        }
        let crate::tree::Function { name, ty, span, is_static, never_returns, is_undeclared, .. } =
            self.tree.functions[id];
        let function = Function {
            name: name.to_owned(),
            ty: self.ty(ty),
            span,
            is_static,
            never_returns,
            is_undeclared,
            body: None,
        };
        self.waiting.push_back(Waiting::Function(id));
        *self.functions.entry(id).or_insert(self.program.functions.push(function))
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        if let Some(&known) = self.globals.get(&id) {
            return known;
        }
        let global = &self.tree.globals[id];
        let lowered = Global {
            name: global.name.map(str::to_owned),
            ty: self.ty(global.ty),
            size: global.ty.size().unwrap_or(0).max(global.extent),
            span: global.span,
            owner: global.owner.map(|owner| self.function(owner)),
            read_only: global.is_string || global.ty.qualifiers.is_const,
            initial: None,
        };
        self.waiting.push_back(Waiting::Global(id));
        *self.globals.entry(id).or_insert(self.program.globals.push(lowered))
    }

    fn fill(&mut self, waiting: Waiting) {
        let tree = self.tree;
        match waiting {
            Waiting::Function(id) => {
                let function = &tree.functions[id];
                let body = function
                    .definition
                    .as_ref()
                    .map(|definition| function::lower(self, function, definition));
                self.program.functions[self.functions[&id]].body = body;
                self.effects.end_function(id);
            }
            Waiting::Global(id) => {
                let renumber = |(offset, initial): &(u64, Initial)| match *initial {
                    Initial::Global(target, bytes) => (*offset, Initial::Global(self.global(target), bytes)),
                    Initial::Function(target) => (*offset, Initial::Function(self.function(target))),
                    Initial::Bytes(_) => (*offset, initial.clone()),
                };
                let initial =
                    tree.globals[id].initial.as_ref().map(|runs| runs.iter().map(renumber).collect());
                self.program.globals[self.globals[&id]].initial = initial;
            }
        }
    }
}
