//! Andersen's analysis: sets of cells flow along edges, and rules add edges as the sets grow.

use std::collections::VecDeque;

use indexmap::IndexMap;
use pathfold_ir::{FunctionId, Program, SlotId, Table, id};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cells::{Cell, CellId, Cells, Object};
use super::sparse::Sparse;
use super::{External, Point};

id!(pub(super) PointerId);

/// A set of this many cells says little and costs much. Any further object is treated as leaked,
/// and the set gets the outside, which stands for all leaked objects, or the text, for those without pointers.
const LARGEST_SET: u32 = 48;
/// What is copied out of a union of more bytes may end up anywhere in the target.
const WIDEST_UNION: u64 = 128;

/// Something that holds pointers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Slot(FunctionId, SlotId),
    Address(CellId),
    Field(Object, u64),
    /// What is stored at an unknown place in an object, and so may be in each of its fields.
    Anywhere(Object),
    /// What any field of an object holds.
    Everything(Object),
    /// What a copy carries at this distance from its start.
    Lane(usize, Option<u64>),
    /// The pointers that have been converted to integers.
    Integers,
    /// The pointers that unknown code has got.
    Leaked,
}

/// What to do for each cell that a pointer may point to.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    Load(PointerId),
    Store(PointerId),
    /// Stores at an unknown place in the cell's object.
    Scatter(PointerId),
    Member {
        to: PointerId,
        offset: u64,
        array: u64,
    },
    /// Arithmetic in bytes, which may reach any field unless it stays in an array member.
    Stray(PointerId),
    CopyFrom(usize),
    CopyTo(usize),
    Call(Point),
    /// Passes on what a wrapper returns, except for the blocks that it makes.
    Unwrap(PointerId),
    /// Unknown code can reach it.
    Escape,
}

#[derive(Default)]
struct Pointer {
    set: Sparse,
    /// How many of its cells are of objects that may hold pointers.
    holders: u32,
    /// What it has yet to pass on.
    news: Sparse,
    edges: Vec<PointerId>,
    rules: Vec<Rule>,
}

struct ByteCopy {
    size: Option<u64>,
    lanes: Vec<Option<u64>>,
    targets: Vec<CellId>,
}

pub(super) struct Solver<'p> {
    pub(super) program: &'p Program,
    pub(super) cells: Cells,
    pub(super) externals: Table<FunctionId, Option<External>>,
    /// This and `ids` are gone through in order, which a hash must not decide: it differs between machines.
    pub(super) callees: IndexMap<Point, Vec<FunctionId>, FxBuildHasher>,
    pub(super) escaped: FxHashSet<Object>,
    /// The objects that some set has the text in place of.
    pub(super) as_text: FxHashSet<Object>,
    pub(super) has_opaque_calls: bool,
    pub(super) wrappers: FxHashSet<FunctionId>,
    /// The allocations that may give null.
    pub(super) failing: FxHashSet<Point>,
    /// The functions that move bytes from one of their parameters to another.
    pub(super) byte_copies: FxHashSet<(FunctionId, SlotId, SlotId)>,
    pointers: Table<PointerId, Pointer>,
    ids: IndexMap<Holder, PointerId, FxBuildHasher>,
    edges: FxHashSet<(PointerId, PointerId)>,
    copies: Vec<ByteCopy>,
    /// The offsets of each object that hold something, and the copies that read from an offset on.
    fields: FxHashMap<Object, Vec<u64>>,
    readers: FxHashMap<Object, Vec<(u64, usize)>>,
    new_fields: Vec<(Object, u64)>,
    waiting: VecDeque<PointerId>,
}

