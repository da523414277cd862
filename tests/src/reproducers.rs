//! The system's compiler builds each finding's reproducer, which then fails at the finding's line.

use pathfold::{File, Finding, Kind, Options, Program, Request};

use crate::compiler::build_and_run;
use crate::{compile, finish, fixtures, options, start};

#[test]
fn of_the_fixtures() {
    fixtures::for_each(|fixture| {
        let is_faulty = !fixture.marks().is_empty() || fixture.source.contains("// want: faulty");
        if !is_faulty || fixture.source.contains("// sanitizers: blind") {
            return Vec::new();
        }
        let program = compile(&fixture.source, &fixture.options).expect("a fixture compiles");
        unreproduced(&program, &fixture.analyse(fixture.options.merge).findings)
    });
}

#[test]
fn of_every_kind_of_input() {
    let sources = [
        "int sum(const int *a, int n) { return a[n]; }",
        "int last(const char *s) { return s[0] == 'x' ? s[2] : 0; }",
        "struct node { unsigned tag : 3; const char *name; struct node *next; };
         int second(struct node *list) { return list->next && list->next->tag == 5 ? 1 / (*list->name - 'q') : 0; }",
        "struct point { short x; long y; }; static int slope(struct point p) { return p.x == -3 && p.y / (p.y >> 62); }",
        "int main(int argc, char **argv) { return argc > 2 ? 1 / (argv[2][0] - 'k') : 0; }",
        "extern int limit; long sensor(void); int main(void) { return limit == 4 ? 1 / (sensor() + 9) : 0; }",
        "#include <klee/klee.h>
         int main(void) { struct { short a[2]; int b; } s; klee_make_symbolic(&s, sizeof s, \"*/ s\\n\");
                          klee_assert(s.a[1] != -2 || s.b != 70000 || klee_range(3, 9, \"r\") != 8); }",
        "int main(void) { __CPROVER_assert(nondet_ulong() != -2ul || nondet_float() != 0.1f, \"differs\"); }",
        "#include <stdlib.h>\n#include <time.h>
         int main(void) { time_t now; time(&now); return now == 77 ? 1 / (rand() - 12345) : 0; }",
        "#include <stdlib.h>\nint main(void) { char *home = getenv(\"HOME\"); return home ? 1 / (*home - '/') : 0; }",
        "#include <stdio.h>\nint main(void) { int n; return getchar() == 0 && scanf(\"%d\", &n) == 1 ? 1 / (n + 42) : 0; }",
    ];
    for source in sources {
        let options = Options::default();
        let program = compile(source, &options).unwrap_or_else(|errors| panic!("{source}\n{errors:?}"));
        assert_eq!(problems(&program, &options), [""; 0], "{source}");
    }
}

#[test]
fn of_a_failed_allocation() {
    let options = options("--malloc-may-fail");
    let source =
        "#include <stdlib.h>\nint *a, *b;\nint main(void) { if ((a = malloc(4))) *(b = calloc(1, 4)) = 1; }";
    assert_eq!(problems(&compile(source, &options).unwrap(), &options), [""; 0]);
}

#[test]
fn of_several_files_with_headers_and_defines() {
    let files = [
        (
            "src/main.c",
            "#include \"../share.h\"\nint main(void) { struct share it = {N}; return divide(it); }",
        ),
        (
            "src/share.c",
            "#if 0\n#include <share.h>\n#endif\n/*\n#include <share.h>\n*/\n#include <share.h> /* a\nb */\n\
                         #ifdef NEVER\n#include <share.h>\n#endif\nint divide(struct share it) { return 1 / it.parts; }",
        ),
        (
            "share.h",
            "#pragma once\r\nstruct share { int parts; }; /* how many */\r\nint divide(struct share);",
        ),
    ];
    let options = options("-DN=0 --include-dirs .");
    let request =
        Request::new(files.iter().map(|(name, text)| File::new(*name, *text)).collect(), options.clone());
    assert_eq!(problems(&Program::compile(&request).unwrap(), &options), [""; 0]);
}

fn problems(program: &Program, options: &Options) -> Vec<String> {
    unreproduced(
        program,
        &finish(start(program, options).expect("the program has an entry function")).findings,
    )
}

fn unreproduced(program: &Program, findings: &[Finding]) -> Vec<String> {
    if findings.is_empty() {
        return vec!["there is no finding to reproduce".to_owned()];
    }
    // Only Clang has a sanitizer for uninitialised reads, and its runtime is seldom installed.
    let visible = findings.iter().filter(|finding| finding.kind != Kind::UninitializedRead);
    visible.filter_map(|finding| reproduce(program, finding).err()).collect()
}

/// Builds it with the flags that its own first comment gives.
fn reproduce(program: &Program, finding: &Finding) -> Result<(), String> {
    let (source, place) = (program.reproducer(finding), &finding.place);
    let command = source
        .lines()
        .find_map(|line| line.strip_prefix("//     cc "))
        .expect("a reproducer says how to build it");
    let flags = command.replace("reproducer.c", "").replace("&& ./a.out", "");
    let line = format!("{}:{}", place.file, place.line);
    let names_line = |messages: &str| {
        messages.split(&line).skip(1).any(|after| !after.starts_with(|it: char| it.is_ascii_digit()))
    };
    // The fault of a returned pointer is at the function's end, and the compiler names the `return`.
    let is_at_return = finding.message.contains("a pointer to") && finding.message.contains(", which ");
    let is_expected_error = |error: &str| error.contains("[-Werror=") && (names_line(error) || is_at_return);
    let output = match build_and_run(&source, &flags) {
        Ok(output) => output,
        Err(errors) if errors.lines().any(is_expected_error) => return Ok(()),
        Err(errors) => return Err(format!("{}: does not build: {errors}", place.line)),
    };
    let messages = String::from_utf8_lossy(&output.stderr);
    if source.contains("// No sanitizer of gcc sees this fault") {
        return Ok(());
    }
    // After a call through null there is no frame left to name a line, and a stack fills when its frame is made.
    let is_elsewhere = match finding.kind {
        Kind::NullDereference => messages.contains("pc points to the zero page"),
        Kind::StackOverflow => messages.contains("AddressSanitizer: stack-overflow"),
        Kind::UseAfterScope | Kind::UseAfterFree => is_at_return && messages.contains("use-after-"),
        _ => false,
    };
    if output.status.success() || !(names_line(&messages) || is_elsewhere) {
        let start: Vec<_> = messages.lines().take(6).collect();
        return Err(format!(
            "{}: {} is not reproduced ({}): {}",
            place.line,
            finding.kind,
            output.status,
            start.join("\n    ")
        ));
    }
    Ok(())
}
