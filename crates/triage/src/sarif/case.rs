//! Ties another tool's claims to the program.

use std::collections::BTreeMap;
use std::rc::Rc;

use pathfold_flow::{Facts, Point};
use pathfold_ir::{FileId, Op, Type};
use pathfold_wire::{Alarm, FlowEdge, FlowGraph, FlowNode, FlowRole, Kind, Place, Remark};

use super::changes::Contents;
use super::moves::Moves;
use super::paths::{self, Candidate};
use super::{Claim, Disk, Log};
use crate::locate::{Locator, Origin};
use crate::search::Target;
use crate::{Case, code_flow};

/// The rules that also report an uninitialised value which is not used.
const MAY_ONLY_COPY: [&str; 4] = [".Assign", ".UndefReturn", ".CallAndMessage", "-uninitialized-value"];

impl Log {
    /// A case for each of its alarms.
    pub fn cases(&self, facts: &Facts, disk: Option<&dyn Disk>) -> Vec<Case> {
        let locator = Locator::new(&facts.program);
        let origins = locator.origins();
        let candidate = |it: &Origin| Candidate::new(it.name(), disk.filter(|_| it.file().is_some()));
        let places = self.claims.iter().flat_map(|it| it.steps.iter().map(|it| &it.place).chain([&it.place]));
        let listed = self.evidence.iter().flatten().map(|it| &*it.0);
        let paths = places.map(|it| &*it.file).chain(listed).collect();
        let assigned = paths::assign(paths, &origins.iter().map(candidate).collect::<Vec<_>>(), disk);
        let origins = assigned.into_iter().map(|(path, it)| (path, it.map(|index| origins[index]))).collect();
        let mut reader =
            Reader { facts, locator: &locator, origins, changes: BTreeMap::new(), moves: BTreeMap::new() };
        reader.find_moves(self);
        reader.find_changes(self, disk);
        self.claims.iter().map(|claim| reader.case(claim)).collect()
    }
}

struct Reader<'r> {
    facts: &'r Facts,
    locator: &'r Locator<'r>,
    /// For each of the log's paths.
    origins: BTreeMap<&'r str, Result<Origin<'r>, String>>,
    /// How a file differs from what a run saw.
    changes: BTreeMap<(usize, FileId), String>,
    /// For a file whose earlier text is known, and may be what a run saw.
    moves: BTreeMap<(usize, FileId), Rc<Moves>>,
}

