//! Carries out the dialect's verbs. Each is checked first, so that a refusal changes nothing.

use std::rc::Rc;

use super::backend::Interrupt;
use super::clients::HoldPoint;
use super::settings::{Number, Settings};
use super::wal::Action;
use super::{Cluster, facts};
use crate::kernel::{ClientId, DAY, NodeId, SECOND};
use crate::model::Answer;
use crate::scenario::units::{TB, format_size};
use crate::scenario::{Command, Refusal, limits};
use crate::view::Role;

/// How much `fill` may write in one run.
const MOST_FILLED: u64 = 4 * TB;
/// The longest latency, jitter or `fsync`.
const LONGEST_DELAY: u64 = DAY;

impl Cluster {
    pub(super) fn carry_out(&mut self, command: &Command) -> Result<(), Refusal> {
        match command.verb.id {
            "primary" => self.declare_primary(command.text("NAME")),
            "standby" => self.declare_standby(command),
            "client" => self.place_client(command),
            "set_all" => self.set(command, None),
            _ if command.has("CLIENT") => {
                self.client_statement(command, self.client_id(command.text("CLIENT"))?)
            }
            _ if command.has("A") => self.link_statement(command),
            _ => self.node_statement(command, self.node_id(command.text("NODE"))?),
        }
    }

    fn place_client(&mut self, command: &Command) -> Result<(), Refusal> {
        let (name, node) = (command.text("NAME"), self.node_id(command.text("NODE"))?);
        let client = match self.clients.find(name) {
            Some(client) if self.clients.list[client].node == node => return Ok(()),
            Some(client) => client,
            None => self.clients.add(name.clone(), node),
        };
        let old = std::mem::replace(&mut self.clients.list[client].node, node);
        self.sim.emit(facts::CLIENT.at(node).client(client).shown());
        if let Some(id) = self.clients.list[client].last.backend {
            let mut server = self.server(old);
            if let Some(statement) = &mut server.node.memory.backends[id].statement {
                statement.attached = false;
            }
            server.end_statement(client, Answer::Nothing, "");
            server.unpark(id);
        }
        Ok(())
    }

    /// `set NODE`, or with no node `set all`.
    fn set(&mut self, command: &Command, only: Option<NodeId>) -> Result<(), Refusal> {
        let (name, value) = assignment(command);
        let changed = |settings: &Settings| {
            let mut settings = settings.clone();
            settings.set(name, value).map_err(|error| blame(command, error))?;
            Ok::<_, Refusal>(settings)
        };
        let common = changed(&self.common_settings)?;
        if only.is_none() {
            self.common_settings = common;
        }
        if !self.nodes.is_empty() {
            let fact = facts::SET.at(only.unwrap_or(0)).text(format!("{name} = '{value}'"));
            self.sim.emit(fact.word(if only.is_some() { "node" } else { "all" }).shown());
        }
        let cause = self.sim.trace.cause();
        for id in only.map_or(0..self.nodes.len(), |id| id..id + 1) {
            let settings = changed(&self.nodes[id].settings)?;
            self.sim.trace.resume(cause);
            self.server(id).reload(settings, name, value);
        }
        Ok(())
    }

    fn set_client(&mut self, command: &Command, client: ClientId) -> Result<(), Refusal> {
        let ((name, value), mut settings) = (assignment(command), Settings::default());
        settings.set(name, value).map_err(|error| blame(command, error))?;
        let session = &mut self.clients.list[client];
        match name {
            "synchronous_commit" => session.synchronous_commit = Some(settings.synchronous_commit),
            "statement_timeout" => {
                session.statement_timeout = Some(settings[Number::StatementTimeout])
            }
            _ => {
                let refusal =
                    format!("parameter \"{name}\" cannot be changed now: set it on a node");
                return Err(Refusal::from(refusal).at(command.span("SETTING")));
            }
        }
        let fact = facts::SET_CLIENT.at(session.node).client(client);
        self.sim.emit(fact.text(format!("{name} = '{value}'")).shown());
        Ok(())
    }

