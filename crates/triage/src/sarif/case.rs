//! Ties another tool's claims to the program.

use std::collections::BTreeMap;
use std::rc::Rc;

use pathfold_flow::Facts;
use pathfold_ir::FileId;
use pathfold_wire::{Alarm, FlowEdge, FlowGraph, FlowNode, FlowRole, Place, Remark};

use super::aim::Aim;
use super::changes::Contents;
use super::moves::Moves;
use super::paths::{self, Candidate};
use super::{Claim, Disk, Log};
use crate::Case;
use crate::locate::{Locator, Origin};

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
        let (fault, file) = match (claim.fault, file, change) {
            (Some(fault), Ok(file), None) => (fault, file),
            (None, ..) => {
                return untraced(
                    alarm,
                    format!("Pathfold does not trace this kind of report ({})", claim.rule),
                );
            }
            (_, Err(why), _) => return untraced(alarm, why),
            (_, _, Some(why)) => return Case { is_stale: true, ..untraced(alarm, why.clone()) },
        };

        let (facts, locator, place) = (self.facts, self.locator, &alarm.place);
        let mut case = untraced(alarm.clone(), String::new());
        if let Err(why) = (Aim { facts, locator, claim, fault, file, place, steps: &known }).fill(&mut case) {
            case.target = Err(why);
        }
        case
    }
}

fn untraced(alarm: Alarm, why: String) -> Case {
    let graph = graph(&alarm);
    Case::new(alarm, graph, Err(why))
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
