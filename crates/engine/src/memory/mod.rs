//! Memory: checked accesses to objects, at offsets and of lengths that may be symbolic.

mod access;
mod address;
mod bits;
mod bulk;
mod describe;
mod globals;
mod layers;
mod leaks;
mod lifetime;
mod scalar;
mod shape;

pub(crate) use self::access::{Access, Area};
pub(crate) use self::shape::leaves;
