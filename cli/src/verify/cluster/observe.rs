//! A scenario's properties, read from real servers.

use std::fs;

use super::archive::unarchived;
use walscope_core::scenario::units::MB;
use walscope_core::scenario::{Query, Subject, Value};

use super::client::row_value;
use super::connection::text_literal;
use super::node::{REPLICATOR, State};
use super::trouble::{Context, Result, Trouble};
use super::{Cluster, ledger};

const SEGMENT: u64 = 16 * MB;

/// The node's own flush position. A standby's is as far as it would send.
const OWN_LSN: &str = "CASE WHEN pg_is_in_recovery()
    THEN greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn())
    ELSE pg_current_wal_flush_lsn() END";

const TIMELINE: &str = "SELECT CASE WHEN pg_is_in_recovery()
    THEN (SELECT received_tli FROM pg_stat_wal_receiver WHERE status = 'streaming')
    ELSE ('x' || left(pg_walfile_name(pg_current_wal_insert_lsn()), 8))::bit(32)::int END";

/// Why no real cluster can show `query`, if that is so.
pub fn unobservable(query: &Query) -> Option<&'static str> {
    Some(match query.property.name() {
        "queue" | "syncrep_state" | "wait_exit" | "released" | "sync_standbys_status" => {
            "no view shows the inside of synchronous replication"
        }
        "wait_lsn" | "lsn" | "lost_bytes" => "a real server's LSNs differ from run to run",
        "holds" if matches!(query.subject, Subject::Node(_)) => {
            "no view shows how far a node has got with one commit"
        }
        "latency" | "load_commits" | "load_latency" | "lost_load" | "lost_window" | "downtime" => {
            "it would measure this machine's speed"
        }
        _ => return None,
    })
}

