//! Puts what either back end gives into the form that is compared.

use cep_runtime::{Builder, Cased, List, Pattern, Stats, Storage, TimeDelta, Timestamp};

use crate::outputs::{Answer, Counts, Outcome, Report};
use crate::patterns::tree::{Millis, Value};
use crate::script::Room;

pub fn limited<P, S: Storage>(builder: Builder<P, S>, room: Option<Room>) -> Builder<P, S> {
    let Some(Room { runs, events, steps }) = room else { return builder };
    builder.max_runs(runs).max_events(events).max_steps(steps)
}

/// `promised` is the watermark of the outputs before the call.
pub fn answer(reports: Vec<Report>, stats: Stats, promised: Timestamp) -> Answer {
    for report in reports.iter().filter(|it| matches!(it.outcome, Outcome::Match)) {
        assert!(Timestamp::from_millis(report.time) >= promised, "{report} is before {promised:?}");
    }
    let Stats { matches, muted, keyless, remembered_keys, .. } = stats;
    let counts = Counts { matches, muted, keyless };
    Answer { reports, stand_ins: Vec::new(), counts, remembered_keys }
}

pub fn millis(time: Timestamp) -> Millis {
    (time.as_nanos() / 1_000_000).try_into().unwrap_or(Millis::MAX)
}

/// What an `emit` or a key can hold.
pub trait Given: Sized {
    fn value(self) -> Value;

    /// Of a key.
    fn parts(self) -> Vec<Value> {
        match self.value() {
            Value::List(parts) => parts,
            part => vec![part],
        }
    }
}

impl Given for cep_dynamic::Value<'_> {
    fn value(self) -> Value {
        match self {
            Self::None => Value::Absent,
            Self::Bool(value) => value.value(),
            Self::Int(value) => value.value(),
            Self::F64(value) => value.value(),
            Self::Text(value) => value.value(),
            Self::Duration(value) => value.value(),
            Self::List(values) => Value::List(values.iter().map(Given::value).collect()),
            other => panic!("no pattern gives {other:?}"),
        }
    }
}

macro_rules! given {
    ($($($ty:ty),+ => |$it:pat_param| $value:expr;)*) => {
        $($(impl Given for $ty {
            fn value(self) -> Value {
                let $it = self;
                $value
            }
        })+)*
    };
}

given! {
    bool => |it| Value::Bool(it);
    u8, u32, i32 => |it| Value::Int(it.into());
    i64 => |it| Value::Int(it);
    u64, i128 => |it| Value::Int(it.try_into().unwrap());
    f64 => |it| Value::Float(it);
    &str, Cased<'_> => |it| Value::Text(it.to_string());
    TimeDelta => |it| Value::Duration((it.as_nanos() / 1_000_000) as Millis);
    () => |()| Value::List(Vec::new());
}

impl<T: Given> Given for Option<T> {
    fn value(self) -> Value {
        self.map_or(Value::Absent, T::value)
    }
}

impl<P: Pattern, T: Given> Given for List<'_, P, T> {
    fn value(self) -> Value {
        Value::List(self.iter().map(T::value).collect())
    }
}

macro_rules! given_tuple {
    ($($part:ident $index:tt),*) => {
        impl<$($part: Given),*> Given for ($($part),*) {
            fn value(self) -> Value {
                Value::List(vec![$(self.$index.value()),*])
            }
        }
    };
}

given_tuple!(A 0, B 1);
given_tuple!(A 0, B 1, C 2);
given_tuple!(A 0, B 1, C 2, D 3);
