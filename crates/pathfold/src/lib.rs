//! Symbolic execution of C programs, with path merging.

pub use pathfold_wire::{
    Coverage, Cut, CutReason, Diagnostic, File, Finding, Fix, Input, Kind, Merge, OnFault, Options, Place,
    Remark, Report, Request, Severity, Stats, Verdict, Witness,
};
