//! The last stage of JPEG encoding: Huffman coding of blocks that the GPU has transformed and quantised. Terms follow
//! ITU-T T.81.
//!
//! The header and all tables are taken from a one-pixel image that [`jpeg::write`] encodes, so both ways of writing a
//! JPEG give the same quality and metadata.

use std::io::{self, Write};

use super::{Encoding, jpeg};
use crate::render::{Picture, Pixels};

const START_OF_FRAME: u8 = 0xc0;
const DEFINE_HUFFMAN_TABLE: u8 = 0xc4;
const START_OF_SCAN: u8 = 0xda;
const DEFINE_QUANTISATION_TABLE: u8 = 0xdb;
/// The AC symbol that says that the rest of the block is zero.
const END_OF_BLOCK: usize = 0x00;
/// The AC symbol for a run of sixteen zeros.
const SIXTEEN_ZEROS: usize = 0xf0;

/// The quantised DCT coefficients of 8x8 pixels of one component, in zigzag order. The first is the DC coefficient.
type Block = [i16; 64];

/// A Huffman code, or any other string of bits, in the low `length` bits of `bits`.
#[derive(Clone, Copy)]
struct Code {
    bits: u32,
    length: u32,
}

/// The Huffman code of each symbol.
type HuffmanTable = [Code; 256];

const EMPTY_HUFFMAN_TABLE: HuffmanTable = [Code { bits: 0, length: 0 }; 256];

/// The tables for one kind of component: luma or chroma.
struct ComponentTables {
    /// The divisor of each coefficient, in zigzag order.
    quantisation: [u8; 64],
    dc: HuffmanTable,
    ac: HuffmanTable,
}

impl ComponentTables {
    const EMPTY: Self = Self {
        quantisation: [1; 64],
        dc: EMPTY_HUFFMAN_TABLE,
        ac: EMPTY_HUFFMAN_TABLE,
    };
}

/// Writes JPEG files of one size and quality from quantised blocks.
pub struct EntropyCoder {
    /// Every byte of the file that comes before the coded blocks.
    header: Vec<u8>,
    luma: ComponentTables,
    chroma: ComponentTables,
}

impl EntropyCoder {
    pub fn new(encoding: &Encoding, [width, height]: [u32; 2]) -> io::Result<Self> {
        let one_pixel = Picture {
            size: [1, 1],
            pixels: Pixels::Bytes(vec![0; 4]),
        };
        let mut header = Vec::new();
        jpeg::write(encoding, one_pixel.size, [one_pixel].into_iter(), &mut header)?;

        let mut luma = ComponentTables::EMPTY;
        let mut chroma = ComponentTables::EMPTY;
        // After the two bytes of the start marker, each segment is 0xff, a marker, a 16-bit length and the contents.
        let mut segment_start = 2;
        loop {
            let marker = header[segment_start + 1];
            let length = u16::from_be_bytes([header[segment_start + 2], header[segment_start + 3]]);
            let segment_end = segment_start + 2 + usize::from(length);
            let contents = &mut header[segment_start + 4..segment_end];

            // In a segment that defines a table, the first byte says which table it is.
            let tables = if contents[0] & 1 == 0 { &mut luma } else { &mut chroma };
            let is_dc_table = contents[0] >> 4 == 0;
            match marker {
                DEFINE_QUANTISATION_TABLE => tables.quantisation.copy_from_slice(&contents[1..]),
                DEFINE_HUFFMAN_TABLE if is_dc_table => tables.dc = parse_huffman_table(&contents[1..]),
                DEFINE_HUFFMAN_TABLE => tables.ac = parse_huffman_table(&contents[1..]),
                START_OF_FRAME => {
                    contents[1..3].copy_from_slice(&(height as u16).to_be_bytes());
                    contents[3..5].copy_from_slice(&(width as u16).to_be_bytes());
                }
                START_OF_SCAN => {
                    header.truncate(segment_end);
                    return Ok(Self { header, luma, chroma });
                }
                _ => {}
            }
            segment_start = segment_end;
        }
    }

    /// Returns the luma and chroma quantisation tables that the GPU has to apply.
    pub fn quantisation_tables(&self) -> [[u8; 64]; 2] {
        [self.luma.quantisation, self.chroma.quantisation]
    }

    /// Writes a JPEG file from `blocks`, which hold Y, Cb and Cr in turn, as
    /// [`PackedFormat::JpegBlocks`](crate::render::PackedFormat::JpegBlocks) describes. They are coded into `scratch`.
    pub fn write(&self, blocks: &[Block], scratch: &mut Vec<u8>, mut writer: impl Write) -> io::Result<()> {
        scratch.clear();
        let mut bit_writer = BitWriter {
            bytes: scratch,
            pending: 0,
            pending_count: 0,
        };
        let mut previous_dc = [0; 3];
        for (index, block) in blocks.iter().enumerate() {
            let component = index % 3;
            let tables = if component == 0 { &self.luma } else { &self.chroma };
            // A DC coefficient is coded as its difference from the previous one of the same component.
            bit_writer.put_coefficient(&tables.dc, 0, block[0] - previous_dc[component]);
            previous_dc[component] = block[0];
            put_ac_coefficients(&mut bit_writer, &tables.ac, block);
        }
        bit_writer.finish();

        writer.write_all(&self.header)?;
        writer.write_all(scratch)?;
        writer.write_all(&jpeg::END_OF_IMAGE)
    }
}

