//! Generates the functions that return one element of an array.

use naga::{
    AddressSpace, ArraySize, BinaryOperator, Expression, Function, FunctionArgument, FunctionResult, GlobalVariable,
    Handle, Literal, MathFunction, Module, ResourceBinding, Scalar, ScalarKind, Span, Statement, StorageAccess, Type,
    TypeInner,
};

use crate::compile::ir;
use crate::plan::Binding;

/// Describes a lookup function. Reads with equal descriptions share one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lookup {
    pub array_type: Handle<Type>,
    pub element_type: Handle<Type>,
    pub length: u32,
    pub index_type: Scalar,
    /// The offset of a constant array in the buffer of tables, in words. With `None`, the array is instead an argument
    /// of the function, which selects among its elements.
    pub table_start: Option<u32>,
}

/// Adds lookup functions to one module.
#[derive(Default)]
pub struct LookupGenerator {
    /// The storage buffer of tables, once a function has needed it.
    table_buffer: Option<Handle<GlobalVariable>>,
}

impl LookupGenerator {
    /// Appends the function that `lookup` describes to `module`. It is `fn(index) -> element` for an array in the
    /// buffer of tables, and `fn(index, array) -> element` for any other. Both clamp the index to the array's bounds.
    pub fn add_function(&mut self, module: &mut Module, lookup: Lookup) -> Handle<Function> {
        let mut writer = BodyWriter {
            function: Function::default(),
            lookup,
        };
        let index = writer.add(Expression::FunctionArgument(0));
        let element = match lookup.table_start {
            Some(start) => {
                let buffer = *self.table_buffer.get_or_insert_with(|| declare_table_buffer(module));
                writer.load_from_table(module, buffer, start, index)
            }
            None => writer.select_element(index),
        };
        let mut function = writer.function;
        let return_element = Statement::Return { value: Some(element) };
        function.body.push(return_element, Span::UNDEFINED);

        let mut argument_types = vec![add_type(module, TypeInner::Scalar(lookup.index_type))];
        if lookup.table_start.is_none() {
            argument_types.push(lookup.array_type);
        }
        for ty in argument_types {
            function.arguments.push(FunctionArgument {
                name: None,
                ty,
                binding: None,
            });
        }
        function.result = Some(FunctionResult {
            ty: lookup.element_type,
            binding: None,
        });
        module.functions.append(function, Span::UNDEFINED)
    }
}

/// Adds the global variable for the buffer of tables to `module`. It is a read-only storage buffer of `u32`.
fn declare_table_buffer(module: &mut Module) -> Handle<GlobalVariable> {
    let word = add_type(module, TypeInner::Scalar(Scalar::U32));
    let words = TypeInner::Array {
        base: word,
        size: ArraySize::Dynamic,
        stride: 4,
    };
    let buffer = GlobalVariable {
        name: None,
        space: AddressSpace::Storage {
            access: StorageAccess::LOAD,
        },
        binding: Some(ResourceBinding {
            group: 0,
            binding: Binding::TABLES_NUMBER,
        }),
        ty: add_type(module, words),
        init: None,
        memory_decorations: Default::default(),
    };
    module.global_variables.append(buffer, Span::UNDEFINED)
}

fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

/// Writes the body of the function for `lookup`.
struct BodyWriter {
    function: Function,
    lookup: Lookup,
}

impl BodyWriter {
    /// Appends `expression` to the function, with an `Emit` statement if naga requires one for it.
    fn add(&mut self, expression: Expression) -> Handle<Expression> {
        let needs_emit = !expression.needs_pre_emit();
        let handle = self.function.expressions.append(expression, Span::UNDEFINED);
        if needs_emit {
            self.function.body.push(ir::emit_one(handle), Span::UNDEFINED);
        }
        handle
    }

    /// Appends `value` as a literal with the same signedness as the lookup's index.
    fn index_literal(&mut self, value: u32) -> Handle<Expression> {
        let literal = match self.lookup.index_type.kind {
            ScalarKind::Sint => Literal::I32(value.cast_signed()),
            _ => Literal::U32(value),
        };
        self.add(Expression::Literal(literal))
    }

    fn binary(
        &mut self,
        op: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Handle<Expression> {
        self.add(Expression::Binary { op, left, right })
    }

    /// Generates code that picks element `index` of the array in the second argument without indexing it dynamically.
    /// For each position `i`, a `select` takes `array[i]` if `index >= i`. Returns the last of these `select`s.
    fn select_element(&mut self, index: Handle<Expression>) -> Handle<Expression> {
        let array = self.add(Expression::FunctionArgument(1));
        let mut selected = self.add(Expression::AccessIndex { base: array, index: 0 });
        for position in 1..self.lookup.length {
            let threshold = self.index_literal(position);
            let condition = self.binary(BinaryOperator::GreaterEqual, index, threshold);
            let element = self.add(Expression::AccessIndex {
                base: array,
                index: position,
            });
            selected = self.add(Expression::Select {
                condition,
                accept: element,
                reject: selected,
            });
        }
        selected
    }

    /// Generates code that loads element `index` of the array that begins at word `start` of `buffer`, and returns the
    /// element. The index is clamped, and each component is loaded as a `u32` and bit-cast to its type.
    fn load_from_table(
        &mut self,
        module: &Module,
        buffer: Handle<GlobalVariable>,
        start: u32,
        index: Handle<Expression>,
    ) -> Handle<Expression> {
        let element_type = &module.types[self.lookup.element_type].inner;
        let (vector_size, scalar) = element_type.vector_size_and_scalar().unwrap_or((None, Scalar::F32));
        let component_count = vector_size.map_or(1, |size| size as u32);

        let min_index = self.index_literal(0);
        let max_index = self.index_literal(self.lookup.length - 1);
        let stride = self.index_literal(component_count);
        let clamped_index = self.add(Expression::Math {
            fun: MathFunction::Clamp,
            arg: index,
            arg1: Some(min_index),
            arg2: Some(max_index),
            arg3: None,
        });
        let element_offset = self.binary(BinaryOperator::Multiply, clamped_index, stride);

        let words = self.add(Expression::GlobalVariable(buffer));
        let mut components = Vec::new();
        for component in 0..component_count {
            let component_start = self.index_literal(start + component);
            let word_index = self.binary(BinaryOperator::Add, element_offset, component_start);
            let pointer = self.add(Expression::Access {
                base: words,
                index: word_index,
            });
            let word = self.add(Expression::Load { pointer });
            components.push(self.add(Expression::As {
                expr: word,
                kind: scalar.kind,
                convert: None,
            }));
        }
        if vector_size.is_none() {
            return components[0];
        }
        self.add(Expression::Compose {
            ty: self.lookup.element_type,
            components,
        })
    }
}
