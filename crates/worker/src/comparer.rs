//! A program and its reference: their comparison, and the page's questions about it.

use pathfold::{Inspection, Pair, Progress};
use pathfold_wire::protocol::{Command, News, Task};
use pathfold_wire::{Compared, CutReason, Pairing, Position, Request};

use crate::host;
use crate::session::{NEWS_INTERVAL, SLICE, STRIDE, send_progress};

pub(crate) struct Comparer {
    run: u32,
    pair: Pair,
    is_comparing: bool,
    /// What the page was last told.
    result: Option<Compared>,
    /// Milliseconds of work until the time limit.
    time_left: f64,
    last_news: f64,
    /// A question that has to wait for Z3.
    question: Option<Position>,
}

impl Comparer {
    pub(crate) fn load(run: u32, request: &Request, pairing: &Pairing, task: &Task) -> Option<Self> {
        let pair = Pair::new(request, pairing, host::z3());
        let pair = pair.map_err(|errors| host::reply(run, News::Rejected(errors))).ok()?;
        host::reply(run, News::Loaded { outline: pair.outline(), warnings: pair.warnings().to_vec() });
        Some(Self {
            run,
            pair,
            is_comparing: *task != Task::Nothing,
            result: None,
            time_left: f64::from(request.options.timeout) * 1000.0,
            last_news: host::now(),
            question: None,
        })
    }

    pub(crate) fn obey(&mut self, command: Command) {
        match command {
            Command::Stop if self.is_comparing => self.cut_short(CutReason::Stopped),
            Command::Inspect(position) => self.inspect(position),
            Command::Try(input) => {
                host::reply(self.run, News::TriedBoth(Box::new(self.pair.try_input(&input))))
            }
            Command::Follow(input) => {
                let (route, events) = self.pair.follow(&input).unwrap_or_default();
                host::reply(self.run, News::Followed(input, route, events));
            }
            _ => {}
        }
    }

    /// Works for one slice. Returns false if it is done, or has to wait for Z3.
    pub(crate) fn work(&mut self) -> bool {
        if let Some(position) = self.question.take() {
            self.inspect(position);
        }
        if !self.is_comparing {
            return false;
        }
        let (start, mut progress) = (host::now(), Progress::Running);
        while progress == Progress::Running && host::now() - start < SLICE {
            progress = self.pair.advance(STRIDE);
        }
        self.time_left -= host::now() - start;
        self.is_comparing = progress != Progress::Done;
        if self.is_comparing && self.time_left < 0.0 {
            self.cut_short(CutReason::Timeout);
        } else if progress != Progress::Running || host::now() - self.last_news > NEWS_INTERVAL {
            self.send_news();
        }
        self.is_comparing && progress == Progress::Running
    }

    fn inspect(&mut self, position: Position) {
        match self.pair.inspect(&position) {
            Inspection::Found(snapshot) => host::reply(self.run, News::Inspected(position, Some(snapshot))),
            Inspection::Missing => host::reply(self.run, News::Inspected(position, None)),
            Inspection::NeedsZ3 => self.question = Some(position),
        }
    }

    fn cut_short(&mut self, reason: CutReason) {
        self.pair.stop(reason);
        self.is_comparing = false;
        self.send_news();
    }

    fn send_news(&mut self) {
        let (events, result, is_last) = (self.pair.take_events(), self.pair.result(), !self.is_comparing);
        // The page draws itself again for each message.
        if is_last || self.result.is_none() || !events.is_empty() {
            send_progress(self.run, events, &self.pair.stats());
        }
        if self.result.replace(result.clone()).as_ref() != Some(&result) || is_last {
            host::reply(self.run, News::Compared { result: Box::new(result), is_last });
        }
        self.last_news = host::now();
    }
}
