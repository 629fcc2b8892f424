//! Shares `--max-cost` among the runs under way, so that together they cannot pass it.

/// The client is given a limit to four places.
const SMALLEST_SHARE: f64 = 0.0001;

pub struct Budget {
    /// Neither spent nor promised to a run. `None` for no limit.
    free: Option<f64>,
    dearest_run: f64,
}

impl Budget {
    pub fn new(limit: Option<f64>) -> Self {
        Self { free: limit, dearest_run: 0.0 }
    }

    /// A limit for one of `starting` runs, or nothing if there is not enough for it to finish.
    pub fn promise(&mut self, starting: usize) -> Option<Share> {
        let Some(free) = &mut self.free else { return Some(Share(None)) };
        let share = (*free / starting.max(1) as f64).max(self.dearest_run).max(SMALLEST_SHARE);
        (share <= *free + f64::EPSILON).then(|| {
            *free -= share;
            Share(Some(share))
        })
    }

    /// A run that never said what it cost may have spent all of its share.
    pub fn settle(&mut self, Share(share): Share, cost: Option<f64>) {
        self.dearest_run = self.dearest_run.max(cost.unwrap_or(0.0));
        self.free = self.free.zip(share).map(|(free, share)| free + share - cost.unwrap_or(share));
    }
}

pub struct Share(pub Option<f64>);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_never_add_up_to_more_than_the_limit() {
        let mut budget = Budget::new(Some(3.0));
        let [first, second, third] = [3, 2, 1].map(|starting| budget.promise(starting).unwrap());
        assert_eq!([first.0, second.0, third.0], [Some(1.0); 3]);
        assert!(budget.promise(1).is_none());
        budget.settle(first, Some(0.25));
        budget.settle(second, None);
        assert_eq!(budget.promise(1).unwrap().0, Some(0.75));
        budget.settle(third, Some(0.75));
        assert!(budget.promise(1).is_none());
    }
}
