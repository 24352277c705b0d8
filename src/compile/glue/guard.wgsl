// The loop guard's run-time half. rewrite/guard.rs puts calls to these around the user's loops.

@group(0) @binding(1) var<storage, read_write> verdict: atomic<u32>;

// Rounds that this pixel may still run.
var<private> fuel: i32;
var<private> blamed_loop: u32;
var<private> blamed_rounds: i32;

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

// The twin of `Report::decode` in interface.rs.
fn report(cut_by_driver: bool) {
    atomicStore(&verdict, (frame.pass_number << 24u) | (blamed_loop << 2u) | select(1u, 3u, cut_by_driver));
}
