use std::sync::LazyLock;

use skillstats::locations::Locations;
use skillstats::skills::Inventory;
use skillstats::transcripts::{Reach, Watched};

pub const HOME: &str = "/nonexistent/home";

pub static REACH: LazyLock<Reach> =
    LazyLock::new(|| Reach::new(&Inventory::empty(&Locations::within(HOME.as_ref())), Watched::default()));
