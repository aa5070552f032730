//! CREATE TABLE, as far as it says what a row is.

use cep_dsl::internal::{Diagnostic, Span};
use sqlparser::ast::DataType;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::Refused;
use super::reader::{Name, Reader, Written};
use super::value::Type;

/// An `f64` tells all decimals of this many digits apart.
const MOST_DIGITS: u32 = 15;
const CONSTRAINTS: [&str; 5] = ["PRIMARY KEY", "FOREIGN KEY", "CONSTRAINT", "UNIQUE", "PERIOD FOR"];

pub struct Table {
    pub name: Name,
    pub columns: Vec<Column>,
    pub watermark: Option<(Name, Written)>,
}

pub struct Column {
    pub name: Name,
    pub content: Content,
    pub is_nullable: bool,
    pub span: Span,
}

pub enum Content {
    /// With the type of its field.
    Values(Type, &'static str),
    ProcessingTime,
    /// This is said if the query reads it.
    Unreadable(Diagnostic),
}

impl Table {
    /// The word CREATE has been read.
    pub fn read(reader: &mut Reader<'_>) -> Refused<Self> {
        for words in ["OR REPLACE", "GLOBAL", "TEMPORARY", "TRANSIENT"] {
            reader.takes_words(words);
        }
        reader.expect_words("TABLE")?;
        reader.takes_words("IF NOT EXISTS");
        let mut table = Self { name: reader.last_name()?, columns: Vec::new(), watermark: None };
        reader.expect(&Token::LParen)?;
        reader.separated(|reader| table.read_element(reader))?;
        reader.expect(&Token::RParen)?;
        // What follows says where the rows are stored.
        while !matches!(reader.peek(), Token::SemiColon | Token::EOF) && !reader.sees("SELECT") {
            if reader.sees("LIKE") {
                let message = "the columns that LIKE adds are not known";
                return Err(Diagnostic::error(reader.here(), message, "list them"));
            }
            reader.skip_tree();
        }
        Ok(table)
    }

    /// Flink departs from the standard in its default skip, and in the mean of integers.
    pub fn is_for_flink(&self) -> bool {
        self.watermark.is_some()
            || self.columns.iter().any(|it| matches!(it.content, Content::ProcessingTime))
    }

    fn read_element(&mut self, reader: &mut Reader<'_>) -> Refused<()> {
        if reader.takes_words("WATERMARK FOR") {
            let column = reader.name()?;
            reader.expect_words("AS")?;
            self.watermark = Some((column, reader.expr()?));
        } else if CONSTRAINTS.iter().any(|words| reader.sees(words)) {
            rest_says_not_null(reader);
        } else {
            let column = Column::read(reader)?;
            if self.columns.iter().any(|it| it.name.is(&column.name.text)) {
                return Err(Diagnostic::error(
                    column.name.span,
                    "this column is declared twice",
                    "remove one",
                ));
            }
            self.columns.push(column);
        }
        Ok(())
    }
}

/// Reads up to the end of a column or a constraint.
fn rest_says_not_null(reader: &mut Reader<'_>) -> bool {
    let mut says = false;
    while !matches!(reader.peek(), Token::Comma | Token::RParen | Token::EOF) {
        says |= reader.sees("NOT NULL") || reader.sees("PRIMARY KEY");
        reader.skip_tree();
    }
    says
}

impl Column {
    fn read(reader: &mut Reader<'_>) -> Refused<Self> {
        let (name, start) = (reader.name()?, reader.here());
        let content = if reader.takes_words("AS") {
            let is_arrival = reader.sees("PROCTIME");
            rest_says_not_null(reader);
            let help = "declare it as a plain column, and give its values in the input";
            let error =
                Diagnostic::error(reader.since(start), "a computed column has no form here", help);
            if is_arrival { Content::ProcessingTime } else { Content::Unreadable(error) }
        } else if reader.sees_second(&Token::Lt)
            || ["ROW", "MAP", "ARRAY"].iter().any(|it| reader.sees(it))
        {
            skip_composite_type(reader);
            Content::Unreadable(no_form(reader.since(start)))
        } else {
            let ty = reader.parse(Parser::parse_data_type)?;
            content_of(&ty, reader.since(start)).unwrap_or_else(Content::Unreadable)
        };
        let is_nullable = !rest_says_not_null(reader);
        Ok(Self { span: reader.since(name.span), name, content, is_nullable })
    }
}

/// As in `MAP<STRING, ROW<a INT>>`, whose commas do not end the column.
fn skip_composite_type(reader: &mut Reader<'_>) {
    reader.skip();
    let mut depth = 0usize;
    while *reader.peek() == Token::Lt || (depth > 0 && *reader.peek() != Token::EOF) {
        depth = match reader.peek() {
            Token::Lt => depth + 1,
            Token::Gt => depth - 1,
            Token::ShiftRight => depth.saturating_sub(2),
            _ => depth,
        };
        reader.skip_tree();
    }
}

fn no_form(span: Span) -> Diagnostic {
    let help = "the query can read numbers, text, booleans, dates and timestamps";
    Diagnostic::error(span, "this type has no form here", help)
}

pub fn content_of(ty: &DataType, span: Span) -> Refused<Content> {
    let written = ty.to_string().to_uppercase();
    let mut words =
        written.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty());
    let (ty, field) = match words.next().unwrap_or_default() {
        _ if written.contains('[') => return Err(no_form(span)),
        "BIGINT" if written.contains("UNSIGNED") => (Type::Integer, "u64"),
        "TINYINT" | "SMALLINT" | "INT" | "INTEGER" | "BIGINT" | "BYTEINT" => (Type::Integer, "i64"),
        "DOUBLE" | "FLOAT" | "FLOAT8" | "BINARY_DOUBLE" => (Type::Double, "f64"),
        "REAL" | "FLOAT4" | "BINARY_FLOAT" => (Type::Real, "f32"),
        "BOOL" | "BOOLEAN" => (Type::Boolean, "bool"),
        "VARCHAR" | "VARCHAR2" | "NVARCHAR" | "NVARCHAR2" | "CHAR" | "NCHAR" | "CHARACTER"
        | "STRING" | "TEXT" | "UUID" => (Type::Text, "str"),
        "DATE" | "DATETIME" | "TIMESTAMP" | "TIMESTAMP_LTZ" | "TIMESTAMP_NTZ" | "TIMESTAMP_TZ" => {
            (Type::Timestamp, "timestamp")
        }
        word @ ("DECIMAL" | "DEC" | "NUMERIC" | "NUMBER") => {
            match Vec::from_iter(words.filter_map(|it| it.parse::<u32>().ok()))[..] {
                [] if word == "NUMBER" => {
                    let message =
                        "NUMBER alone is a whole number in Snowflake, and any number in Oracle";
                    return Err(Diagnostic::error(
                        span,
                        message,
                        "write BIGINT, DOUBLE, or as in NUMBER(12, 2)",
                    ));
                }
                _ if written.contains('-') => return Err(no_form(span)),
                [] | [_] | [_, 0] => (Type::Decimal { scale: 0 }, "i64"),
                [digits, scale] if digits.max(scale) <= MOST_DIGITS => {
                    (Type::Decimal { scale }, "f64")
                }
                _ => {
                    let message = format!(
                        "a decimal of more than {MOST_DIGITS} digits has no exact form here"
                    );
                    return Err(Diagnostic::error(
                        span,
                        message,
                        "declare fewer digits, if its values have no more, or DOUBLE",
                    ));
                }
            }
        }
        _ => return Err(no_form(span)),
    };
    Ok(Content::Values(ty, field))
}
