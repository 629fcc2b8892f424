//! Turns finished results into text and pictures. Nothing is counted here.

pub mod charts;
pub mod escape;
pub mod formats;
pub mod github;
pub mod report;
pub mod terminal;

/// How many of `total` items to list. A line that says "1 more" would save nothing.
fn worth_showing(total: usize, enough: usize) -> usize {
    if total <= enough + 1 { total } else { enough }
}