    fn client_statement(&mut self, command: &Command, client: ClientId) -> Result<(), Refusal> {
        let session = &self.clients.list[client];
        let (node, backend, held) = (session.node, session.last.backend, session.hold.is_some());
        let action = match (command.verb.id, backend) {
            ("set_client", _) => return self.set_client(command, client),
            ("cancel" | "terminate", None) => return Ok(()),
            ("release_client", _) if !held => return Ok(()),
            (verb @ ("cancel" | "terminate"), Some(id)) => {
                let signal =
                    if verb == "cancel" { Interrupt::Cancel } else { Interrupt::Terminate };
                self.server(node).interrupt(id, signal);
                return Ok(());
            }
            (verb @ ("hold_client" | "release_client"), _) => {
                let point = if command.has("lock") { HoldPoint::Lock } else { HoldPoint::Flushed };
                self.clients.list[client].hold = (verb == "hold_client").then_some(point);
                let kind = if verb == "hold_client" { &facts::HOLD } else { &facts::UNHOLD };
                self.sim.emit(kind.at(node).client(client).shown());
                backend.inspect(|id| self.server(node).unpark(*id));
                return Ok(());
            }
            (_, Some(_)) => {
                let (name, status) = (&session.name, self.status(client));
                return Err(format!("{name} is busy: its last statement is still {status}").into());
            }
            ("read", _) => {
                self.server(node).read(client, command.bytes("KEY"));
                return Ok(());
            }
            ("write", _) => Action::Write,
            ("prepare", _) => Action::Prepare,
            ("commit", _) => Action::CommitPrepared,
            _ => Action::RollbackPrepared,
        };
        let value =
            command.arg("VALUE").and_then(|value| value.bytes()).cloned().unwrap_or_default();
        self.server(node).begin(client, action, command.bytes("KEY").clone(), value);
        Ok(())
    }

    fn link_statement(&mut self, command: &Command) -> Result<(), Refusal> {
        let (a, b) = (self.node_id(command.text("A"))?, self.node_id(command.text("B"))?);
        if a == b {
            return Err(Refusal::from("a link joins two different nodes").at(command.span("B")));
        }
        if command.verb.id != "link" {
            self.set_cut(a, Some(b), command.verb.id == "cut");
            return Ok(());
        }
        let (latency, jitter) = (delay(command, "latency")?, delay(command, "jitter")?);
        let link = self.network.link_mut(a, b);
        link.latency = latency.unwrap_or(link.latency);
        link.jitter = jitter.unwrap_or(link.jitter);
        link.bandwidth = command.number("bandwidth").unwrap_or(link.bandwidth);
        self.sim.emit(facts::HARDWARE.at(a).peer(b).word("link").shown());
        Ok(())
    }

    /// Cuts or heals the link to `peer`, or with no peer all of the node's links.
    fn set_cut(&mut self, node: NodeId, peer: Option<NodeId>, cut: bool) {
        let mut changed = false;
        for other in peer.map_or(0..self.nodes.len(), |peer| peer..peer + 1).filter(|o| *o != node)
        {
            let since = &mut self.network.link_mut(node, other).cut_since;
            changed |= since.is_some() != cut;
            *since = if cut { since.or(Some(self.sim.now())) } else { None };
        }
        if changed {
            self.sim.emit(if cut { &facts::CUT } else { &facts::HEAL }.at(node).peer(peer).shown());
            self.network.reroute(&mut self.sim);
        }
    }

    fn node_statement(&mut self, command: &Command, id: NodeId) -> Result<(), Refusal> {
        let other = |label| self.node_id(command.text(label));
        match command.verb.id {
            "set_node" => return self.set(command, Some(id)),
            "isolate" => self.set_cut(id, None, true),
            "heal_node" => self.set_cut(id, None, false),
            "follow" => self.follow(id, other("UPSTREAM")?)?,
            "rewind" => self.rewind(id, other("SOURCE")?)?,
            "rebuild" => self.rebuild(id, other("SOURCE")?)?,
            "disk" | "stall" | "unstall" => self.disk_statement(command, id)?,
            "start" | "stop" | "crash" | "kill" | "powerloss" => self.power(command.verb.id, id)?,
            "hold_checkpointer" | "release_checkpointer" => {
                self.hold_checkpointer(id, command.verb.id == "hold_checkpointer");
            }
            "load_off" if self.nodes[id].memory.load.sessions == 0 => {}
            _ => self.run_sql(command, id)?,
        }
        Ok(())
    }

    fn follow(&mut self, id: NodeId, upstream: NodeId) -> Result<(), String> {
        let (node, name) = (&self.nodes[id], self.nodes[upstream].name.clone());
        if id == upstream {
            return Err(format!("{name} cannot follow itself"));
        }
        if node.role != Role::Down && !node.memory.in_recovery {
            return Err(format!("{} is running as a primary: stop it first", node.name));
        }
        if node.upstream != Some(upstream) {
            let mut server = self.server(id);
            (server.node.upstream, server.node.notice) = (Some(upstream), None);
            server.node.memory.recovery.failures = 0;
            server.emit(facts::FOLLOW.at(id).peer(upstream).shown());
            server.reload(server.node.settings.clone(), "primary_conninfo", &name);
        }
        Ok(())
    }

    fn disk_statement(&mut self, command: &Command, id: NodeId) -> Result<(), Refusal> {
        let (fsync, mut server) = (delay(command, "fsync")?, self.server(id));
        let disk = &mut server.node.disk;
        match (command.verb.id, disk.stalled) {
            ("disk", _) => {
                disk.fsync = fsync.unwrap_or(disk.fsync);
                disk.replay_rate = command.number("replay").unwrap_or(disk.replay_rate);
                disk.capacity = command.number("capacity").or(disk.capacity);
                server.emit(facts::HARDWARE.at(id).word("disk").shown());
            }
            ("stall", false) => {
                disk.stalled = true;
                server.emit(facts::STALL.at(id).shown());
            }
            ("unstall", true) => server.unstall(),
            _ => {}
        }
        Ok(())
    }

