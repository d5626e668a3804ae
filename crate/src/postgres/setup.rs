//! Declaring nodes, and making time zero what the set-up describes.

use std::rc::Rc;

use super::lsn::{AFTER_INITDB, bytes};
use super::node::{DataDirectory, Node, clean_application_name};
use super::server_log::ServerLog;
use super::settings::Number;
use super::wal::{Content, Index, Record};
use super::{Cluster, facts};
use crate::kernel::NodeId;
use crate::model::Model;
use crate::scenario::{Command, Refusal};
use crate::view::Role;

impl Cluster {
    pub(super) fn in_setup(&self) -> bool {
        self.network.instant
    }

    fn add_node(&mut self, name: &Rc<str>, data: DataDirectory) -> NodeId {
        self.nodes.push(Node::new(name.clone(), self.common_settings.clone(), data));
        self.network.add_node();
        self.nodes.len() - 1
    }

    pub(super) fn declare_primary(&mut self, name: &Rc<str>) -> Result<(), Refusal> {
        if let Some(first) = self.nodes.first() {
            let first = &first.name;
            return Err(
                format!("{first} is the declared primary; promote a standby for another").into()
            );
        }
        let start = AFTER_INITDB - bytes::SHUTDOWN_CHECKPOINT;
        let content = Content::Checkpoint { redo: start };
        let data = DataDirectory::new(Record { start, end: AFTER_INITDB, time: 0, content });
        self.add_node(name, data);
        Ok(())
    }

    pub(super) fn declare_standby(&mut self, command: &Command) -> Result<(), Refusal> {
        let (name, slot) = (command.text("NAME"), command.optional_text("slot"));
        if self.nodes.is_empty() {
            return Err("a standby needs a primary: write \"primary pg1\" first".into());
        }
        if self.node_id(name).is_ok() {
            return Err(Refusal::from(format!("{name} already exists")).at(command.span("NAME")));
        }
        let upstream = command.optional_text("from").map_or(Ok(0), |from| self.node_id(from))?;
        if !self.in_setup() {
            self.check_backup_source(upstream, None)?;
        }
        let source = self.server(upstream);
        // A slot made for it beforehand will do, if nobody uses it.
        let new_slot = slot.filter(|slot| source.check_slot_is_usable(slot).is_err());
        new_slot.map_or(Ok(()), |slot| source.check_slot_can_be_made(slot))?;
        let id = self.nodes.len();
        self.sim.emit(facts::BACKUP.at(id).peer(upstream).word("new").shown());
        let mut source = self.server(upstream);
        let data = source.base_backup();
        new_slot.map_or(Ok(()), |slot| source.create_slot(slot))?;
        self.add_node(name, data);
        let node = &mut self.nodes[id];
        node.upstream = Some(upstream);
        if let Some(slot) = slot {
            node.settings.primary_slot_name = Some(slot.clone());
        }
        if let Some(alias) = command.optional_text("name").filter(|alias| !alias.is_empty()) {
            node.application_name = clean_application_name(alias);
        }
        self.wal.longest_delay = self.wal.longest_delay.max(node.settings[Number::ApplyDelay]);
        if !self.in_setup() {
            self.server(id).start();
        }
        Ok(())
    }

    /// Every node has just checkpointed and holds all the WAL. The standbys then connect in order,
    /// by the usual code, over a network that takes no time.
    pub(super) fn begin_time(&mut self) -> Result<(), String> {
        let limits = self.nodes.iter().map(|node| node.settings[Number::MaxWalSenders]);
        let least = limits.min().ok_or("a scenario needs a primary: write \"primary pg1\"")?;
        let mut primary = self.server(0);
        // A standby's limit may not be below its primary's. The set-up is taken to have seen to that.
        let parameters = primary.insert(bytes::PARAMETER_CHANGE, Content::MaxWalSenders(least));
        let checkpoint = primary.immediate_checkpoint("immediate force wait", bytes::CHECKPOINT);
        for node in &mut self.nodes {
            node.data.end_at(checkpoint.end);
            (node.data.replayed, node.data.min_recovery) = (checkpoint.end, checkpoint.end);
            node.data.checkpoint = checkpoint;
            for slot in &mut node.data.slots {
                slot.restart_lsn = Some(checkpoint.redo());
            }
        }
        for id in 0..self.nodes.len() {
            self.server(id).start();
            if let (Role::Down, Some(why)) = (self.nodes[id].role, &self.nodes[id].notice) {
                return Err(format!("{} cannot start: {why}", self.nodes[id].name));
            }
            while self.next_due() == Some(0) {
                self.step();
            }
        }
        self.wal.add(0, Index::Parameters, parameters);
        for id in 0..self.nodes.len() {
            self.server(id).remove_old_wal();
            self.nodes[id].log = ServerLog::default();
        }
        self.network.instant = false;
        Ok(())
    }
}
