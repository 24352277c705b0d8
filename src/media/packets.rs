//! Lists the packets of one stream of a file through ffmpeg, which decodes nothing for it.

use std::process::Command;
use std::sync::mpsc;

use super::ffmpeg::{self, NO_ANSWER, PATIENCE, Process};

const KEY: u32 = 1;
/// The flag of a packet that is only there for others to be decoded from.
const DISCARDED: u32 = 4;

#[derive(Default)]
pub struct Packets {
    /// The unit of time, in seconds.
    pub tick: f64,
    /// In the file's order, without those that are never played.
    pub list: Vec<Packet>,
}

/// Times are in ticks.
pub struct Packet {
    pub decoded_at: Option<i64>,
    pub shown_at: Option<i64>,
    pub duration: i64,
    pub is_key: bool,
}

impl Packets {
    /// Takes a command that has its input and maps one stream. The list is never empty.
    pub fn list(command: &mut Command) -> Result<Self, String> {
        let (sender, lines) = mpsc::sync_channel(256);
        command.args(["-c", "copy", "-f", "framecrc", "pipe:1"]);
        let _process = Process::start(command, ffmpeg::line, move |line| sender.send(line).is_ok())?;
        let mut packets = Self::default();
        loop {
            match lines.recv_timeout(PATIENCE).map_err(|_| NO_ANSWER)? {
                Ok(line) => drop(packets.read(&line)),
                Err(cause) if packets.list.is_empty() || !packets.tick.is_normal() => return Err(cause),
                Err(_) => return Ok(packets),
            }
        }
    }

    /// Takes "#tb 0: 1/30000" or "stream, dts, pts, duration, size, checksum, F=0x4", and skips other lines.
    fn read(&mut self, line: &str) -> Option<()> {
        if let Some(fraction) = line.strip_prefix("#tb 0:") {
            let (above, below) = fraction.trim().split_once('/')?;
            self.tick = above.parse::<f64>().ok()? / below.parse::<f64>().ok()?;
        }
        let fields: Vec<_> = line.split(',').map(str::trim).collect();
        let number = |field: usize| fields.get(field)?.parse().ok().filter(|&number| number != i64::MIN);
        let flags = fields
            .iter()
            .find_map(|field| u32::from_str_radix(field.strip_prefix("F=0x")?, 16).ok());
        // The flags are left out for a plain key frame.
        let flags = flags.unwrap_or(KEY);
        if flags & DISCARDED == 0 {
            let is_key = flags & KEY != 0;
            self.list.push(Packet {
                decoded_at: number(1),
                shown_at: number(2),
                duration: number(3)?,
                is_key,
            });
        }
        Some(())
    }
}
