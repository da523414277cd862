//! Internal to Pathfold: typed control-flow graphs of C programs.
