//! What a condition needs of an event's fields. An event that meets the condition always meets the need.

use super::parts::{self, Part};
use super::triggers::{Probe, Trigger};
use crate::model::{
    Builtin, Event, Expr, ExprKind, FieldId, Id, Pattern, Scalar, Schema, Search, Value,
};
use crate::vocabulary::{Comparison, Logic, SearchKind};

pub(super) enum Need {
    One(Trigger),
    /// With none inside, every event meets it.
    All(Vec<Self>),
    Any(Vec<Self>),
}

pub(super) const NOTHING: Need = Need::All(Vec::new());

#[derive(Clone, Copy)]
pub(super) struct Finder<'a> {
    pub(super) schema: &'a Schema,
    pub(super) pattern: &'a Pattern,
}

/// A text field as a test reads it.
#[derive(Clone, Copy)]
struct Subject {
    field: FieldId,
    keeps_case: bool,
    keeps_ends: bool,
}

/// Without the conversions that keep its value.
fn bare(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Sure(inner) | ExprKind::Present(inner) | ExprKind::Convert(inner) => bare(inner),
        _ => expr,
    }
}

fn literal(expr: &Expr) -> Option<&Value> {
    if let ExprKind::Literal(value) = &bare(expr).kind { Some(value) } else { None }
}

fn subject(expr: &Expr) -> Option<Subject> {
    let expr = bare(expr);
    match &expr.kind {
        ExprKind::Field(field) if expr.ty.scalar == Scalar::Text && !expr.ty.is_list => {
            Some(Subject { field: *field, keeps_case: true, keeps_ends: true })
        }
        ExprKind::Builtin(Builtin::Lower | Builtin::Upper, text) => {
            Some(Subject { keeps_case: false, ..subject(&text[0])? })
        }
        ExprKind::Builtin(Builtin::Trim, text) => {
            Some(Subject { keeps_ends: false, ..subject(&text[0])? })
        }
        _ => None,
    }
}

impl Subject {
    fn need(self, part: Option<Part>) -> Need {
        part.map_or(NOTHING, |(text, ties)| {
            Need::One(Trigger::Contains(self.field, text, ties.map(|it| it && self.keeps_ends)))
        })
    }

    fn having(self, text: &str, ties: [bool; 2]) -> Need {
        self.need(parts::longest(text, ties, |_| false, self.keeps_case))
    }

    fn found(self, Search { kind, texts, .. }: &Search) -> Need {
        let one = |text: &String| match kind {
            SearchKind::Matches => {
                let any = |list: Vec<String>| {
                    Need::Any(list.iter().map(|it| self.having(it, [false; 2])).collect())
                };
                Need::All(parts::of_expression(text).into_iter().map(any).collect())
            }
            _ => {
                let minds_case = self.keeps_case && *kind == SearchKind::Like;
                self.need(parts::longest(text, [true; 2], |it| "*?".contains(it), minds_case))
            }
        };
        Need::Any(texts.iter().map(one).collect())
    }
}

