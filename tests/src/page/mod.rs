//! The page's logic on the engine's real events.

mod links;
mod reports;
mod threads;
mod trials;

use pathfold::{Analysis, Inspection, Merge, Progress};
use pathfold_ui::app::{App, Effect, Environment};
use pathfold_ui::run::Run;
use pathfold_wire::protocol::{Command, News, Reply};

fn record(analysis: &mut Analysis) -> Run {
    analysis.record();
    while analysis.advance(1 << 20) == Progress::Running {}
    let mut run = Run::new(1, analysis.outline());
    analysis.take_events().into_iter().for_each(|event| run.apply(event));
    run.finish(Some(analysis.report()));
    run
}

/// Checks the start of each fixture's run, in these modes. The check gives what is wrong.
fn for_each_run(merges: [Merge; 2], check: impl Fn(&Run, &Analysis) -> Option<String> + Sync) {
    crate::fixtures::for_each(|fixture| {
        let mut options = fixture.options.clone();
        options.max_steps = 500;
        let Ok(program) = crate::compile(&fixture.source, &options) else { return Vec::new() };
        let problem = |merge| {
            options.merge = merge;
            let mut analysis = crate::start(&program, &options).expect("a fixture has an entry");
            check(&record(&mut analysis), &analysis).map(|problem| format!("{merge}: {problem}"))
        };
        merges.into_iter().filter_map(problem).collect()
    });
}

/// The page, with a worker that explores and tries inputs at once.
struct Page {
    app: App,
    worker: Option<(u32, Analysis)>,
}

impl Page {
    fn open(link: &str) -> Self {
        let mut page = Self { app: App::start(Environment::default(), &[], link), worker: None };
        page.settle();
        page
    }

    fn settle(&mut self) {
        loop {
            let effects = self.app.settle();
            if effects.is_empty() {
                return;
            }
            for effect in effects {
                if let Effect::Send(command) = effect {
                    self.obey(command);
                }
            }
        }
    }

    fn obey(&mut self, command: Command) {
        if let Command::Load { run, request, .. } = &command {
            let program = pathfold::Program::compile(request).expect("the program compiles");
            self.worker = Some((*run, crate::start(&program, &request.options).expect("it has an entry")));
        }
        let Some((run, analysis)) = &mut self.worker else { return };
        let mut tell = |news| self.app.receive(Reply { run: *run, news });
        match command {
            Command::Load { stage, .. } => {
                analysis.record();
                analysis.show(stage);
                while analysis.advance(1 << 20) == Progress::Running {}
                tell(News::Loaded { outline: analysis.outline(), warnings: Vec::new() });
                tell(News::Progress { events: analysis.take_events(), stats: analysis.stats() });
                tell(News::Standing { stage: analysis.shown().0, is_drawn: true, coverage: None });
                tell(News::Finished(Box::new(analysis.report())));
            }
            Command::Try(witness) => tell(News::Tried(Box::new(analysis.try_input(&witness)))),
            Command::Retrace(route) => {
                let events = analysis.retrace(&route).expect("Z3 is there");
                tell(News::Retraced(route, events));
            }
            Command::Inspect(position) => {
                let snapshot =
                    if let Inspection::Found(it) = analysis.inspect(&position) { Some(it) } else { None };
                tell(News::Inspected(position, snapshot));
            }
            _ => {}
        }
    }
}

fn link_to(source: &str, merge: Merge) -> String {
    let mut request = pathfold::Request::new(vec![pathfold::File::new("test.c", source)], Default::default());
    request.options.merge = merge;
    pathfold_wire::permalink::encode(&request, &Default::default())
}
