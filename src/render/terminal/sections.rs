//! One file, with a bar for each part of it.

use super::{Cell, DIM, GOOD, Grid, PLAIN, Page, View, bar, estimate, tally};
use crate::analysis::files::FileRow;
use crate::analysis::sections::Sections;
use crate::phrase;
use crate::skills::MANIFEST;

pub fn render(file: &FileRow, sections: &Sections, view: &View) -> Page {
    let activations = if file.file == MANIFEST { file.activations } else { 0 };
    let whole =
        if activations > 0 { format!("{} and ", phrase::count(activations, "activation")) } else { String::new() };
    let reads = phrase::count(sections.reads - activations, "read");
    let mut page = view.page(&format!("{}: {}, {whole}{reads}", file.skill, file.file));
    let mut grid = Grid::default()
        .number("lines")
        .text("section")
        .optional(1)
        .text("reached")
        .optional(2)
        .number("")
        .number("reads")
        .number("~tokens");
    let top = sections.rows.iter().map(|section| section.level).filter(|level| *level > 0).min().unwrap_or(0);
    for section in &sections.rows {
        let heading = format!(
            "{}{}",
            "  ".repeat(section.level.saturating_sub(top)),
            section.heading.as_deref().unwrap_or_default()
        );
        grid.row([
            Cell::styled(DIM, format!("{}-{}", section.first_line, section.last_line)),
            Cell::styled(if section.reads > 0 { PLAIN } else { DIM }, heading),
            bar(section.share, GOOD),
            section.share.map(phrase::percent).unwrap_or_default().into(),
            tally(section.reads),
            estimate(section.tokens),
        ]);
    }
    if !sections.rows.is_empty() {
        page.grid(&grid);
        page.blank();
    }
    page.line(&format!("Verdict: {} ({}).", file.verdict, file.reason));
    if sections.unplaced_reads > 0 {
        page.line(&format!(
            "{} left no line numbers, and may have reached any part.",
            phrase::count(sections.unplaced_reads, "read")
        ));
    }
    page.hint(if file.on_disk {
        "Line numbers are the file's as it is now; edits since a read shift them."
    } else {
        "The file is not on this disk; --skills DIR adds a folder of skills."
    });
    page
}
