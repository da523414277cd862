//! From a claim's place and steps to what a search is after.

use pathfold_flow::{Facts, Point};
use pathfold_ir::{FileId, FunctionId, Op, Operand, Type};
use pathfold_wire::{Place, Remark};

use super::Claim;
use crate::code_flow::{self, Story, may_be_origin};
use crate::locate::{Locator, has_word};
use crate::search::{Arguments, Target};
use crate::{Case, Fault, block_size, dead_store};

/// The rules that also report an uninitialised value which is not used.
const MAY_ONLY_COPY: [&str; 7] = [
    ".Assign",
    ".UndefReturn",
    ".CallAndMessage",
    "-uninitialized-value",
    "uninitialized",
    "nitvar",
    "uninitdata",
];

pub(super) struct Aim<'a> {
    pub(super) facts: &'a Facts,
    pub(super) locator: &'a Locator<'a>,
    pub(super) claim: &'a Claim,
    pub(super) fault: Fault,
    pub(super) file: FileId,
    pub(super) place: &'a Place,
    pub(super) steps: &'a [(FileId, &'a Remark)],
}

impl Aim<'_> {
    /// Fills in all of a case but its alarm and graph.
    pub(super) fn fill(&self, case: &mut Case) -> Result<(), String> {
        let nothing =
            || format!("nothing at this place can be a fault of the kind {}", self.claim.alarm().kind);
        let function = self.locator.function(self.file, self.place);
        let function =
            function.ok_or("its place is in no function that could be compiled; a warning may say why")?;
        if self.fault == Fault::WrongSizeof {
            let calls = self.here(|it| self.facts.externals_at(it).any(|it| it.acquires()));
            let ruling =
                block_size::judge(self.facts, *calls.first().ok_or_else(nothing)?, &self.claim.message);
            case.ruling = Some(ruling.ok_or("the size of one of its types is not known")?);
            return Ok(());
        } else if self.fault == Fault::DeadStore {
            let in_memory = "this place assigns no variable whose address is never taken";
            case.ruling = Some(dead_store::judge(self.facts, &self.stores()).ok_or(in_memory)?);
            return Ok(());
        }
        let through = self.steps.iter().filter_map(|(file, step)| self.locator.function(*file, &step.place));
        let source = self.steps.iter().find(|(_, step)| code_flow::is_event(step));
        let source =
            source.and_then(|(file, step)| self.locator.instructions(*file, &step.place, |_| true).pop());
        let mut target = Target {
            through: through.collect(),
            source,
            arguments: self.arguments(),
            ..Target::new(self.fault)
        };
        target.sinks = self.sinks(&target, function);
        let &sink = target.sinks.first().ok_or_else(nothing)?;
        let story = code_flow::read(self.facts, self.locator, self.fault, self.steps, sink.function);
        case.chain = story.as_ref().map_or_else(|| self.chain(&target), |it| it.stack.clone());
        case.reservation = self.reservation();
        case.may_be_unchecked = self.may_only_copy()
            || (target.arguments != Arguments::Followed && !self.here(|it| self.hands_on(it)).is_empty());
        if self.fault.is_watched() {
            self.watch(story, &mut target, case)?;
        }
        case.target = Ok(target);
        Ok(())
    }

    /// Clang says which argument must not be null, and takes it for a use of a freed block to pass that on.
    fn arguments(&self) -> Arguments {
        let mut words = self.claim.message.split(' ').zip(self.claim.message.split(' ').skip(1));
        let ordinal = words
            .find(|it| matches!(it.1, "parameter" | "argument"))
            .map(|it| it.0.trim_end_matches(char::is_alphabetic));
        match (self.fault, ordinal.and_then(|it| it.parse::<usize>().ok()?.checked_sub(1))) {
            (Fault::Null, Some(index)) if !self.claim.rule.starts_with("-W") => Arguments::Only(index),
            (Fault::UseAfterFree, _) if self.claim.rule == "unix.Malloc" => Arguments::All,
            _ => Arguments::Followed,
        }
    }

    fn is_unset(&self) -> bool {
        matches!(self.fault, Fault::Uninitialised(_))
    }

    fn here(&self, is_wanted: impl Fn(Point) -> bool) -> Vec<Point> {
        self.locator.instructions(self.file, self.place, is_wanted)
    }

    /// The variable that the message is about, if it says so in quotes or after a colon.
    fn name(&self) -> Option<&str> {
        let message = &self.claim.message;
        message.split(['\'', '‘', '’']).nth(1).or(message.rsplit_once(": ").map(|it| it.1))
    }

    fn stores(&self) -> Vec<Point> {
        self.here(|point| {
            dead_store::variable(self.facts, point).is_some_and(|(_, own)| match self.name() {
                Some(name) => name == own,
                // Another store on the line may be of another variable.
                None => self.locator.is_at(point, self.file, self.place),
            })
        })
    }

    fn gives_result(&self, point: Point) -> bool {
        let program = &*self.facts.program;
        let result = program.functions[point.function].body.as_ref().and_then(|body| body.result);
        result.is_some() && point.get(program).is_some_and(|instr| instr.op.result() == result)
    }

    fn sinks(&self, target: &Target, function: FunctionId) -> Vec<Point> {
        let program = &*self.facts.program;
        let mut sinks = match self.fault {
            Fault::MemoryLeak | Fault::ResourceLeak | Fault::StoredLocal => {
                vec![Point::exit(program, function)]
            }
            Fault::ReturnedLocal => {
                self.here(|it| self.gives_result(it)).iter().map(|it| it.end(program)).collect()
            }
            Fault::Other(_) => self.here(|_| true),
            _ => self.here(|point| !target.operands_at(self.facts, point).is_empty()),
        };
        // Of two uses of a pointer in one statement, a tool may take the other for the first, at which a run crashes.
        for sink in sinks.clone().into_iter().filter(|_| self.fault == Fault::Null) {
            let pointers = |point| {
                target.operands_at(self.facts, point).into_iter().map(move |it| self.spelling(point, it))
            };
            let earlier =
                (0..sink.instr).map(|instr| Point { instr, ..sink }).filter(|it| !sinks.contains(it));
            let same = earlier
                .filter(|&it| pointers(it).any(|it| it.is_some() && pointers(sink).any(|own| own == it)));
            sinks.extend(same.collect::<Vec<_>>());
        }
        // An uninitialised operand is reported at its operator, and read before that.
        let mut next = 0;
        while let Some(&sink) = sinks.get(next).filter(|_| self.is_unset()) {
            let slots = &program.functions[sink.function].body.as_ref().expect("it has instructions").slots;
            let operands = sink.operands(program);
            let feeds = |op: &Op| {
                let result = op.result().filter(|&it| slots[it].name.is_none() && !matches!(op, Op::Call(_)));
                result.is_some_and(|it| operands.contains(&Operand::Slot(it)))
            };
            let feeding =
                Point::all(program, sink.function).filter(|it| feeds(it.1) && !sinks.contains(&it.0));
            sinks.extend(feeding.map(|it| it.0).collect::<Vec<_>>());
            next += 1;
        }
        sinks
    }

    /// The variable or the lvalue that a pointer is derived from.
    fn spelling(&self, at: Point, mut pointer: Operand) -> Option<String> {
        let body = self.facts.program.functions[at.function].body.as_ref()?;
        for instr in body.nodes[at.node].instrs[..at.instr as usize].iter().rev() {
            match instr.op {
                _ if instr.op.result().map(Operand::Slot) != Some(pointer) => {}
                Op::Member { base, .. } | Op::Offset { base, .. } | Op::Copy { from: base, .. } => {
                    pointer = base
                }
                _ => return Some(self.facts.program.sources.text(instr.span).to_owned()),
            }
        }
        if let Operand::Slot(slot) = pointer { body.slots[slot].name.clone() } else { None }
    }

    /// Says where the block, the stream or the descriptor comes from. A leak is looked for when the innermost
    /// function returns that is under way both there and at the report's place.
    fn watch(&self, story: Option<Story>, target: &mut Target, case: &mut Case) -> Result<(), String> {
        // `check` and some others report a leak where the block is made, which says nothing of where it is lost.
        let is_elsewhere = |story: &Story| {
            story
                .origin
                .last()
                .is_some_and(|&call| !self.fault.is_leak() || self.here(|it| it == call).is_empty())
        };
        if let Some(Story { origin, calls, .. }) = story.filter(is_elsewhere) {
            let common = origin.iter().zip(&calls).take_while(|(a, b)| a == b).count().min(origin.len() - 1);
            target.origin = origin[common..].to_vec();
            if self.fault.is_leak() {
                case.chain.truncate(common + 1);
                target.sinks = vec![Point::exit(&self.facts.program, target.origin[0].function)];
            }
        } else {
            let function = target.sinks[0].function;
            let (origin, reservation) = self.guess_origin(function).ok_or(match self.fault {
                fault if fault.follows_failure() => "the report does not say which call has failed",
                _ => "the report leads to no call that is known to allocate or open something",
            })?;
            (target.origin, case.chain) = (vec![origin], vec![function]);
            case.reservation = case.reservation.or(reservation);
        }
        target.source = target.origin.last().copied();
        target.through.extend(target.origin.iter().map(|it| it.function));
        Ok(())
    }

    /// For a report without steps: the call at its place, or else the last before it that its variable gets.
    fn guess_origin(&self, function: FunctionId) -> Option<(Point, Option<&'static str>)> {
        let (program, is_origin) = (&*self.facts.program, |it| may_be_origin(self.facts, self.fault, it));
        if let Some(&call) = self.here(is_origin).first().filter(|_| self.fault.is_leak()) {
            return Some((call, Some("what is allocated here may be lost after its function has returned")));
        }
        let (nodes, name) = (&program.functions[function].body.as_ref()?.nodes, self.name()?);
        let fits = |&point: &Point| {
            let (statement, call) = (nodes[point.node].span, point.span(program));
            let source = &program.sources[call.file];
            let target = source.text.get(statement.start as usize..call.start as usize).unwrap_or_default();
            has_word(target, name) && source.position(call.start).0 <= self.place.line
        };
        let calls = Point::all(program, function).filter(|it| matches!(it.1, Op::Call(_))).map(|it| it.0);
        let calls: Vec<_> = calls.filter(fits).collect();
        let others =
            (calls.len() > 1).then_some("the report may be about what another call gives its variable");
        Some((calls.into_iter().filter(|&it| is_origin(it)).max_by_key(|it| it.span(program).start)?, others))
    }

    /// The functions of the report's steps that are still under way at the sink.
    fn chain(&self, target: &Target) -> Vec<FunctionId> {
        let mut chain = Vec::new();
        for &function in target.through.iter().chain([&target.sinks[0].function]) {
            let calls_it =
                |caller: &_| self.facts.callers(function).iter().any(|call| call.function == *caller);
            let kept = chain
                .iter()
                .position(|&it| it == function)
                .or_else(|| Some(chain.iter().rposition(calls_it)? + 1));
            chain.truncate(kept.unwrap_or(0));
            chain.push(function);
        }
        chain
    }

    fn may_only_copy(&self) -> bool {
        self.is_unset()
            && (MAY_ONLY_COPY.iter().any(|it| self.claim.rule.ends_with(it))
                || !self.here(|it| self.gives_result(it)).is_empty())
    }

    fn reservation(&self) -> Option<&'static str> {
        let rule = &self.claim.rule;
        let tells_failure = |(_, step): &(_, &Remark)| {
            let message = step.message.to_lowercase();
            message.contains("realloc") && message.contains("fail")
        };
        let needs_failure = rule.contains("possible-null")
            || rule.ends_with("OutOfMemory")
            || self.steps.iter().any(tells_failure);
        match self.fault {
            _ if self.claim.has_other_places => Some("only the first of the report's places was searched"),
            _ if needs_failure && !self.facts.malloc_may_fail => {
                Some("the report may be about a failed allocation (--malloc-may-fail)")
            }
            fault if fault.follows_failure() => {
                Some("the failure that the report names does not get here, but that of another call may")
            }
            Fault::StoredLocal => {
                Some("no path was seen to leave the address behind, but a skipped call may")
            }
            Fault::Null if rule.to_lowercase().ends_with("dereference") => None,
            // Analyzers also report a bad pointer that is only passed on, which is no fault by itself.
            Fault::Null | Fault::UseAfterFree => (!self
                .here(|it| {
                    self.hands_on(it)
                        && (self.arguments() == Arguments::Followed || it.call(&self.facts.program).is_none())
                })
                .is_empty())
            .then_some("the report may be about a pointer that is only passed on here"),
            _ => None,
        }
    }

    fn hands_on(&self, point: Point) -> bool {
        let program = &*self.facts.program;
        let is_pointer = |ty| matches!(program.types[ty], Type::Pointer(_));
        match point.get(program).map(|instr| &instr.op) {
            Some(op @ Op::Call(call)) => {
                let used = self.facts.accesses(point, op).into_iter().filter(|it| it.is_required).count();
                used < call.arguments.iter().filter(|it| is_pointer(it.ty)).count()
            }
            _ => {
                self.fault == Fault::UseAfterFree
                    && self.gives_result(point)
                    && is_pointer(program.signature(point.function).result)
            }
        }
    }
}
