//! The one place that decides which free text may be kept, and what may leave the machine.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::locations::Locations;
use crate::paths;

pub const NOT_A_NAME: &str = "(not a name)";
/// Stands in an export for a file of saved work, whose name may be private.
pub const UNNAMED_FILE: &str = "outputs/(not named)";

const MAX_NAME_CHARS: usize = 96;
/// A longer run of letters and digits is more likely a key than a word.
const MAX_RUN_CHARS: usize = 23;

fn is_plain_name(text: &str, marks: &str, most_chars: usize) -> bool {
    let is_word = |run: &str| run.chars().count() <= MAX_RUN_CHARS && run.chars().all(char::is_alphanumeric);
    (1..=most_chars).contains(&text.chars().count()) && text.split(|c| marks.contains(c)).all(is_word)
}

/// What history keeps of the name that a skill was asked for by. A model can put a path, arguments or
/// anything else there, so unless the client found the skill, only a plain name is kept.
pub fn asked_name(name: &str, was_found: bool) -> &str {
    let is_kept = if was_found {
        name.chars().count() <= MAX_NAME_CHARS
            && !name.contains(['\n', '\\'])
            && (!name.contains('/') || name.contains(':'))
    } else {
        is_plain_name(name, "-_:.", MAX_NAME_CHARS)
    };
    if is_kept { name } else { NOT_A_NAME }
}

/// The one word of an error that may be kept: the name of a command, a module or a script.
pub fn error_subject(name: &str) -> Option<&str> {
    const MAX_SUBJECT_CHARS: usize = 24;
    let is_plain = name.is_ascii()
        && is_plain_name(name, "-_.+", MAX_SUBJECT_CHARS)
        && name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    // A key that was run by mistake has more digits than any program's name.
    (is_plain && name.bytes().filter(u8::is_ascii_digit).count() <= 4).then_some(name)
}

/// An address without its user, password and query, any of which may be a secret.
pub fn without_credentials(text: &str) -> String {
    static SECRETS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\w+://|^|\(from (?:\w+://)?)\S*@|[?#][^\s)]*").unwrap());
    SECRETS.replace_all(text, "$1").into()
}

/// Takes home folders and user names out of what is sent to others.
pub struct Privacy {
    /// Longest first.
    homes: Vec<String>,
    keeps_paths: bool,
}

impl Privacy {
    /// `other_homes` are those that transcripts from elsewhere reveal. With `keeps_paths`, paths stay whole.
    pub fn new<'a>(locations: &'a Locations, other_homes: impl Iterator<Item = &'a str>, keeps_paths: bool) -> Self {
        let known = other_homes.chain([locations.home.as_str()]).map(str::to_owned).chain(paths::real(&locations.home));
        let mut homes: Vec<String> = known.filter(|home| !paths::name(home).is_empty()).collect();
        homes.sort_unstable_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
        homes.dedup();
        Self { homes, keeps_paths }
    }

    /// One part of a path, unless it is a user's name. Agents also name folders by a whole path, as
    /// in `-home-ada-shop`; those lose their home.
    pub fn name(&self, name: &str) -> String {
        static SLUGGED_HOME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(?:[A-Z]-)?-+(?:home|Users)-[^-]+").unwrap());
        if self.keeps_paths {
            return name.into();
        }
        let slug = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        for home in &self.homes {
            if name.eq_ignore_ascii_case(paths::name(home)) {
                return "~".into();
            }
            if let Some(at) = slug(name).find(&slug(home)) {
                return ['~'].into_iter().chain(name.chars().skip(at + slug(home).len())).collect();
            }
        }
        SLUGGED_HOME.replace(name, "~").into()
    }

    /// A project by its last folder's name.
    pub fn project(&self, project: &str) -> String {
        match paths::conventional_home(project) {
            _ if self.keeps_paths => project.into(),
            Some(home) if home == project => "~".into(),
            _ => self.name(paths::name(project)),
        }
    }

    /// Text with each whole path in it cut down to its last two parts.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        static HOME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?:^|\B|\b[A-Z]:)[/\\](?:home|Users)[/\\][^/\\\s]+").unwrap());
        static PATH: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(^|[ (])(?:~|[A-Z]:)?/(?:[^/:;]+/)*([^/:;]+)/([^/:; ]+)").unwrap());
        if self.keeps_paths || !text.contains(['/', '\\']) {
            return text.into();
        }
        let homeless = self.homes.iter().fold(text.to_owned(), |text, home| text.replace(&format!("{home}/"), "~/"));
        let cut = |path: &Captures| format!("{}{}/{}", &path[1], self.name(&path[2]), self.name(&path[3]));
        PATH.replace_all(&HOME.replace_all(&homeless, "~"), cut).into_owned().into()
    }

    /// What restores a skill's files, such as an installer with its address.
    pub fn manager(&self, manager: &str) -> String {
        let is_address = manager.contains("(from ");
        self.text(&if is_address { without_credentials(manager) } else { manager.into() }).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_user_s_name_goes_wherever_it_stands() {
        let locations = Locations::within("/srv/u/ada.love".as_ref());
        let privacy = Privacy::new(&locations, ["/nfs/kim"].into_iter(), false);
        let projects =
            ["/srv/u/ada.love", "/nfs/kim", "/Users/sam", "/tmp/-srv-u-ada-love-shop", "/x/-Users-sam-blog", "/x/shop"];
        assert_eq!(projects.map(|project| privacy.project(project)), ["~", "~", "~", "~-shop", "~-blog", "shop"]);
        assert_eq!(privacy.text("/srv/u/ada.love/CLAUDE.md:3 and ~/a/-nfs-kim-x/n.md"), "~/CLAUDE.md:3 and ~-x/n.md");
    }

    #[test]
    fn only_a_name_is_kept_of_what_was_asked_for() {
        let asked = ["kit:pdf", "pdf --key x", "home/ada/pdf", "ghp_0123456789abcdefghijklmnopq"];
        assert_eq!(asked.map(|name| asked_name(name, false)), ["kit:pdf", NOT_A_NAME, NOT_A_NAME, NOT_A_NAME]);
        assert_eq!(without_credentials("https://a:p@ss@git.example/k.git?token=1"), "https://git.example/k.git");
    }
}
