//! Gathers from this disk what the tests for removal need to know of each orphan.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::gaps::Gaps;
use super::judgements::Judgements;
use super::local::Local;
use crate::calendar::Timestamp;
use crate::paths;
use crate::skills::references::{Graph, Link, LinkKind, SkillFiles};
use crate::skills::resources::Resource;
use crate::skills::roles;
use crate::skills::stem_search::{self, Position};
use crate::verdicts::removal::{self, Obstacle, Orphan};
use crate::verdicts::{FileId, Judgement, Reason};
use crate::words::Verdict;

/// For each orphan on this disk, its exact path if it is removable, and otherwise why it is not.
pub struct Removable(HashMap<(String, String), Result<PathBuf, Obstacle>>);

impl Removable {
    pub(super) fn prove(local: &Local, judgements: &Judgements, gaps: &Gaps, now: Timestamp) -> Self {
        let graph = &local.catalog().graph;
        let (mut obstacles, mut led) = (HashMap::<Position, Option<Obstacle>>::default(), HashSet::default());
        for (at, skill) in graph.skills.iter().enumerate() {
            let manifests = build_manifests(skill);
            for (file, resource) in skill.files.resources.iter().enumerate() {
                let Some(judgement) = judgements.get(&skill.identity.id, &resource.file) else { continue };
                if judgement.reason.verdict() == Verdict::Orphan {
                    let obstacle = removal::obstacle(&describe(skill, resource, judgement, &manifests), now);
                    let unlisted =
                        || skill.files.gap.as_ref().map(|_| Obstacle::Unreadable("its skill's folder".into()));
                    obstacles.insert(
                        (at, file),
                        obstacle.or_else(unlisted).or_else(|| gaps.affecting(skill.installed.agents).cloned()),
                    );
                } else if judgement.pointer.is_some() || judgement.may_have_been_used {
                    led.insert((at, file));
                }
            }
        }
        // One that has failed a test is still searched for, which may show that it is needed.
        let mut wanted: Vec<Position> = obstacles.keys().copied().collect();
        wanted.sort_unstable();
        let found = stem_search::search(graph, local.inventory, &wanted, &obstacles.keys().copied().collect(), &led);
        let mut mentions = Vec::new();
        for (position, found) in wanted.iter().zip(found) {
            let obstacle = (found.path_in.map(Obstacle::PathIn))
                .or(found.run_in.map(Obstacle::RunIn))
                .or(obstacles[position].clone())
                .or(found.linked_from.map(Obstacle::LinkedFrom))
                .or(found.named_in.map(Obstacle::NamedIn))
                .or(found.hinted_in.map(Obstacle::HintedIn))
                .or(found.kind_named_in.map(Obstacle::KindNamedIn))
                .or(found.unreadable.map(Obstacle::Unreadable));
            obstacles.insert(*position, obstacle);
            mentions.extend(found.named_in_orphans.into_iter().map(|source| (source, *position)));
        }
        spare_what_found_files_need(graph, &mut obstacles);
        keep_what_kept_orphans_need(graph, &mentions, &mut obstacles);
        let outcome = |(position, obstacle): (Position, Option<Obstacle>)| {
            let (skill_id, file) = id_of(graph, position);
            let path = || graph.skills[position.0].files.resources[position.1].exact_path.clone();
            ((skill_id.into(), file.into()), obstacle.map_or_else(|| Ok(path()), Err))
        };
        Self(obstacles.into_iter().map(outcome).collect())
    }

    /// For an orphan.
    pub fn get(&self, skill_id: &str, file: &str) -> Result<&PathBuf, &Obstacle> {
        self.0.get(&(skill_id.into(), file.into())).map_or(Err(&Obstacle::NotOnThisDisk), Result::as_ref)
    }
}

fn id_of<'a>(graph: &'a Graph, (skill, file): Position) -> FileId<'a> {
    (&graph.skills[skill].identity.id, &graph.skills[skill].files.resources[file].file)
}

