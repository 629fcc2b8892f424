//! Files that are read or written through an MCP server's tools. Each server names its own, so the
//! verb that starts a tool's name has to tell what it does.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::paths;
use crate::transcripts::loose::{Loose, shaped};
use crate::words::Kind;

pub const PREFIX: &str = "mcp__";

#[derive(Deserialize, Default)]
#[serde(default)]
struct Input {
    path: Loose,
    paths: Loose,
    #[serde(alias = "filePath", alias = "filepath", alias = "file")]
    file_path: Loose,
}

pub fn kind_of_tool(tool: &[u8]) -> Option<Kind> {
    let (_server, name) = str::from_utf8(tool.strip_prefix(PREFIX.as_bytes())?).ok()?.rsplit_once("__")?;
    let starts_with = |verbs: &[&str]| verbs.iter().any(|verb| name.to_ascii_lowercase().starts_with(verb));
    match () {
        _ if starts_with(&["read", "view", "get_file_content", "get_file_text"]) => Some(Kind::Read),
        _ if starts_with(&["write", "edit"]) => Some(Kind::Edit),
        _ => None,
    }
}

/// A relative path is left out: it starts from the server's folder, or from a repository elsewhere.
pub fn paths_in(input: Option<&RawValue>) -> impl Iterator<Item = String> {
    let Input { path, paths, file_path } = shaped(input);
    let named = [path, paths, file_path].into_iter().flat_map(|field| field.texts);
    named.filter(|path| paths::is_absolute(path) || path.starts_with('~'))
}
