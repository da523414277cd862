//! What the graphs say of reads that no better input would help: of a stream that a loop has drained, or of text that
//! the program has built. `--valid-input` must not take their success for granted.

use pathfold_flow::{LoopId, Loops, is_read, is_tested_for_end};
use pathfold_ir::{
    Body, Callee, FunctionId, NodeId, Op, Program, Role, Terminator, library_function, plain_name,
};
use pathfold_state::{Origin, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Call;
use crate::unchecked::Fallible;

/// The loops that drain a stream if a read in them fails.
pub(crate) struct Drains {
    /// Each node in a loop, with whether the innermost drains.
    in_loops: FxHashMap<(FunctionId, NodeId), bool>,
    /// The functions with a tested read in such a loop, each with the nodes that may come after that.
    followers: FxHashMap<FunctionId, FxHashSet<NodeId>>,
}

impl Drains {
    fn new(program: &Program) -> Self {
        let bodies = program.functions.iter().filter_map(|(id, it)| Some((id, it.body.as_ref()?)));
        let bodies = Vec::from_iter(bodies.map(|(id, body)| (id, body, Loops::new(body))));
        let (mut in_loops, mut exits) = (FxHashMap::default(), FxHashMap::default());
        for (function, body, loops) in &bodies {
            for (node, own) in body.nodes.ids().filter_map(|it| Some((it, loops.innermost(it)?))) {
                let exits = exits.entry((*function, own)).or_insert_with(|| draining_exits(body, loops, own));
                in_loops.insert((*function, node), !exits.is_empty());
            }
        }
        // A tested read outside every loop of its function belongs to a caller's loop.
        let (mut readers, mut followers) = (FxHashSet::default(), FxHashMap::<_, FxHashSet<_>>::default());
        loop {
            let known = readers.len();
            for (function, body, loops) in &bodies {
                for (id, node) in body.nodes.iter() {
                    if !node.instrs.iter().any(|it| is_tested_read(program, body, &it.op, &readers)) {
                        continue;
                    }
                    let Some(own) = loops.innermost(id) else {
                        readers.insert(*function);
                        continue;
                    };
                    let mut waiting = exits[&(*function, own)].clone();
                    while let Some(next) = waiting.pop() {
                        if followers.entry(*function).or_default().insert(next) {
                            waiting.extend(body.nodes[next].terminator.successors());
                        }
                    }
                }
            }
            if readers.len() == known {
                return Self { in_loops, followers };
            }
        }
    }
}

/// None if the loop has several and the program goes on alike from all, as after the rest of a line. Well-formed
/// input then leaves by one where no read has failed.
fn draining_exits(body: &Body, loops: &Loops, own: LoopId) -> Vec<NodeId> {
    let members = body.nodes.iter().filter(|it| loops.contains(own, it.0));
    let exits = members.flat_map(|it| it.1.terminator.successors()).filter(|&it| !loops.contains(own, it));
    let exits = Vec::from_iter(exits);
    let past_empty = |&from: &NodeId| {
        let next = |&it: &NodeId| match body.nodes[it].terminator {
            Terminator::Jump(to)
                if body.nodes[it].instrs.iter().all(|it| matches!(it.op, Op::Destroy { .. })) =>
            {
                Some(to)
            }
            _ => None,
        };
        std::iter::successors(Some(from), next).take(body.nodes.len()).last()
    };
    let are_alike = exits.len() > 1 && exits.iter().all(|it| past_empty(it) == past_empty(&exits[0]));
    if are_alike { Vec::new() } else { exits }
}

fn is_tested_read(program: &Program, body: &Body, op: &Op, readers: &FxHashSet<FunctionId>) -> bool {
    let Op::Call(call) = op else { return false };
    let Callee::Direct(callee) = call.callee else { return !readers.is_empty() };
    readers.contains(&callee)
        || call.to.is_some_and(|to| match Fallible::of(plain_name(&program.functions[callee].name)) {
            Some(Fallible::Character) => is_tested_for_end(program, body, to),
            kind => {
                kind.is_some_and(Fallible::reads_stream) && (body.result == Some(to) || is_read(body, to))
            }
        })
}

impl Call<'_, '_> {
    fn drains(&self) -> &Drains {
        self.libc.drains.get_or_init(|| Drains::new(self.program))
    }

    /// Whether the nearest loop around this call, in any function, drains the stream.
    pub(crate) fn is_in_drain(&self) -> bool {
        self.points().find_map(|at| self.drains().in_loops.get(&(at.function, at.node))) == Some(&true)
    }

    pub(crate) fn may_follow_drain(&self) -> bool {
        let Some(here) = self.points().next() else { return false };
        let mut followers = self.drains().followers.iter();
        followers.any(|(&function, after)| function != here.function || after.contains(&here.node))
    }

    /// Whether the string that this call parses is surely input: one that the program was given, or an array that
    /// nothing has written since a read has filled it.
    pub(crate) fn parses_input(&mut self) -> pathfold_exec::Step<bool> {
        if self.untouched_string(self.argument(0))?.is_some() {
            return Ok(true);
        }
        let (Value::Pointer(pointer), Some(here)) = (self.argument(0), self.points().next()) else {
            return Ok(false);
        };
        let (array, body) = (self.argument_text(0), self.caller().1);
        let is_variable =
            matches!(self.peek(pointer.object).origin, Origin::Global(_) | Origin::Stack { .. });
        if !is_variable || self.object_name(pointer.object) != array {
            return Ok(false);
        }
        let (mut waiting, mut seen) = (vec![(here.node, here.instr as usize)], FxHashSet::default());
        while let Some((node, end)) = waiting.pop() {
            let instrs = body.nodes[node].instrs.iter().take(end).rev();
            match instrs.filter_map(|it| fills_with_input(self.program, &it.op, &array)).next() {
                Some(true) => continue,
                Some(false) => return Ok(false),
                None => {}
            }
            let before = body.nodes.iter().filter(|it| it.1.terminator.successors().any(|to| to == node));
            let before = Vec::from_iter(before.map(|it| it.0));
            if before.is_empty() {
                return Ok(false);
            }
            waiting.extend(before.into_iter().filter(|&it| seen.insert(it)).map(|it| (it, usize::MAX)));
        }
        Ok(true)
    }
}

/// Nothing if the instruction surely leaves the array alone.
fn fills_with_input(program: &Program, op: &Op, array: &str) -> Option<bool> {
    let call = match op {
        Op::Store { .. } | Op::CopyBytes { .. } | Op::ZeroBytes { .. } => return Some(false),
        Op::Call(call) => call,
        _ => return None,
    };
    let name = match call.callee {
        Callee::Direct(callee) if program.functions[callee].body.is_none() => {
            plain_name(&program.functions[callee].name)
        }
        _ => return Some(false),
    };
    let row = library_function(name);
    let Some(letters) = row.arguments.filter(|_| row.role != Role::Opaque) else { return Some(false) };
    let uses = letters.chars().chain(letters.chars().last().into_iter().cycle());
    let written = call.arguments.iter().zip(uses).filter(|it| matches!(it.1, 'w' | 'o' | 'p'));
    let written = Vec::from_iter(written.map(|it| program.sources.excerpt(it.0.span)));
    let is_other_variable = |text: &String| {
        text.strip_prefix('&')
            .is_some_and(|it| it != array && it.chars().all(|it| it == '_' || it.is_alphanumeric()))
    };
    let reads = Fallible::of(name).is_some_and(Fallible::reads_stream);
    (!written.iter().all(is_other_variable)).then(|| reads && written.iter().any(|it| it == array))
}
