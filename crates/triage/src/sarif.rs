//! Reads the SARIF that Clang's analyzer and GCC write.

use pathfold_engine::Target;
use pathfold_flow::{Facts, Point};
use pathfold_ir::{FileId, Op, Type};
use pathfold_wire::{Alarm, FlowEdge, FlowGraph, FlowNode, FlowRole, Kind, Place, Remark};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::locate::Locator;
use crate::{Case, code_flow};

/// A rule, words that its message must hold, and the fault that this means. One rule can cover several.
const KINDS: &[(&str, &str, Kind)] = &[
    ("core.NullDereference", "null pointer", Kind::NullDereference),
    ("core.NonNullParamChecker", "", Kind::NullDereference),
    ("core.CallAndMessage", "function pointer is null", Kind::NullDereference),
    ("unix.cstring.NullArg", "", Kind::NullDereference),
    ("unix.StdCLibraryFunctions", "is null but should not be null", Kind::NullDereference),
    ("unix.Stream", "pointer might be null", Kind::NullDereference),
    ("unix.Malloc", "use of memory after it is", Kind::UseAfterFree),
    ("unix.Malloc", "free released memory", Kind::DoubleFree),
    ("unix.Malloc", "release already released", Kind::DoubleFree),
    ("core.DivideZero", "", Kind::DivisionByZero),
    ("core.UndefinedBinaryOperatorResult", "garbage", Kind::UninitializedRead),
    ("core.uninitialized.Branch", "", Kind::UninitializedRead),
    ("core.uninitialized.ArraySubscript", "", Kind::UninitializedRead),
    ("core.uninitialized.Assign", "", Kind::UninitializedRead),
    ("core.uninitialized.UndefReturn", "", Kind::UninitializedRead),
    ("core.CallAndMessage", "uninitialized", Kind::UninitializedRead),
    ("core.NullDereference", "undefined pointer", Kind::UninitializedRead),
    ("-Wanalyzer-use-of-uninitialized-value", "", Kind::UninitializedRead),
    ("-Wanalyzer-null-dereference", "", Kind::NullDereference),
    ("-Wanalyzer-null-argument", "", Kind::NullDereference),
    ("-Wanalyzer-possible-null-dereference", "", Kind::NullDereference),
    ("-Wanalyzer-possible-null-argument", "", Kind::NullDereference),
    ("-Wanalyzer-use-after-free", "", Kind::UseAfterFree),
    ("-Wanalyzer-double-free", "", Kind::DoubleFree),
];

/// The rules that also report an uninitialised value which is not used.
const MAY_ONLY_COPY: [&str; 4] = [".Assign", ".UndefReturn", ".CallAndMessage", "-uninitialized-value"];

/// A case for each result of each run, in order.
///
/// # Errors
///
/// If the document is not SARIF.
pub fn read(facts: &Facts, document: &Value) -> Result<Vec<Case>, String> {
    let runs = document["runs"].as_array().ok_or("it is not SARIF: it has no list of `runs`")?;
    let locator = Locator::new(&facts.program);
    let readers = runs.iter().map(|run| Reader { facts, locator: &locator, run });
    Ok(readers
        .flat_map(|reader| items(&reader.run["results"]).map(move |result| reader.case(result)))
        .collect())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(message: &Value) -> String {
    message["text"].as_str().unwrap_or_default().replace("{{", "{").replace("}}", "}")
}

struct Reader<'r> {
    facts: &'r Facts,
    locator: &'r Locator<'r>,
    run: &'r Value,
}

