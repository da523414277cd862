//! Memory divided by the names that a program has for it: members of structures, variables, and arrays by element size.

use std::ops::Range;

use indexmap::IndexSet;
use pathfold_ir::{
    Field, FunctionId, GlobalId, Id, Program, RecordId, Scalar, SlotId, Table, Type, TypeId, id,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

id! {
    /// Two accesses can overlap only if they have one in common.
    pub PlaceId
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    /// Of any structure. Name and offset are the same in each file, and in structures that begin alike.
    Member(Option<String>, u64),
    Global(GlobalId),
    Local(FunctionId, SlotId),
    /// The scalars of this type that lie in no variable or structure. All arrays of characters count.
    Element(String),
    /// A block that has no type yet.
    Untyped,
}

/// What a pointer may point to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// This far into a structure or union.
    Inside(TypeId, u64),
    /// Anywhere in one.
    Among(TypeId),
    /// A scalar or an array of them.
    Scalars(PlaceId),
    Untyped,
    Function(FunctionId),
    /// What a library has made.
    Library,
    /// Any part of any object: code that we can't see knows the program's types.
    Foreign,
}

/// Some kinds of scalar, by size and by whether they are integers, floats or pointers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Kinds(u16);

impl Kinds {
    pub(super) fn of(scalar: Scalar) -> Self {
        let class = match scalar {
            Scalar::Int { .. } => 0,
            Scalar::Float(_) => 1,
            Scalar::Pointer => 2,
        };
        Self((scalar.size() as u16) << (5 * class))
    }

    fn of_size(size: u64) -> Self {
        Self(size as u16 * 0b100_0010_0001)
    }

    fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Default)]
pub(super) struct Layout {
    places: IndexSet<Place, FxBuildHasher>,
    /// Those of the scalars that lie in each place.
    kinds: Vec<Kinds>,
    /// One type for all the copies of a structure that the files have.
    representatives: FxHashMap<(String, Option<u64>, Vec<PlaceId>), TypeId>,
    by_type: FxHashMap<TypeId, Target>,
    /// The places that a cast lays over each one.
    overlays: FxHashMap<PlaceId, Vec<PlaceId>>,
    casts: FxHashSet<(Target, TypeId)>,
    /// The place of each field of each record.
    fields: Table<RecordId, Vec<PlaceId>>,
}

pub(super) const CHARACTERS: PlaceId = PlaceId(0);
pub(super) const UNTYPED: PlaceId = PlaceId(1);
pub(super) const TEXT: Target = Target::Scalars(CHARACTERS);
/// Of a structure with more, not every offset is listed.
pub(super) const MOST_MEMBERS: usize = 1024;
const WHOLE: Range<u64> = 0..u64::MAX;

impl Layout {
    pub(super) fn new(program: &Program) -> Self {
        let mut layout = Self::default();
        layout.integers(8);
        layout.place(Place::Untyped, None);
        layout.errno();
        [16, 32, 64].into_iter().for_each(|bits| _ = layout.integers(bits));
        layout.place(Place::Element("void *".to_owned()), Some(Scalar::Pointer));
        layout.fields = program
            .types
            .records
            .values()
            .map(|it| it.fields.iter().map(|it| layout.member(program, it)).collect())
            .collect();
        for slot in program.functions.values().flat_map(|it| &it.body).flat_map(|it| it.slots.values()) {
            program.types.element(slot.ty).into_iter().for_each(|it| _ = layout.of_type(program, it));
        }
        layout
    }

    fn place(&mut self, place: Place, scalar: Option<Scalar>) -> PlaceId {
        let index = self.places.insert_full(place).0;
        self.kinds.resize(self.places.len(), Kinds::default());
        self.kinds[index].0 |= scalar.map_or(0, |it| Kinds::of(it).0);
        PlaceId::new(index)
    }

    pub(super) fn integers(&mut self, bits: u8) -> PlaceId {
        self.place(Place::Element(bits.to_string()), Some(Scalar::Int { bits, signed: false }))
    }

    /// What each call of the library may set.
    pub(super) fn errno(&mut self) -> PlaceId {
        self.place(Place::Element("errno".to_owned()), Some(Scalar::INT))
    }

    fn holds(&self, place: PlaceId, kinds: Kinds) -> bool {
        self.kinds[place.index()].meets(kinds)
    }

    /// Whether a pointer to such a scalar, which is no character, may be made from one that points here.
    pub(super) fn fits(&mut self, program: &Program, target: Target, kinds: Kinds) -> bool {
        let size = matches!(target, Target::Inside(..)).then_some(1);
        match target {
            Target::Untyped | Target::Function(_) => false,
            Target::Library | Target::Foreign => true,
            TEXT => kinds != Kinds::of(Scalar::Pointer),
            _ => self.touched(program, target, size).into_iter().any(|it| self.holds(it, kinds)),
        }
    }

