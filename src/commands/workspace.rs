//! Turns options into a dataset and a filter, once, so that no command reinterprets them.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::console::{self, Console};
use super::options::Options;
use super::progress::ScanBar;
use super::{notices, selection};
use crate::analysis::exports::Exports;
use crate::analysis::{Assumptions, Dataset, Filter, Local, Tables};
use crate::calendar::{self, Calendar};
use crate::demo;
use crate::history::{self, Gathered, Plan};
use crate::locations::Locations;
use crate::render::terminal::{self, View};
use crate::skills::Inventory;
use crate::transcripts::Thoroughness;

pub struct Workspace {
    /// Kept until the process ends, which is quicker than freeing it.
    pub gathered: &'static Gathered,
    pub dataset: Dataset<'static>,
    pub filter: Filter,
    shows_all: bool,
    _demo_home: Option<TempDir>,
}

pub fn calendar(options: &Options) -> Result<Calendar> {
    Calendar::new(options.timezone.as_deref(), if options.demo { demo::NOW } else { calendar::now() })
}

pub fn assumptions(options: &Options) -> Result<Assumptions> {
    let Options { chars_per_token, min_sessions, context_window, .. } = *options;
    Ok(Assumptions { calendar: calendar(options)?, chars_per_token, min_sessions, context_window })
}

impl Workspace {
    /// Opens the data, and tells the user what was missing or skipped.
    pub fn open(options: &Options) -> Result<Self> {
        let workspace = Self::open_quietly(options, Thoroughness::Sieved)?;
        notices::about_scan(workspace.gathered, options);
        Ok(workspace)
    }

    pub fn open_quietly(options: &Options, thoroughness: Thoroughness) -> Result<Self> {
        let assumptions = assumptions(options)?;
        let calendar = assumptions.calendar;
        let window = calendar.window(options.since.as_deref(), options.until.as_deref())?;
        let user = Locations::from_environment()?;
        let demo_home = options.demo.then(demo::build).transpose()?;
        let locations = demo_home.as_ref().map_or_else(|| user.clone(), |home| Locations::within(home.path()));
        let mut inventory =
            if options.from.is_empty() { Inventory::discover(&locations) } else { Inventory::empty(&locations) };
        for folder in &options.skills {
            let found = inventory.add_named_folder(&user.absolute(folder));
            ensure!(found > 0, "--skills {}: there is no SKILL.md at or under that folder", folder.display());
        }
        let absolute = |typed: &Vec<std::path::PathBuf>| {
            typed.iter().map(|path| user.absolute(path).into()).collect::<Vec<std::path::PathBuf>>()
        };
        let transcripts = absolute(&options.transcripts);
        if let Some(absent) = transcripts.iter().find(|path| !path.exists()) {
            anyhow::bail!("--transcripts {}: there is no such file or folder", absent.display());
        }
        let plan = match () {
            _ if options.uses_history() => Plan::WithHistory,
            _ if transcripts.is_empty() && options.from.is_empty() => Plan::WithoutHistory,
            _ => Plan::Only(transcripts),
        };
        let gathered: &'static Gathered =
            Box::leak(Box::new(history::gather(&inventory, &plan, thoroughness, calendar.now, &ScanBar::new())?));
        // Saving waits on the disk, and the answer need not.
        std::thread::spawn(|| gathered.save());
        let sightings = gathered.main_store().map(|store| store.sightings()).transpose()?.unwrap_or_default();
        let memory = Box::leak(Box::new(history::Memory { sightings, ..Default::default() }));
        let exports = (!options.from.is_empty()).then(|| Exports::open(&absolute(&options.from), &gathered.inventory));
        let local = Local::new(&gathered.inventory, gathered.transcripts(), memory, calendar.now);
        let dataset = Dataset::new(Tables::new(local, exports.transpose()?, assumptions), None);
        // From here on, even an error waits for the save.
        let mut workspace =
            Self { gathered, dataset, filter: Filter::default(), shows_all: options.all, _demo_home: demo_home };
        let (skills, projects) = (
            selection::skills(&workspace.dataset, &options.skill)?,
            selection::projects(&workspace.dataset, &options.project)?,
        );
        workspace.filter = Filter { window, skills, projects, agent: options.agent };
        Ok(workspace)
    }

    pub fn view(&self, console: &Console) -> Result<View> {
        let (coverage, labels) = (self.dataset.coverage(&self.filter)?, self.dataset.labels()?);
        if coverage.sessions == 0 {
            self.explain_emptiness("no session matches these filters")?;
        }
        Ok(View {
            width: console.width,
            shows_all: self.shows_all,
            calendar: self.dataset.assumptions().calendar,
            coverage,
            labels,
        })
    }

    /// Says where the sessions are, when none is in what was asked for.
    pub fn explain_emptiness(&self, complaint: &str) -> Result<()> {
        let (all, calendar) = (self.dataset.coverage(&Filter::default())?, &self.dataset.assumptions().calendar);
        if all.sessions > 0 {
            let (covered, last_week) = (terminal::covered(&all, calendar), calendar::week_name(all.days(calendar).1));
            console::note(&format!("{complaint}. In all there are {covered}; try --since {last_week}"));
        } else if self.dataset.tables.exports.is_some() || !self.gathered.transcripts().is_empty() {
            console::note("what was read holds no session; `skillstats doctor` shows what that was");
        }
        Ok(())
    }

    /// What JSON says beside the rows: the window asked for, the span covered, and `own` fields.
    pub fn beside_rows(&self, view: &View, own: Value) -> Value {
        let (window, assumptions) = (self.filter.window, &self.dataset.assumptions());
        let mut fields = json!({
            "window": {
                "since": window.since.map(calendar::rfc3339),
                "before": window.until.map(calendar::rfc3339),
                "timezone": assumptions.calendar.zone.name(),
            },
            "covered": view.coverage,
            "chars_per_token": assumptions.chars_per_token,
        });
        if let (Value::Object(fields), Value::Object(own)) = (&mut fields, own) {
            fields.extend(own);
        }
        fields
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        let late =
            self.gathered.main_store().and_then(|mut store| store.save_sightings(&self.dataset.new_sightings()).err());
        self.gathered.save().first().or(late.as_ref()).into_iter().for_each(notices::about_unsaved);
    }
}