impl Reader<'_> {
    fn case(&self, result: &Value) -> Case {
        let indexed = |index: &Value| {
            Some(&self.run["tool"]["driver"]["rules"][usize::try_from(index.as_u64()?).ok()?]["id"])
        };
        let rule = result["ruleId"]
            .as_str()
            .or(result["rule"]["id"].as_str())
            .or_else(|| indexed(&result["ruleIndex"])?.as_str());
        let (rule, message) = (rule.unwrap_or("unknown"), text(&result["message"]));
        let is_it = |it: &&(&str, &str, Kind)| it.0 == rule && message.to_lowercase().contains(it.1);
        let kind = KINDS
            .iter()
            .find(is_it)
            .map(|it| it.2)
            .or(rule.parse().ok().filter(|&it| it != Kind::MemoryLeak));

        let (file, place) = self.place(&result["locations"][0]);
        let flow =
            items(&result["codeFlows"][0]["threadFlows"][0]["locations"]).map(|step| &step["location"]);
        let steps = flow.map(|step| (self.place(step), text(&step["message"])));
        let (files, steps): (Vec<_>, Vec<_>) =
            steps.map(|((file, place), message)| (file, Remark::new(place, message))).unzip();
        let known: Vec<_> =
            files.into_iter().zip(&steps).filter_map(|(file, step)| Some((file?, step))).collect();
        let through = known
            .iter()
            .filter_map(|(file, step)| self.locator.functions(*file, &step.place).next())
            .collect();
        let source = known.iter().find(|(_, step)| code_flow::is_event(step));
        let source =
            source.and_then(|(file, step)| self.locator.instructions(*file, &step.place, |_| true).pop());

        let mut alarm = Alarm::default();
        alarm.kind = kind.map_or(rule, |kind| kind.name()).to_owned();
        (alarm.place, alarm.message, alarm.rule) = (place, message, Some(rule.to_owned()));
        let mut target = match (kind, file) {
            (None, _) => Err(format!("Pathfold does not trace this kind of report ({rule})")),
            (_, None) if alarm.place.line == 0 => Err("the report has no place".to_owned()),
            (_, None) => Err(format!("{} is not one of the program's files", alarm.place.file)),
            (Some(kind), Some(file)) => self.target(
                Target { kind, sinks: Vec::new(), through, source, waypoints: Vec::new() },
                file,
                &alarm.place,
            ),
        };
        let reservation = target
            .as_ref()
            .ok()
            .zip(file)
            .and_then(|(it, file)| self.reservation(it.kind, rule, file, &alarm.place));
        let chain = target.as_mut().map_or(Vec::new(), |target| {
            let Some((itinerary, chain)) =
                code_flow::itinerary(self.facts, self.locator, &known, target.sinks[0])
            else {
                return self.chain(target);
            };
            target.waypoints = itinerary.waypoints;
            chain
        });
        alarm.steps = steps;
        Case { graph: graph(&alarm), alarm, target, chain, reservation }
    }

    fn place(&self, location: &Value) -> (Option<FileId>, Place) {
        let (artifact, region) =
            (&location["physicalLocation"]["artifactLocation"], &location["physicalLocation"]["region"]);
        let listed = || {
            self.run["artifacts"][usize::try_from(artifact["index"].as_u64()?).ok()?]["location"]["uri"]
                .as_str()
        };
        let uri = artifact["uri"].as_str().or_else(listed).unwrap_or_default();
        let number = |name: &str| u32::try_from(region[name].as_u64()?).ok();
        let start = (number("startLine").unwrap_or(0), number("startColumn").unwrap_or(1));
        let end = (number("endLine").unwrap_or(start.0), number("endColumn").unwrap_or(u32::MAX));
        let path = percent_decode_str(uri.trim_start_matches("file://")).decode_utf8_lossy();
        let place = Place::new(path, start, end.max((start.0, start.1.saturating_add(1))));
        match self.locator.resolve(&place).filter(|_| start.0 > 0) {
            Some((file, place)) => (Some(file), place),
            None => (None, place),
        }
    }

    fn target(&self, mut target: Target, file: FileId, place: &Place) -> Result<Target, String> {
        let is_sink = |point| {
            !Target::is_traced_lazily(target.kind) || !target.operands_at(self.facts, point).is_empty()
        };
        target.sinks = self.locator.instructions(file, place, is_sink);
        if target.sinks.is_empty() {
            return Err(format!("nothing at this place can be a fault of the kind {}", target.kind));
        }
        Ok(target)
    }

    /// The functions of the report's steps that are still under way at the sink.
    fn chain(&self, target: &Target) -> Vec<pathfold_ir::FunctionId> {
        let mut chain = Vec::new();
        for &function in target.through.iter().chain([&target.sinks[0].function]) {
            let calls_it =
                |caller: &_| self.facts.callers(function).iter().any(|call| call.function == *caller);
            let kept = chain
                .iter()
                .position(|&it| it == function)
                .or_else(|| Some(chain.iter().rposition(calls_it)? + 1));
            chain.truncate(kept.unwrap_or(0));
            chain.push(function);
        }
        chain
    }

    /// Analyzers also report a bad pointer that is only passed on, which is no fault by itself.
    fn reservation(&self, kind: Kind, rule: &str, file: FileId, place: &Place) -> Option<&'static str> {
        let program = &*self.facts.program;
        if rule.contains("possible-null") && !self.facts.malloc_may_fail {
            return Some("the report may be about a failed allocation (--malloc-may-fail)");
        }
        if kind == Kind::UninitializedRead && MAY_ONLY_COPY.iter().any(|it| rule.ends_with(it)) {
            return Some("the report may be about an uninitialised value that is only copied here");
        }
        let is_pointer = |ty| matches!(program.types[ty], Type::Pointer(_));
        let hands_on = |point: Point| match point.get(program).map(|instr| &instr.op) {
            Some(op @ Op::Call(call)) => {
                let used = self.facts.accesses(point, op).into_iter().filter(|it| it.is_required).count();
                used < call.arguments.iter().filter(|it| is_pointer(it.ty)).count()
            }
            Some(op) => {
                let body = program.functions[point.function].body.as_ref();
                let result =
                    body.and_then(|body| body.result.filter(|&slot| is_pointer(body.slots[slot].ty)));
                kind == Kind::UseAfterFree && result.is_some() && op.result() == result
            }
            None => false,
        };
        let may_be_argument = match kind {
            Kind::NullDereference => !rule.to_lowercase().ends_with("dereference"),
            _ => kind == Kind::UseAfterFree,
        };
        (may_be_argument && !self.locator.instructions(file, place, hands_on).is_empty())
            .then_some("the report may be about a pointer that is only passed on here")
    }
}

/// Another tool's value flow is known only by its steps.
fn graph(alarm: &Alarm) -> FlowGraph {
    let steps = alarm
        .steps
        .iter()
        .filter(|step| step.place != alarm.place)
        .map(|step| (&step.message, &step.place, FlowRole::Value));
    let nodes = steps.chain([(&alarm.message, &alarm.place, FlowRole::Sink)]);
    let mut nodes: Vec<_> = nodes
        .map(|(label, place, role)| FlowNode { label: label.clone(), place: place.clone(), role })
        .collect();
    if let [first, _, ..] = &mut nodes[..] {
        first.role = FlowRole::Source;
    }
    let edges = (1..nodes.len() as u32).map(|to| FlowEdge {
        from: to - 1,
        to,
        label: String::new(),
        is_summary: false,
    });
    FlowGraph { edges: edges.collect(), nodes }
}
