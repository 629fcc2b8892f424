use std::sync::LazyLock;

use skillstats::locations::Locations;
use skillstats::observe::{Observer, Watched};
use skillstats::skill_paths::SkillPathFilter;
use skillstats::skills::Inventory;

pub const HOME: &str = "/nonexistent/home";

pub static FILTER: LazyLock<SkillPathFilter> =
    LazyLock::new(|| Observer::new(&Inventory::empty(&Locations::within(HOME.as_ref())), &Watched::default()).filter);
