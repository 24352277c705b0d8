//! The command lines that need special treatment. A test fails if no page shows one of them any more.

/// A command line that is not run. Only its options are checked.
pub struct CannotRun {
    pub command: &'static str,
    pub reason: &'static str,
}

pub const CANNOT_RUN: &[CannotRun] = &[
    CannotRun {
        command: "halfshade doctor --adapter nvidia",
        reason: "needs an NVIDIA GPU",
    },
    CannotRun {
        command: "halfshade doctor --self-test",
        reason: "takes long, and cases.rs and self_test.rs run its parts",
    },
];

/// A command that a sentence names without its required arguments. It is run with `arguments` added.
pub struct Incomplete {
    pub command: &'static str,
    pub arguments: &'static str,
}

pub const INCOMPLETE: &[Incomplete] = &[
    Incomplete {
        command: "halfshade render",
        arguments: "SHADER -o OUT",
    },
    Incomplete {
        command: "halfshade profile",
        arguments: "SHADER",
    },
];

/// A command line whose window shows an error that contains `message`, as its page says it will.
pub struct ShowsError {
    pub command: &'static str,
    pub message: &'static str,
}

pub const SHOWS_ERROR: &[ShowsError] = &[ShowsError {
    command: "halfshade pawn.glsl --edit",
    message: "the file is empty",
}];
