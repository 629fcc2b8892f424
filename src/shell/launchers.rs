//! Programs that run something else: wrappers, shells and interpreters.

use super::analysis::UNKNOWN;
use super::arguments::Arguments;
use super::powershell;
use super::state::{Printed, Shell, Stdin};
use crate::file_kinds;
use crate::paths;
use crate::words::Kind;

const RUNNER_VALUED: &str = "--with --with-requirements --with-editable --python -p --project --directory --env-file --extra --group \
    --index --index-url --from --package --spec -n --name --prefix -C --dir --cwd --filter -e -w --workspace";
const INTERPRETER_VALUED: &str = "-e -p -r -I --eval --print --require --import --loader --experimental-loader --env-file --config \
    --import-map --tsconfig --project --cwd --max-old-space-size --input-type";

impl Shell<'_> {
    /// Runs `words` if `name` is such a program.
    pub fn run_launcher(&mut self, name: &str, words: &[String], stdin: &Stdin) -> Option<Printed> {
        let wrap = |shell: &mut Self, valued, skipped: usize| {
            shell.run_words(Arguments::leading(words, valued).1.get(skipped..).unwrap_or_default(), stdin)
        };
        let is_python = name
            .strip_prefix("python")
            .or(name.strip_prefix("pypy"))
            .is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | 'w')));
        Some(match name {
            "timeout" | "gtimeout" => wrap(self, "-s -k --signal --kill-after", 1),
            "command" if words.first().is_some_and(|flag| flag.eq_ignore_ascii_case("-v")) => {
                self.run_builtin("which", &words[1..])?
            }
            "command" | "builtin" | "exec" | "nohup" | "setsid" | "caffeinate" | "unbuffer" | "noglob" => {
                wrap(self, "", 0)
            }
            "time" | "nice" | "ionice" | "stdbuf" | "sudo" | "doas" | "xvfb-run" | "watch" => {
                wrap(self, "-n -u -g -f -o -e -s", 0)
            }
            "env" | "cross-env" => self.in_subshell(|shell| shell.env(words, stdin)),
            "rtk" => self.rtk(words, stdin),
            "xargs" => self.xargs(words),
            "npx" | "bunx" | "pnpx" | "uvx" => {
                self.in_subshell(|shell| shell.run_through_runner(&Arguments::default(), words, stdin))
            }
            "uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "pixi" | "rye" | "pipx" | "conda" | "mamba"
            | "micromamba" | "pnpm" | "yarn" | "npm" | "bundle" | "mise" | "go" | "dotenv" => {
                let (outer, rest) = Arguments::leading(words, RUNNER_VALUED);
                let (verb, rest) = rest.split_first()?;
                if !matches!(verb.as_str(), "run" | "exec" | "dlx") {
                    return None;
                }
                self.in_subshell(|shell| shell.run_through_runner(&outer, rest, stdin))
            }
            "cmd" if words.first().is_some_and(|flag| flag.to_ascii_lowercase().ends_with("/c")) => wrap(self, "", 1),
            "source" | "." => self.run_first(words, stdin),
            "bash" | "sh" | "zsh" | "dash" | "ksh" | "fish" => self.shell(words, stdin),
            "pwsh" | "powershell" => self.powershell(words, stdin),
            _ if is_python || name == "py" => self.python(words, stdin),
            "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" | "vite-node" | "zx" | "ruby" | "perl" | "php"
            | "lua" | "Rscript" | "julia" | "swift" | "osascript" | "expect" | "tclsh" => {
                self.interpreter(name, words, stdin)
            }
            _ => return None,
        })
    }

    /// An unknown program may be a wrapper, as in `op run -- python3 x.py` or `pnpm tsx x.ts`.
    pub fn run_unknown(&mut self, words: &[String], stdin: &Stdin) {
        let is_start = |pair: &[String]| {
            matches!(&*pair[0], "python" | "python3" | "node" | "tsx" | "ts-node" | "bash" | "sh")
                && file_kinds::is_script(&pair[1])
        };
        match words.windows(2).position(is_start) {
            Some(start) => {
                self.take_arguments(&words[..start]);
                self.run_words(&words[start..], stdin);
            }
            None => self.consume(words, stdin),
        }
    }

    fn run_first(&mut self, words: &[String], stdin: &Stdin) -> Printed {
        match (words.split_first().filter(|(script, _)| *script != "-"), &stdin.file.clone().or(self.piped_file.take()))
        {
            (Some((script, rest)), _) => self.run_script(script, rest, stdin),
            (None, Some(script)) => self.run_script(script, words, &Stdin::default()),
            (None, None) => self.consume(words, stdin),
        }
        None
    }

    fn env(&mut self, words: &[String], stdin: &Stdin) -> Printed {
        let (options, mut rest) = Arguments::leading(words, "-u -C --unset --chdir");
        options.values("-C --chdir").for_each(|folder| self.enter(folder));
        while let Some((name, value)) = rest.first().and_then(|word| word.split_once('=')) {
            self.set(name, value);
            rest = &rest[1..];
        }
        self.run_words(rest, stdin)
    }

    /// `rtk` shortens the output of the command after it, and has a few verbs of its own.
    fn rtk(&mut self, words: &[String], stdin: &Stdin) -> Printed {
        let (verb, rest) = Arguments::leading(words, "").1.split_first()?;
        match verb.as_str() {
            "read" | "smart" | "json" | "log" => {
                let files = Arguments::parse(rest, "-l -m -d --level --max-lines --tail-lines --depth").operands;
                files.into_iter().for_each(|file| self.touch(Kind::Read, file));
                self.count_command();
                None
            }
            "proxy" | "err" | "test" | "summary" => self.run_words(rest, stdin),
            _ => self.run_words(&words[words.len() - rest.len() - 1..], stdin),
        }
    }

    fn xargs(&mut self, words: &[String]) -> Printed {
        let (options, command) = Arguments::leading(words, "-I -n -P -L -d -s -a -E");
        let lines = self.piped.take().unwrap_or_default();
        match options.value("-I") {
            Some(placeholder) if !placeholder.is_empty() => self.run_for_each(command, placeholder, lines),
            _ if command.is_empty() => {}
            _ => {
                let given =
                    lines.iter().flat_map(|line| line.split_whitespace()).map(Into::into).chain([UNKNOWN.into()]);
                self.run_words(&command.iter().cloned().chain(given).collect::<Vec<_>>(), &Stdin::default());
            }
        }
        None
    }

    /// What follows `uv run` or `npx`: options, then a script or a whole command.
    fn run_through_runner(&mut self, outer: &Arguments, words: &[String], stdin: &Stdin) -> Printed {
        let (inner, rest) = Arguments::leading(words, RUNNER_VALUED);
        for options in [outer, &inner] {
            options.values("--directory -C --dir --cwd").for_each(|folder| self.enter(folder));
            options.values("--with-requirements --env-file").for_each(|file| self.give(file));
        }
        let (first, after) = rest.split_first()?;
        if inner.value("-m --module").is_some() {
            self.run_module(first, after, stdin);
            None
        } else if file_kinds::is_script(first) || inner.value("--script").is_some() {
            self.run_first(rest, stdin)
        } else {
            let unversioned =
                first.rsplit_once('@').filter(|(name, version)| !name.is_empty() && !version.contains('/'));
            let program = unversioned.map_or(first.as_str(), |(name, _)| name);
            self.run_words(&[&[program.to_owned()], after].concat(), stdin)
        }
    }

    fn shell(&mut self, words: &[String], stdin: &Stdin) -> Printed {
        let (options, rest) = Arguments::leading(words, "-o -O --rcfile");
        let text = if options.has('c') {
            rest.first()
        } else {
            stdin.text.as_ref().filter(|_| rest.is_empty() || options.has('s'))
        };
        match text {
            _ if options.has('n') => {
                self.count_command();
                None
            }
            Some(text) => self.in_subshell(|shell| {
                shell.set_parameters(rest.get(1..).unwrap_or_default());
                shell.run_text(text)
            }),
            None => self.run_first(rest, stdin),
        }
    }

    fn powershell(&mut self, words: &[String], stdin: &Stdin) -> Printed {
        let after =
            |flags: &[&str]| Some(&words[words.iter().position(|word| flags.contains(&&*word.to_lowercase()))? + 1..]);
        if let Some(command) = after(&["-command", "-c"]) {
            return self.in_subshell(|shell| shell.run_text(&powershell::translate(&command.join(" "))));
        }
        let script = words.iter().position(|word| paths::extension(word) == "ps1").map(|at| &words[at..]);
        self.run_first(after(&["-file", "-f"]).or(script).unwrap_or_default(), stdin)
    }

    fn python(&mut self, words: &[String], stdin: &Stdin) -> Printed {
        let mut rest = words;
        while let Some((option, after)) = rest.split_first().filter(|(word, _)| word.starts_with('-') && word.len() > 1)
        {
            let mode = option.chars().next_back().filter(|_| option.len() <= 4);
            match (mode, after.split_first()) {
                (Some('c'), Some((code, arguments))) => {
                    self.run_inline_python(code);
                    self.consume(arguments, stdin);
                    return None;
                }
                (Some('m'), Some((module, arguments))) => {
                    self.run_module(module, arguments, stdin);
                    return None;
                }
                (Some('W' | 'X'), Some((_, after))) => rest = after,
                _ => rest = after,
            }
        }
        if let Some(code) = stdin.text.as_ref().filter(|_| rest.first().is_none_or(|script| script == "-")) {
            self.run_inline_python(code);
        }
        self.run_first(rest, stdin)
    }

    fn interpreter(&mut self, name: &str, words: &[String], stdin: &Stdin) -> Printed {
        let words = if words.first().is_some_and(|verb| verb == "run") { &words[1..] } else { words };
        let is_perlish = matches!(name, "perl" | "ruby");
        let (options, rest) = Arguments::leading(words, if is_perlish { "-e -E -I -M -r" } else { INTERPRETER_VALUED });
        options.values("-r --require --import --loader --config --env-file").for_each(|file| self.give(file));
        if options.value("-c --check").is_some() || (name == "php" && options.has('l')) {
            self.count_command();
        } else if is_perlish && options.options.iter().any(|(flags, _)| !flags.starts_with("--") && flags.contains('i'))
        {
            rest.iter().for_each(|file| self.touch(Kind::Edit, file));
        } else if let Some(code) = options
            .value(if is_perlish { "-e -E" } else { "-e -p --eval --print" })
            .or(stdin.text.as_deref().filter(|_| rest.first().is_none_or(|word| word == "-")))
        {
            self.give_literals(code);
            self.consume(rest, stdin);
        } else if rest.first().is_some_and(|word| !word.contains(['/', '.', '\\'])) {
            // A subcommand, as in `bun install`.
            self.run_unknown(rest, stdin);
        } else {
            self.run_first(rest, stdin);
        }
        None
    }
}
