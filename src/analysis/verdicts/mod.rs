//! Judges each file by all the evidence there is: what loaded, and what leads to what.

mod chances;
mod routes;

use std::borrow::Cow;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Deserialize;

use self::routes::{Node, Routes};
use super::dataset::get_or_try;
use super::exports::USE_LEFT_OUT;
use super::files::FileRow;
use super::tables::Table;
use super::{Dataset, Filter, queries};
use crate::skills::MANIFEST;
use crate::skills::references::{Link, LinkKind};
use crate::skills::roles::Role;
use crate::words::Verdict;
use crate::{paths, phrase};

pub struct Judgements {
    /// Sorted by skill and file, with the counts of all history.
    pub rows: Vec<FileRow>,
    places: HashMap<(String, String), usize>,
}

impl Judgements {
    pub fn get(&self, skill_id: &str, file: &str) -> Option<&FileRow> {
        self.places.get(&(skill_id.into(), file.into())).map(|place| &self.rows[*place])
    }
}

#[derive(Deserialize)]
struct OnDisk {
    skill_id: String,
    file: String,
    role: Role,
    unread: bool,
}

struct Judge<'a> {
    min_sessions: u64,
    roles: HashMap<Node<'a>, Role>,
    /// Each file's evidence, which may have been recorded under another spelling or place.
    evidence: HashMap<Node<'a>, &'a FileRow>,
    routes: Routes<'a>,
    /// For each skill, a file that is reached and could not be searched.
    blind_spots: HashMap<&'a str, &'a str>,
    names: HashMap<&'a str, &'a str>,
}

impl Dataset<'_> {
    pub fn judgements(&self) -> Result<&Judgements> {
        get_or_try(&self.judgements, || {
            let mut rows: Vec<FileRow> = self.rows(queries::FILES, &Filter::default())?;
            let on_disk: Vec<OnDisk> = self.all_rows(Table::Files, &["skill_id", "file", "role", "unread"])?;
            let activated = self.rows(queries::CHANCES, &Filter::default())?;
            if !activated.is_empty() {
                let sightings =
                    self.all_rows(Table::Sightings, &["skill_id", "file", "machine", "version", "since"])?;
                chances::count(&mut rows, &activated, &sightings);
            }
            let links = self.links()?;
            let judge = Judge::new(&rows, &on_disk, &links, self.assumptions.min_sessions);
            let verdicts: Vec<_> = rows
                .par_iter()
                .map(|row| (judge.judge(row), judge.is_needed_from_outside(row), judge.led_from(row)))
                .collect();
            rows.iter_mut()
                .zip(verdicts)
                .for_each(|(row, judged)| ((row.verdict, row.reason), row.needed_from_outside, row.led_from) = judged);
            let places =
                rows.iter().enumerate().map(|(place, row)| ((row.skill_id.clone(), row.file.clone()), place)).collect();
            let judgements = Judgements { rows, places };
            self.remember_sightings(&judgements)?;
            Ok(judgements)
        })
    }

    fn links(&self) -> Result<Cow<'_, [Link]>> {
        if self.exports.is_none() {
            return Ok(self.catalog()?.links.as_slice().into());
        }
        Ok(self.all_rows(Table::Links, &["skill_id", "file", "source_skill_id", "source", "line", "kind"])?.into())
    }

    fn remember_sightings(&self, judgements: &Judgements) -> Result<()> {
        let catalog = self.catalog()?;
        let Some(mut store) = self.history.and_then(|history| history.main_store()) else { return Ok(()) };
        let mut changed = catalog.seen.clone();
        changed.retain_mut(|(key, seen)| {
            let verdict = judgements.get(&key.0, &key.1).map(|row| row.verdict);
            seen.is_orphan = verdict == Some(Verdict::Orphan);
            seen.led_since.take_if(|_| seen.is_orphan);
            verdict != Some(Verdict::Generated) && catalog.remembered.get(key) != Some(seen)
        });
        self.save_failure.replace(store.save_sightings(&changed).err());
        Ok(())
    }
}

impl<'a> Judge<'a> {
    fn new(rows: &'a [FileRow], on_disk: &'a [OnDisk], links: &'a [Link], min_sessions: u64) -> Self {
        let node = |row: &'a FileRow| (row.skill_id.as_str(), row.file.as_str());
        let roles: HashMap<Node, Role> =
            on_disk.iter().map(|file| ((file.skill_id.as_str(), file.file.as_str()), file.role)).collect();
        let mut evidence: HashMap<Node, &FileRow> = rows.iter().map(|row| (node(row), row)).collect();
        // macOS and Windows open `Guide.md` when asked for `guide.md`.
        let respelled: HashMap<_, _> = rows
            .iter()
            .filter(|row| !row.on_disk && row.is_used())
            .map(|row| ((row.skill_id.as_str(), paths::fold(&row.file)), row))
            .collect();
        for row in rows.iter().filter(|row| !respelled.is_empty() && row.on_disk && !row.is_used()) {
            evidence.extend(
                respelled.get(&(row.skill_id.as_str(), paths::fold(&row.file))).map(|other| (node(row), *other)),
            );
        }
        // A skill gets another id when it or its project is moved.
        let present: HashSet<&str> = on_disk.iter().map(|file| file.skill_id.as_str()).collect();
        let gone =
            rows.iter().filter(|row| row.is_used() && row.file != MANIFEST && !present.contains(row.skill_id.as_str()));
        let moved: HashMap<Node, &FileRow> = gone.map(|row| ((row.skill.as_str(), row.file.as_str()), row)).collect();
        for row in rows.iter().filter(|row| row.on_disk && !row.is_used()) {
            evidence.extend(moved.get(&(row.skill.as_str(), row.file.as_str())).map(|earlier| (node(row), *earlier)));
        }
        let those = |test: &dyn Fn(&FileRow) -> bool| -> Vec<Node> {
            rows.iter().map(node).filter(|node| test(evidence[node])).collect()
        };
        let with_role = |wanted: &[Role]| -> Vec<Node> {
            rows.iter().map(node).filter(|node| roles.get(node).is_some_and(|role| wanted.contains(role))).collect()
        };
        let routes = Routes::new(
            links,
            &routes::Starts {
                instructions: with_role(&[Role::Instructions]),
                used: those(&FileRow::is_used),
                executed: those(&|row| row.runs + row.inputs > 0),
                manifests: with_role(&[Role::Manifest, Role::Dotfile]),
                readmes: with_role(&[Role::Readme]),
            },
        );
        let unread = on_disk.iter().filter(|file| file.unread).map(|file| (file.skill_id.as_str(), file.file.as_str()));
        let blind_spots = unread.filter(|node| routes.is_reached(*node)).collect();
        let names = rows.iter().map(|row| (row.skill_id.as_str(), row.skill.as_str())).collect();
        Self { min_sessions, roles, evidence, routes, blind_spots, names }
    }

