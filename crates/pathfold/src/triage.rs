//! Confirming or refuting the reports of a static analyzer.

use std::sync::Arc;

use pathfold_engine::{Code, Exploration, Progress};
use pathfold_flow::Facts;
use pathfold_triage::{Case, Investigation as Inquiry};
use pathfold_wire::{
    Alarm, Diagnostic, FlowGraph, Options, Place, Severity, TriageOptions, TriageReport, Triaged,
};
use serde_json::{Value, json};

use crate::{Analysis, Program, Z3, sarif};

/// A program's static reports. Threads can share it, each investigating other reports.
///
/// ```
/// use pathfold::{File, Judgement, Options, Program, Request, Triage, TriageOptions, Z3};
///
/// let text = "int get(int ready) { int x = 1, *p = 0; if (ready) p = &x; return ready ? *p : 0; }";
/// let program = Program::compile(&Request::new(vec![File::new("get.c", text)], Options::default())).unwrap();
/// let triage = Triage::new(&program, &Options::default(), &TriageOptions::default()).unwrap();
///
/// assert_eq!(triage.run(&Z3::from_environment()).reports[0].verdict, Judgement::Refuted);
/// ```
pub struct Triage {
    program: Program,
    options: Options,
    settings: TriageOptions,
    facts: Arc<Facts>,
    cases: Vec<Case>,
    /// The SARIF that the reports were read from.
    document: Option<Value>,
    warnings: Vec<Diagnostic>,
}

impl Triage {
    /// With the reports of Pathfold's own reporter.
    ///
    /// # Errors
    ///
    /// If the program has no entry function.
    pub fn new(
        program: &Program,
        options: &Options,
        settings: &TriageOptions,
    ) -> Result<Self, Box<Diagnostic>> {
        let mut triage = Self::empty(program, options, settings)?;
        let is_complete;
        (triage.cases, is_complete) = pathfold_triage::report(&triage.facts);
        let message = "the value-flow graph is too large to follow to its end, so some reports are missing";
        triage
            .warnings
            .extend((!is_complete).then(|| Diagnostic::new(Severity::Warning, Place::default(), message)));
        Ok(triage)
    }

    /// With the reports in these SARIF files.
    ///
    /// # Errors
    ///
    /// If the program has no entry function, or a file is not SARIF.
    pub fn from_sarif(
        program: &Program,
        options: &Options,
        settings: &TriageOptions,
        files: &[crate::File],
    ) -> Result<Self, Box<Diagnostic>> {
        let mut triage = Self::empty(program, options, settings)?;
        for file in files {
            let refuse = |why: String| {
                Diagnostic::new(Severity::Error, Place::default(), format!("cannot use {}: {why}", file.name))
            };
            let mut document: Value = serde_json::from_str(&file.text)
                .map_err(|error| refuse(format!("it is not JSON: {error}")))?;
            triage.cases.extend(pathfold_triage::read(&triage.facts, &document).map_err(refuse)?);
            match (
                triage.document.as_mut().and_then(|it| it["runs"].as_array_mut()),
                document["runs"].as_array_mut(),
            ) {
                (Some(runs), Some(more)) => runs.append(more),
                _ => triage.document = Some(document),
            }
        }
        Ok(triage)
    }

    fn empty(
        program: &Program,
        options: &Options,
        settings: &TriageOptions,
    ) -> Result<Self, Box<Diagnostic>> {
        if options.entry.is_some() {
            program.code().entries(options.entry.as_deref())?;
        }
        let program = program.for_triage();
        let entry = program.ir().definition(options.entry.as_deref().unwrap_or("main"));
        Ok(Self {
            program: program.clone(),
            options: options.clone(),
            settings: settings.clone(),
            facts: Arc::new(Facts::new(program.shared_ir(), entry, options.malloc_may_fail)),
            cases: Vec::new(),
            document: None,
            warnings: program.warnings().to_vec(),
        })
    }

    pub fn alarms(&self) -> impl ExactSizeIterator<Item = &Alarm> {
        self.cases.iter().map(|case| &case.alarm)
    }

    /// The value flow of the report with this index.
    pub fn graph(&self, index: usize) -> Option<&FlowGraph> {
        self.cases.get(index).map(|case| &case.graph)
    }

    /// Starts on the report with this index.
    pub fn investigate(&self, index: usize, z3: Z3) -> Option<Investigation> {
        let case = self.cases.get(index)?;
        let run = Run::new(self.program.code(), |code| {
            Inquiry::new(code, self.facts.clone(), case, &self.options, &self.settings, z3.0.clone())
        });
        Some(Investigation { program: self.program.clone(), options: self.options.clone(), z3, run })
    }

