//! The checked program: names are resolved and linked, and every conversion is explicit.

use std::collections::BTreeMap;

use pathfold_ir::{
    Arithmetic, BitField, Clause, Comparison, FunctionId, GlobalId, Initial, Span, Table, Unary, id,
};

use crate::types::{Array, Member, Ty};

id!(pub(crate) LocalId);
id!(pub(crate) LabelId);

/// Its ids are its own: lowering renumbers what it keeps.
#[derive(Default)]
pub(crate) struct Tree<'a> {
    pub(crate) functions: Table<FunctionId, Function<'a>>,
    pub(crate) globals: Table<GlobalId, Global<'a>>,
    /// For each `typedef`, its size if all of that name agree.
    pub(crate) named_sizes: BTreeMap<&'a str, Option<u64>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entity {
    Function(FunctionId),
    Global(GlobalId),
}

pub(crate) struct Function<'a> {
    pub(crate) name: &'a str,
    pub(crate) ty: Ty<'a>,
    pub(crate) span: Span,
    pub(crate) is_static: bool,
    pub(crate) never_returns: bool,
    pub(crate) is_undeclared: bool,
    pub(crate) is_referenced: bool,
    /// Whether it is a constructor or destructor, which runs before or after `main`.
    pub(crate) runs_unasked: bool,
    /// What is not modelled about it, unless it has a definition.
    pub(crate) unsupported: Option<&'a str>,
    pub(crate) definition: Option<Definition<'a>>,
}

pub(crate) struct Definition<'a> {
    pub(crate) span: Span,
    /// Another definition may take the place of an inline, weak or built-in one.
    pub(crate) is_replaceable: bool,
    /// Whether to drop it if nothing refers to it, as with an inline function of a header.
    pub(crate) is_optional: bool,
    pub(crate) locals: Table<LocalId, Local<'a>>,
    /// Each with the type in which its argument arrives.
    pub(crate) parameters: Vec<(LocalId, Ty<'a>)>,
    pub(crate) variadic: Option<LocalId>,
    /// Computes the variable lengths in the parameters' types.
    pub(crate) lengths: Vec<Expr<'a>>,
    pub(crate) labels: Table<LabelId, Label<'a>>,
    pub(crate) body: Block<'a>,
    /// Each use of a function's or a global's name.
    pub(crate) named: Vec<(Span, Entity)>,
    pub(crate) contract: Contract<'a>,
    /// What to call on entry and on each way out, if no other thread may run in between.
    pub(crate) atomic_section: Option<[FunctionId; 2]>,
}

/// What is stated of a function. The code for its preconditions is at the start of its body.
#[derive(Default)]
pub(crate) struct Contract<'a> {
    pub(crate) clauses: Vec<Clause>,
    /// The parameters whose extent a precondition states, and where.
    pub(crate) extents: Vec<(LocalId, Span)>,
    /// Runs after each `return`, with the result in this variable.
    pub(crate) epilogue: Vec<Statement<'a>>,
    pub(crate) result: Option<LocalId>,
}

pub(crate) struct Global<'a> {
    pub(crate) name: Option<&'a str>,
    pub(crate) ty: Ty<'a>,
    pub(crate) span: Span,
    pub(crate) owner: Option<FunctionId>,
    pub(crate) is_string: bool,
    /// Missing until a file defines it.
    pub(crate) initial: Option<Vec<(u64, Initial)>>,
    pub(crate) has_initializer: bool,
    /// Where the initialiser ends, which a flexible array member puts past the type's end.
    pub(crate) extent: u64,
    /// If each thread has a copy of its own, the function that finds it.
    pub(crate) thread_local: Option<FunctionId>,
    /// What is not modelled in its declaration.
    pub(crate) unsupported: Option<&'a str>,
}

pub(crate) struct Local<'a> {
    /// Missing for a variable that the checker makes.
    pub(crate) name: Option<&'a str>,
    pub(crate) ty: Ty<'a>,
    pub(crate) span: Span,
    /// The array type that a parameter is written with.
    pub(crate) written: Option<&'a Array<'a>>,
    pub(crate) scope_end: u32,
    pub(crate) is_in_memory: bool,
    /// Whether it is among the [`Block::early`] of its block.
    pub(crate) is_early: bool,
    /// The value of a `const` variable, which may stand where a constant must.
    pub(crate) constant: Option<u128>,
}

pub(crate) struct Label<'a> {
    pub(crate) name: &'a str,
    /// The definition, or until then the first use.
    pub(crate) span: Span,
    pub(crate) is_defined: bool,
    pub(crate) has_address: bool,
}

