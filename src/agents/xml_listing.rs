//! The listing that the Agent Skills specification suggests: `<available_skills>`, with a `<skill>` for each.

use super::client::{Candidate, Standing};
use super::fields::between;
use crate::paths;

const ENTRY_MARKUP: &str =
    "  <skill>\n    <name></name>\n    <description></description>\n    <location></location>\n  </skill>\n";

pub fn entry_chars(name: &str, description: &str, location: &str) -> usize {
    [ENTRY_MARKUP, name, description, location].iter().map(|part| part.chars().count()).sum()
}

/// Each skill that a prompt lists, with the length of its entry.
pub fn entries(prompt: &str) -> impl Iterator<Item = (&str, usize)> {
    let listing =
        prompt.rsplit_once("</available_skills>").and_then(|(before, _)| before.rsplit_once("<available_skills>"));
    let entries = listing.into_iter().flat_map(|(_, listing)| listing.split_inclusive("</skill>"));
    entries.filter_map(|entry| Some((between(entry, "<name>", "</name>")?, entry.chars().count())))
}

/// The name that these agents know a skill by: its frontmatter's, or else its folder's.
pub fn name_of<'a>(skill: &'a Candidate) -> &'a str {
    skill.document.text_of("name").unwrap_or(paths::name(paths::parent(skill.manifest)))
}

/// For a skill that no setting switches off. One with no description is not loaded.
pub fn standing(skill: &Candidate) -> Standing {
    let listed = |description| Standing::Listed(entry_chars(name_of(skill), description, skill.manifest));
    skill.document.text_of("description").map_or(Standing::Off, listed)
}

/// As [`standing`], for an agent that honours `disable-model-invocation`.
pub fn standing_unless_manual(skill: &Candidate) -> Standing {
    match standing(skill) {
        Standing::Listed(_) if skill.document.flag("disable-model-invocation") == Some(true) => Standing::Hidden,
        other => other,
    }
}
