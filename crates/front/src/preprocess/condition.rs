//! The expression of an `#if`.

use pathfold_ir::{IntKind, Span};

use super::Preprocessor;
use crate::diagnostic::{Result, fail};
use crate::lex::{Kind, Token};
use crate::literal::{self, Number};
use crate::{constant, limits};

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn condition(&mut self, line: &[Token<'a>], span: Span) -> Result<bool> {
        self.state.in_condition = true;
        let mut tokens = self.expand_all(line, span)?;
        self.state.in_condition = false;
        tokens.push(Token::new(Kind::End, "", span));
        let mut evaluator = Evaluator { tokens: &tokens, depth: 0 };
        let value = evaluator.expression(0, true)?;
        evaluator.expect("")?;
        Ok(value.bits != 0)
    }

    pub(super) fn defined(&mut self, operator: Token<'a>) -> Result<Token<'a>> {
        let first = self.next_raw()?;
        let name = if first.text == "(" { self.next_raw()? } else { first };
        if name.kind != Kind::Word || (first.text == "(" && self.next_raw()?.text != ")") {
            return fail(operator.span, "'defined' needs the name of a macro");
        }
        let text = if self.state.macros.contains_key(name.text) { "1" } else { "0" };
        Ok(Token { kind: Kind::Number, text, ..operator })
    }
}

/// An `intmax_t` or a `uintmax_t`.
#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), is_unsigned: false }
    }
}

struct Evaluator<'t> {
    tokens: &'t [Token<'t>],
    depth: usize,
}

impl<'t> Evaluator<'t> {
    /// Reads operators that bind at least as tightly as `weakest`. Division by 0 matters only if `is_live`.
    fn expression(&mut self, weakest: u8, is_live: bool) -> Result<Value> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("this condition nests deeper than the limit of {}", limits::NESTING);
            return fail(self.tokens[0].span, message);
        }
        let mut left = self.operand(is_live)?;
        while let Some(level) = precedence(self.tokens[0].text).filter(|&level| level >= weakest) {
            let (operator, holds) = (self.take(), left.bits != 0);
            left = match operator.text {
                "?" => {
                    let then = self.expression(0, is_live && holds)?;
                    self.expect(":")?;
                    let otherwise = self.expression(level, is_live && !holds)?;
                    let bits = if holds { then.bits } else { otherwise.bits };
                    Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned }
                }
                "&&" => (self.expression(level + 1, is_live && holds)?.bits != 0 && holds).into(),
                "||" => (self.expression(level + 1, is_live && !holds)?.bits != 0 || holds).into(),
                _ => match apply(operator.text, left, self.expression(level + 1, is_live)?) {
                    None if is_live => return fail(operator.span, "this condition divides by zero"),
                    result => result.unwrap_or(left),
                },
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, is_live: bool) -> Result<Value> {
        let token = self.take();
        Ok(match (token.kind, token.text) {
            (_, "(") => {
                let value = self.expression(0, is_live)?;
                self.expect(")")?;
                value
            }
            (_, "+" | "-" | "~" | "!") => {
                let value = self.expression(u8::MAX, is_live)?;
                match token.text {
                    "-" => Value { bits: value.bits.wrapping_neg(), ..value },
                    "~" => Value { bits: !value.bits, ..value },
                    "!" => (value.bits == 0).into(),
                    _ => value,
                }
            }
            (Kind::Word, name) if self.tokens[0].text == "(" => {
                return fail(token.span, format!("the macro '{name}' is not defined"));
            }
            (Kind::Word, name) => (name == "true").into(),
            (Kind::Character, _) => {
                let (bits, kind) = literal::character(&token)?;
                Value {
                    bits: constant::extend(bits.into(), kind.scalar()) as u64,
                    is_unsigned: kind != IntKind::Int,
                }
            }
            (Kind::Number, text) => match literal::number(&token)? {
                Number::Int(bits, _) => {
                    Value { bits, is_unsigned: text.contains(['u', 'U']) || bits >> 63 != 0 }
                }
                _ => return fail(token.span, "a condition of the preprocessor can only use integers"),
            },
            _ => return fail(token.span, "expected a value in this condition"),
        })
    }

    fn take(&mut self) -> Token<'t> {
        let token = self.tokens[0];
        self.tokens = &self.tokens[usize::from(token.kind != Kind::End)..];
        token
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        match self.take() {
            token if token.text == text => Ok(()),
            token if text.is_empty() => {
                fail(token.span, format!("expected an operator before '{}'", token.text))
            }
            token => fail(token.span, format!("expected '{text}' in this condition")),
        }
    }
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "," => 0,
        "?" => 1,
        "||" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" | "!=" => 7,
        "<" | ">" | "<=" | ">=" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        _ => return None,
    })
}

fn apply(operator: &str, left: Value, right: Value) -> Option<Value> {
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(operator, "<<" | ">>"));
    let [left, right] =
        [left, right].map(|it| if is_unsigned { i128::from(it.bits) } else { (it.bits as i64).into() });
    let result = match operator {
        "==" => return Some((left == right).into()),
        "!=" => return Some((left != right).into()),
        "<" => return Some((left < right).into()),
        ">" => return Some((left > right).into()),
        "<=" => return Some((left <= right).into()),
        ">=" => return Some((left >= right).into()),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "<<" => left << right.clamp(0, 64),
        ">>" => left >> right.clamp(0, 64),
        "+" => left + right,
        "-" => left - right,
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        _ => right,
    };
    Some(Value { bits: result as u64, is_unsigned })
}
