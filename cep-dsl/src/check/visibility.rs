//! Rust refuses a public type whose interface has a private one. So a pattern is made as visible as
//! its sets, an event as the patterns on it, and an enum as what uses it.

use crate::model::{Pattern, Scalar, Schema, Type};
use crate::vocabulary::Header;

pub fn widen<'a>(schema: &mut Schema, patterns: impl Iterator<Item = &'a Pattern>) {
    let mut uses: Vec<(Type, Header)> = Vec::new();
    for pattern in patterns {
        widen_to(&mut schema.events[pattern.event].header, &pattern.header);
        let params = pattern.params.values().iter().map(|param| param.ty);
        let emitted = pattern.emits().flat_map(|emit| &emit.entries).map(|entry| entry.value.ty);
        uses.extend(params.chain(emitted).map(|ty| (ty, pattern.header.clone())));
    }
    for event in schema.events.values() {
        uses.extend(event.fields.values().iter().map(|field| (field.ty, event.header.clone())));
    }
    for (ty, user) in uses {
        if let Scalar::Enum(id) = ty.scalar {
            widen_to(&mut schema.enums[id].header, &user);
        }
    }
}

pub fn widen_to(used: &mut Header, user: &Header) {
    if user.reach() > used.reach() {
        used.visibility = user.visibility;
    }
}
