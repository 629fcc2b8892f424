//! Works out what `history forget` is to take, asks, and takes it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use crate::agents::client::Thoroughness;
use crate::calendar::Timestamp;
use crate::commands::scan::Scan;
use crate::commands::workspace::Workspace;
use crate::commands::{Console, Options, console};
use crate::events::Events;
use crate::history::{self, Forgetting, UseMark};
use crate::skills::{MANIFEST, repository};
use crate::words::Kind;
use crate::{paths, phrase};

/// A project takes its subfolders with it, but not a checkout of its own. The home folder takes none.
fn is_part_of(folder: &str, project: &str, home: &str) -> bool {
    let is_inside = paths::below(folder, project).is_some() && paths::below(home, project).is_none();
    folder == project
        || (is_inside && repository::root(folder).is_none_or(|checkout| paths::below(project, checkout).is_some()))
}

fn of_projects(projects: &BTreeSet<String>, known: &Events, before: Timestamp, home: &str) -> Forgetting {
    let mut forgetting = Forgetting::default();
    let folders: BTreeSet<&str> = known.sessions.iter().filter_map(|session| session.project.as_deref()).collect();
    let folders: BTreeSet<&str> =
        folders.into_iter().filter(|folder| projects.iter().any(|project| is_part_of(folder, project, home))).collect();
    folders.iter().for_each(|folder| forgetting.add_folder(folder, before));
    let sessions = known
        .sessions
        .iter()
        .filter(|session| session.project.as_deref().is_some_and(|project| folders.contains(project)));
    forgetting.sessions = sessions.map(|session| (session.id.clone(), before)).collect();
    forgetting
}

pub fn run(before: Option<&str>, is_confirmed: bool, options: &Options, console: &mut Console) -> Result<()> {
    ensure!(
        before.is_some() || !options.project.is_empty(),
        "say what to forget, with --before DATE or --project PROJECT"
    );
    let has_other_filter =
        options.since.is_some() || options.until.is_some() || !options.skill.is_empty() || options.agent.is_some();
    ensure!(!has_other_filter, "`history forget` selects by --before and --project only; leave out the other filters");
    let calendar = options.calendar()?;
    let asked = before.map(|text| calendar.stretch(text)).transpose()?.map(|(start, _)| start);
    let scan = Scan::new(options, Thoroughness::Prefiltered)?;
    let workspace = Workspace::new(&scan, options)?;
    let (known, inventory) = (&workspace.dataset.tables.local.events, &scan.gathered.inventory);
    let home = &inventory.locations().home;
    // What has not happened yet is not forgotten in advance.
    let times =
        known.sessions.iter().map(|session| session.end).chain(known.events.last().map(|event| event.seen.time));
    let latest = times.max().unwrap_or(0) + 1;
    let before = asked.map_or(latest, |asked| asked.min(latest.max(calendar.now)));
    let mut forgetting = match &workspace.filter.projects {
        Some(projects) => of_projects(projects, known, before, home),
        None => Forgetting::all_before(before),
    };
    let whole_projects = workspace
        .filter
        .projects
        .iter()
        .flatten()
        .filter(|project| asked.is_none() && paths::below(home, project).is_none());
    whole_projects.for_each(|project| forgetting.add_whole_project(project));

    let events: Vec<_> =
        known.events.iter().filter(|event| forgetting.covers(&event.session.id, event.seen.time)).collect();
    let sessions = known.sessions.iter().filter(|session| forgetting.covers(&session.id, session.start)).count();
    let what = format!("{} from {}", phrase::count(events.len(), "event"), phrase::count(sessions, "session"));
    if sessions + events.len() == 0 {
        return console.line("There is nothing to forget.");
    }
    if !is_confirmed && !console::confirm(&format!("Forget {what} for good?"))? {
        return console.line("Nothing was forgotten.");
    }
    // Forgetting that a file was used must not make it safe to remove.
    let uses = events.iter().filter(|event| {
        event.is_load() || (matches!(event.seen.kind, Kind::Run | Kind::Activation) && event.seen.outcome.happened())
    });
    forgetting.use_marks = uses.map(|event| UseMark::new(&event.skill.id, event.file.unwrap_or(MANIFEST))).collect();
    let own_skills = inventory.skills.iter().map(|skill| &skill.identity);
    let own_skills = own_skills
        .filter(|skill| skill.project.as_ref().is_some_and(|project| forgetting.is_in_whole_project(project)));
    let own_skills: Vec<&str> = own_skills.map(|skill| &*skill.id).collect();
    let forget = || scan.gathered.stores().try_for_each(|store| store.forget(&forgetting, &own_skills));
    scan.gathered
        .save()
        .and_then(|()| forget())
        .context("not all of it was forgotten. Make history writable, and try again")?;
    for other in history::other_histories(inventory.locations()) {
        console::note(&format!("{} is not in use, and has not been changed", other.display()));
    }
    console.line(&format!("Forgot {what}."))
}
