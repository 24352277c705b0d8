//! The things that a value or a branch can depend on, and sets of them.

use std::ops::{BitOr, BitOrAssign};

/// Something that can make a value or a branch inside a function differ between invocations.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Dependency(pub(super) u32);

impl Dependency {
    /// Anything that differs between invocations regardless of the caller, such as the invocation's index.
    pub(super) const NON_UNIFORM: Self = Self(0);
    /// The control flow of the caller, which decides whether an invocation makes the call at all.
    pub(super) const CALLER: Self = Self(1);
    const FIRST_ARGUMENT: u32 = 2;

    /// Returns the dependency on the function's argument number `index`, which for a pointer includes its target.
    /// Arguments that do not fit into the bit set count as non-uniform.
    pub(super) fn argument(index: u32) -> Self {
        if index < u128::BITS - Self::FIRST_ARGUMENT {
            Self(Self::FIRST_ARGUMENT + index)
        } else {
            Self::NON_UNIFORM
        }
    }
}

/// A bit set of dependencies. Something whose set is empty is uniform.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Dependencies(u128);

impl Dependencies {
    pub(super) const NONE: Self = Self(0);
    pub(super) const NON_UNIFORM: Self = Self(1 << Dependency::NON_UNIFORM.0);

    pub(super) fn contains(self, dependency: Dependency) -> bool {
        self.0 >> dependency.0 & 1 == 1
    }

    /// Returns the dependencies in this set, in ascending order.
    pub(super) fn iter(self) -> impl Iterator<Item = Dependency> {
        (0..u128::BITS - self.0.leading_zeros())
            .map(Dependency)
            .filter(move |&dependency| self.contains(dependency))
    }
}

impl From<Dependency> for Dependencies {
    fn from(dependency: Dependency) -> Self {
        Self(1 << dependency.0)
    }
}

impl BitOr for Dependencies {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Dependencies {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
