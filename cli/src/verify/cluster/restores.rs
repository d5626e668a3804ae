//! Backups that are kept, and the nodes that are restored from them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use walscope_core::kernel::{DAY, HOUR, MINUTE, SECOND, Time};
use walscope_core::postgres::{RestoreOptions, Target};

use super::Cluster;
use super::node::{Node, check_setting};
use super::places::ARCHIVE;
use super::trouble::{Context, Result, Trouble};

/// The Julian day of 1 January 1970.
const EPOCH_DAY: u64 = 2_440_588;

pub struct Backup {
    label: String,
    data: PathBuf,
    settings: BTreeMap<&'static str, String>,
    /// The name of the first segment that it needs.
    first_segment: String,
}

impl Cluster<'_> {
    /// A wait begins, at this time of the scenario's.
    pub fn note_time(&mut self, time: Time) {
        self.times.push((time, SystemTime::now()));
    }

    /// Real statements take time and the scenario's do not, so it goes by the wait that `time` is in.
    fn timestamp(&self, time: Time) -> String {
        let (began, real) = self
            .times
            .iter()
            .rfind(|(began, _)| *began <= time)
            .copied()
            .unwrap_or((time, SystemTime::now()));
        let since = real.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
            + Duration::from_micros(time - began);
        let at = since.as_micros() as Time;
        let (day, hours, minutes, seconds) =
            (EPOCH_DAY + at / DAY, at % DAY / HOUR, at % HOUR / MINUTE, at % MINUTE / SECOND);
        format!("J{day} {hours:02}:{minutes:02}:{seconds:02}.{:06}+00", at % SECOND)
    }

    fn backup_named(&self, label: &str) -> Result<usize> {
        let found = self.backups.iter().position(|backup| backup.label == label);
        found.ok_or_else(|| Trouble::Declined(format!("there is no backup {label}")))
    }

    pub(super) fn keep_backup(&mut self, label: &str, source: usize) -> Result<()> {
        if self.backup_named(label).is_ok() {
            return Err(Trouble::Declined(format!("there is already a backup {label}")));
        }
        self.require_source(source)?;
        let data = (0..)
            .map(|number| self.path(&format!("backup{number}")))
            .find(|path| !path.exists())
            .unwrap_or_default();
        self.base_backup(source, &data)?;
        let text =
            fs::read_to_string(data.join("backup_label")).context("read a backup's label")?;
        let first_segment = text
            .split_once("(file ")
            .and_then(|(_, rest)| rest.get(..24))
            .unwrap_or_default()
            .into();
        let mut settings = self.nodes[source].settings.clone();
        settings.remove("primary_conninfo");
        self.backups.push(Backup { label: label.into(), data, settings, first_segment });
        Ok(())
    }

    pub(super) fn expire(&mut self, label: &str) -> Result<()> {
        let at = self.backup_named(label)?;
        if self.network.is_dark(ARCHIVE) {
            return Err(Trouble::Declined("the archive is down".into()));
        }
        let expired = self.backups.remove(at);
        fs::remove_dir_all(&expired.data).context("remove a backup")?;
        // The first eight digits are the timeline.
        let oldest = self
            .backups
            .iter()
            .map(|backup| &backup.first_segment[8..])
            .min()
            .unwrap_or("FFFFFFFF000000FF");
        if let Some(archive) =
            self.archive.as_ref().filter(|_| expired.first_segment[8..] < *oldest)
        {
            let mut cleanup = self.sandbox.command("pg_archivecleanup");
            self.sandbox.run(cleanup.arg(&archive.files).arg(format!("00000001{oldest}")))?;
        }
        Ok(())
    }

    pub(super) fn restore(
        &mut self,
        name: &str,
        label: &str,
        options: &RestoreOptions,
    ) -> Result<()> {
        let backup = self.backup_named(label)?;
        let recovery = self.recovery_settings(options)?;
        let receiver = options
            .receiver
            .as_ref()
            .map(|name| self.node_named(name))
            .transpose()?
            .map(|node| &self.nodes[node]);
        if receiver.is_some_and(|node| node.receiver.is_none()) {
            return Err(Trouble::Declined("that is not a receiver".into()));
        }
        let received = receiver.map(Node::data).map(|data| {
            format!(
                "cp {0}/pg_wal/%f %p 2>/dev/null || cp {0}/pg_wal/%f.partial %p 2>/dev/null",
                data.display()
            )
        });
        if let Some(timeline) = &options.timeline {
            check_setting(self.sandbox, "recovery_target_timeline", timeline)?;
        }
        let number = self.declare_unmanaged_node(name)?;
        let (node, backup) = (&mut self.nodes[number], &self.backups[backup]);
        node.recovery = recovery;
        if let Some(received) = received {
            let commands: Vec<_> = node
                .plumbing
                .get("restore_command")
                .cloned()
                .into_iter()
                .chain([received])
                .collect();
            node.recovery.insert("restore_command", commands.join(" || "));
        }
        if options.with_settings {
            node.settings = backup.settings.clone();
        }
        if let Some(timeline) = &options.timeline {
            node.note("recovery_target_timeline", timeline);
        }
        self.sandbox.account.copy(&backup.data, &node.data(), false)?;
        self.sandbox.account.write(&node.data().join("recovery.signal"), "")?;
        self.nodes[number].start()
    }

    fn recovery_settings(
        &self,
        options: &RestoreOptions,
    ) -> Result<BTreeMap<&'static str, String>> {
        let xid = |client: &str| {
            Ok(self.clients[self.client_named(client)?]
                .last_answered()?
                .0
                .field(0)
                .unwrap_or_default()
                .to_owned())
        };
        let (name, value) = match &options.targets[..] {
            [] => return Ok(BTreeMap::new()),
            [Target::Mark(mark)] => ("recovery_target_name", mark.to_string()),
            [Target::Before(client) | Target::After(client)] => {
                ("recovery_target_xid", xid(client)?)
            }
            [Target::Time(time)] => ("recovery_target_time", self.timestamp(*time)),
            [Target::Immediate] => ("recovery_target", "immediate".into()),
            _ => return Err(Trouble::Declined("multiple recovery targets specified".into())),
        };
        check_setting(self.sandbox, name, &value)?;
        let is_inclusive = !matches!(options.targets[0], Target::Before(_));
        let action = if options.promote { "promote" } else { "pause" };
        Ok([
            (name, value),
            ("recovery_target_inclusive", is_inclusive.to_string()),
            ("recovery_target_action", action.into()),
        ]
        .into())
    }
}
