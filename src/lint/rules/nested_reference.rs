use super::{Check, Finding, Rule, Severity, Subject};
use crate::phrase;
use crate::skills::MANIFEST;
use crate::words::Verdict;
use foldhash::HashMap;
use std::collections::BTreeMap;

pub const RULE: Rule = Rule {
    name: "nested-reference",
    explanation: "A document is reached only through another document. Agents often read such files in part or not at all, so the specification \
        advises keeping references one level deep. Point to it from `SKILL.md`.",
    check: Check::Skill(check),
};

fn check(skill: &Subject) -> Vec<Finding> {
    let mut behind: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for row in skill.files.iter().filter(|row| row.file.ends_with(".md") && row.verdict != Verdict::Support) {
        if let Some(source) = row
            .pointer
            .as_ref()
            .map(|pointer| pointer.source.as_str())
            .filter(|source| *source != MANIFEST && source.ends_with(".md"))
        {
            behind.entry(source).or_default().push(&row.file);
        }
    }
    let lines: HashMap<_, _> = skill.links.iter().rev().map(|link| ((&*link.source, &*link.file), link.line)).collect();
    let finding = |(source, files): (&str, Vec<&str>)| {
        let line = lines.get(&(source, files[0])).copied().flatten();
        let message = format!("SKILL.md reaches {} only through this file", phrase::some_of(&files, 3));
        let finding =
            Finding::new(skill.portability().max(Severity::Warning), message, "point there from SKILL.md too");
        skill.at(source, line.map(|line| line as usize), finding)
    };
    behind
        .into_iter()
        .filter(|(source, _)| skill.files.binary_search_by(|row| row.file.as_str().cmp(source)).is_ok())
        .map(finding)
        .collect()
}
