use super::{Check, Finding, Rule, Severity, Subject};
use crate::lint::passages::{SENDS_TO, TO_BE_MADE, passages};
use crate::paths;
use crate::skills::MANIFEST;
use crate::skills::path_words::{self, Style};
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
        let (line, path) =
            (link.line? as usize, paths::below(&link.file, paths::parent(&link.source)).unwrap_or(&link.file));
        let is_file = skill.files.iter().any(|row| row.on_disk && row.file == link.file);
        let text =
            skill.line(&link.source, line).filter(|text| is_file && path.contains('.') && !text.contains(path))?;
        let mut written = None;
        path_words::each(text, Style::Prose, |word| {
            let word = word.text.trim_matches(['*', '[', ']']).trim_end_matches('.').trim_start_matches("./");
            written = written.or(word.eq_ignore_ascii_case(path).then_some(word));
        });
        // A bare name is some other file's, unless it is a link or the instructions send the reader to it.
        let is_pointer = |written: &str| {
            text.contains(&format!("({written}")) || (link.source == MANIFEST && SENDS_TO.is_match(text))
        };
        let is_another_file = |written: &str| {
            let passage = skill.text(&link.source).and_then(|text| passages(text).nth(line - 1));
            passage.is_some_and(|line| {
                line.is_drawn_tree()
                    || (!written.contains('/')
                        && ((line.fence.is_some() && line.is_illustration())
                            || TO_BE_MADE.is_match(text)
                            || !is_pointer(written)))
            })
        };
        let written = written.filter(|written| !is_another_file(written))?;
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
