//! What rules get to look at.

use std::borrow::Cow;
use std::cell::OnceCell;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{Finding, Profile, Severity};
use crate::analysis::Dataset;
use crate::analysis::files::FileRow;
use crate::analysis::listing::ListingCost;
use crate::analysis::usage::Labels;
use crate::frontmatter::{Document, Syntax};
use crate::paths;
use crate::skills::listing::{Entry, Listings};
use crate::skills::references::Link;
use crate::skills::resources::FileList;
use crate::skills::{Identity, Installed, Inventory, MANIFEST};

const SNIPPET_COLUMNS: usize = 120;

pub struct Whole<'a> {
    pub inventory: &'a Inventory,
    pub listing: ListingCost,
    pub is_inventory: bool,
}

pub struct Subject<'a> {
    pub identity: &'a Identity,
    pub installed: &'a Installed,
    pub document: &'a Document,
    /// Sorted by file.
    pub files: &'a [FileRow],
    /// From this skill's files to its others.
    pub links: &'a [&'a Link],
    pub broken_links: &'a [String],
    /// Each text file that somebody wrote, with its content. Key files are never among them.
    pub texts: Vec<(&'a FileRow, Cow<'a, str>)>,
    /// For each of the texts.
    line_starts: Vec<OnceCell<Vec<usize>>>,
    pub inventory: &'a Inventory,
    pub profile: Profile,
    shared: &'a Shared<'a>,
}

/// What all the skills being checked have in common.
pub struct Shared<'a> {
    inventory: &'a Inventory,
    on_disk: HashMap<&'a str, &'a FileList>,
    pub labels: Labels,
    listings: &'a Listings,
    profile: Profile,
    /// For each skill, the links from its files to its others.
    links: HashMap<&'a str, Vec<&'a Link>>,
    /// The skills that have a file which something else leads to.
    reached: HashSet<&'a str>,
    /// Each file of each skill, with the folder that holds that skill.
    siblings_files: HashSet<(&'a str, &'a str)>,
    /// Of every skill's folder.
    folder_names: HashSet<&'a str>,
}

impl<'a> Shared<'a> {
    pub fn new(dataset: &'a Dataset, profile: Profile) -> Result<Self> {
        let (inventory, catalog) = (dataset.inventory(), dataset.tables.local.catalog());
        let mut links: HashMap<&str, Vec<&Link>> = HashMap::default();
        for link in catalog.graph.links.iter().filter(|link| link.source_skill_id.as_ref() == Some(&link.skill_id)) {
            links.entry(&link.skill_id).or_default().push(link);
        }
        let reached = catalog
            .graph
            .links
            .iter()
            .filter(|link| link.source_skill_id.as_ref() != Some(&link.skill_id))
            .map(|link| &*link.skill_id)
            .collect();
        let holders: HashMap<&str, &str> = inventory
            .installed()
            .map(|(identity, installed)| (&*identity.id, paths::parent(installed.root())))
            .collect();
        let siblings_files = catalog.files.iter().map(|facts| (holders[&*facts.skill_id], &*facts.file)).collect();
        let on_disk = catalog.graph.skills.iter().map(|skill| (&*skill.identity.id, &skill.files)).collect();
        Ok(Self {
            inventory,
            on_disk,
            labels: dataset.labels()?,
            listings: dataset.tables.local.listings(),
            profile,
            links,
            reached,
            siblings_files,
            folder_names: inventory.installed().map(|(_, installed)| paths::name(installed.root())).collect(),
        })
    }
}

impl<'a> Subject<'a> {
    pub fn new(identity: &'a Identity, installed: &'a Installed, files: &'a [FileRow], shared: &'a Shared) -> Self {
        let on_disk = shared.on_disk.get(&*identity.id);
        let readable = files.iter().filter(|row| row.tokens.is_some() && row.is_authored());
        Self {
            identity,
            installed,
            document: installed.document(),
            files,
            links: shared.links.get(&*identity.id).map_or(&[], Vec::as_slice),
            broken_links: on_disk.map_or(&[], |list| &list.broken_links),
            texts: readable.filter_map(|row| Some((row, on_disk?.get(&row.file)?.text(installed).ok()?))).collect(),
            line_starts: vec![OnceCell::new(); files.len()],
            inventory: shared.inventory,
            profile: shared.profile,
            shared,
        }
    }

    /// Whether a skill in the same folder as this one has the file.
    pub fn is_a_siblings(&self, file: &str) -> bool {
        self.shared.siblings_files.contains(&(paths::parent(self.installed.root()), file))
    }

    /// Whether any known skill has a folder of this name, or this skill has one within it.
    pub fn knows_skill(&self, name: &str) -> bool {
        let nested = format!("{name}/{MANIFEST}");
        self.shared.folder_names.contains(name) || self.files.iter().any(|row| paths::ends_with(&row.file, &nested))
    }

    pub fn is_reached_from_outside(&self) -> bool {
        self.shared.reached.contains(&*self.identity.id)
    }

    /// How each agent that has the skill lists it.
    pub fn entries(&self) -> &[Entry] {
        self.shared.listings.entries(&self.identity.id)
    }

    pub fn opts_out_of(&self, rule: &str) -> bool {
        let listed = self
            .document
            .fields
            .get("metadata")
            .map(|metadata| metadata["skillstats-ignore"].to_string())
            .unwrap_or_default();
        listed.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').any(|listed| listed == rule)
    }

    /// Unless it does, the fault in the frontmatter is the one finding about it.
    pub fn has_fields(&self) -> bool {
        matches!(self.document.syntax, Syntax::Valid | Syntax::Repaired(_))
            && self.document.line_with_no_break_space().is_none()
    }

    /// For what the specification forbids and Claude Code accepts.
    pub fn portability(&self) -> Severity {
        if self.profile == Profile::Spec { Severity::Error } else { Severity::Note }
    }

    pub fn text(&self, file: &str) -> Option<&str> {
        self.texts.iter().find(|(row, _)| row.file == file).map(|(_, text)| &**text)
    }

    pub fn line(&self, file: &str, line: usize) -> Option<&str> {
        let at = self.texts.binary_search_by(|(row, _)| row.file.as_str().cmp(file)).ok()?;
        let text = &self.texts[at].1;
        let starts = self.line_starts[at].get_or_init(|| {
            [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1)).collect()
        });
        text[*starts.get(line.checked_sub(1)?)?..].lines().next()
    }

    /// Places a finding. Its snippet is only the words at fault, as the rest of a line may hold a password.
    pub fn at_words(&self, file: &str, line: usize, words: &str, finding: Finding) -> Finding {
        let words = super::rules::without_secrets(words);
        let snippet = Some(crate::render::escape::fit(&words, SNIPPET_COLUMNS).into());
        Finding { snippet, ..self.at(file, Some(line), finding) }
    }

    pub fn at(&self, file: &str, line: Option<usize>, finding: Finding) -> Finding {
        let path = format!("{}/{file}", self.installed.root());
        Finding {
            skill: self.shared.labels.of(&self.identity.id, &self.identity.name).into(),
            skill_id: self.identity.id.to_string(),
            file: file.into(),
            line,
            path,
            ..finding
        }
    }

    pub fn at_key(&self, key: &str, finding: Finding) -> Finding {
        self.at_frontmatter(self.document.line_of(key), finding)
    }

    pub fn at_frontmatter(&self, line: usize, finding: Finding) -> Finding {
        self.at_words(MANIFEST, line, self.line(MANIFEST, line).unwrap_or_default(), finding)
    }
}
