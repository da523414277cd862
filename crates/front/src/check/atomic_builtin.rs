//! GCC's `__sync` and `__atomic` built-ins, and Clang's `__c11_atomic` ones, which `<stdatomic.h>` names.

use lang_c::ast::Expression;
use pathfold_ir::{IntKind, Span};

use super::atomic::{Expected, Operation, SEQUENTIALLY_CONSISTENT};
use super::{Checker, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::Token;
use crate::tree::{Expr, Kind, Place};
use crate::types::{Shape, Ty};
use crate::{library, plural};

#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// It takes no orders.
    Sync,
    Gcc,
    /// Its orders may be left out, and it moves a pointer by elements.
    Standard,
}

#[derive(Clone, Copy)]
enum Action {
    Initialize,
    Load,
    Store,
    Exchange,
    /// The operator `~` stands for "not and".
    Update {
        operator: &'static str,
        gives_old: bool,
    },
    /// Without a value, an argument says whether it is weak.
    CompareExchange {
        is_weak: Option<bool>,
    },
    CompareAndSwap {
        gives_old: bool,
    },
    TestAndSet,
    Clear,
    ThreadFence,
    SignalFence,
    IsLockFree,
}

struct Builtin {
    family: Family,
    action: Action,
    /// Whether values come and go through pointers.
    is_indirect: bool,
}

impl Builtin {
    fn named(name: &str) -> Option<Self> {
        let families =
            [("__sync_", Family::Sync), ("__atomic_", Family::Gcc), ("__c11_atomic_", Family::Standard)];
        let (rest, family) = families.into_iter().find_map(|it| Some((name.strip_prefix(it.0)?, it.1)))?;
        let suffixes = ["_n", "_1", "_2", "_4", "_8", "_16", "_explicit"];
        let plain = suffixes.iter().find_map(|suffix| rest.strip_suffix(suffix));
        let action = match plain.unwrap_or(rest) {
            "init" => Action::Initialize,
            "load" => Action::Load,
            "store" => Action::Store,
            "exchange" | "lock_test_and_set" | "swap" => Action::Exchange,
            "compare_exchange" => Action::CompareExchange { is_weak: None },
            "compare_exchange_weak" => Action::CompareExchange { is_weak: Some(true) },
            "compare_exchange_strong" => Action::CompareExchange { is_weak: Some(false) },
            "bool_compare_and_swap" => Action::CompareAndSwap { gives_old: false },
            "val_compare_and_swap" => Action::CompareAndSwap { gives_old: true },
            "test_and_set" | "flag_test_and_set" => Action::TestAndSet,
            "clear" | "flag_clear" | "lock_release" => Action::Clear,
            "thread_fence" | "synchronize" => Action::ThreadFence,
            "signal_fence" => Action::SignalFence,
            "is_lock_free" | "always_lock_free" => Action::IsLockFree,
            update => {
                let marks =
                    if family == Family::Sync { ["fetch_and_", "_and_fetch"] } else { ["fetch_", "_fetch"] };
                let after = update.strip_prefix(marks[0]);
                let operators =
                    [("add", "+"), ("sub", "-"), ("and", "&"), ("or", "|"), ("xor", "^"), ("nand", "~")];
                let word = after.or(update.strip_suffix(marks[1]))?;
                let operator = operators.into_iter().find(|it| it.0 == word)?.1;
                Action::Update { operator, gives_old: after.is_some() }
            }
        };
        Some(Self { family, action, is_indirect: family == Family::Gcc && plain.is_none() })
    }

    /// How many arguments come before the orders, and how many orders.
    fn counts(&self) -> (usize, usize) {
        let (values, orders) = match self.action {
            Action::Initialize => (2, 0),
            Action::Load => (1 + usize::from(self.is_indirect), 1),
            Action::Store | Action::Update { .. } => (2, 1),
            Action::Exchange => (2 + usize::from(self.is_indirect), 1),
            Action::CompareExchange { is_weak } => (3 + usize::from(is_weak.is_none()), 2),
            Action::CompareAndSwap { .. } => (3, 0),
            Action::TestAndSet | Action::Clear => (1, 1),
            Action::ThreadFence | Action::SignalFence => (0, 1),
            Action::IsLockFree => (1 + usize::from(self.family == Family::Gcc), 0),
        };
        (values, if self.family == Family::Sync { 0 } else { orders })
    }
}

