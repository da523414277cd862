//! Reading memory character by character, as far as the inputs make a function read.
//!
//! The faults of all characters are collected and checked at the end, so a string costs one query for each
//! kind of fault, and usually none.

use pathfold_smt::{Node, Term};
use pathfold_wire::Kind;
use rustc_hash::FxHashSet;

use super::{Letter, Letters};
use crate::machine::{Machine, Step};
use crate::memory::{Access, Area};
use crate::value::{Value, Word};

/// How many characters are read while it depends on inputs whether they are.
const MOST_DOUBTFUL: u64 = 1 << 13;
const MOST_BYTES: u64 = 1 << 24;

/// One or two strings that are read side by side.
pub(crate) struct Scan {
    unit: u8,
    stops_at_zero: bool,
    sources: Vec<Source>,
    /// The inputs on which the next character is read.
    guard: Word,
    /// Conditions that follow from the guard. They undo the conditional writes that made the string.
    implied: FxHashSet<Term>,
    /// The inputs on which all characters so far were in bounds.
    is_inside: Word,
    doubtful: u64,
}

struct Source {
    /// Missing if nothing is read.
    area: Option<Area>,
    /// The bytes read so far, and a bound on those that exist.
    distance: u64,
    room: u64,
    last: Word,
    meets_uninitialised: Word,
    overflows: Word,
    first_outside: Word,
}

impl Scan {
    /// Reads on the inputs that meet `guard`, and never past a terminator.
    pub(crate) fn strings(machine: &mut Machine, addresses: &[Value], unit: u8, guard: Word) -> Step<Self> {
        Ok(Self { stops_at_zero: true, ..Self::blocks(machine, addresses, unit, guard)? })
    }

    pub(crate) fn blocks(machine: &mut Machine, addresses: &[Value], unit: u8, guard: Word) -> Step<Self> {
        let sources = addresses.iter().map(|&address| Source::new(machine, guard, address, unit));
        Ok(Self {
            unit,
            stops_at_zero: false,
            sources: sources.collect::<Step<_>>()?,
            guard,
            implied: FxHashSet::default(),
            is_inside: Word::TRUE,
            doubtful: 0,
        })
    }

    /// All of the first source, up to `limit` characters or one that fails the test.
    pub(crate) fn letters<'p>(
        mut self,
        machine: &mut Machine<'p>,
        limit: Word,
        mut test: impl FnMut(&Machine<'p>, Word) -> Word,
    ) -> Step<Letters> {
        let mut letters = Vec::new();
        while let Some(code) = self.next(machine, 0)? {
            let is_there = self.go_on_if(machine, test(machine, code));
            if is_there != Word::FALSE {
                letters.push(Letter { is_there, code });
            }
            self.go_on_if(machine, machine.below(Word::size(letters.len() as u64), limit));
        }
        self.finish(machine)?;
        machine.split_by_length(Letters(letters))
    }

    /// The next character of a source, unless no input gets that far.
    pub(crate) fn next(&mut self, machine: &mut Machine, which: usize) -> Step<Option<Word>> {
        let Some(area) = self.next_place(machine, which)? else {
            self.guard = Word::FALSE;
            return Ok(None);
        };
        let (value, width) = (machine.read(&area, self.unit)?, 8 * self.unit);
        let code = match value {
            Value::Known(bits) => Word::new(bits, width),
            _ if !machine.checks(Kind::UninitializedRead) => {
                machine.use_if(self.guard, value, width, &|_| None)?
            }
            _ => {
                let number = machine.number(value, width)?;
                let is_set = self.settled(machine, machine.is(self.settled(machine, number.unset), 0));
                let fault = machine.and(machine.and(self.guard, self.is_inside), machine.not(is_set));
                let source = &mut self.sources[which];
                source.meets_uninitialised = machine.or(source.meets_uninitialised, fault);
                if is_set == Word::FALSE {
                    self.guard = Word::FALSE;
                    return Ok(None);
                }
                self.settled(machine, number.bits)
            }
        };
        self.sources[which].last = code;
        Ok(Some(code))
    }

    fn next_place(&mut self, machine: &mut Machine, which: usize) -> Step<Option<Area>> {
        let Some(start) = self.sources[which].area else { return Ok(None) };
        if self.guard == Word::FALSE || !self.is_worth_going_on(machine, which, &start)? {
            return Ok(None);
        }
        let (source, size) = (&mut self.sources[which], u64::from(self.unit));
        let (area, distance) = (start.part(machine, source.distance), source.distance);
        source.distance += size;
        let ends_in_terminator = self.unit == 1 && machine.state.header(area.pointer.object).is_text;
        let is_inside = match () {
            _ if source.distance > source.room => Word::FALSE,
            _ if distance == 0 || (self.stops_at_zero && ends_in_terminator) => Word::TRUE,
            _ => machine.in_bounds(area.pointer, area.offset, Word::size(size)),
        };
        if is_inside != Word::TRUE {
            let leaves_here = machine.and(self.is_inside, machine.not(is_inside));
            source.first_outside = match source.overflows {
                Word::FALSE => Word::size(distance),
                _ => machine.ite(leaves_here, Word::size(distance), source.first_outside),
            };
            source.overflows = machine.or(source.overflows, machine.and(self.guard, leaves_here));
            self.is_inside = machine.and(self.is_inside, is_inside);
        }
        Ok((is_inside != Word::FALSE).then_some(area))
    }