impl Cluster<'_> {
    /// Any property but `cluster error`.
    pub fn observe(&mut self, query: &Query) -> Result<Value> {
        if let Some(reason) = unobservable(query) {
            return Err(Trouble::Unsupported(reason.into()));
        }
        match &query.subject {
            Subject::Client(name) => {
                let client = &self.clients[self.client_named(name)?];
                match query.property.name() {
                    "status" => Ok(client.status(&mut self.nodes[client.node])?.into()),
                    "message" => Ok(client.message()),
                    "result" => Ok(client.result()),
                    _ => Err(unknown(query)),
                }
            }
            Subject::Archive(_) => self.observe_archive(query),
            Subject::Node(name) => self.observe_node(self.node_named(name)?, query),
            Subject::Cluster => match query.property.name() {
                name @ ("leader" | "sync_standbys" | "quorum") => self.observe_store(name),
                _ => self.observe_cluster(query),
            },
        }
    }

    fn observe_node(&mut self, node: usize, query: &Query) -> Result<Value> {
        let property = query.property.name();
        match (property, self.nodes[node].state()) {
            ("role", State::Up | State::Stopping | State::Down) => {
                return Ok(self.role(node)?.into());
            }
            ("log", _) => return Ok(self.nodes[node].log()?.as_str().into()),
            ("agent" | "agent_log", _) => return self.observe_agent(node, property),
            ("unarchived", _) if self.nodes[node].is_server() => {
                return Ok(Value::count(unarchived(&self.nodes[node]).len()));
            }
            ("value" | "setting" | "streaming", _) if self.nodes[node].is_subscriber => {
                return self.observe_subscriber(node, query);
            }
            _ if !self.nodes[node].is_server() => {
                return Err(Trouble::Unsupported(
                    "no view of a receiver or a subscriber shows that".into(),
                ));
            }
            ("wal_size", _) => return self.wal_size(node),
            (_, State::Up) => {}
            ("streaming", State::Down) => return Ok(false.into()),
            ("waiters" | "senders", State::Down) => return Ok(0.into()),
            (_, State::Down) => return Ok(Value::None),
            _ => {
                let why = "a server that is starting or stopping takes no connection";
                return Err(Trouble::Unsupported(why.into()));
            }
        }
        if query.property.usage.ends_with("STANDBY") {
            let standby = self.node_named(query.text())?;
            let column = match property.strip_suffix("_gap") {
                Some(position) => format!("greatest(own_lsn, {position}_lsn) - {position}_lsn"),
                None => property.into(),
            };
            return Ok(typed(self.walsender(node, standby, &column)?));
        }
        let server = &mut self.nodes[node];
        Ok(typed(server.ask_one(&match property {
            "value" => return Ok(row_value(server.ask_one(&ledger::select(query.key()))?.as_deref())),
            "setting" => return Ok(server.show(query.text())?.as_deref().into()),
            "standby_names" => "SELECT nullif(current_setting('synchronous_standby_names'), '')".into(),
            "timeline" => TIMELINE.into(),
            "streaming" => {
                "SELECT (count(*) > 0)::text FROM pg_stat_wal_receiver WHERE status = 'streaming'".into()
            }
            "waiters" => "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'".into(),
            "senders" => "SELECT count(*) FROM pg_stat_replication".into(),
            "wal_status" => slot_column("wal_status", query)?,
"failover_ready" => slot_column("(synced AND NOT temporary AND invalidation_reason IS NULL)::text", query)?,
"invalidation_reason" => slot_column("invalidation_reason", query)?,
"dead_rows" => "SELECT dead_tuple_count FROM pgstattuple('scenario')".into(),
_ => return Err(unknown(query)),
        })?))
    }

    fn observe_subscriber(&mut self, node: usize, query: &Query) -> Result<Value> {
        let subscriber = &mut self.nodes[node];
        Ok(match (query.property.name(), subscriber.state()) {
            ("streaming", State::Down) => false.into(),
            (_, State::Down) => Value::None,
            ("value", _) => row_value(subscriber.ask_one(&ledger::select(query.key()))?.as_deref()),
            ("setting", _) => subscriber.show(query.text())?.as_deref().into(),
            _ => typed(
                subscriber
                    .ask_one("SELECT (count(received_lsn) > 0)::text FROM pg_stat_subscription")?,
            ),
        })
    }

    /// An expression over the newest row of `standby` in `node`'s `pg_stat_replication`.
    pub(super) fn walsender(
        &mut self,
        node: usize,
        standby: usize,
        column: &str,
    ) -> Result<Option<String>> {
        self.nodes[node].ask_one(&format!(
            "SELECT {column} FROM pg_stat_replication, (SELECT {OWN_LSN} AS own_lsn) own
              WHERE usename = '{REPLICATOR}{standby}' ORDER BY backend_start DESC"
        ))
    }

    pub(super) fn role(&mut self, node: usize) -> Result<&'static str> {
        let server = &mut self.nodes[node];
        Ok(match server.state() {
            State::Down => "down",
            State::Stopping => "stopping",
            State::Starting => "starting",
            State::Up if server.receiver.is_some() => "receiver",
            State::Up if server.is_subscriber => "subscriber",
            State::Up => match server.ask_one("SELECT pg_is_in_recovery()")?.as_deref() {
                Some("t") => "standby",
                _ => "primary",
            },
        })
    }

    fn wal_size(&self, node: usize) -> Result<Value> {
        let files = fs::read_dir(self.nodes[node].data().join("pg_wal")).context("list pg_wal")?;
        // History files and the like have a dot in their names.
        let segments = files.flatten().filter(|file| file.file_name().len() == 24);
        Ok((segments.count() as u64 * SEGMENT).into())
    }

    fn observe_cluster(&mut self, query: &Query) -> Result<Value> {
        let mut primaries = Vec::new();
        for node in 0..self.nodes.len() {
            if self.role(node)? == "primary" {
                primaries.push(node);
            }
        }
        if query.property.name() == "primaries" {
            return Ok(Value::count(primaries.len()));
        }
        let mut ranked = Vec::new();
        for node in primaries {
            let timeline = self.nodes[node].ask_one(TIMELINE)?.and_then(|t| t.parse::<u32>().ok());
            // Of rivals the later counts, and a promotion may end long after it was asked for.
            let history = format!("pg_wal/{:08X}.history", timeline.unwrap_or(1));
            let promoted = self.nodes[node].data().join(history).metadata();
            ranked.push((timeline, promoted.and_then(|file| file.modified()).ok(), node));
        }
        let Some((.., survivor)) = ranked.into_iter().max() else { return Ok(Value::None) };
        if let name @ ("phantoms" | "missed") = query.property.name() {
            return self.observe_feeds(survivor, name);
        }
        let server = &mut self.nodes[survivor];
        Ok(Value::count(match query.property.name() {
            "lost" => self.ledger.lost(survivor, server)?,
            "seen_then_lost" => self.ledger.seen_then_lost(survivor, server)?,
            _ => return Err(unknown(query)),
        }))
    }

    /// Every position and state that work under way would change.
    pub fn progress(&mut self) -> Result<String> {
        let query = format!(
            "SELECT {OWN_LSN}, pg_last_wal_replay_lsn(), array_agg((sent_lsn, flush_lsn, replay_lsn)
             ORDER BY pid) FROM pg_stat_replication WHERE state <> 'startup'"
        );
        let mut progress = String::new();
        for server in &mut self.nodes {
            let state = server.state();
            let rows = if state == State::Up && server.is_server() {
                server.ask(&query)?
            } else {
                Vec::new()
            };
            progress += &format!("{} {rows:?} {}", state as u8, unarchived(server).len());
        }
        progress.extend(self.clients.iter().map(|client| if client.is_busy() { '1' } else { '0' }));
        Ok(progress)
    }
}

fn slot_column(column: &str, query: &Query) -> Result<String> {
    Ok(format!(
        "SELECT {column} FROM pg_replication_slots WHERE slot_name::text = {}",
        text_literal(query.text())?
    ))
}

fn typed(field: Option<String>) -> Value {
    field.map_or(Value::None, |text| text.parse().map_or(text.as_str().into(), Value::Number))
}

fn unknown(query: &Query) -> Trouble {
    Trouble::Unsupported(format!("verify cannot read {}", query.property.name()))
}
