//! The words that join, group and modify stages.

use std::fmt;

#[derive(Clone, Copy, Debug)]
pub enum Skip<Target> {
    None,
    ToNext,
    PastLast,
    ToFirst(Target),
    ToLast(Target),
}

impl<Target> Skip<Target> {
    pub fn map<New>(self, convert: impl FnOnce(Target) -> New) -> Skip<New> {
        match self {
            Self::None => Skip::None,
            Self::ToNext => Skip::ToNext,
            Self::PastLast => Skip::PastLast,
            Self::ToFirst(target) => Skip::ToFirst(convert(target)),
            Self::ToLast(target) => Skip::ToLast(convert(target)),
        }
    }
}

/// What follows `choose`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Preferred,
    Newest,
}

/// A field after `ties by`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tie<Field> {
    pub field: Field,
    pub is_descending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GroupKind {
    Sequence,
    AnyOf,
    AllOf,
}

impl GroupKind {
    /// What stands before its parentheses.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Sequence => "",
            Self::AnyOf => "any_of",
            Self::AllOf => "all_of",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Begin,
    Next,
    FollowedBy,
    FollowedByAny,
    NotNext,
    NotFollowedBy,
}

impl Link {
    pub fn is_negation(self) -> bool {
        matches!(self, Self::NotNext | Self::NotFollowedBy)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Begin => "begin",
            Self::Next => "next",
            Self::FollowedBy => "followed_by",
            Self::FollowedByAny => "followed_by_any",
            Self::NotNext => "not_next",
            Self::NotFollowedBy => "not_followed_by",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Modifier {
    Optional,
    Consecutive,
    Combinations,
    Greedy,
    Reluctant,
    Within,
    StartsWithin,
    Gap,
}

impl fmt::Display for Modifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Optional => "optional",
            Self::Consecutive => "consecutive",
            Self::Combinations => "combinations",
            Self::Greedy => "greedy",
            Self::Reluctant => "reluctant",
            Self::Within => "within",
            Self::StartsWithin => "starts_within",
            Self::Gap => "gap",
        })
    }
}
