//! A function that calls others in any order, any number of times. To explore it is to explore their sequences, and
//! what is proved of its loop holds between any two calls.

use pathfold_ir::{
    Argument, Body, Call, Callee, Case, Function, FunctionId, Id, Instr, IntKind, Node, NodeId, NodeKind, Op,
    Operand, Program, Scalar, Signature, Slot, Span, Storage, Table, Terminator, Type,
};

/// The library's function that gives the index of the next callee, or their number for the end.
pub const NEXT_CALL: &str = "__pathfold_next_call";

/// Adds such a function. Each call lies at its callee's name, and the rest at `home`. The arguments are stand-ins, which
/// the machine replaces with inputs.
pub fn add_sequence(program: &mut Program, name: &str, callees: &[FunctionId], home: Span) -> FunctionId {
    let (int, void) = (program.types.intern(Type::Int(IntKind::Int)), program.types.intern(Type::Void));
    let declare = |program: &mut Program, name: &str, result| {
        let (parameters, points_to_const) = Default::default();
        let signature = Signature { result, parameters, points_to_const, variadic: false, prototyped: true };
        let ty = program.types.intern(Type::Function(signature));
        let (name, is_static, never_returns, is_undeclared) = (name.to_owned(), true, false, false);
        program.functions.push(Function {
            name,
            ty,
            span: home,
            is_static,
            never_returns,
            is_undeclared,
            body: None,
        })
    };
    let (chooser, sequence) = (declare(program, NEXT_CALL, int), declare(program, name, void));
    let call = |callee: FunctionId, to, span: Span| {
        let signature = program.signature(callee);
        let arguments =
            signature.parameters.iter().map(|&ty| Argument { value: Operand::Constant(0), ty, span });
        let (callee_ty, result_ty) = (program.functions[callee].ty, signature.result);
        let call = Call {
            callee: Callee::Direct(callee),
            callee_ty,
            arguments: arguments.collect(),
            result_ty,
            to,
            record: None,
        };
        vec![Instr { op: Op::Call(Box::new(call)), span, caret: span.start }]
    };
    let node = |kind, span, instrs, next| Node {
        kind,
        span,
        instrs,
        terminator: Terminator::Jump(NodeId::new(next)),
    };
    let (head, first_case, end) = (1, 3, 3 + 2 * callees.len());

    let (mut slots, mut nodes) = (Table::default(), Table::default());
    let choice = slots.push(Slot { name: None, ty: int, storage: Storage::Value, span: home, scope: home });
    let start = nodes.push(node(NodeKind::Start, home, Vec::new(), head));
    nodes.push(node(NodeKind::Connector, home, Vec::new(), head + 1));
    let case =
        |index| Case { low: index as u64, high: index as u64, target: NodeId::new(first_case + 2 * index) };
    let cases = (0..callees.len()).map(case).collect();
    let terminator = Terminator::Switch {
        value: Operand::Slot(choice),
        ty: Scalar::INT,
        cases,
        default: NodeId::new(end),
    };
    nodes.push(Node {
        kind: NodeKind::Decision,
        span: home,
        instrs: call(chooser, Some(choice), home),
        terminator,
    });
    for &callee in callees {
        let span = program.functions[callee].span;
        nodes.push(node(NodeKind::Branch, span, Vec::new(), nodes.len() + 1));
        nodes.push(node(NodeKind::Statement, span, call(callee, None, span), head));
    }
    nodes.push(node(NodeKind::Branch, home, Vec::new(), end + 1));
    let exit = nodes.push(Node {
        kind: NodeKind::Exit,
        span: home,
        instrs: Vec::new(),
        terminator: Terminator::Return,
    });

    let (parameters, extents, row_extents, variadic, result) = Default::default();
    let (invariants, clauses, volatile_accesses) = Default::default();
    program.functions[sequence].body = Some(Body {
        span: home,
        slots,
        parameters,
        extents,
        row_extents,
        variadic,
        result,
        frame_size: Body::EMPTY_FRAME,
        nodes,
        start,
        exit,
        invariants,
        clauses,
        volatile_accesses,
    });
    sequence
}

/// Those of a function that [`add_sequence`] has made.
pub fn sequence_callees(body: &Body) -> impl Iterator<Item = FunctionId> {
    let statements = body.nodes.values().filter(|node| node.kind == NodeKind::Statement);
    statements.flat_map(|node| &node.instrs).filter_map(|instr| match &instr.op {
        Op::Call(call) if let Callee::Direct(callee) = call.callee => Some(callee),
        _ => None,
    })
}
