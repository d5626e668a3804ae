//! What the scheduler holds for the `postgres` model.

use super::backend::BackendId;
use super::network::{ConnectionId, Side};
use crate::kernel::NodeId;

#[derive(Clone, Copy)]
pub enum Event {
    /// For a process of `node`. It is dropped if the server has gone down since: see `Node::life`.
    Process { node: NodeId, life: u32, wakeup: Wakeup },
    /// The oldest message on its way to that side arrives.
    Arrival(ConnectionId, Side),
    /// The standby has read, so a walsender that found its socket full can go on.
    Room(NodeId),
}

#[derive(Clone, Copy)]
pub enum Wakeup {
    Alarm(Alarm),
    /// A backend's latch is set.
    Latch(BackendId),
    StatementTimeout(BackendId),
    /// A session of the `load` sends its next statement.
    LoadTurn,
}

/// The timers that a server has one of.
#[derive(Clone, Copy)]
pub enum Alarm {
    Synced,
    WalWriter,
    RunningXacts,
    Senders,
    Receiver,
    Replayed,
    ApplyDelay,
    Retry,
    CheckpointDue,
    CheckpointWritten,
    Removal,
}

pub const ALARMS: usize = Alarm::Removal as usize + 1;
