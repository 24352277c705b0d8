//! What a pass does with its storage, and how that lies in memory.

use naga::valid::{FunctionInfo, GlobalUse};
use naga::{ArraySize, Handle, ImageClass, Module, StorageFormat, Type, TypeInner};

use super::instrument::source_name;
use crate::plan::{Access, Binding, Element, Field, TargetFormat};
use crate::project::Pass;
use crate::syntax::Language;

/// A table shows no more than this of an element.
const MOST_FIELDS: usize = 24;

#[derive(Clone)]
pub struct Used {
    pub slot: usize,
    pub access: Access,
    pub is_written: bool,
    pub element: Element,
}

/// Which of the pass's storages a variable is.
pub fn slot_of(global: &naga::GlobalVariable, pass: &Pass) -> Option<usize> {
    (0..pass.storages.len()).find(|&slot| {
        global
            .binding
            .is_some_and(|at| at.binding == Binding::storage_number(slot))
    })
}

/// Those that the function `main` reaches.
pub fn used(module: &Module, main: &FunctionInfo, pass: &Pass) -> Vec<Used> {
    let describe = |(handle, global): (_, &naga::GlobalVariable)| {
        let uses: GlobalUse = main[handle];
        let slot = slot_of(global, pass).filter(|_| !uses.is_empty())?;
        let is_written = uses.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC);
        let (access, is_written, element) = match module.types[global.ty].inner {
            TypeInner::Image {
                arrayed: is_layered,
                class: ImageClass::Storage { format, .. },
                ..
            } => {
                let format = if format == StorageFormat::Rgba32Float {
                    TargetFormat::Float
                } else {
                    TargetFormat::Half
                };
                (Access::Written { is_layered, format }, true, Element::default())
            }
            TypeInner::Image {
                arrayed: is_layered, ..
            } => (Access::Sampled { is_layered }, false, Element::default()),
            // GLSL has it in a block.
            TypeInner::Struct { ref members, .. } if pass.language() == Language::Glsl => {
                (Access::Buffer, is_written, element(module, members.first()?.ty))
            }
            _ => (Access::Buffer, is_written, element(module, global.ty)),
        };
        Some(Used {
            slot,
            access,
            is_written,
            element,
        })
    };
    module.global_variables.iter().filter_map(describe).collect()
}

fn element(module: &Module, ty: Handle<Type>) -> Element {
    let whole = &module.types[ty].inner;
    let bytes = whole.size(module.to_ctx());
    let (base, stride) = if let TypeInner::Array { base, stride, .. } = *whole {
        (base, stride)
    } else {
        (ty, bytes)
    };
    let mut fields = Vec::new();
    add_fields(module, &module.types[base].inner, "", 0, &mut fields);
    let is_open = whole.is_dynamically_sized(&module.types);
    // A struct that ends in an array with no length is the only one in its buffer.
    let stride = if is_open && base == ty { u32::MAX } else { stride };
    Element {
        stride,
        fixed_size: (!is_open).then_some(bytes),
        fields,
    }
}

fn add_fields(module: &Module, ty: &TypeInner, path: &str, offset: u32, fields: &mut Vec<Field>) {
    let mut list = |part: &TypeInner, length: u32, stride: u32| {
        for index in 0..length.min(MOST_FIELDS as u32) {
            add_fields(
                module,
                part,
                &format!("{path}[{index}]"),
                offset + index * stride,
                fields,
            );
        }
    };
    match *ty {
        TypeInner::Array {
            base,
            size: ArraySize::Constant(length),
            stride,
        } => {
            list(&module.types[base].inner, length.get(), stride);
        }
        TypeInner::Matrix {
            columns,
            rows: size,
            scalar,
        } => {
            let stride = (size as u32).next_power_of_two() * u32::from(scalar.width);
            list(&TypeInner::Vector { size, scalar }, columns as u32, stride);
        }
        TypeInner::Struct { ref members, .. } => {
            for member in members {
                let path = format!("{path}.{}", source_name(&member.name));
                if fields.len() < MOST_FIELDS {
                    add_fields(
                        module,
                        &module.types[member.ty].inner,
                        &path,
                        offset + member.offset,
                        fields,
                    );
                }
            }
        }
        _ => {
            let parts = if let TypeInner::Atomic(scalar) = *ty {
                Some((None, scalar))
            } else {
                ty.vector_size_and_scalar()
            };
            if let Some((size, scalar)) = parts.filter(|(_, scalar)| scalar.width == 4 && fields.len() < MOST_FIELDS) {
                let (path, width) = (
                    path.trim_start_matches('.').to_owned(),
                    size.map_or(1, |size| size as u32),
                );
                fields.push(Field {
                    path,
                    offset,
                    kind: scalar.kind,
                    width,
                });
            }
        }
    }
}
