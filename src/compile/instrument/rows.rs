//! Flattens a value of any type into scalars and vectors, each of which fills one row of a trace.

use naga::{ArraySize, Expression, Handle, Module, Scalar, ScalarKind, TypeInner};

use super::instrumenter::Cursor;
use super::queries::{float_type, scalar_and_width, source_name};
use crate::plan::trace::ValueLayout;

/// One scalar or vector of a flattened value.
pub struct Row {
    pub value: Handle<Expression>,
    /// The WGSL type, such as `vec3<i32>`.
    pub ty: String,
    /// A WGSL expression that converts a variable of this type named `value` to a `vec4f` colour.
    pub color: String,
    /// The number of components.
    pub width: usize,
    pub is_float: bool,
}

impl Row {
    /// Returns the row's WGSL type in a form that can be part of a function name, such as `vec3_i32_`.
    pub fn type_suffix(&self) -> String {
        self.ty.replace(['<', '>'], "_")
    }
}

/// Collects the rows of one or more values, up to a limit.
pub(super) struct Flattener<'a> {
    module: &'a Module,
    max_rows: usize,
    pub rows: Vec<Row>,
}

impl<'a> Flattener<'a> {
    pub fn new(module: &'a Module, max_rows: usize) -> Self {
        Self {
            module,
            max_rows,
            rows: Vec::new(),
        }
    }

    /// Adds a row for each scalar and vector in `value`, inserting the code that extracts them at `cursor`. Parts
    /// beyond the row limit are left out. Returns the layout of the added rows, or None if none were added.
    pub fn add(&mut self, cursor: &mut Cursor, value: Handle<Expression>, ty: &TypeInner) -> Option<ValueLayout> {
        if self.is_full() {
            return None;
        }
        let types = &self.module.types;
        let layout = match *ty {
            TypeInner::Matrix {
                columns,
                rows: size,
                scalar,
            } => self.add_list(cursor, value, columns as u32, &TypeInner::Vector { size, scalar }),
            TypeInner::Array {
                base,
                size: ArraySize::Constant(length),
                ..
            } => self.add_list(cursor, value, length.get(), &types[base].inner),
            TypeInner::Struct { ref members, .. } => {
                let mut fields = Vec::new();
                for (index, member) in (0..).zip(members) {
                    if let Some(layout) = self.add_part(cursor, value, index, &types[member.ty].inner) {
                        fields.push((source_name(&member.name).to_owned(), layout));
                    }
                }
                ValueLayout::Record(fields)
            }
            _ => self.add_row(cursor, value, ty)?,
        };
        (layout.row_count() > 0).then_some(layout)
    }

    fn is_full(&self) -> bool {
        self.rows.len() >= self.max_rows
    }

    /// Adds the rows of the `length` elements of an array, or columns of a matrix, for as long as there is room.
    fn add_list(
        &mut self,
        cursor: &mut Cursor,
        list: Handle<Expression>,
        length: u32,
        item_type: &TypeInner,
    ) -> ValueLayout {
        let items = (0..length).map_while(|index| self.add_part(cursor, list, index, item_type));
        ValueLayout::List(items.collect())
    }

    /// Adds the rows of the element, column or member of `base` at `index`, whose type is `ty`. Returns their layout,
    /// or None if none were added.
    fn add_part(
        &mut self,
        cursor: &mut Cursor,
        base: Handle<Expression>,
        index: u32,
        ty: &TypeInner,
    ) -> Option<ValueLayout> {
        if self.is_full() {
            return None;
        }
        let part = cursor.evaluate(Expression::AccessIndex { base, index });
        self.add(cursor, part, ty)
    }

    /// Adds one row for a scalar or a vector, converting `f16` to `f32`. Returns None for any other type, and for
    /// 64-bit numbers.
    fn add_row(&mut self, cursor: &mut Cursor, mut value: Handle<Expression>, ty: &TypeInner) -> Option<ValueLayout> {
        let (scalar, width) = scalar_and_width(ty)?;
        if scalar.width > Scalar::F32.width {
            return None;
        }
        if scalar == Scalar::F16 {
            value = cursor.evaluate(Expression::As {
                expr: value,
                kind: ScalarKind::Float,
                convert: Some(Scalar::F32.width),
            });
        }

        let component = match scalar.kind {
            ScalarKind::Sint => "i32",
            ScalarKind::Uint => "u32",
            ScalarKind::Bool => "bool",
            _ => "f32",
        };
        let floats = format!("{}(value)", float_type(width));
        let color = match width {
            1 => format!("vec4f(vec3f({floats}), 1.0)"),
            2 => format!("vec4f({floats}, 0.0, 1.0)"),
            3 => format!("vec4f({floats}, 1.0)"),
            _ => format!("vec4f({floats})"),
        };
        self.rows.push(Row {
            value,
            ty: if width == 1 {
                component.into()
            } else {
                format!("vec{width}<{component}>")
            },
            color,
            width,
            is_float: scalar.kind == ScalarKind::Float,
        });
        Some(ValueLayout::Row {
            width,
            is_bool: scalar.kind == ScalarKind::Bool,
        })
    }
}
