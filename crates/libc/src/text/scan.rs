//! Reading memory character by character, as far as the inputs make a function read.
//!
//! The faults of all characters are collected and checked at the end, so a string costs one query for each
//! kind of fault, and usually none.

use pathfold_exec::{Access, Area, Step};
use pathfold_state::{Value, Word};
use pathfold_wire::Kind;

use super::implied::Implied;
use super::letters::shifted;
use super::{Letter, Letters};
use crate::Call;

/// How many characters are read while it depends on inputs whether they are.
const MOST_DOUBTFUL: u64 = 1 << 13;
/// In a proof, where each is read through all layers.
const MOST_SUMMARISED: u64 = 128;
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
    /// Those of them that cost more to read than they did to write.
    dear: u64,
    is_last_concrete: bool,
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
    /// The inputs on which it reaches a part of an input that was not made.
    is_unmade: Word,
    /// Those on which it reaches a part that the caller may not have given.
    is_guessed: Word,
}

impl Scan {
    /// Reads on the inputs that meet `guard`, and never past a terminator.
    pub(crate) fn strings(call: &mut Call, addresses: &[Value], unit: u8, guard: Word) -> Step<Self> {
        let mut scan = Self { stops_at_zero: true, ..Self::blocks(call, addresses, unit, guard)? };
        if unit == 1 && call.checks(Kind::UninitializedRead) && !call.has_threads() {
            for source in &mut scan.sources {
                source.whole = source.area.and_then(|area| terminated_string(call, &area, source.room));
            }
        }
        Ok(scan)
    }

    pub(crate) fn blocks(call: &mut Call, addresses: &[Value], unit: u8, guard: Word) -> Step<Self> {
        let sources = addresses.iter().map(|&address| Source::new(call, guard, address, unit));
        Ok(Self {
            unit,
            stops_at_zero: false,
            sources: sources.collect::<Step<_>>()?,
            guard,
            implied: Implied::default(),
            is_inside: Word::TRUE,
            doubtful: 0,
            dear: 0,
            is_last_concrete: false,
        })
    }

    /// All of the first source, up to `limit` characters or one that fails the test.
    pub(crate) fn letters(
        mut self,
        call: &mut Call,
        limit: Word,
        mut test: impl FnMut(&Call, Word) -> Word,
    ) -> Step<Letters> {
        let mut letters = Vec::new();
        while let Some(code) = self.next(call, 0)? {
            let is_there = self.go_on_if(call, test(call, code));
            if is_there != Word::FALSE {
                letters.push(Letter { is_there, code });
            }
            self.go_on_if(call, call.below(Word::size(letters.len() as u64), limit));
        }
        self.finish(call)?;
        call.split_by_length(Letters(letters))
    }

    /// The next character of a source, unless no input gets that far.
    pub(crate) fn next(&mut self, call: &mut Call, which: usize) -> Step<Option<Word>> {
        if let Source { whole: Some(codes), distance: distance @ 1.., last, .. } = &mut self.sources[which] {
            *last = codes.get(*distance as usize).copied().unwrap_or(Word::new(0, 8));
            *distance += 1;
            return Ok((self.guard != Word::FALSE).then_some(*last));
        }
        let Some(area) = self.next_place(call, which)? else {
            self.guard = Word::FALSE;
            return Ok(None);
        };
        if call.has_threads() {
            call.touch_area(
                call.and(self.guard, self.is_inside),
                &area,
                Word::size(self.unit.into()),
                Access::Read,
            )?;
        }
        let (value, width) = (call.read(&area, self.unit)?, 8 * self.unit);
        let code = match value {
            Value::Known(bits) => Word::new(bits, width),
            _ if !call.checks(Kind::UninitializedRead) => call.use_if(self.guard, value, width, &|_| None)?,
            _ => {
                let number = call.number(value, width)?;
                let is_set = self.implied.is_initialised(call, number.unset);
                let suspicion = if is_set == Word::TRUE {
                    Word::FALSE
                } else {
                    self.implied.suspects(call, number.unset)
                };
                let fault = call.and(call.and(self.guard, self.is_inside), call.not(is_set));
                let source = &mut self.sources[which];
                source.meets_uninitialised = call.or(source.meets_uninitialised, fault);
                source.suspicion = call.or(source.suspicion, suspicion);
                if is_set == Word::FALSE {
                    self.guard = Word::FALSE;
                    return Ok(None);
                }
                self.implied.settled(call, number.bits)
            }
        };
        self.is_last_concrete = code.known().is_some();
        let source = &mut self.sources[which];
        source.last = source.whole.as_ref().map_or(code, |codes| codes[0]);
        Ok(Some(source.last))
    }

