//! Named clients' statements: row locks, visibility and two-phase commit.
//!
//! There is no table. A node's rows are read off its path through the WAL, so a restart, a rewind
//! or a promotion needs no code to get them right.

use std::collections::VecDeque;

use rpds::RedBlackTreeMap;

use super::backend::{Backend, BackendId, Stage};
use super::clients::LastStatement;
use super::event::Wakeup;
use super::facts;
use super::lsn::bytes;
use super::node::Node;
use super::server::Server;
use super::settings::{Level, Number};
use super::wal::{Action, Commit, Content, Wal};
use crate::kernel::{ClientId, CommitNumber, Time};
use crate::model::{Answer, Testimony, Written};
use crate::scenario::{Bytes, display_bytes};
use crate::view::Role;

const MAX_PREPARED_TRANSACTIONS: u8 = 10;

#[derive(Clone)]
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

#[derive(Clone, Default)]
pub struct RowLocks {
    /// The backend that has written each row and not yet ended. A prepared transaction's lock is
    /// not here: it outlives the server, and is read off the WAL.
    holders: RedBlackTreeMap<Bytes, u32>,
    /// In the order of arrival.
    blocked: VecDeque<BackendId>,
}

impl Node {
    fn lock_holder(&self, key: &[u8]) -> Option<&Backend> {
        let backends = &self.memory.backends;
        Some(&backends[*backends.locks.holders.get(key)? as BackendId])
    }

    /// Whether the commit's backend still hides it from readers.
    pub fn hides(&self, commit: &Commit) -> bool {
        let holder = self.lock_holder(&commit.key).and_then(|holder| holder.statement.as_ref());
        holder.is_some_and(|holder| holder.commit == Some(commit.number))
    }

    /// The commit whose row a new session reads.
    pub fn visible<'a>(&self, wal: &'a Wal, key: &[u8]) -> Option<&'a Commit> {
        let mut versions = wal.versions(key, self.data.branch, self.applied());
        versions.find(|commit| commit.action.commits() && !self.hides(commit))
    }
}

