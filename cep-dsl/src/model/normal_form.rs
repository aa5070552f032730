//! The meaning of a declaration or a pattern as text, without its comments, layout, `let`s, paths and
//! the order of its settings.
//!
//! Snapshots name their pattern by a hash of this, so for a pattern that compiles today neither this
//! nor [`Pattern::spell_out`] may ever give another text.

use super::{
    Condition, EnumId, EventId, FieldId, FunctionId, NodeId, Pattern, Role, Scalar, Schema, Time,
    Type,
};
use crate::vocabulary::{Link, Skip};

fn list(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts).join(", ")
}

impl Schema {
    pub fn normal_enum(&self, id: EnumId) -> String {
        let variants = self.enums[id].variants.values().iter().map(|(_, name)| name.text.clone());
        format!("{} {{ {} }}", self.enums[id].header.name, list(variants))
    }

    fn normal_type(&self, ty: Type) -> String {
        match ty.scalar {
            Scalar::Enum(id) => self.normal_enum(id) + if ty.optional { "?" } else { "" },
            _ => ty.name(self),
        }
    }

    /// Without the event's name.
    pub fn normal_event(&self, id: EventId) -> String {
        let event = &self.events[id];
        let fields = |variant| {
            let fields = event.fields_of(variant).into_iter().map(|(id, _)| &event.fields[id]);
            list(fields.map(|field| format!("{}: {}", field.name, self.normal_type(field.ty))))
        };
        let variants =
            event.variants.iter().map(|(id, it)| format!("{} {{ {} }}", it.name, fields(Some(id))));
        format!(
            "{{ {} }}",
            if event.variants.values().is_empty() { fields(None) } else { list(variants) }
        )
    }

    pub fn signature(&self, id: FunctionId) -> String {
        let function = &self.functions[id];
        let parameters = list(function.parameters.iter().map(|ty| ty.name(self)));
        format!("{}({parameters}) -> {}", function.header.name, function.result.name(self))
    }
}

impl Pattern {
    /// The 64-bit FNV-1a hash of the normal form.
    pub fn fingerprint(&self, schema: &Schema) -> u64 {
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        self.normal_form(schema).bytes().fold(0xCBF2_9CE4_8422_2325, mix)
    }

    /// Without the names of the pattern, its event and its `emit`.
    pub fn normal_form(&self, schema: &Schema) -> String {
        let mut lines = vec![format!("on {}", schema.normal_event(self.event))];
        lines.extend(self.normal_settings(schema));
        let params = self.params.values().iter().map(|param| {
            format!(
                "param {}: {} = {}",
                param.name,
                schema.normal_type(param.ty),
                self.spell_out(schema, &param.default)
            )
        });
        lines.extend(std::collections::BTreeSet::from_iter(params));
        lines.push(self.normal_stages(schema, self.outline.first()));
        lines.extend(self.having.iter().map(|it| format!("having {}", self.spell_out(schema, it))));
        lines.extend(self.emit.iter().map(|emit| {
            let entries = emit
                .entries
                .iter()
                .map(|it| format!("{}: {}", it.name, self.spell_out(schema, &it.value)));
            format!("emit {{ {} }}", list(entries))
        }));
        lines.join("\n")
    }

    /// Those that differ from their defaults.
    pub fn normal_settings(&self, schema: &Schema) -> Vec<String> {
        let (settings, stage) = (&self.settings, |id| self.outline.name(id));
        let name = |field: FieldId| schema.events[self.event].fields[field].name.clone();
        let time = match settings.time {
            Time::Processing => "processing_time".to_owned(),
            Time::Timestamp(field) => format!("time {}", name(field)),
            Time::Integer { field, unit } => format!("time {} in units of {unit}", name(field)),
        };
        let skip = match settings.skip {
            Skip::None => None,
            Skip::ToNext => Some("skip to_next".to_owned()),
            Skip::PastLast => Some("skip past_last".to_owned()),
            Skip::ToFirst(id) => Some(format!("skip to_first({})", stage(id))),
            Skip::ToLast(id) => Some(format!("skip to_last({})", stage(id))),
        };
        let all = [
            (!settings.key.is_empty())
                .then(|| format!("key {}", list(settings.key.iter().copied().map(name)))),
            Some(time),
            settings.ties.map(|field| format!("ties by {}", name(field))),
            (settings.out_of_order.0 != 0)
                .then(|| format!("out_of_order {}", settings.out_of_order)),
            settings.window.map(|window| format!("within {}", self.show_duration(window))),
            skip,
            self.conditions
                .get(&Condition::Unless)
                .map(|it| format!("unless {}", self.spell_out(schema, it))),
        ];
        all.into_iter().flatten().collect()
    }

    fn normal_stages(&self, schema: &Schema, first: Option<NodeId>) -> String {
        let stage = |id| {
            let node = &self.outline.nodes[id];
            let body = match &node.role {
                Role::Stage(stage) => stage.name.text.clone(),
                Role::Group(group) => {
                    let inside = self.normal_stages(schema, Some(group.first));
                    let strict = if group.between == Link::Next { " consecutive" } else { "" };
                    format!("{}({inside}){strict}", group.kind.keyword())
                }
            };
            let clause = |word, condition| {
                Some(format!(
                    " {word} {}",
                    self.spell_out(schema, self.conditions.get(&condition)?)
                ))
            };
            let parts = [
                node.repeat.map(|it| {
                    format!(
                        "{{{},{}}} by {}",
                        it.least,
                        list(it.most.map(|most| most.to_string())),
                        it.link
                    )
                }),
                node.repeat
                    .and_then(|it| it.gap)
                    .map(|gap| format!(" gap {}", self.show_duration(gap))),
                node.optional.then(|| " optional".to_owned()),
                node.greedy.then(|| " greedy".to_owned()),
                node.timer.map(|limit| format!(" within {}", self.show_duration(limit))),
                clause("where", Condition::Where(id)),
                clause("until", Condition::Until(id)),
            ];
            format!("{} {body}{};", node.link, String::from_iter(parts.into_iter().flatten()))
        };
        self.outline.onwards(first).map(stage).collect::<Vec<_>>().join(" ")
    }
}
