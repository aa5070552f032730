//! The methods of `Saving`, which put waits, keys and parameters into terms that outlast a build.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Machine;
use super::expr::Reading;
use super::params::field_name;
use super::settings::tuple;
use crate::model::{EnumId, Expr, ExprKind, FieldId, NodeId, Scalar, Type};
use crate::plan::Region;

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
        let parts = self.key_fields().map(|(field, ty)| self.saved(ExprKind::Field(field), ty));
        let (initial, params) = (self.initial(), self.param_methods());
        quote! {
            const INITIAL: Option<Self> = Some(#initial);

            #[inline]
            fn fingerprint(&self) -> u64 { #fingerprint }

            #[inline]
            fn target_of(&self, place: StageId, bit: u32) -> Option<StageId> { #targets }

            #owners

            #[inline]
            fn save_key<'a>(&self, event: &'a Self::Input, mut save: impl FnMut(Saved<'a>)) { #(save(#parts);)* }

            #params
        }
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

    fn variants(&self, id: EnumId) -> TokenStream {
        let entries =
            self.of.schema.enums[id].variants.iter().map(|(variant, (attributes, name))| {
                let (cfg, name, path) =
                    (self.of.cfg_in(attributes), &name.text, self.of.enum_variant(id, variant));
                quote!(#cfg (#name, discriminant(&#path)))
            });
        quote!(Variants(&[#(#entries),*]))
    }

    fn saved(&self, kind: ExprKind, ty: Type) -> TokenStream {
        let value = self.expr(&Expr { kind, ty }, Reading::Totals);
        let Scalar::Enum(id) = ty.scalar else { return quote!(Saved::from(#value)) };
        let variants = self.variants(id);
        quote!(#variants.save(#value))
    }

    /// Code that loads a value, and leaves its function with `None` if the type is another.
    fn loaded(&self, saved: &TokenStream, ty: Type) -> TokenStream {
        let Scalar::Enum(id) = ty.scalar else { return quote!(Loadable::load(#saved)?) };
        let (variants, load) =
            (self.variants(id), if ty.optional { quote!(load_optional) } else { quote!(load) });
        quote!(#variants.#load(#saved)?)
    }

    fn key_fields(&self) -> impl Iterator<Item = (FieldId, Type)> {
        self.pattern.settings.key.iter().map(|&field| (field, self.event.fields[field].ty))
    }

    /// The key that the local `parts` stand for.
    pub(super) fn loaded_key(&self) -> TokenStream {
        tuple(self.key_fields().enumerate().map(|(index, (_, ty))| {
            let index = Literal::usize_unsuffixed(index);
            self.of.outwards(self.loaded(&quote!(*parts.get(#index)?), ty), ty)
        }))
    }

    fn param_methods(&self) -> Option<TokenStream> {
        let params = &self.pattern.params;
        let names = Vec::from_iter(params.values().iter().map(|param| &param.name.text));
        let saved = params.iter().map(|(id, param)| self.saved(ExprKind::Param(id), param.ty));
        let fields = params.values().iter().map(field_name);
        let loaded = params.values().iter().map(|param| self.loaded(&quote!(value), param.ty));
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
