//! What an operator does with a backup that is kept: restore it, or let it go.

use std::rc::Rc;

use super::copies;
use crate::kernel::NodeId;
use crate::postgres::cluster::{Backup, Cluster, Purpose};
use crate::postgres::facts;
use crate::postgres::op::{RestoreOptions, Target};
use crate::postgres::server::{Control, Kind, Node, RecoveryTarget, Restore};
use crate::postgres::wal::{Lsn, Shelf};
use crate::postgres::world::ARCHIVE;
use crate::scenario::did_you_mean;

fn find(cluster: &Cluster, label: &str) -> Result<usize, String> {
    cluster.backups.iter().position(|backup| *backup.label == *label).ok_or_else(|| {
        if cluster
            .copies
            .iter()
            .any(|copy| matches!(&copy.purpose, Purpose::Backup(other) if **other == *label))
        {
            return format!("the backup \"{label}\" has not ended yet");
        }
        let hint = did_you_mean(label, cluster.backups.iter().map(|backup| &*backup.label));
        format!("there is no backup \"{label}\"{hint}")
    })
}

/// The node that a `restore` would add, and the backup that it comes from.
pub fn prepare_restore(
    cluster: &Cluster,
    name: &str,
    label: &Rc<str>,
    options: &RestoreOptions,
) -> Result<(Node, Rc<Backup>), String> {
    let backup = cluster.backups[find(cluster, label)?].clone();
    let commit = |client: &str, inclusive| {
        Ok::<_, String>(RecoveryTarget::Commit {
            number: cluster.last_answered(client)?.0,
            inclusive,
        })
    };
    let target = match &options.targets[..] {
        [] => None,
        [Target::Mark(mark)] if mark.len() > 63 => {
            return Err("\"recovery_target_name\" is too long (maximum 63 characters).".into());
        }
        [Target::Mark(mark)] => Some(RecoveryTarget::Mark(mark.clone())),
        [Target::Before(client)] => Some(commit(client, false)?),
        [Target::After(client)] => Some(commit(client, true)?),
        [Target::Time(time)] => Some(RecoveryTarget::Time(*time)),
        [Target::Immediate] => Some(RecoveryTarget::Immediate),
        _ => return Err("multiple recovery targets specified".into()),
    };
    let receiver = options.receiver.as_ref().map(|name| match cluster.node_id(name)? {
        id if matches!(cluster.node(id).kind, Kind::Receiver { .. }) => Ok((id, Shelf::default())),
        _ => Err(format!("{name} is not a receiver")),
    });
    let restore = Restore {
        label: label.clone(),
        target,
        promote: options.promote,
        receiver: receiver.transpose()?,
    };
    let mut settings =
        if options.with_settings { &backup.settings } else { &cluster.common_settings }.clone();
    if let Some(timeline) = &options.timeline {
        settings.set("recovery_target_timeline", timeline)?;
    }
    let stops_at_once = matches!(restore.target, Some(RecoveryTarget::Immediate));
    let mut control =
        Control { standby_signal: false, restore: Some(restore.into()), ..backup.control.clone() };
    if let Some(whole_from) = control.whole_from.filter(|_| stops_at_once) {
        (control.replayed, control.min_recovery) = (whole_from, whole_from);
    }
    Ok((Node::new(name, settings, backup.files.clone(), control), backup))
}

/// The new machine is like the one that was backed up: as fast a disk, and as fast a way to the
/// archive, beside which the backup lies.
pub fn unpack(cluster: &mut Cluster, id: NodeId, backup: &Backup) {
    let hosts = &mut cluster.world.hosts;
    let (disk, bandwidth) =
        (hosts[backup.source].disk.clone(), hosts.link(backup.source, ARCHIVE).bandwidth);
    (hosts[id].disk.fsync, hosts[id].disk.replay_rate) = (disk.fsync, disk.replay_rate);
    hosts.link_mut(id, ARCHIVE).bandwidth = bandwidth;
    cluster.sim.emit(facts::RESTORE.at(id).text(backup.label.clone()).shown());
    copies::begin(cluster, Purpose::Node(id), None, (id, ARCHIVE));
}

/// Gives a restore that is about to start what its receiver holds now.
pub fn show_received_files(cluster: &mut Cluster, id: NodeId) {
    let restore = cluster.node(id).control.restore.as_ref();
    let Some((receiver, _)) = restore.and_then(|restore| restore.receiver.as_ref()) else { return };
    let files = &cluster.node(*receiver).files;
    let runs = Shelf::runs_of(&cluster.wal, files.branch, files.retained, files.written, true);
    let received =
        (*receiver, Shelf { runs, partials: Vec::new(), histories: files.histories.to_vec() });
    if let Some(restore) = &mut cluster.servers[id].node.control.restore {
        Rc::make_mut(restore).receiver = Some(received);
    }
}

/// Drops a backup. If it was the oldest, the archive loses the WAL before the next oldest.
pub fn expire(cluster: &mut Cluster, label: &Rc<str>) -> Result<(), String> {
    let at = find(cluster, label)?;
    let has_archive = cluster.world.hosts.archive().is_some();
    if has_archive && !cluster.world.hosts[ARCHIVE].is_powered() {
        return Err(format!("{} is down", cluster.name(ARCHIVE)));
    }
    let expired = cluster.backups.remove(at);
    let cut = cluster.backups.iter().map(|backup| backup.files.retained).fold(Lsn::MAX, Lsn::min);
    let before = cluster.archive.segments();
    if expired.files.retained < cut {
        cluster.archive.remove_before(cut);
    }
    let word = if cluster.archive.segments() < before { "with_wal" } else { "alone" };
    let place = if has_archive { ARCHIVE } else { expired.source };
    cluster.sim.emit(facts::EXPIRE.at(place).word(word).text(label.clone()).shown());
    Ok(())
}
