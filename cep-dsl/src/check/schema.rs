//! Declarations of events, enums and functions, and the look-up of types and fields.

use super::names::{Namespace, check_count, check_spelling};
use super::{Context, constants, items};
use crate::diagnostic::{Diagnostics, Reported, all, nearest, suggest};
use crate::model::{
    Enum, Event, EventId, Field, FieldId, Function, Scalar, Schema, Source, Table, Type, Variant,
    VariantId,
};
use crate::syntax::ast::{self, Damage};
use crate::vocabulary::{Accessor, Name};

/// What cannot be declared is noted as damage, so that its uses are no further mistakes.
/// That of an event's fields and variants is kept apart, as it explains nothing about another event.
pub fn declare(
    file: &ast::File,
    damage: &mut Damage,
    diagnostics: &mut Diagnostics,
) -> (Schema, Table<EventId, Damage>) {
    let mut declarer =
        Declarer { schema: Schema::default(), damage, members: Damage::default(), diagnostics };
    let mut of_events = Table::default();
    for source in &file.own_types {
        let outcome = items::declare_type(source, &mut declarer.schema, declarer.diagnostics);
        declarer.damage.note(&source.header.name, outcome);
    }
    for source in &file.constants {
        let outcome = constants::check(source, declarer.diagnostics);
        declarer.schema.constants.extend(outcome.map(|()| source.header.clone()));
        declarer.damage.note(&source.header.name, outcome);
    }
    for source in &file.enums {
        let outcome = declarer.enumeration(source);
        declarer.damage.note(&source.header.name, outcome);
    }
    for source in &file.events {
        declarer.members = source.damage.clone();
        let outcome = declarer.event(source);
        if outcome.is_ok() {
            of_events.push(std::mem::take(&mut declarer.members));
        }
        declarer.damage.note(&source.header.name, outcome);
    }
    for source in &file.tables {
        let outcome = items::declare_table(
            source,
            &mut declarer.schema,
            declarer.damage,
            declarer.diagnostics,
        );
        declarer.damage.note(&source.header.name, outcome);
    }
    for source in &file.functions {
        let outcome = declarer.function(source);
        declarer.damage.note(&source.header.name, outcome);
    }
    (declarer.schema, of_events)
}

struct Declarer<'a> {
    schema: Schema,
    damage: &'a mut Damage,
    /// The damage to the members of the event that is being declared.
    members: Damage,
    diagnostics: &'a mut Diagnostics,
}

