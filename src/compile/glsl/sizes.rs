//! Refuses a type that is plainly too large before glslang, which would spell out each of its parts, sees it.
//! Sizes that are not written as numbers are checked later, on naga's IR.

use std::collections::HashMap;

use crate::diagnostic::Result;
use crate::limits;
use crate::project::outline::{Declaration, Outlined, Variable, skip};
use crate::project::source::Sources;

pub fn check(Outlined { tokens, outline }: &Outlined, sources: &Sources) -> Result<()> {
    let at_least = |declaration: &Declaration, variable: &Variable, structs: &HashMap<&str, u64>| {
        let element =
            structs.get(tokens[declaration.ty.start].text.as_str()).copied().unwrap_or(size_of::<f32>() as u64);
        let brackets = [declaration.ty.clone(), variable.brackets.clone()].map(|range| tokens[range].windows(3));
        let lengths = brackets.into_iter().flatten().filter(|three| three[0].is("[") && three[2].is("]"));
        let bytes = lengths.filter_map(|three| three[1].text.parse().ok()).fold(element, u64::saturating_mul);
        if bytes > limits::VARIABLE_BYTES.into() {
            let name = &tokens[variable.name];
            return Err(sources.error(name.place, crate::compile::usage::too_large(&name.text)));
        }
        Ok(bytes)
    };
    let mut structs = HashMap::new();
    for &name in &outline.structs {
        let (first, end) = (outline.fields.partition_point(|field| field.end < name), skip(tokens, name + 1));
        let fields = outline.fields[first..].iter().take_while(|field| field.end < end);
        let sizes = fields.flat_map(|field| field.variables.iter().map(|variable| at_least(field, variable, &structs)));
        let size = sizes.sum::<Result<u64>>()?;
        structs.insert(&tokens[name].text, size);
    }
    let mut declarations = outline.globals.iter().chain(outline.functions.iter().flat_map(|function| &function.locals));
    declarations
        .try_for_each(|one| one.variables.iter().try_for_each(|variable| at_least(one, variable, &structs).map(drop)))
}
