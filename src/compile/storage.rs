//! Finds how a pass accesses its storage buffers and storage textures, and how their elements are laid out in memory.

use naga::valid::{FunctionInfo, GlobalUse};
use naga::{ArraySize, GlobalVariable, Handle, ImageClass, Module, StorageFormat, Type, TypeInner};

use super::frontend::USER_PREFIX;
use crate::plan::{Access, Binding, Element, Field, TargetFormat};
use crate::project::Pass;
use crate::syntax::Language;

/// The most fields of one element that the studio's table of a storage buffer shows.
const MAX_FIELDS: usize = 24;
/// The size in bytes of the only scalars that the studio's table can show.
const SCALAR_BYTES: u8 = 4;

/// A storage buffer or storage texture that a pass's code accesses.
#[derive(Clone)]
pub struct UsedStorage {
    /// The index in `Pass::storages`.
    pub slot: usize,
    pub access: Access,
    pub is_written: bool,
    /// The memory layout of a buffer's elements. A texture has the default value.
    pub element: Element,
}

/// Returns the index in `pass.storages` of the storage that `global` is bound to, if any.
pub fn storage_slot(global: &GlobalVariable, pass: &Pass) -> Option<usize> {
    let binding = global.binding?.binding;
    (0..pass.storages.len()).find(|&slot| Binding::storage_number(slot) == binding)
}

/// Returns the storage buffers and textures of `pass` that are accessed by the function that `main` describes, or by
/// its callees.
pub fn used_storages(module: &Module, main: &FunctionInfo, pass: &Pass) -> Vec<UsedStorage> {
    let mut storages = Vec::new();
    for (handle, global) in module.global_variables.iter() {
        let uses = main[handle];
        if !uses.is_empty()
            && let Some(slot) = storage_slot(global, pass)
        {
            storages.push(describe_storage(module, global.ty, slot, uses, pass.language()));
        }
    }
    storages
}

/// Describes the storage in `slot`, given the type `ty` of its global variable and how the code `uses` that variable.
fn describe_storage(
    module: &Module,
    ty: Handle<Type>,
    slot: usize,
    uses: GlobalUse,
    language: Language,
) -> UsedStorage {
    let contents = match module.types[ty].inner {
        TypeInner::Image { arrayed, class, .. } => {
            return UsedStorage {
                slot,
                access: texture_access(class, arrayed),
                is_written: matches!(class, ImageClass::Storage { .. }),
                element: Element::default(),
            };
        }
        // GLSL wraps the buffer's contents in an interface block, of which they are the only member.
        TypeInner::Struct { ref members, .. } if language == Language::Glsl => {
            members.first().map_or(ty, |member| member.ty)
        }
        _ => ty,
    };
    UsedStorage {
        slot,
        access: Access::Buffer,
        is_written: uses.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC),
        element: element_layout(module, contents),
    }
}

/// Returns how a texture of the given class is bound: for writing if it is a storage texture, and otherwise for
/// sampling.
fn texture_access(class: ImageClass, is_layered: bool) -> Access {
    let ImageClass::Storage { format, .. } = class else {
        return Access::Sampled { is_layered };
    };
    let format = match format {
        StorageFormat::Rgba32Float => TargetFormat::Float,
        _ => TargetFormat::Half,
    };
    Access::Written { is_layered, format }
}

/// Returns the layout of the elements of a buffer whose contents have the type `ty`. A buffer that is not an array
/// counts as having one element.
fn element_layout(module: &Module, ty: Handle<Type>) -> Element {
    let contents = &module.types[ty].inner;
    let total_bytes = contents.size(module.to_ctx());
    let is_runtime_sized = contents.is_dynamically_sized(&module.types);
    let (element_type, stride) = match *contents {
        TypeInner::Array { base, stride, .. } => (base, stride),
        // A struct that ends in a runtime-sized array fills its whole buffer.
        _ if is_runtime_sized => (ty, u32::MAX),
        _ => (ty, total_bytes),
    };

    let mut fields = Vec::new();
    add_fields(module, &module.types[element_type].inner, "", 0, &mut fields);
    Element {
        stride,
        fixed_size: (!is_runtime_sized).then_some(total_bytes),
        fields,
    }
}

/// Appends the 32-bit scalars and vectors inside a value of type `ty` to `fields`, up to [`MAX_FIELDS`] in total.
///
/// The value starts at the byte `offset` in its element, and `path` is its name there, such as `.lights[2]`.
fn add_fields(module: &Module, ty: &TypeInner, path: &str, offset: u32, fields: &mut Vec<Field>) {
    let mut add_elements = |element_type: &TypeInner, length: u32, stride: u32| {
        for index in 0..length.min(MAX_FIELDS as u32) {
            let element_path = format!("{path}[{index}]");
            add_fields(module, element_type, &element_path, offset + index * stride, fields);
        }
    };
    match *ty {
        TypeInner::Array {
            base,
            size: ArraySize::Constant(length),
            stride,
        } => add_elements(&module.types[base].inner, length.get(), stride),
        TypeInner::Matrix { columns, rows, scalar } => {
            let column_type = TypeInner::Vector { size: rows, scalar };
            let column_stride = (rows as u32).next_power_of_two() * u32::from(scalar.width);
            add_elements(&column_type, columns as u32, column_stride);
        }
        TypeInner::Struct { ref members, .. } => {
            for member in members {
                if fields.len() >= MAX_FIELDS {
                    break;
                }
                let name = member.name.as_deref().unwrap_or_default();
                let member_path = format!("{path}.{}", name.strip_prefix(USER_PREFIX).unwrap_or(name));
                let member_type = &module.types[member.ty].inner;
                add_fields(module, member_type, &member_path, offset + member.offset, fields);
            }
        }
        _ => {
            if fields.len() < MAX_FIELDS
                && let Some(field) = numeric_field(ty, path, offset)
            {
                fields.push(field);
            }
        }
    }
}

/// Describes a 32-bit scalar, vector or atomic at `offset` as a field named `path`. Returns `None` for other types.
fn numeric_field(ty: &TypeInner, path: &str, offset: u32) -> Option<Field> {
    let (vector_size, scalar) = match *ty {
        TypeInner::Atomic(scalar) => (None, scalar),
        _ => ty.vector_size_and_scalar()?,
    };
    if scalar.width != SCALAR_BYTES {
        return None;
    }
    Some(Field {
        path: path.trim_start_matches('.').to_owned(),
        offset,
        kind: scalar.kind,
        width: vector_size.map_or(1, |size| size as u32),
    })
}
