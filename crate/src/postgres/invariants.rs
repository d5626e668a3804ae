//! What must hold of every node after every event. Debug builds check it.
//!
//! Two more are held where they could break: `Queue::raise` is the only way to move a cursor, and
//! `release_waiters` asserts that nobody is released ahead of the policy.

use super::backend::Stage;
use super::node::Node;
use super::wal::Wal;
use crate::view::Role;

pub fn check(node: &Node, wal: &Wal) {
    let (name, data, memory) = (&node.name, &node.data, &node.memory);
    assert!(
        data.flushed <= data.written && data.written <= data.inserted,
        "{name}: flush <= write"
    );
    assert!(data.was_primary || data.replayed <= data.flushed, "{name}: apply <= flush");
    assert!(data.inserted <= wal.branches[data.branch].end, "{name}: holds WAL never written");
    assert!(data.retained <= data.flushed, "{name}: removed WAL that it has not flushed");
    if node.role == Role::Primary {
        assert_eq!(data.inserted, wal.branches[data.branch].end, "{name}: not at its branch's tip");
    }
    if node.role == Role::Standby && data.written > data.flushed {
        assert!(memory.flusher.sync.is_some(), "{name}: has written WAL that nobody syncs");
    }
    for (queue, mode) in memory.syncrep.queues.iter().zip(0..) {
        assert!(queue.is_ordered(), "{name}: a queue is out of order");
        for (lsn, id) in &queue.waiters {
            let backend = &memory.backends[*id];
            assert!(matches!(backend.stage, Stage::Waiting(m) if m as usize == mode));
            assert!(backend.lsn == *lsn && *lsn <= data.flushed, "{name}: waits before its flush");
        }
    }
    let waiting = memory.backends.iter().filter(|(_, b)| matches!(b.stage, Stage::Waiting(_)));
    assert_eq!(waiting.count(), memory.syncrep.waiters(), "{name}: a waiter is in no queue");
    for sender in &memory.senders {
        assert!(sender.reported.is_sorted_by(|a, b| a >= b), "{name}: heard apply > flush > write");
    }
}
