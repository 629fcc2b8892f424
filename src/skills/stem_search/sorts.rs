//! Instructions may mean a file by its sort alone, as in "use the provided template".

use crate::file_kinds;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Template,
    Script,
}

impl Sort {
    pub fn of(file: &str) -> Option<Self> {
        let is_template = file.to_ascii_lowercase().contains("template");
        is_template.then_some(Self::Template).or(file_kinds::is_script(file).then_some(Self::Script))
    }

    /// Words that show a skill to expect a file of this sort. An ending is left by a script that was renamed.
    pub fn signs(self) -> impl Iterator<Item = String> {
        let (nouns, others): (_, &[&str]) = match self {
            Self::Template => (["template", "templates"], &[]),
            Self::Script => (["script", "scripts"], &["cli", "py", "sh", "bundled"]),
        };
        let offers = ["provided", "bundled", "included"].map(|offer| nouns.map(|noun| format!("{offer} {noun}")));
        offers.into_iter().flatten().chain(others.iter().copied().map(Into::into))
    }
}
