use anyhow::Result;

use super::{Console, Status};

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  skillstats completions zsh > ~/.zfunc/_skillstats")]
pub struct Arguments {
    shell: clap_complete::Shell,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::interface(), "skillstats", &mut script);
    console.bytes(&script).map(|()| Status::Done)
}