    fn member(&mut self, program: &Program, field: &Field) -> PlaceId {
        let scalar = program.types.scalar(innermost_element(program, field.ty));
        self.place(Place::Member(field.name.clone(), field.offset), scalar)
    }

    /// Those in which code that we can't see may point to a scalar of this size, or to anything.
    pub(super) fn shared(&self, size: Option<u64>) -> impl Iterator<Item = PlaceId> {
        let fits = move |&(index, place): &(usize, &Place)| {
            !matches!(place, Place::Local(..))
                && size.is_none_or(|size| self.kinds[index].meets(Kinds::of_size(size)))
        };
        self.places.iter().enumerate().filter(fits).map(|it| PlaceId::new(it.0))
    }

    pub(super) fn of_global(&mut self, program: &Program, global: GlobalId) -> Target {
        self.of_variable(program, program.globals[global].ty, Place::Global(global))
    }

    pub(super) fn of_local(
        &mut self,
        program: &Program,
        function: FunctionId,
        slot: SlotId,
        ty: TypeId,
    ) -> Target {
        self.of_variable(program, ty, Place::Local(function, slot))
    }

    fn of_variable(&mut self, program: &Program, ty: TypeId, place: Place) -> Target {
        let element = innermost_element(program, ty);
        match program.types.scalar(element) {
            Some(Scalar::Int { bits: 8, .. }) if element != ty => TEXT,
            Some(scalar) => Target::Scalars(self.place(place, Some(scalar))),
            None => self.of_type(program, ty).unwrap_or(Target::Untyped),
        }
    }

    /// What a pointer to this type points to, if it is no variable or member. Nothing for a function.
    pub(super) fn of_type(&mut self, program: &Program, ty: TypeId) -> Option<Target> {
        let ty = innermost_element(program, ty);
        if let Some(&known) = self.by_type.get(&ty) {
            return Some(known);
        }
        let target = match (&program.types[ty], program.types.size(ty)) {
            (Type::Function(_), _) => return None,
            (_, None) => Target::Untyped,
            (&Type::Record(record), _) => {
                let (members, record) = (self.fields[record].clone(), &program.types.records[record]);
                Target::Inside(
                    *self.representatives.entry((record.name.clone(), record.size, members)).or_insert(ty),
                    0,
                )
            }
            (Type::Int(kind), _) => Target::Scalars(self.integers(kind.bits())),
            _ => {
                Target::Scalars(self.place(Place::Element(program.types.name(ty)), program.types.scalar(ty)))
            }
        };
        Some(*self.by_type.entry(ty).or_insert(target))
    }

    /// After a member's address is taken.
    pub(super) fn advanced(&mut self, program: &Program, target: Target, by: u64, is_array: bool) -> Target {
        let Target::Inside(ty, offset) = target else { return target };
        let offset = offset.saturating_add(by);
        if program.types.size(ty).is_some_and(|size| offset > size) {
            return Target::Among(ty);
        }
        let is_text = self.touched(program, Target::Inside(ty, offset), Some(1)) == [CHARACTERS];
        if is_text && is_array { TEXT } else { Target::Inside(ty, offset) }
    }

    /// After an index is added.
    pub(super) fn strayed(&mut self, program: &Program, target: Target, scale: u64) -> Target {
        let Target::Inside(ty, offset) = target else { return target };
        let is_array = |it: TypeId| matches!(program.types[it], Type::Array(element, _) if program.types.size(element) == Some(scale));
        let steps_by_whole = program.types.size(ty).is_some_and(|size| scale.is_multiple_of(size));
        let stays = (offset > 0 || scale > 1) && starting_at(program, ty, offset).into_iter().any(is_array);
        if stays || steps_by_whole { target } else { Target::Among(ty) }
    }

    /// By an access of this size, or else by one of the whole of what the pointer points to.
    pub(super) fn touched(&mut self, program: &Program, target: Target, size: Option<u64>) -> Vec<PlaceId> {
        let scalar = size.filter(|&size| size.is_power_of_two() && size <= 16);
        let mut places = match target {
            Target::Inside(ty, offset) => {
                let member = || program.types.size(*starting_at(program, ty, offset).first()?);
                let end = size.or_else(member).map_or(u64::MAX, |size| offset.saturating_add(size));
                let is_beyond = program.types.size(ty).is_some_and(|size| end > size && offset < size);
                self.members(program, ty, if is_beyond { WHOLE } else { offset..end })
            }
            Target::Among(ty) => {
                let all = self.members(program, ty, WHOLE).into_iter();
                all.filter(|&it| {
                    scalar.is_none_or(|size| {
                        size == 1 || it == CHARACTERS || self.holds(it, Kinds::of_size(size))
                    })
                })
                .collect()
            }
            Target::Scalars(place) => vec![place],
            Target::Untyped | Target::Library if scalar.is_none() => vec![UNTYPED],
            Target::Untyped | Target::Library => self
                .shared(scalar)
                .filter(|it| matches!(self.places[it.index()], Place::Element(_)))
                .collect(),
            Target::Function(_) => Vec::new(),
            Target::Foreign => self.shared(scalar).collect(),
        };
        let overlaid = places.iter().filter_map(|it| self.overlays.get(it)).flatten();
        places.extend(Vec::from_iter(overlaid.copied()));
        places.sort_unstable();
        places.dedup();
        places
    }

