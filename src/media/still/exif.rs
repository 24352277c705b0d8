//! A photo's EXIF, made true of a picture that comes from it. The format is TIFF's: directories of 12-byte entries.

use image::metadata::Orientation;

const ENTRY_BYTES: usize = 12;
const CAMERA_DIRECTORY: usize = 0x8769;
const PIXEL_DIMENSIONS: [usize; 4] = [0x0100, 0x0101, 0xa002, 0xa003];
const THUMBNAIL_START: usize = 0x0201;
const THUMBNAIL_LENGTH: usize = 0x0202;

/// It is upright, states no size, and has no thumbnail, which would show what a filter has hidden. None if it is damaged.
pub fn for_derived_picture(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    if bytes.starts_with(b"Exif\0\0") {
        bytes.drain(..6);
    }
    let _ = Orientation::remove_from_exif_chunk(&mut bytes);
    let mut exif = Exif {
        is_big_endian: bytes.starts_with(b"MM"),
        bytes,
    };
    let first = exif.number(4, 4)?;
    let link = exif.end_of(first)?;
    let second = exif.number(link, 4).filter(|&second| second != 0);
    let thumbnail = second.and_then(|second| {
        exif.value(second, THUMBNAIL_START)
            .zip(exif.value(second, THUMBNAIL_LENGTH))
    });
    if let Some((start, length)) = thumbnail {
        exif.bytes
            .iter_mut()
            .skip(start)
            .take(length)
            .for_each(|byte| *byte = 0);
    }
    exif.bytes.get_mut(link..link + 4)?.fill(0);
    for directory in [exif.value(first, CAMERA_DIRECTORY), Some(first)].into_iter().flatten() {
        for tag in PIXEL_DIMENSIONS {
            exif.remove(directory, tag);
        }
    }
    Some(exif.bytes)
}

struct Exif {
    bytes: Vec<u8>,
    is_big_endian: bool,
}

impl Exif {
    fn number(&self, at: usize, width: usize) -> Option<usize> {
        let (bytes, append) = (self.bytes.get(at..at + width)?.iter(), |number, &byte| {
            number << 8 | usize::from(byte)
        });
        Some(if self.is_big_endian {
            bytes.fold(0, append)
        } else {
            bytes.rev().fold(0, append)
        })
    }

    /// Where a directory's entries end, and its link to the next one stands.
    fn end_of(&self, directory: usize) -> Option<usize> {
        Some(directory + 2 + ENTRY_BYTES * self.number(directory, 2)?)
    }

    fn entry(&self, directory: usize, tag: usize) -> Option<usize> {
        (directory + 2..self.end_of(directory)?)
            .step_by(ENTRY_BYTES)
            .find(|&entry| self.number(entry, 2) == Some(tag))
    }

    /// Of an entry that holds one number of four bytes.
    fn value(&self, directory: usize, tag: usize) -> Option<usize> {
        self.number(self.entry(directory, tag)? + 8, 4)
    }

    fn remove(&mut self, directory: usize, tag: usize) -> Option<()> {
        let (entry, end) = (self.entry(directory, tag)?, self.end_of(directory)? + 4);
        self.bytes.get_mut(entry..end)?.rotate_left(ENTRY_BYTES);
        let count = self.number(directory, 2)?.checked_sub(1)? as u16;
        let count = if self.is_big_endian {
            count.to_be_bytes()
        } else {
            count.to_le_bytes()
        };
        self.bytes[directory..directory + 2].copy_from_slice(&count);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(tag: u16, kind: u16, value: u32) -> Vec<u8> {
        [
            &tag.to_le_bytes()[..],
            &kind.to_le_bytes(),
            &1_u32.to_le_bytes(),
            &value.to_le_bytes(),
        ]
        .concat()
    }

    #[test]
    fn orientation_size_and_thumbnail_go_and_no_cut_panics() {
        let first = [
            &[3, 0][..],
            &entry(0x100, 4, 640),
            &entry(0x112, 3, 6),
            &entry(0x128, 3, 2),
            &[50, 0, 0, 0],
        ]
        .concat();
        let second = [&[2, 0][..], &entry(0x201, 4, 80), &entry(0x202, 4, 4), &[0; 4]].concat();
        let whole = [b"II*\0\x08\0\0\0", &first[..], &second, b"FACE"].concat();
        let derived = for_derived_picture(whole.clone()).unwrap();
        assert_eq!(
            derived[8..38],
            [&[2, 0][..], &entry(0x112, 3, 1), &entry(0x128, 3, 2), &[0; 4]].concat()
        );
        assert_eq!(derived[80..], [0; 4]);
        (0..whole.len()).for_each(|length| drop(for_derived_picture(whole[..length].to_vec())));
    }
}
