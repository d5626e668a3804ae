//! What is done with a base backup, and the time that it takes if the data has a size.
//!
//! A backup can be used only from its end on. So the model waits out the transfer, and then takes
//! the backup in one step.

use std::rc::Rc;

use super::backup::{base_backup, check_backup_source};
use super::target;
use crate::kernel::{NodeId, transfer_time};
use crate::postgres::cluster::{Backup, Cluster, Copying, Purpose};
use crate::postgres::event::Event;
use crate::postgres::facts;
use crate::postgres::server::Control;
use crate::postgres::wal::WalFiles;
use crate::postgres::world::{ARCHIVE, HostId};
use crate::scenario::units::format_duration;

const MOST_BACKUPS: usize = 100;
const NO_DATA: &str =
    "could not access the server configuration file \"postgresql.conf\": No such file or directory";

/// Begins a transfer over the link between two hosts. Returns `false` if it needs no time.
pub(super) fn begin(
    cluster: &mut Cluster,
    purpose: Purpose,
    source: Option<NodeId>,
    link: (HostId, HostId),
) -> bool {
    if cluster.data_size == 0 || cluster.in_setup() {
        return false;
    }
    let began = cluster.sim.now();
    let time = transfer_time(cluster.data_size, cluster.world.hosts.link(link.0, link.1).bandwidth);
    let (node, word) = match purpose {
        Purpose::Backup(_) => (link.0, "backup"),
        Purpose::Node(node) => (node, "node"),
    };
    cluster.servers[node].node.awaits_copy |= word == "node";
    cluster.sim.emit(facts::COPY.at(node).word(word).text(format_duration(time)).shown());
    cluster.sim.schedule(began + time, Event::Copied);
    let source = source.map(|source| (source, cluster.node(source).life));
    cluster.copies.push(Copying { purpose, source, began, due: began + time });
    true
}

/// `backup`.
pub fn back_up(cluster: &mut Cluster, label: &Rc<str>, source: NodeId) -> Result<(), String> {
    let is_under_way =
        |copy: &Copying| matches!(&copy.purpose, Purpose::Backup(other) if other == label);
    if cluster.backups.iter().any(|backup| backup.label == *label)
        || cluster.copies.iter().any(is_under_way)
    {
        return Err(format!("there is already a backup \"{label}\""));
    }
    if cluster.backups.len() + cluster.copies.len() >= MOST_BACKUPS {
        return Err(format!("over the limit of {MOST_BACKUPS} backups: expire one first"));
    }
    check_backup_source(cluster, source, 0)?;
    cluster.wal.keeps_times = true;
    if !begin(cluster, Purpose::Backup(label.clone()), Some(source), (source, ARCHIVE)) {
        keep(cluster, label, source);
    }
    Ok(())
}

fn keep(cluster: &mut Cluster, label: &Rc<str>, source: NodeId) {
    cluster.sim.emit(facts::BACKED_UP.at(source).text(label.clone()).shown());
    let (files, control) = base_backup(cluster, source, source);
    let settings = cluster.node(source).settings.clone();
    let backup =
        Backup { label: label.clone(), source, time: cluster.sim.now(), files, control, settings };
    // A source whose disk has filled meanwhile has not finished it.
    if cluster.node(source).is_running() {
        cluster.backups.push(backup.into());
    }
}

/// Replaces the target's data with a copy of the source's. The old data goes first.
pub fn copy_data(cluster: &mut Cluster, target: NodeId, source: NodeId) {
    let (files, control) =
        match begin(cluster, Purpose::Node(target), Some(source), (source, target)) {
            true => (WalFiles::none(), Control { defect: Some(NO_DATA), ..Control::none() }),
            false => base_backup(cluster, target, source),
        };
    cluster.servers[target].node.replace_data(files, control);
}

pub fn rebuild(
    cluster: &mut Cluster,
    target: NodeId,
    source: NodeId,
    with_settings: bool,
) -> Result<(), String> {
    target::check(cluster, target, source)?;
    check_backup_source(cluster, source, 0)?;
    cluster.sim.emit(facts::BACKUP.at(target).peer(source).word("rebuild").shown());
    copy_data(cluster, target, source);
    if with_settings {
        target::copy_settings(cluster, target, source);
    }
    target::make_standby_of(cluster, target, source, "rebuilt");
    Ok(())
}

impl Cluster {
    /// Ends the copies that are complete, and those that have lost an end or their link.
    pub(in crate::postgres) fn tend_copies(&mut self) {
        let is_over =
            |copy: &Copying, this: &Self| copy.due <= this.sim.now() || this.is_broken(copy);
        while let Some(at) = self.copies.iter().position(|copy| is_over(copy, self)) {
            let copy = self.copies.remove(at);
            let source = copy.source.map(|(source, _)| source);
            let is_whole = !self.is_broken(&copy)
                && source.is_none_or(|source| check_backup_source(self, source, 0).is_ok());
            match (copy.purpose, source) {
                (Purpose::Backup(label), Some(source)) if is_whole => keep(self, &label, source),
                (Purpose::Backup(_), _) => {
                    self.sim.emit(facts::COPY.at(source.unwrap_or(0)).word("failed").shown());
                }
                (Purpose::Node(target), _) => self.end_copy(target, source, is_whole),
            }
        }
    }

    fn is_broken(&self, copy: &Copying) -> bool {
        let hosts = &self.world.hosts;
        let has_died = copy.source.is_some_and(|(source, life)| self.node(source).life != life);
        let Purpose::Node(target) = copy.purpose else { return has_died };
        has_died
            || !hosts[target].is_powered()
            || copy.source.is_some_and(|(source, _)| hosts.is_cut(source, target))
    }

    fn end_copy(&mut self, target: NodeId, source: Option<NodeId>, is_whole: bool) {
        self.sim
            .emit(facts::COPY.at(target).word(if is_whole { "done" } else { "failed" }).shown());
        if let Some(source) = source.filter(|_| is_whole) {
            let (files, control) = base_backup(self, target, source);
            self.servers[target].node.replace_data(files, control);
        }
        let node = &mut self.servers[target].node;
        node.awaits_copy = false;
        node.control.defect = (!is_whole).then_some(NO_DATA);
        if std::mem::take(&mut node.starting) {
            self.postmaster(target).start();
        }
    }
}
