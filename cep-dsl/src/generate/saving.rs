//! The methods of `Saving`, which put waits, keys and parameters into terms that outlast a build.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Machine;
use super::expr::Reading;
use super::params::field_name;
use crate::model::{Expr, ExprKind, Field, NodeId, Scalar, Source, Type};
use crate::plan::Region;
use crate::vocabulary::Accessor;

impl Machine<'_> {
    pub(super) fn saving(&self) -> TokenStream {
        let fingerprint: Literal = format!("{:#018x}", self.pattern.fingerprint(self.of.schema))
            .parse()
            .expect("digits make a literal");
        let targets = self.stages_of_bits(|region| {
            region.bits.waits.iter().map(|(bit, _)| self.plan.wait(region, bit).target).collect()
        });
        let owners = self.stages_of_bits(|region| {
            region.bits.marks.values().iter().map(|it| it.owner()).collect()
        });
        let owners = self.pattern.outline.nodes.values().iter().any(|node| node.greedy).then(|| {
            quote!(#[inline] fn owner_of(&self, place: StageId, bit: u32) -> Option<StageId> { #owners })
        });
        let (key, fields) = (self.saved_key(), self.saved_fields());
        let description = self.pattern.description(self.of.schema, self.plan);
        let (initial, params) = (self.initial(), self.param_methods());
        quote! {
            const INITIAL: Option<Self> = Some(#initial);

            #[inline]
            fn fingerprint(&self) -> u64 { #fingerprint }

            #[inline]
            fn description(&self) -> impl AsRef<str> { #description }

            #fields

            #[inline]
            fn target_of(&self, place: StageId, bit: u32) -> Option<StageId> { #targets }

            #owners

            #[inline]
            fn save_key(&self, event: &Self::Input, route: Option<Route>, mut save: impl FnMut(Saved<'_>)) { #key }

            #params
        }
    }

    /// A method of the user's may count on the conditions before it, so its field is left out.
    fn saved_fields(&self) -> Option<TokenStream> {
        let calls = |it: &Source| it.access.iter().any(|it| matches!(it, Accessor::Method(_)));
        let read = self.pattern.read_fields().into_iter();
        let saves = read.filter(|&id| !self.event.fields[id].sources.iter().any(calls)).map(|id| {
            let Field { name, ty, .. } = &self.event.fields[id];
            let field = Expr { kind: ExprKind::Field(id), ty: *ty };
            let length =
                || Expr { kind: ExprKind::Length(field.clone().into()), ty: Scalar::I64.plain() };
            let value = self.saved(&if ty.is_list { length() } else { field });
            let save = quote!(save(#name, #value););
            let in_variants = self.event.variants.iter().filter_map(|(variant, it)| {
                let fields = self.event.fields_of(Some(variant));
                let source = fields.iter().find(|field| field.0 == id)?.1;
                let cfgs = [&it.attributes, &source.attributes].map(|it| self.of.cfg_in(it));
                let test = self.of.variant_test_name(self.pattern.event, variant);
                Some(quote!(#(#cfgs)* if #test(event) { #save }))
            });
            if self.event.variants.values().is_empty() {
                save.clone()
            } else {
                in_variants.collect()
            }
        });
        let saves = Vec::from_iter(saves);
        (!saves.is_empty()).then(|| {
            quote!(fn save_fields(&self, event: &Self::Input, mut save: impl FnMut(&'static str, Saved<'_>)) { #(#saves)* })
        })
    }

    fn stages_of_bits(&self, stages: impl Fn(&Region) -> Vec<Option<NodeId>>) -> TokenStream {
        self.by_place(quote!(place), quote!(None), |region| {
            let stages = stages(region);
            let entries =
                stages.iter().map(|&stage| match stage.map(|_| self.stage_constant(stage)) {
                    Some(stage) => quote!(Some(#stage)),
                    None => quote!(None),
                });
            if stages.iter().any(Option::is_some) {
                quote!([#(#entries),*][bit as usize])
            } else {
                TokenStream::new()
            }
        })
    }

    pub(super) fn saved(&self, expr: &Expr) -> TokenStream {
        let value = self.expr(expr, Reading::Totals);
        match expr.ty.scalar {
            Scalar::Enum(id) => {
                let variants = self.of.variants(id);
                quote!(#variants.save(#value))
            }
            Scalar::Own(_) => {
                let present = self.present(expr);
                quote!(Saved::digest(#present.as_ref()))
            }
            _ => quote!(Saved::from(#value)),
        }
    }

    /// Code that loads a value, and leaves its function with `None` if the type is another.
    pub(super) fn loaded(&self, saved: &TokenStream, ty: Type) -> TokenStream {
        let Scalar::Enum(id) = ty.scalar else { return quote!(Loadable::load(#saved)?) };
        let (variants, load) =
            (self.of.variants(id), if ty.optional { quote!(load_optional) } else { quote!(load) });
        quote!(#variants.#load(#saved)?)
    }

    fn param_methods(&self) -> Option<TokenStream> {
        let params = &self.pattern.params;
        let tables = Vec::from_iter(self.tables().map(|(_, it)| &it.header.name));
        let all = params.values().iter().map(|param| &param.name).chain(tables.iter().copied());
        let (names, fields): (Vec<_>, Vec<_>) =
            all.map(|name| (&name.text, field_name(name))).unzip();
        let saved = params
            .iter()
            .map(|(id, param)| self.saved(&Expr { kind: ExprKind::Param(id), ty: param.ty }));
        let saved = saved.chain(
            tables
                .iter()
                .map(|it| field_name(it))
                .map(|it| quote!(Saved::Table(self.#it.__table()))),
        );
        let loaded = params.values().iter().map(|param| self.loaded(&quote!(value), param.ty));
        let loaded = loaded.chain(tables.iter().map(|_| quote!(Loadable::load(value)?)));
        let types = params.values().iter().filter_map(|param| {
            let kind = match param.ty.scalar {
                Scalar::Bool => quote!(Bool),
                Scalar::Char => quote!(Char),
                Scalar::Int(_) => quote!(Int),
                Scalar::Float(_) => quote!(Float),
                Scalar::Text | Scalar::Cased | Scalar::Enum(_) => quote!(Text),
                Scalar::Timestamp => quote!(Timestamp),
                Scalar::Duration => quote!(Duration),
                Scalar::Address => quote!(Ip),
                Scalar::Own(_) | Scalar::Event(_) => return None,
            };
            let (name, shown) = (&param.name.text, param.ty.name(self.of.schema));
            Some(quote!(#name => Some(ParamType { kind: ParamKind::#kind, shown: #shown }),))
        });
        let settable = self.settable();
        let is_set = (!settable.is_empty()).then(|| {
            let numbers = Vec::from_iter((0..settable.len()).map(Literal::usize_unsuffixed));
            quote! {
                fn is_set(&self, name: &str) -> bool {
                    match name { #(#settable => self.__set[#numbers],)* _ => false }
                }

                fn note_as_set(&mut self, name: &str) {
                    match name { #(#settable => self.__set[#numbers] = true,)* _ => {} }
                }
            }
        });
        let kept = self.plan.kept.is_for_emit.then(|| {
            quote! {
                fn save_kept(&self, kept: &Self, save: impl FnMut(&str, Saved<'_>)) { kept.save_params(save) }

                fn load_kept(&self, kept: &mut Self, name: &str, value: Saved<'_>) -> Option<()> {
                    kept.load_param(name, value)
                }
            }
        });
        let fixed = params.iter().filter(|&(id, _)| self.pattern.is_fixed(id));
        let fixed = Vec::from_iter(fixed.map(|(_, param)| &param.name.text));
        let is_fixed = (!fixed.is_empty()).then(|| {
            quote!(
                fn is_fixed(&self, name: &str) -> bool {
                    ::core::matches!(name, #(#fixed)|*)
                }
            )
        });
        (!names.is_empty()).then(|| {
            quote! {
                #is_fixed
                #is_set
                #kept

                fn param_type(&self, name: &str) -> Option<ParamType> {
                    match name { #(#types)* _ => None }
                }

                fn save_params(&self, mut save: impl FnMut(&str, Saved<'_>)) {
                    let pattern = self;
                    #(save(#names, #saved);)*
                }

                #[inline]
                fn load_param(&mut self, name: &str, value: Saved<'_>) -> Option<()> {
                    match name {
                        #(#names => self.#fields = #loaded,)*
                        _ => return None,
                    }
                    Some(())
                }
            }
        })
    }
}
