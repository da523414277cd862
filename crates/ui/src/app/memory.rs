//! Where the objects go in the picture of memory: a list in a row, and a tree from the top down.

use pathfold_wire::{Block, Region, Snapshot};

/// Objects side by side, each of which points to the next.
pub type Chain<'s> = Vec<Link<'s>>;

pub struct Link<'s> {
    pub block: &'s Block,
    /// What else it points to goes below it.
    pub branches: Vec<Chain<'s>>,
}

/// All objects but the globals, which are drawn like a frame.
pub fn chains(snapshot: &Snapshot) -> Vec<Chain<'_>> {
    let (globals, objects): (Vec<_>, Vec<_>) =
        snapshot.blocks.iter().partition(|it| it.region == Region::Global);
    let variables = globals.into_iter().chain(snapshot.frames.iter().flat_map(|frame| &frame.variables));
    // A structure starts where nothing in it points, or else where the outermost variable does.
    let heads = objects.iter().filter(|&&it| !objects.iter().any(|other| points_to(other, it)));
    let heads: Vec<_> = heads.filter_map(|head| head.id).collect();
    let pointed: Vec<_> = variables.flat_map(targets).collect();
    let starts = pointed.iter().filter(|id| heads.contains(id)).chain(&heads).chain(&pointed).copied();
    let starts: Vec<_> = starts.chain(objects.iter().filter_map(|it| it.id)).collect();
    let mut left = objects;
    starts.into_iter().filter_map(|id| take(&mut left, id).map(|head| chain(head, &mut left))).collect()
}

fn targets(block: &Block) -> impl Iterator<Item = u32> {
    block.cells.iter().filter_map(|cell| Some(cell.target?.0))
}

fn points_to(from: &Block, to: &Block) -> bool {
    targets(from).any(|id| Some(id) == to.id)
}

fn take<'s>(left: &mut Vec<&'s Block>, id: u32) -> Option<&'s Block> {
    Some(left.remove(left.iter().position(|block| block.id == Some(id))?))
}

fn chain<'s>(head: &'s Block, left: &mut Vec<&'s Block>) -> Chain<'s> {
    let (mut links, mut next) = (Vec::new(), Some(head));
    while let Some(block) = next {
        let mut children: Vec<_> = targets(block).filter_map(|id| take(left, id)).collect();
        next = successor(block, &children).map(|index| children.remove(index));
        links.push(Link { block, branches: children.into_iter().map(|child| chain(child, left)).collect() });
    }
    links
}

/// Which of an object's children continues its list. A node of a tree has none, even if it has just one child.
fn successor(block: &Block, children: &[&Block]) -> Option<usize> {
    let mut alike = (0..children.len()).filter(|&index| children[index].ty == block.ty);
    match (block.cells.iter().filter(|cell| cell.is_link).count(), alike.next(), alike.next()) {
        (0, ..) => (children.len() == 1).then_some(0),
        (1, Some(only), None) => Some(only),
        (2, Some(only), None) if points_to(children[only], block) => Some(only),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use pathfold_wire::CellView;

    use super::*;

    /// Nodes with their links, of which 0 is null. Branches come out in parentheses.
    fn arranged(nodes: &[(u32, &[u32])]) -> String {
        fn spell(chains: &[Chain]) -> String {
            let link = |link: &Link| match spell(&link.branches) {
                below if below.is_empty() => link.block.name.clone(),
                below => format!("{}({below})", link.block.name),
            };
            chains
                .iter()
                .map(|chain| chain.iter().map(link).collect::<String>())
                .collect::<Vec<_>>()
                .join(" ")
        }
        let cell = |&id: &u32| CellView {
            target: (id > 0).then_some((id, 0)),
            is_link: true,
            ..CellView::default()
        };
        let block = |&(id, links): &(u32, &[u32])| Block {
            id: Some(id),
            name: id.to_string(),
            region: Region::Heap,
            cells: links.iter().map(cell).collect(),
            ..Block::default()
        };
        spell(&chains(&Snapshot { blocks: nodes.iter().map(block).collect(), ..Snapshot::default() }))
    }

    #[test]
    fn a_list_reads_forwards_and_a_cycle_is_not_lost() {
        assert_eq!(arranged(&[(1, &[0]), (4, &[5]), (2, &[1]), (3, &[2]), (5, &[4])]), "321 45");
        assert_eq!(arranged(&[(1, &[0, 2]), (2, &[1, 3]), (3, &[2, 0])]), "123");
    }

    #[test]
    fn a_tree_grows_downwards() {
        assert_eq!(arranged(&[(2, &[0, 4]), (1, &[2, 3]), (3, &[0, 0]), (4, &[0, 0])]), "1(2(4) 3)");
    }
}
