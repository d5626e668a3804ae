//! Which statement does what on a real cluster.

use std::time::Duration;

use super::connection::text_literal;
use nix::sys::signal::Signal;
use walscope_core::postgres::{Op, Scope};

use super::node::{Node, State};
use super::trouble::{Result, Trouble};
use super::{Cluster, clock};

const NO_DISK: &str = "a real disk's speed and size cannot be set";
const NO_DATA: &str = "how long a real copy takes cannot be set";
const NO_HOLD: &str = "a real process cannot be held between two of its steps";

/// Why no real cluster here can perform `op`, if that is so.
pub fn unperformable(op: &Op) -> Option<&'static str> {
    match op {
        Op::Disk { .. } => Some(NO_DISK),
        Op::Data { size: 1.. } => Some(NO_DATA),
        Op::HoldClient { .. } | Op::ReleaseClient { .. } => Some(NO_HOLD),
        Op::HoldCheckpointer { .. } | Op::ReleaseCheckpointer { .. } => Some(NO_HOLD),
        _ => None,
    }
}

impl<'a> Cluster<'a> {
    /// Starts a statement, and returns when it has taken hold.
    pub fn perform(&mut self, op: &Op) -> Result<()> {
        self.carry_out(op)?;
        if matches!(
            op,
            Op::Switch { .. }
                | Op::Fill { .. }
                | Op::Backup { .. }
                | Op::Promote { .. }
                | Op::Standby { .. }
                | Op::Rebuild { .. }
        ) {
            self.await_archivers()?;
        }
        Ok(())
    }

