//! Statements. Each takes whole lines, which the shrinker relies on.

use std::ops::RangeInclusive;

use super::{Feature, Generator, Sort};

const MOST_DEPTH: usize = 3;

impl Generator {
    pub(super) fn statements(&mut self, count: RangeInclusive<u8>) {
        for _ in 0..self.rng.u8(count) {
            self.some(Self::statement);
        }
    }

    pub(super) fn locals(&mut self) {
        let value = self.expression(1);
        self.declare(Sort::Integer, &format!("int @ = {value};"));
        let (leaf, constant) = (self.leaf(), self.constant());
        let unset = self.has(Feature::Uninitialised) && self.chance(60);
        let (sort, declaration, initialiser) = match self.rng.u8(..6) {
            0 if self.has(Feature::Arrays) => (Sort::Array, "int @[3]", format!("{{{constant}, {leaf}}}")),
            1 if self.has(Feature::Structs) => {
                (Sort::Struct, "struct node @", format!("{{.value = {leaf}}}"))
            }
            2 if self.has(Feature::Arithmetic) => (Sort::Narrow, "unsigned char @", leaf),
            3 | 4 if self.has(Feature::Pointers) || self.has(Feature::Heap) => {
                (Sort::Pointer, "int *@", self.pointer())
            }
            _ if unset => (Sort::Integer, "int @", constant),
            _ => return,
        };
        if !unset {
            self.declare(sort, &format!("{declaration} = {initialiser};"));
            return;
        }
        let name = self.declare(sort, &format!("{declaration};"));
        let part = match sort {
            Sort::Array => format!("{name}[{}] = 1", self.index(3)),
            Sort::Struct => format!("{name}.value = 1"),
            _ => format!("{name} = {initialiser}"),
        };
        let condition = self.condition(0);
        self.line(&format!("if ({condition}) {part};"));
    }

    /// A branch whose sides differ in at most one write, and in what they learn about the inputs.
    pub(super) fn quiet_branch(&mut self) {
        let condition = match self.variable(Sort::Counter) {
            Some(counter) if self.chance(40) => format!("{counter} > {}", self.rng.u8(..2)),
            _ => self.input().filter(|_| self.chance(70)).unwrap_or_else(|| self.condition(1)),
        };
        let target = if self.chance(60) { self.declare(Sort::Integer, "int @;") } else { self.place() };
        let (first, second) = (self.constant(), self.constant());
        self.line(&format!("if ({condition}) {target} = {first}; else {target} = {second};"));
    }

    pub(super) fn call_statement(&mut self, argument: Option<&str>) -> Option<()> {
        let call = self.call(argument)?;
        let target = if self.chance(40) { self.place() + " = " } else { String::new() };
        self.line(&format!("{target}{call};"));
        Some(())
    }

    fn statement(&mut self) -> Option<()> {
        let nests = self.depth < MOST_DEPTH;
        match self.rng.u8(..30) {
            20.. => self.change_hidden()?,
            0..3 => self.call_statement(None)?,
            3..5 => self.quiet_branch(),
            5..8 if nests => self.branch(),
            8..10 if nests && self.has(Feature::Loops) => self.repetition(),
            10 if nests && self.has(Feature::Switches) => self.switch(),
            12 if nests && self.has(Feature::Jumps) => self.goto_cycle(),
            11 if self.depth > 1 => self.locals(),
            _ => {
                let line = self.simple_statement()?;
                self.line(&line);
            }
        }
        Some(())
    }

    fn simple_statement(&mut self) -> Option<String> {
        Some(match self.rng.u8(..24) {
            0..5 => format!("{} = {};", self.place(), self.expression(2)),
            5 => format!("{} {} {};", self.place(), self.one_of(&["+=", "-=", "^="]), self.expression(1)),
            6 => format!("{}++;", self.place()),
            7 => format!("assert(({}) || ({}));", self.condition(0), self.condition(1)),
            8..10 if self.has(Feature::Assumptions) => format!("__VERIFIER_assume({});", self.condition(1)),
            10 if self.has(Feature::Assumptions) => {
                let variable = self.variable(Sort::Integer)?;
                self.spend(2).map(|()| format!("PICK({variable});"))?
            }
            11..13 => format!("{} = {};", self.variable(Sort::Pointer)?, self.pointer()),
            13..17 if self.has(Feature::Heap) => self.heap()?,
            17..19 if self.has(Feature::Lists) => self.list(),
            19 => format!("{} = {};", self.variable(Sort::Struct)?, self.variable(Sort::Struct)?),
            20 if self.has(Feature::Library) => self.library()?,
            21..23 if self.has(Feature::Jumps) => {
                let jumps = ["return 0", "return 1", "exit(0)", "break", "continue"];
                let jump = self.one_of(&jumps[..if self.in_loop { 5 } else { 3 }]);
                format!("if ({}) {jump};", self.condition(1))
            }
            23 if self.has(Feature::Stdin) && self.chance(40) => {
                self.spend(2).map(|()| "PEEK;".to_owned())?
            }
            _ => return None,
        })
    }

