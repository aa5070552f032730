//! What a macro with mistakes expands to.
//!
//! Each type that it should have declared becomes an alias of an error. rustc says nothing more
//! about the uses of such a type, so one mistake stays one message.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use super::flatten::{Flattened, Leaf, LeafKind};
use crate::diagnostic::nearest;
use crate::generate::identifier;
use crate::syntax::ast::Name;

pub fn with_errors(
    source: &Flattened,
    mut errors: impl Iterator<Item = TokenStream>,
) -> TokenStream {
    let (mut code, mut broken) = (TokenStream::new(), None::<Ident>);
    for (name, (span, has_lifetime)) in declared_types(source) {
        let (name, lifetime) = (identifier(&name, span), has_lifetime.then(|| quote!(<'a>)));
        let Some(ty) = broken.as_ref().map(|broken| quote!(#broken)).or_else(|| errors.next())
        else {
            break;
        };
        code.extend(quote! {
            #[allow(dead_code, missing_docs, non_camel_case_types, unreachable_pub)]
            pub type #name #lifetime = #ty;
        });
        broken.get_or_insert(name);
    }
    code.extend(errors);
    code
}

/// Read from the tokens, as they may not parse. Types without a lifetime come first.
fn declared_types(source: &Flattened) -> Vec<(String, (proc_macro2::Span, bool))> {
    let word = |leaf: Option<&Leaf>| match &leaf?.kind {
        LeafKind::Token(TokenTree::Ident(ident)) => {
            Some(ident.to_string().trim_start_matches("r#").to_owned())
        }
        _ => None,
    };
    let (mut types, mut depth) = (BTreeMap::new(), 0);
    for (index, leaf) in source.leaves.iter().enumerate() {
        depth += match leaf.kind {
            LeafKind::Open => 1,
            LeafKind::Close(_) => -1,
            LeafKind::Token(_) => 0,
        };
        let (next, after) = (source.leaves.get(index + 1), source.leaves.get(index + 2));
        let (Some(keyword), Some(text), Some(next)) = (word(Some(leaf)), word(next), next) else {
            continue;
        };
        if ["_", "self", "Self", "super", "crate", "$crate"].contains(&&text[..]) {
            continue;
        }
        let name = Name { text, span: next.range };
        let has_body = after.is_some_and(|leaf| matches!(leaf.kind, LeafKind::Open));
        let made = match (depth, nearest(&keyword, ["event", "enum", "struct", "pattern", "emit"]))
        {
            (0, Some("event" | "enum" | "struct")) if has_body => vec![(name, false)],
            (0, Some("pattern")) => {
                let emit = name.default_emit();
                let views =
                    [name.match_view(), name.partial_view(), emit.clone()].map(|view| (view, true));
                [&views[..], &[(emit.owned_twin(), false), (name, false)]].concat()
            }
            (1, Some("emit")) if has_body => vec![(name.owned_twin(), false), (name, true)],
            _ => continue,
        };
        types.extend(
            made.into_iter().map(|(name, has_lifetime)| (name.text, (next.span, has_lifetime))),
        );
    }
    let mut types = Vec::from_iter(types);
    types.sort_by_key(|&(_, (_, has_lifetime))| has_lifetime);
    types
}
