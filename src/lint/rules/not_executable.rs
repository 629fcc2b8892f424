use super::{Check, Finding, Rule, Severity, Subject};
use crate::lint::pointers::plain_path;
use crate::skills::{MANIFEST, markdown, roles};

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

fn check(skill: &Subject) -> Vec<Finding> {
    let text = &skill.document.text;
    let scripts =
        skill.files.iter().filter(|row| row.on_disk && roles::is_script(&row.file) && !row.file.ends_with(".ps1"));
    let mut unreported: Vec<&String> = scripts.map(|row| &row.file).collect();
    let (mut found, mut fence, mut goes_on) = (Vec::new(), None, false);
    for (index, line) in text.lines().map(str::trim).enumerate() {
        if unreported.is_empty() {
            break;
        }
        if std::mem::replace(&mut goes_on, line.ends_with('\\')) {
            continue;
        }
        fence = markdown::fence_after(line, fence);
        // In a sentence, a path in backticks is a name unless it is plainly a command.
        let is_command = |(at, span): &(usize, &str)| {
            at % 2 == 1 && (span.starts_with("./") || span.contains(" -") || line.contains(&format!("!`{span}")))
        };
        let commands: Vec<&str> = match fence {
            Some("bash" | "sh" | "shell" | "zsh" | "!") => vec![line],
            Some(_) => Vec::new(),
            None => line.split('`').enumerate().filter(is_command).map(|(_, span)| span).collect(),
        };
        for (file, _) in commands.iter().filter_map(|command| plain_path(command.split(' ').next()?.trim_matches('"')))
        {
            let script = unreported.extract_if(.., |script| **script == file).next();
            if script.is_some() && !is_executable(&format!("{}/{file}", skill.installed.root())) {
                let finding = Finding::new(
                    Severity::Warning,
                    format!("{file} is run directly but is not executable"),
                    "run `chmod +x` on it, or name its interpreter",
                );
                found.push(skill.at_words(MANIFEST, index + 1, &file, finding));
            }
        }
    }
    found
}
