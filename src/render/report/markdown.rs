//! The report as Markdown, with each chart as an SVG file beside it.

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Block, Outline};
use crate::render::escape::markdown as escaped;
use crate::render::{charts, formats};

const IN_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// The text, and the name and content of each picture. Pictures are named after `stem`.
pub fn markdown(outline: &Outline, stem: &str) -> Result<(String, Vec<(String, String)>)> {
    let (mut parts, mut pictures) = (vec![format!("# {}\n", escaped(&outline.title))], Vec::new());
    let list = |items: &[[String; 3]], item: fn([String; 3]) -> String| {
        items.iter().map(|parts| item(parts.each_ref().map(|part| escaped(part)))).collect()
    };
    for block in &outline.blocks {
        parts.push(match block {
            Block::Heading(text) => format!("## {text}\n"),
            Block::Subheading(text) => format!("### {}\n", escaped(text)),
            Block::Paragraph(text) => format!("{}\n", escaped(text)),
            Block::Figures(figures) => list(figures, |[now, what, before]| format!("- **{now}** {what} ({before})\n")),
            Block::Points(points) => {
                list(points, |[tag, subject, detail]| format!("- *{tag}:* **{}** {detail}\n", subject.trim()))
            }
            Block::Table(table) => {
                let numeric: Vec<bool> = (0..table.headers.len()).map(|column| table.is_numeric(&column)).collect();
                formats::markdown_table(
                    table.headers,
                    &numeric,
                    table.rows.iter().map(|row| row.iter().map(|cell| cell.text.clone()).collect()),
                )
            }
            Block::Chart(chart) => {
                let name = format!("{stem}-{}-{}.svg", pictures.len() + 1, chart.kind);
                let link = format!("![{}]({})\n", escaped(&chart.title), utf8_percent_encode(&name, IN_LINK));
                pictures.push((name, charts::svg(chart, charts::WIDE)?));
                link
            }
        });
    }
    Ok((parts.join("\n"), pictures))
}
