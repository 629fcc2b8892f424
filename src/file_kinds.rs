//! What a file's or folder's name alone says about it.

use std::path::Path;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use crate::paths;

/// The file that makes a folder a skill.
pub const MANIFEST: &str = "SKILL.md";

const DEPENDENCY_FOLDERS: &[&str] =
    &["node_modules", ".git", ".venv", "venv", "site-packages", "bower_components", ".tox", ".yarn", ".pnpm-store"];
const SCRIPT_ENDINGS: &str = "py js mjs cjs jsx ts mts cts tsx sh bash zsh ps1 psm1 rb pl php lua r go rs java swift bat cmd awk jq pm csx fish applescript";
const PICTURE_ENDINGS: &str = "png jpg jpeg gif svg webp bmp tiff avif heic mp4 mov webm";
const BINARY_ENDINGS: &str = "png jpg jpeg gif webp ico bmp tiff avif heic pdf ttf otf woff woff2 eot zip gz tgz xz bz2 zst \
    tar 7z jar whl mp3 mp4 mov wav ogg webm docx xlsx pptx pyc so dylib dll exe wasm bin onnx pt npy npz parquet sqlite db";

/// Whether `word` is one of the words in a list with spaces between, in any letter case.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

pub fn has_ending(file: &str, endings: &str) -> bool {
    is_among(paths::extension(file), endings)
}

pub fn is_script(file: &str) -> bool {
    static ENDINGS: LazyLock<HashSet<&str>> = LazyLock::new(|| SCRIPT_ENDINGS.split_whitespace().collect());
    ENDINGS.contains(paths::extension(file).to_ascii_lowercase().as_str())
}

pub fn is_prose(file: &str) -> bool {
    has_ending(file, "md mdx markdown mdc txt rst adoc")
}

pub fn is_picture(file: &str) -> bool {
    has_ending(file, PICTURE_ENDINGS)
}

pub fn is_binary(file: &str) -> bool {
    static ENDINGS: LazyLock<HashSet<&str>> = LazyLock::new(|| BINARY_ENDINGS.split_whitespace().collect());
    ENDINGS.contains(paths::extension(file).to_ascii_lowercase().as_str())
}

/// A format in which tools keep their settings.
pub fn is_structured(file: &str) -> bool {
    has_ending(file, "json jsonc json5 yaml yml toml ini cfg conf xml properties plist")
}

/// A file that may hold credentials, and so is never opened.
pub fn is_secret(file: &str) -> bool {
    let name = paths::name(file).to_ascii_lowercase();
    let (stem, ending) = paths::split_extension(&name);
    let is_named_so = matches!(stem, "credentials" | ".credentials" | "secrets" | "token");
    name.starts_with(".env")
        || matches!(ending, "env" | "pem" | "key" | "p12" | "pfx" | "jks" | "keystore" | "ppk")
        || matches!(stem, ".netrc" | ".npmrc" | ".pypirc" | "id_rsa" | "id_dsa" | "id_ecdsa" | "id_ed25519")
        || (is_named_so && !is_prose(file) && !is_script(file))
}

/// A record of past releases, which names files that may since have lost their use.
pub fn is_changelog(file: &str) -> bool {
    let name = paths::name(file);
    let first_word = name.split('.').next().unwrap_or_default();
    let is_text = is_prose(name) || !name.contains('.');
    is_text
        && (is_among(first_word, "changes release-notes release_notes releases")
            || first_word.split(['-', '_']).next().is_some_and(|word| word.eq_ignore_ascii_case("changelog")))
}

pub const LANGUAGES: &str = "en ja jp zh cn tw ko kr de fr es pt ru it nl pl tr uk vi th";

/// A stem without the language that it ends in, and the mark before that: `form_` for `form_ja`.
pub fn before_language(stem: &str) -> Option<&str> {
    let start = stem.rfind(['-', '_', '.'])? + 1;
    is_among(&stem[start..], LANGUAGES).then(|| &stem[..start])
}

/// The name of a backup copy without its date: `plan.md.bak` for `plan.md.bak.20260322`.
pub fn up_to_backup_mark(name: &str) -> Option<&str> {
    static BACKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)^(.+\.(?:bak|backup|orig|old))(?:[._-]?[0-9][0-9._-]*)?$").unwrap());
    Some(BACKUP.captures(name)?.get(1)?.as_str())
}

pub fn is_readme(file: &str) -> bool {
    let name = paths::name(file);
    let first_word = name.split(['-', '_', '.', ' ']).next().unwrap_or_default();
    let says_so = first_word.eq_ignore_ascii_case("readme") || paths::split_extension(name).0.ends_with("README");
    says_so && (is_prose(name) || has_ending(name, "html") || !name.contains('.'))
}

/// A folder too big to be worth walking, and never part of a skill's own text.
pub fn is_dependency_folder(folder: &Path) -> bool {
    holds_dependencies(&folder.file_name().unwrap_or_default().to_string_lossy(), |mark| folder.join(mark).exists())
}

pub fn holds_dependencies(name: &str, has_file: impl Fn(&str) -> bool) -> bool {
    DEPENDENCY_FOLDERS.contains(&name) || ["pyvenv.cfg", "CACHEDIR.TAG"].into_iter().any(has_file)
}

/// A virtual environment inside a skill offers `python`, which is no script of the skill's.
pub fn is_installed_tool(path: &str) -> bool {
    path.contains("venv/") || path.contains("/node_modules/")
}
