//! Turns options into a dataset and a filter, once, so that no command reinterprets them.

use anyhow::Result;
use serde_json::{Value, json};

use super::console::{self, Console};
use super::options::Options;
use super::scan::Scan;
use super::{notices, selection};
use crate::agents::client::Thoroughness;
use crate::analysis::{Dataset, Filter};
use crate::calendar;
use crate::history::Gathered;
use crate::render::terminal::{self, View};
use crate::tidy::{self, Journal, Standing};

pub struct Workspace<'a> {
    pub gathered: &'a Gathered,
    pub dataset: Dataset<'a>,
    pub filter: Filter,
    shows_all: bool,
}

/// Scans, tells the user what was skipped, and does `work` while history is saved.
pub fn with<T>(options: &Options, work: impl FnOnce(&Workspace) -> Result<T>) -> Result<T> {
    let scan = Scan::new(options, Thoroughness::Prefiltered)?;
    notices::about_scan(&scan.gathered, options);
    let (answered, saved) = std::thread::scope(|scope| {
        // Saving waits on the disk, and the answer need not.
        let saving = scope.spawn(|| scan.gathered.save());
        let answered = Workspace::new(&scan, options).map(|workspace| (work(&workspace), workspace));
        (answered, saving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (answer, workspace) = answered?;
    if let Err(failure) = saved.and_then(|()| workspace.save_memories()) {
        notices::about_unsaved(&failure);
    }
    answer
}

impl<'a> Workspace<'a> {
    pub fn new(scan: &'a Scan, options: &Options) -> Result<Self> {
        let mut dataset = scan.dataset()?;
        let projects = selection::projects(&dataset, &options.project)?;
        dataset.tables.local.look_from(projects.iter().flatten().next(), options.agent);
        let skills = selection::skills(&dataset, &options.skill)?;
        let filter =
            Filter { window: options.window(&scan.assumptions.calendar)?, skills, projects, agent: options.agent };
        Ok(Self { gathered: &scan.gathered, dataset, filter, shows_all: options.all })
    }

    /// Saves which skills are installed, and which files they have if those were judged.
    pub fn save_memories(&self) -> Result<()> {
        if self.gathered.stores().next().is_none() {
            return Ok(());
        }
        self.gathered.save_memories(&self.dataset.changed_memories())
    }

    /// What `tidy` has put away or hidden, of the skills asked about. A fault in its journal stops nothing.
    pub fn standings(&self, options: &Options) -> Vec<Standing> {
        if !options.reads_this_machine() {
            return Vec::new();
        }
        let journal = Journal::of(self.gathered.inventory.locations());
        let (mut standings, faults) = tidy::standings(&journal, &self.dataset.tables.local.events)
            .unwrap_or_else(|fault| (Vec::new(), vec![fault]));
        faults.iter().for_each(|fault| console::warning(&format!("{fault:#}")));
        standings.retain(|standing| {
            self.filter.skills.as_ref().is_none_or(|asked| standing.skill_ids.iter().any(|id| asked.contains(id)))
        });
        standings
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
