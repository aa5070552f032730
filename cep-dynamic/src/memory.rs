//! What a run keeps beside its position: its counters and the totals of its aggregates. The summary
//! of a window's events has the same form.

use cep_dsl::internal::automaton::{CountTest, CountUpdate};
use cep_dsl::internal::model::{Count, Counter, Id};
use cep_runtime::__private::prelude::{EventId, Vacant};

use crate::cold::infallibly;
use crate::row::{Kind, Number};
use crate::spares::{Spare, Spares};

const INLINE_WORDS: usize = 4;
const INLINE_EVENTS: usize = 2;
const WORD_BITS: usize = u64::BITS as usize;
const COUNTER_BITS: usize = u16::BITS as usize;

thread_local! {
    static SPARES: Spares<Overflow> = const { Spares::new() };
}

/// Any number of words, which start as 0, and of events, which start as `None`. The words hold the
/// counters, then the flags, then the numbers, where an [`Allotment`] has put them.
pub(crate) struct Memory {
    words: [u64; INLINE_WORDS],
    events: [Option<EventId>; INLINE_EVENTS],
    overflow: Option<Box<Overflow>>,
}

/// What an unusually large memory has beyond the inline part.
#[derive(Default)]
struct Overflow {
    words: Vec<u64>,
    events: Vec<Option<EventId>>,
    next_spare: Option<Box<Self>>,
}

impl Spare for Overflow {
    type Pointer = Box<Self>;

    fn next(&mut self) -> &mut Option<Box<Self>> {
        &mut self.next_spare
    }
}

/// The index of a bit in a memory's words.
#[derive(Clone, Copy)]
pub(crate) struct FlagSlot(usize);

/// The index of a number's first word.
#[derive(Clone, Copy)]
pub(crate) struct NumberSlot(usize);

#[derive(Clone, Copy)]
pub(crate) struct EventSlot(usize);

/// At most a word of a memory, by which two are compared.
#[derive(Clone, Copy)]
pub(crate) enum Piece {
    /// Counts from the second on are alike.
    Counter(Counter, u16),
    Flag(FlagSlot),
    Word(usize),
    Event(EventSlot),
}

impl NumberSlot {
    pub(crate) fn pieces(self, words: usize) -> impl Iterator<Item = Piece> {
        (self.0..self.0 + words).map(Piece::Word)
    }
}

#[derive(Clone, Copy)]
struct CounterSlot {
    word: usize,
    shift: u32,
}

impl CounterSlot {
    fn of(counter: Counter) -> Self {
        let bit = counter.index() * COUNTER_BITS;
        Self { word: bit / WORD_BITS, shift: (bit % WORD_BITS) as u32 }
    }
}

/// Any `CountTest` in one form, which needs no branch: some bits of a counter lie in a range.
pub(crate) struct CounterTest {
    at: CounterSlot,
    bits: u16,
    least: u32,
    /// How many values pass.
    passing: u32,
}

impl CounterTest {
    pub(crate) fn new(test: CountTest, value_of: impl Fn(Count) -> u16) -> Self {
        let (counter, bits, least, passing) = match test {
            CountTest::Below(counter, most) => (counter, u16::MAX, 0, value_of(most).into()),
            CountTest::AtLeast(counter, least) => {
                (counter, u16::MAX, value_of(least), 1 << COUNTER_BITS)
            }
            CountTest::Lacks(flag) => (flag.counter, flag.bit, 0, 1),
            CountTest::HasAll(counter, all) => (counter, u16::MAX, all, 1),
        };
        Self { at: CounterSlot::of(counter), bits, least: least.into(), passing }
    }
}

/// Any `CountUpdate` in one form, which needs no branch.
pub(crate) struct CounterChange {
    at: CounterSlot,
    kept: u16,
    raised: u16,
    added: u16,
}

impl CounterChange {
    pub(crate) fn new(update: CountUpdate) -> Self {
        let (counter, kept, raised, added) = match update {
            CountUpdate::Set(counter, value) => (counter, 0, value, 0),
            CountUpdate::Increment(counter) => (counter, u16::MAX, 0, 1),
            CountUpdate::Raise(flag) => (flag.counter, u16::MAX, flag.bit, 0),
        };
        Self { at: CounterSlot::of(counter), kept, raised, added }
    }
}

/// Hands out the slots of a pattern's memory.
pub(crate) struct Allotment {
    next_flag: usize,
    next_word: usize,
    next_event: usize,
}

impl Allotment {
    /// `flags` is how many will be asked for.
    pub(crate) fn new(counters: usize, flags: usize) -> Self {
        let next_flag = counters * COUNTER_BITS;
        Self { next_flag, next_word: (next_flag + flags).div_ceil(WORD_BITS), next_event: 0 }
    }

    pub(crate) fn flag(&mut self) -> FlagSlot {
        self.next_flag += 1;
        FlagSlot(self.next_flag - 1)
    }

