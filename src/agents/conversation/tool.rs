//! Tool calls and their results, in the terms that all agents share.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

pub enum Tool<'a> {
    Skill {
        name: &'a str,
    },
    /// With the first and last line that it asked for, counted from 1.
    Read {
        path: &'a str,
        first: Option<u32>,
        last: Option<u32>,
    },
    Edit {
        paths: Vec<&'a str>,
    },
    Write {
        path: &'a str,
        text: &'a str,
    },
    /// It searches a file or a folder.
    Search {
        path: &'a str,
    },
    List {
        path: &'a str,
    },
    Shell {
        command: &'a str,
        folder: Option<&'a str>,
    },
    Subagent,
    Other,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    #[default]
    Done,
    Exited(i32),
    /// The tool could not do it.
    Failed,
    /// The user or a rule did not allow it.
    Denied,
    /// The transcript will never say.
    Unrecorded,
}

#[derive(Default)]
pub struct Answer<'a> {
    pub status: Status,
    pub text: &'a str,
    /// The lines that a read gave, if the result says so.
    pub lines: Option<Lines>,
    /// A read was refused or cut short for its size.
    pub is_too_large: bool,
    /// The folder of the skill that was loaded.
    pub folder: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
    pub total: Option<u32>,
}

/// Models also write numbers as strings.
pub fn line_number(value: &Value) -> Option<u32> {
    value.as_u64().and_then(|number| number.try_into().ok()).or_else(|| value.as_str()?.parse().ok())
}

/// The files that a patch in OpenAI's format changes.
pub fn edited_by_patch(patch: &str) -> Tool<'_> {
    let starts = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let paths = patch.lines().filter_map(|line| starts.iter().find_map(|start| line.strip_prefix(start)));
    Tool::Edit { paths: paths.map(str::trim).collect() }
}

impl<'a> Tool<'a> {
    /// A read that takes an `offset`, counted from 1, and a `limit`.
    pub fn read_from_offset(path: &'a str, input: &Value) -> Self {
        let (offset, limit) = (line_number(&input["offset"]).map(|first| first.max(1)), line_number(&input["limit"]));
        let last = limit.map(|limit| (offset.unwrap_or(1) - 1).saturating_add(limit));
        Self::Read { path, first: offset, last }
    }
}

impl Lines {
    /// From a notice such as `Showing lines 10-14 of 41`.
    pub fn in_notice(notice: &str) -> Option<Self> {
        static RANGE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)Showing lines (\d+)-(\d+) of (\d+)").unwrap());
        let [first, last, total] = RANGE.captures(notice)?.extract().1.map(|number| number.parse().ok());
        Some(Self { first: first?, last: last?, total })
    }
}
