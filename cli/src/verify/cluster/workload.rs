//! `fill` and `load`: WAL from work that the scenario does not name.

use std::fs;
use std::process::{self, Stdio};
use std::time::Duration;

use walscope_core::kernel::{SECOND, Time};
use walscope_core::scenario::units::{GB, KB, MB, format_size};

use super::node::State;
use super::sandbox::Program;
use super::sessions::MOST_SESSIONS;
use super::trouble::{Context, Result, Trouble};
use super::{Cluster, clock};

const LARGEST_FILL: u64 = 2 * GB;
const FILL_PIECE: u64 = 4 * MB;
const FILL_RECORD: u64 = 8 * KB;
/// A message's headers and prefix, and the header of the page that it crosses.
const FILL_OVERHEAD: u64 = 56 + 24;

const LOAD_SCRIPT: &str = "INSERT INTO load VALUES (:client_id, 1) \
                           ON CONFLICT (client) DO UPDATE SET value = load.value + 1;\n";

impl Cluster<'_> {
    pub(super) fn fill(&mut self, node: usize, size: u64) -> Result<()> {
        if size > LARGEST_FILL {
            let limit = format_size(LARGEST_FILL);
            return Err(Trouble::Unsupported(format!("verify fills at most {limit} at a time")));
        }
        if self.nodes[node].disk.is_stalled() {
            return Err(Trouble::Unsupported("a real fill hangs on a stalled disk".into()));
        }
        let limit = "SELECT pg_size_bytes(current_setting('max_wal_size'))";
        let limit = self.nodes[node].ask_one(limit)?.and_then(|bytes| bytes.parse().ok());
        if Some(4 * size) < limit {
            return self.emit_messages(node, size);
        }
        // It may bring on a checkpoint. A `fill` stands for real work, which a healthy standby keeps
        // up with, and messages come much faster.
        let mut healthy: Vec<_> = self.followers(node).collect();
        healthy.retain(|follower| {
            self.is_in_touch(node, *follower) && self.network.is_fast(node, *follower)
        });
        for done in (0..size).step_by(FILL_PIECE as usize) {
            self.emit_messages(node, FILL_PIECE.min(size - done))?;
            for follower in std::mem::take(&mut healthy) {
                let is_sent = || {
                    let column = "(state = 'streaming' AND sent_lsn < own_lsn)::text";
                    Ok(self.walsender(node, follower, column)?.as_deref() != Some("true"))
                };
                healthy
                    .extend(clock::poll(Duration::from_millis(500), is_sent)?.then_some(follower));
            }
        }
        Ok(())
    }

    /// Logical messages are WAL and nothing else: they belong to no transaction, so they neither
    /// wait for a standby nor are held by an apply delay.
    fn emit_messages(&mut self, node: usize, size: u64) -> Result<()> {
        let records = size.div_ceil(FILL_RECORD).max(1);
        let length = (size / records).saturating_sub(FILL_OVERHEAD);
        // Before version 17 only a commit flushes them.
        let (flush, commit) = match self.sandbox.major_version {
            17.. => (format!(", n = {records}"), ""),
            _ => (String::new(), ", pg_current_xact_id()"),
        };
        self.nodes[node].work(&format!(
            "SELECT count(pg_logical_emit_message(false, 'fill', repeat('x', {length}){flush})){commit}
               FROM generate_series(1, {records}) n"
        ))
    }

    pub(super) fn load(&mut self, node: usize, clients: u64, rate: Option<u64>) -> Result<()> {
        let mut pgbench = self.pgbench(node, clients)?;
        pgbench.arg("--time=86400");
        pgbench.args(rate.map(|rate| format!("--rate={rate}")));
        self.loads.remove(&node);
        self.loads.insert(node, Program(pgbench.spawn().context("run pgbench")?));
        Ok(())
    }

    /// Loads the primary for `time`. Returns when each commit was answered and how long it took,
    /// in microseconds; nothing if some never return.
    pub fn time_commits(&mut self, clients: u32, time: Duration) -> Result<Vec<(Time, Time)>> {
        let prefix = self.nodes[0].socket_directory().join("commits");
        let mut pgbench = self.pgbench(0, clients.into())?;
        pgbench.args([&format!("--time={}", time.as_secs()), "--log", "--log-prefix"]).arg(&prefix);
        let mut program = Program(pgbench.spawn().context("run pgbench")?);
        if !clock::poll(2 * time, || Ok(program.has_exited()))? {
            return Ok(Vec::new());
        }
        if !program.0.wait().context("wait for pgbench")?.success() {
            return Err(Trouble::Broken("pgbench failed".into()));
        }
        let log = fs::read_to_string(prefix.with_extension(program.0.id().to_string()));
        let commit = |line: &str| {
            let fields: Vec<Time> = line.split(' ').map_while(|field| field.parse().ok()).collect();
            let [_client, _number, took, _script, seconds, micros] = fields[..] else {
                return Err(Trouble::Broken(format!("pgbench logged \"{line}\"")));
            };
            Ok((seconds * SECOND + micros, took))
        };
        log.context("read the log of pgbench")?.lines().map(commit).collect()
    }

    fn pgbench(&mut self, node: usize, clients: u64) -> Result<process::Command> {
        if clients > MOST_SESSIONS as u64 {
            return Err(Trouble::Unsupported(format!(
                "verify runs at most {MOST_SESSIONS} clients"
            )));
        }
        self.nodes[node].require(&[State::Up])?;
        if self.nodes[node].is_standby() {
            return Err(Trouble::Declined("a standby takes no load".into()));
        }
        let socket = self.nodes[node].socket_directory();
        let script = socket.join("load.sql");
        self.sandbox.account.write(&script, LOAD_SCRIPT)?;
        let mut pgbench = self.sandbox.command("pgbench");
        pgbench.args(["--no-vacuum", &format!("--client={clients}")]);
        pgbench.arg("--file").arg(script).arg("--host").arg(socket);
        pgbench.stdout(Stdio::null()).stderr(Stdio::null());
        Ok(pgbench)
    }
}
