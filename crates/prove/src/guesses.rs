//! The facts that are worth trying for a loop, from its survey and from the state on entry.

use pathfold_exec::Path;
use pathfold_state::{Shadowed, Word};
use pathfold_wire::Kind;

use crate::conserved;
use crate::fact::{Fact, alignment};
use crate::linear::{Claim, Linear, Relation, greatest_common_divisor};
use crate::plan::Plan;
use crate::reading::Reader;
use crate::survey::{Survey, ends_of};
use crate::variable::{Number, Sort};

/// Each pair of counters has several guesses, and each guard a copy of many.
const MOST_PAIRED: usize = 6;
const MOST_GUARDS: usize = 6;
const MOST_AMONG: usize = 8;

struct Guesser<'a> {
    survey: &'a Survey,
    plan: &'a Plan,
    /// The value of each variable on entry.
    entry: Vec<Linear>,
    claims: Vec<Claim>,
}

/// The stronger of two that differ only in a constant comes first. The path is at the entry to the loop.
pub(crate) fn guesses(
    path: &mut Path,
    plan: &Plan,
    survey: &Survey,
    entry: &[Number],
    is_thorough: bool,
) -> Vec<Fact> {
    let mut reader = Reader::new(path, u32::MAX);
    let forms = entry.iter().map(|it| reader.word(it.bits, it.is_signed)).collect();
    let mut guesser = Guesser { survey, plan, entry: forms, claims: Vec::new() };
    let integers: Vec<_> = (0..entry.len()).filter(|&it| plan.variables[it].is_integer()).collect();
    let counters: Vec<_> =
        integers.iter().copied().filter(|it| is_thorough || !survey.inputs.contains(it)).collect();
    integers.iter().for_each(|&it| guesser.bounds(it, ends_of(path, entry[it])));
    guesser.tests(&counters);
    guesser.pairs(&counters[..counters.len().min(MOST_PAIRED)]);
    guesser.equalities(&integers, path.checks(Kind::SignedOverflow));

    let mut facts: Vec<_> = (0..entry.len()).map(Fact::IsSet).collect();
    facts.extend(tidy(std::mem::take(&mut guesser.claims)).map(Fact::Holds));
    for (index, variable) in plan.variables.iter().enumerate() {
        facts.extend(
            guesser.constants(index).filter(|it| it.len() > 1).map(|values| Fact::Among(index, values)),
        );
        if let Sort::Pointer(_, stride) = variable.sort
            && stride.is_multiple_of(2)
        {
            facts.push(alignment(index, stride));
        }
    }
    if is_thorough {
        facts.extend(guesser.implications(&integers));
    }
    for region in 0..plan.regions.len() {
        for fact in guesser.contents(path, region) {
            facts.extend((!facts.contains(&fact)).then_some(fact));
        }
    }
    facts
}

fn tidy(mut claims: Vec<Claim>) -> impl Iterator<Item = Claim> {
    claims.retain(|it| it.form.is_tame() && it.form.variables().next().is_some());
    claims.sort_by(|a, b| {
        (a.relation, &a.form.terms, b.form.constant).cmp(&(b.relation, &b.form.terms, a.form.constant))
    });
    claims.dedup();
    claims.into_iter()
}

