//! The named clients, outside any server.

use std::rc::Rc;

use derive_where::derive_where;

use rpds::RedBlackTreeMap;

use crate::kernel::{Chunked, ClientId, CommitNumber, NodeId, Time};
use crate::model::{Answer, Testimony};
use crate::postgres::op::HoldPoint;
use crate::postgres::settings::Level;
use crate::postgres::syncrep::{BackendId, Exit};
use crate::postgres::wal::{Action, Lsn};
use crate::scenario::Bytes;
use crate::view::Workings;

#[derive(Clone, Hash)]
pub struct Client {
    pub name: Rc<str>,
    pub node: NodeId,
    /// Whether each statement goes to the holder of the leader key. `node` is where the last went.
    pub on_leader: bool,
    /// Its own `SET`s.
    pub synchronous_commit: Option<Level>,
    pub statement_timeout: Option<Time>,
    pub hold: Option<HoldPoint>,
    pub last: LastStatement,
    /// The key and the value of its last read.
    pub read: Option<(Bytes, Option<Bytes>)>,
    /// Its last commit that was answered, and where its server's WAL ended then: its *token*.
    pub answered: Option<(CommitNumber, Lsn)>,
}

impl Client {
    pub fn fixed_node(&self) -> Option<NodeId> {
        (!self.on_leader).then_some(self.node)
    }
}

#[derive(Clone, Hash)]
pub struct LastStatement {
    pub verb: &'static str,
    /// While it runs.
    pub backend: Option<BackendId>,
    /// Once it has ended.
    pub status: &'static str,
    pub message: Option<Rc<str>>,
    pub commit: Option<CommitNumber>,
    pub exit: Option<Exit>,
    pub began: Time,
    pub ended: Option<Time>,
}

impl LastStatement {
    pub fn new(verb: &'static str, began: Time) -> Self {
        Self {
            verb,
            backend: None,
            status: "idle",
            message: None,
            commit: None,
            exit: None,
            began,
            ended: None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.backend.is_some() || self.status == "running"
    }

    /// Records what the client has heard.
    pub fn end(&mut self, now: Time, answer: Answer, message: &str) {
        self.status = if answer == Answer::Nothing { "disconnected" } else { answer.word() };
        self.message = (!message.is_empty()).then(|| message.replace("\nDETAIL:  ", " ").into());
        self.backend = None;
        self.ended = Some(now);
    }
}

/// A named client's writing statement.
#[derive(Clone, Hash)]
pub struct Statement {
    pub client: ClientId,
    /// Whether the client still listens. A backend does not notice when it stops.
    pub attached: bool,
    pub action: Action,
    pub key: Bytes,
    pub value: Bytes,
    pub deadline: Option<Time>,
    /// Once its record is inserted.
    pub commit: Option<CommitNumber>,
}

/// One whose backend has outlived its postmaster.
#[derive(Clone, Hash)]
pub struct Orphan {
    pub node: NodeId,
    pub statement: Box<Statement>,
    /// Whether it would wait for a standby. That wait notices that the postmaster is gone.
    pub would_wait: bool,
}

#[derive(Clone, Default)]
#[derive_where(Hash)]
pub struct Clients {
    pub list: Chunked<Client>,
    by_name: RedBlackTreeMap<Bytes, u32>,
    pub orphans: Vec<Orphan>,
    #[derive_where(skip)]
    pub testimony: Vec<Testimony>,
    /// For the stage: whether there has been a long read or a vacuum.
    pub have_queried: bool,
    /// Empty but while a stretch is being recorded.
    #[derive_where(skip)]
    pub workings: Workings,
}

impl Clients {
    pub fn find(&self, name: &str) -> Option<ClientId> {
        self.by_name.get(name.as_bytes()).map(|id| *id as ClientId)
    }

    pub fn add(&mut self, name: Rc<str>, node: NodeId) -> ClientId {
        let id = self.list.len();
        self.by_name.insert_mut(name.as_bytes().into(), id as u32);
        self.list.push(Client {
            name,
            node,
            on_leader: false,
            synchronous_commit: None,
            statement_timeout: None,
            hold: None,
            last: LastStatement::new("", 0),
            read: None,
            answered: None,
        });
        id
    }
}
