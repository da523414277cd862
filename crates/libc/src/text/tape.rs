//! Parsing text that depends on inputs. The parser is at several places at once, each under its condition.

use pathfold_exec::Step;
use pathfold_state::Word;

use super::{ByteSet, Letter, Letters, UNLIMITED};
use crate::Call;
use crate::stream::File;

pub(crate) struct Tape {
    letters: Letters,
    /// Gives more letters when they are asked for, so that an interactive run waits for no more than it needs.
    file: Option<File>,
    /// Letters from this index on are out of sight, as those beyond the width of a field.
    pub(crate) limit: Word,
    /// Whether the parser has looked for a letter after the last.
    pub(crate) has_met_end: Word,
}

/// Indices in ascending order, under conditions that exclude each other. Where none holds, parsing has failed.
#[derive(Clone, Default)]
pub(crate) struct Places(pub(crate) Vec<(usize, Word)>);

/// Letters in a row that belong to one set.
pub(crate) struct Run {
    starts: Places,
    /// By ascending index. Each is there if the run includes it.
    pub(crate) taken: Vec<(usize, Letter)>,
    pub(crate) ends: Places,
}

impl Places {
    pub(crate) fn start() -> Self {
        Self(vec![(0, Word::TRUE)])
    }

    pub(crate) fn any(&self, call: &Call) -> Word {
        self.0.iter().fold(Word::FALSE, |any, &(_, condition)| call.or(any, condition))
    }

    /// The index that applies, where one does.
    pub(crate) fn index(&self, call: &Call) -> Word {
        let last = Word::size(self.0.last().map_or(0, |&(index, _)| index as u64));
        let choose = |rest, &(index, condition)| call.ite(condition, Word::size(index as u64), rest);
        self.0.iter().rev().fold(last, choose)
    }

    pub(crate) fn only_if(&self, call: &Call, condition: Word) -> Self {
        let mut places = Self::default();
        self.0.iter().for_each(|&(index, own)| places.add(call, index, call.and(own, condition)));
        places
    }

    pub(crate) fn with(mut self, call: &Call, other: &Self) -> Self {
        other.0.iter().for_each(|&(index, condition)| self.add(call, index, condition));
        self
    }

    fn add(&mut self, call: &Call, index: usize, condition: Word) {
        match self.0.binary_search_by_key(&index, |&(own, _)| own) {
            _ if condition == Word::FALSE => {}
            Ok(at) => self.0[at].1 = call.or(self.0[at].1, condition),
            Err(at) => self.0.insert(at, (index, condition)),
        }
    }
}

impl Tape {
    pub(crate) fn new(letters: Letters) -> Self {
        Self { letters, file: None, limit: UNLIMITED, has_met_end: Word::FALSE }
    }

    /// What is unread of a stream whose contents are settled.
    pub(crate) fn of_file(file: File) -> Self {
        Self { file: Some(file), ..Self::new(Letters::default()) }
    }

    /// The letter at an index, looked at on the inputs that meet `guard`.
    pub(crate) fn look(&mut self, call: &mut Call, guard: Word, index: usize) -> Step<Letter> {
        let looks = call.and(guard, call.below(Word::size(index as u64), self.limit));
        if looks == Word::FALSE {
            return Ok(Letter::NONE);
        }
        let letter = match self.file {
            Some(file) => file.letter_ahead(call, index)?,
            None => self.letters.get(index),
        };
        if self.file.is_some() {
            self.has_met_end = call.or(self.has_met_end, call.and(looks, call.not(letter.is_there)));
        }
        Ok(Letter { is_there: call.and(looks, letter.is_there), ..letter })
    }

    /// The codes from an index on, if the text is all there.
    pub(crate) fn codes_from(&self, index: usize) -> impl Iterator<Item = Word> {
        self.letters.0.iter().skip(index).map(|letter| letter.code)
    }

    /// The places after one member of a set, and those that have none ahead.
    pub(crate) fn step(&mut self, call: &mut Call, from: &Places, set: ByteSet) -> Step<[Places; 2]> {
        let (mut moved, mut stayed) = (Places::default(), Places::default());
        for &(index, is_here) in &from.0 {
            let letter = self.look(call, is_here, index)?;
            let moves = call.and(letter.is_there, set.contains(call, letter.code));
            moved.add(call, index + 1, moves);
            stayed.add(call, index, call.and(is_here, call.not(moves)));
        }
        Ok([moved, stayed])
    }

    /// The places after a word in either case, which is looked at only as far as it matches.
    pub(crate) fn after_word(&mut self, call: &mut Call, from: &Places, word: &[u8]) -> Step<Places> {
        word.iter().try_fold(from.clone(), |places, letter| {
            let either_case = ByteSet::of(&[*letter, letter.to_ascii_uppercase()]);
            self.step(call, &places, either_case).map(|[moved, _]| moved)
        })
    }

    /// The places after an optional sign, and whether it is a minus.
    pub(crate) fn sign(&mut self, call: &mut Call, from: &Places) -> Step<(Places, Word)> {
        let [negative, _] = self.step(call, from, ByteSet::of(b"-"))?;
        let [signed, unsigned] = self.step(call, from, ByteSet::SIGN)?;
        Ok((signed.with(call, &unsigned), negative.any(call)))
    }

    /// Takes as many members of a set as there are.
    pub(crate) fn run(&mut self, call: &mut Call, from: &Places, set: ByteSet) -> Step<Run> {
        let mut run = Run { starts: from.clone(), taken: Vec::new(), ends: Places::default() };
        let mut starts = from.0.iter().peekable();
        let (mut index, mut is_here) = (from.0.first().map_or(0, |&(index, _)| index), Word::FALSE);
        while is_here != Word::FALSE || starts.peek().is_some() {
            if let Some(&(_, starts_here)) = starts.next_if(|&&(start, _)| start == index) {
                is_here = call.or(is_here, starts_here);
            }
            let letter = self.look(call, is_here, index)?;
            let is_taken = call.and(letter.is_there, set.contains(call, letter.code));
            run.ends.add(call, index, call.and(is_here, call.not(is_taken)));
            if is_taken != Word::FALSE {
                run.taken.push((index, Letter { is_there: is_taken, ..letter }));
            }
            (index, is_here) = (index + 1, is_taken);
            call.spend(1);
        }
        Ok(run)
    }
}

impl Run {
    /// The run as a string of its own.
    pub(crate) fn letters(&self, call: &Call) -> Letters {
        let mut letters: Vec<Letter> = Vec::new();
        for &(start, starts_here) in &self.starts.0 {
            let rest = self.taken.iter().skip_while(|&&(index, _)| index < start).enumerate();
            for (distance, &(_, letter)) in rest.take_while(|&(distance, it)| it.0 == start + distance) {
                let is_there = call.and(starts_here, letter.is_there);
                match letters.get_mut(distance) {
                    Some(other) => {
                        other.is_there = call.or(other.is_there, is_there);
                        other.code = call.ite(starts_here, letter.code, other.code);
                    }
                    None => letters.push(Letter { is_there, ..letter }),
                }
            }
        }
        Letters(letters)
    }

    pub(crate) fn has_letters(&self, call: &Call) -> Word {
        self.taken.iter().fold(Word::FALSE, |any, (_, letter)| call.or(any, letter.is_there))
    }
}
