//! Internal to Pathfold: the backtracking symbolic execution engine.
