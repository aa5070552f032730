//! The steps of tests, as calls of the runtime's `Trial`.

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};

use crate::generate::Generator;
use crate::generate::expr::int_literal;
use crate::generate::names::{Holding, Layer, located};
use crate::model::{
    Datum, EventId, Expectation, FloatType, Given, Scalar, Step, Test, Type, Value,
};
use crate::span::Spanned;

impl Generator<'_> {
    /// The type of the rules, and the code that gives it the mirror.
    pub(super) fn tested(&self) -> (Ident, TokenStream) {
        let pattern = &self.program.patterns[self.program.tests[0].cast.running[0]].header;
        let name = &self.program.rule_sets.first().map_or(pattern, |it| &it.header).name;
        let alias = crate::generate::names::alias(name);
        (self.ident(name), quote!(impl Tested for #alias { const MIRROR: Mirror = MIRROR; }))
    }

    pub(super) fn scripts(
        &self,
        subject: &Ident,
        number: &TokenStream,
        explainer: Option<Ident>,
    ) -> TokenStream {
        let (runtime, judge) = (self.runtime, self.judge());
        let teller = match explainer {
            Some(name) => quote!(::core::option::Option::Some(::#name::testing::story_of_failure)),
            None => quote!(::core::option::Option::None),
        };
        let arms = self.program.tests.iter().enumerate().map(|(index, test)| {
            let events = test.steps.iter().filter_map(|step| self.made_event(step));
            let steps = test.steps.iter().map(|step| self.step(step));
            let (cfg, end) = (self.cfg(&test.header), call("end", self.origin.span(test.header.name.span), quote!()));
            quote! {
                #cfg
                #index => {
                    let __events = || __testing::Vec::from([#(__testing::boxed(#events)),*]);
                    let mut __trial = __testing::Trial::<#subject>::new(#index, __events, __judge, #teller);
                    #(#steps)*
                    #end
                }
            }
        });
        quote! {
            use #runtime::__private::testing as __testing;
            use #runtime::__private::prelude::{__ByDebug, __ByHash};

            fn __judge(__output: <#subject as #runtime::Rules>::Output<'_>) -> ::core::option::Option<__testing::Outcome> {
                #judge
            }

            match #number { #(#arms)* _ => ::core::unreachable!() }
        }
    }

    /// The body of the function that puts an output into words, if it counts.
    fn judge(&self) -> TokenStream {
        let (runtime, Test { cast, .. }) = (self.runtime, &self.program.tests[0]);
        let set = self.program.rule_sets.first().map(|it| self.ident(&it.header.name.set_output()));
        let arms = cast.judged.iter().flat_map(|&it| [(it, false), (it, true)]).map(|(index, is_timeout)| {
            let pattern = &self.program.patterns[index];
            let (name, shown) = (self.ident(&pattern.header.name), &pattern.header.name.text);
            let kind = if is_timeout { quote!(Timeout) } else { quote!(Match) };
            let output = quote!(#runtime::Output::#kind(__run));
            let output = set.as_ref().map_or(output.clone(), |set| quote!(#set::#name(#output)));
            let fields = pattern.emit_for(is_timeout).into_iter().flat_map(|it| &it.entries).map(|entry| {
                let (field, name) = (self.ident(&entry.name), &entry.name.text);
                let value = self.shown(quote!(__run.emit().#field), entry.value.ty);
                quote!((#name, #value))
            });
            quote!(#output => ::core::option::Option::Some(__testing::Outcome::new(#shown, #is_timeout, [#(#fields),*])),)
        });
        quote!(match __output { #(#arms)* _ => ::core::option::Option::None })
    }

    /// A value as an `emit` has it, in words. Tests compare those.
    fn shown(&self, value: TokenStream, ty: Type) -> TokenStream {
        let one = match ty.scalar {
            Scalar::Enum(id) => {
                let variants = self.schema.enums[id].variants.values().iter().map(|(attributes, name)| {
                    let (cfg, owner) = (self.cfg_in(attributes), self.user_type(ty.scalar.plain(), Holding::Owned, Layer::Public));
                    let (variant, name) = (self.ident(name), &name.text);
                    quote!(#cfg if ::core::mem::discriminant(&__it) == ::core::mem::discriminant(&<#owner>::#variant) { return __testing::displayed(#name); })
                });
                quote!({ #(#variants)* ::core::unreachable!() })
            }
            Scalar::Own(own) if own.is_addable => {
                quote!(__testing::as_number((&&__testing::Showing(&__it)).__shown()))
            }
            Scalar::Own(_) => quote!((&&__testing::Showing(__it)).__shown()),
            Scalar::Timestamp => quote!(__testing::displayed(__it)),
            Scalar::Duration => quote!(__testing::duration(__it)),
            _ => quote!(__testing::debugged(__it)),
        };
        let element = self.user_type(ty.scalar.plain(), Holding::Elided, Layer::Public);
        let one = quote!(|__it: #element| #one);
        match ty {
            Type { is_list: true, .. } => quote!(__testing::list(#value.iter(), #one)),
            Type { optional: true, .. } => quote!(__testing::optional(#value, #one)),
            _ => quote!((#one)(#value)),
        }
    }

    /// A value as a generated event owns it.
    fn owned(&self, datum: &Datum, ty: Type) -> TokenStream {
        let (runtime, scalar) = (self.runtime, ty.scalar);
        let rust_type = self.user_type(scalar.plain(), Holding::Owned, Layer::Public);
        let value = match datum {
            Datum::List(members) => {
                let members = members.iter().map(|it| self.owned(it, scalar.plain()));
                return quote!(__testing::Vec::<#rust_type>::from([#(#members),*]));
            }
            Datum::Plain(Value::Absent) => {
                return quote!(::core::option::Option::<#rust_type>::None);
            }
            Datum::Own { rust: Some(span), .. } => self.origin.tokens(*span),
            Datum::Own { text, .. } => quote!(__testing::parsed::<#rust_type>(#text)),
            Datum::Plain(Value::Text(text)) => quote!(<#rust_type>::from(#text)),
            Datum::Plain(Value::Bool(value)) => quote!(#value),
            Datum::Plain(Value::Char(value)) => quote!(#value),
            Datum::Plain(Value::Float(value)) => {
                let bits = if scalar == Scalar::Float(FloatType::F32) {
                    (*value as f32).to_bits().into()
                } else {
                    value.to_bits()
                };
                let bits = Literal::u64_unsuffixed(bits);
                quote!(<#rust_type>::from_bits(#bits))
            }
            Datum::Plain(Value::Variant(variant)) => {
                let Scalar::Enum(id) = scalar else { unreachable!("only an enum has variants") };
                let variant = self.ident(&self.schema.enums[id].variants[*variant].1);
                quote!(<#rust_type>::#variant)
            }
            Datum::Plain(Value::Int(value)) => {
                let number = int_literal(*value, "");
                match scalar {
                    Scalar::Int(_) => int_literal(*value, scalar.name(self.schema)),
                    Scalar::Address => quote!(#runtime::__private::prelude::address_of(#number)),
                    _ => quote!(<#rust_type>::from_nanos(#number)),
                }
            }
        };
        if ty.optional { quote!(::core::option::Option::Some(#value)) } else { value }
    }

    /// A value that is present, as an `emit` or a table has it.
    fn lent(&self, datum: &Datum, scalar: Scalar) -> TokenStream {
        match datum {
            Datum::Plain(Value::Text(text)) => quote!(#text),
            _ if scalar.borrows() => {
                let value = self.owned(datum, scalar.plain());
                quote!(&#value)
            }
            _ => self.owned(datum, scalar.plain()),
        }
    }

    fn wanted(&self, datum: &Datum, scalar: Scalar) -> TokenStream {
        let scalar = if scalar.is_text() { Scalar::Text } else { scalar };
        match datum {
            Datum::Plain(Value::Absent) => quote!(__testing::displayed("none")),
            Datum::List(members) => {
                let members = members.iter().map(|it| self.wanted(it, scalar));
                quote!(__testing::list([#(#members),*], |__it: __testing::String| __it))
            }
            _ => self.shown(self.lent(datum, scalar), scalar.plain()),
        }
    }

    fn event_type(&self, id: EventId) -> TokenStream {
        self.type_path(&self.schema.events[id].rust_name, self.schema.events[id].path)
    }

    fn made_event(&self, step: &Spanned<Step>) -> Option<TokenStream> {
        let (id, value) = match &step.value {
            Step::Give(given) => {
                (given.event, self.written_event(given, self.origin.span(step.span)))
            }
            Step::GiveMade(id, span) => (*id, self.origin.tokens(*span)),
            _ => return None,
        };
        let ty = self.event_type(id);
        Some(quote!(::core::convert::identity::<#ty>(#value)))
    }

    fn written_event(&self, given: &Given, span: Span) -> TokenStream {
        let event = &self.schema.events[given.event];
        let fields = event.fields_of(given.variant).into_iter().zip(&given.values).map(
            |((id, source), (_, datum))| {
                let (ty, cfg) = (event.fields[id].ty, self.cfg_in(&source.attributes));
                let (member, value) = (self.accessor(&source.access[0]), self.owned(datum, ty));
                // The user's own struct may have another type for a text, a time or a list.
                match (event.path.is_some(), ty.optional) {
                    (false, _) => quote!(#cfg #member: #value),
                    (true, false) => quote!(#cfg #member: ::core::convert::Into::into(#value)),
                    (true, true) => quote!(#cfg #member: #value.map(::core::convert::Into::into)),
                }
            },
        );
        let variant = given.variant.map(|it| self.ident(&event.variants[it].name)).into_iter();
        let mut braces = Group::new(Delimiter::Brace, quote!(#(#fields),*));
        braces.set_span(span);
        let (name, pointee) = (located(quote!(__Written), span), self.pointee(event));
        let written = quote!(#name #(::#variant)* #braces);
        let (ty, value) = match pointee {
            Some(pointee) => (pointee, quote!(::core::convert::From::from(#written))),
            None => (self.event_type(given.event), written),
        };
        quote!({ type #name = #ty; #value })
    }

    fn step(&self, step: &Spanned<Step>) -> TokenStream {
        let (runtime, span) = (self.runtime, self.origin.span(step.span));
        match &step.value {
            Step::Give(Given { event, .. }) | Step::GiveMade(event, _) => {
                let ty = self.event_type(*event);
                call("give", span, quote!(::core::marker::PhantomData::<#ty>))
            }
            Step::Expect(expectation) => call("expect", span, self.expectation(expectation)),
            Step::Advance(length) => {
                let nanos = int_literal(length.0, "");
                call("advance", span, quote!(#runtime::TimeDelta::from_nanos(#nanos)))
            }
            Step::Finish => call("finish", span, quote!()),
            Step::SetParam(values) => {
                let values = values.iter().map(|(index, param, datum)| {
                    let pattern = &self.program.patterns[*index];
                    let (param, owner) = (&pattern.params[*param], &pattern.header.name);
                    let name = format!("{owner}.{}", param.name);
                    let value = match (datum, param.ty.scalar) {
                        (Datum::Plain(Value::Absent), _) => quote!(#runtime::ParamValue::None),
                        (Datum::Plain(Value::Variant(it)), Scalar::Enum(id)) => {
                            let name = &self.schema.enums[id].variants[*it].1.text;
                            quote!(#name)
                        }
                        (_, scalar) => self.lent(datum, scalar),
                    };
                    quote!((#name, ::core::convert::Into::into(#value)))
                });
                call("set_params", span, quote!(&[#(#values),*]))
            }
            Step::SetTable { table, is_whole, rows } => {
                let table = &self.schema.lookups[*table];
                let method = format_ident!("{}_mut", table.header.name.text);
                let clearing = is_whole.then(|| quote!(__table.clear();));
                let rows = rows.iter().map(|(key, value)| {
                    let value = value.iter().zip(table.value).map(|(it, ty)| self.lent(it, ty));
                    let key = self.lent(key, table.key);
                    quote!(__table.insert(#key #(, #value)*);)
                });
                call(
                    "change",
                    span,
                    quote!(|__rules| { let mut __table = __rules.#method(); #clearing #(#rows)* }),
                )
            }
        }
    }

    fn expectation(
        &self,
        Expectation { is_timeout, pattern, values }: &Expectation,
    ) -> TokenStream {
        let Some(pattern) = pattern.map(|it| &self.program.patterns[it]) else {
            return quote!(__testing::Outcome::of_any_rule(#is_timeout));
        };
        let fields = values.iter().map(|(index, datum)| {
            let entry =
                &pattern.emit_for(*is_timeout).expect("it has these fields").entries[*index];
            let (name, value) = (&entry.name.text, self.wanted(datum, entry.value.ty.scalar));
            quote!((#name, #value))
        });
        let name = &pattern.header.name.text;
        quote!(__testing::Outcome::new(#name, #is_timeout, [#(#fields),*]))
    }
}

/// A call of the trial's method. It stands at the user's step, so that a failure names that line.
fn call(method: &str, span: Span, arguments: TokenStream) -> TokenStream {
    let (method, mut parentheses) =
        (Ident::new(method, span), Group::new(Delimiter::Parenthesis, arguments));
    parentheses.set_span(span);
    quote!(__trial.#method #parentheses;)
}
