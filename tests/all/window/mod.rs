//! Tests of the real binary in a real window. Each test starts its own display server.

mod captures;
mod debugging;
mod desktop;
pub mod display;
mod editor;
mod errors;
mod filters;
mod harness;
mod input;
mod input_audio;
mod keep_awake;
mod midi;
mod osc;
mod pasting;
mod platforms;
mod playback;
mod playlists;
mod presentation;
mod recordings;
mod reloading;
mod replay;
mod show;
mod slow_shaders;
mod speakers;
mod studio;
mod wayland;
mod widgets;