    /// A load is taken to read the member of a union that was last written, so only those of its size count.
    pub(super) fn read_as(&self, places: impl Iterator<Item = PlaceId>, ty: Scalar) -> Vec<PlaceId> {
        let (alike, others): (Vec<_>, _) = places.partition(|&it| self.holds(it, Kinds::of_size(ty.size())));
        if alike.is_empty() { others } else { alike }
    }

    fn members(&mut self, program: &Program, ty: TypeId, range: Range<u64>) -> Vec<PlaceId> {
        self.members_at(program, ty, range).into_iter().map(|it| it.1).collect()
    }

    /// The scalar members that lie in a range, each with its offset in the first element of every array.
    pub(super) fn members_at(
        &mut self,
        program: &Program,
        ty: TypeId,
        range: Range<u64>,
    ) -> Vec<(u64, PlaceId)> {
        let (types, mut found) = (&program.types, Vec::new());
        let (mut pending, mut seen) = (vec![(ty, 0, range, UNTYPED)], FxHashSet::default());
        while let Some((ty, start, range, place)) = pending.pop() {
            match types[ty] {
                _ if !seen.insert((
                    ty,
                    (found.len() < MOST_MEMBERS).then_some(start),
                    range.clone(),
                    place,
                )) => {}
                Type::Array(element, _) => {
                    let size = types.size(element).unwrap_or(1).max(1);
                    let (first, length) = (range.start % size, range.end - range.start);
                    let range = if length > size - first { WHOLE } else { first..first + length };
                    pending.push((element, start, range, if size == 1 { CHARACTERS } else { place }));
                }
                Type::Record(record) => {
                    for (field, &member) in types.records[record].fields.iter().zip(&self.fields[record]) {
                        let is_open = matches!(types[field.ty], Type::Array(_, None | Some(0)));
                        let size = match field.bits {
                            Some(bits) => Some((bits.shift + bits.width).div_ceil(8).into()),
                            None => types.size(field.ty).filter(|_| !is_open),
                        };
                        if field.offset < range.end
                            && size.is_none_or(|size| range.start < field.offset + size)
                        {
                            let end = (range.end - field.offset).min(size.unwrap_or(u64::MAX));
                            let inner = range.start.saturating_sub(field.offset)..end;
                            pending.push((field.ty, start + field.offset, inner, member));
                        }
                    }
                }
                _ => found.push((start, place)),
            }
        }
        found
    }

    /// The program takes what is one thing for a structure.
    pub(super) fn overlay(&mut self, program: &Program, from: Target, record: TypeId) {
        let size = program.types.size(record).filter(|_| self.casts.insert((from, record))).unwrap_or(0);
        for (offset, member) in self.members_at(program, record, 0..size) {
            let others = match from {
                Target::Inside(ty, start) => self.members(program, ty, start + offset..start + offset + 1),
                Target::Scalars(place) => vec![place],
                _ => Vec::new(),
            };
            if !others.contains(&member) {
                let own = self.overlays.entry(member).or_default();
                own.extend(Vec::from_iter(others.into_iter().filter(|it| !own.contains(it))));
            }
        }
    }
}

fn innermost_element(program: &Program, mut ty: TypeId) -> TypeId {
    while let Type::Array(element, _) = program.types[ty] {
        ty = element;
    }
    ty
}

/// The types of all that begins at an offset, the outermost first.
fn starting_at(program: &Program, ty: TypeId, offset: u64) -> Vec<TypeId> {
    let (types, mut found) = (&program.types, Vec::new());
    let (mut pending, mut seen) = (vec![(ty, offset)], FxHashSet::default());
    while let Some((ty, offset)) = pending.pop() {
        if !seen.insert((ty, offset)) {
            continue;
        }
        found.extend((offset == 0).then_some(ty));
        match types[ty] {
            Type::Array(element, _) => {
                pending
                    .extend(types.size(element).and_then(|size| Some((element, offset.checked_rem(size)?))));
            }
            Type::Record(record) => {
                let fields = &types.records[record].fields;
                let last = fields.iter().map(|it| it.offset).filter(|&it| it <= offset).max();
                let mut holders: Vec<_> = fields.iter().filter(|it| Some(it.offset) == last).collect();
                holders.sort_by_key(|it| types.size(it.ty));
                pending.extend(holders.into_iter().map(|it| (it.ty, offset - it.offset)));
            }
            _ => {}
        }
    }
    found
}
