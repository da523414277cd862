//! Symbolic execution of C programs, with path merging.
