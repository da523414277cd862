//! A conservative reporter: every dereference that a null or a freed pointer flows to, whatever the conditions.

use std::collections::BTreeMap;

use pathfold_exec::place;
use pathfold_flow::{
    Definition, Edge, Facts, Handling, Object, Point, Reach, Tracked, Variable, VisitId, dangling_after,
};
use pathfold_ir::{Op, Operand, Returns, Scalar, Span, Type};
use pathfold_wire::{Alarm, Kind, Remark};

use crate::graph::Drawing;
use crate::search::Target;
use crate::{Case, Fault};

/// Where a bad pointer comes from.
struct Source {
    definition: Definition,
    span: Span,
    what: String,
    /// The call that passes it as an argument.
    call: Option<Point>,
    /// How the pointer got to the definition before it was freed, and where that is.
    history: Vec<(Definition, Option<Point>)>,
    free: Option<Point>,
}

/// One report for each kind and line, with the nearest source. Also gives whether every flow was followed.
pub fn report(facts: &Facts) -> (Vec<Case>, bool) {
    let mut cases = BTreeMap::new();
    let mut is_complete = true;
    let kinds = [
        (Kind::NullDereference, Tracked::Null, null_sources(facts)),
        (Kind::UseAfterFree, Tracked::Pointer, freed_sources(facts)),
    ];
    for (kind, tracked, sources) in kinds {
        let reach = Reach::new(facts, tracked, sources.iter().map(|source| (source.definition, source.call)));
        is_complete &= reach.is_complete();
        for &(sink, visit) in
            reach.sinks.iter().filter(|it| !facts.program.is_built_in(it.0.span(&facts.program)))
        {
            let span = sink.span(&facts.program);
            let caret = sink.get(&facts.program).map_or(span.start, |instr| instr.caret);
            let line = facts.program.sources[span.file].position(caret).0;
            let case = cases.entry((span.file, line, kind));
            let case = case.or_insert_with(|| self::case(facts, kind, &reach, &sources, visit, sink));
            if let Some(target) = case.target.as_mut().ok().filter(|it| !it.sinks.contains(&sink)) {
                target.sinks.push(sink);
            }
        }
    }
    (cases.into_values().collect(), is_complete)
}

fn case(facts: &Facts, kind: Kind, reach: &Reach, sources: &[Source], visit: VisitId, sink: Point) -> Case {
    let (program, files) = (&*facts.program, &facts.program.sources);
    let edges = || std::iter::successors(Some(visit), |&id| reach.before(id)).map(|id| reach.edge(id));
    let Some(Edge::Source(number)) = edges().last() else { unreachable!("every visit comes from a source") };
    let (source, history) = (&sources[number], reach.history(visit));
    let mut drawing = Drawing::new(facts, &source.what, source.span);
    drawing.follow(&source.history);
    if let Some(free) = source.free {
        drawing.free(free);
    }
    drawing.follow(&history[usize::from(source.free.is_some())..]);
    let (graph, steps) = drawing.finish(sink);

    let span = sink.span(program);
    let mut alarm = Alarm::default();
    alarm.kind = kind.name().to_owned();
    alarm.place = place(files, Span { start: sink.get(program).map_or(span.start, |it| it.caret), ..span });
    let fault = if kind == Kind::NullDereference { "go through a null pointer" } else { "use a freed block" };
    alarm.message = format!("`{}` may {fault}", files.excerpt(span));
    alarm.steps = steps.into_iter().filter(|it: &Remark| !it.place.file.starts_with('<')).collect();

    let caller = source
        .call
        .map(|call| call.function)
        .filter(|_| !edges().any(|edge| matches!(edge, Edge::Return(..))));
    let mut through: Vec<_> = source.history.iter().chain(&history).map(|it| it.0.from.function).collect();
    through.extend(source.free.map(|free| free.function));
    let (target, chain) = (
        Target {
            sinks: vec![sink],
            through,
            source: source.definition.point(),
            ..Target::new(Fault::of(kind))
        },
        caller.into_iter().chain(reach.stack(visit)).collect(),
    );
    Case { chain, ..Case::new(alarm, graph, Ok(target)) }
}