impl Declarer<'_> {
    fn enumeration(&mut self, source: &ast::Enum) -> Result<(), Reported> {
        check_count(source.variants.iter().map(|(_, name)| name), "variants", self.diagnostics)?;
        let (mut names, mut variants) = (Namespace::default(), Table::default());
        for variant in &source.variants {
            names.declare(&variant.1, "a variant", self.diagnostics).ok();
            variants.push(variant.clone());
        }
        self.schema.enums.push(Enum { header: source.header.clone(), path: source.path, variants });
        Ok(())
    }

    fn function(&mut self, source: &ast::Function) -> Result<(), Reported> {
        let mut resolve =
            |ty, usage| resolve_type(ty, usage, &self.schema, self.damage, self.diagnostics);
        let (parameters, result) = (
            all(source.parameters.iter().map(|it| resolve(it, Usage::Argument))),
            resolve(&source.result, Usage::Value),
        );
        let (header, path) = (source.header.clone(), source.path);
        self.schema.functions.push(Function {
            header,
            parameters: parameters?,
            result: result?,
            path,
        });
        Ok(())
    }

    fn event(&mut self, source: &ast::Event) -> Result<(), Reported> {
        check_count(source.all_fields().map(|field| &field.name), "fields", self.diagnostics)?;
        check_count(
            source.variants.iter().map(|variant| &variant.name),
            "variants",
            self.diagnostics,
        )?;

        let (header, path) = (source.header.clone(), source.path);
        super::reading::check(source, self.diagnostics);
        let matching = source.matching.as_ref().map(|it| it.value.clone());
        let mut event = Event {
            rust_name: header.name.clone(),
            header,
            path,
            matching,
            variants: Table::default(),
            fields: Table::default(),
            emitter: None,
        };
        self.fields(&source.fields, None, Namespace::default(), &mut event);
        let mut names = Namespace::default();
        for variant in &source.variants {
            let outcome = self.variant(variant, source, &mut names, &mut event);
            self.members.note(&variant.name, outcome);
            variant.fields.iter().for_each(|field| self.members.note(&field.name, outcome));
        }
        self.schema.events.push(event);
        Ok(())
    }

    fn variant(
        &mut self,
        variant: &ast::Variant,
        source: &ast::Event,
        names: &mut Namespace,
        event: &mut Event,
    ) -> Result<(), Reported> {
        let ast::Variant { attributes, name, wrapped, label, matching, has_braces, fields } =
            variant;
        let is_bare = !has_braces && wrapped.is_none();
        if is_bare && !source.fields.is_empty() && name.text.starts_with(char::is_lowercase) {
            let help = format!("write `{name}: u64`, or another type");
            return Err(self.diagnostics.error(
                name.span,
                format!("the field `{name}` has no type"),
                help,
            ));
        }
        if source.path.is_none() && !source.fields.is_empty() {
            let (message, help) =
                ("an event has either fields or variants", "repeat shared fields in each variant");
            return Err(self.diagnostics.error(source.variants[0].name.span, message, help));
        }
        if let (Some(span), None) = (wrapped, source.path) {
            let help =
                "list its fields in braces, or name your type as in `event E = path::To { .. }`";
            self.diagnostics.error(
                *span,
                "only a variant of your own enum can wrap a struct",
                help,
            );
        }
        names.declare(name, "a variant", self.diagnostics)?;
        let (attributes, name) = (attributes.clone(), name.clone());
        let id = event.variants.push(Variant {
            attributes,
            name,
            wraps: wrapped.is_some(),
            has_braces: *has_braces,
            label: label.as_ref().map(|it| it.value.clone()),
            matching: matching.as_ref().map(|it| it.value.clone()),
        });
        let mut shared = Namespace::default();
        source
            .fields
            .iter()
            .for_each(|field| shared.assume(&field.name.text, "a field of all variants"));
        self.fields(fields, Some(id), shared, event);
        Ok(())
    }

    fn fields(
        &mut self,
        fields: &[ast::Field],
        variant: Option<VariantId>,
        mut names: Namespace,
        event: &mut Event,
    ) {
        for field in fields {
            let outcome = names.declare(&field.name, "a field", self.diagnostics);
            let outcome = outcome.and_then(|()| self.field(field, variant, event));
            self.members.note(&field.name, outcome);
        }
    }

    fn field(
        &mut self,
        field: &ast::Field,
        variant: Option<VariantId>,
        event: &mut Event,
    ) -> Result<(), Reported> {
        let ty =
            resolve_type(&field.ty, Usage::Field, &self.schema, self.damage, self.diagnostics)?;
        let access = field
            .access
            .as_ref()
            .map_or(vec![Accessor::Field(field.name.clone())], |it| it.value.clone());
        if let (Some(access), None) = (&field.access, event.path) {
            let help = "remove it, or name your type as in `event E = path::To { .. }`";
            self.diagnostics.error(
                access.span,
                "only a field of your own type can say where it is read",
                help,
            );
        }
        let through = access
            .iter()
            .find_map(|it| if let Accessor::Through(span) = it { Some(*span) } else { None });
        if let Some(span) = through.filter(|_| !ty.optional && !ty.is_list) {
            let help = format!("declare its type as `{}?`", ty.name(&self.schema));
            return Err(self.diagnostics.error(
                span,
                "a field that is read through `?` may be absent",
                help,
            ));
        }
        for accessor in &access {
            if let Accessor::Field(name) | Accessor::Method(name) = accessor {
                check_spelling(name, self.diagnostics)?;
            }
        }
        let source = Source {
            variant,
            attributes: field.attributes.clone(),
            name: field.name.clone(),
            type_span: field.ty.span,
            access,
            format: field.ty.format.clone(),
            columns: field.columns.iter().map(|it| it.value.clone()).collect(),
            matching: field.matching.as_ref().map(|it| it.value.clone()),
        };
        let name = field.name.text.clone();
        let same = event.fields.find(|known| known.name == name && known.ty == ty);
        let id = same.unwrap_or_else(|| event.fields.push(Field { name, ty, sources: Vec::new() }));
        event.fields[id].sources.push(source);
        Ok(())
    }
}

