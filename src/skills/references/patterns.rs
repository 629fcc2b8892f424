//! Words that stand for many files: globs, placeholders, ranges, and names that a script builds.

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::Regex;

use super::index::SkillIndex;
use super::mention::Mention;
use crate::skills::path_words::{FOLDER_PLACEHOLDERS, Style};
use crate::{file_kinds, paths};

/// In capitals, these stand for any name, as in `guides/LANG.md`. Other capitals are real names.
const PLACEHOLDER_WORDS: &str = "name filename lang language locale topic type kind category id slug framework platform \
    provider service model domain command tool style theme template version date yyyy mm dd n nn nnn x xx xxx";

pub fn is_wildcard(c: char) -> bool {
    matches!(c, '*' | '{' | '}' | '<' | '>' | '[' | ']' | '$' | '%' | ',' | '@' | '+')
}

/// A path with placeholders, as a glob without the placeholders that lead it.
fn as_glob(word: &str) -> Option<String> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:\$?\{+[^{}]*\}+|<[^<>]*>|\[[^\[\]]*\]|\$[a-z0-9_]+|%[0-9]*[sd]|\*)+").unwrap()
    });
    let word = word.trim_end_matches('.');
    let word = word.strip_circumfix("**", "**").unwrap_or(word);
    let parts = word.split('/').map(|part| if part == "**" { part.into() } else { PLACEHOLDER.replace_all(part, "*") });
    let parts: Vec<_> = parts.skip_while(|part| matches!(&**part, "" | "." | ".." | "*" | "**" | "@*")).collect();
    let glob = parts.join("/").trim_end_matches('/').to_owned();
    // A folder's bare name is the group `FOLDER/**`. An author who writes it so means every file.
    let glob = glob.strip_suffix("/**").map_or(glob.clone(), |folder| format!("{folder}/*"));
    let stars = glob.matches('*').count();
    ((1..=5).contains(&stars)
        && (glob.contains(['/', '.', '-', '_']) || word.ends_with('/'))
        && !glob.contains(|c| c != '*' && is_wildcard(c)))
    .then_some(glob)
}

/// Whether the words after a file's name, which has this ending, make it the first of a range.
fn starts_range(after: &str, ending: &str) -> bool {
    let after = after.trim_start_matches(['`', ' ', ')']);
    // A hyphen more often starts a description, so a file of the same kind has to follow it.
    let after_hyphen = after.strip_prefix("- ").and_then(|rest| rest.trim_start_matches('`').split([' ', '`']).next());
    ["through ", "thru ", "to `", "..", "…", "–", "~", "～", "〜", "至", "到"]
        .iter()
        .any(|word| after.starts_with(word))
        || after_hyphen.is_some_and(|next| paths::extension(next) == ending)
}