impl<'p> Solver<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        let (cells, callees, escaped, pointers, ids, edges) = Default::default();
        let (as_text, copies, fields, readers, new_fields, waiting) = Default::default();
        let (has_opaque_calls, wrappers) = (false, super::wrappers::wrappers(program));
        let external = |id| program.functions[id].body.is_none().then(|| External::new(program, id));
        Self {
            program,
            externals: program.functions.ids().map(external).collect(),
            cells,
            callees,
            escaped,
            has_opaque_calls,
            wrappers,
            failing: FxHashSet::default(),
            byte_copies: FxHashSet::default(),
            pointers,
            ids,
            edges,
            as_text,
            copies,
            fields,
            readers,
            new_fields,
            waiting,
        }
    }

    pub(super) fn solve(&mut self) {
        loop {
            if let Some((object, offset)) = self.new_fields.pop() {
                for (start, copy) in self.readers.get(&object).cloned().unwrap_or_default() {
                    self.copy_field(copy, object, start, offset);
                }
            } else if let Some(pointer) = self.waiting.pop_front() {
                self.pass_on(pointer);
            } else {
                return;
            }
        }
    }

    fn pass_on(&mut self, pointer: PointerId) {
        let news = std::mem::take(&mut self.pointers[pointer].news);
        for rule in self.pointers[pointer].rules.clone() {
            news.iter().for_each(|cell| self.apply(rule, cell));
        }
        for index in 0..self.pointers[pointer].edges.len() {
            self.add(self.pointers[pointer].edges[index], &news);
        }
    }

    /// The set of each slot that may hold a pointer.
    pub(super) fn slots(&self) -> impl Iterator<Item = (FunctionId, SlotId, Vec<CellId>)> {
        self.ids.iter().filter_map(|(holder, &id)| match *holder {
            Holder::Slot(function, slot) => Some((function, slot, self.pointers[id].set.iter().collect())),
            _ => None,
        })
    }

    pub(super) fn pointer(&mut self, holder: Holder) -> PointerId {
        if let Some(&id) = self.ids.get(&holder) {
            return id;
        }
        let id = self.pointers.push(Pointer::default());
        self.ids.insert(holder, id);
        match holder {
            Holder::Address(cell) => self.add(id, &Sparse::of(cell)),
            Holder::Field(object, offset) => {
                self.connect(Holder::Anywhere(object), holder);
                self.connect(holder, Holder::Everything(object));
                self.fields.entry(object).or_default().push(offset);
                self.new_fields.push((object, offset));
            }
            Holder::Everything(object) => self.connect(Holder::Anywhere(object), holder),
            _ => {}
        }
        id
    }

    pub(super) fn address(&mut self, object: Object, offset: u64) -> PointerId {
        let cell = self.cells.at(self.program, object, Some(offset), 0);
        self.pointer(Holder::Address(cell))
    }

    pub(super) fn connect(&mut self, from: Holder, to: Holder) {
        let (from, to) = (self.pointer(from), self.pointer(to));
        self.edge(from, to);
    }

    pub(super) fn edge(&mut self, from: PointerId, to: PointerId) {
        if from != to && self.edges.insert((from, to)) {
            self.pointers[from].edges.push(to);
            self.add(to, &self.pointers[from].set.clone());
        }
    }

    pub(super) fn rule(&mut self, pointer: PointerId, rule: Rule) {
        let Pointer { set, news, rules, .. } = &mut self.pointers[pointer];
        rules.push(rule);
        set.without(news).iter().for_each(|cell| self.apply(rule, cell));
    }

    pub(super) fn copy(&mut self, target: PointerId, source: PointerId, size: Option<u64>) {
        let copy = self.copies.len();
        self.copies.push(ByteCopy { size, lanes: Vec::new(), targets: Vec::new() });
        self.rule(source, Rule::CopyFrom(copy));
        self.rule(target, Rule::CopyTo(copy));
    }

    fn add(&mut self, to: PointerId, cells: &Sparse) {
        let mut added = cells.without(&self.pointers[to].set);
        if !added.is_empty() && self.pointers[to].set.len() + added.len() > LARGEST_SET {
            added = self.widened(to, &added).without(&self.pointers[to].set);
        }
        let Pointer { set, news, holders, .. } = &mut self.pointers[to];
        if !added.is_empty() {
            *holders += self.cells.count_holders(&added);
            self.waiting.extend(news.is_empty().then_some(to));
            set.include(&added);
            news.include(&added);
        }
    }

    /// What a large set gets in place of these cells.
    fn widened(&mut self, to: PointerId, added: &Sparse) -> Sparse {
        let leaked = self.pointer(Holder::Leaked);
        if to == leaked {
            return added.clone();
        }
        let is_full = self.pointers[to].holders + self.cells.count_holders(added) > LARGEST_SET;
        let mut kept = Sparse::default();
        for cell in added.iter() {
            let stand_in = match self.cells.all[cell].object {
                // A table of functions is large, and exact.
                Object::Null | Object::Function(_) | Object::Literal => None,
                _ if !self.cells.may_hold_pointers(cell) => Some(Object::Text),
                _ => is_full.then_some(Object::Outside),
            };
            match stand_in {
                Some(Object::Text) => self.as_text.extend([self.cells.all[cell].object]),
                Some(_) => self.add(leaked, &Sparse::of(cell)),
                None => {}
            }
            kept.include(&Sparse::of(stand_in.map_or(cell, |it| self.cells.at(self.program, it, None, 0))));
        }
        kept
    }

    fn apply(&mut self, rule: Rule, id: CellId) {
        let Cell { object, offset, array } = self.cells.all[id];
        let has_contents = !matches!(object, Object::Null | Object::Function(_));
        match rule {
            Rule::Member { to, offset: by, array } => {
                let moved =
                    self.cells.at(self.program, object, offset.map(|it| it.saturating_add(by)), array);
                self.add(to, &Sparse::of(moved));
            }
            Rule::Stray(to) => {
                let moved = if array > 0 { id } else { self.cells.at(self.program, object, None, 0) };
                self.add(to, &Sparse::of(moved));
            }
            Rule::Unwrap(to) => {
                if !matches!(object, Object::Heap(site) if self.wrappers.contains(&site.function)) {
                    self.add(to, &Sparse::of(id));
                }
            }
            Rule::Call(point) => self.call_object(point, object),
            Rule::Escape => self.escape(object),
            _ if !has_contents => {}
            Rule::Load(to) => {
                let from =
                    self.pointer(offset.map_or(Holder::Everything(object), |at| Holder::Field(object, at)));
                self.edge(from, to);
            }
            Rule::Store(from) => self.store(from, object, offset),
            Rule::Scatter(from) => self.store(from, object, offset.filter(|_| array > 0)),
            Rule::CopyFrom(copy) => self.copy_from(copy, object, offset),
            Rule::CopyTo(copy) => {
                self.copies[copy].targets.push(id);
                self.copies[copy].lanes.clone().into_iter().for_each(|lane| self.deliver(copy, lane, id));
            }
        }
    }

    pub(super) fn store(&mut self, from: PointerId, object: Object, offset: Option<u64>) {
        let cell = self.cells.at(self.program, object, offset, 0);
        let offset = self.cells.all[cell].offset;
        let to = self.pointer(match (object, offset) {
            (Object::Null | Object::Function(_) | Object::Literal | Object::Text, _) => return,
            (Object::Outside, _) => Holder::Leaked,
            (_, None) => Holder::Anywhere(object),
            (_, Some(offset)) => Holder::Field(object, offset),
        });
        self.edge(from, to);
    }

    fn copy_from(&mut self, copy: usize, object: Object, start: Option<u64>) {
        let Some(start) = start else { return self.feed(copy, None, Holder::Everything(object)) };
        self.feed(copy, None, Holder::Anywhere(object));
        self.readers.entry(object).or_default().push((start, copy));
        for offset in self.fields.get(&object).cloned().unwrap_or_default() {
            self.copy_field(copy, object, start, offset);
        }
    }

    fn copy_field(&mut self, copy: usize, object: Object, start: u64, offset: u64) {
        let (field, size) = (Holder::Field(object, offset), self.copies[copy].size.unwrap_or(u64::MAX));
        let Some(first) = offset.checked_sub(start) else { return };
        // What a union holds may lie in any of its words.
        let extent = object.union_at(self.program, offset).unwrap_or(1).min(size.saturating_sub(first));
        if extent > WIDEST_UNION {
            return self.feed(copy, None, field);
        }
        (first..first + extent).step_by(8).for_each(|lane| self.feed(copy, Some(lane), field));
    }

    fn feed(&mut self, copy: usize, lane: Option<u64>, from: Holder) {
        if !self.ids.contains_key(&Holder::Lane(copy, lane)) {
            self.copies[copy].lanes.push(lane);
            self.copies[copy].targets.clone().into_iter().for_each(|target| self.deliver(copy, lane, target));
        }
        self.connect(from, Holder::Lane(copy, lane));
    }

    fn deliver(&mut self, copy: usize, lane: Option<u64>, target: CellId) {
        let (from, Cell { object, offset, .. }) =
            (self.pointer(Holder::Lane(copy, lane)), self.cells.all[target]);
        self.store(from, object, offset.zip(lane).map(|(start, distance)| start.saturating_add(distance)));
    }
}