    fn power(&mut self, verb: &str, id: NodeId) -> Result<(), String> {
        let mut server = self.server(id);
        let node = &*server.node;
        let running = node.role != Role::Down || node.starting;
        match verb {
            "start" if running => return Err(format!("{} is already running", node.name)),
            "start" => server.start(),
            // The machine of a stopped server can lose power too, and its OS cache with it.
            "powerloss" if running || node.data.written > node.data.flushed => {
                server.die("powerloss", "")
            }
            "powerloss" => {}
            _ if !running => return Err(format!("{} is down", node.name)),
            "crash" => server.crash(),
            "kill" => server.die("killed", ""),
            _ if node.takes_connections() => server.stop(),
            _ => {}
        }
        Ok(())
    }

    fn hold_checkpointer(&mut self, id: NodeId, held: bool) {
        let mut server = self.server(id);
        if std::mem::replace(&mut server.node.checkpointer_held, held) != held {
            server.emit(if held { &facts::HOLD } else { &facts::UNHOLD }.at(id).shown());
            if server.node.role != Role::Down {
                server.update_sync_standbys_defined();
            }
        }
    }

    pub(super) fn check_disk(&self, id: NodeId) -> Result<(), String> {
        match &self.nodes[id] {
            node if node.disk.stalled => {
                Err(format!("this would hang: {}'s disk is stalled", node.name))
            }
            _ => Ok(()),
        }
    }

    /// The verbs that need a running server.
    fn run_sql(&mut self, command: &Command, id: NodeId) -> Result<(), Refusal> {
        if !self.nodes[id].takes_connections() && !self.in_setup() {
            return Err(format!("{} is {}", self.nodes[id].name, self.nodes[id].role.word()).into());
        }
        let (verb, standby) = (command.verb.id, self.nodes[id].role == Role::Standby);
        if verb == "fill" && !standby {
            return self.fill(id, command.number("SIZE").unwrap_or(0));
        }
        let mut server = self.server(id);
        let recovery = &server.node.memory.recovery;
        match verb {
            "promote" if !standby => {
                return Err("cannot promote server; server is not in standby mode".into());
            }
            "pause" | "resume" if !standby => return Err("recovery is not in progress".into()),
            "pause" | "resume" if recovery.promoting => {
                return Err("standby promotion is ongoing".into());
            }
            "load" | "fill" if standby => {
                return Err("cannot execute INSERT in a read-only transaction".into());
            }
            "checkpoint" if server.node.checkpointer_held => {
                return Err("this would hang: the checkpointer is held".into());
            }
            "promote" if !recovery.promoting => server.promote(),
            "pause" if !recovery.paused => server.pause(),
            "resume" if recovery.paused => server.resume(),
            "checkpoint" => server.request_checkpoint(),
            "slot" if command.has("create") => server.create_slot(command.text("SLOT"))?,
            "slot" => server.drop_slot(command.text("SLOT"))?,
            "load" | "load_off" => {
                let (sessions, rate) = (command.number("N").unwrap_or(0), command.number("rate"));
                if sessions > limits::CLIENTS as u64 {
                    let refusal = format!("over the limit of {} clients", limits::CLIENTS);
                    return Err(Refusal::from(refusal).at(command.span("N")));
                }
                let word = if sessions > 0 { "on" } else { "off" };
                server.emit(facts::LOAD.at(id).word(word).text(sessions.to_string()).shown());
                server.set_load(sessions as usize, rate.map(|rate| rate.min(1000 * SECOND)));
            }
            _ => {}
        }
        Ok(())
    }

    fn fill(&mut self, id: NodeId, size: u64) -> Result<(), Refusal> {
        self.check_disk(id)?;
        if self.filled + size > MOST_FILLED {
            let limit = format_size(MOST_FILLED);
            return Err(format!("over the limit of {limit} of fill in one run").into());
        }
        self.filled += size;
        self.sim.emit(facts::FILL.at(id).text(format_size(size)).shown());
        self.server(id).fill(size);
        Ok(())
    }
}

fn assignment(command: &Command) -> (&str, &str) {
    (command.text("SETTING"), command.optional_text("VALUE").map_or("", Rc::as_ref))
}

fn blame(command: &Command, error: String) -> Refusal {
    let label = if error.starts_with("unrecognized") { "SETTING" } else { "VALUE" };
    Refusal::from(error).at(command.span(label))
}

fn delay(command: &Command, label: &str) -> Result<Option<u64>, Refusal> {
    match command.number(label) {
        Some(delay) if delay > LONGEST_DELAY => {
            Err(Refusal::from(format!("over the limit of 1d of {label}")).at(command.span(label)))
        }
        delay => Ok(delay),
    }
}