impl Finder<'_> {
    fn event(&self) -> &Event {
        &self.schema.events[self.pattern.event]
    }

    pub(super) fn need(self, condition: &Expr) -> Need {
        self.known_need(condition).unwrap_or(NOTHING)
    }

    fn known_need(self, condition: &Expr) -> Option<Need> {
        let truth = |field, value: bool| {
            Need::One(Trigger::Between(Probe::Field(field), value.into(), value.into()))
        };
        Some(match &bare(condition).kind {
            ExprKind::Logic(Logic::And, _) => {
                all(condition.terms().into_iter().map(|it| self.need(it)))
            }
            ExprKind::Logic(Logic::Or, terms) => {
                Need::Any(terms.iter().map(|it| self.need(it)).collect())
            }
            ExprKind::IsVariant(variant) => {
                let number = variant.index() as i128;
                Need::One(Trigger::Between(Probe::Variant, number, number))
            }
            ExprKind::Field(field) => truth(*field, true),
            ExprKind::Not(inner) => match inner.kind {
                ExprKind::Field(field) => truth(field, false),
                _ => return None,
            },
            ExprKind::Compare(comparison, left, right) => match literal(left) {
                Some(value) => self.compared(right, mirrored(*comparison), value)?,
                None => self.compared(left, *comparison, literal(right)?)?,
            },
            ExprKind::In(value, list) => {
                let one = |member| self.compared(value, Comparison::Equal, literal(member)?);
                Need::Any(list.iter().map(one).collect::<Option<_>>()?)
            }
            ExprKind::InNetworks(address, networks) => {
                let ExprKind::Field(field) = bare(address).kind else { return None };
                Need::Any(networks.ranges.iter().flat_map(|it| addresses(field, *it)).collect())
            }
            ExprKind::Found(text, search) => subject(text)?.found(&self.pattern.searches[*search]),
            ExprKind::Builtin(builtin, arguments) => {
                let ties = match builtin {
                    Builtin::Contains => [false, false],
                    Builtin::StartsWith => [true, false],
                    Builtin::EndsWith => [false, true],
                    _ => return None,
                };
                let Value::Text(part) = literal(&arguments[1])? else { return None };
                subject(&arguments[0])?.having(part, ties)
            }
            _ => return None,
        })
    }

    fn compared(self, left: &Expr, comparison: Comparison, value: &Value) -> Option<Need> {
        use Comparison::*;
        // An absent value is less than every other, and no probe gives it.
        if comparison == NotEqual || (left.ty.optional && matches!(comparison, Less | AtMost)) {
            return None;
        }
        if let (Value::Text(text), Equal) = (value, comparison) {
            return Some(match subject(left)? {
                Subject { field, keeps_case: true, keeps_ends: true } => {
                    Need::One(Trigger::Equals(field, text.clone()))
                }
                changed => changed.having(text, [true; 2]),
            });
        }
        let ExprKind::Field(field) = bare(left).kind else { return None };
        let (has_least, has_most) =
            (!matches!(comparison, Less | AtMost), !matches!(comparison, Greater | AtLeast));
        let between = |number: i128| {
            let least = if has_least {
                number.saturating_add((comparison == Greater).into())
            } else {
                i128::MIN
            };
            let most = if has_most {
                number.saturating_sub((comparison == Less).into())
            } else {
                i128::MAX
            };
            Trigger::Between(Probe::Field(field), least, most)
        };
        // It may be compared as an `f32` or as an `f64`.
        let between_floats = |number: f64| {
            let rounded = f64::from(number as f32);
            let least = if has_least { number.min(rounded) } else { f64::NEG_INFINITY };
            let most = if has_most { number.max(rounded) } else { f64::INFINITY };
            Trigger::BetweenFloats(field, least.to_bits(), most.to_bits())
        };
        let is_float = matches!(left.ty.scalar, Scalar::Float(_));
        Some(Need::One(match (self.event().fields[field].ty.scalar, value) {
            (Scalar::Int(_) | Scalar::Timestamp | Scalar::Duration, &Value::Int(number))
                if !is_float =>
            {
                between(number)
            }
            (Scalar::Address, &Value::Int(bits)) if comparison == Equal => between(bits),
            (Scalar::Char, &Value::Char(letter)) => between(u32::from(letter).into()),
            (Scalar::Bool, &Value::Bool(truth)) => between(truth.into()),
            (Scalar::Float(_), &Value::Float(number)) if !number.is_nan() => between_floats(number),
            (Scalar::Float(_), &Value::Int(number)) => between_floats(number as f64),
            (Scalar::Enum(id), &Value::Variant(variant)) if comparison == Equal => {
                Trigger::Equals(field, self.schema.enums[id].variants[variant].1.text.clone())
            }
            _ => return None,
        }))
    }
}

/// Two bounds on one number make a range, which is worth more than either.
fn all(needs: impl Iterator<Item = Need>) -> Need {
    let mut all = Vec::new();
    for need in needs {
        let is_merged = all.iter_mut().any(|known| match (known, &need) {
            (Need::One(known), Need::One(further)) => known.narrow(further),
            _ => false,
        });
        all.extend((!is_merged).then_some(need));
    }
    Need::All(all)
}

/// A probe gives the bits of an address as a signed number, so a range may fall in two.
fn addresses(field: FieldId, (first, last): (u128, u128)) -> impl Iterator<Item = Need> {
    let sign = 1 << 127;
    let halves = [(first, last.min(sign - 1)), (first.max(sign), last)]
        .into_iter()
        .filter(|it| it.0 <= it.1);
    halves.map(move |(first, last)| {
        Need::One(Trigger::Between(Probe::Field(field), first as i128, last as i128))
    })
}

fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::AtMost => Comparison::AtLeast,
        Comparison::Greater => Comparison::Less,
        Comparison::AtLeast => Comparison::AtMost,
        symmetric => symmetric,
    }
}
