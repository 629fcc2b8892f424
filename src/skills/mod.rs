//! What is on disk: which skills exist, what their frontmatter says, and who refers to which file.

mod discovery;
mod folders;
pub mod frontmatter;
pub mod identity;
mod inventory;
pub mod linked;
pub mod near_miss;
pub mod path_words;
mod plugins;
pub mod references;
pub mod repository;
pub mod resources;
pub mod roles;
mod search;
pub mod settings;
pub mod stem_search;
pub mod surroundings;

pub use identity::Identity;
pub use inventory::{Installed, Inventory, LISTED_DESCRIPTION_CHARS, Located, Skill, Stray, StrayKind};

pub const MANIFEST: &str = "SKILL.md";
