//! What backends keep in shared memory, where a walsender or the checkpointer can find and wake
//! them: PostgreSQL's PGPROC array, with the wait queues that run through it.

use std::ops::{Index, IndexMut};

use super::clients::Statement;
use super::context::Context;
use crate::kernel::{ClientId, CommitNumber, Fact, FactKind, NodeId, Time};
use crate::postgres::event::Wakeup;
use crate::postgres::facts;
use crate::postgres::op::HoldPoint;
use crate::postgres::settings::Level;
use crate::postgres::syncrep::{BackendId, Exit, Mode, SyncRep};
use crate::postgres::wal::{Action, Lsn};
use crate::view::WaitBranch;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Behind a row lock; nothing is written yet.
    Blocked,
    Flushing,
    Parked(HoldPoint),
    /// SYNC_REP_WAITING.
    Waiting(Mode),
    /// SYNC_REP_WAIT_COMPLETE: unlinked and woken, but not yet run.
    WaitComplete(Exit),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Interrupt {
    Timeout,
    Cancel,
    Terminate,
}

#[derive(Clone, Hash)]
pub struct Backend {
    /// Absent for a session of the `load`.
    pub statement: Option<Box<Statement>>,
    pub stage: Stage,
    /// A backend rereads its settings only between statements.
    pub level: Level,
    pub names_set: bool,
    /// XactLastRecEnd.
    pub lsn: Lsn,
    pub began: Time,
    /// A signal that came while it could not act on one.
    pub interrupt: Option<Interrupt>,
}

impl Backend {
    pub fn action(&self) -> Action {
        self.statement.as_ref().map_or(Action::Write, |statement| statement.action)
    }

    pub fn commit(&self) -> Option<CommitNumber> {
        self.statement.as_ref()?.commit
    }

    /// The queue that it waits in. Replay says nothing about a record that commits nothing, so
    /// those wait for the flush at most.
    pub fn mode(&self) -> Option<Mode> {
        let cap = if self.action().commits() { Mode::Apply } else { Mode::Flush };
        Some(self.level.mode()?.min(cap))
    }

    /// Its client, unless that has moved to another node.
    pub fn listener(&self) -> Option<ClientId> {
        self.statement.as_ref().filter(|statement| statement.attached).map(|s| s.client)
    }

    /// A fact about it. Those of named clients are shown.
    pub fn fact(&self, node: NodeId, kind: &'static FactKind) -> Fact {
        let fact = kind.at(node).position(self.lsn);
        match &self.statement {
            Some(statement) => fact.client(statement.client).commit(statement.commit).shown(),
            None => fact,
        }
    }
}

#[derive(Clone, Default, Hash)]
pub struct Procs {
    places: Vec<Option<Backend>>,
    free: Vec<BackendId>,
    pub syncrep: SyncRep,
}

impl Procs {
    /// Starts a backend with the server's present settings.
    pub fn spawn(
        &mut self,
        cx: &Context,
        level: Level,
        statement: Option<Box<Statement>>,
    ) -> BackendId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.places.push(None);
            self.places.len() - 1
        });
        self.places[id] = Some(Backend {
            statement,
            stage: Stage::Blocked,
            level,
            names_set: cx.node.settings.standby_names.is_some(),
            lsn: Lsn::INVALID,
            began: cx.now(),
            interrupt: None,
        });
        id
    }

    pub fn remove(&mut self, id: BackendId) -> Backend {
        self.free.push(id);
        self.places[id].take().expect("a backend ends once")
    }

    pub fn get(&self, id: BackendId) -> Option<&Backend> {
        self.places.get(id)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (BackendId, &Backend)> {
        self.places.iter().enumerate().filter_map(|(id, place)| Some((id, place.as_ref()?)))
    }

    pub fn is_empty(&self) -> bool {
        self.free.len() == self.places.len()
    }

    /// Mirrors SyncRepWakeQueue. With no `standby`, it is the checkpointer that wakes them.
    pub fn wake_queue(
        &mut self,
        cx: &mut Context,
        mode: Mode,
        through: Lsn,
        standby: Option<NodeId>,
    ) {
        let cause = cx.sim.trace.cause();
        let (kind, exit) = match standby {
            Some(_) => (&facts::RELEASE, Exit::Woken),
            None => (&facts::DRAIN, Exit::Drained),
        };
        while let Some(id) = self.syncrep.queues[mode].pop_through(through) {
            self[id].stage = Stage::WaitComplete(exit);
            self.note(cx, id, "wake", kind.name);
            cx.sim.trace.resume(cause);
            let mut fact = self[id].fact(cx.id, kind).peer(standby).word(mode.word());
            fact.text = standby.and(self.syncrep.misled_by[mode].clone());
            cx.emit(fact);
            cx.wake(cx.now(), Wakeup::Latch(id));
        }
    }

    /// Notes a branch that a commit's wait has taken, for the views of the server's inside. Notes
    /// are made only while a stretch is run again with recording on, and are no part of the digest.
    #[inline(always)]
    pub fn note(&self, cx: &mut Context, id: BackendId, point: &'static str, way: &'static str) {
        if cx.sim.trace.recording {
            let branch = self.wait_branch(&self[id], cx.now(), point, way);
            cx.clients.workings.wait.extend(branch);
        }
    }

    fn wait_branch(
        &self,
        backend: &Backend,
        now: Time,
        point: &'static str,
        way: &'static str,
    ) -> Option<WaitBranch> {
        let queue = &self.syncrep.queues[backend.mode().unwrap_or(Mode::Flush)];
        Some(WaitBranch {
            commit: backend.commit()?,
            time: now as f64,
            point,
            way,
            level: backend.level.word(),
            mode: backend.mode().map(Mode::word),
            position: backend.lsn.to_string(),
            cursor: queue.released().to_string(),
            behind: queue.behind(backend.lsn),
            state: match backend.stage {
                _ if point == "exit" => "not_waiting",
                Stage::Waiting(_) => "waiting",
                Stage::WaitComplete(_) => "wait_complete",
                _ => "not_waiting",
            },
            init: self.syncrep.init,
            defined: self.syncrep.defined,
        })
    }
}

impl Index<BackendId> for Procs {
    type Output = Backend;

    fn index(&self, id: BackendId) -> &Backend {
        self.get(id).expect("queues and locks name live backends only")
    }
}

impl IndexMut<BackendId> for Procs {
    fn index_mut(&mut self, id: BackendId) -> &mut Backend {
        self.places[id].as_mut().expect("queues and locks name live backends only")
    }
}
