//! What a function's text says about its inputs: how long its arrays are, and which sizes matter to it.

mod evidence;
mod extents;
mod globals;
mod indices;

mod members;
mod sizes;
mod values;

pub use self::extents::{Extent, Extents};
pub use self::globals::read_globals;
pub use self::members::{Fill, Members};
pub use self::sizes::{Sizes, argument_numbers};
pub use self::values::is_read;