impl Reader<'_> {
    fn find_moves(&mut self, log: &Log) {
        for (file, source) in self.facts.program.sources.iter().filter(|(_, it)| !it.built_in) {
            let Some(earlier) = log.analysed.iter().find(|it| it.name == source.name) else { continue };
            let (contents, moves) =
                (Contents::new(&earlier.text, None), Rc::new(Moves::between(&earlier.text, &source.text)));
            let is_about_it =
                |path: &str| self.origins[path].as_ref().is_ok_and(|it| it.file() == Some(file));
            for (run, evidence) in log.evidence.iter().enumerate() {
                if evidence.iter().all(|(path, it)| !is_about_it(path) || contents.difference(it).is_none()) {
                    self.moves.insert((run, file), moves.clone());
                }
            }
        }
    }

    fn find_changes(&mut self, log: &Log, disk: Option<&dyn Disk>) {
        let mut contents = BTreeMap::new();
        for (run, evidence) in log.evidence.iter().enumerate() {
            for (path, evidence) in evidence {
                let Some(file) = self.origins[&**path].as_ref().ok().and_then(Origin::file) else { continue };
                if self.moves.contains_key(&(run, file)) {
                    continue;
                }
                let source = &self.facts.program.sources[file];
                let read = || Contents::new(&source.text, disk.and_then(|it| it.bytes(&source.name)));
                if let Some(how) = contents.entry(file).or_insert_with(read).difference(evidence) {
                    let why = format!("{} has changed since it was analysed: {how}", source.name);
                    self.changes.entry((run, file)).or_insert(why);
                }
            }
        }
    }

    /// Gives the place our name for its file.
    fn resolve(&self, place: &mut Place) -> Result<FileId, String> {
        if place.line == 0 || place.file.is_empty() {
            return Err("the report has no place".to_owned());
        }
        let origin = self.origins[&*place.file].clone()?;
        let missing = || format!("line {} of {} is not in the program", place.line, place.file);
        let file;
        (file, *place) = self.locator.resolve(origin, place).ok_or_else(missing)?;
        Ok(file)
    }

    /// Gives whether the code that a run saw at a place is still there.
    fn follow(&self, run: usize, file: FileId, place: &mut Place) -> bool {
        self.moves.get(&(run, file)).is_none_or(|moves| moves.follow(place))
    }

    fn case(&self, claim: &Claim) -> Case {
        let mut alarm = claim.alarm();
        let file = self.resolve(&mut alarm.place);
        let is_edited = file.as_ref().is_ok_and(|&file| !self.follow(claim.run, file, &mut alarm.place));
        let edit =
            is_edited.then(|| format!("its line has been edited since {} was analysed", alarm.place.file));
        let mut has_lost_step = false;
        let follow = |step: &mut Remark| {
            let file = self.resolve(&mut step.place).ok()?;
            has_lost_step |= !self.follow(claim.run, file, &mut step.place);
            Some(file)
        };
        let files: Vec<_> = alarm.steps.iter_mut().map(follow).collect();
        let mut involved = file.iter().chain(files.iter().flatten());
        let change = involved.find_map(|&file| self.changes.get(&(claim.run, file))).or(edit.as_ref());
        // What is left of a broken trace could narrow the search to another story.
        let steps = files.iter().zip(&alarm.steps).filter(|_| !has_lost_step);
        let known: Vec<_> = steps.filter_map(|(&file, step)| Some((file?, step))).collect();
        let (kind, file) = match (claim.kind, file, change) {
            (Some(kind), Ok(file), None) => (kind, file),
            (None, ..) => {
                return untraced(
                    alarm,
                    format!("Pathfold does not trace this kind of report ({})", claim.rule),
                );
            }
            (_, Err(why), _) => return untraced(alarm, why),
            (_, _, Some(why)) => return Case { is_stale: true, ..untraced(alarm, why.clone()) },
        };

        let through = known
            .iter()
            .filter_map(|(file, step)| self.locator.functions(*file, &step.place).next())
            .collect();
        let source = known.iter().find(|(_, step)| code_flow::is_event(step));
        let source =
            source.and_then(|(file, step)| self.locator.instructions(*file, &step.place, |_| true).pop());
        let target = Target { kind, sinks: Vec::new(), through, source, waypoints: Vec::new() };
        let mut target = match self.target(target, file, &alarm.place) {
            Ok(target) => target,
            Err(why) => return untraced(alarm, why),
        };
        let chain = match code_flow::itinerary(self.facts, self.locator, &known, target.sinks[0]) {
            Some((itinerary, chain)) => {
                target.waypoints = itinerary.waypoints;
                chain
            }
            None => self.chain(&target),
        };
        let others = claim.has_other_places.then_some("only the first of the report's places was searched");
        let reservation = others.or_else(|| self.reservation(kind, &claim.rule, file, &alarm.place));
        Case { graph: graph(&alarm), alarm, is_stale: false, target: Ok(target), chain, reservation }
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
        let gives_result = |point: Point| {
            let result = program.functions[point.function].body.as_ref().and_then(|body| body.result);
            result.is_some() && point.get(program).is_some_and(|instr| instr.op.result() == result)
        };
        if kind == Kind::UninitializedRead && !self.locator.instructions(file, place, gives_result).is_empty()
        {
            return Some("the report may be about an uninitialised value that is only returned here");
        }
        let is_pointer = |ty| matches!(program.types[ty], Type::Pointer(_));
        let is_stream =
            |ty| ["_IO_FILE *", "__dirstream *"].iter().any(|it| program.types.name(ty).ends_with(it));
        let takes_stream = |point: Point| {
            point.call(program).is_some_and(|call| call.arguments.iter().any(|it| is_stream(it.ty)))
        };
        if matches!(kind, Kind::UseAfterFree | Kind::DoubleFree)
            && !self.locator.instructions(file, place, takes_stream).is_empty()
        {
            return Some("the report may be about a stream that was closed, which only a run can show");
        }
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

fn untraced(alarm: Alarm, why: String) -> Case {
    Case {
        graph: graph(&alarm),
        alarm,
        is_stale: false,
        target: Err(why),
        chain: Vec::new(),
        reservation: None,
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
