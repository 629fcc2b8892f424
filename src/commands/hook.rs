use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::{Console, Options, Status};
use crate::agents::client::Problems;
use crate::analysis::Rows;
use crate::calendar;
use crate::history::{self, LastSync};
use crate::hook::{self, Hook, Invocation};
use crate::locations::Locations;
use crate::paths;
use crate::render::terminal::{Page, WARNING};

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

#[derive(clap::Args, Clone, Default, PartialEq)]
struct Exporting {
    /// Also keep this machine's export in this folder fresh
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    /// The name to export under [default: a hash of this host and home folder]
    #[arg(long, value_name = "NAME", value_parser = super::export::machine, requires = "export")]
    machine: Option<String>,
}

impl Exporting {
    fn as_options(&self, locations: &Locations) -> Vec<String> {
        let folder = self.export.iter().flat_map(|folder| ["--export".into(), locations.absolute(folder)]);
        folder.chain(self.machine.iter().flat_map(|name| ["--machine".into(), name.clone()])).collect()
    }
}

#[derive(clap::Subcommand, Clone, PartialEq)]
enum Action {
    /// Add the hook to settings.json
    #[command(
        after_help = "Examples:\n  skillstats hook install\n  skillstats hook install --export ~/team/skillstats"
    )]
    Install(Exporting),
    /// Take the hook out of settings.json
    #[command(after_help = "Example:\n  skillstats hook uninstall")]
    Uninstall,
    /// Say whether the hook is installed (the default)
    #[command(after_help = "Example:\n  skillstats hook status")]
    Status,
    #[command(hide = true)]
    Run(Exporting),
    #[command(hide = true)]
    RunAgainShortly(Exporting),
}

#[derive(Default, Serialize)]
struct State {
    settings: String,
    installed: bool,
    program: Option<String>,
    /// The folder that it exports to.
    export: Option<String>,
    /// The settings file that switches every hook off.
    disabled_by: Option<String>,
    last_sync: Option<String>,
    failure: Option<String>,
}

fn detached(arguments: &[impl AsRef<OsStr>]) -> std::io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    // It gets no console, and so outlives the client's.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0000_0008);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

pub fn run(arguments: &Arguments, options: &Options, console: &mut Console) -> Result<Status> {
    let exports = matches!(arguments.action, Some(Action::Install(Exporting { export: Some(_), .. })));
    ensure!(
        !(exports && options.has_filter()),
        "the hook exports everything, and takes no filters. To share only a part, run `skillstats export` with them on a schedule"
    );
    match arguments.action.clone().unwrap_or(Action::Status) {
        // The hook has nobody to tell of a failure, and the next sync makes up for it.
        Action::Run(exporting) => {
            let (started, mut sync) = (Instant::now(), detached(&["sync"]));
            let later =
                Locations::from_environment().map(|locations| exporting.as_options(&locations)).unwrap_or_default();
            drop(detached(&[vec!["hook".into(), "run-again-shortly".into()], later].concat()));
            while started.elapsed() < WAIT && sync.as_mut().is_ok_and(|sync| matches!(sync.try_wait(), Ok(None))) {
                sleep(Duration::from_millis(5));
            }
        }
        Action::RunAgainShortly(exporting) => {
            sleep(LAST_LINES_DELAY);
            super::sync::run(options, console)?;
            if let Some(folder) = exporting.export {
                // A share that is not mounted must not be made anew on this disk.
                let is_there = folder
                    .is_dir()
                    .then_some(())
                    .with_context(|| format!("cannot export: {} is not there", folder.display()));
                let arguments = super::export::Arguments { folder, machine: exporting.machine, full_paths: false };
                if let Err(error) = is_there.and_then(|()| super::export::run(&arguments, options, console)) {
                    LastSync { time: calendar::now(), failure: Some(format!("{error:#}")) }
                        .note(&Locations::from_environment()?);
                }
            }
        }
        action => {
            ensure!(!options.demo, "`hook` works on your own settings; leave out --demo");
            manage(action, options, console)?;
        }
    }
    Ok(Status::Done)
}

fn manage(action: Action, options: &Options, console: &mut Console) -> Result<()> {
    let (locations, calendar) = (Locations::from_environment()?, options.calendar()?);
    // Every file is read before any is changed, so that a bad one stops the whole job.
    let hooks = hook::files(&locations).into_iter().map(|(agent, file)| Ok((agent, Hook::read(&file)?)));
    let hooks: Vec<_> = hooks.collect::<Result<_>>()?;
    let last = LastSync::read(&locations);
    let damage = || {
        history::own_stores(&locations).iter().find_map(|store| store.check().err()).map(|error| format!("{error:#}"))
    };
    let failure = last.as_ref().and_then(|last| last.failure.clone()).or_else(damage);
    if let Action::Install(Exporting { export: Some(folder), .. }) = &action {
        let folder = locations.absolute(folder);
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create the folder {folder}"))?;
    }
    let (mut page, mut rows) = (Page::new(console.width), Vec::new());
    for (agent, mut hook) in hooks {
        let is_changed = match &action {
            Action::Install(exporting) => {
                // Installing again, as after an upgrade, keeps the export going.
                let earlier =
                    hook.installed.as_ref().filter(|_| exporting.export.is_none()).map(|own| own.options.clone());
                let options = earlier.unwrap_or_else(|| exporting.as_options(&locations));
                hook.install(Invocation::new(hook::lasting_program(&locations)?, options))?
            }
            Action::Uninstall => hook.uninstall()?,
            _ => false,
        };
        let (path, program) = (paths::of(&hook.settings.path), hook.installed.as_ref().map(|own| own.program.clone()));
        let export = hook.installed.as_ref().and_then(|own| own.option("--export")).map(str::to_owned);
        let disabled_by = agent
            .settings(&locations, &locations.working, &mut Problems::default())
            .hooks_disabled_by()
            .map(str::to_owned);
        let file = locations.abbreviate(&path);
        page.line(&match &program {
            Some(_) if is_changed && disabled_by.is_none() => {
                format!("Installed the hook in {file}. History now syncs whenever a session ends.")
            }
            Some(program) if !Path::new(program).is_file() => {
                format!("The hook in {file} runs {program}, which is gone. Run `skillstats hook install` again.")
            }
            Some(_) => format!("The hook is installed in {file}."),
            None if is_changed => format!("Removed the hook from {file}. History is kept."),
            None if hook.comes_with_plugin() => "The skillstats plugin has the hook.".into(),
            None => format!("The hook is not installed in {file}. `skillstats hook install` adds it."),
        });
        export.iter().for_each(|folder| page.line(&format!("It also exports to {}.", locations.abbreviate(folder))));
        if let Some(file) = disabled_by.as_ref().filter(|_| action != Action::Uninstall) {
            let file = locations.abbreviate(file);
            page.styled(WARNING, &format!("No hook runs while {file} sets disableAllHooks. Remove that, or run `skillstats sync` on a schedule."));
        }
        let last_sync = last.as_ref().map(|last| calendar::rfc3339(last.time));
        rows.push(State {
            settings: path,
            installed: program.is_some(),
            program,
            export,
            disabled_by,
            last_sync,
            failure: failure.clone(),
        });
    }
    if action == Action::Status {
        page.line(&last.map_or("No sync has been recorded.".into(), |last| {
            format!("The last sync was at {}.", calendar.minute(last.time))
        }));
        failure.iter().for_each(|failure| page.styled(WARNING, &format!("Syncing fails: {failure}.")));
    }
    console.show(|| Rows::of(&rows), &json!({}), || Ok(page))
}
