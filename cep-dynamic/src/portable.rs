//! Records as bytes, for connectors that send them to another process.

use cep_runtime::snapshot::{Error, Portable};

use crate::snapshot::{Row, record, row};
use crate::{PatternSet, Record};

/// The path of a record's type, and its values.
type Named = (String, Row);

impl Portable<PatternSet> for Record {
    fn __encode(records: &[Self]) -> Result<Vec<u8>, Error> {
        let named = Vec::from_iter(records.iter().map(|it| (it.event_type().to_string(), row(it))));
        <Named as Portable<PatternSet>>::__encode(&named)
    }

    fn __decode(set: &PatternSet, bytes: &[u8]) -> Result<Vec<Self>, Error> {
        let decode = |(path, row): &Named| {
            let ty = set.event_type(path).map_err(|why| Error::Unsuitable(why.to_string()))?;
            record(&[ty], row)
        };
        Named::__decode(set, bytes)?.iter().map(decode).collect()
    }
}
