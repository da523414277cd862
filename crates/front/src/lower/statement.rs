//! Statements.

use pathfold_ir::{Case, NodeId, NodeKind, Op, Operand, Scalar, Span, StatedInvariants, Terminator};
use rustc_hash::FxHashMap;

use super::function::Builder;
use super::scope::Scope;
use crate::tree::{Expr, LabelId, Loop, Statement, StatementKind};

/// The jumps whose targets are still to come.
#[derive(Default)]
pub(super) struct Jumps {
    pub(super) returns: Vec<NodeId>,
    /// For each enclosing statement that they may leave, the innermost last.
    breaks: Vec<Exits>,
    continues: Vec<Exits>,
    switches: Vec<Switch>,
    gotos: Vec<(NodeId, Scope, LabelId)>,
    labels: FxHashMap<LabelId, (NodeId, Scope)>,
}

struct Exits {
    scope: Scope,
    ends: Vec<NodeId>,
}

struct Switch {
    scope: Scope,
    cases: Vec<Case>,
    default: Option<NodeId>,
    /// The connector at the latest label, which the labels right after it share.
    connector: Option<NodeId>,
}

impl<'a> Builder<'a, '_, '_> {
    pub(super) fn statement(&mut self, statement: &Statement<'a>) {
        let (mark, Statement { span, keyword, .. }) = (self.mark(), *statement);
        match statement.kind {
            StatementKind::Empty => {}
            StatementKind::Block(block) => self.block(block),
            StatementKind::Expression(expr, temporaries) => {
                self.simple(span, |this| this.with_temporaries(temporaries, span, |this| this.effect(expr)));
            }
            StatementKind::Declaration(steps) => {
                self.simple(span, |this| steps.iter().for_each(|it| this.declare(it)))
            }
            StatementKind::If(test, then, otherwise) => self.choice(test, then, otherwise, keyword),
            StatementKind::Loop(looping) => self.looping(looping, keyword),
            StatementKind::Switch(value, body) => self.switch(value, body, keyword),
            StatementKind::Case(range) => self.case(range, span),
            StatementKind::Label(label) => {
                let node = self.graph.begin(NodeKind::Connector, span);
                self.jumps.labels.insert(label, (node, self.scopes.current));
            }
            StatementKind::Goto(label) => {
                let node = self.jump(span, |_| {});
                self.jumps.gotos.push((node, self.scopes.current, label));
            }
            StatementKind::ComputedGoto(target) => self.computed_goto(target, span),
            StatementKind::Break => self.exit(span, |jumps| &mut jumps.breaks),
            StatementKind::Continue => self.exit(span, |jumps| &mut jumps.continues),
            StatementKind::Return(value) => {
                let node = self.jump(span, |this| match value {
                    Some(value) => this.give(value),
                    None if this.result.is_some() => this.graph.emit(Op::NoResult, span.into()),
                    None => {}
                });
                self.clean_up_all(node, span);
                self.jumps.returns.push(node);
            }
        }
        self.release(mark);
    }

    /// Lowers text that gets a node even if it needs no instruction.
    pub(super) fn simple(&mut self, span: Span, inside: impl FnOnce(&mut Self)) {
        let (outer, nodes) = (self.graph.start_text(span), self.graph.nodes.len());
        inside(self);
        if self.graph.nodes.len() == nodes {
            self.graph.open();
        }
        self.graph.start_text(outer);
    }

    /// Gives the node of a statement that control does not pass through.
    fn jump(&mut self, span: Span, inside: impl FnOnce(&mut Self)) -> NodeId {
        let outer = self.graph.start_text(span);
        inside(self);
        let node = self.graph.open();
        self.graph.leave();
        self.graph.start_text(outer);
        node
    }

    fn exit(&mut self, span: Span, list: fn(&mut Jumps) -> &mut Vec<Exits>) {
        let node = self.jump(span, |_| {});
        let exits = list(&mut self.jumps).last_mut().expect("the checker allows no stray break or continue");
        exits.ends.push(node);
        let scope = exits.scope;
        self.cross(node, self.scopes.current, scope, span);
    }

    /// Lowers a body, and gives the ends of the statements that leave it.
    fn with_exits(
        &mut self,
        list: fn(&mut Jumps) -> &mut Vec<Exits>,
        inside: impl FnOnce(&mut Self),
    ) -> Vec<NodeId> {
        list(&mut self.jumps).push(Exits { scope: self.scopes.current, ends: Vec::new() });
        inside(self);
        list(&mut self.jumps).pop().map(|exits| exits.ends).unwrap_or_default()
    }

    fn give(&mut self, value: Expr<'a>) {
        match self.result {
            None => self.effect(value),
            Some(result) if value.ty.scalar().is_some() => self.value_into(value, result),
            Some(result) => {
                let source = self.value(value);
                self.store(Operand::Slot(result), value.ty, None, source, value.place);
            }
        }
    }

    fn choice(
        &mut self,
        test: Expr<'a>,
        then: &Statement<'a>,
        otherwise: Option<&Statement<'a>>,
        keyword: Span,
    ) {
        let sides = self.branch(test);
        self.graph.resume(sides.holds, test.span());
        self.statement(then);
        let mut ends = Vec::from_iter(self.graph.leave());
        if let Some(otherwise) = otherwise {
            self.graph.resume(sides.fails, test.span());
            self.statement(otherwise);
            ends.extend(self.graph.leave());
        } else {
            ends.extend(sides.fails);
        }
        self.graph.join(ends, keyword);
    }

