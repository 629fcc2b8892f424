//! Turns finished results into text and pictures. Nothing is counted here.

pub mod charts;
pub mod escape;
pub mod formats;
pub mod report;
pub mod terminal;
