//! The product's vocabulary: small enums that read the same in code, tables and JSON.
//!
//! History and exports store these words, so a word that has been released never changes.

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(clap::ValueEnum)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] #[value(name = $word)] $variant),+
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = anyhow::Error;

            fn from_str(word: &str) -> anyhow::Result<Self> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => anyhow::bail!("`{word}` means nothing to this skillstats; a newer one may have written it"),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    };
}
pub(crate) use words;

words!(
    /// Where a skill is installed, in the order that wins a clash of names.
    Scope {
        Managed = "managed",
        Personal = "personal",
        Project = "project",
        Plugin = "plugin",
        Command = "command",
        Bundled = "bundled",
        Other = "other",
    }
);

words!(Kind { Activation = "activation", Read = "read", Run = "run", Input = "input", Search = "search", Edit = "edit" });

impl Kind {
    /// Whether it takes in a file, as opposed to changing one or starting a skill.
    pub fn loads(self) -> bool {
        !matches!(self, Self::Activation | Self::Edit)
    }
}

words!(Trigger { Model = "model", User = "user", Preload = "preload" });

words!(Via { Tool = "tool", Shell = "shell", Mention = "mention", Hook = "hook" });

words!(Outcome { Ok = "ok", Failed = "failed", Unknown = "unknown", Missing = "missing", Refused = "refused" });

impl Outcome {
    pub fn happened(self) -> bool {
        !matches!(self, Self::Missing | Self::Refused)
    }
}

words!(
    /// What ended an episode.
    Ended { Prompt = "prompt", Activation = "activation", Interrupted = "interrupted", End = "end" }
);

words!(ErrorClass {
    NoCommand = "no-command",
    NoModule = "no-module",
    NoFile = "no-file",
    /// A program refused its arguments.
    Usage = "usage",
    Denied = "denied",
    Timeout = "timeout",
    /// Any other failure.
    Exit = "exit",
    /// A malformed call, which is not the skill's fault.
    Client = "client",
});

words!(Context { Active = "active", Authoring = "authoring", Direct = "direct", Survey = "survey" });

words!(Verdict {
    Used = "used",
    Indirect = "indirect",
    Support = "support",
    Generated = "generated",
    Orphan = "orphan",
    Unproven = "unproven",
    Ignored = "ignored",
});

impl Default for Verdict {
    /// Nothing is dead without evidence.
    fn default() -> Self {
        Self::Unproven
    }
}

impl Verdict {
    pub fn is_dead(self) -> bool {
        matches!(self, Self::Orphan | Self::Ignored)
    }
}
