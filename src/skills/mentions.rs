//! Where a skill is called for by name: in another skill, or a command, agent, hook or memory file.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::path_words::Style;
use super::references::{Graph, SkillFiles};
use super::roles::Role;
use super::surroundings::OutsideText;
use super::{Identity, Installed, Inventory, MANIFEST, SkillId, identity};
use crate::{file_kinds, paths};

pub struct Mention {
    pub skill_id: SkillId,
    pub source_skill_id: Option<SkillId>,
    pub source: String,
}

/// For each name, the skills that answer to it, by their project.
struct Names<'a>(HashMap<&'a str, ByProject<'a>>);

type ByProject<'a> = HashMap<Option<&'a str>, Vec<(&'a Identity, &'a Installed)>>;

/// A name that is an ordinary word, such as `plan`, counts only where it is set off as a name.
fn is_set_off(before: &str, after: &str) -> bool {
    let is_wrapped = before.ends_with(['`', '"', '\'', '*', '“']) && after.starts_with(['`', '"', '\'', '*', '”']);
    let is_typed = before.strip_suffix(['/', '$', '@']).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
        && !after.starts_with('/');
    let is_folder = before.ends_with("skills/") || before.ends_with("../");
    let is_about_skills = |word: Option<&str>| {
        word.is_some_and(|word| ["skill", "skills"].iter().any(|known| word.eq_ignore_ascii_case(known)))
    };
    let word_before = before.trim_end_matches([' ', ':', '(', '[', '=']).rsplit(|c: char| !c.is_alphanumeric()).next();
    let word_after = after.trim_start_matches(' ').split(|c: char| !c.is_alphanumeric()).next();
    is_wrapped || is_typed || is_folder || is_about_skills(word_before) || is_about_skills(word_after)
}

impl<'a> Names<'a> {
    fn new(inventory: &'a Inventory) -> Self {
        let mut names = Self(HashMap::default());
        for (identity, installed) in inventory.installed() {
            for name in HashSet::from_iter([identity.name.as_str(), identity::unprefixed(&identity.name)]) {
                names
                    .0
                    .entry(name)
                    .or_default()
                    .entry(identity.project.as_deref())
                    .or_default()
                    .push((identity, installed));
            }
        }
        names
    }

    /// The skills that a text names. `project` is the one that the text belongs to, if any.
    fn in_text(&self, text: &str, project: Option<&str>) -> Vec<(&'a Identity, &'a Installed)> {
        // An agent's frontmatter lists the skills that it preloads, with nothing to set them off.
        let frontmatter = text.strip_prefix("---").and_then(|rest| rest.split("\n---").next()).unwrap_or_default();
        let preloaded = frontmatter.find("\nskills:").map_or(0..0, |start| start..frontmatter.len() + "---".len());
        let mut found: HashSet<&str> = HashSet::default();
        for run in
            text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | ':') && !c.is_lowercase())
        {
            let word = run.trim_matches([':', '-', '_']);
            if self.0.contains_key(word)
                && let Some(place) = text.substr_range(word)
            {
                let is_named = word.contains(['-', '_', ':'])
                    || preloaded.contains(&place.start)
                    || is_set_off(&text[..place.start], &text[place.end..]);
                found.extend(is_named.then_some(word));
            }
        }
        let in_reach = |own: &Option<&str>| own.zip(project).is_none_or(|(own, project)| paths::overlap(own, project));
        found
            .into_iter()
            .flat_map(|name| &self.0[name])
            .filter(|(own, _)| in_reach(own))
            .flat_map(|(_, skills)| skills)
            .copied()
            .collect()
    }

    fn in_skill(&self, skill: &SkillFiles) -> Vec<Mention> {
        let documents = skill
            .files
            .resources
            .iter()
            .filter(|own| own.file == MANIFEST || (own.role == Role::Resource && file_kinds::is_prose(&own.file)));
        let mut mentions = Vec::new();
        for (resource, text) in documents.filter_map(|resource| Some((resource, skill.open(resource).ok()?))) {
            let named = self
                .in_text(&text, skill.identity.project.as_deref())
                .into_iter()
                .filter(|(other, _)| other.id != skill.identity.id);
            mentions.extend(named.map(|(other, _)| Mention {
                skill_id: other.id.clone(),
                source_skill_id: Some(skill.identity.id.clone()),
                source: resource.file.clone(),
            }));
        }
        mentions
    }

    fn outside(&self, source: &OutsideText, inventory: &Inventory) -> Vec<Mention> {
        let named = self.in_text(&instructions_in(source), source.checkout.as_deref()).into_iter();
        let mention = |(skill, _): (&Identity, _)| Mention {
            skill_id: skill.id.clone(),
            source_skill_id: None,
            source: inventory.locations().abbreviate(source.shown_path()),
        };
        named.filter(|(_, installed)| installed.manifest != source.path).map(mention).collect()
    }
}

/// Settings and manifests name skills in order to list, allow or switch them. Only their hooks call for one.
fn instructions_in(source: &OutsideText) -> Cow<'_, str> {
    match paths::extension(&source.path) {
        "json" => serde_json::from_str::<serde_json::Value>(&source.text)
            .map(|json| json["hooks"].to_string().replace('\\', ""))
            .unwrap_or_default()
            .into(),
        "toml" => "".into(),
        // A CI job may prompt an agent.
        "yml" if source.style == Style::Automation => source.text.as_str().into(),
        _ if Role::of(paths::name(&source.path)).as_support().is_some()
            && !super::roles::MEMORY_FILES.contains(&paths::name(&source.path)) =>
        {
            "".into()
        }
        _ => source.text.as_str().into(),
    }
}

/// The skills of each plugin that another plugin depends on.
fn in_dependencies(inventory: &Inventory) -> Vec<Mention> {
    let plugins = inventory.plugins.iter().map(|(_, plugin)| plugin);
    let dependants: HashMap<&String, _> =
        plugins.flat_map(|plugin| plugin.dependencies.iter().map(move |needed| (needed, plugin))).collect();
    let mention = |(skill, installed): (&Arc<Identity>, &Installed)| {
        let source = format!("the plugin {}", dependants.get(&installed.plugin.as_ref()?.name)?.name);
        Some(Mention { skill_id: skill.id.clone(), source_skill_id: None, source })
    };
    inventory.installed().filter_map(mention).collect()
}

/// The first place in each skill, and each file outside skills, that names another skill.
pub fn find(graph: &Graph, inventory: &Inventory) -> Vec<Mention> {
    let names = Names::new(inventory);
    let mut mentions: Vec<Mention> = graph.skills.par_iter().flat_map_iter(|skill| names.in_skill(skill)).collect();
    mentions.par_extend(graph.surroundings.texts.par_iter().flat_map_iter(|text| names.outside(text, inventory)));
    mentions.extend(in_dependencies(inventory));
    mentions.sort_unstable_by(|a, b| {
        (&a.skill_id, &a.source_skill_id, &a.source).cmp(&(&b.skill_id, &b.source_skill_id, &b.source))
    });
    mentions.dedup_by(|a, b| {
        (&a.skill_id, &a.source_skill_id) == (&b.skill_id, &b.source_skill_id)
            && (a.source_skill_id.is_some() || a.source == b.source)
    });
    mentions
}
