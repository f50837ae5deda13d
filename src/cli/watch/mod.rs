//! `wrlconv watch`: converts each model when it or a file that it uses is written, checks each JMS when it is exported,
//! and compares Halo problems with the last ones.

mod changes;
mod levels;
mod pending;
mod scanner;
mod session;

use std::io;
use std::path::Path;
use std::sync::mpsc;

use notify::{Config, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;
use wrlconv::{Error, ErrorCode};

use self::pending::Pending;
use self::session::Session;
use super::args::{WatchArgs, usage_error};
use super::console::{self, shown};

pub fn run(args: &WatchArgs) -> bool {
    if !args.folder.is_dir() {
        usage_error(&format!("{} is not a folder", args.folder.display()));
    }
    let error = match watch(args) {
        Ok(()) => Error::new(ErrorCode::Io, format!("{} is gone, or can no longer be watched", args.folder.display())),
        Err(cause) => Error::io("watch", &args.folder, cause),
    };
    console::say(&console::error_text(None, &error));
    false
}

fn watch(args: &WatchArgs) -> io::Result<()> {
    let real_folder = args.folder.canonicalize()?;
    let (sender, events) = mpsc::channel();
    // The search for inputs does not follow links to folders either.
    let mut watcher = RecommendedWatcher::new(sender.clone(), Config::default().with_follow_symlinks(false));
    // Events only make the answer quicker. Where the system refuses to send them, the scans still find each change.
    let mut ask_for_events = |folder: &Path, mode| {
        if let Ok(watcher) = &mut watcher {
            _ = watcher.watch(folder, mode);
        }
    };
    ask_for_events(&real_folder, RecursiveMode::Recursive);
    let mut other_folders = FxHashSet::default();

    let mut session = Session::new(args);
    let mut pending = Pending::new(real_folder.clone(), args.folder.clone());
    if !args.write.quiet {
        console::say(&format!("Watching {}. Press Ctrl-C to stop.\n", shown(&args.folder)));
        session.mention_leftovers();
    }
    pending.add_inputs_in(&args.folder);
    while args.folder.is_dir() {
        if session.handle_due(&mut pending) {
            pending.set_referenced_files(session.referenced_files());
            // With a wider asset root, a model may use files outside the watched folder.
            let folders = session.referenced_files().filter_map(|file| file.parent());
            for folder in folders.filter(|folder| !folder.starts_with(&real_folder)) {
                if other_folders.insert(folder.to_owned()) {
                    ask_for_events(folder, RecursiveMode::NonRecursive);
                }
            }
        }
        if let Ok(Ok(event)) = events.recv_timeout(pending.time_to_next()) {
            pending.note(&event);
        }
        // Events that came during a long conversion go first, so that a scan does not find the same changes again.
        for event in events.try_iter().flatten() {
            pending.note(&event);
        }
        pending.scan_if_due();
    }
    Ok(())
}
