//! Tests of the session with a fake clock and no display. Builds and frames are real, and take no time on that clock.

mod captures;
mod comparing;
mod events;
mod gpu_loss;
mod history;
mod pacing;
mod playlists;
mod quality;
mod reloading;
mod rig;
mod supersampling;
mod transport;
