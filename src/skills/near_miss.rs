//! The file that a pointer most likely meant, when it names none. Lint suggests that file, and the
//! reference graph does not call it an orphan.

use crate::paths;

/// Comparing names is slow, so no more files than this are tried.
const MAX_FILES: usize = 2_000;

/// The position of the likeliest file. A tie goes to the earlier one.
pub fn find<'a>(pointer: &str, files: impl IntoIterator<Item = &'a str>) -> Option<usize> {
    let pointer = paths::fold(pointer);
    let scored = files.into_iter().take(MAX_FILES).enumerate();
    scored.filter_map(|(at, file)| Some((distance(&pointer, file)?, at))).min().map(|(_, at)| at)
}

fn distance(pointer: &str, file: &str) -> Option<usize> {
    let (asked, asked_ending) = paths::split_extension(paths::name(pointer));
    let (stem, ending) = paths::split_extension(paths::name(file));
    let is_beside = paths::parent(pointer).eq_ignore_ascii_case(paths::parent(file));
    let has_same_ending = ending.eq_ignore_ascii_case(asked_ending);
    let letters = |name: &str| name.replace(['-', '_', ' ', '.', '/'], "");
    // A folder was flattened into the name, or the other way round.
    if has_same_ending && !is_beside && letters(pointer) == letters(&paths::fold(file)) {
        return Some(1);
    }
    if !has_same_ending && !is_beside {
        return None;
    }
    let stem = paths::fold(stem);
    let (asked_letters, stem_letters) = (letters(asked), letters(&stem));
    if asked_letters == stem_letters {
        return Some(usize::from(!has_same_ending) + usize::from(!is_beside));
    }
    if !has_same_ending || !is_beside {
        return None;
    }
    let typos = strsim::osa_distance(&asked_letters, &stem_letters);
    if typos <= (asked_letters.chars().count() / 5).min(3) {
        return Some(1 + typos);
    }
    // A word was added, dropped or moved, as in `setup.md` for `setup-guide.md`.
    let (asked_words, words): (Vec<_>, Vec<_>) = (asked.split(['-', '_']).collect(), stem.split(['-', '_']).collect());
    let shared = asked_words.iter().filter(|word| words.contains(word)).count();
    let is_reworded = shared == asked_words.len().min(words.len()) && asked_words.len().abs_diff(words.len()) <= 1;
    is_reworded.then_some(5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_finds_its_file_and_a_different_name_finds_none() {
        let files = ["s/count_bottles.py", "r/setup-guide.md", "r/map.draw", "t/neon-signs.md"];
        for (pointer, wanted) in [
            ("s/count-bottles.py", Some(0)),
            ("s/count_bottle.py", Some(0)),
            ("r/setup.md", Some(1)),
            ("r/map.json", Some(2)),
            ("neon_signs.md", Some(3)),
            ("t/neon/signs.md", Some(3)),
            ("assets/neon-signs-flicker.tsx", None),
            ("r/deploy-guide.md", None),
        ] {
            assert_eq!(find(pointer, files), wanted, "{pointer}");
        }
    }
}
