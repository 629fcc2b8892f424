//! Text being put together for a terminal. Everything that enters it is made printable.

use anstyle::Style;

use super::{DIM, Grid, PLAIN};
use crate::phrase;
use crate::render::escape;

/// Sentences are easier to read when they are no wider than this.
const PROSE_WIDTH: usize = 100;

pub struct Page {
    width: usize,
    text: String,
}

pub(super) fn wrap(out: &mut String, style: Style, indent: &str, text: &str, width: usize) {
    let options = textwrap::Options::new(width).initial_indent(indent).subsequent_indent(indent);
    // A path that is broken cannot be copied, so only a word wider than the terminal is.
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(width < PROSE_WIDTH);
    for line in textwrap::wrap(text, options) {
        *out += &format!("{style}{line}{style:#}\n");
    }
}

impl Page {
    pub fn new(width: usize) -> Self {
        Self { width, text: String::new() }
    }

    pub fn styled(&mut self, style: Style, text: &str) {
        self.indented(style, "", text);
    }

    pub fn indented(&mut self, style: Style, indent: &str, text: &str) {
        wrap(&mut self.text, style, indent, &escape::printable(text), self.width.min(PROSE_WIDTH));
    }

    pub fn line(&mut self, text: &str) {
        self.styled(PLAIN, text);
    }

    pub fn hint(&mut self, text: &str) {
        self.styled(DIM, text);
    }

    /// Ends a paragraph.
    pub fn blank(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn grid(&mut self, grid: &Grid) {
        grid.render(self.width, self.width.min(PROSE_WIDTH), &mut self.text);
    }

    /// As [`Self::grid`], and names the columns that did not fit.
    pub fn whole_grid(&mut self, grid: &Grid) {
        let dropped = grid.render(self.width, self.width.min(PROSE_WIDTH), &mut self.text);
        if !dropped.is_empty() {
            self.hint(&format!("No room for {}; --json has every column.", phrase::some_of(&dropped, 4)));
        }
    }

    pub fn finish(mut self) -> String {
        if self.text.ends_with("\n\n") {
            self.text.pop();
        }
        self.text
    }
}
