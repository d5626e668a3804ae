//! Carries out the statements about the archive, restores, receivers and subscribers.

use std::rc::Rc;

use super::cluster::Cluster;
use super::op::{Name, Objection, RestoreOptions};
use super::server::{Feed, Kind};
use super::settings::ArchiveMode;
use super::wal::WalFiles;
use super::world::ARCHIVE;
use super::{facts, tools};
use crate::kernel::NodeId;
use crate::scenario::units::format_size;

type Done = Result<(), Objection>;

impl Cluster {
    fn check_is_setup(&self, verb: &str) -> Done {
        if self.in_setup() {
            Ok(())
        } else {
            Err(format!("\"{verb}\" belongs in the set-up, at the top").into())
        }
    }

    /// It turns `archive_mode` on wherever that is off so far.
    pub(super) fn declare_archive(&mut self, name: &Name) -> Done {
        self.check_is_setup("archive")?;
        if self.world.hosts.archive().is_some() {
            return Err("a scenario has one archive at most".into());
        }
        self.world.hosts.add_archive(name.clone());
        let nodes = self.servers.iter_mut().map(|server| &mut server.node.settings);
        for settings in nodes.chain([&mut self.common_settings]) {
            if settings.archive_mode == ArchiveMode::Off {
                settings.archive_mode = ArchiveMode::On;
            }
        }
        Ok(())
    }

    pub(super) fn set_data_size(&mut self, size: u64) {
        if std::mem::replace(&mut self.data_size, size) != size && !self.servers.is_empty() {
            self.sim.emit(facts::DATA.at(0).text(format_size(size)).shown());
        }
    }

    pub(super) fn set_archive_stopped(&mut self, name: &str, stopped: bool) -> Done {
        self.place(name)?;
        if self.world.hosts[ARCHIVE].is_powered() != stopped {
            return Err([name, if stopped { " is down" } else { " is already running" }]
                .concat()
                .into());
        }
        self.sim.emit(
            facts::ARCHIVE.at(ARCHIVE).word(if stopped { "stopped" } else { "started" }).shown(),
        );
        if stopped {
            self.world.power_off(&mut self.sim, ARCHIVE)
        } else {
            self.world.power_on(&mut self.sim, ARCHIVE)
        }
        Ok(())
    }

    /// Points a node at a server, or with no `upstream` at the archive alone.
    pub(super) fn follow(&mut self, id: NodeId, upstream: Option<NodeId>) -> Result<(), String> {
        let (node, name) = (self.node(id), self.name(id));
        if upstream == Some(id) {
            return Err(format!("{name} cannot follow itself"));
        }
        if node.is_server() && node.is_running() && !node.control.standby_signal {
            let how = if node.shared.in_recovery { "a restore" } else { "a primary" };
            return Err(format!("{name} is running as {how}: stop it first"));
        }
        if (node.upstream, node.follows_archive) != (upstream, upstream.is_none()) {
            let host_name = upstream.map(|upstream| self.name(upstream).clone());
            if upstream.is_none() {
                self.sim.emit(facts::FOLLOW_ARCHIVE.at(id).peer(ARCHIVE).shown());
            }
            self.servers[id].node.point_at(upstream);
            self.postmaster(id).follow(upstream, host_name.as_deref().unwrap_or_default());
        }
        Ok(())
    }

    pub(super) fn restore(
        &mut self,
        name: &Name,
        label: &Rc<str>,
        options: &RestoreOptions,
    ) -> Done {
        self.check_is_new(name)?;
        let (node, backup) = tools::prepare_restore(self, name, label, options)?;
        let id = self.add_node(name, node);
        tools::unpack(self, id, &backup);
        self.start_machine(id);
        Ok(())
    }

    /// It begins at the segment that its slot holds, or else at the one that is being written.
    pub(super) fn declare_receiver(
        &mut self,
        name: &Name,
        from: &str,
        slot: Option<&Rc<str>>,
        synchronous: bool,
    ) -> Done {
        self.check_is_new(name)?;
        let upstream = self.server_id(from)?;
        if !self.in_setup() {
            self.check_takes_connections(upstream)?;
        }
        if let Some(slot) = slot.filter(|slot| !self.postmaster(upstream).is_slot_usable(slot)) {
            self.postmaster(upstream).create_slot(slot)?;
        }
        let source = self.node(upstream);
        let kept = slot.and_then(|slot| source.slots.get(slot)?.restart_lsn);
        let position = kept.unwrap_or(source.files.flushed).min(source.files.flushed);
        let (tip, start) = (source.files.branch, position.segment_start());
        let timeline = self.wal.branches[tip].history.timeline_at(position);
        let mut node = self.empty_node(name);
        node.kind = Kind::Receiver { synchronous, timeline };
        node.files = WalFiles::new(self.wal.locate(tip, start), start, start);
        node.upstream = Some(upstream);
        node.settings.fsync = true;
        node.settings.primary_slot_name = slot.cloned();
        let id = self.add_node(name, node);
        self.sim.emit(facts::RECEIVER.at(id).peer(upstream).shown());
        if !self.in_setup() {
            self.postmaster(id).start();
        }
        Ok(())
    }

    pub(super) fn declare_subscriber(&mut self, name: &Name, from: &str, failover: bool) -> Done {
        self.check_is_setup("subscriber")?;
        self.check_is_new(name)?;
        let upstream = self.server_id(from)?;
        self.postmaster(upstream).create_logical_slot(name, failover)?;
        let mut node = self.empty_node(name);
        node.kind = Kind::Subscriber { feed: Feed::default(), durable: Feed::default() };
        node.upstream = Some(upstream);
        self.add_node(name, node);
        Ok(())
    }
}
