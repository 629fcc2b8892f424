//! Reads a Cursor transcript. Its records have no ids and no folder, and only prompts have a time.

use std::sync::LazyLock;

use chrono::NaiveDateTime;
use foldhash::HashMap;
use regex::Regex;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::agents::conversation::{Answer, Attached, Conversation, Format, Status, Tool, edited_by_patch};
use crate::agents::fields::{between, text, texts};
use crate::agents::jsonl::prefilter::Markers;
use crate::calendar::{self, Timestamp};
use crate::words::Trigger;
use crate::{disk, paths};

/// The project's folder is looked for among this many calls.
const CALLS_SEARCHED: usize = 200;

pub struct Reader {
    session: String,
    subagent: Option<String>,
    /// The project's path, with hyphens for all but letters and digits. Empty once it is of no more use.
    slug: String,
    calls_searched: usize,
    /// The latest prompt's, or else when the file was last written.
    time: Timestamp,
    /// How often each call has been made, by a hash of it.
    repeats: HashMap<u64, usize>,
}

fn slug_of(path: &str) -> String {
    let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// A time such as `Monday, Aug 31, 2026, 7:31 AM (UTC-5)`.
fn prompt_time(prompt: &str) -> Option<Timestamp> {
    let stamp = between(prompt, "<timestamp>", "</timestamp>")?.split_once(", ")?.1;
    let (local, zone) = stamp.strip_suffix(')')?.split_once(" (UTC")?;
    let local = NaiveDateTime::parse_from_str(local, "%B %d, %Y, %I:%M %p").ok()?;
    let (hours, minutes) = zone.get(1..).map_or(("0", "0"), |offset| offset.split_once(':').unwrap_or((offset, "0")));
    let offset = (i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?)) * 60_000;
    let time = local.and_utc().timestamp_millis() + if zone.starts_with('-') { offset } else { -offset };
    (0..=calendar::LATEST).contains(&time).then_some(time)
}

impl Reader {
    /// The path is `SLUG/agent-transcripts/[ID/]ID.jsonl`, or for a subagent `…/ID/subagents/OWN.jsonl`.
    pub fn new(path: &str, modified: Timestamp) -> Self {
        let (own, folder) = (paths::split_extension(paths::name(path)).0, paths::parent(path));
        let is_subagent = paths::name(folder) == "subagents";
        let holder = paths::ancestors(folder).find(|folder| paths::name(folder) == super::TRANSCRIPTS);
        Self {
            session: if is_subagent { paths::name(paths::parent(folder)) } else { own }.into(),
            subagent: is_subagent.then(|| own.into()),
            slug: holder.map(|holder| slug_of(paths::name(paths::parent(holder)))).unwrap_or_default(),
            calls_searched: 0,
            time: modified,
            repeats: HashMap::default(),
        }
    }

    fn id_for(&mut self, what: &str) -> String {
        let hash = xxh3_64(format!("{} {:?} {what}", self.session, self.subagent).as_bytes());
        let repeat = self.repeats.entry(hash).or_default();
        *repeat += 1;
        format!("{hash:016x}-{repeat}")
    }

    fn take_prompt(&mut self, prompt: &str, conversation: &mut Conversation) {
        static HEADING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^Skill Name: (.+)\nPath: (.+)$").unwrap());
        let attached = between(prompt, "<manually_attached_skills>", "</manually_attached_skills>").unwrap_or_default();
        for (heading, body) in HEADING.captures_iter(attached).zip(HEADING.split(attached).skip(1)) {
            let (name, file) = (heading[1].trim(), paths::clean(heading[2].trim()));
            let skill =
                Attached { id: self.id_for(&file), name, folder: paths::parent(&file), chars: body.chars().count() };
            conversation.attach(skill, Trigger::User);
        }
    }

    /// The project is the first folder that a call names and that has the transcript's slug.
    fn look_for_project(&mut self, input: &Value, conversation: &mut Conversation) {
        for key in ["path", "working_directory", "target_directory"] {
            let path = paths::clean(text(&input[key]));
            if let Some(project) = paths::ancestors(&path)
                .filter(|folder| paths::is_absolute(folder))
                .find(|folder| slug_of(folder) == self.slug)
            {
                conversation.found_folder(project);
                return self.slug.clear();
            }
        }
        self.calls_searched += 1;
    }

    fn take_call(&mut self, call: &Value, conversation: &mut Conversation) {
        let (name, input) = (text(&call["name"]), &call["input"]);
        if self.is_waiting() {
            self.look_for_project(input, conversation);
        }
        let path = text(&input["path"]);
        let tool = match name {
            "Read" | "ReadFile" => Tool::read_from_offset(path, input),
            "Shell" => Tool::Shell { command: text(&input["command"]), folder: input["working_directory"].as_str() },
            "StrReplace" | "Write" | "Delete" => Tool::Edit { paths: vec![path] },
            "ApplyPatch" => edited_by_patch(text(input)),
            "Grep" | "rg" => Tool::Search { path },
            _ => return,
        };
        let id = self.id_for(&call.to_string());
        conversation.call(&id, name, tool);
        conversation.answer(&id, &Answer { status: Status::Unrecorded, ..Answer::default() });
    }
}

impl Format for Reader {
    const CALL_MARKER: &'static str = "_use\"";

    fn markers() -> &'static Markers {
        static ALL: LazyLock<Markers> = LazyLock::new(|| Markers::new(&[Reader::CALL_MARKER, "(UTC", "_skills"]));
        &ALL
    }

    fn take(&mut self, record: &Value, conversation: &mut Conversation) {
        let (Some(role), content) = (record["role"].as_str(), &record["message"]["content"]) else { return };
        if role == "user" {
            self.time = texts(content).find_map(prompt_time).unwrap_or(self.time);
        }
        (conversation.time, conversation.subagent) = (self.time, self.subagent.clone());
        conversation.begin(&self.session, "");
        if role == "user" {
            conversation.prompt();
            return texts(content).for_each(|prompt| self.take_prompt(prompt, conversation));
        }
        conversation.reply("", None);
        let calls = disk::items(content).iter().filter(|block| block["type"] == "tool_use");
        calls.for_each(|call| self.take_call(call, conversation));
    }

    fn is_waiting(&self) -> bool {
        !self.slug.is_empty() && self.calls_searched < CALLS_SEARCHED
    }

    fn end(&self) -> Option<Timestamp> {
        Some(self.time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompts_time_is_read_in_its_zone() {
        for (stamp, wanted) in [
            ("Monday, Aug 31, 2026, 7:31 AM (UTC-5)", "2026-08-31T12:31:00Z"),
            ("Friday, May 1, 2026, 12:05 PM (UTC+5:30)", "2026-05-01T06:35:00Z"),
            ("Tuesday, September 1, 2026, 11:00 PM (UTC)", "2026-09-01T23:00:00Z"),
        ] {
            assert_eq!(prompt_time(&format!("<timestamp>{stamp}</timestamp>")), calendar::parse_time(wanted));
        }
    }
}
