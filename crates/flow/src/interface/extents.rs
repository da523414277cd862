//! How many elements lie behind each pointer input of an entry function, by its declaration or by its use.

use std::collections::BTreeMap;

use pathfold_ir::{Body, DeclaredExtent, FunctionId, InputPath, Program, Type, TypeId};

use super::evidence::{Evidence, Fact, Part, Summaries, Use, gather};
use super::{Fill, Members, is_read};
use crate::CallGraph;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extent {
    pub declared: Option<u64>,
    /// Whether that is only the least number of elements, as in `a[static 3]`.
    pub is_least: bool,
    pub count: Option<InputPath>,
    /// The bytes that the count counts, if what the pointer points to is `void`.
    pub unit: u64,
    /// The members that say how much of the count is in use.
    pub fills: Vec<(InputPath, Fill)>,
    /// The bytes at the start that are accessed as one value or structure.
    pub viewed: u64,
    pub is_indexed: bool,
    pub is_string: bool,
    pub members: Members,
}

#[derive(Debug, Default)]
pub struct Extents {
    pub pointers: BTreeMap<InputPath, Extent>,
    /// The integers that the function tests for being negative, and so expects to be.
    pub signed: Vec<InputPath>,
    /// Those that take part in an index, each with its pointer.
    pub indices: Vec<(InputPath, InputPath)>,
}

pub(super) struct Entry<'a> {
    pub(super) program: &'a Program,
    function: FunctionId,
    body: &'a Body,
    pub(super) evidence: &'a Evidence,
}

/// A scalar input, with the path that stands for it in every link of a list.
pub(super) struct Scalar<'a> {
    pub(super) path: InputPath,
    pub(super) name: &'a str,
    ty: TypeId,
}

impl Extents {
    pub fn new(program: &Program, calls: &CallGraph, function: FunctionId) -> Self {
        let Some(body) = &program.functions[function].body else { return Self::default() };
        let is_plain = |&ty: &TypeId| matches!(program.types[ty], Type::Int(_) | Type::Float(_));
        if program.signature(function).parameters.iter().all(is_plain) {
            return Self::default();
        }
        let mut summaries = Summaries::default();
        for callee in calls.callees_first(function) {
            // A second look tells a recursive function about its own calls.
            for _ in 0..1 + usize::from(calls.is_recursive(callee)) {
                summaries.insert(callee, gather(program, callee, &summaries));
            }
        }
        let evidence = &summaries[&function];
        let entry = Entry { program, function, body, evidence };
        let mut uses: BTreeMap<_, Vec<_>> =
            (0..body.parameters.len()).map(|it| (InputPath::parameter(it), Vec::new())).collect();
        for found in &evidence.uses {
            if let Some(pointer) = entry.scalar(&found.pointer) {
                uses.entry(pointer.path).or_default().push(found);
            }
        }
        let extent =
            |(pointer, uses): (InputPath, Vec<_>)| entry.extent(&pointer, &uses).map(|it| (pointer, it));
        let signed = evidence.signed.iter().filter_map(|it| Some(entry.scalar(it)?.path)).collect();
        let index = |found: &Use| match &found.fact {
            Fact::Integer(_, path) => Some((entry.integer(path)?.path, entry.scalar(&found.pointer)?.path)),
            _ => None,
        };
        let indices = evidence.uses.iter().filter_map(index).collect();
        Self { pointers: uses.into_iter().filter_map(extent).collect(), signed, indices }
    }
}

