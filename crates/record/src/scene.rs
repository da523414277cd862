//! The variables and objects of the current state that are worth showing.

use std::collections::BTreeMap;

use pathfold_exec::Activation;
use pathfold_ir::{Span, Storage, Type, TypeId};
use pathfold_state::{Compound, Location, Object, ObjectId, Origin, Pointer, Value};
use pathfold_wire::{Layout, Region};

use super::contents::{Cell, Outlook};
use crate::view::View;

const MOST_FRAMES: usize = 20;
const MOST_OBJECTS: usize = 48;
/// Of the threads that do not run: how many show their calls, and how many calls each.
pub(crate) const MOST_THREADS: usize = 12;
const MOST_PAUSED_FRAMES: usize = 4;

/// A variable or an object.
pub(super) struct Shown {
    pub(super) name: String,
    pub(super) ty: Option<TypeId>,
    pub(super) object: Option<ObjectId>,
    pub(super) region: Region,
    pub(super) is_alive: bool,
    /// Where a variable is declared.
    declaration: Option<Span>,
    /// Its line, if that is what tells it from another of its name.
    pub(super) line: Option<u32>,
    pub(super) is_shadowed: bool,
    pub(super) cells: Vec<Cell>,
    pub(super) layout: Layout,
}

/// All that is in view.
#[derive(Default)]
pub(super) struct Scene {
    /// For the innermost calls of the user's functions, innermost first.
    pub(super) frames: Vec<Vec<Shown>>,
    /// The same for the threads that do not run. Their slots are not the state's.
    pub(super) paused: Vec<(usize, Vec<Vec<Shown>>)>,
    pub(super) others: Vec<Shown>,
    /// How many globals and live blocks are left out.
    pub(super) omitted: u32,
    /// What the pointers take each object for.
    pub(super) types: BTreeMap<ObjectId, TypeId>,
}

impl Shown {
    /// The name of a part of it, in a sentence or a table.
    pub(super) fn name_of(&self, cell: &Cell) -> String {
        let line = self.line.filter(|_| self.is_shadowed).map(|line| format!(" (line {line})"));
        format!("{}{}{}", self.name, cell.path, line.unwrap_or_default())
    }

    /// Where a variable lies whose address is never taken.
    pub(super) fn slot(&self) -> Option<Location> {
        self.cells.first().map(|cell| cell.location).filter(|_| self.object.is_none())
    }
}

impl Scene {
    pub(super) fn all(&self) -> impl Iterator<Item = &Shown> {
        self.frames.iter().chain(self.paused.iter().flat_map(|it| &it.1)).flatten().chain(&self.others)
    }

    pub(super) fn frames_of(&self, thread: usize, running: usize) -> &[Vec<Shown>] {
        let paused = self.paused.iter().find(|it| it.0 == thread).map_or(&[][..], |it| &it.1);
        if thread == running { &self.frames } else { paused }
    }

    /// The cells at these places, each with its name.
    pub(super) fn cells_at(&self, places: &[Location]) -> Vec<(String, &Cell)> {
        let paused = self.paused.iter().flat_map(|it| &it.1).flatten().filter(|it| it.object.is_some());
        let all = self.frames.iter().flatten().chain(paused).chain(&self.others);
        let cells = all.flat_map(|shown| shown.cells.iter().map(move |cell| (shown, cell)));
        cells
            .filter(|(_, cell)| cell.is_among(places))
            .map(|(shown, cell)| (shown.name_of(cell), cell))
            .collect()
    }
}

