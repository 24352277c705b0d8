//! Refuses a type that is plainly too large before glslang, which would spell out each of its parts, sees it.
//! Sizes that are not written as numbers are checked later, on naga's IR.

use crate::diagnostic::Result;
use crate::limits;
use crate::syntax::Code;
use crate::syntax::source::Sources;
use crate::syntax::tree::{ExpressionKind, Variable};
use crate::syntax::types::BaseType;

pub fn check(code: &Code, sources: &Sources) -> Result<()> {
    let tree = code.tree();
    // A struct can hold only those that stand before it.
    let at_least = |variable: &Variable, structs: &[u64]| {
        let symbol = &tree[variable.symbol];
        let element = if let BaseType::Struct(index) = symbol.ty.base {
            structs.get(index).copied()
        } else {
            None
        };
        let of_type = match symbol.declared_type.map(|written| &tree[written].kind) {
            Some(ExpressionKind::Type { lengths, .. }) => &lengths[..],
            _ => &[],
        };
        let lengths = of_type
            .iter()
            .chain(&symbol.array_lengths)
            .flatten()
            .map(|&length| &tree[length].tokens);
        let numbers = lengths
            .filter(|length| length.len() == 1)
            .filter_map(|length| code.text(length.start).parse().ok());
        let bytes = numbers.fold(element.unwrap_or(size_of::<f32>() as u64), u64::saturating_mul);
        if bytes > limits::VARIABLE_BYTES.into() {
            let name = &code[variable.name];
            return Err(sources.error(name.span, crate::compile::usage::too_large(&name.text)));
        }
        Ok(bytes)
    };
    let mut structs = Vec::new();
    for structure in &tree.structs {
        let fields = structure.fields.iter().flat_map(|field| &field.variables);
        structs.push(fields.map(|field| at_least(field, &structs)).sum::<Result<u64>>()?);
    }
    let mut variables = tree.declarations().flat_map(|declaration| &declaration.variables);
    variables.try_for_each(|variable| at_least(variable, &structs).map(drop))
}