    fn next_place(&mut self, call: &mut Call, which: usize) -> Step<Option<Area>> {
        let Some(start) = self.sources[which].area else { return Ok(None) };
        if self.guard == Word::FALSE || !self.is_worth_going_on(call, which, &start)? {
            return Ok(None);
        }
        let (source, size) = (&mut self.sources[which], u64::from(self.unit));
        let (area, distance) = (start.part(call, source.distance), source.distance);
        source.distance += size;
        let ends_in_terminator = self.unit == 1 && call.header(area.pointer.object).is_text;
        let is_inside = match () {
            _ if source.distance > source.room => Word::FALSE,
            _ if distance == 0 || (self.stops_at_zero && ends_in_terminator) => Word::TRUE,
            _ => call.in_bounds(area.pointer, area.offset, Word::size(size)),
        };
        if is_inside != Word::TRUE {
            let leaves_here = call.and(self.is_inside, call.not(is_inside));
            source.first_outside = match source.overflows {
                Word::FALSE => Word::size(distance),
                _ => call.ite(leaves_here, Word::size(distance), source.first_outside),
            };
            source.overflows = call.or(source.overflows, call.and(self.guard, leaves_here));
            self.is_inside = call.and(self.is_inside, is_inside);
        }
        let is_unmade = call.is_unmade(area.pointer.object, area.offset, Word::size(size));
        let is_guessed = call.is_guessed(area.pointer.object, area.offset, Word::size(size));
        if (is_unmade, is_guessed) != (Word::FALSE, Word::FALSE) {
            let is_read = call.and(self.guard, self.is_inside);
            source.is_unmade = call.or(source.is_unmade, call.and(is_read, is_unmade));
            source.is_guessed = call.or(source.is_guessed, call.and(is_read, is_guessed));
        }
        Ok((is_inside != Word::FALSE).then_some(area))
    }

    /// Asks now and then whether any input gets this far, sooner where each character is dear. Input that is read
    /// where it lies is not worth the question, which would be as long as the text.
    fn is_worth_going_on(&mut self, call: &mut Call, which: usize, start: &Area) -> Step<bool> {
        let distance = self.sources[which].distance;
        call.spend(u64::from(distance.is_multiple_of(8)));
        if distance > MOST_BYTES {
            return call.limit(&format!("a string of more than {MOST_BYTES} bytes"));
        }
        if which > 0 || (self.guard, self.is_inside) == (Word::TRUE, Word::TRUE) {
            return Ok(true);
        }
        self.doubtful += 1;
        if self.doubtful < MOST_DOUBTFUL {
            let is_dear = self.is_last_concrete || start.offset.known().is_none();
            self.dear += u64::from(is_dear);
            let first_question = if start.offset.known().is_some() { 256 } else { 16 };
            let is_due = is_dear && self.dear >= first_question && self.dear.is_power_of_two();
            return Ok(!is_due || call.may(call.and(self.guard, self.is_inside))?);
        }
        let goes_on = call.and(self.guard, self.is_inside);
        call.leave_out(goes_on, &format!("a string of unknown length beyond {MOST_DOUBTFUL} characters"))?;
        Ok(false)
    }

    /// Reads more only on the inputs that meet a condition. Gives those on which it does.
    pub(crate) fn go_on_if(&mut self, call: &Call, condition: Word) -> Word {
        for which in 0..if self.stops_at_zero { self.sources.len() } else { 0 } {
            let last = std::mem::replace(&mut self.sources[which].last, Word::TRUE);
            self.implied.learn_nonzero(call, last);
            self.narrow(call, call.not(call.is(last, 0)));
        }
        self.narrow(call, condition);
        self.guard
    }