/// Whether the words after a file's name say that there are more like it.
fn stands_for_more(after: &str) -> bool {
    static AND_SO_ON: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[`),、 ]*(?:etc\b|(?:and|\+) (?:so on|friends|(?:its )?siblings)|等|など)").unwrap()
    });
    AND_SO_ON.is_match(after)
}

/// What a pattern stands for.
#[derive(Default)]
pub struct Pattern {
    /// Groups to try in the text's own skill.
    pub own_groups: Vec<String>,
    /// The glob, if it may pass through another skill.
    pub glob: Option<String>,
}

/// Reads the patterns of one text, whose path and content are in lower case.
pub struct Patterns<'a> {
    file: &'a str,
    text: &'a str,
    style: Style,
    knows_own_folder: OnceCell<bool>,
}

impl<'a> Patterns<'a> {
    pub fn new(file: &'a str, text: &'a str, style: Style) -> Self {
        Self { file, text, style, knows_own_folder: OnceCell::new() }
    }

    pub fn in_word(&self, word: &str, mention: &Mention) -> Pattern {
        let is_string = self.style == Style::Script && mention.is_marked;
        if let Some(ending) = word.strip_prefix('.').filter(|ending| is_string && !ending.contains(['.', '/'])) {
            // A script that joins an ending to a name, or sorts files by it, may mean any file beside it.
            let is_meant =
                ending != paths::extension(self.file) && !file_kinds::is_prose(word) && self.knows_own_folder();
            return Pattern {
                own_groups: Vec::from_iter(is_meant.then(|| self.beside(&format!("*.{ending}")))),
                glob: None,
            };
        }
        if !word.contains(['*', '{', '<', '[', '$', '%']) {
            return Pattern::default();
        }
        let is_shaped = word.trim_start_matches(['*', '<', '/']).trim_end_matches("**").contains(['/', '.', '*']);
        let is_built = is_string && word.starts_with(|c: char| c.is_ascii_alphabetic());
        let Some(glob) = (is_shaped || is_built).then(|| as_glob(word)).flatten() else { return Pattern::default() };
        // A range such as "`steps/01-*` through `06-*`" stands for all that are numbered.
        let is_numbered = glob.contains('/') && paths::name(&glob).starts_with(|c: char| c.is_ascii_digit());
        let glob =
            if is_numbered && starts_range(mention.after, "md") { format!("{}/*", paths::parent(&glob)) } else { glob };
        let has_name =
            glob.contains('/') || paths::split_extension(&glob).0.contains(|c: char| c.is_ascii_alphanumeric());
        // The start of a path may be where the skill is installed.
        let tails = glob.match_indices('/').map(|(at, _)| &glob[at + 1..]);
        let tails = tails.filter(|tail| tail.contains('/') && !tail.starts_with('*'));
        let own_groups = if has_name {
            [glob.as_str()].into_iter().chain(tails).map(Into::into).collect()
        } else {
            self.places_of_nameless(&glob, mention)
        };
        Pattern { own_groups, glob: Some(glob) }
    }

    /// Prose also writes a pattern as a path: `guides/LANG.md`, `01-plan.md through 04-ship.md`, or `net_up.sh, etc.`
    pub fn in_plain_path(&self, path: &str, is_a_file: bool, mention: &Mention) -> Option<String> {
        let folder = paths::parent(path).trim_start_matches(['.', '/']);
        let (stem, ending) = paths::split_extension(paths::name(path));
        if ending.is_empty() || !self.style.is_prose() {
            return None;
        }
        let has_placeholder = || {
            let written = paths::split_extension(paths::name(mention.written.trim_end_matches('.'))).0;
            let mut capitals = written.split(['-', '_']).filter(|part| !part.contains(char::is_lowercase));
            capitals.any(|part| file_kinds::is_among(part, PLACEHOLDER_WORDS))
        };
        if let Some(cut) = stem.find(['-', '_', '.']).filter(|_| is_a_file && stands_for_more(mention.after)) {
            return Some(format!("{folder}/{}*", &stem[..=cut]).trim_start_matches('/').into());
        }
        let start = match stem.find(|c: char| c.is_ascii_digit()) {
            Some(digit) if is_a_file && starts_range(mention.after, ending) && (digit > 0 || !folder.is_empty()) => {
                &stem[..digit]
            }
            _ if !is_a_file && !folder.is_empty() && has_placeholder() => "",
            _ => return None,
        };
        Some(format!("{folder}/{start}*.{ending}").trim_start_matches('/').into())
    }

    /// A script that finds its own folder may mean the skill's files by a bare `*.json`.
    fn knows_own_folder(&self) -> bool {
        let signs =
            ["__file__", "import.meta", "bash_source", "${0%", "dirname", "psscriptroot", "__dir__", "skill_dir"];
        self.style == Style::Script
            && *self.knows_own_folder.get_or_init(|| {
                signs.iter().any(|sign| self.text.contains(sign)) || paths::name(self.file) == "dockerfile"
            })
    }

    fn beside(&self, glob: &str) -> String {
        SkillIndex::group_beside(self.file, glob)
    }

    /// Where a glob such as `*.md` may look. Most are about the user's files, and look nowhere.
    fn places_of_nameless(&self, glob: &str, mention: &Mention) -> Vec<String> {
        let starts_with =
            |start: &&str| mention.word.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
        let is_relative = FOLDER_PLACEHOLDERS.iter().chain(&["./"]).any(starts_with);
        if self.knows_own_folder() {
            let is_recursive = ["rglob", "find ", "walk"].iter().any(|sign| mention.before.contains(sign));
            return if is_recursive { vec![glob.into()] } else { vec![self.beside(glob), format!("./{glob}")] };
        }
        let is_meant = if self.style.is_prose() {
            let is_here = ["this folder", "this directory", "skill folder", "skill directory"]
                .iter()
                .any(|place| mention.after.contains(place));
            is_here || (!mention.word.starts_with('*') && (is_relative || self.file.contains('/')))
        } else {
            is_relative && self.style == Style::Script
        };
        Vec::from_iter(is_meant.then(|| self.beside(glob)))
    }
}
