//! Sets of possible scalar values. A set is a `Vec<Literal>`, and `None` means that the values are unknown.

use naga::{Expression, Handle, Literal, Module, ScalarKind, TypeInner};

/// A set with more possible values than this counts as unknown.
const MAX_VALUES: usize = 1024;
/// How far a GPU's rounding may move a sampling coordinate, in texels.
pub const ROUNDING_MARGIN: f32 = 1.0 / 128.0;

/// The index of a component, an element or a field. `None` means any index.
pub type Index = Option<u32>;

/// The indices that lead from a value to one of its scalars, outermost first. Indices that are left over at a scalar
/// are ignored, which is how a scalar applies to every component of a vector.
pub type Path = Vec<Index>;

/// Returns the components of a constructor that `path` can lead into, and the rest of the path.
pub fn select_components<'a, 'p>(
    ty: &TypeInner,
    components: &'a [Handle<Expression>],
    path: &'p [Index],
) -> Option<(&'a [Handle<Expression>], &'p [Index])> {
    let (&index, rest) = path.split_first()?;
    // A vector can be made of shorter ones, as in `vec3(xy, z)`.
    if matches!(*ty, TypeInner::Vector { size, .. } if components.len() != size as usize) {
        return (index == Some(0)).then_some((&components[..1], path));
    }
    match index {
        Some(index) => Some((std::slice::from_ref(components.get(index as usize)?), rest)),
        None => Some((components, rest)),
    }
}

/// Returns the values at `path` of a constant expression, whose operands are among the module's global expressions.
pub fn constant_values(module: &Module, expression: &Expression, path: &[Index]) -> Option<Vec<Literal>> {
    let values_at =
        |handle: Handle<Expression>, path| constant_values(module, &module.global_expressions[handle], path);
    match *expression {
        Expression::Literal(literal) => Some(vec![literal]),
        Expression::ZeroValue(ty) => zero_value(module, ty, path),
        Expression::Constant(named) => values_at(module.constants[named].init, path),
        Expression::Splat { value, .. } => values_at(value, path),
        Expression::Compose { ty, ref components } => {
            let (parts, rest) = select_components(&module.types[ty].inner, components, path)?;
            union(parts.iter().map(|&part| values_at(part, rest)))
        }
        _ => None,
    }
}

/// Returns the zero at `path` inside a variable of type `ty` that has no initialiser, as a set with one value.
pub fn zero_value(module: &Module, ty: Handle<naga::Type>, path: &[Index]) -> Option<Vec<Literal>> {
    match module.types[ty].inner {
        TypeInner::Array { base, .. } => zero_value(module, base, path.get(1..)?),
        TypeInner::Struct { ref members, .. } => {
            zero_value(module, members.get((*path.first()?)? as usize)?.ty, &path[1..])
        }
        ref other => Some(vec![Literal::zero(other.scalar()?)?]),
    }
}

/// Returns the possible results of converting `value` to a 32-bit number of the given `kind`. A computed float that is
/// nearly a whole number may be truncated to either of two integers on a GPU, so both are returned.
pub fn convert(value: Literal, kind: ScalarKind) -> Option<Vec<Literal>> {
    let candidates = match value {
        Literal::I32(number) => vec![f64::from(number)],
        Literal::U32(number) => vec![f64::from(number)],
        Literal::F32(number) if number.fract() == 0.0 || kind == ScalarKind::Float => vec![f64::from(number)],
        Literal::F32(number) => vec![f64::from(number - ROUNDING_MARGIN), f64::from(number + ROUNDING_MARGIN)],
        _ => return None,
    };
    let to_kind = |number: f64| match kind {
        ScalarKind::Float => Some(Literal::F32(number as f32)),
        ScalarKind::Sint => i32::try_from(number as i64).ok().map(Literal::I32),
        ScalarKind::Uint => u32::try_from(number as i64).ok().map(Literal::U32),
        _ => None,
    };
    candidates.into_iter().map(to_kind).collect()
}

/// Returns the union of `sets`. The result is unknown if any of the sets is, or if it has too many values.
pub fn union(sets: impl IntoIterator<Item = Option<Vec<Literal>>>) -> Option<Vec<Literal>> {
    let mut all = Vec::new();
    for set in sets {
        for value in set? {
            if !all.contains(&value) {
                all.push(value);
            }
        }
        if all.len() > MAX_VALUES {
            return None;
        }
    }
    Some(all)
}
