//! The order in which objects are drawn.

use pathfold_wire::{Block, Snapshot};

/// Each object comes right before what it points to where that is possible, so that a list reads forwards.
pub fn in_pointer_order(snapshot: &Snapshot) -> Vec<&Block> {
    let blocks = &snapshot.blocks;
    let targets = |index: usize| {
        let ids = blocks[index].cells.iter().filter_map(|cell| cell.target);
        ids.filter_map(|(id, _)| blocks.iter().position(|block| block.id == Some(id)))
    };
    let mut is_target = vec![false; blocks.len()];
    (0..blocks.len()).flat_map(targets).for_each(|index| is_target[index] = true);
    let mut pending: Vec<_> = (0..blocks.len()).rev().collect();
    pending.sort_by_key(|&index| !is_target[index]);
    let (mut order, mut is_placed) = (Vec::new(), vec![false; blocks.len()]);
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_placed[index], true) {
            order.push(&blocks[index]);
            pending.extend(targets(index).rev());
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use pathfold_wire::{CellView, Region};

    use super::*;

    #[test]
    fn a_list_reads_forwards_and_a_cycle_is_not_lost() {
        let block = |(id, next): (u32, u32)| {
            let target = Some((next, 0));
            let cell = CellView {
                name: String::new(),
                offset: 0,
                value: None,
                example: None,
                target,
                changed: false,
            };
            let (name, ty) = (id.to_string(), String::new());
            Block { id: Some(id), name, ty, region: Region::Heap, alive: true, cells: vec![cell], omitted: 0 }
        };
        let blocks = [(1, 0), (4, 5), (2, 1), (3, 2), (5, 4)].map(block).into();
        let snapshot = Snapshot { blocks, ..Snapshot::default() };
        assert_eq!(in_pointer_order(&snapshot).iter().map(|it| &*it.name).collect::<String>(), "32145");
    }
}
