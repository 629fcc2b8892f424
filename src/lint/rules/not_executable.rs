use super::{Check, Finding, Rule, Severity, Subject};
use crate::lint::passages::SENDS_TO;
use crate::lint::pointers::plain_path;
use crate::skills::MANIFEST;
use crate::skills::path_words::{self, Markup, Style, Word};
use crate::{file_kinds, paths};

pub const RULE: Rule = Rule {
    name: "not-executable",
    explanation: "`SKILL.md` runs a script by its path alone, but the file lacks the permission to run, so the command fails with status 126. \
        Run `chmod +x` on it, or put its interpreter in the command.",
    check: Check::Skill(check),
};

#[cfg(unix)]
fn is_executable(path: &str) -> bool {
    use std::os::unix::fs::PermissionsExt;
    std::fs::metadata(path).is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &str) -> bool {
    true
}

/// Other sources, such as an example's `./Page.tsx`, are named to be read.
fn could_run_alone(file: &str) -> bool {
    file_kinds::has_ending(file, "sh bash zsh py rb pl") || (file.starts_with("scripts/") && !file.ends_with(".ps1"))
}

fn starts_a_command(word: &Word) -> bool {
    let line = word.line;
    match (line.fence, word.markup) {
        (Some("bash" | "sh" | "shell" | "zsh" | "!"), _) => {
            !line.is_continuation && word.before().trim_start().trim_start_matches('"').is_empty()
        }
        (None, Markup::LoadCommand(_)) => word.opens_markup,
        // In a sentence, a path in backticks is a name unless it is plainly a command.
        (None, Markup::CodeSpan(span)) => {
            word.opens_markup && (span.starts_with("./") || (span.contains(" -") && SENDS_TO.is_match(word.before())))
        }
        _ => false,
    }
}

/// The instructions may give the permission themselves, to the script or to all in its folder.
fn is_made_executable(script: &str, text: &str) -> bool {
    let mut commands = text.lines().filter_map(|line| Some(line.split_once("chmod ")?.1));
    commands.any(|arguments| arguments.contains(paths::name(script)) || arguments.contains('*'))
}

fn check(skill: &Subject) -> Vec<Finding> {
    let scripts = skill.files.iter().filter(|row| row.on_disk && file_kinds::is_script(&row.file));
    let mut unreported: Vec<&String> = scripts.map(|row| &row.file).filter(|file| could_run_alone(file)).collect();
    let mut found = Vec::new();
    let text = if unreported.is_empty() { "" } else { &skill.document.text };
    path_words::each(text, Style::Instructions, |word| {
        let Some((file, _)) = starts_a_command(word).then(|| plain_path(word.text)).flatten() else { return };
        let script = unreported.extract_if(.., |script| **script == file).next();
        if script.is_some()
            && !is_executable(&format!("{}/{file}", skill.installed.root()))
            && !is_made_executable(&file, text)
        {
            let finding = Finding::new(
                Severity::Warning,
                format!("{file} is run directly but is not executable"),
                "run `chmod +x` on it, or name its interpreter",
            );
            found.push(skill.at_words(MANIFEST, word.line.number as usize, &file, finding));
        }
    });
    found
}
