//! The ids by which the parts of the model name each other.

use super::table::ids;

ids!(EventId EnumId FunctionId FieldId VariantId);
ids!(OwnTypeId LookupId);
ids!(NodeId ParamId AggregateId Counter);
ids!(SubsetId WindowId RouteId SearchId ZoneId);
