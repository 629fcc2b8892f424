//! Which skills fire, and the span of time that this is known for.

use anyhow::Result;
use chrono::NaiveDate;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::filter::Filter;
use super::queries;
use super::trend::Buckets;
use crate::agents::Agent;
use crate::calendar::Calendar;
use crate::calendar::{self, Timestamp};
use crate::paths;
use crate::skills::SkillId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UsageRow {
    pub skill: String,
    pub scope: String,
    pub activations: u64,
    pub by_model: u64,
    pub by_user: u64,
    pub by_preload: u64,
    pub failed: u64,
    pub sessions: u64,
    pub reads: u64,
    pub runs: u64,
    pub loads: u64,
    pub direct: u64,
    pub last_used: Option<String>,
    #[serde(flatten, skip_deserializing)]
    pub by_agent: ByAgent,
    pub installed: bool,
    pub project: Option<String>,
    pub skill_id: String,
}

/// Activations, which output has as a column `in_NAME` for every agent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ByAgent(Vec<(Agent, u64)>);

impl ByAgent {
    pub fn of(&self, agent: Agent) -> u64 {
        self.0.iter().find(|(own, _)| *own == agent).map_or(0, |(_, count)| *count)
    }
}

impl Serialize for ByAgent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Agent::all().map(|agent| (format!("in_{agent}"), self.of(agent))))
    }
}

impl UsageRow {
    pub fn is_used(&self) -> bool {
        self.activations + self.loads > 0
    }

    /// A skill that was asked for and failed to load is wanted all the same.
    pub fn is_used_or_tried(&self) -> bool {
        self.is_used() || self.failed > 0
    }
}

#[derive(Clone, Deserialize)]
pub struct DailyRow {
    pub skill_id: String,
    pub day: chrono::NaiveDate,
    pub agent: Agent,
    pub activations: u64,
}

pub struct Usage {
    pub rows: Vec<UsageRow>,
    pub daily: Vec<DailyRow>,
    users: HashMap<String, Vec<(String, u64)>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub activations: u64,
    pub skills_used: u64,
    pub reads: u64,
    pub runs: u64,
    pub failed: u64,
}

impl Usage {
    /// One skill's activations in each bucket.
    pub fn trend(&self, skill_id: &str, buckets: &Buckets) -> Vec<u64> {
        let first = self.daily.partition_point(|day| day.skill_id.as_str() < skill_id);
        buckets.sum(
            self.daily[first..].iter().take_while(|day| day.skill_id == skill_id).map(|day| (day.day, day.activations)),
        )
    }

    /// With exports, the machines that activated a skill, as in `ci 12, laptop 3`.
    pub fn used_by(&self, skill_id: &str) -> String {
        let users = self.users.get(skill_id).into_iter().flatten();
        users.map(|(machine, count)| format!("{machine} {count}")).collect::<Vec<_>>().join(", ")
    }

    pub fn totals(&self) -> Totals {
        let sum = |field: fn(&UsageRow) -> u64| self.rows.iter().map(field).sum();
        Totals {
            activations: sum(|row| row.activations),
            skills_used: sum(|row| row.is_used().into()),
            reads: sum(|row| row.reads),
            runs: sum(|row| row.runs),
            failed: sum(|row| row.failed),
        }
    }
}

/// What the evidence really spans, which may be less than the window asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    pub sessions: u64,
    pub span: Option<(Timestamp, Timestamp)>,
    pub agents: Vec<Agent>,
}

impl Coverage {
    /// The first and last local day; today when nothing is covered.
    pub fn days(&self, calendar: &Calendar) -> (NaiveDate, NaiveDate) {
        let (first, last) = self.span.unwrap_or((calendar.now, calendar.now));
        (calendar.day(first), calendar.day(last))
    }
}

impl Serialize for Coverage {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (first, last) = self.span.map(|(first, last)| (calendar::rfc3339(first), calendar::rfc3339(last))).unzip();
        serde_json::json!({"sessions": self.sessions, "first": first, "last": last, "agents": self.agents})
            .serialize(serializer)
    }
}

/// What to call each skill where it stands among others: its name, and more if another shares that.
#[derive(Default)]
pub struct Labels(HashMap<SkillId, String>);

impl Labels {
    pub fn of<'a>(&'a self, skill_id: &str, name: &'a str) -> &'a str {
        self.0.get(skill_id).map_or(name, String::as_str)
    }
}

#[derive(Deserialize)]
pub struct SkillName {
    pub skill_id: SkillId,
    pub skill: String,
    pub scope: String,
    pub project: Option<String>,
}

impl Dataset<'_> {
    pub fn usage(&self, filter: &Filter) -> Result<Usage> {
        let mut rows: Vec<UsageRow> = self.tables.rows(queries::USAGE, filter)?;
        let daily: Vec<DailyRow> = self.tables.rows(queries::DAILY, filter)?;
        let mut by_agent: HashMap<(&str, Agent), u64> = HashMap::default();
        for day in &daily {
            *by_agent.entry((&day.skill_id, day.agent)).or_default() += day.activations;
        }
        for row in &mut rows {
            row.by_agent.0 = Agent::all()
                .filter_map(|agent| Some((agent, *by_agent.get(&(row.skill_id.as_str(), agent))?)))
                .collect();
        }
        Ok(Usage { rows, daily, users: self.users(filter)? })
    }

    pub fn coverage(&self, filter: &Filter) -> Result<Coverage> {
        #[derive(Deserialize)]
        struct Row {
            agent: Agent,
            sessions: u64,
            first_seen: String,
            last_seen: String,
        }
        let rows: Vec<Row> = self.tables.rows(queries::COVERAGE, filter)?;
        // A log with no times in it sits at 1970, which spans nothing.
        let times = rows
            .iter()
            .flat_map(|row| [&row.first_seen, &row.last_seen])
            .filter_map(|time| calendar::parse_time(time))
            .filter(|time| *time > 0);
        let clipped = times.map(|time| {
            time.max(filter.window.since.unwrap_or(time))
                .min(filter.window.until.map_or(Timestamp::MAX, |until| until - 1))
        });
        Ok(Coverage {
            sessions: rows.iter().map(|row| row.sessions).sum(),
            span: clipped.clone().min().zip(clipped.max()),
            agents: rows.iter().map(|row| row.agent).collect(),
        })
    }

    pub fn skill_names(&self) -> Result<Vec<SkillName>> {
        self.tables.columns(super::schema::Table::Skills, &["skill_id", "skill", "scope", "project"])?.rows().parse()
    }

    pub fn labels(&self) -> Result<Labels> {
        let skills = self.skill_names()?;
        let mut by_name: HashMap<&str, Vec<&SkillName>> = HashMap::default();
        // A name that nothing could be traced to is no rival.
        for skill in skills.iter().filter(|skill| !skill.skill_id.is_untraced()) {
            by_name.entry(&skill.skill).or_default().push(skill);
        }
        let mut labels = Labels::default();
        for twins in by_name.into_values().filter(|twins| twins.len() > 1) {
            let place =
                |skill: &SkillName| skill.project.as_deref().map_or(skill.scope.as_str(), paths::name).to_owned();
            let mut in_place: HashMap<String, usize> = HashMap::default();
            twins.iter().for_each(|skill| *in_place.entry(place(skill)).or_default() += 1);
            for skill in &twins {
                let is_enough = in_place[&place(skill)] == 1;
                let place = if is_enough { place(skill) } else { skill.skill_id.place().into() };
                labels.0.insert(skill.skill_id.clone(), format!("{} ({place})", skill.skill));
            }
        }
        Ok(labels)
    }
}
