//! One edge of the reference graph.

use crate::words::words;

words!(LinkKind {
    /// Text names the file, and the agent may follow it.
    Points = "points",
    /// Code imports, runs or opens the file.
    Needs = "needs",
    /// The client runs or attaches the file unasked.
    Loads = "loads",
    /// Both are one file, through a symbolic link.
    Same = "same",
    /// The source is a folder or pattern, which stands for the file.
    Includes = "includes",
});

/// A link to a folder or pattern has it as its `file`, with `Includes` links from there on. That
/// keeps the graph small when many files name one big folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link<Text = String> {
    pub skill_id: Text,
    pub file: Text,
    /// `None` when the source is outside every skill, such as an agent or a hook.
    pub source_skill_id: Option<Text>,
    pub source: Text,
    pub line: Option<u32>,
    pub kind: LinkKind,
}

impl Link {
    pub fn borrowed(&self) -> Link<&str> {
        let (skill_id, file, source) = (&self.skill_id, &self.file, &self.source);
        Link {
            skill_id,
            file,
            source_skill_id: self.source_skill_id.as_deref(),
            source,
            line: self.line,
            kind: self.kind,
        }
    }
}
