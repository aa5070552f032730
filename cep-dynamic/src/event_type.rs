//! Declared events, from which records are made.

use std::fmt;

use cep_dsl::internal::model::{Id, VariantId};

use crate::declaration::{Declaration, Field};

/// A declared event, or one variant of it, from [`PatternSet::event_type`](crate::PatternSet::event_type).
///
/// ```
/// use cep_dynamic::{PatternSet, Value};
///
/// let mut rules = PatternSet::new();
/// rules.add("event Login { user: str, port: u16?, at: i64 }")?;
/// let login = rules.event_type("Login")?;
///
/// let record = login.record_by_name([("user", "ann".into()), ("at", 5.into())])?;
/// assert_eq!(record.get("port"), Some(Value::None));
/// assert_eq!(record, login.record(["ann".into(), Value::None, 5.into()])?);
///
/// let error = login.record(["ann".into(), 70_000.into(), 5.into()]).unwrap_err();
/// assert_eq!(error.to_string(), "the field `port: u16?` of `Login` cannot hold 70000");
/// # Ok::<(), cep_dynamic::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct EventType {
    pub(crate) declaration: Declaration,
    /// The number of the variant.
    pub(crate) variant: Option<u16>,
}

impl EventType {
    pub(crate) fn new(declaration: &Declaration, variant: Option<VariantId>) -> Self {
        Self { declaration: declaration.clone(), variant: variant.map(|id| id.index() as u16) }
    }

    /// The event's name.
    pub fn name(&self) -> &str {
        self.declaration.name()
    }

    /// The variant's name, if the event has variants.
    pub fn variant(&self) -> Option<&str> {
        Some(&self.declaration.event().variants[VariantId::new(self.variant?.into())].name.text)
    }

    /// The names of the fields, in the order in which they are declared.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &str> {
        self.declared_fields().iter().map(|field| &field.name[..])
    }

    #[inline]
    pub(crate) fn declared_fields(&self) -> &[Field] {
        self.declaration.fields(self.variant.map_or(0, usize::from))
    }
}

/// As `Login` or `Order::Paid`.
impl fmt::Display for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        self.variant().map_or(Ok(()), |variant| write!(f, "::{variant}"))
    }
}

impl fmt::Debug for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EventType({self})")
    }
}
