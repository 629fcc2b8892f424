//! Paths as transcripts spell them. They may come from another machine or system, so they are
//! plain strings in one form: `/` between parts, no `.` or `..`, and `C:/` for a Windows drive.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::memo::Memo;

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] | [letter, b':'] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with("\\\\") || has_drive(path)
}

/// A path on this machine, in the common form.
pub fn of(path: &Path) -> String {
    clean(&path.to_string_lossy())
}

pub fn clean(path: &str) -> String {
    let path = path.trim_prefix(r"\\?\");
    let windows = has_drive(path) || path.starts_with("\\\\");
    if path.starts_with('/') && !path.ends_with(['/', '.']) && !path.contains("//") && !path.contains("./") {
        return path.into();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(|c| c == '/' || (windows && c == '\\')) {
        match part {
            "" | "." => {}
            ".." if is_absolute(path) => parts.truncate(parts.len().saturating_sub(1).max(has_drive(path).into())),
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let mut joined = parts.join("/");
    if has_drive(path) {
        joined[..1].make_ascii_uppercase();
    } else if is_absolute(path) {
        joined.insert(0, '/');
    }
    joined
}

/// What `path` means to a program working in `cwd`. `None` if that depends on a `cwd` not known.
pub fn resolve(path: &str, cwd: &str) -> Option<String> {
    let on_windows = has_drive(cwd);
    match path.as_bytes() {
        [] => None,
        // Git Bash spells `C:\` as `/c/`.
        [b'/', drive, b'/', ..] if on_windows && drive.is_ascii_alphabetic() => {
            Some(clean(&format!("{}:{}", *drive as char, &path[2..])))
        }
        _ if is_absolute(path) => Some(clean(path)),
        _ => is_absolute(cwd).then(|| clean(&[cwd, "/", path].concat())),
    }
}

/// As [`resolve`], for tools that expand a leading `~` themselves.
pub fn resolve_with_home(path: &str, cwd: &str, home: &str) -> Option<String> {
    match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
        Some(rest) => resolve(&format!("{home}{rest}"), cwd),
        None => resolve(path, cwd),
    }
}

/// The form in which two spellings of one folder are equal. It keeps every byte offset.
pub fn key(path: &str) -> Cow<'_, str> {
    if has_drive(path) { path.to_ascii_lowercase().into() } else { path.into() }
}

/// The form in which names are equal on a file system that ignores case and accent encoding.
pub fn fold(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    // Long texts come through here, and most of their lines are ASCII.
    for line in name.split_inclusive('\n') {
        if line.is_ascii() {
            folded += line;
        } else if is_nfc(line) {
            folded += &line.to_lowercase();
        } else {
            folded += &line.nfc().collect::<String>().to_lowercase();
        }
    }
    folded.make_ascii_lowercase();
    folded
}

/// `str::rfind` takes longer to set up than a short name takes to search.
fn last(wanted: u8, path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == wanted)
}

pub fn name(path: &str) -> &str {
    last(b'/', path).map_or(path, |slash| &path[slash + 1..])
}

pub fn parent(path: &str) -> &str {
    last(b'/', path).map_or("", |slash| &path[..slash])
}

/// A name without its ending, and the ending. A leading dot starts no ending.
pub fn split_extension(name: &str) -> (&str, &str) {
    last(b'.', name)
        .map(|dot| (&name[..dot], &name[dot + 1..]))
        .filter(|(stem, ending)| !stem.is_empty() && !stem.ends_with('/') && !ending.contains('/'))
        .unwrap_or((name, ""))
}

pub fn extension(path: &str) -> &str {
    split_extension(path).1
}

/// The path itself, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path))).take_while(|path| !path.is_empty())
}

/// The rest of `path` below `folder`; empty for the folder itself.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let (head, rest) = path.split_at_checked(folder.len())?;
    let same = head == folder || (has_drive(folder) && head.eq_ignore_ascii_case(folder));
    if !same {
        None
    } else if rest.is_empty() {
        Some("")
    } else {
        rest.strip_prefix('/')
    }
}

/// Whether the two folders are the same, or one holds the other.
pub fn overlap(one: &str, other: &str) -> bool {
    below(one, other).or(below(other, one)).is_some()
}

/// Whether `path` ends with the whole parts of `tail`.
pub fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// The home folder that holds `path`, by the usual layouts of Linux, macOS, Windows and WSL.
pub fn conventional_home(path: &str) -> Option<&str> {
    let start = if has_drive(path) { 2 } else { 0 };
    let lower = path[start..].to_ascii_lowercase();
    if below(&lower, "/root").is_some() {
        return Some(&path[..start + "/root".len()]);
    }
    let users =
        ["/home/", "/users/", "/var/home/", "/mnt/c/users/"].into_iter().find(|users| lower.starts_with(users))?;
    let user_length = lower[users.len()..].split('/').next()?.len();
    Some(&path[..start + users.len() + user_length])
}

/// The path with every link followed, if it exists on this machine.
pub fn real(path: impl AsRef<Path>) -> Option<String> {
    let path = path.as_ref();
    path.is_absolute().then(|| dunce::canonicalize(path).ok()).flatten().map(|real| of(&real))
}

/// Whether two paths are the same, or lead to the same place.
pub fn is_same_place(one: &str, other: &str) -> bool {
    one == other || real(one).is_some_and(|one| Some(one) == real(other))
}

/// As [`real`], and quicker for many entries of one folder.
pub fn real_entry(path: &str) -> Option<String> {
    let folder = parent(path);
    if folder.is_empty() || Path::new(path).symlink_metadata().ok()?.is_symlink() {
        return real(path);
    }
    Some(real_folder(folder)? + &path[folder.len()..])
}

/// As [`real`], for a folder that is asked about again and again.
pub fn real_folder(folder: &str) -> Option<String> {
    static FOLDERS: LazyLock<Memo<Option<String>>> = LazyLock::new(Memo::default);
    FOLDERS.get(folder, || real(folder))
}

/// The path that a `file://` address gives. Any other text is taken as a path already.
pub fn from_file_url(text: &str) -> String {
    let Some(encoded) = text.strip_prefix("file://") else { return clean(text) };
    let path = percent_encoding::percent_decode_str(encoded).decode_utf8_lossy();
    clean(path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(&path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_path_become_one() {
        for spelled in [r"c:\Users\Zoë\x", "C:/Users/Zoë/y/../x", "/c/Users/Zoë/x", r"..\x"] {
            assert_eq!(resolve(spelled, "C:/Users/Zoë/shop").unwrap(), "C:/Users/Zoë/x");
        }
        assert_eq!(resolve("/c/x", "/home/a").unwrap(), "/c/x");
        assert_eq!(resolve("../../../x", "/a").unwrap(), "/x");
        assert_eq!(resolve("x", "not/absolute"), None);
    }

    #[test]
    fn a_longer_name_is_not_below_a_folder() {
        assert_eq!(below("/a/pdf-old/x", "/a/pdf"), None);
        assert_eq!(below("/a/pdf/x", "/a/pdf"), Some("x"));
    }
}