impl<'a> Entry<'a> {
    fn scalar(&self, path: &InputPath) -> Option<Scalar<'a>> {
        let (types, slot) = (&self.program.types, *self.body.parameters.get(path.parameter)?);
        let declared = self.program.signature(self.function).parameters.get(path.parameter);
        let ty = declared.copied().unwrap_or(self.body.slots[slot].ty);
        let mut scalar =
            Scalar { path: InputPath::parameter(path.parameter), name: self.body.parameter_name(slot), ty };
        for &offset in &path.offsets {
            let (mut ty, mut rest, mut name) =
                (types.element(scalar.ty).unwrap_or(scalar.ty), offset, scalar.name);
            while let Type::Record(record) = types[ty] {
                let field = types.records[record].fields.iter().rfind(|field| field.offset <= rest)?;
                (ty, rest, name) = (field.ty, rest - field.offset, field.name.as_deref().unwrap_or(name));
            }
            types.scalar(ty).filter(|_| rest == 0)?;
            if ty != scalar.ty {
                scalar = Scalar { path: scalar.path.then(offset), name, ty };
            }
        }
        Some(scalar)
    }

    pub(super) fn integer(&self, path: &InputPath) -> Option<Scalar<'a>> {
        self.scalar(path)
            .filter(|it| matches!(self.program.types[it.ty], Type::Int(kind) if kind.bits() >= 8))
    }

    fn extent(&self, pointer: &InputPath, uses: &[&Use]) -> Option<Extent> {
        let types = &self.program.types;
        let ty = self.scalar(pointer)?.ty;
        let element = match types[ty] {
            Type::Pointer(element) => element,
            Type::Record(_) => ty,
            _ => return None,
        };
        let has = |fact: Fact| uses.iter().any(|it| it.fact == fact);
        let viewed =
            uses.iter().filter_map(|it| if let Fact::Viewed(size) = it.fact { Some(size) } else { None });
        let mut extent = Extent {
            members: self.members(pointer, element, uses),
            viewed: viewed.max().unwrap_or(0),
            is_indexed: has(Fact::Indexed),
            is_string: has(Fact::String) && types.size(element) == Some(1),
            ..Extent::default()
        };
        // Other units move within an element, as along a row.
        let counts_elements = |it: &&&Use| types.size(element).is_none_or(|size| it.unit == size);
        let uses: Vec<_> = uses.iter().filter(counts_elements).copied().collect();
        extent.unit = uses.iter().map(|it| it.unit).max().unwrap_or(1);
        let declared = pointer.offsets.is_empty().then(|| self.body.extents[pointer.parameter]).flatten();
        match declared {
            Some(DeclaredExtent::Constant(length)) => extent.declared = Some(length),
            Some(DeclaredExtent::Parameter(index)) => extent.count = Some(InputPath::parameter(index)),
            Some(DeclaredExtent::Other | DeclaredExtent::Stated(_)) => {}
            Some(DeclaredExtent::AtLeast(length)) => {
                (extent.declared, extent.is_least) = (Some(length), true);
                self.find_count(pointer, &uses, &mut extent);
            }
            None => self.find_count(pointer, &uses, &mut extent),
        }
        Some(extent)
    }

    fn find_count(&self, pointer: &InputPath, uses: &[&Use], extent: &mut Extent) {
        let mut integers = Vec::new();
        for found in uses {
            if let Fact::Integer(part, path) = &found.fact {
                integers.extend(
                    self.integer(path).filter(|it| is_made_before(&it.path, pointer)).map(|it| (*part, it)),
                );
            }
        }
        let has = |fact: Fact| uses.iter().any(|it| it.fact == fact);
        let plays = |wanted: Part, path: &InputPath| {
            integers.iter().any(|(part, it)| *part == wanted && it.path == *path)
        };
        let is_range_end =
            |end: &Scalar| integers.iter().any(|(part, it)| *part == Part::Start && it.path != end.path);
        let is_candidate = |&(part, ref it): &(Part, Scalar)| match part {
            // A string needs no count, so one that stands before it is another pointer's.
            _ if extent.is_string && distance(pointer, &it.path).0 > 0 => false,
            Part::Start => false,
            Part::Limit if is_named_like_a_count(it.name) => true,
            _ if is_named_like_a_count(it.name) => !extent.is_string || part == Part::Lowered,
            Part::Limit => !is_range_end(it) && !plays(Part::Below, &it.path),
            Part::Lowered => !is_range_end(it) && !is_named_like_a_position(it.name),
            Part::Index | Part::Below => false,
        };
        let mut candidates: Vec<_> =
            integers.iter().filter(|it| is_candidate(it)).map(|(_, it)| it).collect();
        candidates.sort_by_key(|it| {
            (plays(Part::Below, &it.path) && !is_capacity(it.name), distance(pointer, &it.path))
        });
        let is_alone =
            candidates.iter().all(|it| it.path == candidates[0].path && is_named_like_a_count(it.name));
        if has(Fact::Product) || (has(Fact::Sum) && !is_alone) {
            return;
        }
        let is_member = !pointer.offsets.is_empty();
        let stated = self.siblings(pointer).into_iter().find(|it| match is_member {
            true => is_capacity(it.name),
            false => distance(pointer, &it.path) == (0, 1) && (says_length(it.name) || self.is_unused(it)),
        });
        let is_sibling = |it: &Scalar| is_member && distance(pointer, &it.path).0 < 2;
        let has_position = candidates.is_empty() && integers.iter().any(|(_, it)| is_sibling(it));
        let stated = stated
            .or_else(|| self.siblings(pointer).into_iter().find(|it| has_position && says_length(it.name)));
        let is_array = has(Fact::Indexed) || has(Fact::Subscripted);
        let stated = stated.filter(|_| is_array && (!extent.is_string || !candidates.is_empty()));
        extent.count = stated.map(|it| it.path).or(candidates.first().map(|it| it.path.clone()));
        let Some(count) = extent.count.as_ref().filter(|count| is_member && !count.offsets.is_empty()) else {
            return;
        };
        for (_, it) in integers.iter().filter(|(_, it)| !it.path.offsets.is_empty() && it.path != *count) {
            let fill = match () {
                _ if is_named_like_a_count(it.name) => {
                    candidates.iter().any(|other| other.path == it.path).then_some(Fill::Length)
                }
                _ => is_sibling(it).then(|| self.fill(it, None, plays(Part::Below, &it.path))),
            };
            if extent.fills.iter().all(|(known, _)| *known != it.path) {
                extent.fills.extend(fill.map(|fill| (it.path.clone(), fill)));
            }
        }
        // A length beside a capacity, though the function only tests it.
        if extent.fills.is_empty() {
            let is_length =
                |it: &Scalar| it.path != *count && is_named_like_a_count(it.name) && !is_capacity(it.name);
            let has_capacity = self.integer(count).is_some_and(|it| is_capacity(it.name));
            let length = self.siblings(pointer).into_iter().find(is_length).filter(|_| has_capacity);
            extent.fills.extend(length.map(|it| (it.path, Fill::Length)));
        }
    }

    /// A count that the function ignores is still how long the array is.
    fn is_unused(&self, count: &Scalar) -> bool {
        is_named_like_a_count(count.name) && !is_read(self.body, self.body.parameters[count.path.parameter])
    }

    /// The integers among the members that stand beside a pointer, the nearest first, or else the next parameter.
    fn siblings(&self, pointer: &InputPath) -> Vec<Scalar<'a>> {
        const FARTHEST: u64 = 32;
        let paths: Vec<_> = match pointer.offsets.split_last() {
            None => vec![InputPath::parameter(pointer.parameter + 1)],
            Some((&offset, way)) => {
                let owner = InputPath { parameter: pointer.parameter, offsets: way.to_vec() };
                (offset.saturating_sub(FARTHEST)..offset + FARTHEST).map(|it| owner.then(it)).collect()
            }
        };
        let mut siblings: Vec<_> = paths.iter().filter_map(|path| self.integer(path)).collect();
        siblings.sort_by_key(|it| distance(pointer, &it.path));
        siblings
    }
}

