//! Adds the skills that only transcripts name: deleted ones, another machine's, and those loaded from odd places.

use std::path::Path;

use super::identity::{self, Identity};
use super::inventory::{Installed, Inventory};
use super::{MANIFEST, repository};
use crate::paths;
use crate::words::Scope;

impl Inventory {
    /// Adds a folder that an agent said is a skill's. `real` is where it led at the time, and
    /// `asked` the name it was called by.
    pub fn add_announced(&mut self, folder: &str, real: Option<&str>, asked: Option<&str>) {
        let known_real = real.and_then(|real| self.at(real));
        let skill = self.at(folder).or(known_real).unwrap_or_else(|| {
            let shape = [real, Some(folder)].into_iter().flatten().find_map(|spelling| {
                identity::shape_of(spelling, &self.layout).filter(|shape| shape.folder == spelling)
            });
            let (mut identity, version) = match shape {
                Some(shape) => (shape.identity, shape.version),
                None => (
                    self.identify_unshaped(folder, asked),
                    identity::cache_parts(folder).map_or("", |[_, _, version]| version),
                ),
            };
            if let Some(asked) = asked.filter(|asked| identity.scope == Scope::Plugin && asked.contains(':')) {
                identity.name = format!("{}:{}", &asked[..asked.find(':').unwrap_or(0)], paths::name(folder));
            }
            self.add_seen(folder, version, identity)
        });
        for spelling in [Some(folder), real].into_iter().flatten() {
            self.add_spelling(spelling, skill, "");
        }
    }

    /// Adds the skill that holds `path`, if the path has the shape of an install.
    pub fn add_holder_of(&mut self, path: &str) {
        let Some(shape) = identity::shape_of(path, &self.layout).filter(|shape| shape.folder != path) else {
            return;
        };
        let known_length = self.locate(path).map_or(0, |known| path.len() - known.file.len());
        if known_length > shape.folder.len() || !self.tried_folders.insert(shape.folder.into()) {
            return;
        }
        let is_plain_folder = Path::new(shape.folder).is_dir() && !Path::new(shape.folder).join(MANIFEST).exists();
        if !is_plain_folder || self.get(&shape.identity.id).is_some() {
            self.add_seen(shape.folder, shape.version, shape.identity);
        }
    }

    /// Adds a folder named in a transcript. It counts as installed if it is still there, unless it
    /// is a leftover in a cache.
    fn add_seen(&mut self, folder: &str, version: &str, identity: Identity) -> usize {
        let is_cached = !version.is_empty() || identity.scope == Scope::Bundled;
        let folders = [repository::in_main_checkout(folder), folder.into()];
        let present =
            folders.iter().find(|folder| Path::new(folder).is_absolute() && Path::new(folder).join(MANIFEST).is_file());
        let skill = match present.filter(|_| !is_cached) {
            Some(present) => self.add(identity, Installed::folder(present, None), version),
            None => self.register(identity),
        };
        self.add_spelling(folder, skill, version);
        skill
    }
}
