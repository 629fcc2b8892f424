//! What is on disk: which skills exist, what their frontmatter says, and who refers to which file.

mod discovery;
mod folders;
pub mod frontmatter;
pub mod identity;
mod inventory;
pub mod linked;
pub mod markdown;
mod plugins;
pub mod references;
pub mod repository;
pub mod resources;
pub mod roles;
mod search;
pub mod settings;

pub use identity::Identity;
pub use inventory::{Installed, Inventory, LISTED_DESCRIPTION_CHARS, Located, Skill, Stray, StrayKind};

pub const MANIFEST: &str = "SKILL.md";
