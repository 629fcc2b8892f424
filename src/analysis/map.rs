//! One skill's files as a tree along the pointers that lead to them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::files::FileRow;
use crate::skills::MANIFEST;
use crate::words::Verdict;
use crate::{paths, phrase};

/// More rows than this are rolled up.
const ENOUGH_ROWS: usize = 34;
const MAX_DEPTH: usize = 4;
/// Ever stronger ways to roll up: how many files stay single under each, and how many levels of
/// folders tell the others apart.
const ROLLUPS: [(usize, usize); 8] = [(usize::MAX, 9), (12, 9), (8, 3), (6, 2), (4, 2), (3, 1), (2, 0), (0, 0)];

pub struct Map {
    /// From `SKILL.md` down.
    pub tree: Vec<Node>,
    /// The files that no pointer from there leads to, under a heading that says why.
    pub apart: Vec<(&'static str, Vec<Node>)>,
}

/// A file, or several of one folder and verdict.
pub struct Node {
    pub label: String,
    /// For several files, the highest.
    pub load_rate: Option<f64>,
    pub bytes: Option<u64>,
    pub verdict: Verdict,
    pub is_removable: bool,
    pub is_rollup: bool,
    pub children: Vec<Node>,
}

impl Node {
    /// Whether any session ever took the pointer to it.
    pub fn was_followed(&self) -> bool {
        matches!(self.verdict, Verdict::Used | Verdict::Indirect)
    }

    /// Itself and all below it.
    pub fn rows(&self) -> usize {
        1 + self.children.iter().map(Self::rows).sum::<usize>()
    }
}

struct Builder<'a> {
    children: HashMap<&'a str, Vec<&'a FileRow>>,
    singles: usize,
    folder_levels: usize,
}

/// The skill's own file that points to this one.
fn parent_of(row: &FileRow) -> Option<&str> {
    row.pointer
        .as_ref()
        .filter(|place| place.skill.is_none() && row.file != MANIFEST)
        .map(|place| place.source.as_str())
}

impl<'a> Builder<'a> {
    fn below(&self, row: &FileRow) -> &[&'a FileRow] {
        self.children.get(row.file.as_str()).map_or(&[], Vec::as_slice)
    }

