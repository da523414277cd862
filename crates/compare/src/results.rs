//! Comparing what two functions return, and what they leave behind their arguments.
//!
//! The two are walked side by side, from the parameters and the result. The reference says how far: a string counts up
//! to its terminator, and what the reference leaves uninitialised or frees does not count.

use pathfold_exec::{FirstUse, Leaf, Machine, Step, leaves};
use pathfold_ir::{FunctionId, GlobalId, IntKind, Scalar, Type, TypeId, Types};
use pathfold_libc::paired::Transcript;
use pathfold_smt::Symbol;
use pathfold_state::{Byte, Compound, ObjectId, Origin, Pointer, Shadowed, Value, Word};
use pathfold_wire::{CutReason, Size};

use crate::rules::{Course, End};
use crate::spelling::{number_text, string_text};

const MOST_LEAVES: usize = 1 << 16;
const MOST_DEPTH: usize = 200;
/// Stands for any index in a question. No path makes so many symbols.
const ANY_INDEX: Symbol = Symbol { index: (1 << 30) - 2, width: 48 };

pub(crate) struct Results {
    /// They agree on every input that does not meet it.
    pub(crate) mismatch: Word,
    /// In a concrete run: the result, and a line for each argument that ends up differently.
    pub(crate) texts: [String; 2],
    /// The first byte behind an argument that differs for certain, in each program's memory.
    pub(crate) first: Option<[(ObjectId, u64); 2]>,
}

pub(crate) fn compare(
    machine: &mut Machine,
    entries: [FunctionId; 2],
    course: &Course,
    ends: [End; 2],
) -> Step<Results> {
    let program = machine.program;
    let body = program.functions[entries[0]].body.as_ref().expect("an entry has a body");
    let declared = &program.signature(entries[0]).parameters;
    let mut walk = Walk {
        machine,
        mismatch: Word::FALSE,
        texts: Default::default(),
        first: None,
        doubts: Vec::new(),
        seen: Vec::new(),
        depth: 0,
    };
    let mut lines = Vec::new();
    let has_exited = ends.iter().any(|it| it.is_exit);
    for (index, (&slot, &values)) in
        body.parameters.iter().zip(&course.arguments).enumerate().filter(|_| !has_exited)
    {
        let (name, ty) =
            (body.parameter_name(slot), declared.get(index).copied().unwrap_or(body.slots[slot].ty));
        match (&program.types[ty], values) {
            (Type::Pointer(_), _) => walk.pointers(Word::TRUE, ty, values, name)?,
            // The structure is a copy, but the caller sees what it points to.
            (Type::Record(_), [Value::Pointer(a), Value::Pointer(b)]) => {
                for leaf in
                    leaves(&program.types, ty, program.types.size(ty).unwrap_or_default(), MOST_LEAVES)
                {
                    if matches!(program.types[leaf.ty], Type::Pointer(_)) {
                        walk.leaf(Word::TRUE, &leaf, [(a.object, 0), (b.object, 0)], name)?;
                    }
                }
            }
            _ => {}
        }
        let texts = std::mem::take(&mut walk.texts);
        lines.extend((texts[0] != texts[1]).then(|| texts.map(|text| format!("{name} = {text}"))));
    }
    // It is not compared, and yet a later call or the caller may depend on it.
    let is_own = |it: &GlobalId| !program.is_built_in(program.globals[*it].span);
    if walk.machine.given.is_none() && walk.machine.changed_globals().any(|it| is_own(&it)) {
        walk.machine.ledger.cover(Size::Calls, 1);
        walk.machine.note_cut(
            CutReason::InputBound,
            "a global is changed, but only a first call and its results are compared",
        )?;
    }
    let first = walk.first;
    walk.ends(entries.map(|it| program.signature(it).result), ends)?;
    let has_read_alike = has_exited || Transcript::of(walk.machine).have_read_alike(walk.machine);
    walk.doubt(Word::truth(!has_read_alike), "the two may leave different input for the caller to read");
    for (condition, message) in std::mem::take(&mut walk.doubts) {
        if walk.machine.may(condition)? {
            walk.machine.note_cut(CutReason::Unsupported, message)?;
        }
    }
    lines.splice(..0, Some(walk.texts).filter(|it| it.iter().any(|text| !text.is_empty())));
    let texts = [0, 1].map(|side| Vec::from_iter(lines.iter().map(|it| it[side].as_str())).join("\n"));
    Ok(Results { mismatch: walk.mismatch, texts, first })
}

