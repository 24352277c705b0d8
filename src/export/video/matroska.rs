//! Just enough Matroska to send raw pictures and their sound down one pipe, where neither can hold up the other.
//!
//! The format is a tree of elements, each an id, a length and contents. The ids are those of RFC 9559.

use crate::media::audio::{SAMPLE_RATE, Stereo};
use crate::render::PixelLayout;

const EBML: u32 = 0x1A45_DFA3;
const DOC_TYPE: u32 = 0x4282;
const SEGMENT: u32 = 0x1853_8067;
const INFO: u32 = 0x1549_A966;
const TIMESTAMP_SCALE: u32 = 0x2A_D7B1;
const TRACKS: u32 = 0x1654_AE6B;
const TRACK_ENTRY: u32 = 0xAE;
const TRACK_NUMBER: u32 = 0xD7;
const TRACK_TYPE: u32 = 0x83;
const CODEC_ID: u32 = 0x86;
const DEFAULT_DURATION: u32 = 0x23_E383;
const VIDEO: u32 = 0xE0;
const PIXEL_WIDTH: u32 = 0xB0;
const PIXEL_HEIGHT: u32 = 0xBA;
const UNCOMPRESSED_FOUR_CC: u32 = 0x2E_B524;
const AUDIO: u32 = 0xE1;
const SAMPLING_FREQUENCY: u32 = 0xB5;
const CHANNELS: u32 = 0x9F;
const BIT_DEPTH: u32 = 0x6264;
const CLUSTER: u32 = 0x1F43_B675;
const TIMESTAMP: u32 = 0xE7;
const SIMPLE_BLOCK: u32 = 0xA3;

/// The length of an element that lasts until the stream ends.
const UNKNOWN_LENGTH: u64 = (1 << 56) - 1;
const NANOSECONDS_PER_TICK: u64 = 1000;
/// The tracks' numbers, which are also the format's codes for their types.
const PICTURE_TRACK: u8 = 1;
const SOUND_TRACK: u8 = 2;

/// Announces pictures in RGBA or in plain 4:2:0, and maybe stereo sound in floats.
pub fn header([width, height]: [u32; 2], fps: f64, packing: PixelLayout, has_sound: bool) -> Vec<u8> {
    let code = match packing {
        PixelLayout {
            subsampling: Some(_), ..
        } => b"I420",
        PixelLayout { is_deep: true, .. } => b"@RBA",
        PixelLayout { is_deep: false, .. } => b"RGBA",
    };
    let video = [
        number(PIXEL_WIDTH, width.into()),
        number(PIXEL_HEIGHT, height.into()),
        element(UNCOMPRESSED_FOUR_CC, code),
    ];
    let audio = [
        element(SAMPLING_FREQUENCY, &f64::from(SAMPLE_RATE).to_be_bytes()),
        number(CHANNELS, 2),
        number(BIT_DEPTH, 32),
    ];
    let picture = [
        element(VIDEO, &video.concat()),
        number(DEFAULT_DURATION, (1e9 / fps).round() as u64),
    ];
    let tracks = [
        track(PICTURE_TRACK, "V_UNCOMPRESSED", picture.concat()),
        track(SOUND_TRACK, "A_PCM/FLOAT/IEEE", element(AUDIO, &audio.concat())),
    ];
    [
        element(EBML, &element(DOC_TYPE, b"matroska")),
        head(SEGMENT, UNKNOWN_LENGTH),
        element(INFO, &number(TIMESTAMP_SCALE, NANOSECONDS_PER_TICK)),
        element(TRACKS, &tracks[..1 + usize::from(has_sound)].concat()),
    ]
    .concat()
}

/// What goes before a picture of this many bytes, which is too large to copy for nothing.
pub fn before_picture(seconds: f64, bytes: usize) -> Vec<u8> {
    cluster_head(PICTURE_TRACK, seconds, bytes)
}

pub fn sound(seconds: f64, samples: &[Stereo]) -> Vec<u8> {
    let mut cluster = cluster_head(SOUND_TRACK, seconds, size_of_val(samples));
    cluster.extend(samples.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
    cluster
}

/// A cluster of one block, up to that block's data.
fn cluster_head(track: u8, seconds: f64, bytes: usize) -> Vec<u8> {
    // The track as a one-byte length-coded number, no offset from the cluster's time, and the flag of a key frame.
    let block = [0x80 | track, 0, 0, 0x80];
    let ticks = (seconds * 1e9 / NANOSECONDS_PER_TICK as f64).round() as u64;
    let start = [
        number(TIMESTAMP, ticks),
        head(SIMPLE_BLOCK, (block.len() + bytes) as u64),
        block.into(),
    ]
    .concat();
    [head(CLUSTER, (start.len() + bytes) as u64), start].concat()
}

fn track(track: u8, codec: &str, details: Vec<u8>) -> Vec<u8> {
    let identity = [number(TRACK_NUMBER, track.into()), number(TRACK_TYPE, track.into())].concat();
    element(
        TRACK_ENTRY,
        &[identity, element(CODEC_ID, codec.as_bytes()), details].concat(),
    )
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}

fn element(id: u32, contents: &[u8]) -> Vec<u8> {
    [&head(id, contents.len() as u64), contents].concat()
}

/// Every length takes the longest form: a byte of 1, and seven for the number.
fn head(id: u32, length: u64) -> Vec<u8> {
    let id = id.to_be_bytes().into_iter().skip_while(|&byte| byte == 0);
    id.chain((1 << 56 | length).to_be_bytes()).collect()
}
