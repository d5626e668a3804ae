//! One node's reach. Each process adds its own methods to `Server`, in its own file.
//!
//! A `Server` has no way to another node but the network, so split brain and lost commits emerge.

use super::clients::Clients;
use super::event::{Alarm, Event, Wakeup};
use super::facts;
use super::message::Message;
use super::network::{ConnectionId, Network, Side, Weight};
use super::node::Node;
use super::settings::Number;
use super::wal::Wal;
use crate::kernel::{Fact, NodeId, Sim, Time};
use crate::view::Role;

pub struct Server<'a> {
    pub id: NodeId,
    pub node: &'a mut Node,
    pub sim: &'a mut Sim<Event>,
    /// The contents of the node's files and of its messages.
    pub wal: &'a mut Wal,
    pub network: &'a mut Network,
    pub clients: &'a mut Clients,
}

impl Server<'_> {
    pub fn now(&self) -> Time {
        self.sim.now()
    }

    pub fn setting(&self, number: Number) -> u64 {
        self.node.settings[number]
    }

    pub fn emit(&mut self, fact: Fact) {
        self.sim.emit(fact);
    }

    pub fn log(&mut self, text: &str) {
        self.report("LOG", text);
    }

    pub fn report(&mut self, severity: &'static str, text: &str) {
        self.node.log.write(self.sim.now(), severity, text);
    }

    /// Puts on the stage why the node is stuck. A retry that fails again is no news.
    pub fn give_notice(&mut self, text: &str) {
        let words = text.lines().next().unwrap_or(text);
        let news = self.node.notice.as_deref() != Some(words) && !self.is_try_futile();
        self.node.notice = Some(words.into());
        self.emit(facts::REFUSED.at(self.id).peer(self.node.upstream).text(words).shown_if(news));
    }

    fn event(&self, wakeup: Wakeup) -> Event {
        Event::Process { node: self.id, life: self.node.life, wakeup }
    }

    pub fn wake(&mut self, due: Time, wakeup: Wakeup) {
        self.sim.schedule(due, self.event(wakeup));
    }

    /// Makes `alarm` ring at `due`, unless it will ring sooner.
    pub fn arm(&mut self, alarm: Alarm, due: Time) {
        let event = self.event(Wakeup::Alarm(alarm));
        self.sim.arm(&mut self.node.memory.timers[alarm as usize], due, event);
    }

    pub fn disarm(&mut self, alarm: Alarm) {
        self.node.memory.timers[alarm as usize].cancel();
    }

    pub fn is_armed(&self, alarm: Alarm) -> bool {
        self.node.memory.timers[alarm as usize].due().is_some()
    }

    pub fn send(&mut self, connection: ConnectionId, to: Side, message: Message, weight: Weight) {
        self.network.send(self.sim, (connection, to), message, weight);
    }

    /// A process id for the log. `serial` tells one of the node's processes from another.
    pub fn pid(&self, serial: u64) -> u64 {
        (self.id as u64 + 1) * 10_000 + serial % 10_000
    }

    pub fn run(&mut self, wakeup: Wakeup) {
        let now = self.now();
        match wakeup {
            // A process that has just brought the server down may have armed a timer on its way out.
            _ if self.node.role == Role::Down => {}
            Wakeup::Latch(backend) => self.latch_set(backend),
            Wakeup::StatementTimeout(backend) => self.statement_timed_out(backend),
            Wakeup::LoadTurn => self.load_turn(),
            Wakeup::Alarm(alarm) if self.node.memory.timers[alarm as usize].fires(now) => {
                match alarm {
                    Alarm::Synced => self.synced(),
                    Alarm::WalWriter => self.walwriter_round(),
                    Alarm::RunningXacts => self.log_running_xacts(),
                    Alarm::Senders => self.check_sender_timers(),
                    Alarm::Receiver => self.check_receiver_timers(),
                    Alarm::Replayed => self.replayed(),
                    Alarm::ApplyDelay => self.replay(),
                    Alarm::Retry => self.request_stream(),
                    Alarm::CheckpointDue => self.timed_checkpoint(),
                    Alarm::CheckpointWritten => self.checkpoint_written(),
                    Alarm::Removal => self.remove_old_wal(),
                }
            }
            Wakeup::Alarm(_) => {}
        }
    }
}
