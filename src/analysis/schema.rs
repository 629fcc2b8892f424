//! The tables that queries see, column by column.

use std::sync::Arc;

use super::catalog::{FileFacts, SightingFacts, SkillFacts};
use super::columns::Derivation::{Day, Machine, Tokens, Week};
use super::columns::Values::{Derived, Flag, Number, Text, Time};
use super::columns::{Definition, Description};
use super::episodes::{EpisodeFacts, ErrorFacts};
use super::offers::OfferFacts;
use crate::events::{Event, Session};
use crate::skills::mentions::Mention;
use crate::skills::references::Link;
use crate::words::words;

words!(Table {
    Events = "events",
    Sessions = "sessions",
    Episodes = "episodes",
    Errors = "errors",
    Listings = "listings",
    Skills = "skills",
    Files = "files",
    Links = "links",
    Sightings = "sightings",
    Mentions = "mentions",
});

impl Table {
    pub const ALL: [Self; 10] = [
        Self::Events,
        Self::Sessions,
        Self::Episodes,
        Self::Errors,
        Self::Listings,
        Self::Skills,
        Self::Files,
        Self::Links,
        Self::Sightings,
        Self::Mentions,
    ];

    pub fn columns(self) -> Vec<Description> {
        fn describe<T>(definitions: Vec<Definition<T>>) -> Vec<Description> {
            definitions.iter().map(Definition::describe).collect()
        }
        match self {
            Self::Events => describe(events()),
            Self::Sessions => describe(sessions()),
            Self::Episodes => describe(episodes()),
            Self::Errors => describe(errors()),
            Self::Listings => describe(listings()),
            Self::Skills => describe(skills()),
            Self::Files => describe(files()),
            Self::Links => describe(links()),
            Self::Sightings => describe(sightings()),
            Self::Mentions => describe(mentions()),
        }
    }

    /// The columns that tell one row from another.
    pub fn key(self) -> &'static [&'static str] {
        match self {
            Self::Events => &["id"],
            Self::Sessions => &["session"],
            Self::Episodes => &["activation"],
            Self::Errors => &["call"],
            Self::Listings => &["session", "skill_id"],
            Self::Skills => &["skill_id"],
            Self::Files => &["skill_id", "file"],
            Self::Links => &["skill_id", "file", "source_skill_id", "source", "kind"],
            Self::Sightings => &["machine", "skill_id", "file", "version"],
            Self::Mentions => &["skill_id", "source_skill_id", "source"],
        }
    }

    /// Whether its rows happened at a time, as opposed to describing the disk now.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Events | Self::Sessions | Self::Episodes | Self::Errors | Self::Listings)
    }
}

const SKILL_ID: &str = "Tells skills with one name apart";
const SKILL: &str = "The skill's name as a user types it";
const SCOPE: &str = "personal, project, plugin, managed, command, bundled or other";
const FILE: &str = "The path within the skill's folder";
const PROJECT: &str = "The checkout or folder in which the session started";
const AGENT: &str = "The agent, as --agent names it";
const SESSION: &str = "The conversation, its subagents included";
const VERSION: &str = "The plugin's version; empty outside a plugin cache";
const TOKENS: &str = "An estimate from chars";

fn common<T>(is_timed: bool, mut own: Vec<Definition<T>>) -> Vec<Definition<T>> {
    if is_timed {
        own.push(Definition("day", "The local date, as 2026-12-24", Derived(Day)));
        own.push(Definition("week", "The local ISO week, as 2026-W52", Derived(Week)));
    }
    own.push(Definition("machine", "The machine that exported the row, or local", Derived(Machine)));
    own
}

