//! `pg_basebackup`.

use crate::kernel::NodeId;
use crate::postgres::cluster::Cluster;

use crate::postgres::server::Control;
use crate::postgres::wal::{Index, Timeline, WalFiles};
use crate::scenario::units::KB;

/// The most WAL that a walsender puts in one message.
const MESSAGE: u64 = 128 * KB;

/// Refuses unless `source` can serve a copy now, after `new_slots` more slots have been made on it.
pub fn check_backup_source(
    cluster: &mut Cluster,
    source: NodeId,
    new_slots: usize,
) -> Result<(), String> {
    cluster.check_takes_connections(source)?;
    cluster.check_disk(source)?;
    cluster.postmaster(source).check_can_serve_backup(new_slots)
}

/// Whether a standby is about to stream from `source`. It would get there in the time that a real
/// backup takes to begin.
fn is_being_joined(cluster: &Cluster, source: NodeId) -> bool {
    cluster.servers.iter().enumerate().any(|(id, server)| {
        server.node.upstream == Some(source)
            && !cluster.world.hosts.is_cut(id, source)
            && server.is_joining()
    })
}

/// A copy of the source's data, as the standby `target` starts from it.
pub fn base_backup(cluster: &mut Cluster, target: NodeId, source: NodeId) -> (WalFiles, Control) {
    let removes = !cluster.in_setup() && !is_being_joined(cluster, source);
    cluster.postmaster(source).run_backup(target, removes);
    let wal = &cluster.wal;
    let node = cluster.node(source);
    let tip = node.files.branch;
    let end = node.applied();
    let checkpoint = wal.last(Index::Checkpoints, tip, end).unwrap_or(node.control.checkpoint);
    // The WAL comes in whole messages, so a standby also gives away some that it has not replayed.
    let sent = node.files.flushed.min((end + MESSAGE).align(MESSAGE)).max(end);
    let held = if wal.timeline(tip, sent) == wal.timeline(tip, end) { sent } else { end };
    let mut files = WalFiles::new(wal.locate(tip, held), checkpoint.redo(), held);
    let history = node.files.history(wal.timeline(tip, end));
    files.histories = Vec::from_iter(history.filter(|it| it.timeline != Timeline::FIRST)).into();
    let horizon =
        cluster.servers[source].horizon(wal).map(|first| (first, end)).or(node.control.horizon);
    // On a primary that is before the closing switch.
    let whole_from =
        Some(if node.control.was_primary { checkpoint.end } else { node.control.min_recovery });
    (files, Control { horizon, whole_from, ..Control::copied(checkpoint, end) })
}