/// After a slip in the name it gives the event that was meant, so that the pattern is checked too.
pub fn resolve_event(
    name: &Name,
    schema: &Schema,
    damage: &Damage,
    diagnostics: &mut Diagnostics,
) -> Result<EventId, Reported> {
    let find = |text: &str| schema.events.find(|event| event.header.name.text == text);
    if let Some(event) = find(&name.text) {
        return Ok(event);
    }
    damage.explains(&name.text).or(diagnostics.reported_at(name.span)).map_or(Ok(()), Err)?;
    if schema.enums.values().iter().any(|known| known.header.name.text == name.text) {
        let help = format!(
            "declare it as `event {name} {{ .. }}`, or name an event that has it as a field"
        );
        return Err(diagnostics.error(
            name.span,
            format!("`{name}` is an enum, not an event"),
            help,
        ));
    }
    let known = schema.events.values().iter().map(|event| &event.header.name.text[..]);
    let help = suggest(&name.text, "events", known.clone());
    let reported = diagnostics.unknown(name.span, format!("unknown event `{name}`"), help);
    nearest(&name.text, known).and_then(find).ok_or(reported)
}

/// Where a type is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Field,
    Argument,
    Value,
}

pub fn resolve_type(
    ty: &ast::Type,
    usage: Usage,
    schema: &Schema,
    damage: &Damage,
    diagnostics: &mut Diagnostics,
) -> Result<Type, Reported> {
    let name = &ty.name;
    let own = schema.enums.find(|known| known.header.name.text == name.text).map(Scalar::Enum);
    let own = own.or(schema
        .own_types
        .values()
        .iter()
        .find(|it| it.header.name.text == name.text)
        .map(|it| it.scalar));
    let event =
        schema.events.find(|it| usage == Usage::Argument && it.header.name.text == name.text);
    let Some(scalar) = own.or_else(|| Scalar::named(&name.text)).or(event.map(Scalar::Event))
    else {
        damage.explains(&name.text).or(diagnostics.reported_at(name.span)).map_or(Ok(()), Err)?;
        let enums = schema.enums.values().iter().map(|known| &known.header.name.text[..]);
        let enums =
            enums.chain(schema.own_types.values().iter().map(|it| &it.header.name.text[..]));
        let help = match &name.text[..] {
            "String" | "string" | "text" => "write `str`".to_owned(),
            "SystemTime" | "DateTime" | "Instant" => "write `timestamp`".to_owned(),
            "IpAddr" | "Ipv4Addr" | "Ipv6Addr" | "inet" => "write `ip`".to_owned(),
            "u128" | "i128" => format!("declare it as a type of your own, as in `type Id = {name}: Ord;`, and write `Id` here"),
            "Uuid" | "uuid" => "declare it, as in `type Id = uuid::Uuid;`, and write `Id` here".to_owned(),
            "Decimal" | "decimal" => "declare it, as in `type Money = rust_decimal::Decimal: Ord + Add;`, and write `Money` here".to_owned(),
            "usize" => "write `u64`".to_owned(),
            "int" | "long" | "isize" => "write `i64`".to_owned(),
            "float" | "double" => "write `f64`".to_owned(),
            "boolean" => "write `bool`".to_owned(),
            word if schema.events.values().iter().any(|event| event.header.name.text == word) => {
                "an event is not a value; list its fields one by one".to_owned()
            }
            word => {
                suggest(word, "types", Scalar::NAMED.iter().map(|(name, _)| *name).chain(enums))
            }
        };
        return Err(diagnostics.unknown(name.span, format!("unknown type `{name}`"), help));
    };
    if let Some(format) =
        ty.format.as_ref().filter(|_| usage != Usage::Field || scalar != Scalar::Timestamp)
    {
        diagnostics.error(format.span, "only a `timestamp` field takes a format", "remove it");
    }
    let (message, help) = match scalar {
        _ if ty.is_list && usage != Usage::Field => {
            ("only a field can be a list", "use a `const` or a `table`, or pass the whole event")
        }
        _ if ty.is_list && ty.optional => {
            ("a list cannot be absent", "remove the `?`; a missing list is empty")
        }
        Scalar::Event(_) if ty.optional => ("a whole event cannot be absent", "remove the `?`"),
        _ => return Ok(Type { scalar, optional: ty.optional, is_list: ty.is_list }),
    };
    Err(diagnostics.error(ty.span, message, help))
}

