// The run-time half of the loop guard. rewrite/guard.rs inserts calls of these functions around the user's loops.

// The number of loop iterations that this pixel may still run. Guarded loops end once it is negative.
var<private> fuel: i32;
// The guarded loop that is reported if the fuel runs out, and the number of iterations that it spent.
var<private> blamed_loop: u32;
var<private> blamed_iterations: i32;

// Whether running out of fuel is an error. It is not in a pixel that nobody will see.
var<private> reports_overrun: bool;

// Sets the fuel of a pixel before the user's code runs. A pixel inside the target gets `budget`.
//
// A GPU also runs pixels beyond the target's edge, where a loop that is correct on the canvas may never end. Those that
// complete a 2x2 quad get `helper_budget`, and the rest get no fuel. `is_frame_valid` is false once any pixel has
// failed, and then no pixel gets any. This function has no branch, because that would make the pixels of a quad
// diverge.
fn guard_start(pixel: vec2f, is_frame_valid: bool, budget: i32, helper_budget: i32) {
    let is_inside = all(vec2u(pixel) < frame.size);
    let completes_quad = all(vec2u(pixel) < ((frame.size + 1u) & vec2u(~1u)));
    reports_overrun = is_frame_valid & is_inside;
    fuel = select(-1, select(helper_budget, budget, is_inside), is_frame_valid & completes_quad);
}

fn guard_fuel() -> i32 {
    return fuel;
}

fn guard_is_empty() -> bool {
    return fuel < 0;
}

fn guard_spend(iterations: i32) {
    fuel -= iterations;
}

// Runs after guarded loop number `index`, and decides whether to blame that loop if the fuel runs out. Inner loops end
// first, so an outer loop takes the blame only if no inner one accounts for half of what it spent.
fn guard_leave(fuel_before: i32, index: u32) {
    let spent = fuel_before - fuel;
    if spent >> 1u > blamed_iterations {
        blamed_iterations = spent;
        blamed_loop = index;
    }
}

// Returns whether the driver has started to cut loops short. Mesa's software driver counts the iterations of all loops
// together, and past its limit leaves every loop after one iteration. A loop of two iterations detects that.
fn driver_cut_loops() -> bool {
    var iterations = 0u;
    for (var bits = frame.two; bits != 0u; bits >>= 1u) {
        iterations++;
    }
    return iterations != 2u;
}

// Reports the failure of this pixel to the CPU, as one word with the pass, the blamed loop and the cause. The encoding
// must match `GuardReport::decode` in plan/uniforms.rs.
fn report(cut_by_driver: bool) {
    write_guard_status((frame.pass_number << 24u) | (blamed_loop << 2u) | select(1u, 3u, cut_by_driver));
}