    fn carry_out(&mut self, op: &Op) -> Result<()> {
        if let Op::Write { client, .. }
        | Op::Read { client, .. }
        | Op::Delete { client, .. }
        | Op::Query { client, .. }
        | Op::ReadAfter { client, .. }
        | Op::Prepare { client, .. }
        | Op::Commit { client, .. }
        | Op::Rollback { client, .. } = op
            && !self.route(client, matches!(op, Op::Read { .. } | Op::ReadAfter { .. }))?
        {
            return Ok(());
        }
        match op {
            Op::Manager { store } => self.declare_manager(store),
            Op::Zone { name, members } => self.declare_zone(name, members),
            Op::Standby { name, .. } if self.manager.is_some() => {
                let node = self.declare_node(name)?;
                self.start_agent(node)
            }
            Op::Follow { node, .. }
            | Op::FollowArchive { node, .. }
            | Op::Rewind { node, .. }
            | Op::Rebuild { node, .. }
                if self.nodes[self.node_named(node)?].agent.is_some() =>
            {
                self.perform_managed(op)
            }
            Op::CreateSlot { .. }
            | Op::DropSlot { .. }
            | Op::CreateLogicalSlot { .. }
            | Op::Receiver { slot: Some(_), .. }
                if self.manager.is_some() =>
            {
                self.perform_managed(op)
            }
            Op::Primary { .. } => {
                Err(Trouble::Declined("a cluster has one declared primary".into()))
            }
            Op::Standby { name, from, slot, alias, with_settings } => {
                self.add_standby(&self.describe_standby(name, from, slot, alias, *with_settings)?)
            }
            Op::Client { name, node } => self.declare_client(name, self.node_named(node)?, false),
            Op::ClientOnLeader { name } => {
                let node = self.client_named(name).map_or(0, |client| self.clients[client].node);
                self.declare_client(name, node, true)
            }
            Op::Set { scope: Scope::All, setting, value } => self.set_all(setting, value),
            Op::Set { scope: Scope::Node(node), setting, value } => {
                self.set_node(node, setting, value)
            }
            Op::Set { scope: Scope::Client(client), setting, value } => {
                self.set_client(client, setting, value)
            }

            Op::Write { client, key, value } => self.write(client, key, Some(value)),
            Op::Read { client, key } => self.read(client, key),
            Op::Prepare { client, key, value } => self.prepare(client, key, value),
            Op::Commit { client, key } => self.commit_prepared(client, key),
            Op::Rollback { client, key } => self.rollback_prepared(client, key),
            Op::Cancel { client } => self.signal(client, "pg_cancel_backend"),
            Op::Terminate { client } => self.signal(client, "pg_terminate_backend"),

            Op::Link { a, b, latency, jitter, bandwidth } => {
                self.reshape((a, b), *latency, *jitter, *bandwidth)
            }
            Op::Cut { a, b } => self.set_cut(a, Some(b), true),
            Op::Heal { a, b } => self.set_cut(a, Some(b), false),
            Op::Isolate { node } => self.set_cut(node, None, true),
            Op::HealNode { node } => self.set_cut(node, None, false),
            Op::Stall { node } => {
                self.require_disk_hook("a real fsync cannot be made to hang here")?;
                self.server(node)?.disk.set_stalled(true)
            }
            Op::Unstall { node } => self.server(node)?.disk.set_stalled(false),
            Op::Powerloss { node: place } | Op::Halt { place } => self.halt(place),
            Op::Boot { place } => self.boot(place),

            Op::Start { node } => self.server(node)?.start(),
            Op::Stop { node } => self.stop(self.node_named(node)?),
            Op::Crash { node } => self.server(node)?.end(Signal::SIGQUIT),
            Op::Kill { node } => self.server(node)?.end(Signal::SIGKILL),
            Op::Promote { node } => self.promote(self.server_named(node)?),
            Op::Pause { node } => self.server(node)?.ask("SELECT pg_wal_replay_pause()").map(drop),
            Op::Resume { node } => {
                self.server(node)?.ask("SELECT pg_wal_replay_resume()").map(drop)
            }
            Op::Follow { node, upstream } => {
                self.follow(self.node_named(node)?, Some(self.server_named(upstream)?))
            }
            Op::Rewind { node, source, with_settings } => {
                self.rewind(self.server_named(node)?, self.node_named(source)?, *with_settings)
            }
            Op::Rebuild { node, source, with_settings } => {
                self.rebuild(self.server_named(node)?, self.node_named(source)?, *with_settings)
            }
            Op::Checkpoint { node } => self.server(node)?.work("CHECKPOINT"),
            Op::CreateSlot { node, slot } => self.create_slot(self.node_named(node)?, slot),
            Op::DropSlot { node, slot } => self.drop_slot(self.node_named(node)?, slot),

            Op::Load { node, clients, rate } => {
                self.load(self.server_named(node)?, *clients, *rate)
            }
            Op::LoadOff { node } => {
                self.loads.remove(&self.node_named(node)?);
                Ok(())
            }
            Op::Fill { node, size } => self.fill(self.node_named(node)?, *size),

            Op::Archive { name } => self.declare_archive(name),
            Op::Data { size: 0 } => Ok(()),
            Op::StopArchive { .. } => self.set_archive_stopped(true),
            Op::StartArchive { .. } => self.set_archive_stopped(false),
            Op::FollowArchive { node, .. } => self.follow(self.server_named(node)?, None),
            Op::Switch { node } => self.server(node)?.work("SELECT pg_switch_wal()"),
            Op::Mark { node, mark } => self
                .server(node)?
                .work(&format!("SELECT pg_create_restore_point({})", text_literal(mark)?)),
            Op::Backup { label, node } => self.keep_backup(label, self.node_named(node)?),
            Op::Restore { name, label, options } => self.restore(name, label, options),
            Op::Expire { label } => self.expire(label),
            Op::Receiver { name, from, slot, synchronous } => {
                self.add_receiver(name, self.node_named(from)?, slot.as_deref(), *synchronous)
            }

            Op::Delete { client, key } => self.write(client, key, None),
            Op::Query { client, duration } => self.query(client, *duration),
            Op::ReadAfter { client, key, writer } => self.read_after(client, key, writer),
            Op::Vacuum { node } => self.server(node)?.work("VACUUM (TRUNCATE false) scenario"),
            Op::Subscriber { .. } => {
                Err(Trouble::Declined("a subscriber belongs in the set-up".into()))
            }
            Op::CreateLogicalSlot { node, slot, failover } => {
                self.create_logical_slot(self.server_named(node)?, slot, *failover)
            }

            Op::SetPatroni { .. }
            | Op::Tag { .. }
            | Op::LoadLeader { .. }
            | Op::LoadLeaderOff
            | Op::StopStore { .. }
            | Op::StartStore { .. }
            | Op::FreezeAgent { .. }
            | Op::ThawAgent { .. }
            | Op::KillAgent { .. }
            | Op::StopAgent { .. }
            | Op::StartAgent { .. }
            | Op::Switchover { .. }
            | Op::Failover { .. }
            | Op::Reinit { .. } => self.perform_managed(op),

            Op::Data { .. }
            | Op::Disk { .. }
            | Op::HoldClient { .. }
            | Op::ReleaseClient { .. }
            | Op::HoldCheckpointer { .. }
            | Op::ReleaseCheckpointer { .. } => {
                Err(Trouble::Unsupported(unperformable(op).unwrap_or_default().into()))
            }
        }
    }

    fn server(&mut self, name: &str) -> Result<&mut Node<'a>> {
        let node = self.node_named(name)?;
        Ok(&mut self.nodes[node])
    }

    pub(super) fn require_disk_hook(&self, or_else: &str) -> Result<()> {
        if self.sandbox.has_disk_hook() {
            Ok(())
        } else {
            Err(Trouble::Unsupported(or_else.into()))
        }
    }

    /// A shutdown that nothing holds up is waited for, so that a busy machine does not draw it out.
    /// Paused replay looks for the signal only once a second.
    fn stop(&mut self, node: usize) -> Result<()> {
        self.nodes[node].stop()?;
        let is_held_up = self.nodes[node].disk.is_stalled()
            || self.followers(node).any(|follower| !self.is_in_touch(node, follower));
        if !is_held_up {
            let is_down = || Ok(self.nodes[node].state() == State::Down);
            clock::poll(Duration::from_millis(1200), is_down)?;
        }
        Ok(())
    }

    pub(super) fn followers(&self, node: usize) -> impl Iterator<Item = usize> {
        self.upstreams.iter().filter(move |(_, upstream)| **upstream == node).map(|(id, _)| *id)
    }

    /// Whether nothing keeps `follower` from taking what `node` sends.
    pub(super) fn is_in_touch(&self, node: usize, follower: usize) -> bool {
        !self.nodes[follower].disk.is_stalled() && !self.network.is_cut(node, follower)
    }
}
