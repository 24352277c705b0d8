//! What a value or a branch depends on.

use std::ops::{BitOr, BitOrAssign};

/// Something that a value or a branch inside a function can depend on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source(pub(super) u32);

impl Source {
    /// Anything that differs between invocations, whoever the caller is.
    pub(super) const VARYING: Self = Self(0);
    /// Whether the caller has come to the call.
    pub(super) const CALLER: Self = Self(1);
    const FIRST_ARGUMENT: u32 = 2;

    /// An argument, with what it points to if it is a pointer.
    pub(super) fn argument(index: u32) -> Self {
        if index < u128::BITS - Self::FIRST_ARGUMENT {
            Self(Self::FIRST_ARGUMENT + index)
        } else {
            Self::VARYING
        }
    }
}

/// A set of sources. What depends on none is uniform.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sources(u128);

impl Sources {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn has(self, source: Source) -> bool {
        self.0 >> source.0 & 1 == 1
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Source> {
        (0..u128::BITS - self.0.leading_zeros())
            .map(Source)
            .filter(move |&source| self.has(source))
    }
}

impl From<Source> for Sources {
    fn from(source: Source) -> Self {
        Self(1 << source.0)
    }
}

impl BitOr for Sources {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Sources {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
