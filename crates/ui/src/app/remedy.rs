//! What would let a run get further, as options that one click sets.

use pathfold_wire::{Coverage, Cut, CutReason, Merge, Options, Size};

use super::{App, FIELDS, Status, options};
use crate::text::grouped;

/// Milliseconds after which a run drags.
const PATIENCE: u64 = 2000;

#[derive(Debug, PartialEq)]
pub struct Remedy {
    pub title: String,
    pub options: Options,
}

impl App {
    /// For a run that takes long, or that time, steps or the user's patience have ended.
    pub fn stronger_merging(&self) -> Option<Remedy> {
        let is_spent = |cut: &Cut| matches!(cut.reason, CutReason::Timeout | CutReason::MaxSteps);
        let drags = match self.analysis.status {
            Status::Running => self.is_current() && self.environment.now > self.analysis.began + PATIENCE,
            Status::Stopped | Status::Crashed => true,
            _ => self.report().is_some_and(|report| report.cuts.iter().any(is_spent)),
        };
        let has_forked =
            self.is_current() && self.pairing().is_none() && self.run.stats.paths + self.run.stats.merged > 1;
        let is_offered =
            drags && has_forked && self.run.value_flow.is_none() && self.analysis.z3_download.is_none();
        self.remedy("Switch merging to Values".into(), &|options| options.merge = Merge::Values)
            .filter(|_| is_offered)
    }

    pub fn remedy_for(&self, cut: &Cut) -> Option<Remedy> {
        let options = &self.document.request.options;
        let raise = |key, to: u64| {
            let field = FIELDS.iter().find(|field| field.key == key)?;
            let mut raised = field.set(options, &to.to_string())?;
            options::clamp(&mut raised);
            let title = format!("Raise “{}” to {}", field.label, grouped(field.get(&raised).parse().ok()?));
            (raised != *options).then_some(Remedy { title, options: raised })
        };
        match cut.reason {
            CutReason::LoopBound => raise("loop_bound", bound_of(cut)?.max(1) * 4),
            CutReason::MaxSteps => raise("max_steps", options.max_steps.max(100).saturating_mul(10)),
            CutReason::Timeout => raise("timeout", u64::from(options.timeout) * 4),
            CutReason::Coverage => {
                self.remedy("Cover all paths".into(), &|options| options.coverage = Coverage::Paths)
            }
            CutReason::ScheduleBound if options.max_preemptions != Options::FITTED => {
                raise("max_preemptions", u64::from(options.max_preemptions) + 1)
            }
            CutReason::InputBound => passed_bound(cut).and_then(|(key, most)| raise(key, most.max(1) * 2)),
            _ => None,
        }
    }

    /// Whoever sets a bound asks for a bounded run, so there is no proof until all of them are cleared.
    pub fn without_bounds(&self) -> Option<Remedy> {
        self.remedy("Try a proof instead".into(), &|options| {
            let fitted = Options::FITTED;
            (options.loop_bound, options.max_elements, options.max_links) = (fitted, fitted, fitted);
            (options.max_args, options.max_string) = (fitted, None);
        })
    }

    /// For a program that is refused for want of the entry function that the options name.
    pub fn default_entry(&self) -> Option<Remedy> {
        self.remedy("Use the default entry".into(), &|options| options.entry = None)
            .filter(|_| self.exercise().is_none())
    }

    pub(super) fn remedy(&self, title: String, change: &dyn Fn(&mut Options)) -> Option<Remedy> {
        let mut options = self.document.request.options.clone();
        change(&mut options);
        (options != self.document.request.options).then_some(Remedy { title, options })
    }
}

/// A bound that is fitted to the program shows only in the message.
fn bound_of(cut: &Cut) -> Option<u64> {
    cut.message.rsplit(' ').find_map(|word| word.parse().ok())
}

/// The option for the bound that a cut names, and how far the run went.
fn passed_bound(cut: &Cut) -> Option<(&'static str, u64)> {
    let most = bound_of(cut)?;
    let bounds = [
        (Size::Characters, "max_string"),
        (Size::Bytes, "max_string"),
        (Size::Elements, "max_elements"),
        (Size::Links, "max_links"),
        (Size::Arguments, "max_args"),
        (Size::Calls, "max_calls"),
    ];
    bounds.iter().find(|(size, _)| cut.message.ends_with(&size.up_to(most))).map(|&(_, key)| (key, most))
}

pub fn cut_title(reason: CutReason) -> &'static str {
    match reason {
        CutReason::LoopBound => "loop bound",
        CutReason::MaxSteps => "too many steps",
        CutReason::Timeout => "out of time",
        CutReason::Solver => "too hard for the solver",
        CutReason::Limit => "a fixed limit",
        CutReason::Coverage => "no new branch",
        CutReason::InputBound => "larger inputs",
        CutReason::ScheduleBound => "more schedules",
        CutReason::Extent => "an array of unknown size",
        CutReason::NoPath => "no path is left",
        _ => reason.name(),
    }
}

/// A message of the engine's, without the flags of the command line.
pub fn in_page_words(message: &str) -> String {
    let flags = FIELDS.iter().map(|field| field.key.replace('_', "-")).chain(["budget".to_owned()]);
    let message =
        flags.fold(message.to_owned(), |message, flag| message.replace(&format!(" (--{flag})"), ""));
    message
        .replace("name a function with --entry", "choose an entry function under Options")
        .replace("add that file, or its directory with -I", "drop that file on the page")
}

#[cfg(test)]
mod tests {
    use pathfold_wire::Place;

    use super::*;

    fn remedy(app: &App, reason: CutReason, message: &str) -> Option<Remedy> {
        app.remedy_for(&Cut::new(reason, Place::default(), message.to_owned()))
    }

    #[test]
    fn a_cut_offers_the_option_that_made_it_until_that_is_at_its_limit() {
        let mut app = App::default();
        let fitted = remedy(&app, CutReason::LoopBound, "the loop forks in more than 300 iterations");
        assert_eq!(fitted.unwrap().options.loop_bound, 1200);
        let links =
            remedy(&app, CutReason::InputBound, &format!("the run covers {}", Size::Links.up_to(3))).unwrap();
        assert_eq!((&*links.title, links.options.max_links), ("Raise “Longest pointer chain” to 6", 6));
        assert_eq!(remedy(&app, CutReason::InputBound, "the run covers a first call"), None);
        for limit in [240, 600] {
            app.document.request.options = remedy(&app, CutReason::Timeout, "").unwrap().options;
            assert_eq!(app.document.request.options.timeout, limit);
        }
        assert_eq!(remedy(&app, CutReason::Timeout, ""), None);
    }

    #[test]
    fn a_proof_is_offered_only_where_a_bound_is_set() {
        let mut app = App::default();
        assert_eq!(app.without_bounds(), None);
        assert_eq!(remedy(&app, CutReason::Unproved, "`n++` may overflow, after at least 9 rounds"), None);
        let usual = app.document.request.options.clone();
        (app.document.request.options.loop_bound, app.document.request.options.max_string) = (4, Some(8));
        assert_eq!(app.without_bounds().unwrap().options, usual);
    }

    #[test]
    fn flags_go_and_decrements_stay() {
        assert_eq!(in_page_words("`f (--i)` takes 9 steps (--max-steps)"), "`f (--i)` takes 9 steps");
    }
}
