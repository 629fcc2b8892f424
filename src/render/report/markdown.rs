//! The report as Markdown, with each chart as an SVG file beside it.

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::blocks::{Block, Outline, Point, Section, Table};
use crate::render::escape::markdown as escaped;
use crate::render::{charts, formats};

const IN_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

struct Document<'a> {
    stem: &'a str,
    parts: Vec<String>,
    pictures: Vec<(String, String)>,
}

/// The text, and the name and content of each picture. Pictures are named after `stem`.
pub fn markdown(outline: &Outline, stem: &str) -> Result<(String, Vec<(String, String)>)> {
    let mut document = Document { stem, parts: vec![format!("# {}\n", escaped(&outline.title))], pictures: Vec::new() };
    document.add_blocks(&outline.summary)?;
    let links: Vec<String> = outline.sections.iter().map(|own| format!("[{}](#{})", own.title, own.anchor)).collect();
    document.parts.push(format!("Contents: {}\n", links.join(" · ")));
    outline.sections.iter().try_for_each(|section| document.add_section("##", section))?;
    Ok((document.parts.join("\n"), document.pictures))
}

/// No text can close a span that has more backticks than it does.
fn code(text: &str) -> String {
    let (fence, space) = ("`".repeat(text.matches('`').count() + 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

fn point(Point { tag, subject, detail, anchor, command }: &Point) -> String {
    let subject = match anchor {
        _ if subject.is_empty() => String::new(),
        Some(anchor) => format!("**[{}](#{anchor})** ", escaped(subject)),
        None => format!("**{}** ", escaped(subject)),
    };
    let command = command.as_ref().map(|command| format!(" Run {}.", code(command)));
    format!("- *{tag}:* {subject}{}{}\n", escaped(detail), command.unwrap_or_default())
}

fn table(table: &Table) -> String {
    let headers: Vec<&str> = table.headers.iter().map(String::as_str).collect();
    let numeric: Vec<bool> = (0..headers.len()).map(|column| table.is_numeric(&column)).collect();
    let rows = table.rows.iter().chain(&table.totals).map(|row| row.iter().map(|cell| cell.text.clone()).collect());
    format!("{}:\n\n{}", escaped(&table.caption), formats::markdown_table(&headers, &numeric, rows))
}

impl Document<'_> {
    fn add_section(&mut self, level: &str, Section { anchor, title, gist, blocks }: &Section) -> Result<()> {
        let gist = if gist.is_empty() { String::new() } else { format!(": {gist}") };
        self.parts.push(format!("<a id=\"{anchor}\"></a>\n\n{level} {}{gist}\n", escaped(title)));
        self.add_blocks(blocks)
    }

    fn add_blocks(&mut self, blocks: &[Block]) -> Result<()> {
        for block in blocks {
            let text = match block {
                Block::Heading(text) => format!("## {text}\n"),
                Block::Paragraph(text) => format!("{}\n", escaped(text)),
                Block::Figures(figures) => {
                    let figure = |[now, what, before]: &[String; 3]| match before.is_empty() {
                        true => format!("- **{now}** {what}\n"),
                        false => format!("- **{now}** {what} ({before})\n"),
                    };
                    figures.iter().map(figure).collect()
                }
                Block::Points(points) => points.iter().map(point).collect(),
                Block::Table(own) => table(own),
                Block::Terms(terms) => {
                    terms.iter().map(|(term, meaning)| format!("- **{term}:** {meaning}\n")).collect()
                }
                Block::Fold(section) => {
                    self.add_section("###", section)?;
                    continue;
                }
                Block::Chart(chart) => {
                    let name = format!("{}-{}-{}.svg", self.stem, self.pictures.len() + 1, chart.kind);
                    let link = format!("![{}]({})\n", escaped(&chart.title), utf8_percent_encode(&name, IN_LINK));
                    self.pictures.push((name, charts::svg(chart, charts::WIDE)?));
                    link
                }
            };
            self.parts.push(text);
        }
        Ok(())
    }
}
