//! What ordinary programs do with the files they are given.

use super::analysis::UNKNOWN;
use super::arguments::Arguments;
use super::state::{Printed, Shell, Stdin};
use crate::file_kinds;
use crate::file_kinds::MANIFEST;
use crate::paths;
use crate::words::Kind;

const GREP_VALUED: &str = "-e -f -m -A -B -C -g -t -T -d -j -M --regexp --file --max-count --context --glob --type --include \
    --exclude --exclude-dir --after-context --before-context --max-depth --sort --sortr --iglob --replace --type-not --max-columns";
/// An option with one of these in its name loads the folder that it is given.
const FOLDER_OPTIONS: [&str; 6] = ["config", "rules", "font", "template", "schema", "theme"];
const OUTPUT_OPTIONS: [&str; 6] = ["-o", "--out", "--output", "--outfile", "--output-file", "--save"];

/// The folders of a search path. The colon of a drive parts none, since `~` expands to one on Windows.
fn folders_in(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = if paths::has_drive(rest) { "C:".len() } else { 0 };
        let end = rest[start..].find(':').map_or(rest.len(), |at| start + at);
        let folder = (!rest.is_empty()).then(|| &rest[..end]);
        rest = rest.get(end + 1..).unwrap_or_default();
        folder
    })
}

