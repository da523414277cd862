//! Reading memory character by character, as far as the inputs make a function read.
//!
//! The faults of all characters are collected and checked at the end, so a string costs one query for each
//! kind of fault, and usually none.

use pathfold_wire::Kind;

use super::implied::Implied;
use super::letters::shifted;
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
    implied: Implied,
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
    /// All its characters, if only the first can fault.
    whole: Option<Vec<Word>>,
    last: Word,
    meets_uninitialised: Word,
    /// Follows from that, and is often easier to refute.
    suspicion: Word,
    overflows: Word,
    first_outside: Word,
}

impl Scan {
    /// Reads on the inputs that meet `guard`, and never past a terminator.
    pub(crate) fn strings(machine: &mut Machine, addresses: &[Value], unit: u8, guard: Word) -> Step<Self> {
        let mut scan = Self { stops_at_zero: true, ..Self::blocks(machine, addresses, unit, guard)? };
        if unit == 1 && machine.checks(Kind::UninitializedRead) {
            for source in &mut scan.sources {
                source.whole = source.area.and_then(|area| terminated_string(machine, &area, source.room));
            }
        }
        Ok(scan)
    }

    pub(crate) fn blocks(machine: &mut Machine, addresses: &[Value], unit: u8, guard: Word) -> Step<Self> {
        let sources = addresses.iter().map(|&address| Source::new(machine, guard, address, unit));
        Ok(Self {
            unit,
            stops_at_zero: false,
            sources: sources.collect::<Step<_>>()?,
            guard,
            implied: Implied::default(),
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
        if let Source { whole: Some(codes), distance: distance @ 1.., last, .. } = &mut self.sources[which] {
            *last = codes.get(*distance as usize).copied().unwrap_or(Word::new(0, 8));
            *distance += 1;
            return Ok((self.guard != Word::FALSE).then_some(*last));
        }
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
                let is_set = self.implied.is_initialised(machine, number.unset);
                let suspicion = if is_set == Word::TRUE {
                    Word::FALSE
                } else {
                    self.implied.suspects(machine, number.unset)
                };
                let fault = machine.and(machine.and(self.guard, self.is_inside), machine.not(is_set));
                let source = &mut self.sources[which];
                source.meets_uninitialised = machine.or(source.meets_uninitialised, fault);
                source.suspicion = machine.or(source.suspicion, suspicion);
                if is_set == Word::FALSE {
                    self.guard = Word::FALSE;
                    return Ok(None);
                }
                self.implied.settled(machine, number.bits)
            }
        };
        let source = &mut self.sources[which];
        source.last = source.whole.as_ref().map_or(code, |codes| codes[0]);
        Ok(Some(source.last))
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
            self.implied.learn_nonzero(machine, last);
            self.narrow(machine, machine.not(machine.is(last, 0)));
        }
        self.narrow(machine, condition);
        self.guard
    }

    fn narrow(&mut self, machine: &Machine, condition: Word) {
        self.guard = machine.and(self.guard, condition);
        self.implied.learn(condition);
        self.implied.learn(self.guard);
    }

    /// Reports what went wrong on the way.
    pub(crate) fn finish(self, machine: &mut Machine) -> Step {
        let sources = || self.sources.iter().filter_map(|source| Some((source, source.area?)));
        for (source, area) in sources().filter(|(source, _)| source.meets_uninitialised != Word::FALSE) {
            let suspicion = machine.term(source.suspicion);
            let is_easy = machine.terms.borrow().only_symbol(suspicion).is_some();
            if is_easy && !machine.may(source.suspicion)? {
                continue;
            }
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
            whole: None,
            last: Word::TRUE,
            meets_uninitialised: Word::FALSE,
            suspicion: Word::FALSE,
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

/// The characters from an offset that depends on inputs, if it is plain that each string which may start there
/// with an initialised character is initialised and terminated.
fn terminated_string(machine: &mut Machine, area: &Area, room: u64) -> Option<Vec<Word>> {
    if area.offset.known().is_some() || room > MOST_DOUBTFUL {
        return None;
    }
    let hull = machine.hull(area.pointer);
    let size = Word::size(hull.end.checked_sub(hull.start)?);
    (machine.in_bounds(area.pointer, Word::size(hull.start), size) == Word::TRUE).then_some(())?;
    let (first, latest) = ((hull.end - room).max(hull.start), machine.range(area.offset).1);
    let (mut codes, mut after_letter) = (Vec::new(), None::<Implied>);
    for offset in first..hull.end {
        let value = machine.read_at(area.pointer.object, offset, 1);
        let number = machine.as_number(value, 8)?;
        if after_letter.is_some_and(|implied| implied.is_initialised(machine, number.unset) != Word::TRUE) {
            return None;
        }
        codes.push(number.bits);
        after_letter = (number.bits.known() != Some(0)).then(Implied::default);
        match &mut after_letter {
            Some(implied) => implied.learn_nonzero(machine, number.bits),
            None if offset >= latest => break,
            None => {}
        }
    }
    let distance = machine.sub(area.offset, Word::size(first));
    (after_letter.is_none() && !codes.is_empty())
        .then(|| shifted(machine, codes, distance, usize::checked_add))
}
