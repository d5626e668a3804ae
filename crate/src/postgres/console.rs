//! The cluster's machines, as a manager's agents use them.

use std::rc::Rc;

use super::cluster::Cluster;
use super::event::Event;
use super::patroni::{Console, Order, Phase, Replica, Status};
use super::server::SenderState;
use super::syncrep::Mode;
use super::wal::{History, Lsn};
use super::world::Hosts;
use super::{facts, tools};
use crate::kernel::{NodeId, Sim};
use crate::view::Role;

impl Console for Cluster {
    fn sim(&mut self) -> &mut Sim<Event> {
        &mut self.sim
    }

    fn hosts(&self) -> &Hosts {
        &self.world.hosts
    }

    fn status(&self, id: NodeId) -> Status {
        let node = self.node(id);
        let (control, files) = (&node.control, &node.files);
        let is_stopped_standby = node.role == Role::Down && !control.was_primary;
        let applied = if is_stopped_standby { control.min_recovery } else { node.applied() };
        Status {
            phase: match node.role {
                _ if node.starting || node.is_inconsistent() => Phase::Starting,
                Role::Primary => Phase::Primary,
                Role::Standby | Role::Candidate => Phase::Standby,
                Role::Stopping => Phase::Stopping,
                Role::Down | Role::Receiver | Role::Subscriber => Phase::Down,
            },
            was_primary: control.was_primary,
            clean: control.clean,
            standby_signal: node.is_follower(),
            timeline: self.wal.timeline(files.branch, applied),
            checkpoint_timeline: self.wal.timeline(files.branch, control.checkpoint.end),
            position: files.flushed,
            applied,
            upstream: node.upstream,
            uses_slot: node.settings.primary_slot_name.is_some(),
            streaming: self.servers[id]
                .receiver()
                .is_some_and(|r| r.status(&self.world) == "streaming"),
            replay_paused: node.shared.replay_paused,
            checkpointing: self.servers[id].is_checkpointing(),
            outage: node.outage_fact,
        }
    }

    fn history(&self, id: NodeId) -> Rc<History> {
        let node = self.node(id);
        self.wal.history(node.files.branch, node.applied()).clone()
    }

    fn replicas(&self, id: NodeId) -> Vec<Replica> {
        let server = &self.servers[id];
        let mode = server.node.settings.synchronous_commit.mode().unwrap_or(Mode::Flush);
        let streaming =
            server.senders().iter().filter(|sender| sender.state == SenderState::Streaming);
        let rows = streaming.filter_map(|sender| {
            let lsn = sender.reported[mode].valid()?;
            Some(Replica { node: sender.standby, sync_state: server.sync_state(sender), lsn })
        });
        rows.collect()
    }

    fn standby_names(&self, id: NodeId) -> Rc<str> {
        self.node(id).settings.names_text.clone()
    }

    fn slot(&self, id: NodeId, name: &str) -> Option<Lsn> {
        self.node(id).slots.get(name).map(|slot| slot.restart_lsn.unwrap_or_default())
    }

    fn order(&mut self, id: NodeId, order: Order) -> Result<(), String> {
        let node = self.node(id);
        match order {
            Order::Start if !node.is_running() => self.postmaster(id).start(),
            Order::Crash if node.is_running() => self.postmaster(id).crash(),
            Order::Stop => self.postmaster(id).stop(),
            Order::Promote => self.postmaster(id).promote()?,
            Order::Checkpoint if node.role == Role::Primary => self.postmaster(id).checkpoint()?,
            Order::Resume => self.postmaster(id).set_replay_paused(false)?,
            Order::CommitNothing if !self.in_setup() => self.postmaster(id).commit_nothing(),
            Order::Follow(upstream, slot) if !node.is_writing() => {
                let node = &mut self.servers[id].node;
                node.control.standby_signal = true;
                node.settings.primary_slot_name = slot;
                let name = upstream.map(|upstream| self.name(upstream).clone());
                self.postmaster(id).follow(upstream, name.as_deref().unwrap_or_default());
            }
            Order::SetStandbyNames(names) => {
                const NAME: &str = "synchronous_standby_names";
                let mut settings = node.settings.clone();
                settings.set(NAME, names)?;
                let fact = facts::SET.at(id).word("node").text([NAME, " = '", names, "'"].concat());
                self.sim.emit(fact.shown());
                self.postmaster(id).reload(settings, NAME, names);
            }
            Order::RecoverAlone if !node.is_running() => self.recover_alone(id)?,
            Order::Rewind(source) => tools::rewind(self, id, source, false)?,
            Order::Copy(source) => tools::rebuild(self, id, source, false)?,
            Order::CreateSlot(name) => self.postmaster(id).create_slot(name)?,
            Order::DropSlot(name) => self.postmaster(id).drop_slot(name)?,
            Order::AdvanceSlot(name, to) => self.postmaster(id).advance_slot(name, to),
            Order::PowerOff => self.power_off(id),
            Order::PowerOn => {
                self.world.power_on(&mut self.sim, id);
                self.world.reset_connections(&mut self.sim, id);
            }
            Order::Start
            | Order::Crash
            | Order::Checkpoint
            | Order::CommitNothing
            | Order::Follow(..)
            | Order::RecoverAlone => {}
        }
        Ok(())
    }
}

impl Cluster {
    /// The host of a stopped server can lose power too, and its OS cache with it.
    pub(super) fn power_off(&mut self, id: NodeId) {
        if self.has_something_to_lose(id) {
            self.postmaster(id).lose_power();
        }
        self.world.power_off(&mut self.sim, id);
    }

    pub(super) fn has_something_to_lose(&self, id: NodeId) -> bool {
        let node = self.node(id);
        node.is_running()
            || self.clients.orphans.iter().any(|orphan| orphan.node == id)
            || node.files.written > node.files.flushed
            || node.files.unsynced_from.is_some()
    }

    /// Single-user mode, with `standby.signal` removed for it.
    fn recover_alone(&mut self, id: NodeId) -> Result<(), String> {
        self.check_disk(id)?;
        let node = &mut self.servers[id].node;
        if node.control.was_primary {
            node.upstream = None;
            node.control.standby_signal = false;
            return self.postmaster(id).run_single_user();
        }
        // A standby's is run only for a rewind, which undoes whatever it would write.
        node.control.raise_min_recovery(node.files.flushed);
        node.control.clean = true;
        node.control.copied = false;
        Ok(())
    }
}
