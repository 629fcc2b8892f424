//! The words that a mention of a file would have.

use std::sync::LazyLock;

use regex::Regex;

use super::sorts::Sort;
use crate::skills::identity;
use crate::skills::references::SkillFiles;
use crate::{file_kinds, paths};

/// Every word that the search may be asked about for a file.
pub fn words_of(skill: &SkillFiles, file: &str) -> impl Iterator<Item = String> {
    let usual = [
        stem_of(file),
        whole_name_of(file),
        name_of(skill),
        path_of(skill, file),
        module_of(skill, file),
        folder_of(file),
        kind_of(file),
    ];
    let hints = [
        bare_stem_of(file),
        telling_folder_of(file),
        template_title_of(skill, file),
        split_last_word(file).map(|(_, word)| word),
    ];
    let signs = Sort::of(file).into_iter().flat_map(Sort::signs);
    usual
        .into_iter()
        .chain(hints.into_iter().flatten())
        .chain(titles_of(file))
        .chain(signs)
        .chain(task_of(file))
        .chain(nouns_of(file))
}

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
        // With their folder's name they are a title: "the audio mixing rules".
        [first, second] if file.contains('/') => {
            let folder = plain(paths::name(paths::parent(file)));
            titles.extend([&folder, folder.trim_end_matches('s')].map(|noun| format!("{first} {second} {noun}")));
        }
        _ => {}
    }
    titles
}

/// The words of a script's name, which say what it does.
pub fn task_of(file: &str) -> Vec<String> {
    let stem = Some(file).filter(|file| file_kinds::is_script(file)).map(stem_of);
    stem.iter().flat_map(|stem| stem.split('-')).filter(|word| !word.is_empty()).map(Into::into).collect()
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
    top_folder_of(file).map_or("\0".into(), |top| format!("{} {ANY_FILES}", top.trim_end_matches('s')))
}

pub fn top_folder_of(file: &str) -> Option<String> {
    file.split_once('/').map(|(top, _)| plain(top))
}

/// What prose may call a file in a folder: "the relevant references", "the matching example", or "the rule files".
pub fn nouns_of(file: &str) -> Vec<String> {
    let nouns = top_folder_of(file).map(|top| [top.trim_end_matches('s').into(), top, ANY_FILES.into()]);
    nouns.into_iter().flatten().collect()
}

pub const ANY_FILES: &str = "files";

pub fn path_of(skill: &SkillFiles, file: &str) -> String {
    plain(&format!("{}/{file}", paths::name(&skill.installed.real_root)))
}

/// What Python imports it as, from the skill's folder on.
pub fn module_of(skill: &SkillFiles, file: &str) -> String {
    path_of(skill, file).trim_end_matches(".py").replace('/', ".")
}

/// It lists every file, dead or alive.
pub fn is_inventory(path: &str) -> bool {
    let words = "lock checksum checksums hashes manifest index catalog registry inventory baseline snapshot report";
    paths::name(path).split(['-', '_', '.']).any(|word| file_kinds::is_among(word, words))
}

/// The lines of a readme that start or import a script, or say to copy or use a file.
pub fn commands_in(readme: &str) -> String {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        let starts = r"(?:(?:ba|z)?sh|python[\d.]*|node|bun|deno|npx|uv|tsx|ruby|perl|php|lua|Rscript|osascript|pwsh)(?: +run)? +\S|(?:pwsh|powershell) .*-File +\S|\./\S|[\w./-]+\.(?:py|sh|m?js|ts) +-|(?:cp|source|from|import) +\S";
        let in_prose = r"(?i:\b(?:use|copy)\b)[^\n`.]{0,40}`[^\s`]+`|`[^\s`]+`\W{1,5}(?i:use|copy)\b";
        Regex::new(&format!(r"(?m)(?:^[ \t$>]*|`|&& *)(?:{starts})[^\n`]*|{in_prose}")).unwrap()
    });
    COMMAND.find_iter(readme).map(|command| command.as_str()).collect::<Vec<_>>().join("\n")
}

pub fn plain(text: &str) -> String {
    paths::fold(text).replace('_', "-")
}
