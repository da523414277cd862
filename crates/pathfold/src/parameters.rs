//! What a run takes each parameter of an entry function for, in words.

use pathfold_exec::Code;
use pathfold_flow::{Extent, Extents};
use pathfold_ir::{Body, DeclaredExtent, FunctionId, InputPath, IntKind, Type, TypeId};
use pathfold_wire::{Options, Parameter, listed};

/// More than anyone reads.
const MOST: usize = 200;

pub(crate) fn describe(code: &Code, entries: &[FunctionId], options: &Options) -> Vec<Parameter> {
    let (program, mut all) = (&*code.program, Vec::new());
    for &entry in entries {
        let function = &program.functions[entry];
        let Some(body) = function.body.as_ref().filter(|_| function.name != "main" && all.len() < MOST)
        else {
            continue;
        };
        let own = Entry { code, body, extents: &code.extents(entry), options };
        for (index, &ty) in program.signature(entry).parameters.iter().enumerate().take(body.parameters.len())
        {
            let element = program.types.element(ty).map(|it| &program.types[it]);
            all.push(Parameter {
                function: function.name.clone(),
                name: own.name(index).to_owned(),
                ty: program.types.name(ty),
                meaning: own.meaning(index, ty),
                has_extent: element.is_some_and(|it| !matches!(it, Type::Function(_))) && !own.is_stream(ty),
                may_be_string: element == Some(&Type::Int(IntKind::Char)),
            });
        }
    }
    all
}

struct Entry<'a> {
    code: &'a Code,
    body: &'a Body,
    extents: &'a Extents,
    options: &'a Options,
}

impl Entry<'_> {
    fn name(&self, parameter: usize) -> &str {
        self.body.parameter_name(self.body.parameters[parameter])
    }

    fn is_stream(&self, ty: TypeId) -> bool {
        self.code.program.types.name(ty).contains("_IO_FILE")
    }

    fn meaning(&self, parameter: usize, ty: TypeId) -> String {
        let (program, path) = (&self.code.program, InputPath::parameter(parameter));
        let Some(element) = program.types.element(ty) else { return self.number(&path) };
        let extent = self.extents.pointers.get(&path).cloned().unwrap_or_default();
        let pointee = match (self.body.extents[parameter], &program.types[element]) {
            (Some(DeclaredExtent::Stated(span)), _) => {
                return format!("as `{}` says", program.sources.excerpt(span));
            }
            (_, Type::Function(_)) => "a function that may return anything".to_owned(),
            _ if self.is_stream(ty) => "an open file".to_owned(),
            (_, element) => self.pointee(&extent, element),
        };
        if self.options.null_parameters { pointee + ", or `NULL`" } else { pointee }
    }

    fn pointee(&self, extent: &Extent, element: &Type) -> String {
        let count = extent
            .count
            .as_ref()
            .filter(|it| it.offsets.is_empty())
            .map(|it| format!("`{}`", self.name(it.parameter)));
        let count = match (count, extent.declared) {
            (Some(count), Some(least)) => Some(format!("{count}, and at least {least},")),
            (count, declared) => count.or(declared.map(|it| it.to_string())),
        };
        let is_character = *element == Type::Int(IntKind::Char);
        match count {
            Some(count) if is_character && extent.is_string => format!("a string in {count} elements"),
            Some(count) if *element == Type::Void && extent.unit <= 1 => format!("{count} bytes"),
            Some(count) => format!("{count} elements"),
            None if is_character => "a string".to_owned(),
            None if extent.is_indexed => "an array whose length nothing says".to_owned(),
            None if matches!(element, Type::Record(_)) => "one structure".to_owned(),
            None => "one element".to_owned(),
        }
    }

    fn number(&self, path: &InputPath) -> String {
        let counted = self
            .extents
            .pointers
            .iter()
            .filter(|(it, extent)| it.offsets.is_empty() && extent.count.as_ref() == Some(path));
        match listed(counted.map(|(pointer, _)| format!("`{}`", self.name(pointer.parameter)))) {
            Some(pointers) if self.extents.signed.contains(path) => {
                format!("the length of {pointers}, or negative")
            }
            Some(pointers) => format!("the length of {pointers}"),
            None => "any value".to_owned(),
        }
    }
}
