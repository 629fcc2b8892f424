//! Follows the fenced blocks of code in Markdown, line by line.

#[derive(Default)]
pub struct Fences<'a> {
    /// The backticks or tildes that opened the current block, and its language.
    open: Option<(&'a str, &'a str)>,
    /// It is a sample of Markdown, and a block of the sample's own is open.
    has_inner_block: bool,
}

impl<'a> Fences<'a> {
    /// The language of the block that the last line left open, which may be empty.
    pub fn language(&self) -> Option<&'a str> {
        self.open.map(|(_, language)| language)
    }

    /// Takes the next line, and says whether it is a fence.
    pub fn take(&mut self, line: &'a str) -> bool {
        let line = line.trim_ascii_start();
        if !line.starts_with("```") && !line.starts_with("~~~") {
            return false;
        }
        let mark = char::from(line.as_bytes()[0]);
        let (marks, language) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        match (self.open, language.trim()) {
            (_, language) if language.contains('`') => return false,
            (None, language) => self.open = Some((marks, language)),
            (Some((opener, _)), _) if !marks.starts_with(opener) => {}
            (Some(_), "") if self.has_inner_block => self.has_inner_block = false,
            (Some(_), "") => self.open = None,
            // Markdown would end the sample with its first block. Its author and the model read on.
            (Some((_, outer)), _) => self.has_inner_block = matches!(outer, "markdown" | "md" | "mdx"),
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn language_after(text: &str) -> Option<&str> {
        let mut fences = Fences::default();
        for line in text.lines() {
            fences.take(line);
        }
        fences.language()
    }

    #[test]
    fn a_sample_of_markdown_goes_on_after_a_block_of_its_own() {
        assert_eq!(language_after("```md\n```sh\nls\n```"), Some("md"));
        assert_eq!(language_after("```md\n```sh\nls\n```\n```"), None);
        assert_eq!(language_after("```sh\n```sh\nls\n```"), None);
    }
}
