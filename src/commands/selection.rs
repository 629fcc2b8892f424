//! Matches the skills and projects that the user names against those that are known.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use crate::analysis::{Dataset, Filter};
use crate::skills::{identity, repository};
use crate::{paths, phrase};

/// The ids of the named skills. One name may be several skills'.
pub fn skills(dataset: &Dataset, names: &[String]) -> Result<Option<BTreeSet<String>>> {
    if names.is_empty() {
        return Ok(None);
    }
    let (mut known, labels, mut ids) = (dataset.skill_names()?, dataset.labels()?, BTreeSet::new());
    if !names.iter().all(|name| known.iter().any(|skill| skill.skill == *name)) {
        // `cost` also names skills that were only ever offered.
        let offered = "SELECT skill_id, skill, scope, SUM(repeats) FROM listings GROUP BY skill_id, skill, scope";
        known.extend(dataset.tables.run(offered, &Filter::default())?.rows().parse()?);
    }
    for typed in names {
        let name = paths::fold(typed.trim_matches('/'));
        let exact = known
            .iter()
            .filter(|skill| [&skill.skill, &*skill.skill_id, labels.of(&skill.skill_id, "")].contains(&typed.as_str()));
        let mut found: Vec<_> = exact.collect();
        if found.is_empty() {
            found.extend(
                known.iter().filter(|skill| {
                    [&skill.skill, identity::unprefixed(&skill.skill)].map(paths::fold).contains(&name)
                }),
            );
        }
        let near = || phrase::suggestion(typed, known.iter().map(|skill| skill.skill.as_str()));
        ensure!(
            !found.is_empty(),
            "there is no skill called `{typed}`.{} `skillstats usage --all` lists them all",
            near()
        );
        ids.extend(found.into_iter().map(|skill| skill.skill_id.to_string()));
    }
    Ok(Some(ids))
}

pub fn projects(dataset: &Dataset, names: &[String]) -> Result<Option<BTreeSet<String>>> {
    if names.is_empty() {
        return Ok(None);
    }
    let rows = dataset.tables.run("SELECT DISTINCT project FROM sessions", &Filter::default())?.rows();
    let known: Vec<&str> = rows.rows.iter().filter_map(|row| row[0].as_str()).collect();
    let (locations, mut projects) = (dataset.inventory().locations(), BTreeSet::new());
    for typed in names {
        ensure!(!typed.trim().is_empty(), "--project is empty; give a folder's path or name");
        let (path, cleaned) = (locations.absolute(typed), paths::clean(typed));
        let holder = std::path::Path::new(&path).is_dir().then(|| repository::project_of(&path, &locations.home));
        let tests: [&dyn Fn(&str) -> bool; 4] = [
            &|project| paths::ends_with(project, &cleaned) || project == path,
            &|project| Some(project) == holder.as_deref(),
            // Exports know a project only by its folder's name.
            &|project| !project.contains('/') && project == paths::name(holder.as_ref().unwrap_or(&path)),
            // Once its folder is gone, a project may be known only by subfolders that sessions started in.
            &|project| holder.is_none() && paths::below(project, &path).is_some(),
        ];
        let matches = tests.map(|test| {
            known.iter().filter(|project| test(project)).map(|project| (*project).to_owned()).collect::<Vec<_>>()
        });
        let found = matches.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        let near = || phrase::suggestion(paths::name(&cleaned), known.iter().map(|project| paths::name(project)));
        ensure!(
            !found.is_empty(),
            "no session belongs to a project `{typed}`.{} `skillstats query by-project` lists those that used a skill",
            near()
        );
        projects.extend(found);
    }
    Ok(Some(projects))
}
