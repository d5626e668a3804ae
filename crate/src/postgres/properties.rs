//! What `expect` and `wait until` can read.

use super::Cluster;
use super::backend::{Backend, Stage};
use super::node::Node;
use super::syncrep::policy::sync_state;
use super::syncrep::queue::Mode;
use super::walsender::WalSender;
use crate::kernel::{ClientId, NodeId};
use crate::model::Witness;
use crate::scenario::{ArgValue, Query, Subject, Value};
use crate::view::{Holding, Role};

impl Node {
    /// The standby's row in `pg_stat_replication`; of two, the one that is not a dead peer's.
    pub fn sender_for(&self, standby: NodeId) -> Option<&WalSender> {
        self.memory.senders.iter().filter(|s| s.standby == standby).max_by_key(|s| s.connection)
    }

    pub fn sync_state(&self, sender: &WalSender) -> &'static str {
        sync_state(self.settings.standby_names.as_deref(), &self.memory.senders, sender)
    }
}

fn valid(lsn: u64) -> Value {
    if lsn == 0 { Value::None } else { Value::Lsn(lsn) }
}

impl Cluster {
    pub(super) fn read_property(&self, query: &Query) -> Result<Value, String> {
        match &query.subject {
            Subject::Client(name) => Ok(self.client_property(self.client_id(name)?, query)),
            Subject::Node(name) => self.node_property(self.node_id(name)?, query),
            Subject::Cluster => Ok(Value::count(
                self.nodes.iter().filter(|node| node.role == Role::Primary).count(),
            )),
        }
    }

    pub(super) fn backend_of(&self, client: ClientId) -> Option<&Backend> {
        let client = &self.clients.list[client];
        self.nodes[client.node].memory.backends.get(client.last.backend?)
    }

    pub(super) fn status(&self, client: ClientId) -> &'static str {
        match self.backend_of(client).map(|backend| backend.stage) {
            Some(Stage::Blocked) => "blocked",
            Some(Stage::Flushing | Stage::Parked(_)) => "running",
            Some(Stage::Waiting(_) | Stage::WaitComplete(_)) => "waiting",
            None => self.clients.list[client].last.status,
        }
    }

    fn client_property(&self, id: ClientId, query: &Query) -> Value {
        let (client, backend) = (&self.clients.list[id], self.backend_of(id));
        match (query.property.name(), backend.map(|backend| (backend.stage, backend.lsn))) {
            ("status", _) => self.status(id).into(),
            ("message", _) => client.last.message.as_deref().into(),
            ("result", _) => client.read.as_ref().and_then(|(_, value)| value.clone()).into(),
            ("queue", Some((Stage::Waiting(mode), _))) => mode.word().into(),
            ("wait_lsn", Some((Stage::Waiting(_) | Stage::WaitComplete(_), lsn))) => {
                Value::Lsn(lsn)
            }
            ("syncrep_state", Some((Stage::Waiting(_), _))) => "waiting".into(),
            ("syncrep_state", Some((Stage::WaitComplete(_), _))) => "wait_complete".into(),
            ("syncrep_state", _) => "not_waiting".into(),
            ("wait_exit", _) => client.last.exit.map(|exit| exit.word()).into(),
            ("latency", _) => client
                .last
                .ended
                .map_or(Value::None, |end| Value::Duration(end - client.last.began)),
            _ => Value::None,
        }
    }

    fn node_property(&self, id: NodeId, query: &Query) -> Result<Value, String> {
        let (node, word) = (&self.nodes[id], query.text());
        let (data, syncrep) = (&node.data, &node.memory.syncrep);
        let stream = (node.memory.receiver.as_ref())
            .filter(|receiver| receiver.status(&self.network) == "streaming");
        Ok(match query.property.name() {
            "role" => node.role.word().into(),
            "value" if !node.takes_connections() => Value::None,
            "value" => node.visible(&self.wal, query.key()).map(|row| row.value.clone()).into(),
            "timeline" if node.role == Role::Primary => {
                u64::from(self.wal.branches[data.branch].history.timeline).into()
            }
            "timeline" => stream.map(|receiver| u64::from(receiver.timeline)).into(),
            "streaming" => stream.is_some().into(),
            "waiters" => Value::count(syncrep.waiters()),
            "senders" => Value::count(node.memory.senders.len()),
            "wal_status" if !node.takes_connections() => Value::None,
            "wal_status" => data.slot(word).map(|slot| node.wal_status(slot)).into(),
            "wal_size" => node.wal_size(data.inserted).into(),
            "log" => node.log.text().as_str().into(),
            "released" => {
                let mode = Mode::ALL.into_iter().find(|mode| mode.word() == word);
                let mode = mode.ok_or("the modes are write, flush and apply")?;
                valid(syncrep.queues[mode as usize].released())
            }
            "sync_standbys_status" => {
                let bits = [(syncrep.init, "init"), (syncrep.defined, "defined")];
                Value::list(bits.into_iter().filter(|bit| bit.0).map(|bit| bit.1))
            }
            "lsn" => valid(match word {
                "insert" => data.inserted,
                "write" => data.written,
                "flush" => data.flushed,
                "apply" => node.applied(),
                _ => return Err("the positions are insert, write, flush and apply".into()),
            }),
            "holds" => match self.clients.list[self.client_id(word)?].last.commit {
                Some(commit) => holding_word(self.holding(id, commit)).into(),
                None => Value::None,
            },
            "load_commits" => node.load_stats.commits.into(),
            "load_latency" => match query.arg.as_ref().map(|arg| &arg.value) {
                Some(ArgValue::Number(percent @ ..=100)) => {
                    node.load_stats.percentile(*percent).map_or(Value::None, Value::Duration)
                }
                _ => return Err("a percentile is from 0 to 100".into()),
            },
            column => match node.sender_for(self.node_id(word)?) {
                Some(sender) => sender_property(node, sender, column),
                None => Value::None,
            },
        })
    }
}

fn holding_word(holding: Holding) -> Option<&'static str> {
    [None, Some("inserted"), Some("written"), Some("flushed"), Some("applied")][holding as usize]
}

fn sender_property(node: &Node, sender: &WalSender, column: &str) -> Value {
    let gap = |mode: Mode| {
        let reported = sender.reported[mode as usize];
        (reported != 0).then(|| node.data.flushed.saturating_sub(reported)).into()
    };
    match column {
        "state" => sender.state.word().into(),
        "sync_state" => node.sync_state(sender).into(),
        "sync_priority" => u64::from(sender.shown_priority()).into(),
        "write_gap" => gap(Mode::Write),
        "flush_gap" => gap(Mode::Flush),
        _ => gap(Mode::Apply),
    }
}
