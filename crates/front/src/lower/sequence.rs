//! Accesses with no sequence point between them, one of which changes a scalar (C17 6.5p2).
//!
//! For each pair that may name the same scalar, the first leaves its address in a temporary, and the second
//! compares. So a pair counts only if both are reached, and really meet.

use pathfold_ir::{Op, Operand, SlotId};

use super::cell::{self, Root};
use super::function::Builder;
use crate::tree::{Expr, Kind, Place};
use crate::types::Ty;

/// Stands for the address of a variable that is not in memory, which can only meet itself.
pub(super) const IN_REGISTER: Operand = Operand::Constant(1);
const MOST_PAIRS: usize = 1 << 12;

pub(super) struct Clash<'a> {
    /// The lvalues that are still to be lowered.
    waiting: Vec<Expr<'a>>,
    address: SlotId,
    words: String,
    place: Place,
}

#[derive(Clone, Copy)]
struct Access<'a> {
    target: Expr<'a>,
    is_write: bool,
    /// Whether it may happen after the value of its operand is used.
    is_pending: bool,
}

impl<'a> Builder<'a, '_, '_> {
    /// Prepares the checks among the operands of `whole`. Those of an assignment begin with its target.
    pub(super) fn watch(&mut self, whole: Expr<'a>, operands: &[Expr<'a>]) {
        if !operands.iter().any(|operand| operand.assigns) {
            return;
        }
        let (mut accesses, mut pairs) = (Vec::new(), Vec::new());
        let mut last = 0;
        for operand in operands {
            last = accesses.len();
            collect(operand, true, &mut accesses);
            let (earlier, own) = accesses.split_at(last);
            for &access in own.iter().filter(|access| access.is_write) {
                pairs.extend(earlier.iter().filter(|it| self.may_meet(it, &access)).map(|&it| (it, access)));
            }
            for &write in earlier.iter().filter(|access| access.is_write) {
                let reads = own.iter().filter(|it| !it.is_write && self.may_meet(it, &write));
                pairs.extend(reads.map(|&it| (write, it)));
            }
            if pairs.len() + self.output.clashes.len() > MOST_PAIRS {
                let what = "an expression that changes so many objects";
                return self.graph.emit(Op::Unsupported(what.into()), whole.place);
            }
        }
        if let Some((target, true)) = own_access(whole) {
            // An update also reads its target, and nothing puts that after its operand.
            let reads = matches!(whole.kind, Kind::Update { .. });
            let store = Access { target, is_write: true, is_pending: true };
            let writes = accesses.iter().enumerate().filter(|&(index, it)| {
                it.is_write
                    && (it.is_pending || (reads && index >= last))
                    && !stores_the_same(whole, it.target)
            });
            pairs.extend(writes.filter(|(_, it)| self.may_meet(it, &store)).map(|(_, &it)| (it, store)));
        }
        pairs.into_iter().for_each(|(one, other)| self.add_clash(whole, one, other));
    }

    fn may_meet(&self, one: &Access<'a>, other: &Access<'a>) -> bool {
        let [first, second] = [one, other].map(|it| cell::register(self.definition, it.target));
        if let Some(local) = first.or(second) {
            return first == second && self.definition.locals[local].name.is_some();
        }
        let roots = [one, other].map(|it| cell::root(self.definition, it.target));
        let are_named = roots.iter().all(|root| matches!(root, Root::Global(_) | Root::Local(_)));
        (roots[0] == roots[1] || !are_named)
            && !roots.contains(&Root::Nothing)
            && cell::part(one.target).may_overlap(cell::part(other.target))
    }

    fn add_clash(&mut self, whole: Expr<'a>, one: Access<'a>, other: Access<'a>) {
        let (write, other) = if one.is_write { (one, other) } else { (other, one) };
        let [name, others] = [write, other].map(|it| self.output.program.sources.excerpt(it.target.span()));
        let words = match (name == others, other.is_write) {
            (true, true) => format!("changes {name} twice"),
            (true, false) => format!("both changes and reads {name}"),
            (false, true) => format!("changes both {name} and {others}, which are the same object"),
            (false, false) => format!("changes {name} and reads {others}, which is the same object"),
        };
        let ty = self.output.pointer_to(Ty::VOID);
        let address = self.temporary(ty, whole.span());
        self.graph.append(Op::Copy { to: address, from: Operand::Constant(0) }, whole.span());
        let waiting = vec![write.target, other.target];
        self.output.clashes.push(Clash { waiting, address, words, place: whole.place });
    }

    /// An lvalue is about to be accessed.
    pub(super) fn reach(&mut self, target: Expr<'a>, address: Operand) {
        let graph = &mut self.graph;
        self.output.clashes.retain_mut(|clash| {
            let Some(index) = clash.waiting.iter().position(|&it| std::ptr::eq(it, target)) else {
                return true;
            };
            clash.waiting.remove(index);
            let op = match clash.waiting.is_empty() {
                true => {
                    Op::CheckSequenced { address, other: clash.address, clash: clash.words.as_str().into() }
                }
                false => Op::Copy { to: clash.address, from: address },
            };
            graph.emit(op, clash.place);
            !clash.waiting.is_empty()
        });
    }
}

/// The accesses to scalars that evaluating an expression makes, outside of calls and statements.
fn collect<'a>(expr: Expr<'a>, is_pending: bool, accesses: &mut Vec<Access<'a>>) {
    if let Some((target, is_write)) = own_access(expr)
        && target.ty.scalar().is_some()
    {
        accesses.push(Access { target, is_write, is_pending });
    }
    expr.kind.for_each_operand(|operand| {
        let is_finished = match expr.kind {
            Kind::Logical { left: first, .. } | Kind::Conditional(first, ..) => std::ptr::eq(first, operand),
            Kind::Comma(&[.., last]) => !std::ptr::eq(last, operand),
            Kind::Call { .. } | Kind::CompoundLiteral(..) => true,
            Kind::Atomic(atomic) => !atomic.is_operator,
            _ => false,
        };
        collect(operand, is_pending && !is_finished, accesses);
    });
}

/// The lvalue that an operator accesses, and whether it writes.
fn own_access(expr: Expr<'_>) -> Option<(Expr<'_>, bool)> {
    match expr.kind {
        Kind::Load(target) => Some((target, false)),
        Kind::Assign(target, _) | Kind::Update { target, .. } => Some((target, true)),
        Kind::Atomic(atomic) if atomic.is_operator => Some((atomic.target, atomic.writes)),
        _ => None,
    }
}

/// In `m[i][j] = m[j][i] = 1` both stores write one value, so their order can't be told.
fn stores_the_same<'a>(whole: Expr<'a>, inner: Expr<'a>) -> bool {
    let mut chain = std::iter::successors(Some(whole), |link| match link.kind {
        Kind::Assign(_, value) => Some(value),
        _ => None,
    });
    let is_variable = |target: Expr| matches!(target.kind, Kind::Local(_) | Kind::Global(_));
    matches!(whole.kind, Kind::Assign(target, _) if !(is_variable(target) && is_variable(inner)))
        && chain.any(|link| matches!(link.kind, Kind::Assign(target, _) if std::ptr::eq(target, inner)))
}
