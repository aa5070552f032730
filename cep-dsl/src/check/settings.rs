//! A pattern's settings.

use super::names::{Namespace, check_count};
use super::params::DeclaredParam;
use super::stages::Stages;
use super::subsets::WHOLE_RUN;
use super::windows::{self, DeclaredWindow};
use super::{Context, durations};
use crate::diagnostic::{Reported, Warning, all, suggest};
use crate::limits;
use crate::model::{FieldId, Mute, Over, Scalar, Settings, Time};
use crate::span::Span;
use crate::syntax::LINKS;
use crate::syntax::ast::{self, ClauseKind, Setting};
use crate::vocabulary::{Name, Nanos, Skip, Tie};

const TIME_UNITS: [(&str, Nanos); 4] = [
    ("seconds", Nanos(1_000_000_000)),
    ("millis", Nanos(1_000_000)),
    ("micros", Nanos(1_000)),
    ("nanos", Nanos(1)),
];

/// What the settings say. The expressions among them are typed later.
pub struct Declared<'a> {
    pub settings: Result<Settings, Reported>,
    pub key: &'a [ast::Expr],
    pub keeps_absent_keys: bool,
    pub windows: Vec<DeclaredWindow<'a>>,
    pub has_within: bool,
    pub skip_target: Option<Span>,
    pub allowed: Vec<Warning>,
    pub params: Vec<DeclaredParam<'a>>,
    pub lets: Vec<(&'a Name, &'a ast::Expr)>,
    /// The condition of `unless` or `until`.
    pub unless: Option<&'a ast::Expr>,
    /// The word `until`, and its `by`.
    pub until: Option<(&'a Name, Option<&'a ast::By>)>,
    pub having: Option<&'a ast::Expr>,
}

pub(super) fn check<'a>(
    pattern: &'a ast::Pattern,
    mut params: Vec<DeclaredParam<'a>>,
    stages: &Stages<'_>,
    cx: &mut Context<'_>,
) -> Declared<'a> {
    let (mut key, mut time, mut ties, mut skip) = (&[][..], None, Ok(Vec::new()), Ok(Skip::None));
    let (mut out_of_order, mut within, mut skip_target) = (Nanos(0), None, None);
    let (mut allowed, mut lets, mut unless, mut having) = (Vec::new(), Vec::new(), None, None);
    let (mut given, mut states_unit, mut mute, mut until) = (Vec::new(), false, None, None);
    let mut keeps_absent_keys = false;
    for clause in &pattern.body {
        let ClauseKind::Setting(setting) = &clause.kind else { continue };
        if !matches!(
            setting,
            Setting::Param { .. }
                | Setting::Let { .. }
                | Setting::Allow(_)
                | Setting::Window(_)
                | Setting::Subset { .. }
        ) {
            check_once(&clause.keyword, &mut given, cx);
        }
        let orders = matches!(
            setting,
            Setting::Time { .. } | Setting::ProcessingTime | Setting::OutOfOrder(_)
        );
        if orders && cx.event.emitter.is_some() {
            let (keyword, on) = (&clause.keyword, &cx.event.header.name);
            let message = format!("`{keyword}` does not go with `{on}`, which is an `emit`");
            cx.diagnostics.error(
                keyword.span,
                message,
                "remove it; each has the time of its match, and none is late",
            );
            continue;
        }
        match setting {
            Setting::Key { parts, keeps_absent } => {
                (key, keeps_absent_keys) = (parts, *keeps_absent)
            }
            Setting::Mute { length, is_renewed } => {
                let length =
                    durations::resolve(&length.value, ("`mute`", length.span), &params, cx);
                mute = Some(Mute { length, is_renewed: *is_renewed });
            }
            Setting::Time { field, unit } => {
                time = Some(event_time(field, unit.as_ref(), cx));
                states_unit = unit.is_some();
            }
            Setting::ProcessingTime => time = Some(Ok(Time::Processing)),
            Setting::Ties(written) => {
                ties = all(written.iter().map(|it| {
                    Ok(Tie { field: tie_field(&it.field, cx)?, is_descending: it.is_descending })
                }))
            }
            Setting::OutOfOrder(lag) => out_of_order = lag.value,
            Setting::Within(duration) => {
                within =
                    Some(durations::resolve(&duration.value, ("limit", duration.span), &params, cx))
            }
            Setting::Unless(condition) => unless = Some(condition),
            Setting::Until { by, condition } => {
                (unless, until) = (Some(condition), Some((&clause.keyword, by.as_ref())))
            }
            Setting::Having(condition) => having = Some(condition),
            Setting::Skip(strategy) => skip = skip_strategy(strategy, stages, &mut skip_target, cx),
            Setting::Allow(names) => {
                allowed.extend(names.iter().filter_map(|name| warning(name, cx).ok()))
            }
            Setting::Let { name, value } => lets.push((name, value)),
            Setting::Param { .. }
            | Setting::Window(_)
            | Setting::Choose(_)
            | Setting::Subset { .. } => {}
        }
    }
    if cx.event.emitter.is_some() {
        time = cx.event.fields.iter().last().map(|(field, _)| Ok(Time::Timestamp(field)));
    }
    // The preferred match is the only one of its first event.
    if stages.outline.prefers() && matches!(skip, Ok(Skip::None)) {
        skip = Ok(Skip::ToNext);
    }
    let time = time.unwrap_or_else(|| Err(missing_time(pattern, cx)));
    check_processing_time(&given, cx);
    if check_value_names(&params, &lets, cx).is_err() {
        params.truncate(limits::MEMBERS);
        lets.truncate(limits::MEMBERS);
    }
    let settings = (|| {
        Ok(Settings {
            time: time?,
            states_unit,
            ties: ties?,
            out_of_order,
            within,
            skip: skip?,
            mute,
        })
    })();
    Declared {
        settings,
        key,
        keeps_absent_keys,
        windows: windows::declare(pattern, &params, stages, cx),
        has_within: within.is_some(),
        skip_target,
        allowed,
        params,
        lets,
        until,
        unless,
        having,
    }
}

