//! Internal to Pathfold: from C text to typed control-flow graphs.
