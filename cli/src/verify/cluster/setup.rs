//! From a scenario's set-up to its time zero.

use std::collections::BTreeMap;
use std::time::Instant;

use walscope_core::postgres::Op;

use super::clock::{self, PATIENCE};
use super::network::Network;
use super::node::Node;
use super::sandbox::Sandbox;
use super::trouble::{Result, Trouble};
use super::{Cluster, template};

/// Each is a server with some ten processes.
const MOST_NODES: usize = 12;
const AWAITED_SLOTS: &str = "synchronized_standby_slots";

/// What a scenario's statements need, that has to be there from the start.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// `wal_level = logical`.
    pub decoding: bool,
    /// That each writer asks for the WAL's position once its commit is answered.
    pub tokens: bool,
}

impl Needs {
    pub fn and(self, op: Op) -> Self {
        let syncs =
            matches!(&op, Op::Set { setting, .. } if &**setting == "sync_replication_slots");
        Self {
            decoding: self.decoding
                || syncs
                || matches!(op, Op::Subscriber { .. } | Op::CreateLogicalSlot { .. }),
            tokens: self.tokens || matches!(op, Op::ReadAfter { .. }),
        }
    }
}

/// What the set-up does to a slot, once its server runs.
#[derive(Clone, Copy)]
enum SlotStep {
    Provide,
    Drop,
    Logical { failover: bool },
}

impl<'a> Cluster<'a> {
    pub fn build(sandbox: &'a Sandbox, setup: &[Op], needs: Needs, seed: u64) -> Result<Self> {
        let mut cluster = Self {
            sandbox,
            directory: Some(sandbox.new_cluster_directory()?),
            nodes: Vec::new(),
            upstreams: BTreeMap::new(),
            common_settings: BTreeMap::new(),
            clients: Vec::new(),
            loads: BTreeMap::new(),
            places: Default::default(),
            manager: None,
            network: Network::new(seed),
            ledger: Default::default(),
            needs,
            archive: None,
            backups: Vec::new(),
            times: Vec::new(),
            born: Instant::now(),
        };
        // Servers start only when all is known, so that every setting holds from the first.
        let mut slots = Vec::new();
        for op in setup {
            match op {
                Op::Primary { name } => drop(cluster.declare_node(name)?),
                Op::Standby { name, .. } if cluster.manager.is_some() => {
                    cluster.declare_node(name).map(drop)?
                }
                Op::Standby { name, from, slot, alias, with_settings } => {
                    let standby =
                        cluster.describe_standby(name, from, slot, alias, *with_settings)?;
                    cluster.declare_standby(&standby)?;
                    slots.extend(
                        slot.as_ref().map(|slot| (standby.upstream, slot, SlotStep::Provide)),
                    );
                }
                Op::CreateSlot { node, slot } => {
                    slots.push((cluster.node_named(node)?, slot, SlotStep::Provide))
                }
                Op::DropSlot { node, slot } => {
                    slots.push((cluster.node_named(node)?, slot, SlotStep::Drop))
                }
                Op::CreateLogicalSlot { node, slot, failover } => slots.push((
                    cluster.node_named(node)?,
                    slot,
                    SlotStep::Logical { failover: *failover },
                )),
                Op::Receiver { .. } if cluster.manager.is_some() => {
                    return Err(Trouble::Unsupported(
                        "under Patroni, verify starts a receiver only after the set-up".into(),
                    ));
                }
                Op::Receiver { name, from, slot, synchronous } => {
                    let upstream = cluster.node_named(from)?;
                    cluster.declare_receiver(name, upstream, slot.as_deref(), *synchronous)?;
                    slots.extend(slot.as_ref().map(|slot| (upstream, slot, SlotStep::Provide)));
                }
                Op::Subscriber { name, from, failover } => {
                    let (node, upstream) = (cluster.declare_node(name)?, cluster.node_named(from)?);
                    cluster.nodes[node].is_subscriber = true;
                    cluster.nodes[node].plumbing.clear();
                    cluster.point_subscriber(node, upstream)?;
                    slots.push((upstream, name, SlotStep::Logical { failover: *failover }));
                }
                _ => cluster.perform(op)?,
            }
        }
        if cluster.manager.is_some() {
            cluster.copy_template()?;
            return cluster.start_agents().map(|()| cluster);
        }
        // It would keep a subscriber from the set-up's own WAL.
        let awaited = cluster.nodes[0].settings.remove(AWAITED_SLOTS);
        cluster.make_data_directories()?;
        for node in 0..cluster.nodes.len() {
            cluster.nodes[node].start_or_fail()?;
            if node == 0 {
                cluster.born = Instant::now();
            }
            if cluster.nodes[node].is_subscriber {
                cluster.subscribe(node)?;
            }
            cluster.await_caught_up(node)?;
            for (_, slot, step) in slots.iter().filter(|(owner, ..)| *owner == node) {
                match *step {
                    SlotStep::Provide => cluster.provide_slot(node, slot).map(drop)?,
                    SlotStep::Drop => cluster.drop_slot(node, slot)?,
                    SlotStep::Logical { failover } => {
                        cluster.create_logical_slot(node, slot, failover)?
                    }
                }
            }
        }
        cluster.reach_time_zero(awaited)?;
        Ok(cluster)
    }

