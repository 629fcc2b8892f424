use super::{Check, Finding, Rule, Severity, Subject};
use crate::analysis::files::FileRow;
use crate::words::Verdict;

pub const RULE: Rule = Rule {
    name: "orphan-file",
    explanation: "Nothing leads to the file: not `SKILL.md`, a file that it leads to, the plugin or a sibling skill. The agent will not find it. \
        Link it, or remove it if the finding says that it is removable. Any other orphan may be needed in a way that is not seen, and is only a note.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let finding = |row: &FileRow| {
        let cure = if row.removable {
            "it is removable: link it from SKILL.md, or delete it"
        } else {
            "link it from SKILL.md if the agent should use it; `skillstats dead` says why it may still be needed"
        };
        skill.at(
            &row.file,
            None,
            Finding::new(
                if row.removable { Severity::Warning } else { Severity::Note },
                "nothing leads to this file",
                cure,
            ),
        )
    };
    skill.files.iter().filter(|row| row.verdict == Verdict::Orphan).map(finding).collect()
}
