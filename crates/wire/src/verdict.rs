//! What a verdict covers and what it takes for granted, and the one sentence that says so.

use crate::{CutReason, Rank, Report, Verdict, items, named_enum};

named_enum! {
    /// A measure of the input, which a run may bound.
    #[non_exhaustive]
    Size {
        /// In one string.
        Characters = "characters",
        /// Behind one pointer.
        Elements = "elements",
        /// Objects in one chain of pointers.
        Links = "links",
        /// In `argv`, after the program's name.
        Arguments = "arguments",
        /// In one file, or read by one call.
        Bytes = "bytes",
        /// Of the entry functions, one after another.
        Calls = "calls",
        /// Of one loop.
        Iterations = "iterations",
        /// Of one recursion.
        Levels = "levels",
        /// In one schedule of threads. A wake-up without a signal counts as one.
        Preemptions = "preemptions",
        /// Of all threads together, from the start of a schedule.
        Operations = "operations",
    }
}

impl Size {
    /// Such as "strings of up to 64 characters".
    #[doc(hidden)]
    pub fn up_to(self, most: u64) -> String {
        let (whole, part) = match self {
            Self::Characters => ("strings of ", "character"),
            Self::Elements => ("arrays of ", "element"),
            Self::Links => ("chains of ", "linked object"),
            Self::Arguments => ("", "argument"),
            Self::Bytes => ("files and reads of ", "byte"),
            Self::Calls if most == 1 => return "a first call".to_owned(),
            Self::Calls => ("", "call"),
            Self::Iterations => ("", "iteration"),
            Self::Levels => ("recursion of ", "level"),
            Self::Preemptions if most == 0 => return "schedules without a preemption".to_owned(),
            Self::Preemptions => ("schedules with ", "preemption"),
            Self::Operations => return format!("the first {most} operations of the threads"),
        };
        format!("{whole}up to {}", counted(most, part))
    }
}

named_enum! {
    /// What C programmers commonly take for granted, and so a run does too.
    #[non_exhaustive]
    Convention {
        AllocationsSucceed = "allocations-succeed",
        SeparatePointers = "separate-pointers",
        NonNullPointers = "non-null-pointers",
        /// Only where [`Options::valid_input`](crate::Options::valid_input) asks for it.
        ValidInput = "valid-input",
    }
}

impl Convention {
    #[doc(hidden)]
    pub fn clause(self) -> &'static str {
        match self {
            Self::AllocationsSucceed => "untested allocations succeed",
            Self::SeparatePointers => "pointer inputs point to separate objects",
            Self::NonNullPointers => "untested pointer inputs are not null",
            Self::ValidInput => "the input is well-formed",
        }
    }
}

impl Report {
    /// What follows the verdict's word: what was found or covered, and on what conditions.
    pub fn sentence(&self) -> String {
        if let Some(sentence) = self.only_unchecked_calls() {
            return sentence;
        }
        let findings = self.tally();
        let claim = match (self.verdict, self.coverage()) {
            (verdict, _) if let Some(open) = self.open_checks() => match (verdict, self.proved.len()) {
                (Verdict::Faulty, _) => format!("{findings}; {open}"),
                (_, 0) => format!("{open}; every other check is proved"),
                (_, 1) => format!("the assertion is proved; {open}"),
                (_, count) => format!("{count} assertions are proved; {open}"),
            },
            (Verdict::Safe, _) => "no input leads to a fault".to_owned(),
            (Verdict::Unknown, Some(covered)) => format!("no fault for {covered}"),
            (Verdict::Unknown, None) => "no finding, but some paths were left unexplored".to_owned(),
            (Verdict::Faulty, _) if self.complete => findings,
            (Verdict::Faulty, Some(covered)) => format!("{findings}, and no other for {covered}"),
            (Verdict::Faulty, None) => format!("{findings}, and some paths were left unexplored"),
        };
        claim + &self.provisos()
    }

    /// How many findings are on ordinary input, how many need an extreme value, and how many calls are unchecked.
    #[doc(hidden)]
    pub fn ranks(&self) -> [u64; 3] {
        let mut counts = [0; 3];
        items(&self.findings)
            .iter()
            .for_each(|it| counts[self.findings[it.findings[0]].rank() as usize] += 1);
        counts
    }