fn check_once<'a>(keyword: &'a Name, given: &mut Vec<&'a Name>, cx: &mut Context<'_>) {
    let is_time = |name: &Name| name.text.ends_with("time");
    let is_veto = |name: &Name| ["unless", "until"].contains(&&name.text[..]);
    if given.iter().any(|earlier| earlier.text == keyword.text) {
        let help = match &keyword.text[..] {
            "key" => "list the fields in one, as in `key a, b;`",
            "unless" | "until" => "join the conditions with `||`",
            "having" => "join the conditions with `&&`",
            _ => "remove one",
        };
        cx.diagnostics.error(keyword.span, format!("`{keyword}` is set twice"), help);
    } else if is_veto(keyword) && given.iter().any(|earlier| is_veto(earlier)) {
        cx.diagnostics.error(
            keyword.span,
            "a pattern has the setting `unless` or `until`, not both",
            "join the conditions in `until`, and rule the event out in the first stage too",
        );
    } else if is_time(keyword) && given.iter().any(|earlier| is_time(earlier)) {
        cx.diagnostics.error(
            keyword.span,
            "a pattern has `time` or `processing_time`, not both",
            "remove one",
        );
    } else {
        given.push(keyword);
    }
}

fn missing_time(pattern: &ast::Pattern, cx: &mut Context<'_>) -> Reported {
    let is_misplaced =
        || cx.diagnostics.status().err().filter(|_| has_time_in_group(&pattern.body));
    let is_swallowed =
        ["time", "processing_time"].iter().find_map(|word| pattern.damage.explains(word));
    let is_misspelt = || {
        pattern.body.iter().find_map(|clause| match clause.kind {
            ClauseKind::Damaged(reported) if !LINKS.contains(&&clause.keyword.text[..]) => {
                Some(reported)
            }
            _ => None,
        })
    };
    is_swallowed.or_else(is_misspelt).or_else(is_misplaced).unwrap_or_else(|| {
        let name = &pattern.header.name;
        let help = "add `time field;` for the event's own time, or `processing_time;` for its time of arrival";
        cx.diagnostics.error(name.span, format!("the pattern `{name}` does not say what time it uses"), help)
    })
}

fn has_time_in_group(clauses: &[ast::Clause]) -> bool {
    clauses.iter().any(|clause| match &clause.kind {
        ClauseKind::Setting(setting) => {
            matches!(setting, Setting::Time { .. } | Setting::ProcessingTime)
        }
        ClauseKind::Element(element) => {
            matches!(&element.kind, ast::ElementKind::Group { body, .. } if has_time_in_group(body))
        }
        _ => false,
    })
}

