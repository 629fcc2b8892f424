//! Drives the client over cases, and records each run's output.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::json;

use super::budget::Budget;
use super::case::Case;
use super::run::{OWN_RECORD, Run, Variant};
use super::stage::Stage;

const MAX_LOG_BYTES: u64 = 256 << 20;

pub struct Job<'a> {
    case: &'a Case,
    variant: &'a Variant,
    log: PathBuf,
}

pub struct Runner<'a> {
    pub client: &'a Path,
    pub stage: &'a Stage,
    pub baseline_stage: Option<&'a Stage>,
    pub time_limit: Duration,
    pub max_cost: Option<f64>,
    pub at_once: usize,
    pub is_interrupted: &'a AtomicBool,
}

/// The runs that are not yet soundly recorded.
pub fn jobs<'a>(cases: &'a [Case], variants: &'a [Variant], repeat: Option<usize>, folder: &Path) -> Vec<Job<'a>> {
    let mut jobs = Vec::new();
    for (case, variant) in cases.iter().flat_map(|case| variants.iter().map(move |variant| (case, variant))) {
        let logs = (0..repeat.unwrap_or(if case.is_trigger_query { 3 } else { 1 }))
            .map(|number| variant.log(folder, case, number));
        jobs.extend(logs.filter(|log| Run::read(log).fault(case).is_some()).map(|log| Job { case, variant, log }));
    }
    jobs
}

/// Ends the client and whatever it started.
fn stop(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}

impl Runner<'_> {
    /// Records jobs until they are done or the money is spent. Returns how many were left.
    pub fn record_all(&self, jobs: Vec<Job>, on_done: impl Fn() + Sync) -> Result<usize> {
        // The jobs to come, the money, and how many runs are under way.
        let state = Mutex::new((jobs.into_iter(), Budget::new(self.max_cost), 0));
        let lock = || state.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let next = || {
            let (jobs, budget, under_way) = &mut *lock();
            let starting = Some(jobs.len().min(self.at_once - *under_way)).filter(|starting| *starting > 0)?;
            let share = budget.promise(starting).filter(|_| !self.is_interrupted.load(Ordering::SeqCst))?;
            *under_way += 1;
            Some((jobs.next()?, share))
        };
        let work = || -> Result<()> {
            while let Some((job, share)) = next() {
                self.record(&job, share.0)?;
                let summary = Run::read(&job.log).summary;
                let (_, budget, under_way) = &mut *lock();
                budget.settle(share, summary.answer.map(|_| summary.cost));
                *under_way -= 1;
                on_done();
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.at_once).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        Ok(lock().0.len())
    }

    fn command(&self, variant: &Variant, budget: Option<f64>) -> Command {
        let mut command = Command::new(self.client);
        command.args([
            "--print",
            "--output-format",
            "stream-json",
            "--verbose",
            "--no-session-persistence",
            "--strict-mcp-config",
        ]);
        command.args(&self.baseline_stage.filter(|_| variant.is_baseline).unwrap_or(self.stage).arguments);
        command.args(variant.model.iter().flat_map(|model| ["--model", model]));
        command.args(
            budget
                .iter()
                .flat_map(|budget| ["--max-budget-usd".into(), format!("{:.4}", (budget * 1e4 + 1e-6).floor() / 1e4)]),
        );
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }

    fn record(&self, job: &Job, budget: Option<f64>) -> Result<()> {
        let folder = job.log.parent().unwrap_or(&job.log);
        let draft = fs::create_dir_all(folder).and_then(|()| tempfile::NamedTempFile::new_in(folder));
        let mut log = draft.with_context(|| format!("cannot write in {}", folder.display()))?;
        let skills = job.case.skills_hash.as_ref().filter(|_| !job.variant.is_baseline);
        writeln!(log, "{}", json!({"type": OWN_RECORD, "prompt": job.case.prompt_hash(), "skills": skills}))?;
        // Files and not pipes, so that a client that reads or writes nothing cannot block us.
        let (mut prompt, complaints) = (tempfile::tempfile()?, tempfile::NamedTempFile::new()?);
        prompt.write_all(job.case.prompt.as_bytes())?;
        prompt.rewind()?;
        let mut command = self.command(job.variant, budget);
        let child =
            command.stdin(prompt).stdout(log.as_file().try_clone()?).stderr(complaints.as_file().try_clone()?).spawn();
        let mut child = child.with_context(|| {
            format!("cannot start {}; install Claude Code, or give its path with --claude", self.client.display())
        })?;
        let failure = self.wait(&mut child, [log.as_file(), complaints.as_file()]);
        stop(&mut child);
        if let Some(failure) = failure? {
            if self.is_interrupted.load(Ordering::SeqCst) {
                return Ok(());
            }
            let said = crate::disk::read_text(complaints.path()).unwrap_or_default();
            let said = said
                .lines()
                .rfind(|line| !line.trim().is_empty())
                .map(|line| format!(": {}", line.chars().take(160).collect::<String>()));
            writeln!(log, "\n{}", json!({"type": OWN_RECORD, "failure": failure + &said.unwrap_or_default()}))?;
        }
        log.persist(&job.log)?;
        Ok(())
    }

    /// Waits for the client, and says what went wrong if anything did.
    fn wait(&self, child: &mut Child, outputs: [&File; 2]) -> Result<Option<String>> {
        let started = Instant::now();
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok((!status.success()).then(|| format!("the client crashed ({status})")));
            }
            if started.elapsed() > self.time_limit || self.is_interrupted.load(Ordering::SeqCst) {
                return Ok(Some(format!("it timed out after {} s", self.time_limit.as_secs())));
            }
            if outputs.iter().any(|output| output.metadata().is_ok_and(|metadata| metadata.len() > MAX_LOG_BYTES)) {
                return Ok(Some(format!("it printed over {} MiB", MAX_LOG_BYTES >> 20)));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
