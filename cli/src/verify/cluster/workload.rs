//! `fill` and `load`: WAL from work that the scenario does not name.

use std::process::Stdio;

use walscope_core::scenario::Command;
use walscope_core::scenario::units::{GB, KB, format_size};

use super::Cluster;
use super::node::State;
use super::sandbox::Program;
use super::sessions::MOST_SESSIONS;
use super::trouble::{Context, Result, Trouble};

const LARGEST_FILL: u64 = 2 * GB;
const FILL_RECORD: u64 = 8 * KB;
/// A message's headers and prefix, and the header of the page that it crosses.
const FILL_OVERHEAD: u64 = 56 + 24;

const LOAD_SCRIPT: &str = "INSERT INTO load VALUES (:client_id, 1) \
                           ON CONFLICT (client) DO UPDATE SET value = load.value + 1;\n";

impl Cluster<'_> {
    /// Logical messages are WAL and nothing else: they belong to no transaction, so they neither
    /// wait for a standby nor are held by an apply delay.
    pub(super) fn fill(&mut self, node: usize, size: u64) -> Result<()> {
        if size > LARGEST_FILL {
            let limit = format_size(LARGEST_FILL);
            return Err(Trouble::Unsupported(format!("verify fills at most {limit} at a time")));
        }
        if self.nodes[node].is_stalled() {
            return Err(Trouble::Unsupported("a real fill hangs on a stalled disk".into()));
        }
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

    pub(super) fn load(&mut self, node: usize, command: &Command) -> Result<()> {
        let clients = command.number("N").unwrap_or(1);
        if clients > MOST_SESSIONS as u64 {
            return Err(Trouble::Unsupported(format!(
                "verify runs at most {MOST_SESSIONS} clients"
            )));
        }
        self.nodes[node].require(&[State::Up])?;
        if self.nodes[node].is_standby() {
            return Err(Trouble::Declined("a standby takes no load".into()));
        }
        self.loads.remove(&node);
        let socket = self.nodes[node].socket_directory();
        let script = socket.join("load.sql");
        self.sandbox.account.write(&script, LOAD_SCRIPT)?;
        let mut pgbench = self.sandbox.command("pgbench");
        pgbench.args(["--no-vacuum", "--time=86400", &format!("--client={clients}")]);
        pgbench.args(command.number("rate").map(|rate| format!("--rate={rate}")));
        pgbench.arg("--file").arg(script).arg("--host").arg(socket);
        let child = pgbench.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        self.loads.insert(node, Program(child.context("run pgbench")?));
        Ok(())
    }
}
