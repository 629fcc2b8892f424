//! Each skill as a tree of its files.

use std::cmp::Reverse;

use super::{BOLD, Cell, DIM, Grid, PLAIN, Page, View, WARNING, bar, estimate, tally, verdict_style};
use crate::analysis::files::{self, FileRow, Rollup};
use crate::phrase;
use crate::skills::MANIFEST;
use crate::words::Verdict;

const ENOUGH_SKILLS: usize = 12;
/// Beyond this many quiet entries in a folder, they become one line.
const ENOUGH_QUIET: usize = 6;
const ENOUGH_LOUD: usize = 20;

/// `is_asked_for` is true when the user named the skills, so that even idle ones are drawn.
pub fn render(rows: &[FileRow], is_asked_for: bool, view: &View) -> Page {
    let mut page = view.page("Which files each skill loads");
    let skills = files::by_skill(rows);
    let is_drawn = |files: &&[FileRow]| {
        is_asked_for || view.shows_all || (files::is_active(files) && files.iter().any(|row| row.file != MANIFEST))
    };
    let (drawn, rest): (Vec<&[FileRow]>, Vec<&[FileRow]>) = skills.into_iter().partition(is_drawn);
    let shown = view.shown(drawn.len(), ENOUGH_SKILLS);
    for files in &drawn[..shown] {
        let skill = &files[0];
        let label = view.labels.of(&skill.skill_id, &skill.skill);
        page.styled(BOLD, &format!("{label}: {}", phrase::count(skill.activations, "activation")));
        if files.iter().all(|row| !row.on_disk) {
            page.hint("Not on this disk: these are only the files that transcripts name.");
        }
        let grid = Grid::default()
            .text("")
            .text("load rate")
            .optional(2)
            .number("")
            .number("reads")
            .optional(1)
            .number("runs")
            .optional(1);
        let mut tree =
            Tree { grid: grid.number("~tokens").text("verdict"), view, explains_all: is_asked_for || view.shows_all };
        tree.add_folder(
            &files.iter().filter(|row| row.on_disk || row.loads() > 0 || row.file == MANIFEST).collect::<Vec<_>>(),
            0,
            "",
        );
        page.grid(&tree.grid);
        for row in files.iter().filter(|row| !row.troubles().is_empty()).take(view.shown(files.len(), ENOUGH_LOUD)) {
            page.styled(WARNING, &format!("! {}: {}", row.file, row.troubles().join("; ")));
        }
        if files.iter().any(|row| row.failed > 0) {
            page.hint(&super::pointer_to_errors(&skill.skill));
        }
        page.blank();
    }
    if drawn.is_empty() {
        page.line(if is_asked_for {
            "That skill has no folder of files."
        } else {
            "No active skill has files besides SKILL.md. Bundled skills and commands have no folder."
        });
    }
    let (bare, idle): (Vec<&[FileRow]>, Vec<&[FileRow]>) = rest.into_iter().partition(|files| files::is_active(files));
    for (group, what) in [(&drawn[shown..], "used less"), (&bare[..], "with only a SKILL.md"), (&idle[..], "not used")]
    {
        let names: Vec<&str> = group.iter().map(|files| view.labels.of(&files[0].skill_id, &files[0].skill)).collect();
        if !names.is_empty() {
            page.line(&format!("{} {what}: {}.", phrase::count(names.len(), "skill"), phrase::some_of(&names, 4)));
        }
    }
    page.hint(match (is_asked_for, view.shows_all) {
        (false, false) => "`skillstats files SKILL` gives every reason, and --all rolls up nothing.",
        (true, false) => "`skillstats files SKILL FILE` gives the lines read, and --all rolls up nothing.",
        (_, true) => "`skillstats files SKILL FILE` gives the lines read.",
    });
    page
}

struct Tree<'a> {
    grid: Grid,
    view: &'a View,
    explains_all: bool,
}

/// A file, or a folder with all that is under it.
type Entry<'a> = (&'a str, Vec<&'a FileRow>);

