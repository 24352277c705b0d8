//! How a message names an option: as a field of the library's, or as a flag once the command line is running.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

static NAMES_FLAGS: AtomicBool = AtomicBool::new(false);

pub struct OptionName {
    flag: &'static str,
    field: &'static str,
}

pub const ALLOW: OptionName = OptionName {
    flag: "--allow",
    field: "`SceneOptions::allowed`",
};
pub const GHOSTTY: OptionName = OptionName {
    flag: "--dialect ghostty",
    field: "`Viewer::Ghostty` as `LoadOptions::dialect`",
};
pub const INPUT: OptionName = OptionName {
    flag: "--input",
    field: "`Filtering::inputs`",
};
pub const INCLUDE: OptionName = OptionName {
    flag: "-I",
    field: "`LoadOptions::include_folders`",
};
pub const LOOP_BUDGET: OptionName = OptionName {
    flag: "--loop-budget",
    field: "`SceneOptions::loop_budget`",
};
pub const MEDIA: OptionName = OptionName {
    flag: "--media",
    field: "`LoadOptions::media_folders`",
};
pub const PICK: OptionName = OptionName {
    flag: "--pick",
    field: "`LoadOptions::pick`",
};
pub const SIZE: OptionName = OptionName {
    flag: "--size",
    field: "size",
};
pub const TEXTURE: OptionName = OptionName {
    flag: "--texture",
    field: "`LoadOptions::textures`",
};

pub fn use_flag_names() {
    NAMES_FLAGS.store(true, Ordering::Relaxed);
}

impl fmt::Display for OptionName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if NAMES_FLAGS.load(Ordering::Relaxed) {
            self.flag
        } else {
            self.field
        })
    }
}