#[rustfmt::skip]
pub fn events<'a>() -> Vec<Definition<Event<'a>>> {
    common(true, vec![
        Definition("id", "Stable across scans and machines", Text(|e| Some(e.id.as_str()))),
        Definition("time", "When the call was made, in UTC", Time(|e| e.seen.time)),
        Definition("agent", AGENT, Text(|e| Some(e.session.agent.as_str()))),
        Definition("session", SESSION, Text(|e| Some(&e.session.id))),
        Definition("subagent", "The subagent that made the call", Text(|e| e.origin.subagent.as_deref())),
        Definition("project", PROJECT, Text(|e| e.session.project.as_deref())),
        Definition("model", "The model that made the call, or answered a typed skill", Text(|e| e.origin.model.as_deref())),
        Definition("call", "The id of the tool call or of the typed command's record", Text(|e| Some(&e.seen.call))),
        Definition("kind", "activation, read, run, input, search or edit", Text(|e| Some(e.seen.kind.as_str()))),
        Definition("skill", SKILL, Text(|e| Some(&e.skill.name))),
        Definition("scope", SCOPE, Text(|e| Some(e.skill.scope.as_str()))),
        Definition("skill_id", SKILL_ID, Text(|e| Some(&e.skill.id))),
        Definition("file", "The path within the skill's folder; null for an activation", Text(|e| e.file)),
        Definition("trigger", "model, user or preload; activations only", Text(|e| Some(e.seen.trigger?.as_str()))),
        Definition("via", "tool, shell, mention or hook", Text(|e| Some(e.seen.via.as_str()))),
        Definition("outcome", "ok, failed, missing, refused or unknown", Text(|e| Some(e.seen.outcome.as_str()))),
        Definition("happened", "False when the outcome is missing or refused", Flag(|e| e.seen.outcome.happened())),
        Definition("context", "active, authoring, direct or survey", Text(|e| Some(e.context.as_str()))),
        Definition("activation", "The id of the activation that an active event follows", Text(|e| Some(e.activation.as_ref()?.as_str()))),
        Definition("is_load", "A read, run, input or search that happened, other than while authoring or surveying", Flag(|e| e.is_load())),
        Definition("first_line", "The first line read", Number(|e| e.seen.first_line.map(Into::into))),
        Definition("last_line", "The last line read; null for the end of the file or when unknown", Number(|e| e.seen.last_line.map(Into::into))),
        Definition("total_lines", "The lines that the file had", Number(|e| e.seen.total_lines.map(Into::into))),
        Definition("too_large", "The read was refused or cut short for its size", Flag(|e| e.seen.too_large)),
        Definition("chars", "Characters put in context, where known", Number(|e| e.chars.map(Into::into))),
        Definition("tokens", TOKENS, Derived(Tokens("chars"))),
        Definition("version", VERSION, Text(|e| Some(e.version))),
    ])
}

#[rustfmt::skip]
pub fn sessions() -> Vec<Definition<Arc<Session>>> {
    common(true, vec![
        Definition("session", SESSION, Text(|s| Some(&s.id))),
        Definition("agent", AGENT, Text(|s| Some(s.agent.as_str()))),
        Definition("project", PROJECT, Text(|s| s.project.as_deref())),
        Definition("time", "Its first record, in UTC", Time(|s| s.start)),
        Definition("ended", "Its last record, in UTC", Time(|s| s.end)),
        Definition("answered", "A model replied in it", Flag(|s| s.is_answered)),
        Definition("model", "The first model that replied", Text(|s| s.model.as_deref())),
        Definition("context_tokens", "How large its context had grown by its end", Number(|s| s.context_tokens.map(|tokens| tokens as i64))),
    ])
}

#[rustfmt::skip]
pub fn episodes<'a>() -> Vec<Definition<EpisodeFacts<'a>>> {
    common(true, vec![
        Definition("activation", "The id of the event that began it", Text(|e| Some(e.activation.id.as_str()))),
        Definition("call", "The id of that event's call", Text(|e| Some(&e.activation.seen.call))),
        Definition("time", "When it began, in UTC", Time(|e| e.activation.seen.time)),
        Definition("agent", AGENT, Text(|e| Some(e.activation.session.agent.as_str()))),
        Definition("session", SESSION, Text(|e| Some(&e.activation.session.id))),
        Definition("project", PROJECT, Text(|e| e.activation.session.project.as_deref())),
        Definition("model", "The model that activated or answered the skill", Text(|e| e.activation.origin.model.as_deref())),
        Definition("skill", SKILL, Text(|e| Some(&e.activation.skill.name))),
        Definition("skill_id", SKILL_ID, Text(|e| Some(&e.activation.skill.id))),
        Definition("requests", "Requests to the model, after the one that asked for the skill", Number(|e| Some(e.episode.requests.into()))),
        Definition("calls", "Tool calls", Number(|e| Some(e.episode.calls.into()))),
        Definition("errors", "Calls whose result was an error", Number(|e| Some(e.episode.errors.len() as i64))),
        Definition("output_tokens", "As recorded; null if no request recorded any usage", Number(|e| Some(e.episode.usage?.output as i64))),
        Definition("input_tokens", "Tokens sent that were not read from the cache", Number(|e| Some(e.episode.usage?.if_input_is_known()?.input as i64))),
        Definition("cached_tokens", "Tokens read from the cache", Number(|e| Some(e.episode.usage?.if_input_is_known()?.cached as i64))),
        Definition("seconds", "Until its last request, error or interruption", Number(EpisodeFacts::seconds)),
        Definition("ended", "prompt, activation, interrupted or end", Text(|e| Some(e.episode.ended.as_str()))),
        Definition("subagents", "Subagents started, whose work is in no other column", Number(|e| Some(e.episode.subagents.into()))),
        Definition("subagent_tokens", "What they reported having used; null if none did", Number(|e| Some(e.episode.subagent_tokens? as i64))),
        Definition("lookups", "Listings and searches of the skill's own folder", Number(|e| Some(e.episode.lookups.into()))),
        Definition("scratch_scripts", "Scripts written outside the skill and run, and long inline code", Number(|e| Some(e.episode.scratch_scripts.into()))),
        Definition("scratch_chars", "Their characters", Number(|e| Some(e.episode.scratch_chars as i64))),
    ])
}

