//! The real binary in a real window, on a display of each test's own.

mod captures;
mod desktop;
pub mod display;
mod editor;
mod errors;
mod filters;
mod findings;
mod harness;
mod input;
mod input_audio;
mod keep_awake;
mod midi;
mod moments;
mod osc;
mod pasting;
mod platforms;
mod playing;
mod playlists;
mod presentation;
mod recordings;
mod reloading;
mod show;
mod slow_shaders;
mod speakers;
mod studio;
mod wayland;
mod widgets;
