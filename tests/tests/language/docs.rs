//! Doc comments land on the Rust items that rustdoc shows for them.

use syn::visit::{self, Visit};

const TEXT: &str = r#"
    /// enum
    pub enum Mode { /** constant */ Quiet }
    /// event
    pub event Input { /** variant */ Press { /** field */ mode: Mode } }
    /// pattern
    pub pattern Watch on Input {
        /// param
        param limit: u8 = 1;
        processing_time;
        /// stage
        begin pressed: Press;
        /// emit
        emit Seen { #[doc = " entry"] how: mode };
    }
"#;

/// Each name that follows a one-word doc comment, with that word.
#[derive(Default)]
struct Documented {
    pending: Option<String>,
    found: Vec<String>,
}

impl Visit<'_> for Documented {
    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        if let syn::Meta::NameValue(pair) = &attribute.meta
            && let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = &pair.value
            && !text.value().trim().contains(' ')
        {
            self.pending = Some(text.value().trim().to_owned());
        }
    }

    fn visit_ident(&mut self, name: &syn::Ident) {
        self.found.extend(self.pending.take().map(|word| format!("{word} {name}")));
    }
}

#[test]
fn each_comment_documents_its_item() {
    let program = cep_dsl::internal::compile(TEXT).program.unwrap();
    let code = syn::parse2(cep_dsl::internal::generate_from_text(&program, TEXT)).unwrap();
    let mut documented = Documented::default();
    visit::visit_file(&mut documented, &code);
    documented.found.sort();
    let expected = [
        "constant Quiet",
        "emit Seen",
        "entry how",
        "entry how",
        "enum Mode",
        "event Input",
        "field mode",
        "param set_limit",
        "pattern Watch",
        "stage pressed",
        "stage pressed",
        "variant Press",
    ];
    assert_eq!(documented.found, expected);
}
