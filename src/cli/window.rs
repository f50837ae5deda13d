//! Dropping a file on the program in Windows opens a console, which closes as the program ends, message and all.

use std::io::{self, IsTerminal};

use super::console;

/// Waits for Enter, if a person sees the window and it would otherwise close.
pub fn keep_open() {
    // A program that calls this one may give it a hidden console, but then takes the messages through a pipe.
    if is_alone_in_console() && io::stdin().is_terminal() && io::stderr().is_terminal() {
        console::say("\nPress Enter to close this window.\n");
        _ = io::stdin().read_line(&mut String::new());
    }
}

/// A shell shares its console with the programs that it starts, and keeps it open.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library cannot ask this")]
fn is_alone_in_console() -> bool {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetConsoleProcessList(processes: *mut u32, capacity: u32) -> u32;
    }
    let mut process = 0;
    // SAFETY: the call writes at most `capacity` numbers, and returns how many processes there are.
    unsafe { GetConsoleProcessList(&raw mut process, 1) == 1 }
}

#[cfg(not(windows))]
fn is_alone_in_console() -> bool {
    false
}