impl Context<'_> {
    pub(super) fn resolve_type(&mut self, ty: &ast::Type) -> Result<Type, Reported> {
        resolve_type(ty, Usage::Value, self.schema, self.damage[0], self.diagnostics)
    }

    pub(super) fn variant(&mut self, name: &Name) -> Result<VariantId, Reported> {
        let event = self.event;
        event.variants.find(|variant| variant.name.text == name.text).ok_or_else(|| {
            let help = match event.variants.values() {
                [] => "it has no variants; tell its events apart with `where`".to_owned(),
                known => suggest(
                    &name.text,
                    "variants",
                    known.iter().map(|variant| &variant.name.text[..]),
                ),
            };
            self.unknown(name, format!("`{}` has no variant `{name}`", event.header.name), help)
        })
    }

    /// A field that events of all these variants have; `None` stands for every variant. `others` are
    /// further names that the author may have meant.
    pub(super) fn field(
        &mut self,
        name: &Name,
        variants: &[Option<VariantId>],
        others: &[&str],
    ) -> Result<FieldId, Reported> {
        let event = self.event;
        let named: Vec<_> =
            event.fields.iter().filter(|(_, field)| field.name == name.text).collect();
        if let Some(&(id, _)) =
            named.iter().find(|(id, _)| variants.iter().all(|&variant| event.has(*id, variant)))
        {
            return Ok(id);
        }
        self.explained(name).map_or(Ok(()), Err)?;
        let owner =
            named.iter().flat_map(|(_, field)| &field.sources).find_map(|source| source.variant);
        let (message, help) = match owner.map(|owner| &event.variants[owner].name) {
            None if event
                .variants
                .values()
                .iter()
                .any(|variant| variant.name.text == name.text) =>
            {
                (
                    format!("`{name}` is a variant of `{}`, not a field", event.header.name),
                    format!(
                        "write `is {name}`, or pick it in a stage, as in `begin first: {name}`; a field is declared with a type, as in `{name}: u64`"
                    ),
                )
            }
            None => {
                let mut known: Vec<&str> =
                    event.fields.values().iter().map(|field| &field.name[..]).collect();
                known.extend(others);
                known.extend(self.schema.constants.iter().map(|it| &it.name.text[..]));
                (
                    format!("`{}` has no field `{name}`", event.header.name),
                    suggest(&name.text, "fields", known),
                )
            }
            Some(owner) => (
                match (variants, &named[..]) {
                    (&[Some(variant)], _) => format!(
                        "the variant `{}` has no field `{name}`",
                        event.variants[variant].name
                    ),
                    (_, [_]) => {
                        format!("not every event that can be read here has the field `{name}`")
                    }
                    _ => format!("the field `{name}` has different types in different variants"),
                },
                format!(
                    "read it in a stage that picks a variant, as in `name: {owner}`, or after a test such as `is {owner} &&` or `stage is {owner} &&`"
                ),
            ),
        };
        Err(self.unknown(name, message, help))
    }
}
