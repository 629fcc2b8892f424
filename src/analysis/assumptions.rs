//! The choices that numbers depend on.

use crate::calendar::Calendar;

#[derive(Clone, Copy, Debug)]
pub struct Assumptions {
    pub calendar: Calendar,
    pub chars_per_token: f64,
    pub min_sessions: u64,
    /// Set only by the user.
    pub context_window: Option<u64>,
}

impl Assumptions {
    pub fn tokens(&self, chars: u64) -> u64 {
        (chars as f64 / self.chars_per_token).ceil() as u64
    }
}
