//! Checks the manual against the program and the repository.
//!
//! `examples` runs every `halfshade` command line that the manual and the help show. `links` checks that every relative
//! link resolves. Both read the pages when the test runs, so a new example or link is checked without a change here.

#[cfg(target_os = "linux")]
mod examples;
mod links;
mod page;
