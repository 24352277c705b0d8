//! Deterministic random numbers from integer coordinates.

/// Returns 32 pseudo-random bits for the point (`x`, `y`) and a `seed`.
pub fn hash(x: i32, y: i32, seed: u32) -> u32 {
    let row_hash = mix_bits(seed.wrapping_mul(0x9e37_79b9).wrapping_add(y as u32));
    mix_bits(row_hash.wrapping_add(x as u32))
}

/// Scrambles `bits` with MurmurHash3's finaliser, so that each input bit affects every output bit.
fn mix_bits(mut bits: u32) -> u32 {
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
    bits ^ (bits >> 16)
}

/// Returns a pseudo-random number for the point (`x`, `y`) and a `seed`, uniformly distributed in `0.0..1.0`.
pub fn random(x: i32, y: i32, seed: u32) -> f32 {
    (hash(x, y, seed) >> 8) as f32 / (1 << 24) as f32
}
