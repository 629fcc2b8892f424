//! The few things most worth doing, each with its evidence and the command to run.

use super::blocks::Point;
use super::skill::anchor_of;
use super::{Report, Tidying, outline};
use crate::analysis::digest::SkillDigest;
use crate::analysis::files::FileRow;
use crate::phrase::{self, count, rounded};
use crate::render::terminal::cost::listing_in_words;
use crate::words::Verdict;

const MOST: usize = 5;
/// One load smaller than this is no trouble, however little else was loaded.
const LEAST_UNUSUAL_TOKENS: u64 = 10_000;

/// One of each kind, in order of harm: what breaks work comes before what only costs.
pub fn most_harmful(report: &Report) -> Vec<Point> {
    let kinds =
        [missed, failing_script, lint_errors, episode_errors, unusual_cost, tidy_plan, missing_file, other_dead];
    kinds.iter().filter_map(|kind| kind(report)).take(MOST).collect()
}

impl Report {
    /// A command over the same sources.
    fn command(&self, name: &str) -> String {
        format!("skillstats {name}{}", self.scope.source_options)
    }

    /// A command on one skill, over the same sources, period and filters.
    fn command_on(&self, name: &str, skill_id: &str, skill: &str) -> String {
        let has_namesake = self.digest.labels.of(skill_id, skill) != skill;
        let typed = if has_namesake || skill.starts_with('-') { skill_id } else { skill };
        self.command(&format!("{name} {}", phrase::shell_word(typed))) + &self.scope.filter_options
    }

    /// The file that ranks highest among those that have a rank, and how many others have one.
    fn worst_file(&self, rank: impl Fn(&FileRow) -> Option<u64>) -> Option<(&SkillDigest, &FileRow, usize)> {
        let files = self.digest.skills.iter().flat_map(|skill| skill.files.iter().map(move |file| (skill, file)));
        let ranked: Vec<_> = files.filter(|(_, file)| rank(file).is_some()).collect();
        ranked.iter().rev().max_by_key(|(_, file)| rank(file)).map(|(skill, file)| (*skill, *file, ranked.len() - 1))
    }
}

fn and_more(others: usize, noun: &str) -> String {
    if others == 0 { String::new() } else { format!(" The same goes for {}.", count(others, noun)) }
}

fn missed(report: &Report) -> Option<Point> {
    let (first, others) = report.tidying.missed.split_first()?;
    let detail = format!("{}.{}", first.how_missed()?, and_more(others.len(), "other change"));
    let point = Point::new("missed", "Undo a change:", &detail);
    Some(point.with_command(first.undo.clone(), Some(outline::CHANGES.into())))
}

fn failing_script(report: &Report) -> Option<Point> {
    let (skill, file, others) = report.worst_file(|file| file.fails_often().then_some(file.failed))?;
    let detail = format!("{} {}.{}", file.file, file.failures_in_words(), and_more(others, "other script"));
    let point = Point::new("failing", &format!("Mend a script of {}:", skill.skill), &detail);
    Some(point.with_command(
        report.command_on("profile", &file.skill_id, &file.skill),
        anchor_of(&report.digest, &file.skill_id),
    ))
}

fn missing_file(report: &Report) -> Option<Point> {
    let is_put_away =
        |file: &FileRow| report.tidying.missed.iter().any(|change| change.has_put_away(&file.skill_id, &file.file));
    let (skill, file, others) =
        report.worst_file(|file| (file.is_missed() && !is_put_away(file)).then_some(file.missing))?;
    let times = count(file.missing, "time");
    let detail = format!("{} was looked for {times} and is not there.{}", file.file, and_more(others, "other file"));
    let point = Point::new("missing", &format!("Add a file to {}:", skill.skill), &detail);
    Some(point.with_command(
        report.command_on("files", &file.skill_id, &file.skill),
        anchor_of(&report.digest, &file.skill_id),
    ))
}

fn lint_errors(report: &Report) -> Option<Point> {
    let skills = Some(&report.health.as_ref()?.with_errors).filter(|skills| !skills.is_empty())?;
    let point = Point::new(
        "lint",
        &format!("Mend errors in {}:", count(skills.len(), "skill")),
        &format!("{}.", phrase::some_of(skills, 4)),
    );
    Some(point.with_command(report.command("lint"), Some(outline::HEALTH.into())))
}

