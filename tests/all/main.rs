//! All integration tests, in one binary so that they link once.

mod adaptive;
mod architecture;
mod bad_input;
mod cases;
mod channels;
mod commands;
mod compute;
mod dialects;
mod embedding;
mod export;
mod filters;
mod gallery;
mod guard;
mod hints;
#[cfg(target_os = "linux")]
mod history;
mod inspecting;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod lsp;
mod manual;
mod measuring;
mod media;
mod messages;
mod parameters;
mod platforms;
mod properties;
mod publishing;
mod saved_forms;
mod self_test;
mod shadertoy;
mod skipping;
mod source_limits;
mod support;
mod timeouts;
#[cfg(target_os = "linux")]
mod window;
