//! Reads any bytes as each agent's transcript, or only as that of the agent in `AGENT`, with the
//! prefilter and without.

#![no_main]

mod filter;

use std::cell::RefCell;
use std::path::Path;
use std::sync::LazyLock;

use filter::FILTER;
use skillstats::agents::Agent;
use skillstats::agents::action::Action;
use skillstats::agents::client::{ReadJob, Thoroughness};
use skillstats::words::Kind;

const PATH: &str = "/nonexistent/home-ada-work-shop/agent-transcripts/one/one.jsonl";

static ASKED: LazyLock<Option<Agent>> = LazyLock::new(|| std::env::var("AGENT").ok().map(|name| name.parse().unwrap()));
thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());

/// What a transcript says of skills.
fn read(agent: Agent, mut bytes: &[u8], thoroughness: Thoroughness) -> Vec<String> {
    let mut job = ReadJob { filter: &FILTER, thoroughness, buffer: BUFFER.take(), progress: &|_| () };
    let reading = agent.read_lines(&mut bytes, Path::new(PATH), &mut job).unwrap();
    BUFFER.set(job.buffer);
    let describe = |action: &Action| match action {
        Action::Direct { seen, .. } => {
            assert!((seen.origin as usize) < reading.sessions.origins.len());
            let concerns_skill =
                seen.kind == Kind::Activation || seen.path.as_ref().is_some_and(|path| FILTER.covers(path));
            concerns_skill.then(|| format!("{:?}", (seen.kind, &seen.name, &seen.path, seen.outcome)))
        }
        Action::Command(command) if command.text.contains("/skills/") => {
            Some(format!("{} {:?}", command.text, command.ending))
        }
        _ => None,
    };
    reading.actions.iter().filter_map(describe).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for agent in Agent::all().filter(|agent| ASKED.is_none_or(|asked| asked == *agent)) {
        let [quick, whole] = [Thoroughness::Prefiltered, Thoroughness::EveryLine].map(|how| read(agent, bytes, how));
        assert_eq!(quick, whole, "{agent}");
    }
});