/// Columns of `errors` that exports leave out.
pub const ONLY_ON_THIS_MACHINE: [&str; 2] = ["transcript", "line"];

#[rustfmt::skip]
pub fn errors<'a>() -> Vec<Definition<ErrorFacts<'a>>> {
    common(true, vec![
        Definition("activation", "The episode that it is in", Text(|e| Some(e.activation.id.as_str()))),
        Definition("call", "The id of the call that failed", Text(|e| Some(&e.error.call))),
        Definition("time", "When its result came, in UTC", Time(|e| e.error.time)),
        Definition("agent", AGENT, Text(|e| Some(e.activation.session.agent.as_str()))),
        Definition("session", SESSION, Text(|e| Some(&e.activation.session.id))),
        Definition("project", PROJECT, Text(|e| e.activation.session.project.as_deref())),
        Definition("skill", SKILL, Text(|e| Some(&e.activation.skill.name))),
        Definition("skill_id", SKILL_ID, Text(|e| Some(&e.activation.skill.id))),
        Definition("tool", "The tool that was called", Text(|e| Some(&e.error.tool))),
        Definition("class", "no-command, no-module, no-file, usage, denied, timeout, exit or client", Text(|e| Some(e.error.class.as_str()))),
        Definition("subject", "The missing command or module, or the skill's script", Text(|e| e.error.subject.as_deref())),
        Definition("transcript", "The file that has the error, while it is on this disk; never exported", Text(|e| e.transcript.as_deref())),
        Definition("line", "Its line there", Number(|e| Some(e.line? as i64))),
    ])
}

#[rustfmt::skip]
pub fn listings<'a>() -> Vec<Definition<OfferFacts<'a>>> {
    common(true, vec![
        Definition("session", SESSION, Text(|o| Some(&o.offer.session.id))),
        Definition("agent", AGENT, Text(|o| Some(o.offer.session.agent.as_str()))),
        Definition("project", PROJECT, Text(|o| o.offer.session.project.as_deref())),
        Definition("time", "When the session was first offered the skill, in UTC", Time(|o| o.offer.time)),
        Definition("skill", SKILL, Text(|o| Some(&o.entry.skill.name))),
        Definition("scope", SCOPE, Text(|o| Some(o.entry.skill.scope.as_str()))),
        Definition("skill_id", SKILL_ID, Text(|o| Some(&o.entry.skill.id))),
        Definition("chars", "Characters of its entry in the listing", Number(|o| Some(o.entry.chars.into()))),
        Definition("described", "False if the listing had only its name", Flag(|o| o.entry.is_described)),
        Definition("answered", "A model replied in the session", Flag(|o| o.offer.session.is_answered)),
        Definition(REPEATS, "Sessions that the row stands for: 1, unless a query asks for this and no session, day or week", Number(|o| Some(o.repeats))),
        Definition("tokens", TOKENS, Derived(Tokens("chars"))),
    ])
}

