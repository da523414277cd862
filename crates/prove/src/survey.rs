//! What an iteration does when nothing is known of the variables. The guesses are made from this.

use pathfold_exec::Path;
use pathfold_smt::{Node, Term};
use pathfold_state::Word;

use crate::linear::{Linear, Quantity};
use crate::plan::Plan;
use crate::reading::Reader;
use crate::variable::Number;

/// More of anything makes every round dearer, and is seldom what a proof lacks.
const MOST: usize = 48;

#[derive(Clone, Default)]
pub(crate) struct Survey {
    /// The difference of the sides of each comparison, and whether it asks for equality.
    pub(crate) tests: Vec<(Linear, bool)>,
    /// For each way through the loop, the new value of each variable.
    pub(crate) moves: Vec<Vec<Linear>>,
    /// Values that a variable is given, or the ends of their ranges.
    pub(crate) landmarks: Vec<(usize, i64)>,
    /// The variables that some way gives a value which owes nothing to the state, as `getchar` does.
    pub(crate) inputs: Vec<usize>,
    /// Of a recursion: its results where it calls itself no more, and for each way with one call, the arguments and
    /// the result of that call.
    pub(crate) bases: Vec<Linear>,
    pub(crate) descents: Vec<Vec<Linear>>,
    /// The region, the offset and the size of each write at a varying offset.
    pub(crate) writes: Vec<(usize, Linear, u64)>,
}

/// How the symbols of a loop, and those of the loops inside it, are read.
pub(crate) struct Glossary {
    pub(crate) first_symbol: u32,
    pub(crate) own: Vec<Number>,
    /// A variable of an inner loop, with the same one of this loop or else its value on entry.
    pub(crate) inner: Vec<(Word, Result<usize, Number>)>,
}

impl Glossary {
    fn plain_reader<'v, 'p>(&self, path: &'v Path<'p>) -> Reader<'v, 'p> {
        let mut reader = Reader::new(path, self.first_symbol);
        reader
            .aliases
            .extend((0..).zip(&self.own).map(|(index, it)| (path.term(it.bits), Linear::now(index))));
        reader
    }

    fn reader<'v, 'p>(&self, path: &'v Path<'p>) -> Reader<'v, 'p> {
        let mut reader = self.plain_reader(path);
        for &(symbol, meaning) in &self.inner {
            let form = meaning.map_or_else(|entry| reader.word(entry.bits, entry.is_signed), Linear::now);
            reader.aliases.insert(path.term(symbol), form);
        }
        reader
    }
}

impl Survey {
    pub(crate) fn note_tests(&mut self, path: &Path, glossary: &Glossary, conditions: Vec<Term>) {
        self.add_tests(&mut glossary.reader(path), glossary, conditions);
    }

    pub(crate) fn note_writes(&mut self, path: &Path, glossary: &Glossary, plan: &Plan) {
        let mut reader = glossary.reader(path);
        for (index, region) in plan.regions.iter().enumerate() {
            let layers = path.state[region.object].header.background.layers().iter();
            for layer in layers.filter(|it| it.image.arbitrary.is_none()) {
                let (start, length) = (reader.word(layer.start, true), path.term(layer.length));
                let size = path.terms().unsigned_range(length).1;
                if start.is_tame() && start.variables().next().is_some() && size < 1 << 16 {
                    add(&mut self.writes, (index, start, size));
                }
            }
        }
    }

    /// An iteration has ended with these values, under these clauses.
    pub(crate) fn note_move(
        &mut self,
        path: &mut Path,
        glossary: &Glossary,
        after: &[Number],
        mut clauses: Vec<Term>,
    ) {
        let words: Vec<_> = after.iter().map(|it| (it.bits, it.is_signed)).collect();
        let (cases, mut reader) = (glossary.plain_reader(path).cases(&words), glossary.reader(path));
        let mut fresh = Vec::new();
        for (variable, form) in cases.iter().flat_map(|case| case.iter().enumerate()) {
            // A test of a value that a variable is given is a test of the variable.
            if let ([(Quantity::Other(term, _), 1)], 0) = (&form.terms[..], form.constant) {
                if !reader.aliases.contains_key(term) && matches!(path.terms().node(*term), Node::Symbol(_)) {
                    add(&mut self.inputs, variable);
                }
                reader.aliases.entry(*term).or_insert(Linear::now(variable));
                fresh.push((variable, *term));
            }
            form.as_constant().into_iter().for_each(|it| add(&mut self.landmarks, (variable, it)));
        }
        clauses.extend(after.iter().flat_map(|it| [it.bits, it.unset]).map(|it| path.term(it)));
        self.add_tests(&mut reader, glossary, clauses);
        cases.into_iter().for_each(|case| add(&mut self.moves, case));
        for (variable, number) in after.iter().enumerate() {
            let leaves = fresh
                .iter()
                .filter(|it| it.0 == variable && !matches!(path.terms().node(it.1), Node::Symbol(_)));
            let leaves: Vec<_> = leaves
                .map(|it| Word::of(&path.terms(), it.1))
                .filter(|it| it.width() == number.bits.width())
                .collect();
            for bits in leaves.into_iter().chain([number.bits]) {
                ends_of(path, Number { bits, ..*number })
                    .for_each(|end| add(&mut self.landmarks, (variable, end)));
            }
        }
    }

    /// An activation returns. `calls` has the arguments and the result of each recursive call that it has made.
    pub(crate) fn note_return(
        &mut self,
        path: &mut Path,
        glossary: &Glossary,
        (index, result): (usize, Number),
        calls: &[&[Number]],
    ) {
        ends_of(path, result).for_each(|end| add(&mut self.landmarks, (index, end)));
        let mut reader = glossary.plain_reader(path);
        let mut numbers = calls.first().map_or(&glossary.own[..], |it| it).to_vec();
        reader.aliases.extend(calls.first().map(|it| (path.term(it[index].bits), Linear::now(index))));
        numbers[index] = result;
        for mut case in reader.cases(&Vec::from_iter(numbers.iter().map(|it| (it.bits, it.is_signed)))) {
            case[index].as_constant().into_iter().for_each(|it| add(&mut self.landmarks, (index, it)));
            if calls.is_empty() {
                add(&mut self.bases, case[index].clone());
            } else {
                case[index] = Linear::now(index).times(2).minus(&case[index]);
                add(&mut self.descents, case);
            }
        }
    }

    fn add_tests(&mut self, reader: &mut Reader, glossary: &Glossary, conditions: Vec<Term>) {
        for test in reader.comparisons(conditions, |variable| glossary.own[variable].is_signed) {
            add(&mut self.tests, test);
        }
    }
}

/// The ends of a number's range on the path, unless they are those of its type.
pub(crate) fn ends_of(path: &mut Path, number: Number) -> impl Iterator<Item = i64> + use<> {
    let all = pathfold_smt::mask(number.bits.width());
    let ends = if number.is_signed {
        let ((least, most), greatest) = (path.signed_range(number.bits), (all >> 1) as i64);
        [(least > -greatest).then_some(least), (most < greatest - 1).then_some(most)]
    } else {
        let (least, most) = path.range(number.bits);
        [(least > 0).then_some(least as i64), (most < all - 1).then_some(most as i64)]
    };
    ends.into_iter().flatten()
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST && !list.contains(&item) {
        list.push(item);
    }
}