fn episode_errors(report: &Report) -> Option<Point> {
    // A failing script has a line of its own.
    let is_new = |skill: &SkillDigest, text: &str| {
        let mut failing = skill.files.iter().filter(|file| file.fails_often());
        !failing.any(|file| text.starts_with(crate::paths::name(&file.file)))
    };
    let findings = report.digest.skills.iter().filter_map(|skill| {
        Some((skill, skill.profile.as_ref()?, skill.findings.iter().find(|finding| is_new(skill, &finding.text))?))
    });
    let (skill, row, finding) =
        findings.rev().max_by_key(|(_, row, finding)| (row.with_errors > 0, finding.episodes))?;
    let point = Point::new("errors", &format!("Improve {}:", skill.skill), &format!("{}.", finding.text));
    Some(point.with_command(
        report.command_on("profile", &row.skill_id, &row.skill),
        anchor_of(&report.digest, &row.skill_id),
    ))
}

fn unusual_cost(report: &Report) -> Option<Point> {
    let (digest, totals) = (&report.digest, &report.digest.cost.totals);
    let is_unusual = |tokens: u64, all: u64| tokens >= LEAST_UNUSUAL_TOKENS && tokens < all && tokens > all - tokens;
    let about = |name, skill_id: &str, skill: &str, what: String| {
        let subject = format!("Look at the cost of {}:", digest.labels.of(skill_id, skill));
        let point = Point::new("cost", &subject, &format!("{what}, more than all the others together."));
        let anchor = anchor_of(digest, skill_id).unwrap_or(outline::USE.into());
        Some(point.with_command(report.command_on(name, skill_id, skill), Some(anchor)))
    };
    if let Some(load) =
        digest.largest_load.as_ref().filter(|load| is_unusual(load.tokens, totals.bodies + totals.resources))
    {
        return about("cost", &load.skill_id, &load.skill, format!("one load took ~{} tokens", rounded(load.tokens)));
    }
    let profiles = || digest.skills.iter().filter_map(|skill| skill.profile.as_ref());
    let output = profiles().filter_map(|row| row.total_output_tokens).sum();
    if let Some((row, most)) =
        profiles().find_map(|row| Some((row, row.max_output_tokens.filter(|most| is_unusual(*most, output))?)))
    {
        return about("profile", &row.skill_id, &row.skill, format!("one use took {} output tokens", rounded(most)));
    }
    let listing =
        Some(&digest.cost.listing).filter(|listing| listing.is_over_budget() && digest.coverage.sessions > 0)?;
    let point = Point::new("cost", "Shorten the listing:", &listing_in_words(listing));
    Some(point.with_command(report.command("cost"), Some(outline::USE.into())))
}

fn tidy_plan(report: &Report) -> Option<Point> {
    let Tidying { files, bytes, switches, tokens, .. } = report.tidying;
    let idle = report.digest.dead.unused_skills.iter().filter(|skill| skill.idle).count();
    let skills =
        if switches < idle { format!("{switches} of the {idle} idle skills") } else { count(switches, "idle skill") };
    let steps = [
        (files > 0).then(|| format!("put away {} ({})", count(files, "removable file"), phrase::bytes(bytes))),
        (switches > 0).then(|| format!("switch off {skills} (~{} tokens a session)", rounded(tokens))),
    ];
    let steps = steps.into_iter().flatten().reduce(|first, second| format!("{first}, and {second}"))?;
    let anchor = if files > 0 { outline::DEAD } else { outline::UNUSED };
    Some(
        Point::new("tidy", "Tidy up:", &format!("{steps}. It can all be undone."))
            .with_command(report.command("tidy"), Some(anchor.into())),
    )
}

fn other_dead(report: &Report) -> Option<Point> {
    let files = || report.digest.dead.rows.iter().map(|row| &row.file).filter(|file| !file.removable);
    let parts = [(Verdict::Orphan, "that nothing leads to"), (Verdict::Ignored, "pointed to and never opened")];
    let parts = parts.map(|(verdict, what)| (files().filter(|file| file.verdict == verdict).count(), what));
    let parts: Vec<String> = parts
        .iter()
        .filter(|(files, _)| *files > 0)
        .map(|(files, what)| format!("{} {what}", count(*files, "file")))
        .collect();
    let point = Point::new("dead", "Mend the pointers:", &format!("{}.", parts.join(", and ")));
    (!parts.is_empty()).then(|| point.with_command(report.command("dead"), Some(outline::DEAD.into())))
}
