//! A scenario's named session.

use std::collections::BTreeMap;

use walscope_core::scenario::Value;

use super::clock;
use super::connection::{Answer, Connection, Ending, Reply, from_hex};
use super::node::{Node, State};
use super::trouble::{Result, Trouble};

pub struct Client {
    pub name: String,
    pub node: usize,
    /// Whether each statement goes to the holder of the leader key.
    pub on_leader: bool,
    connection: Connection,
    /// A `SET` for each setting. They go ahead of every statement.
    pub settings: BTreeMap<&'static str, String>,
    last: Option<Reply>,
    last_read: Option<Reply>,
    /// Each statement that may have committed, with the position that was asked for right after it.
    commits: Vec<(Reply, Option<Reply>)>,
}

impl Client {
    pub fn new(name: &str, node: usize, server: &Node) -> Self {
        Self {
            name: name.into(),
            node,
            on_leader: false,
            connection: server.connect(""),
            settings: BTreeMap::new(),
            last: None,
            last_read: None,
            commits: Vec::new(),
        }
    }

    /// Returns the statement that it leaves running, whose answer nobody will hear.
    pub fn move_to(&mut self, node: usize, server: &Node) -> Option<Reply> {
        if node == self.node {
            return None;
        }
        self.node = node;
        self.connection = server.connect("");
        if !self.is_busy() {
            return None;
        }
        self.commits.retain(|(reply, _)| reply.get().is_some());
        self.last.replace(Reply::new(Answer::cut_off(None).into()))
    }

    /// Ends a statement that has no server to go to.
    pub fn find_no_server(&mut self, is_read: bool) {
        self.last = Some(Reply::new(Answer::cut_off(None).into()));
        self.last_read.take_if(|_| is_read);
    }

    pub fn is_busy(&self) -> bool {
        self.last.as_ref().is_some_and(|reply| reply.get().is_none())
    }

    fn require_free(&self) -> Result<()> {
        if self.is_busy() {
            Err(Trouble::Declined(format!("{} is busy", self.name)))
        } else {
            Ok(())
        }
    }

    /// Returns once the statement has its place in the WAL or in a queue, so that statements
    /// happen in the order written.
    pub fn begin(&mut self, server: &mut Node, queries: Vec<String>) -> Result<Reply> {
        self.require_free()?;
        let reply = self.connection.send(self.settings.values().cloned().chain(queries).collect());
        self.last = Some(reply.clone());
        clock::poll(server.patience(), || {
            Ok(!self.is_busy() || self.wait_event(server)?.is_some())
        })?;
        Ok(reply)
    }

    pub fn note_commit(&mut self, reply: &Reply, takes_token: bool) {
        let token = takes_token
            .then(|| self.connection.send(vec!["SELECT pg_current_wal_insert_lsn()".into()]));
        self.commits.push((reply.clone(), token));
    }

    /// What its last answered commit returned, and its token.
    pub fn last_answered(&self) -> Result<(&Answer, Option<&Reply>)> {
        let answered = self.commits.iter().rev().find_map(|(reply, token)| {
            Some((
                reply.get().filter(|answer| answer.is_success() && !answer.rows.is_empty())?,
                token.as_ref(),
            ))
        });
        answered.ok_or_else(|| Trouble::Declined(format!("{} has no answered commit", self.name)))
    }

    pub fn begin_read(&mut self, server: &mut Node, queries: Vec<String>) -> Result<Reply> {
        let reply = self.begin(server, queries)?;
        Ok(self.last_read.insert(reply).clone())
    }

    /// Calls `pg_cancel_backend` or `pg_terminate_backend`, if it is connected.
    pub fn signal(&self, server: &mut Node, function: &str) -> Result<()> {
        if server.state() == State::Up {
            let pid = self.connection.backend();
            server
                .ask(&format!("SELECT {function}(pid) FROM pg_stat_activity WHERE pid = {pid}"))?;
        }
        Ok(())
    }

    pub fn status(&self, server: &mut Node) -> Result<&'static str> {
        let Some(reply) = &self.last else { return Ok("idle") };
        if server.state() == State::Down {
            // The news is on its way, unless the backend hangs on the disk.
            clock::poll(server.patience(), || Ok(!self.is_busy()))?;
        }
        let waiting = if self.is_busy() { self.wait_event(server)? } else { None };
        Ok(match reply.get().map(|answer| answer.ending) {
            None => waiting.unwrap_or("running"),
            Some(Ending::Ok) => "ok",
            Some(Ending::Warned) => "warned",
            Some(Ending::Failed) => "failed",
            Some(Ending::Disconnected) => "disconnected",
        })
    }

    /// `waiting` or `blocked`, or `running` for a query that sleeps, where `pg_stat_activity` says so.
    fn wait_event(&self, server: &mut Node) -> Result<Option<&'static str>> {
        if server.state() != State::Up {
            return Ok(None);
        }
        let query = format!(
            "SELECT wait_event FROM pg_stat_activity
             WHERE pid = {} AND (wait_event IN ('SyncRep', 'PgSleep') OR wait_event_type = 'Lock')",
            self.connection.backend()
        );
        Ok(server.ask_one(&query)?.map(|event| match &*event {
            "SyncRep" => "waiting",
            "PgSleep" => "running",
            _ => "blocked",
        }))
    }

    /// Its statement, if that is waiting for a row lock.
    pub fn blocked_statement(&self, server: &mut Node) -> Result<Option<&Reply>> {
        let is_blocked = self.is_busy() && self.wait_event(server)? == Some("blocked");
        Ok(self.last.as_ref().filter(|_| is_blocked))
    }

    pub fn message(&self) -> Value {
        answer(&self.last).and_then(|answer| answer.message.as_deref()).into()
    }

    pub fn result(&self) -> Value {
        row_value(answer(&self.last_read).and_then(|answer| answer.field(0)))
    }
}

fn answer(reply: &Option<Reply>) -> Option<&Answer> {
    reply.as_ref()?.get()
}

/// A row's value, from the hex in which it is selected.
pub fn row_value(hex: Option<&str>) -> Value {
    hex.map_or(Value::None, |hex| Value::Bytes(from_hex(hex).into()))
}
