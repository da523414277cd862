//! The functions that were given to `atexit`. Each is an object in a list: the link, and then the function.

use pathfold_ir::{Callee, Op};
use pathfold_state::cell::{Content, EXIT_HANDLERS};
use pathfold_state::{Origin, Value, Word};

use crate::{Machine, Step};

impl Machine<'_, '_> {
    pub fn add_exit_handler(&mut self, handler: Value) -> Step {
        let entry = self.library_object("the exit handler", Word::size(16))?;
        self.link(EXIT_HANDLERS, entry);
        self.write_at(entry, 8, 8, handler);
        Ok(())
    }

    /// A handler's frame is made by a call of `exit`, or by the return of `main`.
    pub fn is_in_exit_handler(&self) -> bool {
        self.activations().skip(1).any(|caller| match caller.instr.map(|instr| &instr.op) {
            Some(Op::Call(call)) => matches!(call.callee, Callee::Direct(it)
                if self.program.functions[it].body.is_none() && self.program.functions[it].name == "exit"),
            _ => self.state.running() == 0,
        })
    }

    /// Calls the newest function given to `atexit`, if there is one. When that returns, the program is where it
    /// was, and tries to end again.
    pub fn enter_exit_handler(&mut self) -> Step<bool> {
        let Some(entry) = self.state.get(EXIT_HANDLERS) else { return Ok(false) };
        let (rest, handler) = (self.read_at(entry, 0, 8), self.read_at(entry, 8, 8));
        let origin = self.target_if(Word::TRUE, handler)?.map(|it| &self.state[it.object].origin);
        if let Some(&Origin::Function(function)) = origin
            && let Some(body) = &self.program.functions[function].body
            && body.parameters.is_empty()
        {
            self.state.set(EXIT_HANDLERS, Content::from_value(rest));
            self.end_attempt();
            self.enter_function(function, body);
            return Ok(true);
        }
        self.unsupported("an exit handler that has parameters or no body")
    }
}
