//! The last stage of a JPEG whose blocks the GPU has transformed: Huffman coding, by ITU-T T.81.
//!
//! The header and its tables are the ones that the usual encoder writes.

use std::io::{self, Write};

use super::{Encoding, jpeg};
use crate::render::{Picture, Pixels};

const START_OF_FRAME: u8 = 0xc0;
const HUFFMAN_TABLE: u8 = 0xc4;
const START_OF_SCAN: u8 = 0xda;
const QUANTISATION_TABLE: u8 = 0xdb;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const END_OF_BLOCK: usize = 0x00;
const SIXTEEN_ZEROS: usize = 0xf0;

/// By the symbol, a code and its length.
type Codes = [(u32, u32); 256];

#[derive(Clone)]
pub struct EntropyCoder {
    header: Vec<u8>,
    /// For luma and for colour, in zigzag order.
    pub steps: [[u8; 64]; 2],
    /// For each of those, the codes of a block's mean and of its other coefficients.
    codes: [[Codes; 2]; 2],
}

impl EntropyCoder {
    pub fn new(encoding: &Encoding, [width, height]: [u32; 2]) -> io::Result<Self> {
        let (mut header, pixel) = (
            Vec::new(),
            Picture {
                size: [1; 2],
                pixels: Pixels::Bytes(vec![0; 4]),
            },
        );
        jpeg::write(encoding, pixel.size, [pixel].into_iter(), &mut header)?;
        let (mut steps, mut codes, mut at) = ([[1; 64]; 2], [[[(0, 0); 256]; 2]; 2], 2);
        loop {
            let (marker, end) = (
                header[at + 1],
                at + 2 + usize::from(u16::from_be_bytes([header[at + 2], header[at + 3]])),
            );
            let contents = &mut header[at + 4..end];
            let (class, table) = (usize::from(contents[0] >> 4), usize::from(contents[0] & 1));
            match marker {
                START_OF_FRAME => contents[1..5]
                    .copy_from_slice([height, width].map(|side| (side as u16).to_be_bytes()).as_flattened()),
                QUANTISATION_TABLE => steps[table].copy_from_slice(&contents[1..]),
                HUFFMAN_TABLE => codes[table][class] = canonical_codes(&contents[1..17], &contents[17..]),
                START_OF_SCAN => break header.truncate(end),
                _ => {}
            }
            at = end;
        }
        Ok(Self { header, steps, codes })
    }

    /// `blocks` are those of [`PackedFormat::JpegBlocks`](crate::render::PackedFormat::JpegBlocks). `room` is for its own use.
    pub fn write(&self, blocks: &[[i16; 64]], room: &mut Vec<u8>, mut to: impl Write) -> io::Result<()> {
        room.clear();
        let (mut bits, mut means) = (
            Bits {
                bytes: room,
                waiting: 0,
                count: 0,
            },
            [0; 3],
        );
        for (block, component) in blocks.iter().zip([0, 1, 2].into_iter().cycle()) {
            let [mean_codes, codes] = &self.codes[component.min(1)];
            bits.put_number(
                mean_codes,
                0,
                block[0] - std::mem::replace(&mut means[component], block[0]),
            );
            let (mut left, mut place) = (not_zero(block) >> 1, 0);
            while left != 0 {
                let zeros = left.trailing_zeros() as usize;
                (left, place) = (left >> (zeros + 1), place + zeros + 1);
                (0..zeros / 16).for_each(|_| bits.put(codes[SIXTEEN_ZEROS]));
                bits.put_number(codes, zeros % 16, block[place]);
            }
            if place < 63 {
                bits.put(codes[END_OF_BLOCK]);
            }
        }
        bits.finish();
        [&self.header[..], room, &END_OF_IMAGE]
            .into_iter()
            .try_for_each(|part| to.write_all(part))
    }
}

/// `counts` tells how many of the symbols have a code of 1 bit, of 2, and so on.
fn canonical_codes(counts: &[u8], symbols: &[u8]) -> Codes {
    let (mut codes, mut symbols, mut next) = ([(0, 0); 256], symbols.iter(), 0);
    for (length, &count) in (1..).zip(counts) {
        for &symbol in symbols.by_ref().take(count.into()) {
            codes[usize::from(symbol)] = (next, length);
            next += 1;
        }
        next <<= 1;
    }
    codes
}

/// A bit for each coefficient.
fn not_zero(block: &[i16; 64]) -> u64 {
    // The product gathers the low bits of eight bytes in its top one.
    let gather = |&flags: &[u8; 8]| (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    let flags = block.map(|coefficient| u8::from(coefficient != 0));
    u64::from_le_bytes(std::array::from_fn(|eighth| gather(&flags.as_chunks().0[eighth])))
}

struct Bits<'a> {
    bytes: &'a mut Vec<u8>,
    /// The last `count` of its bits are still to be written.
    waiting: u64,
    count: u32,
}

impl Bits<'_> {
    /// A number's code tells how many zeros came before it and how long it is. Its bits follow, less one if it is negative.
    #[inline]
    fn put_number(&mut self, codes: &Codes, zeros: usize, number: i16) {
        let digits = u16::BITS - number.unsigned_abs().leading_zeros();
        let (code, length) = codes[(16 * zeros + digits as usize) % codes.len()];
        let value = i32::from(number - i16::from(number < 0)).cast_unsigned() & ((1 << digits) - 1);
        self.put((code << digits | value, length + digits));
    }

    #[inline]
    fn put(&mut self, (code, length): (u32, u32)) {
        (self.waiting, self.count) = (self.waiting << length | u64::from(code), self.count + length);
        if self.count >= u32::BITS {
            self.count -= u32::BITS;
            match ((self.waiting >> self.count) as u32).to_be_bytes() {
                bytes if bytes.contains(&0xff) => self.escape(&bytes),
                bytes => self.bytes.extend_from_slice(&bytes),
            }
        }
    }

    /// Without a zero after it, 0xff would start a marker.
    fn escape(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.bytes
                .extend_from_slice(&[byte, 0][..1 + usize::from(byte == 0xff)]);
        }
    }

    /// The last byte is filled up with ones.
    fn finish(mut self) {
        let filled = ((self.waiting << u32::BITS | u64::from(u32::MAX)) >> self.count) as u32;
        self.escape(&filled.to_be_bytes()[..self.count.div_ceil(8) as usize]);
    }
}
