//! Recognises HEIF files, such as HEIC and AVIF, from their boxes.

/// The brands of a HEIF file with HEVC images.
const HEIC_BRANDS: [&[u8; 4]; 6] = [b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx"];

/// Returns whether `file` is a HEIC photo.
pub fn is_heic(file: &[u8]) -> bool {
    let Some(file_type) = boxes_of_kind(file, b"ftyp").next() else {
        return false;
    };
    let (brands, _) = file_type.as_chunks();
    brands.iter().any(|brand| HEIC_BRANDS.contains(&brand))
}

/// Returns whether `file` is a HEIF file that stores an image as a grid of tiles, as phones do.
pub fn is_tiled(file: &[u8]) -> bool {
    let Some(entries) = item_entries(file) else {
        return false;
    };
    boxes_of_kind(entries, b"infe").any(|entry| {
        // The type follows the version, the flags, the item's id and a protection index. The id grew in version 3.
        let type_offset = if entry.first() == Some(&3) { 10 } else { 8 };
        entry.get(type_offset..type_offset + 4) == Some(b"grid")
    })
}

/// Returns the bytes of the boxes that describe the items of a HEIF `file`, such as its images and tiles. They are the
/// contents of the `iinf` box inside the `meta` box.
fn item_entries(file: &[u8]) -> Option<&[u8]> {
    // Both boxes start with four bytes of version and flags. A count follows in `iinf`, which grew in version 1.
    let meta = boxes_of_kind(file, b"meta").next()?;
    let item_info = boxes_of_kind(meta.get(4..)?, b"iinf").next()?;
    let header_bytes = if *item_info.first()? == 0 { 6 } else { 8 };
    item_info.get(header_bytes..)
}

/// Returns the contents of each box of type `kind` in `bytes`, which is a sequence of ISO base media (MP4) boxes.
fn boxes_of_kind<'a>(mut bytes: &'a [u8], kind: &'static [u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    std::iter::from_fn(move || {
        loop {
            let (length, header_bytes) = match u32::from_be_bytes(*bytes.first_chunk()?) {
                1 => (u64::from_be_bytes(*bytes.get(8..)?.first_chunk()?), 16),
                length => (u64::from(length), 8),
            };
            let whole_box = bytes.split_off(..usize::try_from(length).ok()?)?;
            let contents = whole_box.get(header_bytes..)?;
            if whole_box[4..8] == *kind {
                return Some(contents);
            }
        }
    })
}
