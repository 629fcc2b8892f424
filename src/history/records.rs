//! The records of format 2: CBOR maps in which a number names each field.
//!
//! A field that equals its blank is left out, and a reader skips numbers that it does not know. So a
//! new field needs only the next number. A number, once released, keeps its meaning and its blank.

use anyhow::{Result, ensure};
use minicbor::encode::Write;
use minicbor::{Decode, Decoder, Encode, Encoder, decode, encode};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::contents::{Contents, Entry, Key, Ledger, key_of};
use super::forgetting::Forgetting;
use super::memory::{Sighting, SkillMemory, UseMark};
use crate::agents::Agent;
use crate::episode::{Episode, ToolError, Usage};
use crate::observation::{Fork, Listing, Observation, Origin, Sessions, Skipped, Span};
use crate::observe::{Transcript, Watched};
use crate::words::{Ended, ErrorClass, Kind, Outcome, Trigger, Via};

/// The ledger is kept twice, since losing it would bring back what was forgotten.
pub const LEDGER_KEYS: [Key; 2] = [0, 1];

/// One of its parts is set.
#[derive(Default)]
pub struct Record {
    pub entry: Option<Entry>,
    pub skill: Option<SkillMemory>,
    pub ledger: Option<Ledger>,
}

/// A record as the file has it.
pub struct Row {
    pub key: Key,
    pub checksum: i64,
    pub body: Vec<u8>,
}

macro_rules! record {
    ($type:ty, blank: $blank:expr, $($tag:literal: $field:ident),+ $(,)?) => {
        impl<C> Encode<C> for $type {
            fn encode<W: Write>(&self, out: &mut Encoder<W>, _: &mut C) -> Result<(), encode::Error<W::Error>> {
                // Every field is named, so a new one does not compile until it has a number.
                let (Self { $($field),+ }, blank): (&Self, Self) = (self, $blank);
                out.map([$(u64::from(*$field != blank.$field)),+].iter().sum())?;
                $(if *$field != blank.$field {
                    out.u8($tag)?.encode($field)?;
                })+
                Ok(())
            }
        }

        impl<C> Decode<'_, C> for $type {
            fn decode(source: &mut Decoder, _: &mut C) -> Result<Self, decode::Error> {
                let mut record: Self = $blank;
                for _ in 0..source.map()?.unwrap_or_default() {
                    match source.u32()? {
                        $($tag => record.$field = source.decode()?,)+
                        _ => source.skip()?,
                    }
                }
                Ok(record)
            }
        }
    };
}

macro_rules! stored_as_words {
    ($($type:ty),+) => {$(
        impl<C> Encode<C> for $type {
            fn encode<W: Write>(&self, out: &mut Encoder<W>, _: &mut C) -> Result<(), encode::Error<W::Error>> {
                out.str(self.as_str())?.ok()
            }
        }

        impl<C> Decode<'_, C> for $type {
            fn decode(source: &mut Decoder, _: &mut C) -> Result<Self, decode::Error> {
                source.str()?.parse().map_err(decode::Error::message)
            }
        }
    )+};
}

stored_as_words!(Agent, Kind, Via, Outcome, Trigger, Ended, ErrorClass);

record!(Record, blank: Self::default(), 0: entry, 1: skill, 2: ledger);
record!(Entry, blank: Self { stamp: 0, rules: 0, transcript: Transcript::new(Agent::DEFAULT) },
    0: stamp, 1: rules, 2: transcript);
record!(Transcript, blank: Self::new(Agent::DEFAULT),
    0: agent, 1: sessions, 2: observations, 3: skipped, 4: empty_globs);
record!(Sessions, blank: Self::default(), 0: spans, 1: origins, 2: listings);
record!(Span, blank: Self::default(),
    0: session, 1: cwd, 2: start, 3: end, 4: is_subagent, 5: forked_from, 6: project, 7: is_unanswered,
    8: model, 9: context_tokens);
record!(Origin, blank: Self::default(), 0: session, 1: subagent, 2: model);
record!(Listing, blank: Self::default(), 0: session, 1: time, 2: entries, 3: undescribed);
record!(Observation, blank: Self::new("", 0, 0, Kind::Read, Via::Tool),
    0: call, 1: time, 2: origin, 3: kind, 4: via, 5: outcome, 6: path, 7: real, 8: name, 9: trigger, 10: fork,
    11: provisional, 12: copied, 13: is_survey, 14: is_script_output, 15: too_large, 16: first_line,
    17: last_line, 18: total_lines, 19: chars, 20: episode);
