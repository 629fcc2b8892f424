//! Findings for a terminal, for GitHub's annotations, and as SARIF.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Finding, Linted, RULES, Rule, Severity};
use crate::locations::Locations;
use crate::paths;
use crate::render::escape::printable;
use crate::render::terminal::{BOLD, Page};
use crate::skills::repository;

fn shown_path(finding: &Finding, locations: &Locations) -> String {
    paths::below(&finding.path, &locations.working).map_or_else(|| finding.path.clone(), Into::into)
}

pub fn terminal(linted: &Linted, shows_notes: bool, width: usize, locations: &Locations) -> String {
    let (mut text, wrapped) = (String::new(), |text: &str, indent: usize| {
        textwrap::fill(&printable(text), width.min(120).saturating_sub(indent).max(20))
    });
    for finding in linted.findings.iter().filter(|finding| shows_notes || finding.severity != Severity::Note) {
        let level = [Level::ERROR, Level::WARNING, Level::NOTE][finding.severity as usize].clone();
        let path = printable(&locations.abbreviate(&shown_path(finding, locations))).into_owned();
        let mut group =
            Group::with_title(level.primary_title(wrapped(&finding.message, finding.rule.len() + 11)).id(finding.rule));
        group = match (&finding.snippet, finding.line) {
            (Some(snippet), Some(line)) => {
                let snippet = printable(&snippet.replace('\t', "    ")).into_owned();
                let span = snippet.len() - snippet.trim_start().len()..snippet.len();
                group.element(
                    Snippet::source(snippet).line_start(line).path(path).annotation(AnnotationKind::Primary.span(span)),
                )
            }
            (_, Some(line)) => group.element(Origin::path(path).line(line)),
            _ if path.is_empty() => group,
            _ => group.element(Origin::path(path)),
        };
        text += &Renderer::styled()
            .term_width(width.min(140))
            .render(&[group.element(Level::HELP.message(wrapped(&finding.cure, 10)))]);
        text += "\n\n";
    }
    let mut page = Page::new(width);
    let worst = linted
        .scores
        .skills
        .iter()
        .filter(|skill| skill.score < 100)
        .map(|skill| format!("{} ({}, scoring {})", skill.skill, skill.errors + skill.warnings, skill.score));
    let worst: Vec<String> = worst.collect();
    if !shows_notes && linted.findings.iter().any(|finding| finding.severity == Severity::Note) {
        page.hint("--all shows the notes.");
    }
    if !worst.is_empty() {
        page.line(&format!("Findings by skill: {}.", crate::phrase::some_of(&worst, 8)));
    }
    page.styled(BOLD, &linted.scores.summary(&linted.findings));
    text + &page.finish()
}

pub fn github(findings: &[Finding], locations: &Locations) -> String {
    let line = |finding: &Finding| {
        let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.as_str() };
        let file = shown_path(finding, locations);
        let place = (!file.is_empty()).then(|| (&*file, finding.line.unwrap_or(1)));
        crate::render::github::annotation(level, place, finding.rule, &format!("{}: {}", finding.message, finding.cure))
    };
    findings.iter().map(line).collect()
}

pub fn sarif(findings: &[Finding], locations: &Locations) -> Value {
    const IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    // GitHub takes paths from the top of the repository, wherever the command ran.
    let top = repository::root(&locations.working).unwrap_or(&locations.working);
    let result = |finding: &Finding| {
        let path = paths::below(&finding.path, top).unwrap_or(&finding.path);
        let scheme = if path.starts_with('/') {
            "file://"
        } else if paths::is_absolute(path) {
            "file:///"
        } else {
            ""
        };
        let place = json!({"artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(path, IN_URI))}, "region": {"startLine": finding.line.unwrap_or(1)}});
        json!({"ruleId": finding.rule, "level": finding.severity, "message": {"text": format!("{}: {}", finding.message, finding.cure)}, "locations": [{"physicalLocation": place}]})
    };
    let describe = |rule: &Rule| {
        let (whole, first_sentence) =
            (json!({"text": rule.explanation}), rule.explanation.split_inclusive(". ").next().map(str::trim));
        json!({"id": rule.name, "name": rule.name, "shortDescription": {"text": first_sentence}, "fullDescription": whole, "help": whole})
    };
    let rules: Vec<Value> = RULES.iter().map(describe).collect();
    let driver = json!({"name": "skillstats", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": findings.iter().map(result).collect::<Vec<_>>()}]})
}
