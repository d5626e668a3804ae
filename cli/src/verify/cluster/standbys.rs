//! The statements that make a standby, point it somewhere, or promote it.

use std::fs;
use std::path::Path;
use std::time::Duration;

use walscope_core::postgres::Name;

use super::connection::{check_text, text_literal};
use super::node::{Node, REPLICATOR, State};
use super::trouble::{Context, Result, Trouble};
use super::{Cluster, clock};

/// What a `standby` statement asks for.
pub(super) struct Standby<'a> {
    name: &'a str,
    pub upstream: usize,
    slot: Option<&'a str>,
    alias: Option<&'a str>,
    with_settings: bool,
}

impl Cluster<'_> {
    pub(super) fn describe_standby<'a>(
        &self,
        name: &'a str,
        from: &Option<Name>,
        slot: &'a Option<Name>,
        alias: &'a Option<Name>,
        with_settings: bool,
    ) -> Result<Standby<'a>> {
        // It follows the first primary, unless its statement names another node.
        let upstream = from.as_ref().map_or(Ok(0), |name| self.server_named(name))?;
        let alias = alias.as_deref().filter(|alias| !alias.is_empty());
        Ok(Standby { name, upstream, slot: slot.as_deref(), alias, with_settings })
    }

    /// Adds a standby that has no data yet.
    pub(super) fn declare_standby(&mut self, standby: &Standby) -> Result<usize> {
        let node = self.declare_node(standby.name)?;
        if standby.with_settings {
            self.nodes[node].settings = self.nodes[standby.upstream].settings.clone();
        }
        if let Some(alias) = standby.alias {
            self.nodes[node].application_name = alias.into();
        }
        if let Some(slot) = standby.slot {
            self.nodes[node].set("primary_slot_name", slot)?;
        }
        self.point(node, standby.upstream)?;
        Ok(node)
    }

    pub(super) fn add_standby(&mut self, standby: &Standby) -> Result<()> {
        let upstream = standby.upstream;
        self.require_source(upstream)?;
        let made_slot = match standby.slot {
            Some(slot) => self.provide_slot(upstream, slot)?.then_some(slot),
            None => None,
        };
        let node = self.declare_standby(standby)?;
        if let Err(trouble) = self.back_up(node, upstream) {
            // A refusal leaves no node and no slot behind, so that the name can be tried again.
            self.nodes.pop().map_or(Ok(()), Node::discard)?;
            self.upstreams.remove(&node);
            made_slot.map_or(Ok(()), |slot| self.drop_slot(upstream, slot))?;
            return Err(trouble);
        }
        self.nodes[node].start()
    }

    /// With no `upstream`, it has only the archive.
    pub(super) fn follow(&mut self, node: usize, upstream: Option<usize>) -> Result<()> {
        if Some(node) == upstream {
            return Err(Trouble::Declined("a node cannot follow itself".into()));
        }
        if self.nodes[node].is_server() && !self.nodes[node].is_standby() {
            self.nodes[node].require(&[State::Down])?;
            self.nodes[node].demoted = true;
        }
        let restarts = self.nodes[node].receiver.is_some()
            && self.nodes[node].state() == State::Up
            && self.upstreams.get(&node).copied() != upstream;
        match upstream {
            Some(upstream) if self.nodes[node].is_subscriber => {
                return self.point_subscriber(node, upstream);
            }
            Some(upstream) => self.point(node, upstream)?,
            None => {
                self.upstreams.remove(&node);
                self.end_restore(node);
                self.nodes[node].note("primary_conninfo", "");
            }
        }
        if restarts {
            self.nodes[node].stop()?;
            return self.nodes[node].start();
        }
        self.nodes[node].reload()
    }

    /// A standby that kept a recovery target would stop at it.
    fn end_restore(&mut self, node: usize) {
        self.nodes[node].recovery.clear();
        let _ = fs::remove_file(self.nodes[node].data().join("recovery.signal"));
    }

    pub(super) fn rewind(&mut self, node: usize, source: usize, with_settings: bool) -> Result<()> {
        self.require_transfer(node, source)?;
        let target = &self.nodes[node];
        // A crashed target is first recovered by a single-user server, which reads the settings
        // and refuses to run as a standby.
        target.write_settings()?;
        let mut rewind = target.program("pg_rewind");
        let socket = self.nodes[source].socket_directory().display();
        rewind.args(["--no-sync", "--source-server", &format!("host={socket}")]);
        rewind.args(self.archive.as_ref().map(|_| "--restore-target-wal"));
        for line in self.sandbox.run(&mut rewind)?.lines() {
            if line.starts_with("pg_rewind:") {
                target.add_to_log(line)?;
            }
        }
        target.disk.count_as_synced()?;
        target.make_standby()?;
        self.finish_transfer(node, source, with_settings)
    }

    pub(super) fn rebuild(
        &mut self,
        node: usize,
        source: usize,
        with_settings: bool,
    ) -> Result<()> {
        self.require_transfer(node, source)?;
        self.back_up(node, source)?;
        self.finish_transfer(node, source, with_settings)
    }

    /// Without `with_settings`, the node's own settings are written back at its start. With it,
    /// those of the source stay, if the tool has really brought their file along.
    fn finish_transfer(&mut self, node: usize, source: usize, with_settings: bool) -> Result<()> {
        if with_settings
            && self.nodes[node].read_settings()? == self.nodes[source].read_settings()?
        {
            self.nodes[node].settings = self.nodes[source].settings.clone();
        }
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

    pub(super) fn require_source(&mut self, source: usize) -> Result<()> {
        self.nodes[source].require_server()?;
        self.nodes[source].require(&[State::Up])?;
        if self.nodes[source].disk.is_stalled() {
            return Err(Trouble::Unsupported("a real copy from a stalled disk may hang".into()));
        }
        Ok(())
    }

    pub(super) fn base_backup(&self, source: usize, data: &Path) -> Result<()> {
        let mut backup = self.sandbox.command("pg_basebackup");
        backup.args(["--checkpoint=fast", "--no-sync", "--no-manifest", "--no-password", "--host"]);
        self.sandbox
            .run(backup.arg(self.nodes[source].socket_directory()).arg("--pgdata").arg(data))?;
        // The source's are copied too.
        for signal in ["standby.signal", "recovery.signal"] {
            let _ = fs::remove_file(data.join(signal));
        }
        Ok(())
    }

    /// The old data goes only once the backup has succeeded.
    fn back_up(&mut self, node: usize, source: usize) -> Result<()> {
        let data = self.nodes[node].data();
        let draft = data.with_extension("new");
        self.base_backup(source, &draft)?;
        if data.exists() {
            fs::remove_dir_all(&data).context("remove a data directory")?;
        }
        fs::rename(draft, data).context("move a backup into place")?;
        self.nodes[node].disk.count_as_synced()?;
        self.nodes[node].make_standby()
    }

    pub(super) fn promote(&mut self, node: usize) -> Result<()> {
        let server = &mut self.nodes[node];
        server.require(&[State::Starting, State::Up])?;
        self.sandbox.run(server.program("pg_ctl").args(["promote", "--no-wait"]))?;
        // It may take far longer, with WAL to replay; then the scenario's own waits are for that.
        let over = || Ok(!matches!(self.role(node), Ok("standby")));
        clock::poll(Duration::from_millis(500), over).map(drop)
    }

    pub(super) fn create_slot(&mut self, node: usize, slot: &str) -> Result<()> {
        let slot = text_literal(slot)?;
        self.nodes[node].work(&format!("SELECT pg_create_physical_replication_slot({slot}, true)"))
    }

    pub(super) fn drop_slot(&mut self, node: usize, slot: &str) -> Result<()> {
        self.nodes[node].work(&format!("SELECT pg_drop_replication_slot({})", text_literal(slot)?))
    }

    /// A slot that was made for a standby beforehand will do, if it is valid and nobody uses it.
    /// Returns whether it had to be made.
    pub(super) fn provide_slot(&mut self, node: usize, slot: &str) -> Result<bool> {
        let query = format!(
            "SELECT FROM pg_replication_slots
              WHERE slot_name::text = {} AND NOT active AND wal_status <> 'lost'
             AND slot_type = 'physical'",
            text_literal(slot)?
        );
        let is_lacking = self.nodes[node].ask(&query)?.is_empty();
        if is_lacking {
            self.create_slot(node, slot)?;
        }
        Ok(is_lacking)
    }

    pub(super) fn point(&mut self, node: usize, upstream: usize) -> Result<()> {
        self.end_restore(node);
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
            "{address} user={REPLICATOR}{node} dbname=postgres sslmode=disable gssencmode=disable \
             application_name='{name}'"
        );
        self.nodes[node].note("primary_conninfo", &conninfo);
        Ok(())
    }
}
