//! Programs with loops over a little 8-bit and 16-bit state, written as C and for the machine at once.
//!
//! An assertion gets its bound from the values that its expression really takes. So it only just holds, or fails at
//! the very last value, which tends to come late.

use fastrand::Rng;
use pathfold::Kind;

use super::machine::Expression::{self, Load, Number};
use super::machine::{
    self, BUFFER, CURSOR, Instruction, LOCALS, PARAMETER, POINTER, Place, RESULT, TABLE, Truth, WRITTEN,
};

const PRELUDE: [&str; 6] = [
    "#include <assert.h>",
    "int nondet_int(void);",
    "unsigned char g, t[4], *p = &g, *q = t;",
    "unsigned short h;",
    "struct { unsigned char x; short y; unsigned spare : 2, bits : 3; } s;",
    "int sink;",
];
const ANY: [i32; 2] = [i32::MIN, i32::MAX];

/// A program, and what its runs do.
pub(super) fn program(seed: u64) -> (String, Truth) {
    let (random, lines) = (Rng::with_seed(seed), PRELUDE.map(str::to_owned).into());
    let (code, places, is_main, has_helper, loops, gotos, labels) = Default::default();
    let mut writer = Writer { random, lines, code, places, is_main, has_helper, loops, gotos, labels };
    let start = writer.functions();
    writer.bound_assertions(&machine::explore(&writer.code, start));
    (writer.lines.join("\n") + "\n", machine::explore(&writer.code, start))
}

struct Writer {
    random: Rng,
    lines: Vec<String>,
    code: Vec<Instruction>,
    /// The few that the current function uses, so that its statements bear on each other.
    places: Vec<Place>,
    is_main: bool,
    /// Whether the function `helper` has been written. It starts the code.
    has_helper: bool,
    /// For each loop around the statement, the jumps of its `break`s and its `continue`s.
    loops: Vec<[Vec<usize>; 2]>,
    gotos: Vec<usize>,
    labels: u32,
}

fn binary(left: Expression, operator: &'static str, right: Expression) -> Expression {
    Expression::Binary(Box::new(left), operator, Box::new(right))
}

fn cell(index: usize) -> Expression {
    Load(Place::Cell(index))
}

