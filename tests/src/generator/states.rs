//! The hidden states that a program can have.
//!
//! In the texts `@` stands for a small number that depends on the program's state. The number beside a text is
//! the bits of input that it takes.

use super::hidden::Hidden;

const NOTHING: Hidden = Hidden {
    header: None,
    globals: "",
    parameter: None,
    has_large_objects: false,
    beginnings: &[],
    changes: &[],
    views: &[],
};

const PUSHBACK: Hidden = Hidden {
    globals: "char two[3];",
    beginnings: &["", "PEEK;", "if (PEEK == EOF) return 0;"],
    changes: &[
        (1, "CHAR;"),
        (1, "CHAR;"),
        (1, "PEEK;"),
        (1, "{ CHAR; ungetc('a' + (@ & 1), stdin); }"),
        (0, "clearerr(stdin);"),
        (3, "(ASK, ASK, fgets(two, 3, stdin));"),
    ],
    views: &[(1, "(CHAR == 'a')"), (1, "(CHAR == EOF)"), (1, "(PEEK == '1')"), (0, "(feof(stdin) != 0)")],
    ..NOTHING
};

const SCANF: Hidden = Hidden {
    globals: "short number; char word[3];",
    beginnings: &["", "PEEK;", r#"SCAN("%hd", &number);"#],
    changes: &[
        (2, r#"SCAN("%hd", &number);"#),
        (2, r#"SCAN(" %c", word);"#),
        (2, r#"SCAN("%1[a]", word);"#),
        (3, r#"(ASK, SCAN("%2s", word));"#),
        (1, r#"SCAN("a");"#),
        (1, r#"SCAN(" ");"#),
        (1, "CHAR;"),
    ],
    views: &[
        (0, "(number & 1)"),
        (0, "(word[0] == 'a')"),
        (1, "(feof(stdin) != 0)"),
        (2, r"(CHAR == '\n')"),
        (2, "(CHAR == '1')"),
        (2, r#"(SCAN("%hd", &number) + 1)"#),
    ],
    ..NOTHING
};

const WRITTEN_FILE: Hidden = Hidden {
    globals: "FILE *file;",
    beginnings: &[
        r#"file = fopen("log", "w+"); if (!file) return 0; fputs("ab", file); rewind(file);"#,
        r#"file = tmpfile(); if (!file) return 0;"#,
    ],
    changes: &[
        (0, "{ fseek(file, 0, SEEK_CUR); fputc('a' + (@ & 1), file); fflush(file); }"),
        (0, r#"{ fseek(file, 0, SEEK_END); fprintf(file, "%c", 'a'); rewind(file); }"#),
        (0, "rewind(file);"),
        (0, "fseek(file, @ & 1, SEEK_SET);"),
        (0, "fgetc(file);"),
        (0, "ungetc(fgetc(file), file);"),
        (1, r#"{ fclose(file); file = fopen("log", "r+"); if (!file) exit(0); }"#),
        (1, r#"{ fclose(file); file = fopen("log", "a+"); if (!file) exit(0); rewind(file); }"#),
        (1, r#"{ fclose(file); file = fopen("log", "w+"); if (!file) exit(0); }"#),
        (1, r#"remove("log");"#),
    ],
    views: &[(0, "(int)ftell(file)"), (0, "(fgetc(file) == 'a')"), (0, "(feof(file) != 0)")],
    ..NOTHING
};

const INPUT_FILE: Hidden = Hidden {
    globals: "FILE *data;",
    beginnings: &[
        r#"data = fopen("data", "r"); if (!data) return 0; ungetc(fgetc(data), data);"#,
        r#"data = fopen("data", "r"); if (!data) return 0;"#,
    ],
    changes: &[(1, "fgetc(data);"), (1, "ungetc(fgetc(data), data);"), (0, "clearerr(data);")],
    views: &[(1, "(fgetc(data) == 'a')"), (1, "(fgetc(data) == EOF)"), (0, "(feof(data) != 0)")],
    ..NOTHING
};

const FILE_PARAMETER: Hidden = Hidden {
    globals: "FILE *source;",
    parameter: Some("FILE *stream"),
    beginnings: &["source = stream; ungetc(fgetc(source), source);", "source = stream;"],
    changes: &[(1, "fgetc(source);"), (1, "ungetc(fgetc(source), source);"), (0, "clearerr(source);")],
    views: &[(1, "(fgetc(source) == 'a')"), (1, "(fgetc(source) == EOF)"), (0, "(feof(source) != 0)")],
    ..NOTHING
};

const DESCRIPTORS: Hidden = Hidden {
    globals: "int open(const char *, int, ...), close(int), handle; long read(int, void *, size_t); char got[2];",
    beginnings: &[r#"handle = open("feed", 0);"#],
    changes: &[(0, "close(handle);"), (2, "read(handle, got, 1);"), (2, r#"handle = open("feed", 0);"#)],
    views: &[(0, "(handle & 3)"), (0, "(got[0] == 'a')"), (2, "((int)read(handle, got, 2) + 1)")],
    ..NOTHING
};

const ERRNO: Hidden = Hidden {
    header: Some("errno.h"),
    globals: "double sqrt(double);",
    changes: &[
        (0, "errno = @ & 1;"),
        (0, "errno = 0;"),
        (0, r#"strtol(@ & 1 ? "99999999999999999999" : "1", NULL, 10);"#),
        (0, "sqrt(-1.0);"),
        (1, r#"remove("missing");"#),
    ],
    views: &[(0, "(errno & 3)"), (0, "(errno == ERANGE)")],
    ..NOTHING
};

const TOKENS: Hidden = Hidden {
    globals: r#"char words[] = "a,b,,c"; static int token(void) { char *t = strtok(NULL, ","); return t ? *t - 'a' : 3; }"#,
    beginnings: &[r#"strtok(words, ",");"#],
    changes: &[
        (0, "token();"),
        (0, r#"strtok(NULL, "b");"#),
        (0, r#"strtok(words + 2 * (@ & 1), ",");"#),
        (0, "words[4] = @ & 1 ? 'b' : ',';"),
    ],
    views: &[(0, "token()"), (0, "token()"), (0, "(words[3] == 0)")],
    ..NOTHING
};

const RANDOM: Hidden = Hidden {
    globals: "int roll;",
    beginnings: &["", "srand(1); roll = rand() & 1;", "srand(SMALL); roll = rand() & 1;"],
    changes: &[(0, "srand(1);"), (0, "srand(2);"), (0, "srand(@ & 1);"), (2, "roll = rand() & 1;")],
    views: &[(2, "(rand() & 1)"), (2, "((rand() & 1) == roll)")],
    ..NOTHING
};

const TESTED_ALLOCATIONS: Hidden = Hidden {
    globals: "int *spare; static int fits(void) { void *b = malloc(1); if (!b) return 0; free(b); return 1; }",
    changes: &[
        (1, "{ free(spare); spare = malloc(sizeof(int)); if (spare) *spare = @; }"),
        (1, "{ int *more = realloc(spare, 2 * sizeof(int)); if (more) { spare = more; *more = 1; } }"),
        (1, "fits();"),
        (0, "{ free(spare); spare = NULL; }"),
    ],
    views: &[(1, "fits()"), (1, "fits()"), (0, "(spare ? *spare : 2)")],
    ..NOTHING
};

const ENVIRONMENT: Hidden = Hidden {
    beginnings: &["", r#"unsetenv("A");"#],
    changes: &[(0, r#"setenv("A", "1", 1);"#), (0, r#"unsetenv("A");"#), (1, r#"getenv("A");"#)],
    views: &[(1, r#"(getenv("A") != NULL)"#)],
    ..NOTHING
};

const CHAIN: Hidden = Hidden {
    globals: "struct link { _Bool flag; struct link *next; } *chain;",
    parameter: Some("struct link *head"),
    beginnings: &["chain = head;", "chain = head->next; if (!chain) return 0;"],
    changes: &[
        (1, "if (chain) chain = chain->next;"),
        (1, "v0 = chain && !chain->next;"),
        (1, "v0 = chain && chain->next && chain->next->flag;"),
        (0, "if (chain) chain->flag = @ & 1;"),
        (1, "if (chain && chain->next) chain->next = chain->next->next;"),
        (2, "for (struct link *l = chain; l; l = l->next) l->flag = !l->flag;"),
    ],
    views: &[(0, "(chain ? chain->flag : 2)"), (1, "(chain && !chain->next)"), (1, "(chain->next == NULL)")],
    ..NOTHING
};

const STRING_PARAMETER: Hidden = Hidden {
    globals: "char *cursor;",
    parameter: Some("char *string"),
    beginnings: &["cursor = string;"],
    changes: &[(1, "if (*cursor) cursor++;"), (1, "if (*cursor) *cursor = 'a';"), (0, "v0 = !cursor;")],
    views: &[(1, "(*cursor == 'a')"), (1, "(int)strlen(cursor)"), (0, "(cursor == NULL)")],
    ..NOTHING
};

const COUNTED_PARAMETER: Hidden = Hidden {
    globals: "_Bool *marks; int marked;",
    parameter: Some("_Bool *flags, int count"),
    beginnings: &["for (int i = 0; i < count; i++) marked += flags[i]; if (count > 0) marks = flags;"],
    changes: &[(0, "if (marks) marks[0] = @ & 1;"), (0, "marked--;")],
    views: &[(0, "(marks ? marks[0] : 2)"), (0, "(marked & 3)")],
    ..NOTHING
};

/// Whether a block leaks depends on what holds it when the run ends.
const KEEPERS: Hidden = Hidden {
    globals: "void *held, **via, keep(void *), **lend(void); static void *get(void) { return malloc(1); }",
    changes: &[
        (0, "held = get();"),
        (0, "held = NULL;"),
        (1, "{ void *block = get(); if (BIT) keep(block); }"),
        (1, "{ void *block = malloc(1), **slot = lend(); *slot = NULL; if (BIT) *slot = block; }"),
        (1, "{ void *block = held; held = NULL; if (BIT) block = NULL; exit(0); }"),
        (1, "{ void *block = NULL; if (BIT) via = &block; block = get(); exit(0); }"),
    ],
    views: &[(0, "(held != NULL)")],
    ..NOTHING
};

const RESULT_PARAMETER: Hidden = Hidden {
    globals: "int **result;",
    parameter: Some("int **out"),
    beginnings: &["result = out;"],
    changes: &[
        (0, "*result = &v0;"),
        (0, "*result = NULL;"),
        (0, "*result = malloc(1);"),
        (0, "{ int gone = 0; *result = &gone; }"),
    ],
    views: &[(0, "v0")],
    ..NOTHING
};

const BODILESS: Hidden = Hidden {
    globals: "_Bool bits[2], *found; void fill(_Bool *); _Bool peek(const _Bool *), *find(void);",
    changes: &[(2, "fill(bits);"), (0, "bits[1] = @ & 1;"), (1, "found = find();"), (1, "v0 = !found;")],
    views: &[(0, "bits[1]"), (1, "peek(bits)"), (1, "(found == NULL)")],
    ..NOTHING
};

const ADDRESSES: Hidden = Hidden {
    globals: "int cells[2] = {1, 2}, cell = 3; unsigned long address;",
    beginnings: &["address = (unsigned long)cells;"],
    changes: &[
        (0, "address = (unsigned long)&cell;"),
        (0, "address = (unsigned long)&v0;"),
        (0, "address = (unsigned long)(cells + (@ & 1));"),
        (0, "*(int *)address = @ & 3;"),
        (0, "{ int gone = 1; address = (unsigned long)&gone; }"),
    ],
    views: &[(0, "(*(int *)address & 3)"), (0, "(address == (unsigned long)&cell)")],
    ..NOTHING
};

/// Two of its large arrays fit on the stack, and three do not.
const STACK: Hidden = Hidden {
    has_large_objects: true,
    globals: "int level; static int dive(int n) { char room[3 << 20]; room[0] = 1; return n ? dive(n - 1) : room[0]; }",
    changes: &[
        (0, "level = @ & 1;"),
        (0, "__builtin_alloca(3 << 20);"),
        (0, "{ char room[1 + (level << 22)]; room[0] = 0; level = dive(1) - level; }"),
    ],
    views: &[(0, "dive(level)"), (0, "dive(1)")],
    ..NOTHING
};

const FLOATS: Hidden = Hidden {
    globals: "double real = 0.5; float reals[2]; long double wide;",
    changes: &[
        (0, "real += 1;"),
        (0, "real = -real;"),
        (0, "real = @ & 1 ? 1e10 : 1.5;"),
        (0, "reals[1] = 2.5f;"),
        (0, "reals[0] = reals[1];"),
        (0, "real = reals[0];"),
        (0, "wide += 1;"),
    ],
    views: &[(0, "((int)real & 3)"), (0, "(real > 1)"), (0, "(reals[0] < reals[1])"), (0, "(wide > 0)")],
    ..NOTHING
};

const UNION: Hidden = Hidden {
    globals: "union { int whole; unsigned char bytes[8]; short halves[4]; float real; int *pointer; } mixed;",
    changes: &[
        (0, "mixed.whole = @ & 3;"),
        (0, "mixed.whole = 0x10002;"),
        (0, "mixed.bytes[2 * (@ & 1)] = 1;"),
        (0, "mixed.halves[1] = 0;"),
        (0, "mixed.real = 1.0f;"),
        (0, "mixed.pointer = NULL;"),
        (0, "{ mixed.pointer = &v0; *mixed.pointer = 1; }"),
    ],
    views: &[(0, "(mixed.whole & 3)"), (0, "(mixed.halves[1] != 0)"), (0, "(mixed.pointer == &v0)")],
    ..NOTHING
};

/// The entry function sets the buffer.
pub(super) const LONG_JUMPS: Hidden = Hidden {
    header: Some("setjmp.h"),
    globals: "jmp_buf back; int jumped; static void jump(int with) { if (!jumped++) longjmp(back, with); }",
    changes: &[(0, "jump(1);"), (0, "jump(@ & 3);"), (0, "if (!jumped++) longjmp(back, 2);")],
    views: &[(0, "jumped")],
    ..NOTHING
};

/// The generator writes `last`.
pub(super) const EXIT_HANDLERS: Hidden = Hidden {
    globals: "int ending; static void last(void); static void step(void) { v0++; }",
    beginnings: &["atexit(last);"],
    changes: &[(0, "if (!ending) atexit(step);"), (0, "if (!ending) exit(0);")],
    views: &[(0, "ending")],
    ..NOTHING
};

/// Undefined behaviour of the kinds that nothing else in a program is likely to have.
const MISUSE: Hidden = Hidden {
    has_large_objects: true,
    globals: "char letters[4]; int mode; static int twice(int x) { return 2 * x; }",
    beginnings: &["", "mode = 1;", "mode = BIT;"],
    changes: &[
        (0, "mode = @;"),
        (0, "memcpy(letters + 1 + (mode & 1), letters, 2);"),
        (0, "v0 = letters + 4 + (mode & 1) != NULL;"),
        (0, r#"printf(mode & 1 ? "%f" : "%d", 1);"#),
        (0, "if (mode & 1) ((int (*)(void))twice)();"),
        (0, "if (mode & 1) v0 = v0++;"),
        (0, "{ char room[mode & 1 ? 1 << 24 : 1]; room[0] = 0; }"),
        (0, "v0 = (int)(mode & 1 ? 1e10 : 1.0);"),
        (0, r#"if (mode & 1) *(char *)"a" = 0;"#),
    ],
    views: &[(0, "(mode & 3)")],
    ..NOTHING
};

pub(super) static ALL: [Hidden; 24] = [
    PUSHBACK,
    SCANF,
    WRITTEN_FILE,
    INPUT_FILE,
    FILE_PARAMETER,
    DESCRIPTORS,
    ERRNO,
    TOKENS,
    RANDOM,
    TESTED_ALLOCATIONS,
    ENVIRONMENT,
    CHAIN,
    STRING_PARAMETER,
    COUNTED_PARAMETER,
    KEEPERS,
    RESULT_PARAMETER,
    BODILESS,
    ADDRESSES,
    STACK,
    FLOATS,
    UNION,
    LONG_JUMPS,
    EXIT_HANDLERS,
    MISUSE,
];
