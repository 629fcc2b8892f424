use super::{Check, Finding, Rule, Severity, Subject};
use crate::analysis::files::FileRow;
use crate::lint::passages::{SENDS_TO, TO_BE_MADE, has_blanks_to_fill, names_of_outputs, paragraph_to};
use crate::lint::pointers::{Form, Pointer, USUAL_FOLDERS, pointers};
use crate::skills::path_words::Style;
use crate::skills::roles::Role;
use crate::skills::{MANIFEST, near_miss};
use crate::words::Verdict;
use crate::{file_kinds, paths};
use foldhash::HashSet;
use regex::Regex;
use std::cell::LazyCell;
use std::path::Path;
use std::sync::LazyLock;

pub const RULE: Rule = Rule {
    name: "broken-reference",
    explanation: "The instructions point to a file of the skill's that does not exist, so the agent wastes a call and goes on without it. \
        Examples, placeholders, web links and paths in the user's project are left alone. Add the file or mend the path.",
    check: Check::Skill(check),
};

/// Words that show a line to be about a file that might exist, or is somebody else's.
static HYPOTHETICAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\be\.g\b|\bexample\b[*:, ]|examples\**:|-> |(?u:→|技能|スキル|例|\[\[)|for instance|such as|\b(?:add|put|move|optional|if|like|skill|repo|project|your)\b").unwrap()
});

/// Words that show a line to be about a file that is known to be gone.
static GONE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:retired|removed|deleted|deprecated|formerly|former|replace[sd]|renamed|no longer|the old)\b")
        .unwrap()
});

/// Words that show a line to be about a file that the user brings.
static BROUGHT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:default|expected|optional(?:ly)?|suppl(?:y|ied)|download(?:ed)?|place[ds]?|if (?:present|it exists))\b").unwrap()
});

const LONG_GUIDE_BYTES: usize = 50_000;

/// A name that stands for any file.
static DUMMY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:^|[/_-])(?:x{2,}|y{3,}|n{3,}|xyz|foo|bar|baz)(?:[/_.-]|$)|(?:^|/)(?:(?:my|your|some|other)[_-][\w-]+|[\w-]*[_-]name|name|file|filename|topic|something|x|path/to/.*)\.\w+$").unwrap()
});

