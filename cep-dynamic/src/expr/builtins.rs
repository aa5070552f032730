//! Calls of the functions in the compiler's table of built-ins.

use std::any::Any;

use cep_dsl::internal::builtins;
use cep_dsl::internal::model::{Builtin, Expr};
use cep_runtime::__private::prelude::functions;

use super::code::Code;
use super::compiler::Compiler;
use crate::row::Kind;

/// A module for each `Operand` of the table, with its kind and the ways between that and Rust's type.
#[allow(non_snake_case, reason = "the table names them")]
mod operand {
    pub mod Truth {
        pub type Kind = i64;
        pub fn give(truth: bool) -> i64 {
            truth.into()
        }
    }

    pub mod Natural {
        pub type Kind = i64;
        pub use std::convert::identity as give;
    }

    pub mod Integer {
        pub type Kind = i64;
        pub use std::convert::{identity as give, identity as take};
    }

    pub mod Float {
        pub type Kind = f64;
        pub use std::convert::{identity as give, identity as take};
    }

    pub mod Text {
        pub(crate) type Kind = crate::row::CasedText;
        pub use std::convert::{identity as give, identity as take};
    }

    pub mod Duration {
        pub type Kind = i128;
        pub fn take(nanos: i128) -> cep_runtime::TimeDelta {
            cep_runtime::TimeDelta::from_nanos(nanos)
        }
    }

    pub mod Timestamp {
        pub type Kind = i128;
        pub fn take(nanos: i128) -> cep_runtime::Timestamp {
            cep_runtime::Timestamp::from_nanos(nanos)
        }
    }
}

impl Compiler<'_> {
    /// It gives no value if an argument has none.
    pub(super) fn builtin<K: Kind>(&self, builtin: Builtin, arguments: &[Expr]) -> Code<K> {
        *self
            .any_builtin(builtin, arguments)
            .downcast()
            .expect("the checker has typed it by the table")
    }
}

/// The result of a function as an `Option`, which only that of a partial one is already.
macro_rules! optional {
    (Partial, $result:ident) => {
        $result
    };
    ($absence:ident, $result:ident) => {
        Some($result)
    };
}

macro_rules! call {
    ($($variant:ident $name:ident($($parameter:ident: $ty:ident),*) -> $result:ident, $absence:ident;)*) => {
        impl Compiler<'_> {
            fn any_builtin(&self, builtin: Builtin, arguments: &[Expr]) -> Box<dyn Any> {
                match (builtin, arguments) {
                    $((Builtin::$variant, [$($parameter),*]) => {
                        let codes = ($(self.code::<operand::$ty::Kind>($parameter),)*);
                        Box::new(Code::<operand::$result::Kind>::new(codes, |($($parameter,)*), scope| {
                            let result = functions::$name($(operand::$ty::take($parameter.run(scope)?)),*);
                            optional!($absence, result).map(operand::$result::give)
                        }))
                    })*
                    _ => unreachable!("the checker has counted the arguments"),
                }
            }
        }
    };
}

builtins!(call);
