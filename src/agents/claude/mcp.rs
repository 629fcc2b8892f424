//! Files that are read or written through an MCP server's tools. Each server names its own, so the
//! verb that starts a tool's name has to tell what it does.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::agents::jsonl::one_or_many::{OneOrMany, shaped};
use crate::paths;
use crate::words::Kind;

pub const PREFIX: &str = "mcp__";

#[derive(Deserialize, Default)]
#[serde(default)]
struct Input<'a> {
    path: OneOrMany,
    paths: OneOrMany,
    file_path: OneOrMany,
    #[serde(rename = "filePath")]
    camel_case_path: OneOrMany,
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
