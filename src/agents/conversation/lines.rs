//! Feeds a conversation from JSON Lines, through the prefilter.

use std::io::{self, Read};

use serde_json::Value;

use super::Conversation;
use crate::agents::action::Reading;
use crate::agents::client::ReadJob;
use crate::agents::jsonl::prefilter::{self, Glance, LastRecord, Markers, RecordReader};
use crate::calendar::Timestamp;

/// One agent's way of writing a conversation down.
pub trait Format {
    /// In every record of a tool call. Such a record is parsed if it names a place where a skill may be.
    const CALL_MARKER: &'static str;

    /// That marker, and one for each other kind of record that matters outside an episode.
    fn markers() -> &'static Markers;

    fn take(&mut self, record: &Value, conversation: &mut Conversation);

    /// Whether it needs every record for now.
    fn is_waiting(&self) -> bool {
        false
    }

    /// When the session ended, if its last record's `timestamp` does not say.
    fn end(&self) -> Option<Timestamp> {
        None
    }
}

struct Reader<'a, F> {
    format: F,
    conversation: Conversation<'a>,
}

pub fn read(format: impl Format, source: &mut dyn Read, job: &mut ReadJob) -> io::Result<Reading> {
    prefilter::run(Reader { format, conversation: Conversation::new(job.filter) }, source, job)
}

impl<F: Format> RecordReader for Reader<'_, F> {
    fn markers() -> &'static Markers {
        F::markers()
    }

    fn glance(&self, marker: &str, _: &[u8], _: usize) -> Glance {
        if marker == F::CALL_MARKER { Glance::IfNamed } else { Glance::Wanted }
    }

    fn is_named(&self, line: &[u8]) -> bool {
        let Conversation { filter, cwd, .. } = &self.conversation;
        filter.is_named_in(line) || filter.is_near(cwd)
    }

    fn is_waiting(&self) -> bool {
        self.conversation.is_waiting() || self.format.is_waiting()
    }

    fn awaits(&self, _: &[u8], _: &[u8]) -> bool {
        true
    }

    fn needs_last_record_parsed(&self, _: &[u8]) -> bool {
        true
    }

    fn take(&mut self, record: &str) -> serde_json::Result<()> {
        self.format.take(&serde_json::from_str(record)?, &mut self.conversation);
        Ok(())
    }

    fn finish(self, last: LastRecord) -> Reading {
        self.conversation.finish(self.format.end().or(last.time).unwrap_or_default())
    }
}