/// The offset of any element of this size.
pub(crate) fn any_offset(machine: &Machine, size: u8) -> Word {
    let term = machine.terms_mut().symbol(ANY_INDEX);
    machine.mul(
        machine.resize(Word::Symbolic { term, width: ANY_INDEX.width }, 64, false),
        Word::size(size.into()),
    )
}

/// The size in which an array's elements are read.
pub(crate) fn element_size(machine: &Machine, object: ObjectId) -> u8 {
    let types = &machine.program.types;
    let first = machine.object_type(object).and_then(|ty| leaves(types, ty, u64::MAX, 1).pop());
    first.and_then(|it| types.size(it.ty)).filter(|&size| size <= 8).map_or(1, |size| size as u8)
}

struct Walk<'a, 'm, 'p> {
    machine: &'a mut Machine<'m, 'p>,
    mismatch: Word,
    texts: [String; 2],
    first: Option<[(ObjectId, u64); 2]>,
    /// Where the two are unlike in a way that may or may not matter to a caller.
    doubts: Vec<(Word, &'static str)>,
    /// The objects that have been met, with the pointer that first led there.
    seen: Vec<([ObjectId; 2], String)>,
    depth: usize,
}

impl Walk<'_, '_, '_> {
    fn differ(&mut self, guard: Word, condition: Word) {
        self.mismatch = self.machine.or(self.mismatch, self.machine.and(guard, condition));
    }

    fn doubt(&mut self, condition: Word, message: &'static str) {
        if self.machine.given.is_none() && condition != Word::FALSE {
            self.doubts.push((condition, message));
        }
    }

    fn write(&mut self, text: impl Fn(usize) -> String) {
        if self.machine.given.is_some() {
            self.texts.iter_mut().enumerate().for_each(|(side, own)| *own += &text(side));
        }
    }

    fn ends(&mut self, tys: [TypeId; 2], ends: [End; 2]) -> Step {
        let (types, values) = (&self.machine.program.types, ends.map(|it| it.value.unwrap_or_default()));
        match (ends.map(|it| it.is_exit), &types[tys[0]], values) {
            ([true, true], ..) => {
                self.write(|_| "exits with ".to_owned());
                self.numbers(Word::TRUE, [Scalar::INT; 2], values)?;
            }
            ([true, false] | [false, true], ..) => {
                self.differ(Word::TRUE, Word::TRUE);
                self.write(|side| if ends[side].is_exit { "exits" } else { "returns" }.to_owned());
            }
            (_, Type::Pointer(_), _) => self.pointers(Word::TRUE, tys[0], values, "the result")?,
            (_, Type::Record(_), [Value::Pointer(a), Value::Pointer(b)]) => {
                let size = types.size(tys[0]).unwrap_or_default();
                self.elements(Word::TRUE, tys[0], [(a.object, 0), (b.object, 0)], size, "the result")?;
            }
            _ if let [Some(a), Some(b)] = tys.map(|it| types.scalar(it)) => {
                _ = self.numbers(Word::TRUE, [a, b], values)?
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives the inputs on which they differ.
    fn numbers(&mut self, guard: Word, tys: [Scalar; 2], values: [Value; 2]) -> Step<Word> {
        let machine = &mut *self.machine;
        let [Some(a), Some(b)] = [0, 1].map(|side| machine.as_number(values[side], tys[side].bits())) else {
            return match values[0] == values[1] {
                true => Ok(Word::FALSE),
                false => {
                    machine.unsupported("comparing a long double, or an address that is kept as a number")
                }
            };
        };
        let [x, y] = match tys[0] == tys[1] {
            true => [a.bits, b.bits],
            false => [(a, tys[0]), (b, tys[1])].map(|(it, ty)| machine.resize(it.bits, 64, ty.is_signed())),
        };
        let mut is_equal = machine.eq(x, y);
        if tys[0].is_signed() != tys[1].is_signed() {
            is_equal = machine.and(is_equal, machine.is(machine.extract(x, 63, 1), 0));
        }
        if matches!(tys[0], Scalar::Float(_)) {
            let [x, y] = [x, y].map(|it| machine.binary(pathfold_smt::BinaryOp::FloatEq, it, it));
            is_equal = machine.or(is_equal, machine.not(machine.or(x, y)));
        }
        let differs =
            machine.and(machine.is(a.unset, 0), machine.not(machine.and(machine.is(b.unset, 0), is_equal)));
        self.differ(guard, differs);
        self.write(|side| number_text([a, b][side], tys[side]));
        Ok(self.machine.and(guard, differs))
    }

    /// What a pointer input stands for, and its holder while that has not been made.
    fn resolved(&mut self, value: Value) -> Step<Result<Value, ObjectId>> {
        Ok(match self.machine.one_target(value)? {
            Value::Compound(id) if let Compound::Lazy(holder) = self.machine.compound(id) => {
                Some(self.machine.read_at(holder, 0, 8)).filter(|&it| it != Value::Unset).ok_or(holder)
            }
            value => Ok(value),
        })
    }

    fn pointers(&mut self, guard: Word, ty: TypeId, values: [Value; 2], name: &str) -> Step {
        let mut resolved = [self.resolved(values[0])?, self.resolved(values[1])?];
        if let [Err(a), Err(b)] = resolved
            && let [Origin::Lazy(a), Origin::Lazy(b)] = [a, b].map(|it| self.machine.state[it].origin.clone())
            && a.name == b.name
        {
            self.write(|_| a.name.clone());
            return Ok(());
        }
        for own in &mut resolved {
            if let Err(holder) = *own {
                *own = Ok(self.machine.initialise_lazily(holder, FirstUse::Access)?);
            }
        }
        match resolved.map(Result::unwrap_or_default) {
            [Value::Pointer(a), Value::Pointer(b)] => self.targets(guard, ty, [a, b], name),
            [Value::Unset, _] => {
                self.write(|_| "?".to_owned());
                Ok(())
            }
            values if values.iter().any(|it| matches!(it, Value::Pointer(_))) => {
                self.differ(guard, Word::TRUE);
                self.write(|side| match values[side] {
                    Value::Pointer(_) => "not NULL".to_owned(),
                    Value::Known(0) => "NULL".to_owned(),
                    _ => "?".to_owned(),
                });
                Ok(())
            }
            values => self.numbers(guard, [Scalar::Pointer; 2], values).map(drop),
        }
    }

    fn targets(&mut self, guard: Word, ty: TypeId, pointers: [Pointer; 2], name: &str) -> Step {
        let (objects, types) = (pointers.map(|it| it.object), &self.machine.program.types);
        let (element, offsets) =
            (types.element(ty).unwrap_or(ty), pointers.map(|it| self.machine.offset_of(it)));
        let origins = objects.map(|it| self.machine.state[it].origin.clone());
        let earlier = [0, 1].map(|side| self.seen.iter().position(|it| it.0[side] == objects[side]));
        let is_input = origins.each_ref().map(|it| matches!(it, Origin::Input(_)));
        // Equal literals may or may not be one object, so only their contents count.
        let is_constant = objects.iter().all(|&it| self.machine.state[it].header.is_read_only);
        if earlier != [None; 2] {
            self.differ(
                guard,
                self.machine.or(
                    Word::truth(earlier[0] != earlier[1]),
                    self.machine.not(self.machine.eq(offsets[0], offsets[1])),
                ),
            );
            let (stride, names) = (
                types.size(element).unwrap_or(1).max(1),
                earlier.map(|it| it.map(|it| self.seen[it].1.clone())),
            );
            self.write(|side| match (&names[side], offsets[side].known().unwrap_or_default() / stride) {
                (None, _) => "another object".to_owned(),
                (Some(name), 0) => name.clone(),
                (Some(name), index) => format!("{name} + {index}"),
            });
            return Ok(());
        } else if !is_constant {
            self.seen.push((objects, name.to_owned()));
        }
        match (&origins, objects.map(|it| self.machine.state[it].is_alive())) {
            (&[Origin::Function(a), Origin::Function(b)], _) => {
                let names = [a, b].map(|it| &self.machine.program.functions[it].name);
                if [a, b].iter().any(|&it| self.machine.program.functions[it].body.is_some()) {
                    self.doubt(guard, "what the functions that are pointed to do is not compared");
                    self.write(|_| "a function".to_owned());
                    return Ok(());
                }
                self.differ(guard, Word::truth(names[0] != names[1]));
                self.write(|side| names[side].clone());
                return Ok(());
            }
            (_, [false, _]) => {
                self.write(|_| "freed".to_owned());
                return Ok(());
            }
            (_, [_, false]) => {
                self.differ(guard, Word::TRUE);
                self.write(|side| ["not freed", "freed"][side].to_owned());
                return Ok(());
            }
            _ if matches!(types[element], Type::Function(_)) => return Ok(()),
            _ => {}
        }
        let starts = match offsets.map(Word::known) {
            _ if is_input == [true; 2] => {
                self.differ(guard, self.machine.not(self.machine.eq(offsets[0], offsets[1])));
                [0, 0]
            }
            [Some(a), Some(b)] => [a, b],
            _ => return self.machine.unsupported("comparing pointers whose offsets depend on inputs"),
        };
        let places = [(objects[0], starts[0]), (objects[1], starts[1])];
        if objects.iter().any(|&it| self.machine.is_summarised(it)) {
            return self.summaries(guard, places, is_input == [true; 2]);
        }
        let is_string = match &origins[0] {
            Origin::Input(lazy) => self.machine.is_string_input(lazy),
            _ => types[element] == Type::Int(IntKind::Char),
        };
        if is_input != [true; 2] && !is_constant {
            self.surroundings(guard, places, is_string);
        }
        if is_string {
            return self.strings(guard, places);
        }
        let size = self.extent(places, types.size(element).unwrap_or(1))?;
        self.elements(guard, element, places, size, name)
    }

    /// What a new object has besides its contents. The reference may have taken more room than its caller needs.
    fn surroundings(&mut self, guard: Word, places: [(ObjectId, u64); 2], is_string: bool) {
        let is_text = is_string && self.depth == 0 && self.read(places[0], 1).1 != Value::Unset;
        let machine = &*self.machine;
        let rooms = places.map(|it| machine.sub(machine.state[it.0].header.size, Word::size(it.1)));
        let before = places.map(|(object, start)| {
            let bytes = machine.state[object].written_bytes().take_while(|it| it.0 < start);
            Vec::from_iter(bytes.map(|(offset, byte)| (start - offset, byte)))
        });
        let is_smaller = machine.and(guard, machine.below(rooms[1], rooms[0]));
        if !is_text {
            self.doubt(is_smaller, "the submission gives a smaller block than the reference");
        }
        if !before[0].is_empty() && before[0] != before[1] {
            self.doubt(guard, "the two differ in what lies before a pointer that they give");
        }
    }

    /// In a proof, where arrays have any length.
    fn summaries(&mut self, guard: Word, places: [(ObjectId, u64); 2], are_inputs: bool) -> Step {
        let sizes = places.map(|it| self.machine.state[it.0].header.size);
        if !are_inputs || sizes[0] != sizes[1] {
            return self.machine.unsupported("comparing new arrays in a proof");
        }
        let size = element_size(self.machine, places[0].0);
        let offset = any_offset(self.machine, size);
        let values = places.map(|it| self.machine.summarised_value(it.0, offset, size));
        let guard = self.machine.and(guard, self.machine.below(offset, sizes[0]));
        self.numbers(guard, [Scalar::Int { bits: 8 * size, signed: false }; 2], values).map(drop)
    }

    /// How far either program has written single bytes, from the start of its pointer.
    fn written(&self, places: [(ObjectId, u64); 2]) -> u64 {
        let end = |(object, start): (ObjectId, u64)| {
            self.machine.state[object].written_bytes().last().map_or(0, |it| (it.0 + 1).saturating_sub(start))
        };
        end(places[0]).max(end(places[1]))
    }

    /// The bytes of the reference's object that count.
    fn extent(&mut self, places: [(ObjectId, u64); 2], stride: u64) -> Step<u64> {
        let (object, start) = places[0];
        let header = self.machine.state[object].header.clone();
        let most = self.machine.range(header.size).1.saturating_sub(start);
        let written = self.written(places).next_multiple_of(stride.max(1));
        if let Some(frontier) = header.frontier {
            return Ok(most.min(frontier.made));
        } else if header.background.fill == Byte::Unset && header.background.layers.is_none() {
            return Ok(most.min(written));
        } else if header.size.known().is_some() {
            return Ok(most);
        }
        let bound = self.machine.bound(Size::Elements);
        let most = most.min(written.max(bound.saturating_mul(stride)));
        self.machine.keep_within(
            Size::Elements,
            bound,
            self.machine.below(Word::size(start + most), header.size),
        )?;
        Ok(most)
    }

    /// Whether so many bytes at a place lie in its object, and their value there.
    fn read(&mut self, (object, offset): (ObjectId, u64), size: u8) -> (Word, Value) {
        let is_inside = self
            .machine
            .at_most(Word::size(offset + u64::from(size)), self.machine.state[object].header.size);
        (
            is_inside,
            if is_inside == Word::FALSE { Value::Unset } else { self.machine.read_at(object, offset, size) },
        )
    }

    fn elements(
        &mut self,
        guard: Word,
        element: TypeId,
        places: [(ObjectId, u64); 2],
        size: u64,
        name: &str,
    ) -> Step {
        let types = &self.machine.program.types;
        if size > MOST_LEAVES as u64 * types.size(element).unwrap_or(1).min(8) || self.depth == MOST_DEPTH {
            return self.machine.limit("a function's results are too large to compare");
        }
        let (all, mut string) = (members(types, element, size), None);
        self.depth += 1;
        self.write(|_| "{".to_owned());
        if types[element] == Type::Void {
            for offset in 0..size {
                self.write(|_| if offset == 0 { "" } else { ", " }.to_owned());
                self.scalar(
                    guard,
                    Scalar::Int { bits: 8, signed: false },
                    places.map(|it| (it.0, it.1 + offset)),
                )?;
            }
        }
        for (index, leaf) in all.iter().enumerate() {
            let label = if leaf.path.contains('.') { format!("{} = ", leaf.path) } else { String::new() };
            self.write(|_| format!("{}{label}", if index == 0 { "" } else { ", " }));
            let array = leaf.path.strip_suffix(']').and_then(|it| it.rsplit_once('[')).map(|it| it.0);
            let Some(array) =
                array.filter(|it| it.contains('.') && types[leaf.ty] == Type::Int(IntKind::Char))
            else {
                self.leaf(guard, leaf, places, name)?;
                continue;
            };
            let has_ended = string.filter(|it: &(&str, Word)| it.0 == array).map_or(Word::FALSE, |it| it.1);
            string = Some((
                array,
                self.member_character(guard, has_ended, places.map(|it| (it.0, it.1 + leaf.offset)))?,
            ));
        }
        self.write(|_| "}".to_owned());
        self.depth -= 1;
        Ok(())
    }

    /// An array of `char` in a structure may hold a string or small numbers. Gives whether a string has ended with it.
    fn member_character(&mut self, guard: Word, has_ended: Word, places: [(ObjectId, u64); 2]) -> Step<Word> {
        let earlier = std::mem::replace(&mut self.mismatch, Word::FALSE);
        self.scalar(guard, IntKind::Char.scalar(), places)?;
        let differs = std::mem::replace(&mut self.mismatch, earlier);
        self.differ(self.machine.not(has_ended), differs);
        self.doubt(
            self.machine.and(has_ended, differs),
            "the two differ in an array of char after its terminator",
        );
        let (number, machine) = (self.character(places[0]).0, &*self.machine);
        let is_zero =
            number.map_or(Word::FALSE, |it| machine.and(machine.is(it.unset, 0), machine.is(it.bits, 0)));
        Ok(machine.or(has_ended, is_zero))
    }

    fn leaf(&mut self, guard: Word, leaf: &Leaf, places: [(ObjectId, u64); 2], name: &str) -> Step {
        let places = places.map(|(object, start)| (object, start + leaf.offset));
        let Some(ty) = self.machine.program.types.scalar(leaf.ty) else { return Ok(()) };
        if let Some(bits) = leaf.bits {
            let addresses =
                places.map(|(object, at)| self.machine.moved(Pointer::to(object), Word::size(at)));
            let values = [
                self.machine.load_bits(addresses[0].into(), ty, bits)?,
                self.machine.load_bits(addresses[1].into(), ty, bits)?,
            ];
            return self.numbers(guard, [ty; 2], values).map(drop);
        } else if ty != Scalar::Pointer {
            return self.scalar(guard, ty, places);
        }
        let [(is_there, a), (has_room, b)] = places.map(|it| self.read(it, 8));
        let guard = self.machine.and(guard, is_there);
        self.differ(guard, self.machine.and(Word::truth(a != Value::Unset), self.machine.not(has_room)));
        let name = leaf
            .path
            .strip_prefix('.')
            .map_or_else(|| format!("{name}{}", leaf.path), |member| format!("{name}->{member}"));
        if self.machine.may(guard)? { self.pointers(guard, leaf.ty, [a, b], &name) } else { Ok(()) }
    }

    fn scalar(&mut self, guard: Word, ty: Scalar, places: [(ObjectId, u64); 2]) -> Step {
        let [(is_there, a), (has_room, b)] = places.map(|it| self.read(it, ty.size() as u8));
        let b =
            if has_room == is_there { b } else { self.machine.select(has_room, b, Value::Unset, ty.bits()) };
        if self.numbers(self.machine.and(guard, is_there), [ty; 2], [a, b])? == Word::TRUE {
            self.first.get_or_insert(places);
        }
        Ok(())
    }

    fn strings(&mut self, mut guard: Word, places: [(ObjectId, u64); 2]) -> Step {
        let header = self.machine.state[places[0].0].header.clone();
        let (made, bound) =
            (header.frontier.as_ref().map(|it| it.made), self.machine.bound(Size::Characters));
        let is_layered = places.iter().any(|it| self.machine.state[it.0].header.background.layers.is_some());
        let longest = match (is_layered, self.machine.given.is_some()) {
            (false, _) => self.written(places).max(made.unwrap_or(0)) + 1,
            (true, false) => self.written(places).max(bound) + 1,
            (true, true) => MOST_LEAVES as u64,
        };
        let texts = std::mem::take(&mut self.texts);
        for index in 0..longest {
            let places = places.map(|it| (it.0, it.1 + index));
            self.scalar(guard, IntKind::Char.scalar(), places)?;
            let (_, goes_on) = self.character(places[0]);
            guard = self.machine.and(guard, goes_on);
            if guard == Word::FALSE {
                break;
            }
        }
        self.texts = texts;
        // What lies past the characters that were made of an input is as it was given.
        if made.is_none() || is_layered {
            self.machine.keep_within(Size::Characters, bound, guard)?;
        }
        if self.machine.given.is_some() {
            let texts = places.map(|(object, start)| {
                string_text(MOST_LEAVES, |index| self.character((object, start + index)))
            });
            self.write(|side| texts[side].clone());
        }
        Ok(())
    }

    /// One of a string, and whether the string goes on after it.
    fn character(&mut self, place: (ObjectId, u64)) -> (Option<Shadowed>, Word) {
        let (is_inside, value) = self.read(place, 1);
        let (number, machine) = (self.machine.as_number(value, 8), &*self.machine);
        let is_letter = number.map_or(Word::FALSE, |it| {
            machine.and(machine.is(it.unset, 0), machine.not(machine.is(it.bits, 0)))
        });
        (number, machine.and(is_inside, is_letter))
    }
}

/// A structure with a flexible array is alone in its block.
fn members(types: &Types, ty: TypeId, size: u64) -> Vec<Leaf> {
    let last = if let Type::Record(record) = types[ty] { types.records[record].fields.last() } else { None };
    let Some(last) = last.filter(|it| matches!(types[it.ty], Type::Array(_, None))) else {
        return leaves(types, ty, size, 8 * MOST_LEAVES);
    };
    let name = last.name.as_deref().unwrap_or_default();
    let tail = leaves(types, last.ty, size.saturating_sub(last.offset), 8 * MOST_LEAVES);
    let moved =
        |it: Leaf| Leaf { path: format!(".{name}{}", it.path), offset: last.offset + it.offset, ..it };
    leaves(types, ty, size.min(last.offset), MOST_LEAVES)
        .into_iter()
        .chain(tail.into_iter().map(moved))
        .collect()
}
