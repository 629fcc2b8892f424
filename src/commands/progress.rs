//! A progress bar that appears on a terminal only once a scan has proved slow.

use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::history::Progress;

const PATIENCE: Duration = Duration::from_millis(500);
const STEP_BYTES: u64 = 4 << 20;

pub struct ScanBar {
    bar: ProgressBar,
    done: AtomicU64,
    shown: Once,
}

impl ScanBar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("Reading transcripts {wide_bar} {bytes}/{total_bytes}")
            .unwrap_or(ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
        Self { bar: bar.with_style(style).with_finish(ProgressFinish::AndClear), done: 0.into(), shown: Once::new() }
    }
}

impl Progress for ScanBar {
    fn add_work(&self, bytes: u64) {
        self.bar.inc_length(bytes);
    }

    fn add_done(&self, bytes: u64) {
        // The bar reads the clock each time that it moves.
        let before = self.done.fetch_add(bytes, Ordering::Relaxed);
        if before / STEP_BYTES == (before + bytes) / STEP_BYTES {
            return;
        }
        self.bar.set_position(before + bytes);
        if !self.shown.is_completed() && self.bar.elapsed() > PATIENCE {
            self.shown.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
    }
}
