//! Codex's switches for skills. Only the user's `config.toml` has any effect on them.

use toml_edit::{DocumentMut, Item, TableLike};

use crate::agents::client::{Candidate, Problems, Setting, Settings, Standing, Switch};
use crate::{disk, frontmatter, paths};

/// An entry of the listing is `- NAME: (file: rN/FOLDER/SKILL.md)`, with no description.
const ENTRY_CHARS: usize = "- : (file: r0//SKILL.md)\n".len();

/// One `[[skills.config]]` table. It names a skill by its `SKILL.md` or by its name.
struct Entry {
    path: Option<String>,
    name: Option<String>,
    is_on: bool,
}

pub struct Config {
    file: String,
    entries: Vec<Entry>,
    disabled_plugins: Vec<String>,
}

impl Config {
    pub fn read(file: String, problems: &mut Problems) -> Self {
        let text = problems.or_noted(&file, disk::read_text_or_empty(&file));
        let document: DocumentMut =
            problems.or_noted(&file, text.parse::<DocumentMut>().map_err(|error| error.message().to_owned()));
        let is_on = |table: &dyn TableLike| table.get("enabled").and_then(Item::as_bool) != Some(false);
        let listed = document.get("skills").and_then(|skills| skills.get("config"));
        let tables = (0..).map_while(|index| listed?.get(index)).filter_map(Item::as_table_like);
        let entry = |table: &dyn TableLike| {
            let text = |key| table.get(key).and_then(Item::as_str);
            let path = text("path").and_then(|path| paths::real(paths::resolve(path, paths::parent(&file))?));
            Entry { path, name: text("name").map(Into::into), is_on: is_on(table) }
        };
        let plugins =
            document.get("plugins").and_then(Item::as_table_like).into_iter().flat_map(|plugins| plugins.iter());
        let disabled = plugins.filter(|(_, plugin)| plugin.as_table_like().is_some_and(|plugin| !is_on(plugin)));
        Self {
            entries: tables.map(entry).collect(),
            disabled_plugins: disabled.map(|(key, _)| key.into()).collect(),
            file: file.clone(),
        }
    }
}

fn allows_implicit_use(skill: &Candidate) -> bool {
    let card = disk::read_text(format!("{}/agents/openai.yaml", paths::parent(skill.manifest))).unwrap_or_default();
    !card.contains("allow_implicit_invocation")
        || frontmatter::parse_yaml(&card).map_or(true, |card| card["policy"]["allow_implicit_invocation"] != false)
}

impl Settings for Config {
    fn switch_off(&self, skill: &Candidate, _: bool) -> Result<Switch, String> {
        let path = paths::real(skill.manifest).unwrap_or_else(|| skill.manifest.into());
        Ok(Switch {
            file: self.file.clone(),
            setting: Setting::TomlTable { section: "skills".into(), list: "config".into(), path },
        })
    }

    fn standing(&self, skill: &Candidate) -> Standing {
        let folder = paths::name(paths::parent(skill.manifest));
        let own_name = skill.document.text_of("name").unwrap_or(folder);
        let name = skill.plugin.map_or(own_name.into(), |plugin| format!("{}:{own_name}", plugin.prefix));
        let real = (!self.entries.is_empty()).then(|| paths::real(skill.manifest)).flatten();
        let is_for_it = |entry: &&Entry| entry.name.as_ref() == Some(&name) || (real.is_some() && entry.path == real);
        let is_off = self.entries.iter().rfind(is_for_it).is_some_and(|entry| !entry.is_on)
            || skill.plugin.is_some_and(|plugin| self.disabled_plugins.contains(&plugin.key()));
        match () {
            _ if is_off || skill.document.text_of("description").is_none() => Standing::Off,
            _ if !allows_implicit_use(skill) => Standing::Hidden,
            _ => Standing::Listed(ENTRY_CHARS + name.chars().count() + folder.chars().count()),
        }
    }
}
