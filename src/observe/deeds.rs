//! Finds the lookups and the scratch code among an episode's calls.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::agents::action::Deed;
use crate::episode::Episode;
use crate::{file_kinds, paths};

/// Inline code shorter than this is a one-off, and no script that a skill should ship.
const LONG_INLINE_CHARS: usize = 600;
const INTERPRETERS: &str = "python python3 py node bun deno tsx ts-node ruby perl php bash sh zsh pwsh Rscript";
/// Words that may stand before the program.
const PREFIXES: &str = "uv run npx time env sudo timeout poetry then do";

pub struct Deeds<'a> {
    /// The skill's folder, by each of its spellings.
    folders: Vec<&'a str>,
    /// The scripts that were written and have not yet been run, by name, with their lengths.
    written: HashMap<&'a str, usize>,
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

impl<'a> Deeds<'a> {
    pub fn new(folders: Vec<&'a str>) -> Self {
        Self { folders, written: HashMap::default() }
    }

    /// By its last two parts, so that `~/…/skills/pdf` and a relative path count too.
    pub fn is_in_skill(&self, path: &str) -> bool {
        let is_in = |folder: &&str| {
            let tail = &folder[paths::parent(paths::parent(folder)).len()..].trim_start_matches('/');
            path.match_indices(tail).any(|(at, _)| matches!(path.as_bytes().get(at + tail.len()), None | Some(b'/')))
        };
        self.folders.iter().any(is_in)
    }

    fn is_skill_folder(&self, path: &str) -> bool {
        self.is_in_skill(path) && (paths::extension(path).is_empty() || path.contains('*'))
    }

    pub fn take(&mut self, deed: &'a Deed, episode: &mut Episode) {
        match deed {
            Deed::StartSubagent => episode.subagents += 1,
            Deed::Look(path) => episode.lookups += u32::from(self.is_skill_folder(&paths::clean(path))),
            Deed::Write { path, chars } => self.note_script(path, *chars),
            Deed::Command(text) => self.take_command(text, episode),
        }
    }

    fn note_script(&mut self, path: &'a str, chars: usize) {
        if file_kinds::is_script(path) && !self.is_in_skill(path) {
            self.written.insert(paths::name(path), chars);
        }
    }

    fn take_command(&mut self, text: &'a str, episode: &mut Episode) {
        static INLINE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:^|[\s/(])(?:python[\d.]*|node|bun|ruby|perl|Rscript) +(?:-[ce] |(?:- [^\n<]*)?<<)").unwrap()
        });
        static SAVED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"\b(?:cat|tee)\b[^\n>]*>? *["']?([^\s"'<>]+\.\w+)"#).unwrap());
        let mut add_script = |chars: usize| {
            (episode.scratch_scripts, episode.scratch_chars) =
                (episode.scratch_scripts + 1, episode.scratch_chars + chars as u64)
        };
        let (commands, document) = split_off_document(text);
        if let Some(inline) = (text.len() >= LONG_INLINE_CHARS).then(|| INLINE.find(commands[0])).flatten() {
            let code = if inline.as_str().ends_with('<') { document } else { &text[inline.end()..] };
            Some(code.chars().count())
                .filter(|chars| *chars >= LONG_INLINE_CHARS)
                .into_iter()
                .for_each(&mut add_script);
        } else if let Some(file) =
            (!document.is_empty()).then(|| SAVED.captures(commands[0].lines().last()?)?.get(1)).flatten()
        {
            self.note_script(file.as_str(), document.chars().count());
        }
        if self.written.is_empty() && !self.folders.iter().any(|folder| text.contains(paths::name(folder))) {
            return;
        }
        let (mut is_inside, mut is_lookup) = (false, false);
        for command in commands.iter().flat_map(|part| part.split([';', '&', '|', '\n'])) {
            let unquoted: Vec<String> = shlex::Shlex::new(command).collect();
            let words = unquoted.iter().map(|word| word.trim_matches(['(', ')']));
            let words: Vec<&str> = words
                .skip_while(|word| word.contains('=') || is_among(PREFIXES, word) || word.parse::<u32>().is_ok())
                .collect();
            let Some((program, arguments)) =
                words.split_first().map(|(program, arguments)| (paths::name(program), arguments))
            else {
                continue;
            };
            let mut operands = arguments.iter().copied().filter(|word| !word.starts_with('-') && !word.contains('>'));
            match program {
                "cd" => is_inside = operands.any(|folder| self.is_in_skill(folder)),
                "ls" | "find" | "tree" | "fd" if is_inside => is_lookup = true,
                "ls" | "find" | "tree" | "fd" | "rg" | "grep" => {
                    is_lookup |= operands.any(|path| self.is_skill_folder(path))
                }
                _ => {
                    let script = if is_among(INTERPRETERS, program) {
                        operands.find(|word| *word != "run").map(paths::name)
                    } else {
                        Some(program)
                    };
                    script.and_then(|name| self.written.remove(name)).into_iter().for_each(&mut add_script);
                }
            }
        }
        episode.lookups += u32::from(is_lookup);
    }
}

/// The commands before and after the first here-document, and its text.
fn split_off_document(text: &str) -> ([&str; 2], &str) {
    let split = || {
        let opening = text.find("<<")?;
        let start = opening + text[opening..].find('\n')?;
        let marker = text[opening..start]
            .trim_start_matches(['<', '-', ' ', '"', '\''])
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()?;
        let end =
            start + text[start..].find(&format!("\n{marker}\n")).or(text[start..].rfind(&format!("\n{marker}")))?;
        Some(([&text[..start], &text[end..]], &text[start + 1..=end]))
    };
    split().unwrap_or(([text, ""], ""))
}
