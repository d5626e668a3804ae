//! Notes on each branch taken in `mod.rs`, for the views of the server's inside. They are made only
//! while a stretch is run again with recording on, and they are no part of the digest.

use super::names::Method;
use super::policy;
use super::queue::Mode;
use crate::postgres::backend::{BackendId, Stage};
use crate::postgres::server::Server;
use crate::postgres::walsender::{SenderState, WalSender};
use crate::scenario::format_lsn;
use crate::view::{Candidate, QueueWalk, Release, WaitBranch};

/// How many of the commits that one reply wakes are named.
const MOST_COMMITS: usize = 8;

impl Server<'_> {
    pub fn note_wait(&mut self, id: BackendId, point: &'static str, way: &'static str) {
        if !self.sim.trace.recording {
            return;
        }
        let (backend, syncrep) = (&self.node.memory.backends[id], &self.node.memory.syncrep);
        let Some(commit) = backend.statement.as_ref().and_then(|statement| statement.commit) else {
            return;
        };
        let queue = &syncrep.queues[backend.mode().unwrap_or(Mode::Flush) as usize];
        self.clients.workings.wait.push(WaitBranch {
            commit,
            time: self.sim.now() as f64,
            point,
            way,
            level: backend.level.word(),
            mode: backend.mode().map(Mode::word),
            position: format_lsn(backend.lsn),
            cursor: format_lsn(queue.released()),
            behind: queue.waiters.iter().rev().take_while(|waiter| waiter.0 > backend.lsn).count(),
            state: match backend.stage {
                _ if point == "exit" => "not_waiting",
                Stage::Waiting(_) => "waiting",
                Stage::WaitComplete(_) => "wait_complete",
                _ => "not_waiting",
            },
            init: syncrep.init,
            defined: syncrep.defined,
        });
    }

    /// Runs SyncRepReleaseWaiters for the walsender at `at`, and notes what it found and changed.
    pub fn release_and_note(&mut self, at: usize) {
        let wanted = self.sim.trace.recording && !self.node.memory.in_recovery;
        let Some(names) = self.node.settings.standby_names.as_ref().filter(|_| wanted).cloned()
        else {
            return self.release_waiters(at);
        };
        let before = self.node.memory.syncrep.queues.clone();
        self.release_waiters(at);
        let (memory, senders) = (&self.node.memory, &self.node.memory.senders);
        let kept = policy::kept(&names, senders);
        let is_kept = |sender: &WalSender| kept.iter().any(|kept| kept.place == sender.place);
        let candidate = |sender: &WalSender| Candidate {
            node: sender.standby,
            priority: sender.priority,
            verdict: match sender.state {
                _ if is_kept(sender) => "kept",
                _ if sender.is_candidate() => "spare",
                SenderState::Startup | SenderState::Catchup => "not_streaming",
                _ if sender.priority == 0 => "unlisted",
                _ => "no_flush",
            },
            reported: sender.reported.map(format_lsn).into(),
            actual: Vec::new(),
        };
        let walk = |mode: Mode| {
            let (old, new) = (&before[mode as usize], &memory.syncrep.queues[mode as usize]);
            let (reported, mut column) =
                (|at: usize| senders[at].reported[mode as usize], Vec::new());
            for at in (0..senders.len()).filter(|at| is_kept(&senders[*at])) {
                column.insert(column.partition_point(|other| reported(*other) >= reported(at)), at);
            }
            let woken = old.waiters.len() - new.waiters.len();
            let commits = (old.waiters.iter().take(woken))
                .filter_map(|(_, id)| memory.backends[*id].statement.as_ref()?.commit);
            QueueWalk {
                mode: mode.word(),
                column,
                cursor_before: format_lsn(old.released()),
                cursor_after: format_lsn(new.released()),
                woken,
                commits: commits.take(MOST_COMMITS).collect(),
                stop: new.waiters.front().map(|head| format_lsn(head.0)),
            }
        };
        self.clients.workings.releases.push(Release {
            time: self.sim.now() as f64,
            quorum: names.method == Method::Quorum,
            needed: names.num_sync,
            senders: senders.iter().map(candidate).collect(),
            replier: at,
            queues: Mode::ALL.map(walk).into(),
        });
    }
}
