//! All integration tests, in one binary so that they link once.

mod bad_input;
mod cases;
mod channels;
mod commands;
mod export;
mod gallery;
mod guard;
mod library;
mod media;
mod messages;
mod shadertoy;
mod support;
#[cfg(target_os = "linux")]
mod window;
