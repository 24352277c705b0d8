//! The ways through a function, and what holds where they meet.

use std::ops::BitOr;

use super::sources::Sources;

/// What is known at one point of a function.
#[derive(Clone, PartialEq)]
pub(super) struct State {
    /// What decides whether an invocation is here.
    pub(super) control: Sources,
    /// The targets of the arguments, and then the local variables.
    pub(super) variables: Vec<Sources>,
}

/// The state where two ways meet. None is a way that nothing takes.
pub(super) fn join(one: Option<State>, other: Option<State>) -> Option<State> {
    match (one, other) {
        (Some(mut one), Some(other)) => {
            one.control |= other.control;
            one.variables
                .iter_mut()
                .zip(other.variables)
                .for_each(|(own, other)| *own |= other);
            Some(one)
        }
        (one, other) => one.or(other),
    }
}

/// The ways out of a statement.
#[derive(Default)]
pub(super) struct Exits {
    pub(super) next: Option<State>,
    pub(super) breaks: Option<State>,
    pub(super) continues: Option<State>,
    /// What decides on a return, if there is one.
    pub(super) returns: Option<Sources>,
}

impl Exits {
    pub(super) fn add(&mut self, other: Self) {
        self.next = join(self.next.take(), other.next);
        self.breaks = join(self.breaks.take(), other.breaks);
        self.continues = join(self.continues.take(), other.continues);
        self.returns = [self.returns, other.returns].into_iter().flatten().reduce(BitOr::bitor);
    }

    /// What decides whether an invocation jumps out.
    pub(super) fn jumps(&self) -> Sources {
        let controls = [&self.breaks, &self.continues]
            .into_iter()
            .flatten()
            .map(|state| state.control);
        controls.chain(self.returns).fold(Sources::NONE, BitOr::bitor)
    }

    /// Invocations that part in a branch or a loop meet again after it, unless some jump past that point.
    pub(super) fn reconverge(mut self, before: Sources) -> Self {
        let control = before | self.jumps();
        if let Some(next) = &mut self.next {
            next.control = control;
        }
        self
    }
}
