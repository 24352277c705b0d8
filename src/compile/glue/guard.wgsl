// The loop guard's run-time half. rewrite/guard.rs puts calls to these around the user's loops.

// Rounds that this pixel may still run.
var<private> fuel: i32;
var<private> blamed_loop: u32;
var<private> blamed_rounds: i32;

// Whether running out is the shader's fault. It is not in a pixel that nobody will see.
var<private> is_judged: bool;

// A GPU also runs pixels beyond the target's edge, where a loop that is sound on the canvas may never end. Those that
// complete a quad get `spare` rounds, and the rest none. Once any pixel has failed the frame is lost, and all get none.
// There is no branch here, which would part the pixels of a quad.
fn guard_start(pixel: vec2f, is_sound: bool, budget: i32, spare: i32) {
    let is_inside = all(vec2u(pixel) < frame.size);
    let completes_quad = all(vec2u(pixel) < ((frame.size + 1u) & vec2u(~1u)));
    is_judged = is_sound & is_inside;
    fuel = select(-1, select(spare, budget, is_inside), is_sound & completes_quad);
}

fn guard_fuel() -> i32 {
    return fuel;
}

fn guard_is_empty() -> bool {
    return fuel < 0;
}

fn guard_spend(rounds: i32) {
    fuel -= rounds;
}

// Inner loops end first, so an outer one takes the blame only if no inner one explains half of what it spent.
fn guard_leave(fuel_before: i32, index: u32) {
    let spent = fuel_before - fuel;
    if spent >> 1u > blamed_rounds {
        blamed_rounds = spent;
        blamed_loop = index;
    }
}

// Mesa's software driver counts the rounds of all loops together, and past its limit leaves every loop after one
// round. So a loop of two rounds shows whether that has happened.
fn driver_cut_loops() -> bool {
    var rounds = 0u;
    for (var bits = frame.two; bits != 0u; bits >>= 1u) {
        rounds++;
    }
    return rounds != 2u;
}

// The twin of `Report::decode` in plan/uniforms.rs.
fn report(cut_by_driver: bool) {
    write_verdict((frame.pass_number << 24u) | (blamed_loop << 2u) | select(1u, 3u, cut_by_driver));
}