    fn heap(&mut self) -> Option<String> {
        let pointer = self.variable(Sort::Pointer)?;
        let (value, count) = (self.leaf(), self.leaf());
        let allocation = format!("{pointer} = malloc(sizeof(int)); *{pointer} = {};", self.constant());
        Some(match self.rng.u8(..9) {
            0 | 1 => allocation,
            2 => format!("{pointer} = calloc(1 + ({count} & 1), sizeof(int));"),
            3 => format!(
                "{{ int *block = malloc(sizeof(int) * ({count} & 3)); *block = {value}; free(block); }}"
            ),
            4 => format!("{allocation} if ({}) free({pointer});", self.condition(0)),
            5 => format!("{allocation} {pointer} = realloc({pointer}, 2 * sizeof(int));"),
            6 => format!("if ({}) malloc(1);", self.condition(0)),
            7 => format!(
                "{allocation} if ({}) free({pointer}); if ({}) free({pointer});",
                self.condition(0),
                self.condition(0)
            ),
            _ => format!("if ({pointer} != &v0) free({pointer});"),
        })
    }

    fn list(&mut self) -> String {
        match self.rng.u8(..6) {
            0..3 => {
                let value = self.expression(1);
                format!(
                    "{{ struct node *n = malloc(sizeof *n); n->value = {value}; n->next = list; list = n; }}"
                )
            }
            3 => "if (list) { struct node *n = list; list = n->next; free(n); }".to_owned(),
            4 => format!("for (struct node *n = list; n; n = n->next) n->value ^= {};", self.constant()),
            _ => "if (list) list = list->next;".to_owned(),
        }
    }

    fn library(&mut self) -> Option<String> {
        Some(match self.rng.u8(..4) {
            3 => format!(
                "{{ int sized[1 + ({} & 1)]; sized[0] = 2; sized[{}] = 1; {} = sized[0]; }}",
                self.leaf(),
                self.index(1),
                self.place()
            ),
            0 => format!("memset({}, 0, sizeof(int) * ({} & 3));", self.variable(Sort::Array)?, self.leaf()),
            1 => format!("memmove({}, {}, sizeof(int));", self.pointer(), self.pointer()),
            _ => format!(
                "{{ char text[3] = {{{} & 1, 1}}; {} = (int)strlen(text); }}",
                self.leaf(),
                self.place()
            ),
        })
    }

    fn branch(&mut self) {
        let condition = self.condition(1);
        self.block(&format!("if ({condition})"), |this| this.statements(1..=2));
        if self.chance(50) {
            self.block("else", |this| this.statements(1..=2));
        }
    }

    fn repetition(&mut self) {
        let (counter, rounds) = (self.fresh_name(), self.rng.u32(2..=3));
        let outer = (self.repeats, self.in_loop);
        (self.repeats, self.in_loop) = (outer.0 * rounds, true);
        let guard = if self.chance(40) { format!(" && ({})", self.condition(0)) } else { String::new() };
        self.block(&format!("for (int {counter} = 0; {counter} < {rounds}{guard}; {counter}++)"), |this| {
            this.scope.push((Sort::Counter, counter.clone()));
            this.statements(1..=2);
        });
        (self.repeats, self.in_loop) = outer;
    }

    fn goto_cycle(&mut self) {
        let (label, outer) = (self.fresh_name(), self.repeats);
        self.repeats *= 3;
        let counter = self.declare(Sort::Counter, "int @ = 0;");
        self.block(&format!("{label}:"), |this| this.statements(1..=2));
        let condition = self.condition(0);
        self.line(&format!("if (({condition}) && {counter}++ < 2) goto {label};"));
        self.repeats = outer;
    }

    fn switch(&mut self) {
        let subject = self.expression(1);
        self.block(&format!("switch ({subject})"), |this| {
            for label in ["case 0:", "case 1: case 3:", "default:"] {
                if this.chance(80) {
                    this.block(label, |this| this.statements(1..=1));
                }
                if this.chance(70) {
                    this.line("break;");
                }
            }
        });
    }
}