pub fn broken(skill: &Subject) -> Vec<(String, Finding)> {
    let root = skill.installed.root();
    let on_disk: Vec<&str> = skill.files.iter().filter(|row| row.on_disk).map(|row| row.file.as_str()).collect();
    let candidates = LazyCell::new(|| near_miss::Candidates::of(on_disk.iter().copied()));
    let names: HashSet<String> = on_disk.iter().copied().map(paths::fold).collect();
    let has_folder = |folder: &str| !folder.is_empty() && folder != ".." && Path::new(root).join(folder).is_dir();
    let mut found = Vec::new();
    for (row, text) in
        skill.texts.iter().filter(|(row, _)| row.file == MANIFEST || (is_guide(&row.file) && row.pointer.is_some()))
    {
        let (is_main, mut reported) = (row.file == MANIFEST, HashSet::default());
        let defines_base = text.matches("baseDir").count() > text.matches("{baseDir}").count();
        let outputs = LazyCell::new(|| names_of_outputs(text));
        let is_a_form = LazyCell::new(|| has_blanks_to_fill(text));
        let beside = |path: &str| paths::clean(&format!("./{}/{path}", paths::parent(&row.file)));
        let is_listed = |path: &str| names.contains(&paths::fold(path)) || names.contains(&paths::fold(&beside(path)));
        for Pointer { path, line, around, form } in
            pointers(text, Style::of(&row.file)).into_iter().filter(|pointer| !is_listed(&pointer.path))
        {
            if reported.len() == super::MOST_IN_A_FILE {
                break;
            }
            let (own, top) = (beside(&path), path.split('/').next().unwrap_or_default());
            let is_claimed = match form {
                // No client fills in `{baseDir}`, so a skill may have given it a meaning of its own.
                Form::Anchored if around.contains("{baseDir}") && defines_base => has_folder(top),
                Form::Anchored => true,
                Form::Command => is_main && has_folder(top) && file_kinds::is_script(&path),
                Form::Link if own.starts_with("..") => paths::name(&path) == MANIFEST && is_main,
                Form::Link => {
                    USUAL_FOLDERS.contains(&top)
                        || has_folder(paths::parent(&own))
                        || (is_main && !path.contains('/') && path.ends_with(".md"))
                }
                // A hidden folder holds a project's state.
                Form::Code if path.contains("/.") => false,
                Form::Code => {
                    is_main && USUAL_FOLDERS.contains(&top) && (top.starts_with("reference") || has_folder(top))
                }
            };
            let exists = || {
                let is_above = paths::ancestors(root)
                    .take(5)
                    .any(|folder| Path::new(folder).join(&path).symlink_metadata().is_ok());
                is_above || Path::new(root).join(&own).symlink_metadata().is_ok()
            };
            let is_hypothetical = || {
                let words = around.replace(&path, "");
                let is_to_be_made =
                    || TO_BE_MADE.is_match(&words[..around.find(&path).unwrap_or(0)]) && !file_kinds::is_script(&path);
                DUMMY.is_match(&path)
                    || (form == Form::Link && around.contains("{{"))
                    || (form == Form::Link && !USUAL_FOLDERS.contains(&top) && outputs.contains(paths::name(&path)))
                    || (form == Form::Code && GONE.is_match(&words))
                    || (form == Form::Anchored && is_to_be_made())
                    || (form == Form::Code
                        && (HYPOTHETICAL.is_match(&paragraph_to(text, line).replace(&path, ""))
                            || TO_BE_MADE.is_match(&words)
                            || skill.is_a_siblings(&path)))
            };
            if is_claimed && !exists() && !is_hypothetical() && reported.insert(path.clone()) {
                let near = [&own, &path].into_iter().find_map(|meant| candidates.find(meant));
                let near = near.map(|at| on_disk[at]).filter(|near| *near != row.file);
                let cure = near.map_or("add the file, or mend the path".into(), |near| {
                    format!("add the file, or point to one that exists, such as {near}")
                });
                let is_sent_to = || SENDS_TO.is_match(&around[..around.find(&path).unwrap_or(0)]);
                let is_sure = match form {
                    _ if !is_main => {
                        // Written as `SKILL.md` would write it, a guide's link is most often part of a sample skill.
                        let is_in_sample =
                            form == Form::Link && row.file.starts_with(&format!("{top}/")) && near.is_none();
                        let is_meant = near.is_some() || path.starts_with("../") || form != Form::Link || is_sent_to();
                        is_meant
                            && !is_in_sample
                            && !may_be_copied(row, text)
                            && !file_kinds::has_ending(&path, "html htm")
                    }
                    Form::Anchored | Form::Code
                        if BROUGHT.is_match(&around.replace(&path, "")) && !file_kinds::is_script(&path) =>
                    {
                        false
                    }
                    // A bare path is often an example.
                    Form::Code => near.is_some_and(|near| !is_to_be_copied(near)) || is_sent_to(),
                    // Installers put all the skills of a collection side by side.
                    Form::Link if own.starts_with("..") => !skill.knows_skill(paths::name(paths::parent(&path))),
                    Form::Link if !path.contains('/') && *is_a_form => false,
                    // A sample of a readme links to the project's other papers.
                    Form::Link => Role::of(&path).as_support().is_none() || path.contains('/'),
                    _ => true,
                };
                let severity = match form {
                    Form::Anchored | Form::Link if is_main && is_sure => Severity::Error,
                    _ if is_sure => Severity::Warning,
                    _ => Severity::Note,
                };
                found.push((
                    own,
                    skill.at_words(
                        &row.file,
                        line,
                        &path,
                        Finding::new(severity, format!("{path} does not exist"), cure),
                    ),
                ));
            }
        }
    }
    found
}

/// A readme, a long guide, one deep in a tree or one that is only named with its folder is often
/// someone else's page, with that site's links.
fn may_be_copied(guide: &FileRow, text: &str) -> bool {
    guide.pointer.as_ref().is_some_and(|pointer| pointer.group.is_some())
        || guide.verdict == Verdict::Support
        || text.len() >= LONG_GUIDE_BYTES
        || guide.file.matches('/').count() > 2
}

/// A template or sample. Its links belong to what is made from it, and so may its own path.
fn is_to_be_copied(file: &str) -> bool {
    ["template", "example", "sample", "asset"].iter().any(|word| file.to_lowercase().contains(word))
}

fn is_guide(file: &str) -> bool {
    file.ends_with(".md") && !is_to_be_copied(file)
}

fn check(skill: &Subject) -> Vec<Finding> {
    broken(skill).into_iter().map(|(_, finding)| finding).collect()
}
