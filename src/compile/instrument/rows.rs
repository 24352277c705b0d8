//! Cuts a value of any type into numbers and vectors, each of which fills a row of a trace.

use naga::{ArraySize, Expression, Handle, ScalarKind, TypeInner};

use super::{Cursor, Instrumenter, floats, scalar_and_width, source_name};
use crate::plan::trace::ValueLayout;

pub struct Row {
    pub value: Handle<Expression>,
    /// In WGSL, such as `vec3<i32>`.
    pub ty: String,
    /// WGSL that makes a colour of such a value named `value`.
    pub color: String,
    /// The number of components.
    pub width: usize,
    pub is_float: bool,
}

/// Adds to `rows` until there are `most`, and leaves the rest out. None if it adds none.
pub(super) fn cut(
    shop: &Instrumenter,
    at: &mut Cursor,
    value: Handle<Expression>,
    ty: &TypeInner,
    rows: &mut Vec<Row>,
    most: usize,
) -> Option<ValueLayout> {
    if rows.len() >= most {
        return None;
    }
    let mut part = |index: u32, ty: &TypeInner| {
        let part = (rows.len() < most).then(|| at.evaluate(Expression::AccessIndex { base: value, index }))?;
        cut(shop, at, part, ty, rows, most)
    };
    let inner = |ty: Handle<naga::Type>| &shop.module.types[ty].inner;
    let layout = match *ty {
        TypeInner::Matrix {
            columns,
            rows: size,
            scalar,
        } => ValueLayout::List(
            (0..columns as u32)
                .map_while(|index| part(index, &TypeInner::Vector { size, scalar }))
                .collect(),
        ),
        TypeInner::Array {
            base,
            size: ArraySize::Constant(length),
            ..
        } => ValueLayout::List((0..length.get()).map_while(|index| part(index, inner(base))).collect()),
        TypeInner::Struct { ref members, .. } => {
            let named = |(index, member): (u32, &naga::StructMember)| {
                Some((source_name(&member.name).to_owned(), part(index, inner(member.ty))?))
            };
            ValueLayout::Record((0..).zip(members).filter_map(named).collect())
        }
        _ => {
            let (scalar, width) = scalar_and_width(ty).filter(|(scalar, _)| scalar.width <= 4)?;
            let name = match scalar.kind {
                ScalarKind::Sint => "i32",
                ScalarKind::Uint => "u32",
                ScalarKind::Bool => "bool",
                _ => "f32",
            };
            let parts = ["vec3f(#), 1.0", "#, 0.0, 1.0", "#, 1.0", "#"][width - 1];
            let color = format!("vec4f({})", parts.replace('#', &format!("{}(value)", floats(width))));
            let value = if scalar == naga::Scalar::F16 {
                at.evaluate(Expression::As {
                    expr: value,
                    kind: ScalarKind::Float,
                    convert: Some(4),
                })
            } else {
                value
            };
            rows.push(Row {
                value,
                width,
                is_float: scalar.kind == ScalarKind::Float,
                ty: if width == 1 {
                    name.into()
                } else {
                    format!("vec{width}<{name}>")
                },
                color,
            });
            ValueLayout::Row {
                width,
                is_bool: scalar.kind == ScalarKind::Bool,
            }
        }
    };
    Some(layout).filter(|layout| layout.row_count() > 0)
}
