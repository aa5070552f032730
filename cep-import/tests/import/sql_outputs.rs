//! Whole files, to be read for their style.

use insta::assert_snapshot;

use crate::imported;

#[test]
fn a_query_for_flink() {
    let query = "
        -- A tank drains, and is then refilled.
        CREATE TABLE Levels (
            tank STRING NOT NULL, litres DOUBLE, tags MAP<STRING, ROW<a INT, b INT>>, seen TIMESTAMP(3),
            WATERMARK FOR seen AS seen - INTERVAL '5' SECOND
        ) WITH ('connector' = 'kafka', 'topic' = 'levels');
        SELECT * FROM Levels MATCH_RECOGNIZE (
            PARTITION BY tank ORDER BY seen
            MEASURES FULL_UP.seen AS began, AVG(DRAIN.litres) AS mean
            ONE ROW PER MATCH AFTER MATCH SKIP TO LAST REFILL
            PATTERN (FULL_UP DRAIN+ REFILL) WITHIN INTERVAL '1' HOUR
            DEFINE
                -- Each reading is lower.
                DRAIN AS LAST(DRAIN.litres, 1) IS NULL OR DRAIN.litres < LAST(DRAIN.litres, 1),
                REFILL AS REFILL.litres > LAST(DRAIN.litres)
        ) AS found;";
    assert_snapshot!(imported("refill.sql", query));
}

#[test]
fn variables_that_recur_and_subsets() {
    let query = "
        CREATE TABLE Quotes (SYMBOL VARCHAR2(10), day DATE, serial NUMBER(9) NOT NULL, bid NUMBER(10, 2));
        SELECT * FROM Quotes MATCH_RECOGNIZE (
            PARTITION BY symbol ORDER BY day, serial DESC
            MEASURES FINAL COUNT(UP.*) AS rises, MAX(MOVE.bid) - MIN(MOVE.bid) AS spread
            AFTER MATCH SKIP TO FIRST UP
            PATTERN (BASE DOWN+ UP+? DOWN{2,} UP)
            SUBSET MOVE = (DOWN, UP)
            DEFINE DOWN AS bid < PREV(bid), UP AS bid > PREV(bid)
        ) ORDER BY symbol;";
    assert_snapshot!(imported("double dip.sql", query));
}

#[test]
fn alternatives_and_orders() {
    let query = "
        create table logins (who varchar not null, n bigint, status text, ip text);
        select who, tries as attempts from logins match_recognize (
            partition by who order by n
            measures count(*) as tries, count(distinct f.ip) as places
            pattern (f{3,} (s | l f?) permute(m, t))
            define f as status = 'fail' and ip not like '10.%', s as status in ('ok', 'sso'),
                l as lower(status) = 'locked', m as status = 'mail', t as status is null
        )";
    assert_snapshot!(imported("takeover.sql", query));
}

#[test]
fn the_text_of_a_query_stays_text() {
    let query = r#"
        /* } pattern Evil {
           */
        CREATE TABLE t ("key" INT, "a ""b"" }" TEXT, `match` TEXT, n INT);
        SELECT * FROM t MATCH_RECOGNIZE (
            PARTITION BY "key" ORDER BY n MEASURES "a ""b"" }" AS "emit; x"
            PATTERN ("begin" self) DEFINE "begin" AS "a ""b"" }" = '"; \n''', self AS `match` LIKE '*?\%_'
        )"#;
    assert_snapshot!(imported("1 } odd.sql", query));
}
