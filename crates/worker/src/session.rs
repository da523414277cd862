//! One program: its exploration, and the page's questions about it.

use pathfold::{Advice, Analysis, Inspection, Program, Progress};
use pathfold_wire::protocol::{News, Task, Writing};
use pathfold_wire::{CutReason, Event, Finding, Options, Position, Request, Stage, Stats, Witness};

use crate::host;
use crate::tester::{self, Tester};
use crate::triager::{self, Triager};

/// Milliseconds of work between two looks at the page's commands.
pub(crate) const SLICE: f64 = 12.0;
/// Steps between two looks at the clock.
pub(crate) const STRIDE: u64 = 1000;
/// The page reads a message in one go, so a long one would make it stutter.
const EVENTS_PER_MESSAGE: usize = 1500;
/// Milliseconds between two messages about a run that is still going.
pub(crate) const NEWS_INTERVAL: f64 = 100.0;

pub(crate) struct Session {
    run: u32,
    program: Program,
    options: Options,
    analysis: Analysis,
    /// Goes first, and may put a search in place of the analysis.
    triager: Option<Triager>,
    /// Goes last.
    tester: Option<Box<Tester>>,
    is_exploring: bool,
    is_racing: bool,
    /// Whether the findings are for people, who are offered preconditions.
    is_advising: bool,
    advice: [Option<Advice>; 2],
    stage: Option<Stage>,
    /// What the page was last told.
    standing: Option<News>,
    /// Milliseconds of work until the time limit. Waiting for Z3's download does not count.
    time_left: f64,
    last_news: f64,
    /// A question that has to wait for Z3.
    question: Option<Position>,
    /// The same for a path that is to be retraced.
    route: Option<Position>,
}

impl Session {
    pub(crate) fn load(run: u32, request: &Request, task: &Task, stage: Option<Stage>) -> Option<Self> {
        let loaded = Program::compile(request).and_then(|program| {
            let analysis = Analysis::new(&program, &request.options, host::z3())?;
            Ok((analysis, program))
        });
        let (analysis, program) =
            loaded.map_err(|errors| host::reply(run, News::Rejected(errors.into()))).ok()?;
        let triager = match task {
            Task::Triage(inquiry) => triager::start(run, &program, &request.options, inquiry),
            _ => None,
        };
        let mut session = Self {
            run,
            program,
            options: request.options.clone(),
            analysis,
            triager,
            tester: None,
            is_exploring: *task != Task::Nothing,
            is_racing: *task == Task::Race,
            is_advising: *task == Task::Record,
            advice: [None, None],
            stage,
            standing: None,
            time_left: f64::from(request.options.timeout) * 1000.0,
            last_news: host::now(),
            question: None,
            route: None,
        };
        if session.triager.is_none() {
            session.begin(matches!(task, Task::Record | Task::Triage(_)));
        }
        Some(session)
    }

    fn begin(&mut self, is_recorded: bool) {
        if is_recorded {
            self.analysis.record();
        }
        self.analysis.show(self.stage);
        let warnings = self.program.warnings().to_vec();
        host::reply(self.run, News::Loaded { outline: self.analysis.outline(), warnings });
    }

    /// Works for one slice. Returns false if it is done, or has to wait for Z3.
    pub(crate) fn work(&mut self) -> bool {
        if let Some(triager) = &mut self.triager {
            match triager.work() {
                Progress::Done => {}
                progress => return progress == Progress::Running,
            }
            if let Some(search) = self.triager.take().and_then(Triager::into_search) {
                (self.analysis, self.stage) = (search, Some(Stage::Full));
            }
            self.begin(true);
        }
        if let Some(position) = self.question.take() {
            self.inspect(position);
        }
        if let Some(route) = self.route.take() {
            self.retrace(route);
        }
        if !self.is_exploring {
            let progress = self.tester.as_mut().map(|it| it.work());
            self.tester.take_if(|_| progress == Some(Progress::Done));
            return progress == Some(Progress::Running);
        }
        let (start, known, shown) = (host::now(), self.analysis.findings().len(), self.analysis.shown());
        let mut progress = Progress::Running;
        // A finding goes out at once: the next query may be one that the page has to end the worker for.
        while progress == Progress::Running
            && host::now() - start < SLICE
            && self.analysis.findings().len() == known
        {
            progress = if self.is_racing { self.race() } else { self.advance() };
        }
        self.time_left -= host::now() - start;
        let has_news = self.analysis.findings().len() != known
            || self.analysis.shown().1 != shown.1
            || host::now() - self.last_news > NEWS_INTERVAL;
        match progress {
            Progress::Done => self.finish(),
            _ if self.time_left < 0.0 => self.cut_short(CutReason::Timeout),
            Progress::Running if !has_news => {}
            _ => self.send_events(),
        }
        if self.is_exploring { progress == Progress::Running } else { self.tester.is_some() }
    }

