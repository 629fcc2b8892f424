//! Narrows tables to a window, some skills, some projects or one agent.

use std::collections::BTreeSet;

use anyhow::Result;
use polars::prelude::*;

use super::schema::Table;
use crate::agents::{Agent, AgentSet};
use crate::calendar::{Timestamp, Window};
use crate::events::Session;
use crate::paths;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub window: Window,
    /// Skill ids.
    pub skills: Option<BTreeSet<String>>,
    pub projects: Option<BTreeSet<String>>,
    pub agent: Option<Agent>,
}

fn test_text(frame: &DataFrame, column: &str, test: impl Fn(Option<&str>) -> bool) -> Result<BooleanChunked> {
    Ok(frame.column(column)?.str()?.iter().map(test).collect())
}

impl Filter {
    pub fn during(&self, window: Window) -> Self {
        Self { window, ..self.clone() }
    }

    pub fn for_skill(&self, id: &str) -> Self {
        Self { skills: Some([id.to_owned()].into()), ..self.clone() }
    }

    pub(super) fn takes_in(&self, session: &Session, time: Timestamp) -> bool {
        let is_among =
            |projects: &BTreeSet<String>| session.project.as_deref().is_some_and(|own| projects.contains(own));
        self.window.contains(time)
            && self.agent.is_none_or(|agent| agent == session.agent)
            && self.projects.as_ref().is_none_or(is_among)
    }

    /// The columns that [`Self::apply`] looks at.
    pub(super) fn columns(&self, table: Table) -> Vec<&'static str> {
        let (is_skills, is_narrow) = (table == Table::Skills, self.projects.is_some() || self.agent.is_some());
        let needs = [
            ("time", table.is_timed() && self.window.until.is_some()),
            (if table == Table::Sessions { "ended" } else { "time" }, table.is_timed() && self.window.since.is_some()),
            ("skill_id", table != Table::Sessions && self.skills.is_some()),
            ("project", (table.is_timed() || is_skills) && self.projects.is_some()),
            ("agent", table.is_timed() && self.agent.is_some()),
            ("agents", is_skills && self.agent.is_some()),
            ("installed", is_skills && is_narrow),
        ];
        needs.into_iter().filter(|(_, is_needed)| *is_needed).map(|(name, _)| name).collect()
    }

    pub(super) fn apply(&self, table: Table, mut frame: DataFrame) -> Result<DataFrame> {
        let mut tests: Vec<BooleanChunked> = Vec::new();
        if let Some(skills) = self.skills.as_ref().filter(|_| table != Table::Sessions) {
            tests.push(test_text(&frame, "skill_id", |id| id.is_some_and(|id| skills.contains(id)))?);
        }
        if table.is_timed() {
            if let Some(since) = self.window.since {
                tests.push(
                    frame
                        .column(if table == Table::Sessions { "ended" } else { "time" })?
                        .datetime()?
                        .physical()
                        .gt_eq(since),
                );
            }
            if let Some(until) = self.window.until {
                tests.push(frame.column("time")?.datetime()?.physical().lt(until));
            }
            if let Some(projects) = &self.projects {
                tests.push(test_text(&frame, "project", |project| {
                    project.is_some_and(|project| projects.contains(project))
                })?);
            }
            if let Some(agent) = self.agent {
                tests.push(frame.column("agent")?.str()?.equal(agent.as_str()));
            }
        }
        if table == Table::Skills {
            self.uninstall_others(&mut frame)?;
        }
        Ok(match tests.into_iter().reduce(|all, test| all & test) {
            Some(kept) => frame.filter(&kept)?,
            None => frame,
        })
    }

    /// Another project's or agent's skill is not idle here, but its row stays in case it was used.
    fn uninstall_others(&self, frame: &mut DataFrame) -> Result<()> {
        let mut tests = Vec::new();
        if let Some(projects) = &self.projects {
            let is_related = |own: &str| projects.iter().any(|project| paths::overlap(own, project));
            tests.push(test_text(frame, "project", |own| own.is_none_or(is_related))?);
        }
        if let Some(agent) = self.agent {
            tests.push(test_text(frame, "agents", |agents| {
                agents.is_none_or(|agents| AgentSet::parse(agents).contains(agent))
            })?);
        }
        for test in tests {
            let installed = frame.column("installed")?.bool()? & &test;
            frame.with_column(installed.with_name("installed".into()).into_column())?;
        }
        Ok(())
    }
}
