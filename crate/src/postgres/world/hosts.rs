//! Machines, and the links between them.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use crate::kernel::{MS, Time};
use crate::scenario::units::MB;

/// A host's place in the order of declaration.
pub type HostId = usize;

#[derive(Clone)]
pub struct Host {
    pub name: Rc<str>,
    pub disk: Disk,
    pub(super) powered: bool,
}

#[derive(Clone)]
pub struct Disk {
    pub fsync: Time,
    /// How many bytes of log a second it can apply.
    pub replay_rate: u64,
    pub capacity: Option<u64>,
    /// Whether every `fsync` hangs.
    pub stalled: bool,
}

#[derive(Clone)]
pub struct Link {
    pub latency: Time,
    pub jitter: Time,
    pub bandwidth: u64,
    pub(super) cut_since: Option<Time>,
}

impl Link {
    pub fn cut_since(&self) -> Option<Time> {
        self.cut_since
    }
}

#[derive(Clone, Default)]
pub struct Hosts {
    list: Vec<Host>,
    /// One for each pair of hosts.
    links: Vec<Link>,
}

impl Hosts {
    pub fn add(&mut self, name: Rc<str>) -> HostId {
        let link = Link { latency: MS, jitter: 0, bandwidth: 100 * MB, cut_since: None };
        let disk = Disk { fsync: MS, replay_rate: 100 * MB, capacity: None, stalled: false };
        self.links.resize(self.links.len() + self.list.len(), link);
        self.list.push(Host { name, disk, powered: true });
        self.list.len() - 1
    }

    pub fn find(&self, name: &str) -> Option<HostId> {
        self.list.iter().position(|host| &*host.name == name)
    }

    /// Every host but `host`.
    pub fn others(&self, host: HostId) -> impl Iterator<Item = HostId> + use<> {
        (0..self.list.len()).filter(move |other| *other != host)
    }

    pub fn link(&self, a: HostId, b: HostId) -> &Link {
        &self.links[pair(a, b)]
    }

    pub fn link_mut(&mut self, a: HostId, b: HostId) -> &mut Link {
        &mut self.links[pair(a, b)]
    }

    pub fn is_cut(&self, a: HostId, b: HostId) -> bool {
        self.link(a, b).cut_since.is_some()
    }
}

fn pair(a: HostId, b: HostId) -> usize {
    a.max(b) * (a.max(b) - 1) / 2 + a.min(b)
}

impl Index<HostId> for Hosts {
    type Output = Host;

    fn index(&self, id: HostId) -> &Host {
        &self.list[id]
    }
}

impl IndexMut<HostId> for Hosts {
    fn index_mut(&mut self, id: HostId) -> &mut Host {
        &mut self.list[id]
    }
}
