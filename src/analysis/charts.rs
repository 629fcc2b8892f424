//! The numbers behind each chart. A long list becomes its top few and "others".

use std::cmp::Reverse;

use anyhow::Result;
use chrono::NaiveDate;
use serde::Deserialize;

use super::cost::Cost;
use super::dataset::Dataset;
use super::files::{FileRow, Rollup};
use super::filter::Filter;
use super::map::Map;
use super::profile::ProfileRow;
use super::queries;
use super::trend::Buckets;
use super::usage::{Labels, Usage};
use crate::phrase;
use crate::words::{Verdict, words};

const TOP: usize = 14;
const TOP_OVER_TIME: usize = 8;

words!(ChartKind { Map = "map", Files = "files", Usage = "usage", Timeline = "timeline", Heatmap = "heatmap", Cost = "cost", Profile = "profile" });

pub struct Chart {
    pub kind: ChartKind,
    pub title: String,
    /// The days that it covers.
    pub span: String,
    /// The first and last day of a stretch to mark on a chart over time.
    pub marked: Option<(NaiveDate, NaiveDate)>,
    pub marks: Marks,
}

pub enum Marks {
    /// Bars in three parts, with the name of each part.
    Stacked([&'static str; 3], Vec<Series>),
    Files(Vec<FileBar>),
    Map(Map),
    Columns(Buckets, Vec<Series>),
    Cells(Buckets, Vec<Series>),
}

pub struct Series {
    pub label: String,
    pub values: Vec<u64>,
    /// It is the sum of those that have no row of their own.
    pub is_rest: bool,
}

pub struct FileBar {
    pub label: String,
    pub load_rate: Option<f64>,
    pub tokens: Option<u64>,
    /// `None` for several files that differ.
    pub verdict: Option<Verdict>,
}

#[derive(Deserialize)]
pub struct DailyLoads {
    skill_id: String,
    file: String,
    day: NaiveDate,
    loads: u64,
}

impl Series {
    pub fn total(&self) -> u64 {
        self.values.iter().sum()
    }
}

fn top_and_others(mut all: Vec<Series>, top: usize) -> Vec<Series> {
    all.sort_by_key(|series| Reverse(series.total()));
    if all.len() > top + 1 {
        let rest = all.split_off(top);
        let values = (0..rest[0].values.len()).map(|at| rest.iter().map(|series| series.values[at]).sum()).collect();
        all.push(Series { label: phrase::count(rest.len(), "other"), values, is_rest: true });
    }
    all
}

impl Chart {
    fn new(kind: ChartKind, title: String, marks: Marks) -> Self {
        Self { kind, title, span: String::new(), marked: None, marks }
    }

    pub fn over(self, span: &str) -> Self {
        Self { span: span.into(), ..self }
    }

    /// `files` are one skill's.
    pub fn map(label: &str, files: &[FileRow]) -> Self {
        let activations = phrase::count(files.first().map_or(0, |row| row.activations), "activation");
        Self::new(ChartKind::Map, format!("{label}: what {activations} loaded"), Marks::Map(Map::of(files)))
    }

    pub fn is_empty(&self) -> bool {
        match &self.marks {
            Marks::Files(bars) => bars.is_empty(),
            Marks::Map(map) => map.rows() == 0,
            Marks::Stacked(_, rows) | Marks::Columns(_, rows) | Marks::Cells(_, rows) => rows.is_empty(),
        }
    }

    pub fn usage(usage: &Usage, labels: &Labels) -> Self {
        let active = usage.rows.iter().filter(|row| row.activations > 0);
        let bars = active.map(|row| Series {
            is_rest: false,
            label: labels.of(&row.skill_id, &row.skill).into(),
            values: vec![row.by_model, row.by_user, row.by_preload],
        });
        let marks = Marks::Stacked(["chosen by the model", "typed", "preloaded"], top_and_others(bars.collect(), TOP));
        Self::new(ChartKind::Usage, "Activations, by trigger".into(), marks)
    }

    pub fn cost(cost: &Cost, labels: &Labels) -> Self {
        let costly = cost.rows.iter().filter(|row| row.total > 0);
        let bars = costly.map(|row| Series {
            is_rest: false,
            label: labels.of(&row.skill_id, &row.skill).into(),
            values: vec![row.listing_total.unwrap_or(0), row.body_total, row.resource_total],
        });
        let marks = Marks::Stacked(["listing", "body", "files"], top_and_others(bars.collect(), TOP));
        Self::new(ChartKind::Cost, "Context tokens, estimated".into(), marks)
    }

    pub fn profile(rows: &[ProfileRow], labels: &Labels) -> Self {
        let bars = rows.iter().map(|row| Series {
            is_rest: false,
            label: labels.of(&row.skill_id, &row.skill).into(),
            values: vec![row.episodes - row.with_errors - row.only_interrupted, row.with_errors, row.only_interrupted],
        });
        let marks = Marks::Stacked(["no error", "errors", "interrupted"], top_and_others(bars.collect(), TOP));
        Self::new(ChartKind::Profile, "Uses, by how they went".into(), marks)
    }

    pub fn timeline(usage: &Usage, labels: &Labels, buckets: Buckets) -> Self {
        let active = usage.rows.iter().filter(|row| row.activations > 0);
        let rows = active.map(|row| Series {
            is_rest: false,
            label: labels.of(&row.skill_id, &row.skill).into(),
            values: usage.trend(&row.skill_id, &buckets),
        });
        let marks = Marks::Columns(buckets, top_and_others(rows.collect(), TOP_OVER_TIME));
        Self::new(ChartKind::Timeline, format!("Activations per {}", buckets.unit()), marks)
    }

    /// `files` are one skill's.
    pub fn files(label: &str, files: &[FileRow]) -> Self {
        let mut shown: Vec<&FileRow> = files
            .iter()
            .filter(|row| {
                row.is_authored() && row.verdict != Verdict::Support && (row.on_disk || row.verdict == Verdict::Used)
            })
            .collect();
        let mut others = Vec::new();
        if shown.len() > TOP + 1 {
            // Half of the room goes to the most loaded files, and the rest to the largest.
            shown.sort_by(|a, b| b.load_rate.partial_cmp(&a.load_rate).unwrap_or(std::cmp::Ordering::Equal));
            let loaded = shown.iter().take(TOP / 2).filter(|row| row.load_rate > Some(0.0)).count();
            shown[loaded..].sort_by_key(|row| Reverse(row.tokens));
            others = shown.split_off(TOP);
        }
        shown.sort_by(|a, b| {
            (b.load_rate, b.tokens).partial_cmp(&(a.load_rate, a.tokens)).unwrap_or(std::cmp::Ordering::Equal)
        });
        let bar = |row: &&FileRow| FileBar {
            label: row.file.clone(),
            load_rate: row.load_rate,
            tokens: row.tokens,
            verdict: Some(row.verdict),
        };
        let mut bars: Vec<FileBar> = shown.iter().map(bar).collect();
        if !others.is_empty() {
            let sum = Rollup::of(&others);
            bars.push(FileBar {
                label: phrase::count(others.len(), "other"),
                load_rate: None,
                tokens: Some(sum.tokens),
                verdict: None,
            });
        }
        Self::new(ChartKind::Files, format!("{label}: load rate and size"), Marks::Files(bars))
    }

    /// `files` are one skill's.
    pub fn heatmap(label: &str, files: &[FileRow], loads: &[DailyLoads], usage: &Usage, buckets: Buckets) -> Self {
        let id = files.first().map_or("", |row| &row.skill_id);
        let own: Vec<&DailyLoads> = loads.iter().filter(|day| day.skill_id == id).collect();
        let shown = files.iter().filter(|row| {
            row.is_authored()
                && matches!(row.verdict, Verdict::Used | Verdict::Ignored)
                && row.file != crate::skills::MANIFEST
        });
        let series = |row: &FileRow| Series {
            is_rest: false,
            label: row.file.clone(),
            values: buckets.sum(own.iter().filter(|day| day.file == row.file).map(|day| (day.day, day.loads))),
        };
        let mut rows = top_and_others(shown.map(series).collect(), TOP);
        rows.insert(0, Series { label: "activations".into(), values: usage.trend(id, &buckets), is_rest: false });
        Self::new(ChartKind::Heatmap, format!("{label}: loads per {}", buckets.unit()), Marks::Cells(buckets, rows))
    }
}

impl Dataset<'_> {
    pub fn daily_loads(&self, filter: &Filter) -> Result<Vec<DailyLoads>> {
        self.tables.rows(queries::DAILY_LOADS, filter)
    }
}
