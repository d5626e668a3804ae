//! The links of one cluster, each made when it is first needed.

use std::collections::BTreeMap;
use std::path::Path;

use super::proxy::{Link, Shape};
use super::trouble::{Context, Result};

pub struct Network {
    seed: u64,
    /// Before time zero, links have no delay.
    shaped: bool,
    links: BTreeMap<(usize, usize), (Link, Shape)>,
    /// By the node that connects and the node that it reaches.
    ports: BTreeMap<(usize, usize), u16>,
}

impl Network {
    pub fn new(seed: u64) -> Self {
        Self { seed, shaped: false, links: BTreeMap::new(), ports: BTreeMap::new() }
    }

    fn entry(&mut self, a: usize, b: usize) -> &mut (Link, Shape) {
        let shape = if self.shaped { Shape::DEFAULT } else { Shape::INSTANT };
        let new = || (Link::new(shape, self.seed), Shape::DEFAULT);
        self.links.entry((a.min(b), a.max(b))).or_insert_with(new)
    }

    pub fn link(&mut self, a: usize, b: usize) -> &Link {
        &self.entry(a, b).0
    }

    pub fn is_cut(&self, a: usize, b: usize) -> bool {
        self.links.get(&(a.min(b), a.max(b))).is_some_and(|(link, _)| link.is_cut())
    }

    pub fn reshape(&mut self, a: usize, b: usize, change: impl FnOnce(&mut Shape)) {
        let shaped = self.shaped;
        let (link, shape) = self.entry(a, b);
        change(shape);
        if shaped {
            link.reshape(*shape);
        }
    }

    pub fn begin_delays(&mut self) {
        self.shaped = true;
        self.links.values().for_each(|(link, shape)| link.reshape(*shape));
    }

    /// The port on loopback at which `from` reaches the server in `directory`, which is `to`.
    pub fn port(&mut self, from: usize, to: usize, directory: &Path) -> Result<u16> {
        if let Some(port) = self.ports.get(&(from, to)) {
            return Ok(*port);
        }
        let socket = directory.join(".s.PGSQL.5432");
        let port = self.link(from, to).listen(socket).context("listen on loopback")?;
        self.ports.insert((from, to), port);
        Ok(port)
    }
}
