//! A path of the value-flow graph as the instructions that a run must pass, in order.

use pathfold_ir::FunctionId;

use super::{Dangling, Edge, Facts, Point, Reach, Variable, VisitId};

#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    /// An instruction, or a function's return.
    pub point: Point,
    /// The calls under way there, counting the first function.
    pub depth: u32,
    /// For a call, the function that holds the next waypoint.
    pub enters: Option<FunctionId>,
    /// The variable that brings the bad pointer here. Nothing until there is one.
    pub carrier: Option<Variable>,
    /// Whether the pointer goes bad here: the allocation fails, or the block is freed.
    pub is_source: bool,
}

/// Starts in the function of its first waypoint.
#[derive(Clone, Debug, Default)]
pub struct Itinerary {
    pub waypoints: Vec<Waypoint>,
    calls_under_way: u32,
}

impl Itinerary {
    /// Up to the instruction that makes a pointer null, or to the call that passes null to a function.
    pub fn to_null(source: Option<Point>, callee: Option<FunctionId>) -> Self {
        let mut itinerary = Self::default();
        source.into_iter().for_each(|point| itinerary.pass(point, callee, None).is_source = true);
        itinerary
    }

    /// Up to the end of the call that leaves the pointer dangling.
    pub fn to_free(facts: &Facts, dangling: &Dangling) -> Self {
        let (mut itinerary, calls) = (Self::default(), &dangling.calls);
        let owner = dangling.holder.from.function;
        let copy =
            dangling.history[1..].last().and_then(|&(copy, call)| copy.point().filter(|_| call.is_none()));
        copy.into_iter().filter(|it| it.function == owner).for_each(|it| itinerary.visit(it, None));
        calls.windows(2).rev().for_each(|pair| itinerary.visit(pair[1], Some(pair[0].function)));
        itinerary.pass(calls[0], None, None).is_source = true;
        calls[..calls.len() - 1].iter().for_each(|call| itinerary.leave(facts, call.function, None));
        itinerary
    }

    /// Goes on from the source along the way to a visit, and from there to the sink.
    pub fn follow(mut self, facts: &Facts, reach: &Reach, visit: VisitId, sink: Point) -> Self {
        let way: Vec<_> = std::iter::successors(Some(visit), |&id| reach.before(id)).collect();
        way.into_iter().rev().for_each(|id| self.take(facts, reach, id));
        self.pass(sink, None, Some(reach.definition(visit).variable));
        self
    }

    fn take(&mut self, facts: &Facts, reach: &Reach, id: VisitId) {
        let (made, carrier) =
            (reach.definition(id), reach.before(id).map(|it| reach.definition(it).variable));
        match reach.edge(id) {
            Edge::Source(_) => {}
            Edge::Direct(_) => made.point().into_iter().for_each(|point| _ = self.pass(point, None, carrier)),
            Edge::Call(_, call) => _ = self.pass(call, Some(made.from.function), carrier),
            Edge::Return(from, call) => {
                let callee = reach.definition(from).from.function;
                if self.calls_under_way == 0 {
                    self.waypoints.iter_mut().for_each(|it| it.depth += 1);
                    self.waypoints.insert(
                        0,
                        Waypoint {
                            point: call,
                            depth: 1,
                            enters: Some(callee),
                            carrier: None,
                            is_source: false,
                        },
                    );
                    self.calls_under_way = 1;
                }
                self.leave(facts, callee, carrier);
            }
            Edge::Summary(_, call, exit) => {
                let is_inside = |&id: &VisitId| !matches!(reach.edge(id), Edge::Call(..));
                let inside: Vec<_> =
                    std::iter::successors(Some(exit), |&id| reach.before(id)).take_while(is_inside).collect();
                let is_untouched =
                    matches!(made.variable, Variable::Cell(_)) && carrier == Some(made.variable);
                if !is_untouched {
                    let last = reach.definition(exit);
                    self.pass(call, Some(last.from.function), carrier);
                    inside.into_iter().rev().for_each(|id| self.take(facts, reach, id));
                    self.leave(facts, last.from.function, Some(last.variable));
                }
            }
        }
    }

    /// Adds a place at which nothing is known about the pointer. It replaces others that are not before it in
    /// their node, since a tool may tell the parts of a statement in any order.
    pub fn visit(&mut self, point: Point, enters: Option<FunctionId>) {
        let depth = self.calls_under_way + 1;
        let is_later = |it: &mut Waypoint| {
            it.depth == depth && it.enters.is_none() && it.point.node == point.node && it.point >= point
        };
        while self.waypoints.pop_if(is_later).is_some() {}
        self.pass(point, enters, None);
    }

    fn pass(&mut self, point: Point, enters: Option<FunctionId>, carrier: Option<Variable>) -> &mut Waypoint {
        let index = self.waypoints.len();
        self.waypoints.push(Waypoint {
            point,
            depth: self.calls_under_way + 1,
            enters,
            carrier,
            is_source: false,
        });
        self.calls_under_way += u32::from(enters.is_some());
        &mut self.waypoints[index]
    }

    pub fn leave(&mut self, facts: &Facts, function: FunctionId, carrier: Option<Variable>) {
        self.pass(Point::exit(&facts.program, function), None, carrier);
        self.calls_under_way -= 1;
    }
}
