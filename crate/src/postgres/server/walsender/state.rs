//! What one walsender knows.

use std::rc::Rc;

use derive_where::derive_where;

use super::lag::LagTracker;
use crate::kernel::{NodeId, Time};
use crate::postgres::message::Message;
use crate::postgres::server::context::Context;
use crate::postgres::syncrep::Mode;
use crate::postgres::syncrep::policy::Sender;
use crate::postgres::wal::{Lsn, PAGE, Timeline, Xid};
use crate::postgres::world::{ConnectionId, Side, Weight};
use crate::scenario::units::KB;

/// MAX_SEND_SIZE. A backlog goes in larger messages, timed as their pieces would be.
const MESSAGE_BYTES: u64 = 128 * KB;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum SenderState {
    #[default]
    Startup,
    Catchup,
    /// It has once *sent* all there was. It never falls back, however large the lag.
    Streaming,
    Stopping,
}

impl SenderState {
    pub fn word(self) -> &'static str {
        ["startup", "catchup", "streaming", "stopping"][self as usize]
    }
}

#[derive(Clone, Default)]
#[derive_where(Hash)]
pub struct WalSender {
    /// Its slot in shared memory, which breaks ties of priority.
    pub place: usize,
    #[derive_where(skip)]
    pub connection: ConnectionId,
    pub standby: NodeId,
    pub application_name: Rc<str>,
    pub state: SenderState,
    pub slot: Option<Rc<str>>,
    pub sent: Lsn,
    /// Write, flush and apply, as last reported.
    pub reported: [Lsn; 3],
    /// Whether those are positions on another history. The server cannot tell; this is for the stage.
    pub(super) is_astray: bool,
    pub reply_time: Option<Time>,
    pub priority: u32,
    #[derive_where(skip)]
    pub lag: LagTracker,
    pub last_heard: Time,
    /// What its standby's feedback last said, if it has no slot to hold that.
    pub xmin: Option<Xid>,
    /// Whether it decodes the WAL into rows.
    pub is_logical: bool,
    /// The slot of `synchronized_standby_slots` that it waits for.
    pub held_by: Option<Rc<str>>,
    /// Whether it has warned of that.
    pub(super) has_warned: bool,
    /// Whether it gets no CPU for now. Only `verify` asks for that.
    pub is_descheduled: bool,
    pub(super) announce_next_takeover: bool,
    pub(super) timeline: Timeline,
    pub(super) cascading: bool,
    /// It has sent the end of its timeline, and keeps its state until the standby answers.
    pub(super) done_sending: bool,
    pub(super) pinged: bool,
    pub(super) held: Lsn,
    pub(super) message_bytes: u64,
}

impl WalSender {
    /// Whether its standby is one that real work would not outrun.
    pub fn keeps_up(&self, cx: &Context) -> bool {
        self.state == SenderState::Streaming && cx.is_flowing(self.connection)
    }

    /// Whether what it last heard may be from a stream of a timeline that has ended.
    pub fn is_between_streams(&self) -> bool {
        self.done_sending || matches!(self.state, SenderState::Startup | SenderState::Catchup)
    }

    pub(super) fn send(&self, cx: &mut Context, message: Message, weight: Weight) {
        cx.send(self.connection, Side::Listener, message, weight);
    }

    /// Its stream has ended, and its connection stays.
    pub(super) fn await_command(&mut self, cx: &mut Context) {
        self.release_slot(cx);
        self.held_by = None;
        self.state = SenderState::Startup;
        self.done_sending = false;
    }

    pub(super) fn release_slot(&mut self, cx: &mut Context) {
        if let Some(slot) = self.slot.take().and_then(|name| cx.node.slots.get_mut(&name)) {
            slot.inactive_since = cx.sim.now();
        }
    }

    pub(super) fn ping(&mut self, cx: &mut Context, weight: Weight) {
        self.pinged = true;
        self.send(cx, Message::Keepalive { wants_reply: true }, weight);
    }

    /// Answers IDENTIFY_SYSTEM.
    pub(super) fn identify(&self, cx: &mut Context) {
        let histories = cx.node.files.histories.clone();
        let flushed = cx.node.files.flushed;
        let identity = Message::Identity { timeline: cx.own_timeline(), flushed, histories };
        self.send(cx, identity, Weight::Handshake);
    }

    /// Where its next message ends, if it may send up to `limit`.
    pub(super) fn message_end(&mut self, cx: &Context, limit: Lsn) -> Lsn {
        let backlog = limit - self.sent;
        if backlog <= MESSAGE_BYTES {
            return limit;
        }
        // No message takes over a quarter of a second, so that none brings on a timeout.
        let longest = cx.bandwidth_to(self.standby) / 4;
        self.message_bytes = self.message_bytes.max(backlog / 1000).min(longest);
        match self.sent + self.message_bytes.max(MESSAGE_BYTES) {
            end if end >= limit => limit,
            end => cx.wal.record_boundary(cx.node.files.branch, end.align(PAGE)),
        }
    }
}

impl Sender for WalSender {
    fn place(&self) -> usize {
        self.place
    }

    fn priority(&self) -> u32 {
        self.priority
    }

    fn has_caught_up(&self) -> bool {
        matches!(self.state, SenderState::Streaming | SenderState::Stopping)
    }

    fn reported(&self, mode: Mode) -> Lsn {
        self.reported[mode]
    }
}
