//! Finds the colour tags of a video's first frame.
//!
//! None of ffmpeg's text formats has these tags, and some installations have no ffprobe. So ffmpeg writes a thumbnail
//! of the frame as Matroska, whose header has them. The element ids are those of RFC 9559.

use super::Source;
use crate::media::ffmpeg;

/// The ids of the elements that lead to the tags: Segment, Tracks, TrackEntry, Video and Colour.
const PARENT_IDS: [u64; 5] = [0x1853_8067, 0x1654_AE6B, 0xAE, 0xE0, 0x55B0];
const MATRIX_ID: u64 = 0x55B1;
const RANGE_ID: u64 = 0x55B9;
const TRANSFER_ID: u64 = 0x55BA;
const PRIMARIES_ID: u64 = 0x55BB;
/// The value of the Range element for full-range video.
const FULL_RANGE: u8 = 2;

/// The code point of a tag that the video does not have.
pub const UNSPECIFIED: u8 = 2;
pub const BT_2020_PRIMARIES: u8 = 9;
pub const DCI_P3_PRIMARIES: u8 = 11;
pub const DISPLAY_P3_PRIMARIES: u8 = 12;
pub const LINEAR_TRANSFER: u8 = 8;
pub const PQ_TRANSFER: u8 = 16;
pub const HLG_TRANSFER: u8 = 18;
pub const BT_709_MATRIX: u8 = 1;
pub const BT_601_MATRICES: [u8; 2] = [5, 6];

/// A video's colour space, as the code points of ITU-T H.273.
#[derive(Clone, Copy, Debug)]
pub struct ColorTags {
    pub primaries: u8,
    pub transfer: u8,
    pub matrix: u8,
    pub is_full_range: bool,
}

impl ColorTags {
    /// Reads the colour tags of the first frame of `source`, by having ffmpeg write a thumbnail of it as Matroska. A
    /// missing tag is [`UNSPECIFIED`].
    pub fn probe(source: &Source) -> Result<Self, String> {
        let mut command = source.video_command(&[]);
        // Raw video takes any pixel format, so there is no conversion that would change the tags.
        command.args(["-vf", "scale=16:16", "-frames:v", "1", "-c:v", "rawvideo"]);
        command.args(["-allow_raw_vfw", "1", "-map_metadata", "-1", "-map_chapters", "-1"]);
        let matroska = ffmpeg::capture_output(command.args(["-f", "matroska", "pipe:1"]))?;

        let tag = |id| find_value(&matroska, id).unwrap_or(UNSPECIFIED);
        Ok(Self {
            primaries: tag(PRIMARIES_ID),
            transfer: tag(TRANSFER_ID),
            matrix: tag(MATRIX_ID),
            is_full_range: find_value(&matroska, RANGE_ID) == Some(FULL_RANGE),
        })
    }

    /// Returns whether the primaries or the transfer curve are ones that go with BT.2020's matrix.
    pub fn implies_bt_2020(&self) -> bool {
        self.primaries == BT_2020_PRIMARIES || matches!(self.transfer, PQ_TRANSFER | HLG_TRANSFER)
    }
}

/// Returns the value of the element `wanted_id` in the first Colour element of `matroska`.
fn find_value(mut matroska: &[u8], wanted_id: u64) -> Option<u8> {
    loop {
        let (id, _) = take_variable_integer(&mut matroska)?;
        let (marked_length, width) = take_variable_integer(&mut matroska)?;
        // The children of an element follow its header, so a parent is entered by not skipping it.
        if PARENT_IDS.contains(&id) {
            continue;
        }
        let length = marked_length ^ (1 << (7 * width));
        let contents = matroska.split_off(..usize::try_from(length).ok()?)?;
        if id == wanted_id {
            return contents.last().copied();
        }
    }
}

/// Removes one of Matroska's variable-length integers from the front of `bytes`. Returns its value, which still
/// includes the bit that marks its width, and that width in bytes.
fn take_variable_integer(bytes: &mut &[u8]) -> Option<(u64, usize)> {
    let width = bytes.first()?.leading_zeros() as usize + 1;
    let mut big_endian = [0; 8];
    big_endian[8_usize.checked_sub(width)?..].copy_from_slice(bytes.split_off(..width)?);
    Some((u64::from_be_bytes(big_endian), width))
}
