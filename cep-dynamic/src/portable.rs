//! Records as bytes, for connectors that send them to another process.

use cep_runtime::snapshot::{Error, Portable};

use crate::saved_record::{self, SavedRecord};
use crate::{PatternSet, Record};

/// The path of a record's type, and its values.
type Named = (String, SavedRecord);

impl Portable<PatternSet> for Record {
    fn __encode(records: &[Self]) -> Result<Vec<u8>, Error> {
        let named = Vec::from_iter(
            records.iter().map(|it| (it.event_type().to_string(), saved_record::save(it))),
        );
        <Named as Portable<PatternSet>>::__encode(&named)
    }

    fn __decode(set: &PatternSet, bytes: &[u8]) -> Result<Vec<Self>, Error> {
        let decode = |(path, (_, cells)): &Named| {
            let ty = set.event_type(path).map_err(|why| Error::Unsuitable(why.to_string()))?;
            saved_record::load_unedited(&ty, cells)
        };
        Named::__decode(set, bytes)?.iter().map(decode).collect()
    }
}
