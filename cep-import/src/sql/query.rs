//! The statements of a file, and the clauses of its SELECT.

use cep_dsl::internal::vocabulary::Skip;
use cep_dsl::internal::{Diagnostic, Span, suggest};
use sqlparser::tokenizer::Token;

use super::Refused;
use super::reader::{Name, Reader, Written};
use super::row_pattern::Node;
use super::table::Table;

/// What may follow MATCH_RECOGNIZE in SQL, and changes the rows.
const OUTER_CLAUSES: [&str; 16] = [
    "WHERE",
    "GROUP",
    "HAVING",
    "QUALIFY",
    "WINDOW",
    "JOIN",
    "INNER",
    "LEFT",
    "RIGHT",
    "FULL",
    "CROSS",
    "UNION",
    "EXCEPT",
    "INTERSECT",
    "LIMIT",
    "FETCH",
];

/// An item of the select list.
pub struct Selected {
    pub name: Name,
    pub alias: Option<Name>,
}

pub struct Query {
    pub table: Table,
    /// The select list. `None` is `*`.
    pub selected: Option<Vec<Selected>>,
    pub partition: Vec<Written>,
    pub order: Vec<Ordering>,
    pub measures: Vec<(Name, Written)>,
    pub skip: (Skip<Name>, Span),
    pub pattern: (Node, Span),
    pub within: Option<Written>,
    pub subsets: Vec<(Name, Vec<Name>)>,
    pub definitions: Vec<(Name, Written)>,
    pub sorts_results: bool,
}

pub struct Ordering {
    pub by: Written,
    pub is_descending: bool,
    /// `None` leaves it to the engine.
    pub has_nulls_first: Option<bool>,
}

fn refuse<T>(reader: &Reader<'_>, what: &str, help: &str) -> Refused<T> {
    Err(Diagnostic::error(reader.here(), format!("{what} has no form here"), help))
}

pub fn read(reader: &mut Reader<'_>) -> Refused<Query> {
    let mut tables = Vec::new();
    loop {
        if reader.takes_words("CREATE") {
            tables.push(Table::read(reader)?);
        } else if !reader.takes(&Token::SemiColon) {
            break;
        }
    }
    if reader.takes_words("INSERT INTO") {
        reader.last_name()?;
    }
    if reader.sees("WITH") {
        return refuse(reader, "WITH", "select from the table itself");
    } else if !reader.takes_words("SELECT") {
        return reader.expected("CREATE TABLE or SELECT");
    }
    let selected = select_list(reader)?;
    reader.expect_words("FROM")?;
    if *reader.peek() == Token::LParen {
        return refuse(
            reader,
            "a subquery",
            "declare its rows with CREATE TABLE, and select from that",
        );
    }
    let table = find_table(&reader.last_name()?, tables)?;
    alias(reader, "MATCH_RECOGNIZE")?;
    reader.expect_words("MATCH_RECOGNIZE")?;
    reader.expect(&Token::LParen)?;
    let mut query = clauses(reader, table, selected)?;
    reader.expect(&Token::RParen)?;
    alias(reader, "ORDER")?;
    query.sorts_results = reader.takes_words("ORDER BY");
    if query.sorts_results {
        reader.separated(ordering)?;
        alias(reader, "")?;
    }
    while reader.takes(&Token::SemiColon) {}
    reader.expect(&Token::EOF).or_else(|_| reader.expected("the end of the file"))?;
    Ok(query)
}

fn find_table(name: &Name, tables: Vec<Table>) -> Refused<Table> {
    let help = match tables.is_empty() {
        true => {
            "put its CREATE TABLE before the SELECT, to give the types of the columns".to_owned()
        }
        false => suggest(&name.text, "tables", tables.iter().map(|it| &it.name.text[..])),
    };
    let table = tables.into_iter().rfind(|table| table.name.is(&name.text));
    table.ok_or_else(|| Diagnostic::error(name.span, "this table is not declared", help))
}

/// Passes over the alias of a table, if there is one before the word `next`.
fn alias(reader: &mut Reader<'_>, next: &str) -> Refused<()> {
    let outer_clause =
        |reader: &Reader<'_>| OUTER_CLAUSES.into_iter().find(|word| reader.sees(word));
    let is_name = matches!(reader.peek(), Token::Word(_))
        && !reader.sees(next)
        && outer_clause(reader).is_none();
    if is_name && !next.is_empty() {
        reader.takes_words("AS");
        reader.name()?;
    }
    match outer_clause(reader) {
        Some(word) => refuse(
            reader,
            &format!("{word} outside MATCH_RECOGNIZE"),
            "remove it, and apply it to the input or to the matches",
        ),
        None => Ok(()),
    }
}

