//! The built-in functions, and the tests against wildcards, networks, tables and long lists.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::expr::Reading;
use super::params::field_name;
use crate::model::{
    Absence, Builtin, Expr, Id, LookupId, Networks, Scalar, SearchId, Value, ZoneId,
};
use crate::vocabulary::SearchKind;

impl Machine<'_> {
    /// A static for each search and each zone.
    pub(super) fn prepared(&self) -> TokenStream {
        let searches = self.pattern.searches.iter().map(|(id, search)| {
            let (name, texts) = (format_ident!("SEARCH{}", id.index()), &search.texts);
            let (texts, ignores_case) =
                (quote!(&[#(#texts),*] as &[&str]), search.kind == SearchKind::Ilike);
            let search = match search.kind {
                SearchKind::Matches => quote!(Search::of_expressions(#texts)),
                _ => quote!(Search::of_wildcards(#texts, #ignores_case)),
            };
            quote!(static #name: Lazy<Search> = Lazy::new(|| #search);)
        });
        let zones = self.pattern.zones.iter().map(|(id, zone)| {
            let offsets = zone.offsets.iter().map(|(from, offset)| quote!((#from, #offset)));
            let name = format_ident!("ZONE{}", id.index());
            quote!(static #name: &[(i64, i32)] = &[#(#offsets),*];)
        });
        searches.chain(zones).collect()
    }

    pub(super) fn prepare(&self) -> Option<TokenStream> {
        let names = Vec::from_iter(
            self.pattern.searches.iter().map(|(id, _)| format_ident!("SEARCH{}", id.index())),
        );
        (!names.is_empty()).then(|| quote!(fn prepare(&self) { #(Lazy::get(&#names).prepare();)* }))
    }

    pub(super) fn builtin(
        &self,
        builtin: Builtin,
        arguments: &[Expr],
        reading: Reading,
    ) -> TokenStream {
        let function = format_ident!("{}", builtin.name());
        let values = arguments.iter().map(|argument| self.expr(argument, reading));
        if !arguments.iter().any(|argument| argument.ty.optional) {
            return quote!(functions::#function(#(#values),*));
        }
        let values = values
            .zip(arguments)
            .map(|(value, it)| if it.ty.optional { quote!((#value)?) } else { value });
        let call = quote!(functions::#function(#(#values),*));
        match builtin.absence() {
            Absence::False => quote!((|| Some(#call))().unwrap_or(false)),
            Absence::Partial => quote!((|| #call)()),
            Absence::Refused | Absence::Absent => quote!((|| Some(#call))()),
        }
    }

    /// `test` reads the local `value`. It is false if that is absent.
    fn if_present(&self, subject: &Expr, reading: Reading, test: TokenStream) -> TokenStream {
        let value = self.operand(subject, reading);
        let present = if subject.ty.optional { value } else { quote!(Some(#value)) };
        quote!(#present.is_some_and(|value| #test))
    }

    pub(super) fn found(&self, subject: &Expr, search: SearchId, reading: Reading) -> TokenStream {
        let name = format_ident!("SEARCH{}", search.index());
        self.if_present(subject, reading, quote!(Lazy::get(&#name).finds(value)))
    }

    pub(super) fn in_networks(
        &self,
        subject: &Expr,
        networks: &Networks,
        reading: Reading,
    ) -> TokenStream {
        let ranges = networks.ranges.iter().map(|(first, last)| quote!((#first, #last)));
        let test = quote!(is_in_networks(value, &[#(#ranges),*]));
        let is_text = subject.ty.scalar == Scalar::Text;
        self.if_present(
            subject,
            reading,
            if is_text { quote!(parse_address(value).is_some_and(|value| #test)) } else { test },
        )
    }

    pub(super) fn in_zone(&self, time: &Expr, zone: ZoneId, reading: Reading) -> TokenStream {
        let (time, name) = (self.expr(time, reading), format_ident!("ZONE{}", zone.index()));
        quote!(functions::in_zone(#time, #name))
    }

    /// What a table has for a key, as an `Option<Saved>`. No table has the absent key.
    pub(super) fn look_up(&self, table: LookupId, key: &Expr, reading: Reading) -> TokenStream {
        let (name, key) =
            (field_name(&self.of.schema.lookups[table].header.name), self.expr(key, reading));
        quote!(pattern.#name.__table().get(Saved::from(#key)))
    }

    pub(super) fn in_sorted(
        &self,
        subject: &Expr,
        members: &[&Value],
        reading: Reading,
    ) -> TokenStream {
        let scalar = if subject.ty.scalar.is_text() { Scalar::Text } else { subject.ty.scalar };
        let (len, ty) =
            (Literal::usize_unsuffixed(members.len()), self.of.value_type(scalar.plain()));
        let members = members.iter().map(|member| self.literal(member, scalar.plain()));
        let member = if subject.ty.scalar == Scalar::Cased {
            quote!(Cased::from(other))
        } else {
            quote!(other)
        };
        let test = quote!({
            static SORTED: [#ty; #len] = [#(#members),*];
            SORTED.binary_search_by(|&other| Ord::cmp(&#member, &value)).is_ok()
        });
        self.if_present(subject, reading, test)
    }
}
