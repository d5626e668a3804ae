//! A statement up to its commit record: visibility, row locks and two-phase commit.
//!
//! There is no table. A node's rows are read off its path through the WAL, so a restart, a rewind
//! or a promotion needs no code to get them right.

use super::commit::Backends;
use super::horizon::is_past_horizon;
use super::session::{connect, reject};
use crate::kernel::ClientId;
use crate::model::{Answer, Testimony, Written};
use crate::postgres::event::Wakeup;
use crate::postgres::facts;
use crate::postgres::server::checkpointer::Checkpointer;

use crate::postgres::server::clients::Statement;
use crate::postgres::server::context::{Context, Outcome};
use crate::postgres::server::node::Node;
use crate::postgres::server::procs::{Backend, Stage};
use crate::postgres::server::writer::{self, WalWriter};
use crate::postgres::settings::{Level, Number};
use crate::postgres::syncrep::BackendId;
use crate::postgres::wal::{Action, Commit, Content, Record, Wal, bytes};
use crate::scenario::{Bytes, display_bytes};
use crate::view::Role;

const MAX_PREPARED_TRANSACTIONS: u8 = 10;

/// What a statement finds when it comes to its row.
enum Plan {
    Block,
    Fail(String),
    /// A delete finds no row, so it has nothing to commit.
    Nothing,
    /// `end` is the size of the record that ends the transaction, or this step of it.
    Write {
        row: Option<Row>,
        end: u64,
        value: Bytes,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Row {
    New,
    Changed,
    Deleted,
}

// Reading.
impl Backends {
    fn lock_holder(&self, key: &[u8]) -> Option<&Backend> {
        Some(&self.procs[self.locks.holder(key)?])
    }

    /// Whether the commit's backend still hides it from readers.
    pub fn hides(&self, commit: &Commit) -> bool {
        self.lock_holder(&commit.key).is_some_and(|holder| holder.commit() == Some(commit.number))
    }

    /// The commit whose row a new session reads.
    pub fn visible<'a>(&self, node: &Node, wal: &'a Wal, key: &[u8]) -> Option<&'a Commit> {
        if let Some(feed) = node.feed() {
            return feed.row(key).map(|number| wal.commit(number));
        }
        let mut versions = wal.versions(key, node.files.branch, node.applied());
        let newest = versions.find(|commit| {
            commit.action.commits() && !self.hides(commit) && !is_past_horizon(node, wal, commit)
        });
        newest.filter(|commit| commit.action != Action::Delete)
    }

    pub fn read(&self, cx: &mut Context, client: ClientId, key: &Bytes) {
        cx.clients.list[client].read = None;
        if connect(cx, client, "read") {
            self.answer_read(cx, client, key);
        }
    }

    pub(super) fn answer_read(&self, cx: &mut Context, client: ClientId, key: &Bytes) {
        let found = self.visible(cx.node, cx.wal, key).map(|row| (row.number, row.value.clone()));
        let (commit, value) = found.unzip();
        let session = &mut cx.clients.list[client];
        session.read = Some((key.clone(), value));
        session.last.end(cx.sim.now(), Answer::Ok, "");
        let node = cx.id;
        cx.clients.testimony.extend(commit.map(|commit| Testimony::Read { commit, client, node }));
        cx.emit(
            facts::READ.at(node).client(client).commit(commit).text(display_bytes(key)).shown(),
        );
    }
}

// Writing.
impl Backends {
    /// Starts a backend for a client's statement, unless the server turns it away.
    pub fn begin(
        &mut self,
        cx: &mut Context,
        client: ClientId,
        action: Action,
        key: Bytes,
        value: Bytes,
    ) -> Option<BackendId> {
        if !connect(cx, client, action.verb()) {
            return None;
        }
        if cx.node.role == Role::Standby {
            let message = match action {
                Action::Write | Action::Prepare => {
                    "cannot execute INSERT in a read-only transaction"
                }
                Action::Delete => "cannot execute DELETE in a read-only transaction",
                Action::CommitPrepared => "cannot execute COMMIT PREPARED during recovery",
                Action::RollbackPrepared => "cannot execute ROLLBACK PREPARED during recovery",
            };
            reject(cx, client, Answer::Failed, message);
            return None;
        }
        let session = &cx.clients.list[client];
        let level = session.synchronous_commit.unwrap_or(cx.node.settings.synchronous_commit);
        let timeout = session.statement_timeout.unwrap_or(cx.setting(Number::StatementTimeout));
        let deadline = (timeout > 0).then(|| cx.now() + timeout);
        let statement =
            Statement { client, attached: true, action, key, value, deadline, commit: None };
        let id = self.procs.spawn(cx, level, Some(statement.into()));
        cx.clients.list[client].last.backend = Some(id);
        if let Some(deadline) = deadline {
            cx.wake(deadline, Wakeup::StatementTimeout(id));
        }
        Some(id)
    }