#[rustfmt::skip]
pub fn skills<'a>() -> Vec<Definition<SkillFacts<'a>>> {
    common(false, vec![
        Definition("skill_id", SKILL_ID, Text(|s| Some(&s.identity.id))),
        Definition("skill", SKILL, Text(|s| Some(&s.identity.name))),
        Definition("scope", SCOPE, Text(|s| Some(s.identity.scope.as_str()))),
        Definition("project", "The folder that a project's own skill belongs to", Text(|s| s.identity.project.as_deref())),
        Definition("installed", "On disk now, for the project and agent asked about", Flag(|s| s.installed.is_some())),
        Definition("agents", "The agents it is installed for, with commas between", Text(|s| s.agents.as_deref())),
        Definition("plugin", "Its plugin, as NAME@MARKETPLACE", Text(|s| s.plugin.as_deref())),
        Definition("plugin_has_more", "Its plugin also has a hook, agent, server or other part", Flag(|s| s.installed.and_then(|own| own.plugin.as_ref()).is_some_and(|plugin| plugin.has_other_parts))),
        Definition("manager", "The plugin or installer that would restore a deleted file", Text(|s| s.installed?.manager.as_deref())),
        Definition("listing_chars", "Characters of its entry in the listing of the current folder, or of --project; 0 when kept out", Number(SkillFacts::listing_chars)),
        Definition("listing_tokens", "An estimate from listing_chars", Derived(Tokens("listing_chars"))),
        Definition("entry_chars", "The same, in the skill's own project if it has one", Number(SkillFacts::entry_chars)),
        Definition("entry_tokens", "An estimate from entry_chars", Derived(Tokens("entry_chars"))),
        Definition("body_chars", "Characters of its instructions", Number(SkillFacts::body_chars)),
        Definition("body_tokens", "An estimate from body_chars", Derived(Tokens("body_chars"))),
    ])
}

#[rustfmt::skip]
pub fn files() -> Vec<Definition<FileFacts>> {
    common(false, vec![
        Definition("skill_id", SKILL_ID, Text(|f| Some(&f.skill_id))),
        Definition("skill", SKILL, Text(|f| Some(&f.skill))),
        Definition("file", "The path within the skill's folder; a dependency folder is one row ending in /", Text(|f| Some(&f.file))),
        Definition("role", "What its path says it is for, such as resource, licence, test or output", Text(|f| Some(f.role.as_str()))),
        Definition("bytes", "Its size", Number(|f| Some(f.bytes as i64))),
        Definition("chars", "Its characters; null if it is not text", Number(|f| f.chars.map(|chars| chars as i64))),
        Definition("tokens", TOKENS, Derived(Tokens("chars"))),
        Definition("unread", "It could not be searched for references", Flag(|f| f.unread)),
    ])
}

#[rustfmt::skip]
pub fn links() -> Vec<Definition<Link>> {
    common(false, vec![
        Definition("skill_id", SKILL_ID, Text(|l| Some(&l.skill_id))),
        Definition("file", "The file, folder or pattern that is referred to", Text(|l| Some(&l.file))),
        Definition("source_skill_id", "The skill that refers to it; null for an agent, command or hook", Text(|l| l.source_skill_id.as_deref())),
        Definition("source", "The file, folder or pattern that refers to it", Text(|l| Some(&l.source))),
        Definition("line", "The first line that does", Number(|l| l.line.map(Into::into))),
        Definition("kind", "points, needs, loads, same or includes", Text(|l| Some(l.kind.as_str()))),
    ])
}

#[rustfmt::skip]
pub fn sightings() -> Vec<Definition<SightingFacts>> {
    common(false, vec![
        Definition("skill_id", SKILL_ID, Text(|s| Some(&s.skill_id))),
        Definition("file", FILE, Text(|s| Some(&s.file))),
        Definition("version", VERSION, Text(|s| Some(&s.version))),
        Definition("since", "When its chances start; 1970 if it is as old as its skill", Time(|s| s.since)),
    ])
}

#[rustfmt::skip]
pub fn mentions() -> Vec<Definition<Mention>> {
    common(false, vec![
        Definition("skill_id", "The skill that is called for by name", Text(|m| Some(&m.skill_id))),
        Definition("source_skill_id", "The skill that names it; null for a command, agent, hook or memory file", Text(|m| m.source_skill_id.as_deref())),
        Definition("source", "The file that names it", Text(|m| Some(&m.source))),
    ])
}

const REPEATS: &str = "repeats";

/// Whether a query for these columns of `listings` lets one row stand for all that are alike.
pub fn allows_folding(columns: &[&str]) -> bool {
    columns.contains(&REPEATS) && !["session", "day", "week"].iter().any(|name| columns.contains(name))
}
