//! Everything that a report says about one period, beside the period before it.

use anyhow::Result;
use chrono::Days;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::changes::{self, Change};
use super::charts::Chart;
use super::cost::Cost;
use super::dataset::Dataset;
use super::dead::Dead;
use super::files::{self, FileRow};
use super::filter::Filter;
use super::findings::Finding;
use super::profile::ProfileRow;
use super::queries;
use super::team::Machine;
use super::trend::Buckets;
use super::usage::{Coverage, Labels, Totals, Usage, UsageRow};
use crate::calendar::{self, Calendar, DAY, Timestamp, Window};
use crate::privacy::Privacy;

/// Charts over time look back at least this far, so that a change shows against what went before.
const LOOK_BACK_DAYS: u64 = 28;
const SKILLS_WITH_HEATMAPS: usize = 12;
const SKILLS_WITH_MAPS: usize = 40;

#[derive(Clone, Copy)]
pub struct Period {
    pub start: Timestamp,
    pub end: Timestamp,
}

pub struct Digest {
    pub name: String,
    pub period: Period,
    /// If the period is unfinished, only as much of the one before as has passed of it.
    pub previous: Period,
    /// When the first session of all began.
    pub history_start: Option<Timestamp>,
    pub calendar: Calendar,
    pub coverage: Coverage,
    pub previous_coverage: Coverage,
    pub usage: Usage,
    pub previous_totals: Totals,
    /// The skills that were activated in the period before.
    pub previous_usage: Vec<UsageRow>,
    pub changes: Vec<Change>,
    pub largest_load: Option<LargestLoad>,
    pub machines: Vec<Machine>,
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
    pub profile: Option<ProfileRow>,
    pub findings: Vec<Finding>,
    /// When each file last loaded, in all history.
    #[serde(skip)]
    pub last_loads: HashMap<String, String>,
    #[serde(skip)]
    pub map: Option<Chart>,
    #[serde(skip)]
    pub heatmap: Option<Chart>,
}

/// The activation or read that put most in the context.
#[derive(Deserialize)]
pub struct LargestLoad {
    pub skill: String,
    pub skill_id: String,
    pub tokens: u64,
}

const LARGEST_LOAD: &str = "SELECT skill, skill_id, tokens FROM events \
    WHERE happened AND tokens IS NOT NULL AND (kind = 'activation' OR is_load) ORDER BY tokens DESC, skill_id LIMIT 1";

impl Period {
    pub fn window(self) -> Window {
        Window { since: Some(self.start), until: Some(self.end) }
    }

    /// The same number of local days before, where the period is whole days; a clock change makes
    /// those differ from the same number of hours.
    fn previous(self, calendar: &Calendar) -> Self {
        let (first, after) = (calendar.day(self.start), calendar.day(self.end));
        let is_whole_days = (calendar.start_of(first), calendar.start_of(after)) == (self.start, self.end);
        let start = if is_whole_days { calendar.start_of(first - (after - first)) } else { 2 * self.start - self.end };
        Self { start, end: if self.is_unfinished(calendar) { start + (calendar.now - self.start) } else { self.start } }
    }