    fn tally(&self) -> String {
        let [ordinary, extreme, calls] = self.ranks();
        if extreme + calls == 0 {
            return counted(ordinary, "finding");
        }
        let verb = if extreme == 1 { "needs" } else { "need" };
        let subject = if ordinary == 0 { counted(extreme, "finding") } else { extreme.to_string() };
        let parts = [
            (ordinary, format!("{} on ordinary input", counted(ordinary, "finding"))),
            (extreme, format!("{subject} that {verb} an extreme value")),
            (calls, counted(calls, "unchecked call")),
        ];
        Vec::from_iter(parts.into_iter().filter(|it| it.0 > 0).map(|it| it.1)).join("; ")
    }

    /// The whole sentence, if every finding needs an unchecked call to fail.
    #[doc(hidden)]
    pub fn only_unchecked_calls(&self) -> Option<String> {
        self.findings.iter().map(|it| it.rank()).min().filter(|&rank| rank == Rank::UncheckedCall)?;
        let (claim, rest) = match (self.well_formed, self.coverage()) {
            (Some(Verdict::Safe), _) => ("no fault on well-formed input".to_owned(), String::new()),
            (_, _) if let Some(open) = self.open_checks() => {
                ("no fault found on well-formed input".to_owned(), format!("; {open}"))
            }
            (_, Some(covered)) => (format!("no fault on well-formed input for {covered}"), String::new()),
            (_, None) => (
                "no fault found on well-formed input".to_owned(),
                "; some paths were left unexplored".to_owned(),
            ),
        };
        Some(format!("{claim}{}; {}{rest}{}", self.conditions(true), self.tally(), self.checks_left_out()))
    }

    /// Whether a proof covers every path, and all that is missing are checks that it has left open.
    #[doc(hidden)]
    pub fn is_open_only_on_checks(&self) -> bool {
        !self.cuts.is_empty() && self.cuts.iter().all(|it| it.reason == CutReason::Unproved)
    }

    /// What a proof has left open, if that is all that the run has.
    fn open_checks(&self) -> Option<String> {
        let (first, rest) = self.cuts.split_first().filter(|_| self.is_open_only_on_checks())?;
        let more = match rest.len() {
            0 => String::new(),
            1 => ", and one more check stays open".to_owned(),
            count => format!(", and {count} more checks stay open"),
        };
        Some(format!("{}{more}", first.message))
    }

    /// Such as "strings of up to 64 characters and up to 3 arguments".
    #[doc(hidden)]
    pub fn coverage(&self) -> Option<String> {
        listed(self.covered.iter().map(|(size, &most)| size.up_to(most)))
    }

    /// The end of the verdict's sentence. A fault that is found is one whatever the conventions are.
    #[doc(hidden)]
    pub fn provisos(&self) -> String {
        self.conditions(self.verdict != Verdict::Faulty) + &self.checks_left_out()
    }

    /// What the user has asked for is always said. Conventions only weaken a claim that there is no fault.
    fn conditions(&self, claims_safety: bool) -> String {
        const MOST: usize = 3;
        let stated = self.preconditions.iter().take(MOST).map(|it| format!("`{it}`"));
        let rest = self.preconditions.len().saturating_sub(MOST) as u64;
        let verb = if rest == 1 { "holds" } else { "hold" };
        let rest = (rest > 0).then(|| format!("{} {verb}", counted(rest, "more precondition")));
        let conventions =
            self.conventions.iter().filter(|&&it| claims_safety || it == Convention::ValidInput);
        let all = listed(stated.chain(rest).chain(conventions.map(|it| it.clause().to_owned())));
        all.map(|it| format!(", {} {it}", if claims_safety { "if" } else { "even if" })).unwrap_or_default()
    }

    fn checks_left_out(&self) -> String {
        let verb = if self.unchecked.len() == 1 { "is" } else { "are" };
        let unchecked = listed(self.unchecked.iter().map(ToString::to_string));
        unchecked.map(|it| format!("; {it} {verb} not checked")).unwrap_or_default()
    }
}

fn counted(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b and c`
#[doc(hidden)]
pub fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    let mut items: Vec<_> = items.collect();
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) })
}