impl Shell<'_> {
    /// Runs one simple command, already expanded.
    pub fn run_words(&mut self, words: &[String], stdin: &Stdin) -> Printed {
        let Some((program, rest)) = words.split_first() else {
            // This is `$(<file)`.
            self.touch_each(Kind::Input, stdin.file.as_deref());
            return None;
        };
        self.nested(|shell| {
            shell.analysis.programs.insert(paths::name(program).into());
            if let Some(printed) = shell.run_function(words) {
                return printed;
            }
            let name = program.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
            let is_path = program.contains('/') || (program.contains('\\') && paths::has_drive(&shell.environment.cwd));
            let path = is_path.then(|| shell.resolve(program)).flatten();
            let linked = shell.disk.command(name).filter(|target| {
                !is_path || path.as_ref().and_then(|path| shell.disk.real(path)).as_ref() == Some(target)
            });
            let is_skills =
                path.as_ref().is_some_and(|path| shell.filter.covers(path) && !file_kinds::is_installed_tool(path));
            let on_own_path = (!is_path).then(|| shell.on_own_path(name)).flatten();
            if let Some(script) = on_own_path.as_deref().or(linked.as_deref()).or(is_skills.then_some(program)) {
                shell.run_script(script, rest, stdin);
                return None;
            }
            if let Some(printed) = shell.run_builtin(name, rest).or_else(|| shell.run_launcher(name, rest, stdin)) {
                return printed;
            }
            // `$PYTHON x.py` runs the script, whichever Python that is.
            if let [script, arguments @ ..] = rest
                && program.contains(UNKNOWN)
                && !program.contains('/')
                && file_kinds::is_script(script)
            {
                shell.run_script(script, arguments, stdin);
                return None;
            }
            shell.run_program(name, rest, stdin)
        })
    }

    /// The skill's script that a bare name finds, when the command itself extended `PATH`.
    fn on_own_path(&self, name: &str) -> Option<String> {
        let folders = folders_in(self.environment.variables.get("PATH")?).take(16);
        let mut candidates = folders.filter_map(|folder| self.resolve(&format!("{folder}/{name}")));
        candidates
            .find(|path| self.filter.covers(path) && !file_kinds::is_installed_tool(path) && self.disk.has_file(path))
    }

    pub fn count_command(&mut self) {
        self.analysis.deciding_commands += usize::from(self.position.decides);
        self.analysis.printing_commands += 1;
    }

    pub fn run_script(&mut self, script: &str, arguments: &[String], stdin: &Stdin) {
        self.touch(Kind::Run, &self.module_behind(script).unwrap_or(script.into()));
        self.consume(arguments, stdin);
    }

    /// A program about which nothing more is known takes in the files that it is given.
    pub fn consume(&mut self, arguments: &[String], stdin: &Stdin) {
        self.count_command();
        self.touch_each(Kind::Input, stdin.file.as_deref());
        self.take_arguments(arguments);
    }

    pub fn take_arguments(&mut self, arguments: &[String]) {
        let mut option = "";
        for word in arguments {
            let (name, value) = word.split_once('=').filter(|(name, _)| !name.contains('/')).unwrap_or((option, word));
            if OUTPUT_OPTIONS.contains(&name) && !paths::extension(value).is_empty() {
                self.touch(Kind::Edit, value);
            } else if !value.starts_with('-') {
                self.give(value.trim_start_matches('@'));
                if name.starts_with("--") && FOLDER_OPTIONS.iter().any(|part| name.contains(part)) {
                    self.give_folder(value);
                }
            }
            option = word;
        }
    }

    /// Notes an argument as input, if it is sure to be a file and not text that looks like one.
    pub fn give(&mut self, word: &str) {
        let Some(path) = self.resolve(word).filter(|path| self.filter.covers(path)) else { return };
        let is_spelled_absent_skill = || {
            let folder = self.filter.likely_skill(paths::parent(&path));
            let is_one_word =
                !path[folder.map_or(0, str::len)..].contains(char::is_whitespace) && !word.contains("://");
            let spells = |folder: &str| word.split(['/', '\\']).any(|part| part == paths::name(folder));
            is_one_word
                && folder.is_some_and(|folder| spells(folder) && self.disk.entry(folder).is_none())
                && !paths::extension(&path).is_empty()
        };
        if self.disk.has_file(&path) || is_spelled_absent_skill() {
            self.touch(Kind::Input, word);
        }
    }

    /// Takes all that is in a folder of a skill as input. Handing over a whole skill installs it,
    /// backs it up or checks it, which uses none of it.
    fn give_folder(&mut self, word: &str) {
        let files = self.files_under(word, None, 16).unwrap_or_default();
        if files.iter().all(|file| paths::name(file) != MANIFEST) {
            self.touch_each(Kind::Input, files.iter().map(String::as_str));
        }
    }

    fn touch_each<'w>(&mut self, kind: Kind, words: impl IntoIterator<Item = &'w str>) {
        words.into_iter().filter(|word| *word != "-").for_each(|word| self.touch(kind, word));
    }

    fn read_each(&mut self, files: &[&str], lines: Option<(u32, Option<u32>)>) {
        let lines = lines.filter(|_| self.position.is_shown);
        files.iter().filter(|file| **file != "-").for_each(|file| self.touch_lines(Some(Kind::Read), file, lines));
    }

    fn run_program(&mut self, name: &str, words: &[String], stdin: &Stdin) -> Printed {
        let mut printed = None;
        match name {
            "cat" | "less" | "more" | "nl" | "tac" | "bat" | "batcat" => {
                let files = Arguments::parse(words, "-l -r -w --language --line-range --style --theme").operands;
                self.read_each(&files, Some((1, None)));
                self.piped_file = files.last().filter(|_| !self.position.is_shown).map(|file| (*file).into());
            }
            "head" | "tail" => printed = self.head_or_tail(name == "head", words),
            "sort" | "uniq" if words.iter().all(|word| word.starts_with('-')) => printed = self.piped.take(),
            "cut" => self.read_each(&Arguments::parse(words, "-d -f -c -b").operands, None),
            "xxd" | "od" | "hexdump" | "strings" => {
                self.read_each(&Arguments::parse(words, "-l -n -s -t -A -N").operands, None)
            }
            "sed" | "gsed" => self.sed(words),
            "awk" | "gawk" | "jq" | "yq" => self.filter_program(name, words),
            "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" => self.search(words),
            "cp" | "rsync" | "install" | "mv" | "scp" | "ditto" => self.copy(name == "mv", words),
            "prettier" | "eslint" | "biome" | "ruff" | "black" | "isort" | "mypy" | "flake8" | "shfmt"
            | "markdownlint" => {
                // Tidying a file is no use of it, but these do use their settings.
                let settings = "-c --config --config-file --config-path --settings-path";
                Arguments::parse(words, settings).values(settings).for_each(|file| self.give(file));
            }
            "tee" => self.touch_each(Kind::Edit, Arguments::parse(words, "").operands),
            _ => {
                self.run_unknown(words, stdin);
                return None;
            }
        }
        self.count_command();
        self.touch_each(Kind::Input, stdin.file.as_deref());
        printed
    }

    fn head_or_tail(&mut self, is_head: bool, words: &[String]) -> Printed {
        let arguments = Arguments::parse(words, "-n -c --lines --bytes");
        let bare_count =
            arguments.options.iter().map(|(option, _)| &option[1..]).find(|count| count.parse::<u32>().is_ok());
        let count = arguments.value("-n --lines").or(bare_count).unwrap_or("10");
        let number: Option<u32> = count.parse().ok().filter(|_| arguments.value("-c --bytes").is_none());
        let lines = if is_head {
            number.map(|last| (1, Some(last)))
        } else {
            number.filter(|_| count.starts_with('+')).map(|first| (first, None))
        };
        self.read_each(&arguments.operands, lines);
        let (piped, count) = (self.piped.take()?, number? as usize);
        let skipped = if is_head { 0 } else { piped.len().saturating_sub(count) };
        Some(piped.into_iter().skip(skipped).take(count).collect())
    }

    fn sed(&mut self, words: &[String]) {
        let mut arguments = Arguments::parse(words, "-e -f --expression --file");
        // BSD sed takes the backup's ending, often empty, as the next word.
        arguments.operands.retain(|word| !matches!(*word, "" | ".bak" | ".orig" | ".old" | ".tmp"));
        let is_given = arguments.value("-e -f --expression --file").is_some();
        let (script, files) = arguments.operands.split_at(usize::from(!is_given).min(arguments.operands.len()));
        self.touch_each(Kind::Run, arguments.values("-f --file"));
        if arguments.has('i') || arguments.value("--in-place").is_some() {
            return self.touch_each(Kind::Edit, files.iter().copied());
        }
        let range = script.first().copied().or(arguments.value("-e")).and_then(|script| script.strip_suffix('p'));
        let lines = range.filter(|_| arguments.has('n')).and_then(|range| {
            let (first, last) = range.split_once(',').unwrap_or((range, range));
            Some((first.parse().ok()?, if last == "$" { None } else { Some(last.parse().ok()?) }))
        });
        self.read_each(files, lines);
    }

    /// `awk`, `jq` and `yq` take a program and then files.
    fn filter_program(&mut self, name: &str, words: &[String]) {
        let (mut kept, mut rest) = (Vec::new(), words.iter());
        while let Some(word) = rest.next() {
            match word.as_str() {
                "--arg" | "--argjson" => drop(rest.nth(1)),
                "--slurpfile" | "--rawfile" => self.touch_each(Kind::Input, rest.nth(1).map(String::as_str)),
                "--args" | "--jsonargs" if kept.iter().any(|word: &String| !word.starts_with('-')) => break,
                "e" | "eval" if name == "yq" => {}
                _ => kept.push(word.clone()),
            }
        }
        let arguments = Arguments::parse(&kept, "-f -F -v -o -p -I --from-file --indent");
        let script = arguments.value("-f --from-file");
        self.touch_each(Kind::Run, script);
        let files = arguments.operands.iter().copied().skip(script.is_none().into()).filter(|word| !word.contains('='));
        self.touch_each(if arguments.has('i') { Kind::Edit } else { Kind::Read }, files);
    }

    fn search(&mut self, words: &[String]) {
        let arguments = Arguments::parse(words, GREP_VALUED);
        self.touch_each(Kind::Input, arguments.values("-f --file"));
        if arguments.value("--files").is_some() {
            return;
        }
        let has_pattern = arguments.value("-e -f --regexp --file").is_some();
        for word in arguments.operands.iter().skip((!has_pattern).into()) {
            if self.resolve(word).is_some_and(|path| self.filter.covers(&path) && self.disk.may_be_file(&path)) {
                self.touch(Kind::Search, word);
            }
        }
    }

    fn copy(&mut self, is_move: bool, words: &[String]) {
        let mut arguments = Arguments::parse(words, "-t -m -e --target-directory --exclude --include");
        let named_folder = arguments.value("-t --target-directory");
        let Some(target) = named_folder.or_else(|| arguments.operands.pop()) else { return };
        let is_folder = |shell: &Self, word: &str| {
            word.ends_with(['/', '.']) || shell.resolve(word).is_some_and(|path| !shell.disk.may_be_file(&path))
        };
        for source in &arguments.operands {
            if !is_folder(self, source) {
                self.touch_each(Kind::Input, (!is_move).then_some(*source));
                let into_folder = named_folder.is_some() || is_folder(self, target);
                self.touch(
                    Kind::Edit,
                    &if into_folder { format!("{target}/{}", paths::name(source)) } else { target.into() },
                );
            } else if !is_move {
                self.give_folder(source);
            }
        }
    }
}
