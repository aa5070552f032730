//! The narrowest type that reads all the values of a column. It tries them as `cep run` would.

use cep_dsl::internal::model::{Scalar, Schema};
use cep_import::ValueKind;

use crate::input::records::{Numerals, Raw};
use crate::input::rows::{
    Context, DecimalMark, Notation, ValueType, is_absent, spellings, text_of,
};

/// An integer is a time only in a column whose name has one of these words.
const TIME_WORDS: [&str; 12] = [
    "at",
    "t",
    "ts",
    "time",
    "timestamp",
    "date",
    "datetime",
    "epoch",
    "created",
    "updated",
    "when",
    "unixtime",
];

#[derive(Clone)]
struct Candidate {
    /// As it is declared, without the `?`.
    name: String,
    ty: ValueType,
    context: Context,
}

#[derive(Clone)]
pub struct Guess {
    context: Context,
    /// Those that have read every value so far, the best first.
    candidates: Vec<Candidate>,
    has_values: bool,
    is_optional: bool,
    /// Some value is not a number.
    has_words: bool,
    has_lone_words: bool,
    has_lists: bool,
    has_long_lists: bool,
    /// Some value is a text by its format, though it may read as a number.
    has_texts: bool,
    /// Some list has an element that is no byte.
    has_more_than_bytes: bool,
}

impl Guess {
    pub fn new(notation: &Notation, numerals: Numerals) -> Self {
        let context = Context { mark: notation.mark.under(numerals), ..Context::new(notation) };
        let mut guess = Self {
            context,
            candidates: Vec::new(),
            has_values: false,
            is_optional: false,
            has_words: false,
            has_lone_words: false,
            has_lists: false,
            has_long_lists: false,
            has_texts: false,
            has_more_than_bytes: false,
        };
        for name in ["timestamp", "i64", "u64", "f64", "bool", "ip"] {
            guess.add(name, None, guess.context.mark);
        }
        if notation.mark == DecimalMark::Unstated {
            guess.add("f64", None, DecimalMark::Comma);
        }
        guess
    }

    fn add(&mut self, scalar: &str, format: Option<&str>, mark: DecimalMark) {
        let ty = Scalar::named(scalar).expect("it is built in").plain();
        self.candidates.push(Candidate {
            name: format
                .map_or_else(|| scalar.to_owned(), |format| format!("{scalar}({format:?})")),
            ty: ValueType::new(&Schema::default(), "", ty, format),
            context: Context { mark, ..self.context.clone() },
        });
    }

    pub fn note_lone(&mut self, raw: Raw<&[u8]>) {
        self.has_lone_words |= matches!(raw, Raw::Text(_));
        self.note(raw);
    }

    pub fn note_list<'a>(&mut self, elements: impl Iterator<Item = Raw<&'a [u8]>>) {
        self.has_lists = true;
        for (position, element) in elements.enumerate() {
            self.has_long_lists |= position > 0;
            let is_byte = matches!(element, Raw::Cell(_))
                && text_of(element).is_ok_and(|it| it.parse::<u8>().is_ok());
            self.has_more_than_bytes |= !is_byte;
            self.note(element);
        }
    }

    /// Among texts, journald has arrays of bytes for those that are not printable.
    fn is_list(&self) -> bool {
        self.has_lists && (self.has_more_than_bytes || !self.has_lone_words)
    }

    fn note(&mut self, raw: Raw<&[u8]>) {
        self.has_texts |= matches!(raw, Raw::Text(_));
        let text = text_of(raw).unwrap_or_default();
        let text = text.trim();
        if is_absent(text) {
            self.is_optional = true;
            return;
        }
        if !std::mem::replace(&mut self.has_values, true) {
            let formats =
                spellings::possible(text).into_iter().filter(|it| it.contains(['y', 'Y']));
            formats.for_each(|format| self.add("timestamp", Some(format), self.context.mark));
        }
        self.has_words |= text.parse::<f64>().is_err();
        // As a number, a code such as 007 would lose its zeros, and a long one its last digits.
        let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
        let is_code =
            is_digits && text.len() > 1 && (text.starts_with('0') || text.parse::<u64>().is_err());
        let is_word =
            !["true", "false", "yes", "no"].iter().any(|it| it.eq_ignore_ascii_case(text))
                && !["T", "F"].contains(&text);
        self.candidates.retain_mut(|Candidate { name, ty, context }| {
            let is_ruled_out =
                if name == "bool" { is_word } else { is_code && !name.starts_with("timestamp") };
            !is_ruled_out && ty.read(raw, context, |_| {}).is_ok()
        });
    }

    /// The best first.
    fn fitting(&self, field: &str) -> impl Iterator<Item = &Candidate> {
        let may_be_time = self.has_words || field.split('_').any(|word| TIME_WORDS.contains(&word));
        self.candidates
            .iter()
            .filter(move |it| self.has_values && (may_be_time || !it.name.starts_with("timestamp")))
    }

    pub fn has_several_values(&self) -> bool {
        self.is_list() && self.has_long_lists
    }

    /// `None` if the column had no value. Digits in quotes stay a text, as a rule would compare them.
    pub fn kind(&self, field: &str) -> Option<ValueKind> {
        self.has_values.then(|| match self.fitting(field).next().map_or("str", |it| &it.name) {
            "ip" => ValueKind::Address,
            name if name.starts_with("timestamp") => ValueKind::Time,
            _ if self.has_texts => ValueKind::Text,
            "bool" => ValueKind::Bool,
            "i64" => ValueKind::Integer,
            "u64" => ValueKind::Unsigned,
            "f64" => ValueKind::Float,
            _ => ValueKind::Text,
        })
    }

    /// The type, and any others that fit as well, with a remark if a person has to act.
    pub fn types(&self, field: &str) -> (Vec<String>, Option<&'static str>) {
        let mut fitting = self.fitting(field);
        let written = |name: &str| match (self.is_list(), self.is_optional) {
            (true, _) => format!("[{name}]"),
            (false, true) => format!("{name}?"),
            (false, false) => name.to_owned(),
        };
        let Some(best) = fitting.next() else { return (vec![written("str")], None) };
        let others = Vec::from_iter(fitting.map(|it| written(&it.name)));
        if best.name.starts_with("timestamp(") && !others.is_empty() {
            // The plain type refuses such dates, so no order is taken unasked.
            let types = [written("timestamp"), written(&best.name)].into_iter().chain(others);
            return (
                types.collect(),
                Some(
                    "its dates can be read in more than one order; use the line below that is right",
                ),
            );
        }
        let needs_flag =
            best.context.mark == DecimalMark::Comma && self.context.mark != DecimalMark::Comma;
        (
            vec![written(&best.name)],
            needs_flag.then_some("if its commas stand before fractions, run with --decimal-comma"),
        )
    }
}
