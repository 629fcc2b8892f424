//! The words that a mention of a file would have, and a plain search for them.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::sorts::Sort;
use crate::skills::identity;
use crate::skills::references::{self, SkillFiles};
use crate::{file_kinds, paths};

/// The part of a file's name that any mention of it would have, as [`plain`] spells it.
pub fn stem_of(file: &str) -> String {
    let name = paths::name(file).trim_start_matches('.');
    // A mention of `plan.md` is none of `plan.md.bak`.
    let stem = file_kinds::up_to_backup_mark(name).or(name.split('.').next()).unwrap_or_default();
    // A byte that is not text could be any letter.
    let readable = stem.split(char::REPLACEMENT_CHARACTER).max_by_key(|part| part.len()).unwrap_or_default();
    plain(readable).trim_matches('-').into()
}

/// The stem without its first word, which an installer may strip: `executable_go_on.py` becomes `go_on.py`.
pub fn bare_stem_of(file: &str) -> Option<String> {
    let (first, rest) = stem_of(file).split_once('-').map(|(first, rest)| (first.to_owned(), rest.to_owned()))?;
    let is_attribute = file_kinds::is_among(&first, "executable private readonly empty symlink literal encrypted");
    is_attribute.then_some(rest)
}

/// What prose may call a file: the words after its number, its place in a series, or its first words,
/// with hyphens or spaces between.
pub fn titles_of(file: &str) -> Vec<String> {
    static IN_SERIES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^([a-z]{3,})-?0?([0-9]{1,2})(?:-|$)").unwrap());
    let stem = stem_of(file);
    let after_number = stem.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('-');
    let after_number = after_number.filter(|rest| rest.starts_with(char::is_alphabetic));
    let mut titles = after_number.map_or(Vec::new(), |rest| vec![rest.into(), rest.replace('-', " ")]);
    if let Some(place) = IN_SERIES.captures(&stem) {
        titles.extend(["", "-", " "].map(|joint| format!("{}{joint}{}", &place[1], &place[2])));
    }
    titles.extend(
        file_kinds::before_language(&stem)
            .map(|start| start.trim_end_matches('-').to_owned())
            .filter(|start| !start.is_empty()),
    );
    // A script may make or restore a backup as `$file.bak`.
    titles.extend(["bak", "orig"].into_iter().filter(|mark| paths::extension(&stem) == *mark).map(Into::into));
    match stem.split('-').take(TITLE_WORDS).collect::<Vec<_>>()[..] {
        [first, second, third] => {
            let joints = ["-", " "].into_iter().flat_map(|one| ["-", " "].map(|other| (one, other)));
            titles.extend(joints.map(|(one, other)| format!("{first}{one}{second}{other}{third}")));
        }
        // Two words are most often just a document's subject, but they can be the order to run a script.
        [first, second] if file_kinds::is_script(file) => titles.push(format!("{first} {second}")),
        _ => {}
    }
    titles
}

const TITLE_WORDS: usize = 3;

/// A file's path up to the last word of its stem, and that word: `cards/card-` and `light`.
pub fn split_last_word(file: &str) -> Option<(&str, String)> {
    let stem = paths::split_extension(file).0;
    let start = stem.rfind(['-', '_']).filter(|at| !stem[*at..].contains('/'))? + 1;
    Some((&stem[..start], plain(&stem[start..]))).filter(|(_, word)| !word.is_empty())
}

/// The name of a file's folder, unless it is one that any skill's text has as an ordinary word.
pub fn telling_folder_of(file: &str) -> Option<String> {
    let usual =
        "references reference resources assets templates examples samples data scripts docs tools images src lib";
    let name = paths::name(paths::parent(file));
    (!name.is_empty() && !file_kinds::is_among(name, usual)).then(|| plain(name))
}

/// What sets a template apart from the others: `basic` for `templates/basic-plan.md` of the skill `plan`.
pub fn template_title_of(skill: &SkillFiles, file: &str) -> Option<String> {
    let (stem, skill_name) = (stem_of(file), name_of(skill));
    let words = stem.split('-').filter(|word| *word != "template" && skill_name.split('-').all(|own| own != *word));
    Some(words.collect::<Vec<_>>().join("-")).filter(|title| file.starts_with("templates/") && !title.is_empty())
}

pub fn whole_name_of(file: &str) -> String {
    plain(paths::name(file))
}

pub fn name_of(skill: &SkillFiles) -> String {
    plain(identity::unprefixed(&skill.identity.name))
}

/// A file at the top of its skill gets a text that nothing has.
pub fn folder_of(file: &str) -> String {
    Some(paths::parent(file))
        .filter(|folder| !folder.is_empty())
        .map_or("\0".into(), |folder| plain(&format!("{folder}/")))
}

/// What prose calls all that is in a file's top folder: "reference files" for `references/`.
pub fn kind_of(file: &str) -> String {
    file.split_once('/').map_or("\0".into(), |(top, _)| format!("{} files", plain(top).trim_end_matches('s')))
}