    /// The findings get their preconditions when the exploration is over, and once before that if it drags.
    fn advance(&mut self) -> Progress {
        let spent = f64::from(self.options.timeout) - self.time_left / 1000.0;
        let has_findings = self.is_advising && !self.analysis.findings().is_empty();
        if has_findings
            && self.advice[1].is_none()
            && spent > Advice::PATIENCE_SECONDS
            && self.advise(0) == Progress::Running
        {
            return Progress::Running;
        }
        match self.analysis.advance(STRIDE) {
            Progress::Done if self.is_advising && !self.analysis.findings().is_empty() => self.advise(1),
            progress => progress,
        }
    }

    fn advise(&mut self, round: usize) -> Progress {
        let new = || Advice::new(&self.program, &self.options, &self.analysis.report(), host::z3());
        self.advice[round].get_or_insert_with(new).advance()
    }

    /// Step by step, so that the count stops at the finding.
    fn race(&mut self) -> Progress {
        for _ in 0..STRIDE {
            match self.analysis.advance(1) {
                Progress::Running if self.analysis.findings().is_empty() => {}
                Progress::Running => return Progress::Done,
                progress => return progress,
            }
        }
        Progress::Running
    }

    pub(crate) fn show(&mut self, stage: Stage) {
        host::reply(self.run, News::Restaging);
        self.analysis.show(Some(stage));
        if !std::mem::replace(&mut self.is_exploring, true) {
            self.time_left = f64::from(self.options.timeout) * 1000.0;
        }
    }

    pub(crate) fn stop(&mut self) {
        if self.is_exploring {
            self.cut_short(CutReason::Stopped);
        }
    }

    pub(crate) fn inspect(&mut self, position: Position) {
        match self.analysis.inspect(&position) {
            Inspection::Found(snapshot) => host::reply(self.run, News::Inspected(position, Some(snapshot))),
            Inspection::Missing => host::reply(self.run, News::Inspected(position, None)),
            Inspection::NeedsZ3 => self.question = Some(position),
        }
    }

    pub(crate) fn retrace(&mut self, route: Position) {
        match self.analysis.retrace(&route) {
            Some(events) => host::reply(self.run, News::Retraced(route, events)),
            None => self.route = Some(route),
        }
    }

    pub(crate) fn try_input(&mut self, witness: &Witness) {
        host::reply(self.run, News::Tried(Box::new(self.analysis.try_input(witness))));
    }

    pub(crate) fn explain(&self) {
        host::reply(self.run, News::Explained(self.analysis.explain_invariants()));
    }

    pub(crate) fn test(&mut self, findings: Vec<Finding>) {
        self.tester = Tester::start(self.run, &self.program, &self.options, findings);
    }

    pub(crate) fn write(&self, writing: &Writing) {
        let (name, text) = match writing {
            Writing::Reproducer(finding) => ("reproducer.c", self.program.reproducer(finding)),
            Writing::Sarif(report) => ("report.sarif", self.program.sarif(report)),
            Writing::Suite(suite) => {
                let bytes =
                    tester::archive(&self.program, suite).expect("an archive can be written to memory");
                return host::reply(self.run, News::Archived { name: "tests.zip".into(), bytes });
            }
            Writing::Verdicts { inquiry, verdicts, as_sarif } => {
                let written = triager::write(&self.program, &self.options, inquiry, verdicts, *as_sarif);
                let Some(text) = written else { return };
                (if *as_sarif { "verdicts.sarif" } else { "verdicts.json" }, text)
            }
        };
        host::reply(self.run, News::Written { name: name.into(), text });
    }

    fn cut_short(&mut self, reason: CutReason) {
        self.analysis.stop(reason);
        self.finish();
    }

    fn finish(&mut self) {
        self.is_exploring = false;
        self.send_events();
        let mut report = Box::new(self.analysis.report());
        self.advice.iter().flatten().last().into_iter().for_each(|advice| advice.add_to(&mut report));
        if self.is_racing {
            report.stats.steps = self.analysis.steps();
        }
        host::reply(self.run, News::Finished(report));
    }

    fn send_events(&mut self) {
        let events = self.analysis.take_events();
        let has_restarted = events.iter().any(|event| matches!(event, Event::Restart));
        send_progress(self.run, events, &self.analysis.stats());
        let (stage, is_drawn) = self.analysis.shown();
        let is_open = self.is_exploring && self.analysis.findings().is_empty();
        let coverage = is_open.then(|| self.analysis.report().coverage()).flatten();
        let standing = News::Standing { stage, is_drawn, coverage };
        // The page draws itself again for each message.
        if has_restarted || self.standing.as_ref() != Some(&standing) {
            host::reply(self.run, self.standing.insert(standing).clone());
        }
        self.last_news = host::now();
    }
}

/// In one message or more, even if there are no events.
pub(crate) fn send_progress(run: u32, events: Vec<Event>, stats: &Stats) {
    let mut waiting = events.into_iter();
    loop {
        let events = waiting.by_ref().take(EVENTS_PER_MESSAGE).collect();
        host::reply(run, News::Progress { events, stats: stats.clone() });
        if waiting.len() == 0 {
            break;
        }
    }
}
