//! Results as a matrix of prompts by model, as JUnit XML, and as annotations for GitHub.

use askama::filters::{Html, escape};

use super::{Graded, Regression, Status, Summary};
use crate::phrase::{self, count};
use crate::render::escape::{fit, printable};
use crate::render::github::annotation;
use crate::render::terminal::{BAD, BOLD, Cell, DIM, GOOD, Grid, PLAIN, Page, WARNING};

fn cell(graded: &Graded) -> Cell {
    let mut text = graded.status.to_string();
    if graded.runs > 1 && matches!(graded.status, Status::Pass | Status::Fail) {
        text += &format!(" {}/{}", graded.passed, graded.runs);
    }
    if graded.status == Status::Fail {
        let fired = phrase::some_of(&Vec::from_iter(&graded.fired), 2);
        text += &match graded.not_loaded.first().filter(|_| fired.is_empty()) {
            Some(skill) => format!(" ({skill} did not load)"),
            // The right skills fired, so another check is at fault.
            None if graded.triggers.iter().all(|(wanted, fired)| wanted == fired) => {
                format!(" ({})", fit(graded.problems.first().map_or("", String::as_str), 40))
            }
            None => format!(" ({} fired)", if fired.is_empty() { "none" } else { &fired }),
        };
    } else if graded.status == Status::Pass && graded.skipped_checks > 0 {
        text += &format!(" ({} skipped)", graded.skipped_checks);
    }
    if graded.stale {
        text += ", stale";
    }
    Cell::styled(if graded.baseline { DIM } else { [GOOD, DIM, BAD, WARNING][graded.status as usize] }, text)
}

pub fn terminal(graded: &[Graded], summaries: &[Summary], regressions: Option<&[Regression]>, width: usize) -> Page {
    let (mut page, mut grid) = (
        Page::new(width),
        summaries.iter().fold(Grid::default().text("prompt"), |grid, summary| grid.text(&summary.variant)),
    );
    for row in graded.chunk_by(|a, b| a.case == b.case) {
        let prompt = row[0].prompt.split_whitespace().collect::<Vec<_>>().join(" ");
        grid.row([Cell::from(fit(&prompt, 60))].into_iter().chain(row.iter().map(cell)));
    }
    let mut total = |name: &str, value: &dyn Fn(&Summary) -> String| {
        grid.row([Cell::styled(BOLD, name)].into_iter().chain(summaries.iter().map(|summary| value(summary).into())))
    };
    let share = |share: Option<f64>| share.map_or("-".into(), phrase::percent);
    total("", &|_| String::new());
    total("passed", &|summary| format!("{} of {}", summary.passed, summary.passed + summary.failed + summary.errors));
    total("precision", &|summary| share(summary.precision));
    total("recall", &|summary| share(summary.recall));
    total("cost", &|summary| format!("${:.2}", summary.cost_usd));
    total("tokens", &|summary| phrase::rounded(summary.tokens));
    total("output tokens", &|summary| summary.output_tokens.map_or("-".into(), phrase::rounded));
    total("tool errors", &|summary| phrase::number(summary.tool_errors));
    page.grid(&grid);
    page.blank();
    for failed in graded
        .iter()
        .filter(|graded| graded.status > Status::Skipped && (!graded.baseline || graded.status == Status::Error))
    {
        page.line(&format!(
            "{} ({}): {}",
            failed.case,
            failed.variant,
            Vec::from_iter(failed.problems.iter().cloned()).join("; ")
        ));
    }
    if graded.iter().any(|graded| graded.skipped_checks > 0) {
        page.hint("Skipped checks need a model to judge, or concern a typed skill, which leaves no trace in a stream.");
    }
    if let Some(regressions) = regressions {
        page.styled(
            if regressions.is_empty() { PLAIN } else { BAD },
            &format!("{} against the earlier runs.", count(regressions.len(), "regression")),
        );
        regressions.iter().for_each(|worse| {
            page.indented(PLAIN, "  ", &format!("{} ({}): pass, now {}", worse.case, worse.variant, worse.now))
        });
    }
    page
}

/// `file` holds the cases.
pub fn github(graded: &[Graded], summaries: &[Summary], file: &str) -> String {
    let mut lines = String::new();
    for case in graded.iter().filter(|graded| !graded.baseline) {
        let (title, place) = (format!("{} ({})", case.case, case.variant), Some((file, 1)));
        if case.status > Status::Skipped {
            lines += &annotation("error", place, &title, &Vec::from_iter(case.problems.iter().cloned()).join("; "));
        }
        if case.stale {
            lines += &annotation("warning", place, &title, "its runs are stale: the skill has changed since");
        }
    }
    for Summary { variant, passed, failed, errors, .. } in summaries {
        lines += &annotation(
            "notice",
            None,
            variant,
            &format!("{passed} of {} passed", count(passed + failed + errors, "case")),
        );
    }
    lines
}

pub fn junit(graded: &[Graded], summaries: &[Summary]) -> String {
    let quoted = |text: &str| escape(printable(text), Html).map(|safe| format!("\"{safe}\"")).unwrap_or_default();
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    for Summary { variant, passed, failed, errors, skipped, .. } in summaries.iter().filter(|summary| !summary.baseline)
    {
        let tests = passed + failed + errors + skipped;
        xml += &format!(
            "  <testsuite name={} tests=\"{tests}\" failures=\"{failed}\" errors=\"{errors}\" skipped=\"{skipped}\">\n",
            quoted(variant)
        );
        for case in graded.iter().filter(|graded| graded.variant == *variant) {
            let message = quoted(&Vec::from_iter(case.problems.iter().cloned()).join("; "));
            let element = [None, Some("skipped"), Some("failure"), Some("error")][case.status as usize];
            let inner = element.map(|element| format!("<{element} message={message}/>")).unwrap_or_default();
            xml += &format!(
                "    <testcase classname={} name={}>{inner}</testcase>\n",
                quoted(variant),
                quoted(&case.case)
            );
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}