impl LabelId {
    /// The value of `&&label`.
    pub(crate) fn address(self) -> u64 {
        u64::from(self.0) + 1
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub(crate) statements: &'a [Statement<'a>],
    /// Objects that live from the block's start: compound literals, temporaries, and the variables of a
    /// block with labels, whose declarations may be reached any number of times.
    pub(crate) early: &'a [LocalId],
    pub(crate) close: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct Statement<'a> {
    pub(crate) kind: StatementKind<'a>,
    pub(crate) span: Span,
    pub(crate) keyword: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum StatementKind<'a> {
    Empty,
    /// With the temporaries that live as long as it does.
    Expression(Expr<'a>, &'a [LocalId]),
    Declaration(&'a [Declared<'a>]),
    Block(&'a Block<'a>),
    If(Expr<'a>, &'a Statement<'a>, Option<&'a Statement<'a>>),
    Loop(&'a Loop<'a>),
    Switch(Expr<'a>, &'a Statement<'a>),
    /// The range of values, or none for `default`.
    Case(Option<(u64, u64)>),
    Label(LabelId),
    Goto(LabelId),
    ComputedGoto(Expr<'a>),
    Break,
    Continue,
    Return(Option<Expr<'a>>),
}

pub(crate) struct Loop<'a> {
    pub(crate) test: Option<Expr<'a>>,
    pub(crate) step: Option<Expr<'a>>,
    pub(crate) body: Statement<'a>,
    pub(crate) tests_first: bool,
    pub(crate) invariants: Invariants<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Invariants<'a> {
    /// Keeps the values that the claims want from before the first iteration.
    pub(crate) on_entry: &'a [Expr<'a>],
    /// Truth values.
    pub(crate) claims: &'a [Expr<'a>],
}

#[derive(Clone, Copy)]
pub(crate) enum Declared<'a> {
    /// Computes a variable length.
    Effect(Expr<'a>),
    Variable {
        local: LocalId,
        size: Expr<'a>,
        parts: Option<&'a [Part<'a>]>,
        temporaries: &'a [LocalId],
    },
    Cleanup(Cleanup<'a>),
}

/// The call that the `cleanup` attribute asks for wherever a variable's scope is left.
#[derive(Clone, Copy)]
pub(crate) struct Cleanup<'a> {
    pub(crate) variable: LocalId,
    pub(crate) function: FunctionId,
    pub(crate) ty: Ty<'a>,
}

/// One value of an initialiser. Later parts overwrite earlier ones, and what none covers is zero.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) bits: Option<BitField>,
    /// A scalar, a record, or a string literal that fills an array.
    pub(crate) value: Expr<'a>,
}

/// An operation on one object that no other thread can come between.
pub(crate) struct Atomic<'a> {
    pub(crate) target: Expr<'a>,
    /// Assignments to hidden variables. They and the target's address come first, in any order.
    pub(crate) operands: &'a [Expr<'a>],
    /// The rest, in which [`Kind::AtomicObject`] is the target.
    pub(crate) steps: Expr<'a>,
    pub(crate) writes: bool,
    /// Whether it is written like an access to a plain object. The others are sequenced as calls are.
    pub(crate) is_operator: bool,
}

pub(crate) type Expr<'a> = &'a Node<'a>;

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(crate) kind: Kind<'a>,
    pub(crate) ty: Ty<'a>,
    pub(crate) place: Place,
    /// Whether it may assign a variable directly, and whether it may assign or call at all.
    pub(crate) assigns: bool,
    pub(crate) has_effects: bool,
}

