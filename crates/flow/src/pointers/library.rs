//! What a function without a body does to pointers, whatever its arguments are.

use pathfold_ir::{Call, FunctionId, Initial, Op, Operand, Program, Type};

#[derive(Clone, Copy, Debug)]
pub struct External {
    pub role: Role,
    pub returns: Returns,
    /// Whether the third argument is the number of bytes that the first receives.
    pub counts_bytes: bool,
    /// Whether it may survive a null pointer that it requires: with a length of 0, or as `%s`.
    pub may_touch_nothing: bool,
    /// A letter for each argument, the last one standing for the rest: `r` is read, `w` is written, `o` is
    /// written unless it is null, `p` may also receive a pointer, `%` is printed, and `-` is left alone.
    arguments: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Copies its second argument's bytes to its first.
    Copy,
    /// Sets bytes, perhaps to zero.
    Fill,
    Free,
    Reallocate,
    /// Returns only if its first argument is true.
    Assume,
    SetJump,
    /// Ends the program, or jumps away.
    Leave,
    /// May do anything to what it can reach, and call what it is given.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    First,
    /// Null, or a pointer into an argument or into the library's own memory.
    Anything,
    /// A pointer into the library's own memory that is never null.
    Static,
    /// Such a pointer, or null if the call fails.
    Resource,
    Block,
    ZeroedBlock,
    StackBlock,
}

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

const KNOWN: &[(&str, &str, Role, Returns)] = &[
    ("malloc aligned_alloc", "-", Role::Plain, Returns::Block),
    ("calloc", "-", Role::Plain, Returns::ZeroedBlock),
    ("strdup strndup wcsdup", "r-", Role::Plain, Returns::Block),
    ("alloca __builtin_alloca", "-", Role::Plain, Returns::StackBlock),
    ("realloc reallocarray", "-", Role::Reallocate, Returns::Block),
    ("free", "-", Role::Free, Returns::Anything),
    ("memcpy memmove wmemcpy wmemmove", "wr-", Role::Copy, Returns::First),
    ("memset wmemset bzero explicit_bzero", "w-", Role::Fill, Returns::First),
    ("strcpy strncpy strcat strncat wcscpy wcsncpy wcscat wcsncat", "wr-", Role::Plain, Returns::First),
    (
        "strlen strnlen wcslen strchr strrchr wcschr memchr atoi atol atof puts",
        "r-",
        Role::Plain,
        Returns::Anything,
    ),
    (
        "strcmp strncmp strcasecmp strncasecmp wcscmp memcmp strstr strspn strcspn strpbrk",
        "rr-",
        Role::Plain,
        Returns::Anything,
    ),
    ("fopen popen getenv opendir", "r", Role::Plain, Returns::Resource),
    ("fputs rename", "rr-", Role::Plain, Returns::Anything),
    (
        "fclose pclose fgetc getc feof ferror fseek ftell rewind fileno remove open",
        "r-",
        Role::Plain,
        Returns::Anything,
    ),
    ("fputc putc ungetc write", "-r-", Role::Plain, Returns::Anything),
    ("fflush perror", "-", Role::Plain, Returns::Anything),
    ("strtol strtoul strtoll strtoull strtod strtof", "rp-", Role::Plain, Returns::Anything),
    ("printf wprintf", "r%", Role::Plain, Returns::Anything),
    ("fprintf fwprintf", "rr%", Role::Plain, Returns::Anything),
    ("sprintf", "wr%", Role::Plain, Returns::Anything),
    ("snprintf swprintf", "o-r%", Role::Plain, Returns::Anything),
    ("vprintf", "ro", Role::Plain, Returns::Anything),
    ("vfprintf", "rro", Role::Plain, Returns::Anything),
    ("vsprintf", "wro", Role::Plain, Returns::Anything),
    ("vsnprintf", "o-ro", Role::Plain, Returns::Anything),
    ("scanf", "rw", Role::Plain, Returns::Anything),
    ("sscanf fscanf", "rrw", Role::Plain, Returns::Anything),
    ("fgets", "w-r", Role::Plain, Returns::Anything),
    ("fread", "w--r", Role::Fill, Returns::Anything),
    ("read", "-w-", Role::Fill, Returns::Anything),
    ("fwrite", "r--r", Role::Plain, Returns::Anything),
    ("time gettimeofday", "o", Role::Plain, Returns::Anything),
    ("__errno_location __ctype_b_loc strerror", "-", Role::Plain, Returns::Static),
    (
        "__VERIFIER_assume klee_assume __CPROVER_assume __pathfold_assert",
        "-",
        Role::Assume,
        Returns::Anything,
    ),
    ("setjmp _setjmp sigsetjmp __sigsetjmp", "w-", Role::SetJump, Returns::Anything),
    ("longjmp _longjmp siglongjmp exit _exit _Exit abort __assert_fail", "-", Role::Leave, Returns::Anything),
];

/// Library functions that keep a pointer for later calls, or free one.
const STATEFUL: &str = "strtok strtok_r getline getdelim setbuf setvbuf putenv sigaction getopt getopt_long \
    posix_memalign asprintf vasprintf vsscanf vfscanf vscanf munmap pthread_join pthread_exit";

impl External {
    pub(super) fn new(program: &Program, id: FunctionId) -> Self {
        let (function, types) = (&program.functions[id], &program.types);
        let is_among = |names: &str| names.split(' ').any(|name| name == function.name);
        if let Some(&(_, arguments, role, returns)) = KNOWN.iter().find(|(names, ..)| is_among(names)) {
            let takes_number = |&ty| matches!(types[ty], Type::Int(_));
            let may_touch_nothing =
                arguments.contains('%') || program.signature(id).parameters.iter().any(takes_number);
            let counts_bytes = is_among("memcpy memmove memset");
            return Self { role, returns, arguments, counts_bytes, may_touch_nothing };
        }
        let is_callback = |&ty| types.element(ty).is_some_and(|it| matches!(types[it], Type::Function(_)));
        let is_tame = program.is_built_in(function.span)
            && !is_among(STATEFUL)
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
        let may_hold = |directive| format.as_ref().is_none_or(|text| text.contains(directive));
        let pointers = call.arguments.iter().enumerate();
        let pointers = pointers.filter(|(_, it)| matches!(program.types[it.ty], Type::Pointer(_)));
        let accesses = pointers.filter_map(|(index, argument)| {
            let (writes, is_required) = match self.letter(index) {
                b'r' => (false, true),
                b'w' => (true, true),
                b'o' | b'p' => (true, false),
                b'%' => (may_hold("%n"), !may_hold("%p")),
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