fn own_instructions(facts: &Facts) -> impl Iterator<Item = (Point, &Op)> {
    let program = &*facts.program;
    let own = program.functions.iter().filter(|(_, it)| !program.is_built_in(it.span));
    own.flat_map(|(function, _)| Point::all(program, function))
}

fn null_sources(facts: &Facts) -> Vec<Source> {
    const NULL: Operand = Operand::Constant(0);
    let program = &*facts.program;
    let is_pointer = |ty| matches!(program.types[ty], Type::Pointer(_));
    let source = |definition: Definition, span, what: &str, call: Option<Point>| Source {
        definition,
        span,
        what: what.to_owned(),
        call,
        history: Vec::new(),
        free: None,
    };
    let mut sources = Vec::new();
    for (point, op) in own_instructions(facts) {
        let span = point.span(program);
        let made = |variable, what| source(Definition::after(point, variable), span, what, None);
        let in_memory = |address, size| {
            let stored = move |it| {
                Definition::after(point, Variable::Cell(it)).typed(facts.type_at(point.function, address))
            };
            facts.stored(point.function, address, size).map(move |it| source(stored(it), span, "NULL", None))
        };
        let holds_pointer = |slot| {
            program.functions[point.function].body.as_ref().is_some_and(|it| is_pointer(it.slots[slot].ty))
        };
        match *op {
            Op::Copy { to, from: NULL } | Op::Convert { to, operand: NULL, .. } if holds_pointer(to) => {
                sources.push(made(Variable::Slot(to), "NULL"))
            }
            Op::Store { address, ty: Scalar::Pointer, value: NULL, .. } => {
                sources.extend(in_memory(address, 8))
            }
            Op::ZeroBytes { target, size } => sources.extend(in_memory(target, size)),
            Op::Call(ref call) => {
                if facts.malloc_may_fail
                    && facts.externals_at(point).any(|it| {
                        matches!(it.returns, Returns::Block | Returns::ZeroedBlock) && !it.opens_stream()
                    })
                {
                    sources.extend(call.to.map(|to| made(Variable::Slot(to), "a failed allocation")));
                }
                for &callee in facts.callees(point) {
                    let parameters = program.functions[callee].body.iter().flat_map(|body| &body.parameters);
                    for (&slot, argument) in parameters
                        .zip(&call.arguments)
                        .filter(|(_, it)| it.value == NULL && is_pointer(it.ty))
                    {
                        let definition = Definition::on_entry(facts, callee, Variable::Slot(slot));
                        sources.push(source(definition, argument.span, "NULL", Some(point)));
                    }
                }
            }
            _ => {}
        }
    }
    let starts_null = |it: &pathfold_ir::Global| {
        is_pointer(it.ty)
            && it.initial.iter().flatten().all(|it| matches!(it.1, pathfold_ir::Initial::Bytes(_)))
    };
    for (id, global) in program.globals.iter().filter(|(_, it)| it.initial.is_some() && starts_null(it)) {
        let cells = facts.cells(facts.address(Object::Global(id))).iter();
        let definitions = cells.filter_map(|&cell| {
            Some(Definition::on_entry(facts, program.definition("main")?, Variable::Cell(cell)))
        });
        sources.extend(definitions.map(|definition| source(definition, global.span, "NULL", None)));
    }
    sources
}

fn freed_sources(facts: &Facts) -> Vec<Source> {
    // A closed stream is left out: `stdin` and its kin are one cell, which would seem closed for all.
    let frees_block = |point| facts.externals_at(point).all(|it| it.handling != Handling::Closes);
    let frees =
        own_instructions(facts).filter(|&(point, _)| facts.freed_at(point).is_some() && frees_block(point));
    let sources = dangling_after(facts, frees.map(|it| it.0)).into_iter().map(|dangling| {
        let first = dangling.history[0].0;
        let span = first
            .point()
            .map_or(facts.program.functions[first.from.function].span, |it| it.span(&facts.program));
        let (definition, what) = (dangling.holder, "the block".to_owned());
        Source { definition, span, what, call: None, history: dangling.history, free: definition.point() }
    });
    sources.collect()
}
