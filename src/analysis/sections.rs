//! Which parts of one file get read.

use anyhow::Result;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::files::FileRow;
use super::filter::Filter;
use super::queries;
use crate::file_kinds;
use crate::skills::MANIFEST;
use crate::{disk, paths};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Section {
    pub skill: String,
    pub file: String,
    pub heading: Option<String>,
    pub level: usize,
    pub first_line: u64,
    pub last_line: u64,
    /// Reads that took in any of its lines.
    pub reads: u64,
    /// Those as a share of the file's reads whose lines are known.
    pub share: Option<f64>,
    pub tokens: Option<u64>,
}

pub struct Sections {
    pub rows: Vec<Section>,
    pub reads: u64,
    /// Reads whose lines are not known, which may have reached any section.
    pub unplaced_reads: u64,
}

#[derive(Deserialize)]
struct Range {
    file: String,
    first_line: Option<u64>,
    last_line: Option<u64>,
    reads: u64,
}

/// The line, level and text of each heading.
fn headings(text: &str) -> Vec<(u64, usize, Option<String>)> {
    let (mut found, mut in_heading, mut line, mut counted_to) = (Vec::new(), false, 1, 0);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                line += text[counted_to..range.start].matches('\n').count() as u64;
                (counted_to, in_heading) = (range.start, true);
                found.push((line, level as usize, Some(String::new())));
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(part) | Event::Code(part) if in_heading => {
                found.last_mut().and_then(|(_, _, title)| title.as_mut()).into_iter().for_each(|title| *title += &part);
            }
            _ => {}
        }
    }
    found
}

impl Dataset<'_> {
    /// By heading for Markdown, and otherwise cut where the reads start and stop.
    pub fn sections(&self, row: &FileRow, filter: &Filter) -> Result<Sections> {
        let mut ranges: Vec<Range> = self.tables.rows(queries::RANGES, &filter.for_skill(&row.skill_id))?;
        ranges.retain(|range| range.file == row.file);
        if row.file == MANIFEST && row.activations > 0 {
            ranges.push(Range { file: row.file.clone(), first_line: Some(1), last_line: None, reads: row.activations });
        }
        let text = self
            .path_of(row)
            .filter(|_| row.tokens.is_some() && !file_kinds::is_secret(&row.file))
            .and_then(|path| disk::read_text(path).ok());
        let lines: Vec<&str> = text.iter().flat_map(|text| text.split_inclusive('\n')).collect();
        let seen_length = || {
            ranges
                .iter()
                .filter_map(|range| range.last_line.max(range.first_line.filter(|first| *first > 1)))
                .max()
                .unwrap_or(0)
        };
        let length = if text.is_some() { lines.len() as u64 } else { seen_length() };
        let is_markdown = matches!(paths::extension(&row.file), "md" | "mdx" | "markdown");
        let mut starts = text.as_deref().filter(|_| is_markdown).map(headings).unwrap_or_default();
        if starts.is_empty() {
            let edges = ranges.iter().flat_map(|range| [range.first_line, range.last_line.map(|last| last + 1)]);
            starts.extend(edges.flatten().map(|line| (line, 0, None)));
        }
        starts.push((1, 0, None));
        starts.retain(|(line, ..)| (1..=length).contains(line));
        starts.sort_by_key(|(line, ..)| *line);
        starts.dedup_by_key(|(line, ..)| *line);

        let total = |test: &dyn Fn(&Range) -> bool| {
            ranges.iter().filter(|range| test(range)).map(|range| range.reads).sum::<u64>()
        };
        let (reads, unplaced_reads) = (total(&|_| true), total(&|range| range.first_line.is_none()));
        let ends: Vec<u64> = starts.iter().skip(1).map(|(line, ..)| line - 1).chain([length]).collect();
        let section = |((first_line, level, heading), last_line): ((u64, usize, Option<String>), u64)| {
            let own = total(&|range| {
                range.first_line.is_some_and(|first| first <= last_line)
                    && range.last_line.is_none_or(|last| last >= first_line)
            });
            let chars = lines
                .get(first_line as usize - 1..last_line as usize)
                .map(|lines| lines.iter().map(|line| line.chars().count() as u64).sum());
            let share = (reads > unplaced_reads).then(|| own as f64 / (reads - unplaced_reads) as f64);
            let (skill, file, tokens) =
                (row.skill.clone(), row.file.clone(), chars.map(|chars| self.assumptions().tokens(chars)));
            Section { skill, file, heading, level, first_line, last_line, reads: own, share, tokens }
        };
        Ok(Sections { rows: starts.into_iter().zip(ends).map(section).collect(), reads, unplaced_reads })
    }

    /// Where a file is on this machine.
    pub fn path_of(&self, row: &FileRow) -> Option<String> {
        let installed = self.inventory().get(&row.skill_id)?.installed.as_ref()?;
        Some(format!("{}/{}", installed.root(), row.file))
    }
}
