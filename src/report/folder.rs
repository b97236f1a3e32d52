//! Writes results into a folder, whole or not at all, and never at the cost of somebody else's file.
//!
//! A manifest in the folder lists each file that was written, with its checksum and the command that
//! wrote it. A file that is not listed, or that has been edited since, is the user's.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::files::{Files, stays_inside};

const MANIFEST: &str = ".tabletsim";
const STAGING: &str = ".tabletsim-staging";

/// Why results were not written. The folder is as it was.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// One of the user's own files is where a result would go.
    #[error(
        "`{}` is in the way: tabletsim did not write it, or it has been edited since. Move it, or choose another folder with -o",
        .0.display()
    )]
    InTheWay(PathBuf),
    /// The system refused.
    #[error("cannot write `{}`: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

fn failed_at(path: &Path) -> impl FnOnce(io::Error) -> WriteError {
    move |cause| WriteError::Io { path: path.to_owned(), cause }
}

/// The folder that a command's results go to.
#[derive(Debug, Clone)]
pub struct Folder {
    root: PathBuf,
    command: &'static str,
}

impl Folder {
    /// The folder at `root`, as written by `command`, such as `"run"`. It need not exist yet.
    pub fn new(root: impl Into<PathBuf>, command: &'static str) -> Self {
        Self { root: root.into(), command }
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// The command that writes to it.
    pub(crate) fn command(&self) -> &'static str {
        self.command
    }

    /// Fails if one of the user's files is at any of `paths`. Asking first saves a long run from being wasted.
    pub fn check_free(&self, paths: &[&str]) -> Result<(), WriteError> {
        let listed = self.listed();
        paths.iter().try_for_each(|path| self.check_one(path, &listed))
    }

    /// The paths that writing `files` would add, change or remove.
    pub fn outdated(&self, files: &Files) -> Vec<String> {
        let changed =
            files.iter().filter(|(path, content)| !fs::read(self.root.join(path)).is_ok_and(|old| old == *content));
        let stale =
            self.listed().into_iter().filter(|entry| entry.command == self.command && files.get(&entry.path).is_none());
        changed.map(|(path, _)| path.to_owned()).chain(stale.map(|entry| entry.path)).collect()
    }

    /// Writes `files` and removes what the same command wrote earlier and no longer does.
    pub fn write(&self, files: &Files) -> Result<(), WriteError> {
        if self.root.is_file() {
            return Err(WriteError::InTheWay(self.root.clone()));
        }
        let is_new = !self.root.exists();
        fs::create_dir_all(&self.root).map_err(failed_at(&self.root))?;
        let path = self.root.join(MANIFEST);
        let options = File::options().read(true).write(true).create(true).truncate(false).clone();
        let mut manifest = options.open(&path).map_err(failed_at(&self.root))?;
        // Commands that share a folder take turns. Some network file systems have no locks, which is no reason to fail.
        manifest.lock().ok();

        let outcome = self.replace(files, &mut manifest);
        fs::remove_dir_all(self.root.join(STAGING)).ok();
        if manifest.metadata().is_ok_and(|manifest| manifest.len() == 0) {
            fs::remove_file(path).ok();
        }
        if is_new && outcome.is_err() {
            fs::remove_dir(&self.root).ok();
        }
        outcome
    }

    fn replace(&self, files: &Files, manifest: &mut File) -> Result<(), WriteError> {
        let mut text = Vec::new();
        manifest.read_to_end(&mut text).map_err(failed_at(&self.root))?;
        let listed = Entry::parse_all(&text);
        files.iter().try_for_each(|(path, _)| self.check_one(path, &listed))?;
        self.stage(files)?;

        // Until the swap is over both generations are listed, so that a kill leaves no file unclaimed.
        let mut entries: Vec<_> = files.iter().map(|(path, content)| Entry::new(self.command, path, content)).collect();
        manifest.write_all(format!("\n{}", Entry::format_all(&entries)).as_bytes()).map_err(failed_at(&self.root))?;
        self.swap_in(files)?;

        for earlier in listed.into_iter().filter(|entry| files.get(&entry.path).is_none() && self.holds(entry)) {
            if earlier.command != self.command || self.remove(&earlier.path).is_err() {
                entries.push(earlier);
            }
        }
        let text = Entry::format_all(&entries);
        let rewritten = manifest.rewind().and_then(|()| manifest.write_all(text.as_bytes()));
        rewritten.and_then(|()| manifest.set_len(text.len() as u64)).map_err(failed_at(&self.root))
    }

