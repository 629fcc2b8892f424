//! Takes typed evidence out of the tables, and keeps the verdict on each file.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::filter::Filter;
use super::local::Local;
use super::queries;
use super::rows::Answer;
use super::schema::Table;
use super::tables::Tables;
use crate::history::{Memory, Sighting};
use crate::skills::references::Link;
use crate::verdicts::{self, Activation, Evidence, FileEvidence, FileId, Judgement, Loads, OnDisk};
use crate::words::Verdict;

/// By skill id, and then by file.
pub struct Judgements(HashMap<String, HashMap<String, Judgement>>);

impl Judgements {
    pub(super) fn of(tables: &Tables) -> Result<Self> {
        let everything = Filter::default();
        let (counts, activated) =
            (tables.answer(queries::FILES, &everything)?, tables.answer(queries::CHANCES, &everything)?);
        let on_disk = tables.columns(Table::Files, &["skill_id", "file", "role", "unread"])?;
        let linked =
            tables.columns(Table::Links, &["skill_id", "file", "source_skill_id", "source", "line", "kind"])?;
        let sighted = tables.columns(Table::Sightings, &["skill_id", "file", "machine", "version", "since"])?;
        let evidence = Evidence {
            files: files(&counts, &on_disk, tables.local.memory)?,
            links: links(&linked)?,
            activations: activations(&activated)?,
            sightings: sightings(&sighted)?,
        };
        let mut by_skill: HashMap<String, HashMap<String, Judgement>> = HashMap::default();
        for (file, judgement) in evidence.files.iter().zip(verdicts::judge(&evidence, tables.assumptions.min_sessions))
        {
            by_skill.entry(file.id.0.into()).or_default().insert(file.id.1.into(), judgement);
        }
        Ok(Self(by_skill))
    }

    pub fn get(&self, skill_id: &str, file: &str) -> Option<&Judgement> {
        self.0.get(skill_id)?.get(file)
    }

    pub fn in_skill(&self, skill_id: &str) -> impl Iterator<Item = (&str, &Judgement)> {
        self.0.get(skill_id).into_iter().flatten().map(|(file, judgement)| (file.as_str(), judgement))
    }

    pub fn verdict(&self, skill_id: &str, file: &str) -> Option<Verdict> {
        Some(self.get(skill_id, file)?.reason.verdict())
    }

    /// What history should remember of each file on disk, by skill, file and version.
    pub(super) fn sightings<'a>(&self, local: &'a Local) -> impl Iterator<Item = ([&'a str; 3], Sighting)> {
        local.catalog().sightings.iter().filter_map(|facts| {
            let (seen, verdict) = (facts.seen?, self.verdict(&facts.skill_id, &facts.file));
            let is_orphan = verdict == Some(Verdict::Orphan);
            let sighting = Sighting { is_orphan, led_since: seen.led_since.filter(|_| !is_orphan), ..seen };
            (verdict != Some(Verdict::Generated)).then_some(([&*facts.skill_id, &facts.file, &facts.version], sighting))
        })
    }
}

fn file_ids(answer: &Answer) -> Result<Vec<FileId<'_>>> {
    Ok(answer.texts("skill_id")?.into_iter().zip(answer.texts("file")?).collect())
}

fn files<'a>(counts: &'a Answer, listed: &'a Answer, memory: &Memory) -> Result<Vec<FileEvidence<'a>>> {
    let mut on_disk: HashMap<FileId, OnDisk> = HashMap::default();
    for ((id, role), is_unread) in file_ids(listed)?.into_iter().zip(listed.texts("role")?).zip(listed.flags("unread")?)
    {
        on_disk.insert(id, OnDisk { role: role.parse()?, is_unread });
    }
    let present: HashSet<&str> = on_disk.keys().map(|(skill, _)| *skill).collect();
    let forgotten = memory.forgotten_use(present);
    let (names, activations) = (counts.texts("skill")?, counts.counts("activations")?);
    let (reads, runs) = (counts.counts("reads")?, counts.counts("runs")?);
    let (inputs, searches) = (counts.counts("inputs")?, counts.counts("searches")?);
    let (refused, writes, other_runs) =
        (counts.counts("refused")?, counts.counts("writes")?, counts.counts("other_runs")?);
    let file = |(row, id): (usize, FileId<'a>)| FileEvidence {
        id,
        skill_name: names[row],
        on_disk: on_disk.get(&id).copied(),
        activations: activations[row],
        loads: Loads { reads: reads[row], runs: runs[row], inputs: inputs[row], searches: searches[row] },
        refused: refused[row],
        writes: writes[row],
        other_runs: other_runs[row],
        has_forgotten_use: forgotten.covers(id.0, id.1),
    };
    Ok(file_ids(counts)?.into_iter().enumerate().map(file).collect())
}

fn links(answer: &Answer) -> Result<Vec<Link<&str>>> {
    let (source_skills, sources) = (answer.optional_texts("source_skill_id")?, answer.texts("source")?);
    let (lines, kinds) = (answer.optional_counts("line")?, answer.texts("kind")?);
    let targets = file_ids(answer)?;
    let link = |row: usize| {
        let ((skill_id, file), line) = (targets[row], lines[row].map(|line| line as u32));
        Ok(Link {
            skill_id,
            file,
            source_skill_id: source_skills[row],
            source: sources[row],
            line,
            kind: kinds[row].parse()?,
        })
    };
    (0..answer.row_count()).map(link).collect()
}

fn activations(answer: &Answer) -> Result<Vec<Activation<'_>>> {
    let (skills, machines, versions) = (answer.texts("skill_id")?, answer.texts("machine")?, answer.texts("version")?);
    let (sessions, times) = (answer.texts("session")?, answer.times("last_activated")?);
    let activation = |row: usize| Activation {
        skill_id: skills[row],
        machine: machines[row],
        version: versions[row],
        session: sessions[row],
        time: times[row],
    };
    Ok((0..answer.row_count()).map(activation).collect())
}

fn sightings(answer: &Answer) -> Result<Vec<verdicts::Sighting<'_>>> {
    let (files, machines) = (file_ids(answer)?, answer.texts("machine")?);
    let (versions, times) = (answer.texts("version")?, answer.times("since")?);
    let sighting = |row: usize| verdicts::Sighting {
        file: files[row],
        machine: machines[row],
        version: versions[row],
        since: times[row],
    };
    Ok((0..answer.row_count()).map(sighting).collect())
}