    fn looping(&mut self, looping: &Loop<'a>, keyword: Span) {
        for &kept in looping.invariants.on_entry {
            self.simple(kept.span(), |this| this.effect(kept));
        }
        let head = self.graph.begin(NodeKind::Connector, keyword);
        self.invariants(looping.invariants.claims, head, keyword);
        let mut ends = Vec::new();
        if looping.tests_first {
            let passes = self.loop_test(looping, &mut ends);
            self.graph.resume(passes, keyword);
        }
        let mut again = Vec::new();
        ends.extend(self.with_exits(
            |jumps| &mut jumps.breaks,
            |this| {
                again = this.with_exits(|jumps| &mut jumps.continues, |this| this.statement(&looping.body))
            },
        ));
        again.extend(self.graph.leave());
        if let Some(step) = looping.step {
            self.graph.resume(again, keyword);
            self.simple(step.span(), |this| this.effect(step));
            again = Vec::from_iter(self.graph.leave());
        } else if !looping.tests_first {
            self.graph.resume(again, keyword);
            again = self.loop_test(looping, &mut ends);
        }
        self.graph.link(again, head);
        self.graph.join(ends, keyword);
    }

    fn invariants(&mut self, claims: &[Expr<'a>], head: NodeId, keyword: Span) {
        for &claim in claims {
            let mark = self.mark();
            self.simple(claim.span(), |this| {
                let holds = this.value(claim);
                this.graph.emit(Op::Invariant { holds }, claim.span().into());
            });
            self.release(mark);
        }
        if !claims.is_empty() {
            let end = self.graph.begin(NodeKind::Connector, keyword);
            self.graph.invariants.push(StatedInvariants { head, end });
        }
    }

    /// Gives the ends that stay in the loop, and adds the others to `ends`.
    fn loop_test(&mut self, looping: &Loop<'a>, ends: &mut Vec<NodeId>) -> Vec<NodeId> {
        match looping.test.map(|test| (test, test.constant())) {
            Some((test, None)) => {
                let sides = self.branch(test);
                ends.extend(sides.fails);
                sides.holds
            }
            Some((_, Some(0))) => {
                ends.extend(self.graph.leave());
                Vec::new()
            }
            _ => Vec::from_iter(self.graph.leave()),
        }
    }

    /// Gives a decision on `value`, without its terminator.
    fn select(&mut self, value: Expr<'a>, text: Span) -> (NodeId, Operand, Scalar) {
        let (outer, mark) = (self.graph.start_text(text), self.mark());
        let operand = self.value(value);
        let decision = self.graph.decide();
        self.graph.start_text(outer);
        self.release(mark);
        (decision, operand, value.ty.scalar().unwrap_or(Scalar::LONG))
    }

    fn switch(&mut self, selector: Expr<'a>, body: &Statement<'a>, keyword: Span) {
        let (decision, value, ty) = self.select(selector, selector.span());
        self.jumps.switches.push(Switch {
            scope: self.scopes.current,
            cases: Vec::new(),
            default: None,
            connector: None,
        });
        let mut ends = self.with_exits(|jumps| &mut jumps.breaks, |this| this.statement(body));
        ends.extend(self.graph.leave());
        let Switch { cases, default, .. } = self.jumps.switches.pop().expect("it was pushed above");
        let default = default.unwrap_or_else(|| {
            ends.push(self.graph.add(NodeKind::Branch, selector.span()));
            ends[ends.len() - 1]
        });
        self.graph.nodes[decision].terminator = Terminator::Switch { value, ty, cases, default };
        self.graph.join(ends, keyword);
    }

    fn case(&mut self, range: Option<(u64, u64)>, span: Span) {
        let falling = self.graph.leave();
        let target = self.graph.begin(NodeKind::Branch, span);
        let switch = self.jumps.switches.last_mut().expect("the checker allows no stray case");
        match range {
            Some((low, high)) => switch.cases.push(Case { low, high, target }),
            None => switch.default = Some(target),
        }
        if let Some(falling) = falling {
            if switch.connector == Some(falling) && self.graph.nodes[falling].instrs.is_empty() {
                self.graph.link([target], falling);
                self.graph.current = Some(falling);
            } else {
                switch.connector = Some(self.graph.meet([falling, target], NodeKind::Connector, span));
            }
        }
        let scope = switch.scope;
        self.cross(target, scope, self.scopes.current, span);
    }

    fn computed_goto(&mut self, target: Expr<'a>, span: Span) {
        let (decision, value, ty) = self.select(target, span);
        let mut cases = Vec::new();
        for (id, label) in self.definition.labels.iter().filter(|(_, label)| label.has_address) {
            let target = self.graph.add(NodeKind::Branch, label.span);
            cases.push(Case { low: id.address(), high: id.address(), target });
            self.jumps.gotos.push((target, self.scopes.current, id));
        }
        let default = self.graph.add(NodeKind::Branch, span);
        self.dead_end(default, "a computed goto to something that is not a label");
        self.graph.nodes[decision].terminator = Terminator::Switch { value, ty, cases, default };
    }

    pub(super) fn resolve_gotos(&mut self) {
        for (node, from, label) in std::mem::take(&mut self.jumps.gotos) {
            if let Some(&(target, to)) = self.jumps.labels.get(&label) {
                self.cross(node, from, to, self.graph.nodes[node].span);
                self.graph.link([node], target);
            } else {
                self.dead_end(node, "a jump into an expression that is not evaluated");
            }
        }
    }

    fn dead_end(&mut self, node: NodeId, unsupported: &str) {
        let outer = self.graph.current.replace(node);
        self.graph.append(Op::Unsupported(unsupported.into()), self.graph.nodes[node].span);
        self.graph.current = outer;
        self.jumps.returns.push(node);
    }
}
