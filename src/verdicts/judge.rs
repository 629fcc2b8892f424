//! The one function from evidence to verdicts.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::chances;
use super::evidence::{Evidence, FileEvidence, FileId, USE_LEFT_OUT};
use super::reason::{Place, Reason};
use super::routes::{Link, Routes, Starts};
use crate::paths;
use crate::skills::MANIFEST;
use crate::skills::references::LinkKind;
use crate::skills::roles::{self, Role};

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub reason: Reason,
    pub chances: u64,
    /// The last link on the shortest way from the instructions to the file.
    pub pointer: Option<Place>,
    /// What depends on it from outside its skill, such as a hook or another skill's script.
    pub needed_by: Option<Place>,
    /// A session ran or loaded it, or a file that may be it under an earlier name or place.
    pub may_have_been_used: bool,
}

/// A judgement for each of the files, in order.
pub fn judge(evidence: &Evidence, min_sessions: u64) -> Vec<Judgement> {
    let judge = Judge::new(evidence, min_sessions);
    let judge_one = |(file, chances): (&FileEvidence, u64)| {
        let from_outside = judge.routes.needed.get(&file.id).filter(|link| link.source_skill_id != Some(file.id.0));
        Judgement {
            reason: judge.reason(file, chances),
            chances,
            pointer: judge.routes.led.get(&file.id).map(|link| judge.place(link, file)),
            needed_by: from_outside.map(|link| judge.place(link, file)),
            may_have_been_used: judge.past.may_have_been_used(file),
        }
    };
    evidence.files.par_iter().zip(chances::count(evidence)).map(judge_one).collect()
}

/// Use that was recorded for files which are no longer where they were.
struct Past<'a> {
    /// By skill and folded path: macOS and Windows open `Guide.md` when asked for `guide.md`.
    respelled: HashMap<(&'a str, String), &'a FileEvidence<'a>>,
    /// By path, in skills that are gone. A skill gets another id when it is moved or renamed.
    in_gone_skills: HashMap<&'a str, Vec<&'a FileEvidence<'a>>>,
    /// The files that each gone skill is known to have had.
    files_of_gone: HashMap<&'a str, Vec<&'a str>>,
    /// By skill and folded name, for a file that was moved within its skill.
    moved_names: HashSet<(&'a str, String)>,
    on_disk: HashSet<FileId<'a>>,
}

impl<'a> Past<'a> {
    fn new(files: &'a [FileEvidence<'a>]) -> Self {
        let on_disk: HashSet<FileId> = files.iter().filter(|file| file.on_disk.is_some()).map(|file| file.id).collect();
        let present: HashSet<&str> = on_disk.iter().map(|(skill, _)| *skill).collect();
        let (respelled, in_gone_skills, files_of_gone, moved_names) = Default::default();
        let mut past = Self { respelled, in_gone_skills, files_of_gone, moved_names, on_disk };
        for file in
            files.iter().filter(|file| file.on_disk.is_none() && file.was_ever_needed() && file.id.1 != MANIFEST)
        {
            let (skill, path) = file.id;
            if present.contains(skill) {
                past.respelled.extend(file.is_used().then(|| ((skill, paths::fold(path)), file)));
                past.moved_names.insert((skill, paths::fold(paths::name(path))));
            } else {
                past.in_gone_skills.entry(path).or_default().push(file);
                past.files_of_gone.entry(skill).or_default().push(path);
            }
        }
        past
    }

    /// The record of a file's use: its own, or the one from before it was respelled, moved or renamed.
    fn record_of(&self, file: &'a FileEvidence<'a>) -> &'a FileEvidence<'a> {
        if file.is_used() || file.on_disk.is_none() {
            return file;
        }
        let (skill, path) = file.id;
        let is_former_self = |gone: &&&FileEvidence| {
            let files = &self.files_of_gone[gone.id.0];
            let kept = || files.iter().filter(|path| self.on_disk.contains(&(skill, **path))).count();
            gone.is_used() && (gone.skill_name == file.skill_name || 2 * kept() > files.len())
        };
        let respelled = (!self.respelled.is_empty()).then(|| self.respelled.get(&(skill, paths::fold(path)))).flatten();
        respelled.or_else(|| self.in_gone_skills.get(path)?.iter().find(is_former_self)).copied().unwrap_or(file)
    }

    fn may_have_been_used(&self, file: &FileEvidence<'a>) -> bool {
        let (skill, path) = file.id;
        file.was_ever_needed()
            || self.in_gone_skills.contains_key(path)
            || (!self.moved_names.is_empty() && self.moved_names.contains(&(skill, paths::fold(paths::name(path)))))
    }
}

struct Judge<'a> {
    min_sessions: u64,
    past: Past<'a>,
    routes: Routes<'a>,
    /// For each skill, a file that is reached and could not be searched.
    blind_spots: HashMap<&'a str, &'a str>,
    skill_names: HashMap<&'a str, &'a str>,
}

