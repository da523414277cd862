//! What the declarations of parameters say about the lengths of their arrays.

use pathfold_ir::DeclaredExtent;

use crate::tree::{Definition, Expr, Kind, LocalId};
use crate::types::{Length, Ty};

/// Each parameter's own extent, and those of its rows.
pub(super) fn of_parameters(
    definition: &Definition,
) -> (Vec<Option<DeclaredExtent>>, Vec<Vec<DeclaredExtent>>) {
    let extents = |&(id, _): &(LocalId, Ty)| {
        let local = &definition.locals[id];
        let own = local.written.and_then(|array| match array.length {
            Length::Unknown => None,
            Length::Fixed(length) if array.is_minimum => Some(DeclaredExtent::AtLeast(length)),
            length => Some(extent(definition, length)),
        });
        let rows =
            std::iter::successors(local.ty.pointee().and_then(Ty::elements), |(row, _)| row.elements());
        let stated = definition.contract.extents.iter().find(|it| it.0 == id);
        let own = stated.map(|it| DeclaredExtent::Stated(it.1)).or(own);
        (own, rows.map(|(_, length)| extent(definition, length)).collect())
    };
    definition.parameters.iter().map(extents).unzip()
}

fn extent(definition: &Definition, length: Length) -> DeclaredExtent {
    let hidden = match length {
        Length::Fixed(length) => return DeclaredExtent::Constant(length),
        Length::Variable(hidden) => hidden,
        Length::Unknown => return DeclaredExtent::Other,
    };
    let source = definition.lengths.iter().find_map(|assignment| match assignment.kind {
        Kind::Assign(target, value) if target.reads(hidden) => variable(value),
        _ => None,
    });
    let index = definition.parameters.iter().position(|&(parameter, _)| Some(parameter) == source);
    index.map_or(DeclaredExtent::Other, DeclaredExtent::Parameter)
}

fn variable(value: Expr) -> Option<LocalId> {
    match value.kind {
        Kind::Convert(inner) | Kind::Load(inner) => variable(inner),
        Kind::Local(local) => Some(local),
        _ => None,
    }
}
