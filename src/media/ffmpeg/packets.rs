//! Lists the streams and packets that an ffmpeg command outputs, through its `framecrc` format.

use std::process::Command;
use std::sync::mpsc;

use super::reader::read_line;
use super::{OUTPUT_TIMEOUT, Process, TIMEOUT_ERROR};

const KEY_FLAG: u32 = 1;
const CORRUPT_FLAG: u32 = 2;
const DISCARD_FLAG: u32 = 4;

/// One output stream. A property that does not apply to its kind of media has the default value.
#[derive(Default)]
pub struct ListedStream {
    /// ffmpeg's name for the codec, such as `h264`.
    pub codec: String,
    /// The unit of the packets' times.
    pub time_base: Fraction,
    pub size: [u32; 2],
    /// A pixel's width over its height, which is 0 if it is unknown.
    pub pixel_aspect: Fraction,
    /// The packets in the file's order.
    pub packets: Vec<Packet>,
}

#[derive(Clone, Copy, Default)]
pub struct Fraction {
    pub numerator: u32,
    pub denominator: u32,
}

/// One packet. Its times are in the stream's time base.
pub struct Packet {
    /// The decoding timestamp.
    pub dts: Option<i64>,
    /// The presentation timestamp.
    pub pts: Option<i64>,
    pub duration: i64,
    pub bytes: u64,
    pub is_key: bool,
    /// Whether the container shows that some of the packet's data may be missing.
    pub is_corrupt: bool,
    /// Whether the packet is never played, and is only there for others to be decoded from.
    pub is_discarded: bool,
}

/// Runs an ffmpeg `command` that already has its input, stream maps and codecs, and returns the streams and packets
/// that it outputs. On success there is at least one stream.
pub fn list_streams(command: &mut Command) -> Result<Vec<ListedStream>, String> {
    let (sender, lines) = mpsc::sync_channel(256);
    command.args(["-f", "framecrc", "pipe:1"]);
    let _process = Process::start(command, read_line, move |line| sender.send(line).is_ok())?;
    let mut streams = Vec::new();
    loop {
        match lines.recv_timeout(OUTPUT_TIMEOUT).map_err(|_| TIMEOUT_ERROR)? {
            Ok(line) if line.starts_with('#') => parse_header_line(&line, &mut streams),
            Ok(line) => parse_packet_line(&line, &mut streams),
            // The end of the output also arrives as an error.
            Err(cause) if streams.is_empty() => return Err(cause),
            Err(_) => return Ok(streams),
        };
    }
}

/// Parses a `framecrc` header line such as `#codec_id 0: h264`, and stores the property in the one of `streams` that it
/// names. Returns `None` if the line is malformed or irrelevant.
fn parse_header_line(line: &str, streams: &mut Vec<ListedStream>) -> Option<()> {
    let (label, value) = line.split_once(':')?;
    let (name, index) = label.split_once(' ')?;
    let value = value.trim();
    // The time base is the first property of each stream.
    if name == "#tb" {
        streams.push(ListedStream::default());
    }
    let stream = streams.get_mut(index.parse::<usize>().ok()?)?;
    match name {
        "#tb" => stream.time_base = Fraction::parse(value)?,
        "#codec_id" => stream.codec = value.to_owned(),
        "#sar" => stream.pixel_aspect = Fraction::parse(value)?,
        "#dimensions" => {
            let (width, height) = value.split_once('x')?;
            stream.size = [width.parse().ok()?, height.parse().ok()?];
        }
        _ => return None,
    }
    Some(())
}

/// Parses a `framecrc` line of the form `stream, dts, pts, duration, size, checksum, F=0x4`, and appends the packet to
/// the one of `streams` that it names. Returns `None` if the line has another form.
fn parse_packet_line(line: &str, streams: &mut [ListedStream]) -> Option<()> {
    let fields: Vec<&str> = line.split(',').map(str::trim).collect();
    let [index, dts, pts, duration, bytes, rest @ ..] = fields.as_slice() else {
        return None;
    };
    // ffmpeg writes `i64::MIN` for a missing timestamp.
    let timestamp = |field: &str| field.parse().ok().filter(|&ticks| ticks != i64::MIN);
    let flags = match rest.iter().find_map(|field| field.strip_prefix("F=0x")) {
        Some(hex) => u32::from_str_radix(hex, 16).ok()?,
        // The flags are left out for a plain key frame.
        None => KEY_FLAG,
    };
    let packet = Packet {
        dts: timestamp(dts),
        pts: timestamp(pts),
        duration: duration.parse().ok()?,
        bytes: bytes.parse().ok()?,
        is_key: flags & KEY_FLAG != 0,
        is_corrupt: flags & CORRUPT_FLAG != 0,
        is_discarded: flags & DISCARD_FLAG != 0,
    };
    streams.get_mut(index.parse::<usize>().ok()?)?.packets.push(packet);
    Some(())
}

impl Fraction {
    /// Parses a fraction such as `1/25`.
    fn parse(text: &str) -> Option<Self> {
        let (numerator, denominator) = text.split_once('/')?;
        Some(Self {
            numerator: numerator.parse().ok()?,
            denominator: denominator.parse().ok()?,
        })
    }

    pub fn value(self) -> f64 {
        f64::from(self.numerator) / f64::from(self.denominator)
    }
}
