//! `wrlconv watch`: converts each model when it or a file that it uses is written, checks each JMS when it is exported,
//! and compares Halo problems with the last ones.

mod changes;
mod leftovers;
mod levels;
mod pending;
mod session;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use notify::{Config, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;
use wrlconv::{Error, ErrorCode, printable};

use self::pending::Pending;
use self::session::Session;
use super::args::{WatchArgs, usage_error};
use super::console::{self, DOUBTFUL, shown};

pub fn run(args: &WatchArgs) -> bool {
    if !args.folder.is_dir() {
        usage_error(&format!("{} is not a folder", args.folder.display()));
    }
    let error = match watch(args) {
        Ok(()) => Error::new(ErrorCode::Io, format!("{} is gone, or can no longer be watched", args.folder.display())),
        Err(cause) => Error::io("watch", &args.folder, std::io::Error::other(cause)),
    };
    console::say(&console::error_text(None, &error));
    false
}

fn watch(args: &WatchArgs) -> notify::Result<()> {
    let (sender, events) = mpsc::channel();
    // The search for inputs does not follow links to folders either.
    let mut watcher = RecommendedWatcher::new(sender, Config::default().with_follow_symlinks(false))?;
    let real_folder = args.folder.canonicalize()?;
    watcher.watch(&real_folder, RecursiveMode::Recursive)?;
    let mut other_folders = FxHashSet::default();

    let mut session = Session::new(args);
    let mut pending = Pending::new(real_folder.clone(), args.folder.clone());
    if !args.write.quiet {
        console::say(&format!("Watching {}. Press Ctrl-C to stop.\n", shown(&args.folder)));
    }
    session.clear_leftovers();
    pending.add_inputs_in(&args.folder);
    while args.folder.is_dir() {
        if session.handle_due(&mut pending) {
            // With a wider asset root, a model may use files outside the watched folder.
            let folders = session.referenced_files().filter_map(|file| file.parent());
            for folder in folders.filter(|folder| !folder.starts_with(&real_folder)) {
                if other_folders.insert(folder.to_owned()) {
                    watcher.watch(folder, RecursiveMode::NonRecursive).unwrap_or_else(warn);
                }
            }
        }
        // With nothing pending, this sleeps until the next event.
        match events.recv_timeout(pending.time_to_next().unwrap_or(Duration::MAX)) {
            Ok(Ok(event)) => pending.note(&event),
            Ok(Err(cause)) => warn(cause),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(())
}

/// One folder that cannot be watched is no reason to stop watching the others.
fn warn(cause: notify::Error) {
    console::say(&format!(
        "{DOUBTFUL}warning:{DOUBTFUL:#} a folder is not watched: {}\n",
        printable(&cause.to_string())
    ));
}
