//! Counts by day, gathered into the columns of a sparkline or chart.

use chrono::{Days, NaiveDate};

use crate::calendar;

/// Equal runs of days that cover a span.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Buckets {
    pub first: NaiveDate,
    pub days_each: u64,
    pub count: usize,
}

impl Buckets {
    /// At most `most` buckets, of which the last ends on `last`.
    pub fn fitting(first: NaiveDate, last: NaiveDate, most: u64) -> Self {
        let days = (last - first).num_days().max(0) as u64 + 1;
        let days_each = days.div_ceil(most);
        let count = days.div_ceil(days_each);
        Self { first: last - Days::new(count * days_each - 1), days_each, count: count as usize }
    }

    /// Days if there are few enough, or else whole weeks from a Monday.
    pub fn days_or_weeks(first: NaiveDate, last: NaiveDate) -> Self {
        const MOST: u64 = 63;
        let is_short = (last - first).num_days() < MOST as i64;
        let first = if is_short { first } else { calendar::monday_of(first) };
        let days = (last - first).num_days().max(0) as u64 + 1;
        let days_each = if is_short { 1 } else { 7 * days.div_ceil(7 * MOST) };
        Self { first, days_each, count: days.div_ceil(days_each) as usize }
    }

    pub fn unit(&self) -> String {
        match self.days_each {
            1 => "day".into(),
            7 => "week".into(),
            days => format!("{} weeks", days / 7),
        }
    }

    pub fn start_of(&self, bucket: usize) -> NaiveDate {
        self.first + Days::new(bucket as u64 * self.days_each)
    }

    pub fn sum(&self, counts: impl IntoIterator<Item = (NaiveDate, u64)>) -> Vec<u64> {
        let mut sums = vec![0; self.count];
        for (day, count) in counts {
            let bucket = u64::try_from((day - self.first).num_days())
                .ok()
                .and_then(|days| sums.get_mut((days / self.days_each) as usize));
            bucket.into_iter().for_each(|sum| *sum += count);
        }
        sums
    }
}
