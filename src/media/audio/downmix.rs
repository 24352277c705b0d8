//! Mixes any speaker layout down to stereo. Mono, quad and 5.1 follow Web Audio's rules, and other layouts extend them.

use std::f32::consts::FRAC_1_SQRT_2;

use symphonia::core::audio::{Channels, Position};

use super::Stereo;

const FRONT_PAIR: Position = Position::FRONT_LEFT.union(Position::FRONT_RIGHT);
const REAR_PAIR: Position = Position::REAR_LEFT.union(Position::REAR_RIGHT);
const SIDE_PAIR: Position = Position::SIDE_LEFT.union(Position::SIDE_RIGHT);

/// Returns, for each of `channels`, the gains with which it is mixed into the left and the right output.
///
/// `has_stated_layout` says whether the speaker positions in `channels` come from the file. If they do not, the default
/// layout for that number of channels is used.
pub fn channel_gains(channels: &Channels, has_stated_layout: bool) -> Vec<Stereo> {
    if channels.count() == 1 {
        return vec![[1.0; 2]];
    }
    let layout = match channels {
        Channels::Positioned(layout) if has_stated_layout && channels.count() > 2 => *layout,
        _ => default_layout(channels.count()),
    };
    let is_quad = layout == FRONT_PAIR | REAR_PAIR || layout == FRONT_PAIR | SIDE_PAIR;
    if is_quad {
        return [[0.5, 0.0], [0.0, 0.5]].repeat(2);
    }
    layout.iter().map(speaker_gains).collect()
}

/// Mixes `frame`, which has one sample for each channel, down to stereo with each channel's left and right `gains`.
pub fn mix_to_stereo(frame: &[f32], gains: &[Stereo]) -> Stereo {
    let mut left = 0.0;
    let mut right = 0.0;
    for (sample, [left_gain, right_gain]) in frame.iter().zip(gains) {
        left += sample * left_gain;
        right += sample * right_gain;
    }
    [left, right]
}

/// Returns the usual speaker layout for a number of channels. For a count with no usual layout, it returns stereo, so
/// that only the first two channels are heard.
fn default_layout(channel_count: usize) -> Position {
    let three_front = FRONT_PAIR | Position::FRONT_CENTER;
    match channel_count {
        3 => three_front,
        4 => FRONT_PAIR | REAR_PAIR,
        5 => three_front | REAR_PAIR,
        6 => three_front | Position::LFE1 | REAR_PAIR,
        7 => three_front | Position::LFE1 | Position::REAR_CENTER | SIDE_PAIR,
        8 => three_front | Position::LFE1 | REAR_PAIR | SIDE_PAIR,
        _ => FRONT_PAIR,
    }
}

/// Returns the gains with which one surround `speaker` is mixed into the left and the right output.
fn speaker_gains(speaker: Position) -> Stereo {
    let left_speakers = Position::REAR_LEFT
        | Position::SIDE_LEFT
        | Position::FRONT_LEFT_CENTER
        | Position::FRONT_LEFT_WIDE
        | Position::TOP_FRONT_LEFT
        | Position::TOP_SIDE_LEFT
        | Position::TOP_REAR_LEFT
        | Position::BOTTOM_FRONT_LEFT;
    let center_speakers = Position::REAR_CENTER
        | Position::TOP_CENTER
        | Position::TOP_FRONT_CENTER
        | Position::TOP_REAR_CENTER
        | Position::BOTTOM_FRONT_CENTER;
    match speaker {
        Position::FRONT_LEFT => [1.0, 0.0],
        Position::FRONT_RIGHT => [0.0, 1.0],
        Position::FRONT_CENTER => [FRAC_1_SQRT_2; 2],
        Position::LFE1 | Position::LFE2 => [0.0; 2],
        _ if center_speakers.contains(speaker) => [0.5; 2],
        _ if left_speakers.contains(speaker) => [FRAC_1_SQRT_2, 0.0],
        // All remaining speakers are on the right.
        _ => [0.0, FRAC_1_SQRT_2],
    }
}
