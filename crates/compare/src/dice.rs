//! Runs on made-up input. They cost no solver, and reach sizes and floats that the stages do not. The reference asks
//! for each part as it reads, so the input is valid. The inputs of a function stay symbols, on one path at random.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;
use pathfold_exec::{Bounds, Code, Path, Settings};
use pathfold_explore::{Explorer, NoZ3, Progress, Strategy};
use pathfold_ir::{Op, Operand, Terminator};
use pathfold_libc::paired::Dice;
use pathfold_smt::{Patience, SharedZ3};
use pathfold_wire::Merge;

use crate::pair::Pair;
use crate::policy::{DICE_WORK, FIRST_THROWS, THROW_WORK};
use crate::rules::Rules;
use crate::search::{Evidence, Searcher};

/// A larger constant of a program is seldom the length of an input.
const LONGEST: i64 = 1100;
const MOST_OVERRUNS: usize = 12;

pub(crate) struct Throws<'p> {
    code: &'p Code,
    pair: Rc<Pair>,
    evidence: Rc<Evidence>,
    /// The numbers that the two programs compare with, and the lengths of their arrays.
    constants: Rc<[i64]>,
    seeds: Range<u64>,
    walk: Option<Explorer<'p>>,
    spent: u64,
}

impl<'p> Throws<'p> {
    pub(crate) fn new(code: &'p Code, pair: &Rc<Pair>, evidence: &Rc<Evidence>, seeds: Range<u64>) -> Self {
        let constants = constants(code, pair).into_iter().collect();
        Self { code, pair: pair.clone(), evidence: evidence.clone(), constants, seeds, walk: None, spent: 0 }
    }

    pub(crate) fn work(&self) -> u64 {
        self.spent + self.walk.as_ref().map_or(0, |it| it.path.work())
    }

    pub(crate) fn advance(&mut self, work: u64) -> Progress {
        let Some(walk) = &mut self.walk else {
            let seed = self.seeds.next().filter(|_| self.evidence.cost().is_none() && self.spent < DICE_WORK);
            self.walk = seed.map(|seed| self.throw(seed));
            return if seed.is_some() { Progress::Running } else { Progress::Done };
        };
        let progress = walk.explore(u64::MAX, walk.path.work().saturating_add(work).min(THROW_WORK));
        if progress == Progress::Done || walk.path.work() >= THROW_WORK {
            (self.spent, self.walk) = (self.work() + 1, None);
        }
        if progress == Progress::NeedsZ3 { progress } else { Progress::Running }
    }

    fn throw(&self, seed: u64) -> Explorer<'p> {
        let cup = Cup::new(seed, &self.constants);
        let bounds = Bounds::of_stage(cup.length as u64 + 2);
        let settings = Settings { bounds, ..self.pair.settings.with(|it| it.merge = Merge::None) };
        let mut searcher = Searcher::new(&self.pair, &self.evidence, 0);
        searcher.dive = Some(seed);
        let rules = Rules::new(&self.pair, Rc::new(searcher), THROW_WORK / 4, &[]);
        let mut walk = rules.walk(self.code, settings, SharedZ3::new(NoZ3), Some(Box::new(cup)));
        walk.path.solver.set_patience(Patience::Glance);
        walk
    }
}

fn constants(code: &Code, pair: &Pair) -> BTreeSet<i64> {
    let program = &code.program;
    let bodies = program
        .functions
        .values()
        .filter_map(|it| it.body.as_ref())
        .filter(|it| !program.is_built_in(it.span));
    let mut operands = Vec::new();
    for node in bodies.flat_map(|it| it.nodes.values()) {
        operands.extend(node.terminator.operands());
        operands.extend(
            node.instrs
                .iter()
                .filter(|it| matches!(it.op, Op::Compare { .. } | Op::Arithmetic { .. }))
                .flat_map(|it| it.op.operands()),
        );
        if let Terminator::Switch { cases, .. } = &node.terminator {
            operands.extend(cases.iter().map(|it| Operand::Constant(it.low)));
        }
    }
    let numbers = operands
        .into_iter()
        .filter_map(|it| if let Operand::Constant(bits) = it { Some(bits) } else { None });
    let lengths = pair.entries.into_iter().flat_map(|entry| code.sizes(entry).lengths.clone());
    numbers
        .chain(lengths)
        .filter_map(|it| u32::try_from(it).ok())
        .map(|it| i64::from(it as i32))
        .chain([10])
        .collect()
}

/// The habits of one run, within which each part is random.
struct Cup {
    seed: u64,
    length: usize,
    alphabet: Vec<u8>,
    /// Of an ordinary number.
    largest: i64,
    /// One number in so many is another kind, or none if it is 0.
    rarity: u32,
    constants: Rc<[i64]>,
}

