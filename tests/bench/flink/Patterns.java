import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.cep.nfa.aftermatch.AfterMatchSkipStrategy;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.WithinType;
import org.apache.flink.cep.pattern.conditions.IterativeCondition;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Builds a Flink pattern from its JSON form in workloads.json. */
final class Patterns {
    static Pattern<Ev, Ev> build(JsonNode spec) {
        Pattern<Ev, Ev> pattern = sequence(spec.get("stages"), skip(spec.path("skip")));
        return spec.hasNonNull("within") ? pattern.within(millis(spec, "within")) : pattern;
    }

    private static AfterMatchSkipStrategy skip(JsonNode skip) {
        switch (skip.path(0).asText("none")) {
            case "to_next": return AfterMatchSkipStrategy.skipToNext();
            case "past_last": return AfterMatchSkipStrategy.skipPastLastEvent();
            case "to_first": return AfterMatchSkipStrategy.skipToFirst(skip.get(1).asText());
            case "to_last": return AfterMatchSkipStrategy.skipToLast(skip.get(1).asText());
            default: return AfterMatchSkipStrategy.noSkip();
        }
    }

    private static Pattern<Ev, Ev> sequence(JsonNode stages, AfterMatchSkipStrategy skip) {
        Pattern<Ev, Ev> pattern = null;
        for (JsonNode stage : stages) {
            pattern = stage.has("group") ? group(pattern, stage, skip) : single(pattern, stage, skip);
            pattern = quantify(pattern, stage);
        }
        return pattern;
    }

    private static Pattern<Ev, Ev> group(Pattern<Ev, Ev> before, JsonNode stage, AfterMatchSkipStrategy skip) {
        Pattern<Ev, Ev> body = sequence(stage.get("group"), AfterMatchSkipStrategy.noSkip());
        switch (stage.get("link").asText()) {
            case "begin": return Pattern.begin(body, skip);
            case "next": return before.next(body);
            case "followed_by": return before.followedBy(body);
            case "followed_by_any": return before.followedByAny(body);
            default: throw new IllegalArgumentException("a group cannot be negated");
        }
    }

    private static Pattern<Ev, Ev> single(Pattern<Ev, Ev> before, JsonNode stage, AfterMatchSkipStrategy skip) {
        String name = stage.get("name").asText();
        Condition condition = new Condition(stage.get("where"));
        switch (stage.get("link").asText()) {
            case "begin": return Pattern.<Ev>begin(name, skip).where(condition);
            case "next": return before.next(name).where(condition);
            case "followed_by": return before.followedBy(name).where(condition);
            case "followed_by_any": return before.followedByAny(name).where(condition);
            case "not_next": return before.notNext(name).where(condition);
            case "not_followed_by": return before.notFollowedBy(name).where(condition);
            default: throw new IllegalArgumentException("unknown link");
        }
    }

    private static Pattern<Ev, Ev> quantify(Pattern<Ev, Ev> pattern, JsonNode stage) {
        if (stage.has("times")) {
            int min = stage.get("times").get(0).asInt();
            JsonNode max = stage.get("times").get(1);
            Duration gap = stage.has("gap") ? millis(stage, "gap") : null;
            if (max.isNull()) pattern = min == 1 ? pattern.oneOrMore(gap) : pattern.timesOrMore(min, gap);
            else if (max.asInt() == min) pattern = pattern.times(min, gap);
            else pattern = pattern.times(min, max.asInt(), gap);
        }
        if (stage.path("optional").asBoolean()) pattern = pattern.optional();
        if (stage.path("inner").asText().equals("consecutive")) pattern = pattern.consecutive();
        if (stage.path("inner").asText().equals("combinations")) pattern = pattern.allowCombinations();
        if (stage.path("greedy").asBoolean()) pattern = pattern.greedy();
        if (stage.has("until")) pattern = pattern.until(new Condition(stage.get("until")));
        if (stage.has("within")) pattern = pattern.within(millis(stage, "within"), WithinType.PREVIOUS_AND_CURRENT);
        return pattern;
    }

    private static Duration millis(JsonNode node, String field) {
        return Duration.ofMillis(node.get(field).asLong());
    }

    /** The event's kind is one of `kinds` and, if `test` is given, its value passes that test. */
    static final class Condition extends IterativeCondition<Ev> implements Serializable {
        private final String kinds, test, stage;
        private final int bound;

        Condition(JsonNode where) {
            kinds = where.get("kinds").asText();
            test = where.path("test").asText("");
            stage = where.path("stage").asText("");
            bound = where.path("bound").asInt();
        }

        @Override
        public boolean filter(Ev event, Context<Ev> context) throws Exception {
            if (kinds.indexOf(event.kind) < 0) return false;
            if (test.isEmpty()) return true;
            int count = 0, sum = 0, first = 0, last = 0;
            for (Ev taken : context.getEventsForPattern(stage)) {
                if (count++ == 0) first = taken.v;
                last = taken.v;
                sum += taken.v;
            }
            switch (test) {
                case "above_last": return event.v > last;
                case "differs_from_first": return event.v != first;
                case "sum_below": return sum + event.v < bound;
                case "count_below": return count < bound;
                default: throw new IllegalArgumentException("unknown test " + test);
            }
        }
    }
}