    fn narrow(&mut self, call: &Call, condition: Word) {
        self.guard = call.and(self.guard, condition);
        self.implied.learn(condition);
        self.implied.learn(self.guard);
    }

    /// Reports what went wrong on the way.
    pub(crate) fn finish(self, call: &mut Call) -> Step {
        let sources = || self.sources.iter().filter_map(|source| Some((source, source.area?)));
        for (source, area) in sources() {
            call.keep_to_made(area.pointer.object, source.is_unmade)?;
            call.own_up_to_guess(area.pointer.object, source.is_guessed)?;
        }
        for (source, area) in sources().filter(|(source, _)| source.meets_uninitialised != Word::FALSE) {
            let suspicion = call.term(source.suspicion);
            let is_easy = call.terms().only_symbol(suspicion).is_some();
            if is_easy && !call.may(source.suspicion)? {
                continue;
            }
            call.check(Kind::UninitializedRead, source.meets_uninitialised, |path, _| {
                let (function, name) =
                    (path.library_call().unwrap_or("the call"), path.object_name(area.pointer.object));
                let advice = if self.stops_at_zero { " before it finds a terminator" } else { "" };
                format!("{function} reads an uninitialised part of {name}{advice}")
            })?;
        }
        for (source, area) in sources().filter(|(source, _)| source.overflows != Word::FALSE) {
            let outside = call.moved(area.pointer, source.first_outside);
            call.access_if(source.overflows, outside.into(), Word::size(self.unit.into()), Access::Read)?;
        }
        Ok(())
    }
}

impl Source {
    fn new(call: &mut Call, guard: Word, address: Value, unit: u8) -> Step<Self> {
        let area = call.access_if(guard, address, Word::size(unit.into()), Access::Read)?;
        if area.is_some_and(|it| call.is_summarised(it.pointer.object) && call.room(&it) > MOST_SUMMARISED) {
            return call.unsupported("a long scan in a proof");
        }
        let area = area.map(|area| call.split_by_start(area)).transpose()?;
        Ok(Self {
            area,
            distance: 0,
            room: area.map_or(0, |area| call.room(&area)),
            whole: None,
            last: Word::TRUE,
            meets_uninitialised: Word::FALSE,
            suspicion: Word::FALSE,
            overflows: Word::FALSE,
            first_outside: Word::size(0),
            is_unmade: Word::FALSE,
            is_guessed: Word::FALSE,
        })
    }
}

impl Call<'_, '_> {
    /// A bound on the bytes from an area's start to the end of its bounds.
    pub(crate) fn room(&mut self, area: &Area) -> u64 {
        self.hull(area.pointer).end.saturating_sub(self.range(area.offset).0)
    }
}

/// The characters from an offset that depends on inputs, if it is plain that each string which may start there
/// with an initialised character is initialised and terminated.
fn terminated_string(call: &mut Call, area: &Area, room: u64) -> Option<Vec<Word>> {
    let is_input = call.header(area.pointer.object).frontier.is_some();
    if area.offset.known().is_some() || room > MOST_DOUBTFUL || is_input {
        return None;
    }
    let hull = call.hull(area.pointer);
    let size = Word::size(hull.end.checked_sub(hull.start)?);
    (call.in_bounds(area.pointer, Word::size(hull.start), size) == Word::TRUE).then_some(())?;
    let (first, latest) = ((hull.end - room).max(hull.start), call.range(area.offset).1);
    let (mut codes, mut after_letter) = (Vec::new(), None::<Implied>);
    for offset in first..hull.end {
        let value = call.read_at(area.pointer.object, offset, 1);
        let number = call.as_number(value, 8)?;
        if after_letter.is_some_and(|implied| implied.is_initialised(call, number.unset) != Word::TRUE) {
            return None;
        }
        codes.push(number.bits);
        after_letter = (number.bits.known() != Some(0)).then(Implied::default);
        match &mut after_letter {
            Some(implied) => implied.learn_nonzero(call, number.bits),
            None if offset >= latest => break,
            None => {}
        }
    }
    let distance = call.sub(area.offset, Word::size(first));
    (after_letter.is_none() && !codes.is_empty()).then(|| shifted(call, codes, distance, usize::checked_add))
}
