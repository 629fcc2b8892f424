//! What exports say of each machine: what it uses, holds and lists. All is empty without exports.

use anyhow::Result;
use chrono::NaiveDate;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::filter::Filter;
use super::schema::Table;
use crate::agents::{Agent, AgentSet};

#[derive(Serialize)]
pub struct Machine {
    pub machine: String,
    pub sessions: u64,
    pub activations: u64,
    pub listing: Option<MachineListing>,
    /// In all history.
    pub last_session: Option<String>,
    /// Unknown for an export by skillstats 0.1.
    pub last_export: Option<NaiveDate>,
}

/// The last listing that a machine recorded, or else the skills that all its projects have.
#[derive(Clone, Serialize)]
pub struct MachineListing {
    #[serde(skip)]
    pub machine: String,
    pub agent: Agent,
    pub project: Option<String>,
    pub tokens: u64,
    /// The tokens of each skill's entry, by its id.
    #[serde(skip)]
    pub entries: HashMap<String, u64>,
}

const ACTIVATIONS: &str = "SELECT skill_id, machine, COUNT(*) AS count FROM events \
    WHERE kind = 'activation' AND happened GROUP BY skill_id, machine ORDER BY count DESC, machine";
const SESSIONS: &str = "SELECT machine, COUNT(*) AS count, MAX(ended) AS last FROM sessions GROUP BY machine";
const LAST_LISTINGS: &str = "WITH ranked AS (SELECT session, ROW_NUMBER() OVER (PARTITION BY machine, agent \
    ORDER BY time DESC, session DESC) AS position FROM listings), latest AS (SELECT session FROM ranked WHERE position = 1) \
    SELECT machine, agent, project, skill_id, tokens FROM listings JOIN latest ON listings.session = latest.session";

impl Dataset<'_> {
    /// The machines that activated each skill, the busiest first, each with its count.
    pub fn users(&self, filter: &Filter) -> Result<HashMap<String, Vec<(String, u64)>>> {
        let mut users: HashMap<String, Vec<_>> = HashMap::default();
        if self.tables.exports.is_some() {
            let rows = self.tables.run(ACTIVATIONS, filter)?;
            for ((id, machine), count) in
                rows.texts("skill_id")?.into_iter().zip(rows.texts("machine")?).zip(rows.counts("count")?)
            {
                users.entry(id.into()).or_default().push((machine.into(), count));
            }
        }
        Ok(users)
    }

    /// The machines whose copy of a skill has each file, by the skill's id and the file.
    pub fn holders(&self) -> Result<HashMap<(String, String), Vec<String>>> {
        let mut holders: HashMap<_, Vec<String>> = HashMap::default();
        let Some(exports) = &self.tables.exports else { return Ok(holders) };
        for (machine, files) in exports.by_machine(Table::Files, &["skill_id", "file"])? {
            for (id, file) in files.texts("skill_id")?.into_iter().zip(files.texts("file")?) {
                holders.entry((id.into(), file.into())).or_default().push(machine.into());
            }
        }
        holders.values_mut().for_each(Vec::dedup);
        Ok(holders)
    }

    /// One for each machine and agent. A listing belongs to a machine and a project, never to a team.
    pub fn machine_listings(&self, filter: &Filter) -> Result<Vec<MachineListing>> {
        #[derive(Deserialize)]
        struct Recorded {
            machine: String,
            agent: Agent,
            project: Option<String>,
            skill_id: String,
            tokens: u64,
        }
        #[derive(Deserialize)]
        struct Installed {
            skill_id: String,
            project: Option<String>,
            agents: AgentSet,
            installed: bool,
            listing_chars: Option<u64>,
        }
        let Some(exports) = &self.tables.exports else { return Ok(Vec::new()) };
        let any_skill = Filter { skills: None, ..filter.clone() };
        let mut rows: Vec<Recorded> = self.tables.run(LAST_LISTINGS, &any_skill)?.rows().parse()?;
        let columns = ["skill_id", "project", "agents", "installed", "listing_chars"];
        for (machine, skills) in exports.by_machine(Table::Skills, &columns)? {
            let recorded: AgentSet = rows.iter().filter(|row| row.machine == machine).map(|row| row.agent).collect();
            let is_unrecorded =
                |agent: &Agent| !recorded.contains(*agent) && filter.agent.is_none_or(|asked| asked == *agent);
            for skill in
                skills.rows().parse::<Installed>()?.iter().filter(|skill| skill.installed && skill.project.is_none())
            {
                let tokens = self.assumptions().tokens(skill.listing_chars.unwrap_or(0));
                let entry = |agent| Recorded {
                    machine: machine.into(),
                    agent,
                    project: None,
                    skill_id: skill.skill_id.clone(),
                    tokens,
                };
                rows.extend(skill.agents.iter().filter(is_unrecorded).map(entry));
            }
        }
        rows.sort_by(|a, b| (&a.machine, a.agent).cmp(&(&b.machine, b.agent)));
        let listing = |own: &[Recorded]| {
            let entries: HashMap<String, u64> = own.iter().map(|row| (row.skill_id.clone(), row.tokens)).collect();
            let Recorded { machine, agent, project, .. } = &own[0];
            MachineListing {
                machine: machine.clone(),
                agent: *agent,
                project: project.clone(),
                tokens: entries.values().sum(),
                entries,
            }
        };
        Ok(rows.chunk_by(|a, b| (&a.machine, a.agent) == (&b.machine, b.agent)).map(listing).collect())
    }

    pub fn machines(&self, filter: &Filter) -> Result<Vec<Machine>> {
        #[derive(Deserialize)]
        struct Sessions {
            machine: String,
            count: u64,
            last: Option<String>,
        }
        let Some(exports) = &self.tables.exports else { return Ok(Vec::new()) };
        let sessions = |filter: &Filter| self.tables.run(SESSIONS, filter)?.rows().parse::<Sessions>();
        let (now, ever) = (sessions(filter)?, sessions(&Filter::default())?);
        let (users, listings) = (self.users(filter)?, self.machine_listings(filter)?);
        let describe = |name: &str| Machine {
            machine: name.into(),
            sessions: now.iter().filter(|row| row.machine == name).map(|row| row.count).sum(),
            activations: users.values().flatten().filter(|(machine, _)| machine == name).map(|(_, count)| count).sum(),
            listing: listings.iter().filter(|own| own.machine == name).max_by_key(|own| own.tokens).cloned(),
            last_session: ever.iter().find(|row| row.machine == name).and_then(|row| row.last.clone()),
            last_export: exports.export_days.get(name).copied(),
        };
        Ok(exports.machines().into_iter().map(describe).collect())
    }
}
