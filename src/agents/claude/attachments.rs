//! Attachments: files mentioned with `@`, skill listings, and the ends of background commands.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::calls::take_file_details;
use super::reader::{Place, Reader};
use super::record::{Attachment, Details, Record, text_of};
use crate::agents::action::Action;
use crate::agents::jsonl::one_or_many::shaped;
use crate::observation::Listing;
use crate::words::{Kind, Via};

impl Reader<'_> {
    pub(super) fn take_attachment(&mut self, record: &Record, place: &Place) {
        let attachment = &record.attachment;
        match &*attachment.kind {
            "file" if !self.is_replaying => {
                let Some(path) = attachment.filename.as_ref().and_then(|name| self.resolve(name, &place.cwd)) else {
                    return;
                };
                let call =
                    record.uuid.as_deref().map_or_else(|| format!("{}-{}", place.session, place.time), Into::into);
                let mut seen = self.observe(&call, place, None, Kind::Read, Via::Mention);
                take_file_details(&mut seen, &shaped::<Details>(attachment.content));
                seen.path = Some(path);
                self.add(Action::exact(seen));
            }
            "skill_listing" => {
                let (session, (entries, undescribed)) = (place.session.clone(), remembered_entries(attachment));
                self.reading.sessions.listings.push(Listing { session, time: place.time, entries, undescribed });
            }
            "queued_command" => {
                let prompt = text_of(attachment.prompt);
                self.take_notification(&prompt);
                self.follow_text(&[prompt], place);
            }
            "hook_additional_context" => self.take_injection(record, place),
            "hook_success" if self.is_at_start() => self.take_injection(record, place),
            _ => {}
        }
    }

    fn take_injection(&mut self, record: &Record, place: &Place) {
        const LEAST_CHARS_OF_A_SKILL: usize = 200;
        let text = text_of(record.attachment.content);
        if let Some(call) = record.uuid.as_deref().filter(|_| text.len() >= LEAST_CHARS_OF_A_SKILL) {
            let template = self.observe(call, place, None, Kind::Read, Via::Hook);
            self.add(Action::Injected { template, text });
        }
    }
}

/// A listing's packed entries, and the names that stand in it alone.
type Entries = (String, Vec<String>);

/// A listing is tens of kilobytes, and the same in session after session until a skill changes.
fn remembered_entries(listing: &Attachment) -> Entries {
    const MOST_REMEMBERED: usize = 256;
    thread_local!(static ENTRIES: RefCell<HashMap<u64, Entries>> = RefCell::default());
    let key = xxh3_64_with_seed(listing.content.map_or("", RawValue::get).as_bytes(), listing.names.is_some().into());
    ENTRIES.with_borrow_mut(|remembered| {
        if remembered.len() == MOST_REMEMBERED {
            remembered.clear();
        }
        remembered
            .entry(key)
            .or_insert_with(|| {
                let (text, names) = (text_of(listing.content), shaped::<Vec<String>>(listing.names));
                let entries = listing_entries(&text, &names);
                let undescribed =
                    entries.iter().filter(|(_, _, is_described)| !is_described).map(|(name, ..)| (*name).into());
                (Listing::pack(entries.iter().map(|(name, chars, _)| (*name, *chars))), undescribed.collect())
            })
            .clone()
    })
}

/// Each skill's name, the characters of its entry, and whether that has a description. One may run
/// over several lines, and those may be bullets too.
fn listing_entries<'a>(text: &'a str, names: &'a [String]) -> Vec<(&'a str, usize, bool)> {
    let mut entries: Vec<(&str, usize, bool)> = Vec::new();
    let (mut expected, known): (_, HashSet<&str>) =
        (names.iter().peekable(), names.iter().map(String::as_str).collect());
    for line in text.split('\n') {
        let name = line.strip_prefix("- ").and_then(|entry| {
            if let Some(name) = expected.next_if(|name| {
                entry.strip_prefix(*name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', ' ']))
            }) {
                return Some(name.as_str());
            }
            let label = entry.split_once(": ").map_or(entry.trim_end_matches(':'), |(label, _)| label);
            let name = label.split_once(" (").map_or(label, |(name, _)| name);
            let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "-_:.".contains(c));
            Some(name).filter(|name| if names.is_empty() { is_name(name) } else { known.contains(name) })
        });
        entries.extend(name.map(|name| (name, 0, line.contains(": "))));
        if let Some((_, chars, _)) = entries.last_mut() {
            *chars += line.chars().count() + 1;
        }
    }
    entries
}
