//! What a waiting commit waits for, as far as its primary knows.

use crate::kernel::CommitNumber;
use crate::postgres::cluster::Cluster;
use crate::postgres::server::{Stage, WalSender};
use crate::postgres::syncrep::Method;
use crate::view::{Awaited, WaitView};

impl Cluster {
    pub(super) fn awaited(&self, commit: CommitNumber, now: f64) -> Option<WaitView> {
        let (server, mode, lsn) = self.servers.iter().find_map(|server| {
            server.processes.backends.procs.iter().find_map(|(_, backend)| match backend.stage {
                Stage::Waiting(mode) if backend.commit() == Some(commit) => {
                    Some((server, mode, backend.lsn))
                }
                _ => None,
            })
        })?;
        let names = server.node.settings.standby_names.as_deref()?;
        let senders = server.senders();
        let awaited = |sender: &WalSender| Awaited {
            node: sender.standby,
            sync_state: server.sync_state(sender),
            confirmed: sender.reported[mode] >= lsn,
            silence: now - sender.last_heard as f64,
        };
        let is_here = |name: &str| {
            senders
                .iter()
                .any(|sender| name == "*" || name.eq_ignore_ascii_case(&sender.application_name))
        };
        let method = if names.method == Method::Quorum { "ANY" } else { "FIRST" };
        Some(WaitView {
            mode: mode.word(),
            policy: format!("{method} {}", names.num_sync),
            needed: names.num_sync,
            standbys: senders.iter().filter(|sender| sender.priority > 0).map(awaited).collect(),
            absent: names.members.iter().filter(|name| !is_here(name)).take(8).cloned().collect(),
        })
    }
}
