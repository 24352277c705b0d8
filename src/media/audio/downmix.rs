//! Mixes any layout of speakers to two. Mono, quad and 5.1 follow Web Audio's rules, and the others are made to match.

use std::f32::consts::FRAC_1_SQRT_2;

use symphonia::core::audio::{Channels, Position};

use super::Stereo;

const FRONT: Position = Position::FRONT_LEFT.union(Position::FRONT_RIGHT);
const REAR: Position = Position::REAR_LEFT.union(Position::REAR_RIGHT);
const SIDES: Position = Position::SIDE_LEFT.union(Position::SIDE_RIGHT);

/// How much of each channel goes to the left and to the right. Without `trusts_layout`, only the count is used.
pub fn gains(channels: &Channels, trusts_layout: bool) -> Vec<Stereo> {
    let layout = match channels {
        _ if channels.count() == 1 => return vec![[1.0; 2]],
        Channels::Positioned(layout) if trusts_layout && channels.count() > 2 => *layout,
        _ => usual_layout(channels.count()),
    };
    if layout == FRONT | REAR || layout == FRONT | SIDES {
        return [[0.5, 0.0], [0.0, 0.5]].repeat(2);
    }
    layout.iter().map(gain).collect()
}

pub fn mix(frame: &[f32], gains: &[Stereo]) -> Stereo {
    let add =
        |[left, right]: Stereo, (sample, gain): (&f32, &Stereo)| [left + sample * gain[0], right + sample * gain[1]];
    frame.iter().zip(gains).fold([0.0; 2], add)
}

/// For a count that has none, the first two channels are heard.
fn usual_layout(count: usize) -> Position {
    let three = FRONT | Position::FRONT_CENTER;
    match count {
        3 => three,
        4 => FRONT | REAR,
        5 => three | REAR,
        6 => three | Position::LFE1 | REAR,
        7 => three | Position::LFE1 | Position::REAR_CENTER | SIDES,
        8 => three | Position::LFE1 | REAR | SIDES,
        _ => FRONT,
    }
}

fn gain(speaker: Position) -> Stereo {
    let left = Position::REAR_LEFT
        | Position::SIDE_LEFT
        | Position::FRONT_LEFT_CENTER
        | Position::FRONT_LEFT_WIDE
        | Position::TOP_FRONT_LEFT
        | Position::TOP_SIDE_LEFT
        | Position::TOP_REAR_LEFT
        | Position::BOTTOM_FRONT_LEFT;
    let middle = Position::REAR_CENTER
        | Position::TOP_CENTER
        | Position::TOP_FRONT_CENTER
        | Position::TOP_REAR_CENTER
        | Position::BOTTOM_FRONT_CENTER;
    match speaker {
        Position::FRONT_LEFT => [1.0, 0.0],
        Position::FRONT_RIGHT => [0.0, 1.0],
        Position::FRONT_CENTER => [FRAC_1_SQRT_2; 2],
        Position::LFE1 | Position::LFE2 => [0.0; 2],
        _ if middle.contains(speaker) => [0.5; 2],
        _ if left.contains(speaker) => [FRAC_1_SQRT_2, 0.0],
        _ => [0.0, FRAC_1_SQRT_2],
    }
}
