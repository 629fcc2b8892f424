//! Answers about paths, kept for the run: hundreds of skills, files and calls ask about the same ones.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

#[derive(Default)]
pub struct Memo<T>(Mutex<HashMap<String, T>>);

impl<T: Clone> Memo<T> {
    pub fn get(&self, path: &str, ask: impl FnOnce() -> T) -> T {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(path).cloned();
        known.unwrap_or_else(|| {
            let answer = ask();
            lock().insert(path.into(), answer.clone());
            answer
        })
    }
}
