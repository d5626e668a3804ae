//! The links of one cluster, each made when it is first needed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::proxy::{Link, Shape, Target};
use super::trouble::{Context, Result};

pub struct Network {
    seed: u64,
    /// Before time zero, links have no delay.
    shaped: bool,
    links: BTreeMap<(usize, usize), (Link, Shape)>,
    /// By the node that connects and the node that it reaches.
    ports: BTreeMap<(usize, usize), u16>,
    cuts: BTreeSet<(usize, usize)>,
    /// Halted hosts of a managed cluster. Their links carry nothing, as if cut.
    dark: BTreeSet<usize>,
}

impl Network {
    pub fn new(seed: u64) -> Self {
        let (cuts, dark) = Default::default();
        Self { seed, shaped: false, links: BTreeMap::new(), ports: BTreeMap::new(), cuts, dark }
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
        self.cuts.contains(&(a.min(b), a.max(b))) || self.is_dark(a) || self.is_dark(b)
    }

    /// Whether the link has at least the usual bandwidth.
    pub fn is_fast(&self, a: usize, b: usize) -> bool {
        let link = self.links.get(&(a.min(b), a.max(b)));
        link.is_none_or(|(_, shape)| shape.bytes_per_second >= Shape::DEFAULT.bytes_per_second)
    }

    pub fn is_dark(&self, host: usize) -> bool {
        self.dark.contains(&host)
    }

    pub fn reaches_most(&self, from: usize, hosts: &[usize]) -> bool {
        2 * hosts.iter().filter(|host| !self.is_cut(from, **host)).count() > hosts.len()
    }

    pub fn set_cut(&mut self, a: usize, b: usize, cut: bool) {
        include(&mut self.cuts, (a.min(b), a.max(b)), cut);
        self.apply_cuts();
    }

    pub fn set_dark(&mut self, host: usize, dark: bool) {
        include(&mut self.dark, host, dark);
        self.apply_cuts();
    }

    fn apply_cuts(&self) {
        self.links.iter().for_each(|((a, b), (link, _))| link.set_cut(self.is_cut(*a, *b)));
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
        let port = self.listen(from, to, Target::Socket(directory.join(".s.PGSQL.5432")))?;
        self.ports.insert((from, to), port);
        Ok(port)
    }

    /// Opens a port on loopback whose connections cross the link between two hosts.
    pub fn listen(&mut self, a: usize, b: usize, target: Target) -> Result<u16> {
        let port = self.link(a, b).listen(target).context("listen on loopback");
        self.apply_cuts();
        port
    }
}

fn include<T: Ord>(set: &mut BTreeSet<T>, member: T, is_in: bool) {
    if is_in {
        set.insert(member);
    } else {
        set.remove(&member);
    }
}
