//! Reading the undo log at the end of an iteration. A summary covers the state only if it makes unknown all that differs
//! from the state on entry, so a proof's soundness rests on this file.

use std::collections::BTreeMap;
use std::rc::Rc;

use pathfold_exec::{Path, Whole};
use pathfold_ir::{NodeId, Scalar, Storage};
use pathfold_state::cell::Combined;
use pathfold_state::{Byte, Header, Layer, Location, Mark, ObjectId, Origin, Undo, Value};

use crate::plan::{Growth, Plan, Region};
use crate::variable::{Home, Variable};

/// More scalars of one object than this are a region.
const MOST_SCALARS: usize = 8;

/// What the plan lacks. Nothing if the state has another shape than on entry: a lifetime has begun or ended, a pointer
/// leads to another object, or the library's state has changed.
pub(crate) fn beyond(path: &Path, plan: &Plan, mark: &Mark, head: NodeId) -> Option<Growth> {
    let (mut slots, mut bytes, mut headers) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    // Backwards, so that the content on entry has the last word.
    for undo in path.state.log().since(mark.log).rev() {
        match *undo {
            Undo::Slot(index, old) => _ = slots.insert(index as usize, old),
            Undo::Byte(object, offset, old) if object.0 < mark.objects => {
                _ = bytes.insert((object, offset), old)
            }
            Undo::Header(object, ref old) if object.0 < mark.objects => _ = headers.insert(object, &**old),
            Undo::Frame(index, _) if index < mark.at.depth => return None,
            _ => {}
        }
    }
    // The variables of a recursion's activation are out of reach of the next, whose pointers lead where its own do.
    let is_apart = |origin: &Origin| plan.frame.is_some() && matches!(origin, Origin::Stack { .. });
    if path
        .state
        .objects_since(mark.objects)
        .any(|(_, object)| object.is_alive() && !is_apart(&object.origin))
    {
        return None;
    }
    let mut growth = Growth::default();
    for (index, _) in slots.into_iter().filter(|&(index, old)| path.state.peek_slot(index) != old) {
        add_slot(path, plan, head, index, &mut growth)?;
    }
    for (object, old) in headers {
        add_layers(path, plan, object, old, &mut growth)?;
    }
    let written: Vec<_> =
        bytes.into_iter().filter(|&((object, offset), _)| !plan.has_byte(object, offset)).collect();
    for own in written.chunk_by(|a, b| a.0.0 == b.0.0) {
        add_bytes(
            path,
            own[0].0.0,
            &Vec::from_iter(own.iter().map(|&((_, offset), old)| (offset, old))),
            &mut growth,
        )?;
    }
    #[cfg(test)]
    crate::tests::OVERSIGHT.get()(&mut growth);
    let homes = growth.variables.iter().map(|it| it.home);
    let mut homes = homes.chain(growth.regions.iter().map(|it| Home::Memory(it.object, it.range.start)));
    let is_rigid = |home| {
        plan.rigid.iter().any(|&rigid| {
            rigid == home || matches!((rigid, home), (Home::Memory(a, _), Home::Memory(b, _)) if a == b)
        })
    };
    let is_fit = plan.for_this_call(path).values(path).is_some()
        && !plan.regions.iter().chain(&growth.regions).any(|it| it.holds_pointer(path));
    (is_fit && !homes.any(is_rigid)).then_some(growth)
}

fn add_slot(path: &Path, plan: &Plan, head: NodeId, index: usize, growth: &mut Growth) -> Option<()> {
    let (frame, home) = (path.state.frame(), Home::Slot(index));
    // From there on lie the cells that count this frame's iterations, and the frames of calls that have returned. A
    // recursion's frames are each call's own.
    let is_past = index >= plan.frame.map_or(frame.layout[1] as usize, |it| it.0);
    if is_past || plan.dead.contains(&index) || plan.variables.iter().any(|it| it.home == home) {
        return Some(());
    }
    let id = frame.own_slot(index)?;
    let slot = &frame.body.slots[id];
    if slot.name.is_some() || path.code.liveness(frame).is_live(head, id) {
        let variable = Variable::typed(path, home, slot.ty, slot.name.clone());
        growth.variables.push(variable.filter(|_| slot.storage == Storage::Value)?);
    }
    Some(())
}