    /// Investigates every report in turn, with a Z3 that is ready.
    pub fn run(&self, z3: &Z3) -> TriageReport {
        let investigations = (0..self.cases.len()).filter_map(|index| self.investigate(index, z3.clone()));
        let results = investigations.map(|mut investigation| {
            while investigation.advance(u64::MAX) == Progress::Running {}
            investigation.stop("Z3 is not ready");
            investigation.result()
        });
        self.report(results.collect())
    }

    /// `reports` are the results of all investigations, in order.
    pub fn report(&self, reports: Vec<Triaged>) -> TriageReport {
        let mut report = TriageReport::default();
        (report.reports, report.warnings) = (reports, self.warnings.clone());
        report.assumptions = pathfold_triage::assumptions(&self.facts);
        report
    }

    /// The SARIF that was read, or else the reporter's, with each verdict in the result's `properties.pathfold`
    /// and each trace as a further code flow.
    pub fn sarif(&self, report: &TriageReport) -> String {
        let mut document = self.document.clone().unwrap_or_else(|| own_document(report));
        let runs = document["runs"].as_array_mut().into_iter().flatten();
        let results = runs.filter_map(|run| run.get_mut("results")?.as_array_mut()).flatten();
        for (result, triaged) in results.zip(&report.reports).filter(|(result, _)| result.is_object()) {
            if !result["properties"].is_object() {
                result["properties"] = json!({});
            }
            result["properties"]["pathfold"] =
                json!({ "verdict": triaged.verdict, "reason": triaged.reason, "witness": triaged.witness });
            if !triaged.trace.is_empty() {
                let mut flows = result["codeFlows"].as_array().cloned().unwrap_or_default();
                flows.push(code_flow("Pathfold's trace", &triaged.trace));
                result["codeFlows"] = flows.into();
            }
        }
        format!("{document:#}")
    }
}

fn own_document(report: &TriageReport) -> Value {
    let result = |Triaged { alarm, .. }: &Triaged| {
        json!({
            "ruleId": alarm.kind,
            "level": "warning",
            "message": sarif::message(&alarm.message),
            "locations": [sarif::location(&alarm.place)],
            "codeFlows": Value::from_iter((!alarm.steps.is_empty()).then(|| code_flow("The value's flow", &alarm.steps))),
        })
    };
    let run = json!({
        "tool": { "driver": { "name": "Pathfold", "semanticVersion": env!("CARGO_PKG_VERSION") } },
        "columnKind": "unicodeCodePoints",
        "results": report.reports.iter().map(result).collect::<Value>(),
    });
    json!({ "$schema": sarif::SCHEMA, "version": "2.1.0", "runs": [run] })
}

fn code_flow(title: &str, steps: &[pathfold_wire::Remark]) -> Value {
    let locations: Value = steps.iter().map(|step| json!({ "location": sarif::remark(step) })).collect();
    json!({ "message": sarif::message(title), "threadFlows": [{ "locations": locations }] })
}

self_cell::self_cell! {
    struct Run {
        owner: Code,
        #[not_covariant]
        dependent: Inquiry,
    }
}

/// The work on one report, which its caller drives a slice at a time.
pub struct Investigation {
    program: Program,
    options: Options,
    z3: Z3,
    run: Run,
}

impl Investigation {
    /// As [`Analysis::advance`].
    pub fn advance(&mut self, work: u64) -> Progress {
        self.run.with_dependent_mut(|_, inquiry| inquiry.advance(work))
    }

    /// Ends it with what is known so far. `reason` is given if that decides nothing.
    pub fn stop(&mut self, reason: &str) {
        self.run.with_dependent_mut(|_, inquiry| inquiry.stop(reason));
    }

    /// Undecided until the investigation is done.
    pub fn result(&self) -> Triaged {
        self.run.with_dependent(|_, inquiry| inquiry.result().clone())
    }

    /// The search that best shows the verdict, at its start. Nothing if there was no search.
    #[doc(hidden)]
    pub fn search(&self) -> Option<Analysis> {
        let plan = self.run.with_dependent(|_, inquiry| inquiry.shown())?;
        Some(Analysis::of(&self.program, &self.options, |code| {
            Exploration::along(code, &self.options, plan, self.z3.0.clone())
        }))
    }
}