impl Writer {
    /// Gives where `main` starts.
    fn functions(&mut self) -> usize {
        for _ in 0..self.random.usize(1..3) {
            let global = Place::Cell(self.random.usize(..LOCALS));
            let element = Place::Element(TABLE, Box::new(cell(self.random.usize(..LOCALS))));
            let place = self.pick(&[global.clone(), global, element, Place::AtCursor, Place::AtPointer]);
            self.places.push(place);
        }
        if self.random.u8(..3) == 0 {
            self.helper();
        }
        let start = self.code.len();
        self.is_main = true;
        self.line("int main(void) {");
        self.line(
            "unsigned char a = 0, b = 0, r, u[4]; signed char c = 0; unsigned short n = 0; short w = 0;",
        );
        for _ in 0..self.random.usize(1..4) {
            let place = Place::Cell(self.random.usize(LOCALS..PARAMETER));
            match self.random.u8(..5) {
                0 => self.input(place.clone()),
                1 => self.set(place.clone(), Self::number),
                _ => {}
            }
            self.places.push(place);
        }
        if self.random.u8(..3) == 0 {
            // One element is written through an index that changes, and read through one that does not.
            let indices = [Load(self.place()), Number(self.random.i32(0..4))];
            self.places.extend(indices.map(|it| Place::Element(TABLE, Box::new(it))));
        }
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            self.repetition(2);
            self.check();
        }
        let gotos = std::mem::take(&mut self.gotos);
        self.land(gotos);
        self.line("out:;");
        self.assertion();
        self.end_function(Number(0));
        start
    }

    fn helper(&mut self) {
        self.line("static unsigned char helper(unsigned char d) {");
        self.line("unsigned char r;");
        self.places.push(Place::Cell(PARAMETER));
        let result = if self.random.bool() {
            self.recursion()
        } else {
            self.block(2);
            self.value()
        };
        self.places.pop();
        self.end_function(result);
        self.has_helper = true;
    }

    /// Gives the result.
    fn recursion(&mut self) -> Expression {
        self.line("if (d == 0) return 0;");
        let base = self.emit(Instruction::JumpUnless(binary(cell(PARAMETER), "==", Number(0)), 0));
        self.emit(Instruction::Return(Number(0)));
        self.land([base]);
        let (operator, by) = self.pick(&[("-", 1), ("-", 1), ("/", 2)]);
        // Until the call the parameter stays, so the recursion ends.
        let parameter = self.places.pop();
        self.statement(0);
        self.places.extend(parameter);
        self.call(binary(cell(PARAMETER), operator, Number(by)));
        self.statement(1);
        binary(cell(RESULT), "+", self.pick(&[Number(0), Number(1), cell(PARAMETER)]))
    }

    fn end_function(&mut self, result: Expression) {
        self.line(format!("return {result}; }}"));
        self.emit(Instruction::Return(result));
    }

    fn block(&mut self, depth: u8) {
        (0..self.random.usize(1..4)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: u8) {
        let place = self.place();
        match self.random.u8(..20) {
            0..5 if depth > 0 => self.choice(depth - 1),
            5 if depth > 1 => self.repetition(depth - 1),
            6..9 => self.check(),
            9 => self.leave(),
            10 => self.input(place),
            11 => self.aim(),
            12 if self.is_main => {
                let index = self.value();
                self.set(Place::Element(BUFFER, Box::new(index)), Self::number);
            }
            13..16 if self.has_helper => {
                let argument = binary(self.value(), "&", Number(self.pick(&[3, 15, 63])));
                self.call(argument);
                self.store(place, cell(RESULT));
            }
            13 | 16 => self.set(place, Self::value),
            17 => self.set(place, Self::number),
            _ => self.advance(place),
        }
    }

    fn repetition(&mut self, depth: u8) {
        let (counter, limit, form) = (self.place(), self.operand(), self.random.u8(..8));
        let counted = binary(Load(counter.clone()), self.pick(&["<", "<", "<", "<=", "!=", ">"]), limit);
        let test = self.random.bool().then_some(counted);
        let text = test.as_ref().map_or("nondet_int()".to_owned(), ToString::to_string);
        if test.is_some() && self.random.bool() {
            self.store(counter.clone(), Number(0));
        }
        self.labels += 1;
        let (head, label, is_counted) = (self.code.len(), self.labels, test.is_some());
        let leave = test.map_or(Instruction::MayJump(0), |it| Instruction::JumpUnless(it, 0));
        let (mut leave, mut exits) = (Some(leave), Vec::new());
        match form {
            0 => self.line("do {"),
            1 => self.line(format!("again{label}: {{")),
            _ => {
                self.line(format!("while ({text}) {{"));
                exits.extend(leave.take().map(|it| self.emit(it)));
            }
        }
        // A `break` in a loop of `goto`s belongs to the loop around it.
        self.loops.extend((form != 1).then(Default::default));
        self.block(depth);
        if is_counted || self.random.bool() {
            self.advance(counter);
        }
        let [breaks, continues] = self.loops.pop_if(|_| form != 1).unwrap_or_default();
        self.land(continues);
        exits.extend(leave.map(|it| self.emit(it)));
        self.emit(Instruction::Repeat(head));
        self.land(exits.into_iter().chain(breaks));
        self.line(match form {
            0 => format!("}} while ({text});"),
            1 => format!("}} if ({text}) goto again{label};"),
            _ => "}".to_owned(),
        });
    }

    fn choice(&mut self, depth: u8) {
        let skip = self.open_if();
        self.block(depth);
        if self.random.u8(..3) == 0 {
            self.line("} else {");
            let end = self.emit(Instruction::Jump(0));
            self.land([skip]);
            self.statement(depth);
            self.land([end]);
        } else {
            self.land([skip]);
        }
        self.line("}");
    }

    fn open_if(&mut self) -> usize {
        if self.random.u8(..4) == 0 {
            self.line("if (nondet_int()) {");
            return self.emit(Instruction::MayJump(0));
        }
        let test = binary(Load(self.place()), self.pick(&["==", "==", "<", ">", "!="]), self.operand());
        self.line(format!("if ({test}) {{"));
        self.emit(Instruction::JumpUnless(test, 0))
    }

    fn leave(&mut self) {
        let (skip, way) = (self.open_if(), self.random.usize(..3));
        let jump = self.emit(Instruction::Jump(0));
        let own = self.loops.last_mut().and_then(|it| it.get_mut(way));
        let text = match own {
            Some(jumps) => {
                jumps.push(jump);
                ["break; }", "continue; }"][way]
            }
            None if self.is_main => {
                self.gotos.push(jump);
                "goto out; }"
            }
            None => {
                self.code[jump] = Instruction::Return(Number(1));
                "return 1; }"
            }
        };
        self.land([skip]);
        self.line(text);
    }

    /// Moves one of the pointers.
    fn aim(&mut self) {
        if self.random.bool() {
            let targets =
                [(0, "&g"), (2, "&s.x"), (TABLE + 1, "&t[1]"), (TABLE + 3, "&t[3]"), (LOCALS + 1, "&b")];
            let (target, text) = self.pick(&targets[..4 + usize::from(self.is_main)]);
            self.line(format!("p = {text};"));
            self.emit(Instruction::Store(Place::Cell(POINTER), Number(target as i32)));
        } else {
            self.line("if (q < t + 3) q++; else q = t;");
            let next = binary(binary(cell(CURSOR), "+", Number(1)), "&", Number(3));
            self.emit(Instruction::Store(Place::Cell(CURSOR), next));
        }
    }

    fn check(&mut self) {
        let (value, number) = (self.value(), self.number());
        let (kind, text, value, range) = match self.random.u8(..10) {
            0 => {
                let text = format!("sink = 1 / ({value} ^ {number});");
                (Kind::DivisionByZero, text, binary(value, "!=", number), [1, 1])
            }
            1 => {
                let index = binary(value, "/", Number(self.pick(&[1, 16, 60])));
                (Kind::OutOfBounds, format!("sink = t[{index}];"), index, [0, 3])
            }
            2 if self.is_main => {
                let text = format!("if (u[{value} & 3]) sink = 1;");
                (Kind::UninitializedRead, text, Load(Place::Element(WRITTEN, Box::new(value))), [1, 1])
            }
            _ => return self.assertion(),
        };
        self.line(text);
        self.emit(Instruction::Check(kind, self.lines.len() as u32, value, range));
    }

    fn assertion(&mut self) {
        let value = self.value();
        self.line("");
        self.emit(Instruction::Check(Kind::Assertion, self.lines.len() as u32, value, ANY));
    }

    fn bound_assertions(&mut self, unbounded: &Truth) {
        for instruction in &mut self.code {
            let Instruction::Check(Kind::Assertion, line, value, range) = instruction else { continue };
            let [least, most] = unbounded.ranges.get(line).copied().unwrap_or_default();
            let too_tight = i32::from(least < most && self.random.bool());
            self.lines[*line as usize - 1] = if self.random.u8(..3) == 0 {
                range[0] = least + too_tight;
                format!("assert({value} >= {});", range[0])
            } else {
                range[1] = most - too_tight;
                format!("assert({value} <= {});", range[1])
            };
        }
    }

    fn call(&mut self, argument: Expression) {
        self.line(format!("r = helper({argument});"));
        self.emit(Instruction::Call(0, argument));
    }

    fn input(&mut self, place: Place) {
        let most = self.pick(&[1, 3, 3, 15, 255]);
        self.line(format!("{place} = nondet_int() & {most};"));
        self.emit(Instruction::Input(place, most));
    }

    fn advance(&mut self, place: Place) {
        let step = self.pick(&[1, 1, 1, 1, 1, 1, 2, 3, -1, -2, 16, 320]);
        self.store(place.clone(), binary(Load(place), "+", Number(step)));
    }

    fn set(&mut self, place: Place, value: fn(&mut Self) -> Expression) {
        let value = value(self);
        self.store(place, value);
    }

    fn store(&mut self, place: Place, value: Expression) {
        self.line(format!("{place} = {value};"));
        self.emit(Instruction::Store(place, value));
    }

    fn value(&mut self) -> Expression {
        let left = Load(self.place());
        match self.random.u8(..10) {
            0..3 => binary(left, self.pick(&["+", "-", "-", "^", "<="]), self.operand()),
            3 => binary(left, self.pick(&["*", "/", "%", "&"]), Number(self.pick(&[2, 3, 4, 7]))),
            _ => left,
        }
    }

    fn operand(&mut self) -> Expression {
        if self.random.u8(..4) == 0 { Load(self.place()) } else { self.number() }
    }

    fn number(&mut self) -> Expression {
        Number(self.pick(&[0, 0, 1, 2, 3, 4, 7, 10, 40, 100, 127, 200, 254, 255, 300, 1000]))
    }

    fn place(&mut self) -> Place {
        self.places[self.random.usize(..self.places.len())].clone()
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    fn line(&mut self, text: impl Into<String>) {
        self.lines.push(text.into());
    }

    fn emit(&mut self, instruction: Instruction) -> usize {
        self.code.push(instruction);
        self.code.len() - 1
    }

    /// Lets these jumps lead to the next instruction.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.code.len();
        for jump in jumps {
            if let Instruction::Jump(to) | Instruction::JumpUnless(_, to) | Instruction::MayJump(to) =
                &mut self.code[jump]
            {
                *to = here;
            }
        }
    }
}