    /// Asks now and then whether any input gets this far, sooner where each character is dear.
    fn is_worth_going_on(&mut self, machine: &mut Machine, which: usize, start: &Area) -> Step<bool> {
        let distance = self.sources[which].distance;
        machine.ledger.extra_work += u64::from(distance.is_multiple_of(8));
        if distance > MOST_BYTES {
            return machine.limit(&format!("a string of more than {MOST_BYTES} bytes"));
        }
        if which > 0 || (self.guard, self.is_inside) == (Word::TRUE, Word::TRUE) {
            return Ok(true);
        }
        self.doubtful += 1;
        let first_question = if start.offset.known().is_some() { 256 } else { 16 };
        if self.doubtful < first_question || !self.doubtful.is_power_of_two() {
            return Ok(true);
        }
        let goes_on = machine.and(self.guard, self.is_inside);
        if self.doubtful < MOST_DOUBTFUL {
            return machine.may(goes_on);
        }
        machine
            .leave_out(goes_on, &format!("a string of unknown length beyond {MOST_DOUBTFUL} characters"))?;
        Ok(false)
    }

    /// Reads more only on the inputs that meet a condition. Gives those on which it does.
    pub(crate) fn go_on_if(&mut self, machine: &Machine, condition: Word) -> Word {
        for which in 0..if self.stops_at_zero { self.sources.len() } else { 0 } {
            let last = std::mem::replace(&mut self.sources[which].last, Word::TRUE);
            self.learn_from_nonzero(machine, last);
            self.narrow(machine, machine.not(machine.is(last, 0)));
        }
        self.narrow(machine, condition);
        self.guard
    }

    fn narrow(&mut self, machine: &Machine, condition: Word) {
        self.guard = machine.and(self.guard, condition);
        for word in [condition, self.guard] {
            if let Word::Symbolic { term, .. } = word {
                self.implied.insert(term);
            }
        }
    }

    /// If `c ? x : 0` is not zero, then `c` holds.
    fn learn_from_nonzero(&mut self, machine: &Machine, mut code: Word) {
        while let Some((condition, then, otherwise)) = sides(machine, code) {
            let (holds, rest) = match (then.known(), otherwise.known()) {
                (_, Some(0)) => (condition, then),
                (Some(0), _) => (machine.not(condition), otherwise),
                _ => return,
            };
            self.implied.insert(machine.term(holds));
            code = rest;
        }
    }

    /// What a word comes to where the guard holds, looking only at its top.
    fn settled(&self, machine: &Machine, mut word: Word) -> Word {
        let holds = |condition| self.implied.contains(&machine.term(condition));
        while let Some((condition, then, otherwise)) = sides(machine, word) {
            word = match () {
                _ if holds(condition) => then,
                _ if holds(machine.not(condition)) => otherwise,
                _ => break,
            };
        }
        if word.width() == 1 && holds(word) { Word::TRUE } else { word }
    }

    /// Reports what went wrong on the way.
    pub(crate) fn finish(self, machine: &mut Machine) -> Step {
        let sources = || self.sources.iter().filter_map(|source| Some((source, source.area?)));
        for (source, area) in sources() {
            machine.check(Kind::UninitializedRead, source.meets_uninitialised, |machine, _| {
                let (function, name) =
                    (machine.library_call().unwrap_or("the call"), machine.object_name(area.pointer.object));
                let advice = if self.stops_at_zero { " before it finds a terminator" } else { "" };
                format!("{function} reads an uninitialised part of {name}{advice}")
            })?;
        }
        for (source, area) in sources().filter(|(source, _)| source.overflows != Word::FALSE) {
            let outside = machine.moved(area.pointer, source.first_outside);
            machine.access_if(
                source.overflows,
                outside.into(),
                Word::size(self.unit.into()),
                Access::Read,
            )?;
        }
        Ok(())
    }
}

impl Source {
    fn new(machine: &mut Machine, guard: Word, address: Value, unit: u8) -> Step<Self> {
        let area = machine.access_if(guard, address, Word::size(unit.into()), Access::Read)?;
        let area = area.map(|area| machine.split_by_start(area)).transpose()?;
        Ok(Self {
            area,
            distance: 0,
            room: area.map_or(0, |area| machine.room(&area)),
            last: Word::TRUE,
            meets_uninitialised: Word::FALSE,
            overflows: Word::FALSE,
            first_outside: Word::size(0),
        })
    }
}

impl Machine<'_> {
    /// A bound on the bytes from an area's start to the end of its bounds.
    pub(crate) fn room(&mut self, area: &Area) -> u64 {
        self.hull(area.pointer).end.saturating_sub(self.range(area.offset).0)
    }
}

/// The parts of `c ? a : b`.
fn sides(machine: &Machine, word: Word) -> Option<(Word, Word, Word)> {
    let Word::Symbolic { term, .. } = word else { return None };
    let terms = machine.terms.borrow();
    let Node::Ite(condition, then, otherwise) = terms.node(term) else { return None };
    Some((Word::of(&terms, condition), Word::of(&terms, then), Word::of(&terms, otherwise)))
}