/// By the folder that holds each.
fn build_manifests<'a>(skill: &'a SkillFiles) -> HashMap<&'a str, &'a str> {
    let manifests = skill.files.resources.iter().filter(|resource| resource.role == roles::Role::Manifest);
    let files = manifests.map(|resource| resource.file.as_str()).filter(|file| roles::is_build_manifest(file));
    files.map(|file| (paths::parent(file), file)).collect()
}

fn describe<'a>(
    skill: &'a SkillFiles,
    resource: &'a Resource,
    judgement: &'a Judgement,
    build_manifests: &HashMap<&str, &'a str>,
) -> Orphan<'a> {
    let folders = || paths::ancestors(paths::parent(&resource.file)).chain([""]);
    // Where the skill is itself a plugin, its own resource folders are still the skill's.
    let is_nested_part = |folder: &&str| {
        skill.files.nested.contains(*folder) && !(folder.is_empty() && removal::is_in_resource_folder(&resource.file))
    };
    Orphan {
        file: &resource.file,
        is_a_link: resource.target.is_some() || resource.has_hard_links,
        nested_part: folders().find(is_nested_part),
        owner: skill.installed.manager.as_deref(),
        build_manifest: folders().find_map(|folder| build_manifests.get(folder).copied()),
        folder_pointer: if let Reason::OnlyItsFolderIsNamed(place) = &judgement.reason { Some(place) } else { None },
        may_have_been_used: judgement.may_have_been_used,
        modified: resource.modified,
    }
}

/// A script that turned out to be in use has the same claim on its modules and data as any other.
fn spare_what_found_files_need(graph: &Graph, obstacles: &mut HashMap<Position, Option<Obstacle>>) {
    let is_in_use = |obstacle: &Option<Obstacle>| obstacle.as_ref().and_then(Obstacle::overruling).is_some();
    let mut in_use: Vec<FileId> =
        obstacles.iter().filter(|(_, obstacle)| is_in_use(obstacle)).map(|(at, _)| id_of(graph, *at)).collect();
    if in_use.is_empty() {
        return;
    }
    in_use.sort_unstable();
    let dependencies = graph.links.iter().filter(|link| matches!(link.kind, LinkKind::Needs | LinkKind::Includes));
    let links: Vec<Link<&str>> = dependencies.map(Link::borrowed).collect();
    let needed: HashMap<FileId, &str> = removal::needed_by_kept(&in_use, &links).into_iter().collect();
    for (position, obstacle) in obstacles.iter_mut() {
        if let Some(source) = needed.get(&id_of(graph, *position)) {
            *obstacle = Some(Obstacle::PathIn((*source).into()));
        }
    }
}

/// `mentions` pair an orphan with another whose name it has.
fn keep_what_kept_orphans_need(
    graph: &Graph,
    mentions: &[(Position, Position)],
    obstacles: &mut HashMap<Position, Option<Obstacle>>,
) {
    let mut kept: Vec<FileId> =
        obstacles.iter().filter(|(_, obstacle)| obstacle.is_some()).map(|(at, _)| id_of(graph, *at)).collect();
    if kept.is_empty() || kept.len() == obstacles.len() {
        return;
    }
    kept.sort_unstable();
    let as_link = |(source, target): &(Position, Position)| {
        let ((source_skill, source), (skill_id, file)) = (id_of(graph, *source), id_of(graph, *target));
        Link { skill_id, file, source_skill_id: Some(source_skill), source, line: None, kind: LinkKind::Points }
    };
    let links: Vec<Link<&str>> = graph.links.iter().map(Link::borrowed).chain(mentions.iter().map(as_link)).collect();
    let needed: HashMap<FileId, &str> = removal::needed_by_kept(&kept, &links).into_iter().collect();
    for (position, obstacle) in obstacles.iter_mut().filter(|(_, obstacle)| obstacle.is_none()) {
        *obstacle = needed.get(&id_of(graph, *position)).map(|source| Obstacle::NamedInKeptOrphan((*source).into()));
    }
}
