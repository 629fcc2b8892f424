//! Tells by its path that a skill is not meant to load: it is put away, a template, a test's, or
//! a copy of somebody else's.

use crate::file_kinds::is_among;
use crate::paths;

const PUT_AWAY: &str = "archive archived archives disabled deprecated retired inactive old backup backups bak trash \
    draft drafts wip unused legacy off template templates";
const FOR_TRIALS: &str = "test tests __tests__ eval evals sandbox scratch tmp";
const FOR_COPIES: &str = "upstream vendored third-party third_party";

fn has_word(name: &str, list: &str) -> bool {
    name.split(['-', '_', '.']).any(|word| is_among(word, list))
}

pub fn holds_fixtures(name: &str) -> bool {
    let first_word = name.trim_start_matches('_').split(['-', '_']).next().unwrap_or_default();
    is_among(first_word, "fixtures testdata") || is_among(name, "test-fixtures test_fixtures")
}

/// Whether a skill is under `skills` in a group that people use to keep it from loading.
pub fn by_its_group(skill: &str) -> bool {
    let groups = skill.rsplit_once("/skills/").map_or("", |(_, rest)| paths::parent(rest));
    groups.split('/').any(|group| group.starts_with(['_', '.']) || has_word(group, PUT_AWAY))
}

/// The same for its path within a repository. A plugin such as `legacy-modernizer` is live, so
/// here the whole name of a folder has to say so.
pub fn in_repository(skill: &str) -> bool {
    let says_so = |name: &str| {
        [PUT_AWAY, FOR_TRIALS, FOR_COPIES].iter().any(|list| is_among(name.trim_start_matches(['_', '.']), list))
    };
    let is_blank = |name: &str| {
        is_among(
            name.trim_start_matches(['_', '.']),
            "template templates skill-template template-skill plugin-template",
        )
    };
    paths::parent(skill).split('/').any(says_so) || skill.split('/').any(is_blank)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_live_plugin_may_have_such_a_word_in_its_name() {
        for skill in
            ["templates/starter/skills/a", "_archive/a", "sandbox/.claude/skills/a", "skills/_template", "upstream/a"]
        {
            assert!(in_repository(skill), "{skill}");
        }
        for skill in ["plugins/legacy-modernizer/skills/a", ".claude/skills/test", "skills/email-template"] {
            assert!(!in_repository(skill), "{skill}");
        }
    }
}
