//! Git checkouts: where one starts, and which main checkout a worktree is a copy of.

use std::path::Path;
use std::sync::LazyLock;

use crate::memo::Memo;
use crate::{disk, paths};

const WORKTREES: &str = "/.claude/worktrees/";

pub fn is_checkout(folder: impl AsRef<Path>) -> bool {
    folder.as_ref().join(".git").exists()
}

/// The nearest folder at or above `path` that is a checkout.
pub fn root(path: &str) -> Option<&str> {
    static LENGTHS: LazyLock<Memo<Option<usize>>> = LazyLock::new(Default::default);
    let find = || paths::ancestors(existing_part(path)?).find(|folder| is_checkout(folder));
    LENGTHS.get(path, || find().map(str::len)).map(|length| &path[..length])
}

/// As much of a path as this machine has. Of another machine's, that is found to be nothing at once.
pub fn existing_part(path: &str) -> Option<&str> {
    let exists = |folder: &&str| Path::new(folder).is_absolute() && Path::new(folder).exists();
    let above_home = paths::conventional_home(path).filter(|home| !exists(home)).map(paths::parent);
    paths::ancestors(above_home.unwrap_or(path)).find(exists)
}

/// The same place in the main checkout, when `path` is in a worktree.
pub fn in_main_checkout(path: &str) -> String {
    static FOLDERS: LazyLock<Memo<String>> = LazyLock::new(Default::default);
    FOLDERS.get(path, || leave_worktrees(path.into()))
}

fn leave_worktrees(mut path: String) -> String {
    while let Some((main, rest)) = path.split_once(WORKTREES) {
        // A worktree's name may have several parts, which its `.git` file settles while it exists.
        if let Some(linked) = follow_git_file(&path).filter(|linked| linked.len() < path.len()) {
            path = linked;
            continue;
        }
        path = format!("{main}{}", rest.find('/').map_or("", |end| &rest[end..]));
    }
    follow_git_file(&path).unwrap_or_else(|| without_codex_worktree_id(&path))
}

fn follow_git_file(path: &str) -> Option<String> {
    let root = root(path)?;
    let pointer = disk::read_text(format!("{root}/.git")).ok()?;
    let git_folder = paths::resolve(pointer.strip_prefix("gitdir:")?.trim(), root)?;
    let (shared, _) = git_folder.rsplit_once("/worktrees/")?;
    let main = if matches!(paths::name(shared), ".git" | ".bare") { paths::parent(shared) } else { shared };
    Some(format!("{main}{}", &path[root.len()..]))
}

fn without_codex_worktree_id(path: &str) -> String {
    let parts = path.split_once("/.codex/worktrees/").and_then(|(home, rest)| Some((home, rest.split_once('/')?.1)));
    parts.map_or_else(|| path.into(), |(home, rest)| format!("{home}/.codex/worktrees/{rest}"))
}

/// The project that a session started in `cwd` belongs to.
pub fn project_of(cwd: &str, home: &str) -> String {
    // A home folder under version control does not make everything in it one project.
    in_main_checkout(root(cwd).filter(|root| paths::below(home, root).is_none()).unwrap_or(cwd))
}

/// Whether git tracks a file. Its index spells out each tracked path, in the versions that are the default.
pub fn is_checked_in(file: &str) -> bool {
    let file = paths::real(file).unwrap_or_else(|| file.into());
    let in_index =
        |checkout: &str| {
            let link = crate::disk::read_text(format!("{checkout}/.git")).ok();
            let linked = link.and_then(|link| paths::resolve(link.strip_prefix("gitdir:")?.trim(), checkout));
            let index = std::fs::read(format!("{}/index", linked.unwrap_or(format!("{checkout}/.git")))).ok()?;
            let relative = paths::below(&file, checkout)?;
            let mut places = memchr::memmem::find_iter(&index, relative.as_bytes());
            // The byte before a path ends its length, which tells it from the end of a longer path.
            Some(places.any(|at| {
                index.get(at + relative.len()) == Some(&0) && at > 0 && index[at - 1] == relative.len() as u8
            }))
        };
    root(paths::parent(&file)).and_then(in_index).unwrap_or(false)
}
