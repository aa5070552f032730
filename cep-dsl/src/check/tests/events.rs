//! The events that a test gives.

use std::collections::BTreeMap;

use super::Checker;
use crate::diagnostic::{Reported, all, suggest};
use crate::model::{
    Datum, EventId, FieldId, Given, Id, Scalar, Source, Step, Time, Type, Value, VariantId,
};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::{Accessor, Name, Nanos};

/// What the steps so far have left.
#[derive(Default)]
pub(super) struct History {
    values: BTreeMap<(EventId, FieldId), Datum>,
    /// The latest time, in nanoseconds.
    now: Option<i128>,
    /// Where the last `advance` has ended.
    advanced_to: Option<i128>,
    pub has_begun: bool,
    pub is_finished: bool,
    /// A step had a mistake, so a value that now seems missing may have been in it.
    loss: Option<Reported>,
}

impl History {
    pub fn advance(&mut self, length: Nanos) {
        self.now = Some(self.now.unwrap_or(0).saturating_add(length.0));
        (self.advanced_to, self.has_begun) = (self.now, true);
    }

    pub fn lose(&mut self, reported: Reported) -> Reported {
        *self.loss.insert(reported)
    }
}

impl Checker<'_> {
    pub(super) fn given(
        &mut self,
        (name, variant): (&Name, Option<&Name>),
        written: &[(Name, ast::Datum)],
        rust: Option<Span>,
    ) -> Result<Step, Reported> {
        self.history.has_begun = true;
        let (id, variant) = self.kind(name, variant)?;
        let event = &self.schema.events[id];
        if let Some(span) = rust {
            return Ok(Step::GiveMade(id, span));
        }
        if let (None, Some(first)) = (variant, event.variants.values().first()) {
            let help = format!("name one, as in `given {} {{ .. }};`", first.name);
            return Err(self.diagnostics.error(name.span, format!("`{name}` has variants"), help));
        }
        let fields = event.fields_of(variant);
        self.check_making(name, (id, variant), &fields)?;
        self.refuse_repeats(written)?;
        let given = all(written.iter().map(|(field, datum)| {
            let Some(&(field, _)) = fields.iter().find(|it| it.1.name.text == field.text) else {
                self.known.damage.1[id].explains(&field.text).map_or(Ok(()), Err)?;
                let help =
                    suggest(&field.text, "fields", fields.iter().map(|it| &it.1.name.text[..]));
                let owner = variant.map_or(&event.header.name, |it| &event.variants[it].name);
                return Err(self.diagnostics.unknown(
                    field.span,
                    format!("`{owner}` has no field `{field}`"),
                    help,
                ));
            };
            Ok(((id, field), self.fit(datum, event.fields[field].ty)?))
        }))?;
        let time = self.time_field(id);
        if let Some(((field, unit), advanced_to)) = time.zip(self.history.advanced_to)
            && let Some(Datum::Plain(Value::Int(count))) = self.history.values.get_mut(&(id, field))
        {
            // With its old time the event could only be late.
            let least = advanced_to.saturating_add(unit - 1).div_euclid(unit);
            let greatest = match event.fields[field].ty.scalar {
                Scalar::Int(int) => int.range().greatest,
                _ => i128::MAX,
            };
            *count = least.min(greatest).max(*count);
        }
        self.history.values.extend(given);
        if let Some((field, unit)) = time
            && let Some(Datum::Plain(Value::Int(count))) = self.history.values.get(&(id, field))
        {
            self.history.now = self.history.now.max(Some(count.saturating_mul(unit)));
        }
        let values = self.filled(name, id, &fields)?;
        Ok(Step::Give(Given { event: id, variant, values }))
    }

    /// The event that a `given` names, itself or by a variant.
    fn kind(
        &mut self,
        name: &Name,
        variant: Option<&Name>,
    ) -> Result<(EventId, Option<VariantId>), Reported> {
        let events = &self.schema.events;
        let is_root = |id: &EventId| {
            events[*id].emitter.is_none_or(|it| !self.cast.running.contains(&it.pattern))
        };
        let mut roots = Vec::from_iter(self.running.iter().map(|it| it.1.event).filter(is_root));
        roots.sort();
        roots.dedup();
        let whole = roots.iter().copied().find(|&id| events[id].header.name.text == name.text);
        let (wanted, owners) = match (whole, variant) {
            (Some(id), None) => return Ok((id, None)),
            (Some(id), Some(variant)) => (variant, vec![id]),
            (None, Some(_)) => (name, Vec::new()),
            (None, None) => (name, roots.clone()),
        };
        let variants =
            owners.iter().flat_map(|&id| events[id].variants.iter().map(move |it| (id, it)));
        let found =
            Vec::from_iter(variants.clone().filter(|(_, it)| it.1.name.text == wanted.text));
        let (message, help) = match found[..] {
            [(id, (variant, _))] => return Ok((id, Some(variant))),
            [(id, _), ..] => (
                format!("several events have a variant `{wanted}`"),
                format!("write `{}::{wanted}`", events[id].header.name),
            ),
            [] => {
                let damage =
                    roots.iter().find_map(|&id| self.known.damage.1[id].explains(&wanted.text));
                damage.map_or(Ok(()), Err)?;
                let plain =
                    roots.iter().filter(|_| whole.is_none()).map(|&id| &events[id].header.name);
                let known = plain.chain(variants.map(|(_, it)| &it.1.name)).map(|it| &it.text[..]);
                (
                    format!("this test cannot be given `{wanted}`"),
                    suggest(&wanted.text, "events", known),
                )
            }
        };
        Err(self.diagnostics.unknown(wanted.span, message, help))
    }

    /// An event that has no stand-in is written as a struct, which needs its own fields.
    fn check_making(
        &mut self,
        name: &Name,
        (id, variant): (EventId, Option<VariantId>),
        fields: &[(FieldId, &Source)],
    ) -> Result<(), Reported> {
        let event = &self.schema.events[id];
        let is_member = |it: &Source| {
            it.variant == variant
                && matches!(it.access[..], [Accessor::Field(_) | Accessor::Index(_)])
        };
        let can_be_written = fields.iter().all(|it| is_member(it.1))
            && variant.is_none_or(|it| !event.variants[it].wraps);
        if can_be_written || !self.cast.real_events.contains(&id) {
            return Ok(());
        }
        let whole = &event.header.name;
        let message =
            format!("Rust code needs a whole `{whole}` here, which these fields do not make");
        Err(self.diagnostics.error(
            name.span,
            message,
            format!("make it in Rust, as in `given {whole} = sample(7);`"),
        ))
    }

    /// The field of an event's time, and the nanoseconds in its unit.
    fn time_field(&self, event: EventId) -> Option<(FieldId, i128)> {
        match self.running.iter().find(|it| it.1.event == event)?.1.settings.time {
            Time::Processing => None,
            Time::Timestamp(field) => Some((field, 1)),
            Time::Integer { field, unit } => Some((field, unit.0)),
        }
    }

    /// A field that no step has given is absent or empty. It may also be blank, if nothing reads it.
    fn filled(
        &mut self,
        name: &Name,
        id: EventId,
        fields: &[(FieldId, &Source)],
    ) -> Result<Vec<(FieldId, Datum)>, Reported> {
        let event = &self.schema.events[id];
        let (mut values, mut missing) = (Vec::new(), Vec::new());
        for &(field, source) in fields {
            let is_read = || {
                let mut readers = self.running.iter().filter(|it| it.1.event == id);
                self.cast.real_events.contains(&id)
                    || readers.any(|it| it.1.read_fields().contains(&field))
            };
            let value = self.history.values.get(&(id, field)).cloned().or_else(|| {
                match event.fields[field].ty {
                    Type { is_list: true, .. } => Some(Datum::List(Vec::new())),
                    Type { optional: true, .. } => Some(Datum::Plain(Value::Absent)),
                    Type { scalar, .. } => blank(scalar).filter(|_| !is_read()).map(Datum::Plain),
                }
            });
            match value {
                Some(value) => {
                    self.history.values.entry((id, field)).or_insert_with(|| value.clone());
                    values.push((field, value));
                }
                None => missing.push(format!("`{}`", source.name)),
            }
        }
        if missing.is_empty() {
            return Ok(values);
        }
        self.history.loss.map_or(Ok(()), Err)?;
        let message = format!("this `{name}` lacks {}", missing.join(", "));
        Err(self.diagnostics.error(
            name.span,
            message,
            "give each a value; later events then keep it",
        ))
    }
}

fn blank(scalar: Scalar) -> Option<Value> {
    Some(match scalar {
        Scalar::Bool => Value::Bool(false),
        Scalar::Char => Value::Char(' '),
        Scalar::Float(_) => Value::Float(0.0),
        Scalar::Text | Scalar::Cased => Value::Text(String::new()),
        Scalar::Enum(_) => Value::Variant(VariantId::new(0)),
        Scalar::Int(_) | Scalar::Timestamp | Scalar::Duration | Scalar::Address => Value::Int(0),
        Scalar::Own(_) | Scalar::Event(_) => return None,
    })
}
