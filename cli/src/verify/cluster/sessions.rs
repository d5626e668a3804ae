//! The statements of clients.

use walscope_core::scenario::Command;

use super::client::Client;
use super::node::State;
use super::trouble::{Result, Trouble};
use super::{Cluster, ledger};

/// With one `load`, they stay within `max_connections`.
pub const MOST_SESSIONS: usize = 90;

impl Cluster<'_> {
    pub(super) fn declare_client(&mut self, command: &Command) -> Result<()> {
        let (name, node) = (command.text("NAME"), self.node_of(command, "NODE")?);
        match self.client_named(name) {
            Ok(client) => {
                if let Some(reply) = self.clients[client].move_to(node, &self.nodes[node]) {
                    self.ledger.note_unheard(&reply);
                }
            }
            Err(_) if self.clients.len() >= MOST_SESSIONS => {
                let why = format!("verify runs at most {MOST_SESSIONS} clients");
                return Err(Trouble::Unsupported(why));
            }
            Err(_) => self.clients.push(Client::new(name, node, &self.nodes[node])),
        }
        Ok(())
    }

    pub(super) fn client_statement(&mut self, command: &Command) -> Result<()> {
        let client = self.client_named(command.text("CLIENT"))?;
        let client = &mut self.clients[client];
        let (node, ledger) = (client.node, &mut self.ledger);
        let server = &mut self.nodes[node];
        let key = || command.bytes("KEY");
        match command.verb.id {
            "cancel" => client.signal(server, "pg_cancel_backend")?,
            "terminate" => client.signal(server, "pg_terminate_backend")?,
            "read" => ledger.note_read(client.begin_read(server, ledger::select(key()))?),
            "write" => {
                let (number, upsert) = ledger.upsert(key(), command.bytes("VALUE"))?;
                ledger.note_commit(number, node, client.begin(server, vec![upsert])?);
            }
            "prepare" => {
                let queries = ledger.prepare(key(), command.bytes("VALUE"))?;
                ledger.note_prepare(client.begin(server, queries)?);
            }
            verb => {
                let commits = verb == "commit" && server.state() == State::Up;
                let upsert = if commits { ledger.prepared_upsert(server, key())? } else { None };
                let query = format!("{verb} PREPARED {}", ledger::transaction_name(key())?);
                let reply = client.begin(server, vec![query])?;
                if let Some(number) = upsert {
                    ledger.note_commit(number, node, reply);
                }
            }
        }
        Ok(())
    }
}