/// Codes each non-zero AC coefficient of `block`, together with the run of zeros before it.
#[inline]
fn put_ac_coefficients(bit_writer: &mut BitWriter, table: &HuffmanTable, block: &Block) {
    // `position` is the last coefficient that was coded, and bit 0 of `remaining` stands for the one after it.
    let mut position = 0;
    let mut remaining = non_zero_mask(block) >> 1;
    while remaining != 0 {
        let zero_run = remaining.trailing_zeros() as usize;
        remaining >>= zero_run + 1;
        position += zero_run + 1;
        for _ in 0..zero_run / 16 {
            bit_writer.put(table[SIXTEEN_ZEROS]);
        }
        bit_writer.put_coefficient(table, zero_run % 16, block[position]);
    }
    if position < block.len() - 1 {
        bit_writer.put(table[END_OF_BLOCK]);
    }
}

/// Builds the canonical Huffman codes from a table's `definition`. Its first 16 bytes are the numbers of codes of 1 to
/// 16 bits, and the symbols follow in the order of their codes.
fn parse_huffman_table(definition: &[u8]) -> HuffmanTable {
    let (counts, symbols) = definition.split_at(16);
    let mut symbols = symbols.iter();
    let mut table = EMPTY_HUFFMAN_TABLE;
    let mut bits = 0;
    for (length, &count) in (1..).zip(counts) {
        for &symbol in symbols.by_ref().take(count.into()) {
            table[usize::from(symbol)] = Code { bits, length };
            bits += 1;
        }
        bits <<= 1;
    }
    table
}

/// Returns a mask in which bit N is set if coefficient N is not zero.
fn non_zero_mask(block: &Block) -> u64 {
    /// Multiplying eight bytes that are each 0 or 1 by this number gathers them as the bits of the product's top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags = block.map(|coefficient| u8::from(coefficient != 0));
    let (groups, _) = flags.as_chunks::<8>();
    let mut mask_bytes = [0; 8];
    for (mask_byte, group) in mask_bytes.iter_mut().zip(groups) {
        *mask_byte = (u64::from_le_bytes(*group).wrapping_mul(GATHER) >> 56) as u8;
    }
    u64::from_le_bytes(mask_bytes)
}

/// Packs codes into bytes, highest bit first.
struct BitWriter<'a> {
    bytes: &'a mut Vec<u8>,
    /// The low `pending_count` bits of this number have not been appended to `bytes` yet.
    pending: u64,
    pending_count: u32,
}

impl BitWriter<'_> {
    /// Writes a coefficient that follows `zero_run` zeros. A Huffman symbol holds the run and the number of bits in
    /// `value`, and those bits come after the symbol's code.
    #[inline]
    fn put_coefficient(&mut self, table: &HuffmanTable, zero_run: usize, value: i16) {
        let value_length = u16::BITS - value.unsigned_abs().leading_zeros();
        let symbol = 16 * zero_run + value_length as usize;
        // The remainder spares a bounds check in this hot loop.
        let code = table[symbol % table.len()];
        // A negative value is stored as its ones' complement.
        let stored_value = value - i16::from(value < 0);
        let value_bits = i32::from(stored_value).cast_unsigned() & ((1 << value_length) - 1);
        self.put(Code {
            bits: (code.bits << value_length) | value_bits,
            length: code.length + value_length,
        });
    }

    #[inline]
    fn put(&mut self, code: Code) {
        self.pending = (self.pending << code.length) | u64::from(code.bits);
        self.pending_count += code.length;
        if self.pending_count >= u32::BITS {
            self.pending_count -= u32::BITS;
            let word = ((self.pending >> self.pending_count) as u32).to_be_bytes();
            if word.contains(&0xff) {
                self.append_with_stuffing(&word);
            } else {
                self.bytes.extend_from_slice(&word);
            }
        }
    }

    /// Appends `bytes` with a zero after each 0xff, which a decoder would otherwise take for the start of a marker.
    fn append_with_stuffing(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.bytes.push(byte);
            if byte == 0xff {
                self.bytes.push(0);
            }
        }
    }

    /// Appends the pending bits, and pads the last byte with ones.
    fn finish(mut self) {
        let padded = (self.pending << u32::BITS) | u64::from(u32::MAX);
        let word = ((padded >> self.pending_count) as u32).to_be_bytes();
        let byte_count = self.pending_count.div_ceil(8) as usize;
        self.append_with_stuffing(&word[..byte_count]);
    }
}
