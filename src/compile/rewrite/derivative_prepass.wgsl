// The run-time half of derivative_prepass.rs, which fills in the number of slots.

var<private> is_prepass: bool;
// The slot of the next derivative.
var<private> slot: u32;
// The derivatives in each slot. Until the exchange, `along_x` holds the operands instead.
var<private> along_x: array<vec4f, SLOTS>;
var<private> along_y: array<vec4f, SLOTS>;
// 1 for each slot whose derivative this pixel reached in the pre-pass.
var<private> reached: array<f32, SLOTS>;

fn slot_now() -> u32 {
    return slot;
}

fn slot_set(first: u32, after: u32) {
    slot = first + after;
}

// During the pre-pass, stores the operand of a derivative in the current slot.
fn record_operand(operand: vec4f) {
    if is_prepass {
        along_x[slot] = operand;
        reached[slot] = 1.0;
    }
}

// Computes the derivatives in one slot from the operands of the other pixels in the quad. If a neighbour did not reach
// the slot, the derivative is undefined, and is set to zero.
fn exchange(index: u32) {
    let own = along_x[index];
    along_x[index] = select(vec4f(), (quadSwapX(own) - own) * quad_side.x, quadSwapX(reached[index]) > 0.0);
    along_y[index] = select(vec4f(), (quadSwapY(own) - own) * quad_side.y, quadSwapY(reached[index]) > 0.0);
}
