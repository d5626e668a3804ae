//! The statements that make a standby, point it somewhere, or promote it.

use std::fs;
use std::time::Duration;

use walscope_core::scenario::Command;

use super::connection::{check_text, text_literal};
use super::node::{REPLICATOR, State};
use super::trouble::{Context, Result, Trouble};
use super::{Cluster, clock};

impl Cluster<'_> {
    /// Adds a standby that has no data yet, and returns it and its upstream.
    pub(super) fn declare_standby(&mut self, command: &Command) -> Result<(usize, usize)> {
        let upstream = self.upstream_of(command)?;
        let node = self.declare_node(command)?;
        if let Some(name) = command.optional_text("name").filter(|name| !name.is_empty()) {
            self.nodes[node].application_name = name.to_string();
        }
        if let Some(slot) = command.optional_text("slot") {
            self.nodes[node].set("primary_slot_name", slot)?;
        }
        self.point(node, upstream)?;
        Ok((node, upstream))
    }

    fn upstream_of(&self, command: &Command) -> Result<usize> {
        command.optional_text("from").map_or(Ok(0), |name| self.node_named(name))
    }

    pub(super) fn add_standby(&mut self, command: &Command) -> Result<()> {
        let upstream = self.upstream_of(command)?;
        self.require_source(upstream)?;
        if let Some(slot) = command.optional_text("slot") {
            self.provide_slot(upstream, slot)?;
        }
        let (node, _) = self.declare_standby(command)?;
        self.back_up(node, upstream)?;
        self.nodes[node].start()
    }

    pub(super) fn follow(&mut self, node: usize, upstream: usize) -> Result<()> {
        if node == upstream {
            return Err(Trouble::Declined("a node cannot follow itself".into()));
        }
        if !self.nodes[node].is_standby() {
            self.nodes[node].require(&[State::Down])?;
            self.nodes[node].demoted = true;
        }
        self.point(node, upstream)?;
        self.nodes[node].reload()
    }

    pub(super) fn rewind(&mut self, node: usize, source: usize) -> Result<()> {
        self.require_transfer(node, source)?;
        let target = &self.nodes[node];
        // A crashed target is first recovered by a single-user server, which reads the settings
        // and refuses to run as a standby.
        target.write_settings()?;
        let mut rewind = target.program("pg_rewind");
        let socket = self.nodes[source].socket_directory().display();
        rewind.args(["--no-sync", "--source-server", &format!("host={socket}")]);
        for line in self.sandbox.run(&mut rewind)?.lines() {
            if line.starts_with("pg_rewind:") {
                target.add_to_log(line)?;
            }
        }
        target.make_standby()?;
        self.point(node, source)
    }

    pub(super) fn rebuild(&mut self, node: usize, source: usize) -> Result<()> {
        self.require_transfer(node, source)?;
        self.back_up(node, source)?;
        self.point(node, source)
    }

    fn require_transfer(&mut self, node: usize, source: usize) -> Result<()> {
        self.nodes[node].require(&[State::Down])?;
        self.require_source(source)?;
        if self.network.is_cut(node, source) {
            return Err(Trouble::Declined("the link is cut".into()));
        }
        Ok(())
    }

    fn require_source(&mut self, source: usize) -> Result<()> {
        self.nodes[source].require(&[State::Up])?;
        if self.nodes[source].is_stalled() {
            return Err(Trouble::Unsupported("a real copy from a stalled disk may hang".into()));
        }
        Ok(())
    }

    /// The old data goes only once the backup has succeeded.
    fn back_up(&mut self, node: usize, source: usize) -> Result<()> {
        let data = self.nodes[node].data();
        let draft = data.with_extension("new");
        let mut backup = self.sandbox.command("pg_basebackup");
        backup.args(["--checkpoint=fast", "--no-sync", "--no-manifest", "--no-password", "--host"]);
        backup.arg(self.nodes[source].socket_directory()).arg("--pgdata").arg(&draft);
        self.sandbox.run(&mut backup)?;
        if data.exists() {
            fs::remove_dir_all(&data).context("remove a data directory")?;
        }
        fs::rename(draft, data).context("move a backup into place")?;
        self.nodes[node].make_standby()
    }

    pub(super) fn promote(&mut self, node: usize) -> Result<()> {
        let server = &mut self.nodes[node];
        server.require(&[State::Starting, State::Up])?;
        self.sandbox.run(server.program("pg_ctl").args(["promote", "--no-wait"]))?;
        self.promotions.push(node);
        // It may take far longer, with WAL to replay; then the scenario's own waits are for that.
        let over = || Ok(!matches!(self.role(node), Ok("standby")));
        clock::poll(Duration::from_millis(500), over).map(drop)
    }

    pub(super) fn change_slot(&mut self, node: usize, slot: &str, create: bool) -> Result<()> {
        let slot = text_literal(slot)?;
        self.nodes[node].work(&match create {
            true => format!("SELECT pg_create_physical_replication_slot({slot}, true)"),
            false => format!("SELECT pg_drop_replication_slot({slot})"),
        })
    }

    /// A slot that was made for a standby beforehand will do, if it is valid and nobody uses it.
    pub(super) fn provide_slot(&mut self, node: usize, slot: &str) -> Result<()> {
        let query = format!(
            "SELECT FROM pg_replication_slots
              WHERE slot_name::text = {} AND NOT active AND wal_status <> 'lost'",
            text_literal(slot)?
        );
        if self.nodes[node].ask(&query)?.is_empty() {
            self.change_slot(node, slot, true)
        } else {
            Ok(())
        }
    }

    fn point(&mut self, node: usize, upstream: usize) -> Result<()> {
        let port = self.network.port(node, upstream, self.nodes[upstream].socket_directory())?;
        self.upstreams.insert(node, upstream);
        self.note_conninfo(node, &format!("host=127.0.0.1 port={port}"))
    }

    pub(super) fn connect_directly(&mut self, node: usize, upstream: usize) -> Result<()> {
        let address = format!("host={}", self.nodes[upstream].socket_directory().display());
        self.note_conninfo(node, &address)?;
        self.nodes[node].reload()
    }

    fn note_conninfo(&mut self, node: usize, address: &str) -> Result<()> {
        let name = check_text(&self.nodes[node].application_name)?;
        let name = name.replace('\\', "\\\\").replace('\'', "\\'");
        let conninfo = format!(
            "{address} user={REPLICATOR}{node} sslmode=disable gssencmode=disable \
             application_name='{name}'"
        );
        self.nodes[node].note("primary_conninfo", &conninfo);
        Ok(())
    }
}
