//! Rewrites simple PowerShell as the POSIX command that touches the same files.

use std::sync::LazyLock;

use regex::{Captures, Regex};

fn rule(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

pub fn translate(command: &str) -> String {
    static REWRITES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let rules = [
            (r#"(?s)@'\r?\n.*?\n'@|@"\r?\n.*?\n"@"#, "echo"),
            (r"`\r?\n", " "),
            (r"[\\`]", "/"),
            (r"(?i)\$\{?env:(?:userprofile|home)\}?|\$home\b", "$${HOME}"),
            (r"(?i)\$env:", "$$"),
            (r"(?i)\(?Join-Path\s+(WORD)\s+(WORD)\)?", "$1/$2"),
            // Of a condition or loop, only the commands are kept.
            (r"(?im)(^|[;{}])\s*(?:(?:else)?if|foreach|for|while)\s*\((?:[^()]|\([^()]*\))*\)\s*\{", "$1 ;"),
            (r"(?i)\|\s*(?:%|\?|ForEach-Object|Where-Object)\s*\{(?:[^{}]|\{[^{}]*\})*\}", "| cat"),
            (r"(?im)(^|[\s;])(?:\}|(?:else|try|catch|finally)\s*\{)", "$1;"),
            (r"\)(?:\[[^\]]*\]|\.\w+)+", ")"),
            (r"(?m)(^|;)\s*\$\w+\s*=\s*(\(?[A-Za-z]+-[A-Za-z]+\s|&|py|node)", "$1$2"),
            (r"(?m)(^|;)\s*\$(\w+)\s*=\s*", "$1$2="),
            (r"(?m)(^|[;|(]|&&)\s*&\s+", "$1 "),
            (r#"(["'])~/"#, "~/$1"),
            (r#"(["']),\s*(["'])"#, "$1 $2"),
            (r"(?i)(Select-String|sls)\s+-(?:Literal)?Path\s+(WORD)\s+(QUOTED)", "$1 $3 $2"),
            (r"(?i)\s-Pattern\s+(WORD)(?:\s+QUOTED)*", " -e $1"),
            (r"(?i)\s-(?:Literal|File)?Path\s|\s-Destination\s", " "),
            (r"(?i)\s-(?:Encoding|ErrorAction|TotalCount|Head|Tail|First|Last|Context|Value)\s+(?:WORD)", ""),
            (r"(?i)\s-(?:Raw|Force|Recurse|SimpleMatch|CaseSensitive|NoNewline)\b", ""),
            (r"(?i)((?:Set|Add)-Content\s+(?:WORD))\s+(?:QUOTED)", "$1"),
            (r";[;\s]*;", ";"),
            (r"(?m)^\s*;", ""),
        ];
        let spelled =
            |pattern: &str| pattern.replace("WORD", r"QUOTED|[^\s;|)]+").replace("QUOTED", r#"(?:"[^"]*"|'[^']*')"#);
        rules.into_iter().map(|(pattern, to)| (rule(&spelled(pattern)), to)).collect()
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
            "select-string" | "sls" => "grep",
            "write-host" | "write-output" => "echo",
            "test-path" | "get-childitem" | "gci" | "get-item" | "remove-item" | "new-item" | "resolve-path"
            | "get-filehash" => "test",
            _ => return found[0].to_owned(),
        };
        format!("{} {name}", &found[1])
    });
    renamed.into_owned()
}