    fn listed(&self) -> Vec<Entry> {
        Entry::parse_all(&fs::read(self.root.join(MANIFEST)).unwrap_or_default())
    }

    fn check_one(&self, path: &str, listed: &[Entry]) -> Result<(), WriteError> {
        let target = self.root.join(path);
        if let Some(file) = target.ancestors().skip(1).find(|folder| folder.is_file()) {
            return Err(WriteError::InTheWay(file.to_owned()));
        }
        let is_free = target.symlink_metadata().is_err();
        if is_free || listed.iter().any(|entry| entry.path == path && self.holds(entry)) {
            Ok(())
        } else {
            Err(WriteError::InTheWay(target))
        }
    }

    /// Whether the file is still as it was written.
    fn holds(&self, entry: &Entry) -> bool {
        let path = self.root.join(&entry.path);
        path.symlink_metadata().is_ok_and(|found| found.is_file())
            && fs::read(path).is_ok_and(|content| checksum(&content) == entry.checksum)
    }

    /// Writes everything out of sight. This is where a full disk shows.
    fn stage(&self, files: &Files) -> Result<(), WriteError> {
        let staging = self.root.join(STAGING);
        fs::create_dir_all(&staging).map_err(failed_at(&self.root))?;
        files.iter().enumerate().try_for_each(|(number, (path, content))| {
            fs::write(self.staged("new", number), content).map_err(failed_at(&self.root.join(path)))
        })
    }

    fn staged(&self, generation: &str, number: usize) -> PathBuf {
        self.root.join(STAGING).join(format!("{generation}-{number}"))
    }

    /// Renames the staged files into place, and puts the earlier ones back if any rename fails.
    fn swap_in(&self, files: &Files) -> Result<(), WriteError> {
        let mut renamed = Vec::new();
        let mut rename = |from: PathBuf, to: PathBuf| fs::rename(&from, &to).map(|()| renamed.push((from, to)));
        let outcome = files.iter().enumerate().try_for_each(|(number, (path, _))| {
            let target = self.root.join(path);
            fs::create_dir_all(target.parent().unwrap_or(&self.root)).map_err(failed_at(&target))?;
            if target.exists() {
                rename(target.clone(), self.staged("old", number)).map_err(failed_at(&target))?;
            }
            rename(self.staged("new", number), target.clone()).map_err(failed_at(&target))
        });
        if outcome.is_err() {
            for (from, to) in renamed.iter().rev() {
                fs::rename(to, from).ok();
            }
        }
        outcome
    }

    /// Removes a file, and the folders that this leaves empty.
    fn remove(&self, path: &str) -> io::Result<()> {
        fs::remove_file(self.root.join(path))?;
        for folder in Path::new(path).ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()) {
            fs::remove_dir(self.root.join(folder)).ok();
        }
        Ok(())
    }
}

/// A line of the manifest.
struct Entry {
    checksum: String,
    command: String,
    path: String,
}

impl Entry {
    fn new(command: &str, path: &str, content: &[u8]) -> Self {
        Self { checksum: checksum(content), command: command.to_owned(), path: path.to_owned() }
    }

    fn parse_all(manifest: &[u8]) -> Vec<Self> {
        let parse = |line: &str| {
            let mut words = line.splitn(3, ' ').map(str::to_owned);
            Some(Self { checksum: words.next()?, command: words.next()?, path: words.next()? })
        };
        String::from_utf8_lossy(manifest).lines().filter_map(parse).filter(|entry| stays_inside(&entry.path)).collect()
    }

    fn format_all(entries: &[Self]) -> String {
        entries.iter().map(|entry| format!("{} {} {}\n", entry.checksum, entry.command, entry.path)).collect()
    }
}

fn checksum(content: &[u8]) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(content);
    format!("{:08x}-{}", crc.sum(), content.len())
}
