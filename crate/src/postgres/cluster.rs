//! The whole state of a run, and the way from an event to the actor that it is for.

use std::rc::Rc;

use derive_where::derive_where;

use super::event::{Actor, Event, World};
use super::patroni::Manager;
use super::server::{Backend, Clients, Context, Control, Node, Postmaster, Server, Stage};
use super::settings::Settings;
use super::wal::{Lsn, Shelf, Wal, WalFiles};
use super::world::{Address, Disk, Side, Traffic};
use crate::kernel::{ClientId, CommitNumber, NodeId, Sim, Time};

#[derive(Clone)]
#[derive_where(Hash)]
pub struct Cluster {
    #[derive_where(skip)]
    pub(super) sim: Sim<Event>,
    pub(super) wal: Wal,
    pub(super) world: World,
    /// One for each host.
    pub(super) servers: Vec<Server>,
    pub(super) clients: Clients,
    /// What `set all` has said, for nodes declared later.
    pub(super) common_settings: Settings,
    /// How much `fill` has written in all.
    pub(super) filled: u64,
    /// The nodes whose `load` has not been turned off. It may have died with its server.
    pub(super) loaded: Vec<NodeId>,
    pub(super) manager: Option<Box<Manager>>,
    pub(super) leader_load: Option<LeaderLoad>,
    /// What the archive holds. Its host is the world's.
    pub(super) archive: Shelf,
    /// The base backups that are kept, oldest first.
    pub(super) backups: Vec<Rc<Backup>>,
    /// How large the data is, and the copies of it that are under way.
    pub(super) data_size: u64,
    pub(super) copies: Vec<Copying>,
}

#[derive(Hash)]
pub struct Backup {
    pub label: Rc<str>,
    pub source: NodeId,
    /// When it ended.
    pub time: Time,
    pub files: WalFiles,
    pub control: Control,
    pub settings: Settings,
}

#[derive(Clone, Hash)]
pub struct Copying {
    pub purpose: Purpose,
    /// The server that it reads, in that life of the server's. A restore reads none.
    pub source: Option<(NodeId, u32)>,
    pub began: Time,
    pub due: Time,
}

#[derive(Clone, Hash)]
pub enum Purpose {
    Backup(Rc<str>),
    /// The data of this node.
    Node(NodeId),
}

/// `load leader`.
#[derive(Clone, Copy, Hash)]
pub struct LeaderLoad {
    pub sessions: usize,
    pub rate: Option<u64>,
    /// The server that it was last put on, in that life of the server's.
    pub node: Option<NodeId>,
    pub life: u32,
}

impl Cluster {
    /// One with no node yet, in its set-up.
    pub fn new(seed: u64) -> Self {
        Self {
            sim: Sim::new(seed),
            wal: Wal::new(),
            world: World::new(),
            servers: Vec::new(),
            clients: Clients::default(),
            common_settings: Settings::default(),
            filled: 0,
            loaded: Vec::new(),
            manager: None,
            leader_load: None,
            archive: Shelf::default(),
            backups: Vec::new(),
            data_size: 0,
            copies: Vec::new(),
        }
    }

    pub(super) fn in_setup(&self) -> bool {
        self.world.instant
    }

    pub(super) fn postmaster(&mut self, id: NodeId) -> Postmaster<'_> {
        let Self { sim, wal, world, servers, clients, archive, .. } = self;
        let Server { node, processes } = &mut servers[id];
        Postmaster::new(Context::new(id, node, sim, wal, clients, world, archive), processes)
    }

    /// Runs the earliest event.
    pub(super) fn run_event(&mut self) {
        match self.sim.pop() {
            Some(Event::Server { node, life, wakeup }) if life == self.node(node).life => {
                self.postmaster(node).on_wakeup(wakeup);
            }
            Some(Event::World(Traffic::Arrival(connection, side))) => {
                match (self.world.arrive(&mut self.sim, connection, side), side) {
                    (Some((Actor::Server(node), peer)), Side::Listener) => {
                        self.postmaster(node).on_call(connection, peer.host());
                    }
                    (Some((Actor::Server(node), _)), Side::Caller) => {
                        self.postmaster(node).on_stream(connection)
                    }
                    (None, _) => {}
                }
            }
            Some(Event::World(Traffic::Room(Actor::Server(node)))) => {
                self.postmaster(node).on_room()
            }
            Some(Event::Manager(duty)) => self.attend(duty),
            Some(Event::Copied) => self.tend_copies(),
            Some(Event::Server { .. }) | None => {}
        }
        if self.leader_load.is_some() {
            self.move_load();
        }
    }

    pub(super) fn node_ids(&self) -> std::ops::Range<NodeId> {
        0..self.servers.len()
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.servers.iter().map(|server| &server.node)
    }

    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.servers[id].node
    }

    pub(super) fn name(&self, id: NodeId) -> &Rc<str> {
        &self.world.hosts[id].name
    }

    pub(super) fn disk(&self, id: NodeId) -> &Disk {
        &self.world.hosts[id].disk
    }

    pub(super) fn node_id(&self, name: &str) -> Result<NodeId, String> {
        self.world.hosts.find(name).ok_or_else(|| undeclared(name))
    }

    /// The same for a statement that a receiver or a subscriber cannot take.
    pub(super) fn server_id(&self, name: &str) -> Result<NodeId, String> {
        let id = self.node_id(name)?;
        match self.node(id) {
            node if node.is_server() => Ok(id),
            node if node.feed().is_some() => {
                Err(format!("{name} is a subscriber, and this is for a primary or a standby"))
            }
            _ => Err(format!("{name} is a receiver, and this is for a server")),
        }
    }

    pub(super) fn client_id(&self, name: &str) -> Result<ClientId, String> {
        self.clients.find(name).ok_or_else(|| undeclared(name))
    }

    /// A client's last answered commit, and its token.
    pub(super) fn last_answered(&self, name: &str) -> Result<(CommitNumber, Lsn), String> {
        self.clients.list[self.client_id(name)?]
            .answered
            .ok_or_else(|| format!("{name} has no answered commit"))
    }

    pub(super) fn backend_of(&self, client: ClientId) -> Option<&Backend> {
        let client = &self.clients.list[client];
        self.servers[client.node].processes.backends.procs.get(client.last.backend?)
    }

    pub(super) fn status(&self, client: ClientId) -> &'static str {
        match self.backend_of(client).map(|backend| backend.stage) {
            Some(Stage::Blocked) => "blocked",
            Some(Stage::Flushing | Stage::Parked(_)) => "running",
            Some(Stage::Waiting(_) | Stage::WaitComplete(_)) => "waiting",
            None => self.clients.list[client].last.status,
        }
    }

    pub(super) fn check_takes_connections(&self, id: NodeId) -> Result<(), String> {
        match self.node(id) {
            node if node.takes_connections() => Ok(()),
            node => Err(format!("{} is {}", self.name(id), node.role_word())),
        }
    }

    pub(super) fn check_disk(&self, id: NodeId) -> Result<(), String> {
        match self.disk(id).stalled {
            true => Err(format!("this would hang: {}'s disk is stalled", self.name(id))),
            false => Ok(()),
        }
    }
}

/// The parser knows every name, so only a `try` can have left one without its node or client.
fn undeclared(name: &str) -> String {
    format!("{name} does not exist: the statement that declared it was refused")
}
