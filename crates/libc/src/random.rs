//! Random numbers (C17 7.22.2).
//!
//! Each is an input, whatever the seed, but one seed gives one sequence. A real run has glibc's generator.

use pathfold_exec::Step;
use pathfold_flow::Point;
use pathfold_ir::{Callee, FunctionId, IntKind, NodeId, Scalar};
use pathfold_smt::{BinaryOp, UnaryOp};
use pathfold_state::cell::GENERATOR;
use pathfold_state::{Ask, InputType, ObjectId, Value, Word};

use super::{Model, VOID};
use crate::Call;

const DRAWS: [&str; 4] = ["rand", "random", "lrand48", "drand48"];
const SEEDS: [&str; 3] = ["srand", "srandom", "srand48"];

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "drand48" => random_fraction,
        "rand_r" => from_own_state,
        _ if DRAWS.contains(&name) => |call| Ok(random(call)?.into()),
        _ if SEEDS.contains(&name) => seed,
        _ => return None,
    })
}

fn random(call: &mut Call) -> Step<Word> {
    if call.is_real_run() {
        let generator = match call.get(GENERATOR) {
            Some(generator) => Generator(generator),
            _ => Generator::seeded(call, 1)?,
        };
        return Ok(Word::new(generator.next(call) >> 1, 32));
    }
    let name = call.receiver_name();
    let input = call.narrow_input(Ask::new(&name, call.name), InputType::Int(IntKind::Int), 31);
    if !reseeds(call) {
        return Ok(input);
    }
    let sequences = Sequence::all(call);
    let (current, earlier) = match sequences.split_first() {
        Some((current, earlier)) => (*current, earlier),
        None => (Sequence::start(call, Word::new(1, 32))?, &[][..]),
    };
    let number = current.extend(call, earlier, input);
    call.constrain(call.eq(input, number));
    Ok(number)
}

fn random_fraction(call: &mut Call) -> Step<Value> {
    let whole = random(call)?;
    let whole = call.unary(UnaryOp::UnsignedToFloat, whole, 64);
    Ok(call.binary(BinaryOp::FloatMul, whole, Word::size((0.5f64).powi(31).to_bits())).into())
}

fn seed(call: &mut Call) -> Step<Value> {
    let seed = call.integer_argument(0, Scalar::INT)?;
    if let Some(seed) = seed.known().filter(|_| call.is_real_run()) {
        Generator::seeded(call, seed as i32)?;
    } else if reseeds(call) {
        // glibc's `srand` takes 0 for 1.
        let is_one = call.and(call.is(seed, 0), Word::truth(!call.name.ends_with("48")));
        Sequence::start(call, call.ite(is_one, Word::new(1, 32), seed))?;
    }
    VOID
}

/// `rand_r` is a function of the state that it is given: three steps of a linear generator give 11, 10 and 10 bits.
fn from_own_state(call: &mut Call) -> Step<Value> {
    let address = call.pointer_argument(0)?;
    let state = call.load(address, Scalar::INT)?;
    let (mut state, mut number) = (call.use_value(state, 32)?, Word::FALSE);
    for bits in [11, 10, 10] {
        state = call.add(call.mul(state, Word::new(1_103_515_245, 32)), Word::new(12345, 32));
        number = call.binary(BinaryOp::Concat, number, call.extract(state, 16, bits));
    }
    call.store(address, Scalar::INT, state.into())?;
    Ok(number.into())
}

/// Remembering numbers keeps paths apart. It is not needed where `main` itself seeds before any is drawn.
fn reseeds(call: &Call) -> bool {
    let (program, calls) = (call.program, call.call_graph());
    let calls_one_of = |names: &[&str], function: FunctionId, node: NodeId| {
        let mut callees = Point::in_node(program, function, node).filter_map(|(at, _)| at.call(program));
        let is_named = |&callee: &FunctionId| names.contains(&program.functions[callee].name.as_str());
        callees.any(|call| calls.targets(&call.callee).iter().any(is_named))
    };
    let nodes = |function: FunctionId| program.functions[function].body.iter().flat_map(|it| it.nodes.ids());
    *call.libc.reseeds.get_or_init(|| {
        let main = program.definition("main").filter(|&main| !calls.is_recursive(main));
        let mut others = program.functions.ids().filter(|&function| Some(function) != main);
        if others.any(|function| nodes(function).any(|node| calls_one_of(&SEEDS, function, node))) {
            return true;
        }
        let Some(main) = main else { return false };
        let start_of = |callee: &Callee| -> Vec<_> {
            let start = |&it: &FunctionId| Some((it, program.functions[it].body.as_ref()?.start));
            calls.targets(callee).iter().filter_map(start).collect()
        };
        let draws = |&node: &NodeId| {
            let made = Point::in_node(program, main, node).filter_map(|(at, _)| at.call(program));
            let starts = made.flat_map(|call| start_of(&call.callee)).collect();
            calls_one_of(&DRAWS, main, node)
                || calls.leads_to(program, starts, |function, node| calls_one_of(&DRAWS, function, node))
        };
        let starts = nodes(main).filter(draws).map(|node| (main, node)).collect();
        calls.leads_to(program, starts, |function, node| calls_one_of(&SEEDS, function, node))
    })
}