/// An expression's text, and the byte at which its faults are reported.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) span: Span,
    pub(crate) caret: u32,
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { span, caret: span.start }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Kind<'a> {
    Local(LocalId),
    Global(GlobalId),
    Function(FunctionId),
    Deref(Expr<'a>),
    Member(Expr<'a>, &'a Member<'a>),
    CompoundLiteral(LocalId, &'a [Part<'a>]),
    AtomicObject,

    /// An integer's bits extended with zeros, a float's bits, or an address.
    Constant(u128),
    Load(Expr<'a>),
    /// Also what an array or a function decays to.
    Address(Expr<'a>),
    Convert(Expr<'a>),
    Unary(Unary, Expr<'a>),
    Arithmetic(Arithmetic, Expr<'a>, Expr<'a>),
    Shift {
        is_leftward: bool,
        value: Expr<'a>,
        count: Expr<'a>,
    },
    Compare(Comparison, Expr<'a>, Expr<'a>),
    Offset {
        base: Expr<'a>,
        index: Expr<'a>,
        scale: i64,
    },
    Distance {
        left: Expr<'a>,
        right: Expr<'a>,
        scale: u64,
    },
    /// Both operands are truth values: comparisons, logical operations, or the constants 0 and 1.
    Logical {
        is_and: bool,
        left: Expr<'a>,
        right: Expr<'a>,
    },
    Conditional(Expr<'a>, Expr<'a>, Expr<'a>),
    Comma(&'a [Expr<'a>]),
    Assign(Expr<'a>, Expr<'a>),
    /// `+=`, `++` and their like. `value` computes what to store from [`Kind::Old`] and [`Kind::Operand`].
    Update {
        target: Expr<'a>,
        operand: Expr<'a>,
        value: Expr<'a>,
        gives_old: bool,
    },
    Old,
    Operand,
    /// The callee is a pointer. A record result goes to the temporary.
    Call {
        callee: Expr<'a>,
        arguments: &'a [Expr<'a>],
        temporary: Option<LocalId>,
    },
    Atomic(&'a Atomic<'a>),
    /// Tests a `va_list`, and the type of its next argument if one is given.
    CheckList(Expr<'a>, Option<&'a Ty<'a>>),
    /// The statements of a statement expression.
    Block(&'a Block<'a>),
    /// What the library's function does besides, if no file defines one of that name.
    UnlessDefined(FunctionId, Expr<'a>),
    Unsupported(&'a str),
}

impl<'a> Node<'a> {
    pub(crate) fn new(kind: Kind<'a>, ty: Ty<'a>, place: Place) -> Self {
        let assigns = matches!(
            kind,
            Kind::Assign(..)
                | Kind::Update { .. }
                | Kind::Block(_)
                | Kind::Atomic(Atomic { writes: true, .. })
        );
        let has_effects = assigns || matches!(kind, Kind::Call { .. } | Kind::Atomic(_));
        let mut node = Self { kind, ty, place, assigns, has_effects };
        kind.for_each_operand(|operand| {
            node.assigns |= operand.assigns;
            node.has_effects |= operand.has_effects;
        });
        node
    }

    pub(crate) fn span(&self) -> Span {
        self.place.span
    }

    pub(crate) fn constant(&self) -> Option<u128> {
        if let Kind::Constant(bits) = self.kind { Some(bits) } else { None }
    }

    pub(crate) fn is_lvalue(&self) -> bool {
        match self.kind {
            Kind::Local(_)
            | Kind::Global(_)
            | Kind::Deref(_)
            | Kind::CompoundLiteral(..)
            | Kind::AtomicObject
            | Kind::Unsupported(_) => true,
            Kind::Member(base, _) => base.is_lvalue(),
            _ => false,
        }
    }

    /// Whether it names the variable, outside any statement expression.
    pub(crate) fn reads(&self, local: LocalId) -> bool {
        let mut reads = matches!(self.kind, Kind::Local(named) if named == local);
        self.kind.for_each_operand(|operand| reads = reads || operand.reads(local));
        reads
    }

    /// The bit-field that this names, or whose value it is.
    pub(crate) fn bit_field(&self) -> Option<BitField> {
        match self.kind {
            Kind::Member(_, member) => member.bits,
            Kind::Load(target) | Kind::Assign(target, _) | Kind::Update { target, .. } => target.bit_field(),
            _ => None,
        }
    }
}

impl<'a> Kind<'a> {
    pub(crate) fn for_each_operand(self, mut visit: impl FnMut(Expr<'a>)) {
        match self {
            Self::Deref(operand)
            | Self::Member(operand, _)
            | Self::Load(operand)
            | Self::Address(operand)
            | Self::Convert(operand)
            | Self::CheckList(operand, _)
            | Self::UnlessDefined(_, operand)
            | Self::Unary(_, operand) => visit(operand),
            Self::Arithmetic(_, left, right)
            | Self::Shift { value: left, count: right, .. }
            | Self::Compare(_, left, right)
            | Self::Offset { base: left, index: right, .. }
            | Self::Distance { left, right, .. }
            | Self::Logical { left, right, .. }
            | Self::Assign(left, right)
            | Self::Update { target: left, operand: right, .. } => [left, right].into_iter().for_each(visit),
            Self::Conditional(test, then, otherwise) => [test, then, otherwise].into_iter().for_each(visit),
            Self::Comma(operands) => operands.iter().copied().for_each(visit),
            Self::Call { callee, arguments, .. } => arguments.iter().copied().chain([callee]).for_each(visit),
            Self::Atomic(it) => [it.target].iter().chain(it.operands).copied().for_each(visit),
            Self::CompoundLiteral(_, parts) => parts.iter().map(|part| part.value).for_each(visit),
            Self::Local(_)
            | Self::Global(_)
            | Self::Function(_)
            | Self::Constant(_)
            | Self::AtomicObject
            | Self::Old
            | Self::Operand
            | Self::Block(_)
            | Self::Unsupported(_) => {}
        }
    }
}