impl View<'_, '_> {
    pub(super) fn scene(&self, outlook: &Outlook) -> Scene {
        let frames = self.frames_of(self.state.running(), MOST_FRAMES, outlook);
        let mut scene = Scene { frames, ..Scene::default() };
        if self.state.has_threads() {
            scene.paused = self.paused_frames(outlook);
        }
        let is_own = |&id: &ObjectId| match self.state[id].origin {
            Origin::Global(_) => self.declaration(id).is_some(),
            _ => self.state[id].is_live_block(),
        };
        let own: Vec<_> = self.state.objects().ids().filter(is_own).collect();
        let (mut wanted, mut types) = (Vec::from_iter(outlook.culprit), BTreeMap::new());
        scene.all().for_each(|shown| self.follow_pointers(shown, &mut wanted, &mut types));
        wanted.extend(own.iter().take(MOST_OBJECTS));
        // Those whose type a pointer has told go first, so that they can tell that of the others.
        while scene.others.len() < MOST_OBJECTS && !wanted.is_empty() {
            let has_type = |id: &ObjectId| types.contains_key(id) || self.object_type(*id).is_some();
            let id = wanted.remove(wanted.iter().position(has_type).unwrap_or(0));
            if !scene.all().any(|shown| shown.object == Some(id)) {
                let shown = self.shown_object(id, types.get(&id).copied(), outlook);
                self.follow_pointers(&shown, &mut wanted, &mut types);
                scene.others.push(shown);
            }
        }
        scene.others.sort_by_key(|shown| shown.object);
        scene.omitted =
            (own.len() - scene.others.iter().filter_map(|it| it.object).filter(is_own).count()) as u32;
        scene.types = scene.others.iter().filter_map(|shown| shown.object.zip(shown.ty)).collect();
        self.tell_namesakes_apart(&mut scene);
        scene
    }

    fn frames_of(&self, thread: usize, most: usize, outlook: &Outlook) -> Vec<Vec<Shown>> {
        let has_ended = self.state.has_threads() && self.state.roster().threads[thread].has_ended();
        let own = self.activations_of(thread).filter(|it| !it.frame.is_built_in && !has_ended);
        own.take(most).map(|it| self.variables(thread, &it, outlook)).collect()
    }

    #[inline(never)]
    fn paused_frames(&self, outlook: &Outlook) -> Vec<(usize, Vec<Vec<Shown>>)> {
        let threads = self.state.roster().threads.iter().enumerate();
        let paused =
            threads.filter(|it| it.0 != self.state.running() && !it.1.has_ended()).take(MOST_THREADS);
        paused.map(|(thread, _)| (thread, self.frames_of(thread, MOST_PAUSED_FRAMES, outlook))).collect()
    }

    fn follow_pointers(
        &self,
        shown: &Shown,
        wanted: &mut Vec<ObjectId>,
        known: &mut BTreeMap<ObjectId, TypeId>,
    ) {
        let types = &self.program.types;
        for cell in &shown.cells {
            let Some(pointer) = self.shown_target(cell.value) else { continue };
            wanted.push(pointer.object);
            // The smaller of two types is that of a member, or of bytes.
            if let Some(ty) = cell.ty.and_then(|ty| types.element(ty)).filter(|&ty| types.size(ty).is_some())
            {
                let known = known.entry(pointer.object).or_insert(ty);
                *known = std::cmp::max_by_key(ty, *known, |&ty| types.size(ty));
            }
        }
    }

    /// Of two variables with one name, the program means the one that was declared last, in the innermost block.
    fn tell_namesakes_apart(&self, scene: &mut Scene) {
        let innermost = scene.frames.first().into_iter().flatten();
        let locals: Vec<_> = innermost.map(|shown| shown.name.clone()).collect();
        let note_line = |shown: &mut Shown| shown.line = shown.declaration.map(|it| self.code.place(it).line);
        let paused = scene.paused.iter_mut().flat_map(|it| &mut it.1);
        for group in scene.frames.iter_mut().chain(paused).chain([&mut scene.others]) {
            for index in 0..group.len() {
                let (own, start) = (&group[index], |shown: &Shown| shown.declaration.map(|span| span.start));
                let namesakes = group.iter().filter(|other| other.name == own.name);
                let is_hidden_global = own.region == Region::Global && locals.contains(&own.name);
                if is_hidden_global || namesakes.clone().count() > 1 {
                    let is_outer =
                        own.region == Region::Stack && namesakes.map(start).max() != Some(start(own));
                    group[index].is_shadowed = is_hidden_global || is_outer;
                    note_line(&mut group[index]);
                }
            }
        }
    }

    /// Where the user's code declares an object by name.
    pub(super) fn declaration(&self, id: ObjectId) -> Option<Span> {
        let (name, span) = match self.state[id].origin {
            Origin::Global(global) => (&self.program.globals[global].name, self.program.globals[global].span),
            Origin::Stack { slot: Some(slot), .. } => (&slot.name, slot.span),
            _ => return None,
        };
        (name.is_some() && !self.program.is_built_in(span)).then_some(span)
    }

