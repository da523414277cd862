//! Files from the user's disk: which join the open program, and which are a new one.

use pathfold_wire::{File, Options, Request, permalink};

use super::reports::is_sarif;
use super::{App, opening_example};

/// Of a file that holds a link.
pub(super) const LINK_SUFFIX: &str = ".pathfold";

impl App {
    pub fn add_files(&mut self, files: Vec<File>) {
        let (links, files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| it.name.ends_with(LINK_SUFFIX));
        for link in links {
            match permalink::decode(&link.text) {
                Ok((request, view)) => self.open(request, view),
                Err(error) => self.refuse(format!("{}: {error}", link.name)),
            }
        }
        let (sarif, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_sarif);
        let all: Vec<_> =
            files.iter().chain(&self.document.request.files).flat_map(includes).map(base_name).collect();
        let is_source = |file: &&File| is_named_as_c(&file.name) || all.contains(&&*file.name);
        let (sources, others): (Vec<_>, Vec<_>) = files.iter().partition(is_source);
        let others = others.iter().map(|file| &*file.name).collect::<Vec<_>>().join(", ");
        let as_source = |file: &File| {
            let mut file = file.clone();
            file.included = !file.is_header() && !is_named_as_c(&file.name);
            file
        };
        let sources: Vec<_> = sources.into_iter().map(as_source).collect();
        if !sources.is_empty() {
            self.add_sources(sources);
        }
        if !sarif.is_empty() {
            self.add_reports(sarif);
        }
        if !others.is_empty() {
            self.refuse(format!("Left out, since only files named .c or .h are taken for C: {others}."));
        }
    }

    /// Analyzers write a file for each source, so these add up, unless the earlier ones are of an earlier text.
    fn add_reports(&mut self, new: Vec<File>) {
        let is_sound = self.reports.analysed.is_empty() && !matches!(self.reports.listing, Some(Err(_)));
        let mut sarif = self.reports.sarif.clone();
        sarif.retain(|old| is_sound && new.iter().all(|new| new.name != old.name));
        sarif.extend(new);
        self.open_reports(self.document.request.clone(), sarif);
    }

    /// They join the open program, unless it has another `main` than theirs or is only the opening example.
    fn add_sources(&mut self, new: Vec<File>) {
        for old in &self.document.request.files {
            if new.iter().any(|new| new.name == base_name(&old.name)) {
                self.reports.note_edit(&old.name, &old.text);
            }
        }
        let (mut request, mut view) = (self.document.request.clone(), self.view_of_reports());
        let is_example = request.files == opening_example().files && request.pairing.is_none();
        request.files.retain(|old| new.iter().all(|new| new.name != base_name(&old.name)));
        let has_two_mains = new.iter().any(defines_main) && request.files.iter().any(defines_main);
        if request.pairing.is_some() {
            // They are another attempt at the same thing.
            request.files.retain(|old| old.is_header() || new.iter().all(File::is_header));
        } else if is_example || has_two_mains || request.files.is_empty() {
            let headers: Vec<_> = new.iter().flat_map(includes).map(stem).collect();
            request.files.retain(|old| headers.contains(&stem(&old.name)) && !defines_main(old));
            (request.options.entry, request.options.merge) = (None, Options::default().merge);
            // Reports that were dropped ahead of their sources stay.
            let names = |sarif: &File, files: &[File]| {
                files.iter().any(|it| sarif.text.contains(base_name(&it.name)))
            };
            view.sarif.retain(|sarif| names(sarif, &new) && !names(sarif, &self.document.request.files));
            view.analysed.clear();
        }
        view.file = request.files.len() as u32;
        request.files.extend(new);
        place_headers(&mut request);
        self.open(request, view);
        self.save_draft();
    }
}

/// A dropped file has no folder, so a header takes the one by which it is included.
fn place_headers(request: &mut Request) {
    let paths: Vec<_> = request.files.iter().flat_map(includes).map(str::to_owned).collect();
    for path in &paths {
        let Some((folder, name)) = path.rsplit_once('/') else { continue };
        if request.files.iter().all(|file| file.name != *path)
            && let Some(header) = request.files.iter_mut().find(|file| file.name == name)
        {
            header.name.clone_from(path);
        }
        // Headers include their neighbours, and some files may name this one without its folder.
        let folders = &mut request.options.include_dirs;
        if request.files.iter().any(|file| file.name == *path) && !folders.iter().any(|it| it == folder) {
            folders.push(folder.to_owned());
        }
    }
    if request.files.iter().any(|file| file.name.contains('/'))
        && !request.options.include_dirs.iter().any(|it| it == ".")
    {
        request.options.include_dirs.push(".".to_owned());
    }
}

fn is_named_as_c(name: &str) -> bool {
    let name = name.to_lowercase();
    [".c", ".h", ".i"].iter().any(|suffix| name.trim_end_matches(".txt").ends_with(suffix))
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn stem(path: &str) -> &str {
    base_name(path).split('.').next().unwrap_or_default()
}

/// The paths in a file's `#include "…"` lines.
fn includes(file: &File) -> impl Iterator<Item = &str> {
    file.text.lines().filter_map(|line| {
        let rest = line
            .trim_start_matches(['\u{feff}', ' ', '\t'])
            .strip_prefix('#')?
            .trim_start()
            .strip_prefix("include")?;
        rest.trim_start().strip_prefix('"')?.split('"').next()
    })
}

fn defines_main(file: &File) -> bool {
    let code = without_comments_and_literals(&file.text);
    !file.is_header()
        && code.match_indices("main").any(|(at, name)| {
            let is_word = !code[..at].ends_with(|before: char| before.is_alphanumeric() || before == '_');
            let after =
                code[at + name.len()..].trim_start().strip_prefix('(').and_then(|it| it.split_once(')'));
            is_word && after.is_some_and(|(_, rest)| !rest.trim_start().starts_with([';', ',', ')']))
        })
}

fn without_comments_and_literals(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let (start, end) = match rest.as_bytes() {
            [b'/', b'*', ..] => (2, "*/"),
            [b'/', b'/', ..] => (2, "\n"),
            [b'"', ..] if !code.ends_with(['\\', '\'']) => (1, "\""),
            _ => {
                code.push(first);
                rest = &rest[first.len_utf8()..];
                continue;
            }
        };
        rest = &rest[start..];
        let is_end = |&(at, _): &(usize, &str)| {
            start == 2 || !rest[..at].ends_with('\\') || rest[..at].ends_with("\\\\")
        };
        rest = rest.match_indices(end).find(is_end).map_or("", |(at, _)| &rest[at + end.len()..]);
        code.push(' ');
    }
    code
}
