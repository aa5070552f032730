//! Giving one event to several rules.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::run::Hold;

#[derive(Clone, Copy, PartialEq)]
pub enum Dealing {
    /// To exactly one rule.
    Alone,
    Shared,
    /// Shared, and kept as long as it may have to be taken back.
    First,
}

/// For an event that is as cheap to clone as a handle would be.
pub struct Copies<E> {
    in_hand: Option<E>,
    first: Option<E>,
}

impl<E> Default for Copies<E> {
    fn default() -> Self {
        Self { in_hand: None, first: None }
    }
}

impl<E: Clone> Copies<E> {
    #[inline(always)]
    pub fn hand(&mut self, event: E, dealing: Dealing) {
        if dealing == Dealing::First {
            self.first = Some(event.clone());
        }
        self.in_hand = Some(event);
    }

    #[inline(always)]
    pub fn deal(&mut self, is_shared: bool) -> E {
        let event = if is_shared { self.in_hand.clone() } else { self.in_hand.take() };
        event.expect("an event is in hand")
    }

    #[inline]
    pub fn end_deal(&mut self) {
        self.in_hand = None;
    }

    pub fn first(&self) -> Option<&E> {
        self.first.as_ref()
    }

    pub fn take_first(&mut self) -> Option<E> {
        self.first.take()
    }
}

/// A cell is empty while it is free.
type Cell<E> = Arc<Option<E>>;

/// How a rule of a set holds an event that is not cheap to clone.
pub struct Shared<E>(Holding<E>);

enum Holding<E> {
    Own(E),
    Shared(Cell<E>),
}

impl<E: 'static> Hold<E> for Shared<E> {
    #[inline(always)]
    fn own(event: E) -> Self {
        Self(Holding::Own(event))
    }

    #[inline(always)]
    fn held_event(&self) -> &E {
        match &self.0 {
            Holding::Own(event) => event,
            Holding::Shared(cell) => Option::as_ref(cell).expect("a cell in use has its event"),
        }
    }

    #[inline]
    fn into_event(self) -> Result<E, Self> {
        match self.0 {
            Holding::Own(event) => Ok(event),
            Holding::Shared(_) => Err(self),
        }
    }
}

/// Puts an event that goes to several rules in a cell. Cells are used again, so that a warm `push`
/// allocates nothing.
pub struct Shares<E> {
    in_hand: Option<Holding<E>>,
    first: Option<Cell<E>>,
    free: Vec<Cell<E>>,
    /// Those that some rule has stored. No rule says when it lets go, so these are swept.
    lent: Vec<Cell<E>>,
}

impl<E> Default for Shares<E> {
    fn default() -> Self {
        Self { in_hand: None, first: None, free: Vec::new(), lent: Vec::new() }
    }
}

/// Takes the event out, unless a rule still holds the cell.
fn empty<E>(cell: &mut Cell<E>) -> Option<E> {
    Arc::get_mut(cell)?.take()
}

impl<E> Shares<E> {
    #[inline]
    pub fn hand(&mut self, event: E, dealing: Dealing) {
        self.in_hand = Some(match dealing {
            Dealing::Alone => Holding::Own(event),
            _ => Holding::Shared(self.fill(event, dealing)),
        });
    }

    fn fill(&mut self, event: E, dealing: Dealing) -> Cell<E> {
        if dealing == Dealing::First {
            return self.first.insert(Arc::new(Some(event))).clone();
        }
        if self.free.is_empty() {
            self.sweep();
        }
        let mut cell = self.free.pop().expect("a sweep leaves a free cell");
        *Arc::get_mut(&mut cell).expect("no rule holds a free cell") = Some(event);
        cell
    }

    /// It leaves a fifth of the cells free, so that each event pays for looking at five at most.
    #[cold]
    fn sweep(&mut self) {
        self.free.extend(self.lent.extract_if(.., |cell| empty(cell).is_some()));
        if self.free.len() <= self.lent.len() / 4 {
            self.free.resize_with(self.lent.len() / 2 + 1, || Arc::new(None));
            let all = self.free.len() + self.lent.len();
            self.free.reserve(all - self.free.len());
            self.lent.reserve(all - self.lent.len());
        }
    }

    #[inline]
    pub fn deal(&mut self, _is_shared: bool) -> Shared<E> {
        Shared(match &self.in_hand {
            Some(Holding::Shared(cell)) => Holding::Shared(cell.clone()),
            _ => self.in_hand.take().expect("an event is in hand"),
        })
    }

    pub fn end_deal(&mut self) {
        let Some(Holding::Shared(mut cell)) = self.in_hand.take() else { return };
        if self.first.as_ref().is_some_and(|first| Arc::ptr_eq(first, &cell)) {
            return;
        }
        if empty(&mut cell).is_some() { self.free.push(cell) } else { self.lent.push(cell) }
    }

    pub fn first(&self) -> Option<&E> {
        self.first.as_deref()?.as_ref()
    }

    pub fn take_first(&mut self) -> Option<E> {
        empty(&mut self.first.take()?)
    }
}
