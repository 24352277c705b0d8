//! Detects truncated audio and video files, which decoders would play to their early end without reporting anything.
//!
//! Nearly every container is a series of chunks that state their own lengths. In a truncated file, the last chunk
//! extends past the end of the file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::ops::RangeInclusive;

/// The length of an Ogg page's header without its segment table.
const OGG_FIXED_HEADER_BYTES: usize = 27;
/// The length of the longest chunk header, which is that of an Ogg page with 255 segments.
const MAX_HEADER_BYTES: usize = OGG_FIXED_HEADER_BYTES + 255;

/// The first bytes of a chunk, padded with zeros at the end of the file.
type Header = [u8; MAX_HEADER_BYTES];
/// Returns the total length of the chunk that starts with a header, or `None` if the header is not one of a chunk or
/// does not state a length.
type ChunkLengthParser = fn(&Header) -> Option<u64>;

const MATROSKA_HEADER_ID: &[u8] = b"\x1a\x45\xdf\xa3";
const MATROSKA_SEGMENT_ID: &[u8] = b"\x18\x53\x80\x67";
const ASF_HEADER_ID: &[u8] = b"\x30\x26\xb2\x75";
const ASF_DATA_ID: &[u8] = b"\x36\x26\xb2\x75";
const MPEG_PACK_START_CODE: &[u8] = b"\0\0\x01\xba";
const MP4_TOP_LEVEL_BOXES: [&[u8]; 12] = [
    b"ftyp", b"moov", b"mdat", b"moof", b"free", b"skip", b"wide", b"uuid", b"meta", b"sidx", b"styp", b"emsg",
];

/// The byte that starts each packet of an MPEG transport stream.
const TS_SYNC_BYTE: u8 = 0x47;
const TS_PACKET_BYTES: usize = 188;
/// The length of the timestamp that M2TS puts in front of each transport stream packet.
const M2TS_PREFIX_BYTES: usize = 4;

/// The RIFF lengths that mean "unknown". A program that writes to a pipe cannot seek back to fill in the length, and
/// writes about 2 GiB or 4 GiB.
const RIFF_UNKNOWN_LENGTHS: [RangeInclusive<u64>; 2] = [0x7f00_0000..=0x8000_1000, 0xffff_0000..=0xffff_ffff];
/// The bytes by which a RIFF chunk may extend past the end of the file. Some programs include the header in the length,
/// or leave out the padding.
const RIFF_TOLERANCE: u64 = 64;

/// Returns whether an audio or video file is truncated. Returns false if that cannot be determined, for example for a
/// live recording, which does not state its length.
pub fn is_truncated(file: &File) -> bool {
    detect_truncation(file).unwrap_or(false)
}

/// Identifies the container of `file` by its first bytes, and returns whether the file ends in the middle of a chunk
/// or a packet. An unknown container counts as complete.
fn detect_truncation(mut file: &File) -> io::Result<bool> {
    file.rewind()?;
    let file_size = file.metadata()?.len();
    let mut reader = BufReader::new(file);
    let header = peek_header(&mut reader)?;
    let (parse_length, tolerance): (ChunkLengthParser, u64) = match &header[..4] {
        b"GIF8" => return is_gif_truncated(reader),
        b"RIFF" | b"FORM" => (riff_chunk_length, RIFF_TOLERANCE),
        b"OggS" => (ogg_page_length, 0),
        b"FLV\x01" => (flv_tag_length, 0),
        MATROSKA_HEADER_ID => (matroska_element_length, 0),
        ASF_HEADER_ID => (asf_object_length, 0),
        MPEG_PACK_START_CODE => (mpeg_packet_length, 0),
        _ if mp4_box_length(&header).is_some() => (mp4_box_length, 0),
        _ => return Ok(is_truncated_transport_stream(&header, file_size)),
    };

    let mut remaining = file_size;
    while remaining > 0 {
        let length = match parse_length(&peek_header(&mut reader)?) {
            None | Some(0) => break,
            Some(length) => length,
        };
        if length > remaining {
            return Ok(length - remaining > tolerance);
        }
        reader.seek_relative(length as i64)?;
        remaining -= length;
    }
    Ok(false)
}

/// Returns whether a file that starts with `header` is an MPEG transport stream (TS or M2TS) whose `file_size` is not a
/// whole number of packets.
fn is_truncated_transport_stream(header: &Header, file_size: u64) -> bool {
    for prefix_bytes in [0, M2TS_PREFIX_BYTES] {
        let packet_bytes = prefix_bytes + TS_PACKET_BYTES;
        if header[prefix_bytes] == TS_SYNC_BYTE && header[prefix_bytes + packet_bytes] == TS_SYNC_BYTE {
            return !file_size.is_multiple_of(packet_bytes as u64);
        }
    }
    false
}

/// Returns the next bytes of `reader` without advancing it. Bytes past the end of the file are zero.
fn peek_header(reader: &mut BufReader<&File>) -> io::Result<Header> {
    let mut header = [0; MAX_HEADER_BYTES];
    let bytes_read = io::copy(&mut reader.take(MAX_HEADER_BYTES as u64), &mut header.as_mut_slice())?;
    reader.seek_relative(-(bytes_read as i64))?;
    Ok(header)
}

