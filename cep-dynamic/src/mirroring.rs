//! Lets the interpreter run beside generated code: on its events, and with its Rust functions.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use cep_dsl::internal::Program;
use cep_dsl::internal::model::{Event, Expr, ExprKind, Fold, FunctionId, Scalar, Type};
use cep_runtime::__private::prelude::Saved;
use cep_runtime::__private::testing::{AnyEvent, Mirror, Part, Reflected};

use crate::{Decimal, Error, PatternSet, Record, Value};

type Originals = Vec<(Record, AnyEvent)>;

thread_local! {
    /// A registered function has to be `Send`, which the user's events need not be.
    static ORIGINALS: RefCell<Rc<Originals>> = RefCell::default();
}

/// While `work` runs, a function that is passed a record or one of its values gets the original.
pub(crate) fn with_originals<T>(originals: Originals, work: impl FnOnce(&[Record]) -> T) -> T {
    let records = Vec::from_iter(originals.iter().map(|(record, _)| record.clone()));
    let outer = ORIGINALS.replace(Rc::new(originals));
    let result = work(&records);
    ORIGINALS.set(outer);
    result
}

pub(crate) fn record_of(
    mirror: Mirror,
    set: &PatternSet,
    declared: &Event,
    event: &AnyEvent,
) -> Result<Record, Error> {
    let (name, mut variant, mut parts) = (&declared.header.name.text, None, Vec::new());
    (mirror.read)(name, &**event, &mut |found| match found {
        Reflected::Variant(name) => variant = Some(name),
        Reflected::Field(name, part) => parts.push((name, part)),
    });
    let unlisted = || Error(format!("a `{name}` has a variant that its declaration leaves out"));
    let ty = match variant {
        Some(variant) => set.event_type(&format!("{name}::{variant}"))?,
        None => set.event_type(name).map_err(|_| unlisted())?,
    };
    let fields = ty.declared_fields().iter().map(|field| {
        let (own, ty) = (parts.iter().filter(|it| it.0 == field.name), field.column.domain.ty);
        let values = own.map(|(_, part)| match part {
            Part::Plain(Saved::Unlisted) => Err(unlisted()),
            _ => value_of(part, ty.scalar)
                .ok_or_else(|| Error(format!("`{}` is no decimal number", field.name))),
        });
        Ok((ty.is_list, values.collect::<Result<Vec<_>, _>>()?))
    });
    let fields = fields.collect::<Result<Vec<_>, Error>>()?;
    ty.record(fields.iter().map(|(is_list, values)| match is_list {
        true => values[..].into(),
        false => values.first().copied().unwrap_or(Value::None),
    }))
}

fn value_of<'a>(part: &'a Part<'_>, scalar: Scalar) -> Option<Value<'a>> {
    match part {
        Part::Plain(saved) => Value::loaded(*saved, scalar),
        Part::Lent(text, _) => Some(Value::Text(text)),
        Part::Owned(text, _) => number_in(text).map(Value::Decimal),
    }
}

/// Also from a newtype, as in `Cents(250)`.
pub(crate) fn number_in(text: &str) -> Option<Decimal> {
    let inside = text.rsplit(['(', ':']).next()?;
    Decimal::parse(inside.trim_matches([')', '}', ' ']))
}

/// Registers the functions that these patterns call.
pub(crate) fn register(
    mirror: Mirror,
    set: &mut PatternSet,
    program: &Arc<Program>,
    patterns: &[usize],
) -> Result<(), Error> {
    let parts = patterns
        .iter()
        .flat_map(|&it| program.patterns[it].expressions())
        .flat_map(Expr::all_parts);
    for part in parts {
        let ExprKind::Call(id, arguments) = &part.kind else { continue };
        if arguments.iter().any(is_made_up) {
            let name = &program.schema.functions[*id].header.name;
            return Err(Error(format!(
                "`{name}` is passed a value of your own type that no event holds"
            )));
        }
        let (id, program) = (*id, program.clone());
        set.register(&program.schema.signature(id), move |arguments| {
            call(mirror, &program, id, arguments)
        });
    }
    Ok(())
}

fn is_made_up(argument: &Expr) -> bool {
    let is_own = |it: &&Expr| matches!(it.ty.scalar, Scalar::Own(_));
    is_own(&argument)
        && argument.all_parts().filter(is_own).any(|part| match &part.kind {
            ExprKind::Aggregate(it) => it.fold == Fold::Sum,
            ExprKind::Windowed(it) => it.fold == Fold::Sum,
            ExprKind::Literal(_) => !part.ty.optional,
            other => matches!(
                other,
                ExprKind::Call(..) | ExprKind::Arithmetic(..) | ExprKind::Convert(_)
            ),
        })
}

fn call(
    mirror: Mirror,
    program: &Program,
    id: FunctionId,
    arguments: &[Value<'_>],
) -> Value<'static> {
    let (function, originals) = (&program.schema.functions[id], ORIGINALS.with_borrow(Rc::clone));
    let parts = arguments
        .iter()
        .zip(&function.parameters)
        .map(|(&value, &ty)| original(mirror, &originals, value, ty));
    let parts = Vec::from_iter(parts.map(|it| it.expect("an event holds it")));
    let result = (mirror.call)(&function.header.name.text, &parts).expect("the arguments fit");
    let saved = match value_of(&result, function.result.scalar).map(Value::saved) {
        Some(Saved::Text(text)) => interned(&text.to_string()).into(),
        Some(Saved::Bool(value)) => Saved::Bool(value),
        Some(Saved::Int(value)) => Saved::Int(value),
        Some(Saved::Float(bits)) => Saved::Float(bits),
        _ => Saved::Absent,
    };
    Value::loaded(saved, function.result.scalar).unwrap_or(Value::None)
}

/// The value of the user's that an argument stands for.
fn original<'a>(
    mirror: Mirror,
    originals: &'a Originals,
    value: Value<'a>,
    ty: Type,
) -> Option<Part<'a>> {
    match (value, ty.scalar) {
        (Value::Event(fields), _) => {
            let (_, event) =
                originals.iter().find(|it| std::ptr::addr_eq(it.0.contents(), fields.0))?;
            Some(Part::Lent(String::new(), &**event))
        }
        (Value::Text(_) | Value::Decimal(_), Scalar::Own(_)) => {
            originals.iter().find_map(|(record, event)| {
                let is_it = |it: Value<'_>| {
                    it == value
                        || matches!(it, Value::List(list) if list.iter().any(|it| it == value))
                };
                let fields = record.event_type().declared_fields().iter().zip(record.fields());
                let mut holders = fields.filter(|(field, it)| {
                    field.column.domain.ty.scalar == ty.scalar && is_it(it.1)
                });
                let ((holder, _), mut found) = (holders.next()?, None);
                (mirror.read)(record.event_type().name(), &**event, &mut |it| match it {
                    Reflected::Field(name, part)
                        if name == holder.name && value_of(&part, ty.scalar) == Some(value) =>
                    {
                        found = Some(part)
                    }
                    _ => {}
                });
                found
            })
        }
        _ => Some(Part::Plain(value.saved())),
    }
}

/// A function's text may borrow from an original, which the interpreter does not hold. Each is kept once.
fn interned(text: &str) -> &'static str {
    static TEXTS: Mutex<Option<HashSet<&str>>> = Mutex::new(None);
    let mut texts = TEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    let texts = texts.get_or_insert_default();
    texts.get(text).copied().unwrap_or_else(|| {
        let kept = &*String::leak(text.to_owned());
        texts.insert(kept);
        kept
    })
}