record!(Episode, blank: Self::default(),
    0: requests, 1: calls, 2: errors, 3: usage, 4: last_time, 5: ended, 6: subagents, 7: subagent_tokens, 8: lookups,
    9: scratch_scripts, 10: scratch_chars);
record!(Usage, blank: Self::default(), 0: output, 1: input, 2: cached);
record!(ToolError, blank: Self::default(), 0: call, 1: time, 2: tool, 3: class, 4: subject);
record!(Skipped, blank: Self::default(),
    0: damaged_lines, 1: oversized_lines, 2: unparsed_commands, 3: strange_records);
record!(SkillMemory, blank: Self::default(), 0: skill_id, 1: installed_since, 2: files);
record!(Sighting, blank: Self::default(), 0: appeared, 1: is_orphan, 2: led_since);
record!(Ledger, blank: Self::default(), 0: watched, 1: forgotten, 2: syncs, 3: record_count);
record!(Watched, blank: Self::default(), 0: folders, 1: command_folders, 2: commands);
record!(Forgetting, blank: Self::default(), 0: before, 1: sessions, 2: folders, 3: whole_projects, 4: use_marks);
record!(UseMark, blank: Self::default(), 0: skill, 1: file);

impl<C> Encode<C> for Fork {
    fn encode<W: Write>(&self, out: &mut Encoder<W>, _: &mut C) -> Result<(), encode::Error<W::Error>> {
        let parts = match self {
            Self::No => ("no", None),
            Self::Call { subagent } => ("call", subagent.as_deref()),
            Self::Body => ("body", None),
        };
        out.encode(parts)?.ok()
    }
}

impl<C> Decode<'_, C> for Fork {
    fn decode(source: &mut Decoder, _: &mut C) -> Result<Self, decode::Error> {
        Ok(match source.decode()? {
            ("call", subagent) => Self::Call { subagent },
            ("body", _) => Self::Body,
            _ => Self::No,
        })
    }
}

fn checksum(key: Key, body: &[u8]) -> i64 {
    xxh3_64_with_seed(body, key as u64) as i64
}

pub fn skill_key(skill_id: &str) -> Key {
    key_of(format!("skill {skill_id}").as_bytes())
}

impl Row {
    fn new(key: Key, tag: u8, part: &impl Encode<()>) -> Result<Self> {
        let mut out = Encoder::new(Vec::new());
        out.map(1)?.u8(tag)?.encode(part)?;
        let body = out.into_writer();
        Ok(Self { key, checksum: checksum(key, &body), body })
    }

    pub fn of_entry(key: Key, entry: &Entry) -> Result<Self> {
        Self::new(key, 0, entry)
    }

    pub fn of_skill(skill: &SkillMemory) -> Result<Self> {
        Self::new(skill_key(&skill.skill_id), 1, skill)
    }

    pub fn of_ledger(key: Key, ledger: &Ledger) -> Result<Self> {
        Self::new(key, 2, ledger)
    }

    pub fn is_sound(&self) -> bool {
        checksum(self.key, &self.body) == self.checksum
    }

    pub fn record(&self) -> Result<Record> {
        ensure!(self.is_sound(), "a record does not match its checksum");
        Ok(minicbor::decode(&self.body)?)
    }
}

impl Contents {
    pub fn add(&mut self, key: Key, record: Record) {
        record.entry.into_iter().for_each(|entry| self.add_entry(key, entry));
        self.skills.extend(record.skill.map(|skill| (skill.skill_id.clone(), skill)));
        if let Some(ledger) = record.ledger {
            self.ledger.take_in(&ledger);
            self.ledger.record_count = self.ledger.record_count.max(ledger.record_count);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_from_a_later_release_is_skipped_and_an_absent_one_is_blank() {
        let mut out = Encoder::new(Vec::new());
        out.map(2).unwrap().u8(200).unwrap().encode(["new", "field"]).unwrap().u8(0).unwrap().str("s1").unwrap();
        assert_eq!(
            minicbor::decode::<Span>(&out.into_writer()).unwrap(),
            Span { session: "s1".into(), ..Span::default() }
        );
    }
}
