//! The choices that numbers depend on.

use crate::calendar::Calendar;

#[derive(Clone, Copy, Debug)]
pub struct Assumptions {
    pub calendar: Calendar,
    pub chars_per_token: f64,
    pub min_sessions: u64,
    pub context_window: u64,
}

impl Assumptions {
    pub fn tokens(&self, chars: u64) -> u64 {
        (chars as f64 / self.chars_per_token).ceil() as u64
    }

    /// The client gives the listing 1% of the context window.
    pub fn listing_budget(&self) -> u64 {
        self.context_window / 100
    }
}
