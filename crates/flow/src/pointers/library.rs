//! What a function without a body does to pointers, whatever its arguments are.

use pathfold_ir::{
    Call, FunctionId, Initial, LibraryFunction, Op, Operand, Program, Returns, Role, Scalar, Type, Usage,
    library_function, plain_name,
};

#[derive(Clone, Copy, Debug)]
pub struct External {
    pub role: Role,
    pub returns: Returns,
    /// Whether the third argument is the number of bytes that the first receives.
    pub counts_bytes: bool,
    /// Whether it may survive a null pointer that it requires: with a length of 0, or as `%s`.
    pub may_touch_nothing: bool,
    pub handling: Handling,
    /// The least and the greatest number that it gives.
    pub results: Option<(i64, i64)>,
    /// As in [`LibraryFunction::arguments`].
    arguments: &'static str,
}

/// What a function does with a stream or a descriptor. A stream counts as a block, which closing frees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    None,
    OpensStream,
    /// Opens a stream that takes a descriptor over.
    Adopts,
    OpensDescriptor,
    Closes,
    /// This and the next give less than their third argument, null, or a negative number if they fail.
    Reads,
    Writes,
    /// Clears the stream's end or error.
    Resets,
    TestsEnd,
    TestsError,
}

const HANDLINGS: &[(Handling, &str)] = &[
    (Handling::OpensStream, "fopen fopen64 popen tmpfile fmemopen opendir"),
    (Handling::Adopts, "fdopen fdopendir"),
    (Handling::OpensDescriptor, "open open64 openat creat socket accept accept4 dup mkstemp"),
    (Handling::Closes, "fclose pclose closedir close"),
    (Handling::Reads, "fread fgets fgetc getc fscanf vfscanf getline getdelim"),
    (Handling::Writes, "fwrite fputs fputc putc fprintf vfprintf fflush"),
    (Handling::Resets, "fseek fseeko fsetpos rewind clearerr ungetc freopen"),
    (Handling::TestsEnd, "feof"),
    (Handling::TestsError, "ferror"),
];

/// No object is longer than the address space.
const LONGEST: i64 = 1 << 57;

const RESULTS: &[((i64, i64), &str)] = &[
    ((0, LONGEST), "strlen strnlen wcslen strspn strcspn fread fwrite"),
    ((-1, LONGEST), "read write recv send getline getdelim"),
    ((0, 0), "getcontext"),
    ((-1, 255), "getchar getc fgetc"),
    ((0, i32::MAX as i64), "rand random"),
];

/// A use of the memory behind a pointer.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub pointer: Operand,
    /// Missing if it may reach any part of the object.
    pub size: Option<u64>,
    pub writes: bool,
    /// Whether a null pointer is a fault.
    pub is_required: bool,
}

impl External {
    pub(super) fn new(program: &Program, id: FunctionId) -> Self {
        let (declared, name) = (Self::declared(program, id), plain_name(&program.functions[id].name));
        let is_listed = |names: &str| names.split(' ').any(|own| own == name) && !program.is_namesake(id);
        let handling = HANDLINGS.iter().find(|it| is_listed(it.1)).map_or(Handling::None, |it| it.0);
        let external =
            Self { handling, results: RESULTS.iter().find(|it| is_listed(it.1)).map(|it| it.0), ..declared };
        match external.handling {
            _ if external.role == Role::Opaque => external,
            Handling::OpensStream | Handling::Adopts => Self { returns: Returns::Block, ..external },
            Handling::Closes if name != "close" => Self { role: Role::Free, ..external },
            _ => external,
        }
    }

    pub fn opens_stream(self) -> bool {
        self.returns == Returns::Block && self.handling != Handling::None
    }

    /// Whether it gives a block, a stream or a descriptor, which its caller must release.
    pub fn acquires(self) -> bool {
        matches!(self.returns, Returns::Block | Returns::ZeroedBlock)
            || self.handling == Handling::OpensDescriptor
    }

