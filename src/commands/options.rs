//! The options that mean the same on every command.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::agents::Agent;
use crate::analysis::Assumptions;
use crate::calendar::{self, Calendar, Window};
use crate::demo;
use crate::render::formats::Format;

#[derive(clap::Args, Clone)]
pub struct Options {
    /// Start of the window: 3w, 10d, 36h, 2mo, yesterday, 2026-12-01, 2026-W52 or RFC 3339
    #[arg(long, global = true, value_name = "WHEN", help_heading = "Filters")]
    pub since: Option<String>,
    /// End of the window; a date or week includes all of itself
    #[arg(long, global = true, value_name = "WHEN", help_heading = "Filters")]
    pub until: Option<String>,
    /// Only this skill, by name or id (repeatable)
    #[arg(long, global = true, value_name = "NAME", help_heading = "Filters")]
    pub skill: Vec<String>,
    /// Only this project, by path or folder name (repeatable)
    #[arg(long, global = true, value_name = "PROJECT", help_heading = "Filters")]
    pub project: Vec<String>,
    /// Only this agent
    #[arg(long, global = true, help_heading = "Filters")]
    #[arg(value_parser = PossibleValuesParser::new(Agent::all().map(Agent::as_str)).try_map(|name| name.parse::<Agent>()))]
    pub agent: Option<Agent>,

    /// How to print the result; github and sarif are for lint, and junit for eval [default: table]
    #[arg(long, global = true, help_heading = "Output")]
    pub format: Option<Format>,
    /// Short for --format json
    #[arg(long, global = true, conflicts_with = "format", help_heading = "Output")]
    pub json: bool,
    /// Roll nothing up in a table
    #[arg(long, global = true, help_heading = "Output")]
    pub all: bool,
    /// The IANA zone in which days and weeks are counted [default: the system's]
    #[arg(long, global = true, value_name = "ZONE", help_heading = "Output")]
    pub timezone: Option<String>,

    /// Read these files or folders instead of the agents' own, and leave history alone (repeatable)
    #[arg(long, global = true, value_name = "PATH", help_heading = "Sources")]
    pub transcripts: Vec<PathBuf>,
    /// Add the skills at or under this folder to the inventory (repeatable)
    #[arg(long, global = true, value_name = "DIR", help_heading = "Sources")]
    pub skills: Vec<PathBuf>,
    /// Read a team's exports instead of this machine (repeatable)
    #[arg(long, global = true, value_name = "DIR", conflicts_with_all = ["transcripts", "demo"], help_heading = "Sources")]
    pub from: Vec<PathBuf>,
    /// Use only the transcripts on disk, and write nothing
    #[arg(long, global = true, help_heading = "Sources")]
    pub no_history: bool,
    /// Use a made-up month that is built in
    #[arg(long, global = true, conflicts_with = "transcripts", help_heading = "Sources")]
    pub demo: bool,

    /// Sessions a file must go unloaded in before it is called ignored
    #[arg(long, global = true, value_name = "N", default_value_t = 10, help_heading = "Assumptions")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub min_sessions: u64,
    /// Characters in a token, for estimates
    #[arg(long, global = true, value_name = "N", default_value_t = 3.0, value_parser = chars_per_token, help_heading = "Assumptions")]
    pub chars_per_token: f64,
    /// Tokens in the model's context window, which sets the listing's budget [default: by the models in use]
    #[arg(long, global = true, value_name = "TOKENS", help_heading = "Assumptions")]
    #[arg(value_parser = clap::value_parser!(u64).range(100..))]
    pub context_window: Option<u64>,
}

#[derive(clap::Args, Default)]
pub struct NamedSkill {
    /// Only this skill
    #[arg(value_name = "SKILL")]
    name: Option<String>,
}

impl NamedSkill {
    pub fn added_to(&self, options: &Options) -> Options {
        options.with_skill(self.name.as_ref())
    }
}

fn chars_per_token(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (0.1..=100.0).contains(number))
        .ok_or("give a number from 0.1 to 100, such as 3.5")
}

impl Options {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format.unwrap_or(Format::Table) }
    }

    pub fn calendar(&self) -> Result<Calendar> {
        Calendar::new(self.timezone.as_deref(), if self.demo { demo::NOW } else { calendar::now() })
    }

    pub fn window(&self, calendar: &Calendar) -> Result<Window> {
        calendar.window(self.since.as_deref(), self.until.as_deref())
    }

    pub fn assumptions(&self) -> Result<Assumptions> {
        let Self { chars_per_token, min_sessions, context_window, .. } = *self;
        Ok(Assumptions { calendar: self.calendar()?, chars_per_token, min_sessions, context_window })
    }

    pub fn with_skill(&self, name: Option<&String>) -> Self {
        Self { skill: self.skill.iter().chain(name).cloned().collect(), ..self.clone() }
    }

    pub fn has_filter(&self) -> bool {
        !self.skill.is_empty()
            || !self.project.is_empty()
            || self.agent.is_some()
            || self.since.is_some()
            || self.until.is_some()
    }

    pub fn uses_history(&self) -> bool {
        !self.no_history && self.reads_this_machine()
    }

    pub fn reads_this_machine(&self) -> bool {
        !self.demo && self.transcripts.is_empty() && self.from.is_empty()
    }

    pub fn require_history(&self, command: &str) -> Result<()> {
        anyhow::ensure!(
            self.uses_history(),
            "`{command}` works on this machine's history; leave out --no-history, --demo, --transcripts and --from"
        );
        Ok(())
    }
}
