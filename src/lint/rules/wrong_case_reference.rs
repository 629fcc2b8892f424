use super::{Check, Finding, Rule, Severity, Subject};
use crate::paths;
use crate::skills::MANIFEST;
use crate::skills::references::Link;

pub const RULE: Rule = Rule {
    name: "wrong-case-reference",
    explanation: "A path differs from the file's name only in letter case, such as `FORMS.md` for `forms.md`. It works on macOS and Windows \
        and fails on Linux. Spell it as it is on disk.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let mut reported = foldhash::HashSet::default();
    let finding = |link: &&Link| {
        let line = link.line? as usize;
        let text = skill.line(&link.source, line)?;
        let path = paths::below(&link.file, paths::parent(&link.source)).unwrap_or(&link.file);
        let mut words = text
            .split(|c: char| c.is_whitespace() || "`'\"()[]*,;:#".contains(c))
            .map(|word| word.trim_end_matches('.').trim_start_matches("./"));
        let written = words
            .find(|word| word.eq_ignore_ascii_case(path))
            .filter(|_| path.contains('.') && !text.contains(path))?;
        let has_twin = skill.files.iter().any(|row| row.on_disk && paths::ends_with(&row.file, written));
        let finding = Finding::new(
            Severity::Warning,
            format!("{written} is called {path} on disk"),
            "match the letter case, or it is not found on Linux",
        );
        (!has_twin && reported.insert((link.source.clone(), written)))
            .then(|| skill.at_words(&link.source, line, written, finding))
    };
    skill
        .links
        .iter()
        .filter(|link| link.source == MANIFEST || (link.source.ends_with(".md") && link.file.contains('/')))
        .filter_map(finding)
        .collect()
}
