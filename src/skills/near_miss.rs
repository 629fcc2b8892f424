//! The file that a pointer most likely meant, when it names none. Lint suggests that file, and the
//! reference graph does not call it an orphan.

use foldhash::HashMap;

use crate::paths;

/// Comparing names is slow, so no more of one folder's files than this are tried.
const MAX_NEIGHBOURS: usize = 500;

/// A path in lower case, in the parts that are compared.
struct Name {
    folder: String,
    stem: String,
    ending: String,
    stem_letters: String,
    path_letters: String,
}

/// A skill's files, kept so that a pointer is compared only with those that it could mean.
#[derive(Default)]
pub struct Candidates {
    names: Vec<Name>,
    /// By the letters of their stems, and of their whole paths.
    by_letters: HashMap<String, Vec<usize>>,
    by_folder: HashMap<String, Vec<usize>>,
}

impl Name {
    fn of(path: &str) -> Self {
        let (path, letters) = (paths::fold(path), |text: &str| text.replace(['-', '_', ' ', '.', '/'], ""));
        let (stem, ending) = paths::split_extension(paths::name(&path));
        Self {
            folder: paths::parent(&path).into(),
            stem: stem.into(),
            ending: ending.into(),
            stem_letters: letters(stem),
            path_letters: letters(&path),
        }
    }
}

impl Candidates {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all = Self::default();
        for (at, name) in files.into_iter().map(Name::of).enumerate() {
            for letters in [&name.stem_letters, &name.path_letters] {
                all.by_letters.entry(letters.clone()).or_default().push(at);
            }
            all.by_folder.entry(name.folder.clone()).or_default().push(at);
            all.names.push(name);
        }
        all
    }

    /// The position of the likeliest file. A tie goes to the earlier one.
    pub fn find(&self, pointer: &str) -> Option<usize> {
        let asked = Name::of(pointer);
        let groups = [
            self.by_letters.get(&asked.stem_letters),
            self.by_letters.get(&asked.path_letters),
            self.by_folder.get(&asked.folder),
        ];
        let tried = groups.into_iter().flatten().flat_map(|group| group.iter().take(MAX_NEIGHBOURS));
        tried.filter_map(|at| Some((distance(&asked, &self.names[*at])?, *at))).min().map(|(_, at)| at)
    }
}

fn distance(asked: &Name, file: &Name) -> Option<usize> {
    let (is_beside, has_same_ending) = (asked.folder == file.folder, asked.ending == file.ending);
    if asked.stem_letters == file.stem_letters && (is_beside || has_same_ending) {
        return Some(usize::from(!has_same_ending) + usize::from(!is_beside));
    }
    // A folder was flattened into the name, or the other way round.
    if asked.path_letters == file.path_letters {
        return Some(1);
    }
    if !has_same_ending || !is_beside {
        return None;
    }
    let typos = strsim::osa_distance(&asked.stem_letters, &file.stem_letters);
    if typos <= (asked.stem_letters.chars().count() / 5).min(3) {
        return Some(1 + typos);
    }
    // A word was added, dropped or moved, as in `setup.md` for `setup-guide.md`.
    let [asked_words, words] = [asked, file].map(|name| name.stem.split(['-', '_']).collect::<Vec<_>>());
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
            assert_eq!(Candidates::of(files).find(pointer), wanted, "{pointer}");
        }
    }
}
