// The run-time half of rehearsal.rs.

var<private> is_rehearsal: bool;
var<private> slot: u32;
// Until the exchange, `along_x` holds the operands.
var<private> along_x: array<vec4f, SLOTS>;
var<private> along_y: array<vec4f, SLOTS>;
var<private> reached: array<f32, SLOTS>;

fn slot_now() -> u32 {
    return slot;
}

fn slot_set(first: u32, after: u32) {
    slot = first + after;
}

fn note(operand: vec4f) {
    if is_rehearsal {
        along_x[slot] = operand;
        reached[slot] = 1.0;
    }
}

// Where a neighbour has gone another way, a derivative is undefined, and is zero here.
fn exchange(index: u32) {
    let own = along_x[index];
    along_x[index] = select(vec4f(), (quadSwapX(own) - own) * quad_side.x, quadSwapX(reached[index]) > 0.0);
    along_y[index] = select(vec4f(), (quadSwapY(own) - own) * quad_side.y, quadSwapY(reached[index]) > 0.0);
}