impl Cup {
    fn new(seed: u64, constants: &Rc<[i64]>) -> Self {
        let (mut random, is_early) = (Rng::with_seed(seed), seed < FIRST_THROWS);
        let near = pick(&mut random, constants) + random.i64(-2..=1);
        // Chance seldom makes a word that is too long for an array. So one run in four tries the next such length.
        let overrun = (!is_early && seed.is_multiple_of(4))
            .then(|| (seed - FIRST_THROWS) as usize / 4)
            .and_then(|turn| {
                constants
                    .iter()
                    .filter(|it| (FIRST_THROWS as i64..LONGEST).contains(it))
                    .take(MOST_OVERRUNS)
                    .nth(turn)
            });
        let length = match random.u32(..4) {
            _ if let Some(length) = overrun => length + 2,
            _ if is_early => 1 + seed as i64,
            0 if (1..LONGEST).contains(&near) => near,
            1 => random.i64(1..40),
            _ => random.i64(1..12),
        };
        let own = Vec::from_iter(
            constants.iter().filter_map(|&it| u8::try_from(it).ok()).filter(|it| (b' '..=b'~').contains(it)),
        );
        let kinds: [&[u8]; 8] = [b"0123456789", b"01", b"ab", b"acmxz", b"AMZ", b" ", b"\n", &own];
        let mut alphabet = kinds[random.u32(..4) as usize].to_vec();
        for kind in kinds.into_iter().filter(|it| !it.is_empty() && overrun.is_none()) {
            let count = if random.u32(..3) == 0 { 1 + random.u32(..4) } else { 0 };
            alphabet.extend((0..count).map(|_| pick(&mut random, kind)));
        }
        let (largest, rarity) = if is_early {
            (2 + seed as i64, 0)
        } else {
            (pick(&mut random, &[3, 9, 9, 20]), pick(&mut random, &[0, 1, 2, 4]))
        };
        Self { seed, length: length as usize, alphabet, largest, rarity, constants: constants.clone() }
    }

    fn random(&self, items: usize) -> Rng {
        Rng::with_seed(Rng::with_seed(self.seed << 32 | items as u64).u64(..))
    }
}

impl Dice for Cup {
    fn ends(&self, items: usize) -> bool {
        items >= self.length
    }

    fn bytes(&self, items: usize) -> Vec<u8> {
        let mut random = self.random(items);
        let own = (0..4).map(|_| pick(&mut random, &self.alphabet));
        // Where the reference allows no end, a newline is likely to bring one about.
        self.ends(items + 1)
            .then_some(b'\n')
            .filter(|_| self.seed % 4 != 3 || self.ends(items))
            .into_iter()
            .chain(own)
            .chain(*b"a1 \n")
            .collect()
    }

    fn integer(&self, items: usize) -> i64 {
        let mut random = self.random(items);
        match (self.rarity > 0 && random.u32(..self.rarity) == 0).then(|| random.u32(..4)) {
            None => random.i64(1..=self.largest),
            Some(0) => random.i64(-self.largest..=0),
            Some(1) => random.i64(10..100) * 10i64.pow(random.u32(..9)) / 10 + random.i64(0..10),
            Some(_) => (pick(&mut random, &self.constants) + random.i64(-1..=1))
                .clamp(i32::MIN.into(), i32::MAX.into()),
        }
    }

    fn real(&self, items: usize) -> f64 {
        if self.rarity == 0 {
            self.random(items).i64(1..100) as f64 / 10.0
        } else {
            real(&mut self.random(items))
        }
    }
}

/// A float as people write one.
pub(crate) fn real(random: &mut Rng) -> f64 {
    let digits = random.i64(-200..1000) * pick(random, &[1, 1, 1, 1001, 100_003]);
    digits as f64 / pick(random, &[1.0, 10.0, 100.0, 1000.0])
}

/// The same on every machine, whatever the width of its indices.
fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.u32(..choices.len() as u32) as usize]
}

/// Takes one side of each fork. It leans to the first, which mostly stays in a loop, except in every fourth run.
pub(crate) struct Dive(Rng, u32);

impl Dive {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed), 1 << (2 * (seed % 4)))
    }
}

impl Strategy for Dive {
    fn order(&mut self, path: &mut Path, sides: &mut Vec<u32>) {
        let is_loop_test = path.loops().test(path.state.at().node).is_some();
        if !sides.is_empty() {
            let is_free = !is_loop_test || self.0.u32(..self.1) == 0;
            *sides = vec![if is_free { pick(&mut self.0, sides) } else { sides[sides.len() - 1] }];
        }
    }
}
