//! A `test`, its steps and their values.

use super::ast::{Datum, DatumKind, Step, Test};
use super::{Pair, Parser, Part, Rule, child, children, first, required};
use crate::diagnostic::{Reported, all};
use crate::span::Spanned;
use crate::vocabulary::{Header, Name};

impl Parser<'_> {
    pub(super) fn test(&mut self, header: Header, pair: &Pair<'_>) -> Test {
        let steps = pair.clone().into_inner().filter_map(|part| match part.as_rule() {
            Rule::step => Some(self.step(&part)),
            Rule::bad_clause => Some(Err(self.explain(&part, Part::Step))),
            _ => None,
        });
        Test { header, steps: steps.collect(), subject: self.names(pair).swap_remove(1) }
    }

    fn step(&mut self, whole: &Pair<'_>) -> Result<Spanned<Step>, Reported> {
        let pair = whole.clone().into_inner().nth_back(1).expect("a step stands before its `;`");
        if child(whole, Rule::semicolon).is_none() {
            self.missing_semicolon(whole);
        }
        let value = match pair.as_rule() {
            Rule::given => Step::Given {
                name: self.name_in(&pair),
                variant: child(&pair, Rule::of_enum).map(|it| self.name_in(&it)),
                values: self.values(&pair)?,
                rust: child(&pair, Rule::rust_value).map(|it| self.span(&it)),
            },
            Rule::expect => Step::Expect {
                is_timeout: child(&pair, Rule::kw_timeout).is_some(),
                pattern: self.names(&pair).pop(),
                values: self.values(&pair)?,
            },
            Rule::advance => Step::Advance(self.duration(&required(&pair, Rule::duration))?.value),
            Rule::assignment => {
                let mut data = self.data(&pair)?;
                let value = data.pop().expect("the grammar requires a value");
                Step::Set { name: self.value_use(self.name_in(&pair)), key: data.pop(), value }
            }
            _ => Step::Finish,
        };
        Ok(Spanned { value, span: self.span(&pair) })
    }

    fn values(&mut self, owner: &Pair<'_>) -> Result<Vec<(Name, Datum)>, Reported> {
        let each = children(owner, Rule::values).flat_map(|it| children(&it, Rule::field_value));
        all(each.map(|it| Ok((self.name_in(&it), self.datum(&required(&it, Rule::datum))?))))
    }

    fn data(&mut self, owner: &Pair<'_>) -> Result<Vec<Datum>, Reported> {
        all(children(owner, Rule::datum).map(|it| self.datum(&it)))
    }

    fn datum(&mut self, pair: &Pair<'_>) -> Result<Datum, Reported> {
        let (head, span) = (first(pair), self.span(pair));
        let is_negative = head.as_rule() == Rule::minus;
        let value = match (head.as_rule(), child(pair, Rule::of_enum)) {
            (Rule::data, _) => DatumKind::List(self.data(&head)?),
            (Rule::rust_value, _) => {
                self.tokens.flaw_within(span).map_or(Ok(()), Err)?;
                let tokens = self.tokens.within(span).iter();
                DatumKind::Rust(tokens.map(|it| &self.text[it.range()]).collect())
            }
            (Rule::name, Some(rest)) => {
                DatumKind::Named(Some(self.name(&head)), self.name_in(&rest))
            }
            (Rule::name, None) => DatumKind::Named(None, self.value_use(self.name(&head))),
            _ => {
                let literal = child(pair, Rule::number).unwrap_or(head);
                DatumKind::Literal { literal: self.literal(&literal)?, is_negative }
            }
        };
        Ok(Spanned { value, span })
    }
}
