//! From a server's configuration files to a scenario with its settings and the standbys they name.

mod conf;

use conf::Entry;

use crate::postgres::{DIALECT, Settings};
use crate::scenario::{Diagnostic, limits, quote};

/// Takes the name and the text of each file. An error comes with the index of its file.
pub fn import(files: &[(&str, &str)]) -> Result<String, (usize, Diagnostic)> {
    let is_auto = |at: &usize| files[*at].0.ends_with("postgresql.auto.conf");
    let order = (0..files.len()).filter(|at| !is_auto(at)).chain((0..files.len()).filter(is_auto));
    let mut taken: Vec<Option<(usize, Entry)>> = DIALECT.settings.iter().map(|_| None).collect();
    let mut notes = String::new();
    for file in order {
        for entry in conf::parse(files[file].1).map_err(|error| (file, error))? {
            let note = |file: usize, entry: &Entry, what: &str| {
                format!("# {}: {what}\n", place(files[file].0, entry))
            };
            match DIALECT.settings.iter().position(|name| *name == entry.name) {
                Some(at) => {
                    if let Some((file, old)) = taken[at].replace((file, entry)) {
                        notes += &note(
                            file,
                            &old,
                            &format!("ignored {}: it is set again later", old.name),
                        );
                    }
                }
                None if matches!(&*entry.name, "include" | "include_dir" | "include_if_exists") => {
                    let target = quote(entry.value.as_bytes());
                    let what =
                        format!("ignored {} {target}: to have it read, import it too", entry.name);
                    notes += &note(file, &entry, &what);
                }
                // Its value is left out: it may hold a password.
                None => {
                    notes +=
                        &note(file, &entry, &format!("ignored {}: it is not modelled", entry.name))
                }
            }
        }
    }
    let mut settings = Settings::default();
    let mut sets = String::new();
    for (file, entry) in taken.iter().flatten() {
        let refused = |why: String| (*file, entry.span.error(why));
        settings.set(&entry.name, &entry.value).map_err(refused)?;
        if entry.name == "synchronous_standby_names"
            && application_names(&settings).len() >= limits::NODES
        {
            return Err(refused(format!("over the limit of {} nodes", limits::NODES)));
        }
        let value = quote(entry.value.as_bytes());
        sets += &format!("set pg1 {} = {value}  # {}\n", entry.name, place(files[*file].0, entry));
    }
    let standbys = declare(&application_names(&settings));
    Ok(format!(
        "title 'An imported configuration'\nprimary pg1\n{standbys}{sets}client alice on pg1\n{notes}"
    ))
}

fn place(file: &str, entry: &Entry) -> String {
    format!(
        "{}:{}",
        file.replace(|c: char| c.is_control() || c.is_whitespace(), " "),
        entry.span.line
    )
}

/// A name for each standby that the list calls for; `None` where any name will do.
fn application_names(settings: &Settings) -> Vec<Option<&str>> {
    let Some(list) = &settings.standby_names else { return vec![None] };
    let mut names: Vec<Option<&str>> = Vec::new();
    for member in list.members.iter().filter(|member| &***member != "*") {
        if names.len() < limits::NODES
            && !names.iter().flatten().any(|name| name.eq_ignore_ascii_case(member))
        {
            names.push(Some(member));
        }
    }
    if list.members.iter().any(|member| &**member == "*") {
        names.resize((list.num_sync as usize).max(names.len() + 1).min(limits::NODES), None);
    }
    names
}

/// A standby takes its listed name where that can be a node's, and is numbered otherwise.
fn declare(names: &[Option<&str>]) -> String {
    let is_plain = |name: &&str| {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        let reserved =
            ["pg1", "alice", "all", "cluster"].iter().any(|word| word.eq_ignore_ascii_case(name));
        (1..=limits::NAME_CHARS).contains(&name.len()) && name.bytes().all(allowed) && !reserved
    };
    let is_listed =
        |node: &String| names.iter().flatten().any(|name| name.eq_ignore_ascii_case(node));
    let mut numbered = (2..).map(|number| format!("pg{number}")).filter(|node| !is_listed(node));
    let line = |name: &Option<&str>| match (name.filter(is_plain), name) {
        (Some(plain), _) => format!("standby {}\n", plain.to_ascii_lowercase()),
        (None, name) => {
            let alias = name.map(|name| format!(" name {}", quote(name.as_bytes())));
            format!(
                "standby {}{}\n",
                numbered.next().unwrap_or_default(),
                alias.unwrap_or_default()
            )
        }
    };
    names.iter().map(line).collect()
}
