//! The names of options in messages. A user of the command line sees a flag such as `--media`, and a program that uses
//! the library sees the corresponding field, such as `LoadOptions::media_folders`.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

static USES_FLAG_NAMES: AtomicBool = AtomicBool::new(false);

/// The two names of one option. Displaying it prints the name that suits the current program.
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

/// Makes all later messages name options by their command-line flags. The command line calls this when it starts.
pub fn use_flag_names() {
    USES_FLAG_NAMES.store(true, Ordering::Relaxed);
}

impl fmt::Display for OptionName {
    /// Writes the option's command-line flag after [`use_flag_names`] has been called, and otherwise its name in the
    /// library.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if USES_FLAG_NAMES.load(Ordering::Relaxed) {
            formatter.write_str(self.flag)
        } else {
            formatter.write_str(self.field)
        }
    }
}
