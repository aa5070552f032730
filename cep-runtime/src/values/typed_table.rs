//! The tables of a generated pattern.

use core::fmt;
use core::marker::PhantomData;
use core::net::IpAddr;

use super::table::Table;
use crate::pattern::{Loadable, Saved};
use crate::time::{TimeDelta, Timestamp};

/// A type that a [`Set`] or a [`Map`] can hold. Other implementations are not supported.
pub trait TableValue {
    /// How it is passed: `&str` for `str`, and otherwise the type itself.
    type Passed<'a>: Into<Saved<'a>> + Loadable<'a>;
}

impl TableValue for str {
    type Passed<'a> = &'a str;
}

macro_rules! passed_by_value {
    ($($type:ty)*) => {$(
        impl TableValue for $type {
            type Passed<'a> = Self;
        }
    )*};
}

passed_by_value!(bool char i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 IpAddr Timestamp TimeDelta);

/// A `table name: set<T>;`, which a pattern that reads it gives with `name_mut()`. A clone is cheap, so
/// one set can be assigned to many matchers.
///
/// ```
/// use cep_runtime::{Matcher, cep};
///
/// cep! {
///     table watched: set<str>;
///     event Login { user: str, at: i64 }
///     pattern Watched on Login { time at; begin login where user in watched; }
/// }
///
/// let mut matcher = Matcher::<Watched>::new();
/// matcher.params_mut().watched_mut().insert("ann");
/// matcher.push(Login { user: "ann".into(), at: 0 }, |_| {});
/// assert_eq!(matcher.stats().matches, 1);
/// ```
pub struct Set<T: ?Sized>(Table, PhantomData<fn(&T)>);

/// A `table name: map<K, V>;`, which a pattern that reads it gives with `name_mut()`. A clone is cheap,
/// so one map can be assigned to many matchers.
pub struct Map<K: ?Sized, V: ?Sized>(Table, PhantomData<fn(&K, &V)>);

impl<T: TableValue + ?Sized> Set<T> {
    /// Adds a value. True if it is new.
    pub fn insert(&mut self, value: T::Passed<'_>) -> bool {
        self.0.insert(value.into(), Saved::Absent)
    }

    /// Removes a value. True if it was there.
    pub fn remove(&mut self, value: T::Passed<'_>) -> bool {
        self.0.remove(value.into())
    }

    /// Whether it has the value.
    pub fn contains(&self, value: T::Passed<'_>) -> bool {
        self.0.get(value.into()).is_some()
    }

    /// Adds each of some values.
    pub fn extend<'a>(&mut self, values: impl IntoIterator<Item = T::Passed<'a>>) {
        for value in values {
            self.insert(value);
        }
    }

    fn fits(table: &Table) -> bool {
        table.rows().all(|(key, value)| T::Passed::load(key).is_some() && value == Saved::Absent)
    }
}

impl<K: TableValue + ?Sized, V: TableValue + ?Sized> Map<K, V> {
    /// Sets the value of a key. True if the key is new.
    pub fn insert(&mut self, key: K::Passed<'_>, value: V::Passed<'_>) -> bool {
        self.0.insert(key.into(), value.into())
    }

    /// Removes a key. True if it was there.
    pub fn remove(&mut self, key: K::Passed<'_>) -> bool {
        self.0.remove(key.into())
    }

    /// The value of a key.
    pub fn get(&self, key: K::Passed<'_>) -> Option<V::Passed<'_>> {
        self.0.get(key.into()).and_then(Loadable::load)
    }

    /// Sets the value of each of some keys.
    pub fn extend<'a>(&mut self, rows: impl IntoIterator<Item = (K::Passed<'a>, V::Passed<'a>)>) {
        for (key, value) in rows {
            self.insert(key, value);
        }
    }

    fn fits(table: &Table) -> bool {
        table
            .rows()
            .all(|(key, value)| K::Passed::load(key).is_some() && V::Passed::load(value).is_some())
    }
}

macro_rules! any_table {
    ($table:ident<$($type:ident),*>) => {
        impl<$($type: ?Sized),*> $table<$($type),*> {
            /// An empty one.
            pub const fn new() -> Self {
                Self(Table::EMPTY, PhantomData)
            }

            /// The number of its entries.
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Whether it has no entry.
            pub fn is_empty(&self) -> bool {
                self.0.is_empty()
            }

            /// Removes all entries.
            pub fn clear(&mut self) {
                self.0 = Table::EMPTY;
            }

            #[doc(hidden)]
            #[inline]
            pub fn __table(&self) -> &Table {
                &self.0
            }
        }

        impl<$($type: ?Sized),*> Default for $table<$($type),*> {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<$($type: ?Sized),*> Clone for $table<$($type),*> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<$($type: ?Sized),*> fmt::Debug for $table<$($type),*> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($table)).field("len", &self.len()).finish()
            }
        }

        impl<$($type: TableValue + ?Sized),*> Loadable<'_> for $table<$($type),*> {
            fn load(saved: Saved<'_>) -> Option<Self> {
                let Saved::Table(table) = saved else { return None };
                Self::fits(table).then(|| Self(table.clone(), PhantomData))
            }
        }
    };
}

any_table!(Set<T>);
any_table!(Map<K, V>);
