//! What one walreceiver knows, and its replies.

use std::rc::Rc;

use derive_where::derive_where;

use crate::kernel::{NodeId, Time};
use crate::postgres::event::World;
use crate::postgres::facts;
use crate::postgres::message::{Message, Reply};
use crate::postgres::server::context::Context;
use crate::postgres::settings::Number;
use crate::postgres::syncrep::Mode;
use crate::postgres::wal::{Lsn, Timeline};
use crate::postgres::world::{ConnectionId, Side, Weight};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum ReceiverState {
    #[default]
    Identifying,
    /// The upstream is a little behind the start point, so it sleeps and will then ask again.
    Sleeping,
    Starting,
    Streaming,
    /// Its timeline has ended, and the startup process has yet to say what next.
    Waiting,
    /// It has been told to exit, which it does when its sync returns.
    Stopping,
}

#[derive(Clone, Default)]
#[derive_where(Hash)]
pub struct WalReceiver {
    #[derive_where(skip)]
    pub connection: ConnectionId,
    pub upstream: NodeId,
    pub slot: Option<Rc<str>>,
    pub state: ReceiverState,
    pub timeline: Timeline,
    pub start: Lsn,
    pub last_heard: Time,
    /// The upstream and slot that were set when it was last asked for WAL. It keeps its first ones.
    pub(super) configured: (NodeId, Option<Rc<str>>),
    /// Whether the upstream has once had nothing more to send.
    pub(super) caught_up: bool,
    /// Whether the startup process has asked for a reply that is not yet sent.
    pub(super) reply_owed: bool,
    /// Whether the upstream has let it in.
    pub(super) connected: bool,
    /// Since when it has waited for the upstream to reach its start point.
    pub(super) ahead_since: Option<Time>,
    pub(super) restarted: bool,
    /// Whether the upstream may hold an xmin of this standby's.
    pub(super) has_told_xmin: bool,
    pub(super) pinged: bool,
    /// Whether it hangs in making a new segment file, with the first WAL for it not yet written.
    pub(super) makes_file: bool,
    /// Whether a reload has come that it has yet to act on.
    pub(super) reloaded: bool,
    /// What its timeout and its status interval count from.
    pub(super) silent_since: Time,
    pub(super) replied: Time,
    pub(super) reported: [Lsn; 3],
}

impl WalReceiver {
    /// Its `status` in `pg_stat_wal_receiver`. A real one says `streaming` from the moment that it
    /// is connected and asked for WAL. Here that shows only where the try hangs or is slow, so that
    /// a standby that is turned away does not flicker.
    pub fn status(&self, world: &World) -> &'static str {
        match self.state {
            ReceiverState::Streaming => "streaming",
            ReceiverState::Waiting => "waiting",
            ReceiverState::Stopping => "stopping",
            _ if self.ahead_since.is_some() => "streaming",
            _ if self.connected && world.is_silent(self.connection, Side::Caller) => "streaming",
            _ if self.connected && world.is_slow(self.connection) => "streaming",
            _ => "starting",
        }
    }

    pub(super) fn send(&self, cx: &mut Context, message: Message, weight: Weight) {
        cx.send(self.connection, Side::Caller, message, weight);
    }

    pub(super) fn identify(&mut self, cx: &mut Context) {
        self.state = ReceiverState::Identifying;
        let application_name = cx.node.application_name.clone();
        self.send(cx, Message::Identify { application_name }, Weight::Handshake);
    }

    /// A moved apply position alone is no reason, and an interval of 0 turns these replies off.
    pub(super) fn reply_if_due(&mut self, cx: &mut Context) {
        let interval = cx.setting(Number::StatusInterval);
        let has_moved = self.reported[..2] != positions(cx)[..2];
        if self.reply_owed || (interval > 0 && has_moved) {
            self.reply(cx, false, Weight::Ordinary);
        } else if interval > 0 && cx.now() >= self.replied + interval {
            self.reply(cx, false, Weight::Routine);
        }
    }

    /// Mirrors XLogWalRcvSendReply. Every reply carries all three positions.
    pub(super) fn reply(&mut self, cx: &mut Context, wants_reply: bool, weight: Weight) {
        let branch = cx.node.files.branch;
        let positions = positions(cx);
        let before = std::mem::replace(&mut self.reported, positions);
        self.replied = cx.now();
        self.reply_owed = false;
        let mut moved = Mode::ALL.into_iter().filter(|mode| before[*mode] < positions[*mode]);
        let commit =
            moved.find_map(|mode| cx.wal.commit_between(branch, before[mode], positions[mode]));
        let fact = facts::REPLY.at(cx.id).peer(self.upstream).position(positions[Mode::Flush]);
        cx.emit(fact.commit(commit));
        let reply = Message::Reply(Reply { positions, wants_reply, branch, before });
        self.send(cx, reply, if commit.is_some() { Weight::Named } else { weight });
    }

    /// Reports what it has written and flushed of a history that is not its own. It cannot know that.
    pub(super) fn report_foreign(&self, cx: &mut Context, write: Lsn, flush: Lsn) {
        if cx.setting(Number::StatusInterval) > 0 {
            let branch = cx.node.files.branch;
            let positions = [write, flush, cx.node.control.replayed];
            cx.emit(facts::REPLY.at(cx.id).peer(self.upstream).position(flush));
            let reply = Reply { positions, wants_reply: false, branch, before: positions };
            self.send(cx, Message::Reply(reply), Weight::Ordinary);
        }
    }

    pub(super) fn failure_line(&self, cause: &str) -> String {
        match self.state {
            ReceiverState::Identifying if self.connected => format!(
                "could not receive database system identifier and timeline ID from the primary server: {cause}"
            ),
            // The name is `cluster_name` or this default, whatever `primary_conninfo` says.
            ReceiverState::Identifying => format!(
                "streaming replication receiver \"walreceiver\" could not connect to the primary server: {cause}"
            ),
            ReceiverState::Starting => format!("could not start WAL streaming: {cause}"),
            _ => format!("could not receive data from WAL stream: {cause}"),
        }
    }
}

/// Write, flush and apply.
pub(super) fn positions(cx: &Context) -> [Lsn; 3] {
    #[cfg(test)]
    if crate::postgres::syncrep::REPORTS_FLUSH_EARLY.get() {
        return [cx.node.files.written, cx.node.files.written, cx.node.control.replayed];
    }
    [cx.node.files.written, cx.node.files.flushed, cx.node.control.replayed]
}
