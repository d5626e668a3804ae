//! A scenario's set-up, and what the search and the costs need to know of it.

use std::rc::Rc;

use crate::kernel::{MS, NodeId, Time};
use crate::postgres::{DIALECT, Method, StandbyNames};
use crate::scenario::units::{format_duration, parse_duration};
use crate::scenario::{Command, Diagnostic, Party, Span, Statement, lines, quote};
use crate::session::{Run, parse};

pub(super) const PRIMARY: NodeId = 0;

/// The cluster as it would be with other choices. What is `None` stays as it is.
#[derive(Clone, Copy, Default)]
pub struct Variant<'a> {
    /// `synchronous_commit`, for every node and client.
    pub level: Option<&'a str>,
    /// FIRST or ANY, over the same standbys.
    pub method: Option<Method>,
    /// The latency of the link to `Setup::first_standby`.
    pub latency: Option<Time>,
}

pub struct Setup {
    seed: u64,
    /// Each statement, with the line that it was written as.
    statements: Vec<(Command, String)>,
    pub(super) nodes: Vec<Rc<str>>,
    pub(super) upstreams: Vec<NodeId>,
    /// Each client and its node.
    pub(super) clients: Vec<(Rc<str>, NodeId)>,
    list: String,
    pub(super) names: Option<StandbyNames>,
    /// Of each node; 0 where it cannot be synchronous.
    pub(super) priorities: Vec<u32>,
    pub(super) sender_timeout: Time,
    pub(super) retry_interval: Time,
    status_interval: Time,
    round_trip: Time,
}

impl Setup {
    /// Fails where the text does not parse, its set-up is refused, or its model is another.
    pub fn read(text: &str) -> Result<Self, Diagnostic> {
        let scenario = parse(text)?;
        if scenario.dialect.name != DIALECT.name {
            let name = scenario.dialect.name;
            return Err(Span::START
                .error(format!("only a postgres cluster can be checked, and this is {name}")));
        }
        let run = Run::new(&scenario)?;
        let nodes: Vec<_> = (0..run.model.node_count()).map(|id| run.model.node_name(id)).collect();
        let longest = |name| {
            let values = (0..nodes.len()).map(|node| parse_duration(&setting(&run, node, name)));
            values.flatten().max().unwrap_or(0)
        };
        let names = setting(&run, PRIMARY, "synchronous_standby_names");
        let mut setup = Self {
            seed: scenario.seed,
            statements: Vec::new(),
            upstreams: vec![PRIMARY],
            clients: Vec::new(),
            names: StandbyNames::parse(&names).ok().flatten(),
            list: names,
            priorities: vec![0],
            sender_timeout: parse_duration(&setting(&run, PRIMARY, "wal_sender_timeout"))
                .unwrap_or(0),
            retry_interval: longest("wal_retrieve_retry_interval"),
            status_interval: longest("wal_receiver_status_interval"),
            round_trip: 0,
            nodes,
        };
        let source: Vec<&str> = lines(text).collect();
        for line in &scenario.lines[..scenario.setup] {
            if let Statement::Do(command) = &line.statement {
                let written = source[line.span.line as usize - 1].trim_start_matches('\u{feff}');
                setup.note(command);
                setup.statements.push((command.clone(), format!("{}\n", written.trim())));
            }
        }
        let most = |label, least: Time| {
            let given = setup.statements.iter().filter_map(|(command, _)| command.number(label));
            given.fold(least, Time::max)
        };
        // Both disks, and a millisecond for sending and replaying.
        setup.round_trip = 2 * (most("latency", MS) + most("jitter", 0) + most("fsync", MS)) + MS;
        Ok(setup)
    }