    pub(crate) fn number(&mut self, words: usize) -> NumberSlot {
        self.next_word += words;
        NumberSlot(self.next_word - words)
    }

    pub(crate) fn event(&mut self) -> EventSlot {
        self.next_event += 1;
        EventSlot(self.next_event - 1)
    }
}

impl Memory {
    /// `K` is never `Text`.
    #[inline(always)]
    pub(crate) fn number<'a, K: Kind>(&self, slot: NumberSlot) -> K::Of<'a> {
        K::decode(|offset| self.word(slot.0 + offset), "")
    }

    #[inline(always)]
    pub(crate) fn set_number<K: Number>(&mut self, slot: NumberSlot, value: K) {
        let encoded = K::encode(value, &mut String::new());
        for (offset, &bits) in encoded[..K::WORDS].iter().enumerate() {
            *self.word_mut(slot.0 + offset) = bits;
        }
    }

    #[inline(always)]
    pub(crate) fn flag(&self, FlagSlot(bit): FlagSlot) -> bool {
        self.word(bit / WORD_BITS) >> (bit % WORD_BITS) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn set_flag(&mut self, FlagSlot(bit): FlagSlot, is_set: bool) {
        let (word, shift) = (self.word_mut(bit / WORD_BITS), bit % WORD_BITS);
        *word = *word & !(1 << shift) | u64::from(is_set) << shift;
    }

    #[inline]
    pub(crate) fn event(&self, EventSlot(index): EventSlot) -> Option<EventId> {
        match self.events.get(index) {
            Some(&id) => id,
            None => *self.overflow.as_ref()?.events.get(index - INLINE_EVENTS)?,
        }
    }

    #[inline]
    pub(crate) fn set_event(&mut self, EventSlot(index): EventSlot, id: EventId) {
        match index.checked_sub(INLINE_EVENTS) {
            None => self.events[index] = Some(id),
            Some(index) => *grown_to(&mut self.overflow_mut().events, index) = Some(id),
        }
    }

    #[inline]
    pub(crate) fn piece(&self, piece: Piece) -> u64 {
        match piece {
            Piece::Counter(counter, enough) => {
                let at = CounterSlot::of(counter);
                enough.min((self.word(at.word) >> at.shift) as u16).into()
            }
            Piece::Flag(slot) => self.flag(slot).into(),
            Piece::Word(index) => self.word(index),
            Piece::Event(slot) => self.event(slot).map_or(u64::MAX, |id| id.index() as u64),
        }
    }

    #[inline(always)]
    pub(crate) fn passes(&self, test: &CounterTest) -> bool {
        let counter = (self.word(test.at.word) >> test.at.shift) as u16;
        u32::from(counter & test.bits).wrapping_sub(test.least) < test.passing
    }

    #[inline(always)]
    pub(crate) fn change(&mut self, change: &CounterChange) {
        let word = self.word_mut(change.at.word);
        let old = (*word >> change.at.shift) as u16;
        let new = (old & change.kept | change.raised).saturating_add(change.added);
        *word ^= u64::from(old ^ new) << change.at.shift;
    }

    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        match self.words.get(index) {
            Some(&word) => word,
            None => self.overflow_word(index - INLINE_WORDS),
        }
    }

    #[inline(always)]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        match index.checked_sub(INLINE_WORDS) {
            None => &mut self.words[index],
            Some(index) => infallibly(move || grown_to(&mut self.overflow_mut().words, index)),
        }
    }

    #[inline(always)]
    fn overflow_word(&self, index: usize) -> u64 {
        self.overflow.as_ref().and_then(|it| it.words.get(index).copied()).unwrap_or(0)
    }

    fn overflow_mut(&mut self) -> &mut Overflow {
        self.overflow.get_or_insert_with(|| Overflow::default().copy())
    }
}

fn grown_to<T: Clone + Default>(values: &mut Vec<T>, index: usize) -> &mut T {
    values.resize(values.len().max(index + 1), T::default());
    &mut values[index]
}

impl Overflow {
    /// It uses a spare, so that a new run costs no allocation.
    fn copy(&self) -> Box<Self> {
        let mut copy = Spares::take(&SPARES).unwrap_or_default();
        copy.words.clone_from(&self.words);
        copy.events.clone_from(&self.events);
        copy
    }
}

impl Vacant for Memory {
    const VACANT: Self =
        Self { words: [0; INLINE_WORDS], events: [None; INLINE_EVENTS], overflow: None };
}

impl Clone for Memory {
    #[inline(always)]
    fn clone(&self) -> Self {
        let overflow = self.overflow.as_deref().map(|it| infallibly(move || it.copy()));
        Self { words: self.words, events: self.events, overflow }
    }
}

impl Drop for Memory {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(overflow) = self.overflow.take() {
            infallibly(move || Spares::give(&SPARES, overflow));
        }
    }
}
