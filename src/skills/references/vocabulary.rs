//! Finds the few places in a text that could name a file or a skill, in one pass without branches.
//!
//! A *token* is a run of letters and digits, with any `-` and `_` in it ignored. A word that leads
//! to a file holds a token of that file's name or folder, or its ending.

/// With this many slots, a token that is no name is seldom taken for one.
const SLOTS: u32 = 1 << 18;

/// A token that follows one of these may be the end of a name, as in `*-guide` or `x.md`.
const BEFORE_AN_END: &[u8] = b".*{,}>]";
/// A token that one of these follows may be the start of a name, as in `step-*`.
const AFTER_A_START: &[u8] = br"*{<[$%\";
/// Mixed into the hashes of such tokens.
const END_MARK: u32 = 0x2_6A4E;
const START_MARK: u32 = 0x1_B3D6;

/// What a byte does to the hash of the token so far.
#[derive(Clone, Copy)]
struct Step {
    /// Zero unless the byte ends the token.
    slots: u32,
    mark: u32,
    shift: u32,
    number: u32,
}

const STEPS: [Step; 256] = {
    const fn is_in(bytes: &[u8], byte: u8) -> bool {
        matches!(bytes, [first, rest @ ..] if *first == byte || is_in(rest, byte))
    }
    let (mut steps, mut at) = ([Step { slots: 0, mark: 0, shift: 0, number: 0 }; 256], 0);
    while at < steps.len() {
        let (byte, step) = (at as u8, &mut steps[at]);
        if byte.is_ascii_alphanumeric() {
            // Any scattered odd numbers do. Being odd, they keep a token out of the empty token's slots.
            (step.shift, step.number) = (1, (byte as u32).wrapping_mul(0x9E37_79B9).wrapping_pow(3) >> 8 | 1);
        } else if byte != b'-' && byte != b'_' {
            (step.slots, step.shift) = (SLOTS - 1, 32);
            step.mark = if is_in(AFTER_A_START, byte) { START_MARK } else { 0 };
            step.number = if is_in(BEFORE_AN_END, byte) { END_MARK } else { 0 };
        }
        at += 1;
    }
    steps
};

fn advance(hash: u64, byte: u8) -> u64 {
    let step = STEPS[usize::from(byte)];
    hash << step.shift ^ u64::from(step.number)
}

/// Which part of a name a token is.
#[derive(Clone, Copy)]
pub enum Part {
    Whole,
    Start,
    End,
}

#[derive(Clone)]
pub struct Vocabulary(Box<[u32; SLOTS as usize / 32]>);

impl Default for Vocabulary {
    fn default() -> Self {
        Self(Box::new([0; _]))
    }
}

impl Vocabulary {
    /// Adds the first token of a name that is in lower case.
    pub fn add(&mut self, name: &str, part: Part) {
        let mut tokens = name.as_bytes().split(|byte| STEPS[usize::from(*byte)].slots != 0);
        let Some(token) = tokens.find(|token| token.iter().any(u8::is_ascii_alphanumeric)) else { return };
        let marks: &[_] = match part {
            Part::Whole => &[(0, 0), (END_MARK, 0), (0, START_MARK), (END_MARK, START_MARK)],
            Part::Start => &[(0, START_MARK), (END_MARK, START_MARK)],
            Part::End => &[(END_MARK, 0), (END_MARK, START_MARK)],
        };
        for &(before, after) in marks {
            let slot = (token.iter().copied().fold(before.into(), advance) as u32 ^ after) % SLOTS;
            self.0[slot as usize / 32] |= 1 << (slot % 32);
        }
    }

    /// In order, the last byte of each token that may be known.
    pub fn places(&self, text: &str) -> Vec<usize> {
        let (mut places, mut hash) = (Vec::new(), 0);
        let ends_known = |hash: u64, byte: u8| {
            let step = &STEPS[usize::from(byte)];
            let slot = ((hash as u32 ^ step.mark) & step.slots) % SLOTS;
            self.0[slot as usize / 32] >> (slot % 32) & 1 != 0
        };
        for (at, byte) in text.bytes().enumerate() {
            if ends_known(hash, byte) {
                places.push(at - 1);
            }
            hash = advance(hash, byte);
        }
        places.extend(ends_known(hash, b'\n').then(|| text.len() - 1));
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_only_as_a_whole_token() {
        let mut vocabulary = Vocabulary::default();
        [".form-get.py", "a"].into_iter().for_each(|name| vocabulary.add(name, Part::Whole));
        assert_eq!(vocabulary.places("_form_get_ formget2 x/form-get.md ab a"), [9, 29, 37]);
    }

    #[test]
    fn a_part_of_a_name_is_found_only_beside_the_rest() {
        let mut vocabulary = Vocabulary::default();
        vocabulary.add("step", Part::Start);
        vocabulary.add("md", Part::End);
        assert_eq!(vocabulary.places("step md step-* x.md"), [12, 18]);
    }
}
