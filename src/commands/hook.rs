use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::{Console, Options, Status};
use crate::analysis::Rows;
use crate::hook::SettingsFile;
use crate::locations::Locations;
use crate::paths;
use crate::render::terminal::Page;

/// The client allows a hook 1.5 seconds. A slower sync carries on by itself.
const WAIT: Duration = Duration::from_millis(800);
/// The client may write a transcript's last lines after its hooks have run.
const LAST_LINES_DELAY: Duration = Duration::from_secs(3);

/// Sync whenever a Claude Code session ends
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillstats hook install\n  skillstats hook status")]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand, Clone, Copy, PartialEq)]
enum Action {
    /// Add the hook to settings.json
    #[command(after_help = "Example:\n  skillstats hook install")]
    Install,
    /// Take the hook out of settings.json
    #[command(after_help = "Example:\n  skillstats hook uninstall")]
    Uninstall,
    /// Say whether the hook is installed (the default)
    #[command(after_help = "Example:\n  skillstats hook status")]
    Status,
    #[command(hide = true)]
    Run,
    #[command(hide = true)]
    RunAgainShortly,
}

#[derive(Default, Serialize)]
struct State {
    settings: String,
    installed: bool,
    program: Option<String>,
}

fn detached(arguments: &[&str]) -> std::io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    match arguments.action.unwrap_or(Action::Status) {
        // The hook has nobody to tell of a failure, and the next sync makes up for it.
        Action::Run => {
            let (started, mut sync) = (Instant::now(), detached(&["sync"]));
            drop(detached(&["hook", "run-again-shortly"]));
            while started.elapsed() < WAIT && sync.as_mut().is_ok_and(|sync| matches!(sync.try_wait(), Ok(None))) {
                sleep(Duration::from_millis(5));
            }
        }
        Action::RunAgainShortly => {
            sleep(LAST_LINES_DELAY);
            super::sync::run(options, console)?;
        }
        action => {
            ensure!(!options.demo, "`hook` works on your own settings; leave out --demo");
            manage(action, console)?;
        }
    }
    Ok(Status::Done)
}

fn manage(action: Action, console: &mut Console) -> Result<()> {
    let locations = Locations::from_environment()?;
    // Every file is read before any is changed, so that a bad one stops the whole job.
    let files: Vec<SettingsFile> =
        locations.claude.iter().map(|config| SettingsFile::read(config)).collect::<Result<_>>()?;
    let (mut page, mut rows) = (Page::new(console.width), Vec::new());
    for mut settings in files {
        let is_changed = match action {
            Action::Install => settings.install(&paths::of(&std::env::current_exe()?))?,
            Action::Uninstall => settings.uninstall()?,
            _ => false,
        };
        let (path, program) = (paths::of(&settings.path), settings.installed_program());
        let file = locations.abbreviate(&path);
        page.line(&match &program {
            Some(_) if is_changed => {
                format!("Installed the hook in {file}. History now syncs whenever a session ends.")
            }
            Some(program) if !Path::new(program).is_file() => {
                format!("The hook in {file} runs {program}, which is gone. Run `skillstats hook install` again.")
            }
            Some(_) => format!("The hook is installed in {file}."),
            None if is_changed => format!("Removed the hook from {file}. History is kept."),
            None => format!("The hook is not installed in {file}. `skillstats hook install` adds it."),
        });
        rows.push(State { settings: path, installed: program.is_some(), program });
    }
    console.show(|| Rows::of(&rows), &json!({}), || Ok(page))
}