impl<'a> Judge<'a> {
    fn new(evidence: &'a Evidence<'a>, min_sessions: u64) -> Self {
        let (files, past) = (&evidence.files, Past::new(&evidence.files));
        let those = |test: &dyn Fn(&FileEvidence) -> bool| -> Vec<FileId> {
            files
                .iter()
                .filter(|file| file.has_forgotten_use || test(past.record_of(file)))
                .map(|file| file.id)
                .collect()
        };
        let with_role = |wanted: &[Role]| -> Vec<FileId> {
            let has_it = |file: &&FileEvidence| file.on_disk.is_some_and(|on_disk| wanted.contains(&on_disk.role));
            files.iter().filter(has_it).map(|file| file.id).collect()
        };
        // A tool that finds its settings goes on to what they name.
        let settings = files.iter().filter(|file| file.on_disk.is_some() && roles::is_named_like_settings(file.id.1));
        let starts = Starts {
            instructions: [with_role(&[Role::Instructions]), with_role(&[Role::EntryPoint])].concat(),
            used: those(&|file| file.is_used()),
            executed: those(&|file| file.loads.runs + file.loads.inputs > 0),
            manifests: with_role(&[Role::Manifest, Role::Dotfile, Role::Installer])
                .into_iter()
                .chain(settings.map(|file| file.id))
                .collect(),
            readmes: with_role(&[Role::Readme]),
            tests: with_role(&[Role::Test]),
        };
        let routes = Routes::new(&evidence.links, &starts);
        let unread = files.iter().filter(|file| file.on_disk.is_some_and(|on_disk| on_disk.is_unread));
        let blind_spots = unread.map(|file| file.id).filter(|file| routes.is_reached(*file)).collect();
        let skill_names = files.iter().map(|file| (file.id.0, file.skill_name)).collect();
        Self { min_sessions, past, routes, blind_spots, skill_names }
    }

    fn place(&self, link: &Link, file: &FileEvidence) -> Place {
        let other = link.source_skill_id.filter(|id| *id != file.id.0);
        Place {
            skill: other.map(|id| (*self.skill_names.get(id).unwrap_or(&id)).into()),
            source: link.source.into(),
            line: link.line,
            group: (link.file != file.id.1).then(|| link.file.into()),
        }
    }

    fn reason(&self, file: &'a FileEvidence<'a>, chances: u64) -> Reason {
        let (path, record) = (file.id.1, self.past.record_of(file));
        let role = file.on_disk.map_or_else(|| Role::of(path), |on_disk| on_disk.role);
        let needed = self.routes.needed.get(&file.id);
        let supporting = self.routes.supporting.get(&file.id).filter(|_| role.as_generated().is_none());
        match (needed, supporting) {
            _ if path == MANIFEST && file.activations > 0 => Reason::Activated { times: file.activations },
            _ if record.id.0 != file.id.0 => Reason::LoadedFromFormerSkill { name: record.skill_name.into() },
            _ if record.is_used() => Reason::Loaded(record.loads),
            _ if path == MANIFEST => Reason::NeverActivated,
            (Some(link), _) => match link.kind {
                _ if link.source == USE_LEFT_OUT => Reason::UseLeftOutOfExport,
                LinkKind::Loads => Reason::LoadedWithoutACall(self.place(link, file)),
                LinkKind::Same => Reason::SameFileAs(self.place(link, file)),
                _ => Reason::NeededBy(self.place(link, file)),
            },
            _ if role.as_support().is_some() => Reason::HasRole(role),
            (_, Some(link)) => Reason::BelongsWith(self.place(link, file)),
            _ if role.as_generated().is_some() => Reason::HasRole(role),
            _ if file.writes > 0 => Reason::Written,
            _ if file.on_disk.is_none() => Reason::NotOnDisk,
            _ if file.has_forgotten_use => Reason::UsedInForgottenSession,
            _ if file.refused > 0 => Reason::Refused { times: file.refused },
            _ => self.reason_of_unloaded(file, role, chances),
        }
    }

