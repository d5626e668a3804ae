//! A copy of an installation that the servers' user cannot reach, such as one under root's home.
//! Opening that directory up is not ours to do.

use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use memchr::{memchr, memmem};

use super::account::Account;
use super::installation::{Installation, PROGRAMS};
use super::trouble::{Context, Result};

/// Makes the copy in `mirror`, and returns the directory of its programs. PostgreSQL finds its
/// other files relative to those.
pub fn create(installation: &Installation, account: &Account, mirror: &Path) -> Result<PathBuf> {
    let mut parts = installation.support_directories();
    let programs = PROGRAMS.map(|program| installation.bin.join(program));
    if !parts.iter().any(|part| installation.bin.starts_with(part)) {
        parts.extend(programs.clone());
    }
    let shared = |prefix: &&Path| parts.iter().all(|part| part.starts_with(prefix));
    let prefix = installation.bin.ancestors().find(shared).unwrap_or(Path::new("/"));
    let place = |part: &Path| mirror.join(part.strip_prefix(prefix).unwrap_or(part));
    for part in &parts {
        let target = place(part);
        let absent: Vec<_> = target.ancestors().skip(1).filter(|dir| !dir.exists()).collect();
        absent.iter().rev().try_for_each(|dir| account.make_directory(dir))?;
        account.copy(part, &target, true)?;
    }
    if prefix.join("conda-meta").is_dir() {
        for program in &programs {
            let doing = format_args!("copy {}", program.display());
            let mut image = fs::read(program).context(doing)?;
            move_prefix(&mut image, prefix.as_os_str().as_bytes(), mirror.as_os_str().as_bytes());
            account.write(&place(program), image)?;
            fs::set_permissions(place(program), Permissions::from_mode(0o700)).context(doing)?;
        }
    }
    Ok(place(&installation.bin))
}

/// Conda's builds use absolute paths instead. The installer writes those into each program, in
/// strings with room to spare, and they can be rewritten in the same way.
fn move_prefix(image: &mut [u8], old: &[u8], new: &[u8]) {
    let starts: Vec<_> = memmem::find_iter(image, old).collect();
    // From the last, so that a longer prefix shifts no match that is still to come.
    for start in starts.into_iter().rev() {
        let string = &mut image[start..];
        let Some(length) = memchr(0, string) else { continue };
        let room = length + string[length..].iter().take_while(|byte| **byte == 0).count();
        let moved = [new, &string[old.len()..length]].concat();
        if moved.len() < room {
            string[..length].fill(0);
            string[..moved.len()].copy_from_slice(&moved);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_prefix_grows_into_its_padding_and_never_past_it() {
        let mut image = *b"/a/lib:/a/bin\0\0\0\0\0next\0/a/x\0last";
        super::move_prefix(&mut image, b"/a", b"/new");
        assert_eq!(&image, b"/new/lib:/new/bin\0next\0/a/x\0last");
    }
}
