//! Internal to Pathfold: shared terms and the solver chain.