    pub fn is_unfinished(self, calendar: &Calendar) -> bool {
        (self.start + 1..self.end).contains(&calendar.now)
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

/// What the report shows of one stretch of time, with nothing in it that may not be sent.
struct Stretch {
    usage: Usage,
    files: Vec<FileRow>,
    coverage: Coverage,
}

fn hide_in_file(row: &mut FileRow, privacy: &Privacy) {
    let source = row.pointer.as_mut().map(|place| &mut place.source);
    [&mut row.reason, &mut row.file].into_iter().chain(source).for_each(|text| *text = privacy.text(text).into());
}

impl Dataset<'_> {
    fn stretch(&self, filter: &Filter, privacy: &Privacy) -> Result<Stretch> {
        let (mut usage, mut files) = (self.usage(filter)?, self.files(filter)?);
        usage.rows.iter_mut().flat_map(|row| &mut row.project).for_each(|project| *project = privacy.project(project));
        files.iter_mut().for_each(|row| hide_in_file(row, privacy));
        Ok(Stretch { usage, files, coverage: self.coverage(filter)? })
    }

    fn shareable_dead_and_cost(&self, filter: &Filter, privacy: &Privacy) -> Result<(Dead, Cost)> {
        let (mut dead, mut cost) = (self.dead(filter, None)?, self.cost(filter)?);
        cost.rows.iter_mut().flat_map(|row| &mut row.project).for_each(|project| *project = privacy.project(project));
        let managers = cost.rows.iter_mut().flat_map(|row| &mut row.manager);
        managers
            .chain(dead.rows.iter_mut().flat_map(|row| &mut row.manager))
            .for_each(|manager| *manager = privacy.manager(manager));
        dead.rows.iter_mut().for_each(|row| hide_in_file(&mut row.file, privacy));
        for skill in &mut dead.unused_skills {
            skill.relied_on_by.iter_mut().chain([&mut skill.advice]).for_each(|text| *text = privacy.text(text).into());
        }
        Ok((dead, cost))
    }

    /// The active skills, the busiest first, without their charts.
    fn skill_digests(&self, files: &[FileRow], filter: &Filter, labels: &Labels) -> Result<Vec<SkillDigest>> {
        let profiles = self.profile(filter)?;
        let mut findings = self.shareable_findings(&profiles, filter)?;
        let mut last_loads: HashMap<String, HashMap<String, String>> = HashMap::default();
        for row in self.tables.rows::<FileRow>(queries::FILES, &Filter::default())? {
            last_loads.entry(row.skill_id).or_default().extend(row.last_loaded.map(|time| (row.file, time)));
        }
        let describe = |own: &[FileRow]| {
            let (skill_id, files) = (own[0].skill_id.clone(), own.iter().filter(|row| row.is_authored()));
            SkillDigest {
                skill: labels.of(&skill_id, &own[0].skill).into(),
                activations: own[0].activations,
                generated_files: own.len() - files.clone().count(),
                files: files.cloned().collect(),
                profile: profiles.iter().find(|row| *row.skill_id == skill_id).cloned(),
                findings: findings.remove(skill_id.as_str()).unwrap_or_default(),
                last_loads: last_loads.remove(&skill_id).unwrap_or_default(),
                map: None,
                heatmap: None,
                skill_id,
            }
        };
        let mut active = files::by_skill(files);
        active.retain(|own| files::is_active(own));
        // A command or a bundled skill has episodes and no files.
        let has_files = |row: &&ProfileRow| active.iter().any(|own| own[0].skill_id == *row.skill_id);
        let stand_in = |row: &ProfileRow| {
            let (skill, skill_id) = (row.skill.clone(), row.skill_id.to_string());
            [FileRow { skill, skill_id, activations: row.episodes, ..FileRow::default() }]
        };
        let fileless: Vec<[FileRow; 1]> = profiles.iter().filter(|row| !has_files(row)).map(stand_in).collect();
        active.extend(fileless.iter().map(|own| own.as_slice()));
        let mut skills: Vec<SkillDigest> = active.into_iter().map(describe).collect();
        skills.iter_mut().for_each(|skill| skill.files.retain(|row| !row.file.is_empty()));
        skills.sort_by_key(|skill| std::cmp::Reverse(skill.activations));
        Ok(skills)
    }

    pub fn digest(&self, period: Period, filter: &Filter, keeps_paths: bool) -> Result<Digest> {
        let (calendar, privacy, labels) = (self.assumptions().calendar, self.privacy(keeps_paths), self.labels()?);
        let previous = period.previous(&calendar);
        let look_back = Period { start: previous.start.min(period.end - LOOK_BACK_DAYS as i64 * DAY), end: period.end };
        let [in_period, in_previous, in_look_back] =
            [period, previous, look_back].map(|period| filter.during(period.window()));
        let (now, before) = (self.stretch(&in_period, &privacy)?, self.stretch(&in_previous, &privacy)?);
        let (dead, cost) = self.shareable_dead_and_cost(&in_period, &privacy)?;
        let mut changes = changes::in_loads(&now.files, &before.files, &labels);
        if now.coverage.sessions > 0 && before.coverage.sessions > 0 {
            changes.extend(changes::in_usage(&now.usage, &before.usage, &labels));
        }

        let (long, loads) = (self.stretch(&in_look_back, &privacy)?, self.daily_loads(&in_look_back)?);
        let first = long.coverage.span.map_or(period.start, |(first, _)| first.min(period.start));
        let (last_day, days) = (calendar.day(period.end - 1), period.days(&calendar));
        let buckets = Buckets::days_or_weeks(calendar.day(first), last_day);
        let long_days = format!("{} to {last_day}; the line marks this period", calendar.day(first));
        let over_time =
            |chart: Chart| Chart { marked: Some((calendar.day(period.start), last_day)), ..chart.over(&long_days) };
        let (mut skills, long_files) =
            (self.skill_digests(&now.files, &in_period, &labels)?, files::by_skill(&long.files));
        for (rank, skill) in skills.iter_mut().filter(|skill| skill.files.len() > 1).enumerate().take(SKILLS_WITH_MAPS)
        {
            skill.map = Some(Chart::map(&skill.skill, &skill.files).over(&days));
            let own =
                long_files.iter().find(|own| own[0].skill_id == skill.skill_id).filter(|_| rank < SKILLS_WITH_HEATMAPS);
            skill.heatmap = own.map(|own| over_time(Chart::heatmap(&skill.skill, own, &loads, &long.usage, buckets)));
        }
        let profiles: Vec<ProfileRow> = skills.iter().filter_map(|skill| skill.profile.clone()).collect();
        let mut charts = vec![
            Chart::usage(&now.usage, &labels).over(&days),
            over_time(Chart::timeline(&long.usage, &labels, buckets)),
            Chart::profile(&profiles, &labels).over(&days),
            Chart::cost(&cost, &labels).over(&days),
        ];
        charts.retain(|chart| !chart.is_empty());
        Ok(Digest {
            name: period.name(&calendar),
            history_start: self.coverage(&filter.during(Window::default()))?.span.map(|(first, _)| first),
            largest_load: self.tables.run(LARGEST_LOAD, &in_period)?.rows().parse()?.pop(),
            machines: self.machines(&in_period)?,
            previous_totals: before.usage.totals(),
            previous_usage: before.usage.rows.into_iter().filter(|row| row.activations > 0).collect(),
            previous_coverage: before.coverage,
            coverage: now.coverage,
            usage: now.usage,
            period,
            previous,
            calendar,
            changes,
            charts,
            skills,
            dead,
            cost,
            labels,
        })
    }
}
