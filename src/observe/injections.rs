//! Recognises a skill's instructions in a text that a hook put in the context.

use std::sync::OnceLock;

use crate::frontmatter::Document;
use crate::memo::Memo;
use crate::skills::Inventory;

/// A shorter line could be anybody's.
const LEAST_LINE_BYTES: usize = 30;
const LINES_COMPARED: usize = 8;

pub struct Injections {
    manifests: Vec<String>,
    /// For each manifest, its longest lines and the length of its body. Few homes ever need them.
    samples: OnceLock<Vec<(Vec<String>, usize)>>,
    known: Memo<Vec<(String, u32)>>,
}

impl Injections {
    pub fn new(inventory: &Inventory) -> Self {
        let skills = inventory.installed().filter(|(_, installed)| !installed.is_command);
        Self {
            manifests: skills.map(|(_, installed)| installed.manifest.clone()).collect(),
            samples: OnceLock::new(),
            known: Memo::default(),
        }
    }

    /// Each `SKILL.md` whose body is in `text`, with the characters that it takes there.
    pub fn skills_in(&self, text: &str) -> Vec<(String, u32)> {
        let sample = |manifest: &String| {
            let document = Document::read(manifest);
            let mut lines: Vec<&str> =
                document.body().lines().map(str::trim).filter(|line| line.len() >= LEAST_LINE_BYTES).collect();
            lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
            (lines.into_iter().take(LINES_COMPARED).map(Into::into).collect(), document.body().chars().count())
        };
        self.known.get(&xxhash_rust::xxh3::xxh3_64(text.as_bytes()).to_string(), || {
            let samples =
                self.manifests.iter().zip(self.samples.get_or_init(|| self.manifests.iter().map(sample).collect()));
            // The skill may have been edited a little since.
            let is_there = |lines: &[String]| {
                lines.iter().filter(|line| text.contains(line.as_str())).count() * 3 > lines.len() * 2
            };
            let mut found: Vec<_> =
                samples.filter(|(_, (lines, chars))| *chars <= text.len() * 2 && is_there(lines)).collect();
            // Of copies with one text, only one was put there.
            found.dedup_by_key(|(_, sample)| *sample);
            found
                .into_iter()
                .map(|(manifest, (_, chars))| (manifest.clone(), text.chars().count().min(*chars) as u32))
                .collect()
        })
    }
}
