//! Tells a sound or video file that is cut short from one that is short. Decoders play both to the end with no word.
//!
//! Every container here is a row of chunks that state their lengths. In a cut file the last runs past the end.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

/// Enough for the longest header, which is Ogg's.
const HEADER: usize = 27 + 255;
type Header = [u8; HEADER];

const MATROSKA_START: &[u8] = b"\x1a\x45\xdf\xa3";
const MATROSKA_SEGMENT: &[u8] = b"\x18\x53\x80\x67";
const ASF_START: &[u8] = b"\x30\x26\xb2\x75";
const ASF_DATA: &[u8] = b"\x36\x26\xb2\x75";
const MPEG_PACK: &[u8] = b"\0\0\x01\xba";
const TRANSPORT_SYNC: u8 = 0x47;
/// A program that writes RIFF to a pipe cannot go back for the length, and gives about 2 GiB or 4 GiB.
const RIFF_PLACEHOLDERS: [std::ops::RangeInclusive<u64>; 2] = [0x7f00_0000..=0x8000_1000, 0xffff_0000..=0xffff_ffff];
/// Some programs count a RIFF's header into its length, or leave out its padding.
const RIFF_SLACK: u64 = 64;

/// False also where the file does not tell, as when it was recorded live.
pub fn is_cut_short(file: &File) -> bool {
    check(file).unwrap_or(false)
}

fn check(mut file: &File) -> io::Result<bool> {
    file.rewind()?;
    let size = file.metadata()?.len();
    let mut file = BufReader::new(file);
    let start = peek(&mut file)?;
    let is_transport =
        |first: usize, step: usize| start[first] == TRANSPORT_SYNC && start[first + step] == TRANSPORT_SYNC;
    let (length_of, slack): (fn(&Header) -> Option<u64>, u64) = match &start[..4] {
        b"GIF8" => return is_gif_cut_short(file),
        b"RIFF" | b"FORM" => (riff_chunk, RIFF_SLACK),
        b"OggS" => (ogg_page, 0),
        b"FLV\x01" => (flv_tag, 0),
        MATROSKA_START => (matroska_element, 0),
        ASF_START => (asf_object, 0),
        MPEG_PACK => (mpeg_packet, 0),
        _ if mp4_box(&start).is_some() => (mp4_box, 0),
        _ if is_transport(0, 188) => return Ok(!size.is_multiple_of(188)),
        _ if is_transport(4, 192) => return Ok(!size.is_multiple_of(192)),
        _ => return Ok(false),
    };
    let mut left = size;
    while left > 0 {
        let Some(length) = length_of(&peek(&mut file)?).filter(|&length| length > 0) else {
            break;
        };
        if length > left {
            return Ok(length - left > slack);
        }
        file.seek_relative(length as i64)?;
        left -= length;
    }
    Ok(false)
}

/// The next bytes, with zeros past the end.
fn peek(file: &mut BufReader<&File>) -> io::Result<Header> {
    let mut header = [0; HEADER];
    let count = io::copy(&mut file.take(HEADER as u64), &mut header.as_mut_slice())?;
    file.seek_relative(-(count as i64))?;
    Ok(header)
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rev()
        .fold(0, |number, &byte| number << 8 | u64::from(byte))
}

// Each of these gives the length of the chunk that starts with `header`, or None if it is no chunk or does not say.

/// AVI, WAV and AIFF. A large AVI is several chunks.
fn riff_chunk(header: &Header) -> Option<u64> {
    let length = match &header[..4] {
        b"RIFF" => little_endian(&header[4..8]),
        b"FORM" => big_endian(&header[4..8]),
        _ => return None,
    };
    (!RIFF_PLACEHOLDERS.iter().any(|range| range.contains(&length))).then_some(8 + length)
}

fn mp4_box(header: &Header) -> Option<u64> {
    let kinds = [
        "ftyp", "moov", "mdat", "moof", "free", "skip", "wide", "uuid", "meta", "sidx", "styp", "emsg",
    ];
    let length = match big_endian(&header[..4]) {
        1 => big_endian(&header[8..16]),
        length => length,
    };
    kinds
        .iter()
        .any(|kind| kind.as_bytes() == &header[4..8])
        .then_some(length)
}

fn matroska_element(header: &Header) -> Option<u64> {
    // The leading zeros of the length tell how many bytes it takes. All ones after those mean that it is unknown.
    let width = header[4].leading_zeros() as usize + 1;
    let unknown = (1 << (7 * width)) - 1;
    let length = big_endian(&header[4..4 + width]) & unknown;
    let is_element = [MATROSKA_START, MATROSKA_SEGMENT].contains(&&header[..4]) && width <= 8;
    (is_element && length != unknown).then_some(4 + width as u64 + length)
}

/// WMV and WMA.
fn asf_object(header: &Header) -> Option<u64> {
    [ASF_START, ASF_DATA]
        .contains(&&header[..4])
        .then(|| little_endian(&header[16..24]))
}

fn ogg_page(header: &Header) -> Option<u64> {
    let segments = &header[27..][..usize::from(header[26])];
    header
        .starts_with(b"OggS")
        .then(|| 27 + segments.iter().map(|&length| 1 + u64::from(length)).sum::<u64>())
}

/// Four bytes follow the file's header and each tag.
fn flv_tag(header: &Header) -> Option<u64> {
    match header[0] {
        b'F' => Some(big_endian(&header[5..9]) + 4),
        8 | 9 | 18 => Some(11 + big_endian(&header[1..4]) + 4),
        _ => None,
    }
}

fn mpeg_packet(header: &Header) -> Option<u64> {
    let is_mpeg_2 = header[4] >> 6 == 1;
    match header[..4] {
        [0, 0, 1, 0xba] if is_mpeg_2 => Some(14 + u64::from(header[13] & 7)),
        [0, 0, 1, 0xba] => Some(12),
        [0, 0, 1, 0xbb..=0xff] => Some(6 + big_endian(&header[4..6])),
        _ => None,
    }
}

fn is_gif_cut_short(mut file: BufReader<&File>) -> io::Result<bool> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    let mut frames = options.read_info(&mut file).map_err(io::Error::other)?.into_iter();
    let ends_early = frames.any(|frame| matches!(frame, Err(gif::DecodingError::UnexpectedEof)));
    drop(frames);
    // Some programs leave out the byte that closes the file. It then ends with the zero that closes a frame.
    file.seek(io::SeekFrom::End(-1))?;
    Ok(ends_early && peek(&mut file)?[0] != 0)
}
