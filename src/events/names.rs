//! Finds the skill behind a name, when no folder came with it.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::sessions::Session;
use crate::paths;
use crate::skills::{Identity, Inventory, Skill, identity};
use crate::words::Scope;

pub struct Names<'a> {
    inventory: &'a Inventory,
    exact: HashMap<&'a str, Vec<&'a Skill>>,
    /// Built only when needed, since it reads every skill's frontmatter.
    aliases: OnceLock<HashMap<String, Vec<&'a Skill>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    NameOnly,
    /// A body came without a folder, which a skill that has a folder never gives.
    BodyWithoutFolder,
    /// The client knew no skill by this name, so it is nobody's alias.
    Unknown,
}

impl<'a> Names<'a> {
    pub fn new(inventory: &'a Inventory) -> Self {
        let mut exact: HashMap<&str, Vec<&Skill>> = HashMap::default();
        for skill in &inventory.skills {
            exact.entry(&skill.identity.name).or_default().push(skill);
        }
        Self { inventory, exact, aliases: OnceLock::new() }
    }

    fn aliases(&self) -> &HashMap<String, Vec<&'a Skill>> {
        self.aliases.get_or_init(|| {
            let mut aliases: HashMap<String, Vec<&Skill>> = HashMap::default();
            for skill in &self.inventory.skills {
                let name = &skill.identity.name;
                let own = skill.installed.as_ref().and_then(|installed| installed.document().text_of("name"));
                let prefixed = own.zip(name.split_once(':')).map(|(own, (prefix, _))| format!("{prefix}:{own}"));
                let unprefixed = name.contains(':').then(|| identity::unprefixed(name).to_owned());
                for alias in [own.map(Into::into), prefixed, unprefixed].into_iter().flatten() {
                    aliases.entry(alias).or_default().push(skill);
                }
            }
            aliases
        })
    }

    pub fn resolve(&self, name: &str, session: &Session, evidence: Evidence) -> Arc<Identity> {
        let is_bundled = session.agent.facts().bundled_skills.split_whitespace().any(|bundled| bundled == name);
        let is_offered = |skill: &&&Skill| {
            let in_project = skill.identity.project.as_deref().is_none_or(|own| {
                session
                    .project
                    .as_deref()
                    .is_some_and(|project| paths::below(project, own).or(paths::below(own, project)).is_some())
            });
            let is_displaced =
                is_bundled && evidence == Evidence::BodyWithoutFolder && skill.identity.scope != Scope::Command;
            in_project
                && !is_displaced
                && skill.installed.as_ref().is_none_or(|installed| installed.agents.allows(session.agent))
        };
        let best = |candidates: Option<&Vec<&Skill>>| {
            let rank = |skill: &Skill| {
                let has_wrong_form = evidence == Evidence::BodyWithoutFolder && skill.identity.scope != Scope::Command;
                (has_wrong_form, skill.installed.is_none(), skill.identity.scope, skill.identity.project.is_some())
            };
            let best = candidates?.iter().filter(is_offered).min_by_key(|skill| (rank(skill), &skill.identity.id))?;
            Some(best.identity.clone())
        };
        let may_be_alias = !is_bundled && evidence != Evidence::Unknown;
        best(self.exact.get(name))
            .or_else(|| may_be_alias.then(|| best(self.aliases().get(name))).flatten())
            .unwrap_or_else(|| Identity::new(if is_bundled { Scope::Bundled } else { Scope::Other }, &[], name).into())
    }
}
