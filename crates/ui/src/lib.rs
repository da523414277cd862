//! The page's logic, apart from the browser. Internal to Pathfold.
//!
//! [`run`] turns the engine's events into a tree and a timeline, [`picture`] turns those into marks on a
//! plane, and [`app`] is the state of the whole page with the actions that change it. The `page` binary
//! shows that state with Yew and carries out its effects.

pub mod app;
pub mod constant;
pub mod export;
pub mod picture;
pub mod run;
pub mod text;

#[cfg(test)]
mod script;
