//! Reports a field or a swizzle that its value does not have.

use super::Checker;
use super::suggestions::closest_spelling;
use crate::diagnose::finding::Finding;
use crate::syntax::tree::NameResolution;
use crate::syntax::types::{BaseType, SWIZZLE_SETS, Type, parse_swizzle};

impl Checker<'_> {
    /// Checks the name after a dot, at token position `at`, on a value of type `base`. If there is no such member,
    /// returns an error that lists the valid ones or suggests a similar name.
    pub(super) fn check_field(&self, base: Type, at: usize) -> Option<Finding> {
        if self.tree.identifiers[at]?.resolves_to != NameResolution::Unknown || !base.is_known() {
            return None;
        }
        let name = self.code.text(at);
        let message = format!("{} has no field `{name}`", self.type_with_article(base));
        let finding = Finding::new("no-such-field", at..at + 1, message);

        if let Some((_, width)) = base.as_vector() {
            return Some(finding.hint(swizzle_hint(name, width)));
        }
        if base.array_depth > 0 {
            return Some(finding.hint("this is an array; select an element first, as in `[0]`"));
        }
        let BaseType::Struct(index) = base.base else {
            return Some(finding);
        };
        let fields: Vec<&str> = self.tree.structs[index]
            .field_variables()
            .map(|field| self.code.text(field.name))
            .collect();
        Some(match closest_spelling(name, fields.iter().copied()) {
            Some(intended) => self.with_spelling_fix(finding, at, intended),
            None => finding.hint(format!("its fields are `{}`", fields.join("`, `"))),
        })
    }
}

/// Returns a hint that says why `name` is not a valid swizzle of a vector with `width` components.
fn swizzle_hint(name: &str, width: u8) -> String {
    if width == 1 {
        return "this is a scalar, which has no components; use it directly".into();
    }
    let [positions, colors, _] = SWIZZLE_SETS.map(|set| &set[..width.into()]);
    let mixes_sets =
        parse_swizzle(name).is_none() && name.len() <= 4 && name.chars().all(|letter| "xyzwrgba".contains(letter));
    if mixes_sets {
        format!("a swizzle can use the letters of `{positions}` or of `{colors}`, but cannot mix them")
    } else {
        format!("its {width} components are `{positions}`, or `{colors}`")
    }
}