    fn declared(program: &Program, id: FunctionId) -> Self {
        let (function, types) = (&program.functions[id], &program.types);
        let known = library_function(&function.name);
        if let &LibraryFunction { arguments: Some(arguments), role, returns, .. } = known {
            let takes_number = |&ty| matches!(types[ty], Type::Int(_));
            let may_touch_nothing =
                arguments.contains('%') || program.signature(id).parameters.iter().any(takes_number);
            let counts_bytes =
                matches!(role, Role::Copy | Role::Fill) && known.usage(0) == Usage::Block(&[2]);
            return Self {
                role,
                returns,
                arguments,
                counts_bytes,
                may_touch_nothing,
                handling: Handling::None,
                results: None,
            };
        }
        let is_callback = |&ty| types.element(ty).is_some_and(|it| matches!(types[it], Type::Function(_)));
        let is_tame = program.is_built_in(function.span)
            && known.role != Role::Opaque
            && !function.name.contains("free")
            && !program.signature(id).parameters.iter().any(is_callback);
        let role = match () {
            _ if function.never_returns && is_tame => Role::Leave,
            _ if is_tame || function.name.contains("nondet_") => Role::Plain,
            _ => Role::Opaque,
        };
        Self {
            role,
            returns: Returns::Anything,
            arguments: "p",
            counts_bytes: false,
            may_touch_nothing: true,
            handling: Handling::None,
            results: None,
        }
    }

    pub(super) fn stores_pointer_through(self, index: usize) -> bool {
        self.letter(index) == b'p'
    }

    fn letter(self, index: usize) -> u8 {
        self.arguments.as_bytes()[index.min(self.arguments.len() - 1)]
    }

    pub fn accesses(self, program: &Program, call: &Call) -> Vec<Access> {
        let format = self.arguments.find('%').and_then(|first| call.arguments.get(first - 1));
        let format = format.and_then(|format| literal(program, format.value));
        let is_modifier = |it: char| !it.is_ascii_alphabetic() || "hljztLq".contains(it);
        let may_hold = |conversion| {
            let ends_in = |directive: &str| directive.trim_start_matches(is_modifier).starts_with(conversion);
            format.as_ref().is_none_or(|text| text.replace("%%", "").split('%').skip(1).any(ends_in))
        };
        let pointers = call.arguments.iter().enumerate();
        let pointers = pointers.filter(|(_, it)| matches!(program.types[it.ty], Type::Pointer(_)));
        let accesses = pointers.filter_map(|(index, argument)| {
            let (writes, is_required) = match self.letter(index) {
                b'r' => (false, true),
                b'w' => (true, true),
                b'o' | b'p' => (true, false),
                b'%' => (may_hold('n'), !may_hold('p')),
                _ => return None,
            };
            Some(Access { pointer: argument.value, size: None, writes, is_required })
        });
        let record =
            call.record.map(|pointer| Access { pointer, size: None, writes: true, is_required: false });
        accesses.chain(record).collect()
    }
}

impl Access {
    /// Those of an instruction that is no call.
    pub fn of(op: &Op) -> Vec<Self> {
        let access = |pointer, size, writes| Self { pointer, size: Some(size), writes, is_required: true };
        match *op {
            Op::Load { ty, address, .. } => vec![access(address, ty.size(), false)],
            Op::Store { ty, address, .. } => vec![access(address, ty.size(), true)],
            Op::CopyBytes { target, source, size } => {
                vec![access(source, size, false), access(target, size, true)]
            }
            Op::ZeroBytes { target, size } => vec![access(target, size, true)],
            _ => Vec::new(),
        }
    }
}

/// Whether what an instruction writes may be a part of a pointer. Programs copy those as bytes and as wide integers.
pub fn may_store_pointer(op: &Op) -> bool {
    !matches!(op, Op::Store { ty: Scalar::Float(_) | Scalar::Int { bits: 16 | 32, .. }, .. })
}

/// The characters of a string literal, narrow or wide.
fn literal(program: &Program, operand: Operand) -> Option<String> {
    let Operand::Global(global) = operand else { return None };
    let global = Some(&program.globals[global]).filter(|global| global.read_only)?;
    let bytes = global.initial.iter().flatten().flat_map(|(_, initial)| match initial {
        Initial::Bytes(bytes) => &bytes[..],
        _ => &[],
    });
    Some(bytes.filter(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect())
}