fn check_processing_time(given: &[&Name], cx: &mut Context<'_>) {
    if given.iter().any(|keyword| keyword.text == "processing_time") {
        for keyword in
            given.iter().filter(|keyword| ["ties", "out_of_order"].contains(&&keyword.text[..]))
        {
            let message = format!(
                "`{keyword}` needs event time: in processing time, events are always in order"
            );
            cx.diagnostics.error(keyword.span, message, "remove it, or use `time field;`");
        }
    }
}

fn check_value_names(
    params: &[DeclaredParam<'_>],
    lets: &[(&Name, &ast::Expr)],
    cx: &mut Context<'_>,
) -> Result<(), Reported> {
    let params = params.iter().map(|param| (param.name, "a `param`"));
    let mut written: Vec<_> =
        params.chain(lets.iter().map(|&(name, _)| (name, "a `let`"))).collect();
    written.sort_by_key(|(name, _)| name.span);
    check_count(written.iter().map(|&(name, _)| name), "parameters and `let`s", cx.diagnostics)?;
    let mut names = Namespace::default();
    cx.event.fields.values().iter().for_each(|field| names.assume(&field.name, "a field"));
    for (name, what) in written {
        names.declare(name, what, cx.diagnostics).ok();
    }
    Ok(())
}

fn event_time(name: &Name, unit: Option<&Name>, cx: &mut Context<'_>) -> Result<Time, Reported> {
    let nanos = unit.map_or(Ok(TIME_UNITS[1].1), |unit| {
        let known = TIME_UNITS.iter().find(|(known, _)| *known == unit.text);
        known.map(|&(_, nanos)| nanos).ok_or_else(|| {
            let help = suggest(&unit.text, "units", TIME_UNITS.map(|(name, _)| name));
            cx.diagnostics.error(unit.span, format!("unknown unit of time `{unit}`"), help)
        })
    });
    let field = cx.field(name, &[None], &[])?;
    let ty = cx.event.fields[field].ty;
    match (ty.optional || ty.is_list, ty.scalar, unit) {
        (false, Scalar::Int(_), _) => Ok(Time::Integer { field, unit: nanos? }),
        (false, Scalar::Timestamp, None) => Ok(Time::Timestamp(field)),
        (false, Scalar::Timestamp, Some(unit)) => {
            let message = format!("`{name}` is a `timestamp`, which needs no unit");
            Err(cx.diagnostics.error(unit.span, message, format!("write `time {name};`")))
        }
        _ => {
            let message =
                format!("`{name}` has the type `{}`, which cannot be the time", ty.name(cx.schema));
            Err(cx.diagnostics.error(
                name.span,
                message,
                "use a `timestamp` or an integer that every event has",
            ))
        }
    }
}

fn tie_field(name: &Name, cx: &mut Context<'_>) -> Result<FieldId, Reported> {
    let field = cx.field(name, &[None], &[])?;
    let ty = cx.event.fields[field].ty;
    if !ty.scalar.is_ordered() || ty.is_list {
        let what = if matches!(ty.scalar, Scalar::Enum(_)) {
            "an enum".to_owned()
        } else {
            format!("of the type `{}`", ty.name(cx.schema))
        };
        let message = format!("`{name}` is {what}, which has no order");
        return Err(cx.diagnostics.error(name.span, message, "use a number, a text or a time"));
    }
    Ok(field)
}

fn skip_strategy(
    strategy: &Skip<Name>,
    stages: &Stages<'_>,
    target: &mut Option<Span>,
    cx: &mut Context<'_>,
) -> Result<Skip<Over>, Reported> {
    let mut stage = |name: &Name| {
        *target = Some(name.span);
        let subset = stages.outline.subsets.find(|it| it.name == name.text && it.name != WHOLE_RUN);
        subset.map_or_else(|| stages.taker(name, cx).map(Over::Stage), |it| Ok(Over::Subset(it)))
    };
    Ok(match strategy {
        Skip::None => Skip::None,
        Skip::ToNext => Skip::ToNext,
        Skip::PastLast => Skip::PastLast,
        Skip::ToFirst(name) => Skip::ToFirst(stage(name)?),
        Skip::ToLast(name) => Skip::ToLast(stage(name)?),
    })
}

fn warning(name: &Name, cx: &mut Context<'_>) -> Result<Warning, Reported> {
    Warning::ALL.iter().copied().find(|warning| warning.name() == name.text).ok_or_else(|| {
        let help =
            suggest(&name.text, "warnings", Warning::ALL.iter().map(|warning| warning.name()));
        cx.diagnostics.error(name.span, format!("unknown warning `{name}`"), help)
    })
}