    /// Where a link is written, as `SKILL.md:42`.
    fn place(&self, link: &Link) -> String {
        let other = link.source_skill_id.as_deref().filter(|id| *id != link.skill_id);
        let owner = other.map(|id| format!("{}'s ", self.names.get(id).unwrap_or(&id))).unwrap_or_default();
        format!("{owner}{}{}", link.source, link.line.map(|line| format!(":{line}")).unwrap_or_default())
    }

    fn led_from(&self, row: &FileRow) -> Option<String> {
        self.routes.led.get(&(row.skill_id.as_str(), row.file.as_str())).map(|link| link.source.clone())
    }

    fn is_needed_from_outside(&self, row: &FileRow) -> bool {
        let link = self.routes.needed.get(&(row.skill_id.as_str(), row.file.as_str()));
        link.is_some_and(|link| link.source_skill_id.as_ref() != Some(&row.skill_id))
    }

    fn judge(&self, row: &FileRow) -> (Verdict, String) {
        let node = (row.skill_id.as_str(), row.file.as_str());
        let evidence = self.evidence[&node];
        let role = self.roles.get(&node).copied().unwrap_or_else(|| Role::of(&row.file));
        if row.file == MANIFEST && row.activations > 0 {
            return (Verdict::Used, format!("activated {}", phrase::count(row.activations, "time")));
        }
        if evidence.skill_id != row.skill_id {
            return (Verdict::Unproven, "it was loaded from a skill of this name that is no longer there".into());
        }
        if evidence.is_used() {
            return (Verdict::Used, evidence.loads_in_words());
        }
        if row.file == MANIFEST {
            return (Verdict::Unproven, "the skill was never activated".into());
        }
        if let Some(link) = self.routes.needed.get(&node) {
            let reason = match link.kind {
                _ if link.source == USE_LEFT_OUT => format!("loaded by {USE_LEFT_OUT}"),
                LinkKind::Loads => format!("{} loads it without a call", self.place(link)),
                LinkKind::Same => format!("the same file as {}", self.place(link)),
                _ => format!("needed by {}", self.place(link)),
            };
            return (Verdict::Indirect, reason);
        }
        if let Some(reason) = role.as_support() {
            return (Verdict::Support, reason.into());
        }
        if let Some(link) = self.routes.supporting.get(&node).filter(|_| role.as_generated().is_none()) {
            return (Verdict::Support, format!("belongs with {}", self.place(link)));
        }
        if let Some(reason) = role.as_generated().or((row.writes > 0).then_some("written while the skill was active")) {
            return (Verdict::Generated, reason.into());
        }
        if !row.on_disk {
            return (Verdict::Unproven, "not on disk".into());
        }
        self.judge_unloaded(row, node)
    }

    fn judge_unloaded(&self, row: &FileRow, node: Node) -> (Verdict, String) {
        let refusal = (row.refused > 0)
            .then(|| format!("the agent tried to load it and was refused {}", phrase::count(row.refused, "time")));
        let Some(link) = self.routes.led.get(&node) else {
            let blind_spot = self
                .blind_spots
                .get(node.0)
                .map(|file| format!("{file} or its folder could not be searched in full, and may lead to it"));
            return refusal
                .or(blind_spot)
                .map_or((Verdict::Orphan, "nothing leads to it".into()), |reason| (Verdict::Unproven, reason));
        };
        let object = if link.file == row.file { "it" } else { link.file.trim_end_matches("**") };
        let pointer =
            format!("{} points to {}", self.place(link), if object.starts_with("**/") { "its name" } else { object });
        let sessions = phrase::count(row.chances, "session");
        match refusal {
            Some(refusal) => (Verdict::Unproven, refusal),
            None if row.chances == 0 => (Verdict::Unproven, format!("{pointer}; it has had no chance to load")),
            None if row.chances < self.min_sessions => (
                Verdict::Unproven,
                format!("{pointer}; not loaded in {sessions}, and {} are needed to judge", self.min_sessions),
            ),
            None => {
                // Rounded up, so that the bound stays a bound.
                let bound = ((1.0 - 0.05_f64.powf(1.0 / row.chances as f64)) * 1000.0).ceil() / 10.0;
                (
                    Verdict::Ignored,
                    format!("{pointer}; never loaded in {sessions} (under {bound:.1}% at 95% confidence)"),
                )
            }
        }
    }
}

/// The ids of the skills that have ever been activated or loaded from.
pub fn used_skills(rows: &[super::usage::UsageRow]) -> HashSet<&str> {
    rows.iter().filter(|row| row.is_used()).map(|row| row.skill_id.as_str()).collect()
}