impl<'a> Checker<'a, '_> {
    /// Gives nothing if `name`, which is not declared, is none of them.
    pub(super) fn atomic_builtin(
        &mut self,
        name: &Token<'a>,
        arguments: &[Syntax<Expression>],
        span: Span,
    ) -> Result<Option<Expr<'a>>> {
        let Some(builtin) = Builtin::named(name.text).or_else(|| self.without_its_header(name)) else {
            return Ok(None);
        };
        let ((values, orders), given) = (builtin.counts(), arguments.len());
        if given != values + orders && !(builtin.family == Family::Standard && given == values && values > 0)
        {
            let wanted = plural(values + orders, "argument");
            return fail(span, format!("{} takes {wanted}, but gets {given}", self.quote(name.span)));
        }
        let arguments = arguments.iter().map(|argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
        let (values, orders) = arguments.split_at(values);
        let as_order = |order: &Expr<'a>| self.assignable(order, Ty::INT, &|_| "a memory order".to_owned());
        let orders = orders.iter().map(as_order).collect::<Result<Vec<_>>>()?;
        let place = span.into();
        let order = orders.first().copied().unwrap_or(self.integer(SEQUENTIALLY_CONSISTENT, Ty::INT, place));
        Ok(Some(match builtin.action {
            Action::ThreadFence => self.fence(order, place)?,
            Action::SignalFence => self.convert(order, Ty::VOID),
            Action::IsLockFree => {
                let is_small = self.binary("<=", values[0], self.integer(8, Ty::INT, place), place)?;
                self.convert(is_small, Ty::int(IntKind::Bool))
            }
            _ => self.on_atomic_object(&builtin, values, &orders, place)?,
        }))
    }

    fn without_its_header(&mut self, name: &Token<'a>) -> Option<Builtin> {
        let rest = name.text.strip_prefix("atomic_").filter(|&rest| rest != "is_lock_free")?;
        let is_standard = library::home_of(name.text) == Some("stdatomic.h");
        if !is_standard || self.linked.contains_key(name.text) || self.has_function(name.text) {
            return None;
        }
        let problem = Problem::new(name.span, format!("'{}' is used without its header", name.text));
        self.linker.log.warning(library::suggest_header(problem, name.text, name.span));
        Builtin::named(&format!("__c11_atomic_{rest}"))
    }

    fn on_atomic_object(
        &mut self,
        builtin: &Builtin,
        values: &[Expr<'a>],
        orders: &[Expr<'a>],
        place: Place,
    ) -> Result<Expr<'a>> {
        let target = self.atomic_target(builtin, values[0])?;
        let (ty, mut operation) = (target.ty.unqualified(), self.atomic_operation(target, false, place));
        for (index, order) in orders.iter().enumerate() {
            let (first, order) = (operation.order, self.atomic_operand(&mut operation, order));
            operation.order = if index == 0 { order } else { self.weaker(first, order, place)? };
        }
        let is_indirect = builtin.is_indirect;
        match builtin.action {
            Action::Initialize => {
                let store = self.assign(self.make(target.kind, ty, target.place), values[1], place)?;
                Ok(self.convert(store, Ty::VOID))
            }
            Action::Load => {
                let to = values.get(1).map(|to| self.behind(&mut operation, to)).transpose()?;
                self.atomic_load(operation, to)
            }
            Action::Store => {
                let value = self.new_value(values[1], ty, is_indirect)?;
                self.atomic_store(operation, value)
            }
            Action::Exchange => {
                let value = self.new_value(values[1], ty, is_indirect)?;
                let to = values.get(2).map(|to| self.behind(&mut operation, to)).transpose()?;
                self.atomic_exchange(operation, Some(value), to)
            }
            Action::Update { operator, gives_old } => {
                let operand = self.atomic_operand(&mut operation, values[1]);
                let is_scaled = builtin.family == Family::Standard;
                let compute =
                    |this: &mut Self, old| this.wrapping(operator, [old, operand], is_scaled, place);
                self.atomic_update(operation, gives_old, &compute)
            }
            Action::CompareExchange { is_weak } => {
                let expected = self.behind(&mut operation, values[1])?;
                let is_weak = match is_weak {
                    Some(is_weak) => self.integer(is_weak.into(), Ty::INT, place),
                    None => self.truth(values[3])?,
                };
                let expected = Expected::Object(expected, self.atomic_operand(&mut operation, is_weak));
                let desired = self.new_value(values[2], ty, is_indirect)?;
                self.atomic_compare_exchange(operation, expected, desired)
            }
            Action::CompareAndSwap { gives_old } => {
                let (value, desired) =
                    (self.new_value(values[1], ty, false)?, self.new_value(values[2], ty, false)?);
                self.atomic_compare_exchange(operation, Expected::Value { value, gives_old }, desired)
            }
            Action::TestAndSet => {
                let one = self.new_value(self.integer(1, Ty::INT, place), ty, false)?;
                let old = self.atomic_exchange(operation, Some(one), None)?;
                Ok(self.convert(old, Ty::int(IntKind::Bool)))
            }
            _ => {
                let zero = self.new_value(self.integer(0, Ty::INT, place), ty, false)?;
                self.atomic_store(operation, zero)
            }
        }
    }

    fn atomic_target(&mut self, builtin: &Builtin, mut pointer: Expr<'a>) -> Result<Expr<'a>> {
        let is_flag =
            matches!(builtin.action, Action::TestAndSet | Action::Clear) && builtin.family != Family::Sync;
        if is_flag && pointer.ty.pointee().is_some_and(|target| !target.is_bool()) {
            pointer = self.convert(pointer, Ty::int(IntKind::UnsignedChar).pointer(self.arena));
        }
        let target = self.pointed_to(pointer)?;
        if target.ty.size().is_none() || target.ty.elements().is_some() {
            return fail(pointer.span(), format!("an atomic operation can't work on '{}'", target.ty));
        }
        if !matches!(builtin.action, Action::Load) {
            self.require_modifiable(target)?;
        }
        Ok(target)
    }

    /// Of `&x` it is `x`, so that messages quote that.
    fn pointed_to(&self, pointer: Expr<'a>) -> Result<Expr<'a>> {
        match pointer.kind {
            Kind::Address(target) if pointer.ty.pointee().is_some_and(|ty| ty.matches(target.ty)) => {
                Ok(target)
            }
            _ => self.dereference(pointer, pointer.place),
        }
    }

    /// The plain object behind a further argument, which holds a value of the atomic object's type.
    fn behind(&mut self, operation: &mut Operation<'a>, pointer: Expr<'a>) -> Result<Expr<'a>> {
        let ty = operation.object.ty;
        let pointer = self.assignable(pointer, ty.pointer(self.arena), &|_| "this argument".to_owned())?;
        let pointer = self.atomic_operand(operation, pointer);
        let object = self.pointed_to(pointer)?;
        Ok(self.make(object.kind, ty, object.place))
    }

    fn new_value(&mut self, mut argument: Expr<'a>, ty: Ty<'a>, is_indirect: bool) -> Result<Expr<'a>> {
        if is_indirect {
            argument = self.rvalue(self.pointed_to(argument)?)?;
        }
        self.assignable(argument, ty, &|_| "the atomic object".to_owned())
    }

    fn weaker(&mut self, one: Expr<'a>, other: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        let is_weaker = self.binary("<", one, other, place)?;
        self.conditional(is_weaker, one, other, place)
    }

    /// The arithmetic of fetch-and-op, which has no undefined results (C17 7.17.7.5p3).
    fn wrapping(
        &mut self,
        operator: &str,
        [old, operand]: [Expr<'a>; 2],
        is_scaled: bool,
        place: Place,
    ) -> Result<Expr<'a>> {
        let within = match old.ty.shape {
            Shape::Pointer(_) if matches!(operator, "+" | "-") => {
                let base = if is_scaled { old } else { self.convert(old, Ty::VOID.pointer(self.arena)) };
                let distance = self.cast(operand, Ty::LONG, operand.place)?;
                let moved = self.binary(operator, base, distance, place)?;
                return Ok(self.make(moved.kind, old.ty, place));
            }
            Shape::Int(kind) if kind.bits() <= 32 => Ty::int(IntKind::UnsignedInt),
            Shape::Int(_) | Shape::Pointer(_) => Ty::SIZE,
            _ if old.ty.wide_sign().is_some() => Ty::new(Shape::wide(false)),
            _ => old.ty,
        };
        let (left, right) = (self.convert_any(old, within)?, self.cast(operand, within, operand.place)?);
        let mut new = self.binary(if operator == "~" { "&" } else { operator }, left, right, place)?;
        if operator == "~" {
            new = self.unary(operator, new, place)?;
        }
        self.convert_any(new, old.ty)
    }
}
