//! Takes out of an export's rows what `privacy` says may not leave the machine.

use anyhow::Result;
use foldhash::HashSet;
use polars::prelude::{BooleanChunked, DataFrame, IntoColumn, StringChunked};

use crate::analysis::exports::parquet::rewrite;
use crate::analysis::schema::Table;
use crate::analysis::{Dataset, Filter};
use crate::paths;
use crate::privacy::{self, Privacy, UNNAMED_FILE};
use crate::skills::roles::Role;
use crate::skills::{Skill, SkillId};
use crate::words::{Scope, Verdict};

const ANOTHER_PROJECT: &str = "another project";

pub struct Disclosure<'a, 'data> {
    dataset: &'a Dataset<'data>,
    privacy: Privacy,
    /// Set when only some projects are exported.
    limit: Option<Limit<'a>>,
}

struct Limit<'a> {
    skills: HashSet<String>,
    own: Vec<&'a str>,
    others: HashSet<&'a str>,
}

fn texts<'f>(frame: &'f DataFrame, name: &str) -> Result<Vec<Option<&'f str>>> {
    Ok(frame.column(name)?.str()?.iter().collect())
}

fn replace_where(frame: &mut DataFrame, name: &str, rows: &[bool], new: Option<&str>) -> Result<()> {
    let values: StringChunked = texts(frame, name)?
        .into_iter()
        .zip(rows)
        .map(|(old, is_replaced)| if *is_replaced { new } else { old })
        .collect();
    frame.with_column(values.with_name(name.into()).into_column())?;
    Ok(())
}

fn without(frame: &DataFrame, rows: &[bool]) -> Result<DataFrame> {
    Ok(frame.filter(&rows.iter().map(|is_dropped| !is_dropped).collect::<BooleanChunked>())?)
}

impl<'a> Limit<'a> {
    fn new(dataset: &'a Dataset<'_>, own: Vec<&'a str>, filter: &Filter) -> Result<Self> {
        let is_own = |folder: &str| own.iter().any(|project| paths::overlap(folder, project));
        let seen = dataset.tables.run("SELECT skill_id FROM events UNION SELECT skill_id FROM listings", filter)?;
        let mut skills: HashSet<String> = seen.texts("skill_id")?.into_iter().map(Into::into).collect();
        for Skill { identity, installed } in &dataset.inventory().skills {
            let of_plugin =
                installed.iter().flat_map(|installed| &installed.plugin).flat_map(|plugin| &plugin.projects);
            let projects: Vec<&String> = identity.project.iter().chain(of_plugin).collect();
            if !projects.is_empty() && !projects.iter().any(|project| is_own(project)) {
                skills.remove(&*identity.id);
            } else if installed
                .as_ref()
                .is_some_and(|installed| identity.scope != Scope::Other || is_own(installed.root()))
            {
                skills.insert(identity.id.to_string());
            }
        }
        let home = &dataset.inventory().locations().home;
        let projects = dataset.tables.local.events.sessions.iter().filter_map(|session| session.project.as_deref());
        let others = projects
            .chain([dataset.inventory().locations().working.as_str()])
            // A folder above a project may be named after its client, and may hold a memory file.
            .flat_map(paths::ancestors)
            .filter(|folder| !is_own(folder) && paths::below(home, folder).is_none())
            .collect();
        Ok(Self { skills, own, others })
    }

    /// An agent's notes on a project are in a folder that is named after its path.
    fn is_elsewhere(&self, path: &str) -> bool {
        let is_own = self.own.iter().any(|project| paths::below(path, project).is_some());
        !is_own && (path.contains("/projects/") || paths::ancestors(path).any(|folder| self.others.contains(folder)))
    }
}

impl<'a, 'data> Disclosure<'a, 'data> {
    pub fn new(dataset: &'a Dataset<'data>, keeps_paths: bool, filter: &'a Filter) -> Result<Self> {
        let limit =
            filter.projects.as_ref().map(|own| Limit::new(dataset, own.iter().map(String::as_str).collect(), filter));
        Ok(Self { dataset, privacy: dataset.privacy(keeps_paths), limit: limit.transpose()? })
    }

