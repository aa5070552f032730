//! How a pattern holds the events that it stores.

/// An event, or a handle to one that other rules of a set hold too.
pub trait Hold<E>: Sized + 'static {
    fn own(event: E) -> Self;

    fn held_event(&self) -> &E;

    /// Gives itself back if others may hold the event too.
    fn into_event(self) -> Result<E, Self>;
}

impl<E: 'static> Hold<E> for E {
    #[inline(always)]
    fn own(event: E) -> E {
        event
    }

    #[inline(always)]
    fn held_event(&self) -> &E {
        self
    }

    #[inline(always)]
    fn into_event(self) -> Result<E, E> {
        Ok(self)
    }
}
