use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Console, Status};

/// Write a man page for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  skillstats man ~/.local/share/man/man1")]
pub struct Arguments {
    /// The folder to write them to
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Result<Status> {
    let folder = &arguments.folder;
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(super::interface(), folder));
    written.with_context(|| format!("cannot write to {}", folder.display()))?;
    console.line(&format!("Wrote the man pages to {}.", folder.display())).map(|()| Status::Done)
}
