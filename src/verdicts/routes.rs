//! Follows links outward from what is known to be alive.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::evidence::FileId;
use crate::skills::references::{self, LinkKind};
use crate::{file_kinds, paths};

pub type Link<'a> = references::Link<&'a str>;

/// For each file reached, the link that is written nearest to it on the shortest way there.
type Reached<'a> = HashMap<FileId<'a>, &'a Link<'a>>;

pub struct Starts<'a> {
    /// A client loads these unasked.
    pub instructions: Vec<FileId<'a>>,
    pub used: Vec<FileId<'a>>,
    /// Run, or given to something that ran.
    pub executed: Vec<FileId<'a>>,
    pub manifests: Vec<FileId<'a>>,
    pub readmes: Vec<FileId<'a>>,
    pub tests: Vec<FileId<'a>>,
}

pub struct Routes<'a> {
    /// Something that runs depends on it.
    pub needed: Reached<'a>,
    /// A manifest, an installer or a tool's settings depend on it, or a readme shows it.
    pub supporting: Reached<'a>,
    /// One of the skill's own test scripts depends on it.
    pub tested: Reached<'a>,
    /// The agent could find its way to it.
    pub led: Reached<'a>,
    /// Only a pointer to a folder leads there, and the other files of that folder are named.
    pub passed_over: Reached<'a>,
    starts: HashSet<FileId<'a>>,
}

fn target<'a>(link: &Link<'a>) -> FileId<'a> {
    (link.skill_id, link.file)
}

fn source<'a>(link: &Link<'a>) -> Option<FileId<'a>> {
    Some((link.source_skill_id?, link.source))
}

/// The links that leave each file.
pub struct Outgoing<'a>(HashMap<Option<FileId<'a>>, Vec<&'a Link<'a>>>);

impl<'a> Outgoing<'a> {
    pub fn new(links: &'a [Link<'a>]) -> Self {
        let mut by_source: HashMap<_, Vec<_>> = HashMap::default();
        links.iter().for_each(|link| by_source.entry(source(link)).or_default().push(link));
        Self(by_source)
    }

    /// `None` stands for everything outside the skills.
    fn from(&self, sources: impl IntoIterator<Item = Option<FileId<'a>>>) -> Vec<&'a Link<'a>> {
        sources.into_iter().filter_map(|source| self.0.get(&source)).flatten().copied().collect()
    }

    pub fn leaving(&self, files: &[FileId<'a>]) -> Vec<&'a Link<'a>> {
        self.from(files.iter().copied().map(Some))
    }

    pub fn follow(&self, first: &[&'a Link<'a>], goes_on: impl Fn(&Link<'a>) -> bool) -> Reached<'a> {
        let mut reached = Reached::default();
        let mut queue: VecDeque<(&Link, &Link)> = first.iter().map(|link| (*link, *link)).collect();
        while let Some((link, written)) = queue.pop_front() {
            if reached.contains_key(&target(link)) {
                continue;
            }
            reached.insert(target(link), written);
            for next in self.0.get(&Some(target(link))).into_iter().flatten().filter(|next| goes_on(next)) {
                queue.push_back((next, if next.kind == LinkKind::Includes { written } else { next }));
            }
        }
        reached
    }
}

impl<'a> Routes<'a> {
    pub fn new(links: &'a [Link<'a>], starts: &Starts<'a>) -> Self {
        let outgoing = Outgoing::new(links);
        let of_kind = |links: &[&'a Link<'a>], kind| links.iter().copied().filter(|link| link.kind == kind).collect();
        let is_dependency = |link: &Link| matches!(link.kind, LinkKind::Needs | LinkKind::Same | LinkKind::Includes);
        let entrances = [outgoing.leaving(&starts.instructions), outgoing.from([None])].concat();
        // A command's own script is as likely to have run as a skill's, but leaves no event.
        let is_outside_code = |link: &&Link| {
            link.source_skill_id.is_none() && link.kind == LinkKind::Needs && file_kinds::is_script(link.source)
        };
        let needs: [Vec<&Link>; 4] = [
            of_kind(&outgoing.leaving(&starts.executed), LinkKind::Needs),
            of_kind(&entrances, LinkKind::Loads),
            of_kind(&outgoing.leaving(&starts.used), LinkKind::Same),
            entrances.iter().copied().filter(is_outside_code).collect(),
        ];
        let needed = outgoing.follow(&needs.concat(), is_dependency);

        let mut shown = outgoing.leaving(&starts.readmes);
        // A readme's other links are as often a list of files, but `docs/` goes on where it stops.
        shown.retain(|link| {
            file_kinds::is_picture(link.file) || (link.file.starts_with("docs/") && !link.file.ends_with('*'))
        });
        let mut declared = outgoing.leaving(&starts.manifests);
        // Most manifests list a folder only to publish or check it, but an image is built from one.
        let is_built_from = |link: &Link| {
            link.line.is_none() || ["Dockerfile", "compose"].iter().any(|name| paths::name(link.source).contains(name))
        };
        declared.retain(|link| !link.source.ends_with("ignore") && (!link.file.ends_with('*') || is_built_from(link)));
        let supporting = outgoing.follow(&[declared, shown].concat(), is_dependency);

        let mut used_by_tests = outgoing.leaving(&starts.tests);
        used_by_tests.retain(|link| link.kind == LinkKind::Needs && file_kinds::is_script(link.source));
        let tested = outgoing.follow(&used_by_tests, is_dependency);

        let mut alive: Vec<FileId> = needed.keys().copied().collect();
        alive.sort_unstable();
        let mut first = [entrances, outgoing.leaving(&starts.used), outgoing.leaving(&alive)].concat();
        // A file's own skill gives the most useful pointer.
        first.sort_by_key(|link| link.source_skill_id != Some(link.skill_id));
        let mut passed_over = outgoing.follow(&first, |_| true);
        let starts: HashSet<FileId> = starts.instructions.iter().chain(&starts.used).copied().collect();
        let is_live = |link: &&Link<'a>| {
            source(link).is_none_or(|file| starts.contains(&file) || passed_over.contains_key(&file))
        };
        let weak = weak_inclusions(&links.iter().filter(is_live).collect::<Vec<_>>());
        let led = outgoing.follow(&first, |link| !weak.contains(&(source(link), link.file)));
        passed_over.retain(|file, _| !led.contains_key(file));
        Self { needed, supporting, tested, led, passed_over, starts }
    }

    pub fn is_reached(&self, file: FileId) -> bool {
        self.starts.contains(&file) || self.needed.contains_key(&file) || self.led.contains_key(&file)
    }
}

