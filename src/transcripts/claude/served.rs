//! Files that are read or written through an MCP server's tools. Each server names its own, so the
//! verb that starts a tool's name has to tell what it does.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::paths;
use crate::transcripts::loose::{Loose, shaped};
use crate::transcripts::reach::Reach;
use crate::words::Kind;

pub const PREFIX: &str = "mcp__";

#[derive(Deserialize, Default)]
#[serde(default)]
struct Input<'a> {
    path: Loose,
    paths: Loose,
    file_path: Loose,
    #[serde(rename = "filePath")]
    camel_case_path: Loose,
    #[serde(borrow, rename = "dryRun", alias = "dry_run")]
    dry_run: Option<&'a RawValue>,
}

pub fn kind_of_tool(tool: &[u8]) -> Option<Kind> {
    let (_server, name) = str::from_utf8(tool.strip_prefix(PREFIX.as_bytes())?).ok()?.rsplit_once("__")?;
    let verb_length = 1 + name.bytes().skip(1).take_while(u8::is_ascii_lowercase).count();
    match &*name.get(..verb_length)?.to_ascii_lowercase() {
        "read" | "view" => Some(Kind::Read),
        "write" | "edit" => Some(Kind::Edit),
        _ => None,
    }
}

/// A relative path is left out: it starts from the server's folder, or from a repository elsewhere.
pub fn paths_in(input: Option<&RawValue>) -> impl Iterator<Item = String> {
    let Input { path, paths, file_path, camel_case_path, dry_run } = shaped(input);
    let is_dry = shaped::<bool>(dry_run);
    let named = [path, paths, file_path, camel_case_path].into_iter().flat_map(|field| field.texts);
    named.filter(move |path| !is_dry && (paths::is_absolute(path) || path.starts_with('~')))
}

/// An address, a pattern or a range of lines can stand where a path does, and must not be kept.
pub fn is_file(path: &str, reach: &Reach) -> bool {
    let is_plain =
        || !path.get(2..).unwrap_or_default().contains(|c: char| c.is_control() || "?*:=;|\"<>{}#".contains(c));
    reach.has_file(path) || (is_plain() && reach.may_be_file(path))
}
