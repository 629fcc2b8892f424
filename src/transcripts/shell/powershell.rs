//! Rewrites simple PowerShell as the POSIX command that touches the same files.

use std::sync::LazyLock;

use regex::{Captures, Regex};

fn rule(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

pub fn translate(command: &str) -> String {
    static REWRITES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        vec![
            (rule(r"`\r?\n"), " "),
            (rule(r"[\\`]"), "/"),
            (rule(r"(?i)\$\{?env:(?:userprofile|home)\}?|\$home\b"), "$${HOME}"),
            (rule(r"(?i)\$env:"), "$$"),
            (rule(r#"(?i)\(?Join-Path\s+("[^"]*"|'[^']*'|\S+)\s+("[^"]*"|'[^']*'|[^\s;)]+)\)?"#), "$1/$2"),
            (rule(r"(?m)(^|;)\s*\$(\w+)\s*=\s*"), "$1$2="),
            (rule(r"(?m)(^|[;|(]|&&)\s*&\s+"), "$1 "),
            (rule(r#"(["'])~/"#), "~/$1"),
            (rule(r"(?i)\s-(?:Literal|File)?Path\s|\s-Destination\s|\s-Pattern\s"), " "),
            (
                rule(
                    r"(?i)\s-(?:Encoding|ErrorAction|TotalCount|Head|Tail|First|Last|Context|Value)\s+(?:'[^']*'|\x22[^\x22]*\x22|[^\s;|)]+)",
                ),
                "",
            ),
            (rule(r"(?i)\s-(?:Raw|Force|Recurse|SimpleMatch|NoNewline)\b"), ""),
        ]
    });
    static CMDLET: LazyLock<Regex> = LazyLock::new(|| rule(r"(?m)(^|[;|(]|&&)\s*([A-Za-z]+(?:-[A-Za-z]+)?)\b"));
    let text =
        REWRITES.iter().fold(command.to_owned(), |text, (pattern, to)| pattern.replace_all(&text, *to).into_owned());
    let renamed = CMDLET.replace_all(&text, |found: &Captures| {
        let name = match found[2].to_ascii_lowercase().as_str() {
            "get-content" | "gc" | "type" => "cat",
            "set-location" | "sl" | "chdir" | "push-location" => "cd",
            "pop-location" => "popd",
            "copy-item" | "copy" => "cp",
            "move-item" | "move" => "mv",
            "set-content" | "add-content" | "out-file" => "tee",
            "select-string" | "sls" => "grep -e_",
            "write-host" | "write-output" => "echo",
            "test-path" | "get-childitem" | "gci" | "get-item" | "remove-item" | "new-item" | "resolve-path"
            | "get-filehash" => "test",
            _ => return found[0].to_owned(),
        };
        format!("{} {name}", &found[1])
    });
    renamed.into_owned()
}
