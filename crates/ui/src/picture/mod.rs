//! Pictures of the tree and of the graphs, as lists of [`Mark`]s that a canvas or a file can take.
//!
//! For the tree: a [`Scene`] says what shows and where it belongs, [`Motion`] glides there from the last
//! scene, a [`Camera`] frames it, and [`paint_tree`] draws one frame.

mod camera;
mod geometry;
mod glyph;
mod graph;
mod layout;
mod mark;
mod motion;
mod paint;
mod scene;
mod spring;

pub use camera::{Camera, Lens};
pub use geometry::{Point, Rect};
pub use glyph::Glyph;
pub use graph::{GraphEmphasis, GraphLayout, GraphPicture, GraphShape};
pub use mark::{Face, Figure, Ink, Mark, Pen};
pub use motion::Motion;
pub use paint::{Emphasis, paint_tree};
pub use scene::{Item, Scene, Viewpoint};

#[cfg(test)]
mod tests;
