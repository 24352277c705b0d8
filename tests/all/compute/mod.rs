//! Storage, compute passes and sized buffers, and the viewers whose files are made of them.

mod bonzomatic;
mod faults;
mod own;
mod redrawn_frames;
mod toys;
mod twigl;

use crate::support::{Folder, GREEN, assert_flat};

/// Frame 5.
const MOMENT: &str = "--size 40x24 --fps 2 --time 2.5";

fn with_file(name: &str, source: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, source);
    folder
}

/// By both paths, and it translates for every back end.
fn assert_green(folder: &Folder, arguments: &str) {
    for path in ["fragment", "compute"] {
        assert_flat(
            &folder.render(&format!("{arguments} {MOMENT} --path {path}")),
            GREEN,
            &format!("{arguments}, {path}"),
        );
    }
    folder.run(&format!("check {arguments} --target all")).succeeded();
}
