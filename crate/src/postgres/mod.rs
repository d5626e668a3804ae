//! PostgreSQL 18's physical replication, with a file for each process or concept.
//!
//! A `Cluster` is the nodes and what lies between them. Each event runs on one node's `Server`.

mod backend;
mod backup;
mod checkpointer;
mod clients;
mod conf;
mod dialect;
mod event;
mod facts;
mod flush;
mod import;
mod invariants;
mod lag;
mod load;
mod lsn;
mod message;
mod network;
mod node;
mod op;
mod postmaster;
mod probe;
mod properties;
mod quantity;
mod recovery;
mod rows;
mod server;
mod server_log;
mod settings;
mod setup;
mod slots;
mod statements;
mod syncrep;
mod timeline;
mod view;
mod wal;
mod walreceiver;
mod walsender;
mod witness;

pub use dialect::DIALECT;
pub use import::import;
pub use op::{HoldPoint, Name, Op, Scope};
#[cfg(test)]
pub(crate) use syncrep::WAKES_WHOLE_QUEUE;
pub use syncrep::names::{Method, StandbyNames};

use clients::Clients;
use event::{Alarm, Event};
use network::{Network, Side};
use node::Node;
use server::Server;
use settings::Settings;
use wal::Wal;

use crate::kernel::{ClientId, Kernel, NodeId, Sim, Time};
use crate::model::{Model, ModelEntry};
use crate::scenario::{Command, Query, Refusal, Value, format_lsn};
use crate::view::Workings;

pub const MODEL: ModelEntry =
    ModelEntry { dialect: &DIALECT, create: |seed| Box::new(Cluster::new(seed)) };

#[derive(Clone)]
pub struct Cluster {
    sim: Sim<Event>,
    wal: Wal,
    network: Network,
    nodes: Vec<Node>,
    clients: Clients,
    /// What `set all` has said, for nodes declared later.
    common_settings: Settings,
    /// How much `fill` has written in all.
    filled: u64,
}

impl Cluster {
    fn new(seed: u64) -> Self {
        let mut network = Network::default();
        network.instant = true;
        Self {
            sim: Sim::new(seed),
            wal: Wal::new(),
            network,
            nodes: Vec::new(),
            clients: Clients::default(),
            common_settings: Settings::default(),
            filled: 0,
        }
    }

    pub fn apply(&mut self, op: &Op) -> Result<(), Refusal> {
        self.perform(&op.encode())
    }

    fn server(&mut self, id: NodeId) -> Server<'_> {
        let Self { sim, wal, network, nodes, clients, .. } = self;
        Server { id, node: &mut nodes[id], sim, wal, network, clients }
    }

    fn node_id(&self, name: &str) -> Result<NodeId, String> {
        self.nodes.iter().position(|node| &*node.name == name).ok_or_else(|| undeclared(name))
    }

    fn client_id(&self, name: &str) -> Result<ClientId, String> {
        self.clients.find(name).ok_or_else(|| undeclared(name))
    }
}

/// The parser knows every name, so only a `try` can have left one without its node or client.
fn undeclared(name: &str) -> String {
    format!("{name} does not exist: the statement that declared it was refused")
}

impl Model for Cluster {
    fn duplicate(&self) -> Box<dyn Model> {
        Box::new(self.clone())
    }

    fn kernel(&self) -> &Kernel {
        &self.sim
    }

    fn kernel_mut(&mut self) -> &mut Kernel {
        &mut self.sim
    }

    fn perform(&mut self, command: &Command) -> Result<(), Refusal> {
        let facts = self.sim.trace.count();
        self.carry_out(command)?;
        if self.sim.trace.count() > facts {
            // Whatever kept failing may work now, so the next try counts again.
            for node in &mut self.nodes {
                node.memory.recovery.failures = node.memory.recovery.failures.min(1);
            }
            self.network.connections.iter_mut().for_each(|connection| connection.futile = false);
        }
        Ok(())
    }

    fn close_setup(&mut self) -> Result<(), Refusal> {
        Ok(self.begin_time()?)
    }

    fn next_due(&self) -> Option<Time> {
        self.sim.next_due()
    }

    fn step(&mut self) {
        match self.sim.pop() {
            Some(Event::Process { node, life, wakeup }) if life == self.nodes[node].life => {
                self.server(node).run(wakeup);
            }
            Some(Event::Arrival(connection, side)) => {
                match (self.network.arrive(&mut self.sim, connection, side), side) {
                    (Some([node, peer]), Side::Upstream) => {
                        self.server(node).serve(connection, peer)
                    }
                    (Some([node, _]), Side::Standby) => self.server(node).receive(),
                    (None, _) => {}
                }
            }
            Some(Event::Room(node)) => self.server(node).wake_senders(),
            _ => {}
        }
    }

    fn take_workings(&mut self) -> Workings {
        let mut workings = std::mem::take(&mut self.clients.workings);
        // No primary could know this, so it is added from outside.
        for sender in workings.releases.iter_mut().flat_map(|release| &mut release.senders) {
            let node = &self.nodes[sender.node];
            sender.actual =
                [node.data.written, node.data.flushed, node.applied()].map(format_lsn).into();
        }
        workings
    }

    fn is_settled(&self) -> Result<bool, Refusal> {
        if let Some(node) = self.nodes.iter().find(|node| node.memory.load.sessions > 0) {
            let name = &node.name;
            return Err(
                format!("nothing settles under load: first write \"load {name} off\"").into()
            );
        }
        let is_busy = |node: &Node| {
            let armed = |alarm: Alarm| node.memory.timers[alarm as usize].due().is_some();
            (armed(Alarm::Synced) && !node.disk.stalled)
                || armed(Alarm::Replayed)
                || armed(Alarm::Removal)
        };
        // What is due at this very instant, such as a woken backend, has yet to run.
        let instant_over = self.next_due().is_none_or(|due| due > self.sim.now());
        Ok(instant_over && !self.network.is_busy() && !self.nodes.iter().any(is_busy))
    }

    fn property(&self, query: &Query) -> Result<Value, Refusal> {
        Ok(self.read_property(query)?)
    }

    fn check_invariants(&self) {
        self.nodes.iter().for_each(|node| invariants::check(node, &self.wal));
    }
}
