//! What the interpreter needs to explain generated patterns: their text, their events and their functions.

use proc_macro2::TokenStream;
use quote::quote;

use super::Generator;
use super::names::{Holding, Layer, alias};
use crate::model::{Event, EventId, FieldId, Function, Scalar, Source, Type, VariantId};

impl Generator<'_> {
    /// All of it is a constant, so a program that asks for no story holds none of it.
    pub(super) fn mirror(&self) -> Option<TokenStream> {
        self.program.patterns.iter().find(|it| !self.is_imported(&it.header))?;
        let (runtime, text) = (self.runtime, self.origin.text().trim());
        let is_used = |id| {
            self.program.patterns.iter().any(|it| it.event == id && !self.is_imported(&it.header))
        };
        let events =
            self.events().filter(|it| is_used(it.0)).map(|(id, event)| self.reflection(id, event));
        let own = self.schema.functions.values().iter().filter(|it| !self.is_imported(&it.header));
        let calls = own.map(|it| self.call_by_name(it));
        Some(quote! {
            #runtime::__if_alloc! {
                #[allow(deprecated, unreachable_code)]
                const MIRROR: Mirror = Mirror {
                    text: #text,
                    read: |name, event, visit| { #(#events)* },
                    call: |name, parts| { #(#calls)* None },
                };
            }
        })
    }

    fn reflection(&self, id: EventId, event: &Event) -> TokenStream {
        let fields = |variant: Option<VariantId>| {
            let each = event.fields_of(variant).into_iter();
            TokenStream::from_iter(
                each.map(|(field, source)| self.reflected_field(id, field, source)),
            )
        };
        let variants = event.variants.iter().map(|(variant, it)| {
            let (cfg, test) = (self.cfg_in(&it.attributes), self.variant_test_name(id, variant));
            let (name, fields) = (&it.name.text, fields(Some(variant)));
            quote!(#cfg if #test(event) { visit(Reflected::Variant(#name)); #fields })
        });
        let body =
            if event.variants.values().is_empty() { fields(None) } else { variants.collect() };
        let (cfg, name, ty) =
            (self.cfg(&event.header), &event.header.name.text, alias(&event.rust_name));
        quote!(#cfg if let (#name, Some(event)) = (name, event.downcast_ref::<#ty>()) { #body })
    }

    fn reflected_field(&self, event: EventId, field: FieldId, source: &Source) -> TokenStream {
        let (ty, name) = (self.schema.events[event].fields[field].ty, &source.name.text);
        let cfg = self.cfg_in(&source.attributes);
        if !ty.is_list {
            let part = self.part(self.read(event, field), ty);
            return quote!(#cfg visit(Reflected::Field(#name, #part)););
        }
        let [length, element] = self.list_readers(event, field);
        let part = self.part(quote!(#element(event, index)), ty.scalar.plain());
        quote!(#cfg for index in 0..#length(event) { visit(Reflected::Field(#name, #part)); })
    }

    /// A value as conditions hold it, for the interpreter.
    fn part(&self, value: TokenStream, ty: Type) -> TokenStream {
        let own = |make| match ty.optional {
            true => quote!(#value.map_or(Part::Plain(Saved::Absent), |value| #make)),
            false => quote!({ let value = #value; #make }),
        };
        match ty.scalar {
            Scalar::Enum(id) => {
                let variants = self.variants(id);
                quote!(Part::Plain(#variants.save(#value)))
            }
            Scalar::Own(_) if ty.scalar.borrows() => {
                own(quote!(Part::lent((&&Showing(value)).__shown(), value)))
            }
            Scalar::Own(_) => own(quote!(Part::owned((&&Showing(&value)).__shown(), value))),
            _ => quote!(Part::Plain(Saved::from(#value))),
        }
    }

    fn call_by_name(&self, function: &Function) -> TokenStream {
        let arguments = function.parameters.iter().enumerate().map(|(index, &ty)| {
            let inner = self.user_type(ty.scalar.plain(), Holding::Owned, Layer::Inner);
            let present = match ty.scalar {
                Scalar::Enum(id) => {
                    let variants = self.variants(id);
                    self.outwards(quote!(#variants.load(parts[#index].plain()?)?), ty.scalar.plain())
                }
                Scalar::Own(own) if own.is_addable => quote!(*parts[#index].own::<#inner>()?),
                Scalar::Own(_) | Scalar::Event(_) => quote!(parts[#index].own::<#inner>()?),
                _ => quote!(Loadable::load(parts[#index].plain()?)?),
            };
            match ty.optional {
                true => quote!(if parts[#index].plain() == Some(Saved::Absent) { None } else { Some(#present) }),
                false => present,
            }
        });
        let (cfg, name) = (self.cfg(&function.header), &function.header.name);
        let (wrapper, name) = (alias(name), &name.text);
        let result = self.inwards(quote!(#wrapper(#(#arguments),*)), function.result);
        let part = self.part(result, function.result);
        quote!(#cfg if name == #name { return Some(#part); })
    }
}
