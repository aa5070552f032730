//! The protocol's words for what a name is.

use cep_dsl::internal::editor::{Colour, Role};
use lsp_types::{
    CompletionItemKind as Kind, SemanticTokenModifier, SemanticTokenType as Type,
    SemanticTokensLegend,
};

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.into(),
        token_modifiers: vec![
            SemanticTokenModifier::DECLARATION,
            SemanticTokenModifier::DEFAULT_LIBRARY,
        ],
    }
}

const TYPES: [Type; 13] = [
    Type::KEYWORD,
    Type::COMMENT,
    Type::STRING,
    Type::NUMBER,
    Type::STRUCT,
    Type::ENUM,
    Type::TYPE,
    Type::ENUM_MEMBER,
    Type::PROPERTY,
    Type::CLASS,
    Type::FUNCTION,
    Type::PARAMETER,
    Type::VARIABLE,
];

fn of_role(role: Role) -> (Type, Kind) {
    match role {
        Role::Event | Role::Emit => (Type::STRUCT, Kind::STRUCT),
        Role::Enum => (Type::ENUM, Kind::ENUM),
        Role::Type => (Type::TYPE, Kind::TYPE_PARAMETER),
        Role::Variant => (Type::ENUM_MEMBER, Kind::ENUM_MEMBER),
        Role::Field => (Type::PROPERTY, Kind::FIELD),
        Role::Pattern | Role::RuleSet => (Type::CLASS, Kind::CLASS),
        Role::Function | Role::Test => (Type::FUNCTION, Kind::FUNCTION),
        Role::Param => (Type::PARAMETER, Kind::VARIABLE),
        Role::Constant => (Type::VARIABLE, Kind::CONSTANT),
        Role::Table | Role::Stage | Role::Window | Role::Let | Role::Variable => {
            (Type::VARIABLE, Kind::VARIABLE)
        }
    }
}

pub fn of_suggestion(role: Option<Role>) -> Kind {
    role.map_or(Kind::KEYWORD, |it| of_role(it).1)
}

/// The index of a type in the legend, and the bits of the modifiers.
pub fn of_token(colour: Colour) -> (u32, u32) {
    let (ty, modifiers) = match colour {
        Colour::Keyword => (Type::KEYWORD, 0),
        Colour::Comment => (Type::COMMENT, 0),
        Colour::Text => (Type::STRING, 0),
        Colour::Number => (Type::NUMBER, 0),
        Colour::Used(role) => (of_role(role).0, 0),
        Colour::Declared(role) => (of_role(role).0, 1),
        Colour::Builtin(role) => (of_role(role).0, 2),
    };
    (TYPES.iter().position(|it| *it == ty).expect("the legend has it") as u32, modifiers)
}