/// The numbers drawn since one seeding, as an object in a list. `drand48` and its kin have sequences of their own.
#[derive(Clone, Copy)]
struct Sequence(ObjectId);

impl Sequence {
    const FAMILY: u64 = 8;
    const SEED: u64 = 12;
    const LENGTH: u64 = 16;
    const NUMBERS: u64 = 24;

    fn family(call: &Call) -> Word {
        Word::new(call.name.ends_with("48").into(), 32)
    }

    fn start(call: &mut Call, seed: Word) -> Step<Self> {
        let sequence = call.new_object("the numbers from rand", 1 << 32)?;
        call.link(GENERATOR, sequence.object);
        call.write_at(sequence.object, Self::FAMILY, 4, Self::family(call).into());
        call.write_at(sequence.object, Self::SEED, 4, seed.into());
        Ok(Self(sequence.object))
    }

    /// Newest first.
    fn all(call: &mut Call) -> Vec<Self> {
        let mut all = call.linked(GENERATOR);
        all.retain(|&object| call.stored_word(object, Self::FAMILY, 4) == Self::family(call));
        all.into_iter().map(Self).collect()
    }

    fn length(self, call: &mut Call) -> u64 {
        call.stored_word(self.0, Self::LENGTH, 8).known().unwrap_or_default()
    }

    /// The next number is that of an earlier sequence with the same seed, or else `fresh`.
    fn extend(self, call: &mut Call, earlier: &[Self], fresh: Word) -> Word {
        let (seed, index) = (call.stored_word(self.0, Self::SEED, 4), self.length(call));
        let (place, mut number) = (Self::NUMBERS + 4 * index, fresh);
        for other in earlier {
            let other_seed = call.stored_word(other.0, Self::SEED, 4);
            let is_same = call.eq(seed, other_seed);
            if is_same != Word::FALSE && index < other.length(call) {
                let known = call.stored_word(other.0, place, 4);
                number = call.ite(is_same, known, number);
            }
        }
        call.write_at(self.0, place, 4, number.into());
        call.write_at(self.0, Self::LENGTH, 8, Value::Known(index + 1));
        number
    }
}

/// Each number is the sum of the 3rd and the 31st before it. The object holds the last 31, then a count.
#[derive(Clone, Copy)]
struct Generator(ObjectId);

impl Generator {
    const LAG: u64 = 31;

    fn seeded(call: &mut Call, seed: i32) -> Step<Self> {
        let object = call.new_object("the state of rand", 4 * Self::LAG + 4)?;
        call.set(GENERATOR, Some(object.object));
        let mut word = i64::from(if seed == 0 { 1 } else { seed });
        for index in 0..Self::LAG {
            call.write_at(object.object, 4 * index, 4, Word::new(word as u64, 32).into());
            word = (16807 * word).rem_euclid(i32::MAX.into());
        }
        let generator = Self(object.object);
        (0..10 * Self::LAG).for_each(|_| _ = generator.next(call));
        Ok(generator)
    }

    fn next(self, call: &mut Call) -> u64 {
        let mut word = |index: u64| call.stored_word(self.0, 4 * index, 4).known().unwrap_or_default();
        let recent = word(Self::LAG);
        let oldest = (recent + 3) % Self::LAG;
        let sum = (word(recent) + word(oldest)) & u64::from(u32::MAX);
        call.write_at(self.0, 4 * oldest, 4, Value::Known(sum));
        call.write_at(self.0, 4 * Self::LAG, 4, Value::Known((recent + 1) % Self::LAG));
        sum
    }
}
