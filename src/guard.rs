//! Runs library code that may panic on strange input, and turns the panic into an error.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};

/// A library may panic on any of its threads, so this is not kept for each thread.
static GUARDS: AtomicUsize = AtomicUsize::new(0);

/// Stops the report of a panic that [`catching`] is about to catch.
pub fn silence_caught_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let is_ours = panic.location().is_some_and(|place| place.file().starts_with("src"));
        if is_ours || GUARDS.load(Ordering::Relaxed) == 0 {
            usual(panic);
        }
    }));
}

/// The result of `work`, or the message that it panicked with.
pub fn catching<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    GUARDS.fetch_add(1, Ordering::Relaxed);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDS.fetch_sub(1, Ordering::Relaxed);
    outcome.map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        message.unwrap_or("it stopped").into()
    })
}
