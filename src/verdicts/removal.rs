//! Removal needs proof. An orphan is only the absence of a known way to a file, so it is offered
//! for removal only once it has passed six tests.

use std::fmt;

use foldhash::HashSet;

use super::evidence::FileId;
use super::reason::{Place, Reason};
use super::routes::{Link, Outgoing};
use crate::calendar::{DAY, Timestamp};
use crate::file_kinds::{self, has_ending, is_among};
use crate::paths;
use crate::words::words;

pub const LEAST_AGE_DAYS: i64 = 14;

words!(Test { Place = "place", Kind = "kind", Name = "name", Use = "use", Age = "age", Evidence = "evidence" });

/// Why an orphan is not removable.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    IsALink,
    InNestedPart(String),
    LinkedFrom(String),
    OwnedBy(String),
    FoundByConvention,
    BesideBuildManifest(String),
    NamedIn(String),
    HintedIn(String),
    /// A test, or code or settings elsewhere in its checkout, use it, so it is no orphan after all.
    PathIn(String),
    RunIn(String),
    FolderNamedIn(Place),
    KindNamedIn(String),
    /// Another orphan has its name, and has to stay.
    NamedInKeptOrphan(String),
    WasUsed,
    ChangedLately,
    Unreadable(String),
    /// This source of sessions was left out.
    SessionsNotRead(&'static str),
    NotOnThisDisk,
}

/// What is known of an orphan before anything is searched.
#[derive(Clone, Default)]
pub struct Orphan<'a> {
    pub file: &'a str,
    /// It is a symbolic link, lies behind one, or has other hard links.
    pub is_a_link: bool,
    pub nested_part: Option<&'a str>,
    pub owner: Option<&'a str>,
    /// The nearest build manifest above it in its skill.
    pub build_manifest: Option<&'a str>,
    pub folder_pointer: Option<&'a Place>,
    pub may_have_been_used: bool,
    pub modified: Timestamp,
}

/// The first test that an orphan fails, of those that need no search.
pub fn obstacle(orphan: &Orphan, now: Timestamp) -> Option<Obstacle> {
    let is_source = !file_kinds::is_prose(orphan.file)
        && !file_kinds::is_binary(orphan.file)
        && file_kinds::up_to_backup_mark(orphan.file).is_none();
    let obstacles = [
        orphan.is_a_link.then_some(Obstacle::IsALink),
        orphan.nested_part.map(|folder| Obstacle::InNestedPart(folder.into())),
        orphan.owner.map(|owner| Obstacle::OwnedBy(owner.into())),
        (!is_reached_only_by_name(orphan.file)).then_some(Obstacle::FoundByConvention),
        orphan.build_manifest.filter(|_| is_source).map(|manifest| Obstacle::BesideBuildManifest(manifest.into())),
        orphan.folder_pointer.cloned().map(Obstacle::FolderNamedIn),
        orphan.may_have_been_used.then_some(Obstacle::WasUsed),
        (orphan.modified > now - LEAST_AGE_DAYS * DAY).then_some(Obstacle::ChangedLately),
    ];
    obstacles.into_iter().flatten().next()
}

/// A document, a stand-alone script, a picture or a sample. Any other kind may be found by convention.
fn is_reached_only_by_name(file: &str) -> bool {
    let (name, folders) = (paths::name(file), || paths::parent(file).split('/'));
    if let Some(backup) = file_kinds::up_to_backup_mark(name) {
        // A backup of anything else may be the only copy of some data.
        let original = paths::split_extension(backup).0;
        return file_kinds::is_prose(original) || file_kinds::is_script(original);
    }
    let stem = name.split('.').next().unwrap_or_default();
    let has_word = |list: &str| name.split(['-', '_', '.']).any(|word| is_among(word, list));
    let is_looked_for = stem.starts_with('_')
        || is_among(stem, "icon logo favicon thumbnail preview cover banner robots llms")
        || (is_among(stem, "index main default") && !file_kinds::is_prose(name))
        || (file_kinds::is_structured(name) && has_word("config settings"))
        || folders().any(|folder| is_among(folder, "hooks bin fonts"));
    let is_document =
        file_kinds::is_prose(name) || has_ending(name, "pdf doc docx ppt pptx xls xlsx html htm ipynb mmd puml drawio");
    let is_script = file_kinds::is_script(name) && !has_ending(name, "go rs java swift");
    let is_sample = has_ending(name, "csv tsv")
        || has_word("example sample")
        || (is_in_resource_folder(file) && !file.starts_with("scripts/") && !file_kinds::is_binary(name));
    !is_looked_for && (is_document || is_script || file_kinds::is_picture(name) || is_sample)
}

/// Whether a file is in one of the folders where skills keep what their instructions name.
pub fn is_in_resource_folder(file: &str) -> bool {
    let folders = "references reference resources assets templates examples samples data scripts";
    file.split_once('/').is_some_and(|(top, _)| is_among(top, folders))
}

/// An orphan that has to stay may need others. `links` are the graph's, and one from each orphan to
/// each whose name it has. Gives each file that is reached, with the file that leads to it.
pub fn needed_by_kept<'a>(kept: &[FileId<'a>], links: &'a [Link<'a>]) -> Vec<(FileId<'a>, &'a str)> {
    let (outgoing, already): (_, HashSet<&FileId>) = (Outgoing::new(links), kept.iter().collect());
    let reached = outgoing.follow(&outgoing.leaving(kept), |_| true);
    reached.into_iter().filter(|(file, _)| !already.contains(file)).map(|(file, link)| (file, link.source)).collect()
}

