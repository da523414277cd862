//! Memory: checked accesses to objects, at offsets and of lengths that may be symbolic.

mod access;
mod address;
mod arbitrary;
mod bits;
mod bulk;
mod buried;
mod describe;
mod globals;
mod layers;
mod leaks;
mod lifetime;
mod lvalue;
mod scalar;
mod shape;
mod table;

pub use self::access::{Access, Area};
pub use self::arbitrary::EVERYTHING;
pub use self::lvalue::Whole;
pub(crate) use self::shape::is_plain;
pub use self::shape::{Leaf, leaves};
