//! The order of a pattern's clauses: settings, stages, `having` and `emit`.

use crate::diagnostic::Diagnostics;
use crate::syntax::ast::{Clause, ClauseKind, Setting};
use crate::vocabulary::Name;

/// Checks the clauses of a pattern, and not those of its groups.
pub fn check(clauses: &[Clause], diagnostics: &mut Diagnostics) {
    let is_stage = |clause: &Clause| matches!(clause.kind, ClauseKind::Element(_));
    let (first, last) = (clauses.iter().position(is_stage), clauses.iter().rposition(is_stage));
    // Settings side by side are in the wrong place together.
    let mut follows_setting = false;
    for (index, Clause { keyword, kind, .. }) in clauses.iter().enumerate() {
        let follows_stage = first.is_some_and(|first| first < index);
        match kind {
            ClauseKind::Element(_) | ClauseKind::Damaged(_) => follows_setting = false,
            ClauseKind::Setting(Setting::Having(_)) => {
                if follows_stage && last.is_some_and(|last| last > index) {
                    let message = "`having` tests a whole match, so it cannot stand between stages";
                    diagnostics.error(
                        keyword.span,
                        message,
                        "move it after the last stage, or use `where`",
                    );
                }
            }
            ClauseKind::Setting(_) => {
                if !std::mem::replace(&mut follows_setting, true) && follows_stage {
                    let message =
                        format!("`{keyword}` is a setting, and settings come before the stages");
                    diagnostics.error(keyword.span, message, "move the settings above `begin`");
                }
            }
            ClauseKind::Emit(emit) => {
                check_emit(keyword, emit.is_on_timeout, &clauses[index + 1..], diagnostics)
            }
        }
    }
}

fn check_emit(keyword: &Name, is_on_timeout: bool, rest: &[Clause], diagnostics: &mut Diagnostics) {
    let next = rest.iter().find(|next| match &next.kind {
        ClauseKind::Emit(other) => other.is_on_timeout == is_on_timeout,
        other => matches!(other, ClauseKind::Element(_)),
    });
    let (span, message, help) = match next {
        Some(Clause { kind: ClauseKind::Emit(_), keyword: second, .. }) => {
            (second.span, "a pattern has only one `emit`", "list all the fields in one")
        }
        Some(_) => (keyword.span, "`emit` comes after the stages", TO_THE_END),
        None => return,
    };
    diagnostics.error(span, message, help);
}

const TO_THE_END: &str = "move it to the end of the pattern";

/// Reports a setting, `having` or `emit` in a group.
pub fn refuse_in_group(Clause { keyword, kind, .. }: &Clause, diagnostics: &mut Diagnostics) {
    let help = match kind {
        ClauseKind::Emit(_) | ClauseKind::Setting(Setting::Having(_)) => TO_THE_END,
        _ => "move it out of the group, above the pattern's `begin`",
    };
    diagnostics.error(keyword.span, format!("`{keyword}` cannot stand in a group"), help);
}
