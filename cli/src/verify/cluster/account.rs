//! The user that the servers run as, and files made for that user.

use std::fs::{self, DirBuilder, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt, fchown, lchown, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nix::unistd::{Uid, User};

use super::trouble::{Context, Result, Trouble};

/// Another user where we are root, as which PostgreSQL refuses to run; else our own.
pub struct Account(Option<User>);

impl Account {
    pub fn choose() -> Result<Self> {
        if !Uid::effective().is_root() {
            return Ok(Self(None));
        }
        let known = |name| User::from_name(name).ok().flatten().filter(|user| !user.uid.is_root());
        let user = known("postgres").or_else(|| known("nobody")).ok_or_else(|| {
            let why = "PostgreSQL does not run as root, and there is no user \"postgres\" or \
                       \"nobody\" to run it as; run walscope as an ordinary user";
            Trouble::Broken(why.into())
        })?;
        Ok(Self(Some(user)))
    }

    pub fn is_other(&self) -> bool {
        self.0.is_some()
    }

    pub fn switch(&self, command: &mut Command) {
        if let Some(user) = &self.0 {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
    }

    /// Hands over a file or directory that we made.
    pub fn give(&self, path: &Path) -> io::Result<()> {
        self.0
            .as_ref()
            .map_or(Ok(()), |user| lchown(path, Some(user.uid.as_raw()), Some(user.gid.as_raw())))
    }

    /// Makes a directory that no other user can enter.
    pub fn make_directory(&self, path: &Path) -> Result<()> {
        let made = DirBuilder::new().mode(0o700).create(path).and_then(|()| self.give(path));
        made.context(format_args!("create {}", path.display()))
    }

    /// Replaces a file in one step, so that a reload never reads half of it. Whatever was there is
    /// never opened, so a link cannot redirect the write.
    pub fn write(&self, path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
        let draft = path.with_extension("new");
        let write = || {
            let mut file =
                OpenOptions::new().write(true).create_new(true).mode(0o600).open(&draft)?;
            file.write_all(content.as_ref())?;
            if let Some(user) = &self.0 {
                fchown(&file, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
            }
            fs::rename(&draft, path)
        };
        write().context(format_args!("write {}", path.display()))
    }

    /// Copies a file or a tree. With `share`, a file that anyone may read is linked instead, where
    /// the file system allows; it keeps its owner and its permissions.
    pub fn copy(&self, from: &Path, to: &Path, share: bool) -> Result<()> {
        let doing = format_args!("copy {}", from.display());
        let source = fs::symlink_metadata(from).context(doing)?;
        if source.is_dir() {
            self.make_directory(to)?;
            for entry in fs::read_dir(from).context(doing)? {
                let name = entry.context(doing)?.file_name();
                self.copy(&from.join(&name), &to.join(&name), share)?;
            }
            return Ok(());
        }
        if source.is_symlink() {
            return fs::read_link(from).and_then(|target| symlink(target, to)).context(doing);
        }
        let mode = source.permissions().mode();
        let public = mode & 0o004 != 0 && (mode & 0o100 == 0 || mode & 0o001 != 0);
        if !source.is_file() || (share && public && fs::hard_link(from, to).is_ok()) {
            return Ok(());
        }
        fs::copy(from, to).context(doing)?;
        fs::set_permissions(to, Permissions::from_mode(mode & 0o700)).context(doing)?;
        self.give(to).context(doing)
    }
}