    /// Leaves out other projects' skills. A link from one stays, unnamed, so that its target stays alive.
    pub fn limit_to_projects(&self, table: Table, mut frame: DataFrame) -> Result<DataFrame> {
        let Some(limit) = self.limit.as_ref().filter(|_| table != Table::Sessions) else { return Ok(frame) };
        let is_foreign = |id: Option<&str>| id.is_some_and(|id| !limit.skills.contains(id));
        if matches!(table, Table::Links | Table::Mentions) {
            let is_elsewhere = |(id, source): (Option<&str>, Option<&str>)| match source
                .filter(|source| id.is_none() && source.contains('/'))
            {
                Some(path) => limit.is_elsewhere(&self.dataset.inventory().locations().absolute(path)),
                None => is_foreign(id),
            };
            let rows: Vec<bool> =
                texts(&frame, "source_skill_id")?.into_iter().zip(texts(&frame, "source")?).map(is_elsewhere).collect();
            replace_where(&mut frame, "source_skill_id", &rows, None)?;
            replace_where(&mut frame, "source", &rows, Some(ANOTHER_PROJECT))?;
        }
        without(&frame, &texts(&frame, "skill_id")?.into_iter().map(is_foreign).collect::<Vec<_>>())
    }

    /// Only for this export's own rows: an earlier one's have passed this, on evidence that may be gone.
    pub fn hide_subjects(&self, table: Table, mut frame: DataFrame) -> Result<DataFrame> {
        if table == Table::Errors {
            let shareable = self.dataset.shareable_subjects()?;
            let subjects = texts(&frame, "skill_id")?.into_iter().zip(texts(&frame, "subject")?);
            let rows: Vec<bool> = subjects
                .map(|(id, subject)| {
                    id.zip(subject).is_some_and(|(id, subject)| !shareable.contains(&(id.into(), subject.into())))
                })
                .collect();
            replace_where(&mut frame, "subject", &rows, None)?;
        }
        Ok(frame)
    }

    fn saved_work(&self, frame: &DataFrame, skill_column: &str, file_column: &str) -> Result<Vec<bool>> {
        let judgements = self.dataset.judgements()?;
        let is_saved_work = |(id, file): (&str, &str)| match judgements.verdict(id, file) {
            Some(Verdict::Generated) => true,
            Some(Verdict::Used) => {
                judgements.get(id, file).is_some_and(|own| own.pointer.is_none()) && Role::of(file) == Role::Output
            }
            Some(_) => false,
            None => Role::of(file) == Role::Output,
        };
        let files = texts(frame, skill_column)?.into_iter().zip(texts(frame, file_column)?);
        Ok(files.map(|(id, file)| id.zip(file).is_some_and(is_saved_work)).collect())
    }

    /// Rows from an earlier export pass through this again, so it changes nothing the second time.
    pub fn make_public(&self, table: Table, mut frame: DataFrame) -> Result<DataFrame> {
        if frame.column("file").is_ok() {
            let rows = self.saved_work(&frame, "skill_id", "file")?;
            if table == Table::Events {
                replace_where(&mut frame, "file", &rows, Some(UNNAMED_FILE))?;
            } else {
                frame = without(&frame, &rows)?;
            }
        }
        if table == Table::Links {
            let rows = self.saved_work(&frame, "source_skill_id", "source")?;
            replace_where(&mut frame, "source_skill_id", &rows, None)?;
            replace_where(&mut frame, "source", &rows, Some(UNNAMED_FILE))?;
        }
        if matches!(table, Table::Events | Table::Skills) {
            let is_no_name = |name: Option<&str>| name.is_some_and(|name| privacy::asked_name(name, true) != name);
            let rows: Vec<bool> = texts(&frame, "skill")?.into_iter().map(is_no_name).collect();
            replace_where(&mut frame, "skill", &rows, Some(privacy::NOT_A_NAME))?;
            replace_where(&mut frame, "skill_id", &rows, Some(&format!("{}/{}", Scope::Other, privacy::NOT_A_NAME)))?;
        }
        for name in ["skill_id", "source_skill_id"] {
            rewrite(&mut frame, name, |id| SkillId::from(id).portable(|part| self.privacy.name(part)).to_string())?;
        }
        rewrite(&mut frame, "project", |project| self.privacy.project(project))?;
        rewrite(&mut frame, "source", |source| self.privacy.text(source).into())?;
        rewrite(&mut frame, "manager", |manager| self.privacy.manager(manager))?;
        Ok(frame)
    }
}
