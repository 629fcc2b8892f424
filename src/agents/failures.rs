//! Classes a failed call by what it printed. Shells and languages say the same under every agent.

use std::sync::LazyLock;

use regex::Regex;

use super::action::StepKind;
use crate::words::ErrorClass;
use crate::{paths, privacy};

/// The cause is near the start or the end of an output.
const LOOKED_AT_BYTES: usize = 2_000;

/// In order of precedence. The first group that matched is the subject.
static SIGNS: LazyLock<Vec<(ErrorClass, Regex)>> = LazyLock::new(|| {
    let signs = [
        (
            ErrorClass::Timeout,
            r"(?im)\A(?:exit code \d+\s+)?(?:error: )?(?:command|request|operation|tool)[^\n]{0,40} timed out|^command timed out",
        ),
        (
            ErrorClass::NoCommand,
            r#"(?m)command not found: (\S+)|(\S+): command not found(?:[^:]|$)|^\S*sh: (?:line )?\d+: (\S+): not found|'([^'\s]+)' is not recognized as|^(?:/usr/bin/)?env: ['‘]?([^\s'’]+)['’]?: No such file|spawn (\S+) ENOENT"#,
        ),
        (
            ErrorClass::NoModule,
            r#"No module named '?([\w-]+)|Cannot find (?:module|package) '(?:@[\w.-]+/)?(\w[\w.-]*)[/']|cannot load such file -- ([\w-]+)|there is no package called ['‘]([\w.]+)"#,
        ),
        (
            ErrorClass::Usage,
            r"(?im)^\s*usage: |unrecognized (?:arguments?|option)|(?:unknown|invalid|illegal) (?:option|flag|argument)|unexpected argument|the following arguments are required|invalid choice:|no such option",
        ),
        (
            ErrorClass::NoFile,
            r"(?i)no such file or directory|(?:file|path|directory) (?:does not exist|not found)|ENOENT|FileNotFoundError|Cannot find module '[./]|cannot find (?:the )?path",
        ),
        (ErrorClass::Denied, r"(?i)permission denied|operation not permitted|EACCES|read-only file system"),
    ];
    signs.into_iter().map(|(class, sign)| (class, Regex::new(sign).unwrap())).collect()
});

/// Whether status 1 from a command only means that nothing matched.
pub fn is_search(command: &str) -> bool {
    let last = command.rsplit(['|', ';', '&', '\n']).next().unwrap_or_default();
    matches!(last.split_whitespace().next(), Some("rg" | "grep" | "test" | "diff"))
}

/// `known` is the class if the agent's own words have settled it.
pub fn error(call: &str, output: &str, known: Option<ErrorClass>) -> StepKind {
    let head_end = output.floor_char_boundary(LOOKED_AT_BYTES);
    let tail_start = output.floor_char_boundary(output.len().saturating_sub(LOOKED_AT_BYTES)).max(head_end);
    let text = if head_end == tail_start {
        output.into()
    } else {
        format!("{}\n{}", &output[..head_end], &output[tail_start..])
    };
    let by_sign = || {
        let (class, found) = SIGNS.iter().find_map(|(class, sign)| Some((*class, sign.captures(&text)?)))?;
        let subject =
            found.iter().skip(1).flatten().next().and_then(|word| privacy::error_subject(paths::name(word.as_str())));
        Some((class, subject.map(Into::into)))
    };
    let (class, subject) = known.map(|class| (class, None)).or_else(by_sign).unwrap_or((ErrorClass::Exit, None));
    StepKind::Error { call: call.into(), class, subject }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_gets_its_class_and_only_a_plain_subject() {
        for (output, wanted) in [
            ("zsh:1: command not found: jq", "no-command jq"),
            ("sh: 1: soffice: not found", "no-command soffice"),
            ("bash: ghp_0123456789abcdefghijklmnopqrs: command not found", "no-command "),
            ("ModuleNotFoundError: No module named 'docx.shared'", "no-module docx"),
            ("Error: Cannot find module 'sharp'", "no-module sharp"),
            ("Error: Cannot find module '/work/go.js'", "no-file "),
            ("usage: go.py [-h]\ngo.py: error: unrecognized arguments: --x", "usage "),
            ("./go.sh: Permission denied", "denied "),
            ("Exit code 143\nCommand timed out after 2m", "timeout "),
            ("test fetch timed out ... FAILED", "exit "),
        ] {
            let StepKind::Error { class, subject, .. } = error("", output, None) else { unreachable!() };
            assert_eq!(format!("{class} {}", subject.unwrap_or_default()), wanted, "{output}");
        }
    }
}