    /// Adds a node that has no data yet.
    pub(super) fn declare_node(&mut self, name: &str) -> Result<usize> {
        let node = self.add_node(name)?;
        if self.manager.is_some() {
            self.install_agent(node)?;
        }
        self.connect_to_archive(node).and(Ok(node))
    }

    /// The same for one that gets no agent.
    pub(super) fn declare_unmanaged_node(&mut self, name: &str) -> Result<usize> {
        let node = self.add_node(name)?;
        self.connect_to_archive(node).and(Ok(node))
    }

    fn add_node(&mut self, name: &str) -> Result<usize> {
        let number = self.nodes.len();
        if self.node_named(name).is_ok() {
            return Err(Trouble::Declined(format!("{name} is already a node")));
        }
        if number >= MOST_NODES {
            return Err(Trouble::Unsupported(format!("verify runs at most {MOST_NODES} servers")));
        }
        let directory = self.directory.clone().unwrap_or_default().join(number.to_string());
        let mut node = Node::new(self.sandbox, name, directory)?;
        for (setting, value) in &self.common_settings {
            node.note(setting, value);
        }
        node.plumbing.extend(self.needs.decoding.then(|| ("wal_level", "logical".into())));
        self.nodes.push(node);
        Ok(number)
    }

    fn copy_template(&self) -> Result<()> {
        let copy = |primary: &Node| {
            self.sandbox.account.copy(&template::path(self.sandbox), &primary.data(), false)
        };
        self.nodes.first().map_or(Ok(()), copy)
    }

    /// The set-up's standbys are copies of the stopped primary. That is much quicker than a base
    /// backup of each, whose checkpoint could also remove WAL that an earlier one still needs.
    fn make_data_directories(&mut self) -> Result<()> {
        self.copy_template()?;
        let account = &self.sandbox.account;
        for subscriber in self.nodes.iter().filter(|node| node.is_subscriber) {
            account.copy(&template::path(self.sandbox), &subscriber.data(), false)?;
        }
        let is_copy =
            |(node, upstream): &(&usize, &usize)| **upstream == 0 && self.nodes[**node].is_server();
        let copies = self.upstreams.iter().filter(is_copy).count();
        let Some((primary, others)) = self.nodes.split_first_mut().filter(|_| copies > 0) else {
            return Ok(());
        };
        // A backup from the primary would have skipped two segments. With an archiver, the shutdown
        // skips one.
        primary.start_or_fail()?;
        let archives = primary.ask_one("SHOW archive_mode")?.is_some_and(|mode| mode != "off");
        for _ in usize::from(archives)..2 * copies {
            primary.work("SELECT pg_create_restore_point('backup'), pg_switch_wal()")?;
        }
        primary.work("SELECT pg_create_restore_point('backup') WHERE current_setting('archive_mode') <> 'off'")?;
        primary.stop_and_wait()?;
        for standby in others.iter().filter(|node| node.is_server()) {
            account.copy(&primary.data(), &standby.data(), false)?;
            standby.make_standby()?;
        }
        Ok(())
    }

    fn reach_time_zero(&mut self, awaited_slots: Option<String>) -> Result<()> {
        for node in 0..self.nodes.len() {
            self.await_caught_up(node)?;
            self.await_slot_copies(node)?;
            if self.nodes[node].is_server() {
                self.nodes[node].work("CHECKPOINT")?;
            }
        }
        if let Some(slots) = awaited_slots {
            (0..self.nodes.len()).try_for_each(|node| self.await_caught_up(node))?;
            self.nodes[0].set(AWAITED_SLOTS, &slots)?;
        }
        self.begin_archiving()?;
        self.network.begin_delays();
        self.nodes.iter().try_for_each(Node::clear_log)
    }

    fn await_caught_up(&mut self, node: usize) -> Result<()> {
        let Some(&upstream) = self.upstreams.get(&node) else { return Ok(()) };
        // A receiver replays nothing.
        let behind = if self.nodes[node].receiver.is_some() {
            "own_lsn - sent_lsn"
        } else {
            "own_lsn - replay_lsn"
        };
        let caught_up = clock::poll(PATIENCE / 3, || {
            let column = |cluster: &mut Self, column| cluster.walsender(upstream, node, column);
            Ok(column(self, "state")?.as_deref() == Some("streaming")
                && column(self, behind)?.as_deref() == Some("0"))
        })?;
        if caught_up { Ok(()) } else { Err(self.nodes[node].failure("did not catch up")) }
    }
}
