//! Works around naga's handling of `default` in a `switch`.
//!
//! naga puts `default` last and lets nothing fall through from it. A `default` that has cases after it, or that shares
//! its code with a case, therefore becomes an ordinary case, and every selector that matches no other case is sent
//! there.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

use super::editing::{Globals, body_instructions, id_operands, operand_id, rewrite_instructions};

/// One `case` of a switch.
struct Case {
    value: u32,
    /// The label of the block that runs for `value`.
    label: Word,
}

/// Turns the `default` of every switch in `module` into an ordinary case, unless it already comes after all cases.
pub(super) fn turn_defaults_into_cases(module: &mut Module, globals: &mut Globals) {
    if !body_instructions(module).any(|instruction| instruction.class.opcode == Op::Switch) {
        return;
    }
    let parameters = module.functions.iter().flat_map(|function| &function.parameters);
    let value_types: HashMap<_, _> = body_instructions(module)
        .chain(&globals.instructions)
        .chain(parameters)
        .filter_map(|value| value.result_id.zip(value.result_type))
        .collect();
    for function in &mut module.functions {
        rewrite_instructions(function, |mut instruction, code| {
            if instruction.class.opcode == Op::Switch
                && let Some(&selector_type) = value_types.get(&operand_id(&instruction, 0))
            {
                turn_default_into_case(&mut instruction, selector_type, globals, code);
            }
            code.push(instruction);
        });
    }
}

/// Gives the `default` block of `switch` an unused case value, and maps unmatched selectors to that value. Does nothing
/// if the switch has no `default`, or if it comes last. `code` has the instructions before the switch in its block.
fn turn_default_into_case(
    switch: &mut Instruction,
    selector_type: Word,
    globals: &mut Globals,
    code: &mut Vec<Instruction>,
) {
    let is_merge = |instruction: &Instruction| instruction.class.opcode == Op::SelectionMerge;
    let Some(merge_index) = code.iter().rposition(is_merge) else {
        return;
    };
    let end_label = operand_id(&code[merge_index], 0);
    let selector = operand_id(switch, 0);
    let default_label = operand_id(switch, 1);
    let mut cases = Vec::new();
    for pair in switch.operands[2..].chunks(2) {
        cases.push(Case {
            value: pair[0].unwrap_literal_bit32(),
            label: pair[1].unwrap_id_ref(),
        });
    }
    // glslang numbers the labels of a switch in source order.
    if default_label == end_label || cases.iter().all(|case| case.label < default_label) {
        return;
    }

    // The new selector is the old one if that matches a case, and otherwise the unused value.
    let is_unused = |value: &u32| cases.iter().all(|case| case.value != *value);
    let unused_value = (0..).find(is_unused).unwrap_or_default();
    let mut selection = Vec::new();
    let mut new_selector = globals.constant(selector_type, unused_value);
    for case in &cases {
        let bool_type = globals.bool_type();
        let value = globals.constant(selector_type, case.value);
        let is_match = globals.emit(&mut selection, Op::IEqual, bool_type, &[selector, value]);
        new_selector = globals.emit(
            &mut selection,
            Op::Select,
            selector_type,
            &[is_match, value, new_selector],
        );
    }
    code.splice(merge_index..merge_index, selection);

    cases.push(Case {
        value: unused_value,
        label: default_label,
    });
    cases.sort_by_key(|case| case.label);
    switch.operands = id_operands(&[new_selector, end_label]);
    for case in cases {
        switch.operands.push(Operand::LiteralBit32(case.value));
        switch.operands.push(Operand::IdRef(case.label));
    }
}
