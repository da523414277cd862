//! All that a model can see and do. It has no access to frames, slots, the undo log, the solver or the search.

use std::ops::Deref;
use std::rc::Rc;

use delegate::delegate;
use pathfold_exec::{
    Access, Area, Assumption, Deed, Ending, Example, Explain, Explanation, FirstUse, ForkLabels, Given,
    Machine, Notice, Path, Step, Stream, Use,
};
use pathfold_flow::{CallGraph, Point, Sizes};
use pathfold_ir::{
    Argument, Body, Call as CallSite, FunctionId, GlobalId, Operand, Program, Scalar, Span, TypeId,
};
use pathfold_smt::Symbol;
use pathfold_state::cell::{Cell, Content};
use pathfold_state::{
    Ask, Byte, Fate, Happening, Header, Hold, InputType, JournalEntry, LazyPointer, Location, Object,
    ObjectId, Pointer, Roster, Shadowed, Spot, Text, Thread, Value, Values, Wait, Word,
};
use pathfold_wire::{CutReason, Kind, Options, Size};
use rustc_apfloat::ieee::X87DoubleExtended as Extended;

use crate::Libc;
use crate::unchecked::Authorship;

/// A call of a function without a body, while it runs. Its [`Values`] compute with words.
pub(crate) struct Call<'c, 'p> {
    machine: Machine<'c, 'p>,
    pub(crate) libc: &'c Libc,
    pub(crate) program: &'p Program,
    pub(crate) name: &'p str,
    pub(crate) site: &'p CallSite,
    pub(crate) arguments: Vec<Value>,
    /// On well-formed input: the outcomes that it does not have, and whether its file opens.
    pub(crate) ruled_out: &'static [&'static str],
    pub(crate) must_open: bool,
    /// Of the string that it parses.
    pub(crate) parsed: Authorship,
}

impl<'c, 'p> Call<'c, 'p> {
    pub(crate) fn new(
        machine: Machine<'c, 'p>,
        libc: &'c Libc,
        name: &'p str,
        site: &'p CallSite,
        arguments: Vec<Value>,
    ) -> Self {
        Self {
            program: machine.program,
            machine,
            libc,
            name,
            site,
            arguments,
            ruled_out: &[],
            must_open: false,
            parsed: Authorship::Input,
        }
    }