impl Server<'_> {
    /// Begins a statement of `client`. Returns `false` if the connection is refused.
    fn connect(&mut self, client: ClientId, verb: &'static str) -> bool {
        self.clients.list[client].last = LastStatement::new(verb, self.now());
        if !self.node.takes_connections() {
            self.reject(client, Answer::Nothing, self.node.turns_away().unwrap_or_default());
        }
        self.node.takes_connections()
    }

    fn reject(&mut self, client: ClientId, answer: Answer, message: &str) {
        if !message.is_empty() {
            self.report(if answer == Answer::Failed { "ERROR" } else { "FATAL" }, message);
        }
        self.end_statement(client, answer, message);
        self.emit(facts::ANSWER.at(self.id).client(client).word(answer.word()).shown());
    }

    pub fn read(&mut self, client: ClientId, key: &Bytes) {
        self.clients.list[client].read = None;
        if !self.connect(client, "read") {
            return;
        }
        let found = self.node.visible(self.wal, key).map(|row| (row.number, row.value.clone()));
        let (commit, value) = found.unzip();
        self.clients.list[client].read = Some((key.clone(), value));
        self.clients.testimony.extend(commit.map(|commit| Testimony::Read {
            commit,
            client,
            node: self.id,
        }));
        self.end_statement(client, Answer::Ok, "");
        let fact = facts::READ.at(self.id).client(client).commit(commit);
        self.emit(fact.text(display_bytes(key)).shown());
    }

    pub fn begin(&mut self, client: ClientId, action: Action, key: Bytes, value: Bytes) {
        if !self.connect(client, action.verb()) {
            return;
        }
        if self.node.role == Role::Standby {
            let command = ["INSERT", "INSERT", "COMMIT PREPARED", "ROLLBACK PREPARED"];
            let refusal = match action {
                Action::Write | Action::Prepare => "in a read-only transaction",
                _ => "during recovery",
            };
            let message = format!("cannot execute {} {refusal}", command[action as usize]);
            return self.reject(client, Answer::Failed, &message);
        }
        let session = &self.clients.list[client];
        let level = session.synchronous_commit.unwrap_or(self.node.settings.synchronous_commit);
        let timeout = session.statement_timeout.unwrap_or(self.setting(Number::StatementTimeout));
        let deadline = (timeout > 0).then(|| self.now() + timeout);
        let statement =
            Statement { client, attached: true, action, key, value, deadline, commit: None };
        let id = self.spawn_backend(level, Some(statement.into()));
        self.clients.list[client].last.backend = Some(id);
        if let Some(deadline) = deadline {
            self.wake(deadline, Wakeup::StatementTimeout(id));
        }
        self.execute(id);
    }

    /// Writes the statement's records, or blocks on its row, or fails.
    pub fn execute(&mut self, id: BackendId) {
        let Some(statement) = self.node.memory.backends[id].statement.as_deref() else { return };
        let (action, key, data) = (statement.action, &statement.key, &self.node.data);
        let newest = self.wal.versions(key, data.branch, data.inserted).next();
        let prepared = newest.filter(|newest| newest.action == Action::Prepare);
        let holder = self.node.lock_holder(key).map(|holder| (holder.action(), holder.stage));
        let gid = || format!("prepared transaction with identifier \"{}\"", display_bytes(key));
        let outcome = match (action, holder, prepared) {
            (Action::Write | Action::Prepare, Some(_), _)
            | (Action::Write | Action::Prepare, _, Some(_)) => return self.block(id),
            (Action::Prepare, ..)
                if self.wal.prepared(data.branch, data.inserted) >= MAX_PREPARED_TRANSACTIONS =>
            {
                Err("maximum number of prepared transactions reached".into())
            }
            (Action::Write | Action::Prepare, ..) => {
                let exists = self.node.visible(self.wal, key).is_some();
                let row = if exists { bytes::CHANGED_ROW } else { bytes::NEW_ROW };
                let end = if action == Action::Write { bytes::COMMIT } else { bytes::PREPARE };
                Ok((row + end, statement.value.clone()))
            }
            // LockGXact passes over a transaction until its PREPARE is flushed (MarkAsPrepared).
            (_, Some((Action::Prepare, Stage::Flushing)), _) => Err(gid() + " does not exist"),
            (_, Some((holder, _)), _) if holder != Action::Write => Err(gid() + " is busy"),
            (_, _, Some(prepared)) => Ok((bytes::FINISH_PREPARED, prepared.value.clone())),
            _ => Err(gid() + " does not exist"),
        };
        match outcome {
            Ok((size, value)) => self.write_records(id, size, value),
            Err(message) => self.finish(id, Answer::Failed, &message),
        }
    }

    fn block(&mut self, id: BackendId) {
        let blocked = &mut self.node.memory.backends.locks.blocked;
        if !blocked.contains(&id) {
            blocked.push_back(id);
            self.emit(self.about(id, &facts::BLOCKED));
        }
    }

    fn write_records(&mut self, id: BackendId, size: u64, value: Bytes) {
        let number = self.wal.next_commit_number();
        let Some(record) = self.insert_or_panic(size, Content::Commit(number)) else { return };
        let backends = &mut self.node.memory.backends;
        let level = backends[id].level;
        let Some(statement) = &mut backends[id].statement else { return };
        statement.commit = Some(number);
        let (client, action, key) = (statement.client, statement.action, statement.key.clone());
        if statement.attached {
            self.clients.list[client].last.commit = Some(number);
        }
        backends.locks.leave_line(id);
        backends.locks.holders.insert_mut(key.clone(), id as u32);
        self.sim.trace.mix(&key);
        self.sim.trace.mix(&value);
        let (branch, feedback) = (self.node.data.branch, level == Level::RemoteApply);
        self.wal.add_commit(branch, record, action, (key.clone(), value.clone()), feedback);
        self.clients.testimony.push(Testimony::Wrote(Written {
            client,
            node: self.id,
            verb: action.verb(),
            level: level.word(),
            key,
            value,
            commits: action.commits(),
            lineage: branch,
        }));
        self.commit_inserted(id, record.end);
    }

    /// Drops the lock or the place in line of a backend that has ended, and wakes the next in line.
    pub fn unlock(&mut self, id: BackendId, statement: &Statement) {
        let backends = &mut self.node.memory.backends;
        match statement.commit {
            Some(_) => drop(backends.locks.holders.remove_mut(&statement.key)),
            None => backends.locks.leave_line(id),
        }
        let same_row = |id: &BackendId| {
            backends[*id].statement.as_ref().is_some_and(|s| s.key == statement.key)
        };
        if let Some(next) = backends.locks.blocked.iter().copied().find(same_row) {
            self.wake(self.now(), Wakeup::Latch(next));
        }
    }
}

impl RowLocks {
    fn leave_line(&mut self, id: BackendId) {
        if let Some(at) = self.blocked.iter().position(|blocked| *blocked == id) {
            self.blocked.remove(at);
        }
    }
}
