//! Makes a generated program smaller. Each of its statements has a line, and each brace of a block ends one.

pub(crate) fn shrink(source: &str, mut still_fails: impl FnMut(&str) -> bool) -> String {
    let mut lines: Vec<&str> = source.lines().collect();
    loop {
        let length = lines.len();
        for at in (0..length).rev() {
            if let Some(smaller) = without(&lines, at).into_iter().find(|it| still_fails(&it.join("\n"))) {
                lines = smaller;
            }
        }
        if lines.len() == length {
            return lines.join("\n");
        }
    }
}

/// The program without this line; or, if it opens a block, without the block, and with only its contents.
fn without<'a>(lines: &[&'a str], at: usize) -> Vec<Vec<&'a str>> {
    let (before, rest) = lines.split_at(at);
    let mut depth = 0;
    let end = rest.iter().position(|line| {
        depth += line.matches('{').count() as i32 - line.matches('}').count() as i32;
        depth <= 0
    });
    match end {
        // The macros and the headers stay.
        _ if rest[0].starts_with('#') => Vec::new(),
        None => Vec::new(),
        Some(0) => vec![[before, &rest[1..]].concat()],
        Some(end) => {
            vec![[before, &rest[end + 1..]].concat(), [before, &rest[1..end], &rest[end + 1..]].concat()]
        }
    }
}
