//! Takes home folders and user names out of what is meant to be sent to others.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::locations::Locations;

pub struct Privacy<'a>(pub &'a Locations);

impl Privacy<'_> {
    pub fn hide(&self, skill: &mut String, project: &mut Option<String>) {
        self.hide_in(skill);
        *project = project.as_deref().map(|project| self.0.public_name(project).into());
    }

    /// Cuts each whole path in a text down to its last two parts.
    pub fn hide_in(&self, text: &mut String) {
        static PATH: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(^|[ (])(?:~|[A-Z]:)?/(?:[^/:;]+/)*([^/:;]+/[^/:; ]+)").unwrap());
        if text.contains(['/', '\\']) {
            *text = PATH
                .replace_all(&self.0.without_private_paths(text), |path: &Captures| format!("{}{}", &path[1], &path[2]))
                .into();
        }
    }
}
