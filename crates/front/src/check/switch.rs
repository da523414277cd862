//! `switch` and its labels.

use std::collections::BTreeMap;

use lang_c::ast;
use pathfold_ir::{Scalar, Span};

use super::{Checker, Syntax};
use crate::constant;
use crate::diagnostic::{Problem, Result, fail};
use crate::tree::{Expr, StatementKind};
use crate::types::Ty;

/// The labels of a switch so far.
pub(super) struct Cases<'a> {
    ty: Ty<'a>,
    /// From the first value of each range to its last.
    ranges: BTreeMap<i128, (i128, Span)>,
    default: Option<Span>,
}

impl<'a> Checker<'a, '_> {
    /// How many labels the innermost switch has so far.
    pub(super) fn case_count(&self) -> usize {
        self.frame
            .switches
            .last()
            .map_or(0, |cases| cases.ranges.len() + usize::from(cases.default.is_some()))
    }

    pub(super) fn switch(&mut self, node: &ast::SwitchStatement) -> StatementKind<'a> {
        let value = self.switch_value(&node.expression);
        let value = self.recover(value);
        self.frame.switches.push(Cases { ty: value.ty, ranges: BTreeMap::new(), default: None });
        let body = self.statement(&node.statement);
        self.frame.switches.pop();
        StatementKind::Switch(value, self.arena.alloc(body))
    }

    fn switch_value(&mut self, node: &Syntax<ast::Expression>) -> Result<Expr<'a>> {
        let value = self.value(node)?;
        if value.ty.unsupported().is_some() {
            return Ok(self.convert(value, Ty::LONG));
        }
        if !value.ty.is_integer() {
            return fail(value.span(), format!("a switch needs an integer, not '{}'", value.ty));
        }
        Ok(self.promote(value))
    }

    pub(super) fn case(&mut self, label: &Syntax<ast::Label>) -> Result<StatementKind<'a>> {
        let span = self.span(label);
        let range = match &label.node {
            ast::Label::Case(value) => {
                Some(self.integer_constant(value, "a case").map(|value| [value, value])?)
            }
            ast::Label::CaseRange(range) => Some([
                self.integer_constant(&range.node.low, "a case")?,
                self.integer_constant(&range.node.high, "a case")?,
            ]),
            _ => None,
        };
        let Some(cases) = self.frame.switches.last_mut() else {
            return fail(span, "this label can only stand inside a switch");
        };
        let repeated =
            |earlier| Err(Problem::new(span, "the switch has this case already").note(earlier, "here"));
        let Some(range) = range else {
            return cases.default.replace(span).map_or(Ok(StatementKind::Case(None)), repeated);
        };
        let ty = cases.ty.scalar().unwrap_or(Scalar::LONG);
        let bits = range.map(|value| constant::truncate(value, ty));
        let [low, high] = bits.map(|bits| constant::extend(bits, ty));
        if low > high {
            return Ok(StatementKind::Empty);
        }
        if let Some((_, &(_, earlier))) =
            cases.ranges.range(..=high).next_back().filter(|(_, (last, _))| *last >= low)
        {
            return repeated(earlier);
        }
        cases.ranges.insert(low, (high, span));
        Ok(StatementKind::Case(Some((bits[0] as u64, bits[1] as u64))))
    }
}