impl Tree<'_> {
    /// Adds the files that share their first `depth` bytes, which spell a folder.
    fn add_folder(&mut self, files: &[&FileRow], depth: usize, stems: &str) {
        let mut entries: Vec<Entry> = Vec::new();
        for file in files {
            let name = file.file[depth..].split_inclusive('/').next().unwrap_or_default();
            match entries.last_mut().filter(|(last, _)| *last == name) {
                Some((_, members)) => members.push(file),
                None => entries.push((name, vec![file])),
            }
        }
        let is_loud =
            |(_, members): &Entry| members.iter().any(|row| row.verdict == Verdict::Used || row.file == MANIFEST);
        let is_big = |(_, members): &Entry| members.iter().any(|row| row.verdict.is_dead());
        let mut ranked: Vec<Entry> = entries;
        ranked.sort_by_cached_key(|entry| {
            let sum = Rollup::of(&entry.1);
            (entry.0 != MANIFEST, !is_loud(entry), !is_big(entry), Reverse(sum.reads + sum.runs), Reverse(sum.tokens))
        });
        let loud = ranked.iter().filter(|entry| is_loud(entry)).count().min(ENOUGH_LOUD);
        let hidden = ranked.split_off(self.view.shown(ranked.len(), loud + ENOUGH_QUIET));
        ranked.sort_by_key(|(name, _)| (*name != MANIFEST, name.ends_with('/'), *name));
        for (index, (name, members)) in ranked.iter().enumerate() {
            let is_last = index + 1 == ranked.len() && hidden.is_empty();
            let (label, below) = (
                format!("{stems}{}{name}", if is_last { "└ " } else { "├ " }),
                format!("{stems}{}", if is_last { "  " } else { "│ " }),
            );
            let is_dull = members.iter().all(|row| matches!(row.verdict, Verdict::Generated | Verdict::Support));
            let is_uniform = members.len() > ENOUGH_QUIET
                && members.iter().all(|row| row.verdict == members[0].verdict && row.loads() == 0);
            match members[..] {
                [file] if file.file.len() == depth + name.len() => self.add_file(&label, &below, file),
                _ if (!self.view.shows_all && (is_dull || is_uniform))
                    || members[0].file.len() == depth + name.len() =>
                {
                    self.add_rollup(&label, members)
                }
                _ => {
                    self.grid.row([Cell::styled(DIM, label)]);
                    self.add_folder(members, depth + name.len(), &below);
                }
            }
        }
        if !hidden.is_empty() {
            self.add_rollup(
                &format!("{stems}└ …"),
                &hidden.into_iter().flat_map(|(_, members)| members).collect::<Vec<_>>(),
            );
        }
    }

    fn add_file(&mut self, label: &str, below: &str, row: &FileRow) {
        let style = verdict_style(row.verdict);
        let can_load = !matches!(row.verdict, Verdict::Support | Verdict::Generated | Verdict::Indirect);
        let rate = row.load_rate.filter(|_| can_load);
        self.grid.row([
            Cell::styled(if can_load { PLAIN } else { DIM }, label),
            bar(rate, style),
            rate.map(phrase::percent).unwrap_or_default().into(),
            tally(row.reads),
            tally(row.runs),
            estimate(row.tokens),
            Cell::styled(style, row.verdict.as_str()),
        ]);
        let is_evident = row.verdict == Verdict::Used && row.inputs + row.searches == 0;
        if rate == Some(0.0) && row.loads() > 0 {
            self.grid.remark(&format!("{below}  "), &format!("{}, with no activation before", row.loads_by_kind()));
        } else if row.verdict.is_dead() || (self.explains_all && !is_evident) {
            self.grid.remark(&format!("{below}  "), &row.reason);
        }
    }

    fn add_rollup(&mut self, label: &str, members: &[&FileRow]) {
        let sum = Rollup::of(members);
        let name = Cell::styled(DIM, format!("{label} {}", phrase::count(members.len(), "file")));
        let verdict = match sum.verdicts[..] {
            [(only, _)] => Cell::styled(verdict_style(only), only.as_str()),
            _ => Cell::styled(DIM, "mixed"),
        };
        self.grid.row([
            name,
            Cell::default(),
            Cell::default(),
            tally(sum.reads),
            tally(sum.runs),
            estimate(Some(sum.tokens)),
            verdict,
        ]);
    }
}
