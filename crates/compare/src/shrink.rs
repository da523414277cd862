//! Making a difference smaller and more ordinary, by concrete runs. Submissions with one mistake then tend to get one
//! input, whichever way it was found.

use std::rc::Rc;

use pathfold_exec::Code;

use crate::pair::Pair;
use crate::policy::SHRINKING_WORK;
use crate::sample::{Atom, PLAIN_BYTES, Sample};
use crate::trial::{self, Trial};

/// Gives the best sample, and the work that it took. `first` is the trial of this one.
pub(crate) fn shrink(
    code: &Code,
    pair: &Rc<Pair>,
    sample: Sample,
    first: &Trial,
    most_steps: u64,
) -> (Sample, u64) {
    let best = sample.with_inputs(first.difference.inputs.clone());
    let most_surplus = surplus(&first.difference.stdin, first.unread);
    let most_steps = most_steps.min(4 * first.work + (1 << 12));
    let mut shrinker = Shrinker { code, pair, best, most_surplus, most_steps, work: 0 };
    loop {
        let before = shrinker.best.cost();
        // A count comes early, and takes much else with it.
        shrinker.simplify(2);
        shrinker.shorten();
        shrinker.simplify(usize::MAX);
        if shrinker.best.cost() == before {
            return (shrinker.best, shrinker.work);
        }
    }
}

/// What the reference leaves unread, besides white space.
fn surplus(stdin: &[u8], unread: usize) -> usize {
    stdin[stdin.len().saturating_sub(unread)..].iter().filter(|it| !it.is_ascii_whitespace()).count()
}

struct Shrinker<'a> {
    code: &'a Code,
    pair: &'a Rc<Pair>,
    best: Sample,
    most_surplus: usize,
    most_steps: u64,
    work: u64,
}

impl Shrinker<'_> {
    /// Gives whether the changed sample is the new best.
    fn attempt(&mut self, change: impl FnOnce(&mut Sample)) -> bool {
        if self.work > SHRINKING_WORK {
            return false;
        }
        let mut sample = self.best.clone();
        change(&mut sample);
        self.work += sample.stdin.len() as u64 + sample.inputs.len() as u64;
        sample.cost() < self.best.cost() && self.try_sample(sample, true)
    }

    fn try_sample(&mut self, mut sample: Sample, may_trim: bool) -> bool {
        let trial = trial::run(self.code, self.pair, &sample.witness(), self.most_steps, false);
        self.work += trial.work;
        if trial.verdict.is_some() && surplus(&trial.difference.stdin, trial.unread) > self.most_surplus {
            // A smaller count leaves numbers over.
            let mut unread = trial.unread;
            while let Some(last) = sample.stdin.pop_if(|last| last.bytes().len() <= unread) {
                unread -= last.bytes().len();
            }
            sample.stdin.extend((!sample.ends_line()).then_some(Atom::Gap(b'\n')));
            return may_trim && self.try_sample(sample, false);
        }
        let sample = sample.with_inputs(trial.difference.inputs.clone());
        let is_better = trial.is_wrong() && sample.cost() < self.best.cost();
        if is_better {
            self.best = sample;
        }
        is_better
    }

    fn shorten(&mut self) {
        if !self.best.ends_line() {
            self.attempt(|it| it.stdin.push(Atom::Byte(b'\n')));
        }
        let mut length = self.best.stdin.len().next_power_of_two();
        while length > 0 {
            let mut start = 0;
            while start + length <= self.best.stdin.len() {
                let (before, after) = (self.best.stdin[..start].last(), self.best.stdin.get(start + length));
                // Numbers must not run into what is beside them, and a gap has no place at the start.
                let is_number = |it: Option<&Atom>| matches!(it, Some(Atom::Integer { .. } | Atom::Real(..)));
                let has_idle_gap = matches!((before, after), (None | Some(Atom::Gap(_)), Some(Atom::Gap(_))));
                let fits = !(has_idle_gap || (is_number(before) && is_number(after)));
                if !(fits && self.attempt(|it| _ = it.stdin.drain(start..start + length))) {
                    start += length.div_ceil(2);
                }
            }
            length /= 2;
        }
        let mut index = 0;
        while index < self.best.inputs.len() {
            index += usize::from(!self.attempt(|it| drop_element(it, index)));
        }
    }

    fn simplify(&mut self, most: usize) {
        for index in 0..most {
            let Some(atom) = self.best.atoms().nth(index) else { return };
            // Equal parts may have to stay equal.
            let has_twins = self.best.atoms().filter(|&it| it == atom).count() > 1;
            let is_first = self.best.atoms().position(|it| it == atom) == Some(index);
            simpler(atom).into_iter().any(|new| {
                self.attempt(|it| it.atoms_mut().skip(index).take(1).for_each(|it| *it = new))
                    || (has_twins
                        && is_first
                        && self
                            .attempt(|it| it.atoms_mut().filter(|it| **it == atom).for_each(|it| *it = new)))
            });
        }
    }
}

/// If the input with this index is a pointer. A string's count includes its terminator, which is not listed.
fn drop_element(sample: &mut Sample, index: usize) {
    let pointer = &sample.inputs[index].0;
    let Some(count @ 2..) = pointer.value.parse::<u64>().ok().filter(|_| pointer.ty.contains('*')) else {
        return;
    };
    let mut names = [1, 2].into_iter().map(|back| format!("{}[{}]", pointer.name, count - back));
    if let Some(last) = names.find(|name| sample.inputs.iter().any(|it| it.0.name.starts_with(name))) {
        sample.inputs[index].0.value = (count - 1).to_string();
        sample.inputs.retain(|it| !it.0.name.starts_with(&last));
    }
}

/// The best come first.
fn simpler(atom: Atom) -> Vec<Atom> {
    match atom {
        Atom::Gap(_) => Vec::new(),
        Atom::Byte(_) => PLAIN_BYTES.iter().copied().map(Atom::Byte).collect(),
        Atom::Integer { value, base } => {
            let steps =
                std::iter::successors(Some(value / 2), |step| Some(step / 2)).take_while(|&step| step != 0);
            let small = (1..=9).chain([0]).chain([-value, -1].into_iter().filter(|_| value < 0));
            small
                .chain([value / 10])
                .chain(steps.map(|step| value - step))
                .map(|value| Atom::Integer { value, base })
                .collect()
        }
        Atom::Real(value, width) => {
            let rounded = [1.0, 10.0, 100.0, 1e3, 1e4].map(|scale| (value * scale).round() / scale);
            let small = [1.0, 2.0, 3.0, 0.0, 1.5, 0.5, 0.1, -1.0, -value];
            let others = [value / 1e9, value / 10.0, value / 2.0, value - value.signum()].map(f64::round);
            small.into_iter().chain(rounded).chain(others).map(|value| Atom::Real(value, width)).collect()
        }
    }
}
