//! Expressions. Their values stay small, so that different paths often compute the same.

use super::{Feature, Generator, Sort};

impl Generator {
    pub(super) fn expression(&mut self, depth: u8) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf() };
        self.some(|this| {
            Some(match this.rng.u8(..15) {
                0..3 => this.leaf(),
                3..5 => this.constant(),
                5..7 => this.input()?,
                7..10 => {
                    let operator = this.one_of(&["+", "+", "-", "&", "|", "^"]);
                    format!("({} {operator} {})", this.expression(depth), this.expression(depth))
                }
                10 => format!("({})", this.condition(depth)),
                11 => format!("({} ? {} : {})", this.condition(depth), this.expression(depth), this.leaf()),
                12 => this.call(None)?,
                13 => this.view_hidden()?,
                _ if this.has(Feature::Arithmetic) => this.risky_arithmetic(),
                _ => return None,
            })
        })
    }

    pub(super) fn condition(&mut self, depth: u8) -> String {
        self.some(|this| {
            Some(match this.rng.u8(..12) {
                0..3 => this.bit()?,
                3..8 => format!("{} {} {}", this.expression(depth), this.comparison(), this.constant()),
                8 => format!("{} {} {}", this.leaf(), this.comparison(), this.leaf()),
                9 if depth > 0 => {
                    let operator = this.one_of(&["&&", "||"]);
                    format!("({}) {operator} ({})", this.condition(depth - 1), this.condition(depth - 1))
                }
                10 => format!("{} != {}", this.variable(Sort::Pointer)?, this.pointer()),
                11 if this.has(Feature::Stdin) => this.input()?,
                _ => return None,
            })
        })
    }

    pub(super) fn bit(&mut self) -> Option<String> {
        self.spend(1).map(|()| "BIT".to_owned())
    }

    pub(super) fn input(&mut self) -> Option<String> {
        let (bits, input) = match self.rng.u8(..if self.has(Feature::Stdin) { 9 } else { 4 }) {
            0..2 => (1, "BIT"),
            2..4 => (2, "SMALL"),
            4..6 => (2, "(CHAR == 'a')"),
            6..8 => (2, "(CHAR == EOF)"),
            _ => (3, "(LINE != NULL)"),
        };
        self.spend(bits).map(|()| input.to_owned())
    }

    /// Reads some of the state.
    pub(super) fn leaf(&mut self) -> String {
        self.some(|this| match this.rng.u8(..12) {
            0..7 => Some(this.place()),
            7..10 => this.variable(Sort::Counter),
            10 if this.has(Feature::Stdin) => {
                Some(this.one_of(&["(line[0] == 'a')", "(line[1] == 'a')", "(feof(stdin) != 0)"]).to_owned())
            }
            11 if this.has(Feature::Lists) => {
                let reads = [
                    "(list != NULL)",
                    "(list ? list->value : 2)",
                    "(list && list->next ? list->next->value : 3)",
                ];
                Some(if this.chance(10) { "list->value" } else { this.one_of(&reads) }.to_owned())
            }
            _ => None,
        })
    }

    /// An integer lvalue.
    pub(super) fn place(&mut self) -> String {
        self.some(|this| {
            Some(match this.rng.u8(..16) {
                0..5 => this.variable(Sort::Integer)?,
                5 => this.variable(Sort::Narrow)?,
                6..9 => format!("{}[{}]", this.variable(Sort::Array)?, this.index(3)),
                9..11 => format!("{}[0]", this.variable(Sort::Pointer)?),
                11 if this.chance(15) => format!("{}[{}]", this.variable(Sort::Pointer)?, this.index(2)),
                14 if this.has(Feature::Bytes) => {
                    format!("((unsigned char *)&{})[{}]", this.variable(Sort::Integer)?, this.index(2))
                }
                15 if this.has(Feature::Bytes) => {
                    format!("((short *){})[{}]", this.variable(Sort::Array)?, this.index(6))
                }
                12 => format!("{}.{}", this.variable(Sort::Struct)?, this.one_of(&["value", "bits"])),
                13 => format!("{}.pair[{}]", this.variable(Sort::Struct)?, this.index(2)),
                _ => return None,
            })
        })
    }

    pub(super) fn pointer(&mut self) -> String {
        self.some(|this| {
            Some(match this.rng.u8(..12) {
                0..4 => format!("&{}", this.variable(Sort::Integer)?),
                4..7 => this.variable(Sort::Pointer)?,
                7..9 => format!("{} + {}", this.variable(Sort::Array)?, this.index(2)),
                9 => format!("{}.pair", this.variable(Sort::Struct)?),
                10 if this.has(Feature::Pointers) => {
                    format!("({} ? {} : {})", this.condition(0), this.pointer(), this.pointer())
                }
                11 if this.has(Feature::Pointers) && this.chance(40) => "NULL".to_owned(),
                _ => return None,
            })
        })
    }

    pub(super) fn call(&mut self, argument: Option<&str>) -> Option<String> {
        let first = self.rng.choice(0..self.helpers.len())?;
        let indirect = self.has(Feature::FunctionPointers) && self.chance(50);
        let second = if indirect { self.rng.usize(..self.helpers.len()) } else { first };
        self.spend(self.helpers[first].max(self.helpers[second]))?;
        let callee = if indirect {
            format!("({} ? f{first} : f{second})", self.condition(0))
        } else {
            format!("f{first}")
        };
        let argument = argument.map_or_else(|| self.leaf(), str::to_owned);
        Some(format!("{callee}({argument}, {})", self.pointer()))
    }

    pub(super) fn constant(&mut self) -> String {
        self.one_of(&["0", "0", "1", "1", "2", "3"]).to_owned()
    }

    /// Mostly in bounds.
    pub(super) fn index(&mut self, length: u8) -> String {
        let variable = self.variable(Sort::Counter).filter(|_| self.chance(50));
        let variable = variable.or_else(|| self.variable(Sort::Integer)).unwrap_or_default();
        match self.rng.u8(..10) {
            0..4 => self.rng.u8(..length).to_string(),
            4..8 => format!("({variable} & 1)"),
            8 => self.bit().unwrap_or_else(|| "0".to_owned()),
            _ => variable,
        }
    }

    /// Fails for some small values, and so narrows the others.
    fn risky_arithmetic(&mut self) -> String {
        let forms =
            ["(6 / @)", "(5 % (@ - 1))", "((2147483645 + @) & 3)", "(1 << (@ - 1))", "(@ * 2)", "(@ >> 1)"];
        self.one_of(&forms).replace('@', &self.leaf())
    }

    fn comparison(&mut self) -> &'static str {
        self.one_of(&["==", "==", "!=", "<", ">", ">="])
    }
}
