//! Internal to Pathfold: requests, reports, events and permalinks.
