//! Backends that hang in a flush when their postmaster is killed. They cannot notice, so their
//! clients wait on, and get an answer when the disk works again.

use super::commit::{Backends, tell};
use crate::kernel::ClientId;
use crate::model::Answer;
use crate::postgres::facts;
use crate::postgres::server::clients::Orphan;
use crate::postgres::server::context::Context;
use crate::postgres::server::procs::Stage;

impl Backends {
    /// Takes those that flush out of the dying server.
    pub fn leave_orphans(&mut self, cx: &mut Context) {
        let flushing = self.procs.iter().filter(|(_, backend)| backend.stage == Stage::Flushing);
        for id in flushing.map(|(id, _)| id).collect::<Vec<_>>() {
            let would_wait = self.fast_path(cx, id).is_none();
            let backend = self.procs.remove(id);
            if let Some(client) = backend.listener() {
                let last = &mut cx.clients.list[client].last;
                (last.backend, last.status) = (None, "running");
            }
            // They still have the WAL buffers.
            cx.node.files.written = cx.node.files.inserted;
            let orphan =
                backend.statement.map(|statement| Orphan { node: cx.id, statement, would_wait });
            cx.clients.orphans.extend(orphan);
        }
    }
}

/// Ends those of this host: with their flush `done`, or with its power.
pub fn end_orphans(cx: &mut Context, done: bool) {
    let node = cx.id;
    while let Some(at) = cx.clients.orphans.iter().position(|orphan| orphan.node == node) {
        let Orphan { statement, would_wait, .. } = cx.clients.orphans.remove(at);
        let answer = if done && !would_wait { Answer::Ok } else { Answer::Nothing };
        if done && cx.node.control.was_primary {
            cx.node.files.flushed = cx.node.files.written;
            cx.wal.branches[cx.node.files.branch].flushed = cx.node.files.flushed;
        }
        let fact = facts::ANSWER.at(node).client(statement.client).commit(statement.commit);
        cx.emit(fact.word(answer.word()).shown_if(statement.attached));
        tell(cx, &statement, answer, "");
    }
}

/// The client has gone elsewhere, and hears no answer.
pub fn detach_orphan(cx: &mut Context, client: ClientId) {
    for Orphan { statement, .. } in &mut cx.clients.orphans {
        if statement.client == client && std::mem::take(&mut statement.attached) {
            cx.clients.list[client].last.end(cx.sim.now(), Answer::Nothing, "");
        }
    }
}
