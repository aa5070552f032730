//! Following a field's accessors through the user's own type, and turning what is there into a value.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

use super::Generator;
use super::names::{Holding, located};
use crate::model::{Scalar, Source, Type};
use crate::vocabulary::Accessor;

/// What is read of a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Aspect {
    /// Of a list, the element at the local `index`.
    Value,
    Length,
}

impl Generator<'_> {
    /// What follows the dot.
    pub(super) fn accessor(&self, accessor: &Accessor) -> TokenStream {
        match accessor {
            Accessor::Field(name) | Accessor::Method(name) => {
                let ident = self.ident(name);
                let call = matches!(accessor, Accessor::Method(_))
                    .then(|| located(quote!(()), ident.span()));
                quote!(#ident #call)
            }
            Accessor::Index(index) => {
                let literal = Literal::u16_unsuffixed(index.value);
                located(quote!(#literal), self.origin.span(index.span))
            }
            Accessor::Through(span) => located(quote!(as_ref()?), self.origin.span(*span)),
        }
    }

    /// The place or the result that `accessors` lead to from a reference, and whether it is a result.
    fn member(&self, from: &Ident, accessors: &[Accessor], source: &Source) -> (TokenStream, bool) {
        let here = |tokens| located(tokens, self.origin.span(source.name.span));
        let (mut member, mut is_result) = (here(quote!((*#from))), false);
        for (index, accessor) in accessors.iter().enumerate() {
            match accessor {
                Accessor::Through(span) if is_result => {
                    member.extend(located(quote!(?), self.origin.span(*span)))
                }
                // The last layers are peeled off anyway.
                Accessor::Through(_) if index + 1 == accessors.len() => {}
                _ => {
                    member.extend([here(quote!(.)), self.accessor(accessor)]);
                    is_result = matches!(accessor, Accessor::Method(_));
                }
            }
        }
        (member, is_result)
    }

    pub(super) fn access(
        &self,
        from: &Ident,
        accessors: &[Accessor],
        source: &Source,
        (ty, aspect): (Type, Aspect),
    ) -> TokenStream {
        let (span, (member, is_result)) =
            (self.origin.span(source.type_span), self.member(from, accessors, source));
        let borrowed: TokenStream =
            [located(quote!(&), self.origin.span(source.name.span)), member.clone()]
                .into_iter()
                .collect();
        let here = |tokens| located(tokens, span);
        let read = |ty: Type, argument: TokenStream, lends: bool| {
            let kind = match ty.scalar {
                Scalar::Text if lends => quote!(StrMethod),
                Scalar::Text => quote!(StrField),
                Scalar::Timestamp => quote!(TimestampField),
                Scalar::Duration => quote!(DurationField),
                Scalar::Address => quote!(AddressField),
                Scalar::Enum(_) => quote!(EnumField),
                scalar if scalar.borrows() => quote!(OwnField),
                _ => quote!(PlainField),
            };
            let declared = self.held_type(ty, Holding::Borrowed);
            let function = here(quote!(<#declared as #kind<_>>::read));
            quote_spanned!(span=> #function(#argument))
        };
        let (value, of_value) =
            (here(quote!(value)), read(ty.scalar.plain(), here(quote!(value)), false));
        let lends = is_result && (ty.scalar.borrows() || ty.is_list);
        let argument = if lends { member.clone() } else { borrowed.clone() };
        let peeled = quote_spanned!(span=> (&&&Layers(#argument)).peel());
        let passes_option = source.access.iter().any(|it| matches!(it, Accessor::Through(_)));
        let is_own = matches!(ty.scalar, Scalar::Own(_)) && ty.scalar.borrows();
        match ty.scalar {
            _ if ty.is_list => {
                let elements =
                    quote_spanned!(span=> (|| #peeled)().map_or(&[][..], |#value| &#value[..]));
                if aspect == Aspect::Length {
                    quote!(#elements.len())
                } else {
                    read(ty.scalar.plain(), quote!(&#elements[index]), false)
                }
            }
            _ if lends && (passes_option || (is_own && ty.optional)) => {
                quote_spanned!(span=> (|| Into::<Option<_>>::into(#member))())
            }
            _ if passes_option || (is_own && ty.optional) => {
                quote_spanned!(span=> (|| #peeled.map(|#value| #of_value))())
            }
            Scalar::Bool | Scalar::Char | Scalar::Int(_) | Scalar::Float(_) => {
                read(ty, member, false)
            }
            Scalar::Own(own) if own.is_addable => read(ty, member, false),
            _ => read(ty, argument, lends),
        }
    }
}
