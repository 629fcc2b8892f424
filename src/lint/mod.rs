//! Checks skills as the client really reads them. Each rule is one file in `rules/`.

mod finding;
pub mod output;
mod passages;
mod pointers;
mod rules;
mod score;
mod subject;

use anyhow::Result;
pub use finding::{Finding, Severity};
use foldhash::HashMap;
use rayon::prelude::*;
pub use rules::{RULES, Rule};
pub use score::{Scores, health};

use self::rules::Check;
use self::subject::{Shared, Subject, Whole};
use crate::analysis::{Dataset, Filter};
use crate::words::words;

words!(Profile {
    /// As forgiving as Claude Code, with portability matters as notes
    Claude = "claude",
    /// The Agent Skills specification
    Spec = "spec",
});

pub struct Settings<'a> {
    pub profile: Profile,
    /// Each is `RULE`, or `RULE:SKILL` for one skill.
    pub ignored: &'a [String],
    /// The skills are those of one machine, and so share one listing.
    pub is_inventory: bool,
}

pub struct Linted {
    pub findings: Vec<Finding>,
    pub scores: Scores,
}

pub fn lint(dataset: &Dataset, filter: &Filter, settings: &Settings) -> Result<Linted> {
    let (rows, inventory) = (dataset.files(filter)?, dataset.inventory());
    let shared = Shared::new(dataset, settings.profile)?;
    let files: HashMap<&str, _> =
        rows.chunk_by(|a, b| a.skill_id == b.skill_id).map(|own| (own[0].skill_id.as_str(), own)).collect();
    let skills: Vec<_> = inventory
        .installed()
        .filter_map(|(identity, installed)| Some((identity, installed, *files.get(&*identity.id)?)))
        .collect();
    let check_skill = |&(identity, installed, files): &(&std::sync::Arc<crate::skills::Identity>, _, _)| {
        let subject = Subject::new(identity, installed, files, &shared);
        let run = |rule: &Rule| match rule.check {
            Check::Skill(check) | Check::Both(check, _) if !subject.opts_out_of(rule.name) => {
                rule.named(check(&subject))
            }
            _ => Vec::new(),
        };
        let mut findings: Vec<Finding> = RULES.iter().flat_map(run).collect();
        // Nobody is to load such a skill, but a key in it is as public as any.
        let is_set_aside = !settings.is_inventory && inventory.is_set_aside(installed.root());
        findings
            .iter_mut()
            .filter(|finding| is_set_aside && finding.rule != "possible-secret")
            .for_each(|finding| finding.severity = Severity::Note);
        findings
    };
    let mut findings: Vec<Finding> = Vec::new();
    let listing = rayon::in_place_scope(|scope| {
        scope.spawn(|_| findings.par_extend(skills.par_iter().flat_map_iter(check_skill)));
        filter.skills.is_none().then(|| dataset.listing(&dataset.cost_rows(filter)?, filter)).transpose()
    })?;
    if let Some(listing) = listing {
        let whole = Whole { inventory, listing, is_inventory: settings.is_inventory };
        for rule in RULES {
            if let Check::Whole(check) | Check::Both(_, check) = rule.check {
                findings.extend(rule.named(check(&whole)));
            }
        }
    }
    findings.retain(|finding| {
        let is_this = |ignored: &String| {
            ignored
                .split_once(':')
                .map_or(ignored == finding.rule, |(rule, skill)| rule == finding.rule && skill == finding.skill)
        };
        !settings.ignored.iter().any(is_this)
    });
    findings.sort_by(|a, b| (&a.skill, &a.path, a.line, a.rule).cmp(&(&b.skill, &b.path, b.line, b.rule)));
    let scores = Scores::new(
        skills.iter().map(|(identity, ..)| (&*identity.id, shared.labels.of(&identity.id, &identity.name))),
        &findings,
    );
    Ok(Linted { findings, scores })
}
