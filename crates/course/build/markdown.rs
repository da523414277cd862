//! Splits a Markdown file into prose, questions, programs and experiments.

use pathfold_wire::File;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, html};

use crate::model::{Block, Lesson};
use crate::{Result, experiment};

pub(crate) fn lesson(name: &str, text: &str) -> Result<Lesson> {
    let events: Vec<_> =
        Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_SMART_PUNCTUATION).collect();
    match elements(&events).split_first() {
        Some(([Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }), title @ ..], rest)) => {
            Ok(Lesson { name: name.to_owned(), title: plain(title), blocks: blocks(rest, &mut Vec::new())? })
        }
        _ => Err("a lesson starts with `# Its title`".into()),
    }
}

/// `programs` are those above. An experiment runs the latest, unless it names another.
fn blocks(elements: &[&[Event]], programs: &mut Vec<File>) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    for &element in elements {
        match element {
            [Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }), title @ ..] => {
                blocks.push(Block::Heading(plain(title)));
            }
            [Event::Start(Tag::BlockQuote(_)), inside @ .., _] => blocks.push(question(inside, programs)?),
            [Event::Start(Tag::List(Some(number))), items @ .., _] if self::elements(items).len() == 1 => {
                return Err(
                    format!("the paragraph that starts with `{number}.` would lose its number").into()
                );
            }
            [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), code @ ..] => match info
                .split_once(' ')
            {
                Some(("c", name)) => programs.push(File::new(name, plain(code))),
                Some(("run", label)) => {
                    let experiment = experiment::read(label, &plain(code), programs);
                    blocks
                        .push(Block::Run(Box::new(experiment.map_err(|error| format!("{label}: {error}"))?)));
                }
                _ => blocks.push(Block::Prose(to_html(element))),
            },
            _ => blocks.push(Block::Prose(to_html(element))),
        }
    }
    Ok(blocks)
}

fn question(quote: &[Event], programs: &mut Vec<File>) -> Result<Block> {
    match elements(quote).split_first() {
        Some((question, answer @ [_, ..])) => {
            Ok(Block::Question(to_html(question), blocks(answer, programs)?))
        }
        _ => Err("a quotation holds a question, and then its answer in further paragraphs".into()),
    }
}

/// The outermost elements, each from its start to its end.
fn elements<'a, 'text>(events: &'a [Event<'text>]) -> Vec<&'a [Event<'text>]> {
    let mut depth = 0;
    let ends_one = |event: &Event| {
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        depth == 0
    };
    events.split_inclusive(ends_one).collect()
}

fn plain(events: &[Event]) -> String {
    let texts = events.iter().filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(&**text),
        _ => None,
    });
    texts.collect()
}

fn to_html(events: &[Event]) -> String {
    let mut text = String::new();
    html::push_html(&mut text, events.iter().cloned());
    text.trim_end().to_owned()
}