/// Reads `bytes` as one unsigned big-endian integer.
fn read_big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Reads `bytes` as one unsigned little-endian integer.
fn read_little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Returns the total length of the top-level AVI, WAV or AIFF chunk that starts with `header`. A large AVI has several
/// such chunks. Returns `None` if the header is something else, or if the length was never filled in.
fn riff_chunk_length(header: &Header) -> Option<u64> {
    const CHUNK_HEADER_BYTES: u64 = 8;
    let data_length = match &header[..4] {
        b"RIFF" => read_little_endian(&header[4..8]),
        b"FORM" => read_big_endian(&header[4..8]),
        _ => return None,
    };
    if RIFF_UNKNOWN_LENGTHS.iter().any(|range| range.contains(&data_length)) {
        return None;
    }
    Some(CHUNK_HEADER_BYTES + data_length)
}

/// Returns the total length of the top-level MP4 box that starts with `header`, or `None` if it is not such a box.
fn mp4_box_length(header: &Header) -> Option<u64> {
    if !MP4_TOP_LEVEL_BOXES.contains(&&header[4..8]) {
        return None;
    }
    match read_big_endian(&header[..4]) {
        // A length of 1 means that a 64-bit length follows the box's type.
        1 => Some(read_big_endian(&header[8..16])),
        length => Some(length),
    }
}

/// Returns the total length of the Matroska header or segment that starts with `header`. Returns `None` for any other
/// element, and for one of unknown length.
fn matroska_element_length(header: &Header) -> Option<u64> {
    const ID_BYTES: usize = 4;
    // The leading zeros of the length field say how many bytes it has.
    let field_bytes = header[ID_BYTES].leading_zeros() as usize + 1;
    if ![MATROSKA_HEADER_ID, MATROSKA_SEGMENT_ID].contains(&&header[..ID_BYTES]) || field_bytes > 8 {
        return None;
    }
    let header_bytes = ID_BYTES + field_bytes;
    let value_mask = (1 << (7 * field_bytes)) - 1;
    let data_length = read_big_endian(&header[ID_BYTES..header_bytes]) & value_mask;
    // A value of all ones means that the length is unknown.
    if data_length == value_mask {
        return None;
    }
    Some(header_bytes as u64 + data_length)
}

/// Returns the total length of the ASF (WMV or WMA) header or data object that starts with `header`, or `None` for any
/// other object.
fn asf_object_length(header: &Header) -> Option<u64> {
    match &header[..4] {
        ASF_HEADER_ID | ASF_DATA_ID => Some(read_little_endian(&header[16..24])),
        _ => None,
    }
}

/// Returns the total length of the Ogg page that starts with `header`, or `None` if it is not an Ogg page.
fn ogg_page_length(header: &Header) -> Option<u64> {
    if !header.starts_with(b"OggS") {
        return None;
    }
    // The fixed header ends with the number of segments. A table with one length byte for each segment follows.
    let segment_count = usize::from(header[OGG_FIXED_HEADER_BYTES - 1]);
    let segment_lengths = &header[OGG_FIXED_HEADER_BYTES..][..segment_count];
    let data_length: u64 = segment_lengths.iter().copied().map(u64::from).sum();
    Some((OGG_FIXED_HEADER_BYTES + segment_count) as u64 + data_length)
}

/// Returns the total length of the FLV file header or tag that starts with `header`, including the four bytes that
/// follow each of them. Returns `None` for anything else.
fn flv_tag_length(header: &Header) -> Option<u64> {
    const AUDIO_TAG: u8 = 8;
    const VIDEO_TAG: u8 = 9;
    const SCRIPT_TAG: u8 = 18;
    const TAG_HEADER_BYTES: u64 = 11;
    const TRAILER_BYTES: u64 = 4;
    let length = match header[0] {
        b'F' => read_big_endian(&header[5..9]),
        AUDIO_TAG | VIDEO_TAG | SCRIPT_TAG => TAG_HEADER_BYTES + read_big_endian(&header[1..4]),
        _ => return None,
    };
    Some(length + TRAILER_BYTES)
}

/// Returns the total length of the pack header or packet of an MPEG program stream that starts with `header`, or `None`
/// if it is neither.
fn mpeg_packet_length(header: &Header) -> Option<u64> {
    let is_mpeg_2 = header[4] >> 6 == 1;
    match header[..4] {
        // An MPEG-2 pack header ends with a count of stuffing bytes. An MPEG-1 pack header has a fixed length.
        [0, 0, 1, 0xba] if is_mpeg_2 => Some(14 + u64::from(header[13] & 7)),
        [0, 0, 1, 0xba] => Some(12),
        [0, 0, 1, 0xbb..=0xff] => Some(6 + read_big_endian(&header[4..6])),
        _ => None,
    }
}

/// Returns whether a GIF ends in the middle of a frame. The frames are parsed, but not decoded.
fn is_gif_truncated(mut reader: BufReader<&File>) -> io::Result<bool> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    let mut frames = options.read_info(&mut reader).map_err(io::Error::other)?.into_iter();
    let ends_early = frames.any(|frame| matches!(frame, Err(gif::DecodingError::UnexpectedEof)));
    drop(frames);

    // Some programs leave out the trailer byte. Such a file is complete, and ends with the zero that closes a frame.
    reader.seek(io::SeekFrom::End(-1))?;
    Ok(ends_early && peek_header(&mut reader)?[0] != 0)
}