fn select_list(reader: &mut Reader<'_>) -> Refused<Option<Vec<Selected>>> {
    const HELP: &str = "select `*` or plain names, and compute in MEASURES";
    if reader.sees("DISTINCT") {
        return refuse(reader, "SELECT DISTINCT", HELP);
    }
    let items = reader.separated(|reader| {
        while reader.sees_second(&Token::Period) {
            (0..2).for_each(|_| reader.skip());
        }
        if reader.takes(&Token::Mul) {
            return Ok(None);
        }
        let name =
            reader.name().or_else(|_| refuse(reader, "an expression in the select list", HELP))?;
        let has_alias = reader.takes_words("AS")
            || (matches!(reader.peek(), Token::Word(_)) && !reader.sees("FROM"));
        let alias = has_alias.then(|| reader.name()).transpose()?;
        if *reader.peek() != Token::Comma && !reader.sees("FROM") {
            return refuse(reader, "an expression in the select list", HELP);
        }
        Ok(Some(Selected { name, alias }))
    })?;
    Ok(items.into_iter().collect())
}

fn optional_list<'a, T>(
    reader: &mut Reader<'a>,
    words: &str,
    read: impl FnMut(&mut Reader<'a>) -> Refused<T>,
) -> Refused<Vec<T>> {
    if reader.takes_words(words) { reader.separated(read) } else { Ok(Vec::new()) }
}

fn clauses(
    reader: &mut Reader<'_>,
    table: Table,
    selected: Option<Vec<Selected>>,
) -> Refused<Query> {
    let partition = optional_list(reader, "PARTITION BY", Reader::expr)?;
    if !reader.takes_words("ORDER BY") {
        let help = "add ORDER BY with a time or an integer";
        return Err(Diagnostic::error(
            reader.here(),
            "without ORDER BY the rows have no order",
            help,
        ));
    }
    let order = reader.separated(ordering)?;
    let measures = optional_list(reader, "MEASURES", |reader| {
        let value = reader.expr()?;
        reader.takes_words("AS");
        Ok((reader.name()?, value))
    })?;
    if reader.sees("ALL ROWS") {
        let help =
            "write ONE ROW PER MATCH; `cep run` prints the rows of each match beside its measures";
        return refuse(reader, "ALL ROWS PER MATCH", help);
    }
    reader.takes_words("ONE ROW PER MATCH");
    let start = reader.here();
    let skip = (skip(reader, &table)?, reader.since(start));
    reader.takes_words("INITIAL");
    let start = reader.here();
    reader.expect_words("PATTERN")?;
    let pattern = (Node::read(reader)?, reader.since(start));
    let within = reader.takes_words("WITHIN").then(|| reader.expr()).transpose()?;
    let subsets = optional_list(reader, "SUBSET", |reader| {
        let name = reader.name()?;
        reader.expect(&Token::Eq)?;
        reader.expect(&Token::LParen)?;
        let members = reader.separated(Reader::name)?;
        reader.expect(&Token::RParen).map(|()| (name, members))
    })?;
    let definitions = optional_list(reader, "DEFINE", |reader| {
        let name = reader.name()?;
        reader.expect_words("AS")?;
        Ok((name, reader.expr()?))
    })?;
    Ok(Query {
        table,
        selected,
        partition,
        order,
        measures,
        skip,
        pattern,
        within,
        subsets,
        definitions,
        sorts_results: false,
    })
}

fn ordering(reader: &mut Reader<'_>) -> Refused<Ordering> {
    let by = reader.expr()?;
    let is_descending = !reader.takes_words("ASC") && reader.takes_words("DESC");
    let nulls = [("NULLS FIRST", true), ("NULLS LAST", false)];
    let has_nulls_first =
        nulls.into_iter().find(|(words, _)| reader.takes_words(words)).map(|it| it.1);
    Ok(Ordering { by, is_descending, has_nulls_first })
}

fn skip(reader: &mut Reader<'_>, table: &Table) -> Refused<Skip<Name>> {
    if !reader.takes_words("AFTER MATCH") {
        return Ok(if table.is_for_flink() { Skip::ToNext } else { Skip::PastLast });
    }
    reader.expect_words("SKIP")?;
    if reader.takes_words("PAST LAST ROW") {
        return Ok(Skip::PastLast);
    }
    reader.expect_words("TO")?;
    if reader.takes_words("NEXT ROW") {
        Ok(Skip::ToNext)
    } else if reader.takes_words("FIRST") {
        reader.name().map(Skip::ToFirst)
    } else {
        reader.takes_words("LAST");
        reader.name().map(Skip::ToLast)
    }
}