    /// Runs a backend that is new, or whose latch is set.
    pub fn run(
        &mut self,
        cx: &mut Context,
        writer: &mut WalWriter,
        checkpointer: &mut Checkpointer,
        id: BackendId,
    ) -> Outcome {
        let Some(backend) = self.procs.get(id) else { return Ok(()) };
        match (backend.stage, &backend.statement) {
            (Stage::WaitComplete(exit), _) => self.leave_wait(cx, id, exit),
            (Stage::Blocked, Some(statement)) => match self.plan(cx, statement) {
                Plan::Block if self.locks.join_line(id) => {
                    cx.emit(backend.fact(cx.id, &facts::BLOCKED))
                }
                Plan::Block => {}
                Plan::Nothing => self.finish(cx, id, Answer::Ok, ""),
                Plan::Fail(message) => self.finish(cx, id, Answer::Failed, &message),
                Plan::Write { row, end, value } => {
                    let is_new_key = row == Some(Row::New);
                    let (files, redo) = (&cx.node.files, checkpointer.redo);
                    let size = end
                        + match row {
                            Some(Row::Deleted) => self.pages.delete(cx.wal, files, redo),
                            Some(_) => self.pages.upsert(cx.wal, files, is_new_key, redo),
                            None => 0,
                        };
                    let content = Content::Commit(cx.wal.next_commit_number());
                    let record = insert_transaction(cx, writer, checkpointer, size, content)?;
                    self.take_row(cx, id, record, value, is_new_key);
                    self.inserted(cx, writer, id, record.end)?;
                }
            },
            _ => {}
        }
        Ok(())
    }

    fn plan(&self, cx: &Context, statement: &Statement) -> Plan {
        let Statement { action, ref key, .. } = *statement;
        let files = &cx.node.files;
        let newest = cx.wal.versions(key, files.branch, files.inserted).next();
        let prepared = newest.filter(|newest| newest.action == Action::Prepare);
        let holder = self.lock_holder(key).map(|holder| (holder.action(), holder.stage));
        let fail = |fault: &str| {
            Plan::Fail(format!(
                "prepared transaction with identifier \"{}\" {fault}",
                display_bytes(key)
            ))
        };
        match (action, holder, prepared) {
            // It does not wait for a row that is only being inserted, since it cannot see that.
            (Action::Delete, ..) if self.visible(cx.node, cx.wal, key).is_none() => Plan::Nothing,
            (Action::Write | Action::Delete | Action::Prepare, ..)
                if holder.is_some() || prepared.is_some() =>
            {
                Plan::Block
            }
            (Action::Delete, ..) => {
                Plan::Write { row: Some(Row::Deleted), end: bytes::COMMIT, value: Bytes::default() }
            }
            (Action::Prepare, ..)
                if cx.wal.prepared(files.branch, files.inserted) >= MAX_PREPARED_TRANSACTIONS =>
            {
                Plan::Fail("maximum number of prepared transactions reached".into())
            }
            (Action::Write | Action::Prepare, ..) => {
                let exists = self.visible(cx.node, cx.wal, key).is_some();
                let row = if exists { Row::Changed } else { Row::New };
                let end = if action == Action::Write { bytes::COMMIT } else { bytes::PREPARE };
                Plan::Write { row: Some(row), end, value: statement.value.clone() }
            }
            // LockGXact passes over a transaction until its PREPARE is flushed (MarkAsPrepared).
            (_, Some((Action::Prepare, Stage::Flushing)), _) => fail("does not exist"),
            (_, Some((holder, _)), _) if holder.is_two_phase() => fail("is busy"),
            (_, _, Some(prepared)) => Plan::Write {
                row: None,
                end: bytes::FINISH_PREPARED,
                value: prepared.value.clone(),
            },
            _ => fail("does not exist"),
        }
    }

    /// Locks the row that `record` changes, and makes the commit known to the WAL and the audit.
    fn take_row(
        &mut self,
        cx: &mut Context,
        id: BackendId,
        record: Record,
        value: Bytes,
        is_new_key: bool,
    ) {
        let level = self.procs[id].level;
        let Some(statement) = &mut self.procs[id].statement else { return };
        statement.commit = record.commit();
        let Statement { client, action, ref key, .. } = **statement;
        if statement.attached {
            cx.clients.list[client].last.commit = statement.commit;
        }
        self.locks.take(id, key.clone());
        cx.sim.trace.mix(key);
        cx.sim.trace.mix(&value);
        let branch = cx.node.files.branch;
        let feedback = level == Level::RemoteApply;
        cx.wal.add_commit(
            branch,
            record,
            action,
            (key.clone(), value.clone()),
            feedback,
            is_new_key,
        );
        cx.clients.testimony.push(Testimony::Wrote(Written {
            client,
            node: cx.id,
            verb: action.verb(),
            level: level.word(),
            key: key.clone(),
            value,
            commits: action.commits(),
            lineage: branch,
        }));
    }

    /// A session of the `load` updates a row of its own, and commits.
    pub fn load_turn(
        &mut self,
        cx: &mut Context,
        writer: &mut WalWriter,
        checkpointer: &mut Checkpointer,
    ) -> Outcome {
        if !self.load.takes_turn() {
            return Ok(());
        }
        let size =
            self.pages.upsert(cx.wal, &cx.node.files, false, checkpointer.redo) + bytes::COMMIT;
        let record = insert_transaction(cx, writer, checkpointer, size, Content::Bulk)?;
        let branch = cx.node.files.branch;
        let level = cx.node.settings.synchronous_commit;
        cx.wal.add_nameless_commit(branch, record);
        self.pages.note_load_update(cx.wal, &cx.node.files, record);
        if level == Level::RemoteApply {
            cx.wal.branches[branch].feedback_to = record.end;
        }
        let id = self.procs.spawn(cx, level, None);
        self.inserted(cx, writer, id, record.end)
    }
}

/// Inserts a transaction's records. If the WAL volume is full, the server goes down instead.
fn insert_transaction(
    cx: &mut Context,
    writer: &mut WalWriter,
    checkpointer: &mut Checkpointer,
    size: u64,
    content: Content,
) -> Outcome<Record> {
    checkpointer.begin_if_wal_has_grown(cx, writer)?;
    let end = cx.node.files.inserted.after(size);
    cx.need_room(end)?;
    checkpointer.note_activity(cx, writer);
    Ok(writer::extend(cx, end, content))
}
