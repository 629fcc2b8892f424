//! A skill's files, and which of them are opened to be searched.

use std::borrow::Cow;

use crate::skills::resources::{FileList, Resource};
use crate::skills::roles::Role;
use crate::skills::{Identity, Installed, MANIFEST};
use crate::{disk, file_kinds, paths};

pub struct SkillFiles<'a> {
    pub identity: &'a Identity,
    pub installed: &'a Installed,
    /// The checkout or project that holds it.
    pub checkout: Option<String>,
    pub files: FileList,
    /// What was found in each resource, in the listing's order.
    pub contents: Vec<Content>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Text {
        chars: u64,
    },
    Binary,
    /// Text that could not be read, so it may point anywhere.
    Unread,
    /// Left closed on purpose.
    Unopened,
}

impl<'a> SkillFiles<'a> {
    pub fn open(&self, resource: &Resource) -> Result<Cow<'a, str>, Content> {
        let file = &resource.file;
        if file_kinds::is_binary(file) || resource.role == Role::Dependency {
            return Err(Content::Binary);
        }
        let is_saved_data =
            resource.role.as_generated().is_some() && !file_kinds::is_script(file) && !file_kinds::is_prose(file);
        if resource.is_secret() || is_saved_data || paths::extension(file) == "lock" {
            return Err(Content::Unopened);
        }
        match resource.text(self.installed) {
            // A save that failed leaves no instructions, and says nothing of what they named.
            Ok(text) if file == MANIFEST && text.trim_matches(['\0', ' ', '\r', '\n']).is_empty() => {
                Err(Content::Unread)
            }
            Ok(text) => disk::searchable(file, text).ok_or(Content::Binary),
            Err(_) => match disk::read_start(&resource.exact_path, resource.bytes, 1024) {
                Ok(start) if disk::looks_binary(&start) => Err(Content::Binary),
                _ => Err(Content::Unread),
            },
        }
    }
}