impl Guesser<'_> {
    /// How far it has come.
    fn distance(&self, form: &Linear) -> Linear {
        form.minus(&form.substituted(|it| self.entry[it].clone()))
    }

    /// What the ways add to a form, where that is a constant.
    fn steps(&self, form: &Linear) -> impl Iterator<Item = Option<i64>> {
        self.survey
            .moves
            .iter()
            .map(move |new| form.substituted(|it| new[it].clone()).minus(form).as_constant())
    }

    fn both_ways(&mut self, form: &Linear, bound: i64) {
        self.claims.extend([Claim::at_most(form, &bound.into()), Claim::at_most(&bound.into(), form)]);
    }

    fn bounds(&mut self, variable: usize, ends_on_entry: impl Iterator<Item = i64>) {
        let (now, survey) = (Linear::now(variable), self.survey);
        self.both_ways(&self.distance(&now), 0);
        let landmarks = survey.landmarks.iter().filter(|it| it.0 == variable).map(|it| it.1);
        landmarks.chain(ends_on_entry).for_each(|bound| self.both_ways(&now, bound));
        self.claims.extend([0, 1].map(|least| Claim::at_most(&least.into(), &now)));
        let step = self
            .steps(&now)
            .try_fold(0, |all, step| Some(greatest_common_divisor(all, step?.unsigned_abs())));
        self.claims.extend(
            step.filter(|&it| it > 1).map(|it| Claim::new(Relation::Multiple(it), self.distance(&now))),
        );
    }

    /// A test holds before an iteration, so it nearly holds after it.
    fn tests(&mut self, counters: &[usize]) {
        let survey = self.survey;
        for (form, is_equality) in
            survey.tests.iter().filter(|it| it.0.variables().all(|it| counters.contains(&it)))
        {
            let steps: Vec<_> = self.steps(form).flatten().filter(|it| it.unsigned_abs() > 1).collect();
            let beyond = steps.into_iter().flat_map(|step| [step, step - step.signum()]);
            [-1, 0, 1].into_iter().chain(beyond).for_each(|bound| self.both_ways(form, bound));
            self.claims.extend(is_equality.then(|| Claim::new(Relation::NonZero, form.clone())));
        }
    }

    fn pairs(&mut self, counters: &[usize]) {
        for (index, one) in counters.iter().map(|&it| Linear::now(it)).enumerate() {
            for other in counters[..index].iter().map(|&it| Linear::now(it)) {
                let (difference, sum) = (one.minus(&other), one.plus_times(1, &other));
                [-1, 0, 1].into_iter().for_each(|bound| self.both_ways(&difference, bound));
                [difference, sum].iter().for_each(|form| self.both_ways(&self.distance(form), 0));
            }
        }
    }

    fn equalities(&mut self, integers: &[usize], checks_overflow: bool) {
        let sums = conserved::sums(&self.survey.moves, integers.iter().copied());
        let mut forms: Vec<_> =
            sums.iter().filter(|it| it.terms.len() > 1).map(|it| self.distance(it)).collect();
        for new in &self.survey.moves {
            // After `y = n - x; x++;` it holds that `y == n - (x - 1)`.
            let old = |it: usize| Linear::now(it).times(2).minus(&new[it]);
            let is_stepped = |it: usize| new[it].minus(&Linear::now(it)).as_constant().is_some();
            let assigned = integers.iter().filter(|&&it| {
                !is_stepped(it) && !new[it].terms.is_empty() && new[it].variables().all(is_stepped)
            });
            forms.extend(assigned.map(|&it| Linear::now(it).minus(&new[it].substituted(old))));
        }
        // A sum that is the same at each level of a recursion is what it is at the last.
        let result = self.plan.result();
        let is_passed_on = |it: usize| self.survey.descents.iter().all(|new| new[it] == Linear::now(it));
        for sum in conserved::sums(&self.survey.descents, integers.iter().copied()) {
            let bases = self.survey.bases.iter().filter(|_| sum.variables().any(|it| Some(it) == result));
            for last in bases.map(|base| {
                sum.substituted(|it| if Some(it) == result { base.clone() } else { Linear::now(it) })
            }) {
                forms.extend([-1, 0, 1].map(|end| {
                    sum.minus(
                        &last.substituted(|it| if is_passed_on(it) { Linear::now(it) } else { end.into() }),
                    )
                }));
            }
        }
        for form in forms {
            let variables = || form.variables().map(|it| &self.plan.variables[it]);
            let may_wrap =
                !checks_overflow || variables().any(|it| it.sort == Sort::Unsigned || it.width < 32);
            let width = variables().map(|it| it.width).min().filter(|&it| may_wrap && it < 64);
            self.claims.extend(width.map(|it| Claim::new(Relation::WrapsToZero(it), form.clone())));
            self.claims.push(Claim::new(Relation::Zero, form));
        }
    }

    /// The values of a variable that is only ever given constants.
    fn constants(&self, variable: usize) -> Option<Vec<i64>> {
        let new =
            self.survey.moves.iter().map(|new| &new[variable]).filter(|&it| *it != Linear::now(variable));
        let mut values =
            new.chain([&self.entry[variable]]).map(Linear::as_constant).collect::<Option<Vec<_>>>()?;
        values.sort_unstable();
        values.dedup();
        (values.len() <= MOST_AMONG).then_some(values)
    }

    /// What holds only for one value of a flag, or on one side of a test.
    fn implications(&self, integers: &[usize]) -> Vec<Fact> {
        let sides = |(form, is_equality): &(Linear, bool)| match is_equality {
            true => [Relation::Zero, Relation::NonZero].map(|it| Claim::new(it, form.clone())),
            false => [Claim::at_most(form, &(-1).into()), Claim::at_most(&0.into(), form)],
        };
        let flags = integers
            .iter()
            .filter_map(|&it| Some((it, self.constants(it).filter(|values| values.len() > 1)?)));
        let flags = flags.flat_map(|(it, values)| {
            values.into_iter().map(move |value| Claim::new(Relation::Zero, Linear::now(it).plus(-value)))
        });
        let mut guards = Vec::new();
        flags
            .chain(self.survey.tests.iter().flat_map(sides))
            .for_each(|it| guards.extend((!guards.contains(&it)).then_some(it)));
        guards.truncate(2 * MOST_GUARDS);
        let signs = integers
            .iter()
            .flat_map(|&it| [1, 0].map(|least| Claim::at_most(&least.into(), &Linear::now(it))));
        let claims: Vec<_> = tidy(guards.iter().cloned().chain(signs).collect()).collect();
        let mut facts = Vec::new();
        for guard in guards.iter().take(MOST_GUARDS) {
            let others = claims
                .iter()
                .filter(|it| !it.form.variables().eq(guard.form.variables()))
                .cloned()
                .map(Fact::Holds);
            let then = (0..self.entry.len()).map(Fact::IsSet).chain(others);
            facts.extend(then.map(|fact| Fact::Implies(guard.clone(), Box::new(fact))));
        }
        facts
    }

    /// An array is filled as far as its writes have come, and keeps its terminator and what was filled before.
    fn contents(&self, path: &Path, index: usize) -> Vec<Fact> {
        let (region, mut reader) = (&self.plan.regions[index], Reader::new(path, u32::MAX));
        let (start, mut facts) = (Linear::from(region.range.start as i64), vec![Fact::IsAllSet(index)]);
        let writes = || self.survey.writes.iter().filter(|it| it.0 == index);
        for (_, next, size) in writes() {
            let (first, size) = (next.substituted(|it| self.entry[it].clone()), *size as i64);
            let ranges = [
                (start.clone(), next.plus(size)),
                (start.clone(), next.clone()),
                (first.clone(), next.clone()),
                (next.plus(size), first.plus(size)),
            ];
            facts.extend(ranges.map(|(from, to)| Fact::IsFilled(index, from, to)));
            facts.extend(
                (size == 1)
                    .then(|| Fact::HasByte(index, next.clone(), Shadowed::initialised(Word::new(0, 8)))),
            );
        }
        let object = &path.state[region.object];
        for layer in
            object.header.background.layers().iter().filter(|it| it.length != pathfold_exec::EVERYTHING)
        {
            let end = reader.word(path.add(layer.start, layer.length), true);
            facts.push(Fact::IsFilled(index, start.clone(), end));
        }
        let written = object.written_bytes().map(|it| it.0).filter(|at| region.range.contains(at)).last();
        facts.extend(written.map(|last| Fact::IsFilled(index, start.clone(), (last as i64 + 1).into())));
        if writes().all(|it| it.2 == 1) {
            let last = (!region.is_whole()).then(|| Word::size(region.range.end - 1));
            for at in path.likely_ends(region.object).into_iter().chain(last) {
                let byte = path.as_number(path.summarised_value(region.object, at, 1), 8);
                facts.extend(byte.map(|byte| Fact::HasByte(index, reader.word(at, true), byte)));
            }
        }
        facts
    }
}
