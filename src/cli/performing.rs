//! The window's options for a show.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use clap::Args;

use super::options::seconds;

#[derive(Args)]
#[command(next_help_heading = "Performing")]
pub struct Performing {
    /// Lets nothing but the shader onto the picture; the studio and errors get a second window
    #[arg(long)]
    pub show: bool,
    /// Starts in fullscreen
    #[arg(long)]
    pub fullscreen: bool,
    /// The monitor to open on, counted from 1 and from the left
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub monitor: Option<u32>,
    /// Goes on to a playlist's next shader after this many seconds
    #[arg(long, value_name = "S", value_parser = period)]
    pub every: Option<f64>,
    /// The seconds that one shader takes to give way to the next; 0 is a cut
    #[arg(long, value_name = "S", value_parser = seconds, default_value_t = 1.0)]
    pub fade: f64,
    /// The transition shader that does so [default: a crossfade]
    #[arg(long, value_name = "SHADER")]
    pub transition: Option<PathBuf>,
    /// Listens for OSC on this UDP port, on 127.0.0.1 unless an address is given
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = address)]
    pub osc: Option<SocketAddr>,
    /// Listens to all MIDI controllers
    #[arg(long)]
    pub midi: bool,
    /// Listens only to those whose names contain this
    #[arg(long, value_name = "NAME")]
    pub midi_port: Option<String>,
    /// Part of the name of the input that microphone channels hear, which allows it; `doctor` lists them
    #[arg(long, value_name = "NAME")]
    pub sound_input: Option<String>,
}

fn period(text: &str) -> Result<f64, &'static str> {
    seconds(text)
        .ok()
        .filter(|&seconds| seconds > 0.0)
        .ok_or("give seconds, above 0")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let local = text.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    local
        .or_else(|_| text.parse())
        .map_err(|_| "give a port such as 9000, or an address and a port such as 0.0.0.0:9000")
}
