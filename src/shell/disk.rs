//! What the shell has to ask of the machine. Everything else comes from the command's text.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    File,
    Folder,
    /// A device, a pipe or the like.
    Other,
}

/// The paths that a search of the disk found.
#[derive(Default)]
pub struct Matches {
    pub paths: Vec<String>,
    /// How many entries it looked at.
    pub work: usize,
}

/// A pattern that would make more words than this stands for one unknown word.
pub const MAX_MATCHES: usize = 4096;

pub trait Disk {
    fn entry(&self, path: &str) -> Option<Entry>;

    /// The path with every link followed.
    fn real(&self, path: &str) -> Option<String>;

    /// What an absolute glob matches. `None` if that is too much.
    fn glob(&self, pattern: &str) -> Option<Matches>;

    /// The files under a folder, down to a depth. `None` if it is absent, or they are too many.
    fn files_under(&self, folder: &str, depth: usize) -> Option<Matches>;

    /// The skill's file that a bare command name runs.
    fn command(&self, name: &str) -> Option<String>;

    fn checkout_of(&self, folder: &str) -> Option<String>;

    /// A variable that moves an agent's config folder, such as `CODEX_HOME`.
    fn config_variable(&self, name: &str) -> Option<String>;

    fn has_file(&self, path: &str) -> bool {
        self.entry(path) == Some(Entry::File)
    }

    /// Whether a path is a file. For one that is not on disk, its ending has to tell.
    fn may_be_file(&self, path: &str) -> bool {
        self.entry(path).map_or_else(|| !crate::paths::extension(path).is_empty(), |entry| entry == Entry::File)
    }
}