    delegate! {
        to self.machine {
            // Using a value, which may fork on its target or find it uninitialised.
            pub(crate) fn use_value(&mut self, value: Value, width: u8) -> Step<Word>;
            pub(crate) fn number(&mut self, value: Value, width: u8) -> Step<Shadowed>;
            pub(crate) fn use_if(&mut self, guard: Word, value: Value, width: u8, name: &dyn Fn(&Path<'p>) -> Option<String>) -> Step<Word>;
            pub(crate) fn use_pointer_if(&mut self, guard: Word, value: Value, first_use: FirstUse, name: &dyn Fn(&Path<'p>) -> Option<String>) -> Step<Value>;
            pub(crate) fn one_target(&mut self, value: Value) -> Step<Value>;
            pub(crate) fn target_if(&mut self, guard: Word, address: Value) -> Step<Option<Pointer>>;
            pub(crate) fn alternatives(&mut self, value: Value) -> Step<Vec<(Word, Value)>>;
            pub(crate) fn initialise_lazily(&mut self, holder: ObjectId, first_use: FirstUse) -> Step<Value>;
            pub(crate) fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Step<Value>;
            pub(crate) fn long_double(&mut self, value: Value) -> Step<Extended>;
            pub(crate) fn long_double_value(&self, value: Extended) -> Value;
            pub(crate) fn advanced(&self, base: Value, bytes: Word) -> Value;
            pub(crate) fn range(&mut self, word: Word) -> (u64, u64);

            // Memory, with the checks that the program's own accesses pass.
            pub(crate) fn access(&mut self, address: Value, length: Word, how: Access) -> Step<Area>;
            pub(crate) fn access_if(&mut self, guard: Word, address: Value, length: Word, how: Access) -> Step<Option<Area>>;
            pub(crate) fn load(&mut self, address: Value, ty: Scalar) -> Step<Value>;
            pub(crate) fn store(&mut self, address: Value, ty: Scalar, value: Value) -> Step;
            pub(crate) fn read(&mut self, area: &Area, size: u8) -> Step<Value>;
            pub(crate) fn write_if(&mut self, guard: Word, area: &Area, size: u8, value: Value) -> Step;
            pub(crate) fn copy(&mut self, target: Value, source: Value, length: Word) -> Step;
            pub(crate) fn copy_areas(&mut self, target: &Area, source: &Area, length: Word) -> Step;
            pub(crate) fn fill(&mut self, area: &Area, length: Word, byte: Word) -> Step;
            pub(crate) fn check_alive(&mut self, guard: Word, object: ObjectId, how: Access) -> Step<bool>;
            pub(crate) fn check_room_for_input(&mut self, target: Value, used: Word, source: Value) -> Step;
            pub(crate) fn untouched_string(&mut self, address: Value) -> Step<Option<(ObjectId, Word)>>;
            pub(crate) fn prepare_string_for_write(&mut self, object: ObjectId);
            pub(crate) fn is_unmade(&mut self, object: ObjectId, offset: Word, length: Word) -> Word;
            pub(crate) fn keep_to_made(&mut self, object: ObjectId, is_unmade: Word) -> Step;
            pub(crate) fn is_guessed(&mut self, object: ObjectId, offset: Word, length: Word) -> Word;
            pub(crate) fn own_up_to_guess(&mut self, object: ObjectId, is_guessed: Word) -> Step;
            pub(crate) fn fits(&self, offset: Word, length: Word, start: Word, size: Word) -> Word;
            pub(crate) fn in_bounds(&mut self, pointer: Pointer, offset: Word, length: Word) -> Word;
            pub(crate) fn hull(&mut self, pointer: Pointer) -> std::ops::Range<u64>;
            pub(crate) fn most_bytes(&mut self, area: &Area, length: Word) -> u64;

            // Memory that is known to be there.
            pub(crate) fn read_at(&mut self, object: ObjectId, offset: u64, size: u8) -> Value;
            pub(crate) fn byte_at(&mut self, object: ObjectId, offset: u64) -> Byte;
            pub(crate) fn write_at(&mut self, object: ObjectId, offset: u64, size: u8, value: Value);

            // Objects.
            pub(crate) fn allocate(&mut self, size: Word, is_zeroed: bool) -> Step<Pointer>;
            pub(crate) fn alloca(&mut self, size: Word) -> Step<Pointer>;
            pub(crate) fn block_to_free(&mut self, address: Value) -> Step<Option<ObjectId>>;
            pub(crate) fn free(&mut self, block: ObjectId);
            pub(crate) fn library_object(&mut self, name: &'static str, size: Word) -> Step<ObjectId>;
            pub(crate) fn link(&mut self, list: Cell<Option<ObjectId>>, item: ObjectId);
            pub(crate) fn library_pointer(&self, index: usize) -> Pointer;
            pub(crate) fn global_pointer(&self, global: GlobalId) -> Pointer;
            pub(crate) fn fixed_objects(&self) -> u32;
            pub(crate) fn object_type(&self, id: ObjectId) -> Option<TypeId>;
            pub(crate) fn plain_type_at(&self, area: &Area, size: u64) -> Option<TypeId>;

            // Inputs and output.
            pub(crate) fn input(&mut self, ask: Ask, ty: InputType) -> Word;
            pub(crate) fn narrow_input(&mut self, ask: Ask, ty: InputType, bits: u8) -> Word;
            pub(crate) fn hidden_input(&mut self, name: String, ty: InputType) -> Word;
            pub(crate) fn typed_input(&mut self, ask: Ask, ty: TypeId) -> Step<Value>;
            pub(crate) fn lazy_pointer(&mut self, lazy: LazyPointer) -> Value;
            pub(crate) fn fill_with_inputs(&mut self, ask: Ask, area: &Area, ty: TypeId, size: Word, most: u64) -> Step;
            pub(crate) fn fill_with_input_bytes(&mut self, ask: Ask, area: &Area, size: Word, most: u64) -> Step;
            pub(crate) fn choose(&mut self, ask: Ask, ty: InputType, outcomes: &[(&str, u64)]) -> Step<usize>;
            pub(crate) fn vary(&mut self, ask: Ask, outcomes: &[&str]) -> Step<usize>;
            pub(crate) fn vary_freely(&mut self, ask: Ask, outcomes: &[&str]) -> Step<usize>;
            pub(crate) fn note(&mut self, guard: Word, what: Happening);
            pub(crate) fn note_input(&mut self, ask: Ask, ty: InputType, value: Word, symbol: Option<Symbol>);
            pub(crate) fn note_input_file(&mut self, file: ObjectId, name: &str);
            pub(crate) fn print(&mut self, stream: Stream, text: Text);
            pub(crate) fn bound(&self, size: Size) -> u64;
            pub(crate) fn keep_within(&mut self, size: Size, most: u64, exceeds: Word) -> Step;
            pub(crate) fn note_bound(&mut self, size: Size, most: u64) -> Step;

            // What only a proof may do.
            pub(crate) fn unknown(&mut self, width: u8) -> Word;
            pub(crate) fn fill_arbitrarily(&mut self, area: &Area, length: Word) -> Step;
            pub(crate) fn is_summarised(&self, object: ObjectId) -> bool;
            pub(crate) fn summarised_value(&self, object: ObjectId, offset: Word, size: u8) -> Value;
            pub(crate) fn sampled_offsets(&self, object: ObjectId) -> Vec<Word>;
            pub(crate) fn likely_ends(&self, object: ObjectId) -> Vec<Word>;

            // Forks.
            pub(crate) fn may(&mut self, condition: Word) -> Step<bool>;
            pub(crate) fn assume(&mut self, condition: Word, what: impl FnOnce(&Path<'p>) -> String) -> Step;
            pub(crate) fn constrain(&mut self, condition: Word);
            pub(crate) fn branch(&mut self, conditions: &[Word], labels: impl Fn(&Path<'p>) -> ForkLabels) -> Step<usize>;
            #[call(outcome)]
            pub(crate) fn any_outcome(&mut self, outcomes: &[(&str, Word)]) -> Step<usize>;
            pub(crate) fn variation(&mut self, outcomes: &[(&str, Word)]) -> Step<usize>;
            pub(crate) fn rarely(&mut self, usual: &str, condition: Word, rare: &str) -> Step<bool>;

            // Faults and cuts.
            pub(crate) fn check<E: Into<Explanation>>(&mut self, kind: Kind, fault: Word, explain: impl Fn(&Path<'p>, &Example) -> E) -> Step;
            pub(crate) fn check_and_go_on(&mut self, kind: Kind, fault: Word, at: Span, explain: Explain<'_, 'p>) -> Step<bool>;
            pub(crate) fn checks(&self, kind: Kind) -> bool;
            pub(crate) fn check_leaks(&mut self) -> Step;
            pub(crate) fn cut<T>(&mut self, reason: CutReason, message: String) -> Step<T>;
            pub(crate) fn cut_inputs(&mut self, case: Word, reason: CutReason, message: &str) -> Step;
            pub(crate) fn note_cut(&mut self, reason: CutReason, message: &str) -> Step;
            pub(crate) fn note_guess(&mut self, message: &str) -> Step;
            pub(crate) fn note_other_nan(&mut self, value: Value, ty: Scalar) -> Step;
            pub(crate) fn unsupported<T>(&mut self, what: &str) -> Step<T>;
            pub(crate) fn limit<T>(&mut self, what: &str) -> Step<T>;

            // Contracts, and the causes of faults.
            pub(crate) fn require(&mut self, holds: Word) -> Step;
            pub(crate) fn state_count(&mut self, pointer: Value, start: Word, count: Word, writes: bool) -> Step;
            pub(crate) fn state_string(&mut self, pointer: Value, writes: bool) -> Step;
            pub(crate) fn close_extents(&mut self, guard: Word, pointer: Value, way: &[pathfold_exec::Hop]) -> Step;
            pub(crate) fn is_promised(&self, object: ObjectId, offset: Word, length: Word, how: Access) -> Word;
            pub(crate) fn is_assuming(&self) -> bool;
            pub(crate) fn is_in_entry_call(&self) -> bool;
            pub(crate) fn is_in_postcondition(&self) -> bool;
            pub(crate) fn is_reference(&self) -> bool;
            pub(crate) fn is_submission(&self) -> bool;
            pub(crate) fn escape(&mut self) -> Step;
            pub(crate) fn next_call(&mut self) -> Step<u64>;
            pub(crate) fn note_failed_call(&mut self, targets: u32, unset: u32);

            // Control.
            pub(crate) fn end<T>(&mut self, ending: Ending) -> Step<T>;
            pub(crate) fn drop_path<T>(&mut self, why: String) -> Step<T>;
            pub(crate) fn set_jump(&mut self, buffer: Value) -> Step;
            pub(crate) fn long_jump(&mut self, buffer: Value, result: Word) -> Step;
            pub(crate) fn add_exit_handler(&mut self, handler: Value) -> Step;
            pub(crate) fn enter_exit_handler(&mut self) -> Step<bool>;
            pub(crate) fn is_in_exit_handler(&self) -> bool;
            pub(crate) fn listed_arguments(&mut self, list: Value) -> Step<Option<(&'p [Argument], Word)>>;
            pub(crate) fn operand(&mut self, operand: Operand) -> Value;

            // Threads.
            pub(crate) fn begin_threads(&mut self) -> Step<bool>;
            pub(crate) fn synchronise(&mut self, wait: Wait) -> bool;
            pub(crate) fn block(&mut self, wait: Wait);
            pub(crate) fn is_program(&self) -> bool;
            pub(crate) fn runs_threads(&self) -> bool;
            pub(crate) fn is_alone(&self) -> bool;
            pub(crate) fn spot(&mut self, address: Value, size: u8, text: Span) -> Step<Spot>;
            pub(crate) fn use_spot(&mut self, spot: Spot, how: Use) -> Step;
            pub(crate) fn touch_area(&mut self, guard: Word, area: &Area, length: Word, how: Access) -> Step;
            pub(crate) fn holders(&self, lock: Spot) -> impl Iterator<Item = (usize, Hold)>;
            pub(crate) fn sleepers(&self, spot: Spot) -> Vec<usize>;
            pub(crate) fn acquire(&mut self, hold: Hold);
            pub(crate) fn release(&mut self, lock: Spot, count: u32);
            pub(crate) fn wake(&mut self, sleeper: usize);
            pub(crate) fn spawn(&mut self, routine: Value, argument: Value, fate: Fate, stack_size: Option<u64>) -> Step<usize>;
            pub(crate) fn use_handle(&mut self, thread: usize) -> Step;
            pub(crate) fn join(&mut self, thread: usize) -> Value;
            pub(crate) fn end_thread(&mut self, result: Value) -> Step;
            pub(crate) fn call_back(&mut self, function: Value, argument: Value) -> Step;
            pub(crate) fn change_roster(&mut self) -> Step;
            pub(crate) fn use_key(&mut self, key: usize) -> Step;
            pub(crate) fn change_key(&mut self, key: usize) -> Step;
            pub(crate) fn thread_local(&mut self, address: Value) -> Step<Value>;
            pub(crate) fn tell(&mut self, deed: Deed);
            pub(crate) fn thread_name(&self, thread: usize) -> String;
            pub(crate) fn spot_name(&self, spot: Spot) -> String;

            // The call, in the program's words.
            pub(crate) fn options(&self) -> &Options;
            pub(crate) fn span(&self) -> Span;
            pub(crate) fn caret(&self) -> Span;
            pub(crate) fn excerpt(&self) -> String;
            pub(crate) fn receiver_name(&self) -> String;
            pub(crate) fn element_name(&self, text: &str, address: Value, ty: Scalar) -> String;
            pub(crate) fn object_name(&self, id: ObjectId) -> String;
            pub(crate) fn library_call(&self) -> Option<&'p str>;
        }

        // The library's own state.
        to self.machine.state {
            pub(crate) fn get<T: Content>(&mut self, cell: Cell<T>) -> T;
            pub(crate) fn set<T: Content>(&mut self, cell: Cell<T>, content: T);
            pub(crate) fn header(&mut self, id: ObjectId) -> &Header;
            pub(crate) fn change_header(&mut self, id: ObjectId, change: impl FnOnce(&mut Header));
            pub(crate) fn set_byte(&mut self, id: ObjectId, offset: u64, byte: Byte);
            pub(crate) fn note_read(&mut self, location: Location);
            pub(crate) fn journal(&self) -> &[JournalEntry];
            pub(crate) fn guard_last_entry(&mut self, guard: Word);
            pub(crate) fn note_kept(&mut self, value: Value);
            pub(crate) fn has_threads(&self) -> bool;
            pub(crate) fn roster(&self) -> &Roster;
            pub(crate) fn roster_mut(&mut self) -> &mut Roster;
            pub(crate) fn running(&self) -> usize;
            pub(crate) fn thread(&self) -> &Thread;
            pub(crate) fn thread_mut(&mut self, thread: usize) -> &mut Thread;
        }
    }

    pub(crate) fn own_thread(&mut self) -> &mut Thread {
        self.thread_mut(self.running())
    }

    /// An object, for what never changes about it or only goes to the output. It does not count as read.
    pub(crate) fn peek(&self, id: ObjectId) -> &Object<'p> {
        &self.machine.state[id]
    }

    /// The inputs of a concrete run.
    pub(crate) fn given(&self) -> Option<&Given<'p>> {
        self.machine.given.as_ref()
    }

    pub(crate) fn given_mut(&mut self) -> Option<&mut Given<'p>> {
        self.machine.given.as_mut()
    }

    pub(crate) fn is_concrete(&self) -> bool {
        self.given().is_some()
    }

    /// Whether the program really runs, as opposed to being explored or replayed.
    pub(crate) fn is_real_run(&self) -> bool {
        self.given().is_some_and(|given| given.console.is_some())
    }

    pub(crate) fn is_proof(&self) -> bool {
        self.machine.settings.is_proof
    }

    /// Whether the path runs a reference and a submission.
    pub(crate) fn is_paired(&self) -> bool {
        self.machine.transcript.is_some()
    }

    /// Only for the [transcript](crate::paired::Transcript).
    pub(crate) fn path(&mut self) -> &mut Path<'p> {
        self.machine.path
    }

    pub(crate) fn spell(&mut self, number: crate::print::Number) -> Step<Option<Vec<Word>>> {
        number.spell(&mut self.machine)
    }

    pub(crate) fn is_typed_in(&self) -> bool {
        self.given().is_some_and(|given| given.is_typed_in)
    }

    /// Whether to fork on a length instead of making it conditional. Ask only where there is one.
    pub(crate) fn splits_text(&mut self) -> bool {
        let Path { settings, ledger, .. } = self.machine.path;
        ledger.has_conditional_text |= !settings.splits_text;
        settings.splits_text
    }

    pub(crate) fn take_for_granted(&mut self, assumption: impl Into<Assumption>) {
        self.machine.ledger.assume(assumption);
    }

    /// In a concrete run, says which of its outcomes the call has met.
    pub(crate) fn note_outcome(&mut self, label: &str) {
        self.machine.notice(Notice::OnlyOutcome(label));
    }

    pub(crate) fn spend(&mut self, work: u64) {
        self.machine.ledger.extra_work += work;
    }

    pub(crate) fn steps(&self) -> u64 {
        self.machine.ledger.steps
    }

    pub(crate) fn line(&self) -> u32 {
        self.machine.code.place(self.span()).line
    }

    pub(crate) fn caller(&self) -> (FunctionId, &'p Body) {
        (self.machine.state.frame().function, self.machine.state.frame().body)
    }

    /// This call, and each call under way that has led to it.
    pub(crate) fn points(&self) -> impl Iterator<Item = Point> {
        let mut at = (self.machine.state.at().node, self.machine.state.at().instr);
        self.machine.state.frames().rev().map(move |frame| {
            let (node, instr) = std::mem::replace(&mut at, frame.call_site());
            Point { function: frame.function, node, instr }
        })
    }

    pub(crate) fn call_graph(&self) -> &'p CallGraph {
        self.machine.code.calls()
    }

    /// Those in the entry function, and in all that it calls.
    pub(crate) fn sizes(&self) -> Rc<Sizes> {
        self.machine.code.sizes(self.machine.entry)
    }
}

impl<'p> Deref for Call<'_, 'p> {
    type Target = Values<'p>;

    #[inline(always)]
    fn deref(&self) -> &Values<'p> {
        &self.machine.path.values
    }
}