/// Whether the integer is a parameter, or lies in an object on the way to the pointer.
fn is_made_before(integer: &InputPath, pointer: &InputPath) -> bool {
    integer.offsets.split_last().is_none_or(|(_, way)| {
        integer.parameter == pointer.parameter
            && way.len() < pointer.offsets.len()
            && pointer.offsets.starts_with(way)
    })
}

/// Orders integers by how likely they belong to the pointer: those after it, then those before it, then others.
fn distance(pointer: &InputPath, integer: &InputPath) -> (u8, u64) {
    let position = |path: &InputPath| path.offsets.last().copied().unwrap_or(path.parameter as u64);
    let (from, to) = (position(pointer), position(integer));
    let group = if pointer.offsets.len() == integer.offsets.len() { u8::from(to < from) } else { 2 };
    (group, from.abs_diff(to))
}

fn is_capacity(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("cap") || name.contains("alloc") || (name.contains("max") && says_length(&name))
}

fn says_length(name: &str) -> bool {
    ["len", "size", "sz", "cap"].iter().any(|part| name.to_lowercase().contains(part))
}

/// Names decide only where use leaves a doubt, as `a[n]` does.
pub(super) fn is_named_like_a_count(name: &str) -> bool {
    const WHOLE: &[&str] = &["n", "m", "na", "nb", "n1", "n2", "nmemb", "nitems", "nbytes", "argc", "used"];
    let name = name.to_lowercase();
    WHOLE.contains(&name.as_str())
        || says_length(&name)
        || ["count", "cnt"].iter().any(|part| name.contains(part))
        || ["num_", "n_", "nelem"].iter().any(|start| name.starts_with(start))
}

fn is_named_like_a_position(name: &str) -> bool {
    const NAMES: &[&str] =
        &["i", "j", "idx", "index", "pos", "position", "hi", "high", "right", "r", "last", "top"];
    NAMES.contains(&name.to_lowercase().as_str())
}
