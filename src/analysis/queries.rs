//! The queries that ship in the binary.

#[derive(Clone, Copy, PartialEq)]
pub struct Query(&'static str);

macro_rules! shipped {
    ($($constant:ident = $name:literal),+ $(,)?) => {
        $(pub const $constant: Query = Query(include_str!(concat!("../../queries/", $name, ".sql")));)+
        pub const ALL: &[Query] = &[$($constant),+];
    };
}

shipped! {
    TOGETHER = "together",
    UNKNOWN_SKILLS = "unknown-skills",
    LOAD_RATE_BY_MODEL = "load-rate-by-model",
    BY_PROJECT = "by-project",
    ONLY_TYPED = "only-typed",
    NEVER_CHOSEN = "never-chosen",
    USAGE = "usage",
    FILES = "files",
    COST = "cost",
    PROFILE = "profile",
    ERROR_GROUPS = "error-groups",
    COVERAGE = "coverage",
    CHANCES = "chances",
    OFFERS = "offers",
    DAILY = "daily",
    DAILY_LOADS = "daily-loads",
    RANGES = "ranges",
}

impl Query {
    fn header(self, label: &str) -> &'static str {
        self.0.lines().find_map(|line| line.strip_prefix(label)).unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        self.header("-- name: ")
    }

    pub fn purpose(self) -> &'static str {
        self.header("-- purpose: ")
    }

    pub fn sql(self) -> &'static str {
        self.0
    }
}
