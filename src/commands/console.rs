//! Standard output for data, and standard error for everything else.

use std::io::{BufWriter, IsTerminal, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use anyhow::Result;
use serde_json::Value;
use terminal_size::{Height, Width};

use crate::analysis::{Answer, Rows};
use crate::render::escape;
use crate::render::formats::{self, Format};
use crate::render::terminal::{ACCENT, BAD, Page, WARNING};

/// A pipe has no width, so nothing sent to one is cut.
const UNLIMITED_WIDTH: usize = 10_000;
const LEAST_WIDTH: usize = 30;

pub struct Console {
    pub format: Format,
    pub width: usize,
    out: BufWriter<Stdout>,
}

fn width_of(terminal: Option<(Width, Height)>) -> usize {
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).filter(|columns| *columns > 0);
    stated.or(terminal.map(|(width, _)| width.0.into())).unwrap_or(UNLIMITED_WIDTH).clamp(LEAST_WIDTH, UNLIMITED_WIDTH)
}

impl Console {
    pub fn new(format: Format) -> Self {
        let width = width_of(terminal_size::terminal_size_of(std::io::stdout()));
        Self { format, width, out: BufWriter::with_capacity(1 << 16, std::io::stdout()) }
    }

    /// Prints a result: as `page` on a terminal, and as its rows in any other format.
    pub fn show(
        &mut self,
        rows: impl FnOnce() -> Rows,
        extra: &Value,
        page: impl FnOnce() -> Result<Page>,
    ) -> Result<()> {
        if self.format == Format::Table { self.styled(&page()?.finish()) } else { self.rows(&rows(), extra) }
    }

    pub fn rows(&mut self, rows: &Rows, extra: &Value) -> Result<()> {
        if self.format == Format::Table {
            return self.styled(&formats::table(rows, self.width).finish());
        }
        Ok(formats::write(&mut self.out, self.format, [rows], extra)?)
    }

    /// As [`Self::rows`], for a result that may be long.
    pub fn answer(&mut self, answer: &Answer, extra: &Value) -> Result<()> {
        if self.format == Format::Table {
            return self.rows(&answer.rows(), extra);
        }
        Ok(formats::write(&mut self.out, self.format, answer.batches(), extra)?)
    }

    pub fn line(&mut self, text: &str) -> Result<()> {
        self.bytes(format!("{}\n", escape::printable(text)).as_bytes())
    }

    /// Prints text with colours in it, which go where they are not wanted.
    pub fn styled(&mut self, text: &str) -> Result<()> {
        if AutoStream::choice(&std::io::stdout()) == ColorChoice::Never {
            return anstream::adapter::strip_str(text).try_for_each(|plain| self.bytes(plain.as_bytes()));
        }
        self.flush()?;
        Ok(anstream::stdout().write_all(text.as_bytes())?)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.out.write_all(bytes)?)
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

fn tell(style: Style, label: &str, message: &str) {
    let text = format!("{style}{label}:{style:#} {}", escape::printable_lines(message));
    let wrapping = textwrap::Options::new(width_of(terminal_size::terminal_size_of(std::io::stderr())));
    // A path that is broken cannot be copied.
    let wrapping = wrapping.word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(false);
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(anstream::stderr(), "{}", textwrap::fill(&text, wrapping));
}

pub fn error(message: &str) {
    tell(BAD.bold(), "error", message);
}

pub fn warning(message: &str) {
    tell(WARNING.bold(), "warning", message);
}

pub fn note(message: &str) {
    tell(ACCENT.bold(), "note", message);
}

/// Asks a question that only a person at a terminal can answer.
pub fn confirm(question: &str) -> Result<bool> {
    require_terminal(question)?;
    write!(std::io::stderr(), "{} [y/N] ", escape::printable(question))?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn require_terminal(question: &str) -> Result<()> {
    anyhow::ensure!(
        std::io::stdin().is_terminal(),
        "{question} There is no terminal to ask on; pass --yes to go ahead"
    );
    Ok(())
}

/// Lets the user untick items, and returns the positions of those that are left.
pub fn checklist(question: &str, items: &[String]) -> Result<Vec<usize>> {
    require_terminal(question)?;
    writeln!(std::io::stderr(), "{question}")?;
    let list = dialoguer::MultiSelect::new().with_prompt("Space unticks, Enter goes ahead, Esc cancels").report(false);
    Ok(list.items_checked(items.iter().map(|item| (escape::printable(item), true))).interact_opt()?.unwrap_or_default())
}
