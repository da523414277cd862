//! Inline assembly, which a lenient compilation takes for a call of unknown code.

use std::rc::Rc;

use pathfold_ir::Span;

use super::Checker;
use crate::diagnostic::Result;
use crate::lex::{self, Token};
use crate::parse::Anchor;
use crate::tree::{Expr, Kind};
use crate::types::Ty;

const NAME: &str = "inline assembly";

impl<'a> Checker<'a, '_> {
    /// The statement that starts at the token `keyword`. The unknown code gets its inputs, and the addresses of its
    /// outputs.
    pub(super) fn assembly(&mut self, keyword: usize, span: Span) -> Result<Expr<'a>> {
        let (item, unsupported) = (Rc::clone(&self.item), self.make(Kind::Unsupported(NAME), Ty::VOID, span));
        let Some([_, constraints @ ..]) = item.attributes.get(&(Anchor::Assembly, keyword)).map(|it| &it[..])
        else {
            return Ok(unsupported);
        };
        let mut arguments = Vec::new();
        for (constraint, operand) in constraints.iter().filter_map(|&it| Some((it, item.aside(it)?))) {
            let operand = self.expression(operand)?;
            if operand.is_lvalue() && operand.bit_field().is_some() {
                return Ok(unsupported);
            }
            let strings = self.tokens[constraint..].iter().take_while(|it| it.kind == lex::Kind::String);
            let letters = String::from_iter(strings.map(|it| it.text));
            let is_place = letters.contains(['=', '+']) || (letters.contains('m') && operand.is_lvalue());
            arguments.push(if is_place {
                self.address_of(operand, operand.place)?
            } else {
                self.rvalue(operand)?
            });
        }
        let name = Token::new(lex::Kind::Word, NAME, span);
        let callee = self.unknown_function(&name, Ty::VOID)?;
        let callee = self.bound(&name, callee)?;
        self.call_with(callee, arguments, span)
    }
}
