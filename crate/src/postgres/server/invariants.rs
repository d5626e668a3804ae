//! What must hold of every server after every event. Debug builds check it.
//!
//! Two more are held where they could break: `Queue::raise` is the only way to move a cursor, and
//! `release_waiters` asserts that nobody is released ahead of the policy.

use super::node::Node;
use super::processes::Server;
use super::procs::Stage;
use crate::postgres::syncrep::Mode;
use crate::postgres::wal::Wal;
use crate::view::Role;

impl Server {
    pub fn check_invariants(&self, name: &str, wal: &Wal) {
        let Node { files, control, role, .. } = &self.node;
        let tip = wal.branches[files.branch].end;
        assert!(files.flushed <= files.written, "{name}: flush <= write");
        assert!(files.written <= files.inserted, "{name}: write <= insert");
        assert!(control.was_primary || control.replayed <= files.flushed, "{name}: apply <= flush");
        assert!(files.inserted <= tip, "{name}: holds WAL never written");
        assert!(files.retained <= files.flushed, "{name}: removed WAL that it has not flushed");
        if *role == Role::Primary {
            assert_eq!(files.inserted, tip, "{name}: not at its branch's tip");
        }
        if *role == Role::Standby && files.written > files.flushed {
            assert!(
                self.processes.writer.is_syncing(),
                "{name}: has written WAL that nobody syncs"
            );
        }
        let procs = &self.processes.backends.procs;
        for (queue, mode) in procs.syncrep.queues.iter().zip(Mode::ALL) {
            assert!(queue.is_ordered(), "{name}: a queue is out of order");
            for (lsn, id) in &queue.waiters {
                let backend = &procs[*id];
                assert!(backend.stage == Stage::Waiting(mode), "{name}: waits in the wrong queue");
                assert!(
                    backend.lsn == *lsn && *lsn <= files.flushed,
                    "{name}: waits before its flush"
                );
            }
        }
        let waiting =
            procs.iter().filter(|(_, backend)| matches!(backend.stage, Stage::Waiting(_)));
        assert_eq!(waiting.count(), procs.syncrep.waiters(), "{name}: a waiter is in no queue");
        // A subscriber applies a commit before it flushes it. A standby that is past a fork writes
        // again what lies before it.
        for sender in self.senders().iter().filter(|sender| !sender.is_logical) {
            let [write, flush, apply] = sender.reported;
            assert!(apply <= flush, "{name}: heard apply > flush");
            assert!(flush <= write || sender.is_between_streams(), "{name}: heard flush > write");
        }
    }
}
