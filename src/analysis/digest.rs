//! Everything that a report says about one period, beside the period before it.

use anyhow::Result;
use chrono::Days;
use foldhash::HashMap;
use serde::Serialize;

use super::changes::{self, Change};
use super::charts::Chart;
use super::cost::Cost;
use super::dataset::Dataset;
use super::dead::Dead;
use super::files::{self, FileRow};
use super::filter::Filter;
use super::trend::Buckets;
use super::usage::{Coverage, Labels, Totals, Usage};
use crate::calendar::{self, Calendar, DAY, Timestamp, Window};

/// Charts over time look back at least this far, so that a change shows against what went before.
const LOOK_BACK_DAYS: u64 = 28;
const SKILLS_WITH_CHARTS: usize = 12;

#[derive(Clone, Copy)]
pub struct Period {
    pub start: Timestamp,
    pub end: Timestamp,
}

pub struct Digest {
    pub name: String,
    pub period: Period,
    pub previous: Period,
    pub calendar: Calendar,
    pub coverage: Coverage,
    pub previous_coverage: Coverage,
    pub usage: Usage,
    pub previous_totals: Totals,
    pub previous_activations: HashMap<String, u64>,
    pub changes: Vec<Change>,
    /// What `tidy` put away or hid and a later session wanted, each with the command that undoes it.
    pub missed: Vec<String>,
    pub charts: Vec<Chart>,
    pub skills: Vec<SkillDigest>,
    pub dead: Dead,
    pub cost: Cost,
    pub labels: Labels,
}

#[derive(Serialize)]
pub struct SkillDigest {
    pub skill: String,
    pub skill_id: String,
    pub activations: u64,
    /// Counted and not named, since saved work can have private names.
    pub generated_files: usize,
    pub files: Vec<FileRow>,
    #[serde(skip)]
    pub charts: Vec<Chart>,
}

impl Period {
    pub fn window(self) -> Window {
        Window { since: Some(self.start), until: Some(self.end) }
    }

    /// The same number of local days before, where the period is whole days; a clock change makes
    /// those differ from the same number of hours.
    fn previous(self, calendar: &Calendar) -> Self {
        let (first, after) = (calendar.day(self.start), calendar.day(self.end));
        let is_whole_days = (calendar.start_of(first), calendar.start_of(after)) == (self.start, self.end);
        Self {
            start: if is_whole_days { calendar.start_of(first - (after - first)) } else { 2 * self.start - self.end },
            end: self.start,
        }
    }

    pub fn days(self, calendar: &Calendar) -> String {
        format!("{} to {}", calendar.day(self.start), calendar.day(self.end - 1))
    }

    /// `2026-W52` for a week, and otherwise its days.
    pub fn name(self, calendar: &Calendar) -> String {
        let monday = calendar::monday_of(calendar.day(self.start));
        let is_week = (calendar.start_of(monday), calendar.start_of(monday + Days::new(7))) == (self.start, self.end);
        if is_week { calendar::week_name(monday) } else { self.days(calendar) }
    }
}

impl Dataset<'_> {
    pub fn digest(&self, period: Period, filter: &Filter, keeps_paths: bool) -> Result<Digest> {
        let calendar = self.assumptions().calendar;
        let previous = period.previous(&calendar);
        let (now, before) = (filter.during(period.window()), filter.during(previous.window()));
        let (mut usage, mut files, mut dead, mut cost) =
            (self.usage(&now)?, self.files(&now)?, self.dead(&now, None)?, self.cost(&now)?);
        let (earlier_usage, labels) = (self.usage(&before)?, self.labels()?);
        let look_back = Period { start: previous.start.min(period.end - LOOK_BACK_DAYS as i64 * DAY), end: period.end };
        let longer = filter.during(look_back.window());
        let (mut long_usage, loads, mut long_files) =
            (self.usage(&longer)?, self.daily_loads(&longer)?, self.files(&longer)?);
        let privacy = self.privacy(keeps_paths);
        let hide_project =
            |project: &mut Option<String>| project.iter_mut().for_each(|project| *project = privacy.project(project));
        let hide_in = |text: &mut String| *text = privacy.text(text).into();
        let hide_manager =
            |manager: &mut Option<String>| manager.iter_mut().for_each(|manager| *manager = privacy.manager(manager));
        usage.rows.iter_mut().chain(&mut long_usage.rows).for_each(|row| hide_project(&mut row.project));
        for row in &mut cost.rows {
            hide_project(&mut row.project);
            hide_manager(&mut row.manager);
        }
        dead.rows.iter_mut().for_each(|row| hide_manager(&mut row.manager));
        for row in files.iter_mut().chain(&mut long_files).chain(dead.rows.iter_mut().map(|row| &mut row.file)) {
            [&mut row.reason, &mut row.file].into_iter().for_each(hide_in);
        }
        for skill in &mut dead.unused_skills {
            skill.relied_on_by.iter_mut().chain([&mut skill.advice]).for_each(hide_in);
        }
        let (coverage, previous_coverage) = (self.coverage(&now)?, self.coverage(&before)?);
        let first_day = self.coverage(&longer)?.span.map_or(period.start, |(first, _)| first.min(period.start));
        let buckets = Buckets::days_or_weeks(calendar.day(first_day), calendar.day(period.end - 1));

        let mut changes = changes::in_loads(&files, &self.files(&before)?, &labels);
        if coverage.sessions > 0 && previous_coverage.sessions > 0 {
            changes.extend(changes::in_usage(&usage, &earlier_usage, &labels));
        }
        let long_files = files::by_skill(&long_files);
        let describe = |(rank, own): (usize, &[FileRow])| {
            let (skill_id, skill) = (own[0].skill_id.clone(), labels.of(&own[0].skill_id, &own[0].skill).to_owned());
            let files: Vec<FileRow> = own.iter().filter(|row| row.is_authored()).cloned().collect();
            let over_time = long_files
                .iter()
                .find(|files| files[0].skill_id == skill_id)
                .filter(|_| rank < SKILLS_WITH_CHARTS && files.len() > 1);
            let charts = over_time.map(|long| {
                vec![Chart::files(&skill, own), Chart::heatmap(&skill, long, &loads, &long_usage, buckets)]
            });
            SkillDigest {
                skill,
                skill_id,
                activations: own[0].activations,
                generated_files: own.len() - files.len(),
                files,
                charts: charts.unwrap_or_default(),
            }
        };
        let skills =
            files::by_skill(&files).into_iter().filter(|own| files::is_active(own)).enumerate().map(describe).collect();
        let charts = vec![
            Chart::usage(&usage, &labels),
            Chart::timeline(&long_usage, &labels, buckets),
            Chart::cost(&cost, &labels),
        ];
        Ok(Digest {
            name: period.name(&calendar),
            previous_totals: earlier_usage.totals(),
            previous_activations: earlier_usage.rows.into_iter().map(|row| (row.skill_id, row.activations)).collect(),
            period,
            previous,
            calendar,
            coverage,
            previous_coverage,
            usage,
            changes,
            missed: Vec::new(),
            charts,
            skills,
            dead,
            cost,
            labels,
        })
    }
}
