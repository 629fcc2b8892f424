//! Which skills something relies on, though they may never be activated themselves.

use std::collections::VecDeque;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::dataset::Dataset;
use super::schema::Table;
use crate::skills::SkillId;

impl Dataset<'_> {
    /// For each of the `unused` skills that is relied on, by what. A skill relies on what it names, and
    /// only counts if it is `used` or is itself relied on.
    pub(super) fn reliance(&self, unused: &[&SkillId], used: &HashSet<&str>) -> Result<HashMap<SkillId, String>> {
        let (judgements, skills, labels) = (self.judgements()?, self.skill_names()?, self.labels()?);
        let names: HashMap<&str, &str> =
            skills.iter().map(|skill| (&*skill.skill_id, labels.of(&skill.skill_id, &skill.skill))).collect();
        let mentions = self.tables.columns(Table::Mentions, &["skill_id", "source_skill_id", "source"])?;
        let mut named_by: HashMap<&str, Vec<&str>> = HashMap::default();
        let mut queue: VecDeque<(&str, String)> = VecDeque::new();
        for ((id, source_skill), source) in mentions
            .texts("skill_id")?
            .into_iter()
            .zip(mentions.optional_texts("source_skill_id")?)
            .zip(mentions.texts("source")?)
        {
            match source_skill {
                Some(skill) if used.contains(skill) => {
                    queue.push_front((id, names.get(skill).copied().unwrap_or(skill).into()))
                }
                Some(skill) => named_by.entry(skill).or_default().push(id),
                None => queue.push_back((id, source.into())),
            }
        }
        // A skill may be only a library for others, or only a hook's scripts.
        for id in unused {
            let places = judgements.in_skill(id).filter_map(|(_, file)| file.needed_by.as_ref());
            queue.extend(
                places
                    .map(|place| place.skill.as_ref().unwrap_or(&place.source))
                    .min()
                    .map(|source| (&***id, source.clone())),
            );
        }
        let mut relied_on = HashMap::default();
        while let Some((id, source)) = queue.pop_front() {
            relied_on.entry(id.into()).or_insert(source);
            let name = names.get(id).copied().unwrap_or(id);
            queue.extend(named_by.remove(id).into_iter().flatten().map(|named| (named, name.into())));
        }
        Ok(relied_on)
    }
}
