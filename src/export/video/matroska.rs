//! Writes just enough Matroska to send ffmpeg raw frames with timestamps, and audio between them, down one pipe. With
//! a pipe for each, ffmpeg could wait on one while halfshade waits on the other.
//!
//! A Matroska stream is a tree of elements, each of which is an id, a length and the contents. The ids and their names
//! are those of RFC 9559.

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
/// The number of the video track, which is also Matroska's code for that type of track.
const VIDEO_TRACK: u8 = 1;
/// The number of the audio track, which is also Matroska's code for that type of track.
const AUDIO_TRACK: u8 = 2;

/// Returns the start of a stream with a video track and, if `has_audio` is set, a track of stereo floats.
///
/// `layout` must be RGBA, or 8-bit YUV 4:2:0 with no alpha.
pub fn stream_header(size: [u32; 2], fps: f64, layout: PixelLayout, has_audio: bool) -> Vec<u8> {
    let mut tracks = video_track(size, fps, layout);
    if has_audio {
        tracks.extend(audio_track());
    }
    let elements = [
        element(EBML, &element(DOC_TYPE, b"matroska")),
        element_header(SEGMENT, UNKNOWN_LENGTH),
        element(INFO, &integer_element(TIMESTAMP_SCALE, NANOSECONDS_PER_TICK)),
        element(TRACKS, &tracks),
    ];
    elements.concat()
}

/// Returns the bytes that go before a video frame of `frame_bytes` that starts at `seconds`. The caller writes the
/// frame itself, which saves copying it.
pub fn frame_header(seconds: f64, frame_bytes: usize) -> Vec<u8> {
    cluster_header(VIDEO_TRACK, seconds, frame_bytes)
}

/// Returns a complete cluster that holds audio `samples` starting at `seconds`.
pub fn audio_cluster(seconds: f64, samples: &[Stereo]) -> Vec<u8> {
    let mut cluster = cluster_header(AUDIO_TRACK, seconds, size_of_val(samples));
    for value in samples.as_flattened() {
        cluster.extend(value.to_le_bytes());
    }
    cluster
}

fn video_track([width, height]: [u32; 2], fps: f64, layout: PixelLayout) -> Vec<u8> {
    let four_cc = if layout.subsampling.is_some() {
        b"I420"
    } else if layout.has_high_bit_depth {
        // This is ffmpeg's code for big-endian RGBA of 64 bits a pixel.
        b"@RBA"
    } else {
        b"RGBA"
    };
    let video = [
        integer_element(PIXEL_WIDTH, width.into()),
        integer_element(PIXEL_HEIGHT, height.into()),
        element(UNCOMPRESSED_FOUR_CC, four_cc),
    ];
    let frame_nanoseconds = (1e9 / fps).round() as u64;
    let details = [
        element(VIDEO, &video.concat()),
        integer_element(DEFAULT_DURATION, frame_nanoseconds),
    ];
    track_entry(VIDEO_TRACK, "V_UNCOMPRESSED", details.concat())
}

fn audio_track() -> Vec<u8> {
    let audio = [
        element(SAMPLING_FREQUENCY, &f64::from(SAMPLE_RATE).to_be_bytes()),
        integer_element(CHANNELS, 2),
        integer_element(BIT_DEPTH, 32),
    ];
    track_entry(AUDIO_TRACK, "A_PCM/FLOAT/IEEE", element(AUDIO, &audio.concat()))
}

fn track_entry(track: u8, codec_id: &str, details: Vec<u8>) -> Vec<u8> {
    let children = [
        integer_element(TRACK_NUMBER, track.into()),
        integer_element(TRACK_TYPE, track.into()),
        element(CODEC_ID, codec_id.as_bytes()),
        details,
    ];
    element(TRACK_ENTRY, &children.concat())
}

/// Returns the start of a cluster that holds a single block, up to where the block's `data_bytes` begin.
fn cluster_header(track: u8, seconds: f64, data_bytes: usize) -> Vec<u8> {
    const ONE_BYTE_NUMBER: u8 = 0x80;
    const KEY_FRAME: u8 = 0x80;
    // The two zeros are the block's time relative to the cluster's.
    let block_header = [ONE_BYTE_NUMBER | track, 0, 0, KEY_FRAME];
    let ticks = (seconds * 1e9 / NANOSECONDS_PER_TICK as f64).round() as u64;

    let mut before_data = integer_element(TIMESTAMP, ticks);
    before_data.extend(element_header(SIMPLE_BLOCK, (block_header.len() + data_bytes) as u64));
    before_data.extend(block_header);

    let mut cluster = element_header(CLUSTER, (before_data.len() + data_bytes) as u64);
    cluster.extend(before_data);
    cluster
}

fn integer_element(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}

fn element(id: u32, contents: &[u8]) -> Vec<u8> {
    let mut element = element_header(id, contents.len() as u64);
    element.extend_from_slice(contents);
    element
}

/// Returns an element's id and length. The length is always in its longest form: a byte of 1, and seven bytes for the
/// number.
fn element_header(id: u32, length: u64) -> Vec<u8> {
    let mut header: Vec<u8> = id.to_be_bytes().into_iter().skip_while(|&byte| byte == 0).collect();
    header.extend(((1 << 56) | length).to_be_bytes());
    header
}
