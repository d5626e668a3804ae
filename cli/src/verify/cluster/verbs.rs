//! Which statement does what on a real cluster.

use std::time::Duration;

use nix::sys::signal::Signal;
use walscope_core::scenario::Command;

use super::node::State;
use super::trouble::{Result, Trouble};
use super::{Cluster, clock};

/// Why no real cluster here can perform `command`, if that is so.
pub fn unperformable(command: &Command) -> Option<&'static str> {
    Some(match command.verb.word() {
        "powerloss" => "a real server here cannot lose power",
        "disk" => "a real disk's speed and size cannot be set",
        "hold" | "release" => "a real process cannot be held between two of its steps",
        _ => return None,
    })
}

impl Cluster<'_> {
    /// Starts a statement, and returns when it has taken hold.
    pub fn perform(&mut self, command: &Command) -> Result<()> {
        if let Some(reason) = unperformable(command) {
            return Err(Trouble::Unsupported(reason.into()));
        }
        match command.verb.id {
            "primary" => Err(Trouble::Declined("a cluster has one declared primary".into())),
            "standby" => self.add_standby(command),
            "client" => self.declare_client(command),
            "set_all" => self.set_all(command),
            "set_node" => self.set_node(command),
            "set_client" => self.set_client(command),
            _ if command.has("CLIENT") => self.client_statement(command),
            _ if command.has("A") => self.link_statement(command),
            _ => self.node_statement(self.node_of(command, "NODE")?, command),
        }
    }

    fn link_statement(&mut self, command: &Command) -> Result<()> {
        let (a, b) = (self.node_of(command, "A")?, self.node_of(command, "B")?);
        let duration = |label| command.number(label).map(Duration::from_micros);
        match command.verb.id {
            _ if a == b => return Err(Trouble::Declined("a link joins two nodes".into())),
            "link" => self.network.reshape(a, b, |shape| {
                shape.latency = duration("latency").unwrap_or(shape.latency);
                shape.jitter = duration("jitter").unwrap_or(shape.jitter);
                shape.bytes_per_second =
                    command.number("bandwidth").unwrap_or(shape.bytes_per_second);
            }),
            verb => self.network.link(a, b).set_cut(verb == "cut"),
        }
        Ok(())
    }

    /// A shutdown that nothing holds up is waited for, so that a busy machine does not draw it out.
    fn stop(&mut self, node: usize) -> Result<()> {
        self.nodes[node].stop()?;
        let holds_up =
            |other: usize| self.nodes[other].is_stalled() || self.network.is_cut(node, other);
        if !(0..self.nodes.len()).any(holds_up) {
            clock::poll(Duration::from_secs(1), || Ok(self.nodes[node].state() == State::Down))?;
        }
        Ok(())
    }

    fn node_statement(&mut self, node: usize, command: &Command) -> Result<()> {
        let server = &mut self.nodes[node];
        match command.verb.id {
            "start" => server.start(),
            "stop" => self.stop(node),
            "crash" => server.end(Signal::SIGQUIT),
            "kill" => server.end(Signal::SIGKILL),
            "pause" => server.ask("SELECT pg_wal_replay_pause()").map(drop),
            "resume" => server.ask("SELECT pg_wal_replay_resume()").map(drop),
            "checkpoint" => server.work("CHECKPOINT"),
            "stall" if !self.sandbox.can_stall() => {
                Err(Trouble::Unsupported("a real fsync cannot be made to hang here".into()))
            }
            verb @ ("stall" | "unstall") => server.set_stalled(verb == "stall"),
            verb @ ("isolate" | "heal_node") => {
                for other in (0..self.nodes.len()).filter(|other| *other != node) {
                    self.network.link(node, other).set_cut(verb == "isolate");
                }
                Ok(())
            }
            "promote" => self.promote(node),
            "follow" => self.follow(node, self.node_of(command, "UPSTREAM")?),
            "rewind" => self.rewind(node, self.node_of(command, "SOURCE")?),
            "rebuild" => self.rebuild(node, self.node_of(command, "SOURCE")?),
            "slot" => self.change_slot(node, command.text("SLOT"), command.has("create")),
            "fill" => self.fill(node, command.number("SIZE").unwrap_or(0)),
            "load" => self.load(node, command),
            "load_off" => {
                self.loads.remove(&node);
                Ok(())
            }
            _ => Err(Trouble::Unsupported(format!("verify cannot {}", command.verb.word()))),
        }
    }
}
