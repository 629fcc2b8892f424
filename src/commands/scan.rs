//! Reads the skills, transcripts and history that the options point to. Nothing is saved until asked.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use tempfile::TempDir;

use super::console;
use super::options::Options;
use super::progress::ScanBar;
use crate::agents::client::Thoroughness;
use crate::analysis::exports::Exports;
use crate::analysis::{Assumptions, Dataset, Gaps, Local, Tables};
use crate::demo;
use crate::history::{self, Gathered, Plan, Source};
use crate::locations::Locations;
use crate::paths;
use crate::skills::Inventory;
use crate::verdicts::removal::Obstacle;

pub struct Scan {
    pub gathered: Gathered,
    pub assumptions: Assumptions,
    export_folders: Vec<PathBuf>,
    gaps: Gaps,
    _demo_home: Option<TempDir>,
}

/// The obstacle to removal when this machine's sessions are not read at all.
pub fn unread_sessions(locations: &Locations) -> Gaps {
    let has_sessions = history::has_history(locations) || history::has_transcripts(locations);
    Gaps::unread(has_sessions, "this machine's history")
}

impl Scan {
    pub fn new(options: &Options, thoroughness: Thoroughness) -> Result<Self> {
        let assumptions = options.assumptions()?;
        // A mistyped time is refused before the slow part.
        options.window(&assumptions.calendar)?;
        let user = Locations::from_environment()?;
        let demo_home = options.demo.then(demo::build).transpose()?;
        let locations = demo_home.as_ref().map_or_else(|| user.clone(), |home| Locations::within(home.path()));
        let mut inventory =
            if options.from.is_empty() { Inventory::discover(&locations) } else { Inventory::empty(&locations) };
        for folder in &options.skills {
            let found = inventory.add_named_folder(&user.absolute(folder));
            ensure!(found > 0, "--skills {}: there is no SKILL.md at or under that folder", folder.display());
        }
        let absolute =
            |typed: &[PathBuf]| typed.iter().map(|path| user.absolute(path).into()).collect::<Vec<PathBuf>>();
        let (transcripts, export_folders) = (absolute(&options.transcripts), absolute(&options.from));
        if let Some(absent) = transcripts.iter().find(|path| !path.exists()) {
            bail!("--transcripts {}: there is no such file or folder", absent.display());
        }
        let (plan, mut gaps) = if options.uses_history() {
            (Plan::WithHistory, Gaps::default())
        } else if !options.from.is_empty() {
            (Plan::Only(Vec::new()), Gaps::default())
        } else if transcripts.is_empty() {
            (Plan::WithoutHistory, Gaps::unread(history::has_history(&locations), "history"))
        } else {
            (Plan::Only(transcripts), unread_sessions(&locations))
        };
        let gathered = history::gather(&inventory, &plan, thoroughness, assumptions.calendar.now, &ScanBar::new())?;
        let in_source = |source: &Source| {
            let (path, _) = source.unreadable.first()?;
            Some((source.agent, Obstacle::Unreadable(locations.abbreviate(&paths::of(path)))))
        };
        gaps.0.extend(gathered.sources.iter().filter_map(in_source));
        Ok(Self { gathered, assumptions, export_folders, gaps, _demo_home: demo_home })
    }

    pub fn dataset(&self) -> Result<Dataset<'_>> {
        let Gathered { inventory, memory, .. } = &self.gathered;
        let exports =
            (!self.export_folders.is_empty()).then(|| Exports::open(&self.export_folders, inventory)).transpose()?;
        let mut gaps = self.gaps.clone();
        for machine in exports.as_ref().map(Exports::incomplete_machines).transpose()?.unwrap_or_default() {
            console::warning(&format!(
                "the export of {machine} lacks some of its events, so counts are low and nothing is removable or idle. \
                 Let the folder finish syncing, or export again on that machine"
            ));
            gaps.0.push((None, Obstacle::Unreadable(format!("the export of {machine}"))));
        }
        let mut local = Local::new(inventory, self.gathered.transcripts(), memory, self.assumptions.calendar.now);
        local.present = self.gathered.sources.iter().flat_map(Source::present).collect();
        Ok(Dataset::new(Tables::new(local, exports, self.assumptions), gaps))
    }
}
