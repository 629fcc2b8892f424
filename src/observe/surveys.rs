//! A command that looks over many skills, as `head */SKILL.md` does, uses none of them.

use foldhash::{HashMap, HashSet};

use crate::observation::Observation;
use crate::skill_paths::SkillPathFilter;
use crate::words::Kind;
use crate::{file_kinds, paths};

/// A pattern is a survey if it matches in this many skills, and a list of paths if it reads from this many.
const SKILLS_IN_A_PATTERN: usize = 3;
const SKILLS_IN_A_LIST: usize = 6;

/// The name of the skill that a path is likely in, and the rest of the path. Plugin versions share a name.
fn split<'p>(path: &'p str, filter: &SkillPathFilter) -> Option<(&'p str, &'p str)> {
    let is_manifest = paths::name(path) == file_kinds::MANIFEST;
    let folder = if is_manifest { paths::parent(path) } else { filter.likely_skill(path)? };
    Some((paths::name(folder), &path[folder.len()..]))
}

/// Marks the observations of one command. `matches` are what each of its globs and searches found.
pub fn mark(call: &mut [Observation], matches: &[Vec<String>], filter: &SkillPathFilter) {
    let skills_in = |paths: &'_ Vec<String>| -> HashSet<String> {
        paths.iter().filter_map(|path| split(path, filter)).map(|(skill, _)| skill.into()).collect()
    };
    let swept: HashSet<String> =
        matches.iter().map(skills_in).filter(|skills| skills.len() >= SKILLS_IN_A_PATTERN).flatten().collect();
    if !swept.is_empty() {
        let place = |seen: &Observation| {
            split(seen.path.as_deref()?, filter).map(|(skill, file)| (skill.to_owned(), file.to_owned()))
        };
        let mut runs: HashMap<String, usize> = HashMap::default();
        call.iter()
            .filter(|seen| seen.kind == Kind::Run)
            .filter_map(place)
            .for_each(|(_, file)| *runs.entry(file).or_default() += 1);
        for seen in call.iter_mut().filter(|seen| seen.kind != Kind::Edit) {
            // One skill's script that is given all the others is really used.
            seen.is_survey |= place(seen)
                .is_some_and(|(skill, file)| swept.contains(&skill) && (seen.kind != Kind::Run || runs[&file] > 1));
        }
    }
    mark_long_lists(call, filter);
}

/// The part of [`mark`] that needs nothing but the observations.
pub fn mark_long_lists(call: &mut [Observation], filter: &SkillPathFilter) {
    if call.len() < SKILLS_IN_A_LIST {
        return;
    }
    let is_look = |seen: &Observation| !matches!(seen.kind, Kind::Run | Kind::Edit);
    let looked_at = call.iter().filter(|seen| is_look(seen)).filter_map(|seen| split(seen.path.as_deref()?, filter));
    if looked_at.map(|(skill, _)| skill).collect::<HashSet<_>>().len() >= SKILLS_IN_A_LIST {
        call.iter_mut().filter(|seen| is_look(seen)).for_each(|seen| seen.is_survey = true);
    }
}
