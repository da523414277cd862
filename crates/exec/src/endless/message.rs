//! Why a loop never ends, in words.

use pathfold_ir::{InputEffect, library_function, plain_name};
use pathfold_state::Location;

use super::ahead::{Endless, Reason};
use crate::{Explanation, Path};

const MOST_TESTS: usize = 2;

impl Path<'_> {
    pub(super) fn explain_endless_loop(&self, endless: &Endless) -> Explanation {
        let sources = &self.program.sources;
        let tests = endless.tests.iter().filter(|it| !self.program.is_built_in(it.0)).take(MOST_TESTS);
        let tests: Vec<_> =
            tests.map(|&(span, holds)| format!("`{}` stays {holds}", sources.excerpt(span))).collect();
        let tests = if tests.is_empty() { "it takes no way out".to_owned() } else { tests.join(" and ") };
        let reads = || {
            let is_read = |name| library_function(plain_name(name)).input == Some(InputEffect::Consumes);
            endless.calls.iter().filter(move |it| is_read(&it.1))
        };
        let read = reads().find(|it| it.2).or_else(|| reads().next());
        let is_tested =
            |name: &str| tests.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name);
        let why = match (read, &endless.reason) {
            (Some((_, name, true)), _) => {
                format!("the input has ended, but it goes on calling {}, so {tests}", plain_name(name))
            }
            (Some((_, name, _)), _) => {
                format!("{} meets the same character of the input each time, so {tests}", plain_name(name))
            }
            (_, Reason::Period(1)) => format!("an iteration changes nothing that it depends on, so {tests}"),
            (_, Reason::Period(period)) => {
                format!("it is back at the same values every {period} iterations, so {tests}")
            }
            (_, Reason::AnyValues(places)) => {
                match places.iter().filter_map(|&it| self.variable_at(it)).find(|it| is_tested(&it.0)) {
                    Some((name, ty)) => {
                        format!("{tests} for every value that {name} takes, whose type is '{ty}'")
                    }
                    None => format!("nothing that it changes can end it, so {tests}"),
                }
            }
        };
        let remark = read.map(|&(span, _, is_at_end)| {
            let text = match is_at_end {
                true => "this finds the end of the input each time",
                false => "what this can't read stays in the input",
            };
            (span, text.to_owned())
        });
        Explanation { message: format!("this loop never ends: {why}"), related: Vec::from_iter(remark) }
    }

    /// Its name and its type.
    fn variable_at(&self, location: Location) -> Option<(String, String)> {
        let frame = self.state.frame();
        let (name, ty) = match location {
            Location::Slot(index) => {
                let slot = &frame.body.slots[frame.own_slot(index as usize)?];
                (slot.name.clone()?, slot.ty)
            }
            Location::Byte(object, _) => (self.variable_name(object)?, self.object_type(object)?),
            _ => return None,
        };
        Some((name, self.program.types.name(ty)))
    }
}
