//! Operands that C leaves unordered: the choice of an order, and the accesses that must not meet.

use pathfold_ir::{NodeId, Op, Operand, SlotId};
use pathfold_state::cell::ORDERS;
use pathfold_state::{Ask, Byte, Header, ObjectId, Origin, Value, Word};
use pathfold_wire::Kind;

use crate::{Machine, Step};

/// A site's byte is 0 until the path has chosen, and then one more than the index here.
const CHOICES: [&str; 2] = ["left to right", "right to left"];
const UNCHOSEN: Value = Value::Known(0);
const REVERSED: Value = Value::Known(2);

impl Machine<'_, '_> {
    /// A compiler picks one order for each site, so a path chooses only the first time that it comes there.
    pub(super) fn turn(&mut self, site: u32, is_first: bool, reversed: (NodeId, u32)) -> Step {
        if !self.settings.is_pedantic {
            return Ok(());
        }
        let mut order = self.order_at(site);
        if is_first && order == UNCHOSEN {
            order = Value::Known(1 + self.choose_order()? as u64);
            let orders = self.orders();
            self.write_at(orders, site.into(), 1, order);
        }
        if order == REVERSED {
            self.state.move_to(reversed.0, reversed.1);
        }
        Ok(())
    }

    /// A comparison stands for two builds by gcc, which evaluates arguments from right to left.
    fn choose_order(&mut self) -> Step<usize> {
        if self.transcript.is_some() {
            let mut instrs = self.state.frame().body.nodes.values().flat_map(|node| &node.instrs);
            if instrs.any(|it| matches!(it.op, Op::Call(_)) && it.span == self.span()) {
                return Ok(1);
            } else if self.given.is_some() {
                return Ok(self.settings.reverses_operands.into());
            }
        }
        let name = format!("right-to-left order in `{}`", self.excerpt());
        self.vary_freely(Ask::new(&name, "the compiler"), &CHOICES)
    }

    /// Paths merge here as at an exit. Straight code has no join, so each of its sites would double them.
    pub(super) fn meet_before_site(&mut self, site: u32) -> Step {
        if self.settings.is_pedantic && self.order_at(site) == UNCHOSEN {
            self.host.meet(self.path)
        } else {
            Ok(())
        }
    }

    fn order_at(&mut self, site: u32) -> Value {
        self.state.get(ORDERS).map_or(UNCHOSEN, |orders| self.read_at(orders, site.into(), 1))
    }

    fn orders(&mut self) -> ObjectId {
        if let Some(orders) = self.state.get(ORDERS) {
            return orders;
        }
        let header = Header::new(Word::size(u32::MAX.into()), Byte::Known(0));
        let orders = self.state.add_object(Origin::Library("the orders of evaluation"), header);
        self.state.set(ORDERS, Some(orders));
        orders
    }

    pub(super) fn check_sequenced(&mut self, address: Operand, other: SlotId, clash: &str) -> Step {
        if !self.watches(Kind::Unsequenced) {
            return Ok(());
        }
        let (address, other) = (self.operand(address), self.operand(Operand::Slot(other)));
        let mut meet = Word::FALSE;
        for (is_reached, other) in self.known_targets(other)? {
            for (guard, address) in self.known_targets(address)? {
                let is_same = match (address, other) {
                    (Value::Pointer(one), Value::Pointer(other)) if one.object == other.object => {
                        self.eq(self.offset_of(one), self.offset_of(other))
                    }
                    _ => Word::truth(address == other && matches!(other, Value::Known(1..))),
                };
                meet = self.or(meet, self.and(self.and(is_reached, guard), is_same));
            }
        }
        self.note_fault(Kind::Unsequenced, meet, &|path, _| {
            format!("`{}` {clash}, and nothing says which comes first", path.excerpt()).into()
        })
    }
}
