//! The window's options for live shows: fullscreen, playlists, OSC, MIDI and the audio input.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use clap::Args;

use super::values::{parse_positive_seconds, parse_seconds};
use crate::cli::help::heading;

#[derive(Args)]
#[command(next_help_heading = heading::SHOW)]
pub struct ShowArguments {
    /// Show mode: display only the shader, and put the studio, errors and notices in a second window
    #[arg(long)]
    pub show: bool,
    /// Start in fullscreen
    #[arg(long)]
    pub fullscreen: bool,
    /// Open the window on this monitor, counting from 1 and from the left
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub monitor: Option<u32>,
    /// Advance to the playlist's next shader every S seconds
    #[arg(long, value_name = "S", value_parser = parse_positive_seconds)]
    pub every: Option<f64>,
    /// The length of the fade between two shaders, in seconds. 0 gives a hard cut
    #[arg(long, value_name = "S", value_parser = parse_seconds, default_value_t = 1.0)]
    pub fade: f64,
    /// The transition shader for the fade between two shaders [default: a crossfade]
    #[arg(long, value_name = "SHADER")]
    pub transition: Option<PathBuf>,
    /// Listen for OSC messages on this UDP port. The address is 127.0.0.1 unless you give one
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = parse_listen_address)]
    #[arg(help_heading = heading::CONTROLLERS)]
    pub osc: Option<SocketAddr>,
    /// Listen to all MIDI controllers
    #[arg(long, help_heading = heading::CONTROLLERS)]
    midi: bool,
    /// Listen only to the MIDI controllers whose names contain NAME
    #[arg(long, value_name = "NAME", help_heading = heading::CONTROLLERS)]
    midi_port: Option<String>,
    /// Use the audio input whose name contains NAME as the microphone. Implies --allow microphone. `halfshade doctor`
    /// lists the inputs
    #[arg(long, value_name = "NAME", help_heading = heading::SHADER_INPUTS)]
    pub sound_input: Option<String>,
}

impl ShowArguments {
    /// Returns the text that a MIDI port's name must contain for the window to listen to it, or `None` if MIDI is off.
    /// For `--midi` the text is empty, which matches every port.
    pub fn midi_port_filter(&self) -> Option<String> {
        match &self.midi_port {
            Some(name) => Some(name.clone()),
            None if self.midi => Some(String::new()),
            None => None,
        }
    }
}

/// Parses `ADDRESS:PORT`, or a port alone, which means that port on 127.0.0.1.
fn parse_listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    text.parse()
        .map_err(|_| "give a port such as 9000, or an address and a port such as 0.0.0.0:9000")
}