    /// The data that a value points to.
    pub(super) fn shown_target(&self, value: Value) -> Option<Pointer> {
        let Value::Pointer(pointer) = self.made(value) else { return None };
        let origin = &self.state.objects().get(pointer.object)?.origin;
        (!matches!(origin, Origin::Null | Origin::Function(_))).then_some(pointer)
    }

    /// What a lazy pointer has become, if it has been used.
    pub(super) fn made(&self, value: Value) -> Value {
        match value {
            Value::Compound(id)
                if let Compound::Lazy(holder) = self.compound(id)
                    && self.state.objects().get(holder).is_some() =>
            {
                Some(self.peek_value(holder, 0, 8)).filter(|&made| made != Value::Unset).unwrap_or(value)
            }
            _ => value,
        }
    }

    fn variables(&self, thread: usize, activation: &Activation, outlook: &Outlook) -> Vec<Shown> {
        let (frame, types) = (activation.frame, &self.program.types);
        let node = &frame.body.nodes[activation.node];
        let is_leaving = activation.node == frame.body.exit;
        let mut variables = Vec::new();
        for (id, slot) in frame.body.slots.iter() {
            let is_result = is_leaving
                && Some(id) == frame.body.result
                && types.scalar(self.program.signature(frame.function).result).is_some();
            let Some(name) = slot.name.as_deref().or(is_result.then_some("return value")) else { continue };
            let is_declared = slot.scope.file == node.span.file
                && slot.scope.start < node.span.end
                && node.span.start < slot.scope.end;
            // A parameter that lives in memory arrives in a slot without a scope.
            let is_parameter = frame.body.parameters.contains(&id) && slot.scope.start < slot.scope.end;
            let is_pending = activation.instr.is_some()
                && node.span.contains(slot.span)
                && !frame.body.parameters.contains(&id);
            if !(is_result || is_parameter || is_declared) || (is_pending && slot.storage == Storage::Value) {
                continue;
            }
            let (index, value) = (frame.slot(id), self.state.stack(thread).slot(frame.slot(id)));
            match (slot.storage, value, types.scalar(slot.ty)) {
                (Storage::Object, Value::Pointer(pointer), _) => {
                    let origin = self.state.objects().get(pointer.object).map(|object| &object.origin);
                    if matches!(origin, Some(Origin::Stack { slot: Some(own), .. }) if std::ptr::eq(*own, slot))
                    {
                        variables.push(self.shown_object(pointer.object, None, outlook));
                    }
                }
                (Storage::Value, _, Some(scalar)) => {
                    let location = Location::Slot(index as u32);
                    variables.push(Shown {
                        name: name.to_owned(),
                        ty: Some(slot.ty),
                        object: None,
                        region: Region::Stack,
                        is_alive: true,
                        declaration: Some(slot.span),
                        line: None,
                        is_shadowed: false,
                        cells: vec![Cell {
                            path: String::new(),
                            location,
                            ty: Some(slot.ty),
                            scalar,
                            value,
                            meaning: None,
                        }],
                        layout: Layout::Cell(0),
                    });
                }
                _ => {}
            }
        }
        variables
    }

    fn shown_object(&self, id: ObjectId, pointed_as: Option<TypeId>, outlook: &Outlook) -> Shown {
        let object = &self.state[id];
        let is_data = |&ty: &TypeId| !matches!(self.program.types[ty], Type::Void | Type::Function(_));
        let ty = self.object_type(id).filter(is_data).or(pointed_as);
        let (cells, layout) = self.contents(id, ty, outlook);
        let region = match object.origin {
            Origin::Global(global) if self.program.globals[global].name.is_none() => Region::Literal,
            Origin::Stack { .. } => Region::Stack,
            Origin::Heap(_) => Region::Heap,
            Origin::Input(_) => Region::Input,
            _ => Region::Global,
        };
        Shown {
            name: self.short_name(id),
            ty,
            object: Some(id),
            region,
            is_alive: object.is_alive(),
            declaration: self.declaration(id),
            line: None,
            is_shadowed: false,
            cells,
            layout,
        }
    }

    /// Heap blocks are numbered in the order of their allocation on this path.
    pub(super) fn short_name(&self, id: ObjectId) -> String {
        let is_block = |object: &Object| matches!(object.origin, Origin::Heap(_));
        if !self.state.objects().get(id).is_some_and(is_block) {
            return self.object_name(id);
        }
        format!(
            "block{}",
            self.state.objects().values().take(id.0 as usize + 1).filter(|it| is_block(it)).count()
        )
    }
}