    fn note(&mut self, command: &Command) {
        let node = |name: &Rc<str>| self.nodes.iter().position(|node| node == name).unwrap_or(0);
        if command.verb.id == "standby" {
            let upstream = command.optional_text("from").map_or(PRIMARY, node);
            let alias = command.optional_text("name").filter(|alias| !alias.is_empty());
            let names = self.names.as_ref().filter(|_| upstream == PRIMARY);
            let name = alias.unwrap_or(command.text("NAME"));
            self.priorities.push(names.map_or(0, |names| names.priority(name)));
            self.upstreams.push(upstream);
        } else if command.verb.declares == Some(Party::Client) {
            let (name, node) = (command.text("NAME"), node(command.text("NODE")));
            self.clients.retain(|(known, _)| known != name);
            self.clients.push((name.clone(), node));
        }
    }

    /// The set-up alone, as a scenario.
    pub fn text(&self, variant: Variant) -> String {
        let mut text = if self.seed == 0 { String::new() } else { format!("seed {}\n", self.seed) };
        for (command, line) in &self.statements {
            let setting = command.optional_text("SETTING").map(Rc::as_ref);
            if variant.level.is_none() || setting != Some("synchronous_commit") {
                text += line;
            }
        }
        let primary = &self.nodes[PRIMARY];
        if let Some(level) = variant.level {
            text += &format!("set all synchronous_commit = {}\n", quote(level.as_bytes()));
        }
        if let (Some(method), Some(names)) = (variant.method, &self.names) {
            let word = if method == Method::Priority { "FIRST" } else { "ANY" };
            let mut list = format!("{word} {} (", names.num_sync);
            for member in &names.members {
                list.extend(["\"", &member.replace('"', "\"\""), "\","]);
            }
            list.pop();
            let list = quote((list + ")").as_bytes());
            text += &format!("set {primary} synchronous_standby_names = {list}\n");
        }
        if let (Some(latency), Some(standby)) = (variant.latency, self.first_standby()) {
            text += &format!("link {primary} {standby} latency {}\n", format_duration(latency));
        }
        text
    }

    /// The standby that the list names first; failing that, the first one declared.
    pub fn first_standby(&self) -> Option<&str> {
        let rank = |node: &NodeId| self.priorities[*node].wrapping_sub(1);
        (1..self.nodes.len()).min_by_key(rank).map(|node| &*self.nodes[node])
    }

    /// The list's method, where it has more members than it needs, so that the method matters.
    pub fn method(&self) -> Option<Method> {
        let listed = self.priorities.iter().filter(|priority| **priority > 0).count();
        let names = self.names.as_ref().filter(|names| listed > names.num_sync as usize);
        names.map(|names| names.method)
    }

    /// The primary's `synchronous_standby_names`.
    pub fn standby_names(&self) -> &str {
        &self.list
    }

    /// How long a commit may wait under the promise `available`.
    pub fn patience(&self) -> Time {
        self.sender_timeout + self.status_interval + self.round_trip
    }

    /// The lines that declare a client on `node`, with the session settings of `model`.
    pub(super) fn declare_client(&self, name: &str, node: NodeId, model: &str) -> String {
        let mut text = format!("client {name} on {}\n", self.nodes[node]);
        for (command, _) in &self.statements {
            if command.optional_text("CLIENT").is_some_and(|client| &**client == model) {
                let value = command.optional_text("VALUE").map_or("", Rc::as_ref);
                let (setting, value) = (command.text("SETTING"), quote(value.as_bytes()));
                text += &format!("set {name} {setting} = {value}\n");
            }
        }
        text
    }

    /// `wanted`, or something like it that no node or client has.
    pub(super) fn unused_name(&self, wanted: &str) -> Rc<str> {
        let mut name = String::from(wanted);
        while self.nodes.iter().chain(self.clients.iter().map(|c| &c.0)).any(|n| **n == name) {
            name.push('2');
        }
        name.into()
    }
}

fn setting(run: &Run, node: NodeId, name: &str) -> String {
    let rows = run.model.table("pg_settings", node).map(|table| table.rows).unwrap_or_default();
    let row = rows.iter().find(|row| row[0].as_deref() == Some(name));
    row.and_then(|row| row[1].clone()).unwrap_or_default()
}
