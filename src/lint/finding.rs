//! One thing that is wrong, where it is, and the cure.

use serde::Serialize;

use crate::paths;
use crate::skills::Stray;
use crate::words::words;

words!(Severity { Error = "error", Warning = "warning", Note = "note" });

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub skill: String,
    pub rule: &'static str,
    pub severity: Severity,
    /// Within the skill.
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
    pub cure: String,
    pub path: String,
    #[serde(skip)]
    pub skill_id: String,
    #[serde(skip)]
    pub snippet: Option<String>,
}

impl Default for Finding {
    fn default() -> Self {
        Self::new(Severity::Note, "", "")
    }
}

impl Finding {
    pub fn new(severity: Severity, message: impl AsRef<str>, cure: impl AsRef<str>) -> Self {
        let [message, cure] = [message.as_ref(), cure.as_ref()].map(super::rules::without_secrets);
        let (skill, file, path, skill_id) = Default::default();
        Self { skill, rule: "", severity, file, line: None, message, cure, path, skill_id, snippet: None }
    }

    pub(super) fn about_stray(self, stray: &Stray) -> Self {
        let is_manifest = paths::name(&stray.path).eq_ignore_ascii_case(crate::skills::MANIFEST);
        let folder = if is_manifest { paths::parent(&stray.path) } else { &stray.path };
        Self {
            skill: paths::name(folder).into(),
            skill_id: folder.into(),
            file: paths::name(&stray.path).into(),
            path: stray.path.clone(),
            ..self
        }
    }
}
