//! What is different from the period before.

use foldhash::HashMap;
use serde::Serialize;

use super::files::FileRow;
use super::usage::{Labels, Usage};
use crate::phrase::{count, number};
use crate::words::words;

/// A skill rose or fell when its activations changed by this many, and by this share.
const LEAST_STEP: u64 = 3;
const LEAST_SHARE: f64 = 0.25;

words!(ChangeKind { Failing = "failing", Missing = "missing", Appeared = "appeared", Rose = "rose", Fell = "fell", Quiet = "went quiet" });

#[derive(Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub skill: String,
    pub file: Option<String>,
    pub detail: String,
}

pub fn in_usage(now: &Usage, before: &Usage, labels: &Labels) -> Vec<Change> {
    let mut both: HashMap<&str, (&str, [u64; 2])> = HashMap::default();
    for (side, usage) in [before, now].into_iter().enumerate() {
        for row in &usage.rows {
            both.entry(&row.skill_id).or_insert((labels.of(&row.skill_id, &row.skill), [0; 2])).1[side] =
                row.activations;
        }
    }
    let classify = |(skill, [before, now]): (&str, [u64; 2])| {
        let step = before.abs_diff(now);
        let kind = match (before, now) {
            (0, 1..) => ChangeKind::Appeared,
            (1.., 0) => ChangeKind::Quiet,
            _ if step < LEAST_STEP || (step as f64) < LEAST_SHARE * before as f64 => return None,
            _ if now > before => ChangeKind::Rose,
            _ => ChangeKind::Fell,
        };
        Some((
            step,
            Change {
                kind,
                skill: skill.into(),
                file: None,
                detail: format!("{}, from {}", count(now, "activation"), number(before)),
            },
        ))
    };
    let mut changes: Vec<_> = both.into_values().filter_map(classify).collect();
    changes.sort_by(|(a_step, a), (b_step, b)| {
        (a.kind, b_step, &a.skill, &a.detail).cmp(&(b.kind, a_step, &b.skill, &b.detail))
    });
    changes.into_iter().map(|(_, change)| change).collect()
}

pub fn in_loads(now: &[FileRow], before: &[FileRow], labels: &Labels) -> Vec<Change> {
    let earlier: HashMap<_, _> =
        before.iter().filter(|row| row.failed > 0).map(|row| ((&row.skill_id, &row.file), row.failed)).collect();
    let classify = |row: &FileRow| {
        let failed_before = earlier.get(&(&row.skill_id, &row.file));
        let (kind, detail) = if row.is_missed() {
            (
                ChangeKind::Missing,
                format!("was looked for {}: add it, or mend what points to it", count(row.missing, "time")),
            )
        } else if row.fails_often() || (row.failed > 0 && failed_before.is_none()) {
            let since =
                failed_before.map(|failed| format!("; it failed {} in the period before", count(*failed, "time")));
            (ChangeKind::Failing, row.failures_in_words() + &since.unwrap_or_default())
        } else {
            return None;
        };
        Some(Change { kind, skill: labels.of(&row.skill_id, &row.skill).into(), file: Some(row.file.clone()), detail })
    };
    let mut changes: Vec<Change> = now.iter().filter(|row| row.is_authored()).filter_map(classify).collect();
    changes.sort_by_key(|change| change.kind);
    changes
}
