//! What both the reference graph and lint need to know of a skill's Markdown.

/// Each stands for the skill's folder at the start of a path.
pub const FOLDER_PLACEHOLDERS: [&str; 3] = ["${CLAUDE_SKILL_DIR}/", "$CLAUDE_SKILL_DIR/", "{baseDir}/"];

/// The language of the fenced block after a line, given that of the block before it.
pub fn fence_after<'a>(line: &'a str, before: Option<&'a str>) -> Option<&'a str> {
    let line = line.trim_ascii_start();
    if !line.starts_with("```") && !line.starts_with("~~~") {
        return before;
    }
    before.is_none().then(|| line.trim_start_matches(['`', '~']).trim())
}
