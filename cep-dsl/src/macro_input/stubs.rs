//! What a macro with mistakes expands to.
//!
//! The errors go into a module, and each type that the macro should have declared is imported from
//! it. rustc says nothing more about an import from a module in which a macro has failed, nor about
//! the uses of that import, so one mistake stays one message.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::flatten::{Flattened, Leaf, LeafKind};
use crate::diagnostic::nearest;
use crate::generate::identifier;
use crate::vocabulary::Name;

pub fn with_errors(source: &Flattened, errors: TokenStream) -> TokenStream {
    let types = declared_types(source);
    if types.is_empty() {
        return errors;
    }
    // Two macros in one module need two names.
    let module = format_ident!(
        "__mistakes_{:x}",
        BuildHasherDefault::<DefaultHasher>::new().hash_one(&source.text)
    );
    let names = types.iter().map(|(name, &span)| identifier(name, span));
    quote! {
        mod #module { #errors }
        #[allow(unused_imports, unreachable_pub)]
        pub use #module::{#(#names),*};
    }
}

/// The names of the declared types. They are read from the tokens, since those may not parse.
fn declared_types(source: &Flattened) -> BTreeMap<String, Span> {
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
        let name = Name { text, span: next.range };
        if depth > 1 || !name.is_possible_in_rust() {
            continue;
        }
        let has_body = after.is_some_and(|leaf| matches!(leaf.kind, LeafKind::Open));
        let made = match (
            depth,
            nearest(&keyword, ["event", "enum", "struct", "pattern", "emit", "ruleset"]),
        ) {
            (0, Some("event" | "enum" | "struct")) if has_body => vec![name],
            (0, Some("ruleset")) => vec![name.set_output(), name.set_event(), name.set_key(), name],
            (0, Some("pattern")) => {
                let emit = name.default_emit();
                let timeout =
                    source.text.contains("emit on timeout").then(|| name.default_timeout_emit());
                let mut all =
                    Vec::from_iter(timeout.into_iter().flat_map(|it| [it.owned_twin(), it]));
                all.extend([name.match_view(), name.partial_view(), emit.owned_twin(), emit, name]);
                all
            }
            (1, _) if has_body && keyword == "timeout" => vec![name.owned_twin(), name],
            (1, Some("emit")) if has_body => vec![name.owned_twin(), name],
            _ => continue,
        };
        types.extend(made.into_iter().map(|name| (name.text, next.span)));
    }
    types
}
