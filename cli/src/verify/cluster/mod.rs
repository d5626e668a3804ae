//! A throw-away cluster of real servers that performs a scenario's statements. It knows nothing of
//! the model.
//!
//! Servers listen only on Unix sockets inside a private [`Sandbox`]. Standbys reach their upstream
//! through the proxy; clients and the harness connect directly. Dropping a [`Cluster`] ends its
//! processes and removes its files.

mod account;
mod archive;
mod client;
pub mod clock;
mod connection;
mod consumers;
mod disk;
mod installation;
mod ledger;
mod managed;
mod mirror;
mod network;
mod node;
mod observe;
mod places;
mod postmaster;
mod proxy;
mod receiver;
mod restores;
mod sandbox;
mod sessions;
mod settings;
mod setup;
mod standbys;
mod template;
mod trouble;
mod verbs;
mod workload;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use walscope_core::kernel::Time;

use client::Client;
pub use installation::{Installation, MODELLED_VERSION};
use ledger::Ledger;
use managed::Manager;
use network::Network;
use node::Node;
pub use observe::unobservable;
use places::Places;
use sandbox::Program;
pub use sandbox::Sandbox;
pub use setup::Needs;
pub use trouble::{Result, Trouble};
pub use verbs::unperformable;

pub struct Cluster<'a> {
    sandbox: &'a Sandbox,
    /// `None` once it has been left running.
    directory: Option<PathBuf>,
    nodes: Vec<Node<'a>>,
    /// Whom each node follows when it is a standby.
    upstreams: BTreeMap<usize, usize>,
    /// What `set all` has set, for nodes declared later.
    common_settings: BTreeMap<&'static str, String>,
    clients: Vec<Client>,
    loads: BTreeMap<usize, Program>,
    places: Places,
    manager: Option<Manager<'a>>,
    network: Network,
    ledger: Ledger,
    needs: Needs,
    archive: Option<archive::Archive>,
    backups: Vec<restores::Backup>,
    /// When each wait began, in the scenario and really.
    times: Vec<(Time, SystemTime)>,
    /// When the primary started, and with it the timers of its background processes.
    born: Instant,
}

impl Cluster<'_> {
    pub fn age(&self) -> Duration {
        self.born.elapsed()
    }

    /// Lets time pass.
    pub fn wait(&mut self, duration: Duration) -> Result<()> {
        let end = Instant::now() + duration;
        while let Some(rest) = end.checked_duration_since(Instant::now()) {
            clock::sleep(rest.min(Duration::from_millis(100)))?;
            self.tend()?;
        }
        Ok(())
    }

    /// A name in the cluster's own directory.
    fn path(&self, name: &str) -> PathBuf {
        self.directory.clone().unwrap_or_default().join(name)
    }

    /// A primary or a standby.
    fn server_named(&self, name: &str) -> Result<usize> {
        let node = self.node_named(name)?;
        self.nodes[node].require_server().and(Ok(node))
    }

    fn node_named(&self, name: &str) -> Result<usize> {
        let found = self.nodes.iter().position(|node| node.name == name);
        found.ok_or_else(|| Trouble::Declined(format!("no node is named {name}")))
    }

    fn client_named(&self, name: &str) -> Result<usize> {
        let found = self.clients.iter().position(|client| client.name == name);
        found.ok_or_else(|| Trouble::Declined(format!("no client is named {name}")))
    }

    /// Leaves the servers running and their files in place, and says how to reach each. The proxy
    /// ends with us, so standbys whose link is whole are connected directly.
    pub fn keep(mut self) -> Result<Vec<String>> {
        if self.manager.is_some() {
            return Ok(vec![
                "a managed cluster is not kept, since its agents need the proxy".into(),
            ]);
        }
        for (node, upstream) in self.upstreams.clone() {
            if self.nodes[node].is_server() && !self.network.is_cut(node, upstream) {
                self.connect_directly(node, upstream)?;
            }
        }
        self.sandbox.keep();
        self.directory = None;
        self.nodes.iter_mut().map(Node::abandon).collect()
    }
}

impl Drop for Cluster<'_> {
    fn drop(&mut self) {
        self.loads.clear();
        self.nodes.clear();
        self.manager = None;
        if let Some(directory) = &self.directory {
            let _ = fs::remove_dir_all(directory);
        }
    }
}
