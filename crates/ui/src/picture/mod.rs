//! Pictures of the tree and of the graphs, as lists of [`Mark`]s that a canvas or a file can take.
//!
//! For the tree: a [`Scene`] says what shows and where it belongs, [`Motion`] glides there from the last
//! scene, a [`Camera`] frames it, and [`paint_tree`] draws one frame.

mod arrow;
mod builder;
mod camera;
mod column;
mod fold;
mod geometry;
mod glyph;
mod graph;
mod layout;
mod mark;
mod motion;
mod overview;
mod paint;
mod scene;
mod spring;
mod stretch;

pub use camera::{Camera, Lens};
pub use geometry::{Point, Rect};
pub use glyph::Glyph;
pub use graph::{GraphEmphasis, GraphLayout, GraphPicture, GraphShape};
pub use mark::{Face, Figure, Ink, Mark, Pen};
pub use motion::Motion;
pub use overview::{Bearings, Overview};
pub use paint::{Emphasis, paint_tree};
pub use scene::{Disclosure, Item, Scene, Viewpoint};
pub use stretch::{Click, Part, Stretch};

#[cfg(test)]
mod tests;
