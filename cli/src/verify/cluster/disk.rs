//! The harness's side of `disk_hook.c`: the files through which a node's disk is stalled, and
//! through which it tells what a power loss would take.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::account::Account;
use super::trouble::{Context, Result};

pub struct Disk<'a> {
    account: &'a Account,
    /// Syncs hang while this file exists.
    stall: PathBuf,
    /// Has a link for each WAL segment with writes that are not synced. It points at their offset.
    unsynced: PathBuf,
}

impl<'a> Disk<'a> {
    pub fn new(account: &'a Account, directory: &Path) -> Result<Self> {
        let unsynced = directory.join("unsynced");
        account.make_directory(&unsynced)?;
        Ok(Self { account, stall: directory.join("stall"), unsynced })
    }

    /// Makes the server that `command` starts use this disk.
    pub fn attach(&self, command: &mut Command) {
        command.env("WALSCOPE_STALL", &self.stall).env("WALSCOPE_UNSYNCED", &self.unsynced);
    }

    pub fn is_stalled(&self) -> bool {
        self.stall.exists()
    }

    pub fn set_stalled(&self, stalled: bool) -> Result<()> {
        match (self.is_stalled(), stalled) {
            (false, true) => self.account.write(&self.stall, ""),
            (true, false) => fs::remove_file(&self.stall).context("end the stall"),
            _ => Ok(()),
        }
    }

    /// Blanks all that was written to the segments in `wal` since their last sync.
    pub fn drop_unsynced(&self, wal: &Path) -> Result<()> {
        let blank = |mark: io::Result<fs::DirEntry>| {
            let mark = mark?;
            let offset =
                fs::read_link(mark.path())?.to_string_lossy().parse().map_err(io::Error::other)?;
            let mut options = OpenOptions::new();
            options.write(true).custom_flags(nix::libc::O_NOFOLLOW);
            let segment = match options.open(wal.join(mark.file_name())) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
                opened => opened?,
            };
            let length = segment.metadata()?.len();
            segment.set_len(offset)?;
            segment.set_len(length)
        };
        let blanked = fs::read_dir(&self.unsynced).and_then(|mut marks| marks.try_for_each(blank));
        blanked.context("drop the WAL that was not synced")?;
        self.count_as_synced()
    }

    /// For when a backup or a rewind has replaced the files. Both sync what they write.
    pub fn count_as_synced(&self) -> Result<()> {
        fs::remove_dir_all(&self.unsynced).context("forget the WAL that was not synced")?;
        self.account.make_directory(&self.unsynced)
    }
}
