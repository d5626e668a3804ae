//! What a waiting commit waits for, as far as its primary knows.

use crate::kernel::CommitNumber;
use crate::postgres::backend::Stage;
use crate::postgres::walsender::WalSender;
use crate::postgres::{Cluster, Method};
use crate::view::{Awaited, WaitView};

impl Cluster {
    pub(super) fn awaited(&self, commit: CommitNumber, now: f64) -> Option<WaitView> {
        let (node, mode, lsn) = self.nodes.iter().find_map(|node| {
            node.memory.backends.iter().find_map(|(_, backend)| match backend.stage {
                Stage::Waiting(mode) if backend.statement.as_ref()?.commit == Some(commit) => {
                    Some((node, mode, backend.lsn))
                }
                _ => None,
            })
        })?;
        let (names, senders) = (node.settings.standby_names.as_deref()?, &node.memory.senders);
        let awaited = |sender: &WalSender| Awaited {
            node: sender.standby,
            sync_state: node.sync_state(sender),
            confirmed: sender.reported[mode as usize] >= lsn,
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