/// The name of a file's top folder, which prose uses as an ordinary word: "read the relevant references".
pub fn top_folder_of(file: &str) -> Option<String> {
    file.split_once('/').map(|(top, _)| plain(top))
}

pub fn path_of(skill: &SkillFiles, file: &str) -> String {
    plain(&format!("{}/{file}", paths::name(&skill.installed.real_root)))
}

/// It lists every file, dead or alive.
pub fn is_inventory(path: &str) -> bool {
    let words = "lock checksum checksums hashes manifest index catalog registry inventory baseline snapshot report";
    paths::name(path).split(['-', '_', '.']).any(|word| file_kinds::is_among(word, words))
}

/// The lines of a readme that start or import a script, or copy a file.
pub fn commands_in(readme: &str) -> String {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        let starts = r"(?:(?:ba|z)?sh|python[\d.]*|node|bun|deno|npx|uv|tsx|ruby|perl|pwsh)(?: +run)? +\S|(?:pwsh|powershell) .*-File +\S|\./\S|[\w./-]+\.(?:py|sh|m?js|ts) +-|(?:cp|source|from|import) +\S";
        Regex::new(&format!(r"(?m)(?:^[ \t$>]*|`|&& *)(?:{starts})[^\n`]*")).unwrap()
    });
    COMMAND.find_iter(readme).map(|command| command.as_str()).collect::<Vec<_>>().join("\n")
}

fn plain(text: &str) -> String {
    paths::fold(text).replace('_', "-")
}

pub struct Stems {
    finder: AhoCorasick,
    pub numbers: HashMap<String, usize>,
    /// Those that are names of skills.
    pub skill_names: HashSet<usize>,
    /// Those that are folders, such as `assets/`.
    pub folders: HashSet<usize>,
    /// Those that are words for all the files of a folder.
    kinds: HashSet<usize>,
}

#[derive(Default)]
pub struct InText {
    pub all: HashSet<usize>,
    /// Those that are more than an ordinary word there.
    pub as_names: HashSet<usize>,
    /// Those that are a kind of file, in a sentence that tells the reader to look through them.
    pub browsed: HashSet<usize>,
}

impl Stems {
    pub fn of(files: &[(&SkillFiles, &str)]) -> Self {
        let words_of = |(skill, file): &(&SkillFiles, &str)| {
            let usual = [
                stem_of(file),
                whole_name_of(file),
                name_of(skill),
                path_of(skill, file),
                folder_of(file),
                kind_of(file),
            ];
            let hints = [
                bare_stem_of(file),
                telling_folder_of(file),
                top_folder_of(file),
                template_title_of(skill, file),
                split_last_word(file).map(|(_, word)| word),
            ];
            usual
                .into_iter()
                .chain(hints.into_iter().flatten())
                .chain(titles_of(file))
                .chain(Sort::of(file).into_iter().flat_map(Sort::signs))
        };
        let mut texts: Vec<String> = files.iter().flat_map(words_of).collect();
        texts.sort_unstable();
        texts.dedup();
        let finder = AhoCorasick::new(&texts).expect("file names are far below the search's limits");
        let numbers: HashMap<String, usize> = texts.into_iter().zip(0..).collect();
        Self {
            skill_names: files.iter().map(|(skill, _)| numbers[&name_of(skill)]).collect(),
            folders: files
                .iter()
                .filter(|(_, file)| file.contains('/'))
                .map(|(_, file)| numbers[&folder_of(file)])
                .collect(),
            kinds: files
                .iter()
                .flat_map(|(_, file)| [kind_of(file)].into_iter().chain(top_folder_of(file)))
                .map(|kind| numbers[&kind])
                .collect(),
            finder,
            numbers,
        }
    }

    /// The stems that stand in a text as whole words.
    pub fn in_text(&self, text: &str) -> InText {
        let text = plain(text);
        let is_letter =
            |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_alphanumeric);
        // The `n` of `\n` and the `0` of `%20` are no part of the word after them.
        let follows_escape = |start: usize| matches!(text.as_bytes()[..start], [.., b'\\', _] | [.., b'%', _, _]);
        let whole = self.finder.find_overlapping_iter(&text).filter(|found| {
            (!is_letter(found.start().checked_sub(1)) || follows_escape(found.start())) && !is_letter(Some(found.end()))
        });
        let mut stems = InText::default();
        for found in whole {
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            let has_ending = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
            let is_name = text[found.range()].contains('-') || has_ending || before.ends_with(['/', '\\']);
            stems.all.insert(found.pattern().as_usize());
            let is_name_or_path = has_ending || after.starts_with('/');
            let is_browsed = self.kinds.contains(&found.pattern().as_usize())
                && !is_name_or_path
                && references::after_browsing_verb(before).is_some();
            stems.browsed.extend(is_browsed.then_some(found.pattern().as_usize()));
            stems.as_names.extend(is_name.then_some(found.pattern().as_usize()));
        }
        stems
    }
}