impl Obstacle {
    /// The verdict that takes the place of `orphan`, if this is a way to the file that the graph does not follow.
    pub fn overruling(&self) -> Option<Reason> {
        let place = |source: &String| Place { skill: None, source: source.clone(), line: None, group: None };
        match self {
            Self::PathIn(source) | Self::RunIn(source) => Some(Reason::BelongsWith(place(source))),
            _ => None,
        }
    }

    pub fn test(&self) -> Test {
        use Obstacle::*;
        match self {
            IsALink | InNestedPart(_) | LinkedFrom(_) | OwnedBy(_) => Test::Place,
            FoundByConvention | BesideBuildManifest(_) => Test::Kind,
            NamedIn(_) | HintedIn(_) | PathIn(_) | RunIn(_) | FolderNamedIn(_) | KindNamedIn(_)
            | NamedInKeptOrphan(_) => Test::Name,
            WasUsed => Test::Use,
            ChangedLately => Test::Age,
            Unreadable(_) | SessionsNotRead(_) | NotOnThisDisk => Test::Evidence,
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Obstacle::*;
        write!(out, "it fails the {} test for removal: ", self.test())?;
        match self {
            IsALink => write!(out, "it is a link, or lies behind one"),
            InNestedPart(folder) if folder.is_empty() => {
                write!(out, "it is part of a plugin or a collection of skills")
            }
            InNestedPart(folder) => write!(out, "it is part of the nested skill, plugin or checkout {folder}"),
            LinkedFrom(link) => write!(out, "the link {link} leads to it"),
            OwnedBy(owner) => write!(out, "it belongs to {owner}"),
            FoundByConvention => write!(out, "a tool may find such a file without naming it"),
            BesideBuildManifest(manifest) => write!(out, "it may be built along with {manifest}"),
            NamedIn(file) => write!(out, "{file} has its name"),
            HintedIn(file) => write!(out, "{file} has its folder's name, or a telling part of its own"),
            PathIn(file) => write!(out, "{file} uses it"),
            RunIn(readme) => write!(out, "{readme} has it in a command"),
            FolderNamedIn(_) => write!(out, "the agent may look in that folder"),
            KindNamedIn(file) => write!(out, "{file} sends the agent to such files"),
            NamedInKeptOrphan(file) => write!(out, "{file} has its name, and is not removable either"),
            WasUsed => write!(out, "a session ran or loaded it, here or under an earlier name"),
            ChangedLately => write!(out, "it changed in the last {LEAST_AGE_DAYS} days"),
            Unreadable(what) => write!(out, "{what} could not be read in full"),
            SessionsNotRead(source) => write!(out, "{source} was not read"),
            NotOnThisDisk => write!(out, "it is not on this disk; add --skills"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skills::references::LinkKind;

    const NOW: Timestamp = 100 * DAY;

    fn failed(orphan: Orphan) -> Option<Test> {
        obstacle(&orphan, NOW).map(|obstacle| obstacle.test())
    }

    #[test]
    fn each_fact_fails_its_own_test() {
        let plain = || Orphan { file: "s/old-draft.py", ..Orphan::default() };
        assert_eq!(failed(plain()), None);
        assert_eq!(failed(Orphan { is_a_link: true, ..plain() }), Some(Test::Place));
        assert_eq!(failed(Orphan { nested_part: Some("s"), ..plain() }), Some(Test::Place));
        assert_eq!(failed(Orphan { owner: Some("a plugin"), ..plain() }), Some(Test::Place));
        assert_eq!(failed(Orphan { build_manifest: Some("package.json"), ..plain() }), Some(Test::Kind));
        assert_eq!(failed(Orphan { may_have_been_used: true, ..plain() }), Some(Test::Use));
        assert_eq!(failed(Orphan { modified: NOW - 14 * DAY + 1, ..plain() }), Some(Test::Age));
        assert_eq!(failed(Orphan { modified: NOW - 14 * DAY, ..plain() }), None);
    }

    #[test]
    fn only_kinds_that_are_reached_by_name_can_go() {
        for file in
            ["notes.md", "s/go.sh", "a/photo.png", "examples/order.json", "plan.md.bak", "main.py.backup.20260322"]
        {
            assert!(is_reached_only_by_name(file), "{file}");
        }
        for file in [
            "a/rules.yaml",
            "assets/app-settings.json",
            "tool.c",
            "s/util.go",
            "web/index.html",
            "s/__main__.py",
            "hooks/stop.sh",
            "font.ttf",
            "accounts.db.bak",
        ] {
            assert!(!is_reached_only_by_name(file), "{file}");
        }
    }

    #[test]
    fn an_orphan_that_stays_keeps_what_it_needs() {
        let link = |source, file| Link {
            skill_id: "kit",
            file,
            source_skill_id: Some("kit"),
            source,
            line: None,
            kind: LinkKind::Needs,
        };
        let links = [link("a.py", "b.py"), link("b.py", "c.py"), link("d.py", "e.py")];
        let mut needed = needed_by_kept(&[("kit", "a.py")], &links);
        needed.sort_unstable();
        assert_eq!(needed, [(("kit", "b.py"), "a.py"), (("kit", "c.py"), "b.py")]);
    }
}