/// Where prose names a folder and then most of its files one by one, the folder's name does not
/// lead to the rest. Gives each such folder with each such file.
fn weak_inclusions<'a>(links: &[&'a Link<'a>]) -> HashSet<(Option<FileId<'a>>, &'a str)> {
    let (inclusions, written): (Vec<&Link>, Vec<&Link>) =
        links.iter().partition(|link| link.kind == LinkKind::Includes);
    let named: HashSet<FileId> = written.iter().map(|link| target(link)).collect();
    let listed: HashSet<FileId> =
        written.iter().filter(|link| !is_cross_reference(link)).map(|link| target(link)).collect();
    let listed_by_code: HashSet<FileId> =
        written.iter().filter(|link| link.kind != LinkKind::Points).map(|link| target(link)).collect();
    let mut siblings: HashMap<(FileId, &str), Vec<&Link>> = HashMap::default();
    for link in inclusions {
        let group = (link.skill_id, link.source);
        // A folder among the templates is copied whole.
        let is_in_kit = link.file.starts_with("templates/") && paths::parent(link.file) != "templates";
        if !is_in_kit
            && link.source.strip_suffix("/**").is_some_and(|folder| !folder.contains('*'))
            && !listed_by_code.contains(&group)
        {
            siblings.entry((group, paths::parent(link.file))).or_default().push(link);
        }
    }
    let mut weak = HashSet::default();
    for members in siblings.into_values() {
        let unlisted = || members.iter().filter(|link| !listed.contains(&target(link)));
        if 3 * unlisted().count() <= members.len() {
            weak.extend(unlisted().filter(|link| !named.contains(&target(link))).map(|link| (source(link), link.file)));
        }
    }
    weak
}

/// Documents that point to their neighbours make no list of their folder, as an index does.
fn is_cross_reference(link: &Link) -> bool {
    let stem = paths::split_extension(paths::name(link.source)).0;
    link.source_skill_id == Some(link.skill_id)
        && paths::parent(link.source) == paths::parent(link.file)
        && file_kinds::is_prose(link.source)
        && !file_kinds::is_among(stem, "readme index overview")
}
