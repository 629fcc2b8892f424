//! What the text around a word says of it.

use std::ops::Range;

use crate::skills::references;

/// No path inside a skill is longer.
const MAX_PATH_BYTES: usize = 256;

/// A wanted word in a text that is in lower case and has `-` for `_`.
pub struct Occurrence<'t> {
    pub word: usize,
    pub place: Range<usize>,
    pub text: &'t str,
}

impl Occurrence<'_> {
    fn before(&self) -> &str {
        &self.text[..self.place.start]
    }

    fn spelling(&self) -> &str {
        &self.text[self.place.clone()]
    }

    fn after(&self) -> &str {
        &self.text[self.place.end..]
    }

    pub fn is_folder(&self) -> bool {
        self.after().starts_with('/')
    }

    fn is_quoted(&self) -> bool {
        self.before().ends_with(['"', '\'']) && self.after().starts_with(['"', '\''])
    }

    /// Whether code could join it to a path.
    pub fn is_joined(&self) -> bool {
        !self.is_part_of_a_name() && !self.has_ending() && (self.is_quoted() || self.before().ends_with('/'))
    }

    fn has_ending(&self) -> bool {
        self.after().strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    }

    /// As `release-notes` is in `old-release-notes`.
    fn is_part_of_a_name(&self) -> bool {
        self.before().strip_suffix('-').is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
            || self.after().strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    }

    fn is_one_plain_word(&self) -> bool {
        self.spelling().bytes().all(|byte| byte.is_ascii_alphabetic())
    }

    /// Whether it is more than an ordinary word, and no part of another name.
    pub fn is_name(&self) -> bool {
        !self.is_part_of_a_name() && (!self.is_one_plain_word() || self.is_set_off())
    }

    /// Whether it ends a path, or is set alone as code.
    fn is_set_off(&self) -> bool {
        let before = self.before();
        let ends_a_path = before.ends_with(['/', '\\']) && !before.ends_with("</") && !self.is_folder();
        (ends_a_path && !self.has_ending()) || (before.ends_with('`') && self.after().starts_with('`'))
    }

    /// Whether this name is surely a file's: it has its ending, or is imported.
    pub fn is_file_name(&self) -> bool {
        self.spelling().contains('.') || self.after().starts_with(" import ") || self.before().ends_with("import ")
    }

    /// A skill may have a name such as `review`, which any text has as an ordinary word.
    pub fn is_skill_name(&self) -> bool {
        let is_called_so = self.after().trim_start_matches(['*', '"', '\'', ' ']).starts_with("skill")
            || self.before().trim_end_matches(['*', '"', '\'', ' ', ':', 's']).ends_with("kill");
        self.is_name() || (!self.is_part_of_a_name() && (is_called_so || self.is_quoted() || self.is_folder()))
    }

    /// Whether it lies further along the path that has `folder`.
    pub fn is_in_path_from(&self, folder: &Self) -> bool {
        let between =
            self.text.get(folder.place.end..self.place.start).filter(|between| between.len() < MAX_PATH_BYTES);
        between.is_some_and(|between| between.chars().all(|c| c.is_alphanumeric() || matches!(c, '/' | '-' | '.')))
    }

    /// Whether its sentence tells the reader to look through it.
    pub fn is_browsed(&self) -> bool {
        !self.has_ending() && !self.is_folder() && references::after_browsing_verb(self.before()).is_some()
    }
}
