//! Help for readers of JSON Lines: streaming, choosing the few lines worth parsing, and odd shapes.

pub mod lines;
pub mod one_or_many;
pub mod prefilter;
pub mod recover;
