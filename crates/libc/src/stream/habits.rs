//! What the text of a program says about its use of files. It decides how much a path must remember.

use pathfold_ir::{Call as CallSite, Callee, FunctionId, Initial, Op, Operand, Program};

use crate::Call;

const SEEKERS: [&str; 7] = ["fseek", "fseeko", "ftell", "ftello", "rewind", "fgetpos", "lseek"];

impl Call<'_, '_> {
    /// Whether the program uses one of these functions.
    pub(crate) fn mentions(&self, names: &[&str]) -> bool {
        self.program.functions.values().any(|function| names.contains(&function.name.as_str()))
    }

    /// Whether it may read the same bytes twice, or ask for a position.
    pub(super) fn may_seek(&self) -> bool {
        self.mentions(&SEEKERS)
    }

    /// Whether it can tell what became of a file that it has closed.
    pub(super) fn may_recall_files(&self) -> bool {
        self.mentions(&["remove", "unlink", "rename"]) || readers(self.program).next().is_some()
    }

    /// Whether another call seems to open the same file for reading. If one does so unnoticed, it meets a
    /// file that has changed meanwhile.
    pub(super) fn may_read_again(&self) -> bool {
        let (program, function) = (self.program, self.caller().0);
        let call = self.site;
        let text = |call: &CallSite| call.arguments.first().map(|it| program.sources.excerpt(it.span));
        readers(program).filter(|&(_, other)| !std::ptr::eq(other, call)).any(|(owner, other)| {
            match (literal(program, call, 0), literal(program, other, 0)) {
                (Some(first), Some(second)) => first == second,
                _ => owner != function || text(call) == text(other),
            }
        })
    }
}

/// The calls that open a file, other than those that plainly only write it.
fn readers(program: &Program) -> impl Iterator<Item = (FunctionId, &CallSite)> {
    let bodies = program.functions.iter().filter_map(|(id, function)| Some((id, function.body.as_ref()?)));
    let instrs =
        bodies.flat_map(|(id, body)| body.nodes.values().flat_map(|it| &it.instrs).map(move |it| (id, it)));
    instrs.filter_map(|(id, instr)| {
        let Op::Call(call) = &instr.op else { return None };
        let Callee::Direct(callee) = call.callee else { return None };
        let reads = match program.functions[callee].name.as_str() {
            "fopen" | "fopen64" => {
                literal(program, call, 1).is_none_or(|mode| mode.iter().any(|letter| b"r+x".contains(letter)))
            }
            "open" | "open64" => true,
            _ => false,
        };
        reads.then_some((id, &**call))
    })
}

pub(crate) fn literal<'p>(program: &'p Program, call: &CallSite, index: usize) -> Option<&'p [u8]> {
    let Operand::Global(global) = call.arguments.get(index)?.value else { return None };
    let global = Some(&program.globals[global]).filter(|global| global.read_only)?;
    match global.initial.as_deref()? {
        [(0, Initial::Bytes(bytes))] => Some(bytes),
        _ => None,
    }
}