    fn reason_of_unloaded(&self, file: &FileEvidence, role: Role, chances: u64) -> Reason {
        let (skill, path) = file.id;
        if let Some(link) = self.routes.led.get(&file.id) {
            let pointer = self.place(link, file);
            return if chances < self.min_sessions {
                Reason::TooFewChances { pointer, chances, needed: self.min_sessions }
            } else {
                Reason::NeverLoaded { pointer, chances }
            };
        }
        if let Some(link) = self.routes.tested.get(&file.id) {
            return Reason::BelongsWith(self.place(link, file));
        }
        match (self.blind_spots.get(skill), self.routes.passed_over.get(&file.id)) {
            _ if role == Role::EntryPoint => Reason::FoundByAClient,
            _ if roles::is_named_like_settings(path) => Reason::FoundByATool,
            (Some(unread), _) => Reason::BlindSpot((*unread).into()),
            (_, Some(link)) => Reason::OnlyItsFolderIsNamed(self.place(link, file)),
            (None, None) => Reason::NothingLeadsToIt,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::super::evidence::{Activation, Loads, OnDisk, Sighting};
    use super::*;
    use crate::words::Verdict::{self, *};

    const SESSIONS: [&str; 3] = ["one", "two", "three"];

    /// A skill that three sessions activated, at times 1, 2 and 3.
    fn kit<'a>(files: &[&'a str], links: &[(&'a str, LinkKind, &'a str)]) -> Evidence<'a> {
        let paths = || [MANIFEST].into_iter().chain(files.iter().copied());
        let file = |path| FileEvidence {
            id: ("kit", path),
            skill_name: "kit",
            on_disk: Some(OnDisk { role: Role::of(path), is_unread: false }),
            activations: 3,
            ..FileEvidence::default()
        };
        let link = |&(source, kind, file)| Link {
            skill_id: "kit",
            file,
            source_skill_id: Some("kit"),
            source,
            line: Some(1),
            kind,
        };
        let activation = |(session, time)| Activation { skill_id: "kit", machine: "m", version: "", session, time };
        Evidence {
            files: paths().map(file).collect(),
            links: links.iter().map(link).collect(),
            activations: SESSIONS.into_iter().zip(1..).map(activation).collect(),
            sightings: paths()
                .map(|path| Sighting { file: ("kit", path), machine: "m", version: "", since: 0 })
                .collect(),
        }
    }

    fn verdicts(evidence: &Evidence) -> Vec<Verdict> {
        judge(evidence, 3)[1..].iter().map(|judgement| judgement.reason.verdict()).collect()
    }

    #[test]
    fn what_a_script_needs_is_alive_once_the_script_has_run() {
        let links = [(MANIFEST, LinkKind::Points, "go.py"), ("go.py", LinkKind::Needs, "lib.py")];
        let mut evidence = kit(&["go.py", "lib.py", "old.py", "LICENSE"], &links);
        assert_eq!(verdicts(&evidence), [Ignored, Ignored, Orphan, Support]);
        evidence.files[1].loads.runs = 1;
        assert_eq!(verdicts(&evidence), [Used, Indirect, Orphan, Support]);
    }

    #[test]
    fn chances_start_when_the_file_appeared() {
        let mut evidence = kit(&["a.md"], &[(MANIFEST, LinkKind::Points, "a.md")]);
        evidence.sightings[1].since = 2;
        assert_matches!(judge(&evidence, 3)[1].reason, Reason::TooFewChances { chances: 2, needed: 3, .. });
    }

    #[test]
    fn a_folder_s_name_passes_over_the_one_file_that_is_not_named() {
        let files = ["r/a.md", "r/b.md", "r/c.md"];
        let mut links = vec![(MANIFEST, LinkKind::Points, "r/**"), (MANIFEST, LinkKind::Points, "r/a.md")];
        links.extend(files.map(|file| ("r/**", LinkKind::Includes, file)));
        assert_eq!(verdicts(&kit(&files, &links)), [Ignored; 3]);
        links.push((MANIFEST, LinkKind::Points, "r/b.md"));
        assert_matches!(judge(&kit(&files, &links), 3)[3].reason, Reason::OnlyItsFolderIsNamed(_));
        links.push(("r/a.md", LinkKind::Needs, "r/**"));
        assert_eq!(verdicts(&kit(&files, &links)), [Ignored; 3]);
    }

    #[test]
    fn use_under_an_earlier_name_still_counts() {
        let mut evidence = kit(&["go.py", "lib.py", "old.py"], &[("go.py", LinkKind::Needs, "lib.py")]);
        let loads = Loads { runs: 1, ..Loads::default() };
        evidence.files.push(FileEvidence {
            id: ("tools", "go.py"),
            skill_name: "tools",
            loads,
            ..FileEvidence::default()
        });
        assert_eq!(verdicts(&evidence), [Unproven, Indirect, Orphan, Used]);
    }

    #[test]
    fn a_run_while_authoring_leaves_an_orphan_that_was_used() {
        let mut evidence = kit(&["go.py"], &[]);
        evidence.files[1].other_runs = 1;
        let judgement = &judge(&evidence, 3)[1];
        assert_eq!((&judgement.reason, judgement.may_have_been_used), (&Reason::NothingLeadsToIt, true));
    }

    #[test]
    fn an_unread_file_may_lead_anywhere_in_its_skill() {
        let mut evidence = kit(&["index.json", "a.md"], &[(MANIFEST, LinkKind::Points, "index.json")]);
        evidence.files[1].on_disk = Some(OnDisk { role: Role::Resource, is_unread: true });
        assert_eq!(judge(&evidence, 3)[2].reason, Reason::BlindSpot("index.json".into()));
    }
}
