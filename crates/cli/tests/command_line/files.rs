//! Files as people really have them.

use pathfold_wire::permalink;

use crate::{FAULTY, Project};

#[test]
fn encodings_and_line_ends_change_nothing() {
    let clean = FAULTY.replace("table[x]", "/* größer */\ttable[x]");
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let marked = format!("\u{feff}{clean}");
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.trim_end().into(),
        clean.chars().map(|latin1| latin1 as u8).collect(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&clean, u16::to_le_bytes),
        marked.into_bytes(),
    ];
    let expected = Project::new(&clean).run("check a.c").exits(1).says("a.c:6:22").out;
    for bytes in variants {
        assert_eq!(Project::new(bytes).run("check a.c").exits(1).out, expected);
    }
}

#[test]
fn no_character_is_lost_or_taken_for_syntax() {
    let windows = |text: &str| Project::new(Vec::from_iter(text.chars().map(|it| it as u8))).run("check a.c");
    windows(&FAULTY.replace("    ", &"\u{a0}".repeat(4))).exits(1).says("a.c:6:9");
    windows("int main(void) {\n int n = 1;\n \u{97}n;\n return 1 / n;\n}").exits(2).says("dash");
    // The last character of the comment has the byte of a backslash.
    let text = "int main(void) {\n int d = 1; // 最小\n d = 0;\n return 1 / d;\n}";
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        Project::new(Vec::from_iter(text.encode_utf16().flat_map(unit))).run("check a.c").exits(1);
    }
}

#[test]
fn the_source_can_come_from_standard_input() {
    Project::new("").run_with_input("check -", FAULTY).exits(1).says("stdin.c:6");
}

#[test]
fn binary_data_is_refused() {
    let bytes: Vec<u8> = (0..=255).cycle().step_by(7).take(4096).collect();
    let ran = Project::new(bytes).run("check a.c").exits(2);
    assert!(!ran.err.contains(|it: char| it.is_control() && it != '\n'), "{:?}", ran.err);
}

fn two_files_and_headers() -> Project {
    Project::new("")
        .with(
            "app/src/main.c",
            "#include <size.h>\n#include \"share.h\"\nint main(void) { return share(SIZE - N); }",
        )
        .with("app/src/share.h", "int share(int);")
        .with("app/src/share.c", "#include \"share.h\"\nint share(int n) { return 10 / n; }")
        .with("app/include/size.h", "#define SIZE 3")
}

#[test]
fn files_are_linked_with_includes_and_defines() {
    let project = two_files_and_headers();
    project.run("check app/src/main.c app/src/share.c -Iapp/include -DN=2").exits(0);
    project
        .run("check -I app/include -D N=3 app/src/main.c app/src/share.c")
        .exits(1)
        .says("app/src/share.c:2");
    project.run("check app/src/main.c app/src/share.c -DN").exits(2).says("size.h");
}

#[test]
fn a_link_holds_the_included_files_but_not_the_path_to_them() {
    let ran = two_files_and_headers().run("link app/src/main.c app/src/share.c -Iapp/include -DN=3").exits(0);
    let (request, _) = permalink::decode(&ran.out).unwrap();
    let names: Vec<_> = request.files.iter().map(|file| file.name.as_str()).collect();
    assert_eq!(names, ["src/main.c", "src/share.c", "include/size.h", "src/share.h"]);
    assert_eq!(pathfold::check(&request).unwrap().findings[0].place.file, "src/share.c");
}
