//! Whether a call suits the function that it reaches (C17 6.5.2.2). What differs only on paper passes: signs,
//! and pointers that programs commonly exchange.

use pathfold_ir::{Call, Callee, FunctionId, Type, TypeId, Types};
use pathfold_state::Word;
use pathfold_wire::Kind;

use crate::{Explanation, Machine, Path, Step};

impl<'p> Machine<'_, 'p> {
    #[inline]
    pub(super) fn check_agreement(&mut self, callee: FunctionId, call: &Call) -> Step {
        let (function, signature) = (&self.program.functions[callee], self.program.signature(callee));
        if call.callee_ty == function.ty
            && (signature.prototyped || call.arguments.len() + signature.parameters.len() == 0)
        {
            return Ok(());
        }
        let Some(difference) = self.disagreement(callee, call) else { return Ok(()) };
        self.check_call(|path| Explanation {
            message: format!("`{}` calls {}{difference}", path.excerpt(), function.name),
            related: vec![(
                function.span,
                format!("it is {}", path.program.types.declare(function.ty, &function.name)),
            )],
        })
    }

    /// A certain `invalid-call`. With the check switched off, the path goes on.
    pub(super) fn check_call<E: Into<Explanation>>(&mut self, explain: impl Fn(&Path<'p>) -> E) -> Step {
        self.check(Kind::InvalidCall, Word::truth(self.checks(Kind::InvalidCall)), |path, _| explain(path))
    }

    /// The end of a sentence that names the callee.
    fn disagreement(&self, callee: FunctionId, call: &Call) -> Option<String> {
        let (types, function) = (&self.program.types, &self.program.functions[callee]);
        let (actual, Type::Function(assumed)) = (self.program.signature(callee), &types[call.callee_ty])
        else {
            return None;
        };
        let is_direct = matches!(call.callee, Callee::Direct(_));
        let is_own = function.body.is_some() && !self.program.is_built_in(function.span);
        // A program may declare the library's functions loosely, and a bare declaration says nothing.
        if !is_own && (is_direct || !actual.prototyped) {
            return None;
        }
        let (given, wanted) = (call.arguments.len(), actual.parameters.len());
        if given < wanted || (given > wanted && !actual.variadic) {
            let (how, least) =
                (if given < wanted { "few" } else { "many" }, if actual.variadic { "at least " } else { "" });
            return Some(format!(" with too {how} arguments: it takes {least}{wanted}, but gets {given}"));
        }
        for (index, (argument, &parameter)) in call.arguments.iter().zip(&actual.parameters).enumerate() {
            let is_promoted = !assumed.prototyped
                && matches!((&types[argument.ty], &types[parameter]), (Type::Int(a), Type::Int(b)) if a.bits() == 32 && b.bits() < 32);
            if !is_promoted && !are_interchangeable(types, argument.ty, parameter) {
                let (given, wanted) = (types.name(argument.ty), types.name(parameter));
                return Some(format!(" with '{given}' as argument {}, but it takes '{wanted}'", index + 1));
            }
        }
        if assumed.prototyped && assumed.variadic != actual.variadic {
            return Some(format!(" as if its type were '{}'", types.name(call.callee_ty)));
        }
        let is_in_register = |ty| types[ty] == Type::Void || types.scalar(ty).is_some();
        let is_ignored = call.to.is_none() && is_in_register(actual.result) && is_in_register(call.result_ty);
        let is_harmless = is_ignored && (!assumed.prototyped || !is_own);
        (!is_harmless && !are_interchangeable(types, call.result_ty, actual.result)).then(|| {
            let (expected, returned) = (types.name(call.result_ty), types.name(actual.result));
            format!(" as if it returned '{expected}', but it returns '{returned}'")
        })
    }
}

/// Whether a value of one type may be passed where the other is expected.
pub(super) fn are_interchangeable(types: &Types, one: TypeId, other: TypeId) -> bool {
    match (&types[one], &types[other]) {
        (Type::Int(one), Type::Int(other)) => one.bits() == other.bits(),
        // Each file has its own copy of a structure without a tag.
        (Type::Record(_), Type::Record(_)) => types.size(one) == types.size(other),
        (&Type::Pointer(one), &Type::Pointer(other)) => may_share_pointers(types, one, other),
        _ => one == other,
    }
}

fn may_share_pointers(types: &Types, one: TypeId, other: TypeId) -> bool {
    match (&types[one], &types[other]) {
        (&Type::Array(element, _), _) => may_share_pointers(types, element, other),
        (_, &Type::Array(element, _)) => may_share_pointers(types, one, element),
        (Type::Void, _) | (_, Type::Void) => true,
        (Type::Record(_), Type::Record(_)) | (Type::Function(_), Type::Function(_)) => true,
        (Type::Int(kind), _) | (_, Type::Int(kind)) if kind.bits() == 8 => true,
        _ => are_interchangeable(types, one, other),
    }
}
