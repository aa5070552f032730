//! Events, enums and functions, and what all items share.

use super::ast::{
    Constant, Damage, Enum, Event, Field, File, Function, OwnType, RuleSet, Table, Type, Variant,
};
use super::{Pair, Parser, Part, Rule, child, children, required};
use crate::diagnostic::{Reported, all};
use crate::span::Spanned;
use crate::vocabulary::{Accessor, Attribute, ColumnName, Header, Reach};

impl Parser<'_> {
    pub(super) fn file<'a>(&mut self, parts: impl Iterator<Item = Pair<'a>>) -> File {
        let mut file = File::default();
        for part in parts {
            let outcome = match part.as_rule() {
                Rule::item => self.item(&part, &mut file),
                Rule::bad_item => Err(self.explain(&part, Part::Item)),
                _ => Ok(()),
            };
            if let Err(reported) = outcome {
                self.note_damage(&part, reported, &mut file.damage);
            }
        }
        File {
            type_uses: std::mem::take(&mut self.type_uses),
            value_uses: std::mem::take(&mut self.value_uses),
            ..file
        }
    }

    fn item(&mut self, item: &Pair<'_>, file: &mut File) -> Result<(), Reported> {
        let body = item.clone().into_inner().next_back().expect("an item has a body");
        let header = Header {
            attributes: self.attributes(item)?,
            visibility: child(item, Rule::visibility)
                .map(|pair| self.visibility(&pair))
                .transpose()?,
            name: self.name_in(&body),
            span: self.span(item),
        };
        let check =
            if body.as_rule() == Rule::function { Self::rust_function } else { Self::rust_path };
        let path = child(&body, Rule::path).map(|path| check(self, &path)).transpose()?;
        match body.as_rule() {
            Rule::event => {
                let mut damage = Damage::default();
                let fields = self.fields(&body, Part::Member, &mut damage);
                let variants = all(children(&body, Rule::variant)
                    .map(|variant| self.variant(&variant, &mut damage)))?;
                let matching = self.matching(&body)?;
                file.events.push(Event {
                    header,
                    path,
                    matching,
                    fields: fields?,
                    variants,
                    damage,
                });
            }
            Rule::enumeration => {
                let constants = children(&body, Rule::constant);
                let variants =
                    all(constants.map(|pair| Ok((self.attributes(&pair)?, self.name_in(&pair)))))?;
                file.enums.push(Enum { header, path, variants });
            }
            Rule::function => {
                let parameters =
                    all(children(&body, Rule::parameter).map(|pair| self.type_in(&pair)))?;
                let path = path.expect("a function has a path");
                file.functions.push(Function {
                    header,
                    parameters,
                    result: self.type_in(&body)?,
                    path,
                });
            }
            Rule::own_type => {
                let (path, bounds) =
                    (path.expect("a type has a path"), self.names(&body).split_off(1));
                file.own_types.push(OwnType { header, path, bounds });
            }
            Rule::named_constant => {
                file.constants.push(Constant { header, value: self.expression_in(&body)? })
            }
            Rule::table => {
                let mut types =
                    all(children(&body, Rule::type_name).map(|it| self.type_name(&it)))?;
                file.tables.push(Table { header, key: types.remove(0), value: types.pop() });
            }
            Rule::rule_set => {
                file.rule_sets.push(RuleSet { header, members: self.names(&body).split_off(1) })
            }
            Rule::test_case => file.tests.push(self.test(header, &body)),
            _ => file.patterns.push(self.pattern(header, &body)),
        }
        Ok(())
    }

    fn visibility(&mut self, pair: &Pair<'_>) -> Result<Spanned<Reach>, Reported> {
        let value = match pair.clone().into_inner().nth(1).map(|scope| scope.as_rule()) {
            None => Reach::Everywhere,
            Some(Rule::kw_crate) => Reach::Crate,
            Some(Rule::kw_super) => Reach::Parent,
            Some(Rule::kw_self) => Reach::Module,
            Some(_) => Reach::Path,
        };
        Ok(Spanned { value, span: self.rust_visibility(pair)? })
    }

    /// The attributes that a pair starts with. Doc comments on nothing, further in, are passed over.
    pub(super) fn attributes(&mut self, owner: &Pair<'_>) -> Result<Vec<Attribute>, Reported> {
        let leading =
            owner.clone().into_inner().take_while(|pair| pair.as_rule() == Rule::attribute);
        all(leading.map(|pair| {
            let span = self.rust_attribute(&pair)?;
            let words = if child(&pair, Rule::doc).is_some() {
                vec!["doc".to_owned()]
            } else {
                self.words(span)
            };
            Ok(Attribute { span, words })
        }))
    }

    fn variant(&mut self, pair: &Pair<'_>, damage: &mut Damage) -> Result<Variant, Reported> {
        Ok(Variant {
            attributes: self.attributes(pair)?,
            name: self.name_in(pair),
            wrapped: child(pair, Rule::wrapped).map(|wrapped| self.span(&wrapped)),
            label: self.text_in(pair)?,
            matching: self.matching(pair)?,
            has_braces: child(pair, Rule::lbrace).is_some(),
            fields: self.fields(pair, Part::Field, damage)?,
        })
    }

    fn fields(
        &mut self,
        owner: &Pair<'_>,
        part: Part,
        damage: &mut Damage,
    ) -> Result<Vec<Field>, Reported> {
        for skipped in children(owner, Rule::bad_member) {
            let reported = self.explain(&skipped, part);
            self.note_damage(&skipped, reported, damage);
        }

        all(children(owner, Rule::field).map(|pair| {
            Ok(Field {
                attributes: self.attributes(&pair)?,
                name: self.name_in(&pair),
                ty: self.type_in(&pair)?,
                columns: self.columns(&pair)?,
                matching: self.matching(&pair)?,
                access: child(&pair, Rule::access)
                    .map(|access| self.access(&access))
                    .transpose()?,
            })
        }))
    }

    fn columns(&mut self, field: &Pair<'_>) -> Result<Vec<Spanned<ColumnName>>, Reported> {
        let parts = field.clone().into_inner();
        all(parts.filter(|part| matches!(part.as_rule(), Rule::string | Rule::number)).map(
            |part| {
                let value = match part.as_rule() {
                    Rule::string => ColumnName::Text(self.string(&part)?),
                    _ => ColumnName::Number(self.column_number(&part)?),
                };
                Ok(Spanned { value, span: self.span(&part) })
            },
        ))
    }

    fn matching(&mut self, owner: &Pair<'_>) -> Result<Option<Spanned<String>>, Reported> {
        child(owner, Rule::matching).map_or(Ok(None), |pair| self.text_in(&pair))
    }

    fn text_in(&mut self, owner: &Pair<'_>) -> Result<Option<Spanned<String>>, Reported> {
        let text = child(owner, Rule::string);
        text.map(|it| Ok(Spanned { value: self.string(&it)?, span: self.span(&it) })).transpose()
    }

    fn access(&mut self, pair: &Pair<'_>) -> Result<Spanned<Vec<Accessor>>, Reported> {
        let accessors = all(children(pair, Rule::accessor).map(|accessor| {
            let through =
                child(&accessor, Rule::through).map(|it| Accessor::Through(self.span(&it)));
            let step = match child(&accessor, Rule::index) {
                Some(index) => {
                    Accessor::Index(Spanned { value: self.index(&index)?, span: self.span(&index) })
                }
                None if child(&accessor, Rule::parens).is_some() => {
                    Accessor::Method(self.name_in(&accessor))
                }
                None => Accessor::Field(self.name_in(&accessor)),
            };
            Ok([step].into_iter().chain(through))
        }));
        Ok(Spanned { value: accessors?.into_iter().flatten().collect(), span: self.span(pair) })
    }

    pub(super) fn type_in(&mut self, owner: &Pair<'_>) -> Result<Type, Reported> {
        self.type_name(&required(owner, Rule::type_name))
    }

    fn type_name(&mut self, pair: &Pair<'_>) -> Result<Type, Reported> {
        let format = child(pair, Rule::format).map(|format| {
            Ok(Spanned {
                value: self.string(&required(&format, Rule::string))?,
                span: self.span(&format),
            })
        });
        Ok(Type {
            name: self.type_use(self.name_in(pair)),
            format: format.transpose()?,
            optional: child(pair, Rule::question).is_some(),
            is_list: child(pair, Rule::of_list).is_some(),
            span: self.span(pair),
        })
    }
}
