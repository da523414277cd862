//! Where a run starts: the entry functions, and their sequences if they share globals.

use pathfold_flow::{add_sequence, read_globals};
use pathfold_ir::{ClauseKind, FunctionId};
use pathfold_wire::wording::call_parts;
use pathfold_wire::{Diagnostic, Input, Options, Place, Severity, Witness};

use crate::{Program, Rejection};

impl Program {
    /// The entry functions, and this program with a function for their sequences if those may matter.
    pub(crate) fn with_entries(&self, options: &Options) -> Result<(Self, Vec<FunctionId>), Rejection> {
        let (ir, code) = (self.ir(), self.code());
        let entries = code.entries_for(options)?;
        self.check_assumptions_apply(&entries)?;
        let repeated: Vec<_> =
            entries.iter().copied().filter(|&it| ir.functions[it].name != "main").collect();
        let functions: Vec<_> = repeated.iter().flat_map(|&it| code.calls().callees_first(it)).collect();
        let read = if functions.is_empty() { Default::default() } else { read_globals(ir, &functions) };
        let shared = ir
            .globals
            .iter()
            .filter(|(id, it)| read.contains(id) && !it.read_only && !ir.is_built_in(it.span));
        let Some(home) = shared.map(|(_, global)| global.span).min() else {
            return Ok((self.clone(), entries));
        };
        Ok((self.changed(|ir| _ = add_sequence(ir, Witness::SEQUENCE, &repeated, home)), entries))
    }

    /// This program with a function that can make a witness's calls, or the name of one that it lacks.
    pub(crate) fn with_calls<'w>(&self, witness: &'w Witness) -> Result<Self, &'w str> {
        let (ir, mut callees) = (self.ir(), Vec::new());
        for call in witness.inputs.iter().filter(|input| input.source == Input::CALL) {
            let name = call_parts(call).0;
            let callee = ir.definition(name).ok_or(name)?;
            callees.extend((!callees.contains(&callee)).then_some(callee));
        }
        let home = ir.functions[*callees.first().ok_or(Witness::SEQUENCE)?].span;
        Ok(self.changed(|ir| _ = add_sequence(ir, Witness::SEQUENCE, &callees, home)))
    }

    /// The front end has put each assumption where it might apply, but only now is it known where the run starts.
    fn check_assumptions_apply(&self, entries: &[FunctionId]) -> Result<(), Box<Diagnostic>> {
        let ir = self.ir();
        let clauses = || {
            ir.functions
                .iter()
                .flat_map(|(id, it)| it.body.iter().flat_map(|it| &it.clauses).map(move |it| (id, it)))
        };
        let applies = |span| {
            clauses()
                .any(|(id, it)| it.span == span && (it.kind == ClauseKind::OfInput || entries.contains(&id)))
        };
        let Some((id, idle)) =
            clauses().find(|(_, it)| it.kind == ClauseKind::OfParameters && !applies(it.span))
        else {
            return Ok(());
        };
        let (text, name) = (ir.sources.text(idle.span), &ir.functions[id].name);
        let message =
            format!("`{text}` can't be assumed: it is about {name}, which is no entry function (--entry)");
        Err(Box::new(Diagnostic::new(Severity::Error, Place::default(), message)))
    }
}
