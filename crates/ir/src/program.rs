//! A linked program: its functions and its objects of static storage.

use crate::{Body, Signature, Sources, Span, Table, Type, TypeId, Types, id};

id!(pub FunctionId);
id!(pub GlobalId);

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub sources: Sources,
    pub types: Types,
    pub functions: Table<FunctionId, Function>,
    pub globals: Table<GlobalId, Global>,
}

impl Program {
    /// The function of this name that has a body, preferring one with external linkage.
    pub fn definition(&self, name: &str) -> Option<FunctionId> {
        let defined = self.functions.iter().filter(|(_, it)| it.name == name && it.body.is_some());
        defined.min_by_key(|(_, function)| function.is_static).map(|(id, _)| id)
    }

    pub fn signature(&self, function: FunctionId) -> &Signature {
        match &self.types[self.functions[function].ty] {
            Type::Function(signature) => signature,
            _ => unreachable!("the verifier checks that a function has a function type"),
        }
    }

    pub fn is_built_in(&self, span: Span) -> bool {
        self.sources[span.file].built_in
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub ty: TypeId,
    /// The name in the definition, or else in the first declaration. It lies in a built-in file for the
    /// library, whether the engine models the function or a built-in body implements it.
    pub span: Span,
    pub is_static: bool,
    pub never_returns: bool,
    /// Whether it is only ever called, and neither a file nor a built-in header declares it.
    pub is_undeclared: bool,
    pub body: Option<Body>,
}

/// A variable of static storage, a string literal, or a compound literal at file scope.
#[derive(Clone, Debug)]
pub struct Global {
    /// Missing for a literal.
    pub name: Option<String>,
    pub ty: TypeId,
    /// In bytes. It exceeds the type's size where a flexible array member is initialised.
    pub size: u64,
    pub span: Span,
    /// The function in which a static local is declared.
    pub owner: Option<FunctionId>,
    pub read_only: bool,
    /// Non-overlapping contents by offset, the rest being zero. Missing if no file defines the variable.
    pub initial: Option<Vec<(u64, Initial)>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Initial {
    Bytes(Vec<u8>),
    /// The address of a global, plus this many bytes.
    Global(GlobalId, i64),
    Function(FunctionId),
}
