//! Properties that show only over many pixels, such as the continuity of noise and the width of a soft shadow.

use super::harness::{SIDE, plot};

#[test]
fn soft_shadows_widen_with_distance() {
    // The pixels sample a line across the edge of the ball's shadow. Each colour channel has its line at another
    // distance behind the ball's centre.
    let shadow = |distance: f32| {
        let point = format!("vec3(0.5 + float(index) / 1024.0, 3.0, {distance:?})");
        format!("hsSoftShadow({point}, -Z, hsDirectionalLight(-Z, X), 24.0)")
    };
    let distances = [1.25, 2.5, 5.0, 10.0];
    for pixels in plot("shadow", &distances.map(shadow).join(", ")) {
        for (channel, distance) in distances.into_iter().enumerate() {
            // A disc 1/24 radian in radius goes from 10% to 90% uncovered over 1.374 of its radii.
            let expected_width = 1.374 * distance / 24.0;
            let in_penumbra = pixels.iter().filter(|pixel| (0.1..0.9).contains(&pixel[channel]));
            let width = in_penumbra.count() as f32 / 1024.0;
            assert!(
                (width / expected_width - 1.0).abs() < 0.2,
                "at {distance} the penumbra is {width} wide, not {expected_width}"
            );
            let has_banding = pixels
                .windows(2)
                .any(|pair| pair[1][channel] < pair[0][channel] - 0.005);
            assert!(!has_banding, "at {distance} the penumbra darkens on its way out");
        }
    }
}

#[test]
fn random_numbers_are_uniform_and_uncorrelated() {
    let numbers = "hsRandom(index), hsRandom2(pixel - 16.0), hsRandom3(pixel.xxy * (X + Z)), hsNoise2(pixel - 0.5)";
    for pixels in plot("noise", numbers) {
        for channel in 0..4 {
            let values: Vec<_> = pixels.iter().map(|pixel| pixel[channel]).collect();
            // Each bound is about four standard deviations for 1,024 independent numbers.
            for quarter in [0.0, 1.0, 2.0, 3.0] {
                let count = values.iter().filter(|value| (4.0 * **value).floor() == quarter).count();
                assert!(
                    (200..312).contains(&count),
                    "channel {channel} has {count} in quarter {quarter}"
                );
            }
            // Compare each pixel with its horizontal and its vertical neighbour. A uniform number has a variance of 1/12.
            for gap in [1, SIDE] {
                let products = values.iter().zip(&values[gap..]).map(|(a, b)| (a - 0.5) * (b - 0.5));
                let correlation = 12.0 * products.sum::<f32>() / values.len() as f32;
                assert!(
                    correlation.abs() < 0.125,
                    "channel {channel} has a correlation of {correlation}"
                );
            }
        }
    }
}

#[test]
fn noise_is_continuous_and_in_range() {
    // The pixels sample a line through the origin in steps of 0.01. No octave is steeper than 1.5 along an axis.
    let point = "(vec3(0.48, 0.6, -0.64) * 0.01 * float(index - 512))";
    let noises = format!("hsNoise2({point}.xy), hsNoise3({point}), hsFractal2({point}.xy, 4), hsFractal3({point}, 4)");
    for pixels in plot("noise", &noises) {
        for (channel, max_step) in [0.026, 0.026, 0.052, 0.052].into_iter().enumerate() {
            let values: Vec<_> = pixels.iter().map(|pixel| pixel[channel]).collect();
            let is_in_range = values.iter().all(|value| (0.0..=1.0).contains(value));
            let is_continuous = values.windows(2).all(|pair| (pair[1] - pair[0]).abs() < max_step);
            let varies = values.iter().any(|value| (value - values[0]).abs() > 0.1);
            assert!(is_in_range, "channel {channel} is out of range");
            assert!(is_continuous, "channel {channel} jumps");
            assert!(varies, "channel {channel} is almost constant");
        }
    }
}

#[test]
fn the_slope_of_noise_matches_its_central_difference() {
    let point = "(0.173 * pixel - 3.0)";
    let rise = |axis| format!("hsNoise2({point} + 0.001 * {axis}.xy) - hsNoise2({point} - 0.001 * {axis}.xy)");
    let slopes = format!("hsNoiseSlope({point}).yz, vec2({}, {}) / 0.002", rise("X"), rise("Y"));
    for pixels in plot("noise", &slopes) {
        for [slope_x, slope_y, estimate_x, estimate_y] in pixels {
            assert!((slope_x - estimate_x).hypot(slope_y - estimate_y) < 0.01);
        }
    }
}

#[test]
fn the_sky_is_brightest_toward_the_sun() {
    // The pixels cover the upper half of the sky, and the sun is on one of them in each of four rows.
    let rows = [0, 3, 12, 25];
    let sky = |row: usize| {
        format!("hsSky(hsDirection(0.19 * pixel.x, 0.048 * pixel.y), hsDirection(0.19 * 7.5, 0.048 * {row}.5)).g")
    };
    for pixels in plot("basics", &rows.map(sky).join(", ")) {
        for (channel, row) in rows.into_iter().enumerate() {
            let brightest = (0..pixels.len()).max_by(|&a, &b| pixels[a][channel].total_cmp(&pixels[b][channel]));
            assert_eq!(brightest, Some(7 + SIDE * row));
        }
    }
}

#[test]
fn every_easing_curve_runs_from_0_to_1_without_a_jump() {
    // Each row is a curve, and its pixels are times from 0 to 1. Green and blue sample just before and after that time.
    let ease =
        |offset: &str| format!("hsEase(index / 32 % 11 + HS_IN * (index / 352), (pixel.x - 0.5) / 31.0 + {offset})");
    for pixels in plot("easing", &["0.0", "-0.00001", "0.00001", "0.0"].map(ease).join(", ")) {
        for (curve, row) in pixels.chunks(SIDE).enumerate() {
            assert!(
                row[0][0].abs() < 1e-6 && (row[SIDE - 1][0] - 1.0).abs() < 0.001,
                "curve {curve} misses an end"
            );
            assert!(
                row.iter().all(|[_, before, after, _]| (after - before).abs() < 0.01),
                "curve {curve} jumps"
            );
        }
    }
}
