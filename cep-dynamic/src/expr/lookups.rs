//! Tests against wildcards, networks, tables and long lists.

use cep_dsl::internal::model::{Expr, LookupId, Networks, Scalar, SearchId, Value as Literal};
use cep_runtime::__private::prelude::{address_of, is_in_networks, parse_address, tie_order};

use super::code::{Code, Test};
use super::compiler::Compiler;
use super::values::Operations;
use crate::row::{CasedText, Domain, Kind, Text};
use crate::value::Value;

impl Compiler<'_> {
    pub(super) fn found(&self, subject: &Expr, search: SearchId) -> Test {
        let parts = (self.code::<CasedText>(subject), self.environment.searches[search].clone());
        Test::new(parts, |(text, search), scope| {
            text.run(scope).is_some_and(|text| search.finds(text))
        })
    }

    pub(super) fn in_networks(&self, subject: &Expr, networks: &Networks) -> Test {
        let ranges = networks.ranges.clone();
        match subject.ty.scalar {
            Scalar::Text => Test::new(self.code::<Text>(subject), move |text, scope| {
                text.run(scope)
                    .and_then(parse_address)
                    .is_some_and(|it| is_in_networks(it, &ranges))
            }),
            _ => Test::new(self.code::<i128>(subject), move |bits, scope| {
                bits.run(scope).is_some_and(|it| is_in_networks(address_of(it), &ranges))
            }),
        }
    }

    pub(super) fn in_table(&self, key: &Expr, table: LookupId) -> Test {
        Test::new(self.formula(key), move |key, scope| {
            scope.params.table(table).get(key.saved(scope)).is_some()
        })
    }

    pub(super) fn entry<K: Kind>(&self, table: LookupId, key: &Expr, scalar: Scalar) -> Code<K> {
        let domain = Domain::new(scalar.plain(), self.schema);
        Code::new(self.formula(key), move |key, scope| {
            let saved = scope.params.table(table).get(key.saved(scope))?;
            K::from_value(Value::loaded(saved, scalar)?, &domain)
        })
    }

    pub(super) fn in_sorted<K: Operations>(&self, subject: &Expr, members: &[&Literal]) -> Test {
        let members = members.iter().filter_map(|it| K::from_literal(it, subject.ty.scalar));
        Test::new(
            (self.code::<K>(subject), Vec::from_iter(members.map(K::own))),
            |(value, members), scope| {
                value.run(scope).is_some_and(|value| {
                    members.binary_search_by(|member| tie_order(K::borrow(member), value)).is_ok()
                })
            },
        )
    }
}
