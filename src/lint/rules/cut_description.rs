use super::{Check, Finding, Rule, Severity, Subject};
use crate::skills::MANIFEST;

pub const RULE: Rule = Rule {
    name: "cut-description",
    explanation: "The model sees less of the description than was written. In YAML, ` #` starts a comment unless the value is in quotes. \
        Claude Code also ends the frontmatter at the first `---`, even in the middle of a line, and the fields after it are lost.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let document = skill.document;
    if let Some(line) = document.line_cut_by_dashes() {
        let is_closed_later = document.body().lines().take(MOST_FRONTMATTER_LINES).any(|line| line.trim_end() == "---");
        let finding = Finding::new(
            Severity::Warning,
            "this `---` ends the frontmatter, and what follows it is lost",
            "use a single dash or a comma",
        );
        return Vec::from_iter(is_closed_later.then(|| skill.at_frontmatter(line, finding)));
    }
    let cut_by_hash = |key: &str| {
        let (line, kept) = (document.line_of(key), document.text_of(key)?);
        let written = skill.line(MANIFEST, line)?.split_once(':')?.1.trim();
        let lost = written.strip_prefix(kept)?.trim_start().strip_prefix('#')?;
        // `# a remark` after a whole sentence is meant as a comment.
        let is_meant = lost.starts_with(' ') && kept.ends_with('.');
        let message = format!("` #` starts a comment, so the {key} ends after {} characters", kept.chars().count());
        (!is_meant).then(|| {
            skill.at_frontmatter(line, Finding::new(Severity::Warning, message, "put the whole value in quotes"))
        })
    };
    ["description", "when_to_use"].into_iter().filter_map(cut_by_hash).collect()
}

const MOST_FRONTMATTER_LINES: usize = 100;
