//! What rules get to look at.

use super::{Finding, Profile, Severity};
use crate::analysis::cost::ListingCost;
use crate::analysis::files::FileRow;
use crate::disk;
use crate::skills::frontmatter::{Document, Syntax};
use crate::skills::references::Link;
use crate::skills::{Identity, Installed, Inventory, MANIFEST};

pub struct Whole<'a> {
    pub inventory: &'a Inventory,
    pub listing: ListingCost,
    pub is_inventory: bool,
}

pub struct Subject<'a> {
    pub identity: &'a Identity,
    label: &'a str,
    pub installed: &'a Installed,
    pub document: &'a Document,
    /// Sorted by file.
    pub files: &'a [FileRow],
    /// From this skill's files to its others.
    pub links: &'a [&'a Link],
    pub broken_links: &'a [String],
    /// Each text file that somebody wrote, with its content. Key files are never among them.
    pub texts: Vec<(&'a FileRow, String)>,
    pub inventory: &'a Inventory,
    pub profile: Profile,
}

impl<'a> Subject<'a> {
    pub fn new(
        identity: &'a Identity,
        label: &'a str,
        installed: &'a Installed,
        (files, links, broken_links): (&'a [FileRow], &'a [&'a Link], &'a [String]),
        inventory: &'a Inventory,
        profile: Profile,
    ) -> Self {
        let readable = files.iter().filter(|row| row.tokens.is_some() && row.is_authored());
        let texts = readable
            .filter_map(|row| Some((row, disk::read_text(format!("{}/{}", installed.root(), row.file)).ok()?)))
            .collect();
        Self {
            identity,
            label,
            installed,
            document: installed.document(),
            files,
            links,
            broken_links,
            texts,
            inventory,
            profile,
        }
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
    }

    /// For what the specification forbids and Claude Code accepts.
    pub fn portability(&self) -> Severity {
        if self.profile == Profile::Spec { Severity::Error } else { Severity::Note }
    }

    pub fn line(&self, file: &str, line: usize) -> Option<&str> {
        let at = self.texts.binary_search_by(|(row, _)| row.file.as_str().cmp(file)).ok()?;
        self.texts[at].1.lines().nth(line.checked_sub(1)?)
    }

    pub fn at(&self, file: &str, line: Option<usize>, finding: Finding) -> Finding {
        let snippet = line
            .and_then(|line| self.line(file, line))
            .map(|text| super::rules::without_secrets(text).chars().take(200).collect());
        let path = format!("{}/{file}", self.installed.root());
        Finding {
            skill: self.label.into(),
            skill_id: self.identity.id.clone(),
            file: file.into(),
            line,
            path,
            snippet,
            ..finding
        }
    }

    pub fn at_key(&self, key: &str, finding: Finding) -> Finding {
        self.at(MANIFEST, Some(self.document.line_of(key)), finding)
    }
}
