//! The demo's skills, and how each of their files gets used.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::json;

use crate::paths;

const PLUGIN: &str = ".claude/plugins/cache/tools/office/1.4.0";
/// 2026-10-01, well before the month.
const INSTALLED: Duration = Duration::from_secs(1_790_812_800);

pub struct Skill {
    pub name: &'static str,
    pub description: &'static str,
    pub body: &'static str,
    /// The chance that a session uses it, in each of the four weeks.
    pub weekly: [f32; 4],
    /// The share of its activations that are typed.
    pub typed: f32,
    pub files: &'static [Resource],
}

/// A file, its size in lines, and the chance that an activation loads it.
pub struct Resource(pub &'static str, pub usize, pub f32);

#[rustfmt::skip]
pub const SKILLS: &[Skill] = &[
    Skill {
        name: "house-voice",
        description: "Writes and edits prose in the house voice. Use for any post, email or announcement that others will read.",
        body: "Run `scripts/scan.py` on every draft, and fix what it flags.\nCheck the result against references/checklist.md.\n\
               For a new kind of piece, see references/examples.md.\nThe full rules are in references/style-guide.md.",
        weekly: [0.5, 0.55, 0.6, 0.8], typed: 0.15,
        files: &[
            Resource("scripts/scan.py", 90, 0.97), Resource("scripts/patterns.py", 160, 0.0), Resource("references/checklist.md", 40, 0.6),
            Resource("references/examples.md", 220, 0.2), Resource("references/style-guide.md", 1500, 0.0),
            Resource("references/old-prompt.md", 310, 0.0), Resource("LICENSE.txt", 20, 0.0),
        ],
    },
    Skill {
        name: "pr-ready",
        description: "Checks a branch before a pull request: tests, changelog and description. Use when asked to open or finish a PR.",
        body: "Run scripts/check.sh, then fill in assets/template.md.\nIf the schema changed, follow references/migrations.md.",
        weekly: [0.3, 0.3, 0.3, 0.3], typed: 0.6,
        files: &[Resource("scripts/check.sh", 45, 0.9), Resource("assets/template.md", 25, 0.8), Resource("references/migrations.md", 180, 0.0)],
    },
    Skill {
        name: "office:pdf",
        description: "Reads, fills and merges PDF files. Use when a task mentions a PDF.",
        body: "Extract text with scripts/extract.py. For forms, read references/forms.md first.",
        weekly: [0.15, 0.2, 0.15, 0.25], typed: 0.0,
        files: &[Resource("scripts/extract.py", 120, 0.85), Resource("references/forms.md", 260, 0.35)],
    },
    Skill {
        name: "sql-review",
        description: "Reviews SQL for slow plans and unsafe locks. Use when writing or changing a query.",
        body: "Start from references/indexes.md, and see references/locking.md for anything that alters a table.",
        weekly: [0.25, 0.25, 0.2, 0.05], typed: 0.1,
        files: &[Resource("references/indexes.md", 140, 0.7), Resource("references/locking.md", 110, 0.3), Resource("notes-2025.md", 75, 0.0)],
    },
    Skill {
        name: "release-notes",
        description: "Drafts release notes.",
        body: "Collect the changes with scripts/collect.sh, and word them as in references/tone.md.",
        weekly: [0.06, 0.06, 0.15, 0.0], typed: 1.0,
        files: &[Resource("scripts/collect.sh", 30, 1.0), Resource("references/tone.md", 95, 0.0)],
    },
    Skill {
        name: "office:slides",
        description: "Builds slide decks from an outline. Use when asked for slides or a presentation.",
        body: "Build with scripts/build.py. Pick a layout from layouts/.",
        weekly: [0.0, 0.0, 0.0, 0.14], typed: 0.0,
        files: &[Resource("scripts/build.py", 200, 1.0), Resource("layouts/title.md", 30, 0.9), Resource("layouts/two-column.md", 35, 0.0)],
    },
    Skill { name: "commit-message", description: "Writes a commit message from the staged changes. Use before every commit.", body: "Say why, then what.", weekly: [0.2; 4], typed: 0.3, files: &[] },
    Skill {
        name: "k8s-debug",
        description: "Diagnoses failing Kubernetes workloads: crash loops, pending pods, failing probes, DNS and network policies. Use when a pod, \
                      deployment or service misbehaves, or when the user pastes kubectl output and asks what is wrong.",
        body: "Work through references/runbook.md.", weekly: [0.0; 4], typed: 0.0, files: &[Resource("references/runbook.md", 400, 0.0)],
    },
    Skill {
        name: "brand-colours",
        description: "Applies the brand's colours and type to charts, slides and web pages. Use whenever something visual is made for an outside audience.",
        body: "The palette is in assets/palette.md.", weekly: [0.0; 4], typed: 0.0, files: &[Resource("assets/palette.md", 30, 0.0)],
    },
    Skill { name: "office:sheets", description: "Creates and edits spreadsheets with formulas and charts. Use when a task mentions a workbook or an .xlsx file.", body: "Keep formulas live.", weekly: [0.0; 4], typed: 0.0, files: &[] },
    Skill { name: "incident-report", description: "Writes a blameless incident report from a timeline. Use after an outage.", body: "Lead with the impact.", weekly: [0.0; 4], typed: 0.0, files: &[] },
    Skill { name: "translate", description: "Translates documents while keeping their formatting and a glossary of terms. Use when asked to translate.", body: "Keep the glossary.", weekly: [0.0; 4], typed: 0.0, files: &[] },
];

impl Skill {
    pub fn folder(&self, home: &Path) -> String {
        let home = paths::of(home);
        self.name.strip_prefix("office:").map_or_else(
            || format!("{home}/.claude/skills/{}", self.name),
            |name| format!("{home}/{PLUGIN}/skills/{name}"),
        )
    }

    pub fn instructions(&self) -> String {
        format!("# Steps\n\n{}\n\n{}", self.body, filler(25 + self.body.len() / 5, ""))
    }
}

impl Resource {
    pub fn content(&self) -> String {
        match self.0 {
            "scripts/scan.py" => format!("#!/usr/bin/env python3\nimport patterns\n{}", filler(self.1, "# ")),
            script if script.starts_with("scripts/") => format!(
                "#!/usr/bin/env {}\n{}",
                if script.ends_with(".py") { "python3" } else { "bash" },
                filler(self.1, "# ")
            ),
            _ => ["Basics", "Common cases", "Rare cases", "Appendix"]
                .map(|title| format!("## {title}\n{}", filler(self.1 / 4, "")))
                .concat(),
        }
    }
}

fn filler(lines: usize, prefix: &str) -> String {
    format!("{prefix}A line of made-up text that stands in for the real thing.\n").repeat(lines)
}

fn write(path: &str, text: &str) -> io::Result<()> {
    fs::create_dir_all(paths::parent(path))?;
    let mut file = File::create(path)?;
    file.write_all(text.as_bytes())?;
    #[cfg(unix)]
    if text.starts_with("#!") {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    }
    file.set_modified(UNIX_EPOCH + INSTALLED)
}

pub fn install(home: &Path) -> io::Result<()> {
    for skill in SKILLS {
        let folder = skill.folder(home);
        let frontmatter =
            format!("---\nname: {}\ndescription: {}\n---\n", paths::name(&folder), json!(skill.description));
        write(&format!("{folder}/SKILL.md"), &(frontmatter + &skill.instructions()))?;
        skill.files.iter().try_for_each(|file| write(&format!("{folder}/{}", file.0), &file.content()))?;
    }
    let home = paths::of(home);
    let plugins = json!({"version": 2, "plugins": {"office@tools": [{"installPath": format!("{home}/{PLUGIN}")}]}});
    write(&format!("{home}/.claude/settings.json"), &json!({"enabledPlugins": {"office@tools": true}}).to_string())?;
    write(&format!("{home}/.claude/plugins/installed_plugins.json"), &plugins.to_string())
}
