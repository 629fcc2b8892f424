//! Finds the few places in a text that could name a file or a skill, in one pass without branches.
//!
//! A *token* is a run of letters and digits, with any `-` and `_` in it ignored. A word that leads
//! to a file holds a token of that file's name or folder, or its ending.

/// With this many slots, a token that is no name is seldom taken for one.
const SLOTS: usize = 1 << 18;

/// What each byte does to the hash of the token so far: a shift, and then a number to mix in.
const STEPS: [(u32, u32); 256] = {
    let (mut steps, mut byte) = ([(END_OF_TOKEN, 0); 256], 0);
    while byte < steps.len() {
        if (byte as u8).is_ascii_alphanumeric() {
            // Any scattered odd numbers do. Being odd, they keep every token out of slot 0.
            steps[byte] = (1, (byte as u32).wrapping_mul(0x9E37_79B9).wrapping_pow(3) >> 8 | 1);
        }
        byte += 1;
    }
    (steps[b'-' as usize], steps[b'_' as usize]) = ((0, 0), (0, 0));
    steps
};

/// A shift that leaves nothing of a hash.
const END_OF_TOKEN: u32 = 32;

fn step(hash: u64, byte: u8) -> u64 {
    let (shift, number) = STEPS[usize::from(byte)];
    hash << shift ^ u64::from(number)
}

fn slot(hash: u64) -> usize {
    hash as usize % SLOTS
}

#[derive(Clone)]
pub struct Vocabulary(Box<[u32; SLOTS / 32]>);

impl Default for Vocabulary {
    fn default() -> Self {
        Self(Box::new([0; _]))
    }
}

impl Vocabulary {
    /// Adds the first token of a name that is in lower case.
    pub fn add(&mut self, name: &str) {
        let tokens = name.as_bytes().split(|byte| STEPS[usize::from(*byte)].0 == END_OF_TOKEN);
        if let Some(slot) = tokens.map(|token| slot(token.iter().copied().fold(0, step))).find(|slot| *slot != 0) {
            self.0[slot / 32] |= 1 << (slot % 32);
        }
    }

    /// In order, the last byte of each token that may be known.
    pub fn places(&self, text: &str) -> Vec<usize> {
        let (mut places, mut hash) = (Vec::new(), 0);
        let is_known = |hash, shift| (self.0[slot(hash) / 32] >> (slot(hash) % 32)) & (shift / END_OF_TOKEN) != 0;
        for (at, byte) in text.bytes().enumerate() {
            if is_known(hash, STEPS[usize::from(byte)].0) {
                places.push(at - 1);
            }
            hash = step(hash, byte);
        }
        places.extend(is_known(hash, END_OF_TOKEN).then(|| text.len() - 1));
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_only_as_a_whole_token() {
        let mut vocabulary = Vocabulary::default();
        [".form-get.py", "a"].into_iter().for_each(|name| vocabulary.add(name));
        assert_eq!(vocabulary.places("_form_get_ formget2 x/form-get.md ab a"), [9, 29, 37]);
    }
}
