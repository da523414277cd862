//! Internal to Pathfold: static analyses of control-flow graphs.
