//! cep-dynamic. The conformance tests run it too.

mod agreement;
mod changes;
mod endings;
mod records;
mod storage;
mod values;
