//! What is on disk: which skills exist, how each agent lists them, and who refers to which file.

mod announced;
mod discovery;
pub mod fences;
mod folders;
pub mod identity;
mod inventory;
pub mod layout;
pub mod linked;
pub mod listing;
pub mod mentions;
pub mod near_miss;
pub mod path_words;
mod plugins;
pub mod references;
pub mod repository;
pub mod resources;
pub mod roles;
mod search;
mod set_aside;
pub mod stem_search;
pub mod surroundings;

pub use identity::{Identity, SkillId};
pub use inventory::{Installed, Inventory, Located, Skill};
pub use search::{Stray, StrayKind};

pub use crate::file_kinds::MANIFEST;