fn add_layers(path: &Path, plan: &Plan, object: ObjectId, old: &Header, growth: &mut Growth) -> Option<()> {
    // It is taken apart in full, so that a new field does not compile until it is compared.
    let Header {
        size,
        life,
        is_read_only,
        is_elastic,
        is_text,
        frontier,
        is_kept,
        address,
        background,
        alias: _,
    } = old;
    let new = &path.state[object].header;
    let is_alike = (size, life, is_read_only, is_elastic, is_text, is_kept, address)
        == (
            &new.size,
            &new.life,
            &new.is_read_only,
            &new.is_elastic,
            &new.is_text,
            &new.is_kept,
            &new.address,
        )
        && frontier.as_ref().map(Rc::as_ptr) == new.frontier.as_ref().map(Rc::as_ptr);
    let is_same = |(a, b): (&Layer, &Layer)| {
        (a.start, a.length, a.from) == (b.start, b.length, b.from) && Rc::ptr_eq(&a.image, &b.image)
    };
    let (before, after) = (background.layers(), new.background.layers());
    let has_kept_old = background.fill == new.background.fill
        && before.len() <= after.len()
        && before.iter().zip(after).all(is_same);
    let ranges = match has_kept_old {
        true => after[before.len()..].iter().map(|it| it.hull.clone()).collect(),
        false => vec![Layer::ANYWHERE],
    };
    for range in ranges.into_iter().filter(|range| !plan.has_range(object, range)) {
        growth.regions.push(is_data(path, object).then_some(Region { object, range })?);
    }
    is_alike.then_some(())
}

/// `written` has each byte's offset and what it held on entry.
fn add_bytes(path: &Path, object: ObjectId, written: &[(u64, Byte)], growth: &mut Growth) -> Option<()> {
    let changed: Vec<_> =
        written.iter().filter(|&&(at, old)| path.state[object].peek(at) != old).map(|it| it.0).collect();
    let (Some(&first), Some(&last)) = (changed.first(), changed.last()) else { return Some(()) };
    is_data(path, object).then_some(())?;
    let mut variables: Vec<Variable> = Vec::new();
    for offset in changed {
        if variables.last().and_then(Variable::bytes).is_some_and(|it| it.1.contains(&offset)) {
            continue;
        }
        match variable_at(path, object, offset, written).filter(|_| variables.len() < MOST_SCALARS) {
            Some(variable) => variables.push(variable),
            None => {
                growth.regions.push(Region { object, range: first..last.saturating_add(1) });
                return Some(());
            }
        }
    }
    growth.variables.extend(variables);
    Some(())
}

/// The library takes its own flags for true or false, and so cannot work on unknown ones.
pub(crate) fn is_data(path: &Path, object: ObjectId) -> bool {
    matches!(path.state[object].origin, Origin::Library("errno"))
        || path.state.combined(Location::Byte(object, 0), &path.program.types) == Combined::Conditional
}

/// The scalar that holds a byte: by the declared type, or else by what was stored there.
fn variable_at(path: &Path, object: ObjectId, offset: u64, written: &[(u64, Byte)]) -> Option<Variable> {
    let (types, name) = (&path.program.types, path.variable_name(object));
    if let Some(ty) = path.object_type(object) {
        let whole = Whole {
            name: name.as_deref().unwrap_or_default(),
            ty,
            is_pointer: path.is_named_by_pointer(object),
        };
        return (0..8).filter_map(|back| Some((back, offset.checked_sub(back)?))).find_map(
            |(back, start)| {
                let (text, ty) = whole
                    .part(types, start as i64, &|ty| types.scalar(ty).is_some_and(|it| it.size() > back))?;
                Variable::typed(path, Home::Memory(object, start), ty, name.is_some().then_some(text))
            },
        );
    }
    let (value, part) = path.state[object].peek(offset).source();
    let is_written =
        |size: &u64| (0..*size).all(|index| written.iter().any(|it| it.0 == offset / size * size + index));
    let (start, size) = match path.own_width(value) {
        Some(width) => (offset.checked_sub(part.into())?, u64::from(width / 8)),
        None => [4, 2, 1].into_iter().find(is_written).map(|size| (offset / size * size, size))?,
    };
    let ty = match value {
        Value::Pointer(_) => Scalar::Pointer,
        _ if matches!(size, 1 | 2 | 4 | 8) => Scalar::Int { bits: 8 * size as u8, signed: size < 8 },
        _ => return None,
    };
    Variable::new(path, Home::Memory(object, start), ty, 1, None)
}