    fn with_descendants(&self, rows: &[&'a FileRow]) -> Vec<&'a FileRow> {
        let (mut all, mut next) = (rows.to_vec(), 0);
        while let Some(row) = all.get(next) {
            all.extend(self.below(row));
            next += 1;
        }
        all
    }

    fn single(&self, row: &'a FileRow, depth: usize) -> Node {
        Node {
            label: row.file.clone(),
            // A file that a script needs is loaded by no call, so it has no rate of its own.
            load_rate: row.load_rate.filter(|_| row.verdict != Verdict::Indirect),
            bytes: row.bytes,
            verdict: row.verdict,
            is_removable: row.removable,
            is_rollup: false,
            children: if depth > MAX_DEPTH { Vec::new() } else { self.nodes(self.below(row), depth + 1) },
        }
    }

    fn nodes(&self, siblings: &[&'a FileRow], depth: usize) -> Vec<Node> {
        let mut siblings = if depth >= MAX_DEPTH { self.with_descendants(siblings) } else { siblings.to_vec() };
        siblings.sort_by_key(|row| {
            let rate = (row.load_rate.unwrap_or(0.0) * 1e6) as u64;
            (Reverse(rate), row.verdict, !row.removable, Reverse(row.bytes), &row.file)
        });
        let rest = siblings.split_off(self.singles.min(siblings.len()));
        let rest = if depth >= MAX_DEPTH { rest } else { self.with_descendants(&rest) };
        let mut groups: BTreeMap<_, Vec<&FileRow>> = BTreeMap::new();
        for row in rest {
            let folder: Vec<&str> = paths::parent(&row.file).split('/').take(self.folder_levels).collect();
            groups.entry((row.verdict, !row.removable, folder.join("/"))).or_default().push(row);
        }
        let singles = siblings.iter().map(|row| self.single(row, if depth >= MAX_DEPTH { usize::MAX } else { depth }));
        singles.chain(groups.into_iter().map(|((.., folder), rows)| self.rollup(&folder, &rows))).collect()
    }

    fn rollup(&self, folder: &str, rows: &[&'a FileRow]) -> Node {
        let first = self.single(rows[0], usize::MAX);
        if rows.len() == 1 {
            return first;
        }
        let files = phrase::count(rows.len(), "more file");
        Node {
            label: if folder.is_empty() { files } else { format!("{files} in {folder}/") },
            load_rate: first.load_rate.and(rows.iter().filter_map(|row| row.load_rate).reduce(f64::max)),
            bytes: rows.iter().map(|row| row.bytes).sum(),
            is_rollup: true,
            ..first
        }
    }
}

impl Map {
    /// `files` are one skill's. Licences, tests and the like are left out unless they lead somewhere.
    pub fn of(files: &[FileRow]) -> Self {
        let pointing: HashSet<&str> = files.iter().filter_map(parent_of).collect();
        let is_shown = |row: &&FileRow| {
            let matters = row.verdict != Verdict::Support || pointing.contains(row.file.as_str());
            row.is_authored() && matters && (row.on_disk || row.verdict == Verdict::Used)
        };
        let shown: HashMap<&str, &FileRow> = files.iter().filter(is_shown).map(|row| (&*row.file, row)).collect();
        let parent = |row: &FileRow| shown.get(parent_of(row)?).copied();
        let (mut children, mut roots) = (HashMap::<&str, Vec<&FileRow>>::default(), Vec::new());
        for row in files.iter().filter(is_shown) {
            // Files that lead only to each other have no way up to a root.
            let has_root = || std::iter::successors(Some(row), |row| parent(row)).nth(ENOUGH_ROWS).is_none();
            match parent(row).filter(|_| has_root()) {
                Some(parent) => children.entry(&parent.file).or_default().push(row),
                None => roots.push(row),
            }
        }
        let heading = |row: &FileRow| match row.verdict {
            _ if row.file == MANIFEST => None,
            Verdict::Orphan => Some(HEADINGS[2]),
            _ if row.pointer.is_some() => Some(HEADINGS[0]),
            _ => Some(HEADINGS[1]),
        };
        let mut builder = Builder { children, singles: 0, folder_levels: 0 };
        let mut map = Self { tree: Vec::new(), apart: Vec::new() };
        for rollup in ROLLUPS {
            (builder.singles, builder.folder_levels) = rollup;
            let under = |wanted| roots.iter().copied().filter(|row| heading(row) == wanted).collect::<Vec<_>>();
            let apart = HEADINGS.into_iter().map(|heading| (heading, builder.nodes(&under(Some(heading)), 0)));
            map = Self {
                tree: under(None).into_iter().map(|row| builder.single(row, 0)).collect(),
                apart: apart.filter(|(_, nodes)| !nodes.is_empty()).collect(),
            };
            if map.rows() <= ENOUGH_ROWS {
                break;
            }
        }
        map
    }

    /// Without its headings.
    pub fn rows(&self) -> usize {
        self.tree.iter().chain(self.apart.iter().flat_map(|(_, nodes)| nodes)).map(Node::rows).sum()
    }
}

const HEADINGS: [&str; 3] = ["Pointed to from outside the skill", "No pointer is known", "Adrift: nothing leads here"];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdicts::Place;

    fn file(name: &str, source: Option<&str>, verdict: Verdict) -> FileRow {
        let pointer = source.map(|source| Place { skill: None, source: source.into(), line: None, group: None });
        FileRow { file: name.into(), pointer, verdict, on_disk: true, bytes: Some(1), ..FileRow::default() }
    }

    fn bytes(nodes: &[Node]) -> u64 {
        nodes.iter().map(|node| node.bytes.unwrap() + bytes(&node.children)).sum()
    }

    #[test]
    fn a_large_deep_skill_is_rolled_up_and_loses_no_file() {
        let mut files = vec![file(MANIFEST, None, Verdict::Used)];
        for at in 0..150 {
            let source = if at % 10 == 0 { MANIFEST.into() } else { format!("r/{}/{}.md", at / 10, at - 1) };
            files.push(file(&format!("r/{}/{at}.md", at / 10), Some(&source), Verdict::Ignored));
            files.push(file(&format!("old/{at}.md"), None, Verdict::Orphan));
        }
        files.extend([file("a.md", Some("b.md"), Verdict::Used), file("b.md", Some("a.md"), Verdict::Used)]);
        let map = Map::of(&files);
        assert!(map.rows() <= ENOUGH_ROWS);
        assert_eq!(bytes(&map.tree) + map.apart.iter().map(|(_, nodes)| bytes(nodes)).sum::<u64>(), 303);
    }
}
